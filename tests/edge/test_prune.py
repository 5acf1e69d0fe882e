import shutil

import pytest

from ..support.project import buttons

FILES = {
    "e2e/conftest.py": """
        def push_gold(page):
            page.ai("Push Gold")

        def retired(page):
            page.ai("Push Blue now")

        import pytest

        @pytest.fixture
        def helpers():
            return push_gold, retired
    """,
    "e2e/test_a.py": """
        import pytest

        def test_red(page, helpers):
            page.goto("/")
            page.ai("Push Red")
            page.ai("Push Green"); helpers[1](page)  # outdated

        @pytest.mark.parametrize("path", ["/one", "/two"])
        def test_variants(page, path):
            page.goto(path)
            page.ai("Push Blue")

        def test_gone(page): page.goto("/"); page.ai("Push Green once", name="green")  # outdated
        def test_deleted(page): page.goto("/"); page.ai("Push Red once")  # outdated
    """,
    "e2e/test_b.py": """
        import pytest

        @pytest.mark.filterwarnings("default")
        class TestGold:
            def test_gold(self, page, helpers):
                page.goto("/")
                helpers[0](page)
    """,
}
RED, VARIANTS, NAMED, DELETED = (f"test_a/test_{name}" for name in ("red", "variants", "gone", "deleted"))
GOLD, RETIRED = "conftest/push_gold", "conftest/retired"


@pytest.fixture(scope="module")
def keepsake(tmp_path_factory):
    return tmp_path_factory.mktemp("recorded") / "__pageai__"


@pytest.fixture
def stale(browsing, keepsake):
    """A recorded project from which some calls and tests have since been removed."""
    project = browsing
    project.site["/one"], project.site["/two"] = buttons(title="First"), buttons(title="Second")
    project.write(FILES)
    if keepsake.exists():
        shutil.copytree(keepsake, project.path / "e2e/__pageai__")
    else:
        project.run().assert_outcomes(passed=6)
        shutil.copytree(project.path / "e2e/__pageai__", keepsake)
    lines = FILES["e2e/test_a.py"].splitlines(keepends=True)
    project.write({"e2e/test_a.py": "".join(line for line in lines if "# outdated" not in line)})
    project.model.respond(None)
    assert project.recorded[VARIANTS] == ["Push Blue"] * 2
    return project


def prune(project, *arguments):
    """What the run removed or changed, and its output."""
    before = project.recorded
    result = project.run("--pageai-prune", "--pageai-mode=replay", *arguments)
    after = project.recorded
    return {name: after.get(name) for name in before if before[name] != after.get(name)}, result.stdout.str()


def test_a_whole_run_removes_unused_files_calls_and_variants(stale):
    stale.edit("e2e/test_a.py", ', "/two"', "")
    changed, output = prune(stale)
    assert changed == {RED: ["Push Red"], VARIANTS: ["Push Blue"], NAMED: None, DELETED: None, RETIRED: None}
    assert "pruned    e2e/__pageai__/test_a/test_red.json: the call 'Push Green'" in output
    assert "the variant of 'Push Blue' for /two" in output

    changed, output = prune(stale)
    assert changed == {}
    assert "nothing to prune" in output
    assert "3 passed" in output


SILENT_SHARD = "def pytest_collection_modifyitems(items): del items[2:]"
IN_B = ("e2e/test_b.py", "import pytest")
PARTIAL_RUNS = {
    "-k": (["-k", "red or one"], None),
    "-m": (["-m", "not filterwarnings", "--deselect=e2e/test_a.py::test_variants[/two]"], None),
    "node ids": (["e2e/test_a.py::test_red", "e2e/test_a.py::test_variants[/one]"], None),
    "a file": (["e2e/test_a.py"], None),
    "--ignore": (["--ignore=e2e/test_b.py"], None),
    "testpaths": (["-o", "testpaths=e2e/test_a.py"], None),
    "collect_ignore": ([], ("e2e/conftest.py", "import pytest", "import pytest; collect_ignore = ['test_b.py']")),
    "a silent shard": ([], ("e2e/conftest.py", "import pytest", f"import pytest\n{SILENT_SHARD}")),
    "a skip": ([], ("e2e/test_b.py", 'filterwarnings("default")', "skip")),
    "a skipped module": ([], (*IN_B, "import pytest; pytest.importorskip('absent')")),
    "an expected failure": ([], ("e2e/test_b.py", 'page.goto("/")', "pytest.xfail()")),
    "a failure": (["-x"], ("e2e/test_b.py", 'page.goto("/")', "assert False")),
    "a collection error": (["--continue-on-collection-errors"], (*IN_B, "import absent")),
}


