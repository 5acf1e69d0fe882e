"""From a planner's references to a `Reader`: where each part of a schema stands on the page."""

import json
import re
from dataclasses import dataclass
from typing import Any, Literal

from ..browser.element import Element
from ..browser.query import build_query
from ..errors import ToolError
from ..recordings.format import Position, Reader, Spot, Target
from .context import ToolContext

Json = dict[str, Any]
_MOST_NESTING = 12


@dataclass
class _Item:
    """The item of a list that the planner took as its example."""

    element: Element
    query: Json | None  # that finds all items; None for a list inside another's item


class ReaderMaker:
    def __init__(self, context: ToolContext, schema: Json) -> None:
        self._context = context
        self._definitions = schema.get("$defs", {})

    def _plain(self, schema: Json) -> Json:
        """Without references, and without the choice of null."""
        if "$ref" in schema:
            return self._plain(self._definitions[schema["$ref"].rpartition("/")[2]])
        choices = [each for each in schema.get("anyOf", ()) if each.get("type") != "null"]
        return self._plain(choices[0]) if choices else schema

    def make(self, given: Any, schema: Json, path: str = "data", item: _Item | None = None) -> Reader:
        schema, given = self._plain(schema), _unquoted(given)
        if path.count(".") > _MOST_NESTING:
            raise ToolError(f"The data is nested more than {_MOST_NESTING} levels deep.")
        if schema.get("type") == "array":
            return self._list(given, schema, path, item)
        if schema.get("type") == "object":
            return self._object(given, schema, path, item)
        return self._value(given if isinstance(given, dict) else {"selector": given}, schema, path, item)

    def _object(self, given: Any, schema: Json, path: str, item: _Item | None) -> Reader:
        known, rest = schema.get("properties", {}), schema.get("additionalProperties")
        if not isinstance(given, dict) or not given:
            raise ToolError(f"{path} must be an object with the keys {', '.join(known) or 'that you choose'}.")
        if faults := [*(set(given) - set(known) if known else ()), *(set(schema.get("required", ())) - set(given))]:
            raise ToolError(f"{path}: the key {faults[0]!r} is unknown or missing. The keys are {', '.join(known)}.")
        other = rest if isinstance(rest, dict) else {}
        parts = {name: part for name, part in given.items() if part is not None}
        return Reader(
            fields={
                name: self.make(part, known.get(name, other), f"{path}.{name}", item) for name, part in parts.items()
            }
        )

    def _list(self, given: Any, schema: Json, path: str, outer: _Item | None) -> Reader:
        if not isinstance(given, dict) or "each" not in given:
            raise ToolError(f'{path} must be {{"each": one item of the list, "item": what to read in that item}}.')
        context, of_item = self._context, schema.get("items", {})
        named = context.resolve(given["each"])
        inside = given.get("item", given["each"])
        if outer is not None:
            spot = self._spot(outer, named, path, many=True)
            return Reader(spot=spot, item=self.make(inside, of_item, f"{path}.item", _Item(named, None)))
        target, element = context.target_for(named.part(named.ask("itemAround")), every=True)
        if target.position is None:  # the list has one card today
            position = Position(item=element.state["tag"], place="")
            target = Target(role=target.role, position=position, sections=target.sections, frames=target.frames)
        query = build_query(target, context.scope)
        of_each = self.make(inside, of_item, f"{path}.item", _Item(element, query))
        reader = Reader(target=target, item=of_each, **element.ask("listOf"))
        today = context.session.ask(context.surface_of(target), "readList", query=query, reader=reader.as_json())
        reader.several = len(today["holders"]) > 1
        return reader

    def _value(self, given: Json, schema: Json, path: str, item: _Item | None) -> Reader:
        context = self._context
        reader = Reader(type=_type_of(schema), attribute=given.get("attribute"), pattern=_pattern(given, path))
        selector = given.get("selector")
        if isinstance(selector, str) and selector.startswith("{") and item is None:
            if not context.scope.knows(selector.strip("{}")) or selector.strip("{}") in context.scope.secrets:
                raise ToolError(f"{path}: {selector} is not in memory.")
            reader.memory = selector
        elif item is None:
            reader.target = context.target_for(selector)[0]
        else:
            reader.spot = self._spot(item, context.resolve(selector), path, many=False)
        return reader

    def _spot(self, item: _Item, element: Element, path: str, *, many: bool) -> Spot:
        holder = item.element
        spot = holder.in_document(
            "spot", query=item.query, outer=holder.state["pin"], pin=element.state["pin"], many=many
        )
        if spot is None:
            raise ToolError(f"{path}: that element is not inside the item that `each` names.")
        return Spot.model_validate(spot)


def _unquoted(given: Any) -> Any:
    """A reference is text too, so planners often send an object as its JSON text."""
    try:
        return json.loads(given) if isinstance(given, str) and given.lstrip().startswith("{") else given
    except (ValueError, RecursionError):
        return given  # a placeholder


def _type_of(schema: Json) -> Literal["text", "number", "boolean", "date"]:
    if schema.get("type") in ("number", "integer"):
        return "number"
    if schema.get("format") in ("date", "date-time"):
        return "date"
    return "boolean" if schema.get("type") == "boolean" else "text"


def _pattern(given: Json, path: str) -> str | None:
    pattern = given.get("pattern")
    if pattern is None:
        return None
    try:
        groups = re.compile(str(pattern)).groups
    except re.error as error:
        raise ToolError(f"{path}: the pattern is not valid ({error}).") from None
    if groups and re.search(r"\((?!\?)[\w $,]*\)", str(pattern)):
        raise ToolError(f"{path}: the pattern's group spells today's value out. Use classes such as \\d+.")
    return str(pattern)
