"""A model takes over where replay lost an element. It must end up doing what the recording did."""

import difflib

from ..browser.identity import marks_of
from ..browser.query import anchors_in_force
from ..errors import CheckFailed, PageAIError, ToolError
from ..recordings.describe import describe_effects
from ..recordings.format import Effects, Flow, Step, Target, Write
from ..text.patterns import whole
from ..text.urls import fits_wildcards
from ..text.wording import words_of
from .context import FlowContext
from .execution import arguments_for
from .record import Conversation, Fatal
from .recorder import Recorder, Taken
from .replay import Replayer

_DESTRUCTIVE = {
    "delete",
    "remove",
    "destroy",
    "erase",
    "discard",
    "cancel",
    "deactivate",
    "reset",
    "revoke",
    "reject",
}
_HELPING = ("hoverOverElement", "scrollPage", "wait", "makeComment", "pressKey", "analyzePageText")


def repair(context: FlowContext, flow: Flow, index: int, reason: str) -> Flow:
    recorder = Recorder(context)
    watch = _Watch(context, recorder, flow, index, reason)
    mended = Conversation(context, context.call.kind, recorder, watch).run()
    watch.verify(mended.steps)
    polished = {id(taken.step): step for taken, step in zip(recorder.taken, mended.steps, strict=True)}
    steps = [*flow.steps[:index], *(polished.get(id(step), step) for step in watch.steps)]
    context.log.diff = [
        line for line in difflib.ndiff([step.do for step in flow.steps], [step.do for step in steps]) if line[0] in "+-"
    ] or [f"~ {flow.steps[index].do} (found by other facts)"]
    return flow.model_copy(update={"steps": steps, "seed": context.chance.seed})


