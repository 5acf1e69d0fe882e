"""Whether an element that the search found is certainly the recorded one."""

from dataclasses import dataclass, field
from typing import Any

from ..recordings.format import Section, Target, digest
from ..text.patterns import fold, whole
from ..text.templates import Scope
from ..text.wording import words_of
from .identity import marks_of, name_mark
from .query import FIELDS, anchors_in_force, fact_pattern, family_of


@dataclass
class Verdict:
    facts: dict[str, Any]
    drift: list[str] = field(default_factory=list)
    refusal: str = ""
    proofs: int = 0  # how many of the recorded ids it still has
    other_page: bool = False  # the page's main heading differs, so the right page may still be on its way


def judge(target: Target, facts: dict[str, Any], scope: Scope, page_has: Any) -> Verdict:
    """`page_has(template)` tells whether a text is anywhere on the page."""
    verdict = Verdict(facts)
    others = set(target.others.split())
    for fact, words in (
        ("testId", "test id"),
        ("field", "field name"),
        ("id", "id"),
        ("href", ""),
        ("value", ""),
    ):
        if not target.fact(fact):
            continue
        if fact_pattern(target, fact, scope).test(facts[fact]):
            verdict.proofs += 1
        elif fact in ("testId", "field") and facts[fact] and name_mark(fact, facts[fact]) in others and not target.row:
            verdict.refusal = f"it has the {words} {facts[fact]!r}, which another element had"
        elif words and not (target.row and facts[fact] and fact != "field"):
            now = f"is now {facts[fact]!r}" if facts[fact] else "is gone"
            verdict.drift.append(f"its {words} {target.fact(fact)!r} {now}")
    if facts["role"] != target.role:
        verdict.drift.append(f"the {target.role} is now a {facts['role']}")
    if target.role in FIELDS and (target.type == "password") != (facts["type"] == "password") and not verdict.proofs:
        verdict.refusal = "only one of them is a password field"
    if (
        target.name == ""
        and target.icon
        and facts["icon"]
        and not fact_pattern(target, "icon", scope).test(facts["icon"])
    ):
        verdict.refusal = "it shows another icon"
    _judge_name(target, scope, others, verdict)
    for anchor, text in zip(anchors_in_force(target, scope), facts["anchors"], strict=True):
        if not whole(anchor.text, scope).test(text):
            verdict.drift.append(f"the text beside it is now {text!r}")
    if facts["lang"] == target.lang or not verdict.proofs:
        _judge_place(target, scope, page_has, verdict)
    return verdict


def _judge_name(target: Target, scope: Scope, others: set[str], verdict: Verdict) -> None:
    facts = verdict.facts
    if target.name is None or whole(target.name, scope).test(facts["name"]):
        return
    verdict.drift.append(f"{scope.fill(target.name)!r} now reads {facts['name']!r}")
    if whole(target.name, scope, loose=True).test(facts["name"]):
        return
    if set(marks_of(facts["role"], facts["name"], "", "")) & others:
        verdict.refusal = f"it is now called {facts['name']!r}, as another element was"
    elif facts["lang"] == target.lang and facts["role"] in ("checkbox", "switch", "radio"):
        # Ticking "Do not send me news" is not ticking "Send me news", whatever the field's name.
        if _negates(scope.fill(target.name)) != _negates(facts["name"]):
            verdict.refusal = f"its label {facts['name']!r} now says the opposite"
        elif target.value and not fact_pattern(target, "value", scope).test(facts["value"]):
            verdict.refusal = "it stands for another value"


def _negates(label: str) -> bool:
    return bool({"no", "not", "don", "never", "unsubscribe", "out", "disable", "without"} & set(fold(label).split()))


def _judge_place(target: Target, scope: Scope, page_has: Any, verdict: Verdict) -> None:
    facts = verdict.facts

    def has(section: Section) -> bool:
        return any(whole(section.text, scope, loose=True).test(each["text"]) for each in facts["sections"])

    verdict.other_page = any(section.kind == "page" and not has(section) for section in target.sections)
    was = next((section for section in target.sections if section.kind != "page"), None)
    now = next((each["text"] for each in facts["sections"] if each["kind"] != "page"), None)
    same_form = bool(target.fields) and target.fields == digest(facts["fields"], 6)
    if facts["row"] and not target.in_row and not (target.row or target.position or facts["area"]):
        if not (verdict.proofs or same_form or target.role in FIELDS):
            verdict.refusal = f"it belongs to {facts['row']!r}"
    if facts["area"] != target.area:
        verdict.drift.append(f"it moved from the {target.area or 'content'} to the {facts['area'] or 'content'}")
        if (
            not verdict.proofs
            and family_of(target.role)[0] == "button"
            and (facts["role"] != target.role or (target.fields and not same_form and len(words_of(facts["name"])) < 2))
        ):
            verdict.refusal = f"it is in the page's {facts['area'] or 'content'}, and nothing shows that it is the same"
    # Its own card's heading, or a page heading that has become a section's, is no new section.
    known = [*(section.text for section in target.sections), *(anchor.text for anchor in target.row)]
    now_known = now is None or any(whole(text, scope, loose=True).test(now) for text in known if text)
    if (has(was) if was and was.text else True) and (now_known or (was and (was.required or verdict.proofs))):
        return
    certain: object
    if was is None or not was.text or has(was):
        verdict.drift.append(f"it is now under {now!r}")
        certain = (
            verdict.proofs
            or same_form
            or target.row
            or target.role in FIELDS
            or (was is None and len(words_of(facts["name"])) > 1)
        )
    else:
        title = scope.fill(was.text)
        verdict.drift.append(f"it was under {title!r}, and is now " + (f"under {now!r}" if now else "under no heading"))
        if page_has(was.text):  # the section is still there, and the element has left it
            certain = verdict.proofs > ("testId" in target.shared) or (not now and len(words_of(facts["name"])) > 1)
        else:
            reworded = bool(now) and _is_rewording(title, now or "")
            named_form = same_form and (verdict.proofs or target.role not in FIELDS)
            certain = (
                not now
                or reworded
                or named_form
                or (target.role in FIELDS and verdict.proofs)
                or (
                    target.href and "{#}" not in target.href and fact_pattern(target, "href", scope).test(facts["href"])
                )
            )
    if not certain:
        verdict.refusal = verdict.drift[-1]


def _is_rewording(old: str, new: str) -> bool:
    """Whether only small words came or went, as from "Profile" to "Your profile"."""
    plain = {"your", "our", "all", "details", "information", "info", "settings", "list", "section", "…"}
    kept = words_of(old) & words_of(new)
    return bool(kept - plain) and (words_of(old) ^ words_of(new)) <= plain
