"""A project whose drives live in a folder of their own, so that a test can see what they leave behind."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from pytest_pageai.planners.drive import exchange

PAGEAI = [sys.executable, "-c", "import sys, pytest_pageai.cli; sys.exit(pytest_pageai.cli.main())"]

# Talks to the planner as a flow does, with no browser: calls, a question, then calls again.
CONVERSATION = """
import os, pathlib, pytest
from pytest_pageai.planners.base import Request, ToolSpec, Turn
from pytest_pageai.planners.choose import choose_planner
from pytest_pageai.settings import load_settings

@pytest.fixture
def planner():
    pathlib.Path("pids").write_text(f"{os.getppid()} {os.getpid()}")
    yield choose_planner(load_settings())
    pathlib.Path("torn-down").touch()

def test_it(planner):
    assert (planner.name, load_settings().mode) == ("drive", "auto")
    assert "PYTEST_XDIST_WORKER" not in os.environ
    tools = [ToolSpec("click", "CLICKS", {"properties": {"selector": {"type": "string"}}})]
    first = planner.plan(Request("RULES", "TASK", tools, view="FIRST VIEW"))
    answer = planner.plan(Request("ASKING", "Which colour?", image=b"PNG"))
    turns = [Turn(first, [f"RESULT {answer.text}" for _ in first.calls])]
    last = planner.plan(Request("RULES", "TASK", tools, turns, "SECOND VIEW"))
    assert last.calls[0].arguments == '{"selector": "right"}'
"""


class Project:
    def __init__(self, folder, temporary):
        self.folder = folder
        self.private = Path(temporary) / f"pageai-{os.getuid()}"
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("OPENAI_", "PAGEAI_", "PYTEST_"))}
        self.env = {**inherited, "TMPDIR": temporary, "CI": "true"}

    def without_plugins(self):
        """Start pytest several times faster."""
        self.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        (self.folder / "test_it.py").write_text(CONVERSATION)
        return self

    def pageai(self, *arguments, stdin="", cwd=None):
        return subprocess.run(
            [*PAGEAI, *arguments],
            cwd=cwd or self.folder,
            env=self.env,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=90,
        )

    def drive(self, *arguments, **options):
        return self.pageai("drive", *arguments, **options)

    def pids(self):
        """The supervisor's and pytest's."""
        return [int(pid) for pid in (self.folder / "pids").read_text().split()]

    def leftovers(self):
        return [path for path in self.private.glob("*") if path.name != "lock"]

    def wait_until_clean(self, pids):
        deadline = time.monotonic() + 30
        while left := self.leftovers() + [pid for pid in pids if is_running(pid)]:
            assert time.monotonic() < deadline, f"left behind: {left}"
            time.sleep(0.05)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


@contextmanager
def project_in(folder):
    # Not under pytest's tmp_path, which can be too long for a socket's address.
    with tempfile.TemporaryDirectory() as temporary:
        project = Project(folder, temporary)
        try:
            yield project
        finally:
            for address in project.private.glob("*.sock"):
                exchange(str(address), {"do": "stop", "whole": False, "patience": 20})
                exchange(str(address), {"do": "leave"})
