"""Looks in on each call for the logging log, Playwright's trace and the HTML report."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from playwright.sync_api import Error, Page

from ..browser.element import Element
from ..browser.screenshot import marked_screenshot
from ..errors import PageAIError
from ..flows.context import FlowContext
from ..flows.log import FlowLog, Picture, TurnLog, logger
from ..flows.observer import Observer
from ..planners.base import Reply, Request
from ..recordings.format import Step
from .results import printable

T = TypeVar("T")

_PATIENCE_MS = 3000
# These bring their element into view anyway, so doing it a moment sooner changes nothing.
_SCROLLING = ("click", "doubleClick", "hoverOverElement", "inputText", "inputRandomizedEmailAddress")


def if_possible(context: FlowContext, look: Callable[[], T]) -> T | None:
    """A page that is closed, blocked, hung or on its way elsewhere gives no picture, and that fails no test."""

    def attempt() -> T:
        context.session.ask(context.page, "nothing", _PATIENCE_MS)
        return look()

    with suppress(Error, PageAIError):
        return None if context.page.is_closed() else context.unless_dialog(attempt)
    return None


def _box(element: Element, page: Page) -> list[int] | None:
    """Where the element is, if any of it is in the window."""
    box, window = element.shown.bounding_box(timeout=_PATIENCE_MS), page.viewport_size
    if box is None or box["x"] + box["width"] <= 0 or box["y"] + box["height"] <= 0:
        return None
    if window and (box["x"] >= window["width"] or box["y"] >= window["height"]):
        return None
    return [round(box["x"]), round(box["y"]), round(box["width"]), round(box["height"])]


def _picture(context: FlowContext, element: Element | None = None, *, scroll: bool = False) -> Picture:
    if element is None:
        return Picture(marked_screenshot(context.session, context.page, jpeg=True))
    if scroll and _box(element, context.page) is None:
        element.shown.scroll_into_view_if_needed(timeout=_PATIENCE_MS)
    box, unchanged = _box(element, context.page), element.document_is_unchanged()
    try:
        return Picture(marked_screenshot(context.session, context.page, jpeg=True), box)
    finally:
        # Taking a screenshot touches the document, which must not pass for the step's own effect.
        if unchanged and element.in_document("documentId") is not None:
            element.changes = context.session.changes


def _picture_of_check(context: FlowContext, step: Step) -> Picture:
    target = next((each for each in step.targets.values() if each.selector is None), None)
    return _picture(context, context.finder.look(target).element if target else None)


class Watcher(Observer):
    def __init__(self, *, tracing: bool, reporting: bool) -> None:
        self._tracing, self._reporting = tracing, reporting
        self.contexts: list[FlowContext] = []  # of the running test's calls

    @contextmanager
    def _group(self, context: FlowContext, name: str) -> Iterator[None]:
        if not self._tracing:
            yield
            return
        tracing, site = context.session.context.tracing, context.call.site
        tracing.group(printable(name), location={"file": str(site.path), "line": site.line})
        try:
            yield
        finally:
            # After Ctrl-C, Playwright may never answer.
            if isinstance(sys.exception(), Exception | None):
                with suppress(Error):  # the browser is gone, which the call itself reports
                    tracing.group_end()

    @contextmanager
    def call(self, context: FlowContext) -> Iterator[None]:
        log = context.log
        method = {"ai": "page.ai", "run": "page.run", "analyze": "page.run"}.get(log.kind, f"page.ai.{log.kind}")
        self.contexts.append(context)
        # Until the call ends it is not known whether its instruction spells out a password.
        logger.info("%s begins in %s", method, context.call.site.function)
        outcome = "failed"
        try:
            with self._group(context, f"{method}: {log.instruction}"):
                yield
            outcome = f"done ({log.source})" if log.source else "done"
            if log.source == "model":
                context.test.run.say(f"  done: {log.instruction}")
        except PageAIError as error:
            log.details, outcome = dict(error.details), f"failed: {error.message}"
            raise
        except BaseException as error:
            log.error = f"Interrupted by {type(error).__name__}."  # Ctrl-C, or a test's time limit
            raise
        finally:
            if logger.isEnabledFor(logging.INFO):
                logger.info("%s", printable(f"{method}: {log.instruction}: {outcome}"))
            if self._reporting and not log.error and (log.kind == "ai" or outcome.startswith("failed")):
                log.picture = if_possible(context, lambda: _picture(context))

    @contextmanager
    def step(self, context: FlowContext, step: Step, element: Element | None) -> Iterator[None]:
        steps, picture = context.log.steps, None
        before = len(steps)
        if self._reporting and element is not None:
            picture = if_possible(context, lambda: _picture(context, element, scroll=step.tool in _SCROLLING))
        try:
            with self._group(context, step.do):
                yield
        except PageAIError as error:
            if logger.isEnabledFor(logging.INFO):
                logger.info("%s", printable(f"{step.tool}: {step.do} failed: {error.message}"))
            raise
        if self._reporting and len(steps) > before:
            if picture is None and steps[-1].kind in ("check", "audit"):
                picture = if_possible(context, lambda: _picture_of_check(context, step))
            steps[-1].picture = picture

    def consulted(self, log: FlowLog, request: Request, reply: Reply) -> None:
        if self._reporting:
            last = request.turns[-1] if request.turns else None
            log.turns.append(
                TurnLog(
                    task="" if last else request.task,
                    results=[*last.results, *filter(None, [last.correction])] if last else [],
                    view=request.view,
                    image=request.image,
                    text=reply.text,
                    calls=[f"{call.name} {call.arguments}" for call in reply.calls],
                )
            )
