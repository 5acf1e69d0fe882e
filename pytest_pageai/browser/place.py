"""Whether an element stands where the recorded one did, and if not, whether it is still certainly the same."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..recordings.format import Section, Target, digest
from ..text.patterns import whole
from ..text.templates import ANY_NUMBER, Scope
from ..text.wording import words_of
from .identity.marks import company_marks, stems_of
from .query import FIELDS

_SMALL_WORDS = {"your", "our", "all", "detail", "information", "info", "setting", "list", "section", "…"}


@dataclass
class Place:
    target: Target
    facts: dict[str, Any]
    scope: Scope
    kept: set[str]  # the recorded identifiers that the element still has
    replaced: set[str]  # those for which it has others

    def changes(self) -> list[str]:
        return [note for note in (self._area_change, self._section_change, self._page_change) if note]

    def refusal(self, page_has: Callable[[str], bool]) -> str:
        if self._joined_a_record and not (self._is_unique or self._same_form or self.target.role in FIELDS):
            return f"it belongs to {self.facts['row']!r}"
        if self._area_change and not self._may_change_area():
            return f"{self._area_change}, and nothing shows that it is the same"
        if self._section_change and not self._may_change_section(page_has):
            return self._section_change
        if self._page_change and not (self._is_unique or self.target.area):
            return self._page_change
        return ""

    @property
    def on_other_page(self) -> bool:
        return any(section.kind == "page" and not self._is_under(section) for section in self.target.sections)

    def _is_under(self, section: Section) -> bool:
        titles = [self.facts["row"], *(each["text"] for each in self.facts["sections"])]
        return any(map(whole(section.text, self.scope, loose=True).test, filter(None, titles)))

    def _was_recorded(self, title: str) -> bool:
        known = [each.text for each in self.target.sections] + [each.text for each in self.target.row]
        return any(whole(text, self.scope, loose=True).test(title) for text in known if text)

    @cached_property
    def _left_section(self) -> Section | None:
        was = next((section for section in self.target.sections if section.kind != "page"), None)
        return was if was and was.text and not self._is_under(was) else None

    @property
    def _joined_a_record(self) -> bool:
        target, row = self.target, self.facts["row"]
        stood_alone = not (target.in_row or target.row or target.position)
        return bool(stood_alone and row and not self.facts["area"] and not self._was_recorded(row))

    @property
    def _area_change(self) -> str:
        was, now = self.target.area or "content", self.facts["area"] or "content"
        return "" if was == now else f"it moved from the {was} to the {now}"

    @cached_property
    def _section_change(self) -> str:
        now = self.facts["heading"]
        if self._left_section is not None:
            title = self.scope.fill(self._left_section.text)
            return f"it was under {title!r}, and is now under " + (repr(now) if now else "no heading")
        # The heading of an item that was picked by position is that item's data.
        if not now or self._was_recorded(now) or self.target.position:
            return ""
        return f"it is now under {now!r}"

    @cached_property
    def _page_change(self) -> str:
        """A page's heading often holds data, so it counts only where the instruction spoke of it."""
        was = next((each for each in self.target.sections if each.kind == "page" and not self._is_under(each)), None)
        now = next((each["text"] for each in self.facts["sections"] if each["kind"] == "page"), "")
        if was is None or not self._says_otherwise(was, now):
            return ""
        return f"it was on the page {self.scope.fill(was.text)!r}, and is now on {now!r}"

    def _says_otherwise(self, was: Section, now: str) -> bool:
        """Whether a word of the instruction gave way to another: "the billing city" is not under "Shipping"."""
        lost = set(was.spoken.split()) - stems_of(now) - _SMALL_WORDS
        return bool(lost and stems_of(now) - stems_of(self.scope.fill(was.text)) - _SMALL_WORDS)

    @property
    def _is_unique(self) -> bool:
        """Whether it has an identifier that nothing else is likely to have. Any form may have a field "city"."""
        unique = {"id", "testId"} | (set() if ANY_NUMBER in self.target.href else {"href"})
        return bool((self.kept & unique) - set(self.target.shared)) and not self._is_contradicted

    @property
    def _same_form(self) -> bool:
        return bool(self.target.fields) and self.target.fields == digest(self.facts["fields"], 6)

    @property
    def _same_company(self) -> bool:
        was, now = set(self.target.company.split()), company_marks(self.facts["company"])
        return bool(was) and 2 * len(was & now) >= len(was)

    @property
    def _is_contradicted(self) -> bool:
        return bool(self.replaced - {"id"})

    @property
    def _looks_settled(self) -> bool:
        """Whether the page changed around it, as opposed to its being another element elsewhere."""
        return not self._is_contradicted and (self._same_form or self._same_company)

    def _may_change_area(self) -> bool:
        if self.kept or self.target.row or self._looks_settled:
            return True
        has_telling_name = len(words_of(self.facts["name"])) > 1
        return has_telling_name and not self._is_contradicted and self.facts["role"] == self.target.role

    def _may_change_section(self, page_has: Callable[[str], bool]) -> bool:
        was, now = self._left_section, self.facts["heading"]
        if was is None:
            return bool(self.kept or self.target.row) or self._looks_settled
        if self._says_otherwise(was, now):
            return False
        if self._is_unique or (self.target.position and self.target.in_row):
            return True
        if page_has(was.text):  # the section is still there, so the element has left it, or its title is restyled
            return not now and (self._looks_settled or bool(self.kept))
        old_words, new_words = (stems_of(text) - _SMALL_WORDS for text in (self.scope.fill(was.text), now))
        if not now or (old_words and old_words == new_words):
            return not self._is_contradicted
        extended = old_words < new_words or new_words < old_words
        same_record = bool(self.target.row and old_words & new_words)
        return (extended or same_record) and (self._looks_settled or bool(self.kept))
