"""The pytest plugin inside a run of `flakes`: it delays the shop, repeats the tests and reads the server's own data."""

import json
import os
import random
import time
from urllib.parse import parse_qsl

import pytest

LONG_DELAY_CHANCE = 0.03
DELAYS = random.Random(os.environ["FLAKES_SEED"])
SEARCHES = pytest.StashKey[list[dict[str, str]]]()
VERDICT = pytest.StashKey[dict]()


def pause():
    """Mostly short. A long one outlasts any guess that the page has gone quiet."""
    time.sleep(DELAYS.uniform(0.5, 1.5) if DELAYS.random() < LONG_DELAY_CHANCE else DELAYS.expovariate(1 / 0.03))


def pytest_generate_tests(metafunc):
    metafunc.fixturenames.append("turn")
    metafunc.parametrize("turn", range(int(os.environ["FLAKES_ROUNDS"])))


@pytest.fixture(autouse=True)
def slow_shop(shop, request, monkeypatch):
    answer, searches = type(shop).__call__, []
    request.node.stash[SEARCHES] = searches

    def answer_slowly(self, environ, start_response):
        pause()  # Before the change is made, and again before the browser hears of it.
        body = answer(self, environ, start_response)
        pause()
        if environ["PATH_INFO"] == "/api/products":
            searches.append(dict(parse_qsl(environ["QUERY_STRING"])))
        return body

    monkeypatch.setattr(type(shop), "__call__", answer_slowly)


def server_is_right(item):
    """Whether the server holds exactly what the test should have brought about. The product cannot see any of it."""
    store = item.funcargs["shop"].store
    ada, *newcomers = store.users.values()
    carts = [visit.cart for visit in store.visits.values() if visit.cart.quantities]
    found = {
        "ada": (ada.name, ada.newsletter),
        "newcomers": [(user.name, user.password, "+" in user.email) for user in newcomers],
        "logged in": [visit.user.name for visit in store.visits.values() if visit.user],
        "carts": [({each.name: count for each, count in cart.quantities.items()}, cart.coupon) for cart in carts],
        "statuses": [order.status for order in store.orders.values()],
        "new orders": [(order.address, order.delivery, order.total) for order in list(store.orders.values())[3:]],
        "searches": item.stash[SEARCHES],
    }
    untouched = {name: [] for name in found} | {
        "ada": ("Ada", False),
        "statuses": ["Delivered", "Processing", "Processing"],
    }
    changes = {
        "test_sign_up": {"newcomers": [("Grace", "a-long-walk-in-the-rain", True)], "logged in": ["Grace"]},
        "test_a_wrong_password_is_refused": {},
        "test_add_to_cart": {"carts": [({item.funcargs.get("plant"): 1}, "")]},
        "test_search": {"searches": [{"q": "fern", "sort": "Featured"}]},
        "test_sort_by_price": {"searches": [{"sort": "Price: low to high"}]},
        "test_a_sold_out_plant_cannot_be_bought": {},
        "test_checkout": {
            "logged in": ["Ada"],
            "statuses": ["Delivered", "Processing", "Processing", "Processing"],
            "new orders": [("12 Harbour Road, Cork, Ireland", "Express", 6950)],
        },
        "test_change_the_cart": {"carts": [({"Snake Plant": 3}, "SPRING10")]},
        "test_cancel_an_order": {"logged in": ["Ada"], "statuses": ["Delivered", "Cancelled", "Processing"]},
        "test_change_the_account": {"logged in": ["Ada L."], "ada": ("Ada L.", True)},
        "test_log_out": {},
    }
    return found == untouched | changes[item.originalname]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    verdict = item.stash.setdefault(VERDICT, {"test": item.name, "failure": "", "server_is_right": False})
    if not report.passed:
        verdict["failure"] += report.longreprtext
    elif call.when == "call":
        verdict["server_is_right"] = server_is_right(item)
    if call.when == "teardown":
        with open("verdicts.jsonl", "a", encoding="utf-8") as file:
            print(json.dumps(verdict), file=file)
    return report
