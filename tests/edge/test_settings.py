import json
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import pytest

from pytest_pageai.settings import OPTIONS, Settings, flag_of

GIVEN = {
    "mode": "record",
    "model": "local-model",
    "api": "chat",
    "timeout": 2500,
    "strict": True,
    "update": True,
    "rerecord": "Sign up",
    "demonstrate": True,
    "allow_live": True,
    "app_origins": ["https://a.test", "https://b.test:8443"],
    "ignore_urls": ["*/ping", "*/metrics/*"],
    "max_cost": 0.00005,
    "fresh_emails": True,
    "secret_origins": ["https://login.test"],
    "store": "diskcache:flows",
    "report": "out/report.html",
    "prune": True,
    "browser_path": "/opt/chrome",
}


def as_text(value):
    return " ".join(value) if isinstance(value, list) else f"{value:f}" if isinstance(value, float) else str(value)


@pytest.fixture
def configure(project, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    (project.path / "pytest.ini").unlink()

    def settings(*arguments):
        config = project.pytester.parseconfigure("-p", "pytest_pageai.plugin", *arguments)
        return config.pluginmanager.get_plugin("pageai-run").settings

    return settings


def flags(project, monkeypatch):
    return [flag_of(name) + ("" if value is True else f"={as_text(value)}") for name, value in GIVEN.items()]


def variables(project, monkeypatch):
    for name, value in GIVEN.items():
        monkeypatch.setenv(f"PAGEAI_{name.upper()}", as_text(value))


def ini(project, monkeypatch):
    lines = (f"pageai_{name} = {as_text(value)}".replace(" */", "\n  */") for name, value in GIVEN.items())
    project.write({"pytest.ini": "\n".join(["[pytest]", *lines])})


def toml(table):
    def write(project, monkeypatch):
        lines = (f"pageai_{name} = {json.dumps(value)}" for name, value in GIVEN.items())
        project.write({"pyproject.toml": "\n".join([table, *lines])})

    return write


@pytest.mark.parametrize("give", [flags, variables, ini, toml("[tool.pytest]"), toml("[tool.pytest.ini_options]")])
def test_every_setting_is_read_from_every_source(project, configure, monkeypatch, give):
    settings = json.loads(json.dumps(asdict(configure(*give(project, monkeypatch) or ()))))
    assert {name: settings[name] for name in GIVEN} == GIVEN


def test_the_defaults(configure):
    assert configure() == Settings()


def test_a_flag_beats_a_variable_which_beats_an_ini_key(project, configure, monkeypatch):
    project.write(
        {"pytest.ini": "[pytest]\npageai_model=ini\npageai_rerecord=ini\npageai_timeout=1\npageai_update=true"}
    )
    for name, value in {"MODEL": "variable", "RERECORD": "variable", "STRICT": "1", "UPDATE": "false"}.items():
        monkeypatch.setenv(f"PAGEAI_{name}", value)
    settings = configure("--pageai-model=flag", "--pageai-strict=false", "--pageai-allow-live", ".")
    assert (settings.model, settings.rerecord, settings.timeout) == ("flag", "variable", 1)
    assert (settings.strict, settings.update, settings.allow_live) == (False, False, True)


@pytest.mark.parametrize(
    ("ci", "arguments", "header"),
    [
        ("true", [], "mode replay (CI is set)"),
        ("woodpecker", [], "mode replay (CI is set)"),
        ("False", [], "mode auto (default)"),
        ("0", [], "mode auto (default)"),
        ("", [], "mode auto (default)"),
        ("1", ["--pageai-mode=AUTO"], "mode auto (--pageai-mode)"),
        ("1", ["-o", "pageai_mode=record"], "mode record (pageai_mode)"),
    ],
)
def test_the_header_gives_the_mode_and_its_source(project, monkeypatch, ci, arguments, header):
    monkeypatch.setenv("CI", ci)
    assert f"pageai: {header}" in project.run(*arguments).outlines


@pytest.mark.parametrize(
    ("argument", "table", "cause"),
    [
        ("--pageai-mode=fast", "", "--pageai-mode is 'fast': expected one of auto, replay, record"),
        ("--pageai-max-cost=nan", "", "--pageai-max-cost is 'nan'"),
        ("--pageai-report=.", "", "The report setting is '.', which exists and is not an HTML file"),
        ("--pageai-report=pyproject.toml", "", "which exists and is not an HTML file"),
        ("-opageai_timeout=soon", "", "pageai_timeout cannot be read: could not convert"),
        ("-opageai_strict=maybe", "", "pageai_strict cannot be read: invalid truth value 'maybe'"),
        ("-q", "pageai_timeout = -5", "pageai_timeout is '-5'"),
        ("-q", "pageai_mode = true", "'pageai_mode' expects a string"),
        ("-q", 'pageai_app_origins = ["a.test"]', "expected origins such as"),
    ],
)
def test_a_bad_value_stops_pytest_and_names_its_source(project, argument, table, cause):
    (project.path / "pytest.ini").unlink()
    project.write({"pyproject.toml": f"[tool.pytest]\n{table}"})
    result = project.run(argument)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert cause in result.stderr.str()


def test_the_docs_list_every_setting():
    docs = (Path(__file__).parents[2] / "docs" / "settings.md").read_text(encoding="utf-8")
    assert [each.name for each in OPTIONS if f"| `{each.name.replace('_', '-')}` |" not in docs] == []


def test_a_suite_that_makes_no_call_loads_nothing_heavy_and_leaves_nothing(project, monkeypatch):
    project.write({"test_plain.py": "def test_plain(): pass"})
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    code = "import pytest, sys; assert pytest.main(['-ppageai']) == 0; print(*sys.modules)"
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert {"pydantic", "openai", "diskcache", "pytest_pageai.runner"}.isdisjoint(output.split())
    assert "= pageai =" not in output
    assert not list(project.path.glob("**/*pageai*"))
