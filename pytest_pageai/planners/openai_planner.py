"""The planner that asks a model at any OpenAI-compatible endpoint."""

from contextlib import suppress
from dataclasses import replace

from pydantic import ValidationError

from . import openai_errors as failures
from .base import Reply, Request, Usage
from .openai_endpoint import DEFAULT_MODEL, Endpoint
from .openai_formats import FORMATS, Envelope, Tokens, Unfinished


class OpenAIPlanner:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.name = endpoint.model

    def plan(self, request: Request) -> Reply:
        from .openai_transport import send  # Importing `openai` takes over half a second.

        body = FORMATS[self.endpoint.api].body(request)
        outcome = self._read(send(self.endpoint, body), request)
        if isinstance(outcome, failures.Failure):
            raise outcome.error(self.endpoint)
        return outcome

    def _read(self, data: bytes, request: Request) -> Reply | failures.Failure:
        try:
            envelope = Envelope.model_validate_json(data)
            if envelope.error:  # Gateways report a provider's failure with status 200.
                return failures.refusal(self.endpoint, 200, envelope.error)
            reply = FORMATS[self.endpoint.api].reply(data, request)
        except ValidationError:
            return failures.unreadable(data)
        if isinstance(reply, Unfinished):
            return failures.unfinished(reply.reason)
        served = envelope.model or self.endpoint.model
        if self.endpoint.model == DEFAULT_MODEL and not served.startswith(DEFAULT_MODEL):
            # A server with one model ignores the name that we send, and may call its own by a file's path.
            self.name = served.rpartition("/")[2]
        return replace(reply, usage=usage_of(envelope.usage, served, self.endpoint.address))


def usage_of(tokens: Tokens | None, model: str, address: str) -> Usage:
    """Price a call from offline tables: at the provider's rate, or behind a gateway at the model maker's."""
    import genai_prices

    if tokens is None or tokens.input is None or tokens.output is None:
        return Usage(calls=1, cost=None)
    priced = genai_prices.Usage(
        input_tokens=tokens.input,
        output_tokens=tokens.output,
        cache_read_tokens=tokens.cache.cached_tokens if tokens.cache else None,
        cache_write_tokens=tokens.cache.cache_write_tokens if tokens.cache else None,
    )
    for provider_url in (address, None):
        with suppress(LookupError, ValueError):  # an unknown model, or counts that do not add up
            price = genai_prices.calc_price(priced, model, provider_api_url=provider_url)
            return Usage(1, tokens.input, tokens.output, float(price.total_price))
    return Usage(1, tokens.input, tokens.output, None)
