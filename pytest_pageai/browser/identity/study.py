"""What the page says about one element, read in the light of the instruction."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...recordings.format import Target
from ...text.patterns import mask_volatile
from ...text.templates import Scope
from ...text.wording import Wording, words_of
from ..engine import Surface
from ..query import FIELDS, PRESSED, Way, build_query
from ..session import Session

_MOST_TEXTS_IN_ITEM = 40
_LONGEST_TEXT = 300


@dataclass
class Naming:
    """What the call knows that bears on identity."""

    wording: Wording
    scope: Scope
    restore: Callable[[str], str]  # page text -> template


@dataclass(frozen=True)
class Nearby:
    """One text around the element."""

    text: str
    column: str
    lead: bool  # the title among the texts at its distance
    button: bool
    link: bool
    heading: bool
    labels: bool  # it is some field's label
    weak: bool  # a picture's description, or what is typed into a field
    peer: bool  # its element is like this one
    apart: bool  # it is under another heading
    before: bool
    size: int  # how many texts are as near as this one
    level: int  # how many rows lie between
    titles_row: bool
    holder: str  # the kind of item that holds both: "row", "card", "dialog" or ""
    box: str  # CSS for that item

    @property
    def is_action(self) -> bool:
        return self.button and not self.lead


@dataclass(frozen=True)
class Matches:
    count: int
    own_index: int

    @property
    def has_own(self) -> bool:
        return self.own_index >= 0


class Study:
    def __init__(self, session: Session, surface: Surface, pin: str, naming: Naming) -> None:
        self._session, self._surface, self._pin = session, surface, pin
        self.wording, self.scope, self.restore = naming.wording, naming.scope, naming.restore
        self.facts: dict[str, Any] = session.ask(surface, "study", pin=pin)

    def template(self, text: str, *, keep_small: bool = False) -> str:
        """The text with placeholders for the call's values, and for times, counts and generated ids."""
        return mask_volatile(self.restore(text), self.wording.text, keep_small=keep_small)

    def sections_of(self, target: Target) -> list[dict[str, Any]]:
        """Nearest first. The heading of an item that is picked by position is that item's data, and is left out."""
        place = self.facts["series"][target.position.level] if target.position else self.facts
        return list(place["sections"])

    def names_in_instruction(self, text: str) -> set[str]:
        return self._proper_words & words_of(text)

    @cached_property
    def _proper_words(self) -> set[str]:
        # "Create" in "click Create account" names a button, and no heading that has the word too.
        controls = [name for role, name, *_ in self.facts["others"] if role == "button" or role in FIELDS]
        if self.facts["role"] in (*PRESSED, *FIELDS):
            controls.append(self.facts["name"])
        taken = {word for name in set(controls) if self.wording.mentions(name) for word in words_of(name)}
        return self.wording.proper_words - taken

    @cached_property
    def nearby(self) -> list[Nearby]:
        """Nearest first, and at each distance the title first."""
        levels = self.facts["around"]
        found = []
        for index, level in enumerate(levels):
            holder = next((each for each in levels[index:] if each["kind"]), None)
            if holder is None or holder["size"] > _MOST_TEXTS_IN_ITEM:
                holder = level | {"kind": ""}
            found += [
                Nearby(
                    **piece,
                    size=level["size"],
                    level=level["level"],
                    titles_row=piece["lead"] and level["kind"] == "row",
                    holder=holder["kind"],
                    box=holder["box"],
                )
                for piece in sorted(level["pieces"], key=lambda piece: not piece["lead"])
                if len(piece["text"]) <= _LONGEST_TEXT
            ]
        return found

    def matches(self, target: Target, way: Way = "name") -> Matches:
        """What a replay would find on today's page."""
        query = build_query(target, self.scope, way)
        answer = self._session.ask(self._surface, "search", query=query, own=self._pin, brief=True)
        return Matches(answer["count"], answer["ownIndex"])
