"""`pageai drive` with the real recorder and a real browser."""

import os
import re
import signal
import subprocess

import pytest

from .support.driving import project_in

TEST = """
import os, pathlib

FORM = '''<label>Name <input id=who></label>
<button onclick="out.textContent = 'Hi ' + who.value">Go</button><p id=out>'''

def test_greet(page):
    pathlib.Path("pids").write_text(f"{os.getppid()} {os.getpid()}")
    page.route("**/*", lambda route: route.fulfill(content_type="text/html", body=FORM))
    page.goto("http://localhost/")
    done = page.ai("Greet {name}", values={"name": "Ada Lovelace"})
    assert page.inner_text("#out") == "Hi Ada Lovelace"
    print("source:", done.source)
"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "test_greet.py").write_text(TEST)
    with project_in(tmp_path) as project:
        yield project


def family_of(pid):
    table = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid="], text=True)
    pairs = [tuple(map(int, line.split())) for line in table.splitlines()]
    family = [pid]
    for member in family:
        family += [child for child, parent in pairs if parent == member]
    return family


def test_a_driven_flow_is_recorded_and_then_replays(project):
    view = project.drive("-s").stdout.rpartition("--- view ---")[2]
    field, button = (re.search(rf"(\w+) {role} ", view)[1] for role in ("textbox", "button"))
    assert "Hi " in project.drive("do", f"inputText {field} {{name}}", f"click {button}").stdout
    ended = project.drive("do", "markObjectiveComplete")
    assert (ended.returncode, "source: model" in ended.stdout) == (0, True), ended
    [recording] = project.folder.glob("__pageai__/**/*.json")
    assert '"drive"' in recording.read_text()

    replayed = project.drive("-s", "--pageai-mode=replay")
    assert (replayed.returncode, "source: replay" in replayed.stdout) == (0, True), replayed


@pytest.mark.parametrize("victim", [0, 1], ids=["supervisor", "pytest"])
def test_the_browser_does_not_outlive_a_killed_drive(project, victim):
    project.drive("--idle", "2")
    family = family_of(project.pids()[0])
    assert len(family) > 3
    os.kill(project.pids()[victim], signal.SIGKILL)
    project.wait_until_clean(family)
    assert not list(project.folder.glob("__pageai__/**/*.json"))
