"""Exported calls remember in one place and replayed calls in another, so calls that share a name stay together."""

import ast
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from ..errors import RecordingError
from ..recordings.format import Entry, Recording, parse_recording
from ..recordings.stores import Store
from ..text.templates import EARLIER, names_in, strings_in
from .arguments import literal_items
from .calls import FoundCall
from .translate import ALL_OF_MEMORY
from .values import passed_on_by

_REMEMBERING = ("rememberpagetext", "inputrandomizedemailaddress")


@dataclass(frozen=True)
class Function:
    key: str  # of its recording
    name: str

    @property
    def is_test(self) -> bool:
        return self.name.rpartition(".")[2].startswith("test")

    def may_run_with(self, other: "Function") -> bool:
        return self.key == other.key or not (self.is_test and other.is_test)


def saved_by(entries: Sequence[Entry], passed_on: Collection[str] = ()) -> set[str]:
    """`passed_on` are the values that any call takes from an earlier one."""
    saved = {step.saves for entry in entries for flow in entry.flows for step in flow.steps if step.saves}
    return saved.union(*(passed_on_by(entry.instruction, passed_on) for entry in entries))


def taken_from_earlier(entries: Iterable[Entry]) -> set[str]:
    return {name for entry in entries for flow in entry.flows for name in flow.only_with if name.startswith(EARLIER)}


def saved_in_project(store: Store) -> dict[Function, set[str]]:
    recorded = {}
    for key in store.keys():  # noqa: SIM118
        try:
            recording = parse_recording(store.read(key) or "", key)
        except RecordingError:
            continue  # it may have nothing to do with these files
        recorded[Function(key, recording.function)] = recording.calls
    takers = {function: names for function, calls in recorded.items() if (names := taken_from_earlier(calls))}
    saved = {
        function: saved_by(calls, {name for other in takers if function.may_run_with(other) for name in takers[other]})
        for function, calls in recorded.items()
    }
    return {function: names for function, names in saved.items() if names}


def saved_directly(call: FoundCall) -> set[str]:
    """What a `page.run` remembers."""
    node = call.node
    if call.kind != "run" or str(getattr(node.args[0], "value", "")).replace("_", "").lower() not in _REMEMBERING:
        return set()
    name = call.argument(None, "name") or (literal_items(node.args[1]) or {} if node.args[1:] else {}).get("name")
    return {str(getattr(name, "value", "email"))}


def entries_like(call: FoundCall, recording: Recording | None) -> list[Entry]:
    """The recorded calls that a call which stays may replay."""
    entries = recording.calls if recording and call.kind != "run" else []
    words = getattr(call.node.args[0], "value", None) if call.node.args else None
    return [entry for entry in entries if not isinstance(words, str) or entry.instruction == words or entry.hidden]


def read_by_replay(call: FoundCall, entries: list[Entry]) -> set[str]:
    """The names that a call which stays may look for in memory."""
    texts = [each.value for each in ast.walk(call.node) if isinstance(each, ast.Constant) and type(each.value) is str]
    texts += strings_in([entry.as_json() for entry in entries])
    names = {name.removeprefix("memory.") for text in texts for name in names_in(text)}
    names = {name.partition(".")[0].partition("@")[0] for name in names} - saved_by(entries)
    if getattr(call.argument(None, "values"), "attr", "") == "memory":
        names = set()  # the test hands it the memory itself
    for keyword in ("values", "secrets"):
        names -= set(literal_items(call.argument(None, keyword)) or ())
    names |= taken_from_earlier(entries)
    fields = call.used_fields() if call.kind == "ai" else set()
    wants_all = any(text.replace("_", "").lower() in ("summarizelearnings", "triggerdonobuflow") for text in texts)
    return names | ({ALL_OF_MEMORY} if wants_all or fields is None or "memory" in fields else set())


def overlap(reads: set[str], saves: set[str]) -> str | None:
    return min(saves if ALL_OF_MEMORY in reads else reads & saves, default=None)
