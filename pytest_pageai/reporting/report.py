"""`--pageai-report`: the controller gathers every test's reports, and writes one page at the end."""

import tempfile
import time
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from .html import Facts, render
from .outcomes import Outcome
from .results import Json, printable

if TYPE_CHECKING:
    from ..plugin import Plugin

MOST_IMAGE_BYTES = 40_000_000
_MOST_FAILURE = 20_000  # characters


def choose_images(outcomes: list[Outcome], sizes: dict[str, int], room: int) -> list[str]:
    """The tests that need attention first. Within each rank, the last screenshot of every test, then the one before."""

    def in_order() -> Iterator[str]:
        for rank in sorted({each.rank for each in outcomes}):
            for turn in zip_longest(*(each.images() for each in outcomes if each.rank == rank)):
                yield from filter(None, turn)

    chosen = []
    for name in dict.fromkeys(in_order()):
        if sizes[name] <= room:
            room -= sizes[name]
            chosen.append(name)
    return chosen


class Report:
    def __init__(self, plugin: "Plugin", path: str) -> None:
        self._plugin, self._given = plugin, path
        self._path = plugin.config.invocation_params.dir / Path(path).expanduser()
        # In `--pageai-report tests/test_a.py`, the report's own path was forgotten.
        if self._path.is_dir() or (self._path.is_file() and self._path.suffix.lower() not in (".html", ".htm")):
            raise pytest.UsageError(f"The report setting is {path!r}, which exists and is not an HTML file.")
        self._outcomes: dict[str, Outcome] = {}
        self._started = time.time()
        self._stopped = ""
        self._running: set[str] = set()
        # A long run's screenshots wait on disk.
        self._spool = tempfile.TemporaryDirectory(prefix="pageai-report-")
        self._sizes: dict[str, int] = {}
        plugin.config.add_cleanup(self._spool.cleanup)

    def _outcome(self, node_id: str) -> Outcome:
        return self._outcomes.setdefault(node_id, Outcome(printable(node_id)))

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed and report.nodeid not in self._outcomes:  # each worker reports it
            self._note_failure(self._outcome(report.nodeid), report, "It could not be collected.")

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._running.add(nodeid)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        outcome = self._outcome(report.nodeid)
        outcome.seconds += report.duration
        if report.failed:
            self._note_failure(outcome, report)
        elif report.skipped and outcome.status == "passed":
            skip = report.longrepr[2] if isinstance(report.longrepr, tuple) else "Expected to fail"
            outcome.status, outcome.reason = "skipped", printable(skip)
        elif not report.passed and not report.skipped:  # a plugin will run it again
            outcome.reran = True
            outcome.failures.append(printable(report.longreprtext)[-_MOST_FAILURE:])
        if report.when == "teardown":
            self._running.discard(report.nodeid)
        if result := getattr(report, "pageai", None):
            self._add(outcome, result)

    def _note_failure(self, outcome: Outcome, report: pytest.TestReport | pytest.CollectReport, why: str = "") -> None:
        text = printable(report.longreprtext)
        crash = getattr(getattr(report.longrepr, "reprcrash", None), "message", "")
        if outcome.status != "failed":
            first_line = (why or printable(crash) or text).strip().partition("\n")[0]
            outcome.status, outcome.reason = "failed", first_line.removeprefix("pytest_pageai.errors.")[:300]
        outcome.failures.append(text[-_MOST_FAILURE:])

    def _add(self, outcome: Outcome, result: Json) -> None:
        outcome.attempts.append(result)
        outcome.name = result["test"]  # its worker may know a secret in it
        for name, image in result.pop("images").items():
            if name not in self._sizes:
                self._sizes[name] = Path(self._spool.name, name).write_text(image, encoding="ascii")

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self._stopped = printable(str(excinfo.value)) or "Ctrl-C"

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        for node_id in self._running:
            if (outcome := self._outcome(node_id)).status == "passed":
                outcome.status, outcome.reason = "failed", "It did not finish."
            for result in self._plugin.results:
                if "images" in result and result["test"] == outcome.name:
                    self._add(outcome, result)
        outcomes = sorted(self._outcomes.values(), key=lambda each: (each.rank, each.name.partition("::")[0]))
        stopped = self._stopped or printable(str(session.shouldfail or ""))
        if not stopped and exitstatus in (pytest.ExitCode.INTERNAL_ERROR, pytest.ExitCode.USAGE_ERROR):
            stopped = f"pytest ended with status {int(exitstatus)}"
        try:
            chosen = choose_images(outcomes, self._sizes, MOST_IMAGE_BYTES)
            facts = Facts(
                project=self._plugin.config.rootpath.name,
                mode=self._plugin.settings.mode,
                started=self._started,
                seconds=time.time() - self._started,
                stopped=stopped,
                images={name: Path(self._spool.name, name).read_text(encoding="ascii") for name in chosen},
                images_left_out=len(self._sizes) - len(chosen),
            )
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.write_text(render(outcomes, facts), encoding="utf-8", errors="replace")
        except OSError as error:
            self._plugin.fail(f"the report {self._given} cannot be written: {error.strerror}")
        else:
            self._plugin.closing_lines.append(f"report: {self._path.resolve().as_uri()}")
