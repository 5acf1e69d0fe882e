"""The terminal's view of a run."""

from collections import Counter
from collections.abc import Iterator

from ..settings import Settings
from .results import Json, counted, describe_usage, drift_of, total_usage, was_repaired


def _remarks(flow: Json, passed: bool) -> Iterator[tuple[str, ...]]:
    """Each is a label and the lines under it."""
    if was_repaired(flow):
        yield "repaired", *flow["diff"], f"review {flow['recording']}" if passed else "not saved: the test did not pass"
    if drift := drift_of(flow):
        yield "drifted", *drift
    if flow["notes"]:
        yield "note", *flow["notes"]


def summary_lines(results: list[Json], settings: Settings) -> list[str]:
    # What happens in a shared helper is said once, however many tests call it.
    remarks: dict[tuple[str, ...], dict[str, None]] = {}
    counts: Counter[str] = Counter()
    for result in results:
        for flow in result["flows"]:
            if flow["kind"] == "run":
                continue
            outcome = "failed" if flow["error"] else flow["source"]
            counts[outcome] += 1
            counts["drifted"] += bool(drift_of(flow))
            counts["unsaved"] += outcome in ("model", "repaired") and bool(flow["recording"]) and not result["passed"]
            for remark in _remarks(flow, result["passed"]):
                remarks.setdefault((" ".join(flow["instruction"].split()), *remark), {})[result["test"]] = None
    usage = total_usage([flow for result in results for flow in result["flows"]])
    if not counts and not usage.calls:
        return []  # the tests only ran tools
    lines = []
    for (instruction, label, *rest), tests in remarks.items():
        others = f" and {counted(len(tests) - 1, 'more test')}" if len(tests) > 1 else ""
        lines += [f"{label:<9} {next(iter(tests))}{others}: {instruction}", *(f"    {line}" for line in rest)]
    if counts["drifted"] and not settings.update:
        lines.append("--pageai-update writes the drift into the recordings")
    lines.append(
        f"flows: {counts['replay']} replayed, {counts['model']} recorded, {counts['repaired']} repaired,"
        f" {counts['drifted']} drifted" + (f"; {counts['failed']} did not finish" if counts["failed"] else "")
    )
    if counts["unsaved"]:
        lines.append(f"not saved, because their tests did not pass: {counts['unsaved']}")
    lines.append(describe_usage(usage))
    if settings.max_cost is not None and usage.cost is None:
        lines.append("max-cost cannot be kept, because the model's price is unknown")
    return lines


def steps_that_ran(flows: list[Json]) -> str:
    lines = []
    for flow in flows:
        if flow["kind"] != "run":
            lines.append(f"{flow['kind']} ({flow['source'] or 'not recorded'}): {flow['instruction']}")
        for number, step in enumerate(flow["steps"], 1):
            label = "run:" if flow["kind"] == "run" else f"  {number}."
            lines.append(f"{label} {step['description']}" + (f"  -> {step['result']}" if step["result"] else ""))
        if flow["error"]:
            if flow["kind"] == "run":
                lines.append(f"run: {flow['details'].get('Step') or flow['instruction']}")
            lines.append(f"  failed: {flow['error']}")
    return "\n".join(lines)
