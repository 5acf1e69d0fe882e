import pytest
from shop.app import Shop
from shop.server import serve
from shop.store import DEMO_EMAIL, DEMO_PASSWORD, Store


@pytest.fixture(scope="session")
def shop():
    return Shop()


@pytest.fixture(scope="session")
def base_url(shop):
    """The port differs in every run. Recordings do not depend on it."""
    with serve(shop) as url:
        yield url


@pytest.fixture(autouse=True)
def fresh_data(shop):
    shop.store = Store()


@pytest.fixture
def customer(page):
    """A page on which Ada is logged in. The call is recorded once, for all tests that use the fixture."""
    page.goto("/login")
    page.ai(
        "Log in as {email} with the password {password}",
        values={"email": DEMO_EMAIL},
        secrets={"password": DEMO_PASSWORD},
    )
    return page
