"""Carrying out a planner's tool calls, and turning the ones that worked into steps."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from ..browser.effects import Mark, observe
from ..browser.element import Element, Selection, reference_number
from ..errors import CheckFailed, ElementNotFound, ToolError
from ..recordings.describe import describe_step
from ..recordings.format import Dialog, Effects, Step, Target
from ..text.templates import escape, map_strings, names_in
from ..text.urls import origin_of
from ..tools.base import Tool
from .context import FlowContext
from .execution import arguments_for, execute
from .replay import selection_of

_PRESSES = ("click", "doubleClick", "pressKey", "dragAndDrop")
_TYPES = ("inputText", "inputRandomizedEmailAddress")
_WORDS_NOT_VALUES = (
    "name",
    "key",
    "direction",
    "button",
    "modifiers",
    "type",
    "state",
    "attribute",
    "flowId",
)
_MOST_SETTLE_MS = 3000
_LATE_SECONDS = 0.15


@dataclass
class Taken:
    """A step that worked. What it did is known once the next action begins."""

    step: Step
    tool: Tool
    start: Mark
    element: Element | None
    facts: dict[str, Any] = field(default_factory=dict)
    result: Any = None
    end: Mark | None = None
    acted_at: float = 0.0
    text_before: str = ""
    controls_before: set[tuple[str, str]] = field(default_factory=set)


class Recorder:
    def __init__(self, context: FlowContext) -> None:
        self.context = context
        self.taken: list[Taken] = []
        self.before_step: Callable[[Taken], None] = lambda taken: None  # may refuse it
        self._open: Taken | None = None

    def perform(self, tool: Tool, given: dict[str, Any], *, last_in_batch: bool = True) -> Taken:
        context, dialogs = self.context, self.context.session.dialogs
        optional = given.pop("optional", None) if "optional" not in tool.parameters else None
        given = tool.spell(given)
        selectors = {name: given.pop(name) for name in tool.element_parameters if name in given}
        params = map_strings(
            {name: value for name, value in given.items() if value is not None or not tool.ours},
            context.scope.template,
        )
        arguments_for(context, tool, params, selectors)
        if tool.name == "readData":
            params = map_strings(given, escape)  # it records a placeholder as where a value is
        step = Step(do="", tool=tool.name, params=params)
        taken = Taken(step, tool, Mark.now(context.session, context.page), None)
        if dialogs.held is not None and tool.name == "handleBrowserDialog":
            step.dialog = Dialog(type=dialogs.held.type, message=context.as_template(dialogs.held.message))
            elements = {}
            self._close_window()
        else:
            elements = dialogs.run(lambda: self._prepare(taken, {k: v for k, v in selectors.items() if v is not None}))
        self._restore(taken)
        step.optional = tool.name == "click" and self._is_optional(taken, optional is True)
        step.do = describe_step(step)
        self.before_step(taken)
        arguments = arguments_for(context, tool, step.params)
        taken.start, taken.acted_at = Mark.now(context.session, context.page), time.monotonic()
        taken.result = execute(context, tool, step, arguments, elements)
        if tool.kind == "look":
            return taken
        step.do = context.log.steps[-1].description = describe_step(step)
        if tool.kind == "audit":
            step.findings = sorted({context.as_template(each, mask=False) for each in taken.result.findings()})
        self.taken.append(taken)
        if tool.kind == "action":
            self._open = taken
            typed = tool.name in _TYPES
            self.settle(taken.start, 0.05 if typed and not last_in_batch else 0.35 if typed else 0.2)
        return taken

    def _prepare(self, taken: Taken, selectors: dict[str, Any]) -> dict[str, Any]:
        context, tool, step = self.context, taken.tool, taken.step
        if tool.kind == "action":
            self._close_window()
        elements: dict[str, Any] = {}
        for name, selector in selectors.items():
            if tool.element_parameters[name] is Selection:
                step.targets[name] = self._target_of_check(selector, step.params)
                elements[name] = selection_of(context, step.targets[name])
                continue
            # A reference names what the planner has seen, so there is nothing to wait for but its release.
            patience = min(context.timeout, _MOST_SETTLE_MS) if reference_number(selector) else context.timeout
            element = elements[name] = context.resolve(selector, tool, first=not elements, timeout=patience)
            self._refuse_if_changed(selector, element)
            reading = tool.kind == "read" or (
                tool.name == "pickElement" and element.state["role"] in ("text", "cell", "heading", "status", "alert")
            )
            step.targets[name], facts = context.identify(element, reading=reading)
            if taken.element is None:
                taken.element, taken.facts = element, facts
        if tool.kind == "action" or tool.name == "wait":
            session = context.session
            taken.text_before = session.visible_text(context.page)
            taken.controls_before = {
                (each["role"], each["name"]) for each in session.ask(context.page, "controls") if not each["disabled"]
            }
            if taken.element is not None:
                taken.element.ask("nothing")
                taken.element.changes = session.changes
        return elements

    def _refuse_if_changed(self, selector: object, element: Element) -> None:
        """A framework may reuse an element for another row between the view and the call."""
        number = reference_number(selector)
        if number is not None and self.context.session.ask(element.found_by, "hasChanged"):
            raise ToolError(f"e{number} has changed since you saw it.")

    def _target_of_check(self, selector: object, params: dict[str, Any]) -> Target:
        context = self.context
        absent = str(params.get("state")).lower() == "hidden" or str(params.get("count")) == "0"
        found = context.selection(selector).every() if absent or "count" in params else []
        is_reference = reference_number(selector) is not None
        if found and "count" in params:
            target = context.identify(context.resolve(found[0]), reading=True, every=True)[0]
            if target.position and (is_reference or len(context.finder.every(target)) == len(found)):
                return target
        if (absent or "count" in params) and isinstance(selector, str) and not is_reference:
            return Target(role="", selector=context.restorer.argument(context.scope.template(selector)))
        if absent and not found:
            raise ToolError("That element does not show, so it cannot be named. Check that its text is absent.")
        try:
            element = context.resolve(selector)
        except ElementNotFound as error:
            raise CheckFailed(error.message) from None
        if context.session.ask(element.found_by, "inspect")["whole"] and not {"text", "order"} & set(params):
            raise ToolError("That check holds on any page.")
        return context.identify(
            element, reading=bool({"text", "order", "value"} & set(params)) or element.state["role"] == "text"
        )[0]

    def _restore(self, taken: Taken) -> None:
        context, tool, params = self.context, taken.tool, taken.step.params
        if taken.element is not None and taken.element.state["password"] and isinstance(params.get("text"), str):
            params["text"] = context.secrecy.password_template(params["text"])
        field_name = taken.facts.get("name", "")
        for name, value in params.items():
            if tool.ours and (name in _WORDS_NOT_VALUES or tool.name == "readData"):
                continue

            def restore(template: str, name: str = name) -> str:
                return context.restorer.argument(
                    template, field_name or name, in_url=name == "url", in_check=tool.kind == "check"
                )

            if tool.ours and (
                name in ("url", "tabUrl") or (name == "expected" and str(params.get("type")).lower() == "url")
            ):
                value = self._follow_host(str(value))
            params[name] = map_strings(value, restore)
            if type(value) in (int, float) and names_in(template := restore(str(value))):
                params[name] = (
                    template
                    if name not in ("x", "y", "dx", "dy", "seconds")
                    or template.strip("{}") in names_in(context.wording.template)
                    else value
                )

    def _follow_host(self, url: str) -> str:
        homes = self.context.app.homes
        if not homes or origin_of(url) != origin_of(homes[0]):
            return url
        return "/" + url.partition(urlsplit(url).netloc)[2].lstrip("/")

    def _is_optional(self, taken: Taken, asked: bool) -> bool:
        """Only what depends on chance: a planner cannot make a step that the instruction demands optional."""
        wording, notice = self.context.wording, taken.facts.get("notice")
        if taken.facts.get("role") in ("checkbox", "radio", "switch") and notice is None:
            return False
        about_cookies = notice is not None and any(word in notice.lower() for word in ("cookie", "consent"))
        if wording.is_conditional:
            return asked or about_cookies
        demanded = wording.mentions(taken.facts.get("name", "")) or (about_cookies and "cookie" in wording.text.lower())
        opened_by_us = bool(
            self.taken
            and notice
            and not about_cookies
            and notice[:30] not in " ".join(self.taken[-1].text_before.split())
            and self.taken[-1].tool.name in _PRESSES
            and self.taken[-1].start.url == taken.start.url
        )
        return (about_cookies and not demanded) or (
            asked and notice is not None and not opened_by_us and (about_cookies or not demanded)
        )

    def wait_for_page(self) -> None:
        """Before the first view: a planner that is shown a page half loaded wastes a turn."""
        context, rest = self.context, self.context.rest()
        context.unless_dialog(
            lambda: any(rest.lasted(0.1, from_now=False) for _ in context.session.polls(_MOST_SETTLE_MS))
        )

    def settle(self, start: Mark, seconds: float) -> None:
        """Wait until what an action set off is over. A slow answer to it may take the whole timeout."""
        context, session = self.context, self.context.session

        def wait() -> None:
            began, rest = time.monotonic(), context.rest(start.requests)
            for _ in session.polls(context.timeout):
                if rest.lasted(seconds):
                    return
                awaited = (
                    each
                    for each in session.traffic.since(start.requests)
                    if each.status is None and context.app.counts(each)
                )
                if (time.monotonic() - began) * 1000 > _MOST_SETTLE_MS and not any(
                    each.writes or each.request.resource_type == "document" for each in awaited
                ):
                    return

        context.unless_dialog(wait)

    def _close_window(self) -> None:
        """From here on, nothing that happens is the last action's doing."""
        context, taken = self.context, self._open
        if taken is None:
            return
        self._open = None
        session, element = context.session, taken.element
        context.unless_dialog(lambda: session.pause(1))
        taken.end = Mark.now(session, taken.start.page)
        effects = taken.step.effects = observe(session, context.app, taken.start, taken.end, context.route_pattern)
        if (
            element is None
            or element.surface is None
            or session.dialogs.held is not None
            or effects.navigation
            or taken.end.closed
        ):
            return
        rest = context.unless_dialog(lambda: element.in_document("rest"))
        if (
            rest is None
            or session.changes == element.changes
            or session.visible_text(context.page) == taken.text_before
        ):
            return
        effects.changes_page = taken.tool.name in _PRESSES and not effects.outward and taken.step.leaves is None
        effects.filters = taken.tool.name == "inputText"
        answered = [session.traffic.last_heard(each) for each in session.traffic.since(taken.start.requests)]
        lag = time.monotonic() - rest["still"] / 1000 - max([taken.acted_at + context.log.steps[-1].seconds, *answered])
        effects.late = _LATE_SECONDS < lag < 1.5 and rest["still"] > 0 and not effects.filters

    def finish(self) -> list[Step]:
        self._close_window()
        # By now more is known about which requests come by themselves.
        for taken in self.taken:
            if taken.end is not None:
                again = observe(
                    self.context.session, self.context.app, taken.start, taken.end, self.context.route_pattern
                )
                taken.step.effects.requests = [each for each in taken.step.effects.requests if each in again.requests]
                taken.step.effects.loads = [each for each in taken.step.effects.loads if each in again.loads]
        return [taken.step for taken in self.taken]

    def effects_so_far(self, taken: Taken) -> Effects:
        context = self.context
        return observe(
            context.session,
            context.app,
            taken.start,
            taken.end or Mark.now(context.session, taken.start.page),
            context.route_pattern,
        )
