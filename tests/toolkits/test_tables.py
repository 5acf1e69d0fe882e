import subprocess
import sys
import threading

import pytest
import sqlalchemy as sql

from pytest_pageai import CheckFailed, PageAIError, TablesTools, ToolError
from tests.support.services import POSTGRES_PASSWORD

SETUP = """
DROP TABLE IF EXISTS users; DROP TABLE IF EXISTS vault;
CREATE TABLE users (id integer PRIMARY KEY, tenant integer, name text, active boolean, joined timestamp);
CREATE TABLE vault (secret text);
INSERT INTO users VALUES (2, 1, 'O''Brien', false, NULL), (1, 1, 'Ada', true, '2027-01-02 10:00:00'),
    (3, 2, 'Eve', true, '2026-05-01 08:00:00');
INSERT INTO vault VALUES ('canary')
"""


@pytest.fixture(params=["sqlite", "postgresql"])
def engine(request, tmp_path):
    url = f"sqlite:///{tmp_path}/a.db" if request.param == "sqlite" else request.getfixturevalue("postgresql_url")
    engine = sql.create_engine(url)
    with engine.begin() as connection:
        for statement in SETUP.split(";"):
            connection.exec_driver_sql(statement)
    yield engine
    engine.dispose()


def names_in(engine):
    with engine.connect() as connection:
        return connection.exec_driver_sql("SELECT name FROM users ORDER BY id").scalars().all()


def test_select(run, engine):
    (select,) = TablesTools(engine.url.render_as_string(hide_password=False), table="users")
    assert select.description.endswith("Tables: users(id, tenant, name, active, joined).")
    (ada,) = run(select, table="users", where={"id": "1", "joined": "2027-01-02 10:00:00"})
    assert (ada["name"], ada["active"], str(ada["joined"])) == ("Ada", True, "2027-01-02 10:00:00")
    for params, ids in [
        ({}, [1, 2, 3]),
        ({"order_by": "-tenant", "limit": 2}, [3, 1]),
        ({"orderBy": ["tenant", "name DESC"]}, [2, 1, 3]),
        ({"where": {"joined": None, "active": "false"}}, [2]),
        ({"where": {"name": ["Ada", "O'Brien"]}}, [1, 2]),
        ({"where": {"joined": {"gte": "2027-01-01"}}}, [1]),
        ({"where": {"joined": {"ne": "2027-01-02 10:00:00"}}}, [2, 3]),
        ({"where": {"name": {"contains": "BRI"}}}, [2]),
        ({"where": {"name": {"contains": "%"}}}, []),
        ({"where": {"name": "' OR 1=1; DROP TABLE users --"}}, []),
    ]:
        assert run(select, columns="id", **params) == [{"id": each} for each in ids], params


def test_names_are_looked_up(run, engine):
    select = TablesTools(engine, table=["users"])["select"]
    for params, fault in [
        ({"table": "vault"}, "out of scope"),
        ({"table": "users, vault"}, "out of scope"),
        ({"where": {"1=1 OR name": "x"}}, "no column"),
        ({"where": {"id": "1 OR 1=1"}}, "type int"),
        ({"where": {"id": 10**30}}, "Database error"),
        ({"where": {"id": {"like": 1}}}, "operators are"),
        ({"orderBy": "(SELECT secret FROM vault)"}, "no column"),
    ]:
        with pytest.raises(ToolError, match=fault):
            run(select, **params)


@pytest.mark.parametrize("where", [{"tenant": 1}, {"users": {"tenant": "1"}}])
def test_where_holds_for_every_method(run, engine, where):
    db = TablesTools(engine, table="users", method=["select", "insert", "update", "delete"], where=where)
    assert run(db["select"], where={"tenant": 2}) == []
    assert run(db["update"], values={"name": "x"}, where={"id": 3}) == 0
    assert run(db["delete"], where={"Tenant": [2]}) == 0
    for tool, params in [("insert", {}), ("update", {"where": {"id": 1}})]:
        for tenant in (2, None):
            with pytest.raises(ToolError, match="out of scope"):
                run(db[tool], values={"id": 9, "TENANT": tenant}, **params)
    with pytest.raises(ToolError, match="which rows"):
        run(db["delete"], where={})
    assert run(db["insert"], values={"id": 4, "name": "Kim"})["tenant"] == 1
    assert run(db["update"], values={"name": "Ada L", "tenant": 1}, where={"id": 1}) == 1
    assert run(db["delete"], where={"active": False}) == 1
    assert names_in(engine) == ["Ada L", "Eve", "Kim"]
    with pytest.raises(ToolError, match="vault has no column 'tenant'"):
        run(TablesTools(engine, where={"tenant": 1})["select"], table="vault")


