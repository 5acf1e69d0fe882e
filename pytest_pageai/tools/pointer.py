"""Tools for the mouse."""

from typing import Annotated, Literal

from playwright.sync_api import FloatRect, Position

from ..browser.element import Element
from ..errors import CheckFailed, ToolError
from .base import builtin
from .context import ToolContext
from .schema import LOWER, ONE_OR_MANY, UPPER

Modifier = Literal["Alt", "Control", "ControlOrMeta", "Meta", "Shift"]


def _point(x: float | None, y: float | None) -> Position | None:
    if (x is None) != (y is None):
        raise ToolError("Give both x and y, or neither.")
    return None if x is None or y is None else {"x": x, "y": y}


@builtin("action")
def click(
    context: ToolContext,
    selector: Element,
    button: Annotated[Literal["left", "right", "middle"] | None, LOWER] = None,
    modifiers: Annotated[list[Modifier], ONE_OR_MANY] | None = None,
    x: float | None = None,
    y: float | None = None,
) -> None:
    """Click an element, or tick or clear a box. x and y: a point inside a canvas, from its top left."""
    step, before = context.step, selector.state["checked"]
    if step.leaves is not None and before == (step.leaves == "ticked"):
        return
    selector.shown.click(button=button, modifiers=modifiers, position=_point(x, y), timeout=context.timeout)
    if before is None or button not in (None, "left") or context.direct:
        return
    # A box that the app draws itself may follow a moment later.
    for _ in context.session.polls(context.timeout if step.leaves else 500):
        now = selector.current("inspect")
        if now is None or now["states"]["checked"] != before or (before and selector.state["radio"]):
            if not context.replaying:
                step.leaves = "ticked" if not before or selector.state["radio"] else "cleared"
            return
    if step.leaves is not None:
        raise CheckFailed(f"The click did not leave the box {step.leaves}.")


@builtin("action")
def double_click(context: ToolContext, selector: Element) -> None:
    """Double-click an element."""
    selector.shown.dblclick(timeout=context.timeout)


@builtin("action", usable=False)
def hover_over_element(context: ToolContext, selector: Element) -> None:
    """Move the mouse over an element."""
    selector.shown.hover(timeout=context.timeout)


@builtin("action", usable=False, keeps=False)
def scroll_page(
    context: ToolContext,
    direction: Annotated[Literal["UP", "DOWN", "LEFT", "RIGHT"], UPPER],
    selector: Element | None = None,
) -> str | None:
    """Scroll the page or an inner area by a screen. Needed only to load more."""
    x, y = {"UP": (0, -1), "DOWN": (0, 1), "LEFT": (-1, 0), "RIGHT": (1, 0)}[direction]
    moved = selector.ask("scroll", x=x, y=y) if selector else context.session.ask(context.page, "scroll", x=x, y=y)
    return None if moved or context.direct else "It is at the end already."


def _box(element: Element, timeout: float) -> FloatRect:
    box = element.shown.bounding_box(timeout=timeout)
    if box is None:
        raise ToolError("The element does not show.")
    return box


@builtin("action")
def drag_and_drop(
    context: ToolContext, selector: Element, target: Element | None = None, dx: float = 0, dy: float = 0
) -> None:
    """Drag an element onto a target, and/or by dx, dy pixels."""
    if target is None and not (dx or dy):
        raise ToolError("Give a target, or dx and dy.")
    mouse = context.page.mouse
    selector.shown.hover(timeout=context.timeout)
    start = _box(selector, context.timeout)
    x, y = start["x"] + start["width"] / 2, start["y"] + start["height"] / 2
    mouse.down()
    try:
        if target is not None:
            goal = _box(target, context.timeout)
            # Drag libraries start after a few pixels, and only then may the page scroll.
            mouse.move(x + 3, y + (6 if goal["y"] >= start["y"] else -6), steps=2)
            target.shown.scroll_into_view_if_needed(timeout=context.timeout)
            goal = _box(target, context.timeout)
            x, y = goal["x"] + goal["width"] / 2, goal["y"] + goal["height"] / 2
            if not (dx or dy) and abs(goal["height"] - start["height"]) < 4 and abs(goal["x"] - start["x"]) < 4:
                y += goal["height"] / (4 if goal["y"] > start["y"] else -4)  # a sorted list swaps past the middle
        mouse.move(x + dx, y + dy, steps=8)
        context.session.pause(60)
        mouse.move(x + dx, y + dy)
    finally:
        mouse.up()
