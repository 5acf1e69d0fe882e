"""The page as a planner sees it: lines of text with references, folded to fit a budget."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from playwright.sync_api import Error, Locator, Page

from ..text.redaction import UNNAMED, redact
from ..text.wording import words_of
from . import engine
from .engine import Surface
from .session import Session

BUDGET = 12_000  # characters
_FOLD_ABOVE = 5_000
_LONGEST_LINE = 500
_SERIES_HEAD, _SERIES_TAIL, _MOST_MATCHES = 8, 2, 25
_FRAME_MS = 2000
_CONTROL = re.compile(
    r"e\d+ (textbox|searchbox|spinbutton|combobox|checkbox|radio|switch|slider|file|button|heading)\b"
)


@dataclass
class Line:
    text: str
    depth: int
    parent: int | None
    urgent: bool  # in a dialog, a menu or an alert
    repeats: bool  # in the middle of a long series


@dataclass
class PageView:
    title: str = ""
    lines: list[Line] = field(default_factory=list)
    scrolls: bool = False

    def render(self, about: str, seen: set[str] | None) -> str:
        """`about` is the instruction, whose words pull lines in. Lines not in `seen` are starred."""
        new = {index for index, line in enumerate(self.lines) if seen and line.text not in seen}
        if len(new) > 0.7 * len(self.lines):
            new = set()
        rows: list[str] = []
        shown, end = self._choose(about, new), 0
        for index in [*sorted(shown), len(self.lines)]:
            if index > end:
                rows.append(f"… {index - end} lines left out (findOnPage fromLine={end + 1})")
            if index < len(self.lines):
                line = self.lines[index]
                rows.append(f"{' ' * line.depth}{'*' if index in new else ''}{_shorten(line.text, _LONGEST_LINE)}")
            end = index + 1
        return "\n".join(rows) or "(The page shows nothing.)"

    def _choose(self, about: str, new: set[int]) -> set[int]:
        lines = self.lines
        costs = [min(len(line.text), _LONGEST_LINE) + line.depth + 1 for line in lines]
        if sum(costs) <= _FOLD_ABOVE:
            return set(range(len(lines)))
        matches = self._matches(about)

        def rank(index: int) -> tuple[int, int]:
            line = lines[index]
            if index in matches:
                return 0, index
            if line.repeats:
                return (3 if index in new and len(new) < 30 else 9), index
            return (1 if line.urgent else 2 if index in new or _CONTROL.search(line.text) else 4), index

        shown: set[int] = set()
        spent = 0
        for order, index in sorted(map(rank, range(len(lines)))):
            if order == 9 or spent > BUDGET:
                break
            at: int | None = index
            while at is not None and at not in shown:
                # A line with no neighbour also costs a note on what is left out.
                spent += costs[at] + (0 if at - 1 in shown or at + 1 in shown else 50)
                shown.add(at)
                at = lines[at].parent
        return shown

    def _matches(self, about: str) -> set[int]:
        """The lines with the instruction's rarest words."""
        wanted = set(re.findall(r"\w+", " ".join(words_of(about))))
        found = [wanted.intersection(re.findall(r"\w+", line.text.casefold())) for line in self.lines]
        counts = Counter(word for words in found for word in words)
        scores = {index: sum(1 / counts[word] for word in words) for index, words in enumerate(found) if words}
        best = sorted(scores, key=lambda index: -scores[index])[:_MOST_MATCHES]
        matches = {index for index in best if scores[index] >= 1 / _MOST_MATCHES}
        return matches | set(self._rest_of_items(matches))

    def _rest_of_items(self, indexes: set[int]) -> list[int]:
        """A card that takes several lines is shown whole."""
        items = {self.lines[index].parent for index in indexes if self.lines[index].repeats}
        whole = {item for item in items if item is not None and self.lines[item].repeats}
        return [index for index, line in enumerate(self.lines) if line.parent in whole][: 4 * _MOST_MATCHES]

    def excerpt(self, text: str | None, from_line: int) -> str:
        """The lines from a given one on, or only those among them that have every word of a text."""
        words = (text or "").casefold().split()
        hits = {
            index
            for index, line in enumerate(self.lines)
            if index + 1 >= from_line and all(word in line.text.casefold() for word in words)
        }
        rows, spent = [], 0
        for index in sorted(hits | set(self._rest_of_items(hits) if words else ())):
            if spent > BUDGET / 2:
                return "\n".join([*rows, f"… more follows (fromLine={index + 1})"])
            line = self.lines[index].text
            at = line.casefold().find(words[0]) if words and len(line) > 2000 else 0
            rows.append(_shorten(line if at < 1500 else f"{line[:100]} … {line[at - 300 :]}", 2000))
            spent += len(rows[-1])
        return "\n".join(rows) or "No line has that text."


