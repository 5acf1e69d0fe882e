"""Which elements a repair may put in the place of a lost one."""

from typing import Any

from ..browser.identity import marks_of
from ..browser.query import FIELDS, PRESSED, anchors_in_force, family_of
from ..recordings.format import Target
from ..text.patterns import whole
from ..text.wording import words_of
from .context import FlowContext

_DESTRUCTIVE = {"delete", "remove", "destroy", "erase", "discard", "cancel", "deactivate", "reset", "revoke", "reject"}
_CHOICES = ("checkbox", "radio", "switch", "option", "menuitemcheckbox", "menuitemradio")
_MOST_IN_ROW = 40  # texts


def was_another(context: FlowContext, lost: Target, facts: dict[str, Any]) -> bool:
    """Whether the element was on the page at recording, beside the lost one."""
    others = set(lost.others.split())
    own = marks_of(lost.role, context.scope.fill(lost.name or ""), lost.field, lost.test_id)
    if (set(marks_of(facts["role"], facts["name"], facts["field"], facts["testId"])) - set(own)) & others:
        return True
    if not set(marks_of(facts["role"], facts["name"], "", "")) & others:
        return False
    # A namesake of that time was told apart by its row, its section or some other fact, which must still hold.
    sections = [each["text"] for each in facts["sections"]]
    needed = [each.text for each in lost.sections if each.required and each.text]
    return not all(_is_among(context, text, sections) for text in needed) or (not lost.row and bool(lost.required))


def objection(context: FlowContext, lost: Target, facts: dict[str, Any]) -> str:
    """Why the element cannot stand for the lost one, or ""."""
    if was_another(context, lost, facts):
        return "it was another element when the flow was recorded"
    if not _is_same_kind(lost.role, facts["role"]):
        return f"it is a {facts['role']}, and the lost one was a {lost.role}"
    words, old_words = words_of(facts["name"]), words_of(context.scope.fill(lost.name or ""))
    if (harm := words & _DESTRUCTIVE) and not _DESTRUCTIVE & (old_words | context.wording.words):
        return f"it would {min(harm)} something, which the lost one did not"
    # No effect vouches for a box that is ticked, so the box itself must.
    same_fact = any(lost.fact(fact) and lost.fact(fact) == facts[fact] for fact in ("testId", "id", "value"))
    same_field = lost.role != "radio" and bool(lost.field) and lost.field == facts["field"]
    shared_words = {
        word for word in words & (old_words | context.wording.words) if len(word) > 2 and not word.isdigit()
    }
    if lost.role in _CHOICES and not (same_fact or same_field or shared_words):
        return "nothing shows that it is the same choice"
    if missing := _missing_anchor(context, lost, facts):
        return f"it is not beside {missing!r}, as the lost one was"
    return ""


def _is_same_kind(lost: str, found: str) -> bool:
    if lost in FIELDS or found in FIELDS:
        return found in family_of(lost) or (lost in _CHOICES and found in _CHOICES)
    return lost not in PRESSED or found in (*PRESSED, "option", "img", "text")


def _is_among(context: FlowContext, template: str, texts: list[str]) -> bool:
    return any(map(whole(template, context.scope, loose=True).test, texts))


def _missing_anchor(context: FlowContext, lost: Target, facts: dict[str, Any]) -> str:
    floats = facts["notice"] is not None or facts["role"] == "menuitem"
    if floats and not facts["row"]:
        return ""  # a row's menu or dialog stands apart from the row
    levels = [level for level in facts["around"] if level["level"] == 0 and level["size"] <= _MOST_IN_ROW]
    texts = [facts["name"], *(piece["text"] for level in levels for piece in level["pieces"])]
    anchors = (anchor.text for anchor in anchors_in_force(lost, context.scope) if not anchor.level)
    return next((context.scope.fill(text) for text in anchors if not _is_among(context, text, texts)), "")
