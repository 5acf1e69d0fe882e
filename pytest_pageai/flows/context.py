"""One running call: its page, its values and its tools."""

import re
import secrets
import shlex
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from functools import cache, partial
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urljoin, urlsplit

from playwright.sync_api import Error, Locator, Page

from ..browser.dialogs import DialogOpen
from ..browser.effects import App
from ..browser.element import Element, Selection, locators_for, resolve
from ..browser.engine import Surface
from ..browser.finder import Finder
from ..browser.identity import Naming, identify
from ..browser.session import Rest, session_of
from ..errors import ElementNotFound, ToolError
from ..planners.base import Planner, Reply, Request
from ..planners.prompt import question_request
from ..recordings.format import Step, Target, digest
from ..text.patterns import mask_volatile
from ..text.templates import EARLIER, Scope, in_selector, names_in
from ..text.urls import origin_of, route_pattern
from ..text.wording import Wording
from ..tools.base import Tool
from ..tools.catalog import Toolbox
from .call import Call
from .chance import Chance
from .log import FlowLog
from .person import Person
from .planning import consult, require_planner
from .restore import Restorer
from .secrecy import Secrecy
from .state import TestRun

if TYPE_CHECKING:
    from .recorder import Recorder

T = TypeVar("T")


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
        self.chance = Chance(test, call)
        self.saved: set[str] = set()  # the names in memory that this call has set
        self.ancestors: tuple[str, ...] = ()  # the named flows that are running
        self.on_expect: Callable[[str], None] = lambda claim: None
        self.on_named_flow: Callable[[str, Mapping[str, Any]], None] = lambda name, values: None
        self.drift: list[str] = []  # met in the current step
        self.updates: dict[str, Target] = {}  # today's identities of drifted targets, by their digests
        self.start_text = ""  # of the page, where the call may write a recording
        self.recorder: Recorder | None = None  # while a planner is recording
        self.guidance: list[str] = []  # what a person has told the planner, shown with every view
        self.told: set[str] = set()  # the texts that appeared before a view that the planner has seen
        self._page = page
        self._opener: Page | None = page.opener()
        secret_values = {**test.invented, **(call.secrets or {})}
        earlier = {} if call.name else dict(test.earlier)  # a named flow must run in any test
        self.scope = Scope(call.values or {}, secret_values, test.memory, cache(self._today), earlier)
        self.wording = Wording(self.scope.template(call.instruction))
        self.restorer = Restorer(self.scope, self.wording)
        base_url = test.base_url()
        self.app = App(self.settings, [url for url in (page.url, base_url) if url and origin_of(url)])
        self.secrecy = Secrecy(self)
        self.person = Person(self)

    @contextmanager
    def changed(self, **attributes: Any) -> Iterator[None]:
        """Set some attributes for a part of the call, such as a sub-flow."""
        saved = {name: getattr(self, name) for name in attributes}
        vars(self).update(attributes)
        try:
            yield
        finally:
            vars(self).update(saved)

    @property
    def is_tests_own(self) -> bool:
        """Whether no other test or case makes this call."""
        return self.call.site.function == self.test.function and not self.test.case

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
        pattern = route_pattern(url, self.restorer.page_text, known)
        # The user who logged in may or may not be the one whose name is in the route.
        return re.sub(rf"\{{{re.escape(EARLIER)}[^{{}}]+\}}", "*", pattern)

    def start_route(self, url: str) -> str:
        return re.sub(r"\{\w[^{}]*\}", "*", self.route_pattern(url))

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
            self.secrecy.guard_url(absolute)
        return absolute

    def random_tag(self) -> str:
        if self.direct:
            return secrets.token_hex(5)
        self.test.repeated_address |= self.replaying and not self.chance.fresh
        # By the step's number, so that a planner's failed attempts do not count.
        return self.chance.address_tag(sum(step.tool == self.step.tool for step in self.log.steps))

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
        naming = Naming(self.wording, self.scope, partial(self.restorer.page_text, earlier=False))
        target, facts = identify(element, self.page, self.within, naming, reading=reading, every=every)
        if self.within is not None and target.row:
            # The test has picked the row, and may pick another next time.
            wording = self.wording
            spoken = [each for each in target.row if names_in(each.text) or wording.names(each.text)]
            unanchored = target.model_copy(update={"row": spoken})
            if len(self.finder.every(unanchored)) == 1 and (unanchored.name or unanchored.required):
                target = unanchored
        self.restorer.follow_earlier(target)
        return target, facts

    def target_for(self, selector: object, *, every: bool = False) -> tuple[Target, Element]:
        element = self.resolve(selector)
        return self.identify(element, reading=True, every=every)[0], element

    def surface_of(self, target: Target) -> Surface:
        if not target.frames:
            return self.within or self.page
        return self.find(target.frames[-1].model_copy(update={"frames": target.frames[:-1]})).locator.content_frame

    def find(self, target: Target, *, usable: bool = False, meanwhile: Callable[[], object] = lambda: None) -> Element:
        element = self.finder.find(target, self.timeout, usable=usable, meanwhile=meanwhile)
        self.accept_drift(target, element)
        return element

    def selection_of(self, target: Target) -> Selection:
        if target.selector is not None:
            return self.selection(self.scope.fill(target.selector, in_selector))
        return Selection(lambda timeout: self.find(target), lambda: self.finder.every(target))

    def document(self) -> Element:
        """The page itself, for a step that names no element."""
        self.session.ask(self.page, "nothing")
        return Element(self.session, self.page.locator(":root"), {}, self.session.changes, self.page)

    def accept_drift(self, target: Target, element: Element) -> None:
        if element.drift and self.settings.strict:
            raise ElementNotFound(
                f"The page has drifted, and the strict setting is on: {'; '.join(element.drift)}.",
                Next=f"pytest {shlex.quote(self.test.node_id)} --pageai-strict=false --pageai-update",
            )
        self.drift += [each for each in element.drift if each not in self.drift]
        if element.drift and self.settings.update:
            self.updates[digest(target)] = self.identify(element, reading=target.name is None)[0]
