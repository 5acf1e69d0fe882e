"""The pointer and field tools on widgets, through `page.run`, in a recording and on replay."""

import time

import pytest
from playwright.sync_api import expect

from pytest_pageai import CheckFailed, PageAIError

from .support import widgets
from .support.lab import DONE
from .support.model_server import call
from .support.site import Answer, Site
from .support.widgets import batch, on


def drag(source, target):
    return lambda seen: call("dragAndDrop", selector=seen.ref(*source), target=seen.ref(*target))


# instruction: (page, the model's replies, what the page has got in the end)
FLOWS = {
    "Choose Niger": (
        widgets.CUSTOM_SELECT,
        [on("click", "combobox", "Country"), on("click", "option", "Niger")],
        "Niger",
    ),
    "Arrive on 2 June": (
        widgets.DATE_PICKER,
        [on("click", "textbox"), batch(*[on("click", "button", "Next")] * 3), on("click", "clickable", "2")],
        "2 June",
    ),
    "Go to Parma": (
        widgets.AUTOCOMPLETE,
        [on("inputText", "textbox", text="Par"), on("click", "option", "Parma")],
        "Parma",
    ),
    "Write a note, with one word in bold": (
        widgets.RICH_TEXT,
        [
            batch(
                on("inputText", "textbox", text="it fits (a+b)"),
                on("doubleClick", "textbox", selectText="it"),
                on("click", "button", "Bold"),
            )
        ],
        "<b>it</b> fits (a+b)",
    ),
    "Replace the script": (
        widgets.CODE_EDITOR,
        [on("inputText", "textbox", "Script", text="run(\n  1)")],
        "run(\n  1)",
    ),
    "Enter the code": (widgets.DIGIT_BOXES, [on("inputText", "textbox", "Digit 1", text="47-11")], "4711"),
    "Export as PDF": (
        widgets.HOVER_MENU,
        [on("hoverOverElement", "menuitem", "Export"), on("click", "menuitem", "As PDF")],
        "pdf",
    ),
    "Move Alpha to the end": (
        widgets.MOUSE_SORTED,
        [drag([None, "Alpha"], [None, "Gamma"])],
        ["Beta", "Gamma", "Alpha"],
    ),
    "Finish the card": (widgets.NATIVE_DRAG, [drag(["clickable", "Write tests"], ["shape"])], "Write tests"),
    "Open order 30": (
        widgets.VIRTUAL_LIST,
        [
            on("scrollPage", "area", "Orders", direction="DOWN", untilText="Order 30"),
            on("click", "button", "Open", line="Order 30"),
        ],
        30,
    ),
    "Rename the project": (
        widgets.MODAL,
        [on("click", "button", "Rename"), lambda seen: call("click", selector="dialog >> text=Save")],
        "dialog",
    ),
    "Click and then draw on the map": (
        widgets.CANVAS,
        [batch(on("click", "canvas", x=30, y=40), on("dragAndDrop", "canvas", x=10, y=20, dx=50))],
        [[30, 40], [30, 40], [10, 20], [60, 20]],
    ),
}


@pytest.mark.parametrize("instruction", FLOWS)
def test_a_widget_is_recorded_and_replayed(lab, instruction):
    lab.site["/"], replies, expected = FLOWS[instruction]

    def use(page):
        page.ai(instruction)
        return page.evaluate("got")

    assert lab.record(use, *replies, DONE) == expected
    assert lab.replay(use) == expected


# Notes those of a few marked points that the mouse passes over.
TRACED = f"""{widgets.CANVAS}<script>map.onmousedown = map.onmouseup = null;
const marks = new Set(["30,40", "10,10", "50,10", "50,50", "10,50"]);
map.onmousemove = ({{ offsetX, offsetY }}) => marks.delete([offsetX, offsetY].join()) && got.push([offsetX, offsetY])
</script>"""


