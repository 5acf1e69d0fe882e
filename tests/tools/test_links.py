import threading

import pytest

from pytest_pageai import CheckFailed, ToolError
from pytest_pageai.tools.audits.hazards import text_may_act, url_may_act
from tests.support.lab import DONE
from tests.support.model_server import call
from tests.support.services import free_ports
from tests.support.site import Answer, Site, redirect


def links(*urls):
    return "".join(f'<a href="{url}">Link {number}</a>' for number, url in enumerate(urls))


def test_what_is_broken_and_what_is_not(show, lab):
    site, release = lab.site, threading.Event()
    busy = iter([Answer(status=429), "Now"])
    site.pages |= {
        "/ok": "Fine",
        "/moved": redirect("/ok"),
        "/moved-away": redirect("/gone"),
        "/loop": redirect("/loop"),
        "/app": redirect("mailto:a@example.test"),
        "HEAD /no-head": Answer(status=405),
        "/no-head": "Fine",
        "HEAD /only-head": "Fine",
        "/silent": lambda sent: release.wait(20) and "",
        "/busy": lambda sent: next(busy),
        "/probe": lambda sent: "Fine" if "seen" in sent.headers.get("cookie", "") else
        Answer(status=302, headers={"Location": "/probe", "Set-Cookie": "seen=1"}),
    }  # fmt: skip
    closed = f"http://127.0.0.1:{free_ports(1)[0]}/"
    paths = "/ok /ok#again /moved /moved-away /loop /app /no-head /only-head /silent /busy /probe #top mailto:a@b.test"
    page = show(
        links(*paths.split(), "javascript:void(0)", "file:///etc/hosts", "http://[bad", closed)
        + "<div><template shadowrootmode=open><a href=/shaded>Shaded</a></template></div>"
        + "<iframe srcdoc='<a href=/framed>Framed</a>'></iframe><a hidden href=/in-menu>Menu</a>",
        timeout=1000,
    )
    report = page.run("detectBrokenLinks")
    release.set()
    assert {each.url.removeprefix(site.url): each.status for each in report.broken} == {
        **dict.fromkeys(["/moved-away", "/only-head", "/shaded", "/framed", "/in-menu"], 404),
        **dict.fromkeys(["/silent", "http://[bad", closed]),
        "/loop": 303,
    }
    assert (len(report.working), len(report.skipped)) == (6, 3)
    assert f"{site.url}/loop 'Link 4': redirect loop" in str(report)


def test_the_session_goes_to_its_own_origin_only_and_stays_as_it_was(show, lab):
    site = lab.site
    with Site({"*": "Fine"}) as other:
        site["/private"] = lambda sent: Answer(
            status=200 if (sent.headers.get("cookie"), sent.headers.get("x-team")) == ("sid=1", "qa") else 403,
            headers={"Set-Cookie": "sid=2"},
        )
        site.pages |= {"/out": redirect(f"{other.url}/b"), "/bye": redirect("/logout")}
        page = show(
            links("/private", "/out", f"{other.url}/a", "/bye", "/account/sign_out", "/items?action=delete&id=1")
            + "<a href=/items/2 data-method=delete>x</a><a href=/items/3>Remove from cart</a><a href=/items/3>3</a>",
            context={"extra_http_headers": {"x-team": "qa"}},
        )
        page.context.add_cookies([{"name": "sid", "value": "1", "url": site.url}])
        report = page.run("detectBrokenLinks")
        assert (report.broken, len(report.skipped), len(other.sent)) == ([], 5, 2)
        assert not any({"cookie", "x-team"} & set(map(str.lower, sent.headers)) for sent in other.sent)
        assert page.run("detectBrokenLinks", external=False).checked == 2
    assert {sent.path for sent in site.sent} - {"/favicon.ico"} == {"/", "/private", "/out", "/bye"}
    assert page.context.cookies()[0]["value"] == "1"
    with pytest.raises(ToolError, match="4 links to check"):
        page.run("detectBrokenLinks", limit=3)


def test_a_site_behind_http_credentials(show, lab):
    def guarded(answer):
        challenge = Answer(status=401, headers={"WWW-Authenticate": "Basic"})
        return lambda sent: answer if "authorization" in map(str.lower, sent.headers) else challenge

    lab.site.pages |= {"/ok": guarded("Fine"), "/gone": guarded(Answer(status=404))}
    page = show(guarded(links("/ok", "/gone")), context={"http_credentials": {"username": "a", "password": "b"}})
    assert [each.status for each in page.run("detectBrokenLinks").broken] == [404]


def test_which_words_keep_a_link_from_being_fetched():
    acting = ["/logout", "/Account/LogOff", "/users/5/delete/", "/a.php?do=deleteUser", "/abmelden", "/x?logout=1"]
    acting += ["/delete_my_account_and_all_data", "/demo/reset"]
    harmless = [
        "/password_reset/",
        "/blog/how-to-remove-a-stain",
        "/catalog/outdoor",
        "/clearance",
        "/models",
        "/cancellation-policy",
    ]
    assert [url for url in acting + harmless if url_may_act(url)] == acting
    texts = ["Log out", "Ada (sign out)", "🗑 Delete", "How to delete an account", "Blog outline"]
    assert [text for text in texts if text_may_act(text)] == texts[:3]


def test_replay_on_another_port_fails_on_a_new_broken_link_only(lab):
    def audit(page):
        page.ai("Check the links", allowed_tools=["detectBrokenLinks"])

    lab.site["/"] = links("/items/1")
    lab.record(audit, call("detectBrokenLinks"), DONE)
    with Site(lab.site.pages, host="localhost") as lab.site:
        lab.replay(audit)
        lab.site["/"] = links("/items/1", "/items/2")
        with pytest.raises(CheckFailed, match="broken link to /items/2"):
            lab.replay(audit)
