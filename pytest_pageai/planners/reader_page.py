"""The elements of a page view, and the tool calls that a reading means on that page."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from ..text.patterns import squash
from ..text.templates import Placeholder, split
from . import reader_words as words
from .reader_grammar import Name, Reading

_STRING = r'"(?:[^"\\]|\\.)*"'
_TOKEN = re.compile(
    rf"(?P<ref>\be\d+)(?: (?P<role>[a-z]+))?(?: (?P<name>{_STRING}))?"
    rf"|options: (?P<options>{_STRING}(?:, {_STRING})*)|\[(?P<flags>[^\]]*)\]|<[^>]*>|{_STRING}|[()]"
)
_FIELDS = words.TEXT_FIELDS | words.LISTS
# The kinds of element that a verb can mean. A later kind counts only where no earlier one has the name.
_KINDS: dict[str, list[frozenset[str]]] = {
    "click": [words.PRESSED, _FIELDS],
    "doubleClick": [words.PRESSED, _FIELDS | words.TEXTS],
    "rightClick": [words.PRESSED, _FIELDS | words.TEXTS],
    "hover": [words.PRESSED, _FIELDS | words.TEXTS],
    "tick": [words.BOXES | words.RADIOS],
    "untick": [words.BOXES],
    "toggle": [words.BOXES],
    "clear": [words.TEXT_FIELDS | words.BOXES],
    "choose": [words.CHOICES | words.BOXES],
    "type": [words.TEXT_FIELDS],
    "typeRandomEmail": [words.TEXT_FIELDS],
    "set": [words.TEXT_FIELDS],
    "select": [words.LISTS | words.GROUPS],
    "press": [_FIELDS, words.PRESSED],
    "upload": [frozenset({"file"}), frozenset({"button"})],
}
_POINTER = {"click": "click", "toggle": "click", "doubleClick": "doubleClick", "hover": "hoverOverElement"}


@dataclass
class Node:
    ref: str
    role: str
    name: str
    parent: "Node | None" = field(repr=False)
    flags: set[str] = field(default_factory=set)
    options: list[str] | None = None  # of a native select

    def is_inside(self, other: "Node") -> bool:
        return self.parent is not None and (self.parent is other or self.parent.is_inside(other))


@dataclass(frozen=True)
class Move:
    tool: str
    arguments: dict[str, Any]
    then: Reading | None = None  # what is left to do once a list has opened


def plain_name(name: str) -> str:
    """A name without its case and trailing punctuation."""
    name = squash(name).casefold().replace("’", "'")
    return name.rstrip(" .,:;!?*…›»") or name


def as_written(template: str) -> str:
    """A template as the test wrote it, which is how a planner passes text to a tool."""
    return "".join(f"{{{part.name}}}" if isinstance(part, Placeholder) else part for part in split(template))


def _nodes(lines: list[str]) -> Iterator[Node]:
    above: list[Node | None] = []
    for line in lines:
        del above[len(line) - len(line.lstrip(" ")) :]
        # The first element of a line, or of a bracket, holds the others.
        holders, opens, node = [above[-1] if above else None], True, None
        for token in _TOKEN.finditer(line):
            if token["ref"]:
                node = Node(token["ref"], token["role"] or "text", json.loads(token["name"] or '""'), holders[-1])
                yield node
                if opens:
                    above += [node] * (len(holders) == 1)
                    holders.append(node)
                opens = False
            elif token[0] == "(":
                opens = True
            elif token[0] == ")" and len(holders) > 2:
                holders.pop()
            elif node and token["options"]:
                node.options = json.loads(f"[{token['options']}]")
            elif node and token["flags"]:
                node.flags.update(token["flags"].split(", "))


class Screen:
    def __init__(self, lines: list[str], fill: Callable[[str], str], *, is_final: bool = True) -> None:
        """`is_final`: nothing that an earlier step has set off can still appear."""
        self._fill, self._is_final = fill, is_final
        self.nodes = list(_nodes(lines))
        self._by_name: dict[str, list[Node]] = defaultdict(list)
        for group, first in pairwise(self.nodes):
            if group.role == "group" and first.parent is group and first.role in ("text", "heading"):
                group.name = group.name or first.name  # a fieldset's legend
        for node in self.nodes:
            self._by_name[plain_name(node.name)].append(node)

    def _plain(self, template: str) -> str:
        return plain_name(self._fill(template))

    def named(self, action: str, name: Name) -> list[Node]:
        nodes = self._by_name.get(self._plain(name.text) or "\0", [])
        kinds = _KINDS[action]
        if name.roles is not None:
            able = name.roles if action in _POINTER and action != "toggle" else name.roles & frozenset().union(*kinds)
            # People call a link that is styled as a button a button.
            loosely = able == {"button"} and action != "upload" and self._is_final
            kinds = [able, frozenset({"link", "clickable"} if loosely else ())]
        return next(filter(None, ([node for node in nodes if node.role in kind] for kind in kinds)), [])

    def moves(self, reading: Reading) -> list[Move]:
        """One move for each element that the reading fits."""
        action, name = reading.action, reading.name
        assert name is not None
        moves = [move for node in self.named(action, name) for move in self._moves_on(node, reading)]
        if action == "choose" and (name.roles is None or "option" in name.roles):
            selects = (node for node in self.nodes if node.options)
            moves += [move for node in selects for move in self._selections(node, (name.text,))]
        return moves

    def _moves_on(self, node: Node, reading: Reading) -> list[Move]:
        action, at = reading.action, {"selector": node.ref}
        text = as_written(reading.values[0]) if reading.values else ""
        if action in _POINTER:
            return [Move(_POINTER[action], at)]
        if action == "rightClick":
            return [Move("click", at | {"button": "right"})]
        if action == "press":
            return [Move("pressKey", at | {"key": text})]
        if action == "upload":
            return [Move("uploadFile", at | {"files": [text]})]
        if action == "select":
            return self._selections(node, reading.values)
        if action in ("tick", "choose", "untick") or node.role in words.BOXES:
            return [_leave(node, ticked=action in ("tick", "choose"))]
        if node.options is not None or (action == "set" and node.role == "combobox"):
            return []
        if action == "typeRandomEmail":
            return [Move("inputRandomizedEmailAddress", at | {"baseEmail": text})]
        return [Move("inputText", at | {"text": text})]

    def _selections(self, holder: Node, values: tuple[str, ...]) -> list[Move]:
        if holder.options is not None:
            found = [[each for each in holder.options if plain_name(each) == self._plain(value)] for value in values]
            if not all(found):
                return []
            # A placeholder is passed on where it spells the label, so that the recording follows its value.
            labels = [
                as_written(value) if self._fill(value) in fits else fits[0]
                for value, fits in zip(values, found, strict=True)
            ]
            return [Move("chooseSelectOption", {"selector": holder.ref, "optionValues": labels})] * max(map(len, found))
        if len(values) > 1:
            return []
        if holder.role == "combobox":
            option = Reading("choose", Name(values[0], frozenset({"option"})))
            return (
                self.moves(option)
                if "expanded" in holder.flags
                else [Move("click", {"selector": holder.ref}, then=option)]
            )
        choices = self.named("choose", Name(values[0]))
        return [_leave(node, ticked=True) for node in choices if node.is_inside(holder)]


def _leave(node: Node, *, ticked: bool) -> Move:
    """A box that is as it should be gets a check, so that a replay cannot pass with the box the other way."""
    state = "checked" if ticked else "unchecked"
    if state in node.flags:
        return Move("assertElement", {"selector": node.ref, "state": state})
    return Move("click", {"selector": node.ref})