@pytest.mark.parametrize(
    ("html", "tool", "arguments", "expected"),
    [
        (widgets.MASK, "inputText", {"selector": "#phone", "text": "5551234"}, "(555) 1234"),
        (widgets.TERMINAL, "inputText", {"selector": "#keys", "text": "ls -a"}, "$ ls -a"),
        (widgets.SLIDER, "inputText", {"selector": "#volume", "text": "40"}, 40),
        (widgets.SLIDER, "pressKey", {"selector": "#volume", "key": "left", "times": 2}, 0),
        (widgets.TOGGLE_BUTTON, "click", {"selector": "#gift"}, True),
        (widgets.CODE_EDITOR, "inputText", {"selector": "#editor", "text": "go(1)"}, "go(1)"),
        (widgets.EDITABLE_CODE, "inputText", {"selector": "pre", "text": "go("}, "go("),
        (TRACED, "hoverOverElement", {"selector": "#map", "x": 30, "y": 40}, [[30, 40]]),
        (
            TRACED,
            "dragAndDrop",
            {"selector": "#map", "x": 10, "y": 10, "via": [[40, 0], [40, 40]], "dy": 40},
            [[10, 10], [50, 10], [50, 50], [10, 50]],
        ),
    ],
    ids=["mask", "terminal", "slider", "keys", "toggle", "editor", "editable code", "point", "bend"],
)
def test_a_widget_is_used_directly(lab, html, tool, arguments, expected):
    lab.site["/"] = html
    with lab.run() as page:
        page.run(tool, arguments)
        assert page.evaluate("got") == expected


def test_an_icon_that_loads_a_picture_under_the_mouse_gets_its_click(lab):
    picture = Answer(
        '<svg xmlns="http://www.w3.org/2000/svg" width="16" height="16"/>', 200, {"Content-Type": "image/svg+xml"}
    )
    lab.site["/"], lab.site["*"] = widgets.ICONS, picture
    lab.site["/like-hover.svg"] = lambda sent: time.sleep(0.1) or picture
    with lab.run() as page:
        page.run("click", selector=".like")
        assert page.evaluate("got") == "like"


def test_scrolling_to_a_text_leaves_it_in_sight(lab):
    lab.site["/"] = "<div style='height:50px;overflow:auto'><p style='height:900px'>Terms<p id=end>Imprint</div>"
    with lab.run() as page:
        page.run("scrollPage", direction="DOWN", untilText="Imprint")
        expect(page.locator("#end")).to_be_in_viewport(timeout=500)


EVENTS = [
    *("change Ada 李", "chord", "change Red,Blue", "change true", "change cv.txt"),
    *("shift click", "right click", "dblclick Go", "scroll "),
]
# (tool, role and name in the view, selector, arguments)
EVERY_TOOL = [
    ("inputText", ("textbox", "Name"), "[name=who]", {"text": "Ada 李"}),
    ("pressKey", ("textbox", "Name"), "[name=who]", {"key": "ctrl+k"}),
    ("chooseSelectOption", ("listbox", "Colours"), "select", {"optionValues": ["Red", "Blue"]}),
    ("click", ("checkbox", "Gift"), "[type=checkbox]", {}),
    ("uploadFile", ("file", "Attach"), "[type=file]", {"files": ["{cv}"]}),
    ("click", ("button", "Go"), "button", {"modifiers": ["Shift"]}),
    ("click", ("button", "Go"), "button", {"button": "right"}),
    ("doubleClick", ("button", "Go"), "button", {}),
    ("scrollPage", ("area", "Terms"), ".terms", {"direction": "DOWN"}),
]


@pytest.mark.parametrize("place", ["shadow root", "cross-origin frame"])
def test_every_tool_reaches_into(lab, tmp_path, place):
    (cv := tmp_path / "cv.txt").write_text("CV")
    framed = place == "cross-origin frame"

    def heard_all(page):
        for _ in range(100):
            if (heard := {each.body for each in server.writes}) >= set(EVENTS):
                break
            page.wait_for_timeout(20)
        server.sent.clear()
        assert heard == set(EVENTS)

    def directly(page):
        for tool, _, selector, arguments in EVERY_TOOL:
            given = {"files": cv} if tool == "uploadFile" else arguments
            page.run(tool, given, selector={"element": [selector], "frame": "iframe" if framed else None})
        heard_all(page)

    def in_words(page):
        page.ai("Use every control, and attach {cv}", values={"cv": cv})
        heard_all(page)

    with Site({"/": widgets.IN_DOCUMENT}, host="localhost") as other:
        server = other if framed else lab.site
        lab.site["/"] = f"<iframe src={other.url} title=Form width=700></iframe>" if framed else widgets.IN_SHADOW
        with lab.run() as page:
            directly(page)
        lab.record(in_words, batch(*(on(tool, *named, **given) for tool, named, _, given in EVERY_TOOL)), DONE)
        lab.replay(in_words)


