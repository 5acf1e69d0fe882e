"""`--pageai-prune`: each process notes what it collects and uses, and at the end the controller deletes the rest."""

import inspect
import os
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from ..errors import PageAIError
from ..recordings.keys import Site
from .results import counted, printable
from .suite import Suite
from .unused import Judge

if TYPE_CHECKING:
    from ..plugin import Plugin


class Pruning:
    def __init__(self, plugin: "Plugin") -> None:
        self._plugin, self._config = plugin, plugin.config
        self._tests: dict[str, str] = {}
        self._files: set[str] = set()
        self._found: set[str] = set()  # files and classes
        self._opened: set[str] = set()
        self._called: set[str] = set()
        self._ended: set[str] = set()
        self._spoiled: set[str] = set()

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        """The earliest sight of the tests: node ids, `--lf` and sharding plugins drop some without a word."""
        report = yield
        if report.passed and isinstance(collector, pytest.File):
            self._files.add(Path(os.path.relpath(collector.path, self._config.rootpath)).as_posix())
        (self._opened if report.passed else self._found).add(collector.nodeid)
        for node in report.result:
            if isinstance(node, pytest.Item):
                self._tests[node.nodeid] = self._recording_of(node)
            elif not isinstance(node, pytest.Directory):
                self._found.add(node.nodeid)
        return report

    def _recording_of(self, item: pytest.Item) -> str:
        code = getattr(inspect.unwrap(item.function), "__code__", None) if isinstance(item, pytest.Function) else None
        if code is None:
            return ""
        function = ".".join(part for part in code.co_qualname.split(".") if not part.startswith("<"))
        return Site(Path(code.co_filename).absolute(), function, 0, None).key(self._config.rootpath)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed or report.skipped or hasattr(report, "wasxfail"):
            self._spoiled.add(report.nodeid)
        elif report.passed and report.when != "setup":
            (self._called if report.when == "call" else self._ended).add(report.nodeid)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        if seen := getattr(node, "workeroutput", {}).get("pageai_collected"):
            self._tests |= seen["tests"]
            self._files |= seen["files"]
            self._found |= seen["unopened"]

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        unopened = self._found - self._opened
        if self._config.getoption("lf", False):
            unopened.add("all that --lf leaves out")  # it makes other files look empty
        if self._plugin.is_worker:
            seen = {"tests": self._tests, "files": self._files, "unopened": unopened}
            self._config.workeroutput["pageai_collected"] = seen  # type: ignore[attr-defined]
            return
        passed = (self._called & self._ended) - self._spoiled
        if exitstatus not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
            self._say("nothing is pruned, because the run did not go to its end")
        elif not passed or not self._tests:
            self._say("nothing is pruned, because no test passed")
        else:
            ini = self._config.getini
            suite = Suite(
                self._config.rootpath,
                ini("python_files"),
                ini("norecursedirs"),
                self._tests,
                passed,
                self._files,
                unopened,
                ini("python_functions"),
            )
            try:
                self._prune(suite)
            except (PageAIError, OSError) as error:
                self._plugin.fail(f"pruning stopped. {error}")

    def _prune(self, suite: Suite) -> None:
        library = self._plugin.runner.run.library
        used: dict[str, set[str]] = {}
        for result in self._plugin.results:
            for file, flows in result["used"].items():
                used.setdefault(file, set()).update(flows)
        judge = Judge(library, suite, used)
        unused = judge.unused()
        for each in unused:
            with library.shared.lock(each.file):
                if library.read(each.file) != each.before:
                    continue  # another run has just written it
                library.write(each.file, each.before.function, each.left)
            where = library.store.describe(each.file)
            for line in [f"{where}: {what}" for what in each.what] if each.left else [where]:
                self._say(f"pruned    {line}")
        for message in judge.unreadable:
            self._say(f"not pruned: {message}")
        if judge.doubtful:
            reason = judge.gap or "a module beside the recordings cannot be read"
            self._say(f"not pruned: {counted(judge.doubtful, 'flow')} that another test might use, since {reason}")
        elif not unused:
            self._say("nothing to prune")

    def _say(self, line: str) -> None:
        self._plugin.closing_lines.append(printable(line))
