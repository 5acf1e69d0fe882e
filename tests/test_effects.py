"""A replay waits for what each step did, and fails without it."""

import time

import pytest

from pytest_pageai import CheckFailed

from .support.lab import DONE
from .support.model_server import call
from .support.pages import HITS
from .support.site import Answer, Site, redirect


def click(selector, **more):
    return call("click", selector=selector, **more)


def save(page):
    return page.ai("Save it")


def button(script):
    return f"<h1>Note</h1><button onclick='{script}'>Save</button><p id=out></p>"


POST = 'fetch("/api/notes/17", {method: "PUT"})'


def slowly(answer, seconds=0.4):
    return lambda sent: time.sleep(seconds) or answer


def test_a_write_must_be_sent_and_succeed(lab):
    lab.site["/"] = button(POST)
    lab.record(save, click("button"), DONE)

    lab.site["/"] = button(POST.replace("17", "4242"))
    lab.site["PUT /api/notes/4242"] = slowly(Answer(status=204))
    assert lab.replay(save).source == "replay"

    lab.site["PUT /api/notes/4242"] = Answer(status=500)
    with pytest.raises(CheckFailed, match=r"(?s)PUT /api/notes/\* answers 2xx.*it answered 500"):
        lab.replay(save, timeout=300)

    lab.site["/"] = button("")
    with pytest.raises(CheckFailed, match="no such request was sent"):
        lab.replay(save, timeout=300)
    assert lab.replay(save, ignore_urls=("/api/notes",)).source == "replay"


def test_a_button_that_only_changes_the_page_must_still_do_so(lab):
    lab.site["/"] = button('out.textContent = "Saved"')
    lab.record(save, click("button"), DONE)
    assert lab.replay(save).source == "replay"
    lab.site["/"] = button('this.className = "pressed"')
    with pytest.raises(CheckFailed, match="the page changes"):
        lab.replay(save, timeout=300)


@pytest.mark.parametrize(
    "noise",
    [
        "<p id=clock></p><script>setInterval(() => clock.textContent = Date.now(), 50)</script>",
        "<ul id=feed><li>News</ul><script>setInterval(() => feed.innerHTML += '', 50)</script>",
        "<script>onpointerdown = (event) => event.target.dataset.focus = document.body.className = 'on'</script>",
    ],
    ids=["a clock", "a list that refreshes", "focus styles"],
)
def test_what_changes_anyway_does_not_pass_for_a_buttons_effect(lab, noise):
    lab.site["/"] = button('out.textContent = "Saved"') + noise
    lab.record(save, click("button"), DONE, timeout=300)
    assert lab.replay(save).source == "replay"
    lab.site["/"] = button("") + noise
    with pytest.raises(CheckFailed, match="the page's words change"):
        lab.replay(save, timeout=300)


@pytest.mark.parametrize(
    "bounce",
    [redirect("/"), "<script>fetch('/me').then(() => location.replace('/'))</script>", Answer("Down", 503)],
    ids=["by the server", "by a script", "to an error page"],
)
def test_a_login_that_bounces_fails(lab, bounce):
    lab.site["/"] = "<form method=post action=/login><button>Save</button></form>"
    lab.site["POST /login"], lab.site["/home"] = redirect("/home"), "<h1>Home</h1>"
    lab.site["/me"] = Answer(status=401)
    lab.record(save, click("button"), DONE)
    lab.site["/home"] = bounce
    with pytest.raises(CheckFailed, match="/home"):
        lab.replay(save, timeout=600)


def test_beacons_polling_and_other_sites_are_no_effects(lab):
    with Site(host="localhost") as other:
        noise = f'navigator.sendBeacon("/seen"); fetch("{other.url}/track", {{method: "POST", mode: "no-cors"}});'
        polling = "<script>setInterval(() => fetch('/inbox', {method: 'POST'}), 80)</script>"
        lab.site["/"] = button(noise + POST) + polling
        lab.record(save, click("button"), DONE)
        assert [each.path for each in other.writes] == ["/track"]
        assert not any(word in lab.recorded for word in ("seen", "track", "inbox"))
        lab.site["/"] = button(POST)
        assert lab.replay(save).source == "replay"

        lab.site["/"] = button(noise)
        lab.record(save, click("button"), DONE, mode="record", app_origins=(other.url,))
        assert "/track" in lab.recorded


def test_graphql_reads_are_no_effects_and_each_mutation_is_its_own(lab):
    def send(query):
        return f'fetch("/graphql", {{method: "POST", body: JSON.stringify({{query: "{query}"}})}});'

    lab.site["/"] = button(send("query Notes { id }") + send("mutation SaveNote { id }"))
    lab.record(save, click("button"), DONE)
    lab.site["/"] = button(send("mutation SaveNote { id }"))
    assert lab.replay(save).source == "replay"
    lab.site["/"] = button(send("mutation DropNote { id }"))
    with pytest.raises(CheckFailed, match="SaveNote"):
        lab.replay(save, timeout=300)


