"""Carrying out a planner's tool calls, and noting what the ones that worked did."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..browser.effects import Mark, observe
from ..browser.element import Element, Selection, reference_number
from ..errors import ToolError
from ..recordings.describe import describe_step
from ..recordings.format import Dialog, Effects, Step
from ..text.templates import escape, map_strings
from ..tools.base import Tool
from .context import FlowContext
from .drafting import is_optional, restore_placeholders, target_of_check
from .execution import arguments_for, execute
from .restore import earlier_in

_PRESSES = ("click", "doubleClick", "pressKey", "dragAndDrop")
_TYPES = ("inputText", "inputRandomizedEmailAddress")
_TEXT_ROLES = ("text", "cell", "heading", "status", "alert")
_MOST_SETTLE_MS = 3000
_LATE_SECONDS = (0.15, 1.5)


@dataclass
class Taken:
    """A step that worked. What it did is known once the next action begins."""

    step: Step
    tool: Tool
    start: Mark
    element: Element | None = None
    facts: dict[str, Any] = field(default_factory=dict)
    result: Any = None
    end: Mark | None = None
    done_at: float = 0.0
    watched: Element | None = None  # an element of the document that it acted in
    text_before: str = ""
    words_before: int | None = None  # a digest
    reworded: bool = False  # as soon as it had settled, since a toast may leave while the planner thinks
    controls_before: set[tuple[str, str]] = field(default_factory=set)


class Recorder:
    def __init__(self, context: FlowContext) -> None:
        self.context = context
        self.taken: list[Taken] = []
        self.before_step: Callable[[Taken], None] = lambda taken: None  # may refuse it
        self._open: Taken | None = None

    def perform(self, tool: Tool, given: dict[str, Any], *, last_in_batch: bool = True) -> Taken:
        context = self.context
        taken, elements = self._draft(tool, given)
        step = taken.step
        self.before_step(taken)
        taken.start = Mark.now(context.session, context.page)
        taken.result = execute(context, tool, step, arguments_for(context, tool, step.params), elements)
        taken.done_at = time.monotonic()
        if tool.kind == "look":
            return taken
        step.do = context.log.steps[-1].description = describe_step(step)
        if tool.kind == "audit":
            step.findings = sorted({context.as_template(each, mask=False) for each in taken.result.findings()})
        self.taken.append(taken)
        if tool.kind == "action":
            self._open = taken
            # Typing often starts a search after a pause. Between the fields of one batch that is not waited for.
            self.settle(taken.start, 0.2 if tool.name not in _TYPES else 0.35 if last_in_batch else 0.05)
            if tool.name in _PRESSES and (watched := taken.watched) is not None:
                words = context.unless_dialog(lambda: watched.in_document("words"))
                taken.reworded = words not in (None, taken.words_before)
        return taken

    def _draft(self, tool: Tool, given: dict[str, Any]) -> tuple[Taken, dict[str, Any]]:
        context, dialogs = self.context, self.context.session.dialogs
        asked_optional = "optional" not in tool.parameters and given.pop("optional", None) is True
        given = {name: value for name, value in tool.spell(given).items() if value is not None or not tool.ours}
        selectors = {name: given.pop(name) for name in tool.element_parameters if given.get(name) is not None}
        # readData records a placeholder as the place of a value, so it must get it unfilled.
        params = map_strings(given, escape if tool.name == "readData" else context.scope.template)
        arguments_for(context, tool, params, selectors)
        step = Step(do="", tool=tool.name, params=params)
        taken, elements = Taken(step, tool, Mark.now(context.session, context.page)), {}
        if tool.kind == "action":
            self._close_window()
        if dialogs.held is not None and tool.name == "handleBrowserDialog":
            step.dialog = Dialog(type=dialogs.held.type, message=context.as_template(dialogs.held.message))
        else:
            elements = dialogs.run(lambda: self._look_before(taken, selectors))
        restore_placeholders(context, tool, step, taken.facts)
        if tool.name == "click":
            last = self.taken[-1] if self.taken else None
            before = (
                last.text_before if last and last.tool.name in _PRESSES and last.start.url == context.page.url else None
            )
            step.optional = is_optional(
                context.wording, taken.facts, asked=asked_optional, text_before_last_click=before
            )
        step.do = describe_step(step)
        return taken, elements

    def _look_before(self, taken: Taken, selectors: dict[str, Any]) -> dict[str, Any]:
        context, session = self.context, self.context.session
        elements = {name: self._identify(taken, name, selector) for name, selector in selectors.items()}
        if taken.tool.kind == "action" or taken.tool.name == "wait":
            taken.text_before = session.visible_text(context.page)
            controls = session.ask(context.page, "controls")
            taken.controls_before = {(each["role"], each["name"]) for each in controls if not each["disabled"]}
            taken.watched = taken.element or context.document()
            taken.words_before = taken.watched.in_document("words")
            taken.watched.changes = session.changes
        return elements

    def _identify(self, taken: Taken, name: str, selector: object) -> Element | Selection:
        context, tool, step = self.context, taken.tool, taken.step
        if tool.element_parameters[name] is Selection:
            step.targets[name] = target_of_check(context, selector, step.params)
            return context.selection_of(step.targets[name])
        number = reference_number(selector)
        # A reference names what the planner has seen, so there is nothing to wait for but its release.
        patience = min(context.timeout, _MOST_SETTLE_MS) if number else context.timeout
        element = context.resolve(selector, tool, first=taken.element is None, timeout=patience)
        if number and context.session.ask(element.found_by, "hasChanged"):
            raise ToolError(f"e{number} has changed since you saw it.")  # a framework gave it to another row
        reading = tool.kind in ("read", "audit") or (
            tool.name == "pickElement" and element.state["role"] in _TEXT_ROLES
        )
        step.targets[name], facts = context.identify(element, reading=reading)
        context.restorer.spoken |= earlier_in(step.targets[name])  # the flow has shown that it means them
        if taken.element is None:
            taken.element, taken.facts = element, facts
        return element

    def wait_for_page(self) -> None:
        """Before the first view: a planner that is shown a page half loaded wastes a turn."""
        rest, polls = self.context.rest(), self.context.session.polls(_MOST_SETTLE_MS)
        self.context.unless_dialog(lambda: any(rest.lasted(0.1, from_now=False) for _ in polls))

    def settle(self, start: Mark, seconds: float) -> None:
        """Wait until what an action set off is over. A slow answer to it may take the whole timeout."""
        context, session = self.context, self.context.session

        def awaits_answer() -> bool:
            pending = (each for each in session.traffic.since(start.requests) if each.status is None)
            return any(context.app.counts(each) and (each.writes or each.is_document) for each in pending)

        def wait() -> None:
            enough, rest = time.monotonic() + _MOST_SETTLE_MS / 1000, context.rest(start.requests)
            for _ in session.polls(max(context.timeout, _MOST_SETTLE_MS / 2)):
                if rest.lasted(seconds) or (time.monotonic() > enough and not awaits_answer()):
                    return

        context.unless_dialog(wait)

    def _close_window(self) -> None:
        """From here on, nothing that happens is the last action's doing."""
        context, taken, self._open = self.context, self._open, None
        if taken is None or taken.tool.name == "triggerDonobuFlow":  # whose own recording has its effects
            return
        context.unless_dialog(lambda: context.session.pause(1))
        taken.end = Mark.now(context.session, taken.start.page)
        taken.step.effects = self.effects_so_far(taken)
        if not (taken.step.effects.navigation or taken.end.closed):
            context.unless_dialog(lambda: self._note_page_change(taken))

    def _note_page_change(self, taken: Taken) -> None:
        session, effects, watched = self.context.session, taken.step.effects, taken.watched
        rest = watched and watched.in_document("rest")
        if not (watched and rest) or session.changes == watched.changes:
            return
        if session.visible_text(self.context.page) == taken.text_before:
            return
        effects.changes_page = taken.tool.name in _PRESSES and not effects.outward and taken.step.leaves is None
        effects.rewords = effects.changes_page and taken.reworded
        effects.filters = taken.tool.name == "inputText"
        answered = [session.traffic.last_heard(each) for each in session.traffic.since(taken.start.requests)]
        lag = time.monotonic() - rest["still"] / 1000 - max([taken.done_at, *answered])
        effects.late = rest["still"] > 0 and _LATE_SECONDS[0] < lag < _LATE_SECONDS[1] and not effects.filters

    def finish(self) -> list[Step]:
        self._close_window()
        for taken in self.taken:
            if taken.end is not None:  # by now more is known about which requests come by themselves
                effects, again = taken.step.effects, self.effects_so_far(taken)
                effects.requests = again.requests
                effects.loads = [each for each in effects.loads if each in again.loads]
        return [taken.step for taken in self.taken]

    def effects_so_far(self, taken: Taken) -> Effects:
        context = self.context
        end = taken.end or Mark.now(context.session, taken.start.page)
        return observe(context.session, context.app, taken.start, end, context.route_pattern)
