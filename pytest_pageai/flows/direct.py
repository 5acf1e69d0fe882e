"""`page.run`: one tool, called by the test itself."""

from collections.abc import Mapping
from typing import Any

from playwright.sync_api import Locator, Page

from ..browser.element import Element, Selection
from ..errors import PageAIError, ToolError
from ..recordings.describe import describe_call
from ..recordings.format import Step
from ..recordings.keys import Site
from ..text.templates import map_strings
from ..tools.base import Tool, Toolkit
from ..tools.catalog import INTERNAL, GivenTool, as_tools
from .call import Call
from .context import FlowContext
from .execution import ToolCrashed, arguments_for, execute
from .perform import perform, running
from .replay import play_named
from .state import TestRun


def run_tool(test: TestRun, site: Site, page: Page, wanted: str | GivenTool, given: Mapping[str, Any]) -> Any:
    if isinstance(wanted, Toolkit):
        raise ToolError(f'Pick one tool of the toolkit, such as toolkit["{next(iter(wanted)).name}"].')
    tool = test.run.catalog.everything[wanted] if isinstance(wanted, str) else as_tools(wanted)[0]
    if tool.ours and tool.name in INTERNAL:
        raise ToolError(f"{tool.name} belongs to page.ai.extract and page.ai.locate.")
    params = tool.spell(given)
    if tool.ours and tool.name in ("assert", "analyzePageText"):
        # They judge language, so they are recorded like any other call.
        words = "\n".join(filter(None, tool.validate(params).values()))
        return perform(test, Call("expect" if tool.name == "assert" else "analyze", words, site), page).data
    selectors = {name: params.pop(name) for name in tool.element_parameters if name in params}
    with running(test, Call("ai", tool.name, site), page, "run") as context:
        context.direct = True
        context.on_named_flow = lambda name, values: play_named(context, name, values)
        # Only text for our own tools has placeholders. Code, records and objects arrive as they are.
        texts = {
            name: map_strings(value, context.scope.template)
            for name, value in params.items()
            if tool.ours and name != "code" and _is_text(value)
        }
        as_given = {name: value for name, value in params.items() if name not in texts}
        arguments = arguments_for(context, tool, texts, as_given | selectors)
        selectors = {name: selector for name, selector in selectors.items() if selector is not None}
        if tool.kind == "action" and tool.name != "handleBrowserDialog":
            context.session.appeared.clear()
        named = {name: _selector_words(each) for name, each in selectors.items()}
        step = Step.model_construct(do=describe_call(tool.name, params, named), tool=tool.name, params=texts)
        try:
            elements = context.session.dialogs.run(lambda: _elements(context, tool, selectors)) if selectors else {}
            found = {name: each.state for name, each in elements.items() if isinstance(each, Element)}
            named |= {name: f'{state["role"]} "{state["name"]}"' for name, state in found.items() if state["name"]}
            step.do = describe_call(tool.name, params, named)
            return execute(context, tool, step, arguments, elements)
        except PageAIError as error:
            if not isinstance(error, ToolCrashed):
                error.details = {"Step": step.do, **error.details}
            raise


def _selector_words(selector: object) -> str:
    return (selector.description or "a locator") if isinstance(selector, Locator) else repr(selector)


def _is_text(value: object) -> bool:
    return isinstance(value, str) or (
        type(value) is list and len(value) < 100 and all(type(each) is str for each in value)
    )


def _elements(context: FlowContext, tool: Tool, selectors: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: context.selection(selector)
        if tool.element_parameters[name] is Selection
        else context.resolve(selector, tool, first=not index)
        for index, (name, selector) in enumerate(selectors.items())
    }
