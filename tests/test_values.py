"""Placeholders, memory, dates and random addresses."""

from datetime import datetime

import pytest

from pytest_pageai import CheckFailed, PageAIError, RecordingMissing

from .support.lab import DONE
from .support.model_server import call
from .support.pages import HITS, team
from .support.site import Answer


def form(*labels, before=""):
    fields = "".join(f'<p><label>{label} <input name="{label}"></label>' for label in labels)
    return f"{before}<form method=post action=/sent>{fields}<p><button>Send</button></form>"


def typing(label, text):
    return call("inputText", selector=f'[name="{label}"]', text=text)


SEND = call("click", selector="text=Send")


def sent(lab):
    return lab.site.writes[-1].form


def test_values_that_the_model_wrote_out_become_placeholders_but_coincidences_do_not(lab):
    def order(page, quantity=1, company="Acme"):
        values = {"quantity": quantity, "company": company, "unused": "Send"}
        page.ai("Order a quantity of {quantity} for {company} to floor 1, with the note {as is}", values=values)

    lab.site["/"] = form("Quantity", "Floor", "Address line 1", "Company", "Note", before="<h1>Order from Acme</h1>")
    texts = {"Quantity": "1", "Floor": "1", "Address line 1": "1 Acme Road", "Company": "Acme", "Note": "{as is}"}
    lab.record(order, [*(typing(*each) for each in texts.items()), SEND], DONE)

    lab.replay(lambda page: order(page, 7, '"{quantity}" (.*) \\ שלום'))

    company = '"{quantity}" (.*) \\ שלום'
    assert sent(lab) == texts | {"Quantity": "7", "Company": company, "Address line 1": f"1 {company} Road"}
    assert lab.drift == []


def test_a_values_name_is_never_typed_in_its_place(lab):
    lab.site["/"] = form("City", "Note")
    wrong = [
        [call("findOnPage", text=text), typing("City", text)] for text in ("city", "%city%", "{{city}}", "${city}")
    ]
    right = [typing("City", "{city}"), typing("Note", "[{city}]"), SEND]
    lab.record(
        lambda page: page.ai("Send the city {city} and the note [{city}]", values={"city": "Cork"}), *wrong, right, DONE
    )
    assert sum("To type the value, write {city}" in each for each in lab.told) == 4
    assert sent(lab) == {"City": "Cork", "Note": "[Cork]"}


def test_a_call_that_says_it_follows_the_value_of_the_call_before(lab):
    def remove(page):
        page.ai("Delete that member")

    def find_and_remove(page, name="Carol"):
        page.ai.expect("{name} is listed", values={"name": name})
        remove(page)

    lab.site["/"] = team("Bob", "Carol", "Dan")
    delete = call("click", selector="[data-hit=Carol]")
    lab.record(find_and_remove, [call("assertPageText", text="{name}"), DONE], delete, DONE)
    lab.replay(lambda page: find_and_remove(page, "Dan"))
    assert [each.body for each in lab.site.writes] == ["Dan"]
    with pytest.raises(RecordingMissing, match=r"\{earlier.name\}, and this test gives none"):
        lab.replay(remove)


def test_an_earlier_value_that_merely_stands_nearby_is_no_part_of_an_identity(lab):
    def open_first(page, user):
        page.ai.expect("{user} is there", values={"user": user})
        page.ai("Open the first post")

    posts = "".join(f"<li><a href=# data-hit={name}>{name}</a> <b>alice</b>" for name in ("alice", "bobby"))
    lab.site["/"] = f"<ul>{posts}</ul>{HITS}"
    first = call("click", selector="li:first-child a")
    lab.record(lambda page: open_first(page, "alice"), [call("assertPageText", text="{user}"), DONE], first, DONE)
    lab.replay(lambda page: open_first(page, "bobby"))
    assert [each.body for each in lab.site.writes] == ["alice"]


