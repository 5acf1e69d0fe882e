"""The pytest plugin. It loads in every run, so it imports the rest only when a test makes a call."""

import time
import uuid
from collections.abc import Generator
from typing import TYPE_CHECKING, Any, cast

import pytest

from . import hooks, page
from .errors import PageAIError
from .settings import OPTIONS, Settings, flag_of, is_switch, load_settings

if TYPE_CHECKING:
    from .runner import Runner


STARTED = pytest.StashKey[float]()
PASSING = pytest.StashKey[bool]()


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(hooks)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("pageai", "browser tests in plain language")
    for option in OPTIONS:
        key, help = f"pageai_{option.name}", option.metadata["help"]
        if is_switch(option.name):
            group.addoption(flag_of(option.name), dest=key, action="store_const", const="true", help=help)
        else:
            group.addoption(flag_of(option.name), dest=key, metavar=option.name.upper(), help=help)
        parser.addini(key, help, type="string", default="")


def pytest_configure(config: pytest.Config) -> None:
    try:
        settings = load_settings(config.getoption, lambda key: _ini_text(config, key))
    except PageAIError as error:
        raise pytest.UsageError(str(error)) from None
    page.install()
    config.pluginmanager.register(Plugin(config, settings), "pageai-run")


def _ini_text(config: pytest.Config, key: str) -> str:
    try:
        value = config.getini(key)
    except TypeError as error:
        raise PageAIError(f"{error}. Write it in quotes.") from None
    return " ".join(value) if isinstance(value, list) else str(value)


@pytest.fixture
def ai_page(page: Any) -> "page.AIPage":
    """The `page` fixture, under a type that shows `ai` and `run` to editors and type checkers."""
    return cast("Any", page)  # type: ignore[no-any-return]


class Plugin:
    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        self.config, self.settings = config, settings
        self.run_id: str = getattr(config, "workerinput", {}).get("pageai_run") or uuid.uuid4().hex
        self.item: pytest.Item | None = None
        self.fixture: str | None = None  # the one of wider scope that is being set up
        self.base_url: str | None = None
        self.results: list[dict[str, Any]] = []  # one for each test that made a call, from all workers
        self._runner: Runner | None = None
        page.current_tests.append(self._current_test)

    @property
    def runner(self) -> "Runner":
        if self._runner is None:
            from .runner import Runner

            self._runner = Runner(self)
        return self._runner

    def _current_test(self) -> Any:
        return self.runner.current_test()

    def pytest_report_header(self) -> str:
        return f"pageai: mode {self.settings.mode} ({self.settings.mode_source})"

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["pageai_run"] = self.run_id

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(
        self, fixturedef: pytest.FixtureDef[Any], request: pytest.FixtureRequest
    ) -> Generator[None, Any, Any]:
        outer = self.fixture
        if fixturedef.scope != "function":
            self.fixture = fixturedef.argname
        try:
            value = yield
        finally:
            self.fixture = outer
        if fixturedef.argname == "base_url" and isinstance(value, str):
            self.base_url = value
        elif fixturedef.argname == "browser_context_args" and isinstance(value, dict):
            self.base_url = value.get("base_url") or self.base_url
        elif fixturedef.argname == "launch_browser":
            self._choose_browser(request)
        return value

    def _choose_browser(self, request: pytest.FixtureRequest) -> None:
        """`launch_browser` reads its arguments when it is called, so the user's own are known by now."""
        from .browser.launch import browser_executable

        arguments = request.getfixturevalue("browser_type_launch_args")
        if {"executable_path", "channel"} & set(arguments) or request.getfixturevalue("connect_options"):
            return
        if path := browser_executable(request.getfixturevalue("browser_type"), self.settings.browser_path):
            arguments["executable_path"] = path

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        self.item = item
        item.stash[STARTED] = time.time()
        item.stash[PASSING] = True

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if not report.passed or hasattr(report, "wasxfail"):
            item.stash[PASSING] = False
        if self._runner is not None:
            self._runner.finish_phase(item, report)
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed and self.item is not None and report.nodeid == self.item.nodeid:
            self.item.stash[PASSING] = False  # a subtest
        if result := getattr(report, "pageai", None):
            self.results.append(result)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self.results:
            from .reporting.summary import summary_lines

            terminalreporter.section("pageai")
            for line in summary_lines(self.results):
                terminalreporter.write_line(line)

    def pytest_unconfigure(self) -> None:
        page.current_tests.remove(self._current_test)
        if self._runner is not None:
            self._runner.close()
