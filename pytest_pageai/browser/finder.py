"""Finding a recorded element again: the right one, or none."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from playwright.sync_api import Error, Locator, Page, TimeoutError

from ..errors import ElementNotFound
from ..recordings.describe import describe_target
from ..recordings.format import Target
from ..text.patterns import exactly, whole
from ..text.redaction import redact
from ..text.templates import Scope
from . import engine
from .element import Element
from .engine import Surface
from .judge import Verdict, judge
from .misses import Ask, Lost, explain_miss
from .query import FIELDS, Way, build_query
from .session import Rest, Session

__all__ = ["Finder", "Lost"]

# Drift counts only on a page that has been at rest this long, so that a late original still wins.
DRIFT_REST_SECONDS = 1.0
_BRIEF_REST_SECONDS = 0.1
_FRAME_MS = 1000
# A field with such a name passes it on when another is inserted before it.
_COUNTED_FIELD = re.compile(r"\{#\}|^(field|input|f|q|question|answer|value|text)[-_\[]?\d*\]?$", re.IGNORECASE)


@dataclass
class _Candidates:
    verdicts: list[Verdict]
    count: int = 0  # more than there are verdicts, where very many fit
    fault: str = ""

    @property
    def pins(self) -> set[str]:
        return {each.facts["state"]["pin"] for each in self.verdicts}

    @property
    def best(self) -> list[Verdict]:
        """Those that are not refused and have the most of the recorded identifiers; unchanged ones first."""
        accepted = [each for each in self.verdicts if not each.refusal]
        most = max((len(each.kept) for each in accepted), default=0)
        proven = [each for each in accepted if len(each.kept) == most]
        return [each for each in proven if not each.drift] or proven

    @property
    def doubt(self) -> str:
        """Why there is no one clear winner, or ""."""
        if not self.verdicts:
            return self.fault or "it is not on the page"
        if not self.best:
            return f"only a lookalike is there ({self.verdicts[0].refusal})"
        if len(self.best) > 1 or self.count > len(self.verdicts):
            return f"{self.count} elements fit, and nothing tells them apart"
        return ""


@dataclass
class _PageTexts:
    ask: Ask
    scope: Scope

    def has(self, template: str) -> bool:
        return bool(self.ask("hasText", pattern=whole(template, self.scope, loose=True).for_page()))

    def all(self) -> list[str]:
        return list(self.ask("texts"))


@dataclass
class Sighting:
    """What one look at the page gave."""

    element: Element | None = None
    rest_needed: float = 0.0
    fault: str = ""
    surface: Surface | None = field(default=None, repr=False)


@dataclass
class Finder:
    session: Session
    page: Page
    within: Locator | None
    scope: Scope
    rest: Callable[[], Rest]

    def find(
        self,
        target: Target,
        timeout: float,
        *,
        usable: bool = False,
        meanwhile: Callable[[], object] = lambda: None,
    ) -> Element:
        """Wait for the element. With `usable` it must also be enabled and uncovered."""
        rest = self.rest()
        for last in self.session.polls(timeout):
            meanwhile()
            sighting = self.look(target, reach=usable)
            element = sighting.element
            if element is None or (usable and element.obstacle):
                continue
            if not sighting.rest_needed:
                return element
            if _has_rested(rest, sighting.rest_needed, drifted=bool(element.drift), last=last):
                # The page may have changed while it came to rest.
                again = self.look(target, reach=usable).element
                if again is not None and again.state["pin"] == element.state["pin"]:
                    return again
        raise self._explain(target, sighting)

    def look(self, target: Target, *, reach: bool = False) -> Sighting:
        try:
            surface, drift = self._surface(target)
            if surface is None:
                return Sighting(fault="its frame is not on the page")
            sighting = self._look_in(surface, target, reach)
        except TimeoutError:
            return Sighting(fault="its part of the page did not load")
        except Error as error:
            if "the element is gone" not in error.message and "detached" not in error.message:
                raise
            return Sighting(fault="its frame has left the page")
        if sighting.element is not None and drift:
            sighting.element.drift += [f"its frame: {each}" for each in drift]
            sighting.rest_needed = DRIFT_REST_SECONDS
        return sighting

    def _surface(self, target: Target) -> tuple[Surface | None, list[str]]:
        surface: Surface = self.within or self.page
        drift: list[str] = []
        for frame in target.frames:
            element = self._look_in(surface, frame, reach=False).element
            if element is None:
                return None, []
            surface, drift = element.locator.content_frame, drift + element.drift
        return surface, drift

    def _ask(self, surface: Surface, question: str, **parameters: Any) -> Any:
        if surface is self.page:
            return self.session.ask(surface, question, **parameters)
        return self.session.ask(surface, question, _FRAME_MS, **parameters)

    def _search(self, surface: Surface, target: Target, way: Way, reach: bool) -> _Candidates:
        answer = self._ask(surface, "search", query=build_query(target, self.scope, way), reach=reach)
        page = _PageTexts(partial(self._ask, surface), self.scope)
        return _Candidates([judge(target, each, way, self.scope, page) for each in answer["found"]], answer["count"])

    def _candidates(self, surface: Surface, target: Target, reach: bool) -> _Candidates:
        found = self._search(surface, target, "name", reach)
        unchanged = any(not each.drift for each in found.verdicts)
        if not unchanged and _has_telling_field_name(target):
            by_field = self._search(surface, target, "field", reach)
            if not found.best:
                found = by_field if by_field.verdicts else found
            elif by_field.best and by_field.pins.isdisjoint(found.pins):
                return _Candidates([], fault="its label and its field name now belong to two different fields")
        if not found.verdicts and target.test_id and "testId" not in target.shared:
            return self._translated(surface, target, reach)
        return found

    def _translated(self, surface: Surface, target: Target, reach: bool) -> _Candidates:
        """Other words under the same test id are the same action only in another language."""
        found = self._search(surface, target, "testId", reach)
        for each in found.verdicts:
            if not target.lang or each.facts["lang"] in ("", target.lang):
                return _Candidates([], fault=f"its test id now belongs to {each.facts['name']!r}")
        return found

    def _look_in(self, surface: Surface, target: Target, reach: bool) -> Sighting:
        candidates = self._candidates(surface, target, reach)
        if doubt := candidates.doubt:
            return Sighting(fault=doubt, surface=surface)
        (winner,) = candidates.best
        facts = winner.facts
        state = facts["state"] | {name: facts[name] for name in ("cover", "role", "name")}
        state |= {"way": winner.way, "known_by": {fact: facts[fact] for fact in ("role", "area", "testId", "field")}}
        locator = engine.pinned(surface, state["pin"])
        element = Element(self.session, locator, state, self.session.changes, surface, winner.drift)
        # A list that is about to be sorted or filtered still has a first row.
        unsettled = winner.other_page or target.position or target.twin
        rest = DRIFT_REST_SECONDS if winner.drift else _BRIEF_REST_SECONDS if unsettled else 0.0
        return Sighting(element, rest, surface=surface)

    def every(self, target: Target) -> list[Locator]:
        """All elements that a target stands for right now."""
        surface, _ = self._surface(target)
        return [] if surface is None else engine.locate(surface, "search", query=build_query(target, self.scope)).all()

    def live_locator(self, target: Target) -> Locator:
        """A locator that looks for the target, as it is found now, whenever it is used."""
        surface: Surface = self.within or self.page
        for each in [*target.frames, target]:
            query = build_query(each, self.scope)
            if (element := self._look_in(surface, each, reach=False).element) is not None:
                # Settle on what told the element apart just now, since only Python can judge drift.
                query = build_query(each, self.scope, element.state["way"])
                query["facts"] |= {fact: exactly(text).for_page() for fact, text in element.state["known_by"].items()}
                query["sections"] += [
                    {"pattern": whole(section.text, self.scope, loose=True).for_page()}
                    for section in each.sections
                    if section.kind == "section" and not element.drift
                ]
            locator = engine.locate(surface, "search", query=query)
            surface = locator.content_frame
        return locator.describe(redact(describe_target(target)))

    def _explain(self, target: Target, sighting: Sighting) -> ElementNotFound:
        if (element := sighting.element) is None:
            ask = partial(self._ask, sighting.surface or self.page)
            return explain_miss(target, self.scope, sighting.fault, ask, in_its_document=sighting.surface is not None)
        obstacle = element.obstacle or "the page did not come to rest"
        changes = {"Changed": "; ".join(element.drift)} if element.drift else {}
        return ElementNotFound(f"The element cannot be used: {obstacle}.", Wanted=describe_target(target), **changes)


def _has_telling_field_name(target: Target) -> bool:
    is_own = target.role in FIELDS and bool(target.field) and "field" not in target.shared
    return is_own and not _COUNTED_FIELD.search(target.field)


def _has_rested(rest: Rest, seconds: float, *, drifted: bool, last: bool) -> bool:
    """When the time is up a brief rest will do, but a changed element never wins while the page is still loading."""
    if last:
        return not drifted or rest.lasted(0.01, from_now=False)
    return rest.lasted(seconds, from_now=drifted)
