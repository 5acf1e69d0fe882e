"""Waiting, on replay, for what a step or a flow did at recording."""

from dataclasses import dataclass

from ..browser.effects import Awaited, Mark, Shortfall
from ..browser.element import Element
from ..errors import CheckFailed
from ..recordings.format import Effects, Evidence, Step
from ..text.patterns import contains_template, squash, whole
from ..tools.checks import nearest_lines
from .context import FlowContext

_LATE_SECONDS = 0.7
_RETRY_SECONDS = 1.0  # an app may try a failed request again
_LOADS_SECONDS = 0.5
_MOST_LOAD_MS = 3000
_MOST_BOUNCE_MS = 1500


def _unmet(shortfall: Shortfall, message: str = "The step did not have its recorded effect.") -> CheckFailed:
    return CheckFailed(message, Wanted=shortfall.wanted, Seen=shortfall.seen or "nothing")


@dataclass
class Outcome:
    """The recorded effects of a step that began at `mark`. `watched` is an element of the document it acted in."""

    context: FlowContext
    effects: Effects
    mark: Mark
    watched: Element | None = None
    words_before: int | None = None  # a digest, where the step is to change the page's words

    @property
    def _awaited(self) -> Awaited:
        return Awaited(self.context.session, self.context.app, self.context.scope, self.effects, self.mark)

    def _shortfall(self) -> Shortfall | None:
        if shortfall := self._awaited.shortfall():
            return shortfall
        if not self.effects.changes_page or self.watched is None:
            return None
        if self.watched.document_is_unchanged():
            return Shortfall("the page changes")
        if self.words_before is not None and self.watched.in_document("words") == self.words_before:
            return Shortfall("the page's words change", "they stayed the same")
        self.words_before = None  # a toast may be gone by the next look
        return None

    def wait(self, timeout: float) -> None:
        session, effects = self.context.session, self.effects
        rest = self.context.rest(self.mark.requests)
        for last in session.polls(timeout):
            session.dialogs.check_clear()
            shortfall = self._shortfall()
            if shortfall is None and (not self._awaited.still_loading() or rest.lasted(_LOADS_SECONDS)):
                break
            if shortfall is not None and (last or (shortfall.final and rest.lasted(_RETRY_SECONDS))):
                raise _unmet(shortfall)
        if effects.navigation and not self.mark.page.is_closed():
            # A page's scripts have attached their handlers by the time it has loaded.
            any(session.ask(self.mark.page, "isLoaded") for _ in session.polls(min(timeout, _MOST_LOAD_MS)))
        if effects.late:
            session.expect_change(_LATE_SECONDS)
        elif effects.filters and self.watched is not None:
            session.expect_change(2 * _LATE_SECONDS, self.watched.changes)

    def confirm_it_lasts(self) -> None:
        """An app that turns a visitor away often does so from the new page, once a request has failed."""
        context, session = self.context, self.context.session
        if not self.effects.navigation or self.mark.page is not context.page:
            return
        rest = context.rest(self.mark.requests)
        for _ in session.polls(min(context.timeout, _MOST_BOUNCE_MS)):
            own = [each for each in session.traffic.since(self.mark.requests) if context.app.counts(each)]
            refused = any(each.status in (401, 403) for each in own)
            if all(each.status is not None for each in own) and (not refused or rest.lasted(0.3)):
                break
        if shortfall := self._awaited.shortfall():
            raise _unmet(shortfall, "The last step's effect did not last.")


def await_evidence(context: FlowContext, evidence: Evidence, timeout: float) -> None:
    session = context.session
    for _ in session.polls(timeout):
        visible = session.visible_text(context.page)
        texts = [visible, *(session.appeared if evidence.transient else ())]
        if any(contains_template(text, evidence.text, context.scope) for text in texts):
            return
    wanted = context.scope.fill(evidence.text)
    raise CheckFailed(
        "The page does not show the evidence that the flow worked.",
        Wanted=repr(wanted),
        Nearest=nearest_lines(wanted, visible),
    )


def refuse_new_findings(context: FlowContext, step: Step, findings: list[str]) -> None:
    known = [whole(each, context.scope) for each in step.findings]
    if new := [each for each in findings if not any(pattern.test(squash(each)) for pattern in known)]:
        message = f"{step.tool} has {len(new)} findings that the recording did not have."
        raise CheckFailed(message, Findings="\n".join(new[:20]))
