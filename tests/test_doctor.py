"""`pageai doctor`, with a real browser and a scripted endpoint."""

import pytest

from .support.driving import project_in
from .support.model_server import ScriptedModel, call, fault


@pytest.fixture
def project(tmp_path):
    with project_in(tmp_path) as project:
        yield project


def test_a_browser_and_no_model_is_sound(project):
    result = project.pageai("doctor")
    assert result.returncode == 0, result
    assert "ok    browser: chromium" in result.stdout
    assert "pageai drive" in result.stdout


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        (call("ready"), "ok    model: from-ini answers and calls tools; its price is unknown"),
        ("I am ready!", "FAIL  model: from-ini answers, but did not call the tool"),
        (fault(401), "FAIL  model: The model's endpoint needs a key"),
    ],
)
def test_the_model_is_tried_even_when_the_browser_is_broken(project, reply, verdict):
    (project.folder / "pytest.ini").write_text("[pytest]\npageai_model = from-ini")
    with ScriptedModel().script(reply) as model:
        project.env["OPENAI_BASE_URL"] = model.url
        result = project.pageai("doctor", "--pageai-browser-path", str(project.folder / "pytest.ini"))
    assert result.returncode == 1
    assert "FAIL  browser" in result.stdout
    assert verdict in result.stdout
