"""`pageai show`: print recordings as numbered steps in words."""

import argparse
import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..errors import RecordingError
from ..recordings.describe import describe_effects, describe_step
from ..recordings.format import Entry, Step, parse_recording
from .project import add_store_option, open_project

_CALLS = {"ai": "page.ai", "analyze": "analyzePageText"}


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="pageai show", description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="a folder, a test file or a recording")
    parser.add_argument("-k", metavar="TEXT", default="", help="only calls with this in their words or function")
    add_store_option(parser)
    given = parser.parse_args(arguments)
    project = open_project(given.paths, given.pageai_store)
    shown = damaged = 0
    for key in project.keys_for(given.paths):
        where = project.store.describe(key)
        try:
            recording = parse_recording(project.store.read(key) or "", where)
        except RecordingError as error:
            print(printable(error.message), file=sys.stderr)
            damaged += 1
            continue
        wanted = given.k.casefold()
        calls = [each for each in recording.calls if wanted in f"{recording.function}\n{each.instruction}".casefold()]
        if calls:
            lines = [f"{recording.function}  ({where})", *(line for each in calls for line in _call_lines(each))]
            try:
                print("\n".join(map(printable, lines)), end="\n\n", flush=True)
            except BrokenPipeError:  # as under `| head`
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                return 0
            shown += 1
    if not shown and not damaged:
        print("pageai show: no recording was found.", file=sys.stderr)
    return 0 if shown and not damaged else 1


def printable(line: str) -> str:
    """A recording holds page text, which must not reach a terminal as control codes."""
    return re.sub(r"[^ -~]", lambda match: match[0] if match[0].isprintable() else ascii(match[0])[1:-1], line)


def _call_lines(entry: Entry) -> Iterator[str]:
    named = f"  [name: {entry.name}]" if entry.name else ""
    yield f"  {_CALLS.get(entry.kind, entry.kind)}: {' '.join(entry.instruction.split())}{named}"
    for number, flow in enumerate(entry.flows, 1):
        variant = f"variant {number} of {len(entry.flows)}, " if len(entry.flows) > 1 else ""
        only = "".join(f", only for the recorded {{{name}}}" for name in flow.fixed_values)
        yield f"    {variant}from {flow.route}{only}, recorded by {flow.planner}"
        yield from _step_lines(flow.steps, "")
        if flow.evidence:
            yield f'    Done when the page shows "{flow.evidence.text}"'


def _step_lines(steps: Sequence[Step], outer: str) -> Iterator[str]:
    for number, step in enumerate(steps, 1):
        label = f"    {outer}{number}. "
        # Not `step.do`: after an edit or a merge, that may no longer say what replay does.
        yield label + describe_step(step)
        details = [f"then {each}" for each in describe_effects(step.effects)]
        details += [f"kept as {{{step.saves}}}"] if step.saves and step.tool != "rememberPageText" else []
        details += [f"known finding: {each}" for each in step.findings]
        yield from (" " * len(label) + each for each in details)
        yield from _step_lines(step.checks, f"{outer}{number}.")
