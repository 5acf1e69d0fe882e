"""The tools for a person, in a browser that has no window."""

import pytest

from pytest_pageai import ModelError, RecordingMissing, ToolError

from .support.lab import DONE
from .support.model_server import call


@pytest.fixture(autouse=True)
def only_the_window_is_missing(lab, monkeypatch):
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)
    lab.site["/"] = "<button>Go</button>"


def test_nothing_waits_for_a_person(lab):
    with lab.run(demonstrate=True) as page:
        for tool, params in [
            ("pauseForUserInteraction", {}),
            ("setRunMode", {"runMode": "INSTRUCT"}),
            ("acknowledgeUserInstruction", {"instruction": "Go on"}),
        ]:
            with pytest.raises(ToolError, match=r"Nobody is at the browser.*--headed"):
                page.run(tool, params)
        with pytest.raises(ModelError, match="Nobody is at the browser"):
            page.ai("Click Go")


def test_the_model_is_not_offered_a_person(lab):
    lab.record(lambda page: page.ai("Look"), call("setRunMode", runMode="INSTRUCT"), DONE)
    assert "setRunMode" not in str(lab.model.requests[0])
    assert "not allowed in this call" in str(lab.model.requests[1])


def test_deterministic_keeps_planners_out_until_autonomous(lab):
    lab.model.script(DONE)
    with lab.run() as page:
        page.run("setRunMode", runMode="DETERMINISTIC")
        with pytest.raises(RecordingMissing, match="setRunMode"):
            page.ai("Look")
        assert lab.model.requests == []
        page.run("set_run_mode", run_mode="autonomous")
        assert page.ai("Look again").source == "model"


def test_autonomous_does_not_lift_the_replay_mode(lab):
    with lab.run("replay") as page:
        page.run("setRunMode", runMode="AUTONOMOUS")
        with pytest.raises(RecordingMissing):
            page.ai("Click Go")
