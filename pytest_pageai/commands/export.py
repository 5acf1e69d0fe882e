"""`pageai export`: replace recorded calls by plain Playwright code."""

import argparse
import os
import shutil
import sys
import uuid
from pathlib import Path

from ..errors import PageAIError
from ..export.exporter import Exported, export_files
from .project import add_store_option, open_project
from .show import printable

_CAVEAT = """\
Plain Playwright checks less than replay in these ways: it takes text anywhere in a card for the card's title, and
transparent text for visible; it dismisses an unexpected dialog; it does not wait for the page to come to rest, read a
field back after typing, or guard secrets; it checks a section, a host or letter case only where the code says so."""


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="pageai export", description=__doc__)
    parser.add_argument(
        "paths", nargs="+", type=Path, metavar="TEST_FILE", help="with --write, also several or folders"
    )
    parser.add_argument("--write", action="store_true", help="edit the files, in place of printing one")
    add_store_option(parser)
    given = parser.parse_args(arguments)
    if not given.write and (len(given.paths) > 1 or given.paths[0].is_dir()):
        parser.error("only one file can be printed; add --write to export more")
    project = open_project(given.paths, given.pageai_store)
    files = {file.resolve(): file for path in given.paths for file in _python_files(path)}
    results = export_files(list(files.values()), project.root, project.store)
    for result in results:
        if not given.write:
            sys.stdout.buffer.write(result.content)
            sys.stdout.flush()
        elif result.content != result.original:
            _replace(result.path.resolve(), result.content)
        _explain(result)
    replaced, left = sum(each.replaced for each in results), sum(len(each.left) for each in results)
    if replaced:
        print(_CAVEAT, file=sys.stderr)
    print(f"Calls exported: {replaced}. Left as they are: {left}.", file=sys.stderr)
    return 0


def _python_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = []
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(
            name for name in folders if name[0] != "." and name not in ("site-packages", "node_modules")
        )
        files += [Path(folder, name) for name in sorted(names) if name.endswith(".py")]
    return files


def _replace(path: Path, content: bytes) -> None:
    """Wholly or not at all."""
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(content)
        shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        raise PageAIError(f"{path} cannot be written: {error.strerror}.") from None
    finally:
        draft.unlink(missing_ok=True)


def _explain(result: Exported) -> None:
    messages = [(line, f"left as it is: {reason}") for line, reason in result.left]
    messages += [(line, f"exported, but {note}") for line, note in result.notes]
    for line, message in sorted(messages):
        print(printable(f"{result.path}:{line}: {message}"), file=sys.stderr)
    if result.replaced and not result.left and b"pytest_pageai" in result.content:
        print(printable(f"{result.path}: it still imports pytest_pageai; for AIPage, write Page"), file=sys.stderr)
