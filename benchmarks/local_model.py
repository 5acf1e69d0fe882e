"""Try the model client against a real OpenAI-compatible server and a model that is too small to plan.

It checks that the server accepts every shape of request that we send, and that the model's bad replies
end a test in a bounded, clear failure with nothing saved. Run it with `make local-model`.
"""

import argparse
import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from pytest_pageai import ModelError
from pytest_pageai.planners.base import Reply, Request, ToolCall, ToolSpec, Turn
from pytest_pageai.planners.choose import choose_planner
from pytest_pageai.settings import Settings

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
STARTUP_SECONDS = 600
REPLY_SECONDS = 600  # it rambles up to the server's limit of tokens, which takes minutes on two cores
TEST_SECONDS = 5 * REPLY_SECONDS
BAD_REPLIES = ("ModelError: The model made no progress", "ModelError: The model's reply was cut short")

CLICK = ToolSpec("click", "Click.", {"type": "object", "properties": {"selector": {"type": "string"}}})
OPENING = Request("Answer in one word.", "Click Save.", [CLICK], view='e1 button "Save". Say OK.')
REQUESTS = {
    "a question": Request("Answer in one word.", "What is the capital of France?"),
    "tools and a view": OPENING,
    "a call and its result": replace(
        OPENING, turns=[Turn(Reply([ToolCall("call00001", "click", '{"selector": "e1"}')]), ["done"])]
    ),
    "a malformed call": replace(
        OPENING, turns=[Turn(Reply([ToolCall("call00001", "click", '{"selector":')]), ["not JSON"])]
    ),
    "prose and a correction": replace(OPENING, turns=[Turn(Reply(text="OK"), correction="Call a tool.")]),
}
TEST = """
def test_save(page):
    page.route("**/*", lambda route: route.fulfill(content_type="text/html", body="<button>Save</button>"))
    page.goto("http://localhost/")
    page.ai("Save the document")
"""


@contextmanager
def serving(transformers: str, log: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [transformers, "serve", MODEL, "--host=127.0.0.1", f"--port={port}", "--default-seed=0"]
    with log.open("w") as output:
        server = subprocess.Popen([*command, "--dtype=float32"], stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + STARTUP_SECONDS
        while not is_up(f"http://127.0.0.1:{port}/health"):
            if server.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"The server did not start:\n{log.read_text()}")
            time.sleep(0.5)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()


def is_up(url: str) -> bool:
    with suppress(OSError), urllib.request.urlopen(url, timeout=5):
        return True
    return False


def requests_are_accepted(api: str) -> bool:
    planner = choose_planner(Settings(model=MODEL, api=api))
    assert planner is not None
    accepted = True
    for title, request in REQUESTS.items():
        try:
            reply = planner.plan(request)
            print(f"ok    {api}, {title}: {reply.usage.input_tokens} tokens in, reply {reply.text[:40]!r}")
        except ModelError as error:
            print(f"FAIL  {api}, {title}: {error}")
            accepted = False
    return accepted


def bad_replies_fail_cleanly(folder: Path) -> bool:
    folder.mkdir()
    (folder / "test_save.py").write_text(TEST)
    began = time.monotonic()
    command = [sys.executable, "-m", "pytest", "--tb=short", "--pageai-mode=auto", f"--pageai-model={MODEL}"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=TEST_SECONDS)
    print(run.stdout)
    findings = {
        f"the test failed by itself, after {time.monotonic() - began:.0f} s": run.returncode == 1,
        "the replies were at fault, not the endpoint": any(each in run.stdout for each in BAD_REPLIES),
        "nothing was saved": not list(folder.glob("__pageai__/**/*.json")),
    }
    for finding, holds in findings.items():
        print(f"{'ok' if holds else 'FAIL':<6}{finding}")
    return all(findings.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("transformers", help="the `transformers` command, with its `serving` extra")
    transformers = parser.parse_args().transformers
    os.environ.pop("OPENAI_API_KEY", None)
    os.environ["PAGEAI_MODEL_TIMEOUT"] = str(1000 * REPLY_SECONDS)
    with tempfile.TemporaryDirectory() as scratch, serving(transformers, Path(scratch, "server.log")) as url:
        os.environ["OPENAI_BASE_URL"] = url
        results = [*map(requests_are_accepted, ("chat", "responses"))]
        results.append(bad_replies_fail_cleanly(Path(scratch, "project")))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
