"""Each journey is recorded for real, exported, and run as plain Playwright on the same pages and on broken ones."""

import linecache
import re
import sys
from textwrap import dedent

import pytest
from playwright.sync_api import Error, expect

from pytest_pageai.export.exporter import export_files
from pytest_pageai.export.helpers import available
from pytest_pageai.export.plain.places import cells_under, css_text
from pytest_pageai.export.plain.texts import NUMBER, exact_text, like, visible_text
from pytest_pageai.recordings.stores import FileStore

from .support.lab import DONE, Lab
from .support.model_server import call
from .support.pages import HITS, SIGN_UP, fill_sign_up, team
from .support.site import Answer, redirect


class Journey:
    def __init__(self, lab, root):
        self.lab, self.site, self.root = lab, lab.site, root

    def record(self, source, *replies):
        """`source` defines `journey(page)`."""
        path = self.root / "test_it.py"
        path.write_text(dedent(source), encoding="utf-8")
        linecache.checkcache()
        result = self.lab.record(self._load(path.read_bytes(), path), *replies)
        (self.exported,) = export_files([path], self.root, FileStore(self.root))
        self.code = self.exported.content.decode()
        assert self.exported.left == []
        assert not re.search(r"pageai|\.ai\b", self.code)
        self.sent = [(each.path, each.body) for each in self.site.writes]
        return result

    def _load(self, source, path):
        names = {"__name__": __name__}
        exec(compile(source, path, "exec"), names)
        return names["journey"]

    def run(self, *arguments, actions=None, checks=None):
        """`actions` and `checks` are timeouts."""
        self.site.sent.clear()
        journey = self._load(self.exported.content, "exported.py")
        with self.lab.browser.new_context(base_url=self.site.url) as context:
            page = context.new_page()
            page.goto("/")
            if actions:
                context.set_default_timeout(actions)
            expect.set_options(timeout=checks)
            try:
                return journey(page, *arguments)
            finally:
                expect.set_options(timeout=None)

    def fails(self, cause, *arguments, **timeouts):
        """`cause` is in the error or in the line of the journey that raised it."""
        with pytest.raises((AssertionError, Error)) as caught:
            self.run(*arguments, **timeouts)
        line = next(each.lineno for each in caught.traceback if each.name == "journey")
        assert cause in f"{caught.value} {self.code.splitlines()[line]}"

    def does_the_same(self):
        result = self.run()
        assert [(each.path, each.body) for each in self.site.writes] == self.sent
        return result


@pytest.fixture
def journey(browser, site, model, tmp_path):
    (root := tmp_path / "project").mkdir()
    return Journey(Lab(browser, site, model, tmp_path, root), root)


def on(tool, selector, **params):
    return call(tool, selector=selector, **params)


def test_a_form_keeps_its_values_its_memory_and_its_effects(journey):
    journey.site["/"] = SIGN_UP
    journey.site["POST /accounts"] = redirect("/welcome")
    journey.site["/welcome"] = lambda sent: "<h1>Welcome aboard</h1><p>" + journey.site.writes[-1].form["email"]
    journey.record(
        """
        def journey(page, names=["Ada"]):
            done = page.ai(
                "Sign up as {name} with a random email and the password {password} on the Pro plan",
                values={"name": names.pop()},
                secrets={"password": "correct horse 9"},
            )
            page.ai.expect("the page shows {email}")
            return done.memory["email"]
        """,
        fill_sign_up,
        call("markObjectiveComplete", evidence="Welcome aboard"),
        call("assertPageText", text="{email}"),
        DONE,
    )
    assert '.get_by_role("checkbox", name="I accept the terms", exact=True).check()' in journey.code

    email = journey.run(["not this", 'O\'Brien "{password}" 李'])

    assert re.fullmatch(r"qa\+\w{10}@example.com", email)
    assert journey.site.writes[0].form == {
        "first": 'O\'Brien "{password}" 李',
        "last": "Lovelace",
        "email": email,
        "password": "correct horse 9",
        "plan": "2",
        "terms": "on",
    }
    journey.site["/welcome"] = Answer("<h1>Welcome aboard</h1>", 500)
    journey.fails("/welcome answered 500", ["Ada"])
    journey.site["POST /accounts"] = Answer("Oops", 500)
    journey.fails("POST /accounts answered [500]", ["Ada"])


DELETE = """
    def journey(page, name="Carol"):
        page.ai("Delete {name}", values={"name": name})
"""


def test_a_call_that_says_it_follows_the_value_of_the_call_before(journey):
    journey.site["/"] = team("Bob", "Carol", "Dan")
    journey.record(
        """
        def journey(page, name="Carol"):
            page.ai.expect("{name} is listed", values={"name": name})
            page.ai("Delete that member")
        """,
        [call("assertPageText", text="{name}"), DONE],
        on("click", "[data-hit=Carol]"),
        DONE,
    )
    journey.run("Dan")
    assert [each.body for each in journey.site.writes] == ["Dan"]


