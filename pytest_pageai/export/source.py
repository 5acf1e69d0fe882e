"""A Python file, changed in some places and byte for byte the same in all others."""

import ast
import io
import re
import tokenize
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from ..errors import PageAIError

Located = ast.expr | ast.stmt


@dataclass(frozen=True)
class Edit:
    start: int
    end: int
    text: str


class Source:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self.original = path.read_bytes()
            self._encoding = tokenize.detect_encoding(io.BytesIO(self.original).readline)[0]
            self.text = self.original.decode(self._encoding)
            self.tree = ast.parse(self.text)
        except OSError as error:
            raise PageAIError(f"{path} cannot be read: {error.strerror}.") from None
        except (SyntaxError, ValueError, RecursionError) as error:
            raise PageAIError(f"{path} is not valid Python: {error}") from None
        self._lines = io.StringIO(self.text, newline="").readlines()
        self._starts = [0, *accumulate(map(len, self._lines))]
        first_end = re.search(r"\r\n?|\n", self.text)
        self.newline = first_end[0] if first_end else "\n"
        self.parents = {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}

    def _offset(self, line: int, column: int) -> int:
        """`ast` counts columns in bytes of UTF-8."""
        return self._starts[line - 1] + len(self._lines[line - 1].encode()[:column].decode())

    def span(self, node: Located) -> tuple[int, int]:
        assert node.end_lineno is not None and node.end_col_offset is not None
        return self._offset(node.lineno, node.col_offset), self._offset(node.end_lineno, node.end_col_offset)

    def line_start(self, line: int) -> int:
        return self._starts[line - 1]

    def before(self, node: Located) -> str:
        """What stands before a node on its first line."""
        return self.text[self.line_start(node.lineno) : self.span(node)[0]]

    def after(self, node: Located) -> str:
        """What stands after a node on its last line."""
        return self.text[self.span(node)[1] : self._starts[node.end_lineno or 0]]

    @cached_property
    def _comments(self) -> dict[int, str]:
        tokens = tokenize.generate_tokens(io.StringIO(self.text, newline=None).readline)
        return {token.start[0]: token.string for token in tokens if token.type == tokenize.COMMENT}

    def comments_in(self, node: Located) -> list[str]:
        return [self._comments[line] for line in range(node.lineno, node.end_lineno or 0) if line in self._comments]

    @cached_property
    def our_names(self) -> set[str]:
        """What it imports from this package."""
        return {
            alias.asname or alias.name
            for node in ast.walk(self.tree)
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("pytest_pageai")
            for alias in node.names
        }

    @cached_property
    def attributes(self) -> set[str]:
        return {each.attr for each in ast.walk(self.tree) if isinstance(each, ast.Attribute)}

    @cached_property
    def imports_end(self) -> int:
        """How many statements the docstring and the imports at the top are."""
        body = self.tree.body
        first = 0 if ast.get_docstring(self.tree) is None else 1
        others = (at for at in range(first, len(body)) if not isinstance(body[at], ast.Import | ast.ImportFrom))
        return next(others, len(body))

    def edited(self, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> str:
        """The text of a span. An edit inside another is part of that one's text already."""
        end = len(self.text) if end is None else end
        pieces = []
        for edit in sorted(edits, key=lambda edit: (edit.start, edit.end > edit.start, -edit.end)):
            if edit.start >= start and edit.end <= end:
                pieces += [self.text[start : edit.start], edit.text]
                start = edit.end
        return "".join([*pieces, self.text[start:end]])

    def encoded(self, text: str) -> bytes:
        # What the file's encoding lacks can only be in a string or a comment of ours.
        return text.encode(self._encoding, "backslashreplace")
