"""Which recording a call gets, and when it is written."""

import json

import pytest

from pytest_pageai import RecordingError, RecordingMissing

from .support.lab import DONE
from .support.model_server import call
from .support.pages import HITS

BUTTONS = f"<h1>Panel</h1><button data-hit=a>A</button><button data-hit=b>B</button><button data-hit=c>C</button>{HITS}"


def press(name):
    return [call("click", selector=f"button:text-is('{name}')"), DONE]


def once(page):
    return page.ai("Press it")


def hits(lab):
    return [each.body for each in lab.site.writes]


@pytest.fixture(autouse=True)
def pages(site):
    site["*"] = BUTTONS


def test_the_same_words_at_two_places_are_two_calls_also_when_only_one_runs(lab):
    def twice(page, first=True):
        if first:
            page.ai("Press the next one")
        page.ai("Press the next one")

    lab.record(twice, *press("A"), *press("B"))
    lab.replay(twice)
    assert hits(lab) == ["a", "b"]
    lab.replay(lambda page: twice(page, first=False))
    assert hits(lab) == ["b"]


def test_the_same_words_on_two_pages_are_two_flows_whatever_the_ids(lab):
    lab.record(once, *press("A"), path="/orders/17")
    with pytest.raises(RecordingMissing, match=r"recorded on /orders/\*, and this call starts on /users/17"):
        lab.replay(once, path="/users/17", timeout=100)
    lab.record(once, *press("B"), path="/users/17")
    for path, hit in [("/orders/4711/?x=1#/", "a"), ("/users/0b9f6c1e-55aa-4c1d-9d7e-3f2a1b0c9d8e", "b")]:
        lab.replay(once, path=path)
        assert hits(lab) == [hit]


def test_pages_with_one_heading_keep_a_flow_each(lab):
    def page_with(*names):
        return (
            "<h1>Settings</h1>" + "".join(f"<button data-hit={each.lower()}>{each}</button>" for each in names) + HITS
        )

    def click(name):
        return call("click", selector=f"text={name}")

    pages = {"profile": ("Open", "Rename"), "billing": ("Pay",), "email": ("Open", "Verify")}
    lab.site.pages |= {f"/settings/{name}": page_with(*buttons) for name, buttons in pages.items()}
    lab.record(once, [click("Open"), click("Rename")], DONE, path="/settings/profile")
    assert lab.record(once, click("Pay"), DONE, path="/settings/billing").source == "model"
    assert lab.record(once, click("Verify"), DONE, path="/settings/email").source == "repaired"
    for name, buttons in pages.items():
        lab.replay(once, path=f"/settings/{name}")
        assert hits(lab) == [each.lower() for each in buttons]


def test_a_helper_holds_a_variant_for_each_page_of_a_wizard(lab):
    def screen(number, field=""):
        return f"<h2>Step {number}</h2>{field}<button data-hit={number} onclick=go()>Next</button>"

    screens = [screen(1), screen(2, "<input aria-label=City>"), screen(3), "Finished"]
    lab.site["/"] = f"""<main></main>{HITS}<script>const screens = {json.dumps(screens)};
        const go = () => setTimeout(() => document.querySelector("main").innerHTML = screens.shift(), 100);
        go()</script>"""

    def walk(page):
        page.wait_for_selector("h2")
        return [[step.tool for step in once(page).steps] for _ in range(3)]

    city = call("inputText", selector="input", text="Oslo")
    recorded = lab.record(walk, *press("Next"), city, *press("Next"), *press("Next"))
    assert lab.replay(walk) == recorded == [["click"], ["inputText", "click"], ["click"]]
    assert hits(lab) == ["1", "2", "3"]


def test_a_failed_test_saves_nothing_but_leaves_drafts_for_auto(lab):
    def body(page, works):
        sources = [page.ai("Press A").source, page.ai("Press B").source]
        assert works
        return sources

    with pytest.raises(AssertionError):
        lab.record(lambda page: body(page, False), *press("A"), *press("B"))
    assert not lab.files
    with pytest.raises(RecordingMissing):
        lab.replay(lambda page: body(page, True))

    assert lab.record(lambda page: body(page, True), *press("B")) == ["replay", "model"]
    assert "draft" in lab.test.logs[0].notes[0]
    assert lab.replay(lambda page: body(page, True)) == ["replay", "replay"]


def test_record_mode_and_rerecord_replace_a_flow_only_when_the_test_passes(lab):
    def both(page, works=True):
        page.ai("Press one")
        page.ai("Press another")
        assert works

    lab.record(both, *press("A"), *press("B"))
    (file,) = lab.files
    before = (file.read_bytes(), file.stat().st_mtime_ns)
    with pytest.raises(AssertionError):
        lab.record(lambda page: both(page, False), *press("C"), *press("C"), mode="record")
    lab.record(both)
    lab.record(both, *press("A"), *press("B"), mode="record")
    assert (file.read_bytes(), file.stat().st_mtime_ns) == before

    lab.record(both, *press("C"), rerecord="another")
    lab.replay(both)
    assert hits(lab) == ["a", "c"]
    assert [len(each["flows"]) for each in json.loads(lab.recorded)["calls"]] == [1, 1]


def test_a_miss_shows_the_nearest_instruction(lab):
    def say(page, words):
        page.ai(words)

    lab.record(lambda page: say(page, "Press the A button"), *press("A"))
    with pytest.raises(
        RecordingMissing, match=r"(?s)nearest recorded instruction is 'Press the A button'.*Next: +pytest"
    ):
        lab.replay(lambda page: say(page, "Press the A-button"))


def test_a_damaged_recording_is_an_error_that_names_it_and_is_left_alone(lab):
    lab.record(once, *press("A"))
    (file,) = lab.files
    good = file.read_bytes()
    lab.site.sent.clear()
    damages = [
        (good[:-30], "not JSON"),
        (b"", "not JSON"),
        (b"[]", "no format version"),
        (good.decode().encode("utf-16"), "cannot be read"),
        (good.replace(b'  "calls"', b'<<<<<<< HEAD\n  "calls"'), "line 4 is a merge conflict marker"),
        (good.replace(b'"format": 1', b'"format": 2'), "newer"),
        (good.replace(b'"role"', b'"rolle"'), "role"),
        (good.replace(b'"tool": "click"', b'"tool": "clack"'), "'clack', which no longer exists"),
        (good.replace(b'"selector"', b'"target"'), "target"),
        (b'{"format": 1, "calls": ' + b"[" * 100_000, "nested too deeply"),
    ]
    for content, cause in damages:
        file.write_bytes(content)
        with pytest.raises(RecordingError, match=cause) as caught:
            lab.record(once)
        assert file.name in str(caught.value)
        assert file.read_bytes() == content
    assert hits(lab) == []

    windows = b"\xef\xbb\xbf" + good.replace(b"\n", b"\r\n")
    file.write_bytes(windows)
    assert lab.record(once).source == "replay"
    assert file.read_bytes() == windows
