"""A model takes over where replay lost an element. It must end up doing what the recording did."""

import difflib

from ..errors import CheckFailed, PageAIError, ToolError
from ..recordings.describe import describe_effects
from ..recordings.format import Effects, Flow, Step, Write
from ..text.urls import fits_wildcards
from .context import FlowContext
from .execution import arguments_for
from .record import Conversation, Fatal
from .recorder import Recorder, Taken
from .replay import Replayer
from .substitutes import objection, was_another

# A repair may add or drop these freely: they only help other steps along.
_HELPING = ("hoverOverElement", "scrollPage", "wait", "makeComment", "analyzePageText")


def repair(context: FlowContext, flow: Flow, index: int, reason: str) -> Flow:
    recorder = Recorder(context)
    watch = _Watch(context, recorder, flow.steps[:index], flow.steps[index:], reason)
    made = Conversation(context, context.call.kind, recorder, watch).run().steps
    changed_page = any(step.effects.changes_page for step in flow.steps[index:])
    if changed_page and not any(step.effects.changes_page or step.effects.outward for step in made):
        raise _not_reproduced("the page changes")
    Replayer(context, []).play(flow.evidence)
    polished = {id(taken.step): step for taken, step in zip(recorder.taken, made, strict=True)}
    steps = [*flow.steps[:index], *(polished.get(id(step), step) for step in watch.steps)]
    diff = difflib.ndiff([step.do for step in flow.steps], [step.do for step in steps])
    context.log.diff = [line for line in diff if line[0] in "+-"] or [f"~ {flow.steps[index].do} (found anew)"]
    return flow.model_copy(update={"steps": steps, "seed": context.chance.seed})


def _not_reproduced(effect: str) -> CheckFailed:
    return CheckFailed("The repair did not reproduce a recorded effect.", Wanted=effect)


def _listed(steps: list[Step]) -> str:
    return "\n".join("; then ".join([f"- {step.do}", *describe_effects(step.effects)]) for step in steps)


