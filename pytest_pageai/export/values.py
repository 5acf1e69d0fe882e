"""Placeholders as expressions."""

import re
from collections.abc import Collection
from typing import Any

from ..text.dates import DATE_PLACEHOLDER
from ..text.templates import CODE, EARLIER, Placeholder, Scope, names_in, split
from .quoting import Code, NoPlainEqual, Part, joined, merged, string
from .writer import Writer

_WILDCARDS = {"#": "NUMBER", "*": "ANYTHING"}


class Values:
    def __init__(self, out: Writer, remembered: Collection[str]) -> None:
        self.named: dict[str, Code] = {}
        self.mappings: list[str] = []  # whose keys the source does not show
        self.mapping_is_memory = False
        self.constants = Scope({})  # the values that the source spells out
        self.reads: set[str] = set()  # from the memory of earlier calls
        self.saves: set[str] = set()
        self._out, self._remembered = out, remembered
        self._memory = self._chain = ""

    def memory(self) -> str:
        self._memory = self._memory or self._out.bind("memory", self._out.call("memory_of", self._out.page))
        return self._memory

    def save(self, name: str, expression: str) -> str:
        self._out.add(f"{(place := f'{self.memory()}[{string(name)}]')} = {expression}")
        self.saves.add(name)
        return place

    def pass_on(self, instruction: str) -> None:
        """Remember the instruction's values that the recording of a later call needs."""
        for name in sorted(passed_on_by(instruction, self._remembered)):
            self.save(name, joined([self.lookup(name.removeprefix(EARLIER))]))

    def knows(self, name: str) -> bool:
        root = re.split("[.@]", name)[0]
        return bool(
            name in self.named
            or name in self._remembered
            or root in self.named
            or root in self._remembered
            or root in self.saves
            or self.mappings
            or DATE_PLACEHOLDER.fullmatch(name)
        )

    def lookup(self, name: str) -> Code:
        out = self._out
        if name in self.named:
            return self.named[name]
        if match := re.fullmatch(r"invented\d+\.([aA9-]+)", name):
            password = out.call("random_password", string(match[1]))
            return Code(f"{self.memory()}.setdefault({string(name)}, {password})", is_text=True)
        if DATE_PLACEHOLDER.fullmatch(name):
            return Code(out.call("relative_date", out.page, string(name)), is_text=True)
        if match := re.fullmatch(r"(.+)@([1-9]\d{0,3})", name):
            codes = f"{out.use('re')}.findall(r'(?a){CODE.pattern}', {joined([self.lookup(match[1])])})"
            return Code(f"{codes}[{int(match[2]) - 1}]", is_text=True)
        if name.startswith(EARLIER) and name in self._remembered:
            return self._from_memory(name)
        whole, _, part = name.rpartition(".")
        if whole == "memory" and whole not in self.named:
            return self._from_memory(part)
        if whole:
            return Code(out.call("part_of", self.lookup(whole).source, string(part)))
        in_memory = name in self.saves or (name in self._remembered and not self.mapping_is_memory)
        if in_memory and not self.mappings:
            return self._from_memory(name)
        if not self.mappings:
            raise NoPlainEqual(f"the recording needs {{{name}}}, which the call does not give and no call remembers")
        if len(self.mappings) == 1 and not in_memory:
            return Code(f"{self.mappings[0]}[{string(name)}]")
        self.reads |= {name} - self.saves if in_memory else set()
        sources = [*self.mappings, *([self.memory()] if self._remembered or in_memory else [])]
        self._chain = self._chain or out.bind("known", out.call("ChainMap", *sources))
        return Code(f"{self._chain}[{string(name)}]")

    def _from_memory(self, name: str) -> Code:
        self.reads |= {name} - self.saves
        return Code(f"{self.memory()}[{string(name)}]", is_text=True)

    def parts(self, template: object) -> list[Part]:
        """A wildcard becomes a pattern, which only `like` and `phrase` take."""
        return merged([self._part(each) for each in split(str(template))])

    def _part(self, part: str | Placeholder) -> Part:
        if isinstance(part, str):
            return part
        return Code(self._out.use(_WILDCARDS[part.name])) if part.name in _WILDCARDS else self.lookup(part.name)

    def text(self, template: object) -> str:
        if has_wildcard(str(template)):
            raise NoPlainEqual(f"the text {template!r} has a wildcard where Playwright takes none")
        return joined(self.parts(template))

    def arguments(self, template: object) -> list[str]:
        """For `like`, `phrase` and the helpers that pass their parts on to these."""
        parts = self.parts(template)
        if len(parts) > 1 and not has_wildcard(str(template)):
            return [joined(parts)]
        return [string(part) if isinstance(part, str) else part.source for part in parts] or ['""']

    def whole(self, template: str) -> str:
        """A string or a pattern that an element's whole text must fit."""
        return self._out.call("like", *self.arguments(template)) if has_wildcard(template) else self.text(template)

    def raw(self, value: Any) -> str:
        """Recorded JSON data. A lone placeholder gives its value as it is."""
        if isinstance(value, list):
            return f"[{', '.join(map(self.raw, value))}]"
        if isinstance(value, dict):
            return "{" + ", ".join(f"{string(key)}: {self.raw(each)}" for key, each in value.items()) + "}"
        if not isinstance(value, str):
            return repr(value)
        match list(split(value)):
            case [Placeholder(name)]:
                return self.lookup(name).source
        return self.text(value)

    def number(self, value: Any, kind: str = "float") -> str:
        return f"{kind}({self.raw(value)})" if isinstance(value, str) else self.raw(value)

    def word(self, value: Any, what: str) -> str:
        """A parameter that decides which code is written."""
        parts = self.parts(value)
        if any(isinstance(part, Code) for part in parts):
            raise NoPlainEqual(f"its {what} is known only when the test runs")
        return "".join(map(str, parts))

    def url(self, template: str) -> str:
        """A value stays one piece of a URL, unless it is the URL's beginning."""
        parts: list[Part] = []
        for part in self.parts(template):
            if isinstance(part, Code) and parts:
                in_query = any("?" in each for each in parts if isinstance(each, str))
                part = Code(self._out.call("quote", joined([part]), 'safe=""' if in_query else 'safe="/@:"'), True)
            parts.append(part)
        return joined(parts)

    def route(self, route: str) -> str:
        """A recorded route for `url_like`. A value that this call lacks is one more id."""
        parts: list[Part] = []
        for part in split(route.removeprefix("(another site)")):
            if isinstance(part, str):
                parts.append(part)
            elif part.name in _WILDCARDS or not (part.name in self.named or part.name in self.saves):
                parts.append("*")
            else:
                parts.append(self.lookup(part.name))
        return joined(parts)


def passed_on_by(instruction: str, wanted: Collection[str]) -> set[str]:
    """Those of the wanted names that stand for a value of this instruction, or for a part of one."""
    spoken = tuple(f"{EARLIER}{name}." for name in names_in(instruction))
    return {name for name in wanted if f"{name}.".startswith(spoken)}


def has_wildcard(template: str) -> bool:
    return any(isinstance(part, Placeholder) and part.name in _WILDCARDS for part in split(template))
