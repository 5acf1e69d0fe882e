"""`pageai check`: validate recordings with no browser, and list every fault."""

import argparse
import sys
from pathlib import Path

from ..discovery import discover_tools
from ..errors import RecordingError
from ..recordings.format import Recording, parse_recording
from ..tools.base import Tool, fold_name
from ..tools.catalog import Catalog, built_in
from .checking.faults import Inspector, steps_of
from .checking.undeclared import UndeclaredTools
from .project import Project, add_store_option, ask_pytest, open_project
from .show import printable


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="pageai check", description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="a folder, a test file or a recording")
    add_store_option(parser)
    given = parser.parse_args(arguments)
    project = open_project(given.paths, given.pageai_store)
    keys = project.keys_for(given.paths)
    if not keys:
        print("pageai check: no recording was found. Is the store setting right?", file=sys.stderr)
        return 1
    # A sub-flow may be recorded anywhere in the project.
    recordings, damaged = _read(project, list(dict.fromkeys([*keys, *project.store.keys()])))
    inspector = Inspector(recordings, _tools(project, recordings), UndeclaredTools(project.root))
    faults = 0
    for key in keys:
        where = project.store.describe(key)
        found = [damaged[key]] if key in damaged else [f"{where}: {fault}" for fault in inspector.faults_in(key)]
        for fault in found:
            print(printable(fault))
        faults += len(found)
    print(f"{_counted(len(keys), 'recording')} checked, {_counted(faults, 'fault')}.")
    return 1 if faults else 0


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _read(project: Project, keys: list[str]) -> tuple[dict[str, Recording], dict[str, str]]:
    recordings, damaged = {}, {}
    for key in keys:
        try:
            recordings[key] = parse_recording(project.store.read(key) or "", project.store.describe(key))
        except RecordingError as error:
            damaged[key] = error.message
    return recordings, damaged


def _tools(project: Project, recordings: dict[str, Recording]) -> dict[str, Tool]:
    """Ours, and the project's as the tests that use other tools would discover them."""
    ours = built_in()
    folders = {
        (project.root / key).parents[2]
        for key, recording in recordings.items()
        if any(fold_name(step.tool) not in ours for entry in recording.calls for step in steps_of(entry))
    }
    if not folders:
        return ours
    tools = ask_pytest(
        sorted(folder for folder in folders if folder.is_dir()),
        lambda config: Catalog(lambda: discover_tools(config)).everything.all(),
    )
    return {fold_name(tool.name): tool for tool in tools}
