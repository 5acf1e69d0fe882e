"""`pageai drive`, as real commands and background processes."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from .support.driving import CONVERSATION, PAGEAI, project_in


@pytest.fixture
def project(tmp_path):
    with project_in(tmp_path) as project:
        yield project.without_plugins()


def test_a_conversation_prints_only_news_and_mistakes_cost_no_turn(project):
    (project.folder / "pytest.ini").write_text("[pytest]\naddopts = -p xdist -n 2")
    first = project.drive("test_it.py").stdout
    assert all(part in first for part in ("RULES", "CLICKS", "TASK", "FIRST VIEW", "pageai drive do"))

    for mistake, message in [
        (["do", "click e1", "clack"], "no tool 'clack'"),
        (["answer", "red"], "Use `do`"),
        (["test_it.py"], "already running"),
    ]:
        refused = project.drive(*mistake)
        assert (refused.returncode, message in refused.stderr) == (1, True), refused

    question = project.drive("do", stdin="click e1\nclick e2\n").stdout
    assert "Which colour?" in question
    assert Path(question.split("--- image ---\n")[1].splitlines()[0]).read_bytes() == b"PNG"
    assert "Use `answer`" in project.drive("do", "click e1").stderr

    second = project.drive("answer", "dark", "red").stdout
    assert second.count("RESULT dark red") == 2
    assert "SECOND VIEW" in second
    assert "--- system, as before ---\nRULES\n" in second and "CLICKS" not in second
    whole = project.drive("show").stdout
    places = [whole.index(part) for part in ("RULES", "CLICKS", "TASK", "RESULT", "SECOND VIEW")]
    assert places == sorted(places)

    ended = project.drive("do", "click", "wrong")
    assert (ended.returncode, "1 failed" in ended.stdout) == (1, True)
    assert project.leftovers() == []
    assert "No drive" in project.drive("show").stderr
    project.wait_until_clean(project.pids())


def test_a_run_that_needs_no_planner_ends_at_once_with_pytests_status(project):
    result = project.drive("--no-such-flag")
    assert (result.returncode, "--no-such-flag" in result.stdout) == (4, True)


def test_the_users_mode_wins(project):
    project.env["PAGEAI_MODE"] = "record"
    assert "'record'" in project.drive().stdout


def test_folders_and_names_keep_drives_apart(project):
    other = project.folder / "other"
    other.mkdir()
    (other / "test_it.py").write_text(CONVERSATION)
    project.drive("test_it.py")
    project.drive("--name", "second", "test_it.py")
    project.drive(cwd=other)
    assert "Which colour?" in project.drive("do", "--name=second", "click e1").stdout
    stopped = project.drive("stop", cwd=other)
    assert (stopped.returncode, (other / "torn-down").exists()) == (2, True)
    assert "FIRST VIEW" in project.drive("show").stdout


def test_an_abandoned_drive_tears_down(project):
    assert "FIRST VIEW" in project.drive("--idle", "0.3").stdout
    project.wait_until_clean(project.pids())
    assert (project.folder / "torn-down").exists()


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_supervisor_leaves_nothing(project, how):
    project.drive()
    os.kill(project.pids()[0], how)
    project.wait_until_clean(project.pids())


def test_a_killed_pytest_is_reported_as_a_failure(project):
    project.drive()
    os.kill(project.pids()[1], signal.SIGKILL)
    assert project.drive("do", "click e1").returncode == 128 + signal.SIGKILL
    project.wait_until_clean(project.pids())


def test_a_request_that_nobody_saw_cannot_be_answered(project):
    (project.folder / "conftest.py").write_text(
        "import os, time\nopen('began', 'w').close()\nwhile not os.path.exists('go'): time.sleep(0.01)"
    )
    with subprocess.Popen([*PAGEAI, "drive"], cwd=project.folder, env=project.env) as command:
        while not (project.folder / "began").exists() and command.poll() is None:
            time.sleep(0.01)
        command.kill()
    (project.folder / "go").touch()
    assert "Use `show` first" in project.drive("do", "click e1").stderr
    assert "FIRST VIEW" in project.drive("show").stdout
    assert "Which colour?" in project.drive("do", "click e1").stdout


def test_only_the_user_can_reach_a_drive(project):
    project.drive("show")
    assert project.private.stat().st_mode & 0o777 == 0o700
    project.private.chmod(0o755)
    assert "only you can open" in project.drive().stderr
