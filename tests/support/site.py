"""A web site on loopback whose pages a test writes, and which notes what it is sent."""

import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Sent:
    method: str
    path: str
    query: dict
    body: str
    headers: dict

    @property
    def form(self):
        return dict(parse_qsl(self.body))


@dataclass
class Answer:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


def redirect(path):
    return Answer(status=303, headers={"Location": path})


class Site:
    """`site["/a"] = html` or `site["POST /a"] = answer`. An answer is HTML, an Answer, or a function of Sent."""

    def __init__(self, pages=None, host="127.0.0.1"):
        self.pages = {} if pages is None else pages
        self.sent = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.site = self
        self._server.handle_error = lambda *_: None  # browsers hang up whenever they like
        self.url = f"http://{host}:{self._server.server_port}"

    def __setitem__(self, route, answer):
        self.pages[route] = answer

    @property
    def writes(self):
        return [each for each in self.sent if each.method not in ("GET", "HEAD")]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        site, parts = self.server.site, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length") or 0)).decode(errors="replace")
        sent = Sent(self.command, parts.path, dict(parse_qsl(parts.query)), body, dict(self.headers))
        site.sent.append(sent)
        reads = self.command in ("GET", "HEAD")
        fallback = site.pages.get(parts.path, site.pages.get("*", Answer("Not found", 404))) if reads else "Done"
        answer = site.pages.get(f"{self.command} {parts.path}", fallback)
        answer = answer(sent) if callable(answer) else answer
        answer = answer if isinstance(answer, Answer) else Answer(f"<!doctype html>{answer}")
        content = answer.body.encode() if isinstance(answer.body, str) else answer.body
        self.send_response(answer.status)
        headers = {"Content-Type": "text/html; charset=utf-8", "Cache-Control": "no-store", **answer.headers}
        for name, value in {**headers, "Content-Length": str(len(content))}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = respond

    def log_message(self, *arguments):
        pass