class _Watch:
    """Holds each call of the planner against the recorded steps that are still to be done."""

    def __init__(
        self, context: FlowContext, recorder: Recorder, done: list[Step], rest: list[Step], reason: str
    ) -> None:
        self.steps: list[Step] = []  # the planner's, with the recorded checks and optional steps among them
        self._context, self._recorder = context, recorder
        self._recorded, self._done, self._pending = rest, list(done), list(rest)
        self._stands_for: Step | None = None
        finished = f" These steps are done, and must not be repeated:\n{_listed(done)}" if done else ""
        self.briefing = (
            f"A recording of this was being replayed, and the page has changed.{finished}\n"
            f"The first of the following failed. {reason} Do it with the element that now has the same purpose,"
            f" then do the rest; the checks run by themselves. If no element has that purpose, give up.\n"
            + _listed(rest)
        )

    def _runs_by_itself(self, step: Step) -> bool:
        return step.optional or step.tool in _HELPING or self._context.tools[step.tool].kind in ("check", "audit")

    def _is_same_call(self, recorded: Step, made: Step) -> bool:
        if recorded.tool != made.tool:
            return False
        context, tool = self._context, self._context.tools[made.tool]
        ignored = {"name": ""} if made.tool == "rememberPageText" else {}
        try:
            one, other = (arguments_for(context, tool, step.params | ignored) for step in (recorded, made))
        except ToolError:
            return False  # it needs what a step before it has yet to read
        return one == other or made.tool in ("readData", "changeWebBrowserTab")

    def _is_same_step(self, recorded: Step, taken: Taken) -> bool:
        """Whether a recorded step is this very call on this very element."""
        if not self._is_same_call(recorded, taken.step):
            return False
        target = next(iter(recorded.targets.values()), None)
        if target is None or taken.element is None:
            return target is None and taken.element is None
        found = self._context.finder.look(target).element
        return found is not None and found.state["pin"] == taken.element.state["pin"]

    def before_step(self, taken: Taken) -> None:
        self._stands_for = None
        if taken.tool.kind in ("look", "check"):
            return
        self._stands_for = next((step for step in self._pending if self._is_same_step(step, taken)), None)
        if self._stands_for is None and not self._only_uncovers(taken):
            if taken.tool.kind == "action" and any(self._is_same_step(step, taken) for step in self._done):
                raise ToolError("That step is done already, and must not be repeated.")
            self._stands_for = self._lost_step_for(taken)
        if self._stands_for is not None:
            self._run_checks_before(self._stands_for)

    def _first_pending(self, tool: str) -> Step | None:
        return next((step for step in self._pending if step.tool == tool and not step.optional), None)

    def _only_uncovers(self, taken: Taken) -> bool:
        """The lost element may have moved into a menu or a tab, or behind a new confirmation."""
        lost = self._first_pending(taken.step.tool)
        if taken.step.tool in _HELPING or (taken.step.tool == "handleBrowserDialog" and lost is None):
            return lost is None or not lost.targets
        if taken.step.tool != "click" or not taken.facts["opens"]:
            return False
        if lost is None or lost.effects.outward:
            return True
        return was_another(self._context, lost.targets["selector"], taken.facts)

    def _lost_step_for(self, taken: Taken) -> Step | None:
        lost = self._first_pending(taken.step.tool)
        if lost is None or not (lost.targets and taken.facts):
            raise ToolError("The recording has no such step. A repair only finds the elements that were lost.")
        if not self._is_same_call(lost, taken.step):
            raise ToolError(f"The recording has other arguments here: {lost.do}")
        if why := objection(self._context, next(iter(lost.targets.values())), taken.facts):
            raise ToolError(f"That element cannot stand for the lost one: {why}.")
        return lost

    def _run_checks_before(self, step: Step | None) -> None:
        while self._pending and self._pending[0] is not step and self._runs_by_itself(self._pending[0]):
            waiting = self._pending.pop(0)
            if waiting.tool not in _HELPING:
                try:
                    Replayer(self._context, [waiting]).play()
                except PageAIError as error:
                    raise Fatal(error) from None
                self.steps.append(waiting)

    def after_step(self, taken: Taken) -> None:
        if taken.tool.kind == "check" and any(step.do == taken.step.do for step in self._pending):
            return  # the recorded one will run in its place
        self.steps.append(taken.step)
        effects, recorded = self._recorder.effects_so_far(taken), self._stands_for
        known = [write for step in self._recorded for write in step.effects.requests]
        if new := [write for write in effects.requests if not any(_same_write(write, each) for each in known)]:
            seen = "; ".join(describe_effects(Effects(requests=new)))
            raise Fatal(CheckFailed("The repair had an effect that the recording does not have.", Seen=seen))
        if recorded is None or _missing(recorded.effects, [effects]):
            return
        if recorded.leaves not in (None, taken.step.leaves):
            raise Fatal(_not_reproduced(f"the box is {recorded.leaves}"))
        self._pending = [each for each in self._pending if each is not recorded]
        self._done += [recorded, taken.step]
        if recorded.saves is not None:
            self._context.memory[recorded.saves], taken.step.saves = taken.result, recorded.saves
            taken.step.params |= {"name": recorded.saves} if "name" in recorded.params else {}

    def before_completion(self) -> None:
        made = [self._recorder.effects_so_far(each) for each in self._recorder.taken if each.tool.kind == "action"]
        for step in self._recorded:
            if not step.optional and (missing := _missing(step.effects, made)):
                raise Fatal(_not_reproduced(missing))
        for step in self._pending:
            if not self._runs_by_itself(step) and not self._was_only_the_way(step):
                raise ToolError(f"This recorded step is still to be done: {step.do}")
        self._pending = [step for step in self._pending if self._runs_by_itself(step)]
        self._run_checks_before(None)

    def _was_only_the_way(self, step: Step) -> bool:
        """A click is no longer needed once its effects have happened, or if all it did was open the next element."""
        if step.tool not in ("click", "doubleClick", "pressKey") or step.leaves:
            return False
        at = next(index for index, each in enumerate(self._recorded) if each is step)
        opened = step.effects.changes_page and any(each.effects.outward for each in self._recorded[at + 1 :])
        is_choice = any(target.role in ("option", "menuitemradio") for target in step.targets.values())
        return step.effects.outward or (opened and not is_choice)


def _same_route(one: str | None, other: str | None) -> bool:
    return one is not None and other is not None and (fits_wildcards(one, other) or fits_wildcards(other, one))


def _same_write(one: Write, other: Write) -> bool:
    alike = (one.method, one.operation, one.status) == (other.method, other.operation, other.status)
    return alike and _same_route(one.route, other.route)


def _missing(wanted: Effects, made: list[Effects]) -> str:
    """In words, the effects that none of the made ones has."""
    writes = [write for each in made for write in each.requests]
    pages = [each.navigation for each in made if each.status not in ("4xx", "5xx") or each.status == wanted.status]
    lacking = Effects(
        requests=[write for write in wanted.requests if not any(_same_write(write, other) for other in writes)],
        navigation=None if any(_same_route(wanted.navigation, page) for page in pages) else wanted.navigation,
        tab=None if any(_same_route(wanted.tab, each.tab) for each in made) else wanted.tab,
        closes_tab=wanted.closes_tab and not any(each.closes_tab for each in made),
        download=None if any(each.download == wanted.download for each in made) else wanted.download,
    )
    return "; ".join(describe_effects(lacking))
