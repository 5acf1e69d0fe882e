"""Times the additional tools through `page.run`, on a table of 5 rows and on one of 5,000.

pytest benchmarks/tool_speed.py -s
"""

import statistics
import time

from tests.support.site import Answer, Site

CALLS = {
    "runAccessibilityTest": {},
    "detectBrokenLinks": {},
    "createBrowserCookieReport": {},
    "downloadFile": {"selector": "#export"},
    "downloadUrl": {"url": "/export"},
    "downloadPdf": {"url": "/export"},
    "saveWebpageAsPdf": {},
    "runInlineJavaScriptCode": {"code": "document.title"},
    "runSandboxedJavaScriptCode": {"code": "6 * 7"},
    "summarizeLearnings": {},
    "listPages": {},
    "getPageSummary": {},
    "getElement": {"selector": "h1"},
    "getText": {},
    "getAttributes": {"selector": "h1"},
    "getHtml": {},
    "getAllLinks": {},
    "getConsoleLogs": {},
    "getNetworkRequests": {},
    "getWebsocketFrames": {},
}
SLOW_SECONDS = 3  # a call that takes longer is not repeated


def table(count):
    rows = "".join(
        f"<tr><td>Customer {number}<td><a href=/plans/{number % 20}>Plan</a><td><button>Edit</button>"
        for number in range(count)
    )
    return f"<html lang=en><title>List</title><main><h1>List</h1><a id=export href=/export>Export</a><table>{rows}"


def milliseconds(page, tool):
    seconds = []
    while len(seconds) < 3 and sum(seconds) < SLOW_SECONDS:
        started = time.perf_counter()
        page.run(tool, CALLS[tool])
        seconds.append(time.perf_counter() - started)
    return 1000 * statistics.median(seconds)


def test_every_tool_on_a_small_and_a_large_page(page):
    export = Answer(b"%PDF-1.7", headers={"Content-Disposition": "attachment; filename=list.pdf"})
    columns = []
    with Site({"/small": table(5), "/large": table(5000), "/export": export, "*": "Plan"}) as site:
        for path in ("/small", "/large"):
            page.goto(site.url + path)
            columns.append({tool: milliseconds(page, tool) for tool in CALLS})
    print("\n| Tool | 5 rows, ms | 5,000 rows, ms |\n|---|---|---|")
    for tool in CALLS:
        print(f"| `{tool}` | {columns[0][tool]:,.0f} | {columns[1][tool]:,.0f} |")
