"""A recorded target as a Playwright locator."""

import re
import typing
from itertools import groupby

from playwright.sync_api import Page

from ..browser.query import COUNT, FIELDS, anchors_in_force
from ..recordings.format import Anchor, Position, Target
from ..text.templates import Placeholder, names_in, split
from .plain.places import css_text
from .quoting import Code, NoPlainEqual, Part, css_name, joined, string
from .values import Values, has_wildcard
from .writer import Writer

_ARIA_ROLES = typing.get_args(typing.get_type_hints(Page.get_by_role)["role"])
_ATTRIBUTES = {"field": "name", "value": "value", "id": "id", "type": "type", "href": "href"}
_TRANSLATED = {
    "role",
    "spelling",
    "tag",
    "testId",
    "classes",
    "area",
    "column",
    "label",
    "icon",
    "heading",
    *_ATTRIBUTES,
}
_ITEM_ROLES = {"tr": "row", "li": "listitem", "article": "article"}
_AREAS = "nav *, header *, footer *, aside *, [role=navigation] *"


class Locators:
    def __init__(self, out: Writer, values: Values) -> None:
        self._out, self._values = out, values

    def of(self, target: Target) -> str:
        out = self._out
        if target.selector is not None:
            return f"{out.scope}.locator({self._selector(target.selector)}).visible"
        if unknown := set(target.required) - _TRANSLATED:
            raise NoPlainEqual(f"an element is known by its {unknown.pop()}, which no Playwright locator can ask for")
        scope, found = self._scope(target)
        found = found or self._element(target, scope)
        found += "".join(f".filter(has={each})" for each in self._surroundings(target))
        index = target.position.index if target.position else None
        if index is not None:
            out.note("it picks by position among the matching elements, where replay counts the items of one list")
            found += {0: ".first", -1: ".last"}.get(index, f".nth({index})")
        if target.twin and target.position and index is None:
            raise NoPlainEqual("its recording counts one of several twins; record it again")
        if target.twin:
            found = out.scratch("alike", found)
            out.expect(found, "to_have_count", str(target.twin.of))
            found += f".nth({target.twin.index})"
        return found

    def document(self, target: Target) -> str:
        """The page or frame that holds a target."""
        scope = self._out.scope
        for frame in target.frames:
            scope = self._frame(frame, scope)
        return scope

    def _frame(self, frame: Target, scope: str) -> str:
        facts = [fact for fact in frame.required if fact in _ATTRIBUTES or fact == "testId"]
        if frame.name and not facts:
            return f"{self._out.call('called', scope, self._values.whole(frame.name))}.content_frame"
        found = f"{scope}.frame_locator({joined(self._css(frame, facts))})"
        return f"{found}.nth({frame.twin.index})" if frame.twin else found

    def _selector(self, template: str) -> str:
        """A value stays inside the quotes that the selector has around it."""
        parts: list[Part] = []
        for part in self._values.parts(template):
            before = "".join(each for each in parts if isinstance(each, str))
            if isinstance(part, Code) and (before.count('"') % 2 or before.count("'") % 2):
                part = Code(self._out.call("inside_quotes", part.source), is_text=True)
            parts.append(part)
        return joined(parts)

    def _scope(self, target: Target) -> tuple[str, str | None]:
        """Where to look and, if the innermost row is itself the target, that row."""
        out, scope = self._out, self.document(target)
        for section in target.sections:
            if section.kind == "dialog":
                scope = out.call("open_dialog", scope, *([self._values.whole(section.text)] if section.text else []))
        if "area" in target.required and target.area:
            scope = f"{scope}.get_by_role({string(target.area)})"
        anchors = sorted(self._anchors(target), key=lambda anchor: (-anchor.level, _box_of(anchor)))
        for (_, box), together in groupby(anchors, key=lambda anchor: (anchor.level, _box_of(anchor))):
            group = list(together)
            if _is_marked(box):
                rows = f"{scope}.get_by_role({string(_ITEM_ROLES[box])})" if box in _ITEM_ROLES else None
                rows = rows or f"{scope}.locator({string(box)})"
                scope = out.scratch("row", rows + "".join(f".filter(has={self._text_in_row(each)})" for each in group))
                if group[-1] is anchors[-1] and re.match(rf"{re.escape(target.tag)}(\.|$)|\[role={target.role}]", box):
                    return scope, None if target.name and target.named_by != "lead" else f"{scope}.visible"
            else:
                is_own = target.tag == box and not target.name and not set(target.required) - {"role", "tag"}
                if is_own and len(anchors) == 1:
                    holders = f"{scope}.locator({self._tag(target)}).filter(has={self._text_in_row(group[0])})"
                    return scope, f"{holders}.visible.last"
                scope = self._unmarked_box(target, scope, group)
        return scope, None

    def _unmarked_box(self, target: Target, scope: str, anchors: list[Anchor]) -> str:
        out = self._out
        # These stand right before the element, which ties them together better than a box would.
        tied = [each.text for each in target.sections if each.required and each.kind == "section"]
        tied += [target.label] if "label" in target.required else []
        for anchor in anchors:
            if anchor.text in tied:
                continue
            out.note(
                f"the row of {anchor.text!r} has no tag or class of its own, so the code takes the smallest box around"
                " the text and the element; if that row lost the element, it could take another row's"
            )
            box = out.call("box_around", scope, self._element(target, out.page), self._anchor_text(anchor))
            scope = out.scratch("row", box)
        return scope

    def _anchors(self, target: Target) -> list[Anchor]:
        if not any(anchor.only_with for anchor in target.row):
            return target.row
        constants = self._values.constants
        if all(constants.knows(name) for anchor in target.row for name in names_in(anchor.text)):
            anchors = anchors_in_force(target, constants)
            exact = {name for each in anchors if each.only_with for name in names_in(each.text)}
            return [each for each in anchors if "{*}" not in each.text or not set(names_in(each.text)) <= exact]
        dropped = next(anchor for anchor in target.row if anchor.only_with)
        self._out.note(f"with the recorded values, replay also insists on {dropped.text!r} in the row")
        return [anchor for anchor in target.row if not anchor.only_with]

    def _anchor_text(self, anchor: Anchor) -> str:
        if anchor.text.startswith("{*}") and anchor.text.endswith("{*}") and len(anchor.text) > 6:
            return self._out.call("phrase", *self._values.arguments(anchor.text[3:-3]))
        return self._values.whole(anchor.text)

    def _text_in_row(self, anchor: Anchor) -> str:
        out = self._out
        place = out.call("cells_under", out.page, self._values.text(anchor.column)) if anchor.column else out.page
        return out.call("exact_text", place, self._anchor_text(anchor))

    def _element(self, target: Target, scope: str) -> str:
        out, position = self._out, target.position
        facts: list[str] = [fact for fact in target.required if fact in (*_ATTRIBUTES, "testId", "classes", "tag")]
        if position and position.place is not None:
            return self._in_series(target, position, scope, facts)
        if position:
            scope = f"{scope}.locator({string(_item_css(position))})"
        if "column" in target.required:
            scope = out.call("cells_under", scope, self._values.text(target.column))
            if target.tag in ("td", "th") or target.role == "cell":
                return f"{scope}.filter(has={self._own_text(target)})" if target.name else f"{scope}.visible"
        if target.role == "file":
            return self._file_field(target, scope, facts)
        if "area" in target.required and not target.area:
            facts.append("area")
        if facts == ["testId"] and not target.name:
            return f"{scope}.get_by_test_id({self._values.whole(target.test_id)}).visible"
        if not target.name or target.named_by == "beside":
            by_role = _has_role(target) and not facts and target.role not in ("form", "group", "region")
            if by_role:
                return f"{scope}.get_by_role({string(target.role)})"
            return f"{scope}.locator({joined(self._css(target, facts))}).visible"
        found = self._by_name(target, scope)
        if facts == ["testId"]:
            return f"{found}.and_({out.page}.get_by_test_id({self._values.whole(target.test_id)}))"
        return f"{found}.and_({out.page}.locator({joined(self._css(target, facts))}))" if facts else found

    def _name(self, target: Target) -> str:
        name = target.name or ""
        if name.endswith(COUNT):
            return self._out.call("like", *self._values.arguments(name.removesuffix(COUNT)), self._out.use("BADGE"))
        return self._values.whole(name)

    def _own_text(self, target: Target) -> str:
        return self._out.call("exact_text", self._out.page, self._name(target))

    def _by_name(self, target: Target, scope: str) -> str:
        name = self._name(target)
        exact = "" if has_wildcard(target.name or "") else ", exact=True"
        if target.named_by == "lead":
            kind = f"get_by_role({string(target.role)})" if _has_role(target) else f"locator({self._tag(target)})"
            innermost = "" if _has_role(target) else ".visible"
            return f"{scope}.{kind}.filter(has={self._own_text(target)}){innermost}"
        if _has_role(target):
            return f"{scope}.get_by_role({string(target.role)}, name={name}{exact})"
        if target.role in FIELDS:
            return f"{scope}.get_by_label({name}{exact}).visible"
        if target.role in ("clickable", "canvas"):
            return f"{self._out.call('called', scope, name)}.visible"
        return f"{scope}.get_by_text({name}{exact}).visible"

    def _tag(self, target: Target) -> str:
        return string(css_name(target.tag) or "*")

    def _file_field(self, target: Target, scope: str, facts: list[str]) -> str:
        """It is often hidden, and so has no role."""
        facts = facts or [fact for fact in ("field", "id") if target.fact(fact) and fact not in target.shared][:1]
        if target.name and not facts and not target.named_by:
            return f"{scope}.get_by_label({self._values.whole(target.name)}, exact=True)"
        return f"{scope}.locator({joined(self._css(target, [*dict.fromkeys(['type', *facts])]))})"

    def _in_series(self, target: Target, position: Position, scope: str, facts: list[str]) -> str:
        path = [_item_css(position)]
        if not _is_marked(path[0]) and not facts:
            raise NoPlainEqual("it picks from a list whose items have no tag or class of their own")
        for part in filter(None, (position.place or "").split(">")):
            tag, _, index = part.partition(":")
            in_column = tag in ("td", "th") and "column" in target.required
            path.append(css_name(tag) + ("" if in_column else f":nth-of-type({int(index or 0) + 1})"))
        facts += ["area"] if "area" in target.required and not target.area else []
        found = f"{scope}.locator({joined([' > '.join(path), *self._css(target, facts)[1:]])})"
        if "column" in target.required:
            cells = self._out.call("cells_under", scope, self._values.text(target.column))
            found += f".and_({cells if target.tag in ('td', 'th') else cells + '.locator(' + string('*') + ')'})"
        if target.name:
            found += f".filter(has={self._own_text(target)})"
        return f"{found}.visible"

    def _css(self, target: Target, facts: typing.Sequence[str]) -> list[Part]:
        parts: list[Part] = [css_name(target.tag) or "*"]
        for fact in facts:
            if fact == "classes":
                parts += [f".{css_name(name)}" for name in target.classes.split()]
            elif fact == "area":
                parts.append(f":not({_AREAS})")
            elif fact != "tag":
                name = "src" if (fact, target.role) == ("href", "iframe") else _ATTRIBUTES.get(fact, "data-testid")
                on_any_host = "{*}" if fact == "href" else ""
                parts += self._attribute(name, on_any_host + target.fact(fact))
        return parts

    def _attribute(self, name: str, template: str) -> list[Part]:
        """CSS has no wildcard, so each stretch between wildcards is asked for by itself."""
        stretches: list[list[Part]] = [[]]
        for part in split(template):
            if isinstance(part, Placeholder) and part.name in "#*":
                stretches.append([])
            else:
                stretches[-1].append(part if isinstance(part, str) else self._values.lookup(part.name))
        parts: list[Part] = []
        for index, stretch in enumerate(stretches):
            operator = "" if len(stretches) == 1 else "^" if index == 0 else "$" if index == len(stretches) - 1 else "*"
            texts = [each for each in stretch if isinstance(each, str)]
            if len(texts) < len(stretch):
                parts += [f"[{name}{operator}=", Code(self._out.call("css_text", joined(stretch)), True), "]"]
            elif texts:
                parts.append(f"[{name}{operator}={css_text(''.join(texts))}]")
        return parts

    def _surroundings(self, target: Target) -> list[str]:
        out, values = self._out, self._values
        in_row = {anchor.text for anchor in target.row if _is_marked(anchor.box) and not anchor.only_with}
        found = [
            out.call("title_above", out.page, values.whole(section.text))
            for section in target.sections
            if section.required and section.kind != "dialog" and section.text and section.text not in in_row
        ]
        if "heading" in target.required and target.heading:
            found.append(out.call("title_above", out.page, values.whole(target.heading)))
        if "label" in target.required and target.label:
            found.append(out.call("text_before", out.page, values.text(target.label)))
        if target.name and target.named_by == "beside" and target.role != "file":
            side = "text_after" if target.role in ("checkbox", "radio", "switch") else "text_before"
            found.append(out.call(side, out.page, values.text(target.name)))
        if "icon" in target.required and target.icon:
            clues = [target.icon] if re.match(r"[Mm][\d .-]", target.icon) else target.icon.split()
            found += [out.call("icon", out.page, values.text(clue)) for clue in clues]
        return list(dict.fromkeys(found))


def _has_role(target: Target) -> bool:
    """Whether Playwright gives the element the role that the recording does."""
    editable = target.role == "textbox" and target.tag not in ("input", "textarea")
    other_cell = target.role == "cell" and target.tag != "td"
    nameless = bool(target.name) and target.role in ("listitem", "paragraph", "alert", "status", "article")
    return target.role in _ARIA_ROLES and not (editable or other_cell or nameless or target.tag == "summary")


def _is_marked(box: str) -> bool:
    """Whether this CSS names rows, and not just any box of the page."""
    return box in _ITEM_ROLES or not re.fullmatch(r"[\w-]*", box)


def _box_of(anchor: Anchor) -> str:
    return "tr" if anchor.column and not anchor.box else anchor.box


def _item_css(position: Position) -> str:
    item = position.box or css_name(position.item)
    return "tbody > tr:has(> td)" if item == "tr" else item
