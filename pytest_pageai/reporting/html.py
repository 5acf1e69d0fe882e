"""The HTML report: one page that needs no other file and no network."""

import base64
import hashlib
import json
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from .markup import Child, Markup, tag
from .outcomes import MARKS, Outcome
from .results import Json, counted, describe_cost, describe_usage, drift_of, total_usage, was_repaired

_MOST_VIEW_CHARACTERS = 10_000_000  # of all that models saw
_MOST_FINDINGS = 100  # of one audit
_SHORT_LIST = 5  # in a longer one, an opened test would push the others out of sight
_METHODS = {"ai": "ai", "run": "run", "analyze": "run"}
_SOURCES = {"model": "recorded", "replay": "replayed", "repaired": "repaired"}


@dataclass
class Facts:
    project: str
    mode: str
    started: float
    seconds: float
    stopped: str = ""  # why the run ended early
    images: dict[str, str] = field(default_factory=dict)
    images_left_out: int = 0


def _duration(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{seconds * 1000:.0f} ms"
    return f"{seconds:.1f} s" if seconds < 60 else f"{int(seconds // 60)} min {int(seconds % 60)} s"


def _badge(mark: str) -> Markup:
    return tag(f"span.badge.{mark}", mark)


def _repair(diff: list[str]) -> Markup:
    def side(title: str, sign: str, name: str) -> Markup:
        lines = [tag("li", tag(name, line[2:])) for line in diff if line[0] in (sign, "~")]
        return tag(f"div.{name}", tag("p.label", title), tag("ul", lines or tag("li", "No step")))

    return tag("div.repair.found", side("Before the repair", "-", "del"), side("After", "+", "ins"))


def _error(flow: Json) -> Markup:
    details = ((label, text) for label, text in flow["details"].items() if text and label != "Instruction")
    rows = [[tag("dt", label), tag("dd", text)] for label, text in details]
    return tag("div.error.found", tag("p", flow["error"]), tag("dl", rows) if rows else None)


def _headline(outcome: Outcome) -> str:
    """Why the test is worth a look, in a line."""
    if outcome.reason:
        return outcome.reason
    for flow in filter(was_repaired, outcome.flows):
        return " → ".join(line[2:] for line in flow["diff"][:2])
    for drift in filter(None, map(drift_of, outcome.flows)):
        return drift[0]
    if outcome.reran:
        return "It passed only when it was run again."
    return counted(len(outcome.findings), "audit finding") if outcome.findings else ""


class _Tests:
    """Renders tests, within the room that the page has for images and page views."""

    def __init__(self, images: dict[str, str]) -> None:
        self._images = images
        self._room = _MOST_VIEW_CHARACTERS

    def _picture(self, picture: Json | None, words: str) -> Child:
        if picture is None or picture["image"] not in self._images:
            return None
        box = " ".join(map(str, picture["box"] or ()))
        label = f"Screenshot: {words[:200]}"
        return tag("button.shot", type="button", data_image=picture["image"], data_box=box, aria_label=label)

    def _row(self, kind: str, words: Child, picture: Child, seconds: float | None = None) -> Markup:
        took = tag("span.time", None if seconds is None else _duration(seconds))
        return tag(f"li.step.{kind}", tag("div.what.found", words), took, picture)

    def _step(self, step: Json) -> Markup:
        findings = step["findings"]
        listed = findings[:_MOST_FINDINGS] + [f"and {len(findings) - _MOST_FINDINGS:,} more"] * (
            len(findings) > _MOST_FINDINGS
        )
        words = [
            tag("p", tag("span.held", "held") if step["kind"] == "check" else None, step["description"]),
            tag("p.result", step["result"]) if step["result"] and not findings else None,
            [tag("p.drift", _badge("drifted"), each) for each in step["drift"]],
            tag("ul.audit", [tag("li", each) for each in listed]) if findings else None,
        ]
        return self._row("done", words, self._picture(step["picture"], step["description"]), step["seconds"])

    def _turn(self, turn: Json) -> Markup:
        self._room -= len(turn["view"])
        view = turn["view"] if self._room >= 0 else "Left out, to keep this report small."
        told = "\n\n".join(filter(None, [turn["task"], "\n".join(turn["results"]), view]))
        said = "\n".join(filter(None, [turn["text"], *turn["calls"]])) or "Nothing"
        return tag(
            "li.turn",
            tag(
                "div",
                tag("p.label", "It saw"),
                tag("pre", told, tabindex="0"),
                self._picture(turn["picture"], "sent to the model"),
            ),
            tag("div", tag("p.label", "It said"), tag("pre", said, tabindex="0")),
        )

    def _flow(self, flow: Json, *, opened: bool) -> Markup:
        source = "failed" if flow["error"] else _SOURCES.get(flow["source"])
        heading = tag(
            "summary.call",
            tag("code", "page." + _METHODS.get(flow["kind"], f"ai.{flow['kind']}")),
            tag("h3.found", flow["instruction"]),
            _badge(source) if source else None,
            tag("span.time", _duration(flow["seconds"])),
        )
        rows = [self._step(step) for step in flow["steps"]]
        if flow["error"]:
            rows.append(self._row("broken", _error(flow), self._picture(flow["picture"], "where the call failed")))
        elif ending := self._picture(flow["picture"], "at the end of the call"):
            rows.append(self._row("ending", tag("p", "The page at the end of the call"), ending))
        usage = total_usage([flow])
        about = [
            flow["recording"],
            flow["planner"] and f"planned by {flow['planner']}",
            describe_usage(usage) if usage.calls else "",
            *flow["notes"],
        ]
        talk = tag("summary", f"What the model saw and said, in {counted(len(flow['turns']), 'turn')}")
        return tag(
            "details.flow",
            heading,
            _repair(flow["diff"]) if was_repaired(flow) else None,
            tag("ol.steps", rows) if rows else None,
            tag("details.more", talk, tag("ol.turns", map(self._turn, flow["turns"]))) if flow["turns"] else None,
            tag("p.about.found", " · ".join(filter(None, about))) if any(about) else None,
            open=opened,
        )

    def _body(self, outcome: Outcome) -> Iterator[Child]:
        for number, attempt in enumerate(outcome.attempts, 1):
            if len(outcome.attempts) > 1:
                yield tag("p.attempt", f"Run {number}: {'passed' if attempt['passed'] else 'did not pass'}")
            # Where something went wrong, the calls that went well are folded away.
            eventful = [bool(flow["error"] or flow["diff"] or drift_of(flow)) for flow in attempt["flows"]]
            for flow, stands_out in zip(attempt["flows"], eventful, strict=True):
                yield self._flow(flow, opened=stands_out or not any(eventful))
            if not (attempt["flows"] and attempt["flows"][-1]["error"] and attempt["flows"][-1]["picture"]):
                shots = filter(None, (self._picture(each, "when the test failed") for each in attempt["last_look"]))
                rows = [self._row("ending", tag("p", "The page when the test failed"), shot) for shot in shots]
                yield tag("div.flow", tag("ol.steps", rows)) if rows else None
        explained = any(flow["error"] for flow in outcome.flows)
        for failure in outcome.failures:
            yield tag("details.more", tag("summary", "pytest's traceback"), tag("pre", failure), open=not explained)
        if not outcome.attempts and not outcome.failures:
            yield tag("p.about", "This test made no call of page.ai or page.run.")

    def test(self, outcome: Outcome, *, opened: bool) -> Markup:
        marks, headline = outcome.marks, _headline(outcome)
        file, separator, name = outcome.name.partition("::")
        summary = tag(
            "summary",
            _badge(outcome.status),
            tag(
                "span.title.found",
                tag("span.name", tag("span.file", file + separator) if name else file, name),
                tag("span.why", headline) if headline else None,
            ),
            [_badge(mark) for mark in marks if mark != outcome.status],
            tag("span.time", _duration(outcome.seconds)),
        )
        return tag(
            "details.test", summary, tag("div.body", self._body(outcome)), data_marks=" ".join(marks), open=opened
        )


def _header(outcomes: list[Outcome], counts: Counter[str], facts: Facts) -> Markup:
    flows = [flow for outcome in outcomes for flow in outcome.flows]
    usage, total = total_usage(flows), counted(len(outcomes), "test")
    verdict = f"{counts['failed' if counts['failed'] else 'passed']:,} of {total} "
    verdict += "failed" if counts["failed"] else "passed"
    replayed = sum(flow["source"] == "replay" and not flow["error"] for flow in flows)
    when = time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(facts.started))

    def tile(mark: str, figure: str, words: str) -> Markup:
        return tag(f"li.tile.{mark}", tag("strong", figure), " ", tag("span", words))

    tiles = [
        *(tile(mark if counts[mark] else "none", f"{counts[mark]:,}", mark) for mark in (*MARKS[:3], "passed")),
        tile("plain", f"{replayed:,}", f"{'call' if replayed == 1 else 'calls'} replayed"),
        tile(
            "cost",
            describe_cost(usage).removeprefix("cost "),
            describe_usage(usage).removesuffix(f", {describe_cost(usage)}"),
        ),
    ]
    return tag(
        "header",
        tag(
            "div.top",
            tag("p.about", f"pageai · {facts.project} · {when} · {_duration(facts.seconds)} · mode {facts.mode}"),
            tag("button.plain", "Dark theme", id="theme", type="button", aria_pressed="false"),
        ),
        tag("h1", verdict if outcomes else "No test ran"),
        tag("p.error", f"The run stopped early: {facts.stopped}") if facts.stopped else None,
        tag("ul.tiles", tiles),
    )


