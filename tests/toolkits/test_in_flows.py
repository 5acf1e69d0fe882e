"""The toolkits as users meet them: through `page.run`, in a flow that a model records, and on replay."""

import json
import sqlite3
from contextlib import closing
from itertools import count
from urllib.parse import parse_qs

import pytest

from tests.support.model_server import ScriptedModel, Seen, call
from tests.support.services import http_server

TOKEN = "api-Canary-0123"
DONE = call("markObjectiveComplete")


class SignupApp:
    """Mails a new code for each sign-up, and stores the user once that code is entered."""

    def __init__(self, mailpit, database):
        self.mailpit, self.database = mailpit, database
        self.codes = count(418_207, 1111)
        self.sent = []
        self.stores_users = True
        self.execute("CREATE TABLE users (id integer PRIMARY KEY, tenant integer, email text)")
        self.execute("CREATE TABLE vault AS SELECT 'vault-Canary' AS secret")

    def execute(self, statement, *values):
        with closing(sqlite3.connect(self.database)) as connection, connection:
            return connection.execute(statement, values).fetchall()

    def __call__(self, request):
        form = {name: value for name, (value,) in parse_qs(request.body.decode()).items()}
        if "Email" in form:
            self.sent.append((form["Email"], code := str(next(self.codes))))
            self.mailpit.send(form["Email"], "Confirm", html=f"<p>Your code:</p><h2>{code}</h2><p>© 2027</p>")
            return 200, self.form("Code", "/verify"), {}
        if "Code" not in form:
            return 200, self.form("Email", "/register"), {}
        email, code = self.sent[-1]
        if form["Code"] != code:
            return 400, "<h1>Wrong code</h1>", {}
        if self.stores_users:
            self.execute("INSERT INTO users (tenant, email) VALUES (1, ?)", email)
        return 200, "<h1>Welcome</h1>", {}

    @staticmethod
    def form(field, action):
        fields = f"<label>{field} <input name={field}></label><button>Next</button>"
        return f"<form method=post action={action}>{fields}</form>"


@pytest.fixture
def app(mailpit, pytester):
    app = SignupApp(mailpit, pytester.path / "app.db")
    with http_server(app) as server:
        app.url = server.url
        yield app


@pytest.fixture
def scripted(monkeypatch):
    with ScriptedModel() as model:
        monkeypatch.setenv("OPENAI_BASE_URL", model.url)
        monkeypatch.setenv("OPENAI_API_KEY", "not-a-key")
        yield model


@pytest.fixture
def run_tests(pytester, app, scripted):
    def run(mode, *options):
        return pytester.runpytest_subprocess(
            f"--pageai-mode={mode}", "--pageai-model=scripted", f"--base-url={app.url}", *options
        )

    return run


def recordings_in(pytester):
    return "".join(path.read_text() for path in pytester.path.glob("__pageai__/**/*.json"))


def test_sign_up_with_a_mailed_code(pytester, app, mailpit, scripted, run_tests):
    pytester.makepyfile(f"""
        from pytest_pageai import MailboxTools, TablesTools

        def test_signup(page):
            page.goto("/signup")
            page.ai(
                "Sign up with a random email, enter the mailed code, and find the user in the database",
                tools=[MailboxTools({mailpit.url!r}), TablesTools("sqlite:///app.db", table="users")],
            )
            assert page.get_by_role("heading").inner_text() == "Welcome"
    """)
    scripted.script(
        lambda seen: [
            call(
                "inputRandomizedEmailAddress",
                selector=seen.ref("textbox", "Email"),
                baseEmail="ada@example.test",
            ),
            call("click", selector=seen.ref("button", "Next")),
        ],
        call("waitForEmail", to="{email}"),
        # As models do, it writes the code out in place of using the placeholder.
        lambda seen: [
            call("inputText", selector=seen.ref("textbox", "Code"), text=app.sent[-1][1]),
            call("click", selector=seen.ref("button", "Next")),
        ],
        call("select", table="users", where={"email": "{email}"}),
        DONE,
    )
    run_tests("auto").assert_outcomes(passed=1)
    requests = len(scripted.requests)
    assert "{waitForEmail.codes.0}" in recordings_in(pytester)

    for options in ([], ["--pageai-fresh-emails"]):
        app.execute("DELETE FROM users")
        run_tests("replay", *options).assert_outcomes(passed=1)
        assert app.execute("SELECT email FROM users") == [app.sent[-1][:1]]
    (first, again, fresh), codes = zip(*app.sent, strict=True)
    assert first == again != fresh
    assert len(set(codes)) == 3

    # The page still says Welcome, so only the recorded `select` can tell.
    app.execute("DELETE FROM users")
    app.stores_users = False
    result = run_tests("auto")
    result.assert_outcomes(failed=1)
    assert "Found no rows in users" in result.stdout.str()
    assert len(scripted.requests) == requests


