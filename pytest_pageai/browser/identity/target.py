"""From an element to its `Target`."""

import re
from typing import Any, Literal

from playwright.sync_api import Locator, Page

from ...errors import ToolError
from ...recordings.format import Fact, Section, Target, digest
from ...text.patterns import is_only_volatile
from ...text.templates import ANY_NUMBER, escape, names_in
from .. import engine
from ..element import Element
from ..engine import Surface
from ..query import COUNT, FIELDS, PRESSED, UNDECLARED
from .anchors import default_anchors, named_anchors
from .marks import company_marks, marks_of, stems_of
from .narrowing import set_apart
from .position import pick_by_position, stand_for_every_item
from .study import Naming, Study

_MOST_OTHERS = 150
_MOST_FRAME_DEPTH = 5
# "Inbox (3)" and "Showing 5 rows" count something. "Step 2 of 3" and "Room 7" do not.
_COUNT_IN_TITLE = re.compile(r"\(|(?:^|[^\w\s] |\b(?i:showing|found|have) )(?:\d+ [a-z]+s\b|1 [a-z]+$)")
_OTHER_WAYS: tuple[Literal["field", "testId"], ...] = ("field", "testId")


def identify(
    element: Element, page: Page, within: Locator | None, naming: Naming, *, reading: bool = False, every: bool = False
) -> tuple[Target, dict[str, Any]]:
    """The element's identity and the facts behind it.

    With `reading`, its own text is data and not identity. With `every`, it stands for all items of its list.
    """
    element.surface, frames = _document_of(element, page)
    if within is not None:
        home = element.session.ask(within, "documentId")
        homes = [_document_id(frame) for frame in frames]
        frames = frames[homes.index(home) :] if home in homes else []
    surfaces = [within or page, *(frame.locator.content_frame for frame in frames)]
    *frame_studies, study = [
        Study(element.session, surface, each.state["pin"], naming)
        for surface, each in zip(surfaces, [*frames, element], strict=True)
    ]
    target = _target(study, reading=reading, every=every)
    target.frames = [_target(each).model_copy(update={"others": "", "fields": ""}) for each in frame_studies]
    return target, study.facts


def _document_id(element: Element) -> str:
    return str(element.state["pin"]).partition("-")[0]


def _document_of(element: Element, page: Page) -> tuple[Surface, list[Element]]:
    """The document that holds an element, and the frames that lead to it."""
    session = element.session
    waiting: list[tuple[Surface, list[Element]]] = [(page, [])]
    for surface, chain in waiting:
        if session.ask(surface, "documentId") == _document_id(element):
            return surface, chain
        for pin in session.ask(surface, "frames") if len(chain) < _MOST_FRAME_DEPTH else ():
            frame = Element(session, engine.pinned(surface, pin), {"pin": pin}, "", surface)
            waiting.append((frame.locator.content_frame, [*chain, frame]))
    raise ToolError("The element is in no frame that shows in the current tab.")


def _target(study: Study, *, reading: bool = False, every: bool = False) -> Target:
    target = _own_facts(study)
    target.name = None if reading and _text_is_data(study) else _name(study)
    if every:
        stand_for_every_item(study, target)
    else:
        target.row = named_anchors(study, target)
        pick_by_position(study, target, reading=reading)
    target.sections = _sections(study, target)
    if is_record_number := _is_record_number(study, target):
        target.name = ANY_NUMBER
    if not target.row and not target.position:
        target.row = default_anchors(study, target)
    column_matters = target.position or (target.row and study.wording.mentions(study.facts["column"]))
    if target.column and (column_matters or is_record_number):
        target.required.append("column")
    if not target.name and not (target.position and target.position.place is not None):
        _require_some_fact(study, target)
    set_apart(study, target)
    target.shared = _shared_identifiers(study, target)
    _forget_unused_facts(target)
    return target


def _own_facts(study: Study) -> Target:
    facts = study.facts
    # In a row, a number in a test id or a field name is the record's, and differs with the data.
    keep_small = not facts["row"]
    return Target(
        role=facts["role"],
        tag=facts["tag"],
        type=facts["type"],
        test_id=study.template(facts["testId"], keep_small=keep_small),
        field=study.template(facts["field"], keep_small=keep_small),
        value="" if facts["value"] == "on" else study.template(facts["value"]),
        id="" if _looks_generated(facts["id"]) else study.restore(facts["id"]),
        href=study.template(facts["href"]),
        icon=study.template(facts["icon"]) if _is_one_word(facts["icon"]) else escape(facts["icon"]),
        classes=facts["classes"],
        label=study.template(facts["label"]),
        column=study.restore(facts["column"]),
        heading=study.template(facts["heading"], keep_small=True),
        area=facts["area"],
        lang=facts["lang"],
        named_by=("beside" if facts["role"] in FIELDS else "lead") if facts["guessed"] else "",
        in_row=bool(facts["row"]),
        fields=digest(facts["fields"], 6) if facts["fields"] else "",
        company=" ".join(sorted(company_marks(facts["company"]))),
        others=_marks_of_others(facts),
    )


