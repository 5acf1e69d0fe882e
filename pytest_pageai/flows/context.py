"""One running call: its page, values and tools, and the one place where a tool is run."""

import hashlib
import json
import secrets
import shlex
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, is_dataclass
from datetime import date
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urljoin, urlsplit

from playwright.sync_api import Error, Locator, Page
from pydantic import BaseModel

from ..browser.dialogs import DialogOpen
from ..browser.effects import App
from ..browser.element import Element, Selection, locators_for, plain_message, resolve
from ..browser.finder import Finder
from ..browser.identity import Naming, identify
from ..browser.session import Rest, session_of
from ..errors import CheckFailed, ElementNotFound, PageAIError, ToolError
from ..planners.base import Planner, Reply, Request
from ..planners.prompt import question_request
from ..recordings.describe import describe_step
from ..recordings.format import Step, Target
from ..text.patterns import mask_volatile
from ..text.redaction import UNNAMED, redact
from ..text.templates import Scope, in_script, in_selector, in_url, names_in, strings_in
from ..text.urls import origin_of, route_pattern
from ..text.wording import Wording
from ..tools.base import Tool
from ..tools.catalog import Toolbox
from .call import Call
from .log import FlowLog, StepLog, logger
from .planning import consult, require_planner
from .restore import Restorer
from .secrecy import INVENTED, guard_origin, invent, origins_named_in, secrets_in
from .state import TestRun

if TYPE_CHECKING:
    from .recorder import Recorder

T = TypeVar("T")

_ENCODINGS = {"url": in_url, "code": in_script}
_LONGEST_RESULT = 6000


class ToolCrashed(ToolError):
    """A user's tool raised an exception."""


class CheckCrashed(ToolCrashed, CheckFailed):
    """A user's tool failed an assertion."""


