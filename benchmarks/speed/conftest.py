from tests.conftest import clean_environment, lab, model, site  # noqa: F401

from .measure import ROWS


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section("speed")
    for row in ROWS:
        terminalreporter.write_line(row)
