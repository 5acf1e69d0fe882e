"""Tools that end a flow."""

from ..errors import ToolError
from .base import builtin


@builtin("note", aliases={"rationale": "summary", "reason": "summary"})
def mark_objective_complete(summary: str = "", evidence: str = "") -> None:
    """Finish, once you have seen that it worked. evidence: short, exact, new page text that proves it."""


@builtin("note", aliases={"rationale": "reason", "summary": "reason"})
def mark_objective_not_completable(reason: str = "") -> None:
    """Give up, and say why."""
    raise ToolError(f"The objective cannot be completed: {reason or 'no reason was given'}")
