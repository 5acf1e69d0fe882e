"""Discovery, stores and `pageai tools`, in a project of their own and through pytest itself."""

import json
import os
import re
import sys

import pytest

from pytest_pageai.tools.reference import as_markdown, entries
from tests.support.lab import DONE
from tests.support.model_server import Seen, call

from .test_stores import DOCS, STORE_IN_DOCS

EXAMPLES = dict(re.findall(r"```python\n# (\S+\.py)\n(.*?)```", DOCS, re.DOTALL))
MARKED = "from pytest_pageai import tool\n\n@tool\ndef {}({}):\n    return {}\n"


@pytest.fixture
def project(pytester, monkeypatch):
    def write(**files):
        for name, text in files.items():
            (path := pytester.path / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)

    write(
        **{
            "pytest.ini": "[pytest]\n",
            "conftest.py": STORE_IN_DOCS,
            "pageai_tools/prices.py": EXAMPLES["pageai_tools/prices.py"],
            "suite/deep/conftest.py": MARKED.format("from_conftest", "count: int = 1", "count"),
            "suite/pageai_tools/__init__.py": "ANSWER = 2",
            "suite/pageai_tools/more.py": "from . import ANSWER\n" + MARKED.format("from_folder", "", "ANSWER"),
            ".packages/shop_tools.py": MARKED.format("from_package", "", "3"),
            ".packages/shop_tools-1.dist-info/METADATA": "Name: shop-tools\nVersion: 1\n",
            ".packages/shop_tools-1.dist-info/entry_points.txt": "[pytest_pageai.tools]\nshop = shop_tools\n",
        }
    )
    monkeypatch.setenv("PYTHONPATH", str(pytester.path / ".packages"), prepend=os.pathsep)
    return write


DISCOVERED = """
def test_discovered(page):
    assert [page.run(name) for name in ("fromConftest", "from_folder", "from_package")] == [1, 2, 3]

def test_named(page):
    page.goto("/")
    page.ai("Count", allowed_tools=["from_folder"], name="count")

def test_sub_flow(page):
    page.goto("/")
    assert page.run("triggerDonobuFlow", flowId="count") == {"from_folder": 2}
"""


@pytest.mark.parametrize(("store", "modes"), [("diskcache:kept", ["auto", "replay"]), ("sqlite:kept", ["auto"])])
def test_tools_are_discovered_and_recordings_go_to_the_store(pytester, project, site, model, store, modes):
    project(**{"suite/deep/test_it.py": DISCOVERED})
    site["/"] = "Hello"
    model.script(call("from_package"), call("from_folder"), DONE)
    for mode in modes:
        options = [f"--pageai-mode={mode}", f"--pageai-store={store}", f"--base-url={site.url}"]
        pytester.runpytest_subprocess(*options).assert_outcomes(passed=3)
    assert "not allowed in this call" in Seen(model.requests[1]).results[0]
    assert not list(pytester.path.rglob("__pageai__"))
    assert (pytester.path / "kept").exists()


def test_the_command_lists_every_tool_and_names_faults(pytester, project):
    def tools(*options):
        return pytester.run(
            sys.executable, "-c", "import sys, pytest_pageai.cli as c; sys.exit(c.main())", "tools", *options
        )

    project(**{"suite/pageai_tools/sloppy.py": MARKED.format("sloppy", "amount", "0")})
    result = tools("--json")
    rows = {row["name"]: row for row in json.loads(result.stdout.str())}
    assert (rows["click"]["default"], rows["getText"]["default"], rows["select"]["origin"]) == (
        True,
        False,
        "TablesTools",
    )
    assert (rows["from_conftest"]["origin"], rows["from_conftest"]["parameters"]) == (
        "suite/deep/conftest.py:3",
        ["count: integer = 1"],
    )
    assert {"from_folder", "from_package", "check_prices"} <= set(rows)
    assert (result.ret, "'amount' needs a type hint" in rows["sloppy"]["fault"]) == (1, True)

    project(**{"suite/pageai_tools/sloppy.py": MARKED.format("fromConftest", "", "0")})
    clash = "from_conftest (suite/deep/conftest.py:3) and fromConftest (suite/pageai_tools/sloppy.py:3)"
    assert clash in tools().stderr.str()


def test_the_reference_in_the_docs_is_current():
    assert DOCS.endswith(as_markdown(entries()) + "\n"), "run `make tool-reference`"
