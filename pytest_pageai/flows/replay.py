"""Running recorded steps with no model."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from playwright.sync_api import Dialog, Error

from ..browser.dialogs import Answer, DialogOpen
from ..browser.effects import Awaited, Mark
from ..browser.element import Element, Selection, plain_message
from ..errors import CheckFailed, ElementNotFound, RecordingError, ToolError
from ..recordings.describe import describe_step
from ..recordings.format import Evidence, Step, Target, digest
from ..text.patterns import contains_template, squash, whole
from ..text.templates import Scope, in_selector
from ..tools.base import Tool, suggest
from ..tools.checks import nearest_lines
from ..tools.reading import wait_for_rest
from .context import FlowContext
from .execution import arguments_for, execute, log_step
from .variants import flow_for_page

_DIALOG = "handleBrowserDialog"
_LATE_SECONDS = 0.7
_MOST_SUB_FLOWS = 20


def selection_of(context: FlowContext, target: Target) -> Selection:
    if target.selector is not None:
        return context.selection(context.scope.fill(target.selector, in_selector))
    return Selection(lambda timeout: context.find(target), lambda: context.finder.every(target))


def holds(context: FlowContext, evidence: Evidence) -> bool:
    session = context.session
    texts = [session.visible_text(context.page), *(session.appeared if evidence.transient else ())]
    return any(contains_template(text, evidence.text, context.scope) for text in texts)


class Replayer:
    def __init__(self, context: FlowContext, steps: Sequence[Step], *, any_tool: bool = False) -> None:
        self.context = context
        self.steps = list(steps)  # with `update`, drifted ones are replaced
        self.index = 0  # of the step that is running
        self.results: dict[int, Any] = {}
        self._any_tool = any_tool
        self._armed: list[Step] = []
        self._answers: dict[int, Answer] = {}
        self._mark = Mark.now(context.session, context.page)
        self._last: Awaited | None = None
        self._extra_ms = 0.0

    def tool_for(self, step: Step) -> Tool:
        context = self.context
        everything = context.test.run.catalog.everything
        tool = context.tools.get(step.tool) or (everything.get(step.tool) if self._any_tool else None)
        if tool is not None:
            return tool
        if everything.get(step.tool):
            raise ToolError(f"The recording uses the tool {step.tool!r}, which this call does not allow.")
        hint = suggest(step.tool, (each.name for each in [*context.tools.all(), *everything.all()]))
        raise RecordingError(f"The recording uses the tool {step.tool!r}, which no longer exists.{hint}")

    def validate(self) -> None:
        """Refuse a recording that cannot run before any of it has."""
        for index, step in enumerate(self.steps):
            self.index = index
            tool = self.tool_for(step)
            given = tool.spell({**step.params, **step.targets})
            missing = [
                name for name, each in tool.parameters.items() if each.default is each.empty and name not in given
            ]
            if missing or set(step.targets) != set(given) & set(tool.element_parameters):
                raise RecordingError(
                    f"The recording gives {step.tool} other parameters than it takes: {', '.join(tool.parameters)}."
                )
        self.index = 0

    def play(self, evidence: Evidence | None = None) -> None:
        context = self.context
        saved = (context.replaying, context.on_expect, context.on_named_flow)
        context.replaying, context.on_expect = True, lambda claim: play_checks(context)
        context.on_named_flow = lambda name, values: play_named(context, name, values)
        try:
            while self.index < len(self.steps):
                self._guarded(lambda: self._advance(self.steps[self.index]))
                self.index += 1
            self._guarded(lambda: self._conclude(evidence))
        finally:
            context.replaying, context.on_expect, context.on_named_flow = saved
            context.session.dialogs.disarm(self._answers.values())

    def _guarded(self, work: Callable[[], None]) -> None:
        dialogs = self.context.session.dialogs
        try:
            # The answer to a dialog that is open already needs nothing of the blocked page.
            self._arm_answers()
            dialogs.run(work)
        except DialogOpen:
            dialog = dialogs.held
            assert dialog is not None
            dialogs.answer(dialog, None)
            expected = next(
                (self.steps[index].dialog for index, answer in self._answers.items() if not answer.given_to),
                None,
            )
            wanted = (
                {"Wanted": f"a {expected.type} dialog {self.context.scope.fill(expected.message)!r}"}
                if expected
                else {}
            )
            raise CheckFailed(
                f"A {dialog.type} dialog that the recording does not have was dismissed: {dialog.message!r}.",
                **wanted,
            ) from None
        except Error as error:
            raise ToolError(f"The browser failed: {plain_message(error)}") from None

    def _arm_answers(self) -> None:
        """Dialogs are answered the moment they open, so the answers up to the next action are set beforehand."""
        context = self.context
        for index in range(self.index, len(self.steps)):
            step = self.steps[index]
            if step.tool != _DIALOG and index > self.index and self.tool_for(step).kind == "action":
                return
            if step.tool == _DIALOG and index not in self._answers:

                def fits(dialog: Dialog, step: Step = step) -> bool:
                    return step.dialog is None or (
                        dialog.type == step.dialog.type
                        and whole(squash(step.dialog.message), context.scope, loose=True).test(squash(dialog.message))
                    )

                self._answers[index] = Answer(arguments_for(context, self.tool_for(step), step.params)["text"], fits)
                context.session.dialogs.arm(self._answers[index])

    def _advance(self, step: Step) -> None:
        context = self.context
        if step.optional and step.targets:
            self._armed.append(step)
            self._fire_armed()
        elif step.until_next:
            self._extra_ms += 1000 * arguments_for(context, self.tool_for(step), step.params)["seconds"]
            log_step(context, self.tool_for(step), step)
        elif step.tool == _DIALOG:
            self._await_dialog(step)
        else:
            timeout = context.timeout
            context.timeout, self._extra_ms = timeout + self._extra_ms, 0.0
            try:
                self._run(step)
            finally:
                context.timeout = timeout

    def _fire_armed(self) -> bool:
        """Run the optional steps whose element has turned up."""
        for step in self._armed:
            elements = {
                name: self.context.finder.look(target, reach=True).element for name, target in step.targets.items()
            }
            if all(element and not element.obstacle for element in elements.values()):
                self._armed.remove(step)
                self._act(self.tool_for(step), step, elements, nested=True)
                return True
        return False

    def _run(self, step: Step) -> None:
        context, tool = self.context, self.tool_for(step)
        if step.tool == "analyzePageText" and step.answer is None:
            return  # nothing uses its answer
        if tool.kind in ("read", "audit") and tool.origin == "built in":
            wait_for_rest(context)
        if not step.targets or tool.kind != "action":
            self._fire_armed()
        for attempts_left in (2, 1, 0):
            elements = {name: self._supply(tool, step, name) for name in step.targets}
            try:
                self.results[self.index] = self._act(tool, step, elements)
                return
            except ToolError as error:
                # Nothing was done to an element that was replaced or covered before Playwright could act.
                replaced = "the element has left the page" in error.message and tool.ours and bool(elements)
                if not attempts_left or not (
                    replaced or ("intercepts pointer" in error.message and self._fire_armed())
                ):
                    raise

    def _supply(self, tool: Tool, step: Step, name: str) -> Element | Selection:
        context, target = self.context, step.targets[name]
        if tool.element_parameters[name] is Selection:
            return selection_of(context, target)
        usable = tool.usable and name == next(iter(tool.element_parameters))
        element = context.finder.find(target, context.timeout, usable=usable, meanwhile=self._fire_armed)
        if element.drift:
            context.note_drift(element.drift)
            if context.settings.update:
                fresh = context.identify(element, reading=target.name is None)[0]
                step = self.steps[self.index]
                step = self.steps[self.index] = step.model_copy(update={"targets": step.targets | {name: fresh}})
                step.do = describe_step(step)
        return element

    def _act(self, tool: Tool, step: Step, elements: Mapping[str, Any], *, nested: bool = False) -> Any:
        context = self.context
        arguments = arguments_for(context, tool, step.params)
        mark = Mark.now(context.session, context.page)
        element = next((each for each in elements.values() if isinstance(each, Element)), None)
        done_already = (
            element is not None and step.leaves is not None and element.state["checked"] == (step.leaves == "ticked")
        )
        result = execute(context, tool, step, arguments, elements)
        context.session.dialogs.check_clear()
        if tool.kind == "audit":
            known = [whole(each, context.scope) for each in step.findings]
            if new := [each for each in result.findings() if not any(pattern.test(squash(each)) for pattern in known)]:
                raise CheckFailed(
                    f"{tool.name} has {len(new)} findings that the recording did not have.",
                    Findings="\n".join(new[:20]),
                )
        if tool.kind == "action" and not done_already:
            if not nested:
                self._mark = mark
            self._await_effects(step, mark, element)
        return result

    def _await_dialog(self, step: Step) -> None:
        context, answer = self.context, self._answers[self.index]
        for _ in context.session.polls(context.timeout + self._extra_ms):
            context.session.dialogs.check_clear()
            if answer.given_to:
                break
        else:
            wanted = (
                f"a {step.dialog.type} dialog {context.scope.fill(step.dialog.message)!r}"
                if step.dialog
                else "a dialog"
            )
            raise CheckFailed("The dialog that the recording answers did not open.", Wanted=wanted)
        log_step(context, self.tool_for(step), step)
        self._await_effects(step, self._mark, None)

    def _await_effects(self, step: Step, mark: Mark, element: Element | None) -> None:
        context, session, effects = self.context, self.context.session, step.effects
        following = self.steps[self.index + 1 : self.index + 2]
        if following and following[0].tool == _DIALOG:
            effects = effects.model_copy(update={"navigation": None})  # the answer may have led on already
        awaited = Awaited(session, context.app, context.scope, effects, mark)
        waits = [
            each.params["seconds"]
            for each in following
            if each.tool == "wait" and type(each.params["seconds"]) in (int, float)
        ]
        rest = context.rest(mark.requests)
        for last in session.polls(context.timeout + 1000 * sum(waits)):
            session.dialogs.check_clear()
            shortfall = awaited.shortfall()
            if shortfall is not None:
                if last or (shortfall.final and rest.lasted(1.0)):
                    raise CheckFailed(
                        "The step did not have its recorded effect.",
                        Wanted=shortfall.wanted,
                        Seen=shortfall.seen or "nothing",
                    )
            elif effects.changes_page and element is not None and element.document_is_unchanged():
                if last:
                    raise CheckFailed(
                        "The step did not have its recorded effect.",
                        Wanted="the page changes",
                        Seen="nothing",
                    )
            elif not awaited.still_loading() or rest.lasted(0.5):
                break
        if effects.navigation and not mark.page.is_closed():
            # A page's scripts attach their handlers by the time it has loaded.
            for _ in session.polls(min(context.timeout, 3000)):
                if session.ask(mark.page, "isLoaded"):
                    break
        if effects.late:
            session.expect_change(_LATE_SECONDS)
        elif effects.filters and element is not None:
            session.expect_change(2 * _LATE_SECONDS, element.changes)
        self._last = awaited

    def _conclude(self, evidence: Evidence | None) -> None:
        context, session = self.context, self.context.session
        if self._armed and self.steps[-1] in self._armed:
            rest = context.rest()
            for _ in session.polls(context.timeout):
                if (self._fire_armed() and not self._armed) or rest.lasted(0.7):
                    break
        else:
            self._fire_armed()
        if evidence is not None and not any(
            holds(context, evidence) for _ in session.polls(context.timeout + self._extra_ms)
        ):
            wanted = context.scope.fill(evidence.text)
            raise CheckFailed(
                "The page does not show the evidence that the flow worked.",
                Wanted=repr(wanted),
                Nearest=nearest_lines(wanted, session.visible_text(context.page)),
            )
        last = self._last
        if last is not None and last.effects.navigation and last.start.page is context.page:
            self._watch_for_bounce(last)

    def _watch_for_bounce(self, last: Awaited) -> None:
        """An app that turns a visitor away often does so from the new page, once a request has failed."""
        context, session = self.context, self.context.session
        rest = context.rest(last.start.requests)
        for _ in session.polls(min(context.timeout, 1500)):
            own = [each for each in session.traffic.since(last.start.requests) if context.app.counts(each)]
            refused = any(each.status in (401, 403) for each in own)
            if not any(each.status is None for each in own) and (not refused or rest.lasted(0.3)):
                break
        if shortfall := last.shortfall():
            raise CheckFailed("The last step's effect did not last.", Wanted=shortfall.wanted, Seen=shortfall.seen)


def play_checks(context: FlowContext) -> None:
    """The checks of an `assert` step."""
    if not context.step.checks:
        raise RecordingError("The recorded assert step has no checks.")
    Replayer(context, context.step.checks, any_tool=True).play()


def play_named(context: FlowContext, name: str, values: Mapping[str, Any]) -> None:
    library = context.test.run.library
    if name in context.ancestors or name == context.call.name or len(context.ancestors) >= _MOST_SUB_FLOWS:
        raise ToolError(
            f"Flows may not run in a cycle: {' -> '.join(filter(None, [context.call.name, *context.ancestors, name]))}."
        )
    found = library.named(name)
    if not found:
        raise ToolError(f"No flow is recorded under the name {name!r}.{suggest(name, library.flow_names())}")
    saved = (context.scope, context.chance.seed, context.ancestors, context.direct)
    scope = context.scope
    context.scope = Scope({**scope.values, **values}, scope.secrets, scope.memory, scope.today)
    try:
        stored = flow_for_page(context, found, name)
        flow = stored.flow
        context.test.used.setdefault(stored.change.file, set()).add(digest(flow))
        context.chance.seed, context.ancestors, context.direct = flow.seed, (*context.ancestors, name), False
        context.chance.in_sub_flow = True
        replayer = Replayer(context, flow.steps, any_tool=True)
        replayer.validate()
        replayer.play(flow.evidence)
    except ElementNotFound as error:
        # The sub-flow is repaired by its own test, not by the flow that runs it.
        raise ElementNotFound(f"In the flow {name!r}: {error.message}", **error.details) from None
    finally:
        context.scope, context.chance.seed, context.ancestors, context.direct = saved
        context.chance.in_sub_flow = bool(context.ancestors)
