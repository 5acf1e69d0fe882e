"""What happened in a call, for the summary and the report. Its text is redacted before it leaves the test."""

import logging
from dataclasses import dataclass, field
from typing import Any

from ..planners.base import Usage

logger = logging.getLogger("pytest_pageai")


@dataclass
class StepLog:
    tool: str
    description: str
    params: dict[str, Any] = field(default_factory=dict)  # with placeholders
    seconds: float = 0.0
    result: str = ""
    drift: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return self.description


@dataclass
class FlowLog:
    kind: str
    instruction: str
    recording: str = ""  # where it is kept
    source: str = ""  # model, replay or repaired; empty for `page.run`
    planner: str = ""
    steps: list[StepLog] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    diff: list[str] = field(default_factory=list)  # of a repair
    usage: Usage = field(default_factory=Usage)
    seconds: float = 0.0
    error: str = ""
