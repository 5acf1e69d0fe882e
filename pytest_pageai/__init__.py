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
    from .tools.toolkits.connectors import ApiResponse as ApiResponse
    from .tools.toolkits.connectors import ConnectorsTools as ConnectorsTools
    from .tools.toolkits.emails import Email as Email
    from .tools.toolkits.files import FileInfo as FileInfo
    from .tools.toolkits.files import FilesTools as FilesTools
    from .tools.toolkits.files import LineMatch as LineMatch
    from .tools.toolkits.mailbox import MailboxTools as MailboxTools
    from .tools.toolkits.shell import CommandResult as CommandResult
    from .tools.toolkits.shell import ShellTools as ShellTools
    from .tools.toolkits.tables import TablesTools as TablesTools

# pytest imports this package in every run, so nothing is loaded until it is asked for.
_HOMES = {
    "AIPage": "page",
    "ApiResponse": "tools.toolkits.connectors",
    "CheckFailed": "errors",
    "CommandResult": "tools.toolkits.shell",
    "ConnectorsTools": "tools.toolkits.connectors",
    "ElementNotFound": "errors",
    "Email": "tools.toolkits.emails",
    "FileInfo": "tools.toolkits.files",
    "FilesTools": "tools.toolkits.files",
    "FlowResult": "flows.result",
    "LineMatch": "tools.toolkits.files",
    "MailboxTools": "tools.toolkits.mailbox",
    "ModelError": "errors",
    "PageAIError": "errors",
    "RecordingError": "errors",
    "RecordingMissing": "errors",
    "ShellTools": "tools.toolkits.shell",
    "Store": "recordings.stores",
    "TablesTools": "tools.toolkits.tables",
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
