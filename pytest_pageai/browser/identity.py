"""Recording what an element is, and the text that made it the right one."""

import base64
import hashlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from playwright.sync_api import Locator, Page

from ..errors import ToolError
from ..recordings.format import Anchor, Fact, Position, Section, Target, Twin, digest
from ..text.patterns import fold, is_only_volatile, mask_volatile
from ..text.templates import ANY_TEXT, Scope, escape, names_in
from ..text.wording import Wording, words_of
from . import engine
from .element import Element
from .engine import Surface
from .query import FIELDS, PRESSED, TEXT_FIELDS, build_query, family_of, values_digest
from .session import Session

_MOST_OTHERS = 150
_MOST_ANCHORS = 3
_NEAR = 12  # texts; further away than this, and in no row, a text is not about the element
_PICKED = (
    *PRESSED,
    "option",
    "radio",
    "checkbox",
    "treeitem",
    "row",
    "listitem",
    "article",
    "text",
    "cell",
    "heading",
    "img",
)


@dataclass
class Naming:
    """What the call knows that bears on identity."""

    wording: Wording
    scope: Scope
    restore: Callable[[str], str]  # page text -> template


def name_mark(kind: str, text: str) -> str:
    """A short digest by which `Target.others` remembers a name."""
    return base64.b32encode(hashlib.sha256(f"{kind} {fold(text)}".encode()).digest())[:5].decode().lower()


def marks_of(role: str, name: str, field: str, test_id: str) -> list[str]:
    kinds = {family_of(role)[0]: name, "field": field, "testId": test_id}
    return [name_mark(kind, text) for kind, text in kinds.items() if text]


def looks_generated(identifier: str) -> bool:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", identifier)
    unspeakable = any(len(word) > 3 and re.search(r"[^aeiouy]{5}|^[^aeiouy]+$", word.lower()) for word in words)
    return unspeakable or not re.fullmatch(r"[A-Za-z_.\[\] -]{2,60}", identifier)


def document_of(element: Element, page: Page) -> tuple[Surface, list[Element]]:
    """The document that holds an element, and the frames that lead to it."""
    session, wanted = element.session, element.state["pin"].partition("-")[0]
    waiting: list[tuple[Surface, list[Element]]] = [(page, [])]
    for surface, chain in waiting:
        if session.ask(surface, "documentId") == wanted:
            return surface, chain
        for pin in session.ask(surface, "frames") if len(chain) < 5 else ():
            frame = Element(session, engine.pinned(surface, pin), {"pin": pin}, "", surface)
            waiting.append((frame.locator.content_frame, [*chain, frame]))
    raise ToolError("The element is in no frame that shows in the current tab.")


def identify(
    element: Element,
    page: Page,
    within: Locator | None,
    naming: Naming,
    *,
    reading: bool = False,
    every: bool = False,
) -> tuple[Target, dict[str, Any]]:
    """The element's identity and the facts behind it.

    With `reading`, its own text is data and not identity. With `every`, it stands for all items of its list.
    """
    element.surface, frames = document_of(element, page)
    if within is not None:
        home = element.session.ask(within, "documentId")
        homes = [frame.state["pin"].partition("-")[0] for frame in frames]
        frames = frames[homes.index(home) :] if home in homes else []
    surfaces = [within or page, *(frame.locator.content_frame for frame in frames)]
    chain = [
        _Study(element.session, surface, frame.state["pin"], naming).target(reading=False, every=False)
        for surface, frame in zip(surfaces, frames, strict=False)
    ]
    study = _Study(element.session, surfaces[-1], element.state["pin"], naming)
    target = study.target(reading=reading, every=every)
    target.frames = [frame.model_copy(update={"others": "", "fields": ""}) for frame in chain]
    return target, study.facts


