"""Choosing the lines of a page view that fit into a request, and finding the ones that did not."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..text.wording import words_of

BUDGET = 12_000  # characters
_FOLD_ABOVE = 5_000
_WIDTH = 500  # a longer line goes on in further lines
_HEAD_PIECES = 2  # of those, the first few and the last are no repetition
_MOST_MATCHES = 25
_FEW_CHANGES = 30
_GAP_NOTE = 55  # characters
_CONTROL = re.compile(
    r"e\d+ (textbox|searchbox|spinbutton|combobox|listbox|checkbox|radio|switch|slider|file|button|tab|heading)\b"
)
_REFERENCE = re.compile(r"\be\d+(?= )")
# A piece ends after a cell, an option or a word, and only inside a word where there is none.
_PIECE = re.compile(
    rf'.{{1,{_WIDTH}}}$|.{{{_WIDTH // 2},{_WIDTH}}}(?:(?<= \| )|(?<=", ))|.{{1,{_WIDTH}}}(?<= )|.{{1,{_WIDTH}}}', re.S
)


@dataclass(eq=False)
class Line:
    text: str
    parent: "Line | None" = field(default=None, repr=False)
    urgent: bool = False  # in a dialog, a menu or an alert
    repeats: bool = False  # in the middle of a long series, or of a long text
    new: bool = False
    depth: int = field(init=False, default=0)

    def __post_init__(self) -> None:
        if self.parent is not None:
            self.depth = self.parent.depth + 1
            self.urgent |= self.parent.urgent


def _wrapped(lines: list[Line], seen: set[str] | None = None) -> Iterator[Line]:
    """The lines as they are shown and numbered, with those marked that have changed."""
    heads: dict[Line | None, Line] = {}
    for line in lines:
        new = seen is not None and line.text not in seen
        first, *rest = _PIECE.findall(line.text) if len(line.text) > _WIDTH else [line.text]
        head = heads[line] = Line(first, heads.get(line.parent), line.urgent, line.repeats, new)
        yield head
        for number, piece in enumerate(rest, 1):
            middle = _HEAD_PIECES <= number < len(rest) and not _CONTROL.search(piece)
            yield Line(f"…{piece}", head, repeats=line.repeats or middle, new=new)


def fold(whole: list[Line], about: str, seen: set[str] | None) -> str:
    """The lines that fit the budget, with a note wherever some are left out."""
    if seen is not None and sum(line.text not in seen for line in whole) > 0.7 * len(whole):
        seen = None  # another page: stars on everything would say nothing
    lines = list(_wrapped(whole, seen))
    shown = _choose(lines, about)
    rows, gap = [], 0
    for number, line in enumerate([*lines, None], 1):
        if line is not None and line not in shown:
            gap += 1
            continue
        if gap:
            rows.append(f"… {gap} lines left out (findOnPage fromLine={number - gap})")
            gap = 0
        if line is not None:
            rows.append(f"{' ' * line.depth}{'*' * line.new}{line.text}")
    return "\n".join(rows)


def _cost(line: Line) -> int:
    return line.depth + len(line.text) + 2


def _choose(lines: list[Line], about: str) -> set[Line]:
    if sum(map(_cost, lines)) <= _FOLD_ABOVE:
        return set(lines)
    # No one kind may take the whole budget: a long menu or many matching rows must leave room for the form.
    few_changes = sum(line.new for line in lines) < _FEW_CHANGES
    kept = [line for line in lines if not line.repeats]
    kinds = [
        (0.4, [line for line in kept if line.urgent]),
        (0.6, _matches(lines, about)),
        (0.7, [line for line in (lines if few_changes else kept) if line.new]),
        (0.9, _from_both_ends([line for line in kept if _CONTROL.search(line.text)])),
        (1.0, kept),
    ]
    places = {line: place for place, line in enumerate(lines)}
    shown: set[int] = set()
    spent = 0
    for share, wanted in kinds:
        for line in wanted:
            if spent > share * BUDGET:
                break
            at: Line | None = line
            while at is not None and (place := places[at]) not in shown:
                # A line parts a gap in two, narrows it or closes it.
                spent += _cost(at) + _GAP_NOTE * (1 - (place - 1 in shown) - (place + 1 in shown))
                shown.add(place)
                at = at.parent
    return {lines[place] for place in shown}


def _from_both_ends(lines: list[Line]) -> list[Line]:
    """A long form's buttons stand at its end."""
    return lines[-5:] + lines[:-5]


def _matches(lines: list[Line], about: str) -> list[Line]:
    """The lines with the instruction's rarest words, best first."""
    wanted = set(re.findall(r"\w+", " ".join(words_of(about))))
    found = {line: wanted.intersection(re.findall(r"\w+", line.text.casefold())) for line in lines}
    counts = Counter(word for words in found.values() for word in words)
    scores = {line: sum(1 / counts[word] for word in words) for line, words in found.items() if words}
    best = sorted(scores, key=lambda line: -scores[line])[:_MOST_MATCHES]
    best = [line for line in best if scores[line] >= 1 / _MOST_MATCHES]
    return best + _rest_of_items(lines, best)


def _rest_of_items(lines: list[Line], hits: list[Line]) -> list[Line]:
    """A card that takes several lines is shown whole."""
    items = {line.parent if line.parent and line.parent.repeats else line for line in hits if line.repeats}
    return [line for line in lines if line in items or line.parent in items][: 4 * _MOST_MATCHES]


def _has_all(line: Line, words: list[str]) -> bool:
    """The digits of a reference are not the page's text, though a whole reference may be searched for."""
    whole = line.text.casefold()
    text = _REFERENCE.sub("", whole)
    return all(word in text or word in _REFERENCE.findall(whole) for word in words)


def excerpt(whole: list[Line], text: str, from_line: int) -> str:
    """The lines from a given one on, or only those among them that have every word of a text."""
    lines = list(_wrapped(whole))
    start = max(from_line, 1)
    if start > len(lines):
        return f"The page has only {len(lines)} lines."
    words = text.casefold().split()
    hits = [line for line in lines[start - 1 :] if _has_all(line, words)]
    shown = set(hits)
    if words:
        shown.update(_rest_of_items(lines, hits))
        # The rest of a wrapped line is of no use without the reference at its start.
        shown.update(line.parent for line in hits if line.parent and line.text.startswith("…"))
    rows: list[str] = []
    spent = 0
    for number, line in enumerate(lines, 1):
        if line in shown:
            if spent > 0.45 * BUDGET and number > start:
                return "\n".join([*rows, f"… more follows (fromLine={number})"])
            rows.append(f"{number}: {line.text}" if words else line.text)
            spent += len(rows[-1]) + 1
    return "\n".join(rows) or "No line has that text. A list that loads as it scrolls needs scrollPage."
