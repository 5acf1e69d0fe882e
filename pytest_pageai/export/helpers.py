"""The imports and helper functions that exported code uses, as source for the exported file."""

import ast
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec, resolve_name
from pathlib import Path

_MODULES = ("texts", "places", "effects", "data")
_IMPORTS = {
    "ChainMap": "collections",
    "SimpleNamespace": "types",
    "TypeAdapter": "pydantic",
    "quote": "urllib.parse",
}


@dataclass(frozen=True)
class Import:
    module: str  # "" for `import name`


@dataclass(frozen=True)
class Definition:
    source: str
    uses: frozenset[str]


def _read_module(module: str, known: dict[str, Import | Definition], done: set[str]) -> None:
    spec = find_spec(module)
    assert spec and spec.origin
    done.add(module)
    text = Path(spec.origin).read_text(encoding="utf-8")
    lines = text.splitlines()
    for node in ast.parse(text).body:
        if isinstance(node, ast.ImportFrom) and node.level:
            other = resolve_name("." * node.level + (node.module or ""), spec.parent)
            if other not in done:
                _read_module(other, known, done)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            known |= {alias.name: Import(getattr(node, "module", "")) for alias in node.names}
        elif name := _defined_by(node):
            first = min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])
            while lines[first - 2].startswith("#"):
                first -= 1
            source, earlier = "\n".join(lines[first - 1 : node.end_lineno]), known.get(name)
            if isinstance(earlier, Definition):
                assert isinstance(node, ast.AugAssign), f"two helpers are called {name}"
                source = f"{earlier.source}\n{source}"
            names = [each for each in ast.walk(ast.parse(source)) if isinstance(each, ast.Name)]
            known[name] = Definition(source, frozenset(each.id for each in names) - _locals_of(node))


def _locals_of(node: ast.stmt) -> set[str]:
    stored = {each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
    return stored | {each.arg for each in ast.walk(node) if isinstance(each, ast.arg)}


def _defined_by(node: ast.stmt) -> str | None:
    match node:
        case ast.FunctionDef(name=name) | ast.Assign(targets=[ast.Name(name)]) | ast.AugAssign(target=ast.Name(name)):
            return name
    return None


@cache
def available() -> dict[str, Import | Definition]:
    """By name, each after those that it needs when it is defined."""
    known: dict[str, Import | Definition] = {name: Import(module) for name, module in _IMPORTS.items()}
    done: set[str] = set()
    for module in (f"{__package__}.plain.{name}" for name in _MODULES):
        if module not in done:
            _read_module(module, known, done)
    return known


def bound_in(tree: ast.AST) -> list[str]:
    """Every name that some code gives a meaning, once for each time that it does."""
    names = []
    for node in ast.walk(tree):
        match node:
            case ast.Name(id=name, ctx=ast.Store() | ast.Del()) | ast.arg(arg=name):
                names.append(name)
            case ast.alias():
                names.append((node.asname or node.name).partition(".")[0])
            case _ if isinstance(own := getattr(node, "name", None), str):
                names.append(own)
    return names


class Helpers:
    """What one file calls them. Where it uses a name for something else, the helper gets another."""

    def __init__(self, tree: ast.Module, imports_end: int) -> None:
        self._bound = set(bound_in(tree))
        self._present: set[str] = set()
        local = {name for node in tree.body if not _is_import(node) for name in bound_in(node)}
        definitions = {ast.dump(node) for node in tree.body}
        for name, helper in available().items():
            if isinstance(helper, Import):
                there = name not in local and any(_imports(node, name, helper) for node in tree.body[:imports_end])
            else:
                # An earlier export put it there.
                there = ast.dump(ast.parse(helper.source).body[0]) in definitions
            if there:
                self._present.add(name)

    def name_of(self, name: str) -> str:
        if name in self._present or name == "ai_page":
            return name
        while name in self._bound:
            name += "_"
        return name

    def source_for(self, needs: Iterable[str]) -> tuple[list[str], list[str]]:
        """The import lines and the definitions that the file lacks."""
        known, wanted = available(), set[str]()
        waiting = list(needs)
        while waiting:
            if (name := waiting.pop()) in known and name not in wanted | self._present:
                wanted.add(name)
                waiting += getattr(known[name], "uses", ())
        modules: dict[str, list[str]] = {}
        definitions = []
        for name, helper in known.items():
            if name in wanted and isinstance(helper, Import):
                alias = "" if self.name_of(name) == name else f" as {self.name_of(name)}"
                modules.setdefault(helper.module, []).append(name + alias)
            elif name in wanted and isinstance(helper, Definition):
                definitions.append(self._renamed(name, helper))
        lines = [f"import {name}" for name in sorted(modules.pop("", []))]
        lines += [f"from {module} import {', '.join(sorted(names))}" for module, names in sorted(modules.items())]
        lines.sort(key=lambda line: line.split()[1].partition(".")[0] not in sys.stdlib_module_names)
        return lines, definitions

    def _renamed(self, name: str, helper: Definition) -> str:
        names = {each: self.name_of(each) for each in {name, *helper.uses} if each in available()}
        source = helper.source
        if any(names[each] != each for each in names if each != name):
            # Positions inside f-strings are unreliable before Python 3.12, so such a helper is laid out afresh.
            tree = ast.parse(source)
            for node in ast.walk(tree):
                if isinstance(node, ast.Name):
                    node.id = names.get(node.id, node.id)
            source = ast.unparse(tree)
        return re.sub(rf"^(def )?{name}\b", rf"\g<1>{names[name]}", source, flags=re.MULTILINE)


def _is_import(node: ast.stmt) -> bool:
    return isinstance(node, ast.Import | ast.ImportFrom)


def _imports(node: ast.stmt, name: str, wanted: Import) -> bool:
    return (
        isinstance(node, ast.Import | ast.ImportFrom)
        and getattr(node, "module", "") == wanted.module
        and any(alias.name == name and not alias.asname for alias in node.names)
    )
