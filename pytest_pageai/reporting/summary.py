"""The terminal's view of a run. A result is what the runner attaches to a test's report."""

from collections import Counter
from typing import Any

from ..planners.base import Usage

Json = dict[str, Any]


def _drift(flow: Json) -> list[str]:
    return [f"{step['description']}: {'; '.join(step['drift'])}" for step in flow["steps"] if step["drift"]]


def total_usage(results: list[Json]) -> Usage:
    return sum((Usage(**flow["usage"]) for result in results for flow in result["flows"]), Usage())


def describe_usage(usage: Usage) -> str:
    if not usage.calls:
        return "0 model calls"
    cost = "cost unknown" if usage.cost is None else f"${usage.cost:.4f}"
    calls = f"{usage.calls} model call{'s' * (usage.calls != 1)}"
    return f"{calls}, {usage.input_tokens:,} input and {usage.output_tokens:,} output tokens, {cost}"


def summary_lines(results: list[Json]) -> list[str]:
    lines: list[str] = []
    counts: Counter[str] = Counter()
    for result in results:
        for flow in result["flows"]:
            if flow["kind"] == "run":
                continue
            counts["failed" if flow["error"] else flow["source"]] += 1
            counts["drifted"] += bool(_drift(flow))
            counts["unsaved"] += (
                flow["source"] in ("model", "repaired")
                and bool(flow["recording"])
                and not flow["error"]
                and not result["passed"]
            )
            heading = f"{result['test']}: {flow['instruction']}"
            if flow["diff"] and not flow["error"]:
                lines += [f"repaired  {heading}", *(f"    {line}" for line in flow["diff"])]
                lines.append(
                    f"    review {flow['recording']}" if result["passed"] else "    not saved, because the test failed"
                )
            if _drift(flow):
                lines += [f"drifted   {heading}", *(f"    {line}" for line in _drift(flow))]
            lines += [f"note      {heading}: {note}" for note in flow["notes"]]
    flows = f"{counts['replay']} replayed, {counts['model']} recorded, {counts['repaired']} repaired, {counts['drifted']} drifted"
    lines.append(f"flows: {flows}" + (f"; {counts['failed']} did not finish" if counts["failed"] else ""))
    if counts["unsaved"]:
        lines.append(f"not saved, because their tests did not pass: {counts['unsaved']}")
    return [*lines, describe_usage(total_usage(results))]


def steps_that_ran(flows: list[Json]) -> str:
    lines = []
    for flow in flows:
        if flow["kind"] != "run":
            lines.append(f"{flow['kind']} ({flow['source'] or 'not recorded'}): {flow['instruction']}")
        for number, step in enumerate(flow["steps"], 1):
            label = "run:" if flow["kind"] == "run" else f"  {number}."
            lines.append(f"{label} {step['description']}" + (f"  -> {step['result']}" if step["result"] else ""))
        if flow["error"]:
            lines.append(f"  failed: {flow['error']}")
    return "\n".join(lines)
