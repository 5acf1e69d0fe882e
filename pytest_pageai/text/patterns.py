"""Comparing a template with page text. The patterns mean the same in Python and in JavaScript."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from .templates import ANY_NUMBER, Scope, escape, map_literals, names_in, split

_PUNCTUATION = " .,:;!?…'\"‘’“”„()[]*-–—_/|»«›‹→←·•¡¿。！？：、"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{{0,6}},? )?(?:{_MONTH} \d\d?(?:st|nd|rd|th)?|\d\d? {_MONTH})"
_AGO = (
    r"(?:about |over |less than )?(?:\d+|an?|a few) ?"
    r"(?:s|m|h|d|w|secs?|mins?|(?:second|minute|hour|day|week|month|year)s?) ago|just now"
)
_CLOCK = r"\d\d?:\d\d(?::\d\d)?(?: ?[ap]\.?m\.?)?"
_TIME = rf"{_AGO}|{_DAY}(?:,? \d{{4}})?(?:,? (?:at )?{_CLOCK})?|{_CLOCK}"
_NUMBER = r"[a-z0-9]{0,40}[0-9][a-z0-9]{0,40}(?:[.,:/-][a-z0-9]{0,40}[0-9][a-z0-9]{0,40}){0,8}"
_VOLATILE = re.compile(rf"(?<![a-z0-9])(?:(?P<time>{_TIME})|{_NUMBER})(?![a-z0-9])", re.IGNORECASE)
# Scripts that are written without spaces have no word boundaries to respect.
_WORD = r"[^\W\u0e00-\u0eff\u2e80-\u9fff\uac00-\ud7af]"
_PAGE_WORD = r"[0-9A-Za-z\u00c0-\u052f]"


@dataclass(frozen=True)
class Pattern:
    source: str
    flags: str = ""

    def test(self, text: str) -> bool:
        return re.search(self.source, text, re.IGNORECASE if self.flags else 0) is not None

    def for_page(self) -> dict[str, str]:
        return {"source": self.source, "flags": self.flags}


def squash(text: str) -> str:
    """Text with its white space and accents as the page's scripts report them."""
    return unicodedata.normalize("NFC", " ".join(re.sub("[\u200b\u00ad\ufeff]", "", text).split()))


def fold(text: str) -> str:
    """Text without case and punctuation."""
    return " ".join(re.sub(f"[{re.escape(_PUNCTUATION)}]", " ", text.casefold()).split())


def _literal(text: str) -> str:
    return re.sub(r"[\\^$.*+?()[\]{}|/-]", r"\\\g<0>", text)


_GAP = f"[{_literal(_PUNCTUATION)}]*"


def _loose_literal(text: str) -> str:
    """Any punctuation may come or go, except inside a number or as its sign."""
    source = ""
    for token in re.findall(r"(?:(?<!\w)-)?\d+(?:[.,:/-]\d+)*|.", text):
        if token not in _PUNCTUATION:
            source += _literal(token)
        elif not source.endswith(_GAP):
            source += _GAP
    return source


def exactly(text: str) -> Pattern:
    return Pattern(f"^{_literal(text)}$")


def whole(template: str, scope: Scope, *, loose: bool = False, cased: bool = False) -> Pattern:
    """Matches a whole text. A loose pattern overlooks case and punctuation, but no punctuation in a value.

    Tests often write a value in another case than the page does, which counts only with `cased`.
    """
    parts = list(split(template))
    loose = loose and any(not isinstance(part, str) or fold(part) for part in parts)
    source = ""
    for index, part in enumerate(parts):
        if isinstance(part, str):
            literal = _loose_literal(part) if loose else _literal(part)
            if index and parts[index - 1] == next(split(ANY_NUMBER)):
                literal = re.sub(r"^( |\[.*?\]\*)([a-z]{2,}?)s?(?![a-z])", r"\1\2s?", literal)  # 1 item, 2 items
            source += literal
        elif part.name == "#":
            source += f"(?:{_TIME}|{_NUMBER})".replace("[a-z0-9]", "[A-Za-z0-9]")
        elif part.name == "*":
            source += f"(?:|.*(?<!{_PAGE_WORD}))" if index == 0 else f"(?:|(?!{_PAGE_WORD}).*)"
        else:
            source += _literal(squash(str(scope.value(part.name))))
    # A value's edges stay exact: "-5" is not "5", and "Carol." may be someone else.
    if loose and isinstance(parts[0], str) and not source.startswith(_GAP) and not parts[0][0].isdigit():
        source = _GAP + source
    if loose and (isinstance(parts[-1], str) or len(parts) > 1) and not source.endswith(_GAP):
        source += _GAP
    return Pattern(f"^{source}$", "i" if loose or ANY_NUMBER in template or (names_in(template) and not cased) else "")


@lru_cache(maxsize=512)
def _bounded(source: str, first: str, last: str, flags: int) -> re.Pattern[str]:
    before = rf"(?<!{_WORD})" if re.match(_WORD, first) else ""
    after = rf"(?!{_WORD})" if re.match(_WORD, last) else ""
    if first.isdigit() or first in "$€£¥":
        before += r"(?<!\d[.,:])(?<!(?<![\w)])[-−])(?<!(?<![\w)])[-−][$€£¥])(?<!(?<![\w.])\.)"
    if last.isdigit():
        after += r"(?![.,:]\d)"
    if "@" in source:
        before, after = before + r"(?<!\w[.+-])", after + r"(?![.-]\w)"
    return re.compile(before + source + after, flags)


def bounded(text: str, *, ignore_case: bool = False) -> re.Pattern[str]:
    """Finds a text on word and number boundaries: "$42" is not in "$420", "$42.50" or "-$42"."""
    source = r"\s+".join(map(re.escape, text.split(" ")))
    return _bounded(source, text[:1], text[-1:], re.IGNORECASE if ignore_case else 0)


def contains(text: str, wanted: str, *, ignore_case: bool = False) -> bool:
    wanted = squash(wanted)
    return bool(wanted) and bounded(wanted, ignore_case=ignore_case).search(text) is not None


def contains_template(text: str, template: str, scope: Scope) -> bool:
    """Like `contains`, for a template that may have wildcards."""
    if ANY_NUMBER not in template and "{*}" not in template:
        return contains(text, scope.fill(template))
    source = whole(template, scope).source[1:-1]
    return re.search(rf"(?<!{_WORD}){source}(?!{_WORD})", squash(text), re.IGNORECASE) is not None


def mask_volatile(template: str, instruction: str, *, keep_small: bool = False) -> str:
    """Put `{#}` for each time, count and generated id that the instruction does not speak of."""

    def mask(text: str) -> str:
        masked, end = "", 0
        for match in _VOLATILE.finditer(text):
            word = match[0]
            small = re.fullmatch(r"\d\d?", word) and not text[: match.start()].endswith("#")
            is_name = not match["time"] and len(word) < 6 and re.search("[a-z]", word, re.IGNORECASE)
            if is_name or (small and keep_small) or contains(instruction, word, ignore_case=True):
                continue
            masked += escape(text[end : match.start()]) + ANY_NUMBER
            end = match.end()
        return masked + escape(text[end:])

    return map_literals(template, mask)


def is_only_volatile(text: str) -> bool:
    return not re.search(r"[^\W\d_]{2}|[^\x00-\u2e7f]", _VOLATILE.sub("", text))
