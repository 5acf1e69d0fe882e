"""The browser's cookies, without their values."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from playwright.sync_api import Cookie

from ...text.urls import same_site
from ..base import builtin
from ..context import ToolContext
from ..results import counted, first_lines, prepare_audit, safe_text

_GENERATED = re.compile(r"(?<![A-Za-z\d])(?=[A-Za-z]*\d)[A-Za-z\d]{4,}")


@dataclass(frozen=True)
class CookieInfo:
    name: str
    domain: str
    path: str
    secure: bool
    http_only: bool
    same_site: str  # Strict, Lax or None
    expires: datetime | None  # None: when the browser closes
    first_party: bool

    @property
    def third_party(self) -> bool:
        return not self.first_party

    @property
    def weaknesses(self) -> list[str]:
        faults = {
            "not Secure": not self.secure,
            "not HttpOnly": not self.http_only,
            "SameSite=None": self.same_site == "None",
        }
        return [words for words, applies in faults.items() if applies]

    def __str__(self) -> str:
        flags = [
            "first party" if self.first_party else "third party",
            "Secure" if self.secure else "not Secure",
            "HttpOnly" if self.http_only else "not HttpOnly",
            f"SameSite={self.same_site}",
            f"expires {self.expires:%Y-%m-%d}" if self.expires else "session",
        ]
        return f"{self.name}  {self.domain}{self.path}  {', '.join(flags)}"


@dataclass(frozen=True)
class CookieReport:
    url: str
    cookies: list[CookieInfo]

    @property
    def third_party(self) -> list[CookieInfo]:
        return [each for each in self.cookies if each.third_party]

    def __iter__(self) -> Iterator[CookieInfo]:
        return iter(self.cookies)

    def findings(self) -> list[str]:
        """Each cookie, and each of its weaknesses apart, so that mending one is nothing new."""
        found = []
        for cookie in self.cookies:
            owner = "" if cookie.first_party else f" of {cookie.domain.lstrip('.')}"
            words = f"cookie {_GENERATED.sub('*', cookie.name)}{owner}"
            found += [f"{words} is {state}" for state in ("set", *cookie.weaknesses)]
        return found

    def __str__(self) -> str:
        heading = f"{counted(len(self.cookies), 'cookie')}, {len(self.third_party)} of third parties, on {self.url}"
        return "\n".join([heading, *first_lines(self.cookies, 200)])


@builtin("audit")
def create_browser_cookie_report(context: ToolContext) -> CookieReport:
    """List the browser's cookies: names, scope, flags, expiry, first or third party. Never their values."""
    prepare_audit(context)
    url = context.page.url
    cookies = [_describe(each, url) for each in context.page.context.cookies()]
    return CookieReport(safe_text(url), sorted(cookies, key=lambda each: (each.third_party, each.domain, each.name)))


def _describe(cookie: Cookie, url: str) -> CookieInfo:
    seconds = cookie["expires"]
    return CookieInfo(
        safe_text(cookie["name"]),
        cookie["domain"],
        safe_text(cookie["path"]),
        cookie["secure"],
        cookie["httpOnly"],
        cookie["sameSite"],
        datetime.fromtimestamp(0, UTC) + timedelta(seconds=int(seconds)) if seconds >= 0 else None,
        same_site(f"http://{cookie['domain'].lstrip('.')}", url),
    )
