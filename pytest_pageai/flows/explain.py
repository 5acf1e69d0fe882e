"""What a person needs in order to act on a failed call."""

import difflib
import shlex

from ..browser.finder import Lost
from ..errors import PageAIError, RecordingError, RecordingMissing
from ..recordings.format import CallKey
from ..recordings.keys import hidden_in
from ..tools.reading import StaleAnswer
from .context import FlowContext
from .replay import Replayer


def why_missing(wanted: CallKey, recorded: list[CallKey], function: str) -> str:
    same = [key for key in recorded if key.kind == wanted.kind and hidden_in(key, wanted.instruction) is not None]
    if any(key.occurrence == wanted.occurrence for key in same):
        return "the call was recorded with another schema"
    if same:
        return (
            f"this is call number {wanted.occurrence + 1} with these words in {function}, and only others are recorded"
        )
    if nearest := difflib.get_close_matches(wanted.instruction, [key.instruction for key in recorded], 1, 0.5):
        return f"the nearest recorded instruction is {nearest[0]!r}"
    return f"nothing like it is recorded for {function}"


def _next_command(context: FlowContext, error: PageAIError) -> str:
    command = f"pytest {shlex.quote(context.test.node_id)}"
    if isinstance(error, RecordingMissing | Lost | StaleAnswer):
        return f"{command} --pageai-mode=auto   (with a model, or under `pageai drive`)"
    if context.log.source not in ("replay", "repaired") and not isinstance(error, RecordingError):
        return command
    instruction = context.call.instruction
    for password in context.secrecy.hidden:
        instruction = instruction.partition(password)[0]
    words = instruction.strip().partition("\n")[0][:60].strip()
    return f"if the app is right: {command} --pageai-mode=auto --pageai-rerecord={shlex.quote(words)}"


def explain(error: PageAIError, context: FlowContext, replayer: Replayer | None) -> None:
    log = context.log
    details = {"Instruction": context.call.instruction}
    if replayer is not None and log.source == "replay" and replayer.steps:
        at, steps = replayer.index, replayer.steps
        details["Step"] = f"{at + 1} of {len(steps)}: {steps[at].do}" if at < len(steps) else "after the last"
    details |= error.details | {"Recording": log.recording}
    if context.test.repeated_address:
        details["Note"] = (
            "This test typed the same random address as on its first run."
            " If the app remembers it, pass fresh_emails=True or --pageai-fresh-emails."
        )
    details["Next"] = details.pop("Next", "") or _next_command(context, error)
    error.details = details
