"""The hooks that other plugins and conftests may implement."""

from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from .recordings.stores import Store


@pytest.hookspec(firstresult=True)
def pytest_pageai_store(config: pytest.Config, setting: str) -> "Store | None":
    """Return the store that the `store` setting names, or None to leave it to others."""
