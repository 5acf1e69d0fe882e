import time
from types import SimpleNamespace

import pytest

from tests.support import services


@pytest.fixture(scope="session")
def mailpit():
    with services.mailpit() as server:
        yield server


@pytest.fixture(scope="session")
def postgresql_url():
    with services.postgresql() as url:
        yield url


@pytest.fixture
def tool_context():
    """As much of a call as the toolkits use, so that their own tests need no browser."""
    page = SimpleNamespace(wait_for_timeout=lambda milliseconds: time.sleep(milliseconds / 1000))
    return SimpleNamespace(timeout=10_000, test_started=time.time(), memory={}, values={}, direct=True, page=page)


@pytest.fixture
def run(tool_context):
    return lambda tool, /, **params: tool.invoke(tool.validate(params), context=tool_context)
