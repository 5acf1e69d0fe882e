"""Whole suites, exported and then run with the plugin disabled."""

import pytest

from benchmarks.shop_bugs import BUGS, copy_examples
from pytest_pageai.browser.launch import browser_executable
from pytest_pageai.cli import main

from ..support.django_admin import django_admin
from ..test_django_admin import NEW_PASSWORD, USERS, contents, has_password, set_up_suite

# Its tests run audits, which have no plain equal.
PLAIN = ("-p", "no:pageai", "--ignore=test_running_tools.py")
SOME_BUGS = (
    "A toast says saved, but the server refused",
    "The total has a minus sign",
    "Cancelling hits the newest order",
    "Prices are sorted as text",
    "Log-out keeps the session",
    "Monstera is missing; Monstera Mini is left",
)


@pytest.fixture
def export(pytester, browser_type):
    """Without the plugin, nothing looks for a browser on PATH, so the suite's own launch arguments name it."""

    def export():
        assert main(["export", "--write", "."]) == 0
        path = browser_executable(browser_type, None)
        with (pytester.path / "conftest.py").open("a", encoding="utf-8") as conftest:
            conftest.write(
                "\nimport pytest\n@pytest.fixture(scope='session')\n"
                f"def browser_type_launch_args(): return {{'executable_path': {path!r}}}\n"
            )

    return export


def test_the_exported_examples_pass(pytester, export):
    copy_examples(pytester.path)
    export()
    pytester.runpytest_subprocess(*PLAIN).assert_outcomes(passed=13)


@pytest.mark.parametrize("name", SOME_BUGS)
def test_the_exported_examples_fail_on_a_broken_shop(pytester, export, name):
    (bug,) = (each for each in BUGS if each.name == name)
    copy_examples(pytester.path, bug)
    export()
    result = pytester.runpytest_subprocess(*PLAIN, "-k", bug.test)
    result.assert_outcomes(failed=1)
    result.stdout.re_match_lines([r"E .*(assert|AssertionError|TimeoutError)"])


def test_the_django_admin_is_left_as_the_recorded_run_left_it(pytester, export, model, monkeypatch, tmp_path):
    set_up_suite(pytester, model, monkeypatch)
    with django_admin(tmp_path / "1.db", USERS) as first, django_admin(tmp_path / "2.db", USERS[::-1]) as second:
        pytester.runpytest_subprocess("--base-url", first.url).assert_outcomes(passed=1)
        export()
        pytester.runpytest_subprocess(*PLAIN, "--base-url", second.url).assert_outcomes(passed=1)
    assert contents(second)["history"] == contents(first)["history"]
    # All but the last column, which holds a random address.
    assert [user[:3] for user in contents(second)["users"]] == [user[:3] for user in contents(first)["users"]]
    assert has_password(second, NEW_PASSWORD)
