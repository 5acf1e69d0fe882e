"""Whether the checks that a planner made carry the claim."""

import re

from ..recordings.format import Step
from ..text.patterns import contains, fold
from ..text.templates import names_in, strings_in
from .context import FlowContext


def _holds_anywhere(step: Step) -> bool:
    return (
        step.tool == "assertPage"
        and step.params["type"].lower() == "url"
        and not re.sub(r"https?|[*/:.]", "", step.params["expected"])
        and "*" in step.params["expected"]
    )


def gap_in_checks(context: FlowContext, steps: list[Step], failed: list[Step], *, strictly: bool) -> str:
    """What of the claim no check tests, or "". `strictly` also asks for its numbers and quotations."""
    checks = [step for step in steps if step.tool.startswith("assert") and not _holds_anywhere(step)]
    if not checks:
        return "there is no check that could fail"
    wording = context.wording
    templates = [
        text
        for step in checks
        for text in strings_in([step.params, step.do, [each.as_json() for each in step.targets.values()]])
    ]
    used = {name for template in templates for name in names_in(template)}
    said = " \n ".join([context.scope.fill(step.do) for step in checks])
    for name in names_in(wording.template):
        if not any(each == name or each.startswith((f"{name}.", f"{name}@")) for each in used) and not name.startswith(
            "today"
        ):
            if not any(str(context.scope.value(name)) == str(context.scope.value(each)) for each in used):
                return f"no check uses {{{name}}}"
    placed = any(
        "order" in step.params or any(each.position or each.twin for each in step.targets.values()) for step in checks
    )
    ordinals = re.findall(r"\b(?:first|second|third|last|top|bottom)\b", wording.text.lower())
    if wording.positions and ordinals and not placed and not any(contains(fold(said), word) for word in ordinals):
        return "no check tests the position; use assertElement on the item that stands there, or `order`"
    for step in failed:
        if any(_is_reversal(step, other) for other in checks):
            return "a check failed, and its opposite cannot stand in for it"
    if strictly:
        numbers = re.findall(r"(?<![\w.,])\d+(?:[.,]\d+)*(?!\w)", wording.text)
        for wanted in [*wording.quoted, *numbers]:
            if (
                not contains(fold(said), fold(wanted))
                and not contains(said.replace(",", ""), wanted.replace(",", ""))
                and not re.search(rf"(?<![\d.]){re.escape(wanted)}\.0+\b", said)
            ):
                return f"no check tests {wanted!r}"
    return ""


def _is_reversal(failed: Step, passed: Step) -> bool:
    def text(step: Step) -> object:
        return step.params.get("text", step.params.get("expected"))

    same_text = text(failed) is not None and text(failed) == text(passed)
    flipped = failed.params.get("shouldExist", True) != passed.params.get("shouldExist", True)
    same_element = bool(failed.targets) and failed.targets == passed.targets
    other_state = any(
        key in failed.params and key in passed.params and failed.params[key] != passed.params[key]
        for key in ("state", "count")
    )
    return (same_text and flipped) or (same_element and other_state)
