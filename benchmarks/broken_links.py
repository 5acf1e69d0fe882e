"""Times `detectBrokenLinks` on 500 links that each take 100 ms. The target is under 5 s.

pytest benchmarks/broken_links.py -s
"""

import statistics
import time

from tests.support.site import Answer, Site

LINKS, DELAY, TARGET = 500, 0.1, 5.0


def slowly(sent):
    time.sleep(DELAY)
    return Answer(status=404 if sent.path.endswith("00") else 200)


def test_500_slow_links(page):
    html = "".join(f'<a href="/pages/{number}">Page {number}</a> ' for number in range(1, LINKS + 1))
    seconds = []
    with Site({"/": html, "*": slowly}) as site:
        page.goto(site.url)
        for _ in range(5):
            started = time.perf_counter()
            report = page.run("detectBrokenLinks")
            seconds.append(time.perf_counter() - started)
            assert (report.checked, len(report.broken)) == (LINKS, 5)
    median = statistics.median(seconds)
    print(f"\n{LINKS} links: median {median:.2f} s of {', '.join(f'{each:.2f}' for each in seconds)}")
    print(
        f"One after another they would take {LINKS * DELAY:.0f} s, which is {LINKS * DELAY / median:.0f} times as long."
    )
    assert median < TARGET
