"""The person at a headed browser: whether there is one, and who drives."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING

from ..browser.presence import is_headed
from ..errors import ToolError
from ..settings import runs_in_ci

if TYPE_CHECKING:
    from .context import FlowContext

_TOOLS = ("setRunMode", "acknowledgeUserInstruction")
_ACKNOWLEDGED = " (you have acknowledged this)"


class Person:
    def __init__(self, context: "FlowContext") -> None:
        self._context = context

    def why_absent(self) -> str:
        """Why nobody can be at the browser, or ""."""
        settings = self._context.settings
        if runs_in_ci():
            return "CI is set"
        if os.environ.get("PYTEST_XDIST_WORKER"):
            return "the test runs in a pytest-xdist worker"
        if not is_headed(self._context.page):
            return "the browser has no window (run pytest with --headed)"
        if settings.mode == "replay" and self._context.test.run_with_planners is None:
            return f"the mode is replay ({settings.mode_source})"
        return ""

    def _require(self) -> None:
        if why := self.why_absent():
            raise ToolError(f"Nobody is at the browser: {why}.")

    def tools(self) -> tuple[str, ...]:
        """The names of the tools that a `page.ai` call gets on top of its own."""
        context = self._context
        if context.settings.demonstrate:
            return _TOOLS  # also with nobody there, so that the error says why
        return _TOOLS if context.call.allowed_tools is None and not self.why_absent() else ()

    def take_over(self) -> str | None:
        from .person_handover import HandOver

        self._require()
        if self._context.log.source == "repaired":
            raise ToolError("A person cannot take over during a repair. Record the call afresh.")
        return HandOver(self._context).run()

    def allow_planners(self, allowed: bool) -> None:
        """For the rest of the test. The run's own replay mode is never lifted."""
        context, test = self._context, self._context.test
        if not context.direct:
            if not allowed:
                raise ToolError("This call is being recorded, so there is no recording that could drive.")
            return
        test.run, test.run_with_planners = test.run_with_planners or test.run, None
        if not allowed and test.run.settings.mode != "replay":
            settings = replace(test.run.settings, mode="replay", mode_source="setRunMode", allow_live=False)
            test.run, test.run_with_planners = replace(test.run, settings=settings), test.run

    def acknowledge(self, instruction: str) -> str:
        self._require()
        context = self._context
        waiting = [at for at, said in enumerate(context.guidance) if not said.endswith(_ACKNOWLEDGED)]
        if not waiting and not context.direct:
            raise ToolError("The person has given no new instruction.")
        for at in waiting:
            context.guidance[at] += _ACKNOWLEDGED
        return f"Acknowledged: {instruction}"
