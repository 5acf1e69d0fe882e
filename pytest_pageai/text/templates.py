"""Placeholders. A template is text in which `{name}` stands for a value; `{\\name}` is that text itself."""

import dataclasses
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any
from urllib.parse import quote

from pydantic import BaseModel

from ..errors import ToolError
from .dates import DATE_PLACEHOLDER, format_date

_BRACES = re.compile(r"\{(\\*)(\w[\w .:%/,@+-]*|[#*])\}")
ANY_NUMBER = "{#}"
ANY_TEXT = "{*}"
# A word with a digit in it, such as a code or an order number. `{note@1}` is the first in `{note}`.
CODE = re.compile(r"(?<![\w-])[\w-]*\d[\w-]*", re.ASCII)
MOST_NESTING = 50
EARLIER = "earlier."  # `{earlier.name}` is the `{name}` of an earlier call of the test


@dataclass(frozen=True)
class Placeholder:
    name: str


def escape(text: str) -> str:
    """The template that gives exactly this text."""
    return _BRACES.sub(r"{\\\1\2}", text)


def split(template: str) -> Iterator[str | Placeholder]:
    end = 0
    for match in _BRACES.finditer(template):
        if match.start() > end:
            yield template[end : match.start()]
        yield "{" + match[0][2:] if match[1] else Placeholder(match[2])
        end = match.end()
    if end < len(template):
        yield template[end:]


def names_in(template: str) -> list[str]:
    """The placeholders that stand for values, without the wildcards."""
    return [part.name for part in split(template) if isinstance(part, Placeholder) and part.name not in "#*"]


def map_literals(template: str, change: Callable[[str], str]) -> str:
    """Rewrite the text between the placeholders. `change` takes plain text and gives a template."""
    return "".join(change(part) if isinstance(part, str) else f"{{{part.name}}}" for part in split(template))


def map_strings(data: Any, change: Callable[[str], Any], depth: int = 0) -> Any:
    if depth > MOST_NESTING:
        raise ToolError(f"The data is nested more than {MOST_NESTING} levels deep.")
    if isinstance(data, str):
        return change(data)
    if isinstance(data, list | tuple):
        return [map_strings(each, change, depth + 1) for each in data]
    if isinstance(data, dict):
        return {key: map_strings(each, change, depth + 1) for key, each in data.items()}
    return data


def strings_in(data: Any) -> list[str]:
    found: list[str] = []
    map_strings(data, found.append)
    return found


def parts_of(value: Any) -> Mapping[str, Any]:
    """The named or numbered parts of a structured value."""
    if isinstance(value, Mapping):
        return {str(key): part for key, part in value.items()}
    if isinstance(value, list | tuple):
        return {str(index): part for index, part in enumerate(value)}
    if isinstance(value, BaseModel):
        return dict(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
    return {}


def is_structured(value: Any) -> bool:
    return isinstance(value, list | tuple | set | Mapping) or bool(parts_of(value))


@dataclass
class Scope:
    """The values that placeholders stand for in one call."""

    values: Mapping[str, Any] = field(default_factory=dict)
    secrets: dict[str, str] = field(default_factory=dict, repr=False)
    memory: dict[str, Any] = field(default_factory=dict)
    today: Callable[[], date] = date.today
    earlier: Mapping[str, str] = field(default_factory=dict, repr=False)

    def lookup(self, name: str) -> Any:
        """Raises KeyError. `{memory.x}` reaches a remembered `x` that a value of the same name hides."""
        for source in (self.secrets, self.values, self.memory, self.earlier):
            if name in source:
                return source[name]
        if name == "memory":
            return self.memory
        if DATE_PLACEHOLDER.fullmatch(name):
            return format_date(name, self.today())
        if match := re.fullmatch(r"(.+)@([1-9]\d{0,3})", name):
            return dict(enumerate(CODE.findall(str(self.lookup(match[1]))), 1))[int(match[2])]
        whole, _, part = name.rpartition(".")
        if not whole or name.count(".") > MOST_NESTING:
            raise KeyError(name)
        return parts_of(self.lookup(whole))[part]

    def knows(self, name: str) -> bool:
        try:
            self.lookup(name)
        except KeyError:
            return False
        return name != "memory" or any(name in source for source in (self.secrets, self.values, self.memory))

    def template(self, text: str) -> str:
        """Read text from a person or a model: braces are a placeholder only around a known name."""
        return _BRACES.sub(lambda m: m[0] if not m[1] and self.knows(m[2]) else escape(m[0]), text)

    def value(self, name: str) -> Any:
        try:
            return self.lookup(name)
        except KeyError:
            raise ToolError(
                f"The recording needs {{{name}}}, which is not in values=, secrets= or this test's memory."
            ) from None

    def fill(self, template: str, encode: Callable[[str, str], str] = lambda value, before: value) -> str:
        """The text of a template. `encode` gets each value and the text before it."""
        text = ""
        for part in split(template):
            if isinstance(part, str):
                text += part
            elif part.name in "#*":
                text += "…"
            else:
                text += encode(str(self.value(part.name)), text)
        return text

    def fill_data(self, data: Any) -> Any:
        """Fill every template in JSON data. A lone placeholder for a number or a record gives it as it is."""

        def fill_one(template: str) -> Any:
            match list(split(template)):
                case [Placeholder(name)] if name not in "#*":
                    value = self.value(name)
                    if value is None or type(value) in (int, float, bytes) or is_structured(value):
                        return value
                    if type(value) is bool and not isinstance(data, str):
                        return value
            return self.fill(template)

        return map_strings(data, fill_one)


def in_url(value: str, before: str) -> str:
    """A value stays one piece of a URL, unless it is the URL's beginning."""
    return quote(value, safe="" if "?" in before else "/@:") if before else value


def in_script(value: str, before: str) -> str:
    """A value stays text in any kind of JavaScript string, and a number stays a number."""
    if re.fullmatch(r"-?\d+(\.\d+)?", value):
        return value
    units = value.encode("utf-16-be", "surrogatepass").hex()
    return "".join(f"\\u{units[at : at + 4]}" for at in range(0, len(units), 4))


def in_selector(value: str, before: str) -> str:
    """A value stays inside the quotes of a selector."""
    quoted = before.count('"') % 2 or before.count("'") % 2
    return re.sub(r"""(["'\\])""", r"\\\1", value) if quoted else value
