"""What the HTML report knows of a run, gathered from the reports of all workers."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from .results import Json, drift_of, was_repaired

# In the order in which they matter to a reader.
MARKS = ("failed", "repaired", "drifted", "rerun", "findings", "recorded", "passed", "skipped")
_NEED_ATTENTION = MARKS[:4]


@dataclass
class Outcome:
    """One test, or a file that could not be collected."""

    name: str
    status: str = "passed"  # or failed, or skipped
    reason: str = ""  # in one line
    failures: list[str] = field(default_factory=list)  # as pytest prints them
    seconds: float = 0.0
    reran: bool = False
    attempts: list[Json] = field(default_factory=list)  # the results of those that made a call

    @property
    def flows(self) -> list[Json]:
        return [flow for attempt in self.attempts for flow in attempt["flows"]]

    @property
    def findings(self) -> list[str]:
        return [finding for flow in self.flows for step in flow["steps"] for finding in step["findings"]]

    @property
    def marks(self) -> list[str]:
        flows = self.flows
        holds = {
            self.status: True,
            "repaired": any(map(was_repaired, flows)),
            "drifted": any(map(drift_of, flows)),
            "rerun": self.reran,
            "findings": bool(self.findings),
            "recorded": any(flow["source"] == "model" and not flow["error"] for flow in flows),
        }
        return [mark for mark in MARKS if holds.get(mark)]

    @property
    def rank(self) -> int:
        """Lower for a test that needs more attention. The same for all that need none."""
        return min(MARKS.index(self.marks[0]), len(_NEED_ATTENTION))

    @property
    def needs_attention(self) -> bool:
        return self.rank < len(_NEED_ATTENTION)

    def images(self) -> Iterator[str]:
        """The names of its screenshots, from the last to the first."""
        for attempt in reversed(self.attempts):
            pictures = [each["picture"] for flow in attempt["flows"] for each in (*flow["turns"], *flow["steps"], flow)]
            yield from (each["image"] for each in reversed(pictures + attempt["last_look"]) if each)
