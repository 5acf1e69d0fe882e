"""Runs calls as the plugin would, one pretended test at a time, in one browser that all tests share."""

import json
import uuid
from contextlib import contextmanager

from pytest_pageai import page as page_module
from pytest_pageai.browser.session import session_of
from pytest_pageai.flows.state import Run, TestRun
from pytest_pageai.recordings.library import Library
from pytest_pageai.recordings.shared import Shared
from pytest_pageai.recordings.stores import FileStore
from pytest_pageai.settings import Settings
from pytest_pageai.tools.catalog import Catalog

from .model_server import call

DONE = call("markObjectiveComplete")


class Lab:
    def __init__(self, browser, site, model, folder, checkout):
        self.browser, self.site, self.model, self.folder = browser, site, model, folder
        self._checkout = checkout
        self.test = None  # the last TestRun

    @contextmanager
    def run(self, mode="auto", *, path="/", case="", timeout=1500, context=None, **settings):
        """One test in a run of its own. Its flows are saved if the block ends without an exception."""
        settings = Settings(mode=mode, timeout=timeout, **settings)
        shared = Shared(lambda: self.folder / "shared", uuid.uuid4().hex)
        library = Library(FileStore(self.folder / "project"), shared, self._checkout, writable=mode != "replay")
        test = self.test = TestRun(
            Run(settings, library, Catalog()),
            "test_it.py::test_it",
            "test_it",
            case,
            self.folder / "output",
            lambda: self.site.url,
        )
        browser_context = self.browser.new_context(base_url=self.site.url, **(context or {}))
        page_module.current_tests.append(lambda: test)
        passed = False
        try:
            page = browser_context.new_page()
            session_of(page)
            if path:
                page.goto(path)
            yield page
            passed = True
        finally:
            page_module.current_tests.pop()
            browser_context.close()
            test.conclude(passed=passed, fixtures=[])
            shared.close(last=True)

    def record(self, body, *replies, **options):
        """Run `body(page)` with a model that gives these replies, and insist that it needed them all."""
        self.model.script(*replies)
        with self.run(**options) as page:
            result = body(page)
        assert not self.model.unused
        return result

    def replay(self, body, **options):
        """Run `body(page)` in replay mode, and insist that no model was asked."""
        asked = len(self.model.requests)
        self.site.sent.clear()
        try:
            with self.run("replay", **options) as page:
                return body(page)
        finally:
            assert len(self.model.requests) == asked

    @property
    def files(self):
        return sorted((self.folder / "project").rglob("*.json"))

    @property
    def recorded(self):
        """The text of all recordings."""
        return "".join(file.read_text(encoding="utf-8") for file in self.files)

    @property
    def drift(self):
        return [note for log in self.test.logs for step in log.steps for note in step.drift]

    @property
    def told(self):
        """The results of tool calls that the model was sent in its last request."""
        return [each["content"] for each in self.model.requests[-1]["messages"] if each["role"] == "tool"]

    @property
    def steps(self):
        """The steps of the first recorded flow, as JSON."""
        return json.loads(self.files[0].read_text(encoding="utf-8"))["calls"][0]["flows"][0]["steps"]
