"""Whether an element that the search found is certainly the recorded one."""

from dataclasses import dataclass, field
from typing import Any

from ..recordings.format import Target
from ..text.patterns import fold, whole
from ..text.templates import ANY_NUMBER, Scope
from .identity.marks import marks_of, name_mark
from .place import PageTexts, Place
from .query import FIELDS, UNDECLARED, Way, anchors_in_force, fact_pattern, name_pattern

# What the markup calls an element by, in the words of a drift note. Links and values change with the data.
_IDENTIFIERS = {"testId": "test id", "field": "field name", "id": "id", "href": "", "value": ""}
_NEGATIONS = {"no", "not", "don", "never", "unsubscribe", "out", "disable", "without"}


@dataclass
class Verdict:
    facts: dict[str, Any]
    way: Way
    drift: list[str] = field(default_factory=list)
    refusal: str = ""
    kept: set[str] = field(default_factory=set)  # the recorded identifiers that it still has
    other_page: bool = False  # the page's main heading differs, so the right page may still be on its way


def judge(target: Target, facts: dict[str, Any], way: Way, scope: Scope, page: PageTexts) -> Verdict:
    recorded = [fact for fact in _IDENTIFIERS if target.fact(fact)]
    kept = {fact for fact in recorded if fact_pattern(target, fact, scope).test(facts[fact])}
    replaced = {fact for fact in recorded if fact not in kept and facts[fact]}
    if "href" in replaced and _gained_parameters(target, facts["href"], scope):
        replaced.remove("href")
    verdict = Verdict(facts, way, _changes(target, facts, scope, kept), kept=kept)
    verdict.refusal = (
        _was_another(target, facts, scope, replaced)
        or _other_kind(target, facts, scope, kept)
        or _other_choice(target, facts, scope, kept)
    )
    translated = bool(kept) and facts["lang"] != target.lang
    if not translated:
        telling = {fact for fact in kept if target.fact(fact) != ANY_NUMBER}
        place = Place(target, facts, scope, telling, replaced)
        verdict.drift += place.changes()
        verdict.refusal = verdict.refusal or place.refusal(page)
        verdict.other_page = place.on_other_page
    return verdict


def _gained_parameters(target: Target, address: str, scope: Scope) -> bool:
    """Such an address does not prove that the link is the same, but neither does it speak against it."""
    recorded = fact_pattern(target, "href", scope)
    return any(recorded.test(address[:index]) for index, sign in enumerate(address) if sign in "?&")


def _changes(target: Target, facts: dict[str, Any], scope: Scope, kept: set[str]) -> list[str]:
    notes = []
    for fact, words in _IDENTIFIERS.items():
        follows_record = target.row and facts[fact] and fact != "field"
        if words and target.fact(fact) and fact not in kept and not follows_record:
            now = f"is now {facts[fact]!r}" if facts[fact] else "is gone"
            notes.append(f"its {words} {target.fact(fact)!r} {now}")
    if facts["role"] != target.role and {facts["role"], target.role} != set(UNDECLARED):
        notes.append(f"the {target.role} is now a {facts['role']}")
    if target.name is not None and not name_pattern(target.name, scope).test(facts["name"]):
        notes.append(f"{scope.fill(target.name)!r} now reads {facts['name']!r}")
    for anchor, text in zip(anchors_in_force(target, scope), facts["anchors"], strict=True):
        if not whole(anchor.text, scope).test(text):
            notes.append(f"the text beside it is now {text!r}")
    return notes


def _is_relabelled(target: Target, facts: dict[str, Any], scope: Scope) -> bool:
    return target.name is not None and not name_pattern(target.name, scope, loose=True).test(facts["name"])


def _was_another(target: Target, facts: dict[str, Any], scope: Scope, replaced: set[str]) -> str:
    others = set(target.others.split())
    for fact in ("testId", "field"):
        if fact in replaced and not target.row and name_mark(fact, facts[fact]) in others:
            return f"it has the {_IDENTIFIERS[fact]} {facts[fact]!r}, which another element had"
    if _is_relabelled(target, facts, scope) and others.intersection(marks_of(facts["role"], facts["name"], "", "")):
        return f"it is now called {facts['name']!r}, as another element was"
    return ""


def _other_kind(target: Target, facts: dict[str, Any], scope: Scope, kept: set[str]) -> str:
    if target.role in FIELDS and not kept and (target.type == "password") != (facts["type"] == "password"):
        return "only one of them is a password field"
    known_by_icon = target.name == "" and target.icon
    if known_by_icon and facts["icon"] and not fact_pattern(target, "icon", scope).test(facts["icon"]):
        return "it shows another icon"
    return ""


def _other_choice(target: Target, facts: dict[str, Any], scope: Scope, kept: set[str]) -> str:
    """Ticking "Do not send me news" is not ticking "Send me news", whatever the field's name."""
    is_choice = facts["role"] in ("checkbox", "switch", "radio")
    if not (is_choice and target.name and facts["lang"] == target.lang and _is_relabelled(target, facts, scope)):
        return ""
    if _negates(scope.fill(target.name)) != _negates(facts["name"]):
        return f"its label {facts['name']!r} now says the opposite"
    return "it stands for another value" if target.value and "value" not in kept else ""


def _negates(label: str) -> bool:
    return not _NEGATIONS.isdisjoint(fold(label).split())
