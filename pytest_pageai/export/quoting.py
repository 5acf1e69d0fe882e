"""Text as Python source. Whatever a page or a recording says stays text here."""

import re
from collections.abc import Sequence
from dataclasses import dataclass


class NoPlainEqual(Exception):
    """A call stays as it is. The message says why."""


@dataclass(frozen=True)
class Code:
    """An expression whose value is known only when the test runs."""

    source: str
    is_text: bool = False  # it is a str already


Part = str | Code


def _escaped(text: str, quote: str) -> str:
    return "".join(
        f"\\{each}" if each in (quote, "\\") else each if each.isprintable() else ascii(each)[1:-1] for each in text
    )


def string(text: str) -> str:
    quote = "'" if '"' in text and "'" not in text else '"'
    return quote + _escaped(text, quote) + quote


def comment(text: str) -> str:
    return "# " + "".join(each if each.isprintable() else "?" for each in " ".join(text.split()))


def merged(parts: Sequence[Part]) -> list[Part]:
    """With neighbouring texts as one, and no empty text."""
    result: list[Part] = []
    for part in parts:
        if isinstance(part, str) and result and isinstance(result[-1], str):
            result[-1] += part
        elif part:
            result.append(part)
    return result


def joined(parts: Sequence[Part]) -> str:
    """An expression for the text of all parts."""
    parts = merged(parts)
    fields = [_field(part) for part in parts]
    if len(parts) > 1 and None not in fields:
        return 'f"' + "".join(map(str, fields)) + '"'
    return " + ".join(map(_as_text, parts)) or '""'


def _as_text(part: Part) -> str:
    if isinstance(part, str):
        return string(part)
    return part.source if part.is_text else f"str({part.source})"


def _field(part: Part) -> str | None:
    """The part inside an f-string, where Python 3.11 allows neither its own quotes nor a backslash."""
    if isinstance(part, str):
        return _escaped(part, '"').replace("{", "{{").replace("}", "}}")
    if re.search(r"""['\\#{}\r\n]""", part.source) or not part.source.isascii():
        return None
    return "{" + part.source.replace('"', "'") + "}"


def css_name(name: str) -> str:
    """A tag, class or attribute name in a selector."""
    return re.sub(r"^-?\d|[^\w-]", lambda match: "".join(f"\\{ord(each):x} " for each in match[0]), name)
