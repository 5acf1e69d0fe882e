"""One call from start to end: replay it, record it or repair it, as the mode allows."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

from playwright.sync_api import Error, Page
from pydantic import PydanticUserError

from ..browser.element import plain_message
from ..browser.finder import Lost
from ..errors import ModelError, PageAIError, RecordingMissing, ToolError
from ..planners.choose import WAYS_TO_GET_A_MODEL, choose_planner, choose_planner_for_steps
from ..recordings.format import CallKey, Flow, digest
from ..recordings.keys import hidden_in, same_call
from ..recordings.library import Change, Stored
from ..text.redaction import redact
from ..text.templates import EARLIER, names_in
from ..text.urls import fits_route
from ..tools.catalog import Toolbox
from ..tools.extraction import schema_digest
from ..tools.reading import StaleAnswer
from .call import Call
from .context import FlowContext
from .explain import explain, why_missing
from .log import FlowLog
from .planning import require_planner
from .polish import with_updates
from .record import Conversation, check_tools
from .recorder import Recorder
from .repair import repair
from .replay import Replayer
from .result import FlowResult, Source
from .secrecy import hide, scrub
from .state import Finished, TestRun
from .variants import Variants, current_screen


@contextmanager
def running(test: TestRun, call: Call, page: Page, kind: str) -> Iterator[FlowContext]:
    """The frame of every call: its log, its secrets, its dialogs, and one kind of error."""
    log = FlowLog(kind, call.instruction)
    started = time.monotonic()
    try:
        if page.is_closed():
            raise ToolError("The page is closed.")
        context = FlowContext(test, call, page, log)
        test.logs.append(log)
        with context.session.dialogs.attended(), test.run.observer.call(context):
            for name, secret in (call.secrets or {}).items():
                context.secrecy.learn(name, secret)
            yield context
    except Error as error:
        log.error = f"The browser failed: {plain_message(error)}"
        raise ToolError(log.error) from None
    except PageAIError as error:
        log.error = error.message
        raise
    finally:
        log.seconds = time.monotonic() - started


def perform(test: TestRun, call: Call, page: Page) -> FlowResult[Any]:
    call.validate()
    with running(test, call, page, call.kind) as context:
        performance = _Performance(context)
        try:
            flow = performance.run()
        except PageAIError as error:
            explain(error, context, performance.replayer)
            raise
        test.earlier |= {EARLIER + name: text for name, text in context.restorer.spoken_values()}
        log = context.log
        summary = (
            redact(context.scope.fill(flow.summary))
            if all(map(context.scope.knows, names_in(flow.summary)))
            else flow.summary
        )
        return FlowResult(
            cast(Source, log.source),
            log.steps,
            dict(test.memory),
            performance.data(flow),
            summary,
            cast(Any, context.page),
            log.usage,
        )


def _superseded(old: list[Stored], flow: Flow, *, all_of_them: bool) -> list[Stored]:
    """The flows that a fresh one replaces. Those of a shared call on other pages belong to other tests."""
    same_page = [each for each in old if (each.flow.route, each.flow.only_with) == (flow.route, flow.only_with)]
    return old if all_of_them else [each for each in same_page if each.flow.screen == flow.screen or len(old) == 1]


class _Performance:
    def __init__(self, context: FlowContext) -> None:
        self.context, self.call, self.test = context, context.call, context.test
        self.settings, self.library = context.settings, context.test.run.library
        self.file = self.call.site.key(self.library.root)
        self.replayer: Replayer | None = None
        self.key = CallKey(kind=self.call.kind, instruction=self.call.instruction)

    def _tools(self) -> Toolbox:
        call, catalog = self.call, self.test.run.catalog
        if call.kind == "expect":
            return check_tools(self.context)
        if call.kind == "ai":
            tools = catalog.for_call(call.allowed_tools, call.tools)
            for name in [*self.context.person.tools(), *(() if call.schema is None else ("readData",))]:
                tools.add(catalog.everything[name])
            return tools
        own = {"extract": "readData", "locate": "pickElement", "analyze": "analyzePageText"}[call.kind]
        return catalog.for_call([own, "findOnPage"], ())

    def _full_key(self) -> CallKey:
        call = self.call
        try:
            shape = "" if call.schema is None else schema_digest(call.schema)
        except PydanticUserError as error:
            raise PageAIError(f"The schema is not a type that pydantic can validate: {error.message}") from None
        key = self.key.model_copy(update={"occurrence": call.site.rank, "shape": shape})
        # Words that are built at run time, or differ only in a password, may be the same at two places.
        rivals = [
            used
            for site, used in self.test.sites
            if site != call.site and (site.path, site.function) == (call.site.path, call.site.function)
        ]
        while any(same_call(used, key) for used in rivals):
            key.occurrence += 1
        return key

    def run(self) -> Flow:
        context, call, settings = self.context, self.call, self.settings
        context.tools, self.key = self._tools(), self._full_key()
        if call.kind == "ai":
            context.unless_dialog(lambda: context.session.forget_appeared(context.page))
        if not call.cache:
            context.planner = require_planner(self.test, call)
            flow = self._converse()
            self.test.finished.append(Finished(None, None))
            return flow
        context.log.recording = self.library.store.describe(self.file)
        afresh = settings.mode == "record" or (
            settings.mode == "auto" and bool(settings.rerecord) and str(settings.rerecord) in call.instruction
        )
        found = self.library.lookup(call.site, self.key)
        while True:
            usable = [each for each in found if each.source == "pending" or not afresh]
            self._take_hidden(usable)
            choice = Variants(context, usable, can_record=settings.mode != "replay").choose() if usable else None
            if choice and choice.stored:
                return self._replay(choice.stored)
            why = (
                choice.why_not
                if choice
                else why_missing(self.key, self.library.instructions_near(call.site), call.site.function)
            )
            if settings.mode == "replay":
                raise RecordingMissing(f"There is no recording to replay ({settings.mode_source}): {why}.")
            with self.library.shared.lock(f"{self.file} {digest([call.kind, call.instruction])}"):
                known, found = found, self.library.lookup(call.site, self.key)
                # Otherwise another worker has recorded it while we waited.
                if {digest(each.flow) for each in found} <= {digest(each.flow) for each in known}:
                    return self._record([each for each in found if each.source == "store"] if afresh else [], why)

    def _take_hidden(self, found: list[Stored]) -> None:
        for password in (hidden_in(found[0].change.key, self.call.instruction) or []) if found else ():
            self.context.secrecy.hide_spelled_out(password)

    def _converse(self) -> Flow:
        context, call = self.context, self.call
        context.log.source = "model"
        for _, _, value in redact.find(call.instruction):
            if value in call.instruction and not redact.is_common(value):
                context.secrecy.hide_spelled_out(value)  # a password that an earlier call typed
        self.test.run.say(f"pageai records a call in {call.site.function}")
        if call.kind != "analyze":
            return Conversation(context, call.kind).run()
        route = context.start_route(context.page.url)
        step = Recorder(context).perform(context.tools["analyzePageText"], {"analysisToRun": call.instruction}).step
        return Flow.model_validate(
            scrub(Flow(route=route, planner=context.log.planner, steps=[step]).as_json(), context.scope)
        )

    def _record(self, old: list[Stored], why: str) -> Flow:
        context, call = self.context, self.call
        takes_steps = call.kind == "ai" and call.schema is None
        context.planner = (choose_planner_for_steps if takes_steps else choose_planner)(self.settings)
        if context.planner is None:
            raise ModelError(
                f"The call needs recording ({why if not old else 'as asked'}), and no model is set up.",
                Next="\n".join(WAYS_TO_GET_A_MODEL),
            )
        screen = current_screen(context)
        flow = self._converse()
        outdated = _superseded(old, flow, all_of_them=context.is_tests_own)
        change = Change(
            file=self.file,
            function=call.site.function,
            key=hide(self.key, context.secrecy.hidden),
            name=call.name,
            flow=flow,
            replaces=[digest(each.flow) for each in outdated],
            moved_from=next((each.change.moved_from for each in outdated), None),
        )
        self.library.hold(change, "pending")
        self._finish(change, flow, change, draftable=not old, screen=screen)
        return flow

    def _replay(self, stored: Stored) -> Flow:
        context, flow, log = self.context, stored.flow, self.context.log
        log.source, log.planner, context.chance.seed = "replay", flow.planner, flow.seed
        if stored.source == "draft":
            log.notes.append("replayed a draft that a failed run left")
        if stored.change.moved_from:
            log.recording = self.library.store.describe(stored.change.moved_from)
        self.test.used.setdefault(stored.change.moved_from or self.file, set()).add(digest(flow))
        screen = current_screen(context) if self.settings.mode != "replay" else ""
        if self.settings.update:
            context.start_text = context.unless_dialog(lambda: context.session.visible_text(context.page)) or ""
        start = context.page.url
        replayer = self.replayer = Replayer(context, flow.steps)
        try:
            replayer.validate()
            replayer.play(flow.evidence)
        except (Lost, StaleAnswer) as error:
            flow = self._mend(flow, replayer, error, stored)
        except PageAIError:
            if stored.source == "draft":
                self.library.release(stored.change, "draft")
                log.notes.append("the draft failed and was dropped; the next run records afresh")
            raise
        change = stored.change.model_copy(update={"name": self.call.name})
        flow = with_updates(context, flow)
        if flow != stored.flow:
            flow, replaces = Flow.model_validate(scrub(flow.as_json(), context.scope)), [digest(stored.flow)]
            if flow.route != "*" and not fits_route(flow.route, start, context.scope):
                flow.route, replaces = context.start_route(start), []  # the old flow may be right on its own page
            change = change.model_copy(update={"flow": flow, "mends": True, "replaces": change.replaces + replaces})
            self.library.release(stored.change, "draft")
        unsaved = stored.source != "store" or change != stored.change or change.moved_from
        writes = self.settings.mode != "replay" or (self.settings.update and flow != stored.flow)
        if writes and log.source == "repaired":
            self.library.hold(change, "pending")
        self._finish(
            change,
            flow,
            change if unsaved and writes else None,
            draftable=stored.source != "store" and not change.replaces,
            screen=screen,
        )
        return flow

    def _mend(self, flow: Flow, replayer: Replayer, error: PageAIError, stored: Stored) -> Flow:
        context, settings = self.context, self.settings
        if settings.mode == "replay" or settings.strict or (planner := choose_planner(settings)) is None:
            if stored.source == "draft":
                self.library.release(stored.change, "draft")
            raise error
        context.planner, context.log.source = planner, "repaired"
        self.test.run.say(redact(f"pageai repairs step {replayer.index + 1} of: {context.call.instruction}"))
        if isinstance(error, Lost):
            try:
                return repair(context, flow, replayer.index, error.message)
            except PageAIError as failure:
                failure.details = {"Repairing": error.message, **error.details, **failure.details}
                raise
        # The text has changed, so the question is asked again. Steps that hold the answer's placeholder follow it.
        old = flow.steps[replayer.index]
        new = Recorder(context).perform(context.tools[old.tool], context.scope.fill_data(old.params))
        later = flow.steps[replayer.index + 1 :]
        if new.step.answer != old.answer and later and f"{{{old.saves}" not in str([step.as_json() for step in later]):
            raise error
        context.memory[old.saves or old.tool] = new.result
        replayer.steps[replayer.index] = old.model_copy(
            update={"answer": new.step.answer, "analysed": new.step.analysed}
        )
        context.log.diff = [f"- {old.answer}", f"+ {new.step.answer}"]
        replayer.index += 1
        try:
            replayer.play(flow.evidence)
        except (Lost, StaleAnswer) as again:
            return self._mend(flow.model_copy(update={"steps": replayer.steps}), replayer, again, stored)
        return flow.model_copy(update={"steps": replayer.steps})

    def _finish(
        self,
        change: Change,
        flow: Flow,
        unsaved: Change | None,
        *,
        draftable: bool,
        screen: str,
    ) -> None:
        test = self.test
        test.finished.append(Finished(unsaved, test.fixture, draftable))
        test.sites.append((self.call.site, change.key))
        test.used.setdefault(self.file, set()).add(digest(flow))
        test.screens[digest(flow)] = screen

    def data(self, flow: Flow) -> Any:
        context = self.context
        if self.call.kind == "locate":
            return context.finder.live_locator(flow.steps[-1].targets["selector"])
        return context.memory.get("analyzePageText") if self.call.kind == "analyze" else context.data
