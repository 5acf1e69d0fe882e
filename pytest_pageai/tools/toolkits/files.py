"""Tools for the files under one folder."""

import base64
import functools
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path, PurePath
from typing import Annotated, Any

from pydantic import BeforeValidator
from pydantic.alias_generators import to_snake
from pydantic_core import SchemaError, SchemaValidator, core_schema

from ...errors import ToolError
from ..base import Tool, Toolkit
from ..context import ToolContext
from .folder import Folder, matches, matches_at_any_depth
from .shared import ExpectedCount, Item, Names, choose, listed, search, shorten

MAX_BYTES = 20_000_000
MAX_RESULTS = 10_000
READING = ("readText", "readBytes", "list", "info", "glob", "grep")
WRITING = ("writeText", "writeBytes", "append", "copy", "move", "delete")

FilePath = Annotated[str, BeforeValidator(lambda path: str(path) if isinstance(path, PurePath) else path)]
Binary = Annotated[
    bytes,
    BeforeValidator(lambda data: base64.b64decode(data, validate=True) if isinstance(data, str) else data),
]


@dataclass(frozen=True)
class FileInfo:
    path: str
    is_folder: bool
    size: int
    modified: datetime

    def __str__(self) -> str:
        what = "folder" if self.is_folder else f"{self.size} bytes"
        return f"{self.path}: {what}, modified {self.modified:%Y-%m-%d %H:%M:%S} UTC"


@dataclass(frozen=True)
class LineMatch:
    path: str
    line: int
    text: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.text}"


