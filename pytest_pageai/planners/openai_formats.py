"""Requests and replies as the Responses API and Chat Completions write them."""

import base64
import itertools
import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, Protocol

from pydantic import AliasChoices, BaseModel, ConfigDict, Field
from pydantic_core import from_json

from .base import Reply, Request, ToolCall

Json = dict[str, Any]

# Providers refuse a history that holds an empty message.
_NOTHING = "(nothing)"


class _Open(BaseModel):
    """Checks only the fields that we read, and keeps the others, which providers want echoed."""

    model_config = ConfigDict(extra="allow")


class _CacheUse(_Open):
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None


class Tokens(_Open):
    input: int | None = Field(None, validation_alias=AliasChoices("input_tokens", "prompt_tokens"))
    output: int | None = Field(None, validation_alias=AliasChoices("output_tokens", "completion_tokens"))
    cache: _CacheUse | None = Field(
        None, validation_alias=AliasChoices("input_tokens_details", "prompt_tokens_details")
    )


class Envelope(_Open):
    """What both APIs put around a reply."""

    model: str | None = None
    usage: Tokens | None = None
    error: Any = None


@dataclass(frozen=True)
class Unfinished:
    """A reply that the provider cut short. Half a batch or half an answer is never used."""

    reason: str


class Format(Protocol):
    def body(self, request: Request) -> Json: ...

    def reply(self, data: bytes, request: Request) -> Reply | Unfinished:
        """Read an answer, or raise pydantic's `ValidationError`."""


class _Function(_Open):
    name: str | None = None
    arguments: Any = None


class _ChatCall(_Open):
    id: str | None = None
    function: _Function


class _Part(_Open):
    text: str | None = None
    refusal: str | None = None


class _Message(_Open):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    tool_calls: list[_ChatCall] | None = None


class _Choice(_Open):
    message: _Message
    finish_reason: str | None = None


class _Completion(_Open):
    choices: list[_Choice] = Field(min_length=1)


class ChatFormat:
    def body(self, request: Request) -> Json:
        messages = _opening(request)
        for turn in request.turns:
            messages.append(self._said(turn.reply))
            messages += [
                {"role": "tool", "tool_call_id": call.id, "content": result or _NOTHING}
                for call, result in zip(turn.reply.calls, turn.results, strict=True)
            ]
            messages += _user(turn.correction)
        if request.image:
            text = {"type": "text", "text": request.view or _NOTHING}
            messages += _user([text, {"type": "image_url", "image_url": {"url": _data_url(request.image)}}])
        else:
            messages += _user(request.view)
        tools = [{"type": "function", "function": asdict(tool)} for tool in request.tools]
        return {"messages": messages, **({"tools": tools} if tools else {})}

    def _said(self, reply: Reply) -> Json:
        echo = reply.echo or {"message": {}, "calls": {}}
        message = {**echo["message"], "role": "assistant", "content": reply.text}
        if not reply.calls:
            return {**message, "content": reply.text or _NOTHING}
        calls = [
            {**echo["calls"].get(call.id, {}), "id": call.id, "type": "function", "function": _function(call)}
            for call in reply.calls
        ]
        return {**message, "tool_calls": calls}

    def reply(self, data: bytes, request: Request) -> Reply | Unfinished:
        choice = _Completion.model_validate_json(data).choices[0]
        if choice.finish_reason in ("length", "content_filter", "error"):
            return Unfinished(choice.finish_reason)
        message, maker = choice.message, _CallMaker(request)
        written = message.tool_calls or []
        calls = [maker.make(each.id, each.function.name, each.function.arguments) for each in written]
        # Gemini's thought signatures and DeepSeek's reasoning ride in such fields, and must come back.
        extras = {call.id: _extras(each) for call, each in zip(calls, written, strict=True)}
        text = _text(message.content) or message.refusal or ""
        return Reply(calls, text, echo={"message": _extras(message), "calls": extras})


class _Item(_Open):
    type: str
    call_id: str | None = None
    name: str | None = None
    arguments: Any = None
    content: str | list[_Part] | None = None


