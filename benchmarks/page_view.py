"""The size of requests, and the time that a page view takes. Run with: pytest benchmarks/page_view.py -s"""

import statistics
import time

from pytest_pageai.browser.session import session_of
from pytest_pageai.browser.view import read_view
from tests.conftest import clean_environment, lab, model, site  # noqa: F401 (fixtures)
from tests.support.lab import DONE
from tests.support.pages import SIGN_UP, fill_sign_up, team
from tests.support.site import redirect

INSTRUCTION = "Delete Member 3777"


def test_sign_up(lab):  # noqa: F811
    lab.site["/"], lab.site["POST /accounts"], lab.site["/welcome"] = SIGN_UP, redirect("/welcome"), "<h1>Welcome</h1>"
    instruction = "Sign up as {name} with a random email and the password {password} on the Pro plan"
    given = {"values": {"name": "Ada"}, "secrets": {"password": "correct horse 9"}}
    lab.record(lambda page: page.ai(instruction, **given), fill_sign_up, DONE, timeout=10_000)
    print(f"\nSign-up: requests of {[len(each) for each in lab.model.raw_requests]} bytes")


def test_5000_rows(lab):  # noqa: F811
    lab.site["/"] = team(*(f"Member {number}" for number in range(5000)))
    seconds = {"view": [], "aria snapshot": []}
    with lab.run() as page:
        ways = {
            "view": lambda: read_view(session_of(page), page).render(INSTRUCTION, None),
            "aria snapshot": lambda: page.aria_snapshot(mode="ai", timeout=120_000),
        }
        for _ in range(3):
            for name, build in ways.items():
                page.reload()
                page.evaluate("document.body.offsetHeight")  # layout is the page's own cost
                started = time.perf_counter()
                build()
                seconds[name].append(time.perf_counter() - started)
    for name, times in seconds.items():
        print(f"\n5,000 rows, {name}: median {statistics.median(times):.2f} s")
    lab.record(lambda page: page.ai(INSTRUCTION), DONE)
    print(f"5,000 rows: a first request of {len(lab.model.raw_requests[0])} bytes")
