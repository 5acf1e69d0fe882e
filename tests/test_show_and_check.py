import json
import os
import subprocess
import sys

import pytest

from pytest_pageai.cli import main
from pytest_pageai.recordings.stores import DiskcacheStore

SAVE = {"selector": {"role": "button", "name": "Save"}}


def step(tool, targets=None, **params):
    return {"do": "stale words", "tool": tool, "params": params, "targets": targets or {}}


def recording(*steps, function="test_it", **entry):
    flow = {"route": "/", "planner": "test", "steps": list(steps), "evidence": {"text": "Saved"}}
    calls = [{"kind": "ai", "instruction": "Save it", "flows": [flow], **entry}]
    return json.dumps({"format": 1, "function": function, "calls": calls}, indent=2)


@pytest.fixture
def project(pytester, capsys):
    """Writes recordings by function, runs a command, and gives its status and output."""
    pytester.makeini("[pytest]")
    folder = pytester.path / "e2e/__pageai__/test_shop"
    folder.mkdir(parents=True)

    def command(*arguments, **recordings):
        for function, text in recordings.items():
            (folder / f"{function}.json").write_bytes(text.encode())
        tests = "".join(f"def {file.stem}(): pass\n" for file in folder.iterdir())
        (pytester.path / "e2e/test_shop.py").write_text(tests)
        status = main(list(arguments))
        return status, "".join(capsys.readouterr())

    return command


def test_show_says_what_replay_does_and_prints_no_control_code(project):
    click = step("click", SAVE) | {"effects": {"requests": [{"method": "POST", "route": "/a", "status": "2xx"}]}}
    claim = step("assert", assertionToTestFor="it is saved") | {"checks": [step("assertPageText", text="Saved")]}
    other = recording(step("click", SAVE), function="test_other", instruction="Clear \x1b[2J")

    status, output = project("show", "e2e/test_shop.py", test_it=recording(click, claim), test_other=other)

    assert status == 0
    assert output.splitlines()[:8] == [
        "test_it  (e2e/__pageai__/test_shop/test_it.json)",
        "  page.ai: Save it",
        "    from /, recorded by test",
        '    1. Click button "Save"',
        "       then POST /a answers 2xx",
        '    2. Check that "it is saved"',
        '    2.1. Check that "Saved" is on the page',
        '    Done when the page shows "Saved"',
    ]
    assert r"Clear \x1b[2J" in output
    assert "test_it " not in project("show", "-k", "CLEAR")[1]


def test_show_names_a_damaged_recording_and_goes_on(project):
    status, output = project("show", test_a="{", test_it=recording(step("click", SAVE)))
    assert status == 1
    assert "test_a.json is damaged" in output
    assert 'Click button "Save"' in output


def test_check_passes_sound_recordings_whatever_their_line_ends(project):
    text = "\ufeff" + recording(step("click", SAVE), step("wait", seconds="{pause}")).replace("\n", "\r\n")
    assert project("check", test_it=text) == (0, "1 recording checked, 0 faults.\n")


def test_check_lists_every_fault(project):
    steps = [
        step("clik", SAVE),
        step("click"),
        step("inputText", SAVE, txet="a"),
        step("scrollPage", direction="SIDEWAYS"),
        step("click", selector="#save"),
        step("assert", assertionToTestFor="it works"),
        step("triggerDonobuFlow", flowId="log_on"),
    ]
    status, output = project(
        "check",
        test_it=recording(*steps),
        test_loop=recording(step("triggerDonobuFlow", flowId="log_in"), name="log_in"),
        test_merged="{\n<<<<<<< ours\n}",
        test_newer='{"format": 99}',
        test_vacuous=recording(step("makeComment", comment="fine"), kind="expect"),
    )
    assert status == 1
    for fault in [
        "step 1: there is no tool 'clik'. Did you mean 'click'?",
        "step 2: click needs selector.",
        "step 3: inputText has no parameter 'txet'.",
        "step 4: Wrong arguments for scrollPage: direction",
        "step 5: click takes selector as an element.",
        "step 6: the assert step has no checks.",
        "step 7: no flow is recorded under the name 'log_on'. Did you mean 'log_in'?",
        "the flow 'log_in' runs itself",
        "test_merged.json is damaged: line 2 is a merge conflict marker",
        "test_newer.json has format 99",
        "it has no check.",
        "5 recordings checked, 11 faults.",
    ]:
        assert fault in output


def test_check_knows_the_projects_own_tools(project, pytester):
    pytester.makepyfile(
        **{
            "e2e/conftest": "from pytest_pageai import tool\n@tool\ndef seed(count: int): ...",
            "e2e/helpers": "def passed_in(page, name: str): ...\nfiles = FilesTools('.')",
        }
    )
    sound = recording(step("seed", count=2), step("passed_in", name="a"), step("readText", path="a"))
    assert project("check", test_it=sound)[0] == 0

    status, output = project("check", test_it=recording(step("seed", count="x"), step("passed_in"), step("runSql")))
    assert status == 1
    assert "Wrong arguments for seed: count" in output
    assert "no function called 'passed_in' takes the recorded parameters" in output
    assert "there is no tool 'runSql'" in output


def test_the_store_setting_is_respected(project, pytester):
    DiskcacheStore(pytester.path / "kept").write("e2e/__pageai__/test_shop/test_it.json", recording(step("clik")))
    assert project("check") == (1, "pageai check: no recording was found. Is the store setting right?\n")
    assert "1. clik" in project("show", "--pageai-store=diskcache:kept")[1]
    pytester.makeini("[pytest]\npageai_store = diskcache:kept")
    assert "there is no tool 'clik'" in project("check")[1]


def test_show_prints_to_a_terminal_that_knows_only_ascii(pytestconfig):
    code = "import sys, pytest_pageai.cli as cli; sys.exit(cli.main(['show', 'benchmarks/gitea', '-k', 'new file']))"
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    shown = subprocess.check_output([sys.executable, "-c", code], cwd=pytestconfig.rootpath, env=environment)
    assert b"Name your file\\u2026" in shown
