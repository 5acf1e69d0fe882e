"""xdist workers that do not share the controller's folder. What they record travels back on their reports."""

from collections.abc import Iterable
from typing import Any

from .recordings.format import digest
from .recordings.library import Change, Library


class SendingLibrary(Library):
    """A worker's library, which remembers what it has saved."""

    _unsent: tuple[Change, ...] = ()

    def commit(self, change: Change) -> None:
        super().commit(change)
        self._unsent += (change,)

    def take_unsent(self) -> list[dict[str, Any]]:
        changes, self._unsent = self._unsent, ()
        return [each.as_json() for each in changes]


class Receiver:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._first: dict[str, str] = {}

    def save(self, changes: Iterable[dict[str, Any]], worker: str) -> None:
        for change in map(Change.model_validate, changes):
            flow = change.flow
            start = [flow.route, flow.screen, flow.only_with, [step.do for step in flow.steps[:1]]]
            # Workers that cannot see each other each record a shared helper. One recording of it is enough.
            if self._first.setdefault(digest([change.file, change.key.as_json(), start], 16), worker) == worker:
                self._library.commit(change)
