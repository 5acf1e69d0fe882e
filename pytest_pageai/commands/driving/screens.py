"""A planner's request as text for a terminal."""

import json
from dataclasses import dataclass, field

from ...planners.base import Request, ToolSpec, Turn


def whole(request: Request) -> str:
    """All that a model would be sent, in its order."""
    return _sections(
        ("system", request.system),
        ("tools", "\n".join(map(_tool, request.tools))),
        ("task", request.task),
        *((f"turn {number}", _turn(turn)) for number, turn in enumerate(request.turns, 1)),
        ("view", request.view),
    )


@dataclass
class Reader:
    """Remembers what the person at the terminal has read, so that only news is printed."""

    _known: set[str] = field(default_factory=set)
    _last: Request | None = None

    def news(self, request: Request) -> str:
        tools = [text for text in map(_tool, request.tools) if text not in self._known]
        last = self._last or Request("", "")
        new_task = not request.turns or request.task != last.task
        offered = ", ".join(tool.name for tool in request.tools) if request.tools != last.tools else ""
        known_rules = request.system in self._known
        return _sections(
            ("system", "" if known_rules else request.system),
            ("system, as before", request.system.partition("\n")[0] * (known_rules and request.system != last.system)),
            ("tools" if len(tools) == len(request.tools) else "new tools", "\n".join(tools)),
            ("tools for this task", offered if len(tools) < len(request.tools) else ""),
            ("task, continued" if request.turns else "new task", request.task if new_task else ""),
            ("results", _turn(request.turns[-1]) if request.turns else ""),
            ("view", request.view),
        )

    def has_read(self, request: Request) -> None:
        self._known |= {request.system, *map(_tool, request.tools)}
        self._last = request


def _tool(tool: ToolSpec) -> str:
    schema = json.dumps(tool.parameters, ensure_ascii=False, separators=(",", ":"))
    return f"{tool.name}: {tool.description}\n  {schema}"


def _turn(turn: Turn) -> str:
    calls = zip(turn.reply.calls, turn.results, strict=True)
    lines = [f"{call.name} {call.arguments}\n  -> {result}" for call, result in calls]
    return "\n".join(filter(None, [turn.reply.text, *lines, turn.correction]))


def _sections(*sections: tuple[str, str]) -> str:
    return "\n".join(f"--- {title} ---\n{text}" for title, text in sections if text)