def _shorten(text: str, most: int) -> str:
    """Long text in the middle of a line goes first, so that the controls at its end stay."""
    if len(text) > most and " | " in text:
        text = " | ".join(part if len(part) <= 120 else part[:120] + "…" for part in text.split(" | "))
    return text if len(text) <= most + 300 * (" | " in text) else f"{text[:most]}… (findOnPage shows more)"


def read_view(session: Session, page: Page, within: Locator | None = None) -> PageView:
    view = PageView()
    answer = _ask(session, page, within or page, 30_000)
    view.title, view.scrolls = answer["title"], answer["scrolls"]
    _add_lines(view.lines, _with_frames(session, page, within or page, answer["nodes"], 0), 0, None, False, False)
    if redact:
        # Before any line is shortened, which could cut a secret in two.
        for line, text in zip(
            view.lines, redact("\0".join(line.text for line in view.lines)).split("\0"), strict=False
        ):
            line.text = text
    return view


def _ask(session: Session, page: Page, surface: Surface, wait: float) -> dict[str, Any]:
    first = session.next_number
    answer: dict[str, Any] = session.ask(surface, "view", wait, next=first)
    session.next_number = answer["next"]
    session.numbered.append((range(first, answer["next"]), page, surface))
    for password in answer["passwords"]:
        redact.add(UNNAMED, password, page.url)
    return answer


def _with_frames(session: Session, page: Page, surface: Surface, nodes: list[Any], depth: int) -> list[Any]:
    for node in nodes:
        if node.get("frame") and depth < 5:
            inner = engine.pinned(surface, node["frame"]).content_frame
            try:
                node["children"] = _with_frames(
                    session, page, inner, _ask(session, page, inner, _FRAME_MS)["nodes"], depth + 1
                )
            except Error:
                node["text"] += " [not loaded]"
        elif "children" in node and len(page.frames) > 1:
            _with_frames(session, page, surface, node["children"], depth)
    return nodes


def _one_line(node: dict[str, Any]) -> str | None:
    children = node.get("children")
    if not children:
        return str(node["text"])
    if not node.get("item") and len(children) > 3:
        return None
    parts = [None if child.get("children") and len(child["children"]) > 4 else _one_line(child) for child in children]
    if (
        None in parts
        or len(parts) > 30
        or (" row" not in node["text"] and sum(len(part or "") for part in parts) > 400)
    ):
        return None
    if any(child.get("children") and " row" in child["text"] for child in children):
        return None
    return f"{node['text']}: " + " | ".join(
        f"({part})" if child.get("children") else part or "" for child, part in zip(children, parts, strict=True)
    )


def _add_lines(
    lines: list[Line], nodes: list[Any], depth: int, parent: int | None, urgent: bool, repeats: bool
) -> None:
    total = sum(1 for node in nodes if node.get("item"))
    seen = 0
    for node in nodes:
        seen += bool(node.get("item"))
        middle = repeats or bool(
            node.get("item") and total > 2 * _SERIES_HEAD and _SERIES_HEAD < seen <= total - _SERIES_TAIL
        )
        pressing = urgent or bool(node.get("urgent"))
        text = _one_line(node)
        lines.append(Line(text or f"{node['text']}:", depth, parent, pressing, middle))
        if text is None:
            _add_lines(lines, node["children"], depth + 1, len(lines) - 1, pressing, middle)
