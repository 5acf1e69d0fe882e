"""A project's settings, store and tools, as pytest would see them, with no test collected or run."""

import argparse
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import pytest

from ..errors import PageAIError
from ..options import read_settings
from ..recordings.keys import Site
from ..recordings.stores import FOLDER, Store, open_store
from ..settings import flag_of

T = TypeVar("T")


def ask_pytest(paths: Iterable[Path], question: Callable[[pytest.Config], T]) -> T:
    """Start pytest as if on these paths, which loads their conftests, and leave before it collects anything."""
    answers: list[T] = []

    class AskAndLeave:
        @pytest.hookimpl(tryfirst=True)
        def pytest_cmdline_main(self, config: pytest.Config) -> int:
            if not config.pluginmanager.hasplugin("pageai"):
                raise PageAIError("pytest does not load the plugin here.", fix="remove what disables `pageai`")
            answers.append(question(config))
            return 0

    if pytest.main([str(path.absolute()) for path in paths], plugins=[AskAndLeave()]) != 0:
        raise PageAIError("pytest does not start in this folder; the cause is above.")
    return answers[0]


@dataclass(frozen=True)
class Project:
    root: Path
    store: Store

    def keys_for(self, paths: Sequence[Path]) -> list[str]:
        """The recordings of some folders, test files or recordings. With no path, all of them."""
        if not paths:
            return list(self.store.keys())
        return list(dict.fromkeys(key for path in paths for key in self._keys_at(path)))

    def _keys_at(self, path: Path) -> Iterable[str]:
        place = Path(os.path.relpath(path, self.root)).as_posix()
        if path.is_dir():
            return self.store.keys("" if place == "." else f"{place}/")
        if path.suffix == ".py":
            return self.store.keys(Site(path.absolute(), "", 0, None).folder(self.root))
        if path.absolute().parent.parent.name != FOLDER:
            raise PageAIError(f"{path} is not a folder, a Python file or a recording.")
        return [place]


def add_store_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(flag_of("store"), metavar="STORE", help="where recordings live; default: the project's setting")


def open_project(paths: Sequence[Path], store_flag: str | None) -> Project:
    for path in paths:
        if not path.exists():
            raise PageAIError(f"There is no file or folder {path}.")

    def read(config: pytest.Config) -> Project:
        setting = store_flag or read_settings(config).store
        store = config.hook.pytest_pageai_store(config=config, setting=setting)
        return Project(config.rootpath, store or open_store(setting, config.rootpath))

    return ask_pytest([_outside_recordings(path.absolute()) for path in paths], read)


def _outside_recordings(path: Path) -> Path:
    """pytest would take a folder of recordings for the root of a project that has no settings file."""
    return Path(*path.parts[: path.parts.index(FOLDER)]) if FOLDER in path.parts else path
