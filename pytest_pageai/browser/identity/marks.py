"""Short digests, by which a recording remembers texts that it only needs to recognise."""

import base64
import hashlib
from collections.abc import Iterable

from ...text.patterns import fold, mask_volatile
from ...text.redaction import redact
from ...text.templates import escape
from ...text.wording import words_of
from ..query import family_of


def name_mark(kind: str, text: str) -> str:
    return base64.b32encode(hashlib.sha256(f"{kind} {fold(redact(text))}".encode()).digest())[:5].decode().lower()


def marks_of(role: str, name: str, field: str, test_id: str) -> list[str]:
    kinds = {family_of(role)[0]: name, "field": field, "testId": test_id}
    return [name_mark(kind, text) for kind, text in kinds.items() if text]


def stems_of(text: str) -> set[str]:
    return {word.removesuffix("s") for word in words_of(text)}


def company_marks(texts: Iterable[str]) -> set[str]:
    return {name_mark("text", mask_volatile(escape(redact(text)), "")) for text in texts}
