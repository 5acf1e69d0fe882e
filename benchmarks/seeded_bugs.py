"""Puts bugs into a copy of the example shop, one at a time. Each must turn the examples red in replay and in auto.

python -m benchmarks.seeded_bugs [TEXT ...]    only the bugs whose name holds one of these texts
"""

import argparse
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from tests.support.model_server import ScriptedModel

from .eager_model import EagerModel
from .shop_bugs import BUGS, REWORDING, Edit, copy_examples, run_pytest


@dataclass
class Outcome:
    failure: str  # the first line of the error; empty for a green run
    model_calls: int
    recordings_changed: bool
    output: str


def recordings_in(folder: Path) -> dict[Path, bytes]:
    return {file: file.read_bytes() for file in (folder / "__pageai__").rglob("*") if file.is_file()}


def run_examples(edit: Edit | None, mode: str, timeout: int) -> Outcome:
    with tempfile.TemporaryDirectory() as name, ScriptedModel().respond(EagerModel()) as model:
        folder = Path(name)
        copy_examples(folder, edit)
        before = recordings_in(folder)
        options = ["-x", f"--pageai-mode={mode}", f"--pageai-timeout={timeout}", "--junitxml=junit.xml"]
        run = run_pytest(folder, *options, "-k", edit.test if edit else "", OPENAI_BASE_URL=model.url)
        output = run.stdout + run.stderr
        # A run that is red because it could not start, or because the script broke, has caught nothing.
        if run.returncode not in (0, 1) or "script failed" in output:
            sys.exit(f"The benchmark itself failed:\n{output}")
        problems = [each for each in ElementTree.parse(folder / "junit.xml").iter() if each.tag in ("failure", "error")]
        failure = problems[0].attrib["message"].splitlines()[0] if run.returncode else ""
        failure = failure.removeprefix('failed on setup with "').removeprefix("pytest_pageai.errors.")
        return Outcome(failure, len(model.requests), recordings_in(folder) != before, output)


def run_controls(timeout: int) -> None:
    healthy = run_examples(None, "auto", timeout)
    if healthy.failure or healthy.model_calls:
        sys.exit(f"The examples do not replay on the shop as it is:\n{healthy.output}")
    print("control: the shop as it is passes, with no model call")
    reworded = run_examples(REWORDING, "auto", timeout)
    if reworded.failure or not reworded.recordings_changed:
        sys.exit(f"The eager model did not repair a harmless change:\n{reworded.output}")
    print(f"control: the eager model repairs a harmless change ({REWORDING.name})", flush=True)


def is_caught(bug: Edit, timeout: int, *, verbose: bool) -> bool:
    print(bug.name)
    caught = True
    for mode in ("replay", "auto"):
        outcome = run_examples(bug, mode, timeout)
        verdict = "GREEN" if not outcome.failure else "REWROTE" if outcome.recordings_changed else "red"
        caught &= verdict == "red"
        print(f"  {mode:6} {verdict:5} {outcome.model_calls:2} model calls  {outcome.failure[:150]}", flush=True)
        if verbose:
            print(outcome.output)
    return caught


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("texts", nargs="*")
    parser.add_argument("--timeout", type=int, default=3000, help="milliseconds that a step waits")
    parser.add_argument("--verbose", action="store_true", help="print pytest's output")
    options = parser.parse_args()
    bugs = [bug for bug in BUGS if any(text.lower() in bug.name.lower() for text in options.texts or [""])]
    if not bugs:
        parser.error("no bug has such a name")
    if not options.texts:
        run_controls(options.timeout)
    missed = [bug.name for bug in bugs if not is_caught(bug, options.timeout, verbose=options.verbose)]
    print(f"\n{len(bugs) - len(missed)} of {len(bugs)} bugs caught in both modes, with the recordings unchanged")
    for name in missed:
        print(f"missed: {name}")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
