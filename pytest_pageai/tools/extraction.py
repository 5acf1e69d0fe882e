"""Reading today's page into a type, by a recorded `Reader`."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from playwright.sync_api import Error
from pydantic import TypeAdapter, ValidationError

from ..browser.element import plain_message
from ..browser.query import build_query
from ..errors import CheckFailed, ToolError
from ..recordings.describe import describe_target
from ..recordings.format import Reader, Target, digest
from ..text.quantities import read_answer, read_date, read_number
from .base import builtin
from .context import ToolContext
from .readers import ReaderMaker
from .reading import wait_for_rest

_EMPTY_REST_SECONDS = 1.0
_NOTHING = ("", "-", "–", "—", "n/a")


@lru_cache(maxsize=256)
def _adapter(schema: Any) -> tuple[TypeAdapter[Any], dict[str, Any]]:
    adapter: TypeAdapter[Any] = TypeAdapter(schema)
    return adapter, adapter.json_schema()


def json_schema(schema: Any) -> dict[str, Any]:
    return _adapter(schema)[1]


def schema_digest(schema: Any) -> str:
    """Changes with a schema's fields and their kinds, and not with names, texts, limits or pydantic's version."""
    whole = json_schema(schema)

    def shape(part: dict[str, Any], inside: tuple[str, ...]) -> Any:
        if name := part.get("$ref", "").rpartition("/")[2]:
            return "itself" if name in inside else shape(whole["$defs"][name], (*inside, name))
        if "anyOf" in part:
            return shape(next((each for each in part["anyOf"] if each.get("type") != "null"), {}), inside)
        if "properties" in part:
            return {name: shape(each, inside) for name, each in part["properties"].items()}
        if part.get("type") == "array":
            return [shape(part.get("items", {}), inside)]
        return {"integer": "number"}.get(part.get("type", ""), part.get("type"))

    return digest(shape(whole, ()))


@builtin("read", keeps=False)
def read_data(context: ToolContext, data: str | dict[str, Any] | None = None) -> Any:
    """Say where the data is. `data` mirrors the schema. A value is a reference, a {placeholder}, or
    {"selector": e, "attribute"?: name, "pattern"?: regex with one group}; numbers and dates are parsed for you.
    An object is {field: ...}. A list is {"each": its first item or row, "item": the same for what is inside that item}.
    """
    step = context.step
    if not context.replaying:
        step.reader, step.params = (
            ReaderMaker(context, json_schema(context.schema)).make(data, json_schema(context.schema)),
            {},
        )
    if step.reader is None or context.schema is None:
        raise ToolError("The recorded step does not say where the data is.")
    try:
        if step.reader.item is None:
            wait_for_rest(context)
        context.data = _adapter(context.schema)[0].validate_python(_read(context, step.reader, "data"), strict=False)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, ["data", *first["loc"]]))
        raise _misfit(f"{place}: {first['msg']} (read {first['input']!r:.100})") from None
    except Error as error:
        raise _misfit(plain_message(error)) from None
    return context.data


def _misfit(cause: str) -> CheckFailed:
    return CheckFailed(f"The page does not fit the shape of the data: {cause}.")


def _read(context: ToolContext, reader: Reader, path: str) -> Any:
    if reader.fields is not None:
        return {name: _read(context, field, f"{path}.{name}") for name, field in reader.fields.items()}
    if reader.target is None:
        answer = {"data": context.scope.fill(reader.memory or ""), "lang": ""}
    elif reader.item is None:
        how = reader.model_dump(include={"attribute", "type"})
        answer = context.find(reader.target).ask("readValue", reader=how)
    else:
        answer = _read_list(context, reader, reader.target)
    return _convert(answer["data"], reader, answer["lang"], path)


def _read_list(context: ToolContext, reader: Reader, target: Target) -> dict[str, Any]:
    rest = context.rest()
    query, how = build_query(target, context.scope), reader.model_copy(update={"target": None}).as_json()

    def read() -> dict[str, Any]:
        answer: dict[str, Any] = context.session.ask(context.surface_of(target), "readList", query=query, reader=how)
        return answer

    early = _read_while_resting(context, read)
    for last in context.session.polls(context.timeout):
        answer, early = early or read(), None
        if len(answer["holders"]) > 1 and not reader.several:
            raise _misfit(f"{len(answer['holders'])} lists hold {describe_target(target)}")
        # Any list is empty before it is filled.
        if answer["data"] or (answer["empty"] and (last or rest.lasted(_EMPTY_REST_SECONDS))):
            return answer
    raise _misfit(f"there is no list with {describe_target(target)}")


def _read_while_resting(context: ToolContext, read: Callable[[], dict[str, Any]]) -> dict[str, Any] | None:
    """A long list takes as long to read as a page to prove that it is at rest. None where it was not."""
    try:
        answer = read()
    except Error:
        answer = None  # the page may be half built
    changes = context.session.changes
    return answer if wait_for_rest(context) and context.session.changes == changes else None


def _convert(data: Any, reader: Reader, lang: str, path: str) -> Any:
    if reader.fields is not None:
        return {name: _convert(data[name], field, lang, f"{path}.{name}") for name, field in reader.fields.items()}
    if reader.item is not None:
        return [_convert(each, reader.item, lang, f"{path}.{index}") for index, each in enumerate(data)]
    if data is not None and reader.pattern is not None:
        match = re.search(reader.pattern, data)
        if reader.type == "boolean":
            return match is not None
        data = match and match[min(1, match.re.groups)]
    if data is None or reader.type == "text":
        return data
    if data.casefold() in _NOTHING:
        return None
    try:
        if reader.type == "number":
            return read_number(data, lang)
        return read_date(data) if reader.type == "date" else read_answer(data)
    except ValueError as error:
        raise _misfit(f"{path}: {error}") from None
