"""Which text is secret in a call, where it may go, and how it stays off the disk."""

import random
import re
import string
from collections.abc import Iterable
from typing import Any

from ..errors import ToolError
from ..recordings.format import CallKey
from ..text.patterns import bounded
from ..text.redaction import redact
from ..text.templates import Scope, escape, map_literals, map_strings, names_in, strings_in
from ..text.urls import origin_of

_ALPHABETS = {"a": string.ascii_lowercase, "A": string.ascii_uppercase, "9": string.digits, "-": "!#%*-_"}
INVENTED = re.compile(r"invented\d+\.([aA9-]+)")


def origins_named_in(text: str) -> set[str]:
    """A bare host name stands for its HTTPS origin."""
    urls = re.findall(r"https?://[^\s\"'<>]+", text, re.IGNORECASE)
    hosts = re.findall(r"(?<![\w@./+-])(?:[a-z0-9-]+\.)+[a-z]{2,}(?![\w@])", text, re.IGNORECASE)
    return {origin_of(url.rstrip(".,;:!?)")) for url in [*urls, *(f"https://{host}" for host in hosts)]} - {""}


def secrets_in(templates: Any, scope: Scope) -> list[str]:
    """The names of the secrets that some arguments hold, as placeholders or written out."""
    found = []
    for template in strings_in(templates):
        found += [name for name in names_in(template) if name.partition("@")[0] in scope.secrets]
        text = scope.fill(template)
        found += [name for name, value in scope.secrets.items() if not redact.is_common(value) and value in text]
    return found


def guard_origin(names: list[str], origin: str, allowed: Iterable[str]) -> None:
    if names and origin not in allowed:
        raise ToolError(
            f"The secret {{{names[0]}}} may not go to {origin or 'a page without an origin'}."
            " If it should, name that origin in the instruction or in the secret-origins setting."
        )


def shape_of(password: str) -> str:
    kinds = ("a" if each.islower() else "A" if each.isupper() else "9" if each.isdigit() else "-" for each in password)
    return "".join(kinds)


def invent(name: str, seed: str) -> str:
    """A password of the shape that its placeholder names, the same for the same seed."""
    chance = random.Random(f"{seed} {name}")
    return "".join(chance.choice(_ALPHABETS[kind]) for kind in name.partition(".")[2])


def spelled_out(instruction: str, password: str) -> bool:
    return bounded(password).search(instruction) is not None


def hide(key: CallKey, hidden: list[str]) -> CallKey:
    """The key of a call without the passwords that its instruction spelled out."""
    instruction = key.instruction
    for number, password in sorted(enumerate(hidden, 1), key=lambda each: -len(each[1])):
        pattern = bounded(password) if redact.is_common(password) else re.compile(re.escape(password))
        parts = re.split(r"(\{\w+\})", instruction) if "{" not in password else [instruction]
        instruction = "".join(
            part if index % 2 else pattern.sub(f"{{hidden{number}}}", part) for index, part in enumerate(parts)
        )
    return key.model_copy(update={"instruction": instruction, "hidden": [len(each.split()) for each in hidden]})


def scrub(data: Any, scope: Scope) -> Any:
    """Take secrets out of a finished flow. Some became known only after the step that mentions them."""

    def clean(text: str) -> str:
        if any(not redact.is_common(value) for _, _, value in redact.find(text)):
            return redact.as_template(text, scope.secrets)
        return escape(text)

    return map_strings(data, lambda template: map_literals(template, clean) if redact.find(template) else template)
