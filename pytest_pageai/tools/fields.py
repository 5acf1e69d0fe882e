"""Tools for the keyboard and for form fields."""

import os
import re
from pathlib import Path
from typing import Annotated

from playwright.sync_api import Error
from pydantic import Field

from ..browser.element import Element
from ..errors import CheckFailed, ToolError
from ..text.patterns import squash
from ..text.templates import names_in, parts_of
from .base import builtin
from .context import ToolContext
from .schema import ONE_OR_MANY

_TYPED = (
    "input:not([type=checkbox],[type=radio],[type=file],[type=hidden],[type=submit],[type=button]),"
    "textarea:not([aria-hidden=true]),[contenteditable]:not([contenteditable=false]),"
    "[role=textbox][aria-multiline]:empty"
)
_NAMED_KEYS = "Alt Control Meta Shift Enter Escape Tab Space Backspace Delete Home End PageUp PageDown"
_ARROWS = ("Up", "Down", "Left", "Right")
_KEY_NAMES = {
    **{name.lower(): name for name in _NAMED_KEYS.split()},
    **{prefix + way.lower(): f"Arrow{way}" for way in _ARROWS for prefix in ("", "arrow")},
    "ctrl": "Control",
    "cmd": "Meta",
    "command": "Meta",
    "esc": "Escape",
    "return": "Enter",
    "del": "Delete",
}
_PLAIN_TYPES = ("text", "search", "email", "password", "url", "tel")
_MOST_PRESSES = 1000
# The browser draws these itself, and takes their values in one format only.
_EXAMPLE_VALUES = {
    "date": "2030-12-31",
    "time": "17:30",
    "month": "2030-12",
    "week": "2030-W52",
    "datetime-local": "2030-12-31T17:30",
    "color": "#ff8800",
    "range": "a number within its range, on one of its steps",
}


def _took(text: str, value: str | None) -> bool:
    """Whether a field holds the text, allowing for what a mask adds or reformats."""
    if value is None or squash(value) == squash(text):
        return True  # None: the field has gone, as when the last digit submits a code
    try:
        return float(value.replace(",", "").strip("$€£ %")) == float(text.replace(",", ""))
    except ValueError:
        wanted, held = (re.sub(r"[\W_]", "", each).casefold() for each in (text, value))
    if not wanted:
        return not held and not text.strip()
    # A mask may add a country code or cents, and a list of tags takes its text when it sees a comma.
    return (
        held == wanted
        or (wanted.isdigit() and re.fullmatch(rf"\d{{0,3}}{wanted}0{{0,2}}", held) is not None)
        or (not held and text[-1] in ",;\n")
    )


def _type_into(context: ToolContext, field: Element, text: str) -> None:
    state = field.state
    if state["role"] == "slider" and state["tag"] != "input":
        _move_slider(context, field, text)
    elif _is_code_editor(field):
        _replace_code(context, field, text)
    elif not state["editable"]:
        advice = {"select": "Use chooseSelectOption.", "input": "It is read-only: click it and pick a value."}
        raise ToolError(
            f"This element takes no typing. {advice.get(state['tag'], 'Click it, or name the field itself.')}"
        )
    elif state["boxes"] and len(text) > 1:
        _type_into_boxes(context, field, text)
    elif state["type"] in _EXAMPLE_VALUES:
        _set_value(context, field, text)
    elif state["unseen"]:
        # A terminal hears keys in a field that it hides, and shows the text elsewhere.
        if field.current("value"):
            field.locator.fill("", timeout=context.timeout)
        field.locator.press_sequentially(text, timeout=context.timeout)
    elif not _filled(context, field, text):
        _type_key_by_key(context, field, text)


def _is_code_editor(field: Element) -> bool:
    state = field.state
    is_ordinary = state["tag"] in ("input", "textarea") and state["shownPin"] == state["pin"]
    return state["role"] == "textbox" and not is_ordinary and bool(field.ask("isCodeEditor"))


