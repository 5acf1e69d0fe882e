import threading
import time
import uuid
from datetime import UTC, datetime
from email.utils import formatdate

import httpx2
import pytest

from pytest_pageai import CheckFailed, MailboxTools, ToolError
from tests.support.services import http_server


@pytest.fixture
def wait(mailpit):
    return MailboxTools(mailpit.url)["waitForEmail"]


@pytest.fixture
def ada():
    return f"ada+{uuid.uuid4().hex}@example.test"


def test_waits_for_an_html_email_and_leaves_it_unread(run, wait, mailpit, ada):
    html = """<style>p {color: #123456}</style><div style="display:none"><div>code</div> 999999</div>
        <p>Grüße! Your code is <b>04</b><b>2917</b></p><a href="https://app.test/v?a=1&amp;t=2">Confirm</a>"""
    threading.Timer(0.1, mailpit.send, (f"Ada <{ada}>", "Bestätigung", None, html)).start()
    email = run(wait, to=ada.upper())
    assert (email.subject, email.sender, email.to) == ("Bestätigung", "shop@example.test", [ada])
    assert (email.text, email.codes) == ("Grüße! Your code is 042917\nConfirm", ["042917"])
    assert "links.0: https://app.test/v?a=1&t=2 Confirm" in str(email)
    assert not httpx2.get(f"{mailpit.url}/api/v1/messages", trust_env=False).json()["messages"][0]["Read"]


def test_only_this_tests_mail_counts_and_each_once(run, tool_context, wait, mailpit, ada):
    mailpit.send(ada, "from an earlier run")
    tool_context.test_started = time.time()
    mailpit.send(f"x{ada}", "for another test")
    mailpit.send(ada, "first")
    for _ in range(55):
        mailpit.send("busy@example.test")
    mailpit.send("list@example.test", "second", envelope=[ada])
    assert run(wait, to=ada).subject == "first"
    assert run(MailboxTools(mailpit.url + "/")["waitForEmail"], to=ada).subject == "second"
    with pytest.raises(CheckFailed, match="'first', which an earlier wait gave") as error:
        run(wait, to=ada, timeout=100)
    assert "another test" not in str(error.value)


def test_filters_leave_other_mail_for_later(run, wait, mailpit, ada):
    for subject, text in [("Welcome", ""), ("Order", "a mug"), ("Order", "a\nlamp")]:
        mailpit.send(ada, subject, text)
    assert run(wait, to=ada, subject="order", containing="A lamp").text == "a\nlamp"
    assert run(wait, to=ada, subject="order").text == "a mug"
    assert run(wait, to=ada).subject == "Welcome"


def test_without_a_recipient(run, tool_context, wait, mailpit, ada, monkeypatch):
    mailpit.send("other@example.test", "theirs")
    mailpit.send(ada, "ours")
    monkeypatch.setenv("PYTEST_XDIST_WORKER", "gw0")
    with pytest.raises(ToolError, match="other tests are running"):
        run(wait)
    tool_context.memory["email"] = ada
    assert run(wait).subject == "ours"
    tool_context.memory.clear()
    monkeypatch.delenv("PYTEST_XDIST_WORKER")
    assert run(wait).subject == "theirs"


@pytest.mark.parametrize("lead", [3600, -3600])
def test_a_server_whose_clock_differs(run, tool_context, ada, lead):
    now = time.time()
    tool_context.test_started = now - 5

    def answer(request):
        listing = [
            {"ID": name, "Subject": name, "To": [{"Address": ada}], "Cc": None, "Bcc": None}
            | {"Created": datetime.fromtimestamp(now + lead - age, UTC).isoformat()}
            for name, age in (("new", 1), ("old", 5.1))
        ]
        body = f"Subject: {request.path.split('/')[-2]}\n\n" if "raw" in request.path else {"messages": listing}
        return 200, body, {"Date": formatdate(time.time() + lead, usegmt=True)}

    with http_server(answer) as server:
        assert run(MailboxTools(server.url)["waitForEmail"], to=ada).subject == "new"


@pytest.mark.parametrize(("status", "fault"), [(200, "not answer like Mailpit"), (401, "user:password")])
def test_another_kind_of_server(run, ada, status, fault):
    with http_server(lambda request: (status, "<p>", {})) as server, pytest.raises(ToolError, match=fault):
        run(MailboxTools(server.url)["waitForEmail"], to=ada)
