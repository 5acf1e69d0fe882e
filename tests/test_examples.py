import shutil
from pathlib import Path

EXAMPLES = Path(__file__).parent.parent / "examples"


def recordings(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.glob("__pageai__/**/*.json")}


def test_the_examples_replay_outside_the_checkout_with_no_model_and_no_drift(pytester, model, monkeypatch):
    shutil.copytree(EXAMPLES, pytester.path, ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True)
    monkeypatch.setenv("CI", "true")

    result = pytester.runpytest_subprocess("--pageai-strict")

    result.assert_outcomes(passed=17, warnings=0)
    assert model.requests == []
    assert recordings(pytester.path) == recordings(EXAMPLES)
