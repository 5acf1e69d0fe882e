"""The pytest plugin. It loads in every run, so it imports the rest only when a test makes a call."""

import os
import time
import uuid
from collections.abc import Callable, Generator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any, cast

import pytest
from playwright.sync_api import Browser, BrowserContext, BrowserType, Page

from . import hooks
from .browser.launch import browser_executable
from .browser.presence import note_launch
from .browser.sockets import watch
from .errors import PageAIError
from .options import add_options, read_settings
from .page import AIPage, current_tests, install
from .settings import Settings

if TYPE_CHECKING:
    from .flows.state import TestRun
    from .runner import Runner


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(hooks)


def pytest_addoption(parser: pytest.Parser) -> None:
    add_options(parser)


def pytest_configure(config: pytest.Config) -> None:
    plugin = Plugin(config, read_settings(config))
    install()
    _choose_browser(config, plugin.settings.browser_path)
    config.pluginmanager.register(plugin, "pageai-run")
    if plugin.settings.prune:
        from .reporting.prune import Pruning

        config.pluginmanager.register(Pruning(plugin), "pageai-prune")
    if plugin.settings.report and not plugin.is_worker:
        from .reporting.report import Report

        config.pluginmanager.register(Report(plugin, plugin.settings.report), "pageai-report")


def _choose_browser(config: pytest.Config, browser_path: str | None) -> None:
    """Only the launch itself sees all of a user's own arguments, whichever fixture or test makes it."""

    def with_browser(launch: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(launch)
        def launch_chosen(browser_type: BrowserType, *arguments: Any, **options: Any) -> Any:
            __tracebackhide__ = True
            # A "moz-" channel only says how to talk to a stock Firefox, wherever that is.
            names_program = options.get("channel") and not options["channel"].startswith("moz-")
            if not (options.get("executable_path") or names_program):
                headless = options.get("headless") is not False and not os.environ.get("PWDEBUG")
                try:
                    options["executable_path"] = browser_executable(browser_type, browser_path, headless=headless)
                except PageAIError as error:
                    raise error.with_traceback(None) from None
            launched = launch(browser_type, *arguments, **options)
            note_launch(launched, options)
            watch(launched)
            return launched

        return launch_chosen

    patch = pytest.MonkeyPatch()
    config.add_cleanup(patch.undo)
    for name in ("launch", "launch_persistent_context"):
        patch.setattr(BrowserType, name, with_browser(getattr(BrowserType, name)))


@pytest.fixture
def ai_page(page: Page) -> AIPage:
    """The `page` fixture, under a type that shows `ai` and `run` to editors and type checkers."""
    return cast(AIPage, page)


@dataclass(eq=False)
class Attempt:
    """One run of a test, which a plugin may run several times."""

    item: pytest.Item
    started: float
    passing: bool = True
    output_path: str = ""


class Plugin:
    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        sent = getattr(config, "workerinput", {}).get("pageai", {})
        self.config = config
        # A worker on another machine has another environment. Only where its browser is, it knows better.
        self.settings = replace(settings, **sent["settings"]) if sent else settings
        self.run_id: str = sent.get("run") or uuid.uuid4().hex
        self.is_worker = hasattr(config, "workerinput")
        self.is_apart: bool = sent.get("apart", False)  # a worker with a folder of its own
        self.attempt: Attempt | None = None
        self.fixture: str | None = None  # the one of wider scope that is being set up
        self.base_url: str | None = None
        self.results: list[dict[str, Any]] = []  # one for each attempt that made a call, from all workers
        self.closing_lines: list[str] = []  # of the summary
        self._budget_shares = 1
        self._has_runner = self._has_failed = False
        current_tests.append(self._current_test)

    @cached_property
    def runner(self) -> "Runner":
        from .runner import Runner

        runner = Runner(self)
        self._has_runner = True
        return runner

    def _current_test(self) -> "TestRun":
        return self.runner.current_test()

    def fail(self, line: str) -> None:
        """Something that was asked for did not happen, so the run must not end green."""
        self._has_failed = True
        self.closing_lines.append(f"error: {line}")

    def pytest_report_header(self) -> str:
        return f"pageai: mode {self.settings.mode} ({self.settings.mode_source})"

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_setupnodes(self, specs: Sequence[Any]) -> None:
        # Workers that are apart cannot keep one account, so each gets its share of the money.
        self._budget_shares = len(specs) if any(map(_is_apart, specs)) else 1

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        settings = asdict(self.settings)
        del settings["browser_path"]
        if self.settings.max_cost is not None:
            settings["max_cost"] /= self._budget_shares
        node.workerinput["pageai"] = {"run": self.run_id, "settings": settings, "apart": _is_apart(node.gateway.spec)}

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[Any]) -> Generator[None, Any, Any]:
        __tracebackhide__ = True
        outer = self.fixture
        if fixturedef.scope != "function":
            self.fixture = fixturedef.argname
        try:
            value = yield
        finally:
            self.fixture = outer
        if issubclass(type(value), (Browser, BrowserContext)):  # isinstance would wake a lazy object
            watch(value)  # a remote browser is not launched
        elif fixturedef.argname == "browser_context_args" and isinstance(value, dict):
            self.base_url = value.get("base_url")
        elif fixturedef.argname == "output_path" and self.attempt is not None and isinstance(value, str):
            self.attempt.output_path = value
        return value

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        self.attempt = Attempt(item, time.time())

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if self.attempt is None or self.attempt.item is not item:
            self.attempt = Attempt(item, time.time())  # a skip mark ended its setup before our turn
        if not report.passed or hasattr(report, "wasxfail"):
            self.attempt.passing = False
        if self._has_runner:
            self.runner.finish_phase(self.attempt, report)
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed and self.attempt is not None and report.nodeid == self.attempt.item.nodeid:
            self.attempt.passing = False  # a subtest
        result = getattr(report, "pageai", None)
        if result is None or self.is_worker:
            return
        self.results.append(result)
        if changes := result.pop("changes", None):
            try:
                self.runner.receiver.save(changes, getattr(report, "worker_id", ""))
            except PageAIError as error:
                self.fail(f"the flows of {result['test']} were not saved. {error}")

    def pytest_keyboard_interrupt(self) -> None:
        if self._has_runner and (result := self.runner.interrupt()):
            self.results.append(result)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._has_failed and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        lines = self.closing_lines
        if self.results:
            from .reporting.summary import summary_lines

            lines = summary_lines(self.results, self.settings) + lines
        if lines:
            terminalreporter.section("pageai")
        for line in lines:
            label = line.partition(" ")[0]
            terminalreporter.write_line(line, yellow=label in ("repaired", "drifted"), red=label == "error:")

    def pytest_unconfigure(self) -> None:
        current_tests.remove(self._current_test)
        if self._has_runner:
            self.runner.close()


def _is_apart(spec: Any) -> bool:
    """Whether an xdist worker runs on another machine or in another folder."""
    return not spec.popen or bool(spec.chdir or spec.via)
