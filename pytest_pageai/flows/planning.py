"""The gate to a planner: whether one may be asked, the budget, and the redaction of what it is told."""

from dataclasses import replace

from ..errors import ModelError
from ..planners.base import Planner, Reply, Request, Turn
from ..planners.choose import WAYS_TO_GET_A_MODEL, choose_planner
from ..text.redaction import redact
from ..text.templates import map_strings
from .budget import check_budget, spend
from .call import Call
from .log import FlowLog
from .state import Run, TestRun


def require_planner(test: TestRun, call: Call) -> Planner:
    settings = test.run.settings
    if settings.mode == "replay" and (call.cache or not settings.allow_live):
        raise ModelError(
            f"This call asks a model on every run, and the mode is replay ({settings.mode_source}).",
            Next="pass --pageai-allow-live to let cache=False calls ask the model",
        )
    planner = choose_planner(settings)
    if planner is None:
        raise ModelError("This call needs a model, and none is set up.", Next="\n".join(WAYS_TO_GET_A_MODEL))
    return planner


def _redacted(turn: Turn) -> Turn:
    """A password that the model wrote out is not sent back to it."""
    reply = turn.reply
    calls = [replace(call, arguments=redact(call.arguments)) for call in reply.calls]
    if calls != list(reply.calls) or redact(reply.text) != reply.text:
        reply = Reply(calls, redact(reply.text), reply.usage, map_strings(reply.echo, redact))
    return Turn(reply, [redact(result) for result in turn.results], turn.correction)


def consult(run: Run, planner: Planner, request: Request, log: FlowLog) -> Reply:
    check_budget(run)
    turns = [_redacted(turn) for turn in request.turns] if redact else request.turns
    request = replace(request, task=redact(request.task), view=redact(request.view), turns=turns)
    reply = planner.plan(request)
    run.observer.consulted(log, request, reply)
    log.usage += reply.usage
    log.planner = planner.name
    spend(run, planner.name, reply.usage.cost)
    return reply
