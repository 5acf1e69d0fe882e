"""Running recorded steps with no model."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from playwright.sync_api import Error

from ..browser.dialogs import DialogOpen
from ..browser.effects import Mark
from ..browser.element import Element, Selection, plain_message
from ..browser.finder import DRIFT_REST_SECONDS, Lost
from ..errors import ElementNotFound, PageAIError, RecordingError, ToolError
from ..recordings.format import Evidence, Step, digest
from ..text.templates import Scope
from ..tools.base import Tool, suggest
from ..tools.reading import wait_for_rest
from .answers import Answers
from .context import FlowContext
from .execution import arguments_for, execute, log_step
from .outcomes import Outcome, await_evidence, refuse_new_findings
from .variants import flow_for_page

_DIALOG = "handleBrowserDialog"
_OPTIONAL_REST_SECONDS = 0.7
_MOST_SUB_FLOWS = 20


class Replayer:
    """With `any_tool`, the steps are those of a sub-flow or a claim, which bring their own tools."""

    def __init__(self, context: FlowContext, steps: Sequence[Step], *, any_tool: bool = False) -> None:
        self.context = context
        self.steps = list(steps)
        self.index = 0  # of the step that is running
        self._any_tool = any_tool
        self._optional: list[Step] = []  # whose element has not turned up yet
        self._answers = Answers(context)
        self._mark = Mark.now(context.session, context.page)  # of the last action, which a dialog belongs to
        self._outcome: Outcome | None = None
        self._skipped_ms = 0.0  # of waits that ended early; the next step may use them
        self._step_began = time.monotonic()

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
            tool, given = self.tool_for(step), {*step.params, *step.targets}
            needed = {name for name, each in tool.parameters.items() if each.default is each.empty}
            if not needed <= given <= set(tool.parameters) or set(step.targets) != given & set(tool.element_parameters):
                raise RecordingError(
                    f"The recording gives {step.tool} the parameters {', '.join(sorted(given)) or '(none)'},"
                    f" and it takes {', '.join(tool.parameters) or 'none'}."
                )
        self.index = 0

    def play(self, evidence: Evidence | None = None) -> None:
        context = self.context
        with context.changed(
            replaying=True,
            on_expect=lambda claim: _play_checks(context),
            on_named_flow=lambda name, values: play_named(context, name, values),
        ):
            try:
                while self.index < len(self.steps):
                    self._unblocked(self._advance)
                    self.index += 1
                self._unblocked(lambda: self._conclude(evidence))
            finally:
                self._answers.disarm()

    def _unblocked(self, work: Callable[[], None]) -> None:
        dialogs = self.context.session.dialogs
        self._step_began = time.monotonic()
        try:
            self._arm_answers()
            dialogs.run(work)
        except DialogOpen as blocked:
            raise self._answers.dismiss_unexpected(blocked.dialog) from None
        except Error as error:
            raise ToolError(f"The browser failed: {plain_message(error)}") from None

    def _arm_answers(self) -> None:
        """Those up to the next action, since a dialog may open at any moment before it."""
        for index in range(self.index, len(self.steps)):
            step, tool = self.steps[index], self.tool_for(self.steps[index])
            if step.tool == _DIALOG:
                self._answers.arm(index, tool, step)
            elif index > self.index and tool.kind == "action":
                return

    def _advance(self) -> None:
        context, step = self.context, self.steps[self.index]
        tool = self.tool_for(step)
        if step.optional and step.targets:
            self._optional.append(step)
            self._run_optional()
        elif step.until_next:
            self._skipped_ms += self._seconds_of(step) * 1000
            log_step(context, tool, step)
        elif step.tool == _DIALOG:
            self._answers.wait_until_given(self.index, context.timeout + self._skipped_ms)
            log_step(context, tool, step)
            self._await_outcome(step, self._mark)
        elif step.tool != "analyzePageText" or step.answer is not None:  # otherwise nothing uses its answer
            with context.changed(timeout=context.timeout + self._skipped_ms):
                self._run(tool, step)
            self._skipped_ms = 0.0

    def _seconds_of(self, step: Step) -> float:
        return arguments_for(self.context, self.tool_for(step), step.params)["seconds"] if step.tool == "wait" else 0.0

    def _run_optional(self) -> bool:
        """Run an optional step whose element has turned up. A drifted one counts once we have had to wait."""
        waited = time.monotonic() - self._step_began > DRIFT_REST_SECONDS
        for step in self._optional:
            ((name, target),) = step.targets.items()
            element = self.context.finder.look(target, reach=True).element
            if element is not None and not element.obstacle and (waited or not element.drift):
                self._optional.remove(step)
                self.context.accept_drift(target, element)
                self._act(self.tool_for(step), step, {name: element})
                return True
        return False

    def _run(self, tool: Tool, step: Step) -> None:
        if tool.kind in ("read", "audit") and tool.origin == "built in" and step.reader is None:  # which does it itself
            wait_for_rest(self.context)
        if not step.targets or tool.kind != "action":
            self._run_optional()
        for attempts_left in (2, 1, 0):
            elements = {name: self._supply(tool, step, name) for name in step.targets}
            try:
                self._act(tool, step, elements)
                return
            except ToolError as error:
                # Nothing was done to an element that was replaced or covered before Playwright could act.
                replaced = tool.ours and bool(elements) and "the element has left the page" in error.message
                covered = "intercepts pointer" in error.message
                if not (attempts_left and (replaced or (covered and self._run_optional()))):
                    raise

    def _supply(self, tool: Tool, step: Step, name: str) -> Element | Selection:
        if tool.element_parameters[name] is Selection:
            return self.context.selection_of(step.targets[name])
        usable = tool.usable and name == next(iter(tool.element_parameters))
        return self.context.find(step.targets[name], usable=usable, meanwhile=self._run_optional)

    def _act(self, tool: Tool, step: Step, elements: Mapping[str, Any]) -> None:
        context = self.context
        element = next((each for each in elements.values() if isinstance(each, Element)), None)
        watched = element or (context.document() if step.effects.changes_page else None)
        words = watched.in_document("words") if watched and step.effects.rewords else None
        mark = Mark.now(context.session, context.page)
        result = execute(context, tool, step, arguments_for(context, tool, step.params), elements)
        context.session.dialogs.check_clear()
        if tool.kind == "audit":
            refuse_new_findings(context, step, result.findings())
        was_so_already = element and step.leaves and element.state["checked"] == (step.leaves == "ticked")
        if tool.kind == "action" and not was_so_already:
            self._mark = mark
            self._await_outcome(step, mark, watched, words)

    def _await_outcome(self, step: Step, mark: Mark, watched: Element | None = None, words: int | None = None) -> None:
        effects, timeout = step.effects, self.context.timeout
        for following in self.steps[self.index + 1 : self.index + 2]:
            timeout += self._seconds_of(following) * 1000
            if following.tool == _DIALOG:
                effects = effects.model_copy(update={"navigation": None})  # the answer may have led on already
        self._outcome = Outcome(self.context, effects, mark, watched, words)
        self._outcome.wait(timeout)

    def _conclude(self, evidence: Evidence | None) -> None:
        context, rest = self.context, self.context.rest()
        for _ in context.session.polls(context.timeout):
            self._run_optional()
            # Where an optional step is the last, nothing else would wait for its element.
            if not (self._optional and self.steps[-1] in self._optional) or rest.lasted(_OPTIONAL_REST_SECONDS):
                break
        if evidence is not None:
            await_evidence(context, evidence, context.timeout + self._skipped_ms)
        if self._outcome is not None:
            self._outcome.confirm_it_lasts()


def _play_checks(context: FlowContext) -> None:
    """The checks of an `assert` step."""
    if not context.step.checks:
        raise RecordingError("The recorded assert step has no checks.")
    Replayer(context, context.step.checks, any_tool=True).play()


def play_named(context: FlowContext, name: str, values: Mapping[str, Any]) -> None:
    library, scope = context.test.run.library, context.scope
    if name in context.ancestors or name == context.call.name or len(context.ancestors) >= _MOST_SUB_FLOWS:
        chain = filter(None, [context.call.name, *context.ancestors, name])
        raise ToolError(f"Flows may not run in a cycle: {' -> '.join(chain)}.")
    found = library.named(name)
    if not found:
        raise ToolError(f"No flow is recorded under the name {name!r}.{suggest(name, library.flow_names())}")
    inner = Scope({**scope.values, **values}, scope.secrets, scope.memory, scope.today)
    with context.changed(scope=inner, ancestors=(*context.ancestors, name), direct=False):
        stored = flow_for_page(context, found, name)
        context.test.used.setdefault(stored.change.file, set()).add(digest(stored.flow))
        replayer = Replayer(context, stored.flow.steps, any_tool=True)
        try:
            with context.changed(chance=context.chance.of_sub_flow(stored.flow.seed)):
                replayer.validate()
                replayer.play(stored.flow.evidence)
        except PageAIError as error:
            error.details = {"In flow": f"{name!r}, step {replayer.index + 1}", **error.details}
            if isinstance(error, Lost):  # its own test repairs it, not the flow that runs it
                raise ElementNotFound(error.message, **error.details) from None
            raise
