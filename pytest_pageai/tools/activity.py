"""Tools that tell what a tab has logged, requested and said over WebSockets."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Literal

from playwright.sync_api import Request

from ..browser import sockets
from ..errors import ToolError
from ..text.redaction import redact
from ..text.urls import fits_wildcards
from .base import builtin
from .context import ToolContext
from .results import Limit, Listing, learn_passwords, listing, safe_text, safe_url
from .schema import LOWER
from .toolkits.credentials import MASK, names_a_credential

_LEVELS = {"assert": "error", "warn": "warning"}
_CREDENTIAL_IN_JSON = re.compile(
    r'(?i)("[\w-]{0,40}(?:authorization|token|secret|password|api[_-]?key|jwt)"\s*:\s*")(?:[^"\\]|\\.)+'
)


@dataclass(frozen=True)
class ConsoleEntry:
    type: str  # as in `console.<type>`; an uncaught exception is an "error" too
    text: str
    location: str = ""

    def __str__(self) -> str:
        return f"{self.type}: {self.text}" + (f" ({self.location})" if self.location else "")


@dataclass(frozen=True)
class NetworkRequest:
    method: str
    url: str
    status: int | None  # None where it has failed or is still open
    resource_type: str
    failure: str | None
    headers: dict[str, str] = field(repr=False)
    response_headers: dict[str, str] = field(repr=False)

    def __str__(self) -> str:
        return f"{self.method} {self.url} {self.status or self.failure or 'pending'}"


@dataclass(frozen=True)
class WebSocketFrame:
    url: str
    direction: Literal["sent", "received"]
    payload: str | bytes
    size: int  # of the whole payload

    def __str__(self) -> str:
        return f"{self.direction} {self.payload if isinstance(self.payload, str) else f'({self.size:,} bytes)'}"


@builtin("read", aliases={"type": "level"})
def get_console_logs(
    context: ToolContext,
    level: Annotated[Literal["log", "debug", "info", "warning", "warn", "error"] | None, LOWER] = None,
    limit: Limit = 400,
) -> Listing[ConsoleEntry]:
    """This tab's latest console messages, and then its uncaught errors."""
    learn_passwords(context)
    found = [
        (_LEVELS.get(each.type, each.type), each.text, each.location["url"])
        for each in context.page.console_messages(filter="all")
    ]
    found += [("error", f"Uncaught {each.name}: {each.message}", "") for each in context.page.page_errors(filter="all")]
    wanted = [each for each in found if level is None or each[0] == _LEVELS.get(level, level)]
    return listing(
        wanted, limit, lambda each: ConsoleEntry(each[0], _safe_data(each[1]), safe_url(each[2])), latest=True
    )


@builtin("read")
def get_network_requests(context: ToolContext, url: str = "", limit: Limit = 100) -> Listing[NetworkRequest]:
    """This tab's latest requests, with credentials masked. url: a part of theirs."""
    learn_passwords(context)
    # The masked URL is searched, or a filter could spell a credential out letter by letter.
    found = [each for each in context.page.requests() if fits_wildcards(f"*{url}*", safe_url(each.url))]
    return listing(found, limit, _describe, latest=True)


def _describe(request: Request) -> NetworkRequest:
    response = request.existing_response
    return NetworkRequest(
        request.method,
        safe_url(request.url),
        response.status if response else None,
        request.resource_type,
        request.failure,
        _safe_headers(request.headers),
        _safe_headers(response.headers if response else {}),
    )


def _safe_headers(headers: Mapping[str, str]) -> dict[str, str]:
    return {
        name: MASK if names_a_credential(name) or re.search("[cx]srf", name) else safe_url(value)
        for name, value in headers.items()
    }


@builtin("read")
def get_websocket_frames(context: ToolContext, url: str = "", limit: Limit = 200) -> Listing[WebSocketFrame]:
    """This tab's latest WebSocket frames, sent and received. url: a part of the socket's."""
    learn_passwords(context)  # which also lets Playwright deliver the frames that have come
    frames = sockets.frames_of(context.page)
    if frames is None:
        sockets.watch(context.page.context)
        raise ToolError(
            "This browser did not come from a fixture, so nobody has listened to its WebSockets."
            " Those that open from now on are heard: reload the page and ask again."
        )
    urls = {each: safe_url(each) for each in {frame[0] for frame in frames}}
    found = [frame for frame in frames if fits_wildcards(f"*{url}*", urls[frame[0]])]

    def describe(frame: sockets.Heard) -> WebSocketFrame:
        address, direction, payload, size = frame
        return WebSocketFrame(
            urls[address], "sent" if direction == "sent" else "received", _safe_payload(payload), size
        )

    return listing(found, limit, describe, latest=True)


def _safe_data(text: str, limit: int = 2000) -> str:
    return safe_text(_CREDENTIAL_IN_JSON.sub(rf"\1{MASK}", text), limit)


def _safe_payload(payload: str | bytes) -> str | bytes:
    most = sockets.LONGEST_PAYLOAD // 2
    if isinstance(payload, str):
        return _safe_data(payload, most)
    return redact(payload.decode(errors="surrogateescape")).encode(errors="surrogateescape")[:most]
