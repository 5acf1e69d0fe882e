"""Tools that check the page. Each waits for the page to agree, and raises CheckFailed when it does not."""

import difflib
from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple

from ..browser.element import Selection
from ..errors import CheckFailed, ElementNotFound, ToolError
from ..text.patterns import bounded, contains, fold, squash
from ..text.urls import fits_url
from .absence import Absence
from .base import builtin
from .context import ToolContext
from .schema import LOWER

State = Literal[
    "visible", "hidden", "enabled", "disabled", "checked", "unchecked", "focused", "expanded", "collapsed",
    "selected", "editable", "invalid",
]  # fmt: skip
_OPPOSITES = {"hidden": "visible", "disabled": "enabled", "unchecked": "checked", "collapsed": "expanded"}


class _Wanted(NamedTuple):
    text: str | None = None
    value: str | None = None
    state: str | None = None
    attribute: str | None = None
    order: list[str] | None = None


def _insist(context: ToolContext, fault: Callable[[bool], CheckFailed | None]) -> None:
    """Wait until there is no fault. `fault` is told when it is asked for the last time."""
    for last in context.session.polls(context.timeout):
        found = fault(last)
        if found is None:
            return
        if last:
            raise found


def _require_text(text: str) -> None:
    if not squash(text):
        raise ToolError("A check for empty text holds on any page.")


def nearest_lines(wanted: str, text: str) -> str:
    lines = list(dict.fromkeys(line[:200] for line in text.splitlines()))
    words = set(wanted.casefold().split())
    likely = sorted(lines, key=lambda line: -len(words.intersection(line.casefold().split())))[:300]
    return "\n".join(difflib.get_close_matches(wanted, likely, n=3, cutoff=0.0)) or "(no text)"


def _text_is_there(context: ToolContext, text: str) -> None:
    _require_text(text)
    session, step = context.session, context.step
    recording = not (context.replaying or context.direct)

    def fault(last: bool, around: str = "" if recording else text) -> CheckFailed | None:
        answers = [answer for _, answer in session.ask_frames(context.within or context.page, "text", around=around)]
        if any(answer["partial"] for answer in answers):  # lines that are no neighbours on the page
            return None if any(contains(line, text) for each in answers for line in each["lines"]) else fault(last, "")
        visible = "\n".join(line for answer in answers for line in answer["lines"])
        passing = context.within is None and any(contains(each, text) for each in session.appeared)
        if contains(visible, text):
            if recording and passing:
                step.transient = any(contains(notice, text) for answer in answers for notice in answer["notices"])
            return None
        if passing and (step.transient or recording):
            step.transient = True
            return None
        return CheckFailed(f"The page does not show {text!r}.", Nearest=nearest_lines(text, visible) if last else "")

    _insist(context, fault)


@builtin("check")
def assert_page(
    context: ToolContext, type: Annotated[Literal["url", "title", "content"], LOWER], expected: str
) -> None:
    """Check that the URL equals (a path will do; * is a wildcard), or the title or visible text contains."""
    _require_text(expected)
    page = context.page
    if type == "content":
        _text_is_there(context, expected)
    elif type == "url":
        _insist(
            context,
            lambda last: (
                None if fits_url(expected, page.url) else CheckFailed(f"The URL is {page.url}, not {expected}.")
            ),
        )
    else:

        def fault(last: bool) -> CheckFailed | None:
            title = context.session.ask(page, "title")
            return (
                None
                if contains(title, expected)
                else CheckFailed(f"The title {title!r} does not contain {expected!r}.")
            )

        _insist(context, fault)


@builtin("check")
def assert_page_text(context: ToolContext, text: str, should_exist: bool = True) -> None:
    """Check that exactly this text is visible, or is not."""
    if should_exist:
        _text_is_there(context, text)
        return
    _require_text(text)
    absence = Absence(context)

    def fault(last: bool) -> CheckFailed | None:
        not_ready = absence.not_ready(last)
        if contains(context.session.visible_text(context.within or context.page), text):
            return CheckFailed(f"The page shows {text!r}, and should not.")
        return not_ready

    _insist(context, fault)
    absence.note_signs()


