"""A test's result: plain, redacted data that rides on its teardown report from any worker to the controller."""

import base64
import hashlib
import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from ..flows.log import FlowLog, Picture, StepLog, TurnLog
from ..planners.base import Usage
from ..text.redaction import redact
from ..text.templates import map_strings

Json = dict[str, Any]

# A terminal would obey control characters, and half of a surrogate pair cannot be encoded.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", redact(text).replace("\r\n", "\n"))


def as_json(logs: list[FlowLog], last_look: Sequence[Picture] = ()) -> Json:
    """The flows, the tabs as a failed test left them, and the images that both name, as data URLs."""
    images: dict[str, str] = {}

    def image(data: bytes | None, box: list[int] | None = None) -> Json | None:
        if data is None:
            return None
        name, kind = hashlib.sha256(data).hexdigest()[:16], "png" if data.startswith(b"\x89PNG") else "jpeg"
        images[name] = f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
        return {"image": name, "box": box}

    def picture(each: Picture | None) -> Json | None:
        return image(each.image, each.box) if each else None

    def step(each: StepLog) -> Json:
        words = {name: getattr(each, name) for name in ("description", "result", "drift", "findings")}
        facts = {"kind": each.kind, "seconds": each.seconds, "picture": picture(each.picture)}
        return {**facts, **map_strings(words, printable)}

    def turn(each: TurnLog) -> Json:
        words = {name: getattr(each, name) for name in ("task", "results", "view", "text", "calls")}
        return {"picture": image(each.image), **map_strings(words, printable)}

    def flow(each: FlowLog) -> Json:
        names = ("instruction", "recording", "planner", "notes", "diff", "error", "details")
        return {
            **map_strings({name: getattr(each, name) for name in names}, printable),
            "kind": each.kind,
            "source": each.source,
            "seconds": each.seconds,
            "usage": asdict(each.usage),
            "steps": [step(one) for one in each.steps],
            "turns": [turn(one) for one in each.turns],
            "picture": picture(each.picture),
        }

    return {"flows": list(map(flow, logs)), "last_look": list(map(picture, last_look)), "images": images}


def drift_of(flow: Json) -> list[str]:
    return [f"{step['description']}: {'; '.join(step['drift'])}" for step in flow["steps"] if step["drift"]]


def was_repaired(flow: Json) -> bool:
    return flow["source"] == "repaired" and not flow["error"]


def total_usage(flows: list[Json]) -> Usage:
    return sum((Usage(**flow["usage"]) for flow in flows), Usage())


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def describe_cost(usage: Usage) -> str:
    return "cost unknown" if usage.cost is None else f"${usage.cost:.4f}"


def describe_usage(usage: Usage) -> str:
    calls = counted(usage.calls, "model call")
    if not usage.input_tokens and usage.cost == 0:
        return calls  # none, or a planner that costs nothing
    return f"{calls}, {usage.input_tokens:,} input and {usage.output_tokens:,} output tokens, {describe_cost(usage)}"
