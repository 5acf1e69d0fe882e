"""What an instruction's own words say about the elements that it means."""

import re
from dataclasses import dataclass
from functools import cached_property

from .patterns import contains, fold
from .templates import split

_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_POSITIONS = {word: (index,) for index, word in enumerate(_ORDINALS)} | {
    "top": (0,),
    "topmost": (0,),
    "leftmost": (0,),
    "last": (-1,),
    "bottom": (-1,),
    "rightmost": (-1,),
    "penultimate": (-2,),
    "second last": (-2,),
    "second to last": (-2,),
    "latest": (0, -1),
    "newest": (0, -1),
    "most recent": (0, -1),
    "oldest": (0, -1),
}
_POSITION = re.compile(
    rf"\b({'|'.join(sorted(_POSITIONS, key=len, reverse=True))}|\d+(?:st|nd|rd|th))\b"
    r"(?![ -](?:and last )?(?:names?|time|week|month|year|login|updated|modified|seen|class|of [A-Z]|\w+day)\b"
    r"|, (?:middle|last)\b| of all)",
    re.IGNORECASE,
)
_QUOTED = re.compile(r'"([^"]+)"|“([^”]+)”|(?<!\w)\'([^\']+)\'(?!\w)')
_FILLER = frozenset(
    "a an and as at be by for from in into is it its my of on or that the then this to with".split()  # noqa: SIM905
)


def words_of(text: str) -> set[str]:
    return set(fold(text).split()) - _FILLER


@dataclass(frozen=True)
class Wording:
    template: str

    @cached_property
    def text(self) -> str:
        """The instruction without its placeholders."""
        return "".join(part if isinstance(part, str) else "…" for part in split(self.template))

    @cached_property
    def words(self) -> set[str]:
        return words_of(self.text)

    @cached_property
    def quoted(self) -> list[str]:
        return ["".join(groups) for groups in _QUOTED.findall(self.text) if fold("".join(groups))]

    @cached_property
    def proper_words(self) -> set[str]:
        """Names: words that are quoted, have a digit, or have a capital in mid-sentence."""
        named = re.findall(r"(?<=[^.!?:\s] )[^\W\d_]+|\w*\d\w*", self.text)
        return words_of(" ".join([word for word in named if not word.isalpha() or word[0].isupper()] + self.quoted))

    def mentions(self, text: str) -> bool:
        return bool(words_of(text)) and contains(fold(self.text), fold(text))

    def names(self, text: str) -> bool:
        return bool(self.proper_words & words_of(text))

    @cached_property
    def positions(self) -> list[int]:
        """The indexes that the instruction picks by, such as 0 for "the first result"."""
        found: list[int] = []
        for match in _POSITION.finditer(_QUOTED.sub("", self.text)):
            word = match[1].lower()
            before = match.string[: match.start()].lower()
            # "First open the menu" is about time, and "at the top" about the page.
            after_article = re.search(r"(?:\b(?:the|its|their|is|are|comes?|listed|ranked|very)|'s) $", before)
            picks = after_article or (before.strip() and re.match(r" (?!and\b|then\b)\w", match.string[match.end() :]))
            if picks and not (
                word in ("top", "bottom")
                and re.search(r"\b(?:at|to|on) the $", before)
                and not re.search(r"\b(?:is|are) (?:at|on) the $", before)
            ):
                found += _POSITIONS.get(word) or (int(word[:-2]) - 1,)
        return found

    @cached_property
    def is_conditional(self) -> bool:
        return re.search(r"\b(?:if|any|in case|optional(?:ly)?|should there|might)\b", self.text, re.I) is not None
