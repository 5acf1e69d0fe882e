"""Tools that draw on what went before: the test's memory, and flows recorded under a name."""

from typing import Any

from .base import builtin
from .context import ToolContext


@builtin("read", keeps=False)
def summarize_learnings(context: ToolContext) -> dict[str, Any]:
    """Everything that this test has kept in memory, by name."""
    return dict(context.memory)


@builtin("action", keeps=False, aliases={"name": "flowId"})
def trigger_donobu_flow(context: ToolContext, flow_id: str, values: dict[str, Any] | None = None) -> dict[str, Any]:
    """Run the flow recorded under this name, with this call's values and these. Gives the memory afterwards."""
    context.run_named_flow(flow_id, values or {})
    return dict(context.memory)
