"""What a built-in tool may ask of the call that runs it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol

from playwright.sync_api import Locator, Page

from ..browser.element import Element
from ..browser.engine import Surface
from ..browser.session import Rest, Session
from ..recordings.format import Step, Target
from ..text.templates import Scope


class PersonAtBrowser(Protocol):
    def take_over(self) -> str | None: ...
    def allow_planners(self, allowed: bool) -> None: ...
    def acknowledge(self, instruction: str) -> str: ...


class ToolContext(Protocol):
    session: Session
    timeout: float  # milliseconds
    memory: dict[str, Any]  # shared by all calls of the test
    output_folder: Path  # the test's own; it may not exist yet
    test_started: float  # as `time.time()`
    direct: bool  # the test chose the arguments through `page.run`; otherwise a model did, now or earlier
    replaying: bool
    step: Step  # on replay the recorded step; otherwise a tool may leave notes for its replay here
    scope: Scope
    data: Any  # what `readData` has read
    schema: Any  # the type that the call wants its data in, or None
    within: Locator | None  # the part of the page that the call is about

    @property
    def page(self) -> Page:
        """The current tab."""

    @property
    def values(self) -> Mapping[str, Any]:
        """The call's `values`."""

    @property
    def person(self) -> PersonAtBrowser: ...

    def absolute_url(self, url: str) -> str:
        """Resolve a URL. Unless `direct`, refuse other schemes than HTTP, and secrets bound elsewhere."""

    def rest(self) -> Rest:
        """Start to measure for how long the current tab does nothing."""

    def as_template(self, page_text: str, *, mask: bool = True) -> str:
        """Page text as a recording may hold it: with placeholders, and (`mask`) without times, counts and ids."""

    def route_pattern(self, url: str) -> str:
        """A URL's route as a recording may hold it."""

    def resolve(self, selector: object) -> Element:
        """The element that a selector names."""

    def surface_of(self, target: Target) -> Surface:
        """Wait for the document, or the part of it, in which a recorded element is to be looked for."""

    def target_for(self, selector: object, *, every: bool = False) -> tuple[Target, Element]:
        """While recording: an element that is to be read, and its identity."""

    def find(self, target: Target) -> Element:
        """Wait for a recorded element."""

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

    def run_named_flow(self, name: str, values: Mapping[str, Any]) -> None:
        """Replay the flow that was recorded under this name, with the call's values and these."""
