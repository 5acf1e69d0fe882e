"""Which recording belongs to a call: one file for each function, with no line numbers in it."""

import ast
import linecache
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from types import FrameType

from .format import CallKey, digest
from .stores import FOLDER

_RESERVED = re.compile(r"con|prn|aux|nul|(com|lpt)\d")
_LONGEST_NAME = 60


@dataclass(frozen=True)
class Site:
    """The place in the user's code that made a call."""

    path: Path
    function: str
    line: int
    column: int | None

    @classmethod
    def of(cls, frame: FrameType) -> "Site":
        code = frame.f_code
        function = ".".join(part for part in code.co_qualname.split(".") if not part.startswith("<")) or "module"
        positions = (each for index, each in enumerate(code.co_positions()) if index == frame.f_lasti // 2)
        _, end_line, _, end_column = next(positions, (None, None, None, None))
        return cls(Path(code.co_filename).absolute(), function, end_line or frame.f_lineno, end_column)

    @property
    def rank(self) -> int:
        """How many calls with the same words come before this one in its function."""
        return _outline(self.path).ranks.get((self.line, self.column), 0)

    def folder(self, root: Path) -> str:
        installed = "site-packages" in self.path.parts or not self.path.is_file()
        beside = "." if installed else Path(os.path.relpath(self.path.parent, root)).as_posix()
        return f"{beside}/{FOLDER}/{file_name(self.path.stem)}/".removeprefix("./")

    def key(self, root: Path) -> str:
        return f"{self.folder(root)}{file_name(self.function)}.json"


def file_name(name: str) -> str:
    """A name that every file system takes, and that differs from all others in more than case."""
    safe = re.sub(r"[^a-z0-9_.]+", "_", name.lower())[:_LONGEST_NAME].strip(".")
    if safe == name and not _RESERVED.fullmatch(safe.partition(".")[0]):
        return safe
    return f"{safe.replace('.', '-')}-{digest(name, 6)}"


@dataclass(frozen=True)
class Outline:
    file_names: frozenset[str]  # of the recordings that its functions would have
    ranks: dict[tuple[int | None, int | None], int]


@lru_cache(maxsize=64)
def _outline(path: Path) -> Outline:
    try:
        tree = ast.parse("".join(linecache.getlines(str(path))))
    except SyntaxError:
        tree = ast.Module([], [])
    names: set[str] = set()
    ranks: dict[tuple[int | None, int | None], int] = {}
    for function, calls in functions_in(tree, ""):
        names.add(f"{file_name(function)}.json")
        seen: dict[tuple[str, object], int] = {}
        for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
            words = (call.func.attr if isinstance(call.func, ast.Attribute) else "", _source_of(call.args[0]))
            seen[words] = ranks[call.end_lineno, call.end_col_offset] = seen.get(words, -1) + 1
    return Outline(frozenset(names), ranks)


def _source_of(node: ast.expr) -> object:
    return node.value if isinstance(node, ast.Constant) else id(node)


def functions_in(scope: ast.AST, name: str) -> Iterator[tuple[str, list[ast.Call]]]:
    calls, waiting = [], list(ast.iter_child_nodes(scope))
    for node in waiting:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield from functions_in(node, f"{name}.{node.name}".lstrip("."))
            continue
        if isinstance(node, ast.Call) and node.args:
            calls.append(node)
        waiting += ast.iter_child_nodes(node)
    yield name or "module", calls


def is_orphan(key: str, root: Path) -> bool:
    """Whether the function that a recording is named after no longer exists."""
    path = root / key
    modules = [each for each in path.parents[2].glob("*.py") if file_name(each.stem) == path.parent.name]
    return not any(path.name in _outline(module.absolute()).file_names for module in modules)


def hidden_in(key: CallKey, instruction: str) -> list[str] | None:
    """The words that stand where the key has its hidden ones, or None where this is another instruction."""
    if not key.hidden:
        return [] if key.instruction == instruction else None
    pattern, seen = "", set()
    for index, part in enumerate(re.split(r"\{hidden(\d+)\}", key.instruction)):
        if index % 2 == 0 or not 1 <= int(part) <= len(key.hidden):
            pattern += re.escape(part if index % 2 == 0 else f"{{hidden{part}}}")
        elif part in seen:
            pattern += f"(?P=h{part})"
        else:
            seen.add(part)
            pattern += rf"(?P<h{part}>\S+(?:\s+\S+){{{max(0, key.hidden[int(part) - 1] - 1)}}})"
    match = re.fullmatch(pattern, instruction)
    return match and [match.groupdict().get(f"h{number}", "") for number in range(1, len(key.hidden) + 1)]


def same_call(stored: CallKey, wanted: CallKey) -> bool:
    """`wanted` has the instruction as it was given."""
    alike = (stored.kind, stored.occurrence, stored.shape) == (wanted.kind, wanted.occurrence, wanted.shape)
    return alike and hidden_in(stored, wanted.instruction) is not None
