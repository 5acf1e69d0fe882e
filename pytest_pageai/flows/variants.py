"""Which of a call's flows belongs to the page that the call starts on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import ToolError
from ..recordings.format import ANY_VALUE, Flow, Target, digest
from ..recordings.library import Stored
from ..text.patterns import mask_volatile, whole
from ..text.templates import names_in
from ..text.urls import fits_route, route_of
from .context import FlowContext

_REST_SECONDS = 1.0
_BRIEF_REST_SECONDS = 0.3


@dataclass
class Choice:
    stored: Stored | None
    why_not: str = ""


def current_screen(context: FlowContext) -> str:
    """The page's first headings, which tell one screen from another at the same address."""
    return context.unless_dialog(lambda: context.session.ask(context.page, "screen")) or ""


def screen_template(context: FlowContext) -> str:
    """Small numbers stay, as in "Step 2", and others do not, as in "Order 1004"."""
    return mask_volatile(context.restorer.page_text(current_screen(context)), "", keep_small=True)


class Variants:
    """With `can_record`, a new flow is made where none fits, so a page that is plainly another needs no long wait."""

    def __init__(self, context: FlowContext, found: Sequence[Stored], *, can_record: bool) -> None:
        self._context, self._found, self._can_record = context, found, can_record
        self.usable = [each for each in found if self._fits_values(each.flow)]

    def choose(self) -> Choice:
        if not self.usable:
            only_with, scope = self._found[0].flow.only_with, self._context.scope
            names = ", ".join(f"{{{name}}}" for name in only_with)
            cause = "were recorded with another" if all(map(scope.knows, only_with)) else "this test gives none"
            return Choice(None, f"its steps depend on the value of {names}, and {cause}")
        if len(self.usable) == 1 and self._is_obvious(self.usable[0]):
            return Choice(self.usable[0])
        context, rest = self._context, self._context.rest()
        for last in context.session.polls(context.timeout):
            screen = current_screen(context)
            on_route = [each for each in self.usable if self._fits_page(each.flow, None)]
            here = on_route or [each for each in self.usable if self._fits_page(each.flow, screen)]
            same = [each for each in here if self._fits_screen(each.flow, screen)]
            likely = same or [each for each in here if not self._belongs_to_other_screen(each, screen)]
            present = [each for each in likely if self._has_first_element(each.flow)]
            if present and (same or len(present) == 1):
                best = max(present, key=lambda each: len(each.flow.only_with))
                is_certain = same and not self._may_be_leaving(best)
                if is_certain or last or (rest.lasted(_BRIEF_REST_SECONDS) and current_screen(context) == screen):
                    return Choice(best)
            # On a route that is only like its own, a flow that does not fit is another page's.
            broken = [each for each in same if on_route and not self._is_for_page_before(each)]
            if self._can_record and not broken and rest.lasted(_REST_SECONDS):
                break
        if not here:
            routes = ", ".join(sorted({each.flow.route for each in self.usable}))
            return Choice(None, f"it was recorded on {routes}, and this call starts on {route_of(context.page.url)}")
        only_one_meant = len(here) == 1 and (not self._can_record or (context.is_tests_own and likely and not same))
        if broken or only_one_meant:
            return Choice((broken or here)[0])  # its first element is lost, which replay reports or repairs
        return Choice(None, f"none of its {len(here)} recorded flows starts from the screen {screen!r}")

    def _is_obvious(self, only: Stored) -> bool:
        context = self._context
        if digest(only.flow) in context.test.screens:
            return False
        if context.is_tests_own and context.call.kind == "expect":
            return True  # on another page its checks fail, and a failed check is never recorded over
        if not self._fits_page(only.flow, None):
            return False
        return context.is_tests_own or not self._can_record or self._fits_screen(only.flow, current_screen(context))

    def _fits_values(self, flow: Flow) -> bool:
        scope = self._context.scope
        return all(
            scope.knows(name) and was in (ANY_VALUE, digest(str(scope.value(name)), 6))
            for name, was in flow.only_with.items()
        )

    def _fits_screen(self, flow: Flow, screen: str) -> bool:
        scope = self._context.scope
        return flow.route == "*" or (
            all(map(scope.knows, names_in(flow.screen))) and whole(flow.screen, scope).test(screen)
        )

    def _fits_page(self, flow: Flow, screen: str | None) -> bool:
        url = self._context.page.url
        if flow.route == "*" or fits_route(flow.route, url, self._context.scope):
            return True
        # An id of letters only cannot be told from a page's name, except by the page.
        wanted, actual = re.split("[/#]", flow.route), re.split("[/#]", route_of(url))
        if len(wanted) != len(actual) or screen is None or not flow.screen:
            return False
        differing = [at for at, (one, other) in enumerate(zip(wanted, actual, strict=True)) if one not in ("*", other)]
        return len(differing) == 1 and differing[0] > 1 and self._fits_screen(flow, screen)

    def _belongs_to_other_screen(self, stored: Stored, screen: str) -> bool:
        return self._can_record and self._context.test.screens.get(digest(stored.flow), screen) != screen

    def _may_be_leaving(self, stored: Stored) -> bool:
        """A wizard's page stays for a moment after its own flow has run."""
        has_other_screens = any(each.flow.screen != stored.flow.screen for each in self.usable)
        return has_other_screens and digest(stored.flow) in self._context.test.screens

    def _is_for_page_before(self, stored: Stored) -> bool:
        """A lost row is a finding. A plain control that is lost after the flow has worked means a next page."""
        target = self._first_target(stored.flow)
        is_plain = target is not None and not target.row and not names_in(target.name or "")
        return is_plain and digest(stored.flow) in self._context.test.screens

    def _first_target(self, flow: Flow) -> Target | None:
        """The element that tells a flow's page. A check's element does not: that it is missing is a finding."""
        step = next((step for step in flow.steps if not step.optional), None)
        return next(iter(step.targets.values()), None) if step and not step.tool.startswith("assert") else None

    def _has_first_element(self, flow: Flow) -> bool:
        context, target = self._context, self._first_target(flow)
        if target is None or context.session.dialogs.held is not None:
            return True
        return context.unless_dialog(lambda: context.finder.look(target).element) is not None


def flow_for_page(context: FlowContext, found: Sequence[Stored], name: str) -> Stored:
    """For a sub-flow, which is asked for by name, so that its only flow is meant wherever it started."""
    variants = Variants(context, found, can_record=False)
    choice = Choice(found[0]) if len(found) == len(variants.usable) == 1 else variants.choose()
    if choice.stored is None:
        raise ToolError(f"The flow {name!r} cannot run here: {choice.why_not}.")
    return choice.stored