def cards(*names):
    items = (f"<div class=card><b>{name}</b> <button data-hit='{name}'>Delete</button></div>" for name in names)
    return f"<h1>Team</h1><div>{''.join(items)}</div>{HITS}"


def bullets(*names):
    return "<ul>" + "".join(f"<li>{name} <button data-hit='{name}'>Delete</button>" for name in names) + f"</ul>{HITS}"


@pytest.mark.parametrize("layout", [team, cards, bullets])
def test_a_row_follows_its_value_and_no_lookalike_stands_in(journey, layout):
    journey.site["/"] = layout("Bob", "Carol", "Carol Ann")
    journey.record(DELETE, on("click", "[data-hit=Carol]"), DONE)
    journey.run("Bob")
    assert [each.body for each in journey.site.writes] == ["Bob"]

    journey.site["/"] = layout("Carol Ann").replace("Member", "Carol")
    journey.fails("waiting for", actions=500)
    assert journey.site.writes == []


def test_sections_dialogs_frames_icons_and_loose_labels_scope_an_element(journey):
    journey.site["/inner"] = f"<button data-hit=framed>Pay</button><p>Inside the frame{HITS}"
    journey.site["/"] = f"""<h1>Settings</h1>
        <h2>Billing</h2><p><button data-hit=billing>Save</button>
        <h2>Shipping</h2><p><button data-hit=shipping>Save</button>
        <p><button data-hit=pen><i class=icon-pen></i></button> <button data-hit=bin><i class=icon-bin></i></button>
        <div>Nickname <input oninput="document.title = value"></div><div>Motto <input></div>
        <iframe title=Other srcdoc="<button>Pay</button>"></iframe><iframe title=Payment src=/inner></iframe>
        <button data-hit=outside>Yes</button>
        <div role=alertdialog><h2>Leave now</h2><button data-hit=dialog>Yes</button></div>{HITS}"""
    journey.record(
        """
        def journey(page):
            page.ai("Save Shipping, press the bin, enter a nickname, pay and confirm")
        """,
        lambda seen: [
            on("click", "[data-hit=shipping]"),
            on("click", "[data-hit=bin]"),
            on("inputText", "[oninput]", text="Lovely"),
            on("click", {"element": ["button"], "frame": "[title=Payment]"}),
            on("click", "[data-hit=dialog]"),
            call("assertPage", type="title", expected="Lovely"),
            call("assertPageText", text="Inside the frame"),
        ],
        DONE,
    )
    journey.does_the_same()
    assert [body for _, body in journey.sent] == ["shipping", "bin", "framed", "dialog"]


def test_native_dialogs_are_answered_only_if_they_say_the_same(journey):
    def asking(question):
        script = f"confirm('{question}') && fetch('/rename', {{method: 'POST', body: prompt('New name')}})"
        return f'<button onclick="{script}">Rename</button>'

    journey.site["/"] = asking("Rename order 70012?")
    journey.record(
        'def journey(page):\n    page.ai("Rename it to {name}", values={"name": "Fern"})',
        on("click", "button"),
        call("handleBrowserDialog", text=""),
        call("handleBrowserDialog", text="{name}"),
        DONE,
    )
    journey.site["/"] = asking("Rename order 81?")
    journey.does_the_same()
    assert journey.sent == [("/rename", "Fern")]
    journey.site["/"] = asking("Delete everything?")
    journey.fails("Locator.click: Timeout", actions=1000)
    assert journey.site.writes == []


def test_tabs_downloads_uploads_and_dates(journey, tmp_path):
    (upload := tmp_path / "notes.txt").write_text("hello")
    journey.site["/"] = "<a href=/help target=_blank>Help</a> <a href=/file>Download</a>"
    journey.site["/file"] = Answer("a,b", headers={"Content-Disposition": "attachment; filename=all.CSV"})
    journey.site["/help"] = (
        "<h1>Help</h1><label>Day <input id=day></label><label>Notes <input type=file hidden></label>"
    )
    source = f"""
        def journey(page):
            done = page.ai("Download, open help, enter tomorrow, attach {{file}}", values={{"file": {str(upload)!r}}})
            return done.page.url, done.page.input_value("#day"), done.page.input_value("[type=file]")
    """
    recorded = journey.record(
        source,
        on("click", "text=Download"),
        on("click", "text=Help"),
        call("changeWebBrowserTab", tabUrl="/help"),
        [on("inputText", "#day", text="{today+1:%-d.%m.%Y}"), on("uploadFile", "[type=file]", files=["{file}"])],
        DONE,
    )
    assert journey.run() == recorded
    journey.site["/file"] = Answer("Oops", headers={"Content-Disposition": "attachment; filename=error.html"})
    journey.fails('endswith(".csv")')


