"""The built-in reader on real pages, with no model set up."""

import pytest

from pytest_pageai import CheckFailed, ElementNotFound, ModelError

from .support.lab import DONE
from .support.pages import HITS, SIGN_UP
from .support.site import redirect


@pytest.fixture
def keyless(lab, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL")
    return lab


def hits(lab):
    return [each.body for each in lab.site.writes]


def test_spelled_out_steps_record_and_replay(keyless):
    lab = keyless
    lab.site["/join"] = SIGN_UP
    lab.site["POST /accounts"] = redirect("/welcome")
    lab.site["/welcome"] = "<h1>Welcome aboard</h1>"

    def sign_up(page, name="Ada", plan="Pro"):
        return page.ai(
            "Open /join. Type {name} into First name, a random email into Email and Tr0ub4dor into Password,"
            " select {plan} from Plan, tick I accept the terms and click the Create account button",
            values={"name": name, "plan": plan},
        )

    result = lab.record(sign_up, path="")
    (sent,) = lab.site.writes
    assert sent.form == {
        "first": "Ada",
        "email": result.memory["email"],
        "password": "Tr0ub4dor",
        "plan": "2",
        "terms": "on",
    }
    assert result.usage.calls == 0
    assert '"planner": "built-in reader"' in lab.recorded
    assert "Tr0ub4dor" not in lab.recorded

    lab.replay(lambda page: sign_up(page, "O'Brien", "Free"), path="")
    assert lab.site.writes[0].form == sent.form | {"first": "O'Brien", "plan": "1"}


def test_late_elements_groups_and_lists_that_the_app_draws(keyless):
    lab = keyless
    radios = "".join(
        f"<fieldset><legend>{group}</legend>"
        + "".join(
            f"<label><input type=radio name={group} onchange=hit(name+value) value={n}> {n}</label>" for n in "ABCD"
        )
        + "</fieldset>"
        for group in ("Cup", "Lid")
    )
    lab.site["/"] = f"""{HITS}{radios}<script>hit = (body) => fetch("/hit", {{method: "POST", body}})</script>
        <a href=# onclick="setTimeout(() => more.hidden = false, 600)">More</a>
        <button id=more hidden onclick="country.hidden = false">More</button>
        <div id=country hidden role=combobox aria-label=Country onclick="list.hidden = false">None</div>
        <ul id=list hidden role=listbox>
        <li role=option data-hit=long>Guinea-Bissau<li role=option data-hit=short>Guinea</ul>"""

    def order(page):
        page.ai("Choose B for Lid, click More, click the More button and select Guinea from Country")

    lab.record(order, timeout=4000)
    assert hits(lab) == ["LidB", "short"]
    lab.replay(order, timeout=4000)
    assert hits(lab) == ["LidB", "short"]


def test_a_box_that_was_ticked_already_must_be_so_on_replay(keyless):
    def tick(page):
        page.ai("Tick News")

    keyless.site["/"] = "<label><input type=checkbox checked> News</label>"
    keyless.record(tick)
    keyless.site["/"] = "<label><input type=checkbox> News</label>"
    with pytest.raises(CheckFailed):
        keyless.replay(tick, timeout=200)


@pytest.mark.parametrize(
    ("instruction", "why"),
    [
        ("Type Tr0ub4dor into Password if it is empty, and click Go", "not sure of the step"),
        ("Click Pay and type Tr0ub4dor into Password", "step 1 failed: .*disabled"),
        ("Click Help and click Go", "a new tab has opened"),
    ],
)
def test_a_refusal_ends_the_flow_and_saves_nothing(keyless, instruction, why):
    keyless.site["/"] = (
        f"{HITS}<input type=password aria-label=Password><button data-hit=go>Go</button>"
        "<button disabled>Pay</button><a href=/ target=_blank>Help</a>"
    )
    with pytest.raises(ModelError, match=why) as caught, keyless.run(timeout=800) as page:
        page.ai(instruction)
    assert "Tr0ub4dor" not in str(caught.value)
    assert (hits(keyless), keyless.files) == ([], [])


def test_the_reader_neither_checks_nor_repairs(keyless):
    def go(page):
        page.ai("Click Go")

    keyless.site["/"] = "<button>Go</button>"
    keyless.record(go)
    keyless.site["/"] = "<button>Start</button>"
    with keyless.run(timeout=200) as page:
        with pytest.raises(ElementNotFound):
            go(page)
        with pytest.raises(ModelError, match="no model is set up"):
            page.ai.expect("Click Start")


def test_a_model_that_is_set_up_is_asked_instead(lab):
    lab.site["/"] = f"{HITS}<button data-hit=go>Go</button>"
    lab.record(lambda page: page.ai("Click Go"), DONE)
    assert (len(lab.model.requests), hits(lab)) == (1, [])
