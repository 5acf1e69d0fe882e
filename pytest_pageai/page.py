"""`page.ai` and `page.run`, as attributes of Playwright's own Page class."""

import sys
from collections.abc import Callable, Iterable, Mapping
from types import FrameType
from typing import TYPE_CHECKING, Any, TypeVar, cast, overload

from playwright.sync_api import Locator, Page, Playwright, sync_playwright

from .errors import CheckFailed, PageAIError

if TYPE_CHECKING:
    from .flows.result import FlowResult
    from .flows.state import TestRun
    from .recordings.keys import Site
    from .tools.catalog import GivenTool

T = TypeVar("T")
Values = Mapping[str, Any] | None

# The plugin of each pytest run in this process adds its way to the running test. The last one counts.
current_tests: list[Callable[[], "TestRun"]] = []


def _enter(frame: FrameType, work: Callable[["TestRun", "Site"], T]) -> T:
    """Run a call, and let its error leave with no secret and none of our frames."""
    __tracebackhide__ = True
    from .recordings.keys import Site
    from .text.redaction import redact

    try:
        if not current_tests:
            raise PageAIError("page.ai and page.run work only while pytest runs a test or a fixture.")
        return work(current_tests[-1](), Site.of(frame))
    except PageAIError as error:
        # Kinds that only we tell apart leave as the public kind that they belong to.
        kinds = [kind for kind in type(error).__mro__ if kind.__module__ == PageAIError.__module__]
        kind: type[PageAIError] = CheckFailed if CheckFailed in kinds else kinds[0]
        failure = kind(redact(error.message), **{label: redact(text) for label, text in error.details.items() if text})
        failure.__cause__ = error.__cause__
    raise failure from failure.__cause__


class AI:
    """Plain-language calls on one page. The first run asks a model; later runs replay its recording."""

    def __init__(self, page: Page) -> None:
        self._page = page

    def _perform(self, kind: Any, instruction: str, **options: Any) -> "FlowResult[Any]":
        __tracebackhide__ = True
        from .flows.call import Call
        from .flows.perform import perform

        return _enter(
            sys._getframe(2),
            lambda test, site: perform(test, Call(kind, instruction, site, **options), self._page),
        )

    def __call__(
        self,
        instruction: str,
        *,
        allowed_tools: "Iterable[str | GivenTool] | None" = None,
        tools: "Iterable[GivenTool]" = (),
        values: Values = None,
        secrets: Mapping[str, str] | None = None,
        schema: Any = None,
        name: str | None = None,
        max_steps: int = 50,
        cache: bool = True,
        fresh_emails: bool | None = None,
        timeout: float | None = None,
    ) -> "FlowResult[Any]":
        """Carry out an instruction. `{x}` in it stands for a key of `values`, `secrets` or the test's memory."""
        __tracebackhide__ = True
        return self._perform(
            "ai",
            instruction,
            allowed_tools=allowed_tools,
            tools=tools,
            values=values,
            secrets=secrets,
            schema=schema,
            name=name,
            max_steps=max_steps,
            cache=cache,
            fresh_emails=fresh_emails,
            timeout=timeout,
        )

    def expect(
        self,
        claim: str,
        *,
        values: Values = None,
        within: Locator | str | None = None,
        cache: bool = True,
        timeout: float | None = None,
    ) -> None:
        """Raise CheckFailed unless the claim holds."""
        __tracebackhide__ = True
        self._perform("expect", claim, values=values, within=within, cache=cache, timeout=timeout)

    @overload
    def extract(
        self,
        description: str,
        schema: type[T],
        *,
        values: Values = None,
        within: Locator | str | None = None,
        cache: bool = True,
        timeout: float | None = None,
    ) -> T: ...
    @overload
    def extract(
        self,
        description: str,
        schema: Any,
        *,
        values: Values = None,
        within: Locator | str | None = None,
        cache: bool = True,
        timeout: float | None = None,
    ) -> Any: ...
    def extract(
        self,
        description: str,
        schema: Any,
        *,
        values: Values = None,
        within: Locator | str | None = None,
        cache: bool = True,
        timeout: float | None = None,
    ) -> Any:
        """Read today's page into any type that pydantic can validate."""
        __tracebackhide__ = True
        if schema is None:
            raise PageAIError("extract needs a schema, such as str or list[int].")
        return self._perform(
            "extract", description, schema=schema, values=values, within=within, cache=cache, timeout=timeout
        ).data

    def locate(
        self,
        description: str,
        *,
        values: Values = None,
        within: Locator | str | None = None,
        cache: bool = True,
        timeout: float | None = None,
    ) -> Locator:
        """A Playwright locator for the one element that the description means."""
        __tracebackhide__ = True
        return cast(
            Locator,
            self._perform("locate", description, values=values, within=within, cache=cache, timeout=timeout).data,
        )


def _run(self: Page, tool: "str | GivenTool", params: Values = None, /, **named: Any) -> Any:
    """Call one tool, by name or as an object, and return its value."""
    __tracebackhide__ = True
    from .flows.direct import run_tool

    if not isinstance(params, Mapping | None):
        raise PageAIError(f"page.run takes a tool's parameters as a dict or by name, not as a {type(params).__name__}.")
    return _enter(sys._getframe(1), lambda test, site: run_tool(test, site, self, tool, {**(params or {}), **named}))


if TYPE_CHECKING:

    class AIPage(Page):
        """A Page as editors and type checkers should see it. At run time it is Page itself."""

        ai: AI
        run = _run

else:
    AIPage = Page


def install() -> None:
    """Give every Page its two attributes, and every Playwright our selector engine."""
    if getattr(Page, "run", None) is _run:
        return
    setattr(Page, "ai", property(AI))  # noqa: B010
    setattr(Page, "run", _run)  # noqa: B010
    # An engine must be registered before a page exists, also where a test starts Playwright itself.
    manager = type(sync_playwright())
    start = getattr(manager.__enter__, "__wrapped__", manager.__enter__)

    def start_with_engine(self: Any) -> Playwright:
        from .browser.engine import register

        playwright: Playwright = start(self)
        register(playwright)
        return playwright

    setattr(start_with_engine, "__wrapped__", start)  # noqa: B010
    setattr(manager, "__enter__", start_with_engine)  # noqa: B010