class _Watch:
    def __init__(self, context: FlowContext, recorder: Recorder, flow: Flow, index: int, reason: str) -> None:
        self._context, self._recorder, self._flow = context, recorder, flow
        self._finished = list(flow.steps[:index])
        self._recorded = flow.steps[index:]
        self._pending = list(self._recorded)
        self._stands_for: Step | None = None
        self.steps: list[Step] = []  # the planner's, with the recorded checks and optional steps among them

        def listed(steps: list[Step]) -> str:
            return "\n".join(
                f"- {step.do}" + "".join(f"; then {each}" for each in describe_effects(step.effects)) for step in steps
            )

        self.briefing = (
            "A recording of this was being replayed, and the page has changed."
            + (f" These steps are done, and must not be repeated:\n{listed(self._finished)}" if self._finished else "")
            + f"\nThe first of the following failed ({reason}) Do it with the element that now has the same purpose, then do the rest;"
            f" the checks run by themselves. If no element has that purpose, give up.\n{listed(self._pending)}"
        )

    def _is_automatic(self, step: Step) -> bool:
        return step.optional or step.tool in _HELPING or self._context.tools[step.tool].kind in ("check", "audit")

    def _names(self, step: Step, taken: Taken) -> bool:
        """Whether a recorded step is this very call on this very element."""
        if step.tool != taken.step.tool or not self._same_params(step, taken.step):
            return False
        target = next(iter(step.targets.values()), None)
        if target is None or taken.element is None:
            return target is None and taken.element is None
        found = self._context.finder.look(target).element
        return found is not None and found.state["pin"] == taken.element.state["pin"]

    def _same_params(self, one: Step, other: Step) -> bool:
        fill = self._context.scope.fill_data
        try:
            tool = self._context.tools[one.tool]
            return (
                one.tool == "readData"
                or arguments_for(self._context, tool, one.params) == arguments_for(self._context, tool, other.params)
                or fill(one.params) == fill(other.params)
            )
        except ToolError:
            return False  # it needs what a step before it has yet to read

    def before_step(self, taken: Taken) -> None:
        self._stands_for = None
        if taken.tool.kind in ("look", "check") or self._context.session.dialogs.held is not None:
            self._stands_for = next(
                (step for step in self._pending if step.tool == taken.step.tool == "handleBrowserDialog"),
                None,
            )
            return
        due = [step for step in self._pending if not self._is_automatic(step)]
        self._stands_for = next((step for step in self._pending if self._names(step, taken)), None)
        if self._stands_for is None:
            if (
                taken.tool.kind == "action"
                and any(self._names(step, taken) for step in self._finished)
                and not taken.facts.get("opens")
            ):
                raise ToolError("That step is done already, and must not be repeated.")
            lost = next(
                (step for step in self._pending if step.tool == taken.step.tool and step.targets and not step.optional),
                due[0] if due else None,
            )
            if taken.step.tool not in _HELPING or (lost and lost.tool == taken.step.tool):
                self._admit_substitute(taken, lost)
        if self._stands_for is not None:
            self._run_checks_before(self._stands_for)

    def _admit_substitute(self, taken: Taken, lost: Step | None) -> None:
        context, facts = self._context, taken.facts
        target = next(iter(lost.targets.values()), None) if lost else None
        if lost is None or target is None or not facts:
            raise ToolError("The recording has no such step. A repair only finds the elements that were lost.")
        if facts["opens"] and not (
            lost.tool == taken.step.tool and not lost.effects.outward and not self._was_another(target, taken)
        ):
            return  # the lost element may have moved into a menu or a tab
        if self._was_another(target, taken):
            raise ToolError("That was another element when the flow was recorded, so it cannot stand for the lost one.")
        if added := (
            words_of(facts["name"]) & _DESTRUCTIVE
            if not _DESTRUCTIVE & (words_of(target.name or "") | context.wording.words)
            else None
        ):
            raise ToolError(f"That element would {added.pop()} something, which the lost one did not.")
        texts = [
            piece["text"]
            for level in facts["around"]
            if level["level"] == 0 and level["size"] <= 40
            for piece in level["pieces"]
        ]
        rows = [level for level in facts["around"] if level["kind"] == "row"]
        for anchor in anchors_in_force(target, context.scope):
            beside = any(map(whole(anchor.text, context.scope, loose=True).test, [*texts, facts["name"]]))
            if (
                not beside
                and ((facts["notice"] is None and facts["role"] != "menuitem") or (rows and facts["row"]))
                and not anchor.level
            ):
                raise ToolError(f"That element is not beside {context.scope.fill(anchor.text)!r}, as the lost one was.")
        if lost.tool == taken.step.tool and self._same_params(lost, taken.step):
            self._stands_for = lost

    def _was_another(self, target: Target, taken: Taken) -> bool:
        facts = taken.facts
        others = set(target.others.split())
        own = marks_of(target.role, self._context.scope.fill(target.name or ""), target.field, target.test_id)
        if (set(marks_of(facts["role"], facts["name"], facts["field"], facts["testId"])) - set(own)) & others:
            return True
        # A namesake that was there at recording is told apart by its section, which must still hold.
        namesake = bool(set(marks_of(facts["role"], facts["name"], "", "")) & others)
        sections = [each["text"] for each in facts["sections"]]
        astray = any(
            each.required
            and each.text
            and not any(map(whole(each.text, self._context.scope, loose=True).test, sections))
            for each in target.sections
        )
        return namesake and (astray or (not target.row and bool(target.required)))

    def _run_checks_before(self, step: Step | None) -> None:
        while self._pending and self._pending[0] is not step and self._is_automatic(self._pending[0]):
            waiting = self._pending.pop(0)
            if waiting.tool in _HELPING:
                continue
            try:
                Replayer(self._context, [waiting]).play()
            except PageAIError as error:
                raise Fatal(error) from None
            self.steps.append(waiting)

    def after_step(self, taken: Taken) -> None:
        if taken.tool.kind == "check":
            if any(step.do == taken.step.do for step in self._pending):
                return  # the recorded one will run in its place
        else:
            self._refuse_new_effects(self._recorder.effects_so_far(taken))
        self.steps.append(taken.step)
        step = self._stands_for
        if step is not None and not _missing(step.effects, [self._recorder.effects_so_far(taken)]):
            self._pending = [each for each in self._pending if each is not step]
            self._finished.append(step)
            self._finished.append(taken.step)
            if step.saves is not None and taken.step.saves not in (None, step.saves):
                self._context.memory[step.saves], taken.step.saves = taken.result, step.saves

    def _refuse_new_effects(self, effects: Effects) -> None:
        recorded = [write for step in self._recorded for write in step.effects.requests]
        for write in effects.requests:
            if not any(_same_write(each, write) for each in recorded):
                raise Fatal(
                    CheckFailed(
                        "The repair had an effect that the recording does not have.",
                        Seen=describe_effects(Effects(requests=[write]))[0],
                    )
                )

    def before_completion(self) -> None:
        if missing := self._missing_effects():
            raise Fatal(CheckFailed("The repair did not reproduce a recorded effect.", Wanted=missing))
        entered = next(
            (
                step
                for step in self._pending
                if not self._is_automatic(step)
                and not (
                    step.tool in ("click", "doubleClick")
                    and not step.leaves
                    and (step.effects.outward or self._outward_later(step))
                )
            ),
            None,
        )
        if entered is not None:
            raise ToolError(f"This recorded step is still to be done: {entered.do}")
        self._pending = [step for step in self._pending if self._is_automatic(step)]
        self._run_checks_before(None)

    def _outward_later(self, step: Step) -> bool:
        """A click that only opened something is no longer needed if what it led to has happened."""
        at = next(index for index, each in enumerate(self._recorded) if each is step)
        return any(each.effects.outward for each in self._recorded[at + 1 :])

    def _missing_effects(self) -> str:
        made = [self._recorder.effects_so_far(taken) for taken in self._recorder.taken if taken.tool.kind == "action"]
        return next(filter(None, (_missing(step.effects, made) for step in self._recorded if not step.optional)), "")

    def verify(self, steps: list[Step]) -> None:
        if any(step.effects.changes_page for step in self._recorded) and not any(
            step.effects.changes_page or step.effects.outward for step in steps
        ):
            raise CheckFailed("The repair did not reproduce a recorded effect.", Wanted="the page changes")
        Replayer(self._context, []).play(self._flow.evidence)


def _same_route(recorded: str, made: str) -> bool:
    return fits_wildcards(recorded, made) or fits_wildcards(made, recorded)


def _same_write(one: Write, other: Write) -> bool:
    return (one.method, one.operation, one.status) == (
        other.method,
        other.operation,
        other.status,
    ) and _same_route(one.route, other.route)


def _missing(wanted: Effects, made: list[Effects]) -> str:
    lacking = Effects(
        requests=[
            write
            for write in wanted.requests
            if not any(_same_write(write, other) for each in made for other in each.requests)
        ],
        navigation=wanted.navigation
        if wanted.navigation
        and not any(
            each.navigation and _same_route(wanted.navigation, each.navigation) and (each.status or "2xx")[0] < "4"
            for each in made
        )
        else None,
        tab=wanted.tab
        if wanted.tab and not any(each.tab and _same_route(wanted.tab, each.tab) for each in made)
        else None,
        closes_tab=wanted.closes_tab and not any(each.closes_tab for each in made),
        download=wanted.download if not any(each.download == wanted.download for each in made) else None,
    )
    return "; ".join(describe_effects(lacking))
