"""Matching text. The patterns mean the same in Python and in the browser."""

import json
import re

from playwright.sync_api import FrameLocator, Locator, Page

# An id, a count, an amount or a time: whatever differs from run to run.
NUMBER = re.compile(
    r"(?:[A-Za-z]*\d\w*(?:[.,:\/-][A-Za-z]*\d\w*)*|just now|(?:\w+\s){1,4}ago"
    r"|(?:[MTWFS][a-z]+,?\s)?(?:\d\d?\s)?(?:Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
    r"(?:,?\s(?:at\s)?\d[\w:]*){0,3})(?:\s?[aApP]\.?[mM]\.?)?"
)
# A count in brackets or on a badge, which is often left out at zero.
BADGE = re.compile(r"(?:\s*\(?\d[\d,.]*[kK]?\+?\)?)?")
ANYTHING = re.compile(r"[\s\S]*")


def escape_text(text: str) -> str:
    """Like re.escape, but also safe inside a Playwright selector."""
    return re.sub(r"[^0-9A-Za-z\x80-\U0010ffff]", lambda match: f"\\x{ord(match[0]):02x}", text)


def pattern_of(*parts: object) -> str:
    """Patterns stay as they are, and all else is text. Neighbouring elements' texts have no space between them."""
    gap = r"(?:\s+|(?<!\d(?=\d)|[a-z](?=[a-z])))"
    return "".join(
        part.pattern if isinstance(part, re.Pattern) else gap.join(map(escape_text, re.split(r"\s+", str(part))))
        for part in parts
    )


def like(*parts: object) -> re.Pattern[str]:
    """A whole text, as in like("Cart (", NUMBER, ")")."""
    return re.compile(rf"^\s*{pattern_of(*parts)}\s*$")


def phrase(*parts: object) -> re.Pattern[str]:
    """Text on word and number boundaries: "$42" is not in "$420", "$42.50" or "-$42"."""
    text = "".join("0" if part is NUMBER else str(part) for part in parts).strip()
    assert text, "a check for empty text holds on any page"
    letter = r"[\w\u00c0-\u052f]"
    before = rf"(?<!{letter})" if re.match(r"(?a)" + letter, text) else ""
    after = rf"(?!{letter})" if re.match(r"(?a)" + letter, text[-1]) else ""
    if text[0] in "0123456789$€£¥":
        before += r"(?<!\d[.,:])(?<!(?<![\w)])[-\u2212][$€£¥])(?<!(?<![\w)])[-\u2212])(?<!(?<![\w.])\.)"
    if text[-1].isdigit():
        after += r"(?![.,:]\d)"
    if "@" in text:
        before, after = before + r"(?<!\w[.+-])", after + r"(?![.-]\w)"
    return re.compile(before + pattern_of(*parts) + after)


def only(*parts: object) -> re.Pattern[str]:
    """This text and nothing else but punctuation: "Paid" does not fit "Not Paid"."""
    marks = r"[\s.,:;!?…\x22\x27‘’“”()\[\]*|·•«»‹›←→–—-]*"
    return re.compile(f"^{marks}{phrase(*parts).pattern}{marks}$")


def visible_text(scope: Page | Locator, *parts: object) -> Locator:
    """Where this text shows: inside an element, or in any frame of a page."""
    inside = scope.frame_locator() if isinstance(scope, Page) else scope
    return inside.get_by_text(phrase(*parts)).visible.first


def exact_text(scope: Page | Locator | FrameLocator, text: str | re.Pattern[str]) -> Locator:
    """Like get_by_text(exact=True), but also finds "Carol" in <li>Carol <button>Delete</button></li>."""
    whole = scope.get_by_text(text, exact=True)
    return whole.or_(scope.locator(f"text={json.dumps(text, ensure_ascii=False)}")) if isinstance(text, str) else whole


def in_order(*texts: object) -> re.Pattern[str]:
    """Texts whose first mentions come in this order."""
    patterns = [phrase(text).pattern for text in texts]
    source = "^"
    for index, pattern in enumerate(patterns):
        unseen = [each for each in patterns[index + 1 :] if each not in patterns[: index + 1]]
        source += rf"(?:(?!{'|'.join([pattern, *unseen])})[\s\S])*{pattern}"
    return re.compile(source)
