"""A tool that waits for this test's mail on a Mailpit server."""

import functools
import json
import math
import os
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from email.utils import parseaddr, parsedate_to_datetime
from itertools import count
from urllib.parse import quote

from ...errors import CheckFailed, ToolError
from ..base import Tool, Toolkit
from ..context import ToolContext
from .emails import Email, read_email
from .endpoint import Endpoint, Reply
from .shared import attempts, seconds_of

__tracebackhide__ = True  # pytest would print these frames' arguments, which hold credentials

MAX_EMAIL_BYTES = 50_000_000
PAGE_SIZE = 50
_ADDRESS = re.compile(r"[^@\s/]+@[^@\s/]+")


@dataclass(frozen=True)
class _Listed:
    id: str
    arrived: float  # by the server's clock
    subject: str
    recipients: frozenset[str]


class MailboxTools(Toolkit):
    """The mail that reached a Mailpit server during this test. `url` is that of its web interface."""

    def __init__(self, url: str) -> None:
        self._server = Endpoint("Mailpit", url, {}, max_bytes=MAX_EMAIL_BYTES)
        wait = Tool(self._wait_for_email, name="waitForEmail", kind="read", origin="MailboxTools", ours=True)
        super().__init__([wait])

    def _wait_for_email(
        self,
        context: ToolContext,
        to: str | None = None,
        subject: str | None = None,
        containing: str | None = None,
        timeout: float | None = None,
    ) -> Email:
        """Wait for the next email sent to an address during this test. Gives subject, text, links and
        one-time codes. subject and containing filter by a part of the subject or text. timeout is in ms."""
        addresses = _addresses(to, context)
        seconds = context.timeout / 1000 if timeout is None else seconds_of(timeout)
        given_out = _given_out(context.test_started)
        passed_over: dict[str, str] = {}
        with self._server.connect() as client:
            inbox = _Inbox(lambda path, query: self._server.send(client, "GET", path, query=query, seconds=10))
            for _ in attempts(context, seconds):
                for mail in inbox.since(context.test_started):
                    ours = mail.recipients & addresses if addresses else mail.recipients
                    copies = {(mail.id, address) for address in ours}
                    if not copies or mail.id in passed_over:
                        continue
                    if copies <= given_out:
                        passed_over[mail.id] = f"{mail.subject!r}, which an earlier wait gave"
                    elif _has(mail.subject, subject) and _has((email := inbox.read(mail)).text, containing):
                        given_out |= copies
                        return email
                    else:
                        passed_over[mail.id] = f"{mail.subject!r}, which does not match"
        filters = {"to": " or ".join(sorted(addresses)), "with subject": subject, "containing": containing}
        wanted = "".join(f" {label} {value!r}" for label, value in filters.items() if value)
        raise CheckFailed(
            f"No email{wanted} arrived within {seconds:g} seconds."
            f" This test's mail so far: {'; '.join(list(passed_over.values())[-10:]) or 'none'}."
        )


class _Inbox:
    """Mailpit's API, read-only: fetching the raw source, unlike the parsed one, leaves mail unread."""

    def __init__(self, send: Callable[[str, dict[str, int]], Reply]) -> None:
        self._send = send
        self._least_ahead, self._most_ahead = -math.inf, math.inf

    def since(self, started: float) -> list[_Listed]:
        """Oldest first."""
        found = {}
        for mail in self._newest_first():
            if mail.arrived < started + self._clock_lead:
                break
            found[mail.id] = mail
        return list(reversed(found.values()))

    def read(self, mail: _Listed) -> Email:
        return read_email(self._get(f"api/v1/message/{quote(mail.id, safe='')}/raw", {}).content)

    @property
    def _clock_lead(self) -> float:
        """How far the server's clock is ahead. In doubt the most, so that no old mail passes as new."""
        return 0 if self._least_ahead <= 0 <= self._most_ahead else self._most_ahead

    def _newest_first(self) -> Iterator[_Listed]:
        for start in count(0, PAGE_SIZE):
            reply = self._get("api/v1/messages", {"start": start, "limit": PAGE_SIZE})
            try:
                page = [
                    _Listed(
                        each["ID"],
                        datetime.fromisoformat(each["Created"]).timestamp(),
                        each["Subject"],
                        frozenset(one["Address"].lower() for key in ("To", "Cc", "Bcc") for one in each[key] or ()),
                    )
                    for each in json.loads(reply.content)["messages"]
                ]
            except (ValueError, KeyError, TypeError):
                raise ToolError("The server at the URL of MailboxTools does not answer like Mailpit.") from None
            yield from page
            if len(page) < PAGE_SIZE:
                return

    def _get(self, path: str, query: dict[str, int]) -> Reply:
        sent = time.time()
        reply = self._send(path, query)
        if reply.status != 200:
            advice = "Put user:password@ into" if reply.status == 401 else "Check"
            raise ToolError(f"Mailpit answered {reply.status} for {path}. {advice} the URL of MailboxTools.")
        if "date" in reply.headers:
            # The header counts whole seconds, so each answer narrows the bounds.
            second = parsedate_to_datetime(reply.headers["date"]).timestamp()
            self._least_ahead = max(self._least_ahead, second - time.time())
            self._most_ahead = min(self._most_ahead, second + 1 - sent)
        return reply


@functools.lru_cache(maxsize=64)
def _given_out(test_started: float) -> set[tuple[str, str]]:
    """The (mail, recipient) pairs that a test has had, through whichever toolkit object."""
    return set()


def _addresses(to: str | None, context: ToolContext) -> set[str]:
    """Whose mail is wanted. None at all stands for anyone's."""
    if to is not None:
        address = parseaddr(to)[1].lower()
        if not _ADDRESS.fullmatch(address):
            raise ToolError(f"to must be one whole email address, not {to!r}.")
        return {address}
    known = [*context.memory.values(), *context.values.values()]
    addresses = {value.lower() for value in known if isinstance(value, str) and _ADDRESS.fullmatch(value)}
    if not addresses and "PYTEST_XDIST_WORKER" in os.environ:
        raise ToolError("Give the recipient as `to`: other tests are running, and their mail is in the same box.")
    return addresses


def _has(text: str, part: str | None) -> bool:
    return " ".join((part or "").casefold().split()) in " ".join(text.casefold().split())
