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
    from .tools.activity import ConsoleEntry as ConsoleEntry
    from .tools.activity import NetworkRequest as NetworkRequest
    from .tools.activity import WebSocketFrame as WebSocketFrame
    from .tools.audits.accessibility import AccessibilityReport as AccessibilityReport
    from .tools.audits.accessibility import Violation as Violation
    from .tools.audits.accessibility import ViolationNode as ViolationNode
    from .tools.audits.cookies import CookieInfo as CookieInfo
    from .tools.audits.cookies import CookieReport as CookieReport
    from .tools.audits.links import CheckedLink as CheckedLink
    from .tools.audits.links import LinkReport as LinkReport
    from .tools.base import Tool as Tool
    from .tools.base import Toolkit as Toolkit
    from .tools.base import tool as tool
    from .tools.inspection import ElementInfo as ElementInfo
    from .tools.inspection import Link as Link
    from .tools.inspection import PageInfo as PageInfo
    from .tools.inspection import PageSummary as PageSummary
    from .tools.results import Listing as Listing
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
    "AccessibilityReport": "tools.audits.accessibility",
    "ApiResponse": "tools.toolkits.connectors",
    "CheckFailed": "errors",
    "CheckedLink": "tools.audits.links",
    "CommandResult": "tools.toolkits.shell",
    "ConnectorsTools": "tools.toolkits.connectors",
    "ConsoleEntry": "tools.activity",
    "CookieInfo": "tools.audits.cookies",
    "CookieReport": "tools.audits.cookies",
    "ElementInfo": "tools.inspection",
    "ElementNotFound": "errors",
    "Email": "tools.toolkits.emails",
    "FileInfo": "tools.toolkits.files",
    "FilesTools": "tools.toolkits.files",
    "FlowResult": "flows.result",
    "LineMatch": "tools.toolkits.files",
    "Link": "tools.inspection",
    "LinkReport": "tools.audits.links",
    "Listing": "tools.results",
    "MailboxTools": "tools.toolkits.mailbox",
    "ModelError": "errors",
    "NetworkRequest": "tools.activity",
    "PageAIError": "errors",
    "PageInfo": "tools.inspection",
    "PageSummary": "tools.inspection",
    "RecordingError": "errors",
    "RecordingMissing": "errors",
    "ShellTools": "tools.toolkits.shell",
    "Store": "recordings.stores",
    "TablesTools": "tools.toolkits.tables",
    "Tool": "tools.base",
    "ToolError": "errors",
    "Toolkit": "tools.base",
    "Usage": "planners.base",
    "Violation": "tools.audits.accessibility",
    "ViolationNode": "tools.audits.accessibility",
    "WebSocketFrame": "tools.activity",
    "tool": "tools.base",
}
__all__ = list(_HOMES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)
