"""All recordings of a project: those in the store, those that await a verdict, and drafts."""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from ..errors import RecordingError
from .format import FORMAT, CallKey, Data, Entry, Flow, Recording, digest, dump_recording, parse_recording
from .keys import Site, is_orphan, same_call
from .shared import Shared
from .stores import Store


class Change(Data):
    """A flow on its way into the store."""

    file: str
    function: str
    key: CallKey
    name: str | None = None
    flow: Flow
    replaces: list[str] = []  # digests of flows
    mends: bool = False  # it is a repair or an update of the flow that it replaces
    moved_from: str | None = None


@dataclass(frozen=True)
class Stored:
    """A flow, and where it was found."""

    change: Change
    source: Literal["store", "pending", "draft"]

    @property
    def flow(self) -> Flow:
        return self.change.flow


_parse = lru_cache(maxsize=128)(parse_recording)


class Library:
    def __init__(self, store: Store, shared: Shared, root: Path, *, writable: bool) -> None:
        self.store, self.shared, self.root = store, shared, root
        self._writable = writable
        self._named: dict[str, list[str]] | None = None

    def read(self, file: str) -> Recording | None:
        text = self.store.read(file)
        return None if text is None else _parse(text, self.store.describe(file))

    def _stored(self, file: str) -> Iterator[Stored]:
        recording = self.read(file)
        for entry in recording.calls if recording else ():
            for flow in entry.flows:
                function = recording.function if recording else ""
                yield Stored(Change(file=file, function=function, key=entry.key, name=entry.name, flow=flow), "store")

    def _waiting(self, file: str, source: Literal["pending", "draft"]) -> list[Stored]:
        if not self._writable:
            return []
        try:
            rows = self.shared.get(f"{source} {file}", lasting=source == "draft") or []
            return [Stored(Change.model_validate(row), source) for row in rows]
        except (ValidationError, TypeError):
            return []  # left by another release

    def lookup(self, site: Site, wanted: CallKey) -> list[Stored]:
        """The flows of a call, the newest kind first. Drafts count only where nothing else is."""
        file = site.key(self.root)
        # In this order, a flow that another worker commits meanwhile is seen twice rather than never.
        pending = [each for each in self._waiting(file, "pending") if same_call(each.change.key, wanted)]
        stored = [each for each in self._stored(file) if same_call(each.change.key, wanted)]
        outdated = {old for each in pending for old in [*each.change.replaces, digest(each.flow)]}
        found = pending + [each for each in stored if digest(each.flow) not in outdated] if pending else stored
        if not stored:
            found += [each for each in self._left_by_rename(site, wanted) if digest(each.flow) not in outdated]
        if all(each.source == "pending" for each in found):
            found += [
                each
                for each in self._waiting(file, "draft")
                if same_call(each.change.key, wanted) and digest(each.flow) not in outdated
            ]
        return found

    def _left_by_rename(self, site: Site, wanted: CallKey) -> list[Stored]:
        file, folder = site.key(self.root), site.folder(self.root)
        beside = folder.rstrip("/").rpartition("/")[0] + "/"
        orphans = [key for key in self.store.keys(beside) if key != file and is_orphan(key, self.root)]
        orphans.sort(key=lambda key: -difflib.SequenceMatcher(None, key, file).ratio())
        for key in orphans:
            try:
                found = [each for each in self._stored(key) if same_call(each.change.key, wanted)]
            except RecordingError:
                continue  # it may have nothing to do with this call
            if found:
                moved = {"file": file, "function": site.function, "moved_from": key}
                return [Stored(each.change.model_copy(update=moved), "store") for each in found]
        return []

    def instructions_near(self, site: Site) -> list[CallKey]:
        recording = self.read(site.key(self.root))
        return [entry.key for entry in recording.calls] if recording else []

    def named(self, name: str) -> list[Stored]:
        """The flows that were recorded under a name, in any file."""
        rows = (self.shared.get(f"named {name}") if self._writable else None) or []
        for file in rows:
            if pending := [each for each in self._waiting(file, "pending") if each.change.name == name]:
                return pending
        if self._named is None:
            self._named = {}
            for file in self.store.keys(""):
                if '"name"' in (self.store.read(file) or ""):
                    for each in {each.change.name for each in self._stored(file)} - {None}:
                        self._named.setdefault(str(each), []).append(file)
        files = dict.fromkeys([*self._named.get(name, ()), *rows])
        found = [each for file in files for each in self._stored(file) if each.change.name == name]
        calls = {(each.change.file, digest(each.change.key)) for each in found}
        if len(calls) > 1:
            places = ", ".join(sorted({self.store.describe(file) for file, _ in calls}))
            raise RecordingError(f"{len(calls)} calls are recorded under the name {name!r}, in {places}.")
        return found

    def flow_names(self) -> list[str]:
        return sorted(self._named or ())

    def hold(self, change: Change, source: Literal["pending", "draft"]) -> None:
        row = change.as_json()
        self.shared.update(
            f"{source} {change.file}",
            lambda rows: [row, *(each for each in rows or () if each != row)],
            lasting=source == "draft",
        )
        if change.name and source == "pending":
            self.shared.update(f"named {change.name}", lambda files: sorted({*(files or ()), change.file}))

    def release(self, change: Change, source: Literal["pending", "draft"]) -> None:
        row = change.as_json()
        self.shared.update(
            f"{source} {change.file}",
            lambda rows: [each for each in rows or () if each != row],
            lasting=source == "draft",
        )

    def commit(self, change: Change) -> None:
        with self.shared.lock(change.file):
            recording = self.read(change.file)
            calls = [entry.model_copy() for entry in recording.calls] if recording else []
            entry = next((each for each in calls if each.key == change.key), None)
            if entry is None:
                calls.append(entry := Entry(**dict(change.key), flows=[change.flow]))
            for other in calls:
                if other is not entry and change.name and other.name == change.name:
                    other.name = None  # the instruction was edited, and the name goes with it
            kept = [flow for flow in entry.flows if digest(flow) not in change.replaces and flow != change.flow]
            # Two workers repaired the same flow, and the other was first.
            same_start = any((flow.route, flow.screen) == (change.flow.route, change.flow.screen) for flow in kept)
            beaten = change.mends and same_start and len(kept) == len(entry.flows)
            if not beaten:
                entry.flows = sorted([*kept, change.flow], key=lambda flow: (flow.route, flow.screen, digest(flow)))
            entry.name = change.name
            self.write(change.file, change.function, calls)
        if change.moved_from:
            self.remove(change.moved_from, {digest(change.flow), *change.replaces})
        self.release(change, "draft")

    def remove(self, file: str, flows: set[str]) -> None:
        with self.shared.lock(file):
            if recording := self.read(file):
                left = [
                    (entry, [flow for flow in entry.flows if digest(flow) not in flows]) for entry in recording.calls
                ]
                self.write(
                    file,
                    recording.function,
                    [entry.model_copy(update={"flows": kept}) for entry, kept in left if kept],
                )

    def write(self, file: str, function: str, calls: list[Entry]) -> None:
        recording = Recording(format=FORMAT, function=function, calls=calls)
        if not calls:
            self.store.delete(file)
        elif recording != self.read(file):
            self.store.write(file, dump_recording(recording))
