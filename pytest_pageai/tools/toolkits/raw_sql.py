"""Holding a statement of raw SQL to some tables and methods. The database itself says what it would touch."""

import contextlib
import json
import re
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import sqlalchemy as sql

from ...errors import ToolError
from .database import reflect, sqlite_of, table_names

GUARDED_DIALECTS = ("sqlite", "postgresql")
_SQLITE_WRITES = {
    sqlite3.SQLITE_INSERT: "insert",
    sqlite3.SQLITE_UPDATE: "update",
    sqlite3.SQLITE_DELETE: "delete",
}
_SQLITE_HARMLESS = (
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
    sqlite3.SQLITE_TRANSACTION,
)
# PostgreSQL's own functions that reach tables, files or sessions which the plan does not show.
_REACHING_FUNCTION = re.compile(
    r"pg_(?!typeof|sleep)\w+|\w+_to_xml\w*|lo_\w+|loread|lowrite|dblink\w*|crosstab\d?|connectby|ts_stat"
    r"|ts_rewrite|set_config|current_setting|setval"
)


@contextlib.contextmanager
def guarded(
    connection: sql.Connection,
    statement: str,
    params: Mapping[str, Any],
    tables: Collection[str] | None,
    methods: Collection[str],
) -> Iterator[None]:
    if sqlite := sqlite_of(connection):
        with _authorized(connection, sqlite, tables, methods):
            yield
    else:
        _check_plan(connection, statement, params, tables, methods)
        yield


@contextlib.contextmanager
def _authorized(
    connection: sql.Connection,
    sqlite: sqlite3.Connection,
    tables: Collection[str] | None,
    methods: Collection[str],
) -> Iterator[None]:
    real = {name.lower() for name in table_names(connection)}
    allowed = real if tables is None else {name.lower() for name in tables}
    refusals = []

    def authorize(action: int, table: str | None, column: str | None, schema: str | None, _: str | None) -> int:
        name = (table or "").lower()
        # Counting the rows of a WITH clause is reported as a read of its name.
        is_with_clause = not column and schema is None and name not in real and not name.startswith("sqlite_")
        if action in _SQLITE_HARMLESS or (action == sqlite3.SQLITE_READ and is_with_clause):
            return sqlite3.SQLITE_OK
        if action != sqlite3.SQLITE_READ and _SQLITE_WRITES.get(action) not in methods:
            refusals.append(_method_refusal(methods))
        elif name not in allowed and name not in ("json_each", "json_tree"):
            refusals.append(_table_refusal(name, allowed))
        return sqlite3.SQLITE_DENY if refusals else sqlite3.SQLITE_OK

    sqlite.set_authorizer(authorize)
    try:
        yield
    except sql.exc.DatabaseError:
        if refusals:
            raise refusals[0] from None
        raise
    finally:
        sqlite.set_authorizer(None)


def _check_plan(
    connection: sql.Connection,
    statement: str,
    params: Mapping[str, Any],
    tables: Collection[str] | None,
    methods: Collection[str],
) -> None:
    if not re.match(r"[\s(]*(select|with|values|table|insert|update|delete)\b", statement, re.IGNORECASE):
        raise _method_refusal(methods)
    if re.search(r'u&"', statement, re.IGNORECASE):
        raise ToolError("runSql takes no Unicode escapes in names.")
    # Both texts count: a plan leaves out what VALUES and LIMIT hold, and a statement what a view does.
    _refuse_reaching_functions(connection, statement)
    plan = connection.execute(sql.text(f"EXPLAIN (FORMAT JSON, VERBOSE) {statement}"), params).scalar_one()
    _refuse_reaching_functions(connection, json.dumps(plan))
    default = connection.dialect.default_schema_name
    allowed = {(each.schema or default, each.name) for each in (reflect(connection, name) for name in tables or ())}
    nodes = [plan[0]["Plan"]]
    for node in nodes:
        nodes += node.get("Plans", [])
        does = {node["Operation"].lower()} if node["Node Type"] == "ModifyTable" else set()
        does |= {"update"} if node.get("Conflict Resolution") == "UPDATE" else set()
        if not does <= set(methods):
            raise _method_refusal(methods)
        if "Relation Name" in node:
            schema, name = node["Schema"], node["Relation Name"]
            if schema == "pg_catalog" or (tables is not None and (schema, name) not in allowed):
                raise _table_refusal(name, tables or table_names(connection))


def _refuse_reaching_functions(connection: sql.Connection, text: str) -> None:
    if words := sorted(set(filter(_REACHING_FUNCTION.fullmatch, re.findall(r"\w+", text.lower())))):
        query = sql.text("SELECT proname FROM pg_proc WHERE proname = ANY(:words)")
        if function := connection.execute(query, {"words": words}).scalar():
            raise ToolError(f"runSql cannot call {function}: it reaches beyond the tables.")


def _method_refusal(methods: Collection[str]) -> ToolError:
    return ToolError(f"runSql may only {', '.join(dict.fromkeys(['select', *methods]))} rows.")


def _table_refusal(name: str, allowed: Collection[str]) -> ToolError:
    return ToolError(f"The table {name!r} is out of scope. Allowed: {', '.join(sorted(allowed))}.")
