"""Browser tests in plain language: a model records them once, Playwright replays them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .errors import CheckFailed as CheckFailed
    from .errors import ElementNotFound as ElementNotFound
    from .errors import ModelError as ModelError
    from .errors import PageAIError as PageAIError
    from .errors import RecordingError as RecordingError
    from .errors import RecordingMissing as RecordingMissing
    from .errors import ToolError as ToolError
    from .flows.result import FlowResult as FlowResult
    from .page import AIPage as AIPage
    from .planners.base import Usage as Usage
    from .recordings.stores import Store as Store
    from .tools.base import Tool as Tool
    from .tools.base import Toolkit as Toolkit
    from .tools.base import tool as tool

# pytest imports this package in every run, so nothing is loaded until it is asked for.
_HOMES = {
    "AIPage": "page",
    "CheckFailed": "errors",
    "ElementNotFound": "errors",
    "FlowResult": "flows.result",
    "ModelError": "errors",
    "PageAIError": "errors",
    "RecordingError": "errors",
    "RecordingMissing": "errors",
    "Store": "recordings.stores",
    "Tool": "tools.base",
    "ToolError": "errors",
    "Toolkit": "tools.base",
    "Usage": "planners.base",
    "tool": "tools.base",
}
__all__ = list(_HOMES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)
