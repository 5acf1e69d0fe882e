"""The test that `make demo` records from scratch. Its steps are spelled out, so the built-in reader can follow them."""

from pytest_pageai import AIPage


def test_sign_up(page: AIPage):
    page.goto("/")
    done = page.ai(
        """
        1. Click the Sign up link
        2. Type "Grace" into Name, a random email into Email and {password} into Password
        3. Tick "I accept the terms" and click Create account
        """,
        secrets={"password": "a-long-walk-in-the-rain"},
    )
    page.run("assertPage", type="content", expected=f"Signed in as {done.memory['email']}")
