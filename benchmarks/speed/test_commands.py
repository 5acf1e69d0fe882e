"""The `pageai` commands and the report, on 10 recorded tests and on 300."""

import subprocess
import sys
import time
from pathlib import Path

from tests.support.pages import HITS

from .measure import report
from .test_suites import OURS, record_copies, run

PAGEAI = Path(sys.executable).with_name("pageai")
COMMANDS = {"show": "Ada", "check": "0 faults", "export test_it.py": ".fill(", "tools": "click", "doctor": "ok"}


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def time_everything(site, folder, count):
    def command(words, printed):
        done = subprocess.run([PAGEAI, *words.split()], cwd=folder, capture_output=True, text=True, check=True)
        assert printed in done.stdout

    record_copies(folder, site, count)
    times = {
        "pytest": seconds(lambda: run(folder, site, OURS, count)),
        "pytest --pageai-report": seconds(lambda: run(folder, site, OURS, count, "--pageai-report=report.html")),
    }
    return times | {f"pageai {each[0]}": seconds(lambda each=each: command(*each)) for each in COMMANDS.items()}


def test_commands(site, tmp_path_factory):
    site["/"] = f"<label>Name <input></label>{HITS}"
    small, large = (time_everything(site, tmp_path_factory.mktemp("suite"), count) for count in (10, 300))
    for name in small:
        report(f"{name}: 10 tests, 300 tests", f"{small[name]:.1f} s, {large[name]:.1f} s")
