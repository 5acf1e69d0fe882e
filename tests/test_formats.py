"""Recordings that a release wrote must open whole, and replay, in every later release."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest

from pytest_pageai.recordings.format import FORMAT, dump_recording, parse_recording

FORMATS = Path(__file__).with_name("formats")
# For each released version: how many tests its samples have, and their digest. Neither ever changes.
RELEASED = {1: (11, "db48a1cbd4b1e2fb")}


def samples(version):
    return [file.read_text(encoding="utf-8") for file in sorted((FORMATS / str(version)).glob("__pageai__/*/*.json"))]


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_the_samples_are_untouched_and_open_whole(version):
    assert hashlib.sha256("".join(samples(version)).encode()).hexdigest()[:16] == RELEASED[version][1]
    for text in samples(version):
        assert json.loads(dump_recording(parse_recording(text, "sample"))) == json.loads(text)


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_the_samples_replay_with_no_drift(pytester, version):
    shutil.copytree(FORMATS / str(version), pytester.path, dirs_exist_ok=True)
    result = pytester.runpytest_subprocess("--pageai-mode=replay", "--pageai-strict")
    result.assert_outcomes(passed=RELEASED[version][0])
