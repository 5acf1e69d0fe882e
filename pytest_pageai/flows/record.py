"""The conversation with a planner, from the first view to a finished flow."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any, Protocol

from playwright.sync_api import Error

from ..browser.element import plain_message
from ..errors import CheckFailed, ModelError, PageAIError, RecordingError, ToolError
from ..planners.base import Reply, ToolCall, Turn
from ..recordings.format import Evidence, Flow, digest
from ..text.redaction import redact
from ..text.wording import Wording
from ..tools.base import Tool
from ..tools.catalog import Toolbox
from .briefing import first_request, outcome_of, shortened, view_for
from .completion import Completion
from .context import FlowContext
from .execution import ToolCrashed
from .polish import evidence_for, polish
from .recorder import Recorder, Taken
from .replay import play_named
from .restore import Restorer
from .variants import screen_template

COMPLETE, GIVE_UP = "markObjectiveComplete", "markObjectiveNotCompletable"
CHECK_TOOLS = ("assertPage", "assertPageText", "assertElement", "findOnPage")
_MOST_BARREN_TURNS = 4
_MOST_REPEATS = 4
# After a page change, a batch goes on only with a call that shows that the planner foresaw it.
_FORESEEING = ("assertPage", "assertPageText", "changeWebBrowserTab", "goToWebpage", "wait", "makeComment")


class Supervisor(Protocol):
    """Watches over a repair."""

    briefing: str

    def before_step(self, taken: Taken) -> None: ...
    def after_step(self, taken: Taken) -> None: ...
    def before_completion(self) -> None: ...


class Fatal(Exception):
    """Carries an error past the handlers that would hand it to the planner."""

    def __init__(self, error: PageAIError) -> None:
        self.error = error


class Conversation:
    def __init__(
        self,
        context: FlowContext,
        kind: str,
        recorder: Recorder | None = None,
        supervisor: Supervisor | None = None,
    ) -> None:
        self.context, self.kind = context, kind
        self.recorder = recorder or Recorder(context)
        self._supervisor = supervisor
        self._turns: list[Turn] = []
        self._done = False
        self._summary = ""
        self._evidence: Evidence | None = None
        self._completion = Completion(context, kind)
        self._repeats: Counter[str] = Counter()
        if supervisor is not None:
            self.recorder.before_step = supervisor.before_step

    def run(self) -> Flow:
        context = self.context
        with context.changed(
            recorder=self.recorder,
            on_expect=self._record_claim,
            on_named_flow=lambda name, values: play_named(context, name, values),
        ):
            try:
                return self._run()
            except Fatal as fatal:
                raise fatal.error from fatal.error.__cause__
            except Error as error:
                raise ToolError(f"The browser failed: {plain_message(error)}") from None

    def _run(self) -> Flow:
        context = self.context
        self.recorder.wait_for_page()
        route, screen = context.start_route(context.page.url), screen_template(context)
        context.start_text = (
            context.start_text or context.unless_dialog(lambda: context.session.visible_text(context.page)) or ""
        )
        self._converse()
        steps = self.recorder.finish()
        first_url = steps[0].params["url"] if steps and steps[0].tool == "goToWebpage" else ""
        starts_anywhere = first_url.startswith(("/", "http", "{"))
        flow = Flow(
            route="*" if starts_anywhere else route,
            screen="" if starts_anywhere else screen,
            planner=context.log.planner,
            seed=context.chance.seed,
            steps=steps,
            evidence=self._evidence,
            summary=context.restorer.argument(context.scope.template(self._summary[:2000])),
        )
        return polish(context, flow, self.recorder.taken)

    def _converse(self) -> None:
        context = self.context
        request = first_request(context, self.kind, self._supervisor.briefing if self._supervisor else "")
        barren = 0
        while not self._done:
            if barren >= _MOST_BARREN_TURNS or len(self._turns) >= 2 * context.call.max_steps + 4:
                raise self._stuck(f"The model made no progress in {barren or len(self._turns)} turns.")
            view = view_for(context, self.kind, first=not self._turns)
            image, context.image = context.image, None
            self._completion.has_seen_screenshot |= image is not None
            reply = context.consult(replace(request, turns=shortened(self._turns), view=view, image=image))
            turn, progressed = self._take_turn(reply, view)
            self._turns.append(turn)
            barren = 0 if progressed else barren + 1

    def _stuck(self, message: str) -> PageAIError:
        last = self._turns[-1]
        return self._completion.failure or ModelError(message, Last=(last.reply.text or "\n".join(last.results))[:500])

    def _take_turn(self, reply: Reply, view: str) -> tuple[Turn, bool]:
        if not reply.calls:
            correction = f"Reply with tool calls only. To finish, call {COMPLETE} or {GIVE_UP}."
            return Turn(reply, correction=correction), False
        # The same calls on the same page, and not just the same calls: "next month" may rightly be clicked many times.
        same = digest([[(call.name, call.arguments) for call in reply.calls], view.replace("*", "")])
        self._repeats[same] += 1
        only_waits = all(call.name == "wait" for call in reply.calls)
        if self._repeats[same] > _MOST_REPEATS * (2 if only_waits else 1):
            raise self._stuck("The model goes in circles: it repeats the same calls on the same page.")
        results, progressed = self._run_batch(reply.calls)
        if self._repeats[same] == _MOST_REPEATS - 1:
            results[-1] += " You have done this on this very page before. Try something else, or give up."
        return Turn(reply, results), progressed

    def _run_batch(self, calls: Sequence[ToolCall]) -> tuple[list[str], bool]:
        results: list[str] = []
        stop, unseen, progressed = "", False, False
        for call, following in zip_longest(calls, calls[1:]):
            if stop or self._done:
                results.append(f"Not run: {stop or 'the flow is complete'}.")
                continue
            try:
                tool, arguments = self._read(call)
                if tool.name == COMPLETE and unseen:
                    results.append("Not yet: look at the result first, then call this again.")
                    continue
                taken = self._run_call(tool, arguments, following is None)
            except PageAIError as error:
                if isinstance(error, ModelError | RecordingError) or self.context.page.is_closed():
                    raise
                results.append(f"Error: {error}")
                stop = "an earlier call failed"
                continue
            progressed = True
            unseen |= tool.kind not in ("check", "note") or tool.name == "wait"
            results.append(outcome_of(self.context, self.recorder, taken) if taken else "ok")
            if taken and following:
                stop = self._surprise(taken, following)
        return results, progressed

    def _read(self, call: ToolCall) -> tuple[Tool, dict[str, Any]]:
        tools = self.context.tools
        if tools.get(call.name) is None and self.context.test.run.catalog.everything.get(call.name):
            raise ToolError(f"The tool {call.name!r} is not allowed in this call.")
        try:
            arguments = json.loads(call.arguments.strip() or "{}")
        except (ValueError, RecursionError) as error:
            raise ToolError(f"The arguments are not valid JSON ({error}).") from None
        if not isinstance(arguments, dict):
            raise ToolError("The arguments must be a JSON object.")
        return tools[call.name], arguments

    def _run_call(self, tool: Tool, arguments: dict[str, Any], last_in_batch: bool) -> Taken | None:
        context = self.context
        if tool.name in (COMPLETE, GIVE_UP):
            # Models name these parameters freely, and nothing depends on the names.
            evidence = str(arguments.pop("evidence", None) or "")
            words = next((value for value in arguments.values() if isinstance(value, str)), "")
            if tool.name == GIVE_UP:
                raise Fatal(self._completion.given_up(words))
            self._complete(words, evidence)
            return None
        if len(self.recorder.taken) >= context.call.max_steps:
            raise Fatal(ModelError(f"The flow is not complete after max_steps={context.call.max_steps} steps."))
        try:
            taken = self.recorder.perform(tool, arguments, last_in_batch=last_in_batch)
        except ToolCrashed as error:
            raise (error if tool.graceful_errors else Fatal(error)) from error.__cause__
        except CheckFailed as error:
            self._completion.note_failed_check(context.step, error, len(self.recorder.taken))
            raise
        except Error as error:
            raise ToolError(plain_message(error)) from None
        if tool.kind != "look":
            context.test.run.say(redact(f"  {len(context.log.steps)}. {taken.step.do}"))
            if self._supervisor is not None:
                self._supervisor.after_step(taken)
        self._done = tool.name == "pickElement"
        return taken

    def _surprise(self, taken: Taken, following: ToolCall) -> str:
        if self.context.session.dialogs.held is not None:
            return "a dialog opened"
        if taken.tool.kind != "action" or taken.tool.name == "goToWebpage":
            return ""
        effects, tool = self.recorder.effects_so_far(taken), self.context.tools.get(following.name)
        moved = effects.navigation or effects.tab or effects.closes_tab
        foreseen = tool is not None and tool.name in (*_FORESEEING, COMPLETE)
        return "the page changed" if moved and not foreseen else ""

    def _complete(self, summary: str, evidence: str) -> None:
        self._completion.refuse_unless_done([each.step for each in self.recorder.taken])
        if self._supervisor is not None:
            self._supervisor.before_completion()
        if evidence.strip() and self.kind == "ai":
            self._evidence = evidence_for(self.context, evidence)
            if self._evidence is None:
                raise ToolError(f"The page does not show the evidence {evidence!r}. Quote its text exactly.")
        self._summary, self._done = summary, True

    def _record_claim(self, claim: str) -> None:
        """An `assert` step: a conversation of its own, whose checks become part of the step."""
        context, step = self.context, self.context.step
        wording = Wording(step.params["assertionToTestFor"])
        with context.changed(tools=check_tools(context), wording=wording, restorer=Restorer(context.scope, wording)):
            try:
                step.checks = Conversation(context, "expect").run().steps
            except CheckFailed as error:
                raise Fatal(error) from None


def check_tools(context: FlowContext) -> Toolbox:
    return context.test.run.catalog.for_call([*CHECK_TOOLS, *(() if context.call.cache else ("takeScreenshot",))], ())
