"""Record and replay, through pytest itself, on an app that was not written for this project."""

import hashlib

from .support.django_admin import ADMIN, PASSWORD, django_admin
from .support.model_server import call

NEW_PASSWORD = "a-brand-new-phrase-5"
USERS = ["carol", "carol2", "caroline", "dave"]

SUITE = """
import os

def test_manage_users(page):
    page.goto("/admin/")
    page.ai("Log in as {user} with {password}",
            values={"user": os.environ["ADMIN"]}, secrets={"password": os.environ["ADMIN_PASSWORD"]})
    page.ai("Add the user {user} with the password {password}",
            values={"user": "grace"}, secrets={"password": os.environ["NEW_PASSWORD"]})
    page.ai("Give her the first name {first} and a random email, make her staff, and save", values={"first": "Zoë"})
    page.ai("Delete {user} with the bulk action", values={"user": "carol"})
"""


def click(seen, role, name=None, **where):
    return call("click", selector=seen.ref(role, name, **where))


def fill(seen, name, text):
    return call("inputText", selector=seen.ref("textbox", name), text=text)


def done(evidence):
    return call("markObjectiveComplete", evidence=evidence)


REPLIES = [
    lambda seen: [
        fill(seen, "Username:", "{user}"),
        fill(seen, "Password:", "{password}"),
        click(seen, "button", "Log in"),
    ],
    done("Site administration"),
    lambda seen: click(seen, "link", "Add", line='"Users"'),
    lambda seen: [
        fill(seen, "Username:", "{user}"),
        fill(seen, "Password:", "{password}"),
        fill(seen, "Password confirmation:", "{password}"),
        click(seen, "button", "Save"),
    ],
    done("was added successfully"),
    lambda seen: [
        fill(seen, "First name:", "{first}"),
        call("inputRandomizedEmailAddress", selector=seen.ref("textbox", "Email address:"), baseEmail="g@example.com"),
        click(seen, "checkbox", "Staff status"),
        click(seen, "button", "Save"),
    ],
    done("was changed successfully"),
    lambda seen: [
        click(seen, "checkbox", line='link "carol"'),
        call("chooseSelectOption", selector=seen.ref("combobox"), optionValues=["Delete selected users"]),
        click(seen, "button", "Go"),
    ],
    lambda seen: click(seen, "button", "Yes, I’m sure"),
    done("Successfully deleted 1 user"),
]


def set_up_suite(pytester, model, monkeypatch):
    pytester.makepyfile(test_admin=SUITE)
    for name, value in {"ADMIN": ADMIN, "ADMIN_PASSWORD": PASSWORD, "NEW_PASSWORD": NEW_PASSWORD}.items():
        monkeypatch.setenv(name, value)
    model.script(*REPLIES)


def contents(admin):
    return {
        "users": admin.rows("select username, first_name, is_staff, email from auth_user order by username"),
        "history": admin.rows("select object_repr, action_flag, change_message from django_admin_log order by id"),
    }


def has_password(admin, password):
    ((stored,),) = admin.rows("select password from auth_user where username = 'grace'")
    _, salt, digest = stored.split("$")
    return hashlib.md5((salt + password).encode()).hexdigest() == digest


def test_the_second_run_asks_no_model_and_leaves_the_same_database(pytester, model, monkeypatch, tmp_path):
    set_up_suite(pytester, model, monkeypatch)

    # Both are up at once, so their ports differ. In the second, every user has another id.
    with django_admin(tmp_path / "1.db", USERS) as first, django_admin(tmp_path / "2.db", USERS[::-1]) as second:
        pytester.runpytest_subprocess("--base-url", first.url).assert_outcomes(passed=1)
        assert (len(model.requests), model.unused) == (len(REPLIES), [])
        (file,) = pytester.path.glob("__pageai__/**/*.json")
        recording = file.read_text(encoding="utf-8")

        monkeypatch.setenv("CI", "true")
        replay = pytester.runpytest_subprocess("--base-url", second.url, "--pageai-strict", "-p", "no:cacheprovider")

    replay.assert_outcomes(passed=1)
    replay.stdout.fnmatch_lines(["*4 replayed*"])
    assert len(model.requests) == len(REPLIES)
    assert file.read_text(encoding="utf-8") == recording
    assert PASSWORD not in recording and NEW_PASSWORD not in recording

    assert contents(second) == contents(first)
    *others, grace = contents(second)["users"]
    assert [user[0] for user in others] == [ADMIN, "carol2", "caroline", "dave"]
    assert grace[:3] == ("grace", "Zoë", 1) and grace[3].startswith("g+")
    assert has_password(second, NEW_PASSWORD)
