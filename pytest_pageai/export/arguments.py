"""A call's arguments as expressions that are evaluated once, in their order."""

import ast
from collections.abc import Callable

from .quoting import Code, NoPlainEqual
from .values import Values
from .writer import Writer


def literal_items(node: ast.expr | None) -> dict[str, ast.expr] | None:
    """The items of a dict whose keys the source spells out."""
    match node:
        case None | ast.Constant(None):
            return {}
        case ast.Dict(keys, values) if all(isinstance(key, ast.Constant) for key in keys):
            return {str(getattr(key, "value", "")): value for key, value in zip(keys, values, strict=True)}
        case ast.Call(ast.Name("dict"), [], keywords) if all(each.arg for each in keywords):
            return {str(each.arg): each.value for each in keywords}
    return None


def literal_text(node: ast.expr | None, what: str) -> str:
    if not (isinstance(node, ast.Constant) and isinstance(node.value, str)):
        raise NoPlainEqual(f"its {what} is computed")
    return node.value


class Arguments:
    def __init__(self, out: Writer, values: Values, text_of: Callable[[ast.expr], str]) -> None:
        self._out, self._values, self._text_of = out, values, text_of

    def source(self, node: ast.expr) -> str:
        """As it can stand on the right of an assignment."""
        text = self._text_of(node)
        bare = isinstance(node, ast.NamedExpr | ast.Yield) or "\n" in text or "\r" in text
        return f"({text})" if bare else text

    def once(self, wish: str, node: ast.expr) -> str:
        return self._out.bind(wish, self.source(node))

    def stable(self, wish: str, node: ast.expr) -> str:
        """Like `once`, but a number, a type or a name such as `self.page` needs no variable."""
        inner = (ast.Name, ast.Attribute, ast.Constant, ast.Load)
        plain = all(isinstance(each, inner) for each in ast.walk(node))
        return self.source(node) if plain else self.once(wish, node)

    def take_values(self, keyword: str, node: ast.expr) -> None:
        values, items = self._values, literal_items(node)
        if items is None:
            values.mappings.append(self.once(keyword, node))
            values.mapping_is_memory |= isinstance(node, ast.Attribute) and node.attr == "memory"
            return
        for name, value in items.items():
            self.take_value(name, value, is_secret=keyword == "secrets")

    def take_value(self, name: str, node: ast.expr, *, is_secret: bool = False, wish: str | None = None) -> None:
        values = self._values
        is_text = is_secret or isinstance(node, ast.JoinedStr) or type(getattr(node, "value", None)) is str
        values.named[name] = Code(self.once(wish or name, node), is_text)
        if isinstance(node, ast.Constant) and not is_secret:
            values.constants.values = {**values.constants.values, name: node.value}

    def locator(self, node: ast.expr, scope: str) -> str:
        """For a selector in any of its forms."""
        if isinstance(node, ast.Constant | ast.JoinedStr):
            return f"{scope}.locator({self.source(node)})"
        if isinstance(node, ast.Dict):
            raise NoPlainEqual("its selector is a list of selectors that are tried in order")
        method = getattr(getattr(node, "func", node), "attr", "")
        if method.startswith("get_by_") or method in ("locator", "locate", "filter", "first", "last", "nth"):
            return self.source(node)
        return self._out.call("as_locator", scope, self.source(node))
