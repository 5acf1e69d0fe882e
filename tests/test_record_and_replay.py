import pytest

from pytest_pageai import CheckFailed, RecordingMissing

from .support.lab import DONE
from .support.model_server import call
from .support.pages import SIGN_UP, fill_sign_up, team
from .support.site import Answer, redirect


def sign_up(page, name="Ada"):
    return page.ai(
        "Sign up as {name} with a random email and the password {password} on the Pro plan",
        values={"name": name},
        secrets={"password": "correct horse 9"},
    )


@pytest.fixture
def recorded_sign_up(lab):
    lab.site["/"] = SIGN_UP
    lab.site["POST /accounts"] = redirect("/welcome")
    lab.site["/welcome"] = "<h1>Welcome aboard</h1>"
    return lab.record(
        sign_up, fill_sign_up, call("markObjectiveComplete", summary="Signed up", evidence="Welcome aboard")
    )


def test_a_form_is_recorded_in_two_calls_and_replays_the_same_data(lab, recorded_sign_up):
    (first,) = lab.site.writes
    assert (recorded_sign_up.source, recorded_sign_up.usage.calls) == ("model", 2)
    assert first.form["email"] == recorded_sign_up.memory["email"]

    result = lab.replay(sign_up)

    assert [each.form for each in lab.site.writes] == [first.form]
    assert (result.source, result.summary, len(result.steps), result.usage.calls) == (
        "replay",
        "Signed up",
        7,
        0,
    )
    assert lab.drift == []


def test_one_recording_serves_other_values(lab, recorded_sign_up):
    lab.replay(lambda page: sign_up(page, "O'Brien {password} 李"))
    assert lab.site.writes[0].form["first"] == "O'Brien {password} 李"


def test_a_save_that_now_fails_fails_the_replay(lab, recorded_sign_up):
    lab.site["POST /accounts"] = Answer("Oops", 500)
    with pytest.raises(CheckFailed, match="it answered 500"):
        lab.replay(sign_up)


def test_a_miss_in_replay_mode_says_why(lab):
    lab.site["/"] = SIGN_UP
    with pytest.raises(RecordingMissing, match="nothing like it is recorded"):
        lab.replay(sign_up)


def test_a_row_follows_its_value(lab):
    def delete(page, name="Carol"):
        page.ai("Delete {name}", values={"name": name})

    lab.site["/"] = team("Bob", "Carol", "O'Brien")
    lab.record(delete, lambda seen: call("click", selector=seen.ref("button", "Delete", line="Carol")), DONE)
    lab.replay(lambda page: delete(page, "O'Brien"))
    assert lab.site.writes[0].body == "O'Brien"
