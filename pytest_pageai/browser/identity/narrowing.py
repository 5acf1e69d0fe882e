"""Adding facts to a target until no other element of today's page could be taken for it."""

import re
from collections.abc import Iterator
from typing import Any

from ...errors import ToolError
from ...recordings.format import Fact, Section, Target, Twin
from ...text.patterns import is_only_volatile, mask_volatile
from ...text.templates import names_in
from .anchors import INCIDENTAL, anchor_for, bound
from .study import Matches, Nearby, Study

Change = dict[str, Any]  # new values for fields of a target

_MOST_TEXTS_TRIED = 16
_CROWD = 100  # matches
_NUMBERED_ID = re.compile(r"[a-z_(-]*\d\d?(?:[,_-]+\d\d?)?\)?", re.IGNORECASE)  # a square of a board, a seat
_SERIAL_NUMBER = re.compile(r"#?[A-Za-z-]*\d{3,}")
_PLAIN_FACTS: tuple[Fact, ...] = ("column", "area", "role", "testId", "field", "value", "type", "href", "id", "icon")
_IDENTIFIERS: dict[Fact, str] = {"testId": "test_id", "value": "value", "field": "field", "href": "href"}


def set_apart(study: Study, target: Target) -> None:
    matches = _drop_unfindable_anchors(study, target)
    every_item = target.position if target.position and target.position.index is None else None
    wanted = study.facts["series"][every_item.level]["count"] if every_item else 1
    for change in _changes(study, target, crowded=matches.count > _CROWD):
        if matches.count <= wanted:
            return
        trial = study.matches(target.model_copy(update=change))
        if trial.has_own and trial.count < matches.count:
            matches = trial
            for name, value in change.items():
                setattr(target, name, value)
    if matches.count > 1 and not every_item:
        target.twin = Twin(index=matches.own_index, of=matches.count)


def _drop_unfindable_anchors(study: Study, target: Target) -> Matches:
    while not (matches := study.matches(target)).has_own:
        if not target.row:
            raise ToolError("This element does not show on the page, so it could not be found again.")
        target.row = bound(study, target, target.row[:-1])
    return matches


def _changes(study: Study, target: Target, *, crowded: bool) -> Iterator[Change]:
    """Ways to narrow the search, the most meaningful first. Each builds on the target as it is by then."""
    facts = study.facts
    nearby = [] if target.position else study.nearby
    in_item = [near for near in nearby if near.holder][:_MOST_TEXTS_TRIED]
    if crowded:  # each search is slow until the row is known
        yield from (_with_anchor(study, target, near, study.restore(near.text)) for near in in_item if near.titles_row)
    for section in study.sections_of(target):
        yield _with_section(study, target, section, study.template(section["text"], keep_small=True))
    if target.name:
        yield {"name": study.restore(facts["name"])}
    for near in in_item:
        if not (facts["area"] or near.button or near.weak or is_only_volatile(near.text)):
            yield _with_anchor(study, target, near, None)
    yield from (_requiring(target, fact) for fact in _PLAIN_FACTS if target.fact(fact) or fact == "area")
    yield _requiring(target, "heading")
    if not target.name:
        yield _requiring(target, "classes")
        if _NUMBERED_ID.fullmatch(facts["id"]):
            yield _requiring(target, "id") | {"id": study.restore(facts["id"])}
    if target.label:
        yield _requiring(target, "label")
    yield _requiring(target, "spelling")

    # What is left is volatile or incidental, and still better than a bare position.
    for section in study.sections_of(target):
        yield _with_section(study, target, section, study.restore(section["text"]))
    in_item.sort(key=lambda near: not _SERIAL_NUMBER.fullmatch(near.text))  # it outlasts a date or an amount
    for near in [*in_item, *(near for near in nearby if not near.holder and near.size <= 3)]:
        yield _with_anchor(study, target, near, study.restore(near.text))
    yield _requiring(target, "tag")
    yield _requiring(target, "classes")
    for fact, name in _IDENTIFIERS.items():
        if facts[fact]:
            yield _requiring(target, fact) | {name: study.restore(facts[fact])}


def _requiring(target: Target, fact: Fact) -> Change:
    return {"required": [*dict.fromkeys([*target.required, fact])]}


def _with_section(study: Study, target: Target, section: dict[str, Any], text: str) -> Change:
    required = Section(kind=section["kind"], text=text, required=True)
    spellings = (text, study.template(section["text"]), mask_volatile(text, "", keep_small=True))
    sections = [
        each.model_copy(update={"text": text, "required": True}) if each.text in spellings else each
        for each in target.sections
    ]
    return {"sections": sections if any(each.text == text for each in sections) else [*sections, required]}


def _with_anchor(study: Study, target: Target, near: Nearby, text: str | None) -> Change:
    follows_values = any(map(names_in, [target.name or "", *(anchor.text for anchor in target.row)]))
    added = anchor_for(study, near, text).model_copy(update={"only_with": INCIDENTAL if follows_values else ""})
    masked = anchor_for(study, near)  # the same text with its numbers left open says nothing more
    return {"row": bound(study, target, [*(anchor for anchor in target.row if anchor != masked), added])}
