"""Which tools there are, and which of them a call may use."""

from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from typing import Any

from ..errors import PageAIError, ToolError
from .base import Tool, Toolkit, fold_name, suggest

GivenTool = Tool | Toolkit | Callable[..., Any]

_MODULES = (
    "pointer", "fields", "navigation", "reading", "checks", "extraction", "ending",
    "audits.accessibility", "audits.links", "audits.cookies", "downloads", "scripts", "reuse", "inspection", "activity",
    "person",
)  # fmt: skip
ALWAYS = ("markObjectiveComplete", "markObjectiveNotCompletable")
DEFAULT = (
    "click", "doubleClick", "hoverOverElement", "inputText", "inputRandomizedEmailAddress", "chooseSelectOption",
    "pressKey", "scrollPage", "goToWebpage", "goForwardOrBack", "changeWebBrowserTab", "handleBrowserDialog", "wait",
    "rememberPageText", "analyzePageText", "assert", "assertPage", "assertElement", "makeComment", "uploadFile",
    "dragAndDrop", "findOnPage", "takeScreenshot", *ALWAYS,
)  # fmt: skip
# Offered only by the calls that they belong to.
INTERNAL = ("pickElement", "readData")


@cache
def built_in() -> dict[str, Tool]:
    modules = (import_module(f".{name}", __package__) for name in _MODULES)
    return {
        fold_name(each.name): each for module in modules for each in vars(module).values() if isinstance(each, Tool)
    }


def as_tools(given: GivenTool) -> list[Tool]:
    if isinstance(given, Toolkit):
        return list(given)
    if not callable(given):
        raise PageAIError(f"{given!r} is not a tool, a toolkit or a function.")
    return [given if isinstance(given, Tool) else Tool(given)]


def _is_of_toolkit(tool: Tool) -> bool:
    return tool.ours and tool.origin != "built in"


def _told_apart(tools: list[Tool]) -> list[Tool]:
    """Where toolkits of two kinds have a `delete`, they become `files_delete` and `tables_delete`."""
    shared = {one.name for one in tools for other in tools if one.name == other.name and one.origin != other.origin}
    return [
        each.renamed(f"{each.origin.removesuffix('Tools').lower()}_{each.name}")
        if each.name in shared and _is_of_toolkit(each)
        else each
        for each in tools
    ]


def _refuse_clash(known: Tool, tool: Tool) -> None:
    if known.function != tool.function:
        cure = (
            'Tell their toolkits apart with a prefix, as in toolkit.named("billing").'
            if _is_of_toolkit(tool) and _is_of_toolkit(known)
            else 'Rename yours, or mark it @tool(name="another").'
        )
        origins = " and ".join(f"{each.name} ({each.origin})" for each in (known, tool))
        raise PageAIError(f"Two tools have the same name: {origins}. {cure}")


class Toolbox:
    """Tools by name, in either spelling."""

    def __init__(self, tools: Iterable[Tool] = ()) -> None:
        self._tools: dict[str, Tool] = {}
        for each in tools:
            self.add(each)

    def add(self, tool: Tool) -> None:
        _refuse_clash(self._tools.setdefault(fold_name(tool.name), tool), tool)

    def get(self, name: str) -> Tool | None:
        return self._tools.get(fold_name(name))

    def all(self) -> list[Tool]:
        return list(self._tools.values())

    def __getitem__(self, name: str) -> Tool:
        tool = self.get(name)
        if tool is None:
            raise ToolError(f"There is no tool {name!r}.{suggest(name, (each.name for each in self.all()))}")
        return tool


class Catalog:
    """Our tools, and the ones that a project marked with `@tool`."""

    def __init__(self, discover: Callable[[], Iterable[Tool]] = tuple) -> None:
        self._discover = discover
        self._everything: Toolbox | None = None

    @property
    def everything(self) -> Toolbox:
        if self._everything is None:
            self._everything = Toolbox([*built_in().values(), *self._discover()])
        return self._everything

    def for_call(self, allowed: Iterable[str | GivenTool] | None, extra: Iterable[GivenTool]) -> Toolbox:
        if isinstance(allowed, str):
            raise PageAIError(f"allowed_tools takes a list of names, such as [{allowed!r}].")
        if isinstance(extra, str) or not isinstance(extra, Iterable):
            raise PageAIError("tools= takes a list of functions and toolkits.")
        wanted = [*(allowed or ()), *extra]
        objects = [tool for each in wanted if not isinstance(each, str) for tool in as_tools(each)]
        given = _told_apart(objects)
        given_names = {fold_name(each.name) for each in [*objects, *given]}
        names = [each for each in wanted if isinstance(each, str) and fold_name(each) not in given_names]
        chosen = Toolbox(self.everything[name] for name in [*(DEFAULT if allowed is None else ALWAYS), *names])
        for tool in given:
            # Also where ours is not in this call: a recording knows a tool by its name alone.
            _refuse_clash(built_in().get(fold_name(tool.name), tool), tool)
            chosen.add(tool)
        return chosen
