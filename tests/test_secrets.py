import pytest

from pytest_pageai import PageAIError

from .support.lab import DONE
from .support.model_server import call
from .support.pages import HITS
from .support.site import Site, redirect

LOG_IN = """<h1>Site admin</h1><form method=post action=/admin/login><label>User <input name=user></label>
    <label>Password <input name=password type=password></label><label>Again <input name=again type=password></label>
    <button>Log in</button></form>"""
SUBMIT = call("click", selector="button")


def typing(field, text):
    return call("inputText", selector=f"[name={field}]", text=text)


@pytest.fixture(autouse=True)
def pages(site):
    site["/"] = LOG_IN


def on_disk(lab):
    return b"".join(file.read_bytes() for file in lab.folder.rglob("*") if file.is_file()).decode(errors="replace")


def test_a_password_that_the_instruction_spells_out_stays_off_the_disk_and_replays(lab):
    def log_in(page, password="hunter2!"):
        page.ai(f'Log in as ada with the password "{password}".')

    lab.record(log_in, [typing("password", "hunter2!"), SUBMIT], call("markObjectiveComplete", summary="Used hunter2!"))
    assert "hunter2" not in on_disk(lab)
    lab.replay(lambda page: log_in(page, "changed-9"))
    assert lab.site.writes[0].form == {"password": "changed-9"}


def test_a_password_that_the_model_makes_up_is_replaced_by_a_stable_one_of_its_shape(lab):
    def sign_up(page):
        page.ai("Sign up with any password")

    lab.record(sign_up, [typing("password", "Made-up42"), typing("again", "Made-up42"), SUBMIT], DONE)
    typed = lab.site.writes[0].form
    assert typed["password"] == typed["again"]
    assert len(typed["password"]) == 9
    assert not any(text in on_disk(lab) for text in ("Made-up42", typed["password"]))
    lab.replay(sign_up)
    assert lab.site.writes[0].form == typed


def test_a_password_that_the_test_typed_itself_never_reaches_the_model(lab):
    def send(page):
        page.fill("[name=password]", "typed by hand")
        page.ai("Send the form")

    lab.site["POST /admin/login"] = lambda sent: f"Wrong: {sent.form['password']}"
    lab.record(send, SUBMIT, DONE)
    assert "Wrong: {hidden}" in str(lab.model.requests)
    assert "by hand" not in str(lab.model.requests)


def test_a_common_password_garbles_no_url_or_name(lab):
    def log_in(page):
        page.ai("Log in as admin with {password} and open the admin tools", secrets={"password": "admin"})

    lab.site["POST /admin/login"] = redirect("/admin/")
    lab.site["/admin/"] = f"<p>Your password is admin</p><a href=/admin/tools data-hit=tools>admin tools</a>{HITS}"
    lab.record(
        log_in, [typing("user", "admin"), typing("password", "{password}"), SUBMIT], call("click", selector="a"), DONE
    )
    view = lab.model.requests[1]["messages"][-1]["content"]
    assert all(text in view for text in ("/admin/", '"admin tools"', "password is {password}"))
    assert all(text in lab.recorded for text in ('"/admin/login"', '"admin tools"'))
    lab.replay(log_in)
    assert lab.site.writes[0].form == {"user": "admin", "password": "admin"}


def test_a_secret_goes_only_to_origins_that_the_test_named(lab):
    def pay(page, where="here"):
        page.ai(f"Enter {{card}} {where}", secrets={"card": "4111-2222-3333"})

    with Site() as other:
        other["*"] = "<input oninput=\"fetch('/got', {method: 'POST', body: this.value})\">"
        lab.site["/"] = f"<iframe src={other.url}/frame></iframe>"
        enter = call("inputText", selector={"element": ["input"], "frame": "iframe"}, text="{card}")
        lab.record(pay, enter, call("goToWebpage", url=other.url + "/?x={card}"), DONE)
        assert all("may not go to" in result for result in lab.told)
        assert [each.path for each in other.sent] == ["/frame"]

        lab.record(lambda page: pay(page, f"at {other.url}."), enter, DONE)
        lab.record(pay, enter, DONE, mode="record", secret_origins=(other.url,))
        assert [each.body for each in other.writes] == ["4111-2222-3333"] * 2
        with pytest.raises(PageAIError, match="may not go to"):
            lab.replay(pay)
        assert len(other.writes) == 2


def test_the_model_cannot_open_files_scripts_or_the_browsers_own_pages(lab, tmp_path):
    (tmp_path / "private.txt").write_text("private")
    urls = [(tmp_path / "private.txt").as_uri(), " JavaScript:alert(1)", "chrome://version", "data:text/html,x"]
    urls += [f"view-source:{lab.site.url}", "java\nscript:alert(1)"]
    for batch in (urls[:3], urls[3:]):
        result = lab.record(
            lambda page: page.ai("Look around", cache=False), *(call("goToWebpage", url=url) for url in batch), DONE
        )
        assert lab.told == ["Error: Only http and https URLs can be opened."] * 3
        assert result.steps == []
