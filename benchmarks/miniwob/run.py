"""Record MiniWoB++ tasks with whatever planner is set up, replay each success with no model, and print the scores."""

import argparse
import json
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

HERE = Path(__file__).parent
CACHE = HERE.parents[1] / ".cache" / "miniwob"


def read_results(log: Path, seed: int, *, replay: bool) -> dict[str, list[dict]]:
    """The episodes of each task, oldest first."""
    by_task = defaultdict(list)
    for result in map(json.loads, log.read_text(encoding="utf-8").splitlines() if log.exists() else ()):
        if (result["seed"], result["replay"]) == (seed, replay):
            by_task[result["task"]].append(result)
    return dict(sorted(by_task.items()))


def print_scores(tries: dict[str, list[dict]], replays: dict[str, list[dict]]) -> None:
    solved = {task: results[-1] for task, results in tries.items() if results[-1]["passed"]}
    print("| Task | First try | Last try | Turns | Steps | Replays |\n|---|---|---|---|---|---|")
    for task, results in tries.items():
        first, last = ("pass" if result["passed"] else "fail" for result in (results[0], results[-1]))
        passes = [result["passed"] for result in replays.get(task, ())]
        figures = (
            (solved[task]["turns"], solved[task]["steps"], f"{sum(passes)}/{len(passes)}") if task in solved else ()
        )
        print("|", " | ".join(map(str, (task, first, last, *(figures or ("", "", ""))))), "|")
    print(f"\nFirst try: {sum(results[0]['passed'] for results in tries.values())} of {len(tries)}")
    print(f"Last try: {len(solved)} of {len(tries)}")
    if solved:
        turns = [result["turns"] for result in solved.values()]
        print(f"Turns per solved task: mean {statistics.mean(turns):.1f}, most {max(turns)}")
    passes = [result["passed"] for results in replays.values() for result in results]
    print(f"Replays: {sum(passes)} of {len(passes)}")
    # Only an episode in which `page.ai` raised nothing has a reward in the log.
    unrewarded = [each for results in replays.values() for each in results if "reward" in each and not each["passed"]]
    print(f"False passes, where a replay raised nothing and the page gave no pass: {len(unrewarded)}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other arguments go to pytest.", allow_abbrev=False)
    parser.add_argument("--miniwob", type=Path, default=CACHE, help="folder with the miniwob package and the results")
    parser.add_argument("--tasks", default="", help="names with commas between, or 'all'; default: those in tasks.txt")
    parser.add_argument("--task-seed", type=int, default=1)
    parser.add_argument("--replays", type=int, default=10)
    parser.add_argument("--recorded", action="store_true", help="only replay and score, as after `pageai drive`")
    options, more = parser.parse_known_args()
    log, seed = options.miniwob / "results.jsonl", options.task_seed

    def pytest(*arguments: str) -> None:
        common = [str(HERE), "-q", "--tb=line", f"--miniwob={options.miniwob}", f"--task-seed={seed}"]
        # Failed tasks are a result. Anything else, such as a wrong option, is not.
        if (status := subprocess.call([sys.executable, "-m", "pytest", *common, *arguments, *more])) > 1:
            sys.exit(status)

    if not options.recorded:
        log.unlink(missing_ok=True)
        pytest("--pageai-mode=record", f"--tasks={options.tasks}")
    tries = read_results(log, seed, replay=False)
    if solved := [task for task, results in tries.items() if results[-1]["passed"]]:
        pytest("--pageai-mode=replay", f"--tasks={','.join(solved)}", f"--runs={options.replays}")
    replays = {task: runs[-options.replays :] for task, runs in read_results(log, seed, replay=True).items()}
    print_scores(tries, {task: replays[task] for task in solved})
    return 0 if solved and all(run["passed"] for task in solved for run in replays[task]) else 1


if __name__ == "__main__":
    sys.exit(main())
