"""Which of a call's flows belongs to the page that the call starts on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import ToolError
from ..recordings.format import Flow, Target, digest
from ..recordings.library import Stored
from ..text.patterns import mask_volatile, whole
from ..text.urls import fits_route, route_of
from .context import FlowContext

_REST_SECONDS = 1.0
_BRIEF_REST_SECONDS = 0.3


@dataclass
class Choice:
    stored: Stored | None
    why_not: str = ""


def current_screen(context: FlowContext) -> str:
    return context.unless_dialog(lambda: context.session.ask(context.page, "screen")) or ""


def screen_template(context: FlowContext) -> str:
    """ "Step 2" tells a screen from another, and "Order 1004" does not."""
    return mask_volatile(context.restorer.page_text(current_screen(context)), "", keep_small=True)


def _first_target(context: FlowContext, flow: Flow) -> Target | None:
    """The element that tells a flow's page. A check's element does not: that it is missing is a finding."""
    for step in flow.steps:
        if not step.optional:
            tool = context.test.run.catalog.everything.get(step.tool)
            return next(iter(step.targets.values()), None) if tool and tool.kind != "check" else None
    return None


def _fits_values(context: FlowContext, flow: Flow) -> bool:
    scope = context.scope
    return all(scope.knows(name) and digest(str(scope.value(name)), 6) == mark for name, mark in flow.only_with.items())


def _same_screen(context: FlowContext, flow: Flow, screen: str) -> bool:
    try:
        return whole(flow.screen, context.scope).test(screen)
    except ToolError:
        return False  # it has a placeholder that this call lacks


def _fits_page(context: FlowContext, flow: Flow, screen: str | None) -> bool:
    url = context.page.url
    if flow.route == "*" or fits_route(flow.route, url, context.scope):
        return True
    # An id of letters only cannot be told from a page's name, except by the page.
    wanted, actual = re.split("[/#]", flow.route), re.split("[/#]", route_of(url))
    differing = [index for index, pair in enumerate(zip(wanted, actual, strict=False)) if pair[0] not in ("*", pair[1])]
    close = len(wanted) == len(actual) > 2 and len(differing) == 1 and differing[0] > 1
    return close and screen is not None and bool(flow.screen) and _same_screen(context, flow, screen)


def choose(context: FlowContext, found: Sequence[Stored], *, can_record: bool) -> Choice:
    """`can_record`: where no flow fits, a new one will be made, so a page that is plainly another needs no long wait."""
    usable = [each for each in found if _fits_values(context, each.flow)]
    if not usable:
        names = ", ".join(f"{{{name}}}" for name in found[0].flow.only_with)
        return Choice(None, f"its steps depend on the value of {names}, and were recorded with another")
    test = context.test
    if len(usable) == 1 and digest(usable[0].flow) not in test.screens and _fits_page(context, usable[0].flow, None):
        shared = context.call.site.function != test.function or bool(test.case)
        if not (shared and can_record) or _same_screen(context, usable[0].flow, current_screen(context)):
            return Choice(usable[0])
    rest = context.rest()
    for last in context.session.polls(context.timeout):
        screen = current_screen(context)
        here = [each for each in usable if _fits_page(context, each.flow, screen)]
        same = [each for each in here if _same_screen(context, each.flow, screen)]
        # In one test, a flow that ran on another screen is the wizard's page before, not this one.
        spent = [
            each
            for each in here
            if each not in same and can_record and test.screens.get(digest(each.flow), screen) != screen
        ]
        ranked = sorted(same, key=lambda each: -len(each.flow.only_with)) or [
            each for each in here if each not in spent
        ]
        present = [each for each in ranked if _is_present(context, each.flow)]
        if present and (same or (len(present) == 1 and (last or rest.lasted(_BRIEF_REST_SECONDS)))):
            return Choice(present[0])
        if (
            last
            or (can_record and not same and rest.lasted(_REST_SECONDS))
            or (
                can_record
                and all(digest(each.flow) in test.screens for each in same)
                and same
                and _is_other_step(context, same)
                and rest.lasted(_REST_SECONDS)
            )
        ):
            break
    if not here:
        routes = ", ".join(sorted({each.flow.route for each in usable}))
        return Choice(None, f"it was recorded on {routes}, and this call starts on {route_of(context.page.url)}")
    fresh = [each for each in same if digest(each.flow) not in test.screens or not _is_other_step(context, [each])]
    if fresh or (not can_record and len(here) == 1):
        return Choice((fresh or here)[0])  # its first element is lost, which replay reports or repairs
    if len(here) == 1 and not same and not spent and context.call.site.function == test.function and not test.case:
        return Choice(here[0])
    return Choice(None, f"none of its {len(here)} recorded flows starts from the screen {screen!r}")


def _is_other_step(context: FlowContext, flows: Sequence[Stored]) -> bool:
    """A lost row is a finding. A lost plain control, after the flow has worked, means a wizard's next page."""
    targets = [_first_target(context, each.flow) for each in flows]
    return all(target and not target.row and "{" not in (target.name or "") for target in targets)


def _is_present(context: FlowContext, flow: Flow) -> bool:
    target = _first_target(context, flow)
    if target is None or context.session.dialogs.held is not None:
        return True
    return context.unless_dialog(lambda: context.finder.look(target).element) is not None


def flow_for_page(context: FlowContext, found: Sequence[Stored], name: str) -> Stored:
    """For a sub-flow, which is asked for by name, so that its only flow is meant wherever it started."""
    if len(found) == 1 and _fits_values(context, found[0].flow):
        return found[0]
    choice = choose(context, found, can_record=False)
    if choice.stored is None:
        raise ToolError(f"The flow {name!r} cannot run here: {choice.why_not}.")
    return choice.stored
