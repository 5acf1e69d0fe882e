import pytest

from pytest_pageai import CheckFailed, ToolError

from .support.lab import DONE
from .support.model_server import call

CLICK = call("click", selector="button")


def asking(question):
    return f"""<button onclick='fetch("/answer", {{method: "POST", body: String({question})}})'>Go</button>"""


def go(page, name="Carol"):
    return page.ai("Delete {name}", values={"name": name})


def test_the_model_sees_a_dialog_first_and_replay_answers_only_that_dialog(lab):
    lab.site["/"] = asking('confirm("Delete Carol?")')
    accept = call("handleBrowserDialog", text="")
    lab.record(go, [CLICK, accept], lambda seen: '"Delete Carol?"' in seen.view and accept, DONE)
    assert lab.told[1] == "Not run: a dialog opened."

    lab.site["/"] = asking('confirm("Delete Bob?")')
    lab.replay(lambda page: go(page, "Bob"))
    assert [each.body for each in lab.site.writes] == ["true"]

    lab.site["/"] = asking('confirm("Delete everything?")')
    with pytest.raises(CheckFailed, match="Delete everything"):
        lab.replay(go)
    assert "true" not in [each.body for each in lab.site.writes]

    lab.site["/"] = asking("true")
    with pytest.raises(CheckFailed, match="did not open"):
        lab.replay(go, timeout=300)


def test_dialogs_in_a_row_and_after_a_delay(lab):
    lab.site["/"] = """<button onclick='setTimeout(() => fetch("/answer", {method: "POST", body:
        [prompt("Name?"), confirm("Sure?")]}), 60)'>Go</button>"""
    lab.record(go, CLICK, call("handleBrowserDialog", text="{name}"), call("handleBrowserDialog"), DONE)
    lab.replay(lambda page: go(page, "Bob"))
    assert [each.body for each in lab.site.writes] == ["Bob,false"]


def test_a_flow_cannot_end_or_act_behind_a_dialog(lab):
    lab.site["/"] = asking('alert("Careful")')
    lab.record(go, CLICK, DONE, CLICK, call("handleBrowserDialog", text=""), DONE)
    assert all("dialog is open" in result for result in lab.told[1:3])


def test_a_dialog_that_was_not_recorded_fails_the_replay(lab):
    lab.site["/"] = asking("1")
    lab.record(go, CLICK, DONE)
    lab.site["/"] = asking('alert("Out of stock")')
    with pytest.raises(CheckFailed, match="Out of stock"):
        lab.replay(go)


def test_page_run_answers_before_or_after_and_never_leaves_the_page_blocked(lab):
    lab.site["/"] = """<button onclick='log.append(prompt("Name?") + " ")'>Go</button><p id=log></p>"""
    with lab.run() as page:
        page.run("handleBrowserDialog", text="armed")
        page.run("click", selector="button")
        page.run("click", selector="button")
        with pytest.raises(ToolError, match="dialog is open"):
            page.run("click", selector="button")
        assert page.run("handleBrowserDialog", text="after") == "Name?"
        page.run("click", selector="button")
        assert page.evaluate("1") == 1
        page.click("button")
        page.on("dialog", lambda dialog: dialog.accept("own"))
        page.run("click", selector="button")
        page.run("assertPage", type="content", expected="armed after null null own")


def test_a_prompt_before_leaving(lab):
    lab.site["/"] = "<a href=/next>Leave</a><script>onbeforeunload = (event) => event.preventDefault()</script>"
    lab.site["/next"] = "Next"
    lab.record(go, call("click", selector="a"), call("handleBrowserDialog", text=""), DONE)
    assert lab.replay(go).page.url.endswith("/next")
