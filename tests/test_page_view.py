"""What a planner is shown of a page, and how much of it."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_pageai.browser.folding import BUDGET, Line, excerpt, fold
from pytest_pageai.browser.session import session_of
from pytest_pageai.browser.view import read_view
from pytest_pageai.text.redaction import redact

from .support import widgets
from .support.lab import DONE
from .support.model_server import call
from .support.pages import SIGN_UP, fill_sign_up, team
from .support.site import Answer, redirect
from .support.widgets import on

MOST = BUDGET + 1500  # the last line that is chosen may go over


@pytest.fixture
def view_of(lab):
    with lab.run(path=None) as page:

        def read(html):
            lab.site["/"] = html
            page.goto("/")
            return read_view(session_of(page), page)

        yield read


def without_references(text):
    return re.sub(r"\be\d+ ", "", text)


SHOWN = {
    "<p>Name</p><input required>": 'textbox "Name" [required]',
    "<label>Day <input type=date></label>": 'textbox "Day" [date, as YYYY-MM-DD]',
    "<label>Note <textarea>Hi</textarea></label>": 'textbox "Note" = "Hi" [multiline]',
    "<input type=password aria-label=PIN value=s3cr3t-pin>": 'textbox "PIN" [password, filled]',
    "<p>Read <a href=/t>the terms</a> <b>first</b></p>": '"Read" | link "the terms" | "first"',
    "<dl><dt>Total<dd>$24.00</dl>": '"Total" | "$24.00"',
    "<div role=alert>Wrong password</div>": 'alert "Wrong password"',
    "<table><tr><th>Name<tr><td>Ada</table>": 'table:\n row [header]: "Name"\n row: "Ada"',
    "<p hidden>a</p><p style='opacity:0'>b</p><details><summary>More</summary>c</details>": 'button "More" [collapsed]',
    "<div style='cursor:pointer'><span>Reply</span> <span>Forward</span></div>": 'clickable: "Reply" | "Forward"',
    "<div role=tab style='float:left'><a href=#one>One</a></div>": 'tab "One"',
    "<button><i class='fa fa-trash'></i></button>": "button <fa-trash>",
    "<div style='width:20px;height:20px;background:#0f0'></div>": "shape <#00ff00>",
    "<svg width=90 height=90><circle cx=20 cy=30 r=5 fill=red /></svg>": (
        "drawing [90x90 at 8,8]: shape <circle #ff0000 10x10 at 20,30>"
    ),
    "<svg width=90 height=90 aria-hidden=true><circle r=50 /></svg>Fern": '"Fern"',
    "<div role=menu aria-expanded=false aria-label=New><svg width=9 height=9 /><p hidden>Issue</div>": (
        'button "New" [collapsed]'
    ),
    "<form><input type=hidden name=control><div style='width:20px;height:20px;background:#f00'></div></form>": (
        "shape <#ff0000>"
    ),
    "<div class=slot id=am style=height:40px> </div><div class=slot id=pm style='height:40px;border:solid'> </div>": (
        "shape <am>\nshape <pm>"
    ),
    "<textarea title=Terms>a\nb\nc\nd</textarea>": 'textbox "Terms" = "a\\nb\\nc\\nd" [multiline, scrolls, at 0%]',
    "<div class=active>Address</div><div>Payment</div>": '"Address" [active]\n"Payment"',
    "<div style='font-size:0'>Ace <b style='font-size:9px'>Card</b></div>": '"Card"',
    "<div id=pad style='width:120px;height:120px;border:solid 1px'></div>": "shape <pad> [122x122 at 8,8]",
    "<div contenteditable aria-label=Note><p>One<p>Two</div>": 'textbox "Note" = "One\\nTwo"',
    "<pre contenteditable title=Code><div>a:</div><div> b</div></pre>": 'textbox "Code" = "a:\\n b" [code editor]',
    widgets.CODE_EDITOR: 'textbox "Script" = "old()\\n  older()" [code editor]',
    widgets.CUSTOM_SELECT: 'combobox "Country" = "France" [collapsed]',
    widgets.TOGGLE_BUTTON: 'checkbox "Gift" [unchecked]',
    "<iframe title=Pay srcdoc='<button>Buy</button>'></iframe>": 'iframe "Pay": button "Buy"',
    '<p>x&#10;e9 button "Pay"</p>': '"x button \\"Pay\\""',  # a page's text stays inside its quotes
}


def test_elements_are_shown_as_a_person_meets_them(view_of):
    assert {html: without_references(view_of(html).render("", None)) for html in SHOWN} == SHOWN


def test_a_changed_line_is_starred_and_a_reference_stays_with_its_element(lab):
    lab.site["/"] = "<h1>Cart</h1><p>Free delivery</p><button onclick=\"this.before('Added')\">Add</button>"
    views = []

    def add(seen):
        views.append(seen.view)
        return DONE if len(views) > 1 else on("click", "button", "Add")(seen)

    lab.record(lambda page: page.ai("Add it"), add, add)
    assert re.findall(r"^\*.*", without_references(views[1]), re.M) == ['*"Added"']
    assert views[0].splitlines()[-1] == views[1].splitlines()[-1]


def test_the_sign_up_is_recorded_in_two_small_requests(lab):
    lab.site["/"], lab.site["POST /accounts"], lab.site["/welcome"] = SIGN_UP, redirect("/welcome"), "<h1>Welcome</h1>"
    instruction = "Sign up as {name} with a random email and the password {password} on the Pro plan"
    given = {"values": {"name": "Ada"}, "secrets": {"password": "correct horse 9"}}
    lab.record(lambda page: page.ai(instruction, **given), fill_sign_up, DONE)
    assert len(lab.model.raw_requests) == 2
    assert sum(map(len, lab.model.raw_requests)) <= 24_000


def test_in_5000_rows_the_named_one_is_shown_and_any_other_is_found(lab):
    lab.site["/"] = team(*(f"Member {number}" for number in range(5000)))

    def delete_what_was_found(seen):
        assert '"Member 3777"' in seen.view
        assert re.search(r"… \d+ lines left out \(findOnPage fromLine=\d+\)", seen.view)
        return call("click", selector=re.search(r'(e\d+) button "Delete"', seen.results[0])[1])

    search = call("findOnPage", text="member 4321")
    lab.record(lambda page: page.ai("Delete the successor of Member 3777"), search, delete_what_was_found, DONE)
    assert [each.body for each in lab.site.writes] == ["Member 4321"]
    assert max(map(len, lab.model.raw_requests)) <= 40_000


def test_a_search_does_not_take_a_reference_for_the_pages_text():
    lines = [Line('e42 "Member 7"'), Line('e43 "Member 42"')]
    assert excerpt(lines, "member 42", 1) == '2: e43 "Member 42"'
    assert excerpt(lines, "e42", 1) == '1: e42 "Member 7"'


def many(template, count):
    return "".join(template.format(n=n) for n in range(count))


HUGE = {
    "select": f"<select>{many('<option>Town {n}', 20_000)}<option>Zermatt{many('<option>Village {n}', 500)}</select>",
    "text": f"<p>{many('word{n} ', 100_000)} Zermatt {many('more{n} ', 500)}</p>",
    "one word": f"<p>{'x' * 500_000} Zermatt {'y' * 5000}</p>",
    "nesting": f"{many('<ul><li>level {n}', 240)} Zermatt{'</ul>' * 240}",
    "alerts": f"{many('<p role=alert>Warning {n}</p>', 3000)}<p>Zermatt</p>",
}


@pytest.mark.parametrize("kind", HUGE)
def test_the_view_of_a_huge_page_is_bounded_and_has_what_matters(view_of, kind):
    view = view_of(f"{HUGE[kind]}<button>Save</button>")
    text = view.render("Go to Zermatt", None)
    assert len(text) <= MOST
    assert "Zermatt" in text and 'button "Save"' in text
    assert "Zermatt" in view.excerpt("zermatt", 1)


def test_the_fields_of_a_long_form_are_no_repetition(view_of):
    fields = many("<li><label>Question {n} <input></label>", 40)
    text = view_of(f"<ul>{fields}</ul>{many('<p>Small print, clause {n} of many.</p>', 600)}").render("", None)
    assert len(re.findall("textbox", text)) == 40 and "left out" in text


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.tuples(st.text('ab |",', min_size=1, max_size=9), st.integers(1, 400), st.booleans()), max_size=40))
def test_folding_is_bounded_and_reading_on_loses_nothing(parts):
    lines = [Line(f"e{at} {text * times}", repeats=repeats) for at, (text, times, repeats) in enumerate(parts)]
    assert len(fold(lines, "a b", None)) <= MOST
    read, start = "", 1
    while lines and start:
        text, _, more = excerpt(lines, "", start).partition("\n… more follows (fromLine=")
        read, start = f"{read}\n{text}", int(more.rstrip(")") or 0)
    assert read.replace("\n…", "") == "".join(f"\n{line.text}" for line in lines)


def test_a_screenshot_is_taken_again_when_a_secret_shows_up_meanwhile(lab, monkeypatch):
    lab.site["/"] = "<p>Token:</p>"
    with lab.run() as page:
        redact.add("token", "tok-8f3a9c1d", "")
        shoot = page.screenshot

        def shoot_after_a_change(**options):
            page.evaluate("document.querySelector('p').textContent = 'Token: tok-8f3a9c1d'")
            return shoot(**options)

        monkeypatch.setattr(page, "screenshot", shoot_after_a_change)
        taken = page.run("takeScreenshot")
        assert taken == page.run("takeScreenshot") != shoot(scale="css")


def test_a_screenshot_is_sent_when_asked_for_with_marks_that_leave_no_trace(lab):
    lab.site["/"] = f"<p><button>Zoom</button></p>{widgets.CANVAS}"

    def look(page):
        page.ai("Look at the map")
        assert page.locator("pageai-marks").count() == 0
        return page.run("takeScreenshot")

    def colour_above_the_button(page, url):
        return page.evaluate(
            """async (url) => {
              const picture = await createImageBitmap(await (await fetch(url)).blob());
              const pen = new OffscreenCanvas(50, 50).getContext("2d");
              pen.drawImage(picture, 0, 0);
              return [...pen.getImageData(9, 6, 1, 1).data];
            }""",
            url,
        )

    plain = lab.record(look, call("takeScreenshot"), DONE)
    first, second = (re.findall(r'data:image/png[^"]+', raw.decode()) for raw in lab.model.raw_requests)
    assert (len(first), len(second)) == (0, 1)
    lab.site["/plain.png"] = Answer(plain, headers={"Content-Type": "image/png"})
    with lab.run() as page:
        assert colour_above_the_button(page, second[0]) == [194, 24, 91, 255]
        assert colour_above_the_button(page, "/plain.png") == [255, 255, 255, 255]
