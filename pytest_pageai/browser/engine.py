"""Our selector engine: the way to the in-page scripts, which run where the page cannot reach them."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from playwright.sync_api import FrameLocator, Locator, Page, Playwright

# Where a question is asked: a tab's main document, a frame's document, or one element and what it holds.
Surface = Page | FrameLocator | Locator


@cache
def _source() -> str:
    files = sorted(Path(__file__).with_name("js").glob("*.js"))
    # Playwright loads an engine into every document, so it is kept short, and nothing runs until the first question.
    lines = (line.strip() for file in files for line in file.read_text(encoding="utf-8").split("\n"))
    body = "\n".join(line for line in lines if line and not line.startswith("//"))
    return (
        f"{{ build() {{ {body}\nreturn queryAll; }},"
        " queryAll(scope, selector) { return (this.built ??= this.build())(scope, selector); },"
        " query(scope, selector) { return this.queryAll(scope, selector)[0]; } }"
    )


def register(playwright: Playwright) -> None:
    playwright.selectors.register("pageai", _source(), content_script=True)


def carrier(surface: Surface, question: str, **parameters: Any) -> Locator:
    """A locator whose text is the answer to a question."""
    return surface.locator("pageai=" + json.dumps({"ask": question, **parameters}))


def locate(surface: Surface, way: str, **parameters: Any) -> Locator:
    return surface.locator("pageai=" + json.dumps({"locate": way, **parameters}))


def pinned(surface: Surface, pin: str) -> Locator:
    """This very element. Using it fails at once when the element has left the page."""
    return locate(surface, "pinned", pin=pin)
