import pytest

from pytest_pageai import ToolError
from tests.support.lab import DONE
from tests.support.model_server import call


def test_history_and_reloading_work_directly_in_a_flow_and_on_replay(lab):
    moves = [("goToWebpage", {"url": "/b"})]
    moves += [*(("goForwardOrBack", {"direction": way}) for way in ("BACK", "FORWARD")), ("reloadPage", {})]

    def wander(page):
        page.ai("Open b, go back and forward, and reload", allowed_tools=[tool for tool, _ in moves])

    def visited():
        return [each.path for each in lab.site.sent if each.path in ("/", "/b")]

    lab.site["*"] = "<h1>Page</h1>"
    with lab.run() as page:
        urls = [page.run(tool, params) for tool, params in moves]
        assert urls == [lab.site.url + path for path in ("/b", "/", "/b", "/b")]
        with pytest.raises(ToolError, match="no page to go forward to"):
            page.run("goForwardOrBack", direction="FORWARD")
    lab.record(wander, *(call(tool, **params) for tool, params in moves), DONE)
    lab.replay(wander)
    assert visited() == ["/", "/b", "/", "/b", "/b"]


def test_giving_up_raises_with_the_reason_under_any_of_its_names(show):
    page = show("Hello")
    for name in ("reason", "rationale", "summary"):
        with pytest.raises(ToolError, match="cannot be completed: sold out"):
            page.run("markObjectiveNotCompletable", {name: "sold out"})