def test_an_optional_step_may_be_absent_and_a_dead_button_fails(journey):
    banner = "<div style='position:fixed;inset:0'>We use cookies <button onclick=parentNode.remove()>OK</button></div>"
    menu = "<button onclick='nextSibling.hidden = false'>Menu</button><p hidden>Items</p>"
    journey.site["/"] = menu + banner
    journey.record(
        'def journey(page):\n    page.ai("Open the menu", timeout=1000)\n    return page.is_visible("text=Items")',
        on("click", "text=OK", optional=True),
        on("click", "text=Menu"),
        DONE,
    )
    assert journey.run()
    journey.site["/"] = menu
    assert journey.run()
    journey.site["/"] = "<button>Menu</button>"
    journey.fails("the page did not change")


ORDER = """<title>Order 5</title><h1>Your order</h1><p>Total: $42</p><p><span id=state>Paid</span></p>
<ul id=lines><li>Aloe<li>Fern</ul><button disabled>Pay</button><a href=/terms aria-current=page>Terms</a>
<label>Plan <select><option>Free<option selected>Pro</select></label>"""


def test_every_check_fails_where_replay_would(journey):
    journey.site["/"] = ORDER
    journey.record(
        'def journey(page):\n    page.ai.expect("the order is as it should be")',
        [
            call("assertPageText", text="$42"),
            on("assertElement", "#state", text="Paid"),
            on("assertElement", "#lines", order=["Aloe", "Fern"]),
            on("assertElement", "li", count=2),
            on("assertElement", "button", state="disabled"),
            on("assertElement", "a", attribute="href", value="/terms", state="selected"),
            on("assertElement", "select", value="Pro"),
            call("assertPage", type="title", expected="Order 5"),
            call("assertPageText", text="Refund", shouldExist=False),
        ],
        DONE,
    )
    journey.run()
    for old, new, cause in [
        ("$42", "$42.50", '"$42"'),
        ("Total: $42", "Total: <b hidden>$42</b>", '"$42"'),
        ("Paid", "Not Paid", 'only("Paid")'),
        ("<li>Aloe<li>Fern", "<li>Fern<li>Aloe", "in_order"),
        ("<li>Fern", "<li>Fern<li>Ivy", "to_have_count(2)"),
        (" selected", "", "chosen_option"),
        ("<ul", "<iframe srcdoc=Refund></iframe><ul", '"Refund"'),
    ]:
        journey.site["/"] = ORDER.replace(old, new)
        journey.fails(cause, checks=400)


def test_extract_locate_and_run_give_the_same_values(journey):
    def orders(*rows):
        cells = "".join(f"<tr><td>{name}<td>{total}" for name, total in rows)
        head = "<thead><tr><th>Plant<th>Total<tbody>"
        return f"<p>Code <b id=code style=text-transform:uppercase>x7</b><table>{head}{cells}</table><input id=copy>"

    journey.site["/"] = orders(("Aloe", "$1,299.00"), ("Fern", "$5.50"))
    item = {"plant": "td >> nth=0", "total": "td >> nth=1"}
    recorded = journey.record(
        """
        from pydantic import BaseModel

        class Line(BaseModel):
            plant: str
            total: float

        def journey(page):
            lines = page.ai.extract("all lines", list[Line])
            page.run("remember_page_text", selector="#code", name="code")
            page.run("inputText", {"selector": page.ai.locate("the field"), "text": "{code} {other}"})
            return [dict(line) for line in lines], page.input_value("#copy")
        """,
        call("readData", data={"each": "tbody tr >> nth=0", "item": item}),
        DONE,
        on("pickElement", "#copy"),
    )
    assert (
        journey.run() == recorded == ([{"plant": "Aloe", "total": 1299}, {"plant": "Fern", "total": 5.5}], "x7 {other}")
    )
    journey.site["/"] = orders(("Ivy", "-$3"))
    assert journey.run()[0] == [{"plant": "Ivy", "total": -3}]


def test_any_text_stays_text_in_a_selector(browser):
    with browser.new_page() as page:
        for text in ["a/b >> c", 'it\'\'s ""x"" `', "\\\\' \\d (.*) [", "李 😀 {x} $&"]:
            find_by(page, text)


def find_by(page, text):
    page.set_content("<table><tr><th>x<th><tr><td>x<td>cell</table><button></button><li> <button>x</button>")
    page.evaluate(
        """text => {
          document.querySelector("th + th").textContent = text;
          Object.assign(document.querySelector("button"), {textContent: text + " 12", name: text});
          document.querySelector("li").prepend(text);
        }""",
        text,
    )
    assert page.get_by_role("button", name=like(text, " ", NUMBER)).visible.count() == 1
    assert page.locator(f"[name={css_text(text)}]").count() == 1
    assert visible_text(page, text).count() == 1
    assert exact_text(page.locator("li"), text).count() == 1
    assert cells_under(page, text).all_inner_texts() == ["cell"]


def test_no_helper_needs_this_package():
    modules = {
        getattr(each, "module", "").partition(".")[0] or name
        for name, each in available().items()
        if hasattr(each, "module")
    }
    assert modules - set(sys.stdlib_module_names) == {"playwright", "pydantic", "pytest"}