@builtin("check")
def assert_element(
    context: ToolContext,
    selector: Selection,
    text: str | None = None,
    value: str | None = None,
    state: Annotated[State | None, LOWER] = None,
    count: int | None = None,
    attribute: str | None = None,
    order: list[str] | None = None,
) -> None:
    """Check an element. text: contains. value: a field's, or the attribute's. count: of it and the items like it.
    order: texts inside it, in this order.
    """
    wanted = _Wanted(text, value, state, attribute, order)
    if count is None and wanted == _Wanted():
        raise ToolError("Say what to check: text, value, state, count, attribute or order.")
    if order is not None and len(order) < 2:
        raise ToolError("An order needs two texts or more.")
    for each in [*([] if text is None else [text]), *(order or ())]:
        _require_text(each)
    if state == "hidden" or count == 0:
        _check_none(context, selector)
        return
    if count is not None:
        _check_count(context, selector, count)
    if wanted != _Wanted():
        _check_one(context, selector, wanted, every=count is not None)


def _check_none(context: ToolContext, selector: Selection) -> None:
    absence = Absence(context)

    def fault(last: bool) -> CheckFailed | None:
        not_ready = absence.not_ready(last)
        return CheckFailed("The element is visible, and should not be.") if selector.every() else not_ready

    _insist(context, fault)
    absence.note_signs()


def _check_count(context: ToolContext, selector: Selection, count: int) -> None:
    rest = context.rest()

    def fault(last: bool) -> CheckFailed | None:
        settled = last or rest.lasted(0.05, from_now=False)  # a list passes through other lengths while it fills
        found = len(selector.every())
        return None if found == count and settled else CheckFailed(f"There are {found} such elements, not {count}.")

    _insist(context, fault)


def _check_one(context: ToolContext, selector: Selection, wanted: _Wanted, *, every: bool) -> None:
    """With `every`, the rest of a count's check holds for each of the elements."""
    step = context.step

    def fault(last: bool) -> CheckFailed | None:
        try:
            if every:
                seen = [context.session.ask(each, "inspect", attribute=wanted.attribute) for each in selector.every()]
            else:
                seen = [selector.one(context.timeout).current("inspect", attribute=wanted.attribute)]
        except ElementNotFound as error:
            raise CheckFailed(error.message, **error.details) from None
        if not seen or None in seen:
            return CheckFailed("The element has left the page.")
        # "Paid" was all that the element said, so "Not Paid" does not pass for it.
        whole = wanted.text is not None and all(fold(_shown(each)) == fold(wanted.text) for each in seen)
        if step.whole and not whole:
            return CheckFailed(f"The element shows {_quoted(seen[0])}, not {wanted.text!r}.")
        mismatch = next(filter(None, (_mismatch(each, *wanted) for each in seen)), None)
        if mismatch is None and not (context.replaying or context.direct):
            step.whole = whole
        return mismatch

    _insist(context, fault)


def _shown(seen: dict[str, Any]) -> str:
    return str(seen["text"] if seen["value"] is None else seen["value"])


def _quoted(seen: dict[str, Any]) -> str:
    return "a password" if seen["password"] else repr(_shown(seen)[:300])


def _mismatch(
    seen: dict[str, Any],
    text: str | None,
    value: str | None,
    state: str | None,
    attribute: str | None,
    order: list[str] | None,
) -> CheckFailed | None:
    shown, quoted = _shown(seen), _quoted(seen)
    if text is not None and not contains(shown, text):
        return CheckFailed(f"The element shows {quoted}, which does not contain {text!r}.")
    if attribute is not None:
        if seen["attribute"] is None or value not in (None, seen["attribute"]):
            return CheckFailed(
                f"The element's {attribute} is {seen['attribute']!r}" + ("." if value is None else f", not {value!r}.")
            )
    elif value is not None and squash(value) != squash(shown) and [value] != seen["values"]:
        return CheckFailed(f"The element's value is {quoted}, not {value!r}.")
    if state is not None and seen["states"][_OPPOSITES.get(state, state)] is not (state not in _OPPOSITES):
        return CheckFailed(f"The element is not {state}.")
    at = -1
    for index, each in enumerate(order or ()):
        # Each at its first place: a later mention does not put a text after the others.
        match = bounded(squash(each)).search(shown, at + 1 if each in (order or [])[:index] else 0)
        if match is None or match.start() <= at:
            return CheckFailed(f"{each!r} is {'out of order' if match else 'missing'} in {quoted}.")
        at = match.start()
    return None


@builtin("check", name="assert")
def assert_claim(context: ToolContext, assertion_to_test_for: str) -> None:
    """Check a claim in plain language. The other assert tools are quicker."""
    context.expect(assertion_to_test_for)
