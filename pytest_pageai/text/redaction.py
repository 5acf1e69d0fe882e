"""The one place that takes secrets out of text."""

import base64
import html.entities
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from .templates import escape

UNNAMED = "hidden"  # what stands for the content of a password field that no call declared

_SPACE = r"""\s+(?:['"]\s+['"])?|\+"""  # pretty-printers break long strings at a space
_AFTER_PASSWORD_WORD = re.compile(r"(?:pass(?:word|code|phrase|wd)?|pwd?|secret|pin|token)(?:\W{1,6}| is )\Z", re.I)
_IN_URL_PATH = re.compile(r"(?:https?:/|(?<![\w<]))/[^\s?#\"'<>]*\Z")
# pytest shortens a long value to its two ends, and we shorten long page text to its start.
_CUT_AFTER = re.compile(r"(?<![^\s'\"])[^\s'\"]{6,}?(?=\.\.\.|…)")
_CUT_BEFORE = re.compile(r"(?<=\.\.\.)[^\s'\"]{6,}")


@cache
def _spellings(character: str) -> str:
    """One character as it may stand in plain text, a URL, HTML, JSON or a Python repr."""
    code = ord(character)
    if character.isascii() and character.isalnum():
        return f"(?:{character}|%{code:02x})"
    octets = character.encode("utf-8", "surrogatepass")
    forms = [
        "".join(f"%(?:25)?{octet:02x}" for octet in octets),
        "".join(rf"\\+x{octet:02x}" for octet in octets),
        f"&(?:amp;)?#0*{code};",
        f"&(?:amp;)?#x0*{code:x};",
        json.dumps(character)[1:-1].replace("\\", r"\\{1,4}") if code > 126 or code < 32 else rf"\\+u{code:04x}",
    ]
    if name := {39: "apos"}.get(code) or html.entities.codepoint2name.get(code):
        forms.append(f"&(?:amp;)?{name};")
    forms.append(_SPACE if character.isspace() else r"\\{0,3}" + re.escape(character))
    return f"(?:{'|'.join(forms)})"


def _in_either_case(character: str) -> str:
    """Ignoring case is not enough for a letter that is escaped by its number."""
    other = character.swapcase()
    if character.isascii() or len(other) != 1 or other == character:
        return _spellings(character)
    return f"(?:{_spellings(character)}|{_spellings(other)})"


@dataclass
class _Secret:
    name: str
    pattern: re.Pattern[str]
    common: bool  # a short, plain word or number, which pages may hold for reasons of their own
    public: bool  # and which was in plain sight before it was a secret

    def is_meant(self, match: re.Match[str]) -> bool:
        if not self.common:
            return True
        before = match.string[max(0, match.start() - 200) : match.start()]
        if before.endswith(("{", "[")) or _IN_URL_PATH.search(before):
            return False
        return not self.public or _AFTER_PASSWORD_WORD.search(before) is not None


class Redactor:
    """Knows every secret that this process has met, since a page may echo one in a later test."""

    def __init__(self) -> None:
        self._secrets: dict[str, _Secret] = {}
        self._published: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._secrets)

    def __contains__(self, value: str) -> bool:
        return value in self._secrets

    @staticmethod
    def is_common(value: str) -> bool:
        return len(value) < 4 or re.fullmatch(r"[A-Z]?[a-z]{1,9}|\d{1,5}", value) is not None

    def add(self, name: str, value: str, in_plain_sight: str = "") -> None:
        if not value.strip() or (name == UNNAMED and (value in self._secrets or value in self._published)):
            return
        if value in self._secrets:
            self._secrets[value].name = name
            return
        source = "".join(map(_in_either_case, value.strip()))
        if self.is_common(value):
            pattern = re.compile(rf"(?<![^\W_]){source}(?![^\W_])")
        else:
            encoded = base64.b64encode(value.encode("utf-8", "surrogatepass")).decode().rstrip("=")
            pattern = re.compile(f"{source}|{re.escape(encoded)}", re.IGNORECASE)
        self._secrets[value] = _Secret(name, pattern, self.is_common(value), False)
        # The longest first, so that no secret is left half masked by one that it contains.
        self._secrets = dict(sorted(self._secrets.items(), key=lambda entry: -len(entry[0])))
        self.note_public(value, in_plain_sight)

    def publish(self, value: str) -> None:
        """A password that the page itself gives out, as a demo does, is no secret."""
        self._published.add(value)

    def note_public(self, value: str, in_plain_sight: str) -> None:
        secret = self._secrets[value]
        secret.public |= secret.common and secret.pattern.search(in_plain_sight) is not None

    def find(self, text: str) -> list[tuple[int, int, str]]:
        """The start, end and value of each secret in a text."""
        taken = bytearray(len(text))
        found = []
        for value, secret in self._secrets.items():
            for match in secret.pattern.finditer(text):
                if secret.is_meant(match) and not any(taken[match.start() : match.end()]):
                    taken[match.start() : match.end()] = b"\1" * len(match[0])
                    found.append((match.start(), match.end(), value))
        return sorted(found)

    def __call__(self, text: str) -> str:
        """The text with `{name}` in place of each secret."""
        if not self._secrets:
            return text
        parts, end = [], 0
        for start, stop, value in self.find(text):
            parts += [text[end:start], f"{{{self._secrets[value].name}}}"]
            end = stop
        masked = "".join(parts) + text[end:]
        if "..." not in masked and "…" not in masked:
            return masked
        return _CUT_BEFORE.sub(self._mask_end, _CUT_AFTER.sub(self._mask_start, masked))

    def _mask_start(self, match: re.Match[str]) -> str:
        starts = (value[:length] for value in self._secrets for length in range(len(value) - 1, 5, -1))
        return match[0].removesuffix(next((start for start in starts if match[0].endswith(start)), ""))

    def _mask_end(self, match: re.Match[str]) -> str:
        ends = (value[-length:] for value in self._secrets for length in range(len(value) - 1, 5, -1))
        return match[0].removeprefix(next((end for end in ends if match[0].startswith(end)), ""))

    def as_template(self, text: str, own: dict[str, str], between: Callable[[str], str] = escape) -> str:
        """The text as a template: a placeholder for each of the call's `own` secrets, a wildcard for others."""
        names = {value: name for name, value in own.items()}
        template, end = "", 0
        for start, stop, value in self.find(text):
            name = names.get(value, "*") if text[start:stop] == value else "*"
            template += between(text[end:start]) + f"{{{name}}}"
            end = stop
        return template + between(text[end:])

    def forget(self) -> None:
        self._secrets.clear()
        self._published.clear()


redact = Redactor()
