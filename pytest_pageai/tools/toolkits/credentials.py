"""Keeping a connection's credentials out of what its server says."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from ...text.redaction import Redactor

MASK = "{hidden}"
_CREDENTIAL_NAME = re.compile(r"auth|key|token|secret|pass|pwd|cookie|session|signature|credential|jwt", re.I)
_PUBLIC_HEADER = re.compile(r"accept.*|content-.*|user-agent|origin|referer|cache-control|.*(-id|version|tenant)", re.I)


def names_a_credential(name: str) -> bool:
    return bool(_CREDENTIAL_NAME.search(name))


def credentials_in_headers(headers: Mapping[str, str]) -> list[str]:
    """Whole values, and the parts that a server may echo alone: a bearer's token, a cookie's value."""
    found = []
    for name, value in headers.items():
        if names_a_credential(name) or (len(value) >= 12 and not _PUBLIC_HEADER.fullmatch(name)):
            parts = re.split(r"[\s;,=\"]+", value)
            found += [value, *(part for part in parts if len(part) >= 8)]
            if name.lower().endswith("authorization"):
                found += value.split()[-1:]
    return found


class Credentials:
    """One connection's own. They are not secrets of the test, which would be masked on pages too."""

    def __init__(self, values: Iterable[str | None]) -> None:
        self.hide = Redactor()
        for value in filter(None, values):
            self.hide.add("hidden", value)

    def hide_within(self, data: Any) -> Any:
        """The same for every string in JSON data."""
        if isinstance(data, dict):
            return {self.hide(key): self.hide_within(value) for key, value in data.items()}
        if isinstance(data, list):
            return [self.hide_within(item) for item in data]
        return self.hide(data) if isinstance(data, str) else data