def test_a_value_that_shaped_the_steps_unseen_gets_its_own_flow(lab):
    def add(page, count):
        page.ai("Add {count} more", values={"count": count})

    lab.site["/"] = f"<button data-hit=plus>+</button>{HITS}"
    plus = call("click", selector="button")
    lab.record(lambda page: add(page, 2), [plus, plus], DONE)
    with pytest.raises(RecordingMissing, match=r"value of \{count\}"):
        lab.replay(lambda page: add(page, 1))
    lab.record(lambda page: add(page, 1), plus, DONE)
    for count in (2, 1):
        lab.replay(lambda page, count=count: add(page, count))
        assert len(lab.site.writes) == count


def test_what_a_step_reads_is_read_again(lab):
    def page_with(code, order):
        return form("Code", "Order", before=f"<p>Your code is {code}, valid today<dl><dt>Order<dd>{order}</dl>")

    def confirm(page):
        memory = page.ai("Confirm with the code and the order number").memory
        page.ai("Check the result")
        return memory

    remember = [
        call("rememberPageText", selector="text=Your code", name="note"),
        call("rememberPageText", selector="dd", name="order"),
    ]
    lab.site["/"], lab.site["POST /sent"] = page_with("482913", "A-771"), lambda sent: f"Confirmed {sent.form['Order']}"
    check = call("assertPage", type="content", expected="Confirmed A-771")
    lab.record(confirm, remember, [typing("Code", "482913"), typing("Order", "A-771"), SEND], DONE, [check, DONE])
    assert not any(text in lab.recorded for text in ("482913", "771"))

    lab.site["/"] = page_with("100200", "Z-9")
    assert lab.replay(confirm)["order"] == "Z-9"
    assert sent(lab) == {"Code": "100200", "Order": "Z-9"}


def test_a_users_tool_runs_again_on_replay_and_its_new_result_is_used(lab):
    tokens = iter(["tok-111", "tok-222"])

    def issue_token(user: str) -> dict:
        """Make a token."""
        return {"user": user, "token": next(tokens)}

    def enter(page):
        page.ai("Enter a new token", tools=[issue_token])

    lab.site["/"] = form("Token")
    lab.record(enter, call("issue_token", user="ada"), [typing("Token", "tok-111"), SEND], DONE)
    lab.replay(enter)
    assert sent(lab) == {"Token": "tok-222"}


@pytest.mark.parametrize("written", ["{today+1:%d.%m.%Y}", "01.02.2030"])
def test_tomorrow_stays_tomorrow(lab, written):
    def book(page, today):
        page.clock.set_fixed_time(today)
        page.ai("Book for tomorrow")

    lab.site["/"] = form("Day")
    lab.record(lambda page: book(page, datetime(2030, 1, 31, 12)), [typing("Day", written), SEND], DONE)
    assert sent(lab) == {"Day": "01.02.2030"}
    lab.replay(lambda page: book(page, datetime(2031, 12, 31, 12)))
    assert sent(lab) == {"Day": "01.01.2032"}


def test_a_value_stays_one_piece_of_a_url_on_any_host(lab):
    def search(page, term):
        page.ai("Open the search for {term}", values={"term": term})

    lab.site["*"] = "Results"
    opening = call("goToWebpage", url=f"{lab.site.url}/search?q=blue%20mug")
    lab.record(lambda page: search(page, "blue mug"), opening, DONE, path=None)
    assert "127.0.0.1" not in lab.recorded
    lab.replay(lambda page: search(page, "a&b=#c"), path=None)
    assert lab.site.sent[0].query == {"q": "a&b=#c"}