def test_a_count_is_waited_for_and_a_flow_cannot_pass_on_nothing(run, tool_context, engine):
    db = TablesTools(engine, "users", "all")
    late = threading.Timer(0.1, run, [db["insert"]], {"values": {"id": 4}})
    late.start()
    assert len(run(db["select"], expectCount=4)) == 4
    late.join()
    tool_context.direct = False
    for tool, params in [("select", {}), ("update", {"values": {"name": "x"}})]:
        with pytest.raises(CheckFailed):
            run(db[tool], where={"id": 9}, **params)
    tool_context.timeout = 400
    with pytest.raises(CheckFailed, match=r"Expected 0 rows .* found 1"):
        run(db["select"], where={"id": 1}, expectCount=0)


def test_raw_sql_keeps_to_tables_and_methods(run, engine):
    raw = TablesTools(engine, table="users", allow_sql=True)["runSql"]
    query = "WITH own AS (SELECT DISTINCT name FROM users WHERE tenant = :t) SELECT count(*) AS n FROM own;"
    assert run(raw, sql=query, params={"t": 1}) == [{"n": 2}]
    catalog = {
        "sqlite": ["SELECT * FROM sqlite_master", "PRAGMA user_version = 1", "ATTACH ':memory:' AS other"],
        "postgresql": [
            "SELECT * FROM pg_class",
            "SELECT table_to_xml('vault', true, true, '')",
            "COPY vault TO STDOUT",
            "VALUES (TABLE_TO_XML ('vault', true, true, '')), (NULL)",
            "VALUES (U&\"table_to_xm\\006c\"('vault', true, true, '')), (NULL)",
            "SELECT * INTO TEMP copied FROM users",
        ],
    }
    for statement in [
        "SELECT count(*) FROM Vault",
        "SELECT name FROM users UNION SELECT secret FROM vault",
        "WITH users AS (SELECT secret FROM vault) SELECT * FROM users",
        "DELETE FROM users",
        "WITH gone AS (DELETE FROM users RETURNING id) SELECT * FROM gone",
        "SELECT 1; COMMIT; DELETE FROM users",
        "DROP TABLE users",
        *catalog[engine.name],
    ]:
        with pytest.raises(ToolError) as error:
            run(raw, sql=statement)
        assert "canary" not in str(error.value)
    writer = TablesTools(engine, table="users", method="update", allow_sql=True)["runSql"]
    assert run(writer, sql="UPDATE users SET name = 'Eva' WHERE id = 3") == [{"rowcount": 1}]
    with pytest.raises(ToolError, match="may only select, update"):
        run(writer, sql="DELETE FROM users")
    assert names_in(engine) == ["Ada", "O'Brien", "Eva"]


def test_endless_and_huge_queries_are_stopped(run, tool_context, engine):
    raw = TablesTools(engine, allow_sql=True)["runSql"]
    numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"
    with pytest.raises(ToolError, match="More than 10,000 rows"):
        run(raw, sql=f"{numbers} SELECT i FROM n LIMIT 20000")
    tool_context.timeout = 100
    with pytest.raises(ToolError, match="timeout"):
        run(raw, sql=f"{numbers} SELECT count(*) FROM n")


def test_the_password_never_shows(run, postgresql_url):
    for url in (
        postgresql_url.replace(POSTGRES_PASSWORD, "wrong-Canary"),
        postgresql_url.replace("/postgres", f"/{POSTGRES_PASSWORD}"),
        postgresql_url.replace(POSTGRES_PASSWORD, "a@Canary"),
        postgresql_url.replace("://", "//"),
    ):
        with pytest.raises(PageAIError) as error:
            run(TablesTools(url, "users")["select"])
        assert "Canary" not in str(error.value)


def test_bad_options(run, tmp_path):
    path = tmp_path / "missing.db"
    with pytest.raises(ToolError, match="no SQLite database"):
        run(TablesTools(path)["select"])
    assert not path.exists()
    for options, fault in [
        ({"where": {"tenant": 1}, "allow_sql": True}, "cannot go with where"),
        ({"method": "run_sql"}, "needs allow_sql"),
        ({"method": "selct"}, "Did you mean 'select'"),
        ({"where": "tenant = 1"}, "must map columns"),
        ({"table": []}, "Expected a name"),
    ]:
        with pytest.raises(PageAIError, match=fault):
            TablesTools(path, **options)


def test_without_sqlalchemy_only_tables_tools_fails():
    code = """import sys; sys.modules["sqlalchemy"] = None
from pytest_pageai import TablesTools
TablesTools("sqlite:///a.db")"""
    stderr = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert "line 3" in stderr and "`tables` extra" in stderr
