"""What lasts longer than one call: the run, and the test."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..recordings.format import CallKey
from ..recordings.keys import Site
from ..recordings.library import Change, Library
from ..settings import Settings
from ..tools.catalog import Catalog
from .log import FlowLog
from .observer import Observer


@dataclass
class Run:
    settings: Settings
    library: Library
    catalog: Catalog
    say: Callable[[str], None] = lambda line: None  # shows a line while the test runs
    observer: Observer = field(default_factory=Observer)
    turns: Counter[str] = field(default_factory=Counter)  # how often fixtures of wider scope used each seed
    # Flows that a fixture of wider scope made in a test that then failed, by the fixture's name.
    carried: dict[str, list[Change]] = field(default_factory=dict)


@dataclass
class Finished:
    """A flow that ran to its end, and what to save if the test passes."""

    change: Change | None
    fixture: str | None
    draftable: bool = False


@dataclass
class TestRun:
    __test__ = False

    run: Run
    node_id: str  # as it is given to pytest
    function: str  # its qualified name
    case: str  # its parameters' id
    output_folder: Path
    base_url: Callable[[], str | None] = lambda: None
    fixture: str | None = None  # the fixture of wider scope that is being set up
    run_with_planners: Run | None = None  # the run's own, while setRunMode allows only recordings
    repeated_address: bool = False  # a replay has typed the address of the first run
    started: float = field(default_factory=time.time)
    memory: dict[str, Any] = field(default_factory=dict, repr=False)
    earlier: dict[str, str] = field(default_factory=dict, repr=False)  # the values that its calls have spoken of
    invented: dict[str, str] = field(default_factory=dict, repr=False)  # passwords that a model made up
    logs: list[FlowLog] = field(default_factory=list)
    finished: list[Finished] = field(default_factory=list)
    sites: list[tuple[Site, CallKey]] = field(default_factory=list)
    turns: Counter[str] = field(default_factory=Counter)  # how often each seed was used
    used: dict[str, set[str]] = field(default_factory=dict)  # the flows that ran, by recording
    screens: dict[str, str] = field(default_factory=dict)  # the screen on which each of them ran

    def conclude(self, *, passed: bool, fixtures: list[str]) -> None:
        """Save the test's flows if it passed. Otherwise keep all but the last as drafts."""
        library, carried = self.run.library, self.run.carried
        if passed:
            changes = [change for name in fixtures for change in carried.pop(name, ())]
            for change in changes + [each.change for each in self.finished if each.change]:
                library.commit(change)
            return
        for each in self.finished:
            if each.change is None:
                continue
            if each.fixture is not None:
                carried.setdefault(each.fixture, []).append(each.change)
            if each is self.finished[-1]:  # the likeliest cause of the failure
                library.release(each.change, "pending")
                library.release(each.change, "draft")
            elif each.draftable:
                library.hold(each.change, "draft")
