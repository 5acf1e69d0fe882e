"""Whether an element stands where the recorded one did, and if not, whether it is still certainly the same."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

from ..recordings.format import Section, Target, digest
from ..text.patterns import whole
from ..text.templates import ANY_NUMBER, Scope, names_in
from ..text.wording import words_of
from .identity.marks import company_marks, stems_of
from .query import FIELDS

_SMALL_WORDS = {"your", "our", "all", "detail", "information", "info", "setting", "list", "section", "…"}


class PageTexts(Protocol):
    """Questions to the whole page. Each is a round trip, made only where the element seems to have moved."""

    def has(self, template: str) -> bool: ...

    def all(self) -> list[str]: ...


@dataclass
class Place:
    target: Target
    facts: dict[str, Any]
    scope: Scope
    kept: set[str]  # the recorded identifiers that the element still has
    replaced: set[str]  # those for which it has others

    def changes(self) -> list[str]:
        return [note for note in (self._area_change, self._section_change, self._page_change) if note]

    def refusal(self, page: PageTexts) -> str:
        if self._is_another_twin:
            return "it was one of several alike, and no longer stands among the same texts"
        if self._joined_a_record and not (self._is_unique or self._same_form or self.target.role in FIELDS):
            return f"it belongs to {self.facts['row']!r}"
        if self._area_change and not self._may_change_area():
            return f"{self._area_change}, and nothing shows that it is the same"
        if self._section_change and not self._may_change_section(page):
            return self._section_change
        if self._page_change and not (self._is_unique or self.target.area):
            return self._page_change
        if self._is_in_strange_box and self._has_left_its_place(page):
            return f"it is in the box {self.facts['box']['texts'][0]!r}, and not in its old place"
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
        if not now or self._was_recorded(now):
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
        return self._share_of_company(self.facts["company"]) >= 0.5

    def _share_of_company(self, texts: list[str]) -> float:
        """How many of the texts that were nearest to it are among these."""
        was = set(self.target.company.split())
        return len(was & company_marks(texts)) / len(was) if was else 0.0

    @property
    def _is_in_strange_box(self) -> bool:
        """Whether it has only its name to show, in a box that has none of the texts that it was recorded with."""
        target, box = self.target, self.facts["box"]
        if not box or target.position or self._follows_values or (self.kept and not self._is_contradicted):
            return False
        if company_marks(self.facts["company"]) == set(target.company.split()) and not self.changes():
            return False
        if target.row and self.facts["rowGrowth"] < len(box["texts"]):  # its row's details have changed
            return False
        is_at_home = self._same_company or (box["isInForm"] and self._same_form)
        if is_at_home and len(box["texts"]) == 1 and not (box["isTitled"] or self.changes()):  # it has gained a hint
            return False
        return not (self._share_of_company(box["texts"]) or any(map(self._was_recorded, box["texts"])))

    def _has_left_its_place(self, page: PageTexts) -> bool:
        """The texts around an element may be data. Where the old ones are still there, it is not they that changed."""
        if self.changes():
            return True
        if not self.target.company:
            return bool(self.facts["box"]["isTitled"]) or len(self.facts["box"]["texts"]) > 1
        on_page = self._share_of_company(page.all())
        return on_page == 1 or (on_page >= 0.5 and not self._same_company)

    @property
    def _is_another_twin(self) -> bool:
        """Its place among its twins is no evidence by itself. Links to one address are all as good."""
        if not (self.target.twin and self.target.company) or self._follows_values or "href" in self.kept:
            return False
        best = max(map(self._share_of_company, self.facts["twins"]))
        return not self._same_company or self._share_of_company(self.facts["company"]) < best

    @property
    def _follows_values(self) -> bool:
        """Other values mean another element, among other texts."""
        target = self.target
        texts = [target.name or "", *(each.text for each in target.row), *(each.text for each in target.sections)]
        return any(map(names_in, texts))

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

    def _may_change_section(self, page: PageTexts) -> bool:
        was, now = self._left_section, self.facts["heading"]
        if was is None:
            return bool(self.kept or self.target.row) or self._looks_settled
        if self._says_otherwise(was, now):
            return False
        if self._is_unique:
            return True
        if page.has(was.text):  # the section is still there, so the element has left it, or its title is restyled
            return not now and (self._looks_settled or bool(self.kept))
        old_words, new_words = (stems_of(text) - _SMALL_WORDS for text in (self.scope.fill(was.text), now))
        if not now or (old_words and old_words == new_words):
            return not self._is_contradicted
        extended = old_words < new_words or new_words < old_words
        same_record = bool(self.target.row and old_words & new_words)
        return (extended or same_record) and (self._looks_settled or bool(self.kept))
