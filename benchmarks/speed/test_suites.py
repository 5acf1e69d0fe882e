"""Whole pytest runs: memory, and the time for each test as a suite grows."""

import json
import re
import subprocess
import sys

from tests.support.pages import HITS

from .measure import report

CONFTEST = """
import json, re, sys
import pytest

@pytest.fixture(scope="session")
def tab(browser, base_url):
    page = browser.new_page()
    page.goto(base_url)
    return page

seconds = []

def pytest_runtest_logreport(report):
    seconds.append(report.duration if report.when == "call" else 0)

def pytest_terminal_summary():
    # getrusage would report the peak of the process that started this one.
    megabytes = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024
    print("FIGURES", json.dumps({"megabytes": megabytes, "openai": "openai" in sys.modules, "seconds": sum(seconds)}))
"""
OURS = "def test_{}(tab):\n    tab.ai('Type \"Ada\" into Name')\n    assert tab.input_value('input') == 'Ada'\n"
BY_HAND = "def test_{}(tab):\n    tab.get_by_label('Name').fill('Ada')\n    assert tab.input_value('input') == 'Ada'\n"


def run(folder, site, test, count, *arguments):
    (folder / "conftest.py").write_text(CONFTEST)
    (folder / "test_it.py").write_text("".join(test.format(number) for number in range(count)))
    command = [sys.executable, "-m", "pytest", "-q", "--base-url", site.url, *arguments]
    output = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    assert f"{count} passed" in output
    return json.loads(re.search("FIGURES (.*)", output)[1])


def record_copies(folder, site, count):
    run(folder, site, OURS, 1)  # the built-in reader records it, and the other tests get copies
    first = folder / "__pageai__" / "test_it" / "test_0.json"
    for number in range(1, count):
        first.with_name(f"test_{number}.json").write_text(first.read_text().replace("test_0", f"test_{number}"))


def test_memory_and_growth(site, tmp_path):
    site["/"] = f"<label>Name <input></label>{HITS}"
    record_copies(tmp_path, site, 2000)

    def each(count, *arguments):
        return run(tmp_path, site, OURS, count, *arguments)["seconds"] / count * 1000

    by_hand, ours = run(tmp_path, site, BY_HAND, 20), run(tmp_path, site, OURS, 20, "--pageai-mode=replay")
    more = ours["megabytes"] - by_hand["megabytes"]
    report("A replay-only run", f"{more:+.0f} MB in pytest's process; imports openai: {ours['openai']}")
    report("Each of 200 and of 2,000 recorded tests", f"{each(200):.1f} ms, {each(2000):.1f} ms")
    report("The same on two xdist workers", f"{each(200, '-n2'):.1f} ms, {each(2000, '-n2'):.1f} ms")
