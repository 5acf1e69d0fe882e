"""What can be said about a flow's steps only once it is whole."""

import re

from ..browser.query import TEXT_FIELDS
from ..recordings.describe import describe_step
from ..recordings.format import ANY_VALUE, Evidence, Flow, Reader, Step, Target, digest
from ..text.patterns import contains, contains_template, mask_volatile
from ..text.redaction import redact
from ..text.templates import escape, names_in, strings_in
from .context import FlowContext
from .recorder import Taken
from .restore import earlier_in, is_lone_placeholder
from .secrecy import scrub

_ENTERING = ("inputText", "chooseSelectOption")


def evidence_for(context: FlowContext, text: str) -> Evidence | None:
    """The evidence that a planner named, or None where the page has not shown it."""
    session = context.session
    wanted = context.scope.fill(context.scope.template(text))
    answers = [answer for _, answer in session.ask_frames(context.page, "text")]
    visible = contains("\n".join(line for answer in answers for line in answer["lines"]), wanted)
    passing = any(contains(each, wanted) for each in session.appeared)
    if not visible and not passing:
        return None
    template = context.restorer.argument(context.scope.template(text), in_check=True)
    masked = mask_volatile(template, context.wording.text)
    if contains_template(context.start_text, masked, context.scope):
        masked = mask_volatile(template, context.wording.text, keep_small=True)  # "Cart (1)" must not fit "Cart (0)"
    in_notice = any(contains(notice, wanted) for answer in answers for notice in answer["notices"])
    return Evidence(text=masked, transient=passing and (not visible or in_notice))


def polish(context: FlowContext, flow: Flow, taken: list[Taken]) -> Flow:
    _undo_coincidences(context, flow.steps)
    _shorten_waits(context, taken, flow.evidence)
    for index, step in enumerate(flow.steps):
        if step.answer is not None and not _is_used(context, step, flow.steps[index + 1 :], flow.summary):
            step.answer = step.analysed = step.saves = None
        _hide_common_passwords(context, step)
        step.do = describe_step(step)
    # Another test may make the same call with no such call before it, and then needs a flow of its own.
    flow.only_with = _unused_values(context, flow) | dict.fromkeys(sorted(earlier_in(flow)), ANY_VALUE)
    return Flow.model_validate(scrub(flow.as_json(), context.scope))


def with_updates(context: FlowContext, flow: Flow) -> Flow:
    """The flow with today's identities in place of those that drifted."""
    if not context.updates:
        return flow
    flow = flow.model_copy(deep=True)

    def update_reader(reader: Reader) -> None:
        reader.target = reader.target and context.updates.get(digest(reader.target), reader.target)
        for part in (reader.fields or {}).values():
            update_reader(part)

    steps = [*flow.steps, *(check for step in flow.steps for check in step.checks)]
    for step in steps:
        step.targets = {name: context.updates.get(digest(each), each) for name, each in step.targets.items()}
        if step.reader is not None:
            update_reader(step.reader)
    _undo_coincidences(context, flow.steps)
    for step in steps:
        step.do = describe_step(step)
    return flow


def _hide_common_passwords(context: FlowContext, step: Step) -> None:
    """A user name that is also the password would give the password away."""
    for number, password in enumerate(context.secrecy.hidden, 1):
        if step.params.get("text") == escape(password):
            step.params["text"] = f"{{hidden{number}}}"


def _undo_coincidences(context: FlowContext, steps: list[Step]) -> None:
    """A value that the flow enters is not what names the form: "Acme" in "Sign up for Acme" is the page's own."""
    entered = {
        name for step in steps if step.tool in _ENTERING for text in strings_in(step.params) for name in names_in(text)
    }
    entered -= set(context.scope.secrets)

    def undo(template: str) -> str:
        return context.restorer.written_out(template, entered)

    def was_there(template: str) -> bool:
        return bool(entered & set(names_in(template))) and contains_template(
            context.start_text, template, context.scope
        )

    def undo_in(target: Target) -> None:
        if target.name and (
            target.role in TEXT_FIELDS
            or (target.role == "button" and is_lone_placeholder(target.name) and was_there(target.name))
        ):
            target.name = undo(target.name)
        target.field, target.id, target.column = undo(target.field), undo(target.id), undo(target.column)
        for section in target.sections:
            if (
                section.kind != "dialog"
                and was_there(section.text)
                and (target.fields or section.kind == "page")
                and not target.in_row
            ):
                section.text, section.required = undo(section.text), section.kind != "page"
        if not target.in_row and target.fields:
            target.row = [
                anchor for anchor in target.row if not was_there(anchor.text) or len(names_in(anchor.text)) > 1
            ]

    def widen(route: str) -> str:
        return re.sub(r"\{([^{}]+)\}", lambda match: "*" if match[1] in entered else match[0], route)

    for step in steps:
        for target in step.targets.values():
            undo_in(target)
        effects = step.effects
        effects.navigation = effects.navigation and widen(effects.navigation)
        for write in effects.requests:
            write.route = widen(write.route)


def _shorten_waits(context: FlowContext, taken: list[Taken], evidence: Evidence | None) -> None:
    """A wait may end early only where what comes next was not there before the last action, and so tells when."""
    for index, each in enumerate(taken):
        action = next((other for other in reversed(taken[:index]) if other.tool.kind == "action"), None)
        if each.step.tool != "wait":
            continue
        following = next(
            (other for other in taken[index + 1 :] if other.step.tool not in ("wait", "makeComment")), None
        )
        before = action or each
        text = evidence.text if following is None and evidence else None
        if following is None:
            each.step.until_next = bool(
                action and action.step.effects.outward and text is None and action.step.effects.navigation
            )
        elif following.tool.kind == "check" and following.step.params.get("shouldExist", True):
            text = following.step.params.get("text") or following.step.params.get("expected")
        elif following.tool.kind == "action" and following.facts and not following.step.optional:
            each.step.until_next = (
                following.facts["role"],
                following.facts["name"],
            ) not in before.controls_before
        if text is not None:
            each.step.until_next = not contains_template(before.text_before, str(text), context.scope)


def _is_used(context: FlowContext, step: Step, later: list[Step], summary: str) -> bool:
    answer = step.answer or ""
    templates = strings_in([[each.params, each.reader and each.reader.as_json()] for each in later] + [summary])
    names = [target.name for each in later for target in each.targets.values() if target.name]
    names += [anchor.text for each in later for target in each.targets.values() for anchor in target.row]
    if any(name.split("@")[0].split(".")[0] == step.saves for text in [*templates, *names] for name in names_in(text)):
        return True
    chosen = [context.scope.fill(text) for text in [*strings_in([each.params for each in later]), *names]]
    return any(contains(answer, text, ignore_case=True) and not context.wording.mentions(text) for text in chosen)


def _unused_values(context: FlowContext, flow: Flow) -> dict[str, str]:
    """A value that no step holds, such as a count of clicks, has shaped the steps all the same."""
    scope = context.scope
    held = strings_in([[step.as_json() for step in flow.steps], flow.evidence and flow.evidence.text])
    used = {name.split("@")[0] for text in held for name in names_in(text)}
    if any(step.tool == "triggerDonobuFlow" for step in flow.steps):
        return {}
    same_as_used = {str(scope.value(name)) for name in used if scope.knows(name)} | set(map(str, scope.memory.values()))
    return {
        name: digest(str(scope.value(name)), 6)
        for name in sorted(set(names_in(context.wording.template)))
        if name.partition(".")[0] in scope.values
        and not any(each.startswith(f"{name}.") for each in used)
        and str(scope.value(name)) not in same_as_used
        and str(scope.value(name)) not in redact
    }
