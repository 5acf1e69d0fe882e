import os
import time
from statistics import median

ROUNDS = int(os.environ.get("BENCH_ROUNDS", "15"))
ROWS = []


def report(name, text):
    ROWS.append(f"{name:<58} {text}")


def _timed(body, page):
    started = time.perf_counter()
    result = body(page)
    return (time.perf_counter() - started) * 1000, result


def time_replay(lab, body, prepare=lambda page: None, **options):
    """Milliseconds and result, in a new context whose page has loaded, at the default timeout."""

    def run(page):
        prepare(page)
        return _timed(body, page)

    return lab.replay(run, timeout=10_000, **options)


def time_by_hand(lab, body, prepare=lambda page: None, path="/"):
    """The same in a context that none of our listeners is attached to."""
    lab.site.sent.clear()
    with lab.browser.new_context(base_url=lab.site.url) as context:
        page = context.new_page()
        page.goto(path)
        prepare(page)
        return _timed(body, page)


def compare(lab, name, ours, by_hand, verify, rounds=ROUNDS, **options):
    """`verify(result)` runs after every round of either side. The first round warms up."""
    times = {time_replay: [], time_by_hand: []}
    sides = [(time_replay, ours), (time_by_hand, by_hand)]
    for number in range(rounds + 1):
        for timer, body in sides[:: 1 if number % 2 else -1]:
            milliseconds, result = timer(lab, body, **options)
            verify(result)
            times[timer].append(milliseconds)
    mine, theirs = (median(each[1:]) for each in times.values())
    report(name, f"{mine / theirs:5.2f}x  ({mine:.0f} ms, by hand {theirs:.0f} ms)")
