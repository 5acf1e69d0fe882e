"""pytest-xdist, shards, reruns and a remote browser, with every installed plugin loaded as it is for users."""

import json
import os
import signal
import socket
import subprocess
import sys

import pytest

from pytest_pageai.browser.launch import browser_executable

from ..support.project import buttons

SUITE = {
    "conftest.py": """
        import pytest

        @pytest.fixture(scope="session")
        def once(browser, base_url):
            page = browser.new_page(base_url=base_url)
            page.goto("/")
            page.ai("Push Gold")

        @pytest.fixture
        def ready(page, once):
            page.goto("/")
            page.ai("Push Red")
            return page
    """,
    **{
        f"test_{colour.lower()}.py": f"""
            import pytest

            @pytest.mark.xdist_group("{colour}")
            @pytest.mark.parametrize("case", range(2))
            def test_it(ready, case):
                ready.ai("Push {colour}")
        """
        for colour in ("Green", "Blue")
    },
}
RECORDED = {
    "conftest/once": ["Push Gold"],
    "conftest/ready": ["Push Red"],
    "test_blue/test_it": ["Push Blue"],
    "test_green/test_it": ["Push Green"],
}


@pytest.fixture
def suite(project):
    project.write(SUITE)
    return project


def run(project, *arguments):
    return project.run_apart(*arguments, plugins=None)


def add_stale_helper(project):
    folder = project.path / "__pageai__/conftest"
    (folder / "old.json").write_text(json.dumps(json.loads((folder / "once.json").read_bytes()) | {"function": "old"}))
    project.edit("conftest.py", "import pytest", "import pytest\ndef old(page): page.ai('Push Gold')")


@pytest.mark.parametrize("dist", ["load", "loadfile", "loadscope", "loadgroup", "worksteal", "each"])
def test_workers_record_each_flow_once_and_lose_none(suite, dist):
    result = run(suite, "-n2", f"--dist={dist}", "--pageai-prune", "--pageai-report=report.html")

    result.assert_outcomes(passed=8 if dist == "each" else 4)
    result.stdout.fnmatch_lines(["flows: * replayed, 4 recorded, *", "8 model calls*", "nothing to prune"])
    assert (suite.recorded, len(suite.model.requests)) == (RECORDED, 8)
    report = (suite.path / "report.html").read_text(encoding="utf-8")
    assert "4 of 4 tests passed" in report
    assert report.count("What the model saw") == 4
    assert "data:image/jpeg" in report


def test_two_runs_at_once_lose_nothing(suite):
    command = [sys.executable, "-m", "pytest", f"--base-url={suite.site.url}"]
    runs = [subprocess.Popen([*command, file], cwd=suite.path) for file in ("test_green.py", "test_blue.py")]
    assert [each.wait() for each in runs] == [0, 0]
    assert {name: set(calls) for name, calls in suite.recorded.items()} == {
        name: set(calls) for name, calls in RECORDED.items()
    }
    run(suite, "--pageai-mode=replay").assert_outcomes(passed=4)


def test_a_worker_that_is_killed_while_it_writes_leaves_the_old_recording(suite):
    run(suite, "test_green.py").assert_outcomes(passed=2)
    before = {file: file.read_bytes() for file in suite.path.glob("__pageai__/*/*")}
    suite.site["*"] = buttons(title="Inks")
    suite.write({"die.py": "import os, signal\nos.fsync = lambda file: os.kill(os.getpid(), signal.SIGKILL)"})

    result = run(suite, "-n1", "-pdie", "--pageai-mode=record", "--max-worker-restart=0", "test_green.py")

    result.stdout.fnmatch_lines(["*worker*crashed*"])
    assert {file: file.read_bytes() for file in before} == before
    run(suite, "--pageai-mode=record").assert_outcomes(passed=4)
    assert suite.recorded == RECORDED


def test_a_read_only_checkout_replays_and_says_what_it_cannot_save(suite):
    def run_unprivileged(*arguments):
        # Root may write anywhere, unless it gives that right up.
        limit = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
        command = [*limit, sys.executable, "-m", "pytest", "-Wdefault", f"--base-url={suite.site.url}", *arguments]
        return subprocess.run(command, cwd=suite.path, capture_output=True, text=True)

    run(suite, "test_green.py").assert_outcomes(passed=2)
    subprocess.run(["chmod", "-R", "a-w", suite.path], check=True)
    try:
        replayed, recorded = run_unprivileged("test_green.py"), run_unprivileged("test_blue.py")
    finally:
        subprocess.run(["chmod", "-R", "u+w", suite.path], check=True)
    assert (replayed.returncode, recorded.returncode) == (0, 1), replayed.stdout
    assert "test_it.json cannot be written: Permission denied" in recorded.stdout
    assert set(suite.recorded) == set(RECORDED) - {"test_blue/test_it"}