class _Incomplete(_Open):
    reason: str | None = None


class _Response(_Open):
    output: list[_Item]
    status: str | None = None
    incomplete_details: _Incomplete | None = None


class ResponsesFormat:
    def body(self, request: Request) -> Json:
        items = _opening(request)
        for turn in request.turns:
            items += turn.reply.echo or self._said(turn.reply)
            items += [
                {"type": "function_call_output", "call_id": call.id, "output": result or _NOTHING}
                for call, result in zip(turn.reply.calls, turn.results, strict=True)
            ]
            items += _user(turn.correction)
        if request.image:
            image = {"type": "input_image", "image_url": _data_url(request.image), "detail": "auto"}
            items += _user([{"type": "input_text", "text": request.view or _NOTHING}, image])
        else:
            items += _user(request.view)
        # Strict schemas cannot have optional parameters, and this API's default is strict.
        tools = [{"type": "function", **asdict(tool), "strict": False} for tool in request.tools]
        return {"input": items, "store": False, **({"tools": tools} if tools else {})}

    def _said(self, reply: Reply) -> list[Json]:
        calls = [self._call_item(call) for call in reply.calls]
        return calls or [{"role": "assistant", "content": reply.text or _NOTHING}]

    def _call_item(self, call: ToolCall) -> Json:
        return {"type": "function_call", "call_id": call.id, **_function(call)}

    def reply(self, data: bytes, request: Request) -> Reply | Unfinished:
        response = _Response.model_validate_json(data)
        if response.status not in (None, "completed"):
            details = response.incomplete_details
            return Unfinished((details and details.reason) or str(response.status))
        calls, texts, echo, maker = [], [], [], _CallMaker(request)
        for item in response.output:
            echoed = item.model_dump(exclude_none=True)
            if item.type == "function_call":
                calls.append(maker.make(item.call_id, item.name, item.arguments))
                echoed |= self._call_item(calls[-1])
            elif item.type == "message":
                texts.append(_text(item.content))
            # Nothing is stored, so reasoning that comes back as a bare id would be "not found".
            if item.type != "reasoning" or "encrypted_content" in echoed or item.content:
                echo.append(echoed)
        text = "\n".join(texts)
        return Reply(calls, text, echo=echo if calls or text else None)


FORMATS: dict[str, Format] = {"chat": ChatFormat(), "responses": ResponsesFormat()}


class _CallMaker:
    """Gives each call an id that is unique in the conversation, which some servers fail to do."""

    def __init__(self, request: Request) -> None:
        self._taken = {call.id for turn in request.turns for call in turn.reply.calls}
        self._spare: Iterator[str] = (f"call{number:05}" for number in itertools.count())

    def make(self, id: str | None, name: str | None, arguments: Any) -> ToolCall:
        while not id or id in self._taken:
            id = next(self._spare)
        self._taken.add(id)
        if not isinstance(arguments, str):
            arguments = json.dumps({} if arguments is None else arguments)
        return ToolCall(id, name or "", arguments.strip() or "{}")


def _function(call: ToolCall) -> Json:
    """A past call in a form that every server accepts. Its result tells the model what was wrong with it."""
    try:
        sound = isinstance(from_json(call.arguments, allow_inf_nan=False), dict)
    except ValueError:
        sound = False
    name = re.sub(r"[^A-Za-z0-9_-]", "_", call.name[:64]) or "unnamed"
    return {"name": name, "arguments": call.arguments if sound else "{}"}


def _opening(request: Request) -> list[Json]:
    return [{"role": "system", "content": request.system}, *_user(request.task)]


def _user(content: str | list[Json]) -> list[Json]:
    return [{"role": "user", "content": content}] if content else []


def _data_url(png: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(png).decode()


def _text(content: str | list[_Part] | None) -> str:
    if isinstance(content, list):
        return "".join(part.text or part.refusal or "" for part in content)
    return content or ""


def _extras(value: BaseModel) -> Json:
    return {name: extra for name, extra in (value.model_extra or {}).items() if extra and name != "index"}
