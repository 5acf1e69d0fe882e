"""A planner that hands the whole instruction to the person at the browser."""

import json

from ..errors import ModelError
from .base import Reply, Request, ToolCall


class PersonPlanner:
    name = "person"

    def plan(self, request: Request) -> Reply:
        if request.brief is None or request.brief.kind != "ai":
            raise ModelError("A person can demonstrate steps, but this needs a model.")
        if not request.turns:
            return Reply([ToolCall("hand-over", "setRunMode", json.dumps({"runMode": "INSTRUCT"}))])
        result = request.turns[-1].results[-1]
        if result.startswith("Error: "):
            raise ModelError(result.removeprefix("Error: "))
        return Reply([ToolCall("done", "markObjectiveComplete", "{}")])