@pytest.mark.parametrize(("recorded_from", "wanted"), [("", True), ("checked", False)], ids=["tick", "clear"])
def test_a_box_is_left_as_recorded_whatever_it_starts_as(lab, recorded_from, wanted):
    def box(state):
        lab.site["/"] = f"<label><input type=checkbox {state}> News</label>"

    def change(page):
        page.ai("Change the news setting")
        return page.is_checked("input")

    box(recorded_from)
    assert lab.record(change, on("click", "checkbox"), DONE) is wanted
    box("checked" if wanted else "")
    assert lab.replay(change) is wanted
    box(f"{recorded_from} onclick='return false'")
    with pytest.raises(CheckFailed, match="did not leave the box"):
        lab.replay(change, timeout=300)


def test_a_model_uploads_only_what_the_test_gave_it(lab, tmp_path):
    given, private = tmp_path / "cv.txt", tmp_path / "private.txt"
    given.write_text("CV")
    private.write_text("not for the app")
    lab.site["/"] = """<button onclick="const input = document.createElement('input'); input.type = 'file';
      input.onchange = () => document.body.append(input.files[0].name); input.click()">Upload</button>"""

    def upload(page):
        page.ai("Upload {cv}", values={"cv": given})
        return page.inner_text("body")

    replies = [on("uploadFile", "button", files=[file]) for file in (str(private), "{cv}")]
    assert lab.record(upload, *replies, DONE) == "Uploadcv.txt"
    assert "was not passed in values=" in lab.told[0]
    assert lab.replay(upload) == "Uploadcv.txt"


def test_a_reference_does_not_pass_to_the_next_rows_button(lab):
    lab.site["/"] = """<ul id=list></ul><script>got = [];
    const draw = ([name, ...rest]) => {
      list.innerHTML = `<li>${name} <button>Delete</button>`;
      list.querySelector("button").onclick = () => { got.push(name); draw(rest); };
    };
    draw(["Carol", "Dave", "Erin"])</script>"""

    def delete(page):
        page.ai("Delete Carol")
        return page.evaluate("got")

    assert lab.record(delete, batch(*[on("click", "button", "Delete")] * 2), DONE) == ["Carol"]


REFUSALS = [
    ("inputText", {"selector": "#fixed", "text": "x"}, "read-only"),
    ("inputText", {"selector": "#short", "text": "abcdef"}, "did not take the text: it holds 'abc'"),
    ("inputText", {"selector": "#time", "text": "8:22 AM"}, "like this: 17:30"),
    ("inputText", {"selector": "#volume", "text": "35"}, "stops at 40"),
    ("inputText", {"selector": "#volume", "text": "90"}, "stops at 50"),
    ("inputText", {"selector": "#code input >> nth=0", "text": "12345"}, "4 boxes"),
    ("chooseSelectOption", {"selector": "#plan", "optionValues": "Pro"}, "not among the options: 'Pro plus'"),
    ("chooseSelectOption", {"selector": "#plan", "optionValues": "Old"}, "is disabled"),
    ("chooseSelectOption", {"selector": "#plan", "optionValues": ["Pro plus", "Free"]}, "one option only"),
    ("doubleClick", {"selector": "#twice", "selectText": "no"}, "2 times"),
    ("click", {"selector": "#map", "x": 250, "y": 10}, "200 by 100"),
    ("dragAndDrop", {"selector": "#map"}, "Give a target"),
    ("dragAndDrop", {"selector": "#map", "via": [[1, 2, 3]]}, "Each point"),
    ("inputText", {"selector": "#editor", "text": "older()"}, "did not take the text: it shows 'old"),
    ("scrollPage", {"direction": "DOWN", "untilText": "Imprint"}, "did not show"),
    ("pressKey", {"key": "Hyper+x"}, "Unknown key"),
]


def test_what_cannot_be_done_is_an_error_that_says_why(lab):
    lab.site["/"] = f"""<input id=fixed readonly><input id=short maxlength=3><input id=time type=time>
      <select id=plan><option>Pro plus<option>Free<option disabled>Old</select><p id=twice>no means no</p>
      {widgets.SLIDER}{widgets.DIGIT_BOXES}{widgets.CANVAS}{widgets.CODE_EDITOR}<script>keys.readOnly = true</script>"""
    with lab.run(timeout=600) as page:
        for tool, arguments, reason in REFUSALS:
            with pytest.raises(PageAIError, match=reason):
                page.run(tool, arguments)
