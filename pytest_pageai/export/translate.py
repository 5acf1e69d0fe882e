"""One call as the lines that come before its statement, and the expression that takes its place."""

import ast
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from ..recordings.format import Entry, Flow, Recording, digest
from ..recordings.keys import hidden_in
from ..text.templates import names_in
from .arguments import Arguments, literal_text
from .calls import FoundCall
from .direct import tool_call, write_tool_call
from .flows import FlowWriter
from .quoting import Code, NoPlainEqual, comment, string
from .values import Values
from .writer import Writer

ALL_OF_MEMORY = "*"
_WORDS = {"ai": "instruction", "expect": "claim", "extract": "description", "locate": "description"}
_PLAIN_FIELDS = ("memory", "page", "data", "summary")
_REPLAYS_OWN_FIELDS = ("source", "steps", "usage")


@dataclass
class Translation:
    out: Writer
    result: str = "None"
    reads: set[str] = field(default_factory=set)  # from the test's memory
    saves: set[str] = field(default_factory=set)


def entry_for(call: FoundCall, recording: Recording | None) -> tuple[Entry, str] | None:
    """The recorded call, and the words that the source gives it. None for a tool that needs no recording."""
    kind, rank = call.kind, call.site.rank
    if kind == "run":
        tool, given = tool_call(call)
        if tool.name != "assert":
            return None
        kind, words = "expect", literal_text(given["assertionToTestFor"], "claim")
        if rank:
            raise NoPlainEqual("it is not the first page.run of assert in its function; use page.ai.expect")
    else:
        words = literal_text(call.argument(0, _WORDS[kind]), _WORDS[kind])
    cache = call.argument(None, "cache")
    if cache is not None and getattr(cache, "value", None) is not True:
        raise NoPlainEqual("it asks a model on every run")
    entries = [
        entry
        for entry in (recording.calls if recording else ())
        if (entry.kind, entry.occurrence) == (kind, rank) and hidden_in(entry, words) is not None
    ]
    if not entries:
        raise NoPlainEqual("it has no recording")
    if len(entries) > 1:
        raise NoPlainEqual("it is recorded with several schemas")
    return entries[0], words


class Translator:
    def __init__(
        self, call: FoundCall, out: Writer, remembered: Collection[str], text_of: Callable[[ast.expr], str]
    ) -> None:
        self._call, self._out = call, out
        self._values = Values(out, remembered)
        self._arguments = Arguments(out, self._values, text_of)
        self._schema: str | None = None

    def translate(self, recording: Recording | None) -> Translation:
        call, out, values = self._call, self._out, self._values
        if not all(each.arg for each in call.node.keywords) or ast.Starred in map(type, call.node.args):
            raise NoPlainEqual("its arguments are unpacked with * or **")
        recorded = entry_for(call, recording)
        if error := call.caught_error():
            raise NoPlainEqual(f"the test expects {error} of it, which plain Playwright does not raise")
        if recorded is not None:
            out.add(comment(recorded[0].instruction))
        out.page = self._arguments.stable("page", call.receiver)
        if recorded is None:
            result = write_tool_call(call, out, values, self._arguments)
            if result is None and not call.stands_alone:
                raise NoPlainEqual("the test uses its value")
        else:
            result = self._recorded(*recorded)
        return Translation(out, result or "None", values.reads, values.saves)

    def _recorded(self, entry: Entry, words: str) -> str | None:
        out, values = self._out, self._values
        self._take_arguments()
        for number, password in enumerate(hidden_in(entry, words) or (), 1):
            values.named[f"hidden{number}"] = Code(string(password), is_text=True)
        flow = self._only_flow(entry)
        if not flow.steps and entry.kind != "ai":
            raise NoPlainEqual("its recording has no steps")
        writer = FlowWriter(out, values, self._schema)
        writer.write(flow)
        values.pass_on(entry.instruction)
        if writer.result is None and (entry.kind in ("locate", "extract") or self._schema):
            raise NoPlainEqual("its recording does not say where to look")
        if entry.name:
            out.note(f"other flows may run it as {entry.name!r}, and need its recording to stay")
        return self._flow_result(flow, writer.result) if entry.kind == "ai" else writer.result

    def _take_arguments(self) -> None:
        call, out, arguments = self._call, self._out, self._arguments
        given = [("schema", each) for each in call.node.args[1:2] if call.kind == "extract"]
        for name, node in [*given, *((each.arg, each.value) for each in call.node.keywords)]:
            if getattr(node, "value", node) is None:
                continue
            if name in ("values", "secrets"):
                arguments.take_values(name, node)
            elif name == "within":
                out.within = out.bind("within", arguments.locator(node, out.page))
            elif name == "timeout":
                out.timeout = arguments.stable("timeout", node)
            elif name == "schema":
                self._schema = arguments.source(node)

    def _only_flow(self, entry: Entry) -> Flow:
        constants = self._values.constants
        for name in (name for flow in entry.flows for name in flow.fixed_values if not constants.knows(name)):
            raise NoPlainEqual(f"its steps depend on the value of {{{name}}}, which is known only when the test runs")
        flows = [
            flow
            for flow in entry.flows
            if all(digest(str(constants.value(name)), 6) == mark for name, mark in flow.fixed_values.items())
        ]
        if len(flows) != 1:
            raise NoPlainEqual(
                f"it has {len(flows)} recorded variants" if flows else "it was recorded for other values"
            )
        return flows[0]

    def _flow_result(self, flow: Flow, data: str | None) -> str | None:
        call, out, values = self._call, self._out, self._values
        used = call.used_fields()
        if used is None:
            used = call.source.attributes & set(_REPLAYS_OWN_FIELDS) or set(_PLAIN_FIELDS)
            out.note(f"its result is passed on, and now has only {', '.join(_PLAIN_FIELDS)}")
        if unknown := used - set(_PLAIN_FIELDS):
            raise NoPlainEqual(f"the test uses its result's {min(unknown)}")
        if data is not None and "data" not in used:
            out.add(data)  # it raises where the page does not fit the schema
        if call.stands_alone:
            return None
        fields = {"page": out.page, "data": data or "None"}
        if "memory" in used:
            values.reads.add(ALL_OF_MEMORY)
            fields["memory"] = f"dict({values.memory()})"
        if "summary" in used:
            known = all(map(values.knows, names_in(flow.summary)))
            fields["summary"] = values.text(flow.summary) if known else string(flow.summary)
        return out.call("SimpleNamespace", *(f"{name}={fields[name]}" for name in _PLAIN_FIELDS if name in used))
