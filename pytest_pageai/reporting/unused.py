"""Which recorded flows no test can be using. Where there is doubt, a flow stays."""

import ast
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PurePosixPath

from ..errors import RecordingError
from ..recordings.format import Entry, Recording, digest
from ..recordings.keys import file_name, functions_in, hidden_in
from ..recordings.library import Library
from ..recordings.stores import FOLDER
from .suite import Suite

_OUR_METHODS = ("ai", "expect", "extract", "locate", "run")


@dataclass
class _Source:
    """What a function says today."""

    words: list[str] = field(default_factory=list)  # the texts that it gives to calls
    builds_words: bool = False  # it makes a call of ours with words that only running it would tell

    def mentions(self, entry: Entry) -> int:
        return sum(hidden_in(entry, each) is not None for each in self.words)


def _source_of(calls: list[ast.Call]) -> _Source:
    source = _Source()
    for call in calls:
        first, callee = call.args[0], call.func
        ours = callee.attr in _OUR_METHODS if isinstance(callee, ast.Attribute) else getattr(callee, "id", "") == "ai"
        if isinstance(first, ast.Constant) and isinstance(first.value, str):
            source.words.append(first.value)
            source.builds_words |= (
                ours and first.value.lower().startswith(("assert", "analyze")) and " " not in first.value
            )
        else:
            source.builds_words |= ours
    return source


def _sources_beside(root: Path, home: str) -> dict[str, _Source] | None:
    """The functions of the folder that holds `home`, by their recordings. None where a module cannot be read."""
    sources: dict[str, _Source] = {}
    for module in (root / home).parent.glob("*.py"):
        try:
            tree = ast.parse(module.read_bytes())
        except (SyntaxError, ValueError, OSError):
            return None
        for function, calls in functions_in(tree, ""):
            found = _source_of(calls)
            source = sources.setdefault(f"{home}/{file_name(module.stem)}/{file_name(function)}.json", _Source())
            source.words += found.words
            source.builds_words |= found.builds_words
    return sources


@dataclass
class Unused:
    file: str
    before: Recording
    left: list[Entry] = field(default_factory=list)
    what: list[str] = field(default_factory=list)  # what goes, in words


class Judge:
    def __init__(self, library: Library, suite: Suite, used: dict[str, set[str]]) -> None:
        self._library, self._suite, self._used = library, suite, used
        self._sources = cache(lambda home: _sources_beside(suite.root, home))
        self._homes_seen = {(PurePosixPath(each).parent / FOLDER).as_posix() for each in suite.files}
        self.gap = suite.gap
        self.doubtful = 0  # flows that were not used, and stay because of the gap
        self.unreadable: list[str] = []

    def unused(self) -> list[Unused]:
        recordings = {file: self._read(file) for file in self._library.store.keys() if self._is_in_reach(file)}  # noqa: SIM118
        for file, recording in recordings.items():
            # A plugin may hold a test back so early that only its recording tells of it.
            unheard_of = file not in self._suite.verdicts and file not in self._used and self._source(file) is not None
            if recording and unheard_of and self._suite.looks_like_test(recording.function):
                self.gap = self.gap or f"the test of {self._library.store.describe(file)} was not collected"
        judged = (self._judge(file, recording) for file, recording in recordings.items() if recording)
        return [each for each in judged if each.what]

    def _is_in_reach(self, file: str) -> bool:
        path = PurePosixPath(file)
        if len(path.parts) < 3 or path.parts[-3] != FOLDER or path.parts[0] in ("..", "/"):
            return False
        return not any(self._suite.is_skipped(self._suite.root / each) for each in list(path.parents)[2:-1])

    def _read(self, file: str) -> Recording | None:
        try:
            return self._library.read(file)
        except RecordingError as error:
            if error.message not in self.unreadable:
                self.unreadable.append(error.message)
            return None

    def _source(self, file: str) -> _Source | None:
        return (self._sources(_home_of(file)) or {}).get(file)

    def _judge(self, file: str, recording: Recording) -> Unused:
        used, source = self._used.get(file, set()), self._source(file)
        result = Unused(file, recording)
        ran = [entry.instruction for entry in recording.calls if any(digest(flow) in used for flow in entry.flows)]
        has_run = bool(used) or file in self._suite.verdicts
        for entry in recording.calls:
            spare = [flow for flow in entry.flows if digest(flow) not in used]
            if spare and not self._is_settled(file, recording, entry):
                self.doubtful += len(spare)
                spare = []
            elif len(spare) < len(entry.flows):
                result.what += [f"the variant of {entry.instruction!r} for {flow.route}" for flow in spare]
            elif has_run and source is not None and source.mentions(entry) > ran.count(entry.instruction):
                spare = []  # its function still makes the call, in a branch that this run did not take
            else:
                result.what.append(f"the call {entry.instruction!r}")
            if kept := [flow for flow in entry.flows if flow not in spare]:
                result.left.append(entry.model_copy(update={"flows": kept}))
        return result

    def _is_settled(self, file: str, recording: Recording, entry: Entry) -> bool:
        """Whether every test that could use a call has run and passed."""
        if self._sources(_home_of(file)) is None:
            return False
        if not self.gap:
            return True
        if entry.name:
            return False  # any test may run it as a sub-flow
        if self._source(file) is None:
            return self._has_no_heir(file, entry)
        return (
            self._suite.verdicts.get(file, False) and recording.function.partition(".")[0] not in self._suite.borrowed
        )

    def _has_no_heir(self, file: str, entry: Entry) -> bool:
        """Its function is gone. Under a new name in the same folder, it would take the recording over."""
        home = _home_of(file)
        sources = self._sources(home) or {}
        module = file.rpartition("/")[0]
        if home not in self._homes_seen or (
            home == FOLDER and not any(each.startswith(f"{module}/") for each in sources)
        ):
            return False  # the recordings of installed helpers are in the root, with no module beside them
        for other, source in sources.items():
            if not self._suite.verdicts.get(other) and (source.builds_words or source.mentions(entry)):
                own = self._read(other)
                if own is None or not any(each.key == entry.key for each in own.calls):
                    return False
        return True


def _home_of(file: str) -> str:
    return file.rsplit("/", 2)[0]
