import fcntl
import json
import sys

import pytest

from pytest_pageai import PageAIError, ShellTools, ToolError


def python(code):
    return [sys.executable, "-S", "-c", f"import json, os, sys, time\n{code}"]


@pytest.mark.parametrize(
    ("commands", "name", "output"),
    [
        ("echo", "echo", "x\n"),
        (["true", "echo hi"], "echo hi", "hi x\n"),
        ({"greet": ["echo", "a  b"]}, "greet", "a  b x\n"),
        ({"greet": "echo 'a  b'"}, "greet", "a  b x\n"),
    ],
)
def test_forms_of_commands(run, commands, name, output):
    tool = ShellTools(commands)["run_command"]
    assert name in tool.description
    assert run(tool, command=name, args="x").stdout == output


def test_shell_characters_stay_text(run, tmp_path):
    args = ["a; touch made", "$(touch made)", "`touch made`", "|", ">made", "*", "$HOME", "a\nb", ""]
    shell = ShellTools({"show": python("print(json.dumps(sys.argv[1:]))")}, cwd=tmp_path)
    assert json.loads(run(shell["runCommand"], command="show", args=args).stdout) == args
    assert not list(tmp_path.iterdir())
    with pytest.raises(PageAIError, match="There is no shell"):
        ShellTools({"both": "true && true"})


def test_other_commands_and_options_are_refused(run, tmp_path):
    (tmp_path / "-n").write_text("kept\n")
    tool = ShellTools({"find": "find", "wc": "wc", "cat": "cat --"}, options="-l", cwd=tmp_path)["runCommand"]
    for command in ("touch", "find . -delete", "./find"):
        with pytest.raises(ToolError, match="not an allowed command"):
            run(tool, command=command)
    with pytest.raises(ToolError, match="'-delete' looks like an option"):
        run(tool, command="find", args=[".", "-delete"])
    assert run(tool, command="cat", args=["-n"]).stdout == "kept\n"
    assert run(tool, command="wc", args=["-l", "./-n"]).stdout.split()[0] == "1"


def test_failure_is_raised_unless_expected(run):
    tool = ShellTools({"fail": python("print('no', file=sys.stderr); sys.exit(3)"), "gone": "./gone"})["runCommand"]
    with pytest.raises(ToolError, match=r"exited with 3\.\nstderr: no"):
        run(tool, command="fail")
    assert run(tool, command="fail", expectExitCode=3).stderr == "no\n"
    with pytest.raises(ToolError, match="could not be started"):
        run(tool, command="gone")


@pytest.mark.parametrize("timeout", [0.2, 200])
def test_a_timeout_stops_descendants_too(run, tmp_path, timeout):
    hold = python("import fcntl; f = open('lock', 'w'); fcntl.flock(f, fcntl.LOCK_EX); os.fork(); time.sleep(3600)")
    with pytest.raises(ToolError, match=r"timeout of 0\.2 seconds"):
        run(ShellTools({"hold": hold}, timeout, cwd=tmp_path)["runCommand"], command="hold")
    with (tmp_path / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # A surviving child would hold it.


def test_endless_output_is_stopped(run):
    with pytest.raises(ToolError, match="printed more than the limit"):
        run(ShellTools("yes")["runCommand"], command="yes")


def test_the_model_key_is_not_passed_on(run, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "canary")
    show = python("print(os.environ.get('OPENAI_API_KEY'), os.environ['STAGE'])")
    assert run(ShellTools({"show": show}, env={"STAGE": "qa"})["runCommand"], command="show").stdout == "None qa\n"
