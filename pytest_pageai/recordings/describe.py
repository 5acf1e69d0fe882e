"""Recorded steps in words."""

import json
from collections.abc import Mapping
from typing import Any

from ..text.templates import names_in
from .format import Effects, Reader, Spot, Step, Target

_PHRASES = {
    "click": "Click {selector}",
    "doubleClick": "Double-click {selector}",
    "hoverOverElement": "Hover over {selector}",
    "inputText": "Type {text} into {selector}",
    "inputRandomizedEmailAddress": "Type a random address like {baseEmail} into {selector}",
    "chooseSelectOption": "Choose {optionValues} in {selector}",
    "pressKey": "Press {key}",
    "scrollPage": "Scroll {direction}",
    "goToWebpage": "Open {url}",
    "goForwardOrBack": "Go {direction}",
    "changeWebBrowserTab": "Switch to the tab at {tabUrl}",
    "wait": "Wait up to {seconds} s",
    "rememberPageText": "Remember the text of {selector} as {name}",
    "uploadFile": "Upload {files} to {selector}",
    "dragAndDrop": "Drag {selector}",
    "makeComment": "Comment: {comment}",
    "assert": "Check that {assertionToTestFor}",
    "ticked": "Tick {selector}",
    "cleared": "Clear {selector}",
    "pickElement": "Locate {selector}",
    "readData": "Read the data",
}
_FACT_WORDS = {
    "label": "labelled",
    "column": "in column",
    "testId": "with test id",
    "id": "with id",
    "field": "named",
    "icon": "with icon",
    "href": "to",
    "classes": "with class",
}
_SPOT_WORDS = ("column", "test id", "label", "class", "place")


def _show(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_show, value))
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 200 else text[:200] + "…"


def _place_in_list(index: int) -> str:
    if index == -1:
        return "the last item"
    return f"item {index + 1}" if index >= 0 else f"item {-index} from the end"


def _known_by(target: Target) -> str:
    """What an element without a name is known by."""
    fact = next((fact for fact in target.required if fact in _FACT_WORDS and target.fact(fact)), None)
    return f"{_FACT_WORDS[fact]} {_show(target.fact(fact))}" if fact else ""


def describe_target(target: Target) -> str:
    if target.selector is not None:
        return f"what matches {_show(target.selector)}"
    position = target.position
    every = position is not None and position.index is None
    words = [f"each {'item' if target.role == 'text' else target.role}" if every else target.role]
    words.append(_show(target.name) if target.name else _known_by(target))
    if position is not None and position.index is not None:
        words.append(f"in {_place_in_list(position.index)} of its list")
    if target.twin:
        words.append(f"(number {target.twin.index + 1} of {target.twin.of} alike)")
    anchors = [anchor for anchor in target.row if not anchor.only_with] or target.row
    texts = [text for anchor in anchors if (text := anchor.text.replace("{*}", "")) != target.label]
    if texts:
        words.append("beside " + " and ".join(map(_show, texts)))
    for section in target.sections:
        telling = (section.required or every) and (section.kind != "page" or names_in(section.text))
        if telling and section.text not in texts:
            words.append(f"in {section.kind} {_show(section.text)}" if section.text else f"in the {section.kind}")
    if target.frames:
        words.append("in a frame")
    return " ".join(filter(None, words))


def _describe_check(params: Mapping[str, Any], element: str, *, whole: bool) -> str:
    attribute = params.get("attribute")
    claims = {
        "text": f"{'shows' if whole else 'contains'} {_show(params.get('text'))}",
        "value": f"has the {attribute or 'value'} {_show(params.get('value'))}",
        "attribute": "" if "value" in params else f"has the attribute {attribute}",
        "state": f"is {params.get('state')}",
        "order": f"has {_show(params.get('order'))} in this order",
    }
    said = " and ".join(claim for name, claim in claims.items() if name in params and claim)
    if "count" in params:
        return f"Check that the count of {element} is {params['count']}" + (f", and that each {said}" if said else "")
    return f"Check that {element} {said}"


def describe_call(tool: str, params: Mapping[str, Any], elements: Mapping[str, str], step: Step | None = None) -> str:
    """`elements` has the words for each parameter that is an element."""
    shown = {name: _show(value) for name, value in params.items()} | dict(elements)
    if tool == "assertElement":
        return _describe_check(params, elements.get("selector", "?"), whole=bool(step and step.whole))
    if tool == "assertPage":
        verb = "is" if params.get("type") == "url" else "contains"
        return f"Check that the page's {params.get('type')} {verb} {shown.get('expected')}"
    if tool == "assertPageText":
        return f"Check that {shown.get('text')} is {'' if params.get('shouldExist', True) else 'not '}on the page"
    if tool == "handleBrowserDialog":
        text, message = params.get("text"), f" {_show(step.dialog.message)}" if step and step.dialog else ""
        return f"{'Dismiss' if text is None else 'Accept'} the dialog{message}" + (
            f" with {_show(text)}" if text else ""
        )
    phrase = _PHRASES.get((step and step.leaves) or tool, tool)
    if tool in ("pressKey", "scrollPage") and "selector" in shown:
        phrase += " in {selector}"
    rest = [f"{name} {text}" for name, text in shown.items() if f"{{{name}}}" not in phrase]
    missing = dict.fromkeys((part.partition("}")[0] for part in phrase.split("{")[1:]), "?")
    return phrase.format_map(missing | shown) + (f": {', '.join(rest)}" if rest else "")


def _describe_reader(reader: Reader) -> str:
    if reader.fields is not None:
        return "(" + ", ".join(f"{name} from {_describe_reader(each)}" for name, each in reader.fields.items()) + ")"
    spot = reader.spot or Spot()
    inside = [
        f"{words} {_show(text)}" for words, text in zip(_SPOT_WORDS, spot.model_dump().values(), strict=True) if text
    ]
    source = describe_target(reader.target) if reader.target else reader.memory or " ".join(inside) or "the item"
    if reader.item is not None:
        return f"{source}: {_describe_reader(reader.item)}"
    return f"the {reader.attribute} of {source}" if reader.attribute else source


def describe_step(step: Step) -> str:
    if step.reader is not None:
        return f"Read {_describe_reader(step.reader)}"
    elements = {name: describe_target(target) for name, target in step.targets.items()}
    words = describe_call(step.tool, step.params, elements, step)
    return f"{words}, if it is there" if step.optional and step.targets else words


def describe_effects(effects: Effects) -> list[str]:
    words = [
        f"{each.method} {each.route} {each.operation}".strip() + f" answers {each.status}" for each in effects.requests
    ]
    if effects.navigation:
        words.append(f"the page goes to {effects.navigation}")
    if effects.tab:
        words.append(f"a tab opens at {effects.tab}")
    if effects.closes_tab:
        words.append("the tab closes")
    if effects.download is not None:
        words.append(f"a {effects.download or 'file'} download starts")
    if effects.changes_page:
        words.append("the page changes")
    return words
