import pytest

from ..support.project import Project


@pytest.fixture
def project(pytester, site, model, monkeypatch):
    return Project(pytester, site, model, monkeypatch)


@pytest.fixture
def browsing(project, browser):
    """A project whose runs in this process have a page."""
    with browser.new_context(base_url=project.site.url) as context:
        project.page = context.new_page()
        yield project