@pytest.mark.parametrize(("arguments", "edit"), PARTIAL_RUNS.values(), ids=PARTIAL_RUNS)
def test_a_partial_run_removes_only_what_no_other_test_can_use(stale, arguments, edit):
    if edit:
        stale.edit(*edit)
    changed, output = prune(stale, *arguments)
    assert changed == {RED: ["Push Red"], DELETED: None}
    assert "that another test might use, since e2e/test_" in output


def test_last_failed_is_a_partial_run(stale):
    stale.write({".pytest_cache/v/cache/lastfailed": '{"e2e/test_a.py::test_red": true}'})
    changed, output = prune(stale, "--lf")
    assert "1 passed" in output
    assert changed == {RED: ["Push Red"], DELETED: None}


@pytest.mark.parametrize(
    ("arguments", "edit"),
    [
        ([], ("e2e/test_b.py", 'page.goto("/")', "raise KeyboardInterrupt")),
        ([], (*IN_B, "import absent")),
        (["--collect-only"], None),
        (["--setup-only"], None),
        (["-k", "nothing"], None),
        (["e2e/test_a.py::test_red"], (*IN_B, "def (")),
    ],
)
def test_a_run_that_proves_nothing_removes_nothing(stale, arguments, edit):
    if edit:
        stale.edit(*edit)
    changed, output = prune(stale, *arguments)
    assert changed == {}
    assert "nothing is pruned" in output or "not pruned" in output


def test_a_renamed_tests_recording_stays_whether_or_not_it_runs(stale):
    stale.edit("e2e/test_a.py", "test_variants", "test_blue")
    assert VARIANTS not in prune(stale, "-k", "red")[0]
    changed, output = prune(stale)
    assert "4 passed" in output
    assert VARIANTS not in changed


def test_a_named_flow_stays_while_it_is_run_as_a_sub_flow(stale):
    stale.edit("e2e/test_b.py", "helpers[0](page)", 'page.run("triggerDonobuFlow", flow_id="gre" + "en")')
    assert prune(stale)[0] == {RED: ["Push Red"], DELETED: None, RETIRED: None, GOLD: None}


def test_a_call_in_a_branch_that_was_not_taken_stays(stale):
    stale.edit("e2e/test_a.py", 'page.ai("Push Red")', 'page.ai("Push Red")\n    if not page: page.ai("Push Green")')
    assert RED not in prune(stale, "-k", "red")[0]


def test_a_test_that_another_file_borrows_is_a_helper(stale):
    stale.edit(*IN_B, "import pytest\nfrom test_a import test_red as start")
    assert RED not in prune(stale, "e2e/test_a.py")[0]


def test_damaged_recordings_and_those_of_folders_that_pytest_skips_stay(stale):
    damaged = stale.path / "e2e/__pageai__/test_a/test_deleted.json"
    shutil.copytree(stale.path / "e2e", stale.path / "build/e2e")
    damaged.write_text("<<<<<<< ours")
    result = stale.run("--pageai-prune")
    result.stdout.fnmatch_lines(
        ["pruned    e2e/*retired.json", "not pruned: The recording *test_deleted.json is damaged*"]
    )
    assert damaged.exists()
    assert len(list(stale.path.glob("build/**/*.json"))) == 6
