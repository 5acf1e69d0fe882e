"""The requests of one browser context, heard passively."""

import json
import re
import statistics
import time
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from playwright.sync_api import BrowserContext, Request, Response

_MOST_KEPT = 2000
_HEARD = ("document", "fetch", "xhr", "script")
_BACKGROUND = re.compile(
    r"/_{0,2}(analytics|telemetry|beacons?|heartbeat|keep-?alive|rum|socket\.io|sockjs|cdn-cgi|vercel|webpack\w*)(/|$)",
    re.IGNORECASE,
)


@dataclass(eq=False)
class Exchange:
    request: Request
    number: int
    heard_at: float
    status: int | None = None  # 0 where it failed
    next_number: int = 0  # of the first request that began after its answer

    @property
    def address(self) -> str:
        return self.request.url.partition("?")[0]

    @property
    def status_class(self) -> str:
        return f"{self.status // 100}xx" if self.status else "no answer"

    @property
    def started(self) -> float:
        """By the browser's clock where it is known, since we hear nothing while a model thinks."""
        return self.request.timing["startTime"] / 1000 or self.heard_at

    @cached_property
    def graphql(self) -> tuple[str, str] | None:
        """The kind and name of the GraphQL operation, since all of them are posted to one address."""
        body = self.request.post_data_buffer or b""
        if b'"query"' not in body[:100_000]:
            return None
        try:
            data = json.loads(body)
        except (ValueError, RecursionError):
            return None
        queries = [
            str(each.get("query")) for each in (data if isinstance(data, list) else [data]) if isinstance(each, dict)
        ]
        found = [
            match for query in queries if (match := re.search(r"(?:^|\n)\s*(?:(query|mutation)\b\s*(\w*)|\{)", query))
        ]
        match = next((each for each in found if each[1] == "mutation"), found[0] if found else None)
        return (match[1] or "query", match[2] or "") if match else None

    @property
    def writes(self) -> bool:
        return self.request.method not in ("GET", "HEAD", "OPTIONS") and (self.graphql or ("",))[0] != "query"

    def was_retried_by(self, other: "Exchange") -> bool:
        passing = self.status in (0, 401, 408, 429) or (self.status or 0) >= 500
        return passing and other.number >= self.next_number and other.request.url == self.request.url

    @property
    def is_document(self) -> bool:
        return self.request.resource_type == "document"

    @property
    def operation(self) -> str:
        return self.graphql[1] if self.graphql else ""


class Traffic:
    def __init__(self, context: BrowserContext) -> None:
        self.count = 0
        self._exchanges: dict[Request, Exchange] = {}
        self._last_heard: dict[str, float] = {}
        context.on("request", self._on_request)
        context.on("response", self._on_response)
        context.on("requestfailed", lambda request: self._settle(request, 0))

    def _on_request(self, request: Request) -> None:
        if request.resource_type in _HEARD and not _BACKGROUND.search(request.url.partition("?")[0]):
            self._exchanges[request] = exchange = Exchange(request, self.count, time.time())
            self._last_heard[exchange.address] = time.monotonic()
            self.count += 1
            if len(self._exchanges) > _MOST_KEPT:
                self._last_heard.pop(self._exchanges.pop(next(iter(self._exchanges))).address, None)

    def _on_response(self, response: Response) -> None:
        self._settle(response.request, response.status)

    def _settle(self, request: Request, status: int) -> None:
        exchange = self._exchanges.get(request)
        if exchange is not None and exchange.status is None:
            exchange.status, exchange.next_number = status, self.count
            self._last_heard[exchange.address] = time.monotonic()

    def since(self, number: int) -> list[Exchange]:
        found = []
        for exchange in reversed(self._exchanges.values()):
            if exchange.number < number:
                break
            found.append(exchange)
        return found[::-1]

    def last_heard(self, exchange: Exchange) -> float:
        return self._last_heard.get(exchange.address, 0.0)

    def is_polling(self, exchange: Exchange, actions: list[float]) -> bool:
        """Whether its address is asked at even intervals, and not only right after our own actions."""
        request = exchange.request
        times = [
            each.started
            for each in self._exchanges.values()
            if each.address == exchange.address
            and each.request.method == request.method
            and each.operation == exchange.operation
        ][-12:]
        gaps = [later - earlier for earlier, later in pairwise(times)]
        if len(gaps) < 2 or (usual := statistics.median(gaps)) < 0.04:
            return False
        even = sum(abs(gap - usual) < 0.25 * usual + 0.01 for gap in gaps) >= max(2, 0.6 * len(gaps))
        prompts = {max((at for at in actions if at <= started + 0.02), default=0.0) for started in times}
        return even and len(prompts) < len(times) and request.resource_type != "document"
