"""What a built-in tool may ask of the call that runs it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol

from playwright.sync_api import Page

from ..browser.session import Session


class ToolContext(Protocol):
    session: Session
    timeout: float  # milliseconds
    memory: dict[str, Any]  # shared by all calls of the test
    output_folder: Path  # the test's own; it may not exist yet
    test_started: float  # as `time.time()`
    direct: bool  # the test chose the arguments through `page.run`; otherwise a model did, now or earlier

    @property
    def page(self) -> Page:
        """The current tab."""

    @property
    def values(self) -> Mapping[str, Any]:
        """The call's `values`."""

    def absolute_url(self, url: str) -> str:
        """Resolve a URL. Unless `direct`, refuse other schemes than HTTP, and secrets bound elsewhere."""

    def switch_to(self, page: Page) -> None:
        """Make another tab the current one."""

    def random_tag(self) -> str:
        """The random part of an email address, which a replay repeats."""

    def ask_model(self, question: str, text: str) -> str:
        """A model's answer to a question about a text."""

    def show_model(self, image: bytes) -> None:
        """Send a PNG with the next request."""

    def expect(self, claim: str) -> None:
        """Check a claim in plain language, as part of this step."""

    def run_named_flow(self, name: str) -> None:
        """Replay the flow that was recorded under this name, as part of this step."""
