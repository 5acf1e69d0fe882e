"""A person's gestures as ordinary steps."""

import copy
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from typing import Any

from playwright.sync_api import Page

from ..browser import engine
from ..browser.engine import Surface
from ..errors import ToolError
from ..text.redaction import UNNAMED, redact
from ..text.templates import names_in
from ..tools.base import Tool
from .context import FlowContext
from .recorder import Recorder, Taken

MADE_UP = "That password is not in secrets= and cannot be recorded, so a made-up one of its shape took its place."


@dataclass
class Gesture:
    kind: str
    page: Page
    surface: Surface
    details: dict[str, Any] = field(default_factory=dict, repr=False)

    def __getitem__(self, name: str) -> Any:
        return self.details.get(name)

    @property
    def has_happened(self) -> bool:
        """The page was not kept from it, so a recording without it would be wrong."""
        return self.kind in ("type", "pressed", "select", "navigation", "dialog")


class Steps:
    def __init__(self, context: FlowContext, recorder: Recorder) -> None:
        self._context, self._recorder = context, recorder

    def take(self, gesture: Gesture) -> str:
        """Record a gesture, and carry it out if it was held back. Gives a note for the person, or ""."""
        context = self._context
        if gesture.page is not context.page and gesture.kind != "dialog":
            self._perform(self._tool("changeWebBrowserTab"), {"tabUrl": gesture.page.url})
        at = {"selector": engine.pinned(gesture.surface, gesture["pin"])} if gesture["pin"] else {}
        match gesture.kind:
            case "type":
                return self._typed(gesture, at)
            case "focus":
                self._note("click", at)
            case "tab" | "pressed":
                self._note("pressKey", at | {"key": gesture["key"]})
            case "navigation":
                self._recorder.finish()
                for step, effects in gesture["effects"]:
                    step.effects = effects
                self._note("goToWebpage", {"url": context.absolute_url(gesture["url"])})
            case "click" | "doubleClick":
                self._click(gesture, at)
            case "hover":
                self._perform(self._tool("hoverOverElement"), at)
            case "key":
                self._let_through(gesture, "pressKey", at | {"key": gesture["key"]}, keys=True)
            case "drag":
                target = {"target": engine.pinned(gesture.surface, gesture["target"])} if gesture["target"] else {}
                self._let_through(gesture, "dragAndDrop", at | (target or {"dx": gesture["dx"], "dy": gesture["dy"]}))
            case "select":
                self._perform(self._tool("chooseSelectOption"), at | {"optionValues": gesture["values"]})
            case "upload":
                self._perform(self._tool("uploadFile"), at | {"files": list(map(self._file, gesture["values"]))})
            case "email":
                base = gesture["text"] if "@" in gesture["text"].strip("@") else "test@example.com"
                self._let_through(gesture, "inputRandomizedEmailAddress", at | {"baseEmail": base}, 0, keys="all")
        return ""

    def navigation(self, page: Page, url: str) -> Gesture:
        """Call this as the navigation starts, so that it does not count as an effect of the step before."""
        recorder = self._recorder
        effects = [(each.step, recorder.effects_so_far(each)) for each in recorder.taken[-1:] if each.end is None]
        return Gesture("navigation", page, page, {"url": url, "effects": effects})

    def _tool(self, name: str) -> Tool:
        tool = self._context.tools.get(name)
        if tool is None:
            raise ToolError(f"That needs the tool {name}, which this call does not allow.")
        return tool

    def _perform(self, tool: Tool, arguments: dict[str, Any]) -> Taken:
        context = self._context
        taken = self._recorder.perform(tool, arguments, last_in_batch=False)
        context.test.run.say(redact(f"  {len(context.log.steps)}. {taken.step.do}"))
        return taken

    def _standing_in(self, name: str, function: Callable[..., Any]) -> Tool:
        """A tool that is recorded as the named one, but does something else now."""
        tool = copy.copy(self._tool(name))
        tool.function = wraps(tool.function)(function)
        return tool

    def _note(self, name: str, arguments: dict[str, Any], instead: Callable[..., None] | None = None) -> Taken:
        """Record what has happened already."""
        tool = self._standing_in(name, instead or (lambda **_: None))
        tool.usable = False  # its own suggestions may cover a field by now
        return self._perform(tool, arguments)

    def _let_through(
        self, gesture: Gesture, name: str, arguments: dict[str, Any], presses: int = 1, keys: bool | str = False
    ) -> None:
        """Playwright's events look like a person's, so the page is told just before which ones not to hold back."""
        real = self._tool(name).function

        def announced(**given: Any) -> Any:
            pin = given["selector"].state["pin"] if given["selector"] else None
            self._context.session.ask(gesture.surface, "personExpects", pin=pin, presses=presses, keys=keys)
            return real(**given)

        self._perform(self._standing_in(name, announced), arguments)

    def _click(self, gesture: Gesture, at: dict[str, Any]) -> None:
        if gesture["revealer"]:
            revealer = engine.pinned(gesture.surface, gesture["revealer"])
            self._perform(self._tool("hoverOverElement"), {"selector": revealer})
        if gesture.kind == "doubleClick":
            self._let_through(gesture, "doubleClick", at, presses=2)
            return
        x, y = gesture["point"] or (None, None)
        button = None if gesture["button"] == "left" else gesture["button"]
        how = {"button": button, "modifiers": gesture["modifiers"] or None, "x": x, "y": y}
        self._let_through(gesture, "click", at | how)

    def _typed(self, gesture: Gesture, at: dict[str, Any]) -> str:
        typed = gesture["text"]

        def finish(context: FlowContext, selector: Any, text: str) -> None:
            # The page must end up with what a replay will type: a placeholder's value, or a made-up password.
            selector.ask("personTyped", text=None if text == typed else text)

        try:
            step = self._note("inputText", at | {"text": typed}, finish).step
        finally:
            if gesture["password"]:
                hide_password(self._context, typed)
        made_up = set(names_in(step.params["text"])) & set(self._context.test.invented)
        return MADE_UP if made_up else ""

    def _file(self, name: str) -> str:
        paths = {key: value for key, value in self._context.values.items() if isinstance(value, str | os.PathLike)}
        keys = [key for key, path in paths.items() if Path(path).name == name]
        if len(keys) != 1:
            raise ToolError(f"{name} was not passed in values=, so it cannot be uploaded.")
        return f"{{{keys[0]}}}"

    def answer_dialog(self, wait_for_answer: Callable[[], str | None]) -> None:
        """The step begins before the person answers, so that what the answer sets off counts as its effect."""

        def answered(context: FlowContext, text: str | None) -> None:
            dialogs = context.session.dialogs
            dialog, answer = dialogs.held, wait_for_answer()
            if answer is not None:
                context.step.params["text"] = context.restorer.argument(context.scope.template(answer))
            if dialog is not None and dialogs.held is dialog:
                dialogs.held = None

        self._note("handleBrowserDialog", {}, answered)


def hide_password(context: FlowContext, text: str) -> None:
    if not names_in(context.scope.template(text)):
        redact.add(UNNAMED, text, context.page.url)