def test_the_controller_prunes_by_what_all_workers_used_but_not_after_a_crash(suite):
    run(suite).assert_outcomes(passed=4)
    add_stale_helper(suite)
    suite.write({"test_crash.py": "import os\ndef test_crash(): os._exit(1)"})
    for arguments in ([], ["-k", "not crash"]):
        run(suite, "-n2", "--pageai-prune", *arguments).stdout.fnmatch_lines(["not pruned: 1 flow*test_crash*"])

    (suite.path / "test_crash.py").unlink()
    run(suite, "-n2", "--pageai-prune").stdout.fnmatch_lines(["pruned    __pageai__/conftest/old.json"])
    assert suite.recorded == RECORDED


def test_workers_with_folders_of_their_own_send_their_recordings_home(suite, tmp_path_factory):
    folders = [tmp_path_factory.mktemp("worker") for _ in range(2)]
    workers = [f"--tx=popen//chdir={each}//env:PAGEAI_MODE=replay" for each in folders]

    result = run(suite, "--dist=loadfile", *workers, f"--rsyncdir={suite.path}", str(suite.path), "--pageai-prune")

    result.assert_outcomes(passed=4)
    assert all(list(each.glob("**/__pageai__/conftest/ready.json")) for each in folders)
    assert suite.recorded == RECORDED
    run(suite, "--pageai-mode=replay").assert_outcomes(passed=4)


def test_max_cost_holds_across_workers(project):
    tests = (f"def test_{number}(page): page.goto('/'); page.ai('Push Red')" for number in range(12))
    project.write({"test_it.py": "\n".join(tests)})

    result = run(project, "-n2", "--pageai-model=gpt-4o", "--pageai-max-cost=0.014")

    # Five replies at $0.003 pass the limit, and the other worker may have one under way.
    assert len(project.model.requests) in (5, 6)
    assert result.ret == pytest.ExitCode.INTERRUPTED
    result.stdout.fnmatch_lines(["*Interrupted: pageai: The run has spent $0.01*, and max-cost is $0.014.*"])
    assert result.parseoutcomes()["failed"] <= 2


SHARDS_IN_RANDOM_ORDER = """
    import os, random

    def pytest_collection_modifyitems(items):
        shard = int(os.environ["SHARD"])
        items[:] = [each for each in items if ("blue" in each.nodeid) == (shard % 2)] if shard < 2 else items
        random.Random(shard).shuffle(items)
"""


def test_shards_record_in_one_order_and_replay_in_another(suite, monkeypatch):
    suite.write({"shards.py": SHARDS_IN_RANDOM_ORDER})
    for shard in ("0", "1"):
        monkeypatch.setenv("SHARD", shard)
        run(suite, "-pshards", "--pageai-prune").assert_outcomes(passed=2)
    assert (suite.recorded, len(suite.model.requests)) == (RECORDED, 8)
    monkeypatch.setenv("SHARD", "5")
    run(suite, "-pshards", "--pageai-mode=replay").assert_outcomes(passed=4)


FLAKY = """
    def test_flaky(ready, request):
        ready.ai("Push Green")
        ready.ai("Push Blue")
        assert request.node.execution_count > 1
"""


def test_a_rerun_pays_only_for_the_last_flow_again_and_is_saved(project):
    project.write({"conftest.py": SUITE["conftest.py"], "test_it.py": FLAKY})

    result = run(project, "--reruns=1", "--pageai-prune", "--pageai-report=report.html")

    assert {key: result.parseoutcomes()[key] for key in ("passed", "rerun")} == {"passed": 1, "rerun": 1}
    assert len(project.model.requests) == 2 * 5
    assert project.recorded == {
        "conftest/once": ["Push Gold"],
        "conftest/ready": ["Push Red"],
        "test_it/test_flaky": ["Push Green", "Push Blue"],
    }
    report = (project.path / "report.html").read_text(encoding="utf-8")
    assert all(each in report for each in ("only when it was run again", "Run 1: did not pass", "Run 2: passed"))


@pytest.fixture
def remote_browser(browser_type):
    """`playwright run-server` on loopback, and the launch arguments with which it finds a browser."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "playwright", "run-server", "--host=127.0.0.1", f"--port={port}", "--unsafe"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as server:
        try:
            assert "Listening" in server.stdout.readline()
            path = browser_executable(browser_type, None)
            yield f"ws://127.0.0.1:{port}/", {"executablePath": path} if path else {}
        finally:
            os.killpg(server.pid, signal.SIGTERM)


def test_a_remote_browser_records_replays_and_gives_screenshots(suite, remote_browser):
    address, launch = remote_browser
    options = {"endpoint": address, "headers": {"x-playwright-launch-options": json.dumps(launch)}}
    fixture = f"import pytest\n@pytest.fixture(scope='session')\ndef connect_options(): return {options!r}\n"
    suite.edit("conftest.py", "import pytest\n", fixture)

    run(suite, "--pageai-browser-path=/not/used/here").assert_outcomes(passed=4)
    run(suite, "--pageai-mode=replay", "--pageai-report=report.html", "--tracing=on").assert_outcomes(passed=4)

    assert suite.recorded == RECORDED
    assert "data:image/jpeg" in (suite.path / "report.html").read_text(encoding="utf-8")
