"""axe-core's audit of a page, its frames and its shadow roots."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from html.parser import HTMLParser
from importlib.resources import files
from typing import Annotated, Any

from playwright.sync_api import Error, Frame

from ...browser.element import Element
from ...errors import ToolError
from ..base import builtin, suggest
from ..context import ToolContext
from ..results import counted, first_lines, prepare_audit, safe_text
from ..schema import ONE_OR_MANY

Names = Annotated[list[str] | None, ONE_OR_MANY]

_AXE = "window[Symbol.for('pageai.axe')]"
_IMPACTS = ("critical", "serious", "moderate", "minor")
_MOST_FRAME_DEPTH = 10


@dataclass(frozen=True)
class ViolationNode:
    target: str  # CSS; ` >> ` leads into a frame or a shadow root
    html: str
    summary: str = field(repr=False)  # how to fix it


@dataclass(frozen=True)
class Violation:
    id: str
    impact: str
    help: str
    description: str = field(repr=False)
    help_url: str = field(repr=False)
    tags: list[str] = field(repr=False)
    nodes: list[ViolationNode] = field(repr=False)

    def __str__(self) -> str:
        nodes = [f"{node.target}  {' '.join(node.html.split())[:160]}" for node in self.nodes]
        return "\n".join([f"{self.id} ({self.impact}): {self.help}", *first_lines(nodes, 10), f"  {self.help_url}"])


@dataclass(frozen=True)
class AccessibilityReport:
    url: str
    violations: list[Violation]  # the gravest first
    incomplete: list[Violation] = field(repr=False)  # what axe could not decide, each with one example
    unchecked_frames: int = 0  # they had not loaded, or left meanwhile

    def findings(self) -> list[str]:
        seen: Counter[str] = Counter()
        found = []
        for violation in self.violations:
            for node in violation.nodes:
                seen[words := f"{violation.id}: {_Sketch(node.html).words}"] += 1
                found.append(words if seen[words] == 1 else f"{words} (number {seen[words]})")
        return found

    def __str__(self) -> str:
        lines = [
            f"{counted(len(self.violations), 'accessibility violation')} on {self.url}",
            *map(str, self.violations),
        ]
        if self.unchecked_frames:
            lines.append(f"{counted(self.unchecked_frames, 'frame')} could not be checked.")
        return "\n".join(lines)


class _Sketch(HTMLParser):
    """An element without what differs between runs and hosts: its place, text, URLs and generated names."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.words = ""
        self.feed(f'{html}">')  # a long tag may have been cut short

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        kept = [
            f"[{name}={value}]"
            for name, value in sorted(attrs, key=lambda each: each[0])
            if name in ("data-testid", "id", "name", "role", "type") and re.fullmatch(r"[A-Za-z_ -]{1,40}", value or "")
        ]
        self.words = self.words or tag + "".join(kept)


@builtin("audit", aliases={"scope": "selector", "include": "selector"})
def run_accessibility_test(
    context: ToolContext,
    selector: Element | None = None,
    tags: Names = None,
    rules: Names = None,
    disable_rules: Names = None,
    exclude: Names = None,
) -> AccessibilityReport:
    """Audit the page, or one element, with axe-core. tags (wcag2aa) and rules (image-alt) narrow it. exclude: CSS."""
    prepare_audit(context)
    root = selector.locator.element_handle() if selector else None
    frame = (root.owner_frame() if root else None) or context.page.main_frame
    _load_axe(frame)
    options = _options(frame, tags or [], rules or [], disable_rules or [])
    scope = {"include": [root] if root else [], "exclude": exclude or []}
    # Frame by frame takes twice as long, so it is kept for frames that show and are in scope.
    if _frames_in(frame, scope, options):
        partials = list(_partials(frame, scope, options))
        run, arguments = "finishRun(JSON.parse(`[${first}]`), options)", [",".join(partials), options]
    else:
        partials, run, arguments = [], "run(first, options)", [scope, options]
    # As JSON text, because Playwright is slow to carry large objects.
    script = f"async ([first, options]) => JSON.stringify(await {_AXE}.{run})"
    results = json.loads(frame.evaluate(script, arguments))
    violations, incomplete = (_violations(results[kind]) for kind in ("violations", "incomplete"))
    return AccessibilityReport(safe_text(context.page.url), violations, incomplete, partials.count("null"))


