"""The time from handing the browser to a person until they hand it back."""

import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from playwright.sync_api import Error, Frame, Page

from ..browser import engine
from ..browser.dialogs import DialogOpen
from ..browser.element import plain_message
from ..browser.window import Window
from ..errors import ModelError, PageAIError
from ..planners.person import PersonPlanner
from ..text.redaction import redact
from ..text.templates import names_in
from .context import FlowContext
from .person_steps import Gesture, Steps, hide_password

T = TypeVar("T")

MOST_IDLE_SECONDS = 30 * 60
_POLL_MS = 40
_EFFECTS_SECONDS = 1.0  # what happens later than this, after a step has settled, is not its doing
# Moving the focus is a step only where no typing follows, since typing focuses its field by itself.
_FOCUSING, _ENTERING = ("focus", "tab"), ("type", "select", "email")


class HandOver:
    def __init__(self, context: FlowContext) -> None:
        self._context, self._session = context, context.session
        self._recorder = None if context.direct else context.recorder
        self._steps = Steps(context, self._recorder) if self._recorder else None
        self._first_step = len(context.log.steps)
        self._demonstrates = isinstance(context.planner, PersonPlanner)
        self._windows: dict[Page, Window] = {}
        self._queue: deque[Gesture] = deque()
        self._note, self._corner = "", 0
        self._typing_in: set[Page] = set()
        self._is_over = self._is_taking = False
        self._active_at = time.monotonic()

    def run(self) -> str | None:
        """Gives what a planner should know of it, or to the test the instruction that the person typed."""
        context, tabs = self._context, self._session.context
        context.unless_dialog(context.page.bring_to_front)
        tabs.on("framenavigated", self._on_new_document)
        try:
            self._collect()
            context.test.run.say("pageai waits for you in the browser")
            said = self._until_resumed()
        except Error as error:
            raise ModelError(f"The browser failed while the person had it: {plain_message(error)}") from None
        finally:
            self._is_over = True
            tabs.remove_listener("framenavigated", self._on_new_document)
            self._leave()
        if self._recorder is None:
            return said or None
        done = [step.description for step in context.log.steps[self._first_step :]]
        context.guidance += [said] * bool(said)
        return " ".join(
            [f"The person did: {'; '.join(done)}." if done else "The person did nothing."]
            + [f"They say: {said} Call acknowledgeUserInstruction, and do that."] * bool(said)
        )

    def _panel(self, *, busy: bool) -> dict[str, Any]:
        context, records = self._context, self._steps is not None
        steps = [f"{number}. {step.description}" for number, step in enumerate(context.log.steps, 1)]
        names = [f"{{{name}}}" for name in dict.fromkeys(names_in(context.wording.template))]
        unspoken = replace(context.scope, secrets={name: f"{{{name}}}" for name in context.scope.secrets})
        instruction = unspoken.fill(context.wording.template).strip() if records else ""
        return {
            "title": "Recording that step…"
            if busy
            else "Show the steps"
            if self._demonstrates
            else "You have the browser",
            "task": redact(instruction)[:1000] or "The test is paused. Nothing is recorded.",
            "names": f"Type {' or '.join(names[:6])} into a field to use its value." if names else "",
            "steps": redact("\n".join(step[:120] for step in steps[-3:])),
            "note": redact(self._note)[:400],
            "asks": "" if self._demonstrates else f"An instruction for the {'model' if records else 'test'}",
            "resume": "Done" if self._demonstrates else "Resume",
            "corner": self._corner,
            "records": records,
            "busy": busy,
        }

    def _on_new_document(self, frame: Frame) -> None:
        """A step may still be waiting for its page to settle, while the person already uses that page."""
        if not self._is_over and self._session.dialogs.held is None:
            with suppress(Error):  # it has navigated again, or closed
                engine.carrier(frame.locator(":root"), "personArrives", **self._panel(busy=True)).count()

    def _on_navigation(self, page: Page, url: str, in_history: bool) -> None:
        # During a step, a move in the history is more likely the page's script than the back button.
        if self._steps is not None and not (in_history and self._is_taking):
            self._queue.append(self._steps.navigation(page, url))

    def _guarded(self, work: Callable[[], T]) -> T | None:
        """Any moment may bring a dialog, a navigation or a closed tab."""
        try:
            return self._session.dialogs.run(work)
        except (DialogOpen, Error):
            return None

    def _until_resumed(self) -> str:
        while True:
            if self._session.dialogs.held is not None:
                self._attend_dialog()
                continue
            self._collect()
            gesture = self._next_gesture()
            if gesture is None:
                self._idle()
            elif gesture.kind == "stop":
                raise ModelError("The person at the browser failed the test.", Reason=gesture["text"])
            elif gesture.kind == "resume" and self._demonstrates and not self._context.log.steps:
                self._note = "There is no step yet, and a recording without steps could never fail."
            elif gesture.kind == "resume":
                return str(gesture["text"])
            else:
                self._take(gesture)

    def _collect(self) -> None:
        found = self._ask_tabs(0)
        acts = [each["at"] for each in found if each.kind not in (*_FOCUSING, "move")]
        if acts and self._typing_in:
            found += self._ask_tabs(max(acts))  # typing in another frame or tab is over too
        self._queue += sorted(found, key=lambda gesture: gesture["at"])

    def _ask_tabs(self, before: float) -> list[Gesture]:
        found: list[Gesture] = []
        for page in self._session.context.pages:
            self._guarded(partial(self._ask_tab, page, before, found))
        return found

    def _ask_tab(self, page: Page, before: float, found: list[Gesture]) -> None:
        """Adds to `found` as it goes, so that nothing is lost where a dialog interrupts it."""
        if page not in self._windows:
            self._windows[page] = Window(page, partial(self._on_navigation, page))
        state = self._panel(busy=any(each.kind not in (*_FOCUSING, "type") for each in self._queue))
        known, is_typing = len(found), False
        for surface, answer in self._session.ask_frames(page, "personGestures", before=before, **state):
            found.extend(Gesture(each["kind"], page, surface, each) for each in answer["gestures"])
            is_typing |= answer["typing"]
        if is_typing:
            self._typing_in.add(page)
        elif page in self._typing_in:
            self._typing_in.remove(page)
            if len(found) == known and not any(each.kind == "navigation" for each in self._queue):
                raise ModelError("The page left while the person was typing, so the text cannot be recorded.")

    def _next_gesture(self) -> Gesture | None:
        queue = self._queue
        while len(queue) > 1 and queue[0].kind in _FOCUSING and queue[1].kind in (*_FOCUSING, *_ENTERING):
            queue.popleft()
        return queue.popleft() if queue and (len(queue) > 1 or queue[0].kind not in _FOCUSING) else None

    def _idle(self) -> None:
        self._check_patience()
        if self._recorder and (self._typing_in or self._queue or time.monotonic() - self._active_at > _EFFECTS_SECONDS):
            self._guarded(self._recorder.finish)
        self._guarded(lambda: self._session.pause(_POLL_MS))

    def _check_patience(self) -> None:
        if not self._session.context.pages:
            raise ModelError("The person closed the browser.")
        if time.monotonic() - self._active_at > MOST_IDLE_SECONDS:
            raise ModelError(f"Nobody has used the browser for {MOST_IDLE_SECONDS / 60:g} minutes.")

    def _take(self, gesture: Gesture) -> None:
        if gesture.kind == "move":
            self._corner += 1
        elif gesture.kind == "note":
            self._note = gesture["text"]
        elif self._steps is not None:
            self._guarded(lambda: self._session.ask(gesture.page, "personArrives", **self._panel(busy=True)))
            self._is_taking = True
            try:
                note = self._steps.take(gesture)
                self._note = note or (self._note if gesture.kind in _FOCUSING or self._queue else "")
            except (PageAIError, Error) as error:
                why = error.message if isinstance(error, PageAIError) else plain_message(error)
                if gesture.has_happened:
                    raise ModelError(f"What the person did ({gesture.kind}) cannot be recorded: {why}") from None
                self._note = f"Not done: {why}" if gesture.kind not in _FOCUSING else self._note
            finally:
                self._is_taking = False
        self._active_at = time.monotonic()

    def _attend_dialog(self) -> None:
        dialogs = self._session.dialogs
        page = dialogs.held.page if dialogs.held else None
        window = self._windows.get(page) if page else None
        if page is None or window is None or not window.is_watched:
            raise ModelError("A native dialog is open, and the person's answer to it cannot be read.")

        def wait_for_answer() -> str | None:
            while not window.answers and not page.is_closed():
                self._check_patience()
                self._session.pause(_POLL_MS)
            answers, window.answers = window.answers, []
            return answers[-1] if answers else None

        if self._steps is not None:
            self._steps.answer_dialog(wait_for_answer)
        else:
            wait_for_answer()
            dialogs.held = None
        self._active_at = time.monotonic()

    def _leave(self) -> None:
        def leave(page: Page) -> None:
            for _, passwords in self._session.ask_frames(page, "personLeaves"):
                for password in passwords:
                    hide_password(self._context, password)

        for page in self._session.context.pages:
            self._guarded(partial(leave, page))
        for window in self._windows.values():
            self._guarded(window.close)
