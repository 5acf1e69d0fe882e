"""The page as a planner sees it: lines of text with references."""

from dataclasses import dataclass, field
from typing import Any, NotRequired, TypedDict

from playwright.sync_api import Error, Locator, Page

from ..text.redaction import UNNAMED, redact
from . import engine, folding
from .engine import Surface
from .folding import Line
from .session import Session

_PAGE_MS, _FRAME_MS = 30_000, 2000
_MOST_FRAME_DEPTH = 5
_SERIES_HEAD, _SERIES_TAIL = 8, 2
_SHORT_SERIES = 4000  # characters; a form's fields or a menu's links are no repetition


class Node(TypedDict):
    """As js/6-view.js gives it."""

    text: str
    children: NotRequired[list["Node"]]
    item: NotRequired[bool]
    urgent: NotRequired[bool]
    frame: NotRequired[str]


@dataclass
class PageView:
    title: str = ""
    lines: list[Line] = field(default_factory=list)

    def render(self, about: str, seen: set[str] | None) -> str:
        """The view within its budget. The words of `about` pull lines in, and lines not in `seen` are starred."""
        return folding.fold(self.lines, about, seen) or "(The page shows nothing.)"

    def excerpt(self, text: str | None, from_line: int) -> str:
        """The lines from a given one on, or only those among them that have every word of a text."""
        return folding.excerpt(self.lines, text or "", from_line)


def read_view(session: Session, page: Page, within: Locator | None = None) -> PageView:
    answer = _read_document(session, page, within or page, 0)
    view = PageView(answer["title"])
    _add_lines(view.lines, answer["nodes"], None)
    if redact:
        # Before any line is wrapped, which could cut a secret in two.
        texts = redact("\0".join(line.text for line in view.lines)).split("\0")
        for line, text in zip(view.lines, texts, strict=False):
            line.text = text
    return view


def _read_document(session: Session, page: Page, surface: Surface, depth: int) -> dict[str, Any]:
    """The nodes of one document, with those of its frames in their places."""
    first = session.next_number
    answer: dict[str, Any] = session.ask(surface, "view", _FRAME_MS if depth else _PAGE_MS, next=first)
    session.next_number = answer["next"]
    session.numbered.append((range(first, answer["next"]), page, surface))
    for password in answer["passwords"]:
        redact.add(UNNAMED, password, page.url)
    nodes: list[Node] = list(answer["nodes"]) if len(page.frames) > 1 and depth < _MOST_FRAME_DEPTH else []
    for node in nodes:
        nodes += node.get("children", ())
        if "frame" in node:
            inner = engine.pinned(surface, node["frame"]).content_frame
            try:
                node["children"] = _read_document(session, page, inner, depth + 1)["nodes"]
            except Error:
                node["text"] += " [not loaded]"
    return answer


def _is_row(node: Node) -> bool:
    return node["text"].split(" ", 2)[1] == "row"


def _one_line(node: Node) -> str | None:
    """A row, a card or a small group with its parts, or None where they need lines of their own."""
    children = node.get("children")
    if not children:
        return node["text"]
    if len(children) > (30 if node.get("item") else 3):
        return None
    parts = []
    for child in children:
        inner = child.get("children")
        part = None if inner and (len(inner) > 4 or _is_row(child) or child.get("urgent")) else _one_line(child)
        if part is None:
            return None
        parts.append(f"({part})" if inner else part)
    text = " | ".join(parts)
    return f"{node['text']}: {text}" if len(text) <= 450 or _is_row(node) else None


def _add_lines(lines: list[Line], nodes: list[Node], parent: Line | None) -> None:
    items: list[range] = []
    for node in nodes:
        text, start = _one_line(node), len(lines)
        line = Line(text or f"{node['text']}:", parent, node.get("urgent", False))
        lines.append(line)
        if text is None:
            _add_lines(lines, node["children"], line)
        if node.get("item"):
            items.append(range(start, len(lines)))
    if len(items) > 2 * _SERIES_HEAD and sum(len(lines[at].text) for item in items for at in item) > _SHORT_SERIES:
        for item in items[_SERIES_HEAD:-_SERIES_TAIL]:
            for at in item:
                lines[at].repeats = True
