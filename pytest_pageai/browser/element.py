"""From a selector, in any of its forms, to one element."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from playwright.sync_api import Error, Locator, Page, TimeoutError

from ..errors import ElementNotFound, ToolError
from . import engine
from .engine import Surface
from .session import Session

_REFERENCE = re.compile(r"\[?(?:(?:aria-)?ref=)?e(\d{1,9})\]?")
_LOOK_MS = 250
_ANSWER_MS = 5000


@dataclass
class Element:
    """One element, and its state when it was found."""

    session: Session
    found_by: Locator = field(repr=False)
    state: dict[str, Any]
    changes: str  # the session's `changes` at that time
    surface: Surface | None = field(default=None, repr=False)  # its document, where known
    drift: list[str] = field(default_factory=list)

    def part(self, pin: str) -> Locator:
        """This or another element of the same document."""
        return engine.pinned(self.surface or self.found_by, pin)

    @property
    def locator(self) -> Locator:
        return self.part(self.state["pin"])

    @property
    def shown(self) -> Locator:
        """What a person would click: the label of a hidden check box, otherwise the element."""
        return self.part(self.state["shownPin"])

    def ask(self, question: str, **parameters: Any) -> Any:
        return self.session.ask(self.surface or self.found_by, question, _ANSWER_MS, at=self.state["pin"], **parameters)

    def current(self, question: str, **parameters: Any) -> Any:
        """Like `ask`, but None where the element has left the page."""
        return self.in_document(question, at=self.state["pin"], **parameters)

    def in_document(self, question: str, **parameters: Any) -> Any:
        """Ask the document that held the element. None where that is gone."""
        try:
            return self.session.ask(
                self.surface or self.found_by, question, _ANSWER_MS if self.surface else 4 * _LOOK_MS, **parameters
            )
        except Error as error:
            if isinstance(error, TimeoutError) or re.search("the element is gone|detached|closed", error.message):
                return None
            raise

    def document_is_unchanged(self) -> bool:
        return self.in_document("documentId") is not None and self.session.changes == self.changes

    @property
    def obstacle(self) -> str:
        """Why a person could not use it now, or ""."""
        if self.state["disabled"]:
            return "it is disabled"
        return f"it is covered by {self.state['cover']}" if self.state.get("cover") else ""


@dataclass
class Selection:
    """What a check speaks of. It is looked up afresh each time, and there may be nothing."""

    one: Callable[[float], Element]  # waits for so many milliseconds, and raises ElementNotFound
    every: Callable[[], list[Locator]]


def plain_message(error: Error) -> str:
    """The cause of a Playwright error, without the call log that quotes what was typed."""
    if "pageai: the element is gone" in error.message:
        return "the element has left the page"
    cause = re.sub(r"^\w+\.\w+: (Error: )?", "", error.message.partition("\n")[0])
    obstacles = re.findall(
        r"element is not \w+|element is outside of the viewport|<.{1,200}> .*intercepts pointer events",
        error.message,
    )
    return re.sub(r"""locator\(["']pageai=.*["']\)""", "the element", cause) + (
        f" ({obstacles[-1][:300]})" if obstacles else ""
    )


def reference_number(selector: object) -> int | None:
    match = _REFERENCE.fullmatch(selector.strip()) if isinstance(selector, str) else None
    return int(match[1]) if match else None


def locators_for(session: Session, page: Page, within: Locator | None, selector: object) -> list[Locator]:
    """The locators that a selector stands for, to be tried in order."""
    if isinstance(selector, Locator):
        return [selector]
    if (number := reference_number(selector)) is not None:
        for numbers, owner, surface in session.numbered:
            if number in numbers and owner is page:
                return [engine.locate(surface, "numbered", number=number)]
        raise ToolError(f"There is no e{number} in the view of this tab.")
    if isinstance(selector, str) and selector.strip():
        return [(within or page).locator(selector)]
    if isinstance(selector, Mapping) and set(selector) <= {"element", "frame"}:
        choices, frame = selector.get("element"), selector.get("frame")
        choices = [choices] if isinstance(choices, str) else choices
        if (
            isinstance(choices, list | tuple)
            and choices
            and all(isinstance(each, str) for each in [*choices, frame or ""])
        ):
            holder = (within or page).frame_locator(frame) if frame else within or page
            return [holder.locator(each) for each in choices]
    raise ToolError(
        f"{selector!r} is not a selector. Give a reference such as e12, a Playwright selector, a Locator,"
        ' or {"element": [selectors], "frame": selector}.'
    )


def resolve(
    session: Session,
    locators: list[Locator],
    words: str,
    timeout: float,
    *,
    acts: bool = False,
    usable: bool = False,
    meant: str | None = None,
) -> Element:
    """Wait for the one element that the first fitting locator names.

    With `acts`, a part or a label stands for its control, of the kind that the CSS selector `meant` names.
    """
    fault = f"Nothing on the page matches {words}."
    for last in session.polls(timeout):
        for locator in _narrowed(locators):
            try:
                # On a busy machine, a short look can run out though the element is there.
                wait = _ANSWER_MS if last and locator.count() else _LOOK_MS
                state = session.ask(locator, "state", wait, acts=acts, meant=meant)
            except TimeoutError:
                continue
            except Error as error:
                if many := re.search(r"resolved to (\d+) elements", error.message):
                    fault = f"{many[1]} elements match {words}. Name exactly one."
                    continue
                if "the element is gone" in error.message:
                    raise ElementNotFound(f"The page has changed, and {words} is no longer on it.") from None
                raise
            element = Element(session, locator, state, session.changes)
            if not (usable and element.obstacle):
                return element
            fault = f"{state['role']} {state['name']!r} cannot be used: {element.obstacle}."
            break
    raise ElementNotFound(fault)


def _narrowed(locators: list[Locator]) -> Iterator[Locator]:
    """Each locator and, where it names several elements, the ones among them that show."""
    for locator in locators:
        if len(locators) == 1 or locator.count():
            yield locator
            if locator.count() > 1:
                yield locator.filter(visible=True)
