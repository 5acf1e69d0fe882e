"""Saying why a recorded element was not found, and whether that is a finding about the app."""

import difflib
from collections.abc import Callable
from typing import Any

from playwright.sync_api import Error

from ..errors import ElementNotFound
from ..recordings.describe import describe_target
from ..recordings.format import Anchor, Target
from ..text.patterns import fold
from ..text.templates import ANY_TEXT, Scope, names_in
from .query import anchor_query, anchors_in_force, family_of

Ask = Callable[..., Any]  # puts a question to the document in which the element should be

_RECORD_ROLES = ("option", "row", "listitem", "cell", "text")
_MOST_SHOWN = 5


class Lost(ElementNotFound):
    """The element is not to be found, and nothing says that the app is at fault. A model may look for it."""


def explain_miss(target: Target, scope: Scope, fault: str, ask: Ask, *, in_its_document: bool) -> ElementNotFound:
    details = {"Wanted": describe_target(target), "Nearest": _nearest(target, scope, ask)}
    for anchor in _records_of(target, scope) if in_its_document else ():
        if not ask("hasRecord", anchor=anchor_query(anchor, scope)):
            missing = scope.fill(anchor.text.replace(ANY_TEXT, ""))
            return ElementNotFound(f"The element is gone: nothing like it is beside {missing!r}.", **details)
    return Lost(f"The element was not found: {fault}.", **details)


def _records_of(target: Target, scope: Scope) -> list[Anchor]:
    """The data that the element belongs to. Where that is gone, there is nothing to repair."""
    texts = [section.text for section in target.sections if section.required and names_in(section.text)]
    if values := names_in(target.name or ""):
        texts += [f"{ANY_TEXT}{{{name}}}{ANY_TEXT}" for name in values]
    elif target.name and target.role in _RECORD_ROLES:
        texts.append(target.name)
    return [*anchors_in_force(target, scope), *(Anchor(text=text) for text in texts)]


def _nearest(target: Target, scope: Scope, ask: Ask) -> str:
    wanted = fold(scope.fill(" ".join([target.name or "", *(anchor.text for anchor in target.row)])))

    def closeness(control: dict[str, str]) -> float:
        text = fold(f"{control['name']} {control['row'] if target.row else ''}")
        return difflib.SequenceMatcher(None, wanted, text).ratio() + 0.3 * (control["role"] in family_of(target.role))

    try:
        controls = sorted(ask("controls"), key=closeness, reverse=True)
    except Error:  # the frame is gone
        controls = []
    lines = dict.fromkeys(
        f'{each["role"]} "{each["name"]}"' + (f' beside "{each["row"]}"' if each["row"] else "") for each in controls
    )
    return "\n".join(list(lines)[:_MOST_SHOWN]) or "nothing that can be used"
