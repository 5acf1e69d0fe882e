"""`page.run` as code. It has no recording, so its step is made from the call's own arguments."""

import ast
import re
from typing import Any

from ..errors import PageAIError
from ..recordings.format import Step
from ..text.templates import Placeholder, escape, split
from ..tools.base import Tool, fold_name
from ..tools.catalog import INTERNAL, built_in
from .actions import Action
from .arguments import Arguments, literal_items
from .calls import FoundCall
from .flows import translation_of, why_not
from .quoting import NoPlainEqual
from .values import Values
from .writer import Writer


def tool_call(call: FoundCall) -> tuple[Tool, dict[str, ast.expr]]:
    """The tool, and its arguments in the order in which they are evaluated."""
    named, *rest = call.node.args
    if not isinstance(named, ast.Constant):
        raise NoPlainEqual("its tool is one of your own, or is computed")
    tool = built_in().get(fold_name(str(named.value)))
    if tool is None or tool.name in INTERNAL:
        raise why_not(str(named.value))
    given = literal_items(rest[0] if rest else None)
    if given is None:
        raise NoPlainEqual("its parameters are computed")
    given |= {str(each.arg): each.value for each in call.node.keywords}
    try:
        spelled = {name: node for key, value in given.items() for name, node in tool.spell({key: value}).items()}
    except PageAIError as error:
        raise NoPlainEqual(error.message.rstrip(".")) from None
    spelled = {name: node for name, node in spelled.items() if getattr(node, "value", node) is not None}
    for name, parameter in tool.parameters.items():
        if parameter.default is parameter.empty and name not in spelled:
            raise NoPlainEqual(f"{tool.name} needs {name}")
    return tool, spelled


def write_tool_call(call: FoundCall, out: Writer, values: Values, arguments: Arguments) -> str | None:
    """Gives the expression for the tool's value."""
    tool, given = tool_call(call)
    answers_dialog = tool.name == "handleBrowserDialog"
    translate = None if answers_dialog else translation_of(tool.name, set(given) - set(tool.element_parameters))
    elements, params = {}, {}
    for name, node in given.items():
        if name not in tool.element_parameters:
            params[name] = _parameter(name, node, values, arguments)
        elif isinstance(node, ast.Constant) and _template(str(node.value), values) != escape(str(node.value)):
            raise NoPlainEqual("its selector has a placeholder")
        else:
            locator = arguments.locator(node, out.page)
            # A call in it must come before those of later arguments, and must not be repeated.
            simple = len(given) == 1 or all(isinstance(each, ast.Constant | ast.Name) for each in given.values())
            elements[name] = locator if simple else out.bind("element", locator)
    if translate is None:
        answer = f"accept({values.text(params['text'])})" if params else "dismiss()"
        dialog = out.variable("dialog")
        out.add(f'{out.page}.once("dialog", lambda {dialog}: {dialog}.{answer})')
        out.note("it answers the next dialog, but not one that is open already")
        return None
    return translate(Action(out, values, Step(do="", tool=tool.name, params=params), elements))


def _parameter(name: str, node: ast.expr, values: Values, arguments: Arguments) -> Any:
    """A constant as a recording would hold it, and a placeholder for anything else."""
    if isinstance(node, ast.List | ast.Tuple) and not any(isinstance(each, ast.Starred) for each in node.elts):
        return [_parameter(name, each, values, arguments) for each in node.elts]
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return _template(node.value, values)
    if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        return node.value
    placeholder = f"argument {len(values.named)}"
    arguments.take_value(placeholder, node, wish=name)
    return f"{{{placeholder}}}"


def _template(text: str, values: Values) -> str:
    """Braces are a placeholder only around a name that is remembered."""

    def one(match: re.Match[str]) -> str:
        part = next(split(match[0]))
        return match[0] if isinstance(part, Placeholder) and values.knows(part.name) else escape(match[0])

    return re.sub(r"\{[^{}]*\}", one, text)
