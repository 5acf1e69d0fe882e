"""The main job and the promise about secrets, through pytest in a process of its own."""

import base64
import html
import json
from urllib.parse import quote, quote_plus

from .support.lab import DONE
from .support.model_server import call
from .support.pages import SIGN_UP, fill_sign_up
from .support.project import Project
from .support.site import Site, redirect

SIGN_UP_TEST = """
def test_sign_up(page):
    page.goto("/")
    secrets = {"password": "open sesame 1"}
    done = page.ai("Sign up as {name} with a random email", values={"name": "Ada"}, secrets=secrets)
    page.ai.expect("the page greets {email}", values=done.memory)
"""


def serve_sign_up(site):
    site["/"], site["POST /accounts"] = SIGN_UP, redirect("/welcome")
    site["/welcome"] = lambda sent: f"Hello {site.writes[-1].form['email']}"


def test_record_once_then_replay_in_ci_on_another_port_under_another_name(pytester, site, model, monkeypatch):
    serve_sign_up(site)
    pytester.makepyfile(test_app=SIGN_UP_TEST)
    model.script(fill_sign_up, DONE, [call("assertPageText", text="Hello {email}"), DONE])
    pytester.runpytest_subprocess("--base-url", site.url).assert_outcomes(passed=1)
    (file,) = pytester.path.glob("__pageai__/test_app/*")
    recorded = file.read_bytes()

    monkeypatch.setenv("CI", "true")
    unrecorded = "def test_new(page):\n    page.ai('Do something new')"
    pytester.makepyfile(test_app="# moved down\n" + SIGN_UP_TEST.replace("test_sign_up", "test_join") + unrecorded)
    with Site() as other:
        serve_sign_up(other)
        result = pytester.runpytest_subprocess("--base-url", other.url)

    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*RecordingMissing*CI is set*", "*Next:*test_new*--pageai-mode=auto*", "*2 replayed*"])
    assert len(model.requests) == 3
    assert [each.form for each in other.writes] == [each.form for each in site.writes]
    assert (list(file.parent.iterdir()), file.read_bytes()) == ([file], recorded)


def test_workers_record_a_shared_call_once_and_lose_no_flow(pytester, site, model, monkeypatch):
    project = Project(pytester, site, model, monkeypatch)
    tests = (f"def test_{each}(ready): ready.ai('Push {each.title()}')" for each in ("green", "blue", "gold"))
    fixture = "import pytest\n@pytest.fixture\ndef ready(page): page.goto('/'); return page.ai('Push Red').page"
    project.write({"conftest.py": fixture, "test_it.py": "\n".join(tests)})
    project.run_apart("-n2", plugins=None).assert_outcomes(passed=3)
    assert sorted(project.recorded.values()) == [["Push Blue"], ["Push Gold"], ["Push Green"], ["Push Red"]]
    assert len(model.requests) == 8


CANARY = "c4n&ry <\"B/rd'+ü 99"
CANARY_TESTS = """
import logging, os
import pytest

def log_in(page, secret):
    page.goto("/")
    return page.ai("Log in with {password}", secrets={"password": secret}, tools=[shout])

def shout(text: str) -> str:
    "Fails with its argument."
    raise ValueError(f"cannot shout {text}")

def test_passes(page):
    log_in(page, os.environ["CANARY"])

def test_fails_in_a_check(page):
    secret = os.environ["CANARY"]
    log_in(page, secret)
    print(secret)
    logging.getLogger("app").warning(secret)
    page.run("assertPage", type="url", expected="/elsewhere")

def test_fails_in_playwright(page):
    secret = os.environ["CANARY"]
    done = log_in(page, secret)
    page.ai("Look around", cache=False)
    page.locator("#none").fill(secret, timeout=1)
"""


def spellings(text):
    plain = [
        text,
        html.escape(text),
        html.escape(text, quote=False),
        quote(text),
        quote(text, safe=""),
        quote_plus(text),
    ]
    nested = [json.dumps(each, ensure_ascii=ascii)[1:-1] for each in plain for ascii in (True, False)]
    return {*plain, *nested, repr(text)[1:-1], base64.b64encode(text.encode()).decode(), "B/rd", "B%2Frd"}


def test_a_secret_is_in_no_request_file_or_line_of_output(pytester, site, model, monkeypatch):
    def echo(sent):
        word = sent.query["word"]
        shown = html.escape(f"{word} {word.upper()} {json.dumps(word)} {html.escape(word)}")
        return f"<title>{shown}</title><h1>Hi {shown}</h1><a href='/next?{quote(word)}'>{shown}</a>"

    site["/"] = "<form action=/echo><label>Password <input type=password name=word></label><button>Go</button></form>"
    site["/echo"], site["/next"] = echo, "The end"
    typing = [call("inputText", selector="input", text="{password}"), call("click", selector="button")]
    reading = [call("rememberPageText", selector="h1", name="greeting"), call("shout", text="{password}")]
    model.script(typing, reading, call("markObjectiveComplete", summary="{greeting}", evidence="Hi {password}"))
    model.script(call("findOnPage", text="Hi"), DONE)
    monkeypatch.setenv("CANARY", CANARY)
    pytester.makepyfile(test_app=CANARY_TESTS)

    options = ["-l", "-rA", "-vv", "--log-level=DEBUG", "--log-file=run.log", "--log-file-level=INFO"]
    options += [
        "--junitxml=junit.xml",
        "-o",
        "junit_logging=all",
        "--pageai-report=report.html",
        "--pageai-timeout=1500",
    ]
    result = pytester.runpytest_subprocess("--base-url", site.url, *options)

    result.assert_outcomes(passed=1, failed=2)
    assert not model.unused
    assert [each.query["word"] for each in site.sent if each.path == "/echo"] == [CANARY] * 3
    places = {f"request {at}": each.decode() for at, each in enumerate(model.raw_requests)}
    places |= {
        str(file): file.read_bytes().decode(errors="replace") for file in pytester.path.rglob("*") if file.is_file()
    }
    assert {"junit.xml", "report.html", "log_in.json", "cache.db", "stdout"} <= {
        place.rpartition("/")[2] for place in places
    }
    # The test's own logging call writes past pytest's report, straight into the log file.
    log = str(pytester.path / "run.log")
    places[log] = "\n".join(line for line in places[log].splitlines() if " app:" not in line)
    assert "inputText" in places[log]
    assert [
        (place, each) for place, text in places.items() for each in spellings(CANARY) if each.lower() in text.lower()
    ] == []
