"""A person at a headed browser. The input events are the X server's, not Playwright's."""

import time
from contextlib import contextmanager

import pytest

from pytest_pageai import ModelError, ToolError
from pytest_pageai.flows import person_handover

from .support.desk import Hands, display, rows
from .support.lab import DONE
from .support.model_server import call
from .support.pages import HITS
from .support.site import Answer, redirect


@pytest.fixture(scope="module")
def screen():
    with display() as environment:
        yield environment


@pytest.fixture(scope="module")
def browser(browser_type, screen):
    headed = browser_type.launch(headless=False, env=screen, args=["--window-position=0,0", "--window-size=1000,800"])
    yield headed
    headed.close()


@pytest.fixture(autouse=True)
def somebody_is_there(monkeypatch):
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)
    monkeypatch.setattr(person_handover, "MOST_IDLE_SECONDS", 15)


@pytest.fixture
def attended(lab, screen):
    @contextmanager
    def run(script, **settings):
        with (
            lab.run(context={"no_viewport": True}, timeout=4000, **settings) as page,
            Hands(screen, page, lab.test).doing(script),
        ):
            yield page

    return run


def steps_of(result):
    return [step.description for step in result.steps]


def hits(lab):
    return [each.body for each in lab.site.writes]


FORM = "<form method=post action=/accounts>" + rows(
    "<input name=first aria-label='First name'>",
    "<input name=password type=password aria-label=Password>",
    "<input name=email aria-label=Email>",
    "<select name=plan aria-label=Plan><option>Free<option>Pro</select>",
    "<label><input type=checkbox name=terms> I accept the terms</label>",
    "<button>Create account</button>",
)


def test_a_demonstration_becomes_a_recording_that_replays(lab, attended):
    lab.site["/"] = FORM
    lab.site["POST /accounts"] = redirect("/welcome")
    lab.site["/welcome"] = Answer(
        "<!doctype html><button>Start</button>", headers={"Content-Security-Policy": "default-src 'none'"}
    )

    def sign_up(page, name="Ada"):
        return page.ai("Sign up as {name} on the Pro plan", values={"name": name}, secrets={"password": "S3cret-77"})

    def script(hands):
        hands.click(0)
        hands.type("Adx\ba\t{password}\t")
        hands.use_panel("email")
        hands.after_step(3)
        hands.press("Tab", "Down")
        hands.click(4)
        hands.click(5)
        hands.after_step(6)
        hands.use_panel("resume")  # on the next page, whose policy allows no styles

    with attended(script, demonstrate=True) as page:
        result = sign_up(page)
        assert page.locator("pageai-panel").count() == 0

    (sent,) = lab.site.writes
    assert sent.form == {
        "first": "Ada",
        "password": "S3cret-77",
        "email": result.memory["email"],
        "plan": "Pro",
        "terms": "on",
    }
    assert [step.tool for step in result.steps] == [
        "inputText", "inputText", "inputRandomizedEmailAddress", "chooseSelectOption", "click", "click"
    ]  # fmt: skip
    assert (result.usage.calls, lab.model.requests) == (0, [])
    assert '"planner": "person"' in lab.recorded
    assert "/accounts" in lab.recorded
    assert "S3cret" not in lab.recorded

    lab.replay(lambda page: sign_up(page, "Grace"))
    assert lab.site.writes[0].form == sent.form | {"first": "Grace"}


def test_an_undeclared_password_never_reaches_the_disk(lab, attended):
    lab.site["/"] = FORM

    def sign_up(page):
        return page.ai("Choose a password")

    def script(hands):
        hands.use_panel("resume")  # refused, since there is no step yet
        hands.click(1)
        hands.type("Tr0ub4dor\n")
        hands.after_step(2)
        hands.use_panel("resume")

    with attended(script, demonstrate=True) as page:
        result = sign_up(page)

    made_up = lab.site.writes[0].form["password"]
    assert "Tr0ub4dor" not in f"{lab.recorded} {result} {made_up}"
    lab.replay(sign_up)
    assert lab.site.writes[0].form["password"] == made_up


def people(*names):
    remove = "if (confirm('Sure?')) { fetch('/hit', {method: 'POST', body: this.value}); this.parentNode.remove() }"
    items = "".join(f'<li><button value={name} onclick="{remove}">Delete</button> {name}' for name in names)
    return f"<style>*{{margin:0;padding:0}} li{{height:50px}} button{{width:300px;height:40px}}</style><ul>{items}</ul>"


def test_a_row_is_identified_before_its_click_removes_it(lab, attended):
    lab.site["/"] = people("Bob", "Carol", "Dan")

    def delete(page):
        page.ai("Delete Carol")

    def script(hands):
        hands.click(1)
        hands.after_step(1)
        hands.until(lambda: hands.press("Return") or time.sleep(0.5) or len(hands.listed) > 1)
        hands.use_panel("resume")

    with attended(script, demonstrate=True) as page:
        delete(page)
    assert hits(lab) == ["Carol"]

    lab.site["/"] = people("Carol", "Dan", "Bob")
    lab.replay(delete)
    assert hits(lab) == ["Carol"]