EVERY_TOOLKIT = """
from pytest_pageai import ConnectorsTools, FilesTools, MailboxTools, ShellTools, TablesTools

actions = {{"note": "POST /notes", "go": "GET /go"}}
connection = {{"url": {api!r}, "headers": {{"X-Api-Key": {token!r}}}, "actions": actions}}
api = ConnectorsTools({{"shop": connection}}, action="*")
db = TablesTools("sqlite:///app.db", table="users", method="all", where={{"tenant": 1}})
files = FilesTools("exports", actions=["readText", "writeText"])
mail = MailboxTools({mailpit!r})
shell = ShellTools(["echo", "find"])

def test_flow(page):
    page.goto("/signup")
    page.ai("Pass the address in the export along", tools=[api, db, files, mail, shell])

def test_direct(page):
    address = page.run(files["readText"], path="address.txt")
    assert page.run(db["select"], table="users", order_by="-id")[0]["email"] == address
    assert page.run(shell["run_command"], command="echo", args=[address]).stdout == address + "\\n"
    assert page.run(api["call"], action="note", params={{"to": address}}).status == 201
    assert page.run(mail["waitForEmail"], to=address).subject == "Note 2"
"""


def test_every_toolkit_records_replays_and_keeps_its_scope(pytester, app, mailpit, scripted, run_tests):
    exports, private = pytester.mkdir("exports"), pytester.path / "private.txt"
    private.write_text("file-Canary")
    (exports / "link.txt").symlink_to(private)
    app.execute("INSERT INTO users VALUES (1, 2, 'tenant-Canary')")
    notes = []

    def answer(request):
        if request.path == "/go":
            return 302, "", {"Location": other.url}
        notes.append(json.loads(request.body)["to"])
        mailpit.send(notes[-1], f"Note {notes.count(notes[-1])}")
        return 201, {"key": request.headers["X-Api-Key"]}, {}

    with http_server(answer) as api, http_server(answer) as other:
        pytester.makepyfile(EVERY_TOOLKIT.format(api=api.url, token=TOKEN, mailpit=mailpit.url))
        refused = [
            (call("readText", path="../private.txt"), "outside the root"),
            (call("readText", path="link.txt"), "outside the root"),
            (call("writeText", path=str(private), text="x"), "outside the root"),
            (call("select", table="vault"), "out of scope"),
            (call("select", where={"tenant": 2}), "Found no rows"),
            (call("select", where={"email": "' OR 1=1 --"}), "Found no rows"),
            (call("insert", values={"tenant": 2}), "out of scope"),
            (call("runSql", sql="SELECT * FROM vault"), "runSql"),
            (call("call", action="go"), "outside its base URL"),
            (call("runCommand", command="echo; cat private.txt"), "not an allowed command"),
            (call("runCommand", command="find", args=["private.txt", "-delete"]), "looks like an option"),
        ]
        scripted.script(
            *(attempt for attempt, _ in refused),
            call("readText", path="address.txt"),
            call("insert", values={"email": "{readText}"}),
            call("select", orderBy="-id", limit=1),
            call("call", action="note", params={"to": "{select.0.email}"}),
            call("waitForEmail", to="{readText}"),
            call("runCommand", command="echo", args=["{waitForEmail.to.0}", "$(cat private.txt)"]),
            call("writeText", path="out.txt", text="{runCommand.stdout}"),
            DONE,
        )
        for mode, address in [("auto", "first@example.test"), ("replay", "second@example.test")]:
            (exports / "address.txt").write_text(address)
            run_tests(mode).assert_outcomes(passed=2)
            assert (exports / "out.txt").read_text() == f"{address} $(cat private.txt)\n"
            assert not scripted.unused

    for (_, fault), request in zip(refused, scripted.requests[1:], strict=False):
        assert fault in Seen(request).results[0]
    assert len(scripted.requests) == len(refused) + 8
    assert b"Canary" not in b"".join(scripted.raw_requests) + recordings_in(pytester).encode()
    assert private.read_text() == "file-Canary"
    assert not other.requests
