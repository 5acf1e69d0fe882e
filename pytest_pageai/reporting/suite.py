"""How much of a project's test suite a run has seen, which decides what pruning may conclude."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path


def _matches(path: Path, patterns: list[str]) -> bool:
    return any(fnmatch(path.as_posix(), f"*/{each}") if "/" in each else fnmatch(path.name, each) for each in patterns)


@dataclass
class Suite:
    root: Path
    python_files: list[str] = field(default_factory=lambda: ["test_*.py", "*_test.py"])
    norecursedirs: list[str] = field(default_factory=lambda: [".*"])
    # Every test that collection found, also those that were then left out, with the recording named after it.
    tests: dict[str, str] = field(default_factory=dict)
    passed: set[str] = field(default_factory=set)
    files: set[str] = field(default_factory=set)  # the test files that were collected, from the root
    unopened: set[str] = field(default_factory=set)  # files and classes whose tests are not known
    names_like_tests: list[str] = field(default_factory=lambda: ["test"])

    def is_skipped(self, folder: Path) -> bool:
        """Whether pytest would not look for tests in a folder."""
        return _matches(folder, self.norecursedirs) or any(
            (folder / mark).exists() for mark in ("pyvenv.cfg", "conda-meta")
        )

    def _files_on_disk(self) -> Iterator[str]:
        for folder, folders, names in os.walk(self.root):
            folders[:] = [name for name in folders if not self.is_skipped(Path(folder, name))]
            for path in (Path(folder, name) for name in names):
                if path.suffix == ".py" and _matches(path, self.python_files):
                    yield path.relative_to(self.root).as_posix()

    @cached_property
    def _unseen(self) -> list[str]:
        return sorted((set(self._files_on_disk()) - self.files) | self.unopened)

    @cached_property
    def gap(self) -> str:
        """One reason why some test might use a recording that this run did not, or ""."""
        if waiting := sorted(set(self.tests) - self.passed):
            return f"{waiting[0]} did not run and pass"
        return f"{self._unseen[0]} was not collected" if self._unseen else ""

    @cached_property
    def verdicts(self) -> dict[str, bool]:
        """For each recording that is named after a test: whether all cases of that test passed."""
        verdicts: dict[str, bool] = {}
        for test, recording in self.tests.items():
            verdicts[recording] = verdicts.get(recording, True) and test in self.passed
        return verdicts

    @cached_property
    def borrowed(self) -> set[str]:
        """The names that unfinished test files use. One may call another file's test, or inherit it."""
        files = {each.partition("::")[0] for each in [*self._unseen, *(set(self.tests) - self.passed)]}
        paths = (self.root / each for each in files)
        texts = (path.read_text(encoding="utf-8", errors="replace") for path in paths if path.is_file())
        return {name for text in texts for name in re.findall(r"(?<!def )(?<!class )\b\w+", text)}

    def looks_like_test(self, function: str) -> bool:
        name = function.rpartition(".")[2]
        return any(name.startswith(each) or fnmatch(name, each) for each in self.names_like_tests)
