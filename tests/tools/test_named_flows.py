import pytest

from pytest_pageai import CheckFailed, PageAIError, RecordingError, ToolError
from tests.support.lab import DONE
from tests.support.model_server import Seen, call
from tests.support.site import Answer, redirect

from .flows_elsewhere import sign_in

TRIGGER = ["triggerDonobuFlow", "rememberPageText"]


def record_sign_in(lab, action="/session", **options):
    lab.site["/"] = (
        f"<form method=post action={action}><input name=user aria-label=User>"
        "<input name=password type=password aria-label=Password><button>Sign in</button></form>"
    )
    lab.site[f"POST {action}"] = redirect("/home")
    lab.site["/home"] = "<h1>Home</h1>"
    steps = [
        call("inputText", selector="[name=user]", text="{user}"),
        call("inputText", selector="[name=password]", text="{password}"),
        call("click", selector="button"),
    ]
    lab.record(sign_in, steps, DONE, **options)


def visit(page, who="Bob"):
    return page.ai("Visit as {who}", values={"who": who}, secrets={"password": "Canary-2"}, allowed_tools=TRIGGER)


def test_a_flow_of_another_file_runs_with_the_values_passed_down(lab):
    record_sign_in(lab)
    trigger = call("triggerDonobuFlow", flowId="sign-in", values={"user": "Bob"})
    lab.record(visit, call("triggerDonobuFlow", flowId="sign in"), trigger, DONE)
    assert "Did you mean 'sign-in'" in Seen(lab.model.requests[-2]).results[0]
    lab.replay(lambda page: visit(page, "O'Brien"))
    assert [each.form for each in lab.site.writes] == [{"user": "O'Brien", "password": "Canary-2"}]
    assert (len(lab.files), "Canary" in lab.recorded) == (2, False)

    # The outer recording holds nothing of the inner one, which may be recorded anew.
    record_sign_in(lab, "/login", mode="record")
    lab.replay(visit)
    lab.site["POST /login"] = Answer("Oops", 500)
    with pytest.raises(CheckFailed, match="500"):
        lab.replay(visit)


def test_page_run_triggers_a_flow(lab):
    def trigger(page, **values):
        page.run("triggerDonobuFlow", flowId="sign-in", values=values)

    record_sign_in(lab)
    lab.replay(lambda page: trigger(page, user="{Cy}", password="Canary-3"))
    assert lab.site.writes[0].form == {"user": "{Cy}", "password": "Canary-3"}
    with pytest.raises(PageAIError, match=r"needs \{user\}"):
        lab.replay(trigger)


def test_cycles_and_a_name_used_twice_are_refused(lab):
    def first(page):
        page.ai("First", name="a", allowed_tools=TRIGGER)

    def second(page):
        page.ai("Second", name="b", allowed_tools=TRIGGER)

    def third(page):
        page.ai("Third", name="a", allowed_tools=TRIGGER)

    remember = call("rememberPageText", selector="h1", name="title")
    lab.site["/"] = "<h1>Home</h1>"
    lab.record(first, remember, DONE)
    lab.record(second, call("triggerDonobuFlow", flowId="a"), DONE)
    assert lab.replay(lambda page: page.run("triggerDonobuFlow", flowId="b")) == {"title": "Home"}
    lab.record(first, call("triggerDonobuFlow", flowId="b"), remember, DONE, mode="record")
    assert "cycle: a -> b -> a" in Seen(lab.model.requests[-2]).results[0]

    lab.files[1].write_text(lab.files[1].read_text().replace('"flowId": "a"', '"flowId": "b"'))
    with pytest.raises(ToolError, match="cycle: b -> b"):
        lab.replay(second)
    with pytest.raises(RecordingError, match="name 'a'"):
        lab.record(third, remember, DONE)
        lab.replay(lambda page: page.run("triggerDonobuFlow", flowId="a"))
