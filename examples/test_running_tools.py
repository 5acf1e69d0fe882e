"""`page.run` calls one tool directly. It needs neither a model nor a recording."""

import pytest

from pytest_pageai import AIPage


@pytest.mark.parametrize("path", ["/", "/signup"])
def test_accessibility(page: AIPage, path):
    page.goto(path)
    report = page.run("runAccessibilityTest")
    assert not report.violations, str(report)


def test_no_link_is_broken(page: AIPage):
    page.goto("/")
    assert page.run("detectBrokenLinks").broken == []


def test_declining_cookies_sets_no_analytics_cookie(page: AIPage):
    page.goto("/")
    page.run("click", selector=page.get_by_role("button", name="Essential only"))
    page.run("assertPageText", text="We use a cookie", should_exist=False)
    report = page.run("createBrowserCookieReport")
    assert {cookie.name for cookie in report.cookies} == {"session", "consent"}