def _replace_code(context: ToolContext, editor: Element, text: str) -> None:
    def await_end_of(wanted: str) -> None:
        # Of a long text, an editor draws only the lines around the cursor, which is at the end.
        for _ in context.session.polls(context.timeout):
            shown = "".join(editor.ask("value").split())
            if shown == wanted or (shown and wanted.endswith(shown)):
                return
        raise CheckFailed(f"The editor did not take the text: it shows {editor.ask('value')[:200]!r}.")

    # Emptied first, so that old code which ends like the new is not taken for it.
    editor.locator.press("ControlOrMeta+a", timeout=context.timeout)
    editor.locator.press("Backspace", timeout=context.timeout)
    await_end_of("")
    if text:
        if not editor.ask("paste", text=text):
            context.page.keyboard.insert_text(text)
        await_end_of("".join(text.split()))


def _filled(context: ToolContext, field: Element, text: str) -> bool:
    if field.state["suggests"] and text:
        # Suggestions open on a real key, and may complete the text.
        field.locator.fill(text[:-1], timeout=context.timeout)
        field.locator.press_sequentially(text[-1], timeout=context.timeout)
        value = field.current("value")
        return _took(text, value) or squash(value).casefold().startswith(squash(text).casefold())
    # For a plain field this is what `fill` does, without its second look at whether the field can be used.
    if text and field.state["type"] in _PLAIN_TYPES and field.ask("selectForTyping"):
        field.locator.page.keyboard.insert_text(text)
    else:
        field.locator.fill(text, timeout=context.timeout)
    return _took(text, field.current("typed", key=text[-1:] or "Backspace"))


def _type_key_by_key(context: ToolContext, field: Element, text: str) -> None:
    """A mask that follows keys ignores text that arrives all at once."""
    state, timeout = field.state, context.timeout
    field.locator.fill("", timeout=timeout)
    field.locator.press("Home", timeout=timeout)
    field.locator.press_sequentially(text.replace("\n", " ") if state["tag"] == "input" else text, timeout=timeout)
    if not _took(text, value := field.current("value")):
        held = "something else" if state["password"] else repr(value[:200])
        raise CheckFailed(f"The field did not take the text: it holds {held}.")


def _type_into_boxes(context: ToolContext, field: Element, text: str) -> None:
    boxes, characters = field.state["boxes"], re.sub(r"[\s-]", "", text)
    if len(characters) > len(boxes):
        raise ToolError(f"The field has {len(boxes)} boxes, too few for {len(characters)} characters.")
    for number, (pin, character) in enumerate(zip(boxes, characters, strict=False), 1):
        if field.in_document("value", at=pin):
            field.part(pin).fill("", timeout=context.timeout)
        field.part(pin).press_sequentially(character, timeout=context.timeout)
        # The last character may submit the code, after which the app is free to empty the boxes.
        if number < len(characters) and field.in_document("value", at=pin) == "":
            raise CheckFailed(f"Box {number} of the field did not take its character.")


def _set_value(context: ToolContext, field: Element, text: str) -> None:
    kind = field.state["type"]
    wrong = ToolError(f"A {kind} field takes no {text!r}. Write it like this: {_EXAMPLE_VALUES[kind]}.")
    try:
        field.locator.fill(text, timeout=context.timeout)
    except Error as error:
        if "Malformed value" in error.message:
            raise wrong from None
        raise
    if not _took(text, field.current("value")):
        raise wrong


def _move_slider(context: ToolContext, slider: Element, text: str) -> None:
    """A slider that the app draws is moved with the arrow keys, which leaves no doubt about a pixel."""
    try:
        goal, now = float(text), float(slider.ask("sliderValue") or "")
    except ValueError:
        raise ToolError("Give a number, to a slider that shows its value. Otherwise use pressKey.") from None
    way = 1 if goal > now else -1
    for _ in range(_MOST_PRESSES):
        if (goal - now) * way <= 0:
            break
        slider.locator.press("ArrowRight" if way > 0 else "ArrowLeft", timeout=context.timeout)
        before = now
        if not any((now := float(slider.ask("sliderValue"))) != before for _ in context.session.polls(300)):
            break
    if now != goal:
        raise CheckFailed(f"The slider stops at {now:g}, and not at {goal:g}.")


@builtin("action", meant=_TYPED)
def input_text(context: ToolContext, selector: Element, text: str) -> None:
    """Replace a field's content, or set a slider. For one box per digit, give the first box the whole text."""
    _type_into(context, selector, text)


