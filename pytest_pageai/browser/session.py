"""What we keep about one browser context, and the one place that waits."""

import json
import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any
from weakref import WeakKeyDictionary

from playwright.sync_api import BrowserContext, Download, Error, Frame, Page

from ..errors import ToolError
from . import engine
from .dialogs import Dialogs
from .engine import Surface
from .traffic import Exchange, Traffic

_ANSWER_MS = 30_000
_FRAME_MS = 1_500
_MOST_FRAME_DEPTH = 5


class Session:
    def __init__(self, context: BrowserContext) -> None:
        self.context = context
        self.dialogs = Dialogs(context)
        self.traffic = Traffic(context)
        self.opened: list[Page] = []
        self.downloads: list[Download] = []
        self.navigations = 0
        self.action_times: deque[float] = deque(maxlen=100)
        self.appeared: deque[str] = deque(maxlen=500)  # text that showed since the last acting call began
        self.changes = ""  # as of the last question; it differs once that document has changed
        self._coming: tuple[float, str | None] = (0.0, None)
        self.next_number = 1
        self.numbered: list[tuple[range, Page, Surface]] = []  # where each reference of a view was given out
        self.last_view: WeakKeyDictionary[Page, set[str]] = WeakKeyDictionary()
        context.on("page", self._on_page)
        for page in context.pages:
            self._watch(page)

    def _on_page(self, page: Page) -> None:
        self.opened.append(page)
        self._watch(page)

    def _watch(self, page: Page) -> None:
        page.on("download", lambda download: self.downloads.append(download))
        page.on("framenavigated", self._on_navigation)

    def _on_navigation(self, frame: Frame) -> None:
        self.navigations += frame.parent_frame is None

    def ask(self, surface: Surface, question: str, wait: float = _ANSWER_MS, **parameters: Any) -> Any:
        """Put a question to the in-page scripts."""
        self.dialogs.check_clear()
        try:
            reply = json.loads(engine.carrier(surface, question, **parameters).text_content(timeout=wait) or "")
        except Error as error:
            if "Unknown engine" in error.message:
                raise ToolError("This Playwright was started before the pageai plugin was loaded.") from None
            raise
        self.changes = reply["changes"]
        self.appeared.extend(reply["appeared"])
        return reply.get("answer")

    def ask_frames(self, surface: Surface, question: str, **parameters: Any) -> Iterator[tuple[Surface, Any]]:
        """The answers of a surface and of each frame that shows in it. A frame that does not load is left out."""
        waiting: list[tuple[Surface, int]] = [(surface, 0)]
        page = surface if isinstance(surface, Page) else None
        while waiting:
            current, depth = waiting.pop(0)
            try:
                answer = self.ask(current, question, _FRAME_MS if depth else _ANSWER_MS, **parameters)
                alone = depth >= _MOST_FRAME_DEPTH or (page is not None and len(page.frames) == 1)
                pins = [] if alone else self.ask(current, "frames")
            except Error:
                if depth:
                    continue
                raise
            yield current, answer
            waiting += [(engine.pinned(current, pin).content_frame, depth + 1) for pin in pins]

    def forget_appeared(self, page: Page) -> None:
        self.ask(page, "nothing")
        self.appeared.clear()

    def visible_text(self, surface: Surface) -> str:
        return "\n".join(line for _, answer in self.ask_frames(surface, "text") for line in answer["lines"])

    def pause(self, milliseconds: float) -> None:
        """Let time pass while Playwright delivers its events."""
        if not self.context.pages:
            raise ToolError("Every tab is closed.")
        page = self.context.pages[0]
        try:
            page.wait_for_timeout(milliseconds)
        except Error:
            if not page.is_closed():
                raise

    def polls(self, timeout: float) -> Iterator[bool]:
        """Yields at growing intervals until the time is up, and says whether this is the last time."""
        started = time.monotonic()
        while True:
            turn_started = time.monotonic()
            last = (turn_started - started) * 1000 >= timeout
            yield last
            if last:
                return
            now = time.monotonic()
            elapsed = (now - started) * 1000
            # A costly look at a large page must leave the page time to work.
            self.pause(max(1, min(max(elapsed / 8, (now - turn_started) * 500), 100, timeout - elapsed)))

    def expect_change(self, seconds: float, unchanged: str | None = None) -> None:
        """A change is coming, though nothing shows it yet. It has come once `changes` is not `unchanged`."""
        self._coming = (time.monotonic() + seconds, unchanged)

    @property
    def change_is_coming(self) -> bool:
        until, unchanged = self._coming
        return time.monotonic() < until and unchanged in (None, self.changes)

    def rest(self, page: Page, counts: Callable[[Exchange], bool], since: int = 0) -> "Rest":
        return Rest(self, page, counts, since)


class Rest:
    """Measures for how long a page has done nothing."""

    # After this long without traffic, a page that still changes has a clock or an animation in it.
    _RESTLESS_SECONDS = 2.0
    # A request that is open for this long is a long poll, as far as a brief rest is concerned.
    _HELD_SECONDS = 5.0

    def __init__(self, session: Session, page: Page, counts: Callable[[Exchange], bool], since: int) -> None:
        self._session = session
        self._page = page
        self._counts = counts
        self._since = since
        self._started = time.monotonic()

    def lasted(self, seconds: float, *, from_now: bool = True) -> bool:
        """With `from_now` false, the time before this object was made counts too."""
        session, now = self._session, time.monotonic()
        if self._page.is_closed():
            return True
        calm = now - self._started if from_now else float("inf")
        if calm < seconds:
            return False
        page = session.ask(self._page, "rest")
        if session.change_is_coming:
            return False
        actions = list(session.action_times)
        verdicts: dict[str, bool] = {}
        for exchange in session.traffic.since(self._since):
            ago = 0.0 if exchange.status is None else now - session.traffic.last_heard(exchange)
            if ago >= min(calm, self._RESTLESS_SECONDS) or not self._counts(exchange):
                continue
            if exchange.status is None and seconds < 1 and time.time() - exchange.heard_at > self._HELD_SECONDS:
                continue
            if exchange.status is None and time.time() - exchange.heard_at > page["age"] / 1000 + 0.05:
                continue  # of a document that is gone; the browser never says how it ended
            if exchange.address not in verdicts:
                verdicts[exchange.address] = session.traffic.is_polling(exchange, actions)
            if not verdicts[exchange.address]:
                calm = ago
        restless = min(calm, now - self._started) >= self._RESTLESS_SECONDS
        return calm >= seconds and not page["busy"] and (restless or page["still"] >= seconds * 1000)


_sessions: dict[BrowserContext, Session] = {}


def session_of(page: Page) -> Session:
    context = page.context
    if context not in _sessions:
        _sessions[context] = Session(context)
        context.on("close", lambda _: _sessions.pop(context, None))  # type: ignore[call-overload]
    return _sessions[context]