@cache
def _loader() -> str:
    from axe_playwright_python.base import AXE_SCRIPT

    wrapper = files("pytest_pageai.tools").joinpath("js/axe.js").read_text(encoding="utf-8")
    return wrapper.replace("AXE_SOURCE", f"{AXE_SCRIPT}\n")


def _load_axe(frame: Frame) -> None:
    if not frame.evaluate(f"!!{_AXE}"):
        frame.evaluate(_loader())


def _options(frame: Frame, tags: list[str], rules: list[str], disabled: list[str]) -> dict[str, Any]:
    options: dict[str, Any] = {"resultTypes": ["violations"], "preload": False}
    if not (tags or rules or disabled):
        return options
    # axe itself passes a page when a misspelt tag leaves it no rule to run.
    known = json.loads(frame.evaluate(f"JSON.stringify({_AXE}.getRules().map((rule) => [rule.ruleId, rule.tags]))"))
    _refuse_unknown("tag", tags, {tag for _, own in known for tag in own})
    _refuse_unknown("rule", [*rules, *disabled], {rule for rule, _ in known})
    if tags:
        options["runOnly"] = {"type": "tag", "values": tags}
    elif rules:
        options["runOnly"] = {"type": "rule", "values": [rule for rule in rules if rule not in disabled]}
    return options | {"rules": {rule: {"enabled": rule not in disabled} for rule in [*rules, *disabled]}}


def _refuse_unknown(noun: str, names: list[str], known: set[str]) -> None:
    for name in names:
        if name not in known:
            raise ToolError(f"axe-core has no {noun} {name!r}.{suggest(name, known)}")


def _frames_in(frame: Frame, scope: Any, options: dict[str, Any]) -> list[dict[str, Any]]:
    script = f"(given) => {_AXE}.utils.getFrameContexts(...given)"
    return frame.evaluate(script, [scope, options]) if frame.child_frames else []


def _partials(frame: Frame, scope: Any, options: dict[str, Any], depth: int = 0) -> Iterator[str]:
    """The results of a frame and then of the frames in it, in the order in which `axe.finishRun` wants them."""
    yield frame.evaluate(f"async (given) => JSON.stringify(await {_AXE}.runPartial(...given))", [scope, options])
    for inner in _frames_in(frame, scope, options):
        found = ["null"]
        try:
            holder = frame.evaluate_handle(f"(path) => {_AXE}.utils.shadowSelect(path)", inner["frameSelector"])
            element = holder.as_element()
            child = element.content_frame() if element else None
            # A lazy frame has no URL yet, and a script would wait for it without end.
            if child and child.url and not child.url.startswith("chrome-error:") and depth < _MOST_FRAME_DEPTH:
                _load_axe(child)
                found = list(_partials(child, inner["frameContext"], options, depth + 1))
        except Error:
            if frame.is_detached():
                raise
        yield from found


def _violations(results: list[dict[str, Any]]) -> list[Violation]:
    found = [
        Violation(
            each["id"],
            each["impact"] or "minor",
            each["help"],
            each["description"],
            each["helpUrl"],
            each["tags"],
            [_node(node) for node in each["nodes"]],
        )
        for each in results
    ]
    return sorted(found, key=lambda violation: (_IMPACTS.index(violation.impact), violation.id))


def _node(node: dict[str, Any]) -> ViolationNode:
    path = [part for step in node["target"] for part in ([step] if isinstance(step, str) else step)]
    # A field's value says nothing about its accessibility, and may be a password.
    html = re.sub(r'(?<=\s)value="[^"]+"?', 'value="…"', node["html"] or "")
    return ViolationNode(safe_text(" >> ".join(path)), safe_text(html), safe_text(node.get("failureSummary", "")))
