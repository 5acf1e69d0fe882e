"""A recorded reader as an expression for today's data."""

import re

from ..recordings.format import Reader, Spot
from .locators import Locators
from .quoting import NoPlainEqual, css_name, string
from .values import Values
from .writer import Writer


class DataReader:
    def __init__(self, out: Writer, values: Values, locators: Locators) -> None:
        self._out, self._values, self._locators = out, values, locators

    def read(self, reader: Reader, schema: str, wish: str = "data") -> str:
        out = self._out
        if reader.target and reader.item and reader.item.fields:
            items, item, data = self._found(reader, wish), out.variable("item"), out.bind(wish, "[]")
            with out.block(f"for {item} in {items}.all():"):
                with out.block(f"{data}.append({{"):
                    for name, field in reader.item.fields.items():
                        out.add(f"{string(name)}: {self._expression(field, item, name)},")
                out.add("})")
        else:
            data = out.bind(wish, self._expression(reader, None, wish))
        return f"{self._out.call('TypeAdapter', schema)}.validate_python({data})"

    def _found(self, reader: Reader, wish: str) -> str:
        assert reader.target is not None
        out, locator = self._out, self._locators.of(reader.target)
        if reader.item is None:
            out.expect(element := out.bind(f"{wish} element", locator), "to_be_visible")
            return element
        out.expect(f"{(items := out.bind('items', locator))}.first", "to_be_visible")
        return items

    def _expression(self, reader: Reader, item: str | None, wish: str) -> str:
        """`item` is the variable for the item of a list that the reader starts from."""
        out = self._out
        if reader.fields is not None:
            fields = [f"{string(name)}: {self._expression(each, item, name)}" for name, each in reader.fields.items()]
            return "{" + ", ".join(fields) + "}"
        if item is not None:
            found = self._at(reader.spot or Spot(), item)
        elif reader.target is None:
            return self._converted(reader, self._values.text(reader.memory or ""))
        else:
            found = self._found(reader, wish)
        if reader.item is not None:
            each = out.variable("item")
            return f"[{self._expression(reader.item, each, wish)} for {each} in {found}.all()]"
        attribute = [string(reader.attribute)] if reader.attribute else []
        return self._converted(reader, out.call("value_of", found, *attribute))

    def _converted(self, reader: Reader, text: str) -> str:
        out = self._out
        if reader.pattern is not None:
            text = out.call("found_in", text, string(reader.pattern))
            if reader.type == "boolean":
                return f"{text} is not None"
        if reader.type == "number":
            return out.call("as_number", out.page, text)
        return text if reader.type == "text" else out.call(f"as_{reader.type}", text)

    def _at(self, spot: Spot, item: str) -> str:
        out = self._out
        holder = out.call("cells_under", item, string(spot.column)) if spot.column else item
        if spot.place:
            return f"{holder}.locator({string(' > '.join([':scope', *map(_step_down, spot.place.split('>'))]))})"
        if spot.test_id:
            parts = [out.use("NUMBER") if each == "#" else string(each) for each in re.findall("#|[^#]+", spot.test_id)]
            wanted = out.call("like", *parts) if "#" in spot.test_id else string(spot.test_id)
            return f"{holder}.get_by_test_id({wanted}).visible"
        if spot.label:
            label = out.call("text_before", out.page, string(spot.label))
            return f'{holder}.locator("*").filter(has={label}).first'
        return f"{holder}.locator({string('.' + css_name(spot.classes))}).visible" if spot.classes else holder


def _step_down(part: str) -> str:
    """One part of a path such as "div:0/1>span:1/3", which counts an element's like siblings from both ends."""
    match = re.fullmatch(r"(.*):(\d+|\*)(?:/(\d+))?", part)
    if match is None:
        raise NoPlainEqual(f"the place {part!r} cannot be read")
    tag, index, count = css_name(match[1]), match[2], match[3]
    if index == "*":
        return tag
    if count == "1":
        return f"{tag}:only-of-type"
    return f"{tag}:nth-of-type({int(index) + 1})" + (f":nth-last-of-type({int(count) - int(index)})" if count else "")
