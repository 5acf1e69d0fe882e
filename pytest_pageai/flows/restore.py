"""Putting placeholders back where a model or a page wrote a value out."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property, partial
from itertools import islice
from typing import Any
from urllib.parse import quote, quote_plus

from pydantic_core import to_jsonable_python

from ..recordings.format import Anchor, Data, Section, Target
from ..text.dates import relative_days, spellings
from ..text.patterns import bounded, contains, fold, squash
from ..text.redaction import redact
from ..text.templates import (
    CODE,
    EARLIER,
    Placeholder,
    Scope,
    escape,
    map_literals,
    names_in,
    parts_of,
    split,
    strings_in,
)
from ..text.wording import Wording, words_of

_MOST_PARTS = 300
_LONGEST_VALUE = 20_000


@dataclass(frozen=True)
class Known:
    name: str
    text: str
    spoken: bool  # the instruction or an earlier step of this flow has its placeholder, or read it

    @property
    def distinctive(self) -> bool:
        """Whether meeting this text by chance is unlikely."""
        return len(self.text) >= (4 if re.fullmatch(r"[\d.,-]+", self.text) else 3 if self.text.isascii() else 2)


def _is_name(name: str) -> bool:
    return names_in(f"{{{name}}}") == [name]


def _as_json(value: Any) -> Any:
    return to_jsonable_python(value, fallback=str, bytes_mode="base64")


def leaves(name: str, value: Any, depth: int = 0) -> Iterator[tuple[str, str]]:
    if isinstance(value, str | int | float | Decimal | date | os.PathLike) and not isinstance(value, bool):
        if str(value).strip() and len(str(value)) <= _LONGEST_VALUE and _is_name(name):
            yield name, str(value)
    elif depth < 4:
        for key, part in parts_of(value).items():
            yield from leaves(f"{name}.{key}", part, depth + 1)


class Restorer:
    def __init__(self, scope: Scope, wording: Wording) -> None:
        self._scope = scope
        self._wording = wording
        self.spoken = set(names_in(wording.template))

    def _is_spoken(self, name: str) -> bool:
        return any(name == each or name.startswith(f"{each}.") or name == f"memory.{each}" for each in self.spoken)

    def known(self) -> list[Known]:
        scope = self._scope
        memory = {
            f"memory.{key}" if key in scope.values else key: value for key, value in reversed(scope.memory.items())
        }
        found = [
            Known(name, text, self._is_spoken(name))
            for key, value in [*scope.values.items(), *memory.items()]
            for name, text in islice(leaves(key, value), _MOST_PARTS)
        ]
        found += [
            Known(name, text, name in self.spoken)
            for name, text in scope.earlier.items()
            if not self._wording.mentions(text)
        ]
        return sorted(found + self._dates, key=lambda each: (-len(each.text), not each.spoken))

    def spoken_values(self) -> Iterator[tuple[str, str]]:
        """The values that the instruction speaks of. The next call may mean one by "it"."""
        for name in names_in(self._wording.template):
            if name.partition(".")[0] in self._scope.values:
                yield from islice(leaves(name, self._scope.value(name)), _MOST_PARTS)

    @cached_property
    def _days(self) -> list[str]:
        used = [
            name.partition(":")[0]
            for name in self.spoken
            if name.startswith("today") and name not in self._scope.values
        ]
        return [
            day for day in dict.fromkeys(relative_days(self._wording.text) + used) if self._scope.knows(f"{day}:%d")
        ]

    @cached_property
    def _dates(self) -> list[Known]:
        names = [name for day in self._days for name in [*spellings(day), f"{day}:%-d"]]
        return [Known(name, str(self._scope.value(name)), True) for name in names]

    def _is_remembered(self, known: Known) -> bool:
        return known.name.partition(".")[0] not in self._scope.values

    def _is_telling(self, known: Known, text: str) -> bool:
        """Whether a text that holds this value does so by more than chance."""
        if known.spoken or not (self._is_remembered(known) and known.distinctive):
            return known.spoken
        stands_out = " " in known.text or "@" in known.text or fold(known.text) == fold(text)
        return bool(CODE.search(known.text)) or (known.name.startswith(EARLIER) and stands_out)

    def page_text(self, text: str, *, earlier: bool = True) -> str:
        """Text of the page, such as an element's name or a row's. `earlier`: also by the values of earlier calls."""
        values = [each for each in self.known() if earlier or not each.name.startswith(EARLIER)]
        return redact.as_template(text, self._scope.secrets, partial(self._page_text, values)) if text else ""

    def follow_earlier(self, target: Target) -> None:
        """Only once an identity is chosen: that a row's author has logged in must not make the author a part of it."""
        values = [each for each in self.known() if each.name.startswith(EARLIER)]
        if not values or any(anchor.only_with for anchor in target.row):
            return
        restore = partial(self._page_text, values)
        target.name = target.name and map_literals(target.name, restore)
        parts: list[Anchor | Section] = [*target.row, *(each for each in target.sections if each.kind != "page")]
        for part in parts:
            part.text = map_literals(part.text, restore)

    def _page_text(self, values: list[Known], text: str) -> str:
        template = escape(text)
        for known in values:
            value = squash(known.text)
            if not self._is_telling(known, text):
                continue
            if value.casefold() in text.casefold() and not (self._wording.mentions(text) and value != text):
                if not known.distinctive and self._wording.mentions(text):
                    continue
                template = self._replace(
                    template, known, value, whole=value.casefold() == text.casefold(), ignore_case=True
                )
        return template

    def _replace(self, template: str, known: Known, value: str, *, whole: bool, ignore_case: bool = False) -> str:
        def restore(text: str) -> str:
            restored, end = "", 0
            for match in bounded(value, ignore_case=ignore_case).finditer(text):
                if whole or known.distinctive or self._stands_as_in_instruction(known, text, match):
                    restored += f"{escape(text[end : match.start()])}{{{known.name}}}"
                    end = match.end()
            return restored + escape(text[end:])

        return map_literals(template, restore)

    def _stands_as_in_instruction(self, known: Known, text: str, match: re.Match[str]) -> bool:
        """ "Order 7" for "Open order {id}", but not "Address line 1" for "Buy {quantity}"."""
        before, found, after = self._wording.template.partition(f"{{{known.name}}}")
        if not found:
            return False
        same_before = fold(before).split()[-1:] == (fold(text[: match.start()].replace("#", "")).split()[-1:] or None)
        words_after = [fold(each).split()[:1] for each in (after, text[match.end() :])]
        same_after = all(words_after) and words_after[0][0].rstrip("s") == words_after[1][0].rstrip("s")
        return same_before or same_after

    def argument(self, template: str, field_name: str = "", *, in_url: bool = False, in_check: bool = False) -> str:
        """A tool's argument as the model wrote it. `field_name` is the name of the element that it is for."""
        self.spoken.update(names_in(template))
        if names_in(template) and len(list(split(template))) == 1:
            return template
        text = self._scope.fill(template)
        same = [known for known in self.known() if known.text == text and not known.name.endswith(":%-d")]
        same += [
            Known(name, value, True)
            for name, value in self._scope.secrets.items()
            if value == text and not redact.is_common(value)
        ]
        if not names_in(template) and (same or CODE.fullmatch(text)):
            return self._choose(same, text, field_name) or self._code_in_memory(text) or template
        template = map_literals(template, lambda part: redact.as_template(part, self._scope.secrets))
        for known in self.known():
            if not self._is_telling(known, text):
                continue
            if not names_in(template) and self._wording.mentions(text) and not in_url:
                break
            for value in dict.fromkeys(
                [
                    known.text,
                    *([quote(known.text), quote(known.text, safe=""), quote_plus(known.text)] if in_url else ()),
                ]
            ):
                if value in text:
                    alone = (
                        in_url
                        and re.search(rf"[/=]{re.escape(value)}($|[/?&#])", text)
                        and not contains(self._wording.text, value)
                    )
                    counted = (
                        in_check
                        and known.name in names_in(self._wording.template)
                        and len(bounded(value).findall(text)) == 1
                        and not contains(self._wording.text, value)
                    )
                    template = self._replace(template, known, value, whole=bool(alone or counted))
        return template

    def records(self, data: Any, depth: int = 0) -> Any:
        """A list or record that the model copied out of a value, as that value's placeholder."""
        if not (data and isinstance(data, list | dict)) or depth > 3:
            return data
        written = _as_json(self._scope.fill_data(data))
        for key, value in [*reversed(self._scope.memory.items()), *self._scope.values.items()]:
            parts = [(f"{key}.{part}", each) for part, each in islice(parts_of(value).items(), _MOST_PARTS)]
            for name, each in [(key, value), *parts]:
                reachable = _is_name(name) and self._is_spoken(name) and self._scope.lookup(name) is each
                if reachable and parts_of(each) and _as_json(each) == written:
                    return f"{{{name}}}"
        if isinstance(data, list):
            return [self.records(each, depth + 1) for each in data]
        return {key: self.records(each, depth + 1) for key, each in data.items()}

    def numbers(self, data: Any, field_name: str) -> Any:
        """Numbers in JSON data that the model copied out of a value, as that value's placeholder."""
        if isinstance(data, list):
            return [self.numbers(each, field_name) for each in data]
        if isinstance(data, dict):
            return {key: self.numbers(each, key) for key, each in data.items()}
        template = self.argument(str(data), field_name) if type(data) in (int, float) else ""
        return template if names_in(template) else data

    def _choose(self, same: list[Known], text: str, field_name: str) -> str | None:
        """Of several sources of one text, the one that the instruction puts nearest to the field's name."""
        instruction = self._wording.template.casefold()
        field_words = words_of(field_name)
        anchors = [
            match.start()
            for word in field_words
            for match in re.finditer(rf"(?<![\w{{]){re.escape(word)}(?![\w}}])", instruction)
        ]

        def distance(places: list[int]) -> int:
            return min((abs(place - anchor) for place in places for anchor in anchors), default=10**6)

        def is_named_after_field(known: Known) -> bool:
            return bool(field_words & words_of(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", known.name)))

        choices = [
            (
                (
                    not is_named_after_field(known),
                    distance(
                        [instruction.find(f"{{{known.name.casefold()}}}")]
                        if known.name in names_in(self._wording.template)
                        else []
                    ),
                    not known.spoken,
                ),
                f"{{{known.name}}}",
            )
            for known in same
            if known.spoken
            or is_named_after_field(known)
            or (known.distinctive and not contains(self._wording.text, text))
        ]
        literal = [match.start() for match in bounded(text.casefold()).finditer(instruction)]
        if literal:
            choices.append(((True, distance(literal), True), escape(text)))
        if not choices:
            return None
        best = min(choices, key=lambda choice: choice[0])[1]
        self.spoken.update(names_in(best))
        return best

    def _code_in_memory(self, text: str) -> str | None:
        """A code that the model picked out of a longer text that a step read."""
        for known in self.known():
            codes = CODE.findall(known.text) if self._is_remembered(known) and len(text) > 2 else []
            if text in codes and not known.name.startswith("today") and not contains(self._wording.text, text):
                return f"{{{known.name}@{codes.index(text) + 1}}}"
        return None

    def written_out(self, template: str, names: set[str]) -> str:
        """Undo the restoring of some placeholders, which turned out to be coincidences."""
        return "".join(
            escape(part)
            if isinstance(part, str)
            else escape(str(self._scope.value(part.name)))
            if part.name in names
            else f"{{{part.name}}}"
            for part in split(template)
        )


def earlier_in(data: Data) -> set[str]:
    """The values of earlier calls that a part of a recording holds."""
    names = {name.partition("@")[0] for text in strings_in(data.as_json()) for name in names_in(text)}
    return {name for name in names if name.startswith(EARLIER)}


def is_lone_placeholder(template: str) -> bool:
    parts = list(split(template))
    return len(parts) == 1 and isinstance(parts[0], Placeholder)
