import time

import pytest

from pytest_pageai import CheckFailed
from tests.support.lab import DONE
from tests.support.model_server import call
from tests.support.site import Answer


def test_the_report_has_everything_but_values(show):
    page = show(Answer("Hello", headers={"Set-Cookie": "sid=Canary; HttpOnly; SameSite=Strict"}))
    tracker = {"domain": ".ads.test", "path": "/", "secure": True, "sameSite": "None", "expires": time.time() + 999}
    page.context.add_cookies([{"name": "seen", "value": "Canary", **tracker}])
    report = page.run("createBrowserCookieReport")
    own, other = report.cookies
    assert (own.name, own.first_party, own.http_only, own.same_site, own.expires) == ("sid", True, True, "Strict", None)
    assert (report.third_party, other.secure, other.expires.timestamp() > time.time()) == ([other], True, True)
    assert "Canary" not in f"{report}{report!r}"


def test_replay_fails_when_a_cookie_loses_a_flag(lab):
    def audit(page):
        page.ai("Audit the cookies", allowed_tools=["createBrowserCookieReport"])

    def serve(cookie):
        lab.site["/"] = Answer("Hello", headers={"Set-Cookie": cookie})

    serve("sid_4f9a01=1; HttpOnly")
    lab.record(audit, call("createBrowserCookieReport"), DONE)
    serve("sid_77c2e0=2; HttpOnly; Secure")
    lab.replay(audit)
    serve("sid_77c2e0=2")
    with pytest.raises(CheckFailed, match="is not HttpOnly"):
        lab.replay(audit)
