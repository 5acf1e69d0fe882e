"""Finding a project's own tools: in conftests, in `pageai_tools/` folders and behind entry points."""

import sys
from collections.abc import Iterable, Iterator
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.metadata import entry_points
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

import pytest

from .errors import PageAIError
from .recordings.format import digest
from .tools.base import Tool
from .tools.catalog import as_tools

FOLDER = "pageai_tools"
GROUP = "pytest_pageai.tools"


def discover_tools(config: pytest.Config) -> list[Tool]:
    plugins = [each for each in config.pluginmanager.get_plugins() if isinstance(each, ModuleType)]
    conftests = {
        Path(file): each for each in plugins if (file := getattr(each, "__file__", None) or "").endswith("conftest.py")
    }
    modules = [conftests[path] for path in sorted(conftests)]
    for folder in _tool_folders(config, conftests):
        modules += _modules_in(folder)
    return [*(tool for module in modules for tool in _marked_in(module)), *_from_entry_points()]


def _marked_in(module: ModuleType) -> list[Tool]:
    # Not isinstance: that would wake a lazy object, such as Django's settings.
    return [each for each in vars(module).values() if issubclass(type(each), Tool) and not each.ours]


def _tool_folders(config: pytest.Config, conftests: Iterable[Path]) -> list[Path]:
    """Beside a conftest or a test, or above one as far as the project's root."""
    items = getattr(config.pluginmanager.get_plugin("session"), "items", ())
    given = [config.invocation_params.dir / each.partition("::")[0] for each in config.args]
    starts = {config.rootpath, *given, *conftests, *(item.path for item in items)}
    places = {*starts, *(above for start in starts for above in start.parents if above.is_relative_to(config.rootpath))}
    return sorted({(place / FOLDER).resolve() for place in places if (place / FOLDER).is_dir()})


def _modules_in(folder: Path) -> Iterator[ModuleType]:
    for path in sorted(folder.rglob("*.py")):
        names = path.relative_to(folder).with_suffix("").parts
        names = names[:-1] if path.stem == "__init__" else names
        if any(name.startswith(("_", "test_")) or "." in name or name == "conftest" for name in names):
            continue
        try:
            yield import_module(".".join([_package_of(folder), *names]))
        except Exception as error:  # the project's code may raise anything
            raise PageAIError(f"The tools in {path} cannot be loaded: {type(error).__name__}: {error}") from error


def _package_of(folder: Path) -> str:
    """The name under which the project imports the folder, so that a tool is not loaded twice; else one of ours."""
    for name, module in list(sys.modules.items()):
        if name.endswith(FOLDER) and folder in (Path(each).resolve() for each in getattr(module, "__path__", ())):
            return name
    if FOLDER not in sys.modules and folder == next(_importable_folders(), None):
        return FOLDER
    name = f"_{digest(str(folder))}_{FOLDER}"
    start = folder / "__init__.py"
    spec = (spec_from_file_location(name, start) if start.is_file() else None) or ModuleSpec(name, None)
    spec.submodule_search_locations = [str(folder)]
    package = sys.modules[name] = module_from_spec(spec)
    try:
        if start.is_file() and spec.loader:
            spec.loader.exec_module(package)
    except BaseException:
        del sys.modules[name]  # or the next test would take the half-loaded package for a good one
        raise
    return name


def _importable_folders() -> Iterator[Path]:
    return (Path(each, FOLDER).resolve() for each in sys.path if Path(each, FOLDER).is_dir())


def _from_entry_points() -> Iterator[Tool]:
    """An entry point names a module of marked functions, one function, a toolkit, or a list of these."""
    for point in sorted(entry_points(group=GROUP), key=lambda each: each.name):
        try:
            loaded = point.load()
            for each in loaded if isinstance(loaded, list | tuple) else [loaded]:
                yield from _marked_in(each) if isinstance(each, ModuleType) else as_tools(each)
        except Exception as error:  # the package's code may raise anything
            raise PageAIError(
                f"The entry point {point.name} = {point.value} of {GROUP} cannot be loaded:"
                f" {type(error).__name__}: {error}"
            ) from error
