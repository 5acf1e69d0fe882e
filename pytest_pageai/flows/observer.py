"""The points at which reporting looks in on a call."""

from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from ..browser.element import Element
from ..planners.base import Reply, Request
from ..recordings.format import Step
from .log import FlowLog

if TYPE_CHECKING:
    from .context import FlowContext


class Observer:
    """Does nothing. The plugin's own observer overrides what the run's options need."""

    def call(self, context: "FlowContext") -> AbstractContextManager[object]:
        """Surrounds a whole call."""
        return nullcontext()

    def step(self, context: "FlowContext", step: Step, element: Element | None) -> AbstractContextManager[object]:
        """Surrounds a tool's run, once its element is found. On success the step's log is the call's last."""
        return nullcontext()

    def consulted(self, log: FlowLog, request: Request, reply: Reply) -> None:
        """A planner has answered a request, which is already redacted."""
