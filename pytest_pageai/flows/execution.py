"""The one place where a tool is run, whoever asked for it: the test, a planner or a recording."""

import json
import logging
import re
import time
from collections.abc import Mapping
from dataclasses import asdict, is_dataclass
from itertools import count
from typing import Any

from playwright.sync_api import Error, Locator
from pydantic import BaseModel

from ..browser.dialogs import DialogOpen
from ..browser.element import Element, plain_message
from ..errors import CheckFailed, PageAIError, ToolError
from ..recordings.format import Step
from ..text.redaction import redact
from ..text.templates import in_script, in_url, names_in, strings_in
from ..text.urls import origin_of
from ..tools.base import Tool
from .context import FlowContext
from .log import StepLog, logger

_ENCODINGS = {"url": in_url, "code": in_script}
_LEAST_ACTION_MS = 2000  # a short timeout is about waiting for an element, not about the click on one that is there
_LONGEST_RESULT = 6000


class ToolCrashed(ToolError):
    """A user's tool raised an exception."""


class CheckCrashed(ToolCrashed, CheckFailed):
    """A user's tool failed an assertion."""


def arguments_for(
    context: FlowContext, tool: Tool, params: Mapping[str, Any], as_given: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """Validated arguments. `params` are templates; `as_given` are not, and have the selectors where there are any."""
    scope = context.scope
    context.secrecy.invent_passwords_in(params)

    def fill(name: str, value: Any) -> Any:
        encode = _ENCODINGS.get(name) if tool.ours and isinstance(value, str) else None
        return scope.fill(value, encode) if encode else scope.fill_data(value)

    for name in tool.element_parameters:
        if as_given is not None and as_given.get(name) is None and tool.parameters[name].default is not None:
            raise ToolError(f"Wrong arguments for {tool.name}: {name} is required.")
    rest = dict.fromkeys(tool.element_parameters) if as_given is None else dict(as_given)
    return tool.validate(rest | {name: fill(name, value) for name, value in params.items()})


def execute(
    context: FlowContext, tool: Tool, step: Step, arguments: dict[str, Any], elements: Mapping[str, Any]
) -> Any:
    """Run a tool, keep its result in memory, and log the step."""
    element = next((each for each in elements.values() if isinstance(each, Element)), None)
    context.step = step
    context.secrecy.guard_step(tool, step, arguments, element)
    for name, each in elements.items():
        arguments[name] = each.locator if tool.element_parameters[name] is Locator else each
    with context.test.run.observer.step(context, step, element):
        started = time.monotonic()
        if tool.kind == "action":
            context.session.action_times.append(time.time())
        timeout = context.timeout
        if tool.kind == "action" and element is not None:
            context.timeout = max(timeout, _LEAST_ACTION_MS)
        try:
            result = _invoke(context, tool, arguments)
        finally:
            context.timeout = timeout
            context.step = step  # a tool may have run steps of its own
        _keep(context, tool, step, result)
        if not context.app.homes and origin_of(context.page.url):
            context.app.homes.append(context.page.url)  # the call began on a blank page
        log_step(context, tool, step, result, time.monotonic() - started)
    return result


def _invoke(context: FlowContext, tool: Tool, arguments: dict[str, Any]) -> Any:
    dialogs, page = context.session.dialogs, context.page
    if tool.ours and tool.name == "handleBrowserDialog":
        return tool.invoke(arguments, context=context)
    dialogs.check_clear()
    try:
        return dialogs.run(lambda: tool.invoke(arguments, page=page, context=context))
    except DialogOpen:
        if tool.kind == "action" or tool.name == "wait":
            return None  # the dialog is what the step did
        raise
    except PageAIError:
        raise
    except Error as error:
        if not tool.ours:
            raise ToolCrashed(f"{tool.name} failed: {plain_message(error)}") from error
        if tool.name in ("click", "pressKey") and page.is_closed() and context.page is not page:
            return None  # closing its popup is what the step did
        raise ToolError(f"{tool.name} failed: {plain_message(error)}") from None
    except Exception as error:
        if tool.ours:
            raise
        kind = CheckCrashed if isinstance(error, AssertionError) else ToolCrashed
        raise kind(f"{tool.name} raised {type(error).__name__}: {error}") from error


def _keep(context: FlowContext, tool: Tool, step: Step, result: Any) -> None:
    if step.saves is None and tool.keeps and result is not None and not context.replaying:
        names = (tool.name if number == 1 else f"{tool.name}{number}" for number in count(1))
        step.saves = next(name for name in names if name not in context.saved)
    if step.saves is not None:
        context.memory[step.saves] = result
        context.saved.add(step.saves)
        context.restorer.spoken.add(step.saves)


def log_step(context: FlowContext, tool: Tool, step: Step, result: Any = None, seconds: float = 0.0) -> None:
    shown = "" if tool.kind == "look" else show_result(result, 300)
    if step.saves:
        shown = f"{{{step.saves}}} = {shown}"
    if tool.kind != "look":
        findings = list(result.findings()) if tool.kind == "audit" else []
        entry = StepLog(
            tool.name,
            step.do,
            step.params,
            seconds,
            shown,
            [*map(redact, context.drift)],
            kind=tool.kind,
            findings=findings,
        )
        context.log.steps.append(entry)
    context.drift = []
    if logger.isEnabledFor(logging.INFO):
        line = f"step {len(context.log.steps)}: {tool.name}: {step.do}"
        made = {each.result.partition(" = ")[0]: number for number, each in enumerate(context.log.steps[:-1], 1)}
        names = (re.split("[.@]", name)[0] for text in strings_in(step.params) for name in names_in(text))
        used = dict.fromkeys(f"{{{name}}}" for name in names)
        line += "".join(f"; {name} from step {made[name]}" for name in used if name in made)
        logger.info("%s", redact(f"{line} -> {shown}" if shown else line))


def _as_json(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return value.model_dump()
    if isinstance(value, bytes):
        return f"({len(value)} bytes)"
    return asdict(value) if is_dataclass(value) and not isinstance(value, type) else str(value)


def show_result(result: Any, most: int = _LONGEST_RESULT) -> str:
    if result is None or isinstance(result, Locator):
        return ""
    if isinstance(result, str) or hasattr(result, "findings"):
        text = str(result)
    else:
        try:
            enough = result[: most // 2] if isinstance(result, list) else result
            text = json.dumps(enough, default=_as_json, ensure_ascii=False)
        except (TypeError, ValueError):
            text = str(result)
    text = redact(text[: most + 2000])
    return text if len(text) <= most else f"{text[:most]}… (cut short)"
