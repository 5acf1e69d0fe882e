"""Finding an element by what stands around it."""

import re

from playwright.sync_api import FrameLocator, Locator, Page

from .texts import exact_text


def css_text(text: object) -> str:
    """Any text as a string in a CSS selector."""
    return '"' + re.sub(r'["\\\x00-\x1f]', lambda match: f"\\{ord(match[0]):x} ", str(text)) + '"'


def xpath_text(text: str) -> str:
    """Any text as a string in an XPath."""
    return 'concat("", "' + text.replace('"', '''", '"', "''') + '")'


def cells_under(scope: Page | Locator | FrameLocator, header: str) -> Locator:
    """The cells of the table column that has this header."""
    table = 'ancestor::*[self::table or @role="table" or @role="grid" or @role="treegrid"][1]'
    titled = f'.//text()[normalize-space(translate(., "▲▼↑↓⇅↕", "")) = {xpath_text(header)}]'
    head = f'({table}//*[self::th or @role="columnheader" or self::td[ancestor::thead]][{titled}])[1]'
    cell = 'self::td or self::th[../td] or @role="cell" or @role="gridcell" or @role="rowheader"'
    same_place = f"{head} and count(preceding-sibling::*) = count({head}/preceding-sibling::*)"
    return scope.locator(f"xpath=descendant-or-self::*[{cell}][not(ancestor::thead)][{same_place}]")


def title_above(page: Page, title: str | re.Pattern[str]) -> Locator:
    """For filter(has=): a heading, caption or label of the part of the page in which an element stands."""
    ranks = [" or ".join(f'self::h{each} or @aria-level="{each}"' for each in range(1, end)) for end in range(2, 8)]
    headings = [f"preceding::*[{rank}][1]" for rank in ranks]
    captions = "ancestor::*/*[self::legend or self::caption or self::summary or self::figcaption]"
    found = exact_text(page.locator("xpath=" + " | ".join([*headings, captions])), title)
    if isinstance(title, str):
        return found.or_(page.locator(f"xpath=ancestor::*[@aria-label = {xpath_text(title)}]"))
    return found


def text_before(page: Page, text: str) -> Locator:
    """For filter(has=): the text that comes just before an element."""
    return page.locator(f"xpath=preceding::text()[normalize-space()][1][normalize-space() = {xpath_text(text)}]/..")


def text_after(page: Page, text: str) -> Locator:
    """For filter(has=): the text that comes just after an element."""
    return page.locator(f"xpath=following::text()[normalize-space()][1][normalize-space() = {xpath_text(text)}]/..")


def icon(page: Page, clue: str) -> Locator:
    """For filter(has=): an icon with this class, name, file or path."""
    text = xpath_text(clue)
    named = f'contains(concat(" ", @class, " "), concat(" ", {text}, " ")) or @data-icon = {text} or text() = {text}'
    drawn = f"starts-with(@d, {text}) or @*[local-name() = 'src' or local-name() = 'href'][contains(., {text})]"
    return page.locator(f"xpath=descendant-or-self::*[{named} or {drawn}]")


def open_dialog(scope: Page | Locator | FrameLocator, title: str | re.Pattern[str] = "") -> Locator:
    """The dialog on the page that has this title."""
    dialogs = scope.get_by_role("dialog").or_(scope.get_by_role("alertdialog"))
    if not title:
        return dialogs
    labelled = dialogs.and_(dialogs.page.get_by_label(title, exact=True))
    return labelled.or_(dialogs.filter(has=dialogs.page.get_by_role("heading", name=title, exact=True)))


def called(scope: Page | Locator | FrameLocator, name: str | re.Pattern[str]) -> Locator:
    """An element that has no role, by its text, label or title."""
    labelled = scope.get_by_label(name, exact=True).or_(scope.get_by_title(name, exact=True))
    return scope.get_by_text(name, exact=True).or_(labelled).or_(scope.get_by_alt_text(name, exact=True))


def box_around(scope: Page | Locator | FrameLocator, elements: Locator, text: str | re.Pattern[str]) -> Locator:
    """The smallest box that holds both one of these elements and this text."""
    page = elements.page
    boxes = page.locator("*").filter(has=exact_text(page, text)).filter(has=elements)
    return scope.locator("*").filter(has=exact_text(page, text)).filter(has=elements).filter(has_not=boxes)


def as_locator(page: Page, selector: Locator | str) -> Locator:
    return page.locator(selector) if isinstance(selector, str) else selector


def inside_quotes(value: object) -> str:
    """A value for a selector that has quotes around it."""
    return re.sub(r"""["'\\]""", r"\\\g<0>", str(value))


def chosen_option(select: Locator, wanted: str) -> Locator:
    """A select's chosen option, if it has this label or value."""
    fits = f"normalize-space() = normalize-space({xpath_text(wanted)}) or @value = {xpath_text(wanted)}"
    return select.locator("option:checked").locator(f"xpath=self::*[{fits}]")
