"""Tools that move between pages, tabs and dialogs, and through time."""

from typing import Annotated, Literal

from pydantic import Field

from ..browser.dialogs import Answer
from ..errors import ToolError
from ..text.urls import fits_route, fits_url, origin_of
from .base import builtin
from .context import ToolContext
from .schema import UPPER

# A server that has just started may need longer for its first page than a step does for an element.
_LEAST_NAVIGATION_MS = 30_000


def _patience(context: ToolContext) -> float:
    return max(context.timeout, _LEAST_NAVIGATION_MS)


@builtin("action", keeps=False)
def go_to_webpage(context: ToolContext, url: str) -> str:
    """Open a URL in this tab."""
    context.page.goto(context.absolute_url(url), timeout=_patience(context))
    return context.page.url


@builtin("action", keeps=False)
def go_forward_or_back(context: ToolContext, direction: Annotated[Literal["FORWARD", "BACK"], UPPER]) -> str:
    """Move through this tab's history."""
    page, before = context.page, context.session.navigations
    (page.go_back if direction == "BACK" else page.go_forward)(timeout=_patience(context))
    if context.session.navigations == before:
        raise ToolError(f"There is no page to go {direction.lower()} to.")
    return page.url


@builtin("action", keeps=False)
def reload_page(context: ToolContext) -> str:
    """Reload this tab."""
    context.page.reload(timeout=_patience(context))
    return context.page.url


@builtin("note")
def change_web_browser_tab(context: ToolContext, tab_url: str) -> str:
    """Switch to another tab."""
    tabs = context.session.context
    for _ in context.session.polls(context.timeout):
        if context.replaying:
            found = [tab for tab in tabs.pages if fits_route(context.step.params["tabUrl"], tab.url, context.scope)]
        else:
            found = [tab for tab in tabs.pages if fits_url(tab_url, tab.url)] or [
                tab
                for tab in tabs.pages
                if origin_of(tab_url) and fits_url(tab_url, tab.url.partition("#")[0].partition("?")[0])
            ]
        others = [tab for tab in found if tab is not context.page]
        if others or (found and not context.replaying):
            tab = (others or found)[-1]  # of several, the one that opened last
            if not context.replaying and not others:
                context.step.optional = True
            if not context.replaying:
                context.step.params["tabUrl"] = context.route_pattern(tab.url)
            context.switch_to(tab)
            tab.bring_to_front()
            return tab.url
        if found and context.step.optional:
            return context.page.url
    raise ToolError(f"No tab is at {tab_url}. The tabs are at: {', '.join(tab.url for tab in tabs.pages)}.")


@builtin("action", keeps=False)
def handle_browser_dialog(context: ToolContext, text: str | None = None) -> str | None:
    """Answer the open alert, confirm or prompt. A string ("" will do) accepts; no text dismisses."""
    dialogs = context.session.dialogs
    dialog = dialogs.held
    if dialog is None and not context.direct:
        raise ToolError("No dialog is open.")
    dialogs.arm(Answer(text))
    return dialog.message if dialog else None


@builtin("note")
def wait(context: ToolContext, seconds: Annotated[float, Field(ge=0, le=600)]) -> None:
    """Wait, when the page is still working."""
    for _ in context.session.polls(seconds * 1000):
        context.session.dialogs.check_clear()