@builtin("action", meant=_TYPED)
def input_randomized_email_address(
    context: ToolContext, selector: Element, base_email: str, name: str = "email"
) -> str:
    """Type a new local+random@domain address, and keep it as {name}. To type it again, use inputText."""
    match = re.fullmatch(r"([^@\s]+)@([^@\s]+)", base_email.strip())
    if match is None:
        raise ToolError(f"baseEmail must be an address such as test@example.com, not {base_email!r}.")
    address = f"{match[1]}+{context.random_tag()}@{match[2]}"
    context.memory[name] = address
    context.step.saves = name
    _type_into(context, selector, address)
    return address


@builtin("action", meant="select")
def choose_select_option(
    context: ToolContext, selector: Element, option_values: Annotated[list[str], ONE_OR_MANY]
) -> None:
    """Choose in a native select (shown with options), by exact labels."""
    if selector.state["tag"] != "select":
        raise ToolError("This is no native select. Click it to open it, and then click the option.")
    for last in context.session.polls(context.timeout):
        options = selector.ask("options")
        found = [_options_named(options, wanted, context.replaying) for wanted in option_values]
        if all(len(each) == 1 and not options[each[0]]["disabled"] for each in found):
            break
        if last:
            wanted, fits = next(
                each
                for each in zip(option_values, found, strict=True)
                if len(each[1]) != 1 or options[each[1][0]]["disabled"]
            )
            fault = (
                "is not among the options" if not fits else "is disabled" if len(fits) == 1 else "names several options"
            )
            raise ToolError(f"{wanted!r} {fault}: {', '.join(repr(each['label']) for each in options[:30])}.")
    if len(found) > 1 and selector.state["role"] != "listbox":
        raise ToolError("This select takes one option only.")
    if not (context.replaying or context.direct) and not names_in(str(context.step.params["optionValues"])):
        # A value is often a record's id, which names another record in another database.
        labels = [option["label"] for option in options]
        chosen = [labels[at] if labels.count(labels[at]) == 1 else options[at]["value"] for (at,) in found]
        context.step.params["optionValues"] = [context.as_template(each, mask=False) for each in chosen]
    selector.locator.select_option(index=[each[0] for each in found], timeout=context.timeout)


def _options_named(options: list[dict[str, str]], wanted: str, replaying: bool) -> list[int]:
    by_label = [at for at, option in enumerate(options) if option["label"] == squash(wanted)]
    found = by_label or [at for at, option in enumerate(options) if option["value"] == wanted]
    if not found and replaying:
        found = [at for at, option in enumerate(options) if option["label"].casefold() == squash(wanted).casefold()]
    return found[:1] if len({options[at]["value"] for at in found}) == 1 else found


def chord_of(key: str) -> str:
    """A key or chord as Playwright spells it."""
    return "+".join(_KEY_NAMES.get(part.strip().lower(), part.strip() or part) for part in key.split("+"))


@builtin("action")
def press_key(
    context: ToolContext,
    key: str,
    selector: Element | None = None,
    times: Annotated[int, Field(ge=1, le=_MOST_PRESSES)] = 1,
) -> None:
    """Press a key or chord, such as Enter, ArrowDown or Control+a."""
    chord = chord_of(key)
    if selector is None:
        context.page.keyboard.press(chord)
    else:
        selector.locator.press(chord, timeout=context.timeout)
    for _ in range(times - 1):
        context.page.keyboard.press(chord)  # wherever the focus has gone, as in a list of options


def _paths_in(value: object) -> set[str]:
    if isinstance(value, str | os.PathLike):
        return {os.fspath(value)}
    return {path for part in parts_of(value).values() for path in _paths_in(part)}


@builtin("action", meant="input[type=file]", usable=False)
def upload_file(context: ToolContext, selector: Element, files: Annotated[list[Path], ONE_OR_MANY]) -> None:
    """Give files from the values, as {name}, to a file field or the button that opens one."""
    allowed = set(map(Path, _paths_in(context.values)))
    for path in files:
        if not context.direct and path not in allowed:
            raise ToolError(f"{path} was not passed in values=, and no other file can be uploaded.")
        if not path.exists():
            raise ToolError(f"There is no file {path}.")
    if selector.state["disabled"]:
        raise ToolError("The field is disabled.")
    if selector.state["role"] == "file":
        selector.locator.set_input_files(files, timeout=context.timeout)
        return
    with context.page.expect_file_chooser(timeout=context.timeout) as chooser:
        selector.shown.click(timeout=context.timeout)
    chooser.value.set_files(files, timeout=context.timeout)
