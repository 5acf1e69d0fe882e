"""Calls whose recordings, in format 1, every release must replay. A model made them through `pageai drive`."""

from dataclasses import dataclass
from decimal import Decimal
from urllib.parse import parse_qsl

import pytest

from pytest_pageai import CheckFailed


def test_a_form(page, posted):
    page.clock.set_fixed_time("2030-02-28T12:00")
    page.goto("/join")
    done = page.ai(
        "Join as {name} with a random email and {password}, from tomorrow, on the Pro plan, shipping to Cork",
        values={"name": "Ada"},
        secrets={"password": "correct horse 9"},
    )
    typed = {"name": "Ada", "email": done.memory["email"], "password": "correct horse 9", "start": "2030-03-01"}
    assert dict(parse_qsl(*posted)) == typed | {"plan": "Pro", "shipping": "Cork", "terms": "on"}


def test_a_password_that_is_spelled_out(page):
    page.goto("/join")
    page.ai("Enter the password Tr0ub4dor&3")
    assert page.get_by_label("Password").input_value() == "Tr0ub4dor&3"


@pytest.mark.parametrize("name", ["Carol", "Dan"])
def test_a_row(page, posted, name):
    page.goto("/team")
    page.ai.expect("{name} is listed", values={"name": name})
    page.ai("Remove that member")
    page.ai.expect("{name} is gone, and two members are left", values={"name": name})
    assert posted == [name]


def test_a_check_that_fails_after_a_change(page):
    def check():
        page.ai.expect("Bob is first, and is an Admin", timeout=1000)

    page.goto("/team")
    check()
    page.get_by_text("Admin").evaluate("(cell) => cell.textContent = 'Not Admin'")
    with pytest.raises(CheckFailed):
        check()


@dataclass
class Member:
    name: str
    owes: Decimal
    link: str


@dataclass
class Plant:
    name: str
    price: float
    tags: list[str]


def test_data(page):
    page.goto("/team")
    members = page.ai.extract("the members", list[Member])
    assert (len(members), members[0]) == (3, Member("Bob", Decimal(1299), "http://samples.localhost/members/101"))
    assert page.ai.locate("the link to {name}", values={"name": "Dan"}).get_attribute("href") == "/members/103"
    page.goto("/plants")
    assert page.ai.extract("the plants", list[Plant]) == [
        Plant("Fern", 9.5, ["shade", "damp"]),
        Plant("Cactus", 4, ["sun"]),
    ]
    assert page.ai.extract("the digits of the order", int) == 1042


def test_reading_and_auditing(page):
    page.goto("/plants")
    tools = ["rememberPageText", "analyzePageText", "runAccessibilityTest", "assert"]
    done = page.ai(
        "Note the order, name the cheapest plant, audit the page, and see that it lists a fern", allowed_tools=tools
    )
    assert (done.memory["order"], done.summary) == ("A-1042", "Cactus")


def test_frames_tabs_and_downloads(page, posted):
    page.goto("/desk")
    page.ai("Write the note hello, like the page, export the list, then open the help and close it")
    page.ai("Prepare, wait until it is ready, and copy")
    page.ai("Ask for {count} more", values={"count": 2})
    assert posted == ["hello", '{"query": "mutation Like { like }"}', "more", "more"]


def test_elements_that_are_hard_to_name(page, posted):
    page.goto("/tools")
    page.ai("Find moss, give a star, choose Large, and pick the second")
    page.ai("Go home")
    page.ai("Go home")
    assert posted == ["star", "l", "two", "home", "home"]


def advance(page):
    page.ai("Go on")


def test_variants(page, posted):
    page.goto("/step/one")
    advance(page)
    advance(page)
    assert posted == ["done"]


def test_a_named_flow(page, posted):
    page.goto("/desk")
    page.ai("Press {label}", values={"label": "More"}, name="press")
    page.ai("Run the flow press with the label Less", allowed_tools=["triggerDonobuFlow"])
    assert posted == ["more", "less"]
