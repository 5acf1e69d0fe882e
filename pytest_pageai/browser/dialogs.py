"""Native dialogs. An open one blocks its page, so whoever waits on that page must be let go."""

import contextvars
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TypeVar
from weakref import WeakSet

from greenlet import getcurrent, greenlet
from playwright.sync_api import BrowserContext, Dialog, Error, TimeoutError

from ..errors import PageAIError, ToolError

T = TypeVar("T")

_PROBE_MS = 150
_GRACE_MS = 500


class DialogOpen(ToolError):
    def __init__(self, dialog: Dialog) -> None:
        super().__init__(
            f"A {dialog.type} dialog is open and blocks the page: {dialog.message!r}."
            " Answer it with handleBrowserDialog."
        )


@dataclass
class Answer:
    """An answer that waits for its dialog. A dialog that does not fit it is left open."""

    text: str | None
    fits: Callable[[Dialog], bool] = lambda dialog: True
    given_to: Dialog | None = None


class Dialogs:
    def __init__(self, context: BrowserContext) -> None:
        self.held: Dialog | None = None
        self.armed: list[Answer] = []
        self._context = context
        self._probing: Dialog | None = None
        self._calls = 0
        self._listening = False
        self._waiting: greenlet | None = None
        self._left_behind: WeakSet[greenlet] = WeakSet()

    @contextmanager
    def attended(self) -> Iterator[None]:
        """Hold dialogs during one of our calls. Between calls, Playwright dismisses them as usual."""
        self._calls += 1
        self._listen()
        try:
            yield
        finally:
            self._calls -= 1
            self._listen()

    def _listen(self) -> None:
        wanted = bool(self._calls or self.armed)
        if wanted != self._listening:
            for listener in (self._on_dialog, self._dismiss_if_forgotten):
                (self._context.on if wanted else self._context.remove_listener)("dialog", listener)
            self._listening = wanted

    def arm(self, answer: Answer) -> None:
        self.armed.append(answer)
        if self.held is not None:
            self._answer_if_armed(self.held)

    def disarm(self, answers: Iterable[Answer]) -> None:
        given = {id(answer) for answer in answers}
        self.armed = [answer for answer in self.armed if id(answer) not in given]

    def answer(self, dialog: Dialog, text: str | None) -> None:
        self.held = None
        with suppress(Error):  # the test's own listener answered it, or the tab closed
            dialog.dismiss() if text is None else dialog.accept(text)

    def _answer_if_armed(self, dialog: Dialog) -> bool:
        if not self.armed or not self.armed[0].fits(dialog):
            return False
        answer = self.armed.pop(0)
        answer.given_to = dialog
        self.answer(dialog, answer.text)
        self._listen()
        return True

    def _on_dialog(self, dialog: Dialog) -> None:
        if self._answer_if_armed(dialog):
            return
        page = dialog.page
        if page is None or not self._calls:
            self.answer(dialog, None)
            return
        self._probing = dialog
        try:
            page.locator(":root").get_attribute("lang", timeout=_PROBE_MS)
        except TimeoutError:
            pass
        except Error:
            return
        else:
            return  # the page runs, so the test's own listener has answered
        finally:
            self._probing = None
        if self._answer_if_armed(dialog):
            return
        self.held = dialog
        if self._waiting is not None:
            self._waiting.switch(getcurrent())

    def _dismiss_if_forgotten(self, dialog: Dialog) -> None:
        """A dialog that outlives our calls would block the test's own Playwright calls without end."""
        unattended = 0
        with suppress(Error):
            while dialog.page is not None and unattended < _GRACE_MS:
                dialog.page.wait_for_timeout(2 * _PROBE_MS)
                if self.held is not dialog and self._probing is not dialog:
                    return
                unattended = 0 if self._calls else unattended + 2 * _PROBE_MS
            self.answer(dialog, None)

    def run(self, work: Callable[[], T]) -> T:
        """Do work that waits on a page. If a dialog opens meanwhile, leave it behind and raise DialogOpen."""
        if self.held is not None:
            raise DialogOpen(self.held)
        outcome: list[T] = []

        def attempt() -> None:
            try:
                outcome.append(work())
            except (Error, PageAIError):
                if worker not in self._left_behind:
                    raise

        worker = greenlet(attempt)
        worker.gr_context = contextvars.copy_context()
        outer, self._waiting = self._waiting, getcurrent()
        try:
            listener = worker.switch()
            while not worker.dead and self.held is None:
                listener = worker.switch()  # work left behind earlier has ended, and control fell to us
        finally:
            self._waiting = outer
        if worker.dead:
            return outcome[0]
        self._left_behind.add(worker)
        if listener:
            # Playwright runs each listener in a greenlet of its own. Let that one end, and come back here.
            listener.parent = getcurrent()
            listener.switch()
        assert self.held is not None
        raise DialogOpen(self.held)

    def check_clear(self) -> None:
        """Stop work that was left behind, or that a dialog would block."""
        if getcurrent() in self._left_behind:
            raise ToolError("The step was interrupted by a dialog.")
        if self.held is not None:
            raise DialogOpen(self.held)
