"""`pageai tools`: list every tool with its origin, its parameters and when a model gets it."""

import argparse
import json
import os
from collections.abc import Iterator
from dataclasses import asdict
from fnmatch import fnmatch
from pathlib import Path

import pytest

from ..discovery import FOLDER, discover_tools
from ..errors import PageAIError
from ..tools.base import Tool
from ..tools.catalog import Catalog
from ..tools.reference import as_markdown, as_text, entries
from .project import ask_pytest


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="pageai tools", description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help="where to look for the project's tools; default: as pytest")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print JSON")
    form.add_argument("--markdown", action="store_true", help="print Markdown tables")
    parser.add_argument("--built-in", action="store_true", help="leave out the project's own tools")
    given = parser.parse_args(arguments)
    rows = entries(() if given.built_in else _tools_of_project(given.paths))
    if given.json:
        print(json.dumps([asdict(row) for row in rows], indent=2))
    else:
        print(as_markdown(rows) if given.markdown else as_text(rows))
    return int(any(row.fault for row in rows))


def _tools_of_project(paths: list[Path]) -> list[Tool]:
    for path in paths:
        if not path.exists():
            raise PageAIError(f"There is no file or folder {path}.")
    places = ask_pytest(paths, lambda config: list(_places_with_tools(config)))
    everything = ask_pytest([*paths, *places], lambda config: Catalog(lambda: discover_tools(config)).everything)
    return [each for each in everything.all() if each.origin != "built in"]


def _places_with_tools(config: pytest.Config) -> Iterator[Path]:
    """pytest loads a deeper conftest only when it collects there, or is pointed at it."""
    unwanted = [*config.getini("norecursedirs"), FOLDER]
    for start in config.args:
        for folder, folders, files in os.walk(config.invocation_params.dir / start):
            if "conftest.py" in files or FOLDER in folders:
                yield Path(folder)
            folders[:] = [
                name
                for name in sorted(folders)
                if not any(fnmatch(name, pattern) for pattern in unwanted)
                and not Path(folder, name, "pyvenv.cfg").exists()
            ]
