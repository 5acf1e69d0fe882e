"""Fetching many URLs side by side, without changing the browser's session."""

import asyncio
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from http.cookiejar import CookieJar, DefaultCookiePolicy
from urllib.parse import urljoin, urlsplit

import httpx2
from playwright.sync_api import Cookie

from ...text.urls import origin_of
from .hazards import url_may_act

_AT_ONCE = 32
MOST_REDIRECTS = 20  # as in browsers
_MOST_PATIENCE = 3  # timeouts, for a link whose server keeps answering others
_SMALL_BODY = 64_000
_LOOPBACK = ("localhost", "*.localhost", "127.0.0.1", "[::1]")  # which no proxy can reach


@dataclass(frozen=True)
class Outcome:
    status: int | None = None
    error: str = ""
    skipped: str = ""
    # Where the browser's own settings may decide: its HTTP credentials, proxy or trust in a certificate.
    doubtful_at: str = ""
    dropped: bool = False  # the server hung up


def judge_redirect(url: str, status: int, location: str | None) -> Outcome | str:
    """What an answer comes to, or else the URL to try next."""
    if status not in (301, 302, 303, 307, 308) or not location:
        return Outcome(status)
    try:
        target = urljoin(url, location)
    except ValueError:
        return Outcome(status, "it redirects to something that is not a URL")
    if not origin_of(target):
        return Outcome(status)  # to an app, or to mail
    return Outcome(skipped="it redirects to a URL that may log out or delete") if url_may_act(target) else target


class LinkChecker:
    """`cookies` and `headers` go to `origin` only, also after a redirect."""

    def __init__(
        self, origin: str, cookies: Sequence[Cookie], headers: Mapping[str, str], user_agent: str, seconds: float
    ) -> None:
        self._origin, self._cookies, self._headers, self._seconds = origin, cookies, headers, seconds
        self._user_agent = user_agent
        self._answered: dict[str, float] = {}  # when each origin last did
        self._silences: Counter[str] = Counter()  # since then

    async def check(self, urls: Sequence[str]) -> dict[str, Outcome]:
        outcomes: dict[str, Outcome] = {}
        await self._check_all(urls, _AT_ONCE, outcomes)
        # A small server may turn a crowd away, which says nothing about the link.
        crowded = [url for url, each in outcomes.items() if each.status in (429, 503) or each.dropped]
        if crowded:
            await asyncio.sleep(0.5)
            await self._check_all(crowded, 2, outcomes)
        return outcomes

    async def _check_all(self, urls: Sequence[str], at_once: int, outcomes: dict[str, Outcome]) -> None:
        waiting, trust = iter(urls), httpx2.create_ssl_context()

        async def work(number: int) -> None:
            await asyncio.sleep(number * 0.004)  # a burst would overflow the queue of a small server
            # A client each, because a shared pool costs more for each request the more connections it has.
            async with httpx2.AsyncClient(
                headers={"user-agent": self._user_agent, "accept": "text/html,*/*;q=0.8"},
                cookies=CookieJar(DefaultCookiePolicy(allowed_domains=())),
                mounts={f"all://{host}": None for host in _LOOPBACK},
                verify=trust,
                timeout=None,
            ) as client:
                for url in waiting:
                    outcomes[url] = await self._within_time(client, url)

        await asyncio.gather(*map(work, range(min(at_once, len(urls)))))

    async def _within_time(self, client: httpx2.AsyncClient, url: str) -> Outcome:
        origin, started = origin_of(url), time.monotonic()
        if origin not in self._answered and self._silences[origin] >= _AT_ONCE and origin != self._origin:
            return Outcome(error="its server answers nothing")
        task = asyncio.ensure_future(self._follow(client, url))
        while not task.done():
            # While a server answers others, this request may only be waiting for its turn.
            since = min(max(started, self._answered.get(origin, 0)), started + (_MOST_PATIENCE - 1) * self._seconds)
            if (left := since + self._seconds - time.monotonic()) <= 0:
                task.cancel()
                await asyncio.wait([task])
                self._silences[origin] += 1
                return Outcome(error="no answer in time")
            await asyncio.wait([task], timeout=left)
        self._answered[origin] = time.monotonic()
        return task.result()

    async def _follow(self, client: httpx2.AsyncClient, url: str) -> Outcome:
        gained: dict[str, dict[str, str]] = {}  # cookies set on the way, by origin; some sites test for them
        for _ in range(MOST_REDIRECTS + 1):
            origin = origin_of(url)
            own, jar = origin == self._origin, gained.setdefault(origin, {})
            headers = dict(self._headers) if own else {}
            if cookies := (self._cookies_for(url) if own else {}) | jar:
                headers["cookie"] = "; ".join(f"{name}={value}" for name, value in cookies.items())
            try:
                response = await _get(client, url, headers)
            except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
                doubtful = own and isinstance(error, httpx2.ConnectError | httpx2.ProxyError)
                return Outcome(
                    error=str(error) or type(error).__name__,
                    doubtful_at=url if doubtful else "",
                    dropped=isinstance(error, httpx2.ReadError | httpx2.WriteError | httpx2.RemoteProtocolError),
                )
            if own and response.status_code in (401, 407):
                return Outcome(response.status_code, doubtful_at=url)
            for line in response.headers.get_list("set-cookie"):
                name, _, value = line.partition(";")[0].partition("=")
                jar[name.strip()] = value
            step = judge_redirect(url, response.status_code, response.headers.get("location"))
            if isinstance(step, Outcome):
                return step
            url = step
        return Outcome(response.status_code, "redirect loop")

    def _cookies_for(self, url: str) -> dict[str, str]:
        parts = urlsplit(url)
        return {
            each["name"]: each["value"]
            for each in sorted(self._cookies, key=lambda each: len(each["path"]))
            if f"{parts.path}/".startswith(each["path"].rstrip("/") + "/")
        }


async def _get(client: httpx2.AsyncClient, url: str, headers: Mapping[str, str]) -> httpx2.Response:
    """GET, because servers refuse HEAD or answer it differently. A small body is read, to keep the connection."""
    encoded = [(name.encode(), value.encode()) for name, value in headers.items()]  # as text they must be ASCII
    async with client.stream("GET", url, headers=encoded) as response:
        if int(response.headers.get("content-length", _SMALL_BODY)) < _SMALL_BODY:
            async for _ in response.aiter_raw():
                pass
        return response
