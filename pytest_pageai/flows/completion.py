"""Whether a planner that says it is done, or cannot go on, is believed."""

from ..browser.dialogs import DialogOpen
from ..errors import CheckFailed, PageAIError, ToolError
from ..recordings.format import Step
from .claims import gap_in_checks
from .context import FlowContext


class Completion:
    def __init__(self, context: FlowContext, kind: str) -> None:
        self.has_seen_screenshot = False
        self.failure: CheckFailed | None = None  # of the last check that failed
        self._context, self._kind = context, kind
        self._failed_checks: list[Step] = []
        self._steps_at_failure = 0
        self._was_refused = False

    def note_failed_check(self, step: Step, error: CheckFailed, steps_so_far: int) -> None:
        self._failed_checks.append(step)
        self.failure, self._steps_at_failure = error, steps_so_far

    def refuse_unless_done(self, steps: list[Step]) -> None:
        context = self._context
        if (dialog := context.session.dialogs.held) is not None:
            raise DialogOpen(dialog)
        if self._failed_checks and self.failure and len(steps) == self._steps_at_failure:
            raise self.failure  # nothing has happened since a check failed
        if self._kind == "expect":
            self._refuse_untested_claim(steps)
        elif self._kind == "locate":
            raise ToolError("Call pickElement first.")
        elif context.schema is not None and not any(step.reader for step in steps):
            raise ToolError("Call readData first: the test wants data.")

    def _refuse_untested_claim(self, steps: list[Step]) -> None:
        if self.has_seen_screenshot and not self._context.call.cache and not self._failed_checks:
            return  # judged by eye
        # A number or name in a claim may rightly be in no check, so the planner is asked about it only once.
        strictly = bool(self._failed_checks) or not self._was_refused
        if gap := gap_in_checks(self._context, steps, self._failed_checks, strictly=strictly):
            self._was_refused = True
            if not self._failed_checks or self.failure is None:
                hint = "" if steps else " If only eyes can judge it, it needs cache=False."
                self.failure = CheckFailed(f"The claim is not tested: {gap}.{hint}")
            raise self.failure

    def given_up(self, reason: str) -> PageAIError:
        reason, check = reason or "no reason was given", str(self.failure or "")
        if self._kind != "expect":
            kind = CheckFailed if self._failed_checks else PageAIError
            return kind(f"The objective cannot be completed: {reason}", Check=check)
        if reason.lower().strip(" .\"'").startswith("visual") and self._context.call.cache:
            return PageAIError(
                "Only eyes can judge this claim, so it cannot be replayed."
                " Pass cache=False to ask the model on every run."
            )
        return CheckFailed(f"The claim does not hold: {reason}", Check=check)
