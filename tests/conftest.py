import os

import pytest

from pytest_pageai.text.redaction import redact

from .support.lab import Lab
from .support.model_server import ScriptedModel
from .support.site import Site


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    """No test may reach a real model, or depend on where the suite runs."""
    for name in list(os.environ):
        if name == "CI" or (name.startswith(("OPENAI_", "PAGEAI_")) and not name.startswith("PAGEAI_TESTS_")):
            monkeypatch.delenv(name)
    yield
    redact.forget()


@pytest.fixture
def model(monkeypatch):
    with ScriptedModel() as scripted:
        monkeypatch.setenv("OPENAI_BASE_URL", scripted.url)
        yield scripted


@pytest.fixture
def site():
    with Site() as running:
        yield running


@pytest.fixture
def lab(browser, site, model, tmp_path, pytestconfig):
    return Lab(browser, site, model, tmp_path, pytestconfig.rootpath)
