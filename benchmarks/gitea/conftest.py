"""A Gitea server on loopback with three users, and a repository for each test. Needs `gitea` and `git` on PATH."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import httpx2
import pytest

PASSWORD = "Tr1al-pass-9x"
SETTINGS = """
APP_NAME = Forge
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
"""


def pytest_addoption(parser):
    parser.addoption("--other-data", action="store_true", help="give the issues other numbers and another order")


@pytest.fixture(scope="session")
def base_url():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        settings = Path(folder, "app.ini")
        settings.write_text(SETTINGS.format(port=port))
        environment = {"HOME": folder, "GITEA_WORK_DIR": folder, "PATH": os.defpath}
        how = {"env": environment, "cwd": folder, "stdout": subprocess.DEVNULL}
        if os.geteuid() == 0:  # Gitea refuses to run as root
            how["user"] = "nobody"
            for path in (folder, settings):
                shutil.chown(path, "nobody")
        gitea = [shutil.which("gitea") or pytest.fail("gitea is not on PATH"), "--config", settings]
        subprocess.run([*gitea, "migrate"], check=True, **how)
        for name in ("alice", "bob", "bobby"):
            user = [f"--username={name}", f"--password={PASSWORD}", f"--email={name}@example.com"]
            subprocess.run(
                [*gitea, "admin", "user", "create", *user, "--must-change-password=false"], check=True, **how
            )
        with subprocess.Popen([*gitea, "web"], **how) as server:
            try:
                while not is_listening(port):
                    assert server.poll() is None, "Gitea did not start"
                    time.sleep(0.2)
                yield f"http://127.0.0.1:{port}"
            finally:
                server.terminate()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def api(base_url):
    def call(method, path, **json):
        url = f"{base_url}/api/v1{path}"
        response = httpx2.request(method, url, json=json or None, auth=("alice", PASSWORD), timeout=60, trust_env=False)
        return response.raise_for_status().json() if response.content else None

    return call


@pytest.fixture
def repo(api, pytestconfig):
    path = "/repos/alice/garden"
    api("POST", "/user/repos", name="garden", auto_init=True)
    for name in ("bug", "debug", "feature"):
        api("POST", f"{path}/labels", name=name, color="#aa3366")
    titles = ["Water the ferns", "Water the ferns twice", "Fix the gate"]
    for title in ["Paint the shed", *reversed(titles)] if pytestconfig.getoption("other_data") else titles:
        api("POST", f"{path}/issues", title=title, body="Some text")
    yield path
    with suppress(httpx2.HTTPStatusError):  # one test deletes it
        api("DELETE", path)


@pytest.fixture
def alice(page):
    page.goto("/")
    page.ai("Sign in as {user} with {password}", values={"user": "alice"}, secrets={"password": PASSWORD})
    return page
