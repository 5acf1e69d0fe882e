"""A mapping of columns to values as SQL. Names are looked up and values are bound, never spliced."""

import operator
from collections.abc import Callable, Mapping
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any
from uuid import UUID

import sqlalchemy as sql
from pydantic import TypeAdapter, ValidationError

from ...errors import ToolError
from ..base import fold_name, suggest

Column = sql.ColumnElement[Any]
Condition = sql.ColumnElement[bool]

_ORDERINGS: dict[str, Callable[[Any, Any], Any]] = {
    **dict.fromkeys(("gt", ">"), operator.gt),
    **dict.fromkeys(("gte", ">="), operator.ge),
    **dict.fromkeys(("lt", "<"), operator.lt),
    **dict.fromkeys(("lte", "<="), operator.le),
}
OPERATORS = "ne, gt, gte, lt, lte, contains"
_PARSED_TYPES = (bool, int, float, Decimal, datetime, date, time, UUID)


def column_of(table: sql.Table, name: str) -> sql.Column[Any]:
    if name in table.columns:
        return table.columns[name]
    alike = [column for column in table.columns if fold_name(column.name) == fold_name(name)]
    if len(alike) != 1:
        names = table.columns.keys()
        raise ToolError(f"{table.name} has no column {name!r}.{suggest(name, names)} It has: {', '.join(names)}.")
    return alike[0]


def conditions(table: sql.Table, where: Mapping[str, Any]) -> list[Condition]:
    return [condition(column_of(table, name), wanted) for name, wanted in where.items()]


def condition(column: Column, wanted: Any) -> Condition:
    """`wanted` is a value, None, a list of choices, or a mapping of operators to values."""
    if isinstance(wanted, Mapping):
        if not wanted:
            raise ToolError(f"The condition on {column.key} is empty.")
        return sql.and_(*(_comparison(column, name, value) for name, value in wanted.items()))
    if isinstance(wanted, list | tuple | set | frozenset):
        among = column.in_([typed(column, each) for each in wanted if each is not None])
        return sql.or_(among, column.is_(None)) if None in list(wanted) else among
    return column.is_(None) if wanted is None else column == typed(column, wanted)


def _comparison(column: Column, name: str, value: Any) -> Condition:
    if name in ("eq", "=", "in"):
        return condition(column, value)
    if name in ("ne", "!="):
        # An empty cell differs from every value, though SQL's own != would leave it out.
        return sql.case((condition(column, value), 1), else_=0) == 0
    if name == "contains":
        return sql.cast(column, sql.Text).icontains(str(value), autoescape=True)
    if name in _ORDERINGS and value is not None:
        return sql.and_(_ORDERINGS[name](column, typed(column, value)))
    raise ToolError(f"Cannot compare {column.key} by {name!r} with {value!r}. The operators are: {OPERATORS}.")


def typed(column: Column, value: Any) -> Any:
    """A value as the column's type: a model sends dates as text, and a page gives numbers as text."""
    try:
        wanted = column.type.python_type
    except NotImplementedError:
        wanted = object
    if value is None or isinstance(column.type, sql.JSON | sql.ARRAY):
        return value
    if isinstance(value, Mapping | list):
        raise ToolError(f"{column.key} holds single values, not {value!r}.")
    if wanted in _PARSED_TYPES:
        try:
            return TypeAdapter(wanted).validate_python(value)
        except ValidationError:
            raise ToolError(f"{column.key} holds values of type {wanted.__name__}, not {value!r}.") from None
    if wanted is str or (wanted is object and isinstance(value, Decimal | date | time | UUID)):
        return value if isinstance(value, str) else str(value)
    return value


def ordering(table: sql.Table, terms: list[str]) -> list[Column]:
    """`name`, `-name` or `name desc`. The primary key settles ties, so replays get the same order."""
    order: list[Column] = []
    for term in (each.strip() for text in terms for each in text.split(",")):
        name, _, direction = term.rpartition(" ")
        if not name or direction.lower() not in ("asc", "desc"):
            name, direction = term.removeprefix("-"), "desc" if term.startswith("-") else "asc"
        column = column_of(table, name.strip())
        order.append(column.desc() if direction.lower() == "desc" else column.asc())
    return [*order, *table.primary_key]
