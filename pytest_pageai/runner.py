"""The plugin's part that is loaded by the first call: it turns pytest's items into test runs, and back."""

import json
import os
import re
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest
from slugify import slugify

from .discovery import discover_tools
from .errors import PageAIError
from .flows.state import Run, TestRun
from .plugin import PASSING, STARTED
from .recordings.format import digest
from .recordings.library import Library
from .recordings.shared import Shared
from .recordings.stores import open_store
from .reporting.scrub import scrub_report
from .reporting.summary import steps_that_ran
from .text.redaction import redact
from .text.templates import map_strings
from .tools.catalog import Catalog

if TYPE_CHECKING:
    from .plugin import Plugin


class Runner:
    def __init__(self, plugin: "Plugin") -> None:
        self._plugin = plugin
        config, settings = plugin.config, plugin.settings
        store = config.hook.pytest_pageai_store(config=config, setting=settings.store) or open_store(
            settings.store, config.rootpath
        )
        self._shared = Shared(self._shared_folder, plugin.run_id)
        library = Library(store, self._shared, config.rootpath, writable=settings.mode != "replay")
        self.run = Run(settings, library, Catalog(lambda: discover_tools(config)), self._say)
        self._test: TestRun | None = None
        self._started = 0.0

    def _shared_folder(self) -> Path:
        cache = getattr(self._plugin.config, "cache", None)
        return Path(cache.mkdir("pageai")) if cache else self._shared.spare_folder

    def _say(self, line: str) -> None:
        manager = self._plugin.config.pluginmanager
        terminal, capture = manager.get_plugin("terminalreporter"), manager.get_plugin("capturemanager")
        if terminal is None or hasattr(self._plugin.config, "workerinput") or self._plugin.config.get_verbosity() < 0:
            return
        with capture.global_and_fixture_disabled() if capture else nullcontext():
            terminal.write_line(line if line.startswith(" ") else f"\n{line}")

    def current_test(self) -> TestRun:
        plugin, item = self._plugin, self._plugin.item
        if item is None:
            raise PageAIError("page.ai and page.run work only while pytest runs a test or a fixture.")
        if self._test is None or self._started != item.stash[STARTED]:
            self._test, self._started = self._start(item), item.stash[STARTED]
        self._test.fixture = plugin.fixture
        return self._test

    def _start(self, item: pytest.Item) -> TestRun:
        config = self._plugin.config
        names = re.sub(r"\[.*", "", item.nodeid.partition("::")[2], flags=re.DOTALL).split("@")[0]
        case = getattr(getattr(item, "callspec", None), "id", "")
        folder = slugify(item.nodeid)
        if len(folder) > 255:
            folder = f"{folder[:100]}-{digest(item.nodeid)}"
        here = os.path.relpath(item.path, config.invocation_params.dir).replace(os.sep, "/")
        return TestRun(
            self.run,
            node_id=f"{here}::{item.nodeid.partition('::')[2]}",
            function=names.replace("::", "."),
            case="-".join(part for part in case.split("-") if part != "chromium"),
            output_folder=Path(config.invocation_params.dir, config.getoption("--output", "test-results"), folder),
            base_url=lambda: self._plugin.base_url,
            started=item.stash[STARTED],
        )

    def finish_phase(self, item: pytest.Item, report: pytest.TestReport) -> None:
        test = self._test if self._started == item.stash.get(STARTED, None) else None
        if test is not None and report.failed and test.logs:
            report.sections.append(("pageai steps", steps_that_ran([asdict(log) for log in test.logs])))
        if test is not None and report.when == "teardown":
            self._conclude(test, item, report)
        if redact:
            scrub_report(report)

    def _conclude(self, test: TestRun, item: pytest.Item, report: pytest.TestReport) -> None:
        self._test = None
        passed = item.stash[PASSING]
        try:
            test.conclude(passed=passed, fixtures=getattr(item, "fixturenames", []))
        except PageAIError as error:
            passed = False
            report.outcome, report.longrepr = (
                "failed",
                f"The test passed, but its flows were not saved. {error}",
            )
        flows: list[dict[str, Any]] = map_strings(
            json.loads(json.dumps([asdict(log) for log in test.logs], default=str)), redact
        )
        for flow in flows:
            if flow["source"] == "repaired" and not flow["error"]:
                report.user_properties.append(("pageai_repaired", "\n".join([flow["instruction"], *flow["diff"]])))
        used = {file: sorted(digests) for file, digests in test.used.items()}
        setattr(report, "pageai", {"test": item.nodeid, "passed": passed, "flows": flows, "used": used})  # noqa: B010

    def close(self) -> None:
        self._shared.close(last=not hasattr(self._plugin.config, "workerinput"))
