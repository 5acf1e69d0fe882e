"""An instruction cut into pieces at its commas, "and"s and line ends, with quoted text set aside."""

import re
from dataclasses import dataclass

# While the rules read an instruction, each quoted text and each placeholder is one private-use character.
_FIRST_QUOTED, _FIRST_PLACEHOLDER = 0xF0000, 0x100000
QUOTED = "[\U000f0000-\U000fffff]"
SET_ASIDE = "[\U000f0000-\U0010ffff]"

_QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”", "”": "”", "„": "“”", "‘": "’", "«": "»", "「": "」"}
_OPENS = re.compile(rf"(?<![^\s(:=,])[{''.join(_QUOTES)}]|\{{\\*\w[\w .:%/,@+-]*\}}|{SET_ASIDE}")
_CLOSES = {opener: re.compile(rf"[{closers}](?=[.,;:!?)=]*(?:\s|\Z)|[,;:=])") for opener, closers in _QUOTES.items()}
STRAY_QUOTE = re.compile(rf"[\"“”„«»`]|(?<!\w)['‘]|['’](?!\w)|\\{QUOTED}")

_BULLET = re.compile(r"^[ \t]*(?:[-*•]|\(?\d+[.)]|step \d+[:.)]?)[ \t]+", re.IGNORECASE | re.MULTILINE)
_JOINT = re.compile(
    rf"((?: ?(?:\n|[;,.](?=\s|\Z)|(?<={SET_ASIDE})[;,!]|[;,](?={SET_ASIDE})"
    r"|(?<![^\s,])(?:and|then|after that|afterwards|finally|lastly|->|→)(?![^\s,])"
    r"|(?<= )&(?= (?:click|press|type|select) )|(?:\A|(?<=[.;] )|(?<=\n))(?:first|next|now),) ?)+)",
    re.IGNORECASE,
)
_THANKS = re.compile(r"(?:please|thanks|thank you)[!?]?", re.IGNORECASE)


@dataclass(frozen=True)
class Piece:
    joint: str  # what stands between it and the piece before
    text: str


class Instruction:
    def __init__(self, template: str) -> None:
        self._aside: dict[int, str] = {}
        parts = ["", *_JOINT.split(_without_numbers(self._set_aside(template)))]
        self.pieces = [
            Piece(joint, text.strip())
            for joint, text in zip(parts[::2], parts[1::2], strict=True)
            if text.strip() and not _is_courtesy(joint, text.strip())
        ]

    def _set_aside(self, template: str) -> str:
        kept, end = [], 0
        unclosed: set[str] = set()
        while found := _OPENS.search(template, end):
            mark = found[0]
            closing = _CLOSES[mark].search(template, found.end()) if mark in _CLOSES.keys() - unclosed else None
            kept.append(template[end : found.start()])
            end = (closing or found).end()
            if closing and not template[: closing.start()].endswith("\\" + mark):
                kept.append(self._keep(_FIRST_QUOTED, template[found.end() : closing.start()]))
            elif mark in _CLOSES:
                unclosed.add(mark)
                kept.append(template[found.start() : end])
            else:
                kept.append(self._keep(_FIRST_PLACEHOLDER, mark))
        lines = "".join([*kept, template[end:]]).lstrip("\ufeff").splitlines()
        return "\n".join(" ".join(line.split()) for line in lines).strip()

    def _keep(self, first: int, text: str) -> str:
        code = first + len(self._aside)
        self._aside[code] = text
        return chr(code)

    def restore(self, text: str) -> str:
        """The template for some of the words, without their quotes."""
        return text.translate(self._aside)

    def span(self, start: int, end: int) -> str:
        """Some pieces, joined as they were written."""
        return self.pieces[start].text + "".join(piece.joint + piece.text for piece in self.pieces[start + 1 : end])


def _is_courtesy(joint: str, text: str) -> bool:
    return _THANKS.fullmatch(text) is not None and not re.search("and|then", joint)


def _without_numbers(text: str) -> str:
    if "\n" not in text and (first := re.match(r"1([.)]) ", text)):
        number = 2
        while (marker := f" {number}{first[1]} ") in text:
            before, _, after = text.rpartition(marker)
            text, number = f"{before}\n{after}", number + 1
    return _BULLET.sub("", text)
