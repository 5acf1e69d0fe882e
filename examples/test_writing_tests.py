"""Writing tests: `page.ai` acts, `expect` checks, `extract` reads and `locate` finds."""

from dataclasses import dataclass
from decimal import Decimal

import pytest
from playwright.sync_api import expect

from pytest_pageai import AIPage


def test_sign_up(page: AIPage):
    page.goto("/")
    # The model never sees a secret, and no recording holds one.
    done = page.ai(
        "Sign up as {name} with a random email and the password {password}",
        values={"name": "Grace"},
        secrets={"password": "a-long-walk-in-the-rain"},
    )
    page.ai.expect("the account page says that {email} is signed in", values=done.memory)


def test_a_wrong_password_is_refused(page: AIPage):
    page.goto("/login")
    page.ai(
        "Try to log in as ada@example.com with the password {wrong}, which the shop should refuse",
        secrets={"wrong": "not-her-password"},
    )
    page.ai.expect("an error says that the email or password is wrong, and nobody is logged in")


# One recording serves all three cases, and "Monstera" is never mistaken for "Monstera Mini".
@pytest.mark.parametrize(
    ("plant", "price"), [("Snake Plant", "$24.00"), ("Monstera", "$42.00"), ("Monstera Mini", "$16.00")]
)
def test_add_to_cart(page: AIPage, plant, price):
    page.goto("/")
    page.ai("Put {plant} in the cart, then open the cart", values={"plant": plant})
    page.ai.expect("{plant} is the only item, and the total is {price}", values={"plant": plant, "price": price})


def test_search(page: AIPage):
    page.goto("/")
    page.ai("Search for {word}", values={"word": "fern"})
    assert page.ai.extract("the names of the plants listed", list[str]) == ["Boston Fern", "Staghorn Fern"]


@dataclass
class Plant:
    name: str
    price: Decimal


def test_sort_by_price(page: AIPage):
    page.goto("/")
    page.ai("Show the cheapest plants first")
    # The recording says where the data is. Each run reads it from the page.
    plants = page.ai.extract("every plant listed", list[Plant])
    assert len(plants) == 8
    assert plants[0] == Plant("Aloe Vera", Decimal("9.50"))
    assert plants == sorted(plants, key=lambda plant: plant.price)


def test_a_sold_out_plant_cannot_be_bought(page: AIPage):
    page.goto("/")
    button = page.ai.locate("the button on the card of {plant}", values={"plant": "Olive Tree"})
    expect(button).to_be_disabled()  # an ordinary Playwright locator
