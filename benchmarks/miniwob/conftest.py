"""Serves the `miniwob` package's pages on loopback, and turns the options into tests."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

CACHE = Path(__file__).parents[2] / ".cache" / "miniwob"


def pytest_addoption(parser):
    parser.addoption("--miniwob", type=Path, default=CACHE, help="folder with the miniwob package and results.jsonl")
    parser.addoption("--tasks", help="names with commas between, or 'all'; default: those in tasks.txt")
    parser.addoption("--task-seed", type=int, default=1)
    parser.addoption("--runs", type=int, default=1, help="how often to run each task")


def pages_of(config):
    pages = config.getoption("miniwob") / "miniwob" / "html"
    if not pages.is_dir():
        raise pytest.UsageError(f"There are no pages in {pages}. Run: make miniwob-pages")
    return pages


def pytest_generate_tests(metafunc):
    config = metafunc.config
    known = sorted(page.stem for page in (pages_of(config) / "miniwob").glob("*.html"))
    given = config.getoption("tasks") or Path(__file__).with_name("tasks.txt").read_text(encoding="utf-8")
    tasks = known if given == "all" else given.replace(",", " ").split()
    if unknown := sorted(set(tasks) - set(known)):
        raise pytest.UsageError(f"MiniWoB++ has no task called {', '.join(unknown)}.")
    metafunc.parametrize("task", tasks)


class QuietHandler(SimpleHTTPRequestHandler):
    # Some pages name no encoding.
    extensions_map = {".html": "text/html; charset=utf-8", ".js": "text/javascript; charset=utf-8"}

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="session")
def pages_url(pytestconfig):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=pages_of(pytestconfig))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
