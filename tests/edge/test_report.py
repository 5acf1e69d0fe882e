import base64
import html
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from pytest_pageai.reporting.outcomes import Outcome
from pytest_pageai.reporting.report import choose_images

from ..support.model_server import call
from ..support.project import buttons

SECRET = "c0rrect <horse> & staple"
MARKUP = "</script><img src=x onerror=document.title='run'>"
TESTS = """
    import os, pytest

    def test_quiet(): pass
    def test_skipped(): pytest.skip("not today")
    def test_drifts(page): page.goto("/"); page.ai("Push Red")
    def test_is_repaired(page): page.goto("/"); page.ai("Push Green", timeout=500)

    def test_audits(page):
        page.goto("/low")
        page.run("runAccessibilityTest")
        page.run("click", selector="text=Far below")

    def test_fails(page):
        page.goto("/echo")
        page.ai("Push Blue, knowing {word}", secrets={"word": os.environ["WORD"]})
        page.run("assertPageText", text=page.run("rememberPageText", selector="h2", name="said"))
        page.run("assertPageText", text="Absent")
"""


def test_the_report_of_an_eventful_run(browsing, monkeypatch, browser):
    monkeypatch.setenv("WORD", SECRET)
    browsing.write({"test_it.py": TESTS})
    browsing.run("-k", "drifts or repaired").assert_outcomes(passed=2)
    browsing.site["/"] = buttons().replace(">Red<", ">RED!<").replace(">Green<", ">Emerald<")
    browsing.site["/low"] = buttons() + "<img src=/a.png><p style='margin-top:3000px'><button>Far below</button>"
    browsing.site["/echo"] = buttons() + f"<h2>{html.escape(MARKUP)}</h2><p>{html.escape(SECRET)}"
    browsing.model.script(call("click", selector="text=Emerald"))

    result = browsing.run("-l", "--pageai-report=out/new/report.html", "--pageai-timeout=1000")

    result.assert_outcomes(passed=4, failed=1, skipped=1)
    report = browsing.path / "out/new/report.html"
    assert f"report: {report.as_uri()}" in result.outlines
    text = report.read_text(encoding="utf-8")
    assert not any(each in text for each in ("horse", quote(SECRET), base64.b64encode(SECRET.encode()).decode()))

    with browser.new_context(offline=True) as context:
        page, trouble = context.new_page(), []
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.on("request", lambda request: request.url.startswith(("data:", "file:")) or trouble.append(request.url))
        page.goto(report.as_uri())
        check_the_top(page)
        check_the_filter(page)
        page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
        check_the_tests(page)
        assert trouble == []
        check_both_themes(page)


def check_the_top(page):
    expect(page.locator("h1")).to_have_text("1 of 6 tests failed")
    expect(page.locator(".tile")).to_contain_text(["1 failed", "1 repaired", "1 drifted", "4 passed", "4 model calls"])
    expect(page.locator("section").first.locator(".name")).to_contain_text(["fails", "repaired", "drifts"])
    expect(page.locator(".error")).to_be_visible()


def check_the_filter(page):
    shown = page.locator(".test:visible .name")
    page.get_by_role("searchbox").fill("emerald CLICK")
    expect(shown).to_have_text(["test_it.py::test_is_repaired"])
    page.get_by_role("searchbox").clear()
    page.get_by_role("radio", name="skipped").check()
    expect(shown).to_have_text(["test_it.py::test_skipped"])
    expect(page.get_by_role("status")).to_have_text("1 of 6 shown")
    page.get_by_role("radio", name="all").check()


def check_the_tests(page):
    expect(page.locator("del, ins")).to_have_text(['Click button "Green"', 'Click button "Emerald"'])
    expect(page.locator(".drift")).to_contain_text("RED!")
    expect(page.locator(".audit")).to_contain_text("image-alt")
    expect(page.locator(".turn").first).to_contain_text("Push Blue, knowing {word}")
    expect(page.locator(".turn").first).to_contain_text('click {"selector"')
    expect(page.locator(".result")).to_contain_text([MARKUP])
    expect(page.locator(".step:has(.held)")).to_contain_text("is on the page")
    assert page.locator("img").count() == 0

    page.get_by_role("button", name="Far below").click()
    outline = page.get_by_role("dialog").locator("rect")
    assert 0 < int(outline.get_attribute("y")) < 720
    assert 50 < int(outline.get_attribute("width")) < 150
    page.keyboard.press("Escape")


def check_both_themes(page):
    backgrounds = set()
    for _ in range(2):
        assert [str(each) for each in page.run("runAccessibilityTest").violations] == []
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        page.get_by_role("button", name="Dark theme").click()
    assert len(backgrounds) == 2


def test_a_screenshot_does_not_pass_for_the_effect_of_a_dead_button(browsing):
    browsing.site["/"] = "<input type=password value=hunter22><button onclick='this.after(`Done`)'>Red</button>"
    browsing.write({"test_it.py": "def test_it(page): page.goto('/'); page.ai('Push Red')"})
    browsing.run("--pageai-report=report.html").assert_outcomes(passed=1)
    browsing.site["/"] = "<input type=password value=hunter22><button>Red</button>"

    result = browsing.run("--pageai-report=report.html", "--pageai-timeout=500")

    result.stdout.fnmatch_lines(["E*Wanted:*the page changes"])


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("import absent", ["1 of 1 test failed", "It could not be collected.", "stopped early"]),
        ("def test_it(): raise KeyboardInterrupt", ["It did not finish.", "stopped early: Ctrl-C"]),
        ("def test_it(request): request.addfinalizer(lambda: 1 / 0)", ["1 of 1 test failed", "ZeroDivisionError"]),
        ("", ["No test ran"]),
    ],
)
def test_a_run_that_is_not_green_has_no_green_report(project, code, told):
    project.write({"test_it.py": code})
    project.run("--pageai-report=report.html")
    text = (project.path / "report.html").read_text(encoding="utf-8")
    assert [each for each in told if each not in text] == []


def test_a_report_that_cannot_be_written_fails_the_run(project):
    project.write({"test_it.py": "def test_it(): pass"})
    result = project.run("--pageai-report=test_it.py/report.html")
    result.stdout.fnmatch_lines(["error: the report test_it.py/report.html cannot be written*"])
    assert result.ret == pytest.ExitCode.TESTS_FAILED


def test_where_room_is_short_failures_keep_their_screenshots_and_other_tests_their_last():
    def outcome(status, *images):
        attempt = {"flows": [], "last_look": [{"image": each} for each in images]}
        return Outcome("test", status, attempts=[attempt])

    outcomes = [outcome("passed", "a1", "a2"), outcome("failed", "f1", "f2"), outcome("passed", "b1", "b2")]
    sizes = dict.fromkeys(["a1", "a2", "f1", "f2", "b1", "b2"], 10)
    assert choose_images(outcomes, sizes, 45) == ["f2", "f1", "a2", "b2"]
