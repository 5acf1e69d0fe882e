"""What a person does with the browser's own controls, which no page is told of. Chromium only."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from playwright.sync_api import CDPSession, Error, Page


class Window:
    def __init__(self, page: Page, on_navigation: Callable[[str, bool], None]) -> None:
        """`on_navigation` is told of each that the page did not ask for: its URL, and whether it is in the history."""
        self.answers: list[str | None] = []  # to native dialogs; None dismissed one
        self._tell = on_navigation
        self._requested = False
        self._session: CDPSession | None = None
        browser = page.context.browser
        if browser is None or browser.browser_type.name == "chromium":
            self._listen(page.context.new_cdp_session(page))

    @property
    def is_watched(self) -> bool:
        return self._session is not None

    def _listen(self, session: CDPSession) -> None:
        self._session = session
        self._frame = session.send("Page.getFrameTree")["frameTree"]["frame"]["id"]
        session.on("Page.javascriptDialogClosed", self._on_answer)
        session.on("Page.frameRequestedNavigation", self._on_request)
        session.on("Page.frameStartedNavigating", self._on_navigation)
        session.send("Page.enable")

    def _on_answer(self, event: dict[str, Any]) -> None:
        self.answers.append(event["userInput"] if event["result"] else None)

    def _on_request(self, event: dict[str, Any]) -> None:
        self._requested |= event["frameId"] == self._frame and event["disposition"] == "currentTab"

    def _on_navigation(self, event: dict[str, Any]) -> None:
        if event["frameId"] == self._frame:
            requested, self._requested = self._requested, False
            if not requested:
                self._tell(event["url"], event["navigationType"].startswith(("history", "restore")))

    def close(self) -> None:
        if self._session is not None:
            with suppress(Error):  # the tab has closed
                self._session.detach()
