"""A target as a question to the page: which elements could this be?"""

from typing import Any, Literal

from ..recordings.format import Anchor, Target, digest
from ..text.patterns import Pattern, exactly, whole
from ..text.templates import Scope, names_in

TEXT_FIELDS = ("textbox", "searchbox", "spinbutton", "combobox")
FIELDS = (*TEXT_FIELDS, "listbox", "slider", "checkbox", "radio", "switch", "file")
PRESSED = ("button", "link", "tab", "menuitem", "clickable")
# These two rest on the mouse pointer's shape, which may differ only while the pointer is there.
UNDECLARED = ("text", "clickable")
# Roles between which an element can drift and still be the same thing to a person.
_FAMILIES = (
    PRESSED,
    (*TEXT_FIELDS, "listbox"),
    ("checkbox", "switch", "menuitemcheckbox"),
    ("radio", "menuitemradio"),
    ("text", "cell", "heading", "status", "alert", "paragraph", "listitem", "row", "article"),
    ("table", "grid", "list"),
)
TEMPLATE_FACTS = ("testId", "field", "value", "id", "href", "label", "column", "heading", "icon")
# The end of a name that has a count. The count may be in brackets or on a badge, and is often left out at zero.
COUNT = " ({#})"
_ANY_COUNT = r"(?: ?\(?\d[\d,.]*[kK]?\+?\)?)?$"

# By its name; by its field name, for a relabelled field; by its test id, for a translated page.
Way = Literal["name", "field", "testId"]


def family_of(role: str) -> tuple[str, ...]:
    return next((family for family in _FAMILIES if role in family), (role,))


def _roles_for(target: Target) -> list[str]:
    roles = (target.role,) if "role" in target.required else family_of(target.role)
    return [*roles, *(UNDECLARED if target.role in UNDECLARED else ())]


def _tag_of_item(target: Target) -> str | None:
    """An element that is itself the item of its series has the item's tag, which is quick to search by."""
    return target.position.item if target.position and target.position.place == "" else None


def _may_gain_label(target: Target) -> bool:
    known_otherwise = not {"testId", "field", "id"}.isdisjoint(target.required)
    return target.role in FIELDS and not target.name and known_otherwise


def values_digest(scope: Scope, templates: list[str]) -> str:
    """Tells whether a replay has the values of its recording. Secrets are left out of it."""
    names = {name for template in templates for name in names_in(template)} - set(scope.secrets)
    return digest({name: str(scope.value(name)) for name in names if scope.knows(name)}, 6)


def anchors_in_force(target: Target, scope: Scope) -> list[Anchor]:
    now = values_digest(scope, [target.name or "", *(anchor.text for anchor in target.row)])
    return [anchor for anchor in target.row if anchor.only_with in ("", now)]


def fact_pattern(target: Target, fact: str, scope: Scope) -> Pattern:
    if fact in TEMPLATE_FACTS:
        return whole(target.fact(fact), scope, loose=fact in ("label", "column", "heading"))
    return exactly(target.fact(fact))


def name_pattern(name: str, scope: Scope, *, loose: bool = False, cased: bool = False) -> Pattern:
    stem = name.removesuffix(COUNT)
    pattern = whole(stem, scope, loose=loose, cased=cased)
    return pattern if stem == name else Pattern(pattern.source.removesuffix("$") + _ANY_COUNT, pattern.flags)


def anchor_query(anchor: Anchor, scope: Scope, *, loose: bool = True) -> dict[str, Any]:
    pattern = whole(anchor.text, scope, loose=loose, cased=True)
    return anchor.model_dump(include={"column", "lead", "size", "level"}) | {"pattern": pattern.for_page()}


def build_query(target: Target, scope: Scope, way: Way = "name") -> dict[str, Any]:
    loose = "spelling" not in target.required
    facts: dict[str, Pattern] = {
        fact: fact_pattern(target, fact, scope) for fact in target.required if fact not in ("role", "spelling", "tag")
    }
    if way != "name":
        facts[way] = fact_pattern(target, way, scope)
    elif target.name is not None and not _may_gain_label(target):
        facts["name"] = name_pattern(target.name, scope, loose=loose, cased=True)
    # A translated page has other words in its headings, but the same data in them.
    sections = [each.text for each in target.sections if each.required and (way != "testId" or names_in(each.text))]
    return {
        "roles": _roles_for(target),
        "tag": target.tag if "tag" in target.required else _tag_of_item(target),
        "bestTag": target.tag,
        "facts": {name: pattern.for_page() for name, pattern in facts.items()},
        "anchors": [anchor_query(anchor, scope, loose=loose) for anchor in anchors_in_force(target, scope)],
        "sections": [{"pattern": whole(text, scope, loose=loose, cased=True).for_page()} for text in sections if text],
        "dialog": any(section.kind == "dialog" for section in target.sections),
        "series": target.position and target.position.model_dump(),
        "twin": target.twin and target.twin.model_dump(),
    }
