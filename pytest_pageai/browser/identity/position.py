"""Position as identity, where the instruction picks by it: "the first result"."""

from typing import Any

from ...recordings.format import Position, Target
from ...text.templates import names_in
from ..query import PRESSED
from .study import Study

_ITEMS = ("option", "radio", "checkbox", "treeitem", "row", "listitem", "article")
_LISTED = (*PRESSED, *_ITEMS, "text", "cell", "heading", "img")


def stand_for_every_item(study: Study, target: Target) -> None:
    if (series := _main_series(study)) is not None:
        target.name = None
        target.position = _position(series, None, series["place"])


def pick_by_position(study: Study, target: Target, *, reading: bool) -> None:
    """Give the target a position in place of its item's data, if that is how the instruction chose it."""
    series = _main_series(study)
    if series is None:
        return
    places = (series["index"], series["index"] - series["count"])
    index = next((each for each in study.wording.positions if each in places), None)
    if index is None or not (reading or _is_picked_from_list(study, target, series)):
        return
    keeps_name = not reading and (_is_repeated(study) or _is_asked_for(study, target))
    if not keeps_name:
        target.name = None
    # A check of one cell may still speak of the row: "the first price of {product}".
    keeps_row = reading and not study.facts["composite"]
    target.row = [anchor for anchor in target.row if keeps_row and anchor.lead and names_in(anchor.text)]
    target.href = target.id = target.value = target.test_id = ""  # they belong to today's item
    target.position = _position(series, index, None if keeps_name else series["place"])


def _main_series(study: Study) -> dict[str, Any] | None:
    series = [each | {"level": level} for level, each in enumerate(study.facts["series"])]
    lists = [each for each in series if each["semantic"] or each["count"] > 1]
    return max(lists, key=lambda each: (each["semantic"], each["repeatsElement"], each["count"]), default=None)


def _position(series: dict[str, Any], index: int | None, place: str | None) -> Position:
    return Position(index=index, level=series["level"], item=series["item"], place=place, box=series["box"])


def _is_repeated(study: Study) -> bool:
    own = (study.facts["role"], study.facts["name"])
    return any((role, name) == own for role, name, *_ in study.facts["others"])


def _is_asked_for(study: Study, target: Target) -> bool:
    return bool(target.name and (study.wording.mentions(study.facts["name"]) or names_in(target.name)))


def _is_picked_from_list(study: Study, target: Target, series: dict[str, Any]) -> bool:
    """An instruction with "first" in it has other steps too, whose elements may happen to come first."""
    if any(names_in(anchor.text) or study.names_in_instruction(anchor.text) for anchor in target.row):
        return False
    if _is_repeated(study):
        return True
    pair_of_buttons = target.role == "button" and not series["semantic"] and series["count"] <= 2
    named_outright = _is_asked_for(study, target) and not study.facts["row"]
    speaks_of_navigation = study.wording.words & {"link", "menu", "tab", "page"}
    page_furniture = target.area not in ("", "complementary") and not speaks_of_navigation
    return target.role in _LISTED and not (pair_of_buttons or named_outright or page_furniture)
