"""Real servers on loopback that tests start and stop themselves."""

import contextlib
import json
import os
import shutil
import signal
import smtplib
import socket
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from email.message import EmailMessage
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

POSTGRES_PASSWORD = "pg-s3cret-Canary"


def require(program, *folders):
    """A program's path. Where it is missing the test skips, or fails under PAGEAI_TESTS_NEED_SERVICES=1."""
    path = shutil.which(program, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    if not path:
        stop = pytest.fail if os.environ.get("PAGEAI_TESTS_NEED_SERVICES") == "1" else pytest.skip
        stop(f"{program} is not installed")
    return path


def free_ports(count):
    with contextlib.ExitStack() as stack:
        servers = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [server.getsockname()[1] for server in servers]


@contextlib.contextmanager
def _running(command, is_ready, **options):
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(command, stdout=log, stderr=log, **options) as process,
    ):
        try:
            deadline = time.monotonic() + 60
            while not is_ready():
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    pytest.fail(f"{command[0]} did not start:\n{log.read()}")
                time.sleep(0.02)
            yield
        finally:
            process.send_signal(signal.SIGINT)  # For PostgreSQL, SIGTERM would wait for clients to leave.


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def postgresql():
    """Yields the SQLAlchemy URL of a new server."""
    programs = Path(require("initdb", *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))).parent
    (port,) = free_ports(1)
    with tempfile.TemporaryDirectory() as folder:
        as_owner = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(folder, "nobody")
            as_owner["user"] = "nobody"
        Path(folder, "password").write_text(POSTGRES_PASSWORD)
        Path(folder, "password").chmod(0o644)
        setup = [
            "-D",
            "data",
            "-U",
            "app",
            "-A",
            "password",
            "--pwfile=password",
            "-E",
            "UTF8",
            "--no-locale",
        ]
        subprocess.run([programs / "initdb", *setup, "--no-sync"], check=True, stdout=subprocess.DEVNULL, **as_owner)
        address = ["-h", "127.0.0.1", "-p", str(port)]
        with _running(
            [programs / "postgres", "-D", "data", "-F", "-k", folder, *address],
            lambda: subprocess.run([programs / "pg_isready", "-q", "-U", "app", *address]).returncode == 0,
            **as_owner,
        ):
            yield f"postgresql+psycopg://app:{POSTGRES_PASSWORD}@127.0.0.1:{port}/postgres"


@dataclass(frozen=True)
class Mailpit:
    url: str
    smtp_port: int

    def send(self, to, subject="Hello", text=None, html=None, envelope=None):
        message = EmailMessage()
        message["From"], message["To"], message["Subject"] = "Shop <shop@example.test>", to, subject
        if text is None and html is not None:
            message.set_content(html, subtype="html")
        else:
            message.set_content(text or "")
            if html is not None:
                message.add_alternative(html, subtype="html")
        with smtplib.SMTP("127.0.0.1", self.smtp_port, local_hostname="localhost") as smtp:
            smtp.send_message(message, to_addrs=envelope)


@contextlib.contextmanager
def mailpit():
    web, smtp = free_ports(2)
    command = [require("mailpit"), "--listen", f"127.0.0.1:{web}", "--smtp", f"127.0.0.1:{smtp}"]
    with _running(
        [*command, "--disable-version-check", "--smtp-disable-rdns"], lambda: _listens(web) and _listens(smtp)
    ):
        yield Mailpit(f"http://127.0.0.1:{web}", smtp)


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes


@contextlib.contextmanager
def http_server(answer):
    """Serves `answer(request) -> (status, body, headers)`. Yields a server with `url` and `requests`."""

    class Handler(BaseHTTPRequestHandler):
        def handle_any(self):
            url = urlsplit(self.path)
            content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            request = Request(self.command, url.path, parse_qs(url.query), dict(self.headers), content)
            server.requests.append(request)
            status, body, headers = answer(request)
            kind = "text/html; charset=utf-8" if isinstance(body, str) else "application/json"
            data = (body if isinstance(body, str) else json.dumps(body)).encode()
            self.send_response_only(status)
            for name, value in {"Content-Type": kind, "Content-Length": len(data), **headers}.items():
                self.send_header(name, str(value))
            with contextlib.suppress(ConnectionError):  # A client may hang up on purpose.
                self.end_headers()
                self.wfile.write(data)

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = handle_any

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}", []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
