"""The toolkits as users meet them: through `page.run`, in a flow that a model records, and on replay."""

import json
import sqlite3
from contextlib import closing
from itertools import count

import pytest

from pytest_pageai import CheckFailed, ConnectorsTools, FilesTools, MailboxTools, PageAIError, ShellTools, TablesTools
from tests.support.lab import DONE
from tests.support.model_server import Seen, call
from tests.support.services import http_server
from tests.support.site import Answer

TOKEN = "api-Canary-0123"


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
        form = request.form
        if "Email" in form:
            self.sent.append((form["Email"], code := str(next(self.codes))))
            self.mailpit.send(form["Email"], "Confirm", html=f"<p>Your code:</p><h2>{code}</h2><p>© 2027</p>")
            return self.form("Code", "/verify")
        if "Code" not in form:
            return self.form("Email", "/register")
        email, code = self.sent[-1]
        if form["Code"] != code:
            return Answer("<h1>Wrong code</h1>", 400)
        if self.stores_users:
            self.execute("INSERT INTO users (tenant, email) VALUES (1, ?)", email)
        return "<h1>Welcome</h1>"

    @staticmethod
    def form(field, action):
        fields = f"<label>{field} <input name={field}></label><button>Next</button>"
        return f"<form method=post action={action}>{fields}</form>"


@pytest.fixture
def app(lab, mailpit, tmp_path):
    app = SignupApp(mailpit, tmp_path / "app.db")
    lab.site.pages |= dict.fromkeys(["/", "POST /register", "POST /verify"], app)
    return app


def test_sign_up_with_a_mailed_code(lab, app, mailpit):
    def sign_up(page):
        page.ai(
            "Sign up with a random email, enter the mailed code, and find the user in the database",
            tools=[MailboxTools(mailpit.url), TablesTools(f"sqlite:///{app.database}", table="users")],
        )

    lab.record(
        sign_up,
        lambda seen: [
            call("inputRandomizedEmailAddress", selector=seen.ref("textbox", "Email"), baseEmail="ada@example.test"),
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
    assert "{waitForEmail.codes.0}" in lab.recorded

    for fresh_emails in (False, True):
        app.execute("DELETE FROM users")
        lab.replay(sign_up, fresh_emails=fresh_emails)
        assert app.execute("SELECT email FROM users") == [app.sent[-1][:1]]
    (first, again, fresh), codes = zip(*app.sent, strict=True)
    assert first == again != fresh
    assert len(set(codes)) == 3

    # The page still says Welcome, so only the recorded `select` can tell. No model is asked to repair that.
    app.execute("DELETE FROM users")
    app.stores_users = False
    with pytest.raises(CheckFailed, match="Found no rows in users"):
        lab.record(sign_up)


def test_every_toolkit_records_replays_and_keeps_its_scope(lab, app, mailpit, tmp_path):
    exports, private = tmp_path / "exports", tmp_path / "private.txt"
    exports.mkdir()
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

    def pass_along(page):
        actions = {"note": "POST /notes", "go": "GET /go"}
        api = ConnectorsTools(
            {"shop": {"url": shop.url, "headers": {"X-Api-Key": TOKEN}, "actions": actions}}, action="*"
        )
        db = TablesTools(f"sqlite:///{app.database}", table="users", method="all", where={"tenant": 1})
        files = FilesTools(exports, actions=["readText", "writeText"])
        mail, shell = MailboxTools(mailpit.url), ShellTools(["echo", "find"], cwd=tmp_path)
        page.ai("Pass the address in the export along", tools=[api, db, files, mail, shell])

        address = page.run(files["readText"], path="address.txt")
        assert page.run(files["readText"], path="out.txt") == f"{address} $(cat private.txt)\n"
        assert page.run(db["select"], table="users", order_by="-id")[0]["email"] == address
        assert page.run(shell["run_command"], command="echo", args=[address]).stdout == address + "\n"
        assert page.run(api["call"], action="note", params={"to": address}).status == 201
        assert page.run(mail["waitForEmail"], to=address).subject == "Note 2"

    with http_server(answer) as shop, http_server(answer) as other:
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
        (exports / "address.txt").write_text("first@example.test")
        lab.record(
            pass_along,
            # A turn in which nothing works does not count as progress, so each attempt follows a look.
            *([call("findOnPage", text=f"Email {number}"), attempt] for number, (attempt, _) in enumerate(refused)),
            call("readText", path="address.txt"),
            call("insert", values={"email": "{readText}"}),
            call("select", orderBy="-id", limit=1),
            call("call", action="note", params={"to": "{select.0.email}"}),
            call("waitForEmail", to="{readText}"),
            call("runCommand", command="echo", args=["{waitForEmail.to.0}", "$(cat private.txt)"]),
            call("writeText", path="out.txt", text="{runCommand.stdout}"),
            DONE,
        )
        (exports / "address.txt").write_text("second@example.test")
        lab.replay(pass_along)

    for (_, fault), request in zip(refused, lab.model.requests[1:], strict=False):
        assert fault in Seen(request).results[1]
    assert notes[-1] == "second@example.test"
    assert b"Canary" not in b"".join(lab.model.raw_requests) + lab.recorded.encode()
    assert private.read_text() == "file-Canary"
    assert not other.requests


def test_toolkits_whose_tools_share_a_name_work_together(lab, app, tmp_path):
    db = TablesTools(f"sqlite:///{app.database}", table="users", method="delete")
    inbox, outbox = (FilesTools(tmp_path / name, actions="delete") for name in ("in", "out"))
    doomed = [tmp_path / "in" / "a.txt", tmp_path / "out" / "b.txt"]

    def clean_up(page, tools=None):
        app.execute("INSERT INTO users VALUES (1, 1, 'old')")
        for path in doomed:
            path.parent.mkdir(exist_ok=True)
            path.touch()
        page.ai("Clean up", tools=tools or [db, inbox, outbox.named("outbox")])
        assert (app.execute("SELECT * FROM users"), [path for path in doomed if path.exists()]) == ([], [])

    calls = [call("tables_delete", where={"email": "old"}), call("files_delete", path="a.txt")]
    lab.record(clean_up, [*calls, call("outbox_delete", path="b.txt")], DONE)
    lab.replay(clean_up)
    with pytest.raises(PageAIError, match=r'same name.*toolkit\.named\("billing"\)'):
        lab.replay(lambda page: clean_up(page, [inbox, outbox]))
