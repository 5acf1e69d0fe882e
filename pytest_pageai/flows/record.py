"""The conversation with a planner, from the first view to a finished flow."""

import json
import re
from collections import Counter
from dataclasses import replace
from typing import Any, Protocol

from playwright.sync_api import Error

from ..browser.dialogs import DialogOpen
from ..browser.element import plain_message
from ..errors import CheckFailed, ModelError, PageAIError, RecordingError, ToolError
from ..planners.base import Brief, Reply, Request, ToolCall, Turn
from ..planners.prompt import system_prompt
from ..recordings.format import Evidence, Flow, Step, digest
from ..text.redaction import redact
from ..tools.base import Tool
from ..tools.catalog import Toolbox
from .briefing import outcome_of, shortened, task_for, tool_specs, view_for, whole_view
from .claims import gap_in_checks
from .context import FlowContext
from .execution import ToolCrashed
from .polish import evidence_for, polish
from .recorder import Recorder, Taken
from .replay import play_named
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
        self._failed_checks: list[Step] = []
        self._last_failure: PageAIError | None = None
        self._nudged = self._has_looked = False
        self._start_text = ""
        self._repeats: Counter[str] = Counter()
        if supervisor is not None:
            self.recorder.before_step = supervisor.before_step

    def run(self) -> Flow:
        context = self.context
        saved = (context.on_expect, context.on_named_flow, context.recorder)
        context.recorder = self.recorder
        context.on_expect, context.on_named_flow = (
            self._record_claim,
            lambda name, values: play_named(context, name, values),
        )
        try:
            return self._run()
        except Fatal as fatal:
            raise fatal.error from fatal.error.__cause__
        except Error as error:
            raise ToolError(f"The browser failed: {plain_message(error)}") from None
        finally:
            context.on_expect, context.on_named_flow, context.recorder = saved

    def _run(self) -> Flow:
        context = self.context
        self.recorder.wait_for_page()
        route, screen = (
            context.route_pattern(context.page.url),
            screen_template(context),
        )
        self._start_text = context.unless_dialog(lambda: context.session.visible_text(context.page)) or ""
        request = Request(
            system_prompt(self.kind, live=not context.call.cache),
            task_for(context, self.kind, self._supervisor.briefing if self._supervisor else ""),
            tool_specs(context.tools),
            brief=Brief(
                self.kind,
                context.wording.template,
                context.scope.fill,
                lambda: whole_view(context),
                lambda: context.session.polls(context.timeout),
            ),
        )
        barren = 0
        while not self._done:
            if barren >= _MOST_BARREN_TURNS or len(self._turns) >= 2 * context.call.max_steps + 4:
                raise self._stuck(f"The model made no progress in {barren or len(self._turns)} turns.")
            view = view_for(context, self.kind, first=not self._turns)
            image, context.image = context.image, None
            self._has_looked |= image is not None
            reply = context.consult(replace(request, turns=shortened(self._turns), view=view, image=image))
            turn, progressed = self._take_turn(reply, view)
            self._turns.append(turn)
            barren = 0 if progressed else barren + 1
        steps = self.recorder.finish()
        starts_anywhere = (
            bool(steps) and steps[0].tool == "goToWebpage" and steps[0].params["url"].startswith(("/", "http", "{"))
        )
        flow = Flow(
            route="*" if starts_anywhere else re.sub(r"\{\w[^{}]*\}", "*", route),
            screen="" if starts_anywhere else screen,
            planner=context.log.planner,
            seed=context.chance.seed,
            steps=steps,
            evidence=self._evidence,
            summary=context.restorer.argument(context.scope.template(self._summary[:2000])) if self._summary else "",
        )
        return polish(context, flow, self.recorder.taken, self._start_text)

    def _stuck(self, message: str) -> PageAIError:
        failure = self._last_failure
        if self.kind == "expect" and isinstance(failure, CheckFailed):
            return failure
        said = self._turns[-1] if self._turns else None
        return ModelError(message, Last=(said.reply.text or "\n".join(said.results))[:500] if said else "")

    def _take_turn(self, reply: Reply, view: str) -> tuple[Turn, bool]:
        if not reply.calls:
            return Turn(
                reply, correction=f"Reply with tool calls only. To finish, call {COMPLETE} or {GIVE_UP}."
            ), False
        # The same calls on the same page, and not just the same calls: "next month" may rightly be clicked many times.
        same = digest([[(call.name, call.arguments) for call in reply.calls], view.replace("*", "")])
        self._repeats[same] += 1
        if self._repeats[same] > _MOST_REPEATS + 4 * all(call.name == "wait" for call in reply.calls):
            raise self._stuck("The model goes in circles: it repeats the same calls on the same page.")
        results: list[str] = []
        stop, acted, progressed = "", False, False
        for index, call in enumerate(reply.calls):
            if stop or self._done:
                results.append(f"Not run: {stop or 'the flow is complete'}.")
                continue
            try:
                tool, arguments = self._read(call)
                if tool.name == COMPLETE and acted:
                    results.append("Not yet: look at the result first, then call this again.")
                    continue
                taken = self._run_call(tool, arguments, index + 1 == len(reply.calls))
            except (ModelError, RecordingError):
                raise
            except PageAIError as error:
                if self.context.page.is_closed():
                    raise
                self._last_failure = (
                    error if isinstance(error, CheckFailed) or not self._failed_checks else self._last_failure
                )
                results.append(f"Error: {error}")
                stop = "an earlier call failed"
                continue
            progressed = True
            acted |= taken is not None and (tool.kind in ("action", "read", "audit", "look") or tool.name == "wait")
            results.append(outcome_of(self.context, self.recorder, taken) if taken else "ok")
            if taken is not None and index + 1 < len(reply.calls):
                stop = self._surprise(taken, reply.calls[index + 1])
        if self._repeats[same] == _MOST_REPEATS - 1:
            results[-1] += " You have done this on this very page before. Try something else, or give up."
        return Turn(reply, results), progressed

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
                raise Fatal(self._given_up(words))
            self._complete(words, evidence)
            return None
        if len(self.recorder.taken) >= context.call.max_steps:
            raise Fatal(ModelError(f"The flow is not complete after max_steps={context.call.max_steps} steps."))
        try:
            taken = self.recorder.perform(tool, arguments, last_in_batch=last_in_batch)
        except ToolCrashed as error:
            raise (error if tool.graceful_errors else Fatal(error)) from error.__cause__
        except CheckFailed:
            self._failed_checks += [context.step] if tool.kind == "check" else []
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
        return (
            "the page changed" if moved and not (tool and (tool.name in _FORESEEING or tool.name == COMPLETE)) else ""
        )

    def _given_up(self, reason: str) -> PageAIError:
        reason = reason or "no reason was given"
        if self.kind == "expect":
            if reason.lower().strip(" .\"'").startswith("visual") and self.context.call.cache:
                return PageAIError(
                    "Only eyes can judge this claim, so it cannot be replayed. Pass cache=False to ask the model on every run."
                )
            seen = {"Check": str(self._last_failure)} if isinstance(self._last_failure, CheckFailed) else {}
            return CheckFailed(f"The claim does not hold: {reason}", **seen)
        kind = CheckFailed if self._failed_checks else PageAIError
        return kind(f"The objective cannot be completed: {reason}")

    def _complete(self, summary: str, evidence: str) -> None:
        context = self.context
        steps = [each.step for each in self.recorder.taken]
        if context.session.dialogs.held is not None:
            raise DialogOpen(context.session.dialogs.held)
        if self.kind == "expect" and not (self._has_looked and not context.call.cache and not self._failed_checks):
            if gap := gap_in_checks(
                context, steps, self._failed_checks, strictly=bool(self._failed_checks) or not self._nudged
            ):
                self._nudged = True
                hint = " If only eyes can judge it, it needs cache=False." if not steps else ""
                raise (
                    self._last_failure
                    if self._failed_checks and self._last_failure
                    else CheckFailed(f"The claim is not tested: {gap}.{hint}")
                )
        if self.kind == "locate":
            raise ToolError("Call pickElement first.")
        if context.schema is not None and self.kind != "expect" and not (steps and any(step.reader for step in steps)):
            raise ToolError("Call readData first: the test wants data.")
        if self._supervisor is not None:
            self._supervisor.before_completion()
        if evidence.strip() and self.kind == "ai":
            self._evidence = evidence_for(context, evidence, self._start_text)
            if self._evidence is None:
                raise ToolError(f"The page does not show the evidence {evidence!r}. Quote its text exactly.")
        self._summary, self._done = summary, True

    def _record_claim(self, claim: str) -> None:
        """An `assert` step: a conversation of its own, whose checks become part of the step."""
        context = self.context
        step, saved = context.step, (context.tools, context.wording, context.restorer)
        context.tools = check_tools(context)
        context.speak_of(step.params["assertionToTestFor"], is_template=True)
        try:
            step.checks = Conversation(context, "expect").run().steps
        except CheckFailed as error:
            raise Fatal(error) from None
        finally:
            context.tools, context.wording, context.restorer = saved


def check_tools(context: FlowContext) -> Toolbox:
    return context.test.run.catalog.for_call([*CHECK_TOOLS, *(() if context.call.cache else ("takeScreenshot",))], ())
