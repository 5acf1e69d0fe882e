"""Every Python example in the manual is run, and every link leads somewhere."""

import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from pytest_pageai.cli import main

from .support import services
from .support.lab import DONE
from .support.model_server import call
from .support.pages import SIGN_UP
from .support.site import Answer

ROOT = Path(__file__).parents[1]
PAGES = {
    path: path.read_text(encoding="utf-8")
    for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*.md")]
}
BLOCKS = [code for text in PAGES.values() for code in re.findall(r"^```python\n(.*?)^```", text, re.S | re.M)]
# A piece of each block that is not copied from examples/. The last is run by tools/test_stores.py, the others here.
RUN = (
    *("def test_home_page", "def check_prices", "def test_prices", "def test_sign_in", "def test_signup"),
    *("def test_order_is_paid", 'Type "Ada" into First name', "class SqliteStore"),
)


def block(piece):
    (code,) = (code for code in BLOCKS if piece in code)
    return code


def load(*pieces, replacing=()):
    code, names = "\n".join(map(block, pieces)), {"__name__": __name__}
    for old, new in replacing:
        code = code.replace(old, new)
    exec(code, names)
    return names


def test_no_example_is_left_out():
    examples = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("examples/test_*.py"))
    assert [code for code in BLOCKS if code not in examples] == [code for code in BLOCKS if code in map(block, RUN)]


def test_links_lead_to_files_and_headings():
    def anchors(path):
        headings = re.findall(r"^#+ (.*)", PAGES.get(path, ""), re.M)
        return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}

    links = [
        (path.name, file, (path.parent / file).resolve() if file else path, anchor)
        for path, text in PAGES.items()
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text)
    ]
    assert len(links) > 40
    assert [each for each in links if not each[2].exists() or (each[3] and each[3] not in anchors(each[2]))] == []


def test_the_tools_of_a_home_page(lab):
    lab.site["/"] = "<html lang=en><title>Home</title><a href=/invoice>Invoice</a>"
    lab.site["/invoice"] = Answer(b"%PDF-1.7", headers={"Content-Disposition": "attachment; filename=invoice.pdf"})
    test = load("def test_home_page")["test_home_page"]
    lab.record(test, call("downloadFile", selector="a"), DONE, timeout=5000)
    assert (lab.folder / "output" / "invoice.pdf").read_bytes() == b"%PDF-1.7"


def test_a_tool_of_ones_own(pytester, site, model):
    site["/products"] = "<table><thead><tr><th>Name<th>Price<tbody><tr><td>Fern<td>$9.50<tr><td>Ivy<td>$4.00</table>"
    pytester.mkdir("pageai_tools").joinpath("prices.py").write_text(block("def check_prices"), encoding="utf-8")
    pytester.makepyfile(test_prices=block("def test_prices"))
    fields = {"name": "text=Fern", "price": "text=$9.50"}
    model.script(call("readData", data={"each": "tbody tr >> nth=0", "item": fields}), DONE)
    model.script(call("check_prices", products="{products}"), DONE)
    pytester.runpytest_subprocess("--base-url", site.url).assert_outcomes(passed=1)
    assert not model.unused


def test_a_named_flow(lab):
    lab.site["/login"] = "<form method=post action=/in><input name=user aria-label=User><button>Go</button></form>"
    tests = load("def test_sign_in")
    steps = [call("inputText", selector="input", text="{user}"), call("click", selector="button")]
    lab.record(tests["test_sign_in"], steps, DONE, path="")
    lab.replay(tests["test_orders"], path="")
    assert [each.form for each in lab.site.writes] == [{"user": "bob"}]


def test_mail_and_tables(lab, tmp_path):
    def execute(statement, *values):
        with closing(sqlite3.connect(tmp_path / "app.db")) as connection, connection:
            connection.execute(statement, values)

    def form(field):
        return f"<form method=post action=/{field}><input name={field} aria-label={field}><button>Go</button></form>"

    def register(sent):
        execute("INSERT INTO users VALUES (?, 0)", sent.form["email"])
        mailpit.send(sent.form["email"], text="Your code is 481516")
        return form("code")

    def verify(sent):
        execute("UPDATE users SET verified = ?", sent.form["code"] == "481516")
        return "Welcome"

    execute("CREATE TABLE users (email, verified)")
    lab.site.pages |= {"/signup": form("email"), "POST /email": register, "POST /code": verify}
    go = call("click", selector="button")
    with services.mailpit() as mailpit:
        here = [("http://localhost:8025", mailpit.url), ("postgresql://localhost/app", f"sqlite:///{tmp_path}/app.db")]
        lab.record(
            load("def test_signup", replacing=here)["test_signup"],
            [call("inputRandomizedEmailAddress", selector="input", baseEmail="ada@example.test"), go],
            [call("waitForEmail"), call("inputText", selector="input", text="{waitForEmail.codes.0}"), go],
            DONE,
            path="",
            timeout=5000,
        )
    assert lab.site.writes[-1].form == {"code": "481516"}


def test_a_connector(lab):
    with services.http_server(lambda request: (200, {"state": "paid"}, {})) as shop, lab.run() as page:
        names = load("def test_order_is_paid", replacing=[("http://localhost:8000", shop.url)])
        names["test_order_is_paid"](page, "a-token")
    assert [(each.path, each.query) for each in shop.requests] == [("/api/orders/12", {"tenant": ["7"]})]


def test_spelled_out_steps(lab, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL")
    lab.site["/"] = SIGN_UP
    with lab.run() as page:
        exec(block('Type "Ada" into First name'), {"page": page})
    assert [each.form for each in lab.site.writes] == [{"first": "Ada", "plan": "2"}]


@pytest.mark.parametrize(
    ("arguments", "piece"),
    [(["show", "-k", "cancel my order"], "$ pageai show"), (["export", "test_replaying_in_ci.py"], "# Cancel my")],
)
def test_the_commands_print_what_the_manual_shows(pytester, capsys, arguments, piece):
    def words(text):
        return re.sub(r"examples/|[\s(),]", "", text).replace("customer", "page")

    shutil.copytree(ROOT / "examples", pytester.path, dirs_exist_ok=True)
    assert main(arguments) == 0
    (shown,) = (
        each for each in re.findall(r"^```\w+\n(.*?)^```", PAGES[ROOT / "docs/upkeep.md"], re.S | re.M) if piece in each
    )
    assert words(shown.partition("\n")[2]) in words(capsys.readouterr().out)
