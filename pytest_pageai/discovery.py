"""Finding a project's own tools."""

from collections.abc import Iterable

import pytest

from .tools.base import Tool


def discover_tools(config: pytest.Config) -> Iterable[Tool]:
    conftests = (
        each
        for each in config.pluginmanager.get_plugins()
        if str(getattr(each, "__file__", "")).endswith("conftest.py")
    )
    return [each for module in conftests for each in vars(module).values() if isinstance(each, Tool)]