def test_replay_does_not_outrun_a_navigation(lab):
    def page_with(target, hit):
        return f"<button data-hit={hit} onclick='setTimeout(() => location = \"{target}\", 150)'>Next</button>{HITS}"

    lab.site["/"], lab.site["/two"], lab.site["/end"] = page_with("/two", "one"), page_with("/end", "two"), "End"
    lab.record(save, click("button"), click("button"), DONE)
    lab.site["/two"] = slowly(page_with("/end", "two"))
    assert lab.replay(save).page.url.endswith("/end")
    assert [each.body for each in lab.site.writes] == ["one", "two"]


def test_replay_does_not_outrun_a_filter(lab):
    lab.site["/"] = f"""<input aria-label=Search oninput="setTimeout(() => found.firstChild.remove(), 250)">
        <ul id=found><li><a href=# data-hit=apple>Apple</a><li><a href=# data-hit=mug>Mug</a>
        <li><a href=#>Mugs</a></ul>{HITS}"""

    def search(page):
        page.ai("Search for mug and open the first result")

    lab.record(search, call("inputText", selector="input", text="mug"), click("li >> nth=0 >> a"), DONE)
    lab.replay(search)
    assert [each.body for each in lab.site.writes] == ["mug"]


def test_evidence_must_show_again_though_its_ids_may_differ(lab):
    lab.site["/"] = button(f'{POST}; out.textContent = "Order #1043 saved"')
    lab.record(
        save,
        click("button"),
        call("markObjectiveComplete", evidence="All done"),
        call("markObjectiveComplete", evidence="Order #1043 saved"),
    )
    assert "does not show the evidence" in lab.told[-1]
    lab.site["/"] = button(f'{POST}; setTimeout(() => out.textContent = "Order #2077 saved", 300)')
    assert lab.replay(save).source == "replay"
    lab.site["/"] = button(f'{POST}; out.textContent = "Order #2077 failed"')
    with pytest.raises(CheckFailed, match=r"(?s)evidence.*Order #2077 failed"):
        lab.replay(save, timeout=300)


BANNER = """<div id=banner style="position:fixed;inset:0;background:#fff">We use cookies.
    <button data-hit=accept onclick="banner.remove()">Accept</button></div>"""


def test_a_cookie_banner_may_be_absent_or_late(lab):
    form = f"<button data-hit=open>Open</button> <button data-hit=save>Save</button>{HITS}"
    lab.site["/"] = form + BANNER
    lab.record(save, [click("text=Accept"), click("text=Open"), click("text=Save")], DONE)

    lab.site["/"] = form
    lab.replay(save)
    assert [each.body for each in lab.site.writes] == ["open", "save"]

    late = f"<template>{BANNER}</template><script>onclick = (event) => event.target.dataset.hit == 'open' && "
    lab.site["/"] = f"{form}{late}document.body.append(document.querySelector('template').content)</script>"
    lab.replay(save)
    assert [each.body for each in lab.site.writes] == ["open", "accept", "save"]


def test_a_step_that_the_instruction_demands_cannot_be_made_optional(lab):
    lab.site["/"] = button(POST)
    lab.record(save, click("button", optional=True), DONE)
    assert "optional" not in lab.recorded


def test_a_wait_ends_early_only_when_the_next_step_tells_when(lab):
    lab.site["/"] = button('setTimeout(() => out.innerHTML = "<a href=#>Result</a>", 300)')
    waits = [call("wait", seconds=0.5), click("a"), call("wait", seconds=0.1), click("button")]
    lab.record(save, click("button"), *waits, DONE)
    assert [step.get("untilNext") for step in lab.steps if step["tool"] == "wait"] == [True, None]
    assert len(lab.replay(save).steps) == 5


def test_tabs_and_downloads(lab):
    home = "<a href=/report/17 target=_blank>Report</a>"
    lab.site["/"], lab.site["*"] = home, "<a href=/data.csv>Export</a>"
    lab.site["/data.csv"] = Answer("a,b", headers={"Content-Disposition": "attachment; filename=data.csv"})
    switch = call("changeWebBrowserTab", tabUrl=f"{lab.site.url}/report/17")
    lab.record(save, [click("a"), switch, click("a")], DONE)

    lab.site["/"] = home.replace("17", "99")
    assert lab.replay(save).page.url.endswith("/report/99")
    lab.site["*"] = "<a href=#>Export</a>"
    with pytest.raises(CheckFailed, match=r"\.csv download"):
        lab.replay(save, timeout=300)
    lab.site["/"] = "<a href=#>Report</a>"
    with pytest.raises(CheckFailed, match="a tab opens"):
        lab.replay(save, timeout=300)


def test_a_popup_that_closes_itself_hands_back_to_its_opener(lab):
    lab.site["/"] = f"<button onclick='window.open(\"/auth\")'>Connect</button><a href=# data-hit=on>Go on</a>{HITS}"
    lab.site["/auth"] = "<button onclick='window.close()'>Allow</button>"
    lab.record(save, [click("button"), call("changeWebBrowserTab", tabUrl="/auth"), click("button")], click("a"), DONE)
    assert lab.replay(save).page.url == f"{lab.site.url}/"
    assert [each.body for each in lab.site.writes] == ["on"]