class _Study:
    def __init__(self, session: Session, surface: Surface, pin: str, naming: Naming) -> None:
        self.session, self.surface, self.pin = session, surface, pin
        self.naming, self.wording = naming, naming.wording
        self.facts: dict[str, Any] = session.ask(surface, "study", pin=pin)
        # "Create" in "click Create account" names a button, and no heading that has the word too.
        controls = [name for role, name, *_ in self.facts["others"] if role == "button" or role in FIELDS]
        own = self.facts["name"] if self.facts["role"] in (*PRESSED, *FIELDS) else ""
        self.proper = self.wording.proper_words - {
            word for name in [own, *controls] if self.wording.mentions(name) for word in words_of(name)
        }

    def template(self, text: str, *, keep_small: bool = False) -> str:
        return mask_volatile(self.naming.restore(text), self.wording.text, keep_small=keep_small)

    def target(self, *, reading: bool, every: bool) -> Target:
        facts = self.facts
        target = Target(role=facts["role"], tag=facts["tag"], lang=facts["lang"], area=facts["area"])
        target.name = self._name(reading)
        self._note_evidence(target)
        target.sections = self._sections()
        target.row = [] if every else self._named_anchors()
        target.position = self._position(target, every, reading)
        if not target.row and not target.position:
            target.row = self._default_anchor(target)
        if facts["column"] and (target.position or (target.row and self.wording.mentions(facts["column"]))):
            target.required.append("column")
        if not target.name and not (target.position and target.position.place is not None):
            self._require_some_fact(target)
        self._set_apart(target)
        self._note_shared(target)
        for fact in {"classes", "label", "column", "type"} - set(target.required):
            if fact != "type" or target.type in ("text", "submit", "button"):
                setattr(target, fact, "")
        return target

    def _name(self, reading: bool) -> str | None:
        name, role = self.facts["name"], self.facts["role"]
        if reading and role not in FIELDS:
            lead = not self.facts["row"] and any(each["semantic"] for each in self.facts["series"])
            asked_for = self.wording.mentions(name) or names_in(self.naming.restore(name))
            if not (asked_for and (lead or role in PRESSED) and not self.wording.positions):
                return None
        if role in FIELDS or (is_only_volatile(name) and not self.facts["badge"]):
            return self.naming.restore(name)
        counted = self.facts["badge"] or re.search(r"\(\d+\)|\d+ [^\W\d]|\d[.,]\d", name)
        return self.template(name, keep_small=not counted)

    def _note_evidence(self, target: Target) -> None:
        facts = self.facts
        href = re.sub(r"^(\w+:)?//[^/]*", "{*}", self.template(facts["href"][:300]))
        target.href = "" if facts["href"] in ("#", "") or facts["href"].startswith(("javascript:", "data:")) else href
        target.id = "" if looks_generated(facts["id"]) else self.naming.restore(facts["id"])
        target.test_id = self._identifier(facts["testId"])
        target.field = self._identifier(facts["field"])
        target.value = "" if facts["value"] == "on" else self._identifier(facts["value"], keep_small=False)
        target.icon = (
            self.template(facts["icon"])
            if " " not in facts["icon"] and "." not in facts["icon"] and not re.match(r"[Mm]\d", facts["icon"])
            else escape(facts["icon"])
        )
        target.label, target.column = self.template(facts["label"]), self.naming.restore(facts["column"])
        target.type, target.classes, target.in_row = facts["type"], facts["classes"], bool(facts["row"])
        target.fields = digest(facts["fields"], 6) if facts["fields"] else ""
        kin = [other for other in facts["others"] if (other[0] in FIELDS) == (target.role in FIELDS)]
        marks = dict.fromkeys(mark for other in kin for mark in marks_of(*other))
        target.others = " ".join(sorted(list(marks)[:_MOST_OTHERS]))

    def _identifier(self, text: str, *, keep_small: bool = True) -> str:
        """In a row, a number in a test id or a field name is the record's, and differs with the data."""
        return self.template(text, keep_small=keep_small and not self.facts["row"])

    def _sections(self) -> list[Section]:
        sections: list[Section] = []
        for each in self.facts["sections"]:
            text = self.template(each["text"], keep_small=each["kind"] != "dialog" and "(" not in each["text"])
            required = each["kind"] == "dialog" or bool(names_in(text) or self.proper & words_of(each["text"]))
            nearest = not any(section.kind != "page" for section in sections)
            if required or nearest or each["kind"] == "page":
                sections.append(Section(kind=each["kind"], text=text, required=required))
        return sections

    def _pieces(self) -> Iterator[tuple[dict[str, Any], dict[str, Any], str]]:
        """Each text around the element with its level, and the kind of item that holds both, nearest first."""
        levels = self.facts["around"]
        for index, level in enumerate(levels):
            holder = next((each for each in levels[index:] if each["kind"]), None)
            kind = holder["kind"] if holder and holder["size"] <= 40 else ""
            for piece in sorted(level["pieces"], key=lambda piece: not piece["lead"]):
                if len(piece["text"]) <= 300:
                    yield piece, level, kind

    def _anchor(self, piece: dict[str, Any], level: dict[str, Any], text: str | None = None) -> Anchor:
        return Anchor(
            text=text or self.template(piece["text"], keep_small=bool(re.search(r"[^\W\d] \d\d?$", piece["text"]))),
            column=piece["column"],
            lead=piece["lead"] and level["kind"] == "row",
            size=level["size"],
            level=level["level"],
        )

    def _named_anchors(self) -> list[Anchor]:
        """The texts around the element that the instruction or its values speak of."""
        anchors: list[Anchor] = []
        covered = set(names_in(self.naming.restore(self.facts["name"]))) if not self.facts["composite"] else set()
        for piece, level, kind in self._pieces():
            template, words = self.naming.restore(piece["text"]), words_of(piece["text"])
            out_of_reach = not kind and (level["size"] > _NEAR or piece["heading"])
            if (
                out_of_reach
                or (piece["button"] and not piece["lead"])
                or (piece["weak"] and not (piece["lead"] and kind == "row"))
            ):
                continue
            if names := set(names_in(template)) - covered:
                covered |= names
                anchors += self._value_anchors(piece, level, template)
            elif not names_in(template) and not (piece["labels"] and kind != "row"):
                spoken = (
                    words
                    if kind == "row" and not level["level"] and self.wording.mentions(piece["text"])
                    else self.proper & words
                )
                if spoken - covered and (kind or self.wording.mentions(piece["text"])):
                    covered |= spoken
                    anchors.append(self._anchor(piece, level))
            if len(anchors) >= _MOST_ANCHORS:
                break
        return self._bind(anchors)

    def _value_anchors(self, piece: dict[str, Any], level: dict[str, Any], template: str) -> list[Anchor]:
        """ "Carol Smith" for `{name}`: the rest of the text is Carol's own, so Bob's row need not have it."""
        exact = self._anchor(piece, level)
        name = names_in(template)[0]
        if template == f"{{{name}}}" or len(names_in(template)) > 1:
            return [exact]
        return [
            self._anchor(piece, level, f"{ANY_TEXT}{{{name}}}{ANY_TEXT}"),
            exact.model_copy(update={"only_with": "?"}),
        ]

    def _bind(self, anchors: list[Anchor], name: str | None = None) -> list[Anchor]:
        """Tie the incidental anchors to today's values."""
        name = self._name(reading=False) if name is None else name
        now = values_digest(self.naming.scope, [name or "", *(anchor.text for anchor in anchors)])
        return [anchor.model_copy(update={"only_with": now}) if anchor.only_with else anchor for anchor in anchors]

    def _default_anchor(self, target: Target) -> list[Anchor]:
        """The row's title, even where nothing else looks like the element today."""
        facts = self.facts
        by_value = any(
            names_in(text)
            for text in [target.name or "", *(each.text for each in target.sections if each.kind != "page")]
        )
        if facts["area"] in ("navigation", "banner", "contentinfo") or by_value:
            return []
        pieces = [(piece, level, kind) for piece, level, kind in self._pieces() if kind and not level["level"]]
        kind = pieces[0][2] if pieces else ""
        if (kind in ("dialog", "card") and facts["fields"]) or (
            kind == "row" and not facts["row"] and not facts["composite"]
        ):
            return []
        usable = [
            (piece, level)
            for piece, level, _ in pieces
            if not (piece["button"] and not piece["lead"])
            and not is_only_volatile(piece["text"])
            and not (kind == "dialog" and (piece["heading"] or piece["button"] or piece["link"] or not piece["before"]))
            and not (
                target.role in FIELDS
                and (
                    piece["text"] == facts["name"]
                    or (facts["name"] and not piece["before"] and target.role in TEXT_FIELDS)
                )
            )
            and not (piece["labels"] and len(facts["fields"]) > 2)
        ]
        usable.sort(key=lambda each: (each[0]["text"] != facts["row"], not each[0]["lead"]))
        return [self._anchor(*usable[0])] if usable else []

    def _position(self, target: Target, every: bool, reading: bool) -> Position | None:
        series = [
            (level, each) for level, each in enumerate(self.facts["series"]) if each["semantic"] or each["count"] > 1
        ]
        if not series or not (every or self.wording.positions):
            return None
        level, best = max(series, key=lambda entry: (entry[1]["semantic"], entry[1]["count"]))
        if every:
            target.name = None
            return Position(level=level, item=best["item"], place=best["place"])
        name = self.facts["name"]
        repeated = any(role == target.role and other == name for role, other, *_ in self.facts["others"])
        asked_for = bool(target.name) and (self.wording.mentions(name) or bool(names_in(target.name or "")))
        if reading:
            target.row = [
                anchor for anchor in target.row if not self.facts["composite"] and names_in(anchor.text) and anchor.lead
            ]
        elif any(names_in(anchor.text) or self.proper & words_of(anchor.text) for anchor in target.row):
            return None
        if not reading and not repeated:
            plausible = target.role in _PICKED and (best["semantic"] or best["count"] > 2 or target.role != "button")
            if (
                not plausible
                or (asked_for and not self.facts["row"])
                or (
                    self.facts["area"]
                    and self.facts["area"] != "complementary"
                    and not self.wording.words & {"link", "menu", "tab", "page"}
                )
            ):
                return None
        index = next(
            (each for each in self.wording.positions if each in (best["index"], best["index"] - best["count"])),
            None,
        )
        if index is None:
            return None
        keeps_name = not reading and (repeated or asked_for)
        if not reading:
            target.row = []
        if not keeps_name:
            target.name = None
        target.href = target.id = target.value = target.test_id = ""  # they belong to today's item
        return Position(index=index, level=level, item=best["item"], place=None if keeps_name else best["place"])

    def _require_some_fact(self, target: Target) -> None:
        """An element with no name, or whose text is data, needs something else to be known by."""
        reading = target.name is None
        order: list[Fact] = ["testId", "field", "icon", "id", "href"]
        if reading:
            order = (
                ["testId", "id", "column", "label", "classes"]
                if target.row
                else ["testId", "id", "label", "column", "classes"]
            )
        if self.facts["composite"] and (target.row or target.role not in ("text", "clickable")):
            order = [] if target.row else ["testId", "id"]
        fact = next(
            (
                fact
                for fact in order
                if target.fact(fact) and not (fact == "label" and is_only_volatile(self.facts["label"]))
            ),
            None,
        )
        if fact is not None:
            target.required += [] if fact in target.required else [fact]
        elif (
            reading and "{" in (shape := self.template(self.facts["name"])) and not is_only_volatile(self.facts["name"])
        ):
            target.name = shape  # "Your code is {#}"
        elif not target.row:
            target.required += ["role", "classes" if target.classes and not reading else "tag"]

    def _search(self, target: Target, way: Any = "name") -> tuple[int, int]:
        query = build_query(target, self.naming.scope, way)
        answer = self.session.ask(self.surface, "search", query=query, own=self.pin, brief=True)
        return answer["count"], answer["ownIndex"]

    def _set_apart(self, target: Target) -> None:
        """Add facts until no other element of today's page could be taken for this one."""
        count, own = self._search(target)
        while own < 0 and target.row:
            target.row = self._bind(target.row[:-1], target.name or "")
            count, own = self._search(target)
        if own < 0:
            raise ToolError("This element does not show on the page, so it could not be found again.")
        if target.position and target.position.index is None:
            wanted = self.facts["series"][target.position.level]["count"]
        else:
            wanted = 1
        for change in self._refinements(target):
            if count <= wanted:
                return
            trial = target.model_copy(update=change(), deep=False)
            trial_count, trial_own = self._search(trial)
            if trial_own >= 0 and trial_count < count:
                count, own = trial_count, trial_own
                for name in Target.model_fields:
                    setattr(target, name, getattr(trial, name))
        if count > wanted == 1:
            target.twin = Twin(index=own, of=count)

    def _refinements(self, target: Target) -> Iterator[Callable[[], dict[str, Any]]]:
        """Ways to narrow the search, the most meaningful first."""
        facts = self.facts

        def require(fact: Fact, **more: Any) -> Callable[[], dict[str, Any]]:
            return lambda: {"required": [*dict.fromkeys([*target.required, fact])], **more}

        def section(kind: Any, text: str) -> Callable[[], dict[str, Any]]:
            added = Section(kind=kind, text=text, required=True)
            same = (self.template(text), text, mask_volatile(text, "", keep_small=True))
            return lambda: {
                "sections": [added if each.text in same else each for each in target.sections]
                if any(each.text in same for each in target.sections)
                else [*target.sections, added]
            }

        def anchor(piece: dict[str, Any], level: dict[str, Any], text: str | None) -> Callable[[], dict[str, Any]]:
            incidental = any(names_in(text) for text in [target.name or "", *(each.text for each in target.row)])
            added = self._anchor(piece, level, text).model_copy(update={"only_with": "?" if incidental else ""})
            return lambda: {"row": self._bind([*target.row, added], target.name or "")}

        if target.name:
            yield lambda: {"name": self.naming.restore(facts["name"])}
        for each in facts["sections"]:
            yield section(each["kind"], self.template(each["text"], keep_small=True))
        in_items = [] if target.position else [(piece, level) for piece, level, kind in self._pieces() if kind][:16]
        if not facts["area"]:
            yield from (
                anchor(piece, level, None)
                for piece, level in in_items
                if not is_only_volatile(piece["text"]) and not piece["button"] and not piece["weak"]
            )
        order: tuple[Fact, ...] = (
            "column",
            "area",
            "role",
            "testId",
            "field",
            "value",
            "type",
            "href",
            "id",
            "icon",
            "label",
        )
        yield from (require(fact) for fact in order if target.fact(fact) or fact == "area")
        yield require("spelling")
        for each in facts["sections"]:
            yield section(each["kind"], self.naming.restore(each["text"]))
        near = [
            (piece, level)
            for piece, level, kind in self._pieces()
            if not kind and level["size"] <= 3 and not target.position
        ]
        yield from (anchor(piece, level, self.naming.restore(piece["text"])) for piece, level in [*in_items, *near])
        yield from (require(fact) for fact in ("tag", "classes"))
        for fact, name in (("testId", "test_id"), ("value", "value"), ("field", "field"), ("href", "href")):
            if facts[fact]:
                yield require(fact, **{name: self.naming.restore(facts[fact])})  # type: ignore[arg-type]

    def _note_shared(self, target: Target) -> None:
        ways: tuple[Fact, ...] = ("field", "testId")
        target.shared = [way for way in ways if target.fact(way) and self._search(target, way)[0] > 1]
