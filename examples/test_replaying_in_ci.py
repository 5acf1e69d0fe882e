"""Whole journeys, as a CI job replays them from __pageai__/ with no model and no key.

Replay also waits for what each step did when it was recorded, such as a request that succeeded, and fails without it.
github-workflow.yml is a job to copy.
"""

from pytest_pageai import AIPage


def test_checkout(customer: AIPage):
    customer.ai("Put a Monstera and a Boston Fern in the cart")
    address = {"street": "12 Harbour Road", "city": "Cork", "country": "Ireland"}
    customer.ai("Check out with express delivery to {street}, {city}, {country}", values=address)
    customer.ai.expect("the order goes to {street}, {city}, {country} by express and costs $69.50", values=address)
    customer.ai.expect("the cart is empty again")


def test_change_the_cart(page: AIPage):
    page.goto("/")
    page.ai("Put an Aloe Vera and a Snake Plant in the cart, then open the cart")
    page.ai("Remove the Aloe Vera, make it three Snake Plants, and use the coupon {code}", values={"code": "SPRING10"})
    page.ai.expect("the Snake Plant is the only item")
    page.ai.expect("the subtotal is $72.00, the discount $7.20 and the total $64.80")


def test_cancel_an_order(customer: AIPage):
    customer.ai("Cancel my order of the {plant}", values={"plant": "Aloe Vera"})
    customer.reload()
    customer.ai.expect("the Aloe Vera order is cancelled, and the Snake Plant order is still processing")


def test_change_the_account(customer: AIPage):
    customer.ai("Change my name to {name} and subscribe to the newsletter", values={"name": "Ada L."})
    customer.ai.expect("a message confirms that the account was saved")
    customer.reload()
    customer.ai.expect("my name is {name} and I am subscribed to the newsletter", values={"name": "Ada L."})


def test_log_out(customer: AIPage):
    customer.ai("Log out")
    customer.goto("/orders")
    customer.ai.expect("I am asked to log in")
