"""What happened in a call, for the summary and the report. Its text is redacted before it leaves the test."""

import logging
from dataclasses import dataclass, field
from typing import Any

from ..planners.base import Usage

logger = logging.getLogger("pytest_pageai")


@dataclass
class Picture:
    """The window at one moment, with secrets masked."""

    image: bytes = field(repr=False)
    box: list[int] | None = None  # left, top, width and height of the step's element


@dataclass
class StepLog:
    tool: str
    description: str
    params: dict[str, Any] = field(default_factory=dict)  # with placeholders
    seconds: float = 0.0
    result: str = ""
    drift: list[str] = field(default_factory=list)
    kind: str = ""  # the tool's
    findings: list[str] = field(default_factory=list)  # of an audit
    picture: Picture | None = field(default=None, repr=False)

    def __str__(self) -> str:
        return self.description


@dataclass
class TurnLog:
    """One request to a planner, and its reply."""

    task: str  # empty where it is the same as in the turn before
    results: list[str]  # of the calls of the turn before
    view: str
    image: bytes | None = field(repr=False)
    text: str
    calls: list[str]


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
    details: dict[str, str] = field(default_factory=dict)  # of the error
    # These two are kept only for the HTML report.
    turns: list[TurnLog] = field(default_factory=list)
    picture: Picture | None = None  # as the call ended
