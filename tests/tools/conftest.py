from contextlib import ExitStack

import pytest


@pytest.fixture
def show(lab):
    """Opens a page with this HTML, in a pretended test that lasts as long as the real one."""
    with ExitStack() as stack:

        def open_page(html, **options):
            lab.site["/"] = html
            return stack.enter_context(lab.run("replay", **options))

        yield open_page
