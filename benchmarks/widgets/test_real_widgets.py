"""Real widgets from npm, scored by what each widget says that it holds. See docs/miniwob.md."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from cases import CASES, CODE

HERE = Path(__file__).parent


def page_of(case):
    files = "".join(
        f"<link rel=stylesheet href=/{name}>" if name.endswith(".css") else f"<script src=/{name}></script>"
        for name in case.files.split()
    )
    script = f"<script>(async () => {{ {case.script} }})()</script>"
    return f"<!doctype html><meta charset=utf-8>{files}<body>{case.html}{script}"


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        case = CASES.get(self.path.removeprefix("/widget/"))
        if case is None:
            super().do_GET()
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(page_of(case).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="session")
def site():
    if not (HERE / "node_modules").is_dir():
        pytest.exit(f"The widgets are not installed. Run: npm install --prefix {HERE}")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=HERE / "node_modules")) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("widget", CASES)
def test_widget(page, site, widget, pytestconfig):
    case = CASES[widget]
    for _ in range(10 if pytestconfig.getoption("pageai_mode") == "replay" else 1):
        page.goto(f"{site}/widget/{widget}")
        page.wait_for_function("typeof state === 'function'")
        page.ai(case.instruction, values={"code": CODE, "file": HERE / "cases.py"})
        assert page.evaluate("state()") == case.expected
