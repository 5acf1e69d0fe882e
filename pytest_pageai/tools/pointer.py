"""Tools for the mouse."""

from typing import Annotated, Any, Literal

from playwright.sync_api import FloatRect, Position

from ..browser.element import Element
from ..errors import CheckFailed, ToolError
from ..text.patterns import contains
from .base import builtin
from .context import ToolContext
from .schema import LOWER, ONE_OR_MANY, UPPER

Modifier = Literal["Alt", "Control", "ControlOrMeta", "Meta", "Shift"]


_HOVER_DELAY_MS = 400  # menus and tooltips wait about so long before they open
_SELECTION_DELAY_MS = 250  # editors take note of a selection on a timer, and lose one that they have not noted
_MOST_SCREENS = 500
_FRAME_MS = 40


def _point(x: float | None, y: float | None) -> Position | None:
    if (x is None) != (y is None):
        raise ToolError("Give both x and y, or neither.")
    return None if x is None or y is None else {"x": x, "y": y}


def _box(element: Element, timeout: float) -> FloatRect:
    box = element.shown.bounding_box(timeout=timeout)
    if box is None:
        raise ToolError("The element does not show.")
    return box


def _point_in(element: Element, x: float | None, y: float | None, timeout: float) -> Position | None:
    point = _point(x, y)
    if point is not None:
        box = _box(element, timeout)
        if not (0 <= point["x"] <= box["width"] and 0 <= point["y"] <= box["height"]):
            raise ToolError(
                f"x and y count from the element's top left, and it is {box['width']:.0f} by {box['height']:.0f}."
            )
    return point


@builtin("action")
def click(
    context: ToolContext,
    selector: Element,
    button: Annotated[Literal["left", "right", "middle"] | None, LOWER] = None,
    modifiers: Annotated[list[Modifier], ONE_OR_MANY] | None = None,
    x: float | None = None,
    y: float | None = None,
) -> None:
    """Click an element, or tick or clear a box. x and y: a point in a canvas or drawing, from its top left."""
    step, before = context.step, selector.state["checked"]
    if step.leaves is not None and before == (step.leaves == "ticked"):
        return
    point = _point_in(selector, x, y, context.timeout)
    if selector.state["role"] in ("text", "clickable") and not selector.state["name"] and point is None:
        # An icon may swap its picture under the mouse. While that loads it has no size, and a click would miss.
        selector.shown.hover(timeout=context.timeout)
    selector.shown.click(button=button, modifiers=modifiers, position=point, timeout=context.timeout)
    if before is not None and button in (None, "left") and not context.direct:
        _follow_box(context, selector)


def _follow_box(context: ToolContext, box: Element) -> None:
    """Note how the click left a box or, on replay, insist on it. A box that the app draws may follow a moment later."""
    step, before, radio = context.step, box.state["checked"], box.state["radio"]
    for _ in context.session.polls(context.timeout if step.leaves else 500):
        now = box.current("inspect")
        if now is None or now["states"]["checked"] != before or (before and radio):
            if not context.replaying:
                step.leaves = "ticked" if not before or radio else "cleared"
            return
    if step.leaves is not None:
        raise CheckFailed(f"The click did not leave the box {step.leaves}.")


@builtin("action")
def double_click(context: ToolContext, selector: Element, select_text: str | None = None) -> None:
    """Double-click an element. With selectText, highlight that text inside it instead, as for formatting."""
    if select_text is None:
        selector.shown.dblclick(timeout=context.timeout)
        return
    if not select_text.strip():
        raise ToolError("selectText is empty.")
    selector.locator.focus(timeout=context.timeout)
    for _ in context.session.polls(context.timeout if context.replaying or context.direct else 0):
        if (times := selector.ask("selectText", text=select_text)) == 1:
            context.session.pause(_SELECTION_DELAY_MS)
            return
    raise ToolError(f"{select_text!r} is in the element {times} times, and must be there once.")


@builtin("action", usable=False)
def hover_over_element(context: ToolContext, selector: Element, x: float | None = None, y: float | None = None) -> None:
    """Move the mouse over an element, or to a point in it."""
    selector.shown.hover(position=_point_in(selector, x, y, context.timeout), timeout=context.timeout)
    if not (context.replaying or context.direct):
        context.session.pause(_HOVER_DELAY_MS)


