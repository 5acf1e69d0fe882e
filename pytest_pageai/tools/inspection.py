"""Tools that tell what is on a page, and which tabs there are."""

from dataclasses import dataclass

from playwright.sync_api import Page

from ..browser.element import Element
from ..errors import ToolError
from ..text.urls import fits_route, fits_url
from .base import builtin
from .context import ToolContext
from .results import Limit, Listing, counted, learn_passwords, listing, safe_text, surface_of
from .toolkits.credentials import MASK

_MOST_CHARACTERS = 100_000
_HOLD_A_VALUE = ("textbox", "searchbox", "spinbutton", "combobox", "listbox", "slider", "file")


@dataclass(frozen=True)
class PageInfo:
    url: str
    title: str
    current: bool

    def __str__(self) -> str:
        return f"{self.url} {self.title!r}{' (current)' if self.current else ''}"


@dataclass(frozen=True)
class PageSummary:
    url: str
    title: str
    headings: list[str]
    links: int
    buttons: int
    fields: int
    frames: int
    text: str

    def __str__(self) -> str:
        counts = {"link": self.links, "button": self.buttons, "field": self.fields, "frame": self.frames}
        has = ", ".join(counted(count, noun) for noun, count in counts.items())
        return "\n".join([f"{self.url} {self.title!r}: {has}", f"Headings: {'; '.join(self.headings)}", self.text])


@dataclass(frozen=True)
class ElementInfo:
    tag: str
    role: str
    name: str
    text: str
    value: str | None  # None where it is not a field
    attributes: dict[str, str]
    visible: bool
    enabled: bool
    checked: bool | None
    box: dict[str, float]  # x, y, width and height in its frame's viewport


@dataclass(frozen=True)
class Link:
    url: str
    text: str
    visible: bool

    def __str__(self) -> str:
        return f"{self.url} {self.text!r}"


# Lists are not kept in memory: a later step must know a link by its words, not as "the text of the fourth".
@builtin("read", keeps=False)
def list_pages(context: ToolContext) -> Listing[PageInfo]:
    """List the open tabs."""

    def describe(tab: Page) -> PageInfo:
        return PageInfo(safe_text(tab.url), safe_text(tab.title()), tab is context.page)

    return listing(context.session.context.pages, 200, describe)


@builtin("action", keeps=False, aliases={"tabUrl": "url"})
def close_page(context: ToolContext, url: str | None = None) -> str:
    """Close this tab, or the one at a URL. Gives the URL of the tab that is current then."""
    current, tabs = context.page, context.session.context
    closing = current if url is None else _tab_at(context, url)
    others = [tab for tab in tabs.pages if tab is not closing]
    if not others:
        raise ToolError("This is the only tab, and the test needs one.")
    if closing is current:
        context.switch_to(closing.opener() or others[-1])
    closing.close()
    return safe_text(context.page.url)


def _tab_at(context: ToolContext, url: str) -> Page:
    tabs, params = context.session.context, context.step.params
    for _ in context.session.polls(context.timeout):
        if context.replaying:
            found = [tab for tab in tabs.pages if fits_route(params["url"], tab.url, context.scope)]
        else:
            found = [tab for tab in tabs.pages if fits_url(url, tab.url)]
        if found:
            if not context.replaying:
                params["url"] = context.route_pattern(found[-1].url)
            return found[-1]  # of several, the one that opened last
    raise ToolError(f"No tab is at {url}. The tabs are at: {', '.join(tab.url for tab in tabs.pages)}.")


@builtin("read", keeps=False)
def get_page_summary(context: ToolContext, limit: Limit = 2000) -> PageSummary:
    """The page's URL, title, headings, counts of controls, and the start of its text."""
    page, session = context.page, context.session
    learn_passwords(context)
    outlines = [outline for _, outline in session.ask_frames(page, "outline")]
    return PageSummary(
        url=safe_text(page.url),
        title=safe_text(page.title()),
        headings=[safe_text(heading) for outline in outlines for heading in outline["headings"]][:50],
        **{name: sum(outline[name] for outline in outlines) for name in ("links", "buttons", "fields")},
        frames=len(outlines) - 1,
        text=safe_text(session.visible_text(page), limit),
    )


@builtin("read")
def get_element(context: ToolContext, selector: Element) -> ElementInfo:
    """An element's role, name, text, value, attributes, state and box."""
    learn_passwords(context)
    facts, seen = selector.ask("facts"), selector.ask("inspect")
    value = MASK if seen["password"] and seen["value"] else seen["value"]
    return ElementInfo(
        tag=facts["tag"],
        role=facts["role"],
        name=safe_text(facts["name"]),
        text=safe_text(seen["text"]),
        value=None if value is None else safe_text(value),
        attributes=_attributes(facts["attributes"]),
        **{state: seen["states"][state] for state in ("visible", "enabled", "checked")},
        box=facts["box"],
    )


@builtin("read")
def get_text(context: ToolContext, selector: Element | None = None, limit: Limit = _MOST_CHARACTERS) -> str:
    """The visible text of the page or of an element; a field's value."""
    learn_passwords(context)
    if selector is not None and selector.state["password"]:
        return MASK
    if selector is not None and selector.state["role"] in _HOLD_A_VALUE:
        return safe_text(selector.ask("value"), limit)
    return safe_text(context.session.visible_text(surface_of(context, selector)), limit)


@builtin("read")
def get_attributes(context: ToolContext, selector: Element) -> dict[str, str]:
    """An element's attributes."""
    learn_passwords(context)
    return _attributes(selector.ask("facts")["attributes"])


def _attributes(pairs: list[list[str]]) -> dict[str, str]:
    return {name: safe_text(value, 10_000) for name, value in pairs[:200]}


@builtin("read")
def get_html(context: ToolContext, selector: Element | None = None, limit: Limit = _MOST_CHARACTERS) -> str:
    """The HTML of the page or of an element, with its open shadow roots."""
    learn_passwords(context)
    return safe_text(context.session.ask(surface_of(context, selector), "html"), limit)


@builtin("read", keeps=False)
def get_all_links(context: ToolContext, selector: Element | None = None, limit: Limit = 1000) -> Listing[Link]:
    """The links of the page or of an element, with absolute URLs."""
    learn_passwords(context)
    answers = context.session.ask_frames(surface_of(context, selector), "links")
    found = [link for _, links in answers for link in links]
    return listing(found, limit, lambda link: Link(safe_text(link["url"]), safe_text(link["text"]), link["visible"]))
