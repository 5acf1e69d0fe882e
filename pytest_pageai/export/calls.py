"""The calls of `page.ai` and `page.run` in a file, and what the code around each allows."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ..recordings.keys import Site
from ..tools.base import fold_name
from ..tools.catalog import built_in
from .helpers import bound_in
from .source import Source

_KINDS = ("expect", "extract", "locate")
_SCOPES = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_ALWAYS_EVALUATED = {
    ast.Expr: "value", ast.Assign: "value", ast.AnnAssign: "value", ast.AugAssign: "value", ast.Return: "value",
    ast.Assert: "test", ast.If: "test", ast.For: "iter", ast.IfExp: "test",
}  # fmt: skip
_TRANSPARENT = (
    ast.Call, ast.keyword, ast.Attribute, ast.Subscript, ast.BinOp, ast.UnaryOp, ast.Tuple, ast.List, ast.Dict,
    ast.Starred, ast.NamedExpr, ast.Yield,
)  # fmt: skip


@dataclass(eq=False)
class FoundCall:
    source: Source
    node: ast.Call
    kind: str  # ai, expect, extract, locate or run
    receiver: ast.expr

    @cached_property
    def ancestors(self) -> list[ast.AST]:
        """Innermost first."""
        found: list[ast.AST] = [self.node]
        while parent := self.source.parents.get(found[-1]):
            found.append(parent)
        return found[1:]

    @cached_property
    def statement(self) -> ast.stmt:
        return next(each for each in self.ancestors if isinstance(each, ast.stmt))

    @cached_property
    def scopes(self) -> list[ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef]:
        return [each for each in self.ancestors if isinstance(each, _SCOPES)]

    @cached_property
    def site(self) -> Site:
        function = ".".join(each.name for each in reversed(self.scopes)) or "module"
        return Site(self.source.path.absolute(), function, self.node.end_lineno or 0, self.node.end_col_offset)

    @property
    def stands_alone(self) -> bool:
        """Whether nothing uses its value."""
        return isinstance(self.statement, ast.Expr) and self.statement.value is self.node

    def argument(self, position: int | None, name: str) -> ast.expr | None:
        if position is not None and position < len(self.node.args):
            return self.node.args[position]
        return next((each.value for each in self.node.keywords if each.arg == name), None)

    def names_in_reach(self) -> set[str]:
        """The names that a new variable must not have."""
        function = next((each for each in reversed(self.scopes) if not isinstance(each, ast.ClassDef)), None)
        body = function or self.source.tree
        return {*bound_in(body), *(each.id for each in ast.walk(body) if isinstance(each, ast.Name))}

    def obstacle(self) -> str | None:
        """Why lines of code cannot stand before the call's statement."""
        statement, source = self.statement, self.source
        if source.before(statement).strip() or source.text.startswith("elif", source.span(statement)[0]):
            return "its statement does not begin a line"
        if self.stands_alone and source.after(statement).strip()[:1] not in ("", "#"):
            return "another statement follows it on its line"
        path = [self.node, *self.ancestors[: self.ancestors.index(statement) + 1]]
        if not all(map(_always_evaluates, path[1:], path)):
            return "it is in a condition, comprehension or lambda; give it a statement of its own"
        start = source.span(self.node)[0]
        earlier = (each for each in ast.walk(statement) if isinstance(each, ast.Call) and source.span(each)[1] <= start)
        return "another call comes before it in its statement" if any(earlier) else None

    def caught_error(self) -> str | None:
        """One of our exception classes that the code around the call expects of it."""
        ours = self.source.our_names
        guards: list[ast.AST] = []
        for each in self.ancestors:
            if isinstance(each, ast.With):
                guards += [item.context_expr for item in each.items]
            elif isinstance(each, ast.Try):
                guards += [handler.type for handler in each.handlers if handler.type]
        names = (node.id for guard in guards for node in ast.walk(guard) if isinstance(node, ast.Name))
        return next((name for name in names if name == "pytest_pageai" or (name in ours and name[0].isupper())), None)

    def used_fields(self) -> set[str] | None:
        """What the test asks of the call's result. None where the result is passed on."""
        parents, parent = self.source.parents, self.ancestors[0]
        match parent:
            case ast.Expr():
                return set()
            case ast.Attribute(attr=field):
                return {field}
            case ast.Assign(targets=[ast.Name(name)]) | ast.AnnAssign(target=ast.Name(name)):
                body = self.scopes[0] if self.scopes else self.source.tree
                uses = [parents[each] for each in ast.walk(body) if _loads(each, name)]
                fields = [each.attr for each in uses if isinstance(each, ast.Attribute)]
                return set(fields) if len(fields) == len(uses) else None
        return None


def _loads(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Load)


def _always_evaluates(parent: ast.AST, child: ast.AST) -> bool:
    if isinstance(parent, ast.BoolOp):
        return parent.values[0] is child
    if isinstance(parent, ast.Compare):
        return child in (parent.left, parent.comparators[0])
    if type(parent) in _ALWAYS_EVALUATED:
        return getattr(parent, _ALWAYS_EVALUATED[type(parent)]) is child
    return isinstance(parent, _TRANSPARENT)


def _runs_a_tool(call: ast.Call, receiver: ast.expr) -> bool:
    """Many things have a `run`. Ours is known by its tool, or by the name of its page."""
    tool = call.args[0] if call.args else None
    name = getattr(receiver, "id", getattr(receiver, "attr", ""))
    if isinstance(tool, ast.Constant) and fold_name(str(tool.value)) in built_in():
        return name != "subprocess" and (len(call.args) > 1 or bool(call.keywords) or tool.value != "wait")
    return tool is not None and re.search(r"(^|_)(page|tab|popup)\d*$", name) is not None


def calls_in(source: Source) -> Iterator[FoundCall]:
    """In the order in which they end, so that a call comes after those in its arguments."""
    nodes = [each for each in ast.walk(source.tree) if isinstance(each, ast.Call)]
    for node in sorted(nodes, key=lambda node: (node.end_lineno, node.end_col_offset)):
        match node.func:
            case ast.Attribute(attr="ai", value=receiver):
                yield FoundCall(source, node, "ai", receiver)
            case ast.Attribute(attr=kind, value=ast.Attribute(attr="ai", value=receiver)) if kind in _KINDS:
                yield FoundCall(source, node, kind, receiver)
            case ast.Attribute(attr="run", value=receiver) if _runs_a_tool(node, receiver):
                yield FoundCall(source, node, "run", receiver)
