"""Exporting some files together: which calls can go, and the edits that replace them."""

import ast
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..recordings.format import Recording, parse_recording
from ..recordings.stores import Store
from .calls import FoundCall, calls_in
from .helpers import Helpers, bound_in
from .memory import Function, entries_like, overlap, read_by_replay, saved_by, saved_directly, saved_in_project
from .quoting import NoPlainEqual
from .source import Edit, Source
from .translate import Translation, Translator
from .writer import Writer


@dataclass
class Exported:
    path: Path
    original: bytes
    content: bytes
    replaced: int = 0
    left: list[tuple[int, str]] = field(default_factory=list)  # by line, why each call stays
    notes: list[tuple[int, str]] = field(default_factory=list)


def export_files(paths: Sequence[Path], root: Path, store: Store) -> list[Exported]:
    return _Export([Source(path) for path in paths], root, store).run()


class _Export:
    def __init__(self, sources: list[Source], root: Path, store: Store) -> None:
        self._calls = {source: list(calls_in(source)) for source in sources}
        self._helpers = {source: Helpers(source.tree, source.imports_end) for source in sources}
        every = [call for calls in self._calls.values() for call in calls]
        self._by_node: dict[ast.AST, FoundCall] = {call.node: call for call in every}
        self._functions = {call: Function(call.site.key(root), call.site.function) for call in every}
        self._recordings: dict[Function, Recording | None] = {}
        for function in dict.fromkeys(self._functions.values()):
            text = store.read(function.key)
            self._recordings[function] = None if text is None else parse_recording(text, store.describe(function.key))
        self._saved = saved_in_project(store)
        for call, function in self._functions.items():
            if names := saved_directly(call):
                self._saved.setdefault(function, set()).update(names)
        self._left: dict[FoundCall, str] = {}
        self._done: dict[FoundCall, Translation] = {}
        self._edits: dict[FoundCall, list[Edit]] = {}

    def run(self) -> list[Exported]:
        while True:
            self._done, self._edits = {}, {}
            for call in self._functions:
                if call not in self._left:
                    self._translate(call)
            held = dict(self._held_back())
            if not held:
                return [self._assemble(source) for source in self._calls]
            self._left |= held

    def _translate(self, call: FoundCall) -> None:
        source, function = call.source, self._functions[call]
        nested = [inner for node in ast.walk(call.node) if (inner := self._by_node.get(node)) and inner in self._done]
        edits = [edit for each in nested for edit in self._edits[each]]
        taken = call.names_in_reach() | {name for each in nested for name in self._done[each].out.variables}
        indent = source.before(call.statement)
        out = Writer(self._helpers[source], taken, "\t" if indent.startswith("\t") else "    ")
        remembered = {name for other, names in self._saved.items() if function.may_run_with(other) for name in names}
        translator = Translator(call, out, remembered, lambda node: source.edited(edits, *source.span(node)))
        try:
            translation = translator.translate(self._recordings[function])
            self._edits[call] = _edits_for(call, translation)
        except NoPlainEqual as reason:
            self._left[call] = str(reason)
        else:
            self._done[call] = translation

    def _held_back(self) -> Iterator[tuple[FoundCall, str]]:
        """Calls that have a plain equal, but that one which stays depends on."""
        given = set(self._functions.values())
        others = [(function, function.name, set[str](), saves) for function, saves in self._saved.items()]
        others = [each for each in others if each[0] not in given and not each[0].is_test]
        for call in self._left:
            entries = entries_like(call, self._recordings[self._functions[call]])
            place = f"the call at {call.source.path.name}:{call.node.lineno}"
            saves = saved_by(entries, self._saved.get(self._functions[call], ())) | saved_directly(call)
            others.append((self._functions[call], place, read_by_replay(call, entries), saves))
        repeats = {self._words(call): call for call in self._left if call.site.rank}
        for call, translation in self._done.items():
            function = self._functions[call]
            # Its recording is found by its number among the calls with the same words.
            if (later := repeats.get(self._words(call))) and later.site.rank > call.site.rank:
                yield call, f"the call with the same words on line {later.node.lineno} stays, and counts on this one"
            for other, place, reads, saves in others:
                if not function.may_run_with(other):
                    continue
                if name := overlap(translation.reads, saves):
                    yield call, f"it may need {{{name}}} from {place}, which is not exported"
                elif name := overlap(reads, translation.saves):
                    yield call, f"it remembers {{{name}}} for {place}, which stays"

    def _words(self, call: FoundCall) -> tuple[Function, str, str]:
        return self._functions[call], call.kind, ast.dump(call.node.args[0]) if call.node.args else ""

    def _assemble(self, source: Source) -> Exported:
        done = [call for call in self._calls[source] if call in self._done]
        edits = [edit for call in done for edit in self._edits[call]]
        needs = {name for call in done for name in self._done[call].out.needs}
        if done and "ai_page" in bound_in(source.tree):
            needs.add("ai_page")
        if needs:
            edits.append(_top_edit(source, *self._helpers[source].source_for(needs)))
        text = source.edited(edits)
        compile(text, os.fspath(source.path), "exec", dont_inherit=True)  # never write what Python cannot read
        exported = Exported(source.path, source.original, source.encoded(text) if done else source.original, len(done))
        exported.left = [(call.node.lineno, self._left[call]) for call in self._calls[source] if call in self._left]
        for call in done:
            translation = self._done[call]
            exported.notes += [(call.node.lineno, note) for note in translation.out.notes]
            if translation.saves and not self._functions[call].is_test:
                note = f"tests that use {{{min(translation.saves)}}} from memory must be exported too"
                exported.notes.append((call.node.lineno, note))
        return exported


def _edits_for(call: FoundCall, translation: Translation) -> list[Edit]:
    source, statement, lines = call.source, call.statement, translation.out.lines
    has_code = any(not line.lstrip().startswith("#") for line in lines)
    replacement = Edit(*source.span(call.node), translation.result)
    obstacle = call.obstacle()
    if obstacle and (has_code or call.stands_alone):
        raise NoPlainEqual(obstacle)
    if obstacle:
        return [replacement]
    indent = source.before(statement)
    comments = source.comments_in(statement if call.stands_alone else call.node)
    lines = [*(each for each in comments if not any(each in line for line in lines)), *lines]
    if call.stands_alone:
        if call.kind == "extract" or not has_code:
            lines.append("pass" if translation.result == "None" else translation.result)
        return [Edit(*source.span(statement), (source.newline + indent).join(lines))]
    start = source.line_start(statement.lineno)
    return [Edit(start, start, "".join(indent + line + source.newline for line in lines)), replacement]


def _top_edit(source: Source, imports: list[str], definitions: list[str]) -> Edit:
    """Imports and helpers go below the file's own imports."""
    body, end = source.tree.body, source.imports_end
    helpers = "".join(f"\n\n{each}\n" for each in definitions)
    text = "".join(f"{line}\n" for line in imports) + helpers
    if end:
        at = source.line_start((body[end - 1].end_lineno or 0) + 1)
        text += "\n" if helpers and not source.text[at:].replace(source.newline, "\n").startswith("\n\n") else ""
    else:
        first = min(each.lineno for each in [body[0], *getattr(body[0], "decorator_list", ())])
        # A comment stays with what it speaks of. The first two lines may name the interpreter and the encoding.
        while first > 3 and source.text.startswith("#", source.line_start(first - 1)):
            first -= 1
        at, text = source.line_start(first), text and f"{text}\n\n"
    return Edit(at, at, text.replace("\n", source.newline))
