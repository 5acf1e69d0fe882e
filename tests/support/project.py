"""A user's project under pytester, with a small app and a model that can push its buttons."""

import json
import re
from textwrap import dedent

# pytester forgets the modules that a run in this process imports, so they are imported once, here.
import httpcore2  # noqa: F401
import pytest

import pytest_pageai.flows.direct
import pytest_pageai.planners.openai_planner
import pytest_pageai.planners.openai_transport
import pytest_pageai.reporting.prune
import pytest_pageai.reporting.report
import pytest_pageai.runner  # noqa: F401

from .model_server import call
from .pages import HITS

OURS, PLAYWRIGHT = "pytest_pageai.plugin", "pytest_playwright.pytest_playwright"
COLOURS = ("Red", "Green", "Blue", "Gold")


def buttons(*names, title="Paints"):
    pushed = "".join(f'<p><button data-hit="{name}">{name}</button>' for name in names or COLOURS)
    return f"<html lang=en><title>{title}</title><main><h1>{title}</h1>{pushed}</main>{HITS}"


def push(seen):
    """Carries out "Push Red", and "Run the flow red"."""
    if seen.results:
        return call("markObjectiveComplete")
    if flow := re.search(r"Run the flow (\w+)", seen.text):
        return call("triggerDonobuFlow", flowId=flow[1])
    return call("click", selector=seen.ref("button", re.search(rf"Push ({'|'.join(COLOURS)})", seen.text)[1]))


class _Borrowed:
    """Stands in for pytest-playwright, which cannot start twice in one process."""

    def __init__(self, page):
        self._page = page

    @pytest.fixture
    def page(self):
        return self._page


class Project:
    def __init__(self, pytester, site, model, monkeypatch):
        self.pytester, self.site, self.model, self.path = pytester, site, model, pytester.path
        self.page = None
        self._monkeypatch = monkeypatch
        site["*"] = buttons()
        model.respond(push)
        self.write({"pytest.ini": "[pytest]\npageai_timeout = 5000\nfilterwarnings = error:::pytest_pageai"})

    def write(self, files):
        for name, text in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_text(dedent(text), encoding="utf-8")

    def edit(self, name, old, new):
        text = (self.path / name).read_text(encoding="utf-8")
        assert old in text
        (self.path / name).write_text(text.replace(old, new), encoding="utf-8")

    def run(self, *arguments):
        """In this process, which is quick. The tests' `page` is the one in `self.page`."""
        self._monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        self._monkeypatch.setattr("sys.dont_write_bytecode", True)
        return self.pytester.runpytest_inprocess(
            f"-p{OURS}", "--assert=plain", *arguments, plugins=[_Borrowed(self.page)], no_reraise_ctrlc=True
        )

    def run_apart(self, *arguments, plugins=(OURS, PLAYWRIGHT)):
        """In a process of its own, with these plugins in this order, or with None all that are installed."""
        self._monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1" if plugins else "")
        loaded = [f"-p{each}" for each in plugins or ()]
        return self.pytester.runpytest_subprocess(*loaded, f"--base-url={self.site.url}", *arguments, timeout=300)

    @property
    def recorded(self):
        """For each recording, such as `test_a/test_red`: its instructions, once for each of their flows."""
        return {
            f"{path.parent.name}/{path.stem}": [
                each["instruction"] for each in json.loads(path.read_bytes())["calls"] for _ in each["flows"]
            ]
            for path in sorted(self.path.glob("**/__pageai__/*/*.json"))
        }
