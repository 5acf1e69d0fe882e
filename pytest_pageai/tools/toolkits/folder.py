"""Which files are within reach: those under a root that match some patterns."""

import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePath, PurePosixPath

from ...errors import ToolError


def matches(path: PurePath, pattern: str) -> bool:
    """Match a relative path in any letter case. `*` stays within a name and `**` spans folders."""
    names = [name.casefold() for name in path.parts]
    reached = {0}  # how many names the pattern so far can have used up
    for part in PurePosixPath(pattern.casefold()).parts:
        if part != "**":
            reached = {used + 1 for used in reached if used < len(names) and fnmatchcase(names[used], part)}
        elif reached:
            reached = set(range(min(reached), len(names) + 1))
    return len(names) in reached


def matches_at_any_depth(path: PurePath, pattern: str) -> bool:
    """As in .gitignore, a pattern with no slash is for a file's name, in whichever folder."""
    return matches(path, pattern if "/" in pattern else f"**/{pattern}")


class Folder:
    def __init__(self, root: str | os.PathLike[str], globs: Sequence[str]) -> None:
        self.root = Path(os.path.realpath(Path(root).expanduser()))
        self.globs = globs

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def locate(self, given: str) -> Path:
        """The place inside the root that a path names. If it is a link, its target is inside too."""
        if not self.root.is_dir():
            raise ToolError(f"The root of these files, {self.root}, is not a folder.")
        if "\0" in given:
            raise ToolError(f"{given!r} is not a path.")
        joined = self.root / given
        target = Path(os.path.realpath(joined))
        place = target if joined.name == ".." else Path(os.path.realpath(joined.parent)) / joined.name
        if not (place.is_relative_to(self.root) and target.is_relative_to(self.root)):
            raise ToolError(f"{given!r} is outside the root folder. Give a path relative to the root.")
        if not self._reachable(place):
            raise ToolError(f"{given!r} is out of scope: only {', '.join(self.globs)} can be used.")
        return place

    def file(self, given: str) -> Path:
        """An existing regular file: a pipe or a device could block for ever."""
        path = self.locate(given)
        if not path.is_file():
            raise ToolError(f"{given!r} is not a file." if path.exists() else self._missing(given, path))
        return path

    def existing(self, given: str) -> Path:
        path = self.locate(given)
        if not path.exists():
            raise ToolError(self._missing(given, path))
        return path

    def children(self, folder: Path) -> list[Path]:
        return sorted(path for path in folder.iterdir() if self._reachable(path))

    def files_under(self, folder: Path) -> Iterator[Path]:
        """Links to folders are not entered: they can loop, and what they lead to is found anyway."""
        pending = self.children(folder)[::-1]
        while pending:
            path = pending.pop()
            if path.is_file():
                yield path
            elif path.is_dir() and not path.is_symlink():
                pending += self.children(path)[::-1]

    def _reachable(self, place: Path) -> bool:
        target = Path(os.path.realpath(place)) if place.is_symlink() else place
        if not target.is_relative_to(self.root):
            return False
        if not self.globs or target.is_dir():
            return True
        return all(
            any(matches_at_any_depth(path.relative_to(self.root), pattern) for pattern in self.globs)
            for path in {place, target}
        )

    def _missing(self, given: str, path: Path) -> str:
        beside = [each.name for each in self.children(path.parent)] if path.parent.is_dir() else []
        return f"There is no file {given!r}." + (f" Its folder has: {', '.join(beside[:20])}." if beside else "")
