"""What a step did: noted at recording, and waited for on replay."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePath

from playwright.sync_api import Page

from ..recordings.format import Effects, Write
from ..settings import Settings
from ..text.templates import Scope
from ..text.urls import fits_route, fits_wildcards, origin_of, route_of, same_site
from .session import Session
from .traffic import Exchange

_ELSEWHERE = "(another site)"
_MOST_LOADS = 5


@dataclass(frozen=True)
class Mark:
    """A moment in a session. What a step did lies between two marks."""

    page: Page
    url: str
    closed: bool
    requests: int
    navigations: int
    tabs: int
    downloads: int

    @classmethod
    def now(cls, session: Session, page: Page) -> "Mark":
        counts = (session.traffic.count, session.navigations, len(session.opened), len(session.downloads))
        return cls(page, page.url, page.is_closed(), *counts)


@dataclass
class App:
    """Which URLs belong to the app under test."""

    settings: Settings
    homes: list[str]

    def owns(self, url: str) -> bool:
        origins = [origin_of(each) for each in self.settings.app_origins]
        return origin_of(url) in origins or any(same_site(url, home) for home in self.homes)

    def counts(self, exchange: Exchange) -> bool:
        url = exchange.request.url
        ignored = (fits_wildcards(f"*{pattern}*", url) for pattern in self.settings.ignore_urls)
        return self.owns(url) and not any(ignored)

    def place(self, url: str, route: str) -> str:
        return route if self.owns(url) or not origin_of(url) else _ELSEWHERE + route

    def is_at(self, place: str, url: str, scope: Scope) -> bool:
        same_side = place.startswith(_ELSEWHERE) == self.place(url, "").startswith(_ELSEWHERE)
        return same_side and fits_route(place.removeprefix(_ELSEWHERE), url, scope)


def _document_status(exchanges: list[Exchange], url: str) -> str | None:
    pages = (each for each in reversed(exchanges) if each.is_document and each.status)
    return next((each.status_class for each in pages if each.request.url == url.partition("#")[0]), None)


def observe(session: Session, app: App, start: Mark, end: Mark, pattern: Callable[[str], str]) -> Effects:
    """What happened between two marks. `pattern` gives the route pattern of a URL."""
    effects = Effects(closes_tab=end.closed and not start.closed)
    exchanges = [each for each in session.traffic.since(start.requests) if each.number < end.requests]
    actions = list(session.action_times)
    for exchange in exchanges:
        request = exchange.request
        if not exchange.status or not app.counts(exchange) or request.resource_type == "script":
            continue
        route = pattern(request.url)
        if exchange.writes:
            write = Write(
                method=request.method, route=route, operation=exchange.operation, status=exchange.status_class
            )
            if write not in effects.requests and not session.traffic.is_polling(exchange, actions):
                effects.requests.append(write)
        elif request.resource_type != "document" and route not in effects.loads and len(effects.loads) < _MOST_LOADS:
            effects.loads += [] if session.traffic.is_polling(exchange, actions) else [route]
    effects.loads.sort()
    status = _document_status(exchanges, end.url)
    if end.navigations > start.navigations and not end.closed and (status or route_of(end.url) != route_of(start.url)):
        effects.navigation, effects.status = app.place(end.url, pattern(end.url)), status
    if end.downloads > start.downloads:
        effects.download = PurePath(session.downloads[start.downloads].suggested_filename).suffix.lower()
    elif end.tabs > start.tabs:
        url = session.opened[start.tabs].url
        effects.tab = app.place(url, pattern(url))
    return effects


@dataclass
class Shortfall:
    wanted: str
    seen: str = ""
    final: bool = False  # waiting longer is unlikely to help


@dataclass
class Awaited:
    """The recorded effects of a step, held against what has happened since its mark."""

    session: Session
    app: App
    scope: Scope
    effects: Effects
    start: Mark

    def shortfall(self) -> Shortfall | None:
        effects, session, start = self.effects, self.session, self.start
        exchanges = session.traffic.since(start.requests)
        for write in effects.requests:
            if missing := self._write_shortfall(write, exchanges):
                return missing
        if effects.navigation is not None:
            url = start.page.url
            if session.navigations == start.navigations or not self.app.is_at(effects.navigation, url, self.scope):
                moved = "is at" if session.navigations > start.navigations else "stayed at"
                return Shortfall(f"the page goes to {effects.navigation}", f"it {moved} {url}")
            status = _document_status(exchanges, url)
            if status and status != effects.status and status in ("4xx", "5xx"):
                return Shortfall(f"{effects.navigation} loads", f"it answered {status}", final=True)
        if effects.tab is not None:
            urls = [page.url for page in session.opened[start.tabs :]]
            if not any(self.app.is_at(effects.tab, url, self.scope) for url in urls):
                return Shortfall(f"a tab opens at {effects.tab}", f"one opened at {urls[-1]}" if urls else "")
        if effects.download is not None:
            names = [each.suggested_filename for each in session.downloads[start.downloads :]]
            if not any(PurePath(name).suffix.lower() == effects.download for name in names):
                return Shortfall(f"a {effects.download or 'file'} download starts", ", ".join(names))
        if effects.closes_tab and not start.page.is_closed():
            return Shortfall("the tab closes")
        return None

    def _write_shortfall(self, write: Write, exchanges: list[Exchange]) -> Shortfall | None:
        words = " ".join(filter(None, (write.method, write.route, write.operation)))
        same = [
            each
            for each in exchanges
            if each.request.method == write.method
            and self.app.owns(each.request.url)
            and fits_route(write.route, each.request.url, self.scope)
            and each.operation == write.operation
        ]
        if same and not any(map(self.app.counts, same)):
            return None
        ignored = (fits_wildcards(f"*{pattern}*", write.route) for pattern in self.app.settings.ignore_urls)
        if not same:
            return None if any(ignored) else Shortfall(f"{words} answers {write.status}", "no such request was sent")
        if any(each.status is None for each in same):
            return Shortfall(f"{words} answers {write.status}", "it has not answered")
        recorded = {
            each.status for each in self.effects.requests if (each.method, each.route) == (write.method, write.route)
        }
        standing = (each for each in same if not any(map(each.was_retried_by, same)))
        wrong = next((each for each in standing if each.status_class not in recorded), None)
        if wrong is not None:
            seen = f"it answered {wrong.status}" if wrong.status else "it failed"
            return Shortfall(f"{words} answers {write.status}", seen, final=True)
        return None

    def still_loading(self) -> bool:
        """Whether data that the step fetched at recording has yet to arrive."""
        answered = [
            each.request.url for each in self.session.traffic.since(self.start.requests) if each.status is not None
        ]
        return not all(any(fits_route(route, url, self.scope) for url in answered) for route in self.effects.loads)