def _filter(counts: Counter[str], total: int) -> Markup:
    choices = [("all", total), *((mark, counts[mark]) for mark in MARKS if counts[mark])]
    chips = (
        tag(
            "label.chip",
            tag("input", type="radio", name="mark", value=mark, checked=mark == "all"),
            f"{mark} {count:,}",
        )
        for mark, count in choices
    )
    return tag(
        "div.filter",
        tag("input", id="search", type="search", placeholder="Filter by test, step or error", aria_label="Filter"),
        tag("div.chips", chips, role="radiogroup", aria_label="Show"),
        tag("p.about", id="shown", role="status"),
        role="search",
    )


def _asset(name: str) -> tuple[Markup, str]:
    """A file's text, and the source by which a Content-Security-Policy allows it."""
    text = Path(__file__).with_name(name).read_text(encoding="utf-8")
    return Markup(text), f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def render(outcomes: list[Outcome], facts: Facts) -> str:
    """`outcomes` are in the order in which they are shown."""
    (style, style_source), (script, script_source) = _asset("report.css"), _asset("report.js")
    counts = Counter(mark for outcome in outcomes for mark in outcome.marks)
    tests, sections = _Tests(facts.images), []
    urgent, calm = ([each for each in outcomes if each.needs_attention is wanted] for wanted in (True, False))
    for title, group in (("Needs attention", urgent), ("Other tests" if urgent else "Tests", calm)):
        rows = [tests.test(each, opened=each is outcomes[0] and len(group) <= _SHORT_LIST) for each in group]
        sections.append(tag("section", tag("h2", title), tag("div.tests", rows)) if rows else None)
    left_out = f"{counted(facts.images_left_out, 'screenshot')} did not fit. Run fewer tests to see them all."
    policy = f"default-src 'none'; img-src data:; style-src {style_source}; script-src {script_source}"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"{facts.project}: pageai report"),
        tag("style", style),
    )
    body = tag(
        "body",
        _header(outcomes, counts, facts),
        tag(
            "main",
            _filter(counts, len(outcomes)),
            tag("p.about", left_out) if facts.images_left_out else None,
            sections,
        ),
        tag("dialog", tag("div"), tag("button.plain", "Close", type="button"), aria_label="Screenshot"),
        tag("script", Markup(json.dumps(facts.images).replace("<", "\\u003c")), id="images", type="application/json"),
        tag("script", script),
    )
    return f"<!doctype html>{tag('html', head, body, lang='en')}\n"
