"""One clear error for each way in which an endpoint lets us down."""

import json
import re
from dataclasses import dataclass, field

from ..errors import ModelError
from .openai_endpoint import Endpoint

_QUOTED_CHARACTERS = 600
_CHECK_URL = "check OPENAI_BASE_URL; most end in /v1"
_MORE_CONTEXT = "choose a model with a larger context, raise the server's limit, or split the instruction"
# Providers agree on neither status nor code for these, so their words decide.
_OVERLONG = re.compile(
    r"context[ _](length|size|window)|(prompt|input) is too long|maximum number of tokens|request too large",
    re.I,
)
_NO_CREDIT = re.compile(r"insufficient_quota|billing_(hard_limit|not_active)|credit balance", re.I)
_BAD_KEY = re.compile(r"(invalid|incorrect|valid)[ _]api[ _]key|api[ _]key[ _](not valid|invalid)", re.I)
_NO_MODEL = re.compile(
    r"model_not_found|DeploymentNotFound|(unknown|invalid|no such|not a valid) model"
    r"|model\b.{0,120}(not found|not exist)",
    re.I,
)


@dataclass(frozen=True)
class Failure:
    problem: str
    fix: str
    said: str = field(default="", repr=False)  # It may echo the key.
    passing: bool = False  # whether another try may succeed
    retry_after: float | None = None

    def error(self, endpoint: Endpoint, tries: int = 1) -> ModelError:
        said = endpoint.without_credentials(self.said)[:_QUOTED_CHARACTERS]
        details = {
            "model": f"{endpoint.model} at {endpoint.address} ({endpoint.api} API)",
            **({"answer": said} if said else {}),
            "fix": self.fix,
        }
        return ModelError(self.problem + (f" ({tries} tries)." if tries > 1 else "."), **details)


def refusal(endpoint: Endpoint, status: int, body: object, retry_after: float | None = None) -> Failure:
    """Explain an error that the endpoint sent, whatever its HTTP status."""
    whole = body if isinstance(body, str) else json.dumps(body)
    message = body.get("message") if isinstance(body, dict) else None
    said = f"HTTP {status}: {message or whole}"
    if status == 401 or _BAD_KEY.search(whole):
        if endpoint.key:
            return Failure("The model's endpoint refused the key", "check OPENAI_API_KEY", said)
        return Failure("The model's endpoint needs a key", "set OPENAI_API_KEY", said)
    if status == 402 or _NO_CREDIT.search(whole):
        return Failure("The account's quota is used up", "add credit, or use another key", said)
    if status == 413 or _OVERLONG.search(whole):
        return Failure("The request is too long for the model's context", _MORE_CONTEXT, said)
    if status == 429:
        fix = "try again later, or record with fewer workers"
        return Failure("The model's rate limit was reached", fix, said, True, retry_after)
    if _NO_MODEL.search(whole):
        fix = "name a model that it serves (on Azure, a deployment) with --pageai-model"
        return Failure(f"The endpoint does not know the model {endpoint.model}", fix, said)
    if status == 403:
        return Failure("The model's endpoint denied access", "check what OPENAI_API_KEY may use", said)
    if status in (404, 405, 501):
        fix = f"{_CHECK_URL}; or try --pageai-api={'chat' if endpoint.api == 'responses' else 'responses'}"
        return Failure("The endpoint does not serve this API or this model", fix, said)
    if status >= 500 or status in (408, 409):
        fix = "try again later, or read the server's log"
        return Failure("The model's endpoint failed", fix, said, True, retry_after)
    fix = "check that the model can call tools, and --pageai-model and --pageai-api"
    return Failure("The model's endpoint refused the request", fix, said)


def unreachable(cause: BaseException) -> Failure:
    fix = "check that the server is running, and OPENAI_BASE_URL"
    return Failure("The model's endpoint cannot be reached", fix, str(cause), passing=True)


def broken_off() -> Failure:
    fix = "try again, or read the server's log"
    return Failure("The model's answer was cut off in transit", fix, passing=True)


def silence(endpoint: Endpoint) -> Failure:
    fix = "check the server; for a slow model, raise PAGEAI_MODEL_TIMEOUT (milliseconds)"
    return Failure(f"The model did not answer within {endpoint.timeout_seconds:g} s", fix)


def oversized(limit: int) -> Failure:
    return Failure(f"The endpoint's answer is larger than {limit // 2**20} MB", _CHECK_URL)


def unreadable(data: bytes) -> Failure:
    text = data.decode(errors="replace")
    if text.lstrip().startswith("<"):
        fix = f"{_CHECK_URL}; a proxy or a sign-in page may be in the way"
        return Failure("The endpoint answered with HTML, not with a model's reply", fix, text)
    return Failure("The endpoint's answer is incomplete, or is not a model's reply", _CHECK_URL, text)


def unfinished(reason: str) -> Failure:
    fix = _MORE_CONTEXT if reason in ("length", "max_output_tokens") else "try again, or choose another model"
    return Failure(f"The model's reply was cut short ({reason})", fix)
