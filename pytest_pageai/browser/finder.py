"""Finding a recorded element again: the right one, or none."""

import difflib
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from playwright.sync_api import Error, Locator, Page, TimeoutError

from ..errors import ElementNotFound
from ..recordings.describe import describe_target
from ..recordings.format import Target
from ..text.patterns import exactly, fold, whole
from ..text.redaction import redact
from ..text.templates import Scope, names_in
from . import engine
from .element import Element
from .engine import Surface
from .judge import Verdict, judge
from .query import FIELDS, Way, anchors_in_force, build_query, family_of
from .session import Rest, Session

# Drift counts only on a page that has been at rest this long, so that a late original still wins.
DRIFT_REST_SECONDS = 1.0
_BRIEF_REST_SECONDS = 0.1
_FRAME_MS = 1000
_COUNTED_FIELD = re.compile(r"\{#\}|^(field|input|f|q|question|answer|value|text)[-_\[]?\d*\]?$", re.IGNORECASE)


class Lost(ElementNotFound):
    """The element is not to be found, and nothing says that the app is at fault. A model may look for it."""


@dataclass
class Sighting:
    """What one look at the page gave."""

    element: Element | None = None
    rest_needed: float = 0.0
    fault: str = "it is not on the page"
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
            needed = sighting.rest_needed
            if not needed or last or rest.lasted(needed, from_now=bool(element.drift)):
                # The page may have changed while it came to rest.
                again = self.look(target, reach=usable).element if needed else element
                if again is not None and again.state["pin"] == element.state["pin"]:
                    return again
        raise self.explain(target, sighting)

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

    def _has_text(self, surface: Surface, template: str) -> bool:
        return bool(self._ask(surface, "hasText", pattern=whole(template, self.scope, loose=True).for_page()))

    def _verdicts(self, surface: Surface, target: Target, way: Way, reach: bool) -> tuple[list[Verdict], int]:
        answer = self._ask(surface, "search", query=build_query(target, self.scope, way), reach=reach)
        verdicts = [
            judge(target, facts | {"way": way}, self.scope, lambda template: self._has_text(surface, template))
            for facts in answer["found"]
        ]
        return verdicts, answer["count"]

    def _look_in(self, surface: Surface, target: Target, reach: bool) -> Sighting:
        verdicts, count = self._verdicts(surface, target, "name", reach)
        changes = self.session.changes
        keeps_field = target.role in FIELDS and target.field and "field" not in target.shared
        if keeps_field and not any(not each.drift for each in verdicts) and not _COUNTED_FIELD.search(target.field):
            by_field, field_count = self._verdicts(surface, target, "field", reach)
            if (
                by_field
                and verdicts
                and by_field[0].facts["state"]["pin"] not in [each.facts["state"]["pin"] for each in verdicts]
            ):
                return Sighting(
                    fault="its label and its field name now belong to two different fields", surface=surface
                )
            if not verdicts:
                verdicts, count = by_field, field_count
        if not verdicts and target.test_id and target.lang and "testId" not in target.shared:
            by_test_id, count = self._verdicts(surface, target, "testId", reach)
            verdicts = [each for each in by_test_id if each.facts["lang"] not in ("", target.lang)]
            if by_test_id and not verdicts:
                return Sighting(fault=f"its test id now belongs to {by_test_id[0].facts['name']!r}", surface=surface)
        best = _clear_winners(verdicts)
        if len(best) != 1 or count > len(verdicts):
            if best:
                return Sighting(fault=f"{count} elements fit, and nothing tells them apart", surface=surface)
            if verdicts:
                return Sighting(fault=f"only a lookalike is there ({verdicts[0].refusal})", surface=surface)
            return Sighting(surface=surface)
        facts = best[0].facts
        state = facts["state"] | {"cover": facts["cover"], "role": facts["role"], "name": facts["name"]}
        state |= {
            "way": facts["way"],
            "known_by": {fact: facts[fact] for fact in ("role", "area", "testId", "field")},
        }
        element = Element(self.session, engine.pinned(surface, state["pin"]), state, changes, surface, best[0].drift)
        # A list that is about to be sorted or filtered still has a first row.
        unsettled = best[0].other_page or target.position or target.twin
        return Sighting(
            element,
            DRIFT_REST_SECONDS if element.drift else _BRIEF_REST_SECONDS if unsettled else 0.0,
            surface=surface,
        )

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

    def explain(self, target: Target, sighting: Sighting) -> ElementNotFound:
        wanted = describe_target(target)
        if sighting.element is not None:
            obstacle = sighting.element.obstacle or "the page keeps replacing it"
            return ElementNotFound(f"The element cannot be used: {obstacle}.", Wanted=wanted)
        surface = sighting.surface or self.page
        details = {"Wanted": wanted, "Nearest": self._nearest(surface, target)}
        if sighting.surface is not None and (missing := self._missing_context(surface, target)):
            return ElementNotFound(f"The element is gone: nothing like it is beside {missing!r}.", **details)
        return Lost(f"The element was not found: {sighting.fault}.", **details)

    def _missing_context(self, surface: Surface, target: Target) -> str:
        """The text of a row that is gone. That is a finding about the app, and no matter for repair."""
        texts = [anchor.text for anchor in anchors_in_force(target, self.scope)]
        texts += [section.text for section in target.sections if section.required and names_in(section.text)]
        if target.name and (names_in(target.name) or target.role in ("option", "row", "listitem", "cell", "text")):
            texts += [f"{{*}}{{{name}}}{{*}}" for name in names_in(target.name)] or [target.name]
        missing = next((text for text in texts if not self._has_text(surface, text)), None)
        return self.scope.fill(missing.replace("{*}", "")) if missing else ""

    def _nearest(self, surface: Surface, target: Target) -> str:
        wanted = fold(self.scope.fill(" ".join([target.name or "", *(anchor.text for anchor in target.row)])))

        def closeness(control: dict[str, str]) -> float:
            text = fold(f"{control['name']} {control['row'] if target.row else ''}")
            return difflib.SequenceMatcher(None, wanted, text).ratio() + 0.3 * (
                control["role"] in family_of(target.role)
            )

        try:
            controls = sorted(self._ask(surface, "controls"), key=closeness, reverse=True)
        except Error:
            controls = []
        lines = dict.fromkeys(
            f'{each["role"]} "{each["name"]}"' + (f' beside "{each["row"]}"' if each["row"] else "")
            for each in controls
        )
        return "\n".join(list(lines)[:5]) or "nothing that can be used"


def _clear_winners(verdicts: list[Verdict]) -> list[Verdict]:
    accepted = [each for each in verdicts if not each.refusal]
    if len(accepted) > 1:
        most = max(each.proofs for each in accepted)
        accepted = [each for each in accepted if each.proofs == most]
    return [each for each in accepted if not each.drift] or accepted
