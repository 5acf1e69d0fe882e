"""Recorded answers to dialogs. Each is set beforehand, and given only to the dialog that it was recorded for."""

from playwright.sync_api import Dialog

from ..browser.dialogs import Answer
from ..errors import CheckFailed
from ..recordings.format import Step
from ..text.patterns import squash, whole
from ..tools.base import Tool
from .context import FlowContext
from .execution import arguments_for


class Answers:
    def __init__(self, context: FlowContext) -> None:
        self._context = context
        self._armed: dict[int, tuple[Step, Answer]] = {}  # by the step's index

    def arm(self, index: int, tool: Tool, step: Step) -> None:
        context = self._context

        def fits(dialog: Dialog) -> bool:
            if step.dialog is None:
                return True
            message = whole(squash(step.dialog.message), context.scope, loose=True)
            return dialog.type == step.dialog.type and message.test(squash(dialog.message))

        if index not in self._armed:
            arguments = arguments_for(context, tool, step.params)
            context.secrecy.guard_step(tool, step, arguments, None)
            self._armed[index] = step, Answer(arguments["text"], fits)
            context.session.dialogs.arm(self._armed[index][1])

    def disarm(self) -> None:
        self._context.session.dialogs.disarm(answer for _, answer in self._armed.values())

    def _wanted(self) -> str:
        dialog = next((step.dialog for step, answer in self._armed.values() if not answer.given_to), None)
        return f"a {dialog.type} dialog {self._context.scope.fill(dialog.message)!r}" if dialog else ""

    def wait_until_given(self, index: int, timeout: float) -> None:
        session = self._context.session
        for _ in session.polls(timeout):
            session.dialogs.check_clear()
            if self._armed[index][1].given_to:
                return
        raise CheckFailed("The dialog that the recording answers did not open.", Wanted=self._wanted())

    def dismiss_unexpected(self, dialog: Dialog) -> CheckFailed:
        self._context.session.dialogs.answer(dialog, None)
        message = f"A {dialog.type} dialog that the recording does not have was dismissed: {dialog.message!r}."
        return CheckFailed(message, Wanted=self._wanted())
