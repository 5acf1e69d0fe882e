"""Tools that read the page."""

from playwright.sync_api import Locator

from ..browser.element import Element
from ..browser.screenshot import marked_screenshot
from ..browser.view import read_view
from ..errors import PageAIError, ToolError
from ..recordings.format import digest
from ..text.redaction import redact
from .base import builtin
from .context import ToolContext

_MOST_ANALYSED = 60_000  # characters


class StaleAnswer(PageAIError):
    """The text that a model analysed at recording has changed."""


def wait_for_rest(context: ToolContext, seconds: float = 0.05) -> bool:
    """Before reading: let the page finish what it is visibly doing. Tells whether it was at rest already."""
    rest = context.rest()
    for looks_before, _ in enumerate(context.session.polls(context.timeout)):
        if rest.lasted(seconds, from_now=False):
            return not looks_before
    return False


@builtin("read")
def remember_page_text(context: ToolContext, selector: Element, name: str) -> str:
    """Keep an element's text as {name}, for later steps or the test. It is read afresh on every run."""
    for _ in context.session.polls(context.timeout):
        seen = selector.ask("inspect")
        if seen["password"]:
            raise ToolError("The content of a password field is secret.")
        if text := seen["text"] if seen["value"] is None else seen["value"]:
            context.memory[name] = text
            context.step.saves = name
            return str(text)
    raise ToolError("The element has no text.")


@builtin("read")
def analyze_page_text(context: ToolContext, analysis_to_run: str, additional_relevant_context: str = "") -> str:
    """Have a model answer a question about the page's whole text. A replay fails once that text changes."""
    step = context.step
    text = redact(context.session.visible_text(context.within or context.page))
    question = f"{analysis_to_run}\n{additional_relevant_context}".strip()
    if context.replaying:
        if step.analysed != digest([question, text]) or step.answer is None:
            raise StaleAnswer("The page's text is not what the model analysed, so its answer may no longer hold.")
        return step.answer
    if len(text) > _MOST_ANALYSED:
        raise ToolError(f"The page has more than {_MOST_ANALYSED:,} characters of text. Use findOnPage.")
    step.analysed, step.answer = digest([question, text]), context.ask_model(question, text)
    return step.answer


@builtin("look")
def find_on_page(context: ToolContext, text: str | None = None, from_line: int = 1) -> str:
    """Search the lines that the view left out, or read on from one."""
    return read_view(context.session, context.page, context.within).excerpt(text, from_line)


@builtin("look")
def take_screenshot(context: ToolContext) -> bytes:
    """See the page, with references marked, when text is not enough."""
    image = marked_screenshot(context.session, context.page, marks=not context.direct)
    context.show_model(image)
    return image


@builtin("note")
def make_comment(comment: str) -> None:
    """Leave a note in the test's log."""


@builtin("note")
def pick_element(selector: Element) -> Locator:
    """Name the one element that the description means."""
    return selector.locator
