"""Whether the checks that a planner made carry the claim."""

import re

from ..recordings.format import Step
from ..text.patterns import contains, fold
from ..text.templates import names_in, strings_in
from .context import FlowContext


def _holds_anywhere(step: Step) -> bool:
    expected = step.params.get("expected", "")
    is_url = step.tool == "assertPage" and step.params["type"].lower() == "url"
    return is_url and "*" in expected and not re.sub(r"https?|[*/:.]", "", expected)


def gap_in_checks(context: FlowContext, steps: list[Step], failed: list[Step], *, strictly: bool) -> str:
    """What of the claim no check tests, or "". `strictly` also asks for its numbers and quotations."""
    checks = [step for step in steps if step.tool.startswith("assert") and not _holds_anywhere(step)]
    if not checks:
        return "there is no check that could fail"
    if any(_is_reversal(step, other) for step in failed for other in checks):
        return "a check failed, and its opposite cannot stand in for it"
    if name := _unused_placeholder(context, checks):
        return f"no check uses {{{name}}}"
    wording = context.wording
    said = " \n ".join(context.scope.fill(step.do) for step in checks)
    ordinals = re.findall(r"\b(?:first|second|third|last|top|bottom)\b", wording.text.lower())
    speaks_of_position = wording.positions and ordinals and not any(contains(fold(said), word) for word in ordinals)
    if speaks_of_position and not any(map(_tests_position, checks)):
        return "no check tests the position; use assertElement on the item that stands there, or `order`"
    numbers = re.findall(r"(?<![\w.,])\d+(?:[.,]\d+)*(?!\w)", wording.text)
    untested = (wanted for wanted in [*wording.quoted, *numbers] if strictly and not _says(said, wanted))
    return next((f"no check tests {wanted!r}" for wanted in untested), "")


def _unused_placeholder(context: FlowContext, checks: list[Step]) -> str | None:
    scope = context.scope
    used = {name for step in checks for text in strings_in(step.as_json()) for name in names_in(text)}
    texts = {str(scope.value(name)) for name in used if scope.knows(name)}

    def is_used(name: str) -> bool:
        by_part = any(each.startswith((f"{name}.", f"{name}@")) for each in used)
        return by_part or name.startswith("today") or str(scope.value(name)) in texts

    return next((name for name in names_in(context.wording.template) if not is_used(name)), None)


def _tests_position(check: Step) -> bool:
    return "order" in check.params or any(each.position or each.twin for each in check.targets.values())


def _says(said: str, wanted: str) -> bool:
    """A claim's 1299 is in a check's "$1,299.00"."""
    plain = re.sub(r"(?<=\d)(,(?=\d{3})|\.0+\b)", "", said)
    return contains(fold(said), fold(wanted)) or contains(plain, wanted.replace(",", ""))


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