class FlowContext:
    """Implements `ToolContext`."""

    def __init__(self, test: TestRun, call: Call, page: Page, log: FlowLog) -> None:
        self.test, self.call, self.log = test, call, log
        self.settings = test.run.settings
        self.session = session_of(page)
        self.timeout = call.timeout or self.settings.timeout
        self.memory = test.memory
        self.output_folder = test.output_folder
        self.test_started = test.started
        self.schema = call.schema
        self.within = page.locator(call.within) if isinstance(call.within, str) else call.within
        self.direct = self.replaying = False
        self.step = Step(do="", tool="")
        self.tools = Toolbox()
        self.planner: Planner | None = None
        self.image: bytes | None = None
        self.data: Any = None
        self.seed = ""
        self.hidden: list[str] = []  # passwords that the instruction spells out
        self.typed_address = False
        self.ancestors: tuple[str, ...] = ()  # the named flows that are running
        self.on_expect: Callable[[str], None] = lambda claim: None
        self.on_named_flow: Callable[[str, Mapping[str, Any]], None] = lambda name, values: None
        self.drift: list[str] = []  # met in the current step
        self.recorder: Recorder | None = None  # while a planner is recording
        self.guidance: list[str] = []  # what a person has told the planner, shown with every view
        self._page = page
        self._opener: Page | None = page.opener()
        self._turn: dict[str, str] = {}
        self.scope = Scope(
            call.values or {}, {**test.invented, **(call.secrets or {})}, test.memory, cache(self._today)
        )
        self.speak_of(call.instruction)
        base_url = test.base_url()
        self.app = App(self.settings, [url for url in (page.url, base_url) if url and origin_of(url)])
        self._secret_origins = {origin_of(url) for url in (page.url, base_url or "", *self.settings.secret_origins)}

    def speak_of(self, instruction: str, *, is_template: bool = False) -> None:
        self.wording = Wording(instruction if is_template else self.scope.template(instruction))
        self.restorer = Restorer(self.scope, self.wording)

    def _today(self) -> date:
        """By the page's own clock and time zone."""
        if self.session.dialogs.held is not None:
            return date.today()
        try:
            return date(
                *self.page.evaluate("[new Date().getFullYear(), new Date().getMonth() + 1, new Date().getDate()]")
            )
        except (Error, TypeError, ValueError):
            return date.today()  # the page is navigating, or has replaced Date with something else

    @property
    def page(self) -> Page:
        if self._page.is_closed() and self._opener is not None and not self._opener.is_closed():
            self.switch_to(self._opener)  # a sign-in popup has closed itself
        return self._page

    @property
    def values(self) -> Mapping[str, Any]:
        return self.scope.values

    @property
    def finder(self) -> Finder:
        return Finder(self.session, self.page, self.within, self.scope, self.rest)

    def switch_to(self, page: Page) -> None:
        self._opener = page.opener() or (self._page if page is not self._page else None)
        self._page = page

    def rest(self, since: int = 0) -> Rest:
        return self.session.rest(self.page, self.app.counts, since)

    def unless_dialog(self, work: Callable[[], T]) -> T | None:
        """Do work that waits on the page, unless a dialog is open or opens, or the tab closes."""
        page = self.page
        try:
            return self.session.dialogs.run(work)
        except DialogOpen:
            return None
        except Error:
            if not page.is_closed():
                raise
            return None

    def show_model(self, image: bytes) -> None:
        self.image = image

    def expect(self, claim: str) -> None:
        self.on_expect(claim)

    def run_named_flow(self, name: str, values: Mapping[str, Any]) -> None:
        self.on_named_flow(name, values)

    def consult(self, request: Request) -> Reply:
        self.planner = self.planner or require_planner(self.test, self.call)
        return consult(self.test.run, self.planner, request, self.log)

    def ask_model(self, question: str, text: str) -> str:
        answer = self.consult(question_request(question, text)).text.strip()
        if not answer:
            raise ToolError("The model gave no answer.")
        return answer

    def as_template(self, page_text: str, *, mask: bool = True) -> str:
        template = self.restorer.page_text(page_text)
        return mask_volatile(template, self.wording.text) if mask else template

    def route_pattern(self, url: str) -> str:
        known = [each.text for each in self.restorer.known() if each.spoken]
        return route_pattern(url, self.restorer.page_text, known)

    def absolute_url(self, url: str) -> str:
        url = url.strip()
        here = self.page.url if origin_of(self.page.url) else None
        home = next(iter(self.app.homes), None)
        base = (home or here) if url.startswith("/") and not self.direct else (here or home)
        try:
            absolute = urljoin(base or "", url)
            relative = not urlsplit(absolute).scheme
        except ValueError as error:
            raise ToolError(f"{url!r} is not a URL: {error}.") from None
        if relative and not absolute.startswith("/"):
            raise ToolError(f"{url!r} is relative, and there is neither a page nor a base URL to start from.")
        if not self.direct and not relative:
            if not origin_of(absolute):
                raise ToolError("Only http and https URLs can be opened.")
            held = [
                name
                for name, value in self.scope.secrets.items()
                if any(value == found for *_, found in redact.find(absolute))
            ]
            guard_origin(held, origin_of(absolute), self._origins_for_secrets())
        return absolute

    def _origins_for_secrets(self) -> set[str]:
        # A URL in a remembered value came from a page, and so cannot name an origin.
        given = Scope(self.values, {}, {})
        spoken = [str(given.value(name)) for name in names_in(self.wording.template) if given.knows(name)]
        urls = [text for text in spoken if origin_of(text) and text not in self.memory.values()]
        return self._secret_origins | origins_named_in(" ".join([self.wording.text, *urls]))

    def _seed_of_turn(self) -> str:
        """Differs for each test, case and loop turn, and is the same on every run and machine."""
        test = self.test
        self.seed = self.seed or secrets.token_hex(4)
        if self.seed not in self._turn:
            test.turns[self.seed] += 1
            own = self.call.site.function == test.function and not self.ancestors  # then it survives a rename
            who = "" if own else f"{test.node_id.partition('::')[0].rpartition('/')[2]} {test.function}"
            self._turn[self.seed] = f"{self.seed} {'' if test.fixture else who + test.case} {test.turns[self.seed]}"
        return self._turn[self.seed]

    def random_tag(self) -> str:
        self.typed_address = True
        fresh = self.settings.fresh_emails if self.call.fresh_emails is None else self.call.fresh_emails
        if self.direct:
            return secrets.token_hex(5)
        nth = sum(step.tool == self.step.tool for step in self.log.steps)
        stable = hashlib.sha256(f"{self._seed_of_turn()} {nth}".encode()).hexdigest()[:10]
        return secrets.token_hex(5) if fresh else stable

    def learn_secret(self, name: str, value: str) -> None:
        self.scope.secrets[name] = value
        redact.add(name, value, self._plain_sight(value))

    def _plain_sight(self, value: str) -> str:
        """Where a common word may stand for reasons of its own."""
        if not redact.is_common(value) or self.session.dialogs.held is not None or self.page.is_closed():
            return ""
        told = (
            self.wording.text.replace(value, "", 1)
            if value in self.hidden or not self.call.secrets
            else self.wording.text
        )
        return " ".join([told, *map(str, self.values.values()), self.page.url, self.session.visible_text(self.page)])

    def invented_password(self, name: str) -> str:
        if name not in self.scope.secrets:
            self.test.invented[name] = invent(name, self._seed_of_turn())
            self.learn_secret(name, self.test.invented[name])
        return self.scope.secrets[name]

    def resolve(
        self, selector: object, tool: Tool | None = None, *, first: bool = True, timeout: float | None = None
    ) -> Element:
        """The element that a test or a model named for a tool. `first`: it is the one that the tool acts on."""
        acts = tool is not None and tool.kind == "action" and first
        return resolve(
            self.session,
            self.locators(selector),
            "the locator" if isinstance(selector, Locator) else repr(selector),
            self.timeout if timeout is None else timeout,
            acts=acts,
            usable=bool(acts and tool and tool.usable),
            meant=tool.meant if tool else None,
        )

    def locators(self, selector: object) -> list[Locator]:
        if isinstance(selector, str):
            selector = self.scope.fill(self.scope.template(selector), in_selector)
        return locators_for(self.session, self.page, self.within, selector)

    def selection(self, selector: object) -> Selection:
        def every() -> list[Locator]:
            found = (locator.filter(visible=True).all() for locator in self.locators(selector))
            return next(filter(None, found), [])

        return Selection(lambda timeout: self.resolve(selector, timeout=timeout), every)

    def identify(
        self, element: Element, *, reading: bool = False, every: bool = False
    ) -> tuple[Target, dict[str, Any]]:
        naming = Naming(self.wording, self.scope, self.restorer.page_text)
        return identify(element, self.page, self.within, naming, reading=reading, every=every)

    def target_for(self, selector: object, *, every: bool = False) -> tuple[Target, Element]:
        element = self.resolve(selector)
        return self.identify(element, reading=True, every=every)[0], element

    def find(self, target: Target) -> Element:
        element = self.finder.find(target, self.timeout)
        self.note_drift(element.drift)
        return element

    def note_drift(self, drift: list[str]) -> None:
        if drift and self.settings.strict:
            raise ElementNotFound(
                f"The page has drifted, and the strict setting is on: {'; '.join(drift)}.",
                Next=f"pytest {shlex.quote(self.test.node_id)} --pageai-mode=auto --pageai-update --pageai-strict=false",
            )
        self.drift += [each for each in drift if each not in self.drift]

    def with_target(self, step: Step, name: str, target: Target) -> Step:
        changed = step.model_copy(update={"targets": step.targets | {name: target}})
        return changed.model_copy(update={"do": describe_step(changed)})

    def arguments(
        self, tool: Tool, params: Mapping[str, Any], given_elements: Mapping[str, Any] | None = None
    ) -> dict[str, Any]:
        """Validated arguments from templates. Elements are still to be put in."""
        for name in (name for template in strings_in(dict(params)) for name in names_in(template)):
            if INVENTED.fullmatch(name):
                self.invented_password(name)
        filled = {
            name: self.scope.fill(value, _ENCODINGS[name])
            if tool.ours and name in _ENCODINGS and isinstance(value, str)
            else self.scope.fill_data(value)
            for name, value in params.items()
        }
        elements = dict.fromkeys(tool.element_parameters) if given_elements is None else dict(given_elements)
        for name, selector in (given_elements or {}).items():
            if selector is None and tool.parameters[name].default is not None:
                raise ToolError(f"{tool.name} needs a {name}.")
        return tool.validate(elements | filled)

    def execute(self, tool: Tool, step: Step, arguments: dict[str, Any], elements: Mapping[str, Any]) -> Any:
        """Run a tool, keep its result in memory, and log the step."""
        element = next((each for each in elements.values() if isinstance(each, Element)), None)
        self.step = step
        self._protect_secrets(tool, step, arguments, element)
        with self.test.run.observer.step(self, step, element):
            return self._execute(tool, step, arguments, elements)

    def _execute(self, tool: Tool, step: Step, arguments: dict[str, Any], elements: Mapping[str, Any]) -> Any:
        started = time.monotonic()
        for name, element in elements.items():
            arguments[name] = element.locator if tool.element_parameters[name] is Locator else element
        if tool.kind == "action":
            self.session.action_times.append(time.time())
        try:
            result = self._invoke(tool, arguments)
        finally:
            self.step = step  # a tool may have run steps of its own
        if step.saves is None and tool.keeps and result is not None and not self.replaying:
            taken = {each.result.partition(" ")[0] for each in self.log.steps}
            step.saves = next(
                name
                for number in range(1, 9999)
                if f"{{{(name := tool.name + str(number) * (number > 1))}}}" not in taken
            )
        if step.saves is not None:
            self.memory[step.saves] = result
            self.restorer.spoken.add(step.saves)
        if not self.app.homes and origin_of(self.page.url):
            self.app.homes.append(self.page.url)  # the call began on a blank page
        self.log_step(tool, step, result, time.monotonic() - started)
        return result

    def log_step(self, tool: Tool, step: Step, result: Any, seconds: float) -> None:
        shown = "" if tool.kind == "look" else show_result(result, 300)
        entry = StepLog(
            tool.name,
            step.do,
            step.params,
            seconds,
            f"{{{step.saves}}} = {shown}" if step.saves else shown,
            self.drift,
        )
        self.drift = []
        if tool.kind != "look":
            self.log.steps.append(entry)
        if logger.isEnabledFor(20):
            logger.info(
                "%s",
                redact(
                    f"step {len(self.log.steps)}: {tool.name}: {step.do}"
                    + (f" -> {entry.result}" if entry.result else "")
                ),
            )

    def _protect_secrets(self, tool: Tool, step: Step, arguments: dict[str, Any], element: Element | None) -> None:
        names = secrets_in(step.params, self.scope)
        # A URL is guarded where it is resolved. A user's own tool, a toolkit and a check send nothing to the page.
        if names and tool.origin == "built in" and tool.kind in ("action", "read") and "url" not in step.params:
            origin = element.state["origin"] if element else origin_of(self.page.url)
            guard_origin(names, origin_of(origin), self._origins_for_secrets())
        if element is not None and element.state.get("password") and isinstance(text := arguments.get("text"), str):
            if text not in redact:
                named = names_in(step.params.get("text", ""))
                redact.add(named[0] if len(named) == 1 else UNNAMED, text, self._plain_sight(text))

    def _invoke(self, tool: Tool, arguments: dict[str, Any]) -> Any:
        dialogs = self.session.dialogs
        if tool.ours and tool.name == "handleBrowserDialog":
            return tool.invoke(arguments, context=self)
        dialogs.check_clear()
        page = self.page
        try:
            return dialogs.run(lambda: tool.invoke(arguments, page=page, context=self))
        except DialogOpen:
            if tool.kind == "action" or tool.name == "wait":
                return None  # the dialog is what the step did
            raise
        except PageAIError:
            raise
        except Error as error:
            if tool.ours and tool.name in ("click", "pressKey") and page.is_closed() and self.page is not page:
                return None  # closing its popup is what the step did
            if tool.ours:
                raise ToolError(f"{tool.name} failed: {plain_message(error)}") from None
            raise ToolCrashed(f"{tool.name} failed: {plain_message(error)}") from error
        except Exception as error:
            if tool.ours:
                raise
            kind = CheckCrashed if isinstance(error, AssertionError) else ToolCrashed
            raise kind(f"{tool.name} raised {type(error).__name__}: {error}") from error


def show_result(result: Any, most: int = _LONGEST_RESULT) -> str:
    def plain(value: Any) -> Any:
        if isinstance(value, BaseModel):
            return value.model_dump()
        if isinstance(value, bytes):
            return f"({len(value)} bytes)"
        return asdict(value) if is_dataclass(value) and not isinstance(value, type) else str(value)

    if result is None or isinstance(result, Locator):
        return ""
    if isinstance(result, str) or hasattr(result, "findings"):
        text = str(result)
    else:
        try:
            text = json.dumps(result[:most] if isinstance(result, list) else result, default=plain, ensure_ascii=False)
        except (TypeError, ValueError):
            text = str(result)
    text = redact(text[: most + 2000])
    return text if len(text) <= most else f"{text[:most]}… (cut short)"
