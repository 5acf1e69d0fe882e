"""Replays the example flows on a slow server and a busy machine, and counts false failures and false passes.

python -m benchmarks.flakes [--flows 1000] [--seed 1]
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import cycle
from pathlib import Path

from .shop_bugs import BUGS, Edit, copy_examples, run_pytest

ROUNDS_PER_BATCH = 2
# A run against a bug waits out its whole timeout. This one is still longer than the server's longest delay.
BUG_TIMEOUT = 5000
AUDITS = ("test_accessibility", "test_no_link", "test_declining")
# The loop ends with its parent, however that ends.
BUSY_LOOP = "import os, sys\nwhile os.getppid() == int(sys.argv[1]): pass"


@contextmanager
def busy_cores() -> Iterator[None]:
    with ExitStack() as stack:
        for _ in range(os.cpu_count() or 1):
            loop = stack.enter_context(subprocess.Popen([sys.executable, "-c", BUSY_LOOP, str(os.getpid())]))
            stack.callback(loop.kill)
        yield


def replay(bug: Edit | None, seed: float) -> tuple[list[dict], str]:
    """A verdict for each test that ran, and pytest's output."""
    options = ["-k", bug.test, f"--pageai-timeout={BUG_TIMEOUT}"] if bug else ["--ignore=test_running_tools.py"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        copy_examples(folder, bug)
        run = run_pytest(
            folder,
            *["-p", "benchmarks.flake_probe", "--pageai-mode=replay", "--pageai-strict", *options],
            FLAKES_SEED=str(seed),
            FLAKES_ROUNDS=str(1 if bug else ROUNDS_PER_BATCH),
        )
        if run.returncode not in (0, 1) or not (folder / "verdicts.jsonl").exists():
            sys.exit(f"The benchmark itself failed:\n{run.stdout}{run.stderr}")
        lines = (folder / "verdicts.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines], run.stdout


def count_healthy_batch(counts: Counter[str], seed: float) -> None:
    verdicts, output = replay(None, seed)
    replayed = re.search(r"(\d+) replayed", output)
    if replayed is None or replayed[1] == "0":
        sys.exit(f"No flow replayed:\n{output}")
    counts["flows replayed"] += int(replayed[1])
    counts["tests"] += len(verdicts)
    for verdict in verdicts:
        if verdict["failure"]:
            counts["false failures"] += 1
            print(f"FALSE FAILURE {verdict['test']}\n{verdict['failure']}")
        elif not verdict["server_is_right"]:
            counts["false passes"] += 1
            print(f"FALSE PASS {verdict['test']}: the server's data is not what the test should have left")


def count_bug(counts: Counter[str], bug: Edit, seed: float) -> None:
    verdicts, _ = replay(bug, seed)
    counts["runs against a bug"] += 1
    if not any(verdict["failure"] for verdict in verdicts):
        counts["false passes"] += 1
        print(f"FALSE PASS with the bug: {bug.name}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--flows", type=int, default=1000, help="go on until this many flows have been replayed")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    chance = random.Random(options.seed)
    bugs = [bug for bug in BUGS if bug.test not in AUDITS]
    shuffled = cycle(chance.sample(bugs, len(bugs)))
    counts = Counter(
        dict.fromkeys(["flows replayed", "tests", "runs against a bug", "false failures", "false passes"], 0)
    )
    started = time.monotonic()
    with busy_cores():
        while counts["flows replayed"] < options.flows:
            count_healthy_batch(counts, chance.random())
            count_bug(counts, next(shuffled), chance.random())
            figures = ", ".join(f"{count} {name}" for name, count in counts.items())
            print(f"{time.monotonic() - started:5.0f} s, load {os.getloadavg()[0]:4.1f}: {figures}", flush=True)
    return bool(counts["false failures"] or counts["false passes"])


if __name__ == "__main__":
    sys.exit(main())