def test_random_addresses_are_stable_for_each_case_and_turn_unless_fresh(lab):
    def sign_up(page, turns=1, **options):
        found = []
        for _ in range(turns):
            page.goto("/")
            found.append(page.ai("Sign up with a random email", **options).memory["email"])
            assert sent(lab) == {"Email": found[-1], "Again": found[-1]}
        return found

    lab.site["/"] = form("Email", "Again")
    random = call("inputRandomizedEmailAddress", selector="[name=Email]", baseEmail="qa@example.com")
    again = lambda seen: [typing("Again", seen.results[0].rpartition(" ")[2]), SEND]  # noqa: E731
    first = lab.record(lambda page: sign_up(page, 2), random, again, DONE)

    assert lab.replay(lambda page: sign_up(page, 2)) == first
    others = [
        *lab.replay(sign_up, case="other"),
        *lab.replay(sign_up, fresh_emails=True),
        *lab.replay(lambda page: sign_up(page, fresh_emails=True)),
    ]
    assert len({*first, *others}) == 5

    lab.site["POST /sent"] = Answer("Taken", 409)
    with pytest.raises(CheckFailed, match="fresh_emails"):
        lab.replay(sign_up, timeout=200)


def test_an_analysis_replays_only_while_its_text_is_unchanged_unless_nothing_uses_it(lab):
    def answer(page):
        return page.ai("Solve the riddle")

    analyze = call("analyzePageText", analysisToRun="What is the answer?")
    lab.site["/"] = form("Answer", before="<p>Six times seven")
    lab.record(answer, analyze, "forty-two", [typing("Answer", "forty-two"), SEND], DONE)
    lab.replay(answer)
    assert sent(lab) == {"Answer": "forty-two"}

    lab.site["/"] = form("Answer", before="<p>Two times two")
    with pytest.raises(PageAIError, match="not what the model analysed"):
        lab.replay(answer)
    assert lab.record(answer, "four").source == "repaired"
    assert sent(lab) == {"Answer": "four"}

    lab.record(answer, analyze, "It is a riddle", SEND, DONE, mode="record")
    lab.site["/"] = form("Answer", before="<p>Anything")
    assert [step.tool for step in lab.replay(answer).steps] == ["click"]


def test_page_run_shares_the_memory_and_takes_every_form_of_selector(lab):
    lab.site["/"] = form("Email", "Again", "Third") + "<iframe src=/inner></iframe>"
    lab.site["/inner"] = "<input>"
    with lab.run() as page:
        address = page.run("input_randomized_email_address", selector="[name=Email]", base_email="qa@example.com")
        page.run("inputText", {"selector": page.get_by_label("Again"), "text": "{email}"})
        page.run("inputText", selector={"element": ["#gone", "input", "[name=Third]"], "frame": None}, text="{other}")
        page.run("inputText", selector={"element": ["input"], "frame": "iframe"}, text="in")
        assert [each.input_value() for each in page.locator("input").all()] == [address, address, "{other}"]
        assert page.frames[1].input_value("input") == "in"
        assert page.run("goToWebpage", url="/inner") == f"{lab.site.url}/inner"


@pytest.mark.parametrize(
    ("tool", "params", "cause"),
    [
        ("clik", {}, "no tool 'clik'. Did you mean 'click'"),
        ("inputText", {"selector": "input", "txet": "a"}, "no parameter 'txet'. Did you mean 'text'"),
        ("inputText", {"selector": "input"}, "text: Field required"),
        ("click", {}, "selector is required"),
        ("scrollPage", {"direction": "sideways"}, "'UP', 'DOWN'"),
        ("click", {"selector": "input"}, "2 elements match"),
        ("click", {"selector": "#none"}, "Nothing on the page matches"),
        ("click", {"selector": "a[["}, "selector"),
        ("click", {"selector": 7}, "is not a selector"),
        ("markObjectiveNotCompletable", {"reason": "why"}, "why"),
    ],
)
def test_a_wrong_call_names_its_cause(lab, tool, params, cause):
    with lab.run(path=None, timeout=50) as page:
        page.set_content(form("One", "Two"))
        with pytest.raises(PageAIError, match=cause):
            page.run(tool, params)
