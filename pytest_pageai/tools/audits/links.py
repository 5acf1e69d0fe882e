"""The links of a page that lead nowhere."""

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from playwright.sync_api import Cookie, Error

from ...browser.element import Element, plain_message
from ...errors import ToolError
from ...text.urls import origin_of, same_site
from ..awaiting import SideThread
from ..base import builtin
from ..context import ToolContext
from ..results import Limit, counted, first_lines, prepare_audit, safe_text, safe_url, surface_of
from .hazards import text_may_act, url_may_act

if TYPE_CHECKING:
    from .link_checker import Outcome

_OF_ONE_REQUEST = re.compile(
    r"sec-.*|if-.*|content-.*|accept(-encoding)?|cookie|host|origin|range|referer|upgrade.*|:.*"
)


@dataclass(frozen=True)
class CheckedLink:
    url: str
    status: int | None  # after redirects; None where there was no answer
    text: str
    reason: str = ""  # why it is broken, where the status does not say, or why it was skipped

    def __str__(self) -> str:
        return f"{self.url} {self.text!r}: {self.reason or self.status}"


@dataclass(frozen=True)
class LinkReport:
    url: str
    broken: list[CheckedLink]
    working: list[CheckedLink] = field(repr=False)
    skipped: list[CheckedLink] = field(repr=False)

    @property
    def checked(self) -> int:
        return len(self.broken) + len(self.working)

    def findings(self) -> list[str]:
        return [f"broken link to {self._place(link.url)}" for link in self.broken]

    def _place(self, url: str) -> str:
        if not origin_of(url):
            return url
        parts = urlsplit(safe_url(url))  # a token differs from run to run, and is no matter for a recording
        own = "" if origin_of(url) == origin_of(self.url) else "(another origin)"
        return (own if same_site(url, self.url) else str(parts.hostname)) + parts.path + f"?{parts.query}".rstrip("?")

    def __str__(self) -> str:
        lines = [f"{counted(len(self.broken), 'broken link')} of {self.checked:,} on {self.url}"]
        lines += first_lines(self.broken, 100)
        if self.skipped:
            lines += [f"{len(self.skipped):,} not checked", *first_lines(self.skipped, 10)]
        return "\n".join(lines)


@builtin("audit", aliases={"scope": "selector"})
def detect_broken_links(
    context: ToolContext, selector: Element | None = None, external: bool = True, limit: Limit = 5000
) -> LinkReport:
    """Fetch every link of the page, or of one element, except those that may log out or delete."""
    from .link_checker import LinkChecker, Outcome

    prepare_audit(context)
    page, origin = context.page, origin_of(context.page.url)
    texts: dict[str, str] = {}
    outcomes: dict[str, Outcome] = {}
    for _, links in context.session.ask_frames(surface_of(context, selector), "links"):
        for link in links:
            url = link["url"].partition("#")[0]
            if "#" in link["url"] and url == page.url.partition("#")[0]:
                continue  # a place on this page
            texts[url] = texts.get(url) or link["text"]
            if not origin_of(url) and re.match(r"(?i)https?:|/", url):
                outcomes[url] = Outcome(error="it is not a valid URL")
            elif reason := _reason_to_skip(link, None if external else origin):
                outcomes[url] = Outcome(skipped=reason)
    wanted = [url for url in texts if url not in outcomes]
    if len(wanted) > limit:
        raise ToolError(f"There are {len(wanted):,} links to check. Pass a selector, or a limit above {limit:,}.")
    if wanted:
        agent = page.evaluate("navigator.userAgent")
        checker = LinkChecker(origin, _own_cookies(context), _own_headers(context), agent, context.timeout / 1000)
        outcomes |= SideThread().run(checker.check(wanted))
    report = LinkReport(safe_text(page.url), [], [], [])
    for url, text in texts.items():
        outcome = _ask_browser(context, outcomes[url])
        is_broken = outcome.error or (outcome.status or 0) >= 400
        group = report.skipped if outcome.skipped else report.broken if is_broken else report.working
        reason = safe_text(outcome.skipped or outcome.error)
        group.append(CheckedLink(safe_text(url), outcome.status, safe_text(text), reason))
    return report


def _reason_to_skip(link: dict[str, Any], only_origin: str | None) -> str:
    if not origin_of(link["url"]):
        return "it is not a web link"
    if only_origin is not None and origin_of(link["url"]) != only_origin:
        return "it leads to another origin"
    if link["acts"] or url_may_act(link["url"]) or text_may_act(link["text"]):
        return "it may log out or delete"
    return ""


def _own_cookies(context: ToolContext) -> list[Cookie]:
    """The cookies that the browser would send to the page's origin, on one path or another."""
    origin, jar = origin_of(context.page.url), context.page.context
    paths = {cookie["path"] for cookie in jar.cookies()}
    return jar.cookies([origin + path for path in paths]) if origin and paths else []


def _own_headers(context: ToolContext) -> dict[str, str]:
    """Playwright does not tell a context's extra headers, but the page's last requests show them."""
    origin = origin_of(context.page.url)
    for request in reversed(context.page.requests()):
        if origin_of(request.url) == origin and request.resource_type in ("document", "script", "stylesheet", "image"):
            return {name: value for name, value in request.headers.items() if not _OF_ONE_REQUEST.fullmatch(name)}
    return {}


def _ask_browser(context: ToolContext, outcome: "Outcome") -> "Outcome":
    """A second opinion, with the context's HTTP credentials, proxy and certificates. It takes one link at a time."""
    from .link_checker import MOST_REDIRECTS, Outcome, judge_redirect

    url = outcome.doubtful_at
    if not url:
        return outcome
    for _ in range(MOST_REDIRECTS):
        try:
            response = context.page.request.get(url, max_redirects=0, timeout=context.timeout)
        except Error as error:
            return Outcome(error=plain_message(error))
        status, location = response.status, response.headers.get("location")
        response.dispose()
        step = judge_redirect(url, status, location)
        if isinstance(step, Outcome):
            return step
        if origin_of(step) != origin_of(url):
            return Outcome(skipped="it redirects to another origin, which must not get the context's credentials")
        url = step
    return Outcome(status, "redirect loop")
