"""Tools for the rows of named database tables."""

from collections.abc import Callable, Mapping
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from ...errors import PageAIError
from ..base import Kind, Tool, Toolkit, fold_name
from .shared import Names, choose, listed

if TYPE_CHECKING:
    from .database import Source

__tracebackhide__ = True  # pytest would print these frames' arguments, which hold credentials

WRITING = ("insert", "update", "delete")


class TablesTools(Toolkit):
    """Rows of a database. `table` names the tables (default: all) and `method` the tools (default: select).

    `where` maps columns to values, or tables to such mappings. No call reaches or makes a row outside it.
    """

    def __init__(
        self,
        url_or_engine: "Source",
        table: Names | None = None,
        method: Names | None = None,
        where: Mapping[str, Any] | None = None,
        allow_sql: bool = False,
    ) -> None:
        if not find_spec("sqlalchemy"):
            raise PageAIError("TablesTools needs SQLAlchemy, which comes with this package's `tables` extra.")
        from .database import Database
        from .rows import Rows

        if not isinstance(where, Mapping | None):
            raise PageAIError('where must map columns to values, such as {"tenant_id": 7}.')
        named = [] if method is None else listed(method)
        others = [name for name in named if fold_name(name) != "runsql"]
        if others != named and not allow_sql:
            raise PageAIError("runSql needs allow_sql=True.")
        methods = choose(others or None, option="method", reading=["select"], writing=WRITING)
        writes = [name for name in methods if name in WRITING]
        database = Database(url_or_engine)
        rows = Rows(database, None if table is None else listed(table), dict(where or {}), writes)

        # One tool lists the columns for all, as each description is sent with every request.
        first, *rest = methods
        same_tables = f"The tables are those of {first}."
        tools = [_TableTool(getattr(rows, first), rows.describe_scope, writes=first in WRITING)]
        tools += [_TableTool(getattr(rows, name), lambda: same_tables, writes=True) for name in rest]
        if allow_sql:
            rows.check_sql_can_be_held()
            may = f"It speaks {database.dialect} and may {', '.join(['select', *writes])}. {same_tables}"
            tools.append(_TableTool(rows.run_sql, lambda: may, writes=bool(writes)))
        super().__init__(tools)


class _TableTool(Tool):
    """Its description lists columns, so it is made when wanted: the database may not be there before."""

    def __init__(self, method: Callable[..., Any], scope: Callable[[], str], *, writes: bool) -> None:
        kind: Kind = "action" if writes else "read"
        super().__init__(method, kind=kind, origin="TablesTools", ours=True)
        self._scope = scope

    @property
    def description(self) -> str:
        return f"{self._purpose} {self._scope()}"

    @description.setter
    def description(self, purpose: str) -> None:
        self._purpose = purpose
