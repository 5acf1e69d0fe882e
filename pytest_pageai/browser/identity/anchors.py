"""Choosing the texts of its row, card or dialog that make an element the right one."""

import re

from ...recordings.format import Anchor, Target
from ...text.patterns import is_only_volatile
from ...text.templates import ANY_TEXT, names_in
from ...text.wording import words_of
from ..query import FIELDS, TEXT_FIELDS, values_digest
from .study import Nearby, Study

_MOST_ANCHORS = 3
_MOST_WORDS = 10
_NEAR = 12  # texts; further away than this, and in no row, a text is not about the element
_PAGE_FURNITURE = ("navigation", "banner", "contentinfo")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:r?uary|ch|il|e|y|ust|(?:t?em|o)ber)?"
_MONTH_TITLE = re.compile(rf"{_MONTH}\.?(?:,? \d{{4}})?", re.IGNORECASE)
_DATE = re.compile(rf"\d[/.-]\d|\b{_MONTH}\b", re.IGNORECASE)
INCIDENTAL = "?"  # `Anchor.only_with`, until `bound` puts the digest there


def anchor_for(study: Study, near: Nearby, text: str | None = None) -> Anchor:
    ends_in_number = bool(re.search(r"[^\W\d] \d\d?$", near.text))  # "Room 7" is a name
    return Anchor(
        text=text or study.template(near.text, keep_small=ends_in_number),
        column=near.column,
        lead=near.titles_row,
        size=near.size,
        level=near.level,
        box=near.box,
    )


def bound(study: Study, target: Target, anchors: list[Anchor]) -> list[Anchor]:
    """Tie the incidental anchors to today's values."""
    now = values_digest(study.scope, [target.name or "", *(anchor.text for anchor in anchors)])
    return [anchor.model_copy(update={"only_with": now}) if anchor.only_with else anchor for anchor in anchors]


def named_anchors(study: Study, target: Target) -> list[Anchor]:
    """The texts around the element that the instruction or its values speak of."""
    anchors: list[Anchor] = []
    covered = set() if study.facts["composite"] else set(names_in(study.restore(study.facts["name"])))
    for near in study.nearby:
        if not _is_about_element(study, near) or _is_prose(study, near):
            continue
        values = set(names_in(study.restore(near.text)))
        spoken = values or _spoken_words(study, near)
        if spoken - covered:
            covered |= spoken
            anchors += _value_anchors(study, near) if values else [anchor_for(study, near)]
        if len(anchors) >= _MOST_ANCHORS:
            break
    return bound(study, target, [*anchors, *(each for each in _month_anchors(study) if each not in anchors)])


def _month_anchors(study: Study) -> list[Anchor]:
    """A calendar opens on today's month, so a day alone would be another date next month."""
    day, words = study.restore(study.facts["name"]), study.wording.text
    in_any_month = re.search(rf"\b{re.escape(day)}(?:st|nd|rd|th)?\b", words) and not _DATE.search(words)
    if not re.fullmatch(r"[0-3]?\d", day) or in_any_month:
        return []
    titles = [near for near in study.nearby if near.before and _MONTH_TITLE.fullmatch(near.text)]
    return [anchor_for(study, near, study.restore(near.text)) for near in titles[:1]]


def _is_about_element(study: Study, near: Nearby) -> bool:
    out_of_reach = not near.holder and (near.size > _NEAR or near.heading or near.apart)
    too_weak = near.weak and not (near.lead and near.holder == "row")
    fellow_item = near.peer and not near.column and _is_named_outright(study)  # "Move Alpha below Gamma"
    return not (out_of_reach or too_weak or fellow_item or near.is_action)


def _is_named_outright(study: Study) -> bool:
    name = study.facts["name"]
    return bool(study.names_in_instruction(name) or names_in(study.restore(name)))


def _is_prose(study: Study, near: Nearby) -> bool:
    """Help text has the instruction's words too, and is no record's name."""
    words, asked = words_of(near.text), study.wording.words
    repeats_instruction = len(asked) > 3 and asked <= words
    return near.holder != "dialog" and (repeats_instruction or (len(words) > _MOST_WORDS and near.holder != "row"))


def _spoken_words(study: Study, near: Nearby) -> set[str]:
    if not re.search(r"\w", study.template(near.text)):
        return set()  # a number that the instruction has only by chance
    mentioned = study.wording.mentions(near.text)
    if near.holder == "row" and not near.level and mentioned:
        return words_of(near.text)
    labels_another_field = near.labels and near.holder != "row"
    if labels_another_field or not (near.holder or mentioned):
        return set()
    return study.names_in_instruction(near.text)


def _value_anchors(study: Study, near: Nearby) -> list[Anchor]:
    """In "Carol Smith" for `{name}`, the rest of the text is Carol's own, so Bob's row need not have it."""
    exact = anchor_for(study, near)
    template = study.restore(near.text)
    name, *more = names_in(template)
    if more or template == f"{{{name}}}":
        return [exact]
    return [
        anchor_for(study, near, f"{ANY_TEXT}{{{name}}}{ANY_TEXT}"),
        exact.model_copy(update={"only_with": INCIDENTAL}),
    ]


def default_anchors(study: Study, target: Target) -> list[Anchor]:
    """The row's title, even where nothing else looks like the element today."""
    own_item = [near for near in study.nearby if near.holder and not near.level]
    if not own_item or not _needs_title(study, target, own_item[0].holder):
        return []
    usable = [near for near in own_item if _can_be_title(study, near)]
    usable.sort(key=lambda near: (near.text != study.facts["row"], not near.lead))
    return [anchor_for(study, near) for near in usable[:1]]


def _needs_title(study: Study, target: Target, holder: str) -> bool:
    facts = study.facts
    own_texts = [target.name or "", *(each.text for each in target.sections if each.kind != "page")]
    if facts["area"] in _PAGE_FURNITURE or any(map(names_in, own_texts)):
        return False
    if holder == "row":
        return bool(facts["row"] or facts["composite"])  # otherwise the element is the title itself
    return not facts["fields"]  # a card or dialog with fields is a form, and its text is no record's


def _can_be_title(study: Study, near: Nearby) -> bool:
    facts = study.facts
    if near.is_action or is_only_volatile(near.text):
        return False
    if near.holder == "dialog":  # its message, since its heading is a section
        return near.before and not (near.heading or near.button or near.link)
    is_own_label = facts["role"] in FIELDS and near.text == facts["name"]
    is_help_text = facts["role"] in TEXT_FIELDS and facts["name"] and not near.before
    labels_another_field = near.labels and len(facts["fields"]) > 2
    return not (is_own_label or is_help_text or labels_another_field)
