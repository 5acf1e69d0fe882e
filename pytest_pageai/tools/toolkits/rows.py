"""Reading and changing the rows that are in a toolkit's scope. The docstrings are what a model reads."""

import contextlib
from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any

import sqlalchemy as sql
from pydantic import Field

from ...errors import CheckFailed, PageAIError, ToolError
from ..base import fold_name, suggest
from ..context import ToolContext
from ..schema import ONE_OR_MANY
from .conditions import Condition, column_of, condition, conditions, ordering, typed
from .database import Database, reflect, table_names
from .raw_sql import GUARDED_DIALECTS, guarded
from .shared import ExpectedCount, search, shorten

MAX_ROWS = 10_000

Row = dict[str, Any]
Words = Annotated[list[str] | None, ONE_OR_MANY]


class Rows:
    def __init__(self, database: Database, tables: list[str] | None, where: Row, writes: list[str]) -> None:
        self._database = database
        self._tables = tables
        self._where = where
        self._writes = writes
        self._scope_text = ""

    def select(
        self,
        context: ToolContext,
        table: str | None = None,
        where: Row | None = None,
        order_by: Words = None,
        limit: Annotated[int | None, Field(ge=1, le=MAX_ROWS)] = None,
        columns: Words = None,
        expect_count: ExpectedCount = None,
    ) -> list[Row]:
        """Read database rows. where maps a column to a value, a list of values or {operator: value}
        (ne, gt, gte, lt, lte, contains). orderBy: "column" or "-column".
        expectCount waits for that many rows, or fails."""

        def find() -> list[Row]:
            with self._database.transaction(context.timeout / 1000) as connection:
                found = self._table(connection, table)
                query = (
                    sql.select(*[column_of(found, name) for name in columns or ()] or found.columns)
                    .where(*self._conditions(found, where or {}))
                    .order_by(*ordering(found, order_by or []))
                    .limit(limit or MAX_ROWS + 1)
                )
                return _rows(connection.execute(query))

        return search(context, find, expect_count, f"rows in {table or 'the table'} where {where or {}}")

    def insert(self, context: ToolContext, values: Row, table: str | None = None) -> Row:
        """Add a database row, and give it back. values maps columns to values."""
        with self._database.transaction(context.timeout / 1000, writing=True) as connection:
            found = self._table(connection, table)
            row = self._row(connection, found, values, is_new=True)
            statement = found.insert().values(row)
            if connection.dialect.insert_returning:
                return _rows(connection.execute(statement.returning(*found.columns)))[0]
            key = connection.execute(statement).inserted_primary_key or ()
            return row | dict(zip(found.primary_key.columns.keys(), key, strict=False))

    def update(self, context: ToolContext, values: Row, where: Row, table: str | None = None) -> int:
        """Set values in the database rows that match where. Gives their number."""
        if not values or not where:
            raise ToolError("update needs values, and a where that says which rows.")
        with self._database.transaction(context.timeout / 1000, writing=True) as connection:
            found = self._table(connection, table)
            row = self._row(connection, found, values, is_new=False)
            changed = connection.execute(found.update().where(*self._conditions(found, where)).values(row)).rowcount
        if not changed and not context.direct:  # In a flow, nobody would look at the 0.
            raise CheckFailed(f"No row of {found.name} was updated: none matches {where}.")
        return changed

    def delete(self, context: ToolContext, where: Row, table: str | None = None) -> int:
        """Delete the database rows that match where. Gives their number."""
        if not where:
            raise ToolError("delete needs a where that says which rows.")
        with self._database.transaction(context.timeout / 1000, writing=True) as connection:
            found = self._table(connection, table)
            return connection.execute(found.delete().where(*self._conditions(found, where))).rowcount

    def run_sql(
        self, context: ToolContext, sql: str, params: Row | None = None, expect_count: ExpectedCount = None
    ) -> list[Row]:
        """Run one SQL statement. Write values as :name and give them in params. Gives the rows, or for a
        change one row with its rowcount. expectCount waits for that many rows."""
        statement = sql.strip().rstrip("; \n")
        if ";" in statement:
            raise ToolError("runSql takes one statement. A value that holds a semicolon goes in params.")
        # Waiting repeats the statement, so it must be one that changes nothing.
        writes = self._writes if expect_count is None else []
        run = partial(self._run_statement, statement, params or {}, writes, context.timeout / 1000)
        return search(context, run, expect_count, f"rows for {statement!r}")

    def _run_statement(self, statement: str, params: Row, writes: list[str], seconds: float) -> list[Row]:
        with (
            self._database.transaction(seconds, writing=bool(writes)) as connection,
            contextlib.nullcontext()
            if self._is_unrestricted and (writes or self._database.dialect not in GUARDED_DIALECTS)
            else guarded(connection, statement, params, self._tables, writes),
        ):
            result = connection.execute(sql.text(statement), params)
            return _rows(result) if result.returns_rows else [{"rowcount": result.rowcount}]

    @property
    def _is_unrestricted(self) -> bool:
        return self._tables is None and {"insert", "update", "delete"} <= set(self._writes)

    def check_sql_can_be_held(self) -> None:
        if self._where:
            raise PageAIError("allow_sql=True cannot go with where=: raw SQL could reach the other rows.")
        if not self._is_unrestricted and self._database.dialect not in GUARDED_DIALECTS:
            raise PageAIError(
                f"On {self._database.dialect}, raw SQL cannot be held to tables or methods."
                ' Pass method="all" and no table=, and limit the database user instead.'
            )

    def _table(self, connection: sql.Connection, name: str | None) -> sql.Table:
        allowed = self._tables or table_names(connection)
        alike = [each for each in allowed if name is None or fold_name(each) == fold_name(name)]
        if name in alike or len(alike) == 1:
            return reflect(connection, name if name in alike else alike[0])
        fault = "Say which table." if name is None else f"The table {name!r} is out of scope.{suggest(name, allowed)}"
        raise ToolError(f"{fault} Allowed: {shorten(', '.join(allowed), 1000)}.")

    def _fixed(self, table: sql.Table) -> Row:
        """The toolkit's `where` for one table. A table that lacks one of its columns cannot be used."""
        fixed: Row = {}
        for key, wanted in self._where.items():
            if not (isinstance(wanted, Mapping) and key in (self._tables or ())):
                fixed[column_of(table, key).name] = wanted
            elif key == table.fullname:
                fixed |= {column_of(table, name).name: value for name, value in wanted.items()}
        return fixed

    def _conditions(self, table: sql.Table, where: Row) -> list[Condition]:
        return conditions(table, self._fixed(table)) + conditions(table, where)

    def _row(self, connection: sql.Connection, table: sql.Table, values: Row, *, is_new: bool) -> Row:
        """Values to write, which must leave the row within the toolkit's `where`."""
        row = {(column := column_of(table, name)).name: typed(column, value) for name, value in values.items()}
        for name, wanted in self._fixed(table).items():
            column = table.columns[name]
            if name in row:
                fits = condition(sql.literal(row[name], column.type), wanted)
                if connection.execute(sql.select(1).where(fits)).first() is None:
                    raise ToolError(f"{name} = {row[name]!r} is out of scope: the test has fixed {name}.")
            elif is_new and isinstance(wanted, Mapping | list | tuple | set | frozenset):
                raise ToolError(f"Give a value for {name}, within {wanted!r}.")
            elif is_new:
                row[name] = typed(column, wanted)
        return row

    def describe_scope(self) -> str:
        if not self._scope_text:
            with self._database.transaction(10) as connection:
                names = self._tables or table_names(connection)
                tables = [f"{name}({', '.join(reflect(connection, name).columns.keys())})" for name in names[:30]]
            only = f" Only some rows are in reach: the test has fixed {', '.join(self._where)}." * bool(self._where)
            self._scope_text = f"Tables: {shorten('; '.join(tables + names[30:]), 6000)}.{only}"
        return self._scope_text


def _rows(result: sql.Result[Any]) -> list[Row]:
    """Too many rows are an error, as a list that was cut short would give a wrong count."""
    with result:
        names = list(map(str, result.keys()))
        rows = result.fetchmany(MAX_ROWS + 1)
    if len(set(names)) < len(names):
        raise ToolError(f"Two columns of the result share a name: {', '.join(names)}. Rename one with AS.")
    if len(rows) > MAX_ROWS:
        raise ToolError(f"More than {MAX_ROWS:,} rows match. Narrow them down, or give a limit.")
    return [dict(zip(names, row, strict=True)) for row in rows]
