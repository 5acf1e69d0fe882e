"""Whether the checks that a planner made carry the claim."""

import re
from collections.abc import Iterator

from ..recordings.format import Step
from ..text.patterns import contains, fold
from ..text.templates import names_in, strings_in
from ..text.wording import Wording, words_of
from .context import FlowContext

_IS = r"\b(?:is|are|stays?|remains?)(?: now| still)?"
_ORDER = re.compile(rf"(?:{_IS}|\b(?:comes?|listed|appears?)) (?:before|after|sorted)\b|\b(?:a|de)scending order")
_ONLY = re.compile(rf"{_IS} the only\b")
_ABSENCE = re.compile(
    rf"{_IS} (?:gone|absent|(?:not|no longer) (?:listed|shown|visible|there|present))\b|\bthere (?:is|are) no\b"
    r"|\b(?:does not|no longer) (?:shows?|lists?|contains?)\b"
)
_STATE = re.compile(rf"{_IS}(?: not)? (disabled|enabled|(?:un)?checked|(?:un)?ticked|expanded|collapsed)\b")
_COUNT = re.compile(r"\b(?:there are|has|have|lists?|shows?|exactly) (two|three|four|five|six|seven|eight|nine|ten)\b")


def _holds_anywhere(step: Step) -> bool:
    expected = step.params.get("expected", "")
    is_url = step.tool == "assertPage" and step.params["type"].lower() == "url"
    return is_url and "*" in expected and not re.sub(r"https?|[*/:.]", "", expected)


def gap_in_checks(context: FlowContext, steps: list[Step], failed: list[Step], *, strictly: bool) -> str:
    """What of the claim no check tests, or "". `strictly` also asks for what its words only suggest."""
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
    speaks_of_order = _ORDER.search(wording.text.lower()) and not contains(fold(said), "sorted")
    if (speaks_of_position or speaks_of_order) and not any(map(_tests_position, checks)):
        return "no check tests the position; use assertElement on the item that stands there, or `order`"
    return next((f"no check tests {what}" for what in _untested(wording, checks, said) if strictly), "")


def _untested(wording: Wording, checks: list[Step], said: str) -> Iterator[str]:
    """`said` are the checks in words."""
    claim, used = wording.text.lower(), {name for step in checks for name in step.params}
    numbers = re.findall(r"(?<![\w.,])\d+(?:[.,]\d+)*(?!\w)", wording.text)
    yield from (repr(wanted) for wanted in [*wording.quoted, *numbers] if not _says(said, wanted))
    denies = "count" in used or re.search(r"\b(?:no|not|nothing|empty|hidden|0)\b", said.lower())
    if _ONLY.search(claim) and not (denies or any(step.whole for step in checks)):
        yield "that it is the only one; use `count`"
    if _ABSENCE.search(claim) and not denies:
        yield "that it is absent; use shouldExist=false, or `count`"
    has_state = used & {"attribute", "value"} or any(
        step.params.get("state", "visible") != "visible" for step in checks
    )
    if (state := _STATE.search(claim)) and not (has_state or _says(said, state[1])):
        yield f"that it is {state[1]}; use `state`"
    if (count := _COUNT.search(claim)) and not (used & {"count", "order"} or re.search(rf"\d|{count[1]}", said)):
        yield f"that there are {count[1]}; use `count`"
    if wording.proper_words and not (wording.proper_words & words_of(said) or names_in(wording.template)):
        yield " or ".join(map(repr, sorted(wording.proper_words)))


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
