"""Secrets out of pytest's own reports: tracebacks, locals, captured output and properties."""

from typing import Any

import pytest

from ..text.redaction import redact


def _scrubbed(value: Any, seen: set[int]) -> Any:
    """A failure's representation is a tree of small objects. It is cleaned in place, and so keeps its colours."""
    if isinstance(value, str):
        return redact(value)
    if type(value) in (list, tuple):
        return type(value)(_scrubbed(each, seen) for each in value)
    if (type(value).__name__.endswith("Repr") or type(value).__name__.startswith("Repr")) and id(value) not in seen:
        seen.add(id(value))
        for name, part in vars(value).items():
            if name not in ("style", "path"):
                vars(value)[name] = _scrubbed(part, seen)
    return value


def scrub_report(report: pytest.TestReport) -> None:
    report.longrepr = _scrubbed(report.longrepr, set())
    if report.longrepr is not None and not isinstance(report.longrepr, str | tuple):
        text = str(report.longrepr)
        if any(not redact.is_common(value) for *_, value in redact.find(text)):
            report.longrepr = redact(text)  # another plugin's own kind of failure
    report.sections = [(title, redact(text)) for title, text in report.sections]
    report.user_properties = _scrubbed(report.user_properties, set())
