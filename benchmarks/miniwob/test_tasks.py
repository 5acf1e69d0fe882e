"""One MiniWoB++ episode for each test, scored by the page's own reward."""

import json
import re
from pathlib import Path

START_EPISODE = Path(__file__).with_name("episode.js").read_text(encoding="utf-8")
# The raw reward runs from -1 to 1. Most tasks give one or the other; a few give marks for being near.
PASS_MARK = 0.9


def test_task(page, pages_url, pytestconfig, task, run):
    seed = pytestconfig.getoption("task_seed")
    page.route(re.compile(f"^(?!{re.escape(pages_url)}/)"), lambda route: route.abort())
    page.goto(f"{pages_url}/miniwob/{task}.html?seed={seed}")
    instruction = page.evaluate(START_EPISODE, str(seed))
    replaying = pytestconfig.getoption("pageai_mode") == "replay"
    result = {"task": task, "seed": seed, "replay": replaying, "passed": False}
    try:
        done = page.ai(instruction)
        # Some pages give their reward after an animation.
        page.wait_for_function("WOB_DONE_GLOBAL", timeout=3000)
        reward = page.evaluate("WOB_RAW_REWARD_GLOBAL")
        result |= {"passed": reward >= PASS_MARK, "reward": reward, "turns": done.usage.calls, "steps": len(done.steps)}
        assert result["passed"], f"The page's reward is {reward}."
    finally:
        with (pytestconfig.getoption("miniwob") / "results.jsonl").open("a", encoding="utf-8") as log:
            log.write(json.dumps(result) + "\n")