def test_frames_menus_double_clicks_and_the_address_bar(lab, attended):
    menu = ".menu a{display:none;position:absolute;top:80px;width:300px;height:60px} .menu:hover a{display:block}"
    lab.site["/"] = f"{HITS}<style>{menu}</style>" + rows(
        "<iframe src=/inner style=border:0></iframe>",
        "<div class=menu><button>Account</button><a href=# data-hit=settings>Settings</a></div>",
        "",
        "<button ondblclick=\"fetch('/hit', {method: 'POST', body: 'twice'})\">Rename</button>",
    )  # fmt: skip
    lab.site["/inner"] = HITS + rows("<button data-hit=framed>Pay</button>")
    lab.site["/code"] = rows(
        "<input aria-label=Code autocomplete=one-time-code maxlength=4"
        " oninput=\"this.value.length == 4 && (location = '/done?code=' + this.value)\">"
    )
    lab.site["/done"] = "<h1>Done</h1>"

    def tour(page):
        page.ai("Take the tour")
        assert page.url.endswith("/done?code=4711")

    def script(hands):
        hands.click(0)
        hands.after_step(1)
        hands.point(150, 70)
        time.sleep(0.2)
        hands.click(2)
        hands.after_step(3)
        hands.click(3, times=2)
        hands.after_step(4)
        hands.press("ctrl+l")
        hands.type(f"{lab.site.url}/code\n")
        hands.after_step(5)
        hands.click(0)
        hands.type("4711")
        hands.after_step(6)
        hands.use_panel("resume")

    with attended(script, demonstrate=True) as page:
        tour(page)
    assert hits(lab) == ["framed", "settings", "twice"]
    lab.replay(tour)
    assert hits(lab) == ["framed", "settings", "twice"]


def test_the_model_hands_over_and_is_given_an_instruction(lab, attended):
    dialog = rows("<button data-hit=person>Solve</button>", "<button data-hit=model>Send</button>")
    lab.site["/"] = f"{HITS}<dialog id=box style=margin:0;padding:0>{dialog}</dialog><script>box.showModal()</script>"

    def send(page):
        return page.ai("Get past the puzzle")

    def script(hands):
        hands.click(0)
        hands.after_step(1)
        time.sleep(0.3)
        hands.use_panel("say")
        hands.type("now send it\n")

    lab.model.script(
        call("setRunMode", runMode="INSTRUCT"),
        lambda seen: [
            call("acknowledgeUserInstruction", instruction="now send it"),
            call("click", selector=seen.ref("button", "Send")),
        ],
        DONE,
    )
    with attended(script) as page:
        send(page)

    told = str(lab.model.requests[1])
    assert "The person at the browser says: now send it" in told
    assert "Fail test" not in told
    assert [step.tool for step in lab.replay(send).steps] == ["click", "click"]
    assert hits(lab) == ["person", "model"]


def test_a_test_pauses_and_nothing_is_recorded(lab, attended):
    lab.site["/"] = HITS + rows("<button data-hit=free>Go</button>")

    def script(hands):
        hands.click(0)
        hands.until(lambda: lab.site.writes)
        hands.use_panel("say")
        hands.type("carry on")
        hands.use_panel("resume")

    with attended(script) as page:
        assert page.run("pauseForUserInteraction") == "carry on"
    assert (hits(lab), lab.files) == (["free"], [])


def type_until_the_page_leaves(hands):
    hands.click(0)
    hands.type("x")


@pytest.mark.parametrize(
    ("script", "why"),
    [(lambda hands: hands.use_panel("stop"), "failed the test"), (type_until_the_page_leaves, "left while")],
)
def test_a_demonstration_that_is_given_up_or_incomplete_fails(lab, attended, script, why):
    lab.site["/"] = rows('<input oninput="setTimeout(() => location.reload(), 900)">')
    with pytest.raises(ModelError, match=why), attended(script, demonstrate=True) as page:
        page.ai("Sign up")
    assert lab.files == []


@pytest.mark.parametrize(
    ("variable", "mode", "why"),
    [("CI", "auto", "CI is set"), ("PYTEST_XDIST_WORKER", "auto", "xdist"), ("", "replay", "replay")],
)
def test_a_window_alone_is_not_a_person(lab, monkeypatch, variable, mode, why):
    if variable:
        monkeypatch.setenv(variable, "1")
    with lab.run(mode, path="") as page, pytest.raises(ToolError, match=f"Nobody is at the browser: .*{why}"):
        page.run("setRunMode", runMode="INSTRUCT")
