"""Tools that exist only while a test runs, because it passes them in `tools=`. They are looked for in the source."""

import ast
import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from ...tools.base import fold_name

_TOOLKITS = {
    "FilesTools": "readText readBytes list info glob grep writeText writeBytes append copy move delete",
    "TablesTools": "select insert update delete runSql",
    "ConnectorsTools": "call",
    "MailboxTools": "waitForEmail",
    "ShellTools": "runCommand",
}
_FUNCTION = ast.FunctionDef | ast.AsyncFunctionDef


class UndeclaredTools:
    def __init__(self, root: Path) -> None:
        self._root = root

    def _nodes(self) -> Iterator[ast.AST]:
        for folder, folders, files in os.walk(self._root):
            folders[:] = [name for name in folders if not re.fullmatch(r"\..*|node_modules|site-packages", name)]
            for path in (Path(folder, name) for name in files if name.endswith(".py")):
                try:
                    yield from ast.walk(ast.parse(path.read_bytes()))
                except (OSError, SyntaxError, ValueError):
                    continue  # no test can import it either

    @cached_property
    def _signatures(self) -> dict[str, list[ast.arguments | None]]:
        """By folded name. None stands for parameters that the source does not show."""
        found: dict[str, list[ast.arguments | None]] = {}
        for node in self._nodes():
            if isinstance(node, _FUNCTION):
                found.setdefault(fold_name(node.name), []).append(node.args)
            elif isinstance(node, ast.ImportFrom):
                for alias in node.names:
                    found.setdefault(fold_name(alias.name), [])
            elif isinstance(node, ast.Call):
                for name in _names_made_by(node):
                    found.setdefault(fold_name(name), []).append(None)
        return found

    def has(self, name: str) -> bool:
        return fold_name(name) in self._signatures

    def parameter_faults(self, name: str, given: Sequence[str]) -> Iterator[str]:
        signatures = self._signatures[fold_name(name)]
        if signatures and not any(each is None or _fits(each, set(map(fold_name, given))) for each in signatures):
            yield f"no function called {name!r} takes the recorded parameters ({', '.join(given) or 'none'})."


def _names_made_by(call: ast.Call) -> list[str]:
    callee = getattr(call.func, "id", getattr(call.func, "attr", ""))
    if callee in ("tool", "Tool"):
        named = (each.value for each in call.keywords if each.arg == "name")
        return [str(each.value) for each in named if isinstance(each, ast.Constant)]
    return _TOOLKITS.get(callee, "").split()


def _fits(signature: ast.arguments, given: set[str]) -> bool:
    required = signature.args[: len(signature.args) - len(signature.defaults)]
    required += [each for each, default in zip(signature.kwonlyargs, signature.kw_defaults, strict=True) if not default]
    taken = {fold_name(each.arg) for each in [*signature.args, *signature.kwonlyargs]}
    return {fold_name(each.arg) for each in required} - {"self", "cls", "page"} <= given <= taken
