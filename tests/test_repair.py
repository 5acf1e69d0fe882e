import pytest

from pytest_pageai import CheckFailed, ElementNotFound, PageAIError

from .support.lab import DONE
from .support.model_server import call
from .support.pages import team
from .support.site import Answer

GIVE_UP = call("markObjectiveNotCompletable", reason="It is not there")


def form(button="<button>Save</button>"):
    return f"""<h1>Note</h1><form method=post action=/notes><label>Title <input name=title></label>
        <button formaction=/drafts>Keep as draft</button>{button}</form>"""


def write(page):
    return page.ai("Store a note titled {title}", values={"title": "Milk"})


def click(text):
    return call("click", selector=f"text={text}")


TYPE = call("inputText", selector="input", text="Milk")


@pytest.fixture
def recorded(lab):
    lab.site["/"], lab.site["POST /notes"] = form(), "Stored well"
    check = call("assertPage", type="content", expected="well")
    lab.record(write, [TYPE, click("Save"), check], call("markObjectiveComplete", evidence="Stored"))
    lab.site.sent.clear()
    return lab.recorded


def test_a_model_takes_over_at_the_lost_step(lab, recorded):
    lab.site["/"] = form("<button>Publish</button>")
    with pytest.raises(ElementNotFound, match=r'(?s)Step: +2 of 3.*Nearest:.*"Publish".*\.json.*--pageai-mode=auto'):
        lab.replay(write, timeout=200)

    result = lab.record(write, TYPE, click("Keep as draft"), click("Publish"), DONE, timeout=300)

    assert "done already" in lab.told[0]
    assert "another element" in lab.told[1]
    assert (result.source, [each.path for each in lab.site.writes]) == ("repaired", ["/notes"])
    assert lab.test.logs[0].diff == ['- Click button "Save"', '+ Click button "Publish"']
    assert [step["tool"] for step in lab.steps] == ["inputText", "click", "assertPage"]
    assert lab.replay(write).source == "replay"


def test_a_repair_may_open_the_menu_that_the_element_moved_into(lab, recorded):
    lab.site["/"] = form("<details><summary>More</summary><button>Save</button></details>")
    assert lab.record(write, click("More"), click("Save"), DONE, timeout=300).source == "repaired"
    assert len(lab.replay(write).steps) == 4


@pytest.mark.parametrize(
    ("button", "answer", "replies", "cause"),
    [
        ("<button formaction=/other>Publish</button>", "", [click("Publish")], "effect that the recording does not"),
        ("<button type=button>Publish</button>", "", [click("Publish"), DONE], "did not reproduce"),
        ("<button>Publish</button>", Answer(status=500), [click("Publish")], "5xx"),
        ("<button>Publish</button>", "Stored badly", [click("Publish"), DONE], "does not show 'well'"),
        ("<button>Publish</button>", "All is well", [click("Publish"), DONE], "evidence"),
        ("<button>Delete workspace</button>", "", [click("Delete"), GIVE_UP], "cannot be completed"),
        ("", "", [DONE], "did not reproduce"),
    ],
)
def test_a_repair_that_does_not_do_what_was_recorded_fails_and_saves_nothing(
    lab, recorded, button, answer, replies, cause
):
    lab.site["/"], lab.site["POST /notes"] = form(button), answer
    with pytest.raises(PageAIError, match=cause):
        lab.record(write, *replies, timeout=300)
    assert lab.recorded == recorded
    assert "Delete" not in button or not lab.site.writes


def test_findings_about_the_app_are_never_repaired(lab, recorded):
    asked = len(lab.model.requests)
    cover = "<div style='position:fixed;inset:0'>Please wait</div>"
    for page, answer, error in [
        (form("<button disabled>Save</button>"), "", ElementNotFound),
        (form() + cover, "", ElementNotFound),
        (form(), Answer(status=500), CheckFailed),
        (form(), "Stored badly", CheckFailed),
    ]:
        lab.site["/"], lab.site["POST /notes"] = page, answer
        with pytest.raises(error):
            lab.record(write, timeout=300)
    assert (len(lab.model.requests), lab.recorded) == (asked, recorded)


def test_a_missing_row_is_a_finding_and_a_repair_stays_in_its_row(lab):
    def remove(page):
        return page.ai("Delete {name}", values={"name": "Carol"})

    def press(name, line):
        return lambda seen: call("click", selector=seen.ref("button", name, line=line))

    lab.site["/"] = team("Bob", "Carol")
    lab.record(remove, press("Delete", "Carol"), DONE)
    lab.site["/"] = team("Bob")
    with pytest.raises(ElementNotFound, match="Carol"):
        lab.record(remove, timeout=300)

    lab.site["/"] = team("Bob", "Carol").replace(">Delete<", ">Remove<")
    lab.site.sent.clear()
    lab.record(remove, press("Remove", "Bob"), press("Remove", "Carol"), DONE, timeout=300)
    assert [each.body for each in lab.site.writes] == ["Carol"]


def test_a_repair_cannot_tick_another_box_or_click_something_else_in_its_place(lab):
    def accept(page):
        return page.ai("Accept the terms")

    lab.site["/"] = "<main><label><input type=checkbox name=terms> I accept the terms</label></main>"
    lab.record(accept, call("click", selector="input"), DONE)
    lab.site["/"] = "<main><label><input type=checkbox name=offers> Send me offers</label></main>"
    replies = [call("click", selector="input"), call("click", selector="main"), DONE, GIVE_UP]
    with pytest.raises(PageAIError, match="cannot be completed"):
        lab.record(accept, *replies, timeout=300)
    assert ["same choice" in lab.told[0], "was a checkbox" in lab.told[1], "still to be done" in lab.told[2]] == [
        True
    ] * 3
