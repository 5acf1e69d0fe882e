"""Input just inside a stated limit is handled, and input past it refused, under a cap on memory and processor time."""

import json
import resource
import subprocess
import sys

import pytest

from pytest_pageai import PageAIError
from pytest_pageai.recordings.format import MOST_CHARACTERS, dump_recording, parse_recording
from pytest_pageai.text.patterns import contains, mask_volatile
from pytest_pageai.text.redaction import redact
from pytest_pageai.text.templates import Scope, map_strings
from pytest_pageai.text.urls import fits_wildcards, route_pattern
from pytest_pageai.text.wording import Wording

from .support.reading import read

MEMORY, SECONDS = 2**30, 60  # far above what linear work needs, and far below what quadratic work would
AWKWARD = ["{", "{a", '"', "'a ", "a", "1,", "1 ", "A1-", "the first ", "Click Next. ", " ", "\n", "%2", "&#"]


def recording(steps):
    calls = [{"kind": "ai", "instruction": "", "flows": [{"route": "/", "planner": "", "steps": steps}]}]
    return json.dumps({"format": 1, "function": "", "calls": calls})


def recordings():
    step = {"do": "x" * 900, "tool": "click", "targets": {"selector": {"role": "button", "name": "Save"}}}
    text = recording([step] * (MOST_CHARACTERS // 1010))
    assert 0.95 * MOST_CHARACTERS < len(text) <= MOST_CHARACTERS
    assert dump_recording(parse_recording(text, "a.json")).count("Save") == MOST_CHARACTERS // 1010
    nested = step
    for _ in range(300):
        nested = {"do": "", "tool": "assert", "checks": [nested]}
    for too_much in (text + " " * 10**6, "[" * 10**7, recording([nested])):
        with pytest.raises(PageAIError, match=r"a\.json is damaged"):
            parse_recording(too_much, "a.json")


def instructions():
    for piece in AWKWARD:
        text = piece * (20_000 // len(piece))
        wording = Wording(Scope().template(text))
        assert wording.text == text
        assert not wording.names("zebra") and len(wording.positions) < 20_000
        with pytest.raises(PageAIError, match="reader declines"):
            read(text)
    assert len(read("Click Next. " * 200)) == 200


def page_text():
    redact.add("password", "correct horse 9", "")
    for piece in AWKWARD:
        text = piece * (500_000 // len(piece))
        assert redact(f"{text} correct%20horse%209").endswith(" {password}")
        assert not contains(text, f"{piece * 20}z")
        assert not fits_wildcards(f"*{piece}" * 30 + "z", text)
        assert mask_volatile(text[:60_000], "")
        assert len(route_pattern(f"http://a.test/{text}", str, [])) < 300


def arguments():
    assert map_strings(json.loads("[" * 50 + '"a"' + "]" * 50), str.upper) == json.loads("[" * 50 + '"A"' + "]" * 50)
    assert len(Scope({"a": "b"}).fill_data(["{a}"] * 200_000)) == 200_000
    with pytest.raises(PageAIError, match="50 levels"):
        map_strings(json.loads("[" * 52 + "]" * 52), str)


@pytest.mark.parametrize("work", [recordings, instructions, page_text, arguments])
def test_large_input_under_a_cap(work, pytestconfig):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))

    code = f"from {__name__} import {work.__name__} as work; work()"
    done = subprocess.run([sys.executable, "-c", code], cwd=pytestconfig.rootpath, preexec_fn=cap, capture_output=True)
    assert (done.returncode, done.stderr.decode()[-1000:]) == (0, "")