@builtin("action", usable=False, keeps=False)
def scroll_page(
    context: ToolContext,
    direction: Annotated[Literal["UP", "DOWN", "LEFT", "RIGHT"], UPPER],
    selector: Element | None = None,
    until_text: str | None = None,
) -> str | None:
    """Scroll the page or an inner area by a screen, or until it holds a text. Needed only to load more."""
    x, y = {"UP": (0, -1), "DOWN": (0, 1), "LEFT": (-1, 0), "RIGHT": (1, 0)}[direction]
    session = context.session

    def ask(question: str, **parameters: Any) -> Any:
        return selector.ask(question, **parameters) if selector else session.ask(context.page, question, **parameters)

    if not until_text:
        return None if ask("scroll", x=x, y=y) or context.direct else "It is at the end already."
    for _ in range(_MOST_SCREENS):
        # At its end, a list may still be fetching more.
        rest = context.rest()
        for last in session.polls(context.timeout):
            if contains("\n".join(ask("text")["lines"]), until_text):
                ask("bringIntoSight", text=until_text)
                session.pause(_FRAME_MS)
                return None
            if ask("scroll", x=x, y=y):
                break
            if last or rest.lasted(1):
                raise CheckFailed(f"Scrolled {direction.lower()} to the end, and {until_text!r} did not show.")
        session.pause(_FRAME_MS)
    raise CheckFailed(f"{until_text!r} did not show in {_MOST_SCREENS} screens.")


def _drop_point(start: FloatRect, goal: FloatRect) -> tuple[float, float]:
    """The middle of the goal. In a sorted list it is a little beyond, since items swap only past the middle."""
    x, y = goal["x"] + goal["width"] / 2, goal["y"] + goal["height"] / 2
    if abs(goal["x"] - start["x"]) < 4 and abs(goal["height"] - start["height"]) < 4:
        y += goal["height"] / (4 if goal["y"] > start["y"] else -4)
    elif abs(goal["y"] - start["y"]) < 4 and abs(goal["width"] - start["width"]) < 4:
        x += goal["width"] / (4 if goal["x"] > start["x"] else -4)
    return x, y


@builtin("action")
def drag_and_drop(
    context: ToolContext,
    selector: Element,
    target: Element | None = None,
    dx: float = 0,
    dy: float = 0,
    x: float | None = None,
    y: float | None = None,
    via: list[list[float]] | None = None,
) -> None:
    """Drag an element, or from the point x, y in it, onto a target and/or by dx, dy pixels, via [dx, dy] points."""
    if target is None and not (dx or dy or via):
        raise ToolError("Give a target, or dx and dy.")
    if any(len(point) != 2 for point in via or ()):
        raise ToolError("Each point in via is [dx, dy], counted from where the drag starts.")
    mouse, timeout = context.page.mouse, context.timeout
    grip = _point_in(selector, x, y, timeout)
    selector.shown.hover(position=grip, timeout=timeout)
    start = _box(selector, timeout)
    grip = grip or {"x": start["width"] / 2, "y": start["height"] / 2}
    x, y = start["x"] + grip["x"], start["y"] + grip["y"]
    mouse.move(x, y)
    mouse.down()
    try:
        for right, down in via or ():
            mouse.move(x + right, y + down, steps=4)
        if target is not None:
            goal = _box(target, timeout)
            # Drag libraries start after a few pixels, and only then may the page scroll.
            mouse.move(x + 3, y + (6 if goal["y"] >= start["y"] else -6), steps=2)
            context.session.pause(_FRAME_MS)
            target.shown.scroll_into_view_if_needed(timeout=timeout)
            goal = _box(target, timeout)
            x, y = _drop_point(start, goal)
            if dx or dy:
                x, y = goal["x"] + goal["width"] / 2, goal["y"] + goal["height"] / 2
        mouse.move(x + dx, y + dy, steps=8)
        # Lists ignore the mouse while their items slide, so it rests and then moves once more.
        for _ in context.session.polls(500):
            context.session.pause(_FRAME_MS)
            if (rest := selector.in_document("rest")) is None or rest["still"] >= _FRAME_MS:
                break
        mouse.move(x + dx, y + dy, steps=2)
        context.session.pause(_FRAME_MS)
    finally:
        mouse.up()
