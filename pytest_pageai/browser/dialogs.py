"""Native dialogs. An open one blocks its page, so whoever waits on that page must be let go."""

import asyncio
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

_PROBE_MS = 250
_GRACE_SECONDS = 0.4


def _later(seconds: float, work: Callable[[], object], *, in_own_greenlet: bool = True) -> None:
    """Sync Playwright turns an asyncio loop while a call waits. Work that itself calls Playwright needs a greenlet."""
    asyncio.get_running_loop().call_later(seconds, (lambda: greenlet(work).switch()) if in_own_greenlet else work)


class DialogOpen(ToolError):
    def __init__(self, dialog: Dialog) -> None:
        super().__init__(
            f"A {dialog.type} dialog is open and blocks the page: {dialog.message!r}."
            " Answer it with handleBrowserDialog."
        )
        self.dialog = dialog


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
        self._closed: Dialog | None = None
        context.on("dialogclosed", self._on_closed)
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
            (self._context.on if wanted else self._context.remove_listener)("dialog", self._on_dialog)
            self._listening = wanted

    def _on_closed(self, dialog: Dialog) -> None:
        self._closed = dialog
        if self.held is dialog:
            self.held = None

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
        # Listeners run one after another, and the test's own must have their turn.
        if not self._answer_if_armed(dialog):
            _later(0, lambda: self._hold(dialog))

    def _hold(self, dialog: Dialog) -> None:
        try:
            if dialog.page is not None:
                dialog.page.locator(":root").get_attribute("lang", timeout=_PROBE_MS)
                return  # the page runs, so the test's own listener has answered
        except TimeoutError:
            pass
        except Error:
            return
        if self._closed is dialog or self._answer_if_armed(dialog):
            return
        self.held = dialog
        _later(_GRACE_SECONDS, lambda: self._dismiss_if_forgotten(dialog, unattended=False))
        _later(0, lambda: self._waiting and self._waiting.switch(), in_own_greenlet=False)

    def _dismiss_if_forgotten(self, dialog: Dialog, *, unattended: bool) -> None:
        """A dialog that outlives our calls would block the test's own Playwright calls without end."""
        if self.held is dialog and unattended and not self._calls:
            self.answer(dialog, None)
        elif self.held is dialog:
            idle = not self._calls
            _later(_GRACE_SECONDS, lambda: self._dismiss_if_forgotten(dialog, unattended=idle))

    def run(self, work: Callable[[], T]) -> T:
        """Do work that waits on a page. If a dialog opens meanwhile, leave it behind and raise DialogOpen."""
        self.check_clear()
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
            # Control also falls to us when work that was left behind earlier comes to its end.
            while not worker.dead and self.held is None:
                worker.switch()
        finally:
            self._waiting = outer
            if not worker.dead:
                self._left_behind.add(worker)
        if worker.dead:
            return outcome[0]
        assert self.held is not None
        raise DialogOpen(self.held)

    def check_clear(self) -> None:
        """Stop work that was left behind, or that a dialog would block."""
        if getcurrent() in self._left_behind:
            raise ToolError("The step was interrupted by a dialog.")
        if self.held is not None:
            raise DialogOpen(self.held)
