"""What pytest itself shows of a run."""

import logging
from xml.etree import ElementTree

import pytest

from ..support.model_server import call
from ..support.project import buttons

SHARED = """
    import pytest

    def push_red(page):
        page.goto("/")
        page.ai("Push Red")

    @pytest.mark.parametrize("case", range(2))
    def test_red(page, case):
        push_red(page)

    def test_green(page):
        page.goto("/")
        page.ai("Push Green", timeout=500)
"""


def test_steps_show_while_recording_and_the_summary_tells_of_drift_and_repairs(browsing):
    browsing.write({"test_it.py": SHARED})
    browsing.run().stdout.fnmatch_lines(
        [
            "pageai records a call in push_red*",
            '  1. Click button "Red"',
            "  done: Push Red",
            "flows: 1 replayed, 2 recorded, 0 repaired, 0 drifted",
            "4 model calls, 4,000 input and 200 output tokens, $*",
        ]
    )
    browsing.site["*"] = buttons().replace(">Red<", ">RED!<").replace(">Green<", ">Emerald<")
    browsing.model.script(call("click", selector="text=Emerald"))

    result = browsing.run("--junitxml=junit.xml")

    result.assert_outcomes(passed=3)
    result.stdout.fnmatch_lines(
        [
            "drifted   test_it.py::test_red[[]0] and 1 more test: Push Red",
            '    Click button "Red": *RED!*',
            "repaired  test_it.py::test_green: Push Green",
            '    - Click button "Green"',
            '    + Click button "Emerald"',
            "    review __pageai__/test_it/test_green.json",
            "--pageai-update writes the drift into the recordings",
            "flows: 2 replayed, 0 recorded, 1 repaired, 2 drifted",
        ],
        consecutive=True,
    )
    (repair,) = ElementTree.parse(browsing.path / "junit.xml").iterfind(".//property[@name='pageai_repaired']")
    assert repair.get("value") == 'Push Green\n- Click button "Green"\n+ Click button "Emerald"'


FAILING = """
    import os, threading

    def test_fails(page):
        page.goto("/")
        page.run("inputText", selector="input", text=os.environ["WORD"])
        page.run("rememberPageText", selector="h1", name="title")
        page.run(hold, lock=threading.Lock())
        page.run("click", selector="text=Purple")

    def hold(lock: object) -> None:
        "Takes what can be neither copied nor sent."
"""


def test_a_failure_shows_its_steps_and_a_screenshot_but_no_secret_and_none_of_our_frames(browsing, monkeypatch):
    monkeypatch.setenv("WORD", "correct horse 9")
    browsing.site["/"] = "<h1>Hi &#27;[2J</h1><input type=password>"
    browsing.write({"test_it.py": FAILING})

    result = browsing.run("-l", "--log-level=INFO", "--pageai-timeout=400")

    output = result.stdout.str()
    result.stdout.fnmatch_lines(
        [
            "E*ElementNotFound: Nothing on the page matches*",
            "*- Captured log call -*",
            "INFO*pytest_pageai*inputText*",
            "INFO*pytest_pageai*page.run: click: failed: Nothing on the page matches*",
            "*- pageai steps -*",
            'run: Type "{hidden}" into*',
            "run: Remember the text of*",
            "run: hold*",
            "run: Click 'text=Purple'",
            "  failed: Nothing on the page matches*",
            "screenshot: test-results/test-it-py-test-fails/pageai-failed.png",
        ]
    )
    assert "pytest_pageai/" not in output
    assert "horse" not in output
    assert "\x1b" not in output.partition("pageai steps")[2]
    assert (browsing.path / "test-results/test-it-py-test-fails/pageai-failed.png").read_bytes().startswith(b"\x89PNG")


def test_a_replay_without_the_report_takes_no_screenshot_and_logs_each_tool_call(browsing, monkeypatch, caplog):
    browsing.write({"test_it.py": SHARED})
    browsing.run("-k", "green").assert_outcomes(passed=1)
    monkeypatch.setattr(type(browsing.page), "screenshot", lambda *_, **__: pytest.fail("a screenshot was taken"))
    with caplog.at_level(logging.INFO, "pytest_pageai"):
        browsing.run("-k", "green").assert_outcomes(passed=1)
    assert caplog.messages == [
        "page.ai begins in test_green",
        'step 1: click: Click button "Green"',
        "page.ai: Push Green: done (replay)",
    ]


@pytest.mark.parametrize(
    "ending",
    [
        "assert False",
        "pytest.skip()",
        "request.addfinalizer(lambda: 1 / 0)",
        "with subtests.test(): assert False",
        "raise KeyboardInterrupt",
    ],
)
def test_a_test_that_does_not_pass_saves_nothing_and_its_cost_is_told(browsing, ending):
    body = f'page.goto("/"); page.ai("Push Red")\n    {ending}'
    browsing.write({"test_it.py": f"import pytest\ndef test_it(page, request, subtests):\n    {body}"})
    browsing.run().stdout.fnmatch_lines(["not saved, because their tests did not pass: 1", "2 model calls*"])
    assert browsing.recorded == {}
