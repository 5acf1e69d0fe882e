"""The `max-cost` setting: one account for all workers of a run."""

from ..errors import ModelError
from .state import Run


def _overrun(run: Run, limit: float) -> str:
    spent = run.library.shared.get("spent") or {}
    if "unpriced" in spent:
        return f"max-cost cannot be kept, because the price of {spent['unpriced']!r} is unknown."
    dollars = spent.get("dollars", 0.0)
    return f"The run has spent ${dollars:.4f}, and max-cost is ${limit:g}." if dollars >= limit else ""


def check_budget(run: Run) -> None:
    """Refuse a request once the money is spent, or can no longer be counted. That ends the run."""
    limit = run.settings.max_cost
    if limit is not None and (reason := _overrun(run, limit)):
        run.library.shared.update("stopped", lambda first: first or reason)
        advice = "run without max-cost" if "unknown" in reason else "raise max-cost, or run again to record more"
        raise ModelError(reason, Next=f"{advice}; what passing tests recorded is saved")


def spend(run: Run, planner: str, cost: float | None) -> None:
    def add(old: dict[str, float] | None) -> dict[str, object]:
        old = old or {}
        return {**old, "unpriced": planner} if cost is None else {**old, "dollars": old.get("dollars", 0.0) + cost}

    if run.settings.max_cost is not None:
        run.library.shared.update("spent", add)


def reason_to_stop(run: Run) -> str:
    """Why any worker was refused a request, or ""."""
    return "" if run.settings.max_cost is None else run.library.shared.get("stopped") or ""
