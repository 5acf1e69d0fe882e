"""What a planner is told about the task, the page and its own calls."""

import json
import re
from collections.abc import Sequence

from ..browser.view import read_view
from ..planners.base import Brief, Reply, Request, ToolSpec, Turn
from ..planners.prompt import system_prompt, task_prompt
from ..recordings.describe import describe_effects
from ..text.patterns import contains
from ..text.templates import names_in
from ..tools.catalog import Toolbox
from ..tools.extraction import json_schema
from ..tools.schema import compact_schema
from .context import FlowContext
from .execution import show_result
from .recorder import Recorder, Taken

_MOST_VALUES = 40
_RECENT_TURNS = 8


def first_request(context: FlowContext, kind: str, more: str) -> Request:
    """The part of a request that stays the same for a whole conversation."""
    brief = Brief(
        kind,
        context.wording.template,
        context.scope.fill,
        lambda: whole_view(context),
        lambda: context.session.polls(context.timeout),
    )
    system = system_prompt(kind, live=not context.call.cache)
    return Request(system, task_for(context, kind, more), tool_specs(context.tools), brief=brief)


def tool_specs(tools: Toolbox) -> list[ToolSpec]:
    specs = []
    for tool in tools.all():
        schema = tool.schema
        if tool.ours and tool.name == "click":
            schema = schema | {"properties": schema["properties"] | {"optional": {"type": "boolean"}}}
        specs.append(ToolSpec(tool.name, tool.description, schema))
    return specs


def task_for(context: FlowContext, kind: str, more: str) -> str:
    scope = context.scope
    spoken = names_in(context.wording.template)
    names = [
        name for name in dict.fromkeys([*spoken, *scope.values, *reversed(scope.memory)]) if name not in scope.secrets
    ]
    values = {name: show_result(scope.value(name), 1000 if name in spoken else 200) for name in names[:_MOST_VALUES]}
    if context.schema is not None and kind != "expect":
        schema = json.dumps(compact_schema(json_schema(context.schema)), separators=(",", ":"))
        more = f"{more}\nGive the data with readData, to fit this schema: {schema}"
    instruction = context.scope.fill(re.sub(r"\{(?=\w)", r"{\\", context.wording.template))
    return task_prompt(
        kind, instruction, values, list(scope.secrets), scope.today().strftime("%A %Y-%m-%d"), more.strip()
    )


def whole_view(context: FlowContext) -> list[str]:
    view = context.unless_dialog(lambda: read_view(context.session, context.page, context.within))
    return [" " * line.depth + line.text for line in view.lines] if view else []


def view_for(context: FlowContext, kind: str, *, first: bool) -> str:
    session, page = context.session, context.page
    view = context.unless_dialog(lambda: read_view(session, page, context.within))
    lines = [*(f"The person at the browser says: {each}" for each in context.guidance), f"URL: {page.url[:300]}"]
    if view is not None and view.title:
        lines.append(f"Title: {view.title[:200]}")
    if others := [tab.url[:300] for tab in session.context.pages if tab is not page]:
        lines.append(f"Other tabs: {', '.join(others[-8:])}")
    if (dialog := session.dialogs.held) is not None:
        return "\n".join(
            [
                *lines,
                f"A {dialog.type} dialog is open: {json.dumps(dialog.message[:2000], ensure_ascii=False)}",
                "Answer it with handleBrowserDialog.",
            ]
        )
    if view is None:
        return "\n".join([*lines, "The tab is closed."])
    texts = [line.text for line in view.lines]
    if (kind == "expect" or not first) and (gone := _came_and_went(context)):
        lines.append(f"Showed briefly, and is gone: {', '.join(json.dumps(each, ensure_ascii=False) for each in gone)}")
    about = context.scope.fill(context.wording.template)
    lines.append(view.render(about, None if first else session.last_view.get(page)))
    session.last_view[page] = set(texts)
    return "\n".join(lines)


def _came_and_went(context: FlowContext) -> list[str]:
    """The latest such texts of which the planner has not heard, in a view or in this way."""
    session = context.session
    new = [text for text in dict.fromkeys(reversed(session.appeared)) if text not in context.told and len(text) < 200]
    context.told.update(new)
    visible = (context.unless_dialog(lambda: session.visible_text(context.page)) or "") if new else ""
    return [text for text in new if not contains(visible, text)][:3]


def outcome_of(context: FlowContext, recorder: Recorder, taken: Taken) -> str:
    step = taken.step
    if step.tool == "takeScreenshot":
        return "The screenshot comes with the next view."
    result = show_result(taken.result)
    words = ["ok"] if taken.tool.kind != "look" else []
    if step.targets and step.tool in ("click", "doubleClick", "dragAndDrop"):
        words = [f"ok: {step.do}"]  # references mean nothing once their view is gone
    if step.saves:
        parts = f" (its parts are {{{step.saves}.key}} or {{{step.saves}.0}})" if result.startswith(("{", "[")) else ""
        words.append(f"{{{step.saves}}} = {result}{parts}")
    elif result:
        words.append(result)
    if taken.tool.kind == "action":
        words += describe_effects(recorder.effects_so_far(taken))
    return "; ".join(words)


def shortened(turns: Sequence[Turn]) -> list[Turn]:
    """The history with old turns merged into a digest, a block at a time, so that the prefix rarely changes."""
    old = max(0, len(turns) - _RECENT_TURNS // 2) // _RECENT_TURNS * _RECENT_TURNS
    if not old:
        return list(turns)
    lines = [
        (
            result.removeprefix("ok: ").partition(";")[0]
            if result.startswith("ok: ")
            else f"{call.name} {call.arguments} {result.removeprefix('ok')}"
        )[:140]
        for turn in turns[:old]
        for call, result in zip(turn.reply.calls, turn.results, strict=True)
        if not result.startswith(("Error:", "Not run:", "Not yet:")) and call.name != "findOnPage"
    ]
    note = Turn(Reply(text="So far I have done:\n" + "\n".join(lines)), correction="Go on.")
    return [note, *turns[old:]]
