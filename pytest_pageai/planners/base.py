"""The one interface behind which a model, a terminal or a rule-based reader picks tool calls."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol


@dataclass(frozen=True)
class Usage:
    """What a planner used. `cost` is in dollars, or None where a price is unknown."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            None if self.cost is None or other.cost is None else self.cost + other.cost,
        )


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str  # JSON as the planner wrote it, so possibly malformed


@dataclass(frozen=True)
class Reply:
    calls: Sequence[ToolCall] = ()
    text: str = ""
    usage: Usage = Usage()
    echo: Any = None  # JSON data that the provider wants back with the history


@dataclass(frozen=True)
class Turn:
    """A past reply, one result for each of its calls, and a correction where it had no calls."""

    reply: Reply
    results: Sequence[str] = ()
    correction: str = ""


@dataclass(frozen=True)
class Brief:
    """The call itself, for a planner in this process that follows rules and reads no prompt. It is never sent."""

    kind: str  # ai, expect, extract or locate
    instruction: str  # a template
    fill: Callable[[str], str]
    view_lines: Callable[[], list[str]]  # the page now, with nothing left out
    # Yields between pauses for as long as a step may wait, and says whether this is the last time.
    polls: Callable[[], Iterable[bool]] = lambda: [True]


@dataclass(frozen=True)
class Request:
    """All that a planner is told, in this order, with secrets already removed.

    Only `view` and `image` are replaced from turn to turn, so the rest is a stable prefix.
    A request without tools is a question, and the reply's text is its answer.
    """

    system: str
    task: str
    tools: Sequence[ToolSpec] = ()
    turns: Sequence[Turn] = ()
    view: str = ""
    image: bytes | None = None  # PNG
    brief: Brief | None = None


class Planner(Protocol):
    @property
    def name(self) -> str:
        """Who plans, as a recording credits it: a model's name, or `drive`."""

    def plan(self, request: Request) -> Reply:
        """Answer a request, or raise `ModelError`."""
