"""The plugin beside the real pytest-playwright. A process is dear, so each run shows several things."""

import json
import zipfile
from types import SimpleNamespace

from pytest_pageai.browser.launch import browser_executable

from ..support.project import OURS, PLAYWRIGHT

OVERRIDES = """
    import pytest

    @pytest.fixture
    def page(page):
        page.goto("/")
        return page

    @pytest.fixture(scope="session")
    def for_all(browser, base_url):
        page = browser.new_page(base_url=base_url)
        page.goto("/")
        page.ai("Push Gold")
        yield page
        page.run("assertPageText", text="Paints")
"""
EVERY_PAGE = """
    from playwright.sync_api import Page, sync_playwright
    import pytest
    from pytest_pageai import AIPage

    def test_own_playwright(base_url):
        with sync_playwright() as playwright:
            page = playwright.chromium.launch().new_page()
            page.goto(base_url)
            page.run("click", selector="text=Blue")
        assert False, "after its Playwright has stopped"

    def test_overridden(page, ai_page, for_all):
        assert ai_page is page and type(page) is Page is AIPage
        page.ai("Push Red")

    def test_new_context_and_popup(new_context):
        page = new_context().new_page()
        page.run("goToWebpage", url="/")
        with page.expect_popup() as opened:
            page.evaluate("open('/')")
        opened.value.run("click", selector="text=Green")
        assert False, "with a popup open"

    def test_a_users_own_browser_wins(launch_browser, browser_type_launch_args):
        assert "executable_path" not in browser_type_launch_args
        with pytest.raises(Exception, match="/nowhere/chrome"):
            launch_browser(executable_path="/nowhere/chrome")
        with pytest.raises(Exception, match="msedge-dev"):
            launch_browser(channel="msedge-dev")
"""


def test_every_page_has_the_calls_and_they_show_in_traces(project, browser_type, monkeypatch):
    real = browser_executable(browser_type, None) or browser_type.executable_path
    project.write(
        {
            "conftest.py": OVERRIDES,
            "test_it.py": EVERY_PAGE,
            "browser": f'#!/bin/sh\necho launched >> launches\nexec "{real}" "$@"',
        }
    )
    (project.path / "browser").chmod(0o700)

    result = project.run_apart("--tracing=on", "--output=out", f"--pageai-browser-path={project.path}/browser")

    result.assert_outcomes(passed=2, failed=2)
    result.stdout.fnmatch_lines(["E*after its Playwright has stopped", "E*with a popup open"])
    assert [each.body for each in project.site.writes] == ["Blue", "Gold", "Red", "Green"]
    assert project.recorded == {"conftest/for_all": ["Push Gold"], "test_it/test_overridden": ["Push Red"]}
    assert (project.path / "launches").read_text().split() == ["launched"] * 2
    (failed,) = project.path.glob("out/*popup*")
    assert sorted(each.name for each in failed.iterdir()) == ["pageai-failed-2.png", "pageai-failed.png", "trace.zip"]

    with zipfile.ZipFile(next(project.path.glob("out/*overridden*/trace.zip"))) as trace:
        events = [json.loads(line) for line in trace.read("trace.trace").splitlines()]
    groups = {each["title"]: each for each in events if each.get("method") == "tracingGroup"}
    assert groups['Click button "Red"']["parentId"] == groups["page.ai: Push Red"]["callId"]


def test_a_run_without_a_window_prefers_the_headless_build(tmp_path, monkeypatch):
    for name in ("chromium", "chromium-headless-shell"):
        (tmp_path / name).touch(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    absent = SimpleNamespace(name="chromium", executable_path=str(tmp_path / "not-downloaded"))
    assert browser_executable(absent, None) == str(tmp_path / "chromium-headless-shell")
    assert browser_executable(absent, None, headless=False) == str(tmp_path / "chromium")


def test_a_browser_path_that_is_no_program_fails_every_test_that_needs_it(project):
    project.write({"test_it.py": "def test_a(page): pass\ndef test_b(page): pass\ndef test_c(): pass"})
    result = project.run_apart("--pageai-browser-path=no-browser", plugins=(PLAYWRIGHT, OURS))
    result.assert_outcomes(passed=1, errors=2)
    result.stdout.fnmatch_lines(["E*The browser-path setting names 'no-browser', which is not a program."])
    assert "pytest_pageai/" not in result.stdout.str()
