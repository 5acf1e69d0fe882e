"""The plugin's part that is loaded by the first call: it turns pytest's items into test runs, and back."""

import os
import re
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import pytest
from slugify import slugify

from .browser.screenshot import marked_screenshot
from .discovery import discover_tools
from .errors import PageAIError
from .flows.budget import reason_to_stop
from .flows.context import FlowContext
from .flows.log import Picture
from .flows.state import Run, TestRun
from .recordings.format import digest
from .recordings.library import Library
from .recordings.shared import Shared
from .recordings.stores import open_store
from .reporting.results import Json, as_json, printable, was_repaired
from .reporting.scrub import scrub_report
from .reporting.summary import steps_that_ran
from .reporting.watcher import Watcher, if_possible
from .text.redaction import redact
from .tools.catalog import Catalog
from .workers import Receiver, SendingLibrary

if TYPE_CHECKING:
    from .plugin import Attempt, Plugin

_MOST_FAILURE_SCREENSHOTS = 5


class Runner:
    def __init__(self, plugin: "Plugin") -> None:
        self._plugin, self._config = plugin, plugin.config
        config, settings = plugin.config, plugin.settings
        store = config.hook.pytest_pageai_store(config=config, setting=settings.store) or open_store(
            settings.store, config.rootpath
        )
        self._shared = Shared(self._shared_folder, plugin.run_id)
        kind = SendingLibrary if plugin.is_apart else Library
        library = kind(store, self._shared, config.rootpath, writable=settings.mode != "replay")
        self.receiver = Receiver(library)
        self._watcher = Watcher(tracing=config.getoption("--tracing", "off") != "off", reporting=bool(settings.report))
        self.run = Run(settings, library, Catalog(lambda: discover_tools(config)), self._say, self._watcher)
        self._test: TestRun | None = None
        self._attempt: Attempt | None = None
        self._last_look: list[Picture] = []

    def _shared_folder(self) -> Path:
        cache = getattr(self._config, "cache", None)
        return Path(cache.mkdir("pageai")) if cache else self._shared.spare_folder

    def _say(self, line: str) -> None:
        manager = self._config.pluginmanager
        terminal, capture = manager.get_plugin("terminalreporter"), manager.get_plugin("capturemanager")
        if terminal is None or self._plugin.is_worker or self._config.get_verbosity() < 0:
            return
        with capture.global_and_fixture_disabled() if capture else nullcontext():
            terminal.write_line(printable(line if line.startswith(" ") else f"\n{line}"))
            terminal.flush()

    def current_test(self) -> TestRun:
        attempt = self._plugin.attempt
        if attempt is None:
            raise PageAIError("page.ai and page.run work only while pytest runs a test or a fixture.")
        if self._test is None or self._attempt is not attempt:
            self._test, self._attempt = self._start(attempt), attempt
            self._watcher.contexts.clear()
        self._test.fixture = self._plugin.fixture
        return self._test

    def _start(self, attempt: "Attempt") -> TestRun:
        item = attempt.item
        names = re.sub(r"\[.*", "", item.nodeid.partition("::")[2], flags=re.DOTALL).split("@")[0]
        case = getattr(getattr(item, "callspec", None), "id", "")
        here = os.path.relpath(item.path, self._config.invocation_params.dir).replace(os.sep, "/")
        return TestRun(
            self.run,
            node_id=f"{here}::{item.nodeid.partition('::')[2]}",
            function=names.replace("::", "."),
            case="-".join(part for part in case.split("-") if part != "chromium"),
            output_folder=self._output_folder(attempt),
            base_url=lambda: self._base_url(item),
            started=attempt.started,
        )

    def _output_folder(self, attempt: "Attempt") -> Path:
        """pytest-playwright's folder for the test, or one like it where the test uses none of its fixtures."""
        if attempt.output_path:
            return Path(attempt.output_path)
        name = slugify(attempt.item.nodeid)
        if len(name) > 255:
            name = f"{name[:100]}-{digest(attempt.item.nodeid)}"
        return Path(self._config.invocation_params.dir, self._config.getoption("--output", "test-results"), name)

    def _base_url(self, item: pytest.Item) -> str | None:
        marker, fixtures = item.get_closest_marker("browser_context_args"), getattr(item, "funcargs", None) or {}
        candidates = (
            marker and marker.kwargs.get("base_url"),
            fixtures.get("browser_context_args", {}).get("base_url"),
            fixtures.get("base_url"),
            self._plugin.base_url,  # for a test that asks for its page by `getfixturevalue`
            self._config.getoption("--base-url", None),
        )
        return next((each for each in candidates if each and isinstance(each, str)), None)

    def finish_phase(self, attempt: "Attempt", report: pytest.TestReport) -> None:
        test = self._test if self._attempt is attempt else None
        if test is not None and report.failed and test.logs:
            lines = [steps_that_ran(as_json(test.logs)["flows"]), *self._save_screenshots(test)]
            report.sections.append(("pageai steps", "\n".join(lines)))
        if test is not None and report.when == "teardown":
            self._conclude(test, attempt, report)
        if reason := reason_to_stop(self.run):
            attempt.item.session.shouldstop = f"pageai: {reason}"
        if redact:
            scrub_report(report)

    def _save_screenshots(self, test: TestRun) -> list[str]:
        """Of each tab that the test's calls ended on, while its fixtures still keep it open."""
        latest = {context.page: context for context in reversed(self._watcher.contexts)}
        lines = []
        for context in list(latest.values())[:_MOST_FAILURE_SCREENSHOTS]:
            if (image := _screenshot(context)) is None:
                continue
            self._last_look.append(Picture(image))
            number = len(self._last_look)
            path = test.output_folder / f"pageai-failed{f'-{number}' * (number > 1)}.png"
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(image)
            except OSError as error:
                lines.append(f"screenshot: {path} cannot be written: {error.strerror}")
            else:
                lines.append(f"screenshot: {os.path.relpath(path, self._config.invocation_params.dir)}")
        return lines

    def _conclude(self, test: TestRun, attempt: "Attempt", report: pytest.TestReport) -> None:
        try:
            test.conclude(passed=attempt.passing, fixtures=getattr(attempt.item, "fixturenames", []))
        except PageAIError as error:
            if attempt.passing:  # otherwise only drafts are lost, and the test's own failure matters more
                report.outcome, report.longrepr = "failed", f"The test passed, but its flows were not saved. {error}"
            attempt.passing = False
        result = self._result(test, attempt)
        for flow in filter(was_repaired, result["flows"]):
            report.user_properties.append(("pageai_repaired", "\n".join([flow["instruction"], *flow["diff"]])))
        setattr(report, "pageai", result)  # noqa: B010

    def _result(self, test: TestRun, attempt: "Attempt") -> Json:
        result = as_json(test.logs, self._last_look if self.run.settings.report else []) | {
            "test": printable(attempt.item.nodeid),
            "passed": attempt.passing,
            "used": {file: sorted(digests) for file, digests in test.used.items()},
        }
        if isinstance(self.run.library, SendingLibrary):
            result["changes"] = self.run.library.take_unsent()
        self._test, self._last_look = None, []
        self._watcher.contexts.clear()
        return result

    def interrupt(self) -> Json | None:
        """End a test that will have no report. Its finished flows stay as drafts, and what it cost is counted."""
        test, attempt = self._test, self._attempt
        if test is None or attempt is None:
            return None
        attempt.passing = False
        with suppress(PageAIError):
            test.conclude(passed=False, fixtures=[])
        return self._result(test, attempt)

    def close(self) -> None:
        self._shared.close(last=self._plugin.is_apart or not self._plugin.is_worker)


def _screenshot(context: FlowContext) -> bytes | None:
    try:
        return if_possible(context, lambda: marked_screenshot(context.session, context.page))
    except Exception:  # the test ran a Playwright of its own, and has stopped it or left it in another thread
        return None
