"""Recorded steps in words."""

import json
from collections.abc import Mapping
from typing import Any

from ..text.templates import names_in
from .format import Effects, Step, Target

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
    "assertElement": "Check {selector}",
    "pickElement": "Locate {selector}",
    "readData": "Read the data",
}


def _show(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_show, value))
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 200 else text[:200] + "…"


def describe_target(target: Target) -> str:
    if target.selector is not None:
        return f"elements that match {_show(target.selector)}"
    words = [target.role]
    if target.name:
        words.append(_show(target.name))
    else:
        words += [f"with {fact} {_show(target.fact(fact))}" for fact in target.required[:1] if fact != "role"]
    if target.position:
        index = target.position.index
        place = (
            "every item"
            if index is None
            else "the last item"
            if index == -1
            else (f"item {index + 1}" if index >= 0 else f"item {-index} from the end")
        )
        words.append(f"in {place} of its list")
    if target.twin:
        words.append(f"(number {target.twin.index + 1} of {target.twin.of} alike)")
    anchors = [anchor for anchor in target.row if not anchor.only_with] or target.row
    if anchors:
        words.append("beside " + " and ".join(_show(anchor.text.replace("{*}", "")) for anchor in anchors))
    for section in target.sections:
        if section.required and (section.kind != "page" or names_in(section.text)):
            words.append(f"in {section.kind} {_show(section.text)}")
    if target.frames:
        words.append("in a frame")
    return " ".join(words)


def describe_call(tool: str, params: Mapping[str, Any], elements: Mapping[str, str], leaves: str | None = None) -> str:
    """`elements` has the words for each parameter that is an element."""
    shown = {name: _show(value) for name, value in params.items()} | dict(elements)
    phrase = {"ticked": "Tick {selector}", "cleared": "Clear {selector}"}.get(leaves or "", _PHRASES.get(tool, tool))
    if tool == "assertPage":
        verb = "is" if params.get("type") == "url" else "contains"
        return f"Check that the page's {params.get('type')} {verb} {shown.get('expected')}"
    if tool == "assertPageText":
        return f"Check that {shown.get('text')} is {'' if params.get('shouldExist', True) else 'not '}on the page"
    if tool == "handleBrowserDialog":
        text = params.get("text")
        return "Dismiss the dialog" if text is None else f"Accept the dialog{f' with {_show(text)}' if text else ''}"
    rest = [f"{name} {text}" for name, text in shown.items() if f"{{{name}}}" not in phrase]
    missing = dict.fromkeys((part.partition("}")[0] for part in phrase.split("{")[1:]), "?")
    return phrase.format_map(missing | shown) + (f": {', '.join(rest)}" if rest else "")


def describe_step(step: Step) -> str:
    elements = {name: describe_target(target) for name, target in step.targets.items()}
    return describe_call(step.tool, step.params, elements, step.leaves)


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
