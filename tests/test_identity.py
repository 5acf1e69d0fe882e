"""Replay acts on the recorded element, or on none."""

import time

import pytest

from pytest_pageai import ElementNotFound
from pytest_pageai.browser import finder

from .support.identity_cases import IT, NO, SAVE, STORIES, profile, table
from .support.lab import DONE
from .support.model_server import call
from .support.pages import HITS
from .support.site import Site

CLICK = call("click", selector="[data-hit=it]")


@pytest.fixture
def brief_rest(monkeypatch):
    monkeypatch.setattr(finder, "DRIFT_REST_SECONDS", 0.01)


def act(page, instruction="Save the profile", **options):
    return page.ai(instruction, **options)


def pressed(lab, page, html, instruction="Save the profile", *, findable=True, **options):
    """What a replay pressed on this page."""
    lab.site["/"] = html + HITS
    lab.site.sent.clear()
    page.goto("/")
    try:
        act(page, instruction, timeout=5000 if findable else 50, **options)
    except ElementNotFound:
        return [each.body for each in lab.site.writes] or "refused"
    return [each.body for each in lab.site.writes]


@pytest.mark.parametrize("story", STORIES.values(), ids=STORIES)
def test_the_right_element_or_none(lab, brief_rest, story):
    lab.site["/"] = story.page + HITS
    lab.record(lambda page: act(page, story.instruction, values=story.values), CLICK, DONE)

    with lab.run("replay", path=None) as page:
        assert pressed(lab, page, story.page, story.instruction, values=story.values) == ["it"]
        assert lab.drift == []
        values = story.later_values or story.values
        outcomes = {
            change: pressed(lab, page, html, story.instruction, findable=IT in html, values=values)
            for change, html in story.changes.items()
        }

    assert outcomes == {change: ["it"] if IT in html else "refused" for change, html in story.changes.items()}


def test_frames_of_another_origin_are_told_apart(lab, brief_rest):
    with Site({"/card": f"<button {IT}>Pay</button>{HITS}", "/gift": f"<button {NO}>Pay</button>{HITS}"}) as other:
        card, gift = (f"<iframe src='{other.url}/{name}'></iframe>" for name in ("card", "gift"))
        lab.site["/"] = card + gift
        click = call("click", selector={"element": ["button"], "frame": "[src$=card]"})
        lab.record(act, click, DONE)

        with lab.run("replay", path=None) as page:
            pressed(lab, page, f"<div>{gift}</div><div>{card}</div>")
            assert pressed(lab, page, gift, findable=False) == "refused"
        assert [each.body for each in other.writes] == ["it", "it"]


@pytest.fixture
def recorded_save(lab):
    lab.site["/"] = profile(SAVE) + HITS
    lab.record(act, CLICK, DONE)


def late(html):
    return (
        "<script>fetch('/slow').then((answer) => answer.text())"
        f".then(() => document.forms[0].insertAdjacentHTML('beforeend', `{html}`))</script>"
    )


def test_a_lookalike_does_not_win_while_the_real_one_is_late(lab, recorded_save):
    lab.site["/slow"] = lambda _: time.sleep(1.5) or "here"
    html = profile(f"<a href=# {NO}>save</a>") + late(SAVE)
    with lab.run("replay", path=None) as page:
        assert pressed(lab, page, profile(SAVE)) == ["it"]
        assert pressed(lab, page, html) == ["it"]
        assert pressed(lab, page, html, findable=False) == "refused"


def test_strict_refuses_drift_and_update_writes_it_down(lab, brief_rest, recorded_save):
    before = lab.recorded
    lab.site["/"] = profile(f"<a href=# {IT}>SAVE</a>") + HITS

    with pytest.raises(ElementNotFound, match="the button is now a link"):
        lab.replay(act, strict=True)
    assert lab.site.writes == []

    lab.replay(act)
    assert "'Save' now reads 'SAVE'" in lab.drift
    assert lab.recorded == before

    with lab.run(update=True) as page:
        act(page)
    lab.replay(act, strict=True)
    assert [each.body for each in lab.site.writes] == ["it"]


@pytest.mark.parametrize("changed", [table("Bob"), table("Bob", boss="Carol")], ids=["gone", "named elsewhere"])
def test_a_missing_row_is_a_finding_and_no_model_is_asked(lab, changed):
    lab.site["/"] = table("Bob", "*Carol") + HITS
    lab.record(lambda page: act(page, "Delete Carol"), CLICK, DONE)
    asked = len(lab.model.requests)
    lab.site["/"] = changed + HITS

    with pytest.raises(ElementNotFound, match=r"(?s)gone.*Carol.*beside \"Bob\""), lab.run(timeout=50) as page:
        act(page, "Delete Carol")
    assert len(lab.model.requests) == asked


def test_figures_before_a_sentence_are_not_its_label(lab, brief_rest):
    def read(page):
        return act(page, "Remember the total").memory["total"]

    lab.site["/"] = "<dl><dt>Users<dd>1,204<dt>Revenue<dd>$12.50</dl><p>Showing 10 of 57 results</p>"
    lab.record(read, call("rememberPageText", selector="p", name="total"), DONE)
    lab.site["/"] = "<dl><dt>Users<dd>none</dl><p>Showing 3 of 3 results</p>"

    with lab.run("replay") as page:
        assert read(page) == "Showing 3 of 3 results"
