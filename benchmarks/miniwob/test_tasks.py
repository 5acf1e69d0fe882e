"""MiniWoB++ episodes, scored by the page's own reward."""

import json
import re
from contextlib import suppress
from pathlib import Path

from playwright.sync_api import TimeoutError

from pytest_pageai import PageAIError

START_EPISODE = Path(__file__).with_name("episode.js").read_text(encoding="utf-8")
# The raw reward runs from -1 to 1. Most tasks give one or the other; a few give marks for being near.
PASS_MARK = 0.9


def play(page, url, seed):
    page.goto(url)
    done = page.ai(page.evaluate(START_EPISODE, str(seed)))
    with suppress(TimeoutError):  # an episode that has not ended has a reward of 0
        page.wait_for_function("WOB_DONE_GLOBAL", timeout=3000)  # some pages give their reward after an animation
    reward = page.evaluate("WOB_RAW_REWARD_GLOBAL")
    return {"passed": reward >= PASS_MARK, "reward": reward, "turns": done.usage.calls, "steps": len(done.steps)}


def test_task(page, pages_url, pytestconfig, task):
    option = pytestconfig.getoption
    seed = option("task_seed")
    page.route(re.compile(f"^(?!{re.escape(pages_url)}/)"), lambda route: route.abort())
    failures = []
    for _ in range(option("runs")):
        result = {"task": task, "seed": seed, "replay": option("pageai_mode") == "replay", "passed": False}
        try:
            result |= play(page, f"{pages_url}/miniwob/{task}.html?seed={seed}", seed)
        except (PageAIError, TimeoutError) as error:
            result["error"] = str(error)
        finally:
            with (option("miniwob") / "results.jsonl").open("a", encoding="utf-8") as log:
                log.write(json.dumps(result) + "\n")
        if not result["passed"]:
            failures.append(result.get("error") or f"The page's reward is {result['reward']}.")
    assert not failures, failures[0]
