"""Reaching a database through SQLAlchemy, with errors that give no credential away."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import sqlalchemy as sql

from ...errors import PageAIError, ToolError
from .credentials import Credentials, names_a_credential
from .shared import shorten

__tracebackhide__ = True  # pytest would print these frames' arguments, which hold credentials

Source = str | os.PathLike[str] | sql.URL | sql.Engine


class Database:
    def __init__(self, source: Source) -> None:
        self._engine = source if isinstance(source, sql.Engine) else _create_engine(source)
        url = self._engine.url
        self.dialect = self._engine.dialect.name
        is_our_file = source is not self._engine and self.dialect == "sqlite" and "uri" not in url.query
        self._file = Path(url.database or "") if is_our_file else None
        in_query = [
            each for name, values in url.normalized_query.items() if names_a_credential(name) for each in values
        ]
        self._credentials = Credentials([url.password, *in_query])

    @contextlib.contextmanager
    def transaction(self, seconds: float, *, writing: bool = False) -> Iterator[sql.Connection]:
        """It is committed only if it is for writing and nothing was raised."""
        if self._file and not self._file.is_file():  # Connecting would create it.
            raise ToolError(f"There is no SQLite database at {self._file}.")
        try:
            with self._engine.connect() as connection, _limited(connection, seconds, writing):
                yield connection
                if writing:
                    connection.commit()
        except (sql.exc.SQLAlchemyError, OverflowError, UnicodeEncodeError) as error:
            reason = shorten(self._credentials.hide(str(getattr(error, "orig", None) or error).strip()), 1000)
            reason += f" at the timeout of {seconds:g} seconds" * (reason == "interrupted")
            raise ToolError(f"Database error: {reason}") from None


def table_names(connection: sql.Connection) -> list[str]:
    inspector = sql.inspect(connection)
    return sorted([*inspector.get_table_names(), *inspector.get_view_names()])


def reflect(connection: sql.Connection, name: str) -> sql.Table:
    """Read anew for each call, because fixtures drop and migrate tables between tests."""
    metadata = sql.MetaData()
    if connection.dialect.name == "sqlite":
        sql.event.listen(metadata, "column_reflect", _keep_as_stored)
    schema, _, table = name.rpartition(".")
    try:
        return sql.Table(table, metadata, schema=schema or None, autoload_with=connection, resolve_fks=False)
    except sql.exc.NoSuchTableError:
        raise ToolError(f"The database has no table {name!r}.") from None


def sqlite_of(connection: sql.Connection) -> sqlite3.Connection | None:
    driver = connection.connection.driver_connection
    return driver if isinstance(driver, sqlite3.Connection) else None


def _create_engine(source: str | os.PathLike[str] | sql.URL) -> sql.Engine:
    if isinstance(source, os.PathLike) or (
        isinstance(source, str) and source.endswith((".db", ".sqlite", ".sqlite3")) and "://" not in source
    ):
        source = sql.URL.create("sqlite", database=os.path.abspath(source))
    try:
        url = sql.make_url(source)
        if "@" in (url.host or ""):  # The rest of the password would show in errors as the host's name.
            raise PageAIError("The password in the database URL holds an @. Write it as %40.")
        if url.drivername == "postgres":
            url = url.set(drivername="postgresql")
        # No pool: an idle connection would keep a fixture from dropping the database.
        engine = sql.create_engine(url, poolclass=sql.NullPool)
    except ImportError as error:
        raise PageAIError(f"The driver for this database is not installed: {error}.") from None
    except (sql.exc.ArgumentError, ValueError):
        raise PageAIError(
            "TablesTools needs an SQLAlchemy engine, or a URL such as sqlite:///app.db or postgresql://host/app."
        ) from None
    if engine.dialect.is_async:
        raise PageAIError(f"TablesTools needs a driver that is not async, and {url.drivername} is.")
    if engine.dialect.driver.startswith("psycopg") and "connect_timeout" not in url.query:
        return _create_engine(url.update_query_dict({"connect_timeout": "10"}))
    return engine


@contextlib.contextmanager
def _limited(connection: sql.Connection, seconds: float, writing: bool) -> Iterator[None]:
    if connection.dialect.name == "postgresql":
        # On an engine with autocommit, these settings would end with their own statement.
        connection.execution_options(isolation_level="READ COMMITTED")
        if not writing:
            connection.exec_driver_sql("SET TRANSACTION READ ONLY")
        connection.exec_driver_sql(f"SET LOCAL statement_timeout = {max(1, round(seconds * 1000))}")
    deadline = time.monotonic() + seconds
    if sqlite := sqlite_of(connection):
        sqlite.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
    try:
        yield
    finally:
        if sqlite:
            sqlite.set_progress_handler(None, 0)


class _StoredBoolean(sql.TypeDecorator[Any]):
    impl = sql.types.NullType
    cache_ok = True

    @property
    def python_type(self) -> type:
        return bool

    def process_result_value(self, value: Any, dialect: sql.Dialect) -> Any:
        return bool(value) if value in (0, 1) else value


def _keep_as_stored(inspector: sql.Inspector, table: sql.Table, column: Any) -> None:
    """An SQLite column holds anything, whatever its type. SQLAlchemy would assume its own formats."""
    if isinstance(column["type"], sql.Boolean):
        column["type"] = _StoredBoolean()
    elif not isinstance(column["type"], sql.Integer | sql.String | sql.JSON | sql.LargeBinary):
        column["type"] = sql.types.NullType()