class FilesTools(Toolkit):
    """The files under `root`. `actions` names the tools (default: those that read), `globs` the files."""

    def __init__(self, root: str | os.PathLike[str], actions: Names | None = None, globs: Names | None = None) -> None:
        self._folder = Folder(root, [] if globs is None else listed(globs))
        only = f", only {', '.join(self._folder.globs)}" if globs else ""
        tools = []
        for name in choose(actions, option="actions", reading=READING, writing=WRITING):
            method = getattr(self, f"_{to_snake(name)}")
            tools.append(
                Tool(
                    _explaining_faults(method),
                    name=name,
                    description=f"{method.__doc__} Paths are relative to {self._folder.root.name}/{only}.",
                    kind="read" if name in READING else "action",
                    origin="FilesTools",
                    ours=True,
                )
            )
        super().__init__(tools)

    def _read_text(self, path: FilePath, encoding: str = "utf-8") -> str:
        """Read a text file."""
        advice = 'Name its encoding, such as encoding="utf-16" or "cp1252", or use readBytes.'
        try:
            text = self._readable(path).read_text(encoding).removeprefix("\ufeff")
        except LookupError:
            raise ToolError(f"There is no text encoding {encoding!r}.") from None
        except UnicodeError:
            raise ToolError(f"{path!r} is not {encoding} text. {advice}") from None
        if "\0" in text:
            raise ToolError(f"{path!r} is not {encoding} text. {advice}")
        return text

    def _read_bytes(self, path: FilePath) -> bytes:
        """Read a binary file."""
        return self._readable(path).read_bytes()

    def _list(self, path: FilePath = ".") -> list[str]:
        """List a folder. Subfolders end in a slash."""
        children = self._folder.children(self._folder.existing(path))
        return _bounded(self._folder.name_of(each) + "/" * each.is_dir() for each in children)

    def _info(self, path: FilePath) -> FileInfo:
        """A file's size and time of change. Fails if it is missing."""
        found = self._folder.existing(path)
        status = found.stat()
        modified = datetime.fromtimestamp(status.st_mtime, UTC)
        return FileInfo(self._folder.name_of(found), found.is_dir(), status.st_size, modified)

    def _glob(self, context: ToolContext, pattern: str, expect_count: ExpectedCount = None) -> list[str]:
        """Find files by a pattern such as **/*.csv. expectCount waits for that many."""
        _refuse_leaving(pattern)

        def find() -> list[str]:
            names = map(self._folder.name_of, self._folder.files_under(self._folder.locate(".")))
            return _bounded(name for name in names if matches(PurePath(name), pattern))

        return search(context, find, expect_count, f"files like {pattern!r}")

    def _grep(
        self,
        context: ToolContext,
        pattern: str,
        path: FilePath = ".",
        glob: str = "*",
        ignore_case: bool = False,
        expect_count: ExpectedCount = None,
    ) -> list[LineMatch]:
        """Find lines by a regular expression, in a file or folder. expectCount waits for that many."""
        _refuse_leaving(glob)
        is_match = _line_test(f"(?i){pattern}" if ignore_case else pattern)

        def find() -> list[LineMatch]:
            return _bounded(
                LineMatch(name, number, shorten(line, 2000))
                for name, text in self._texts(path, glob)
                if text and "\0" not in text
                for number, line in enumerate(text.removesuffix("\n").split("\n"), 1)
                if is_match(line)
            )

        return search(context, find, expect_count, f"lines that match {pattern!r} in {path!r}")

    def _texts(self, path: str, glob: str) -> Iterator[tuple[str, str]]:
        start = self._folder.existing(path)
        if not start.is_dir():
            yield self._folder.name_of(start), self._read_text(path)
            return
        for name in map(self._folder.name_of, self._folder.files_under(start)):
            if matches_at_any_depth(PurePath(name), glob):
                yield name, self._readable(name).read_text("utf-8-sig", errors="replace")

    def _write_text(self, path: FilePath, text: str) -> str:
        """Create or replace a text file."""
        return self._write_bytes(path, text.encode())

    def _write_bytes(self, path: FilePath, data: Binary) -> str:
        """Create or replace a binary file. Give data as base64."""
        file = self._writable(path)
        file.write_bytes(data)
        return self._folder.name_of(file)

    def _append(self, path: FilePath, text: str) -> str:
        """Add text to the end of a file."""
        file = self._writable(path)
        with file.open("ab") as stream:
            stream.write(text.encode())
        return self._folder.name_of(file)

    def _copy(self, source: FilePath, destination: FilePath, overwrite: bool = False) -> str:
        """Copy a file."""
        old, new = self._folder.file(source), self._writable(destination, overwrite)
        shutil.copyfile(old, new)
        return self._folder.name_of(new)

    def _move(self, source: FilePath, destination: FilePath, overwrite: bool = False) -> str:
        """Move or rename a file."""
        old = self._folder.file(source)
        if old.is_symlink():
            raise ToolError(f"{source!r} is a link, which could lead elsewhere once moved. Copy it instead.")
        new = self._writable(destination, overwrite)
        old.replace(new)
        return self._folder.name_of(new)

    def _delete(self, path: FilePath) -> str:
        """Delete a file or an empty folder."""
        found = self._folder.existing(path)
        if found == self._folder.root:
            raise ToolError("The root folder cannot be deleted.")
        if found.is_dir() and not found.is_symlink():
            found.rmdir()
        else:
            found.unlink()
        return self._folder.name_of(found)

    def _readable(self, path: str) -> Path:
        file = self._folder.file(path)
        if file.stat().st_size > MAX_BYTES:
            raise ToolError(f"{path!r} has {file.stat().st_size:,} bytes; the limit is {MAX_BYTES:,}.")
        return file

    def _writable(self, path: str, overwrite: bool = True) -> Path:
        file = self._folder.locate(path)
        if file.exists() and not file.is_file():
            raise ToolError(f"{path!r} is not a file. Give the whole path, with the file's name.")
        if file.exists() and not overwrite:
            raise ToolError(f"{path!r} exists already. Pass overwrite=true to replace it.")
        file.parent.mkdir(parents=True, exist_ok=True)
        return file


def _explaining_faults(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def run(**arguments: Any) -> Any:
        try:
            return method(**arguments)
        except OSError as error:
            raise ToolError(f"The file system refused: {shorten(str(error), 500)}") from None

    return run


def _bounded(results: Iterable[Item]) -> list[Item]:
    kept = list(islice(results, MAX_RESULTS + 1))
    if len(kept) > MAX_RESULTS:
        raise ToolError(f"There are more than {MAX_RESULTS:,} results. Narrow the path or the pattern.")
    return kept


def _refuse_leaving(pattern: str) -> None:
    if PurePath(pattern).anchor or ".." in PurePath(pattern).parts:
        raise ToolError(f"{pattern!r} is outside the root folder. Give a pattern relative to the root.")


def _line_test(pattern: str) -> Callable[[str], bool]:
    """pydantic's regular expressions run in linear time, so unlike with `re`, no pattern hangs a test."""
    try:
        return SchemaValidator(core_schema.str_schema(pattern=pattern)).isinstance_python
    except SchemaError as error:
        reason = str(error).splitlines()[-1].removeprefix("error: ")
        raise ToolError(f"{pattern!r} cannot be used as a regular expression: {reason}.") from None
