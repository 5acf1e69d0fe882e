"""Sends one request through the `openai` client, within bounds of time, tries and size."""

import json
import time
from typing import Any

import httpx2
import openai

from . import openai_errors as failures
from .openai_endpoint import Endpoint
from .openai_errors import Failure

MAX_TRIES = 4
FIRST_PAUSE_SECONDS = 0.5
MAX_PAUSE_SECONDS = 60  # in all, for one request
MAX_ANSWER_BYTES = 16 * 2**20
_CONNECT_SECONDS = 10


def send(endpoint: Endpoint, body: dict[str, Any]) -> bytes:
    """Return the endpoint's answer, or raise `ModelError`.

    The client's own retries are off: they would ask a hung server again, and retry a spent quota.
    """
    # A page's text can hold half a surrogate pair, which UTF-8 cannot carry.
    body = json.loads(json.dumps(body, ensure_ascii=False).encode(errors="replace"))
    tries, paused = 0, 0.0
    while isinstance(outcome := _try_once(endpoint, body), Failure):
        pause = FIRST_PAUSE_SECONDS * 2**tries if outcome.retry_after is None else outcome.retry_after
        tries, paused = tries + 1, paused + pause
        if not outcome.passing or tries == MAX_TRIES or paused > MAX_PAUSE_SECONDS:
            # Raised out here so that no traceback leads into the client, whose locals hold the key.
            raise outcome.error(endpoint, tries)
        time.sleep(pause)
    return outcome


def _try_once(endpoint: Endpoint, body: dict[str, Any]) -> bytes | Failure:
    deadline = time.monotonic() + endpoint.timeout_seconds
    try:
        with _client(endpoint) as client:
            api = client.responses if endpoint.api == "responses" else client.chat.completions
            with api.with_streaming_response.create(model=endpoint.model, **body) as response:
                # Read in pieces, because a server that trickles never trips the client's timeout.
                data = bytearray()
                for piece in response.iter_bytes():
                    data += piece
                    if len(data) > MAX_ANSWER_BYTES:
                        return failures.oversized(MAX_ANSWER_BYTES)
                    if time.monotonic() > deadline:
                        return failures.silence(endpoint)
                return bytes(data)
    except openai.APIStatusError as error:
        return failures.refusal(endpoint, error.status_code, error.body, _retry_after(error.response.headers))
    except openai.APIConnectionError as error:
        if isinstance(error.__cause__, httpx2.ReadTimeout | httpx2.WriteTimeout):
            return failures.silence(endpoint)
        return failures.unreachable(error.__cause__ or error)
    except httpx2.TimeoutException:
        return failures.silence(endpoint)
    except httpx2.RequestError:
        return failures.broken_off()


def _client(endpoint: Endpoint) -> openai.OpenAI:
    return openai.OpenAI(
        api_key=endpoint.key or "none",  # The client insists on one.
        base_url=endpoint.url._replace(query="").geturl(),
        default_query=dict(httpx2.QueryParams(endpoint.url.query)),
        timeout=openai.Timeout(endpoint.timeout_seconds, connect=_CONNECT_SECONDS),
        max_retries=0,
    )


def _retry_after(headers: httpx2.Headers) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if (text := headers.get(name, "")).replace(".", "", 1).isdecimal():
            return float(text) / per_second
    return None