def _looks_generated(identifier: str) -> bool:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", identifier)
    unspeakable = any(len(word) > 3 and re.search(r"[^aeiouy]{5}|^[^aeiouy]+$", word.lower()) for word in words)
    return unspeakable or not re.fullmatch(r"[A-Za-z_.\[\] -]{2,60}", identifier)


def _is_one_word(icon: str) -> bool:
    """As a file's name is, which may have a version in it. The numbers of a drawing's path are its shape."""
    return not re.search(r"[ .]|^[Mm]-?\d", icon)


def _marks_of_others(facts: dict[str, Any]) -> str:
    kin = dict.fromkeys(tuple(other) for other in facts["others"] if (other[0] in FIELDS) == (facts["role"] in FIELDS))
    marks = dict.fromkeys(mark for other in list(kin)[:_MOST_OTHERS] for mark in marks_of(*other))
    return " ".join(sorted(list(marks)[:_MOST_OTHERS]))


def _text_is_data(study: Study) -> bool:
    """Whether a step that reads the element would accept other text in it."""
    facts = study.facts
    if facts["role"] in FIELDS:
        return False
    titles_its_row = not facts["row"] and any(each["semantic"] for each in facts["series"])
    asked_for = study.wording.mentions(facts["name"]) or names_in(study.restore(facts["name"]))
    known_by_text = asked_for and (titles_its_row or facts["role"] in PRESSED)
    return not known_by_text or bool(study.wording.positions)


def _name(study: Study) -> str:
    name, badge = study.facts["name"], study.facts["badge"]
    if study.facts["role"] in FIELDS or (is_only_volatile(name) and not badge):
        return study.restore(name)
    if badge and (counted := re.fullmatch(r"(.*\D) ?\d+\+?", name)) and not names_in(study.restore(name)):
        return study.template(counted[1].strip(), keep_small=True) + COUNT
    has_count = badge or re.search(r"\(\d+\)|\d+ [^\W\d]|\d[.,]\d", name)
    return study.template(name, keep_small=not has_count)


def _is_record_number(study: Study, target: Target) -> bool:
    """In "the order of Carol" the row says which one is meant, and the number on its link is generated."""
    is_numbered_link = target.role == "link" and bool(target.column) and not target.position
    return is_numbered_link and bool(target.row and target.name) and study.template(study.facts["name"]) == ANY_NUMBER


def _sections(study: Study, target: Target) -> list[Section]:
    """The nearest section, the page's heading, and those between that the instruction names."""
    asked = stems_of(study.wording.text) - stems_of(study.facts["name"])
    sections: list[Section] = []
    for each in study.sections_of(target):
        kind = each["kind"]
        text = study.template(each["text"], keep_small=kind != "dialog" and not _COUNT_IN_TITLE.search(each["text"]))
        required = kind == "dialog" or bool(names_in(text) or study.names_in_instruction(each["text"]))
        spoken = "" if required else " ".join(sorted(stems_of(each["text"]) & asked))
        nearest = all(section.kind == "page" for section in sections)
        if required or nearest or kind == "page":
            sections.append(Section(kind=kind, text=text, required=required, spoken=spoken))
    return sections


def _require_some_fact(study: Study, target: Target) -> None:
    """An element with no name, or whose text is data, needs something else to be known by."""
    reading = target.name is None
    fact = next((fact for fact in _facts_to_go_by(study, target) if target.fact(fact)), None)
    shape = study.template(study.facts["name"])
    if fact is not None:
        target.required += [] if fact in target.required else [fact]
    elif reading and "{" in shape and not is_only_volatile(study.facts["name"]):
        target.name = shape  # "Your code is {#}"
    elif target.classes and not reading and not study.facts["composite"]:
        target.required.append("classes")
    elif not target.row:
        target.required += ["role", "tag"]


def _facts_to_go_by(study: Study, target: Target) -> list[Fact]:
    if study.facts["composite"] and target.row:
        return []
    if study.facts["composite"] and target.role not in UNDECLARED:
        return ["testId", "id"]
    if target.name is not None:
        return ["testId", "field", "icon", "id", "href"]
    # A text with numbers before a sentence is other data, and not its label.
    follows_data = ANY_NUMBER in target.label and not is_only_volatile(study.facts["name"])
    label: list[Fact] = [] if follows_data or is_only_volatile(study.facts["label"]) else ["label"]
    place: list[Fact] = ["column", *label] if target.row else [*label, "column"]
    return ["testId", "id", *place, "classes"]


def _shared_identifiers(study: Study, target: Target) -> list[Fact]:
    shared: list[Fact] = [way for way in _OTHER_WAYS if target.fact(way) and study.matches(target, way).count > 1]
    # Every instance of a web component has the same ids inside.
    return [*shared, "id"] if target.id and study.facts["inComponent"] else shared


def _forget_unused_facts(target: Target) -> None:
    """These are no evidence; they only ever tell lookalikes apart."""
    unused = {"classes", "label", "column", "heading"}
    if target.type in ("text", "submit", "button"):
        unused.add("type")
    for fact in unused - set(target.required):
        setattr(target, fact, "")
