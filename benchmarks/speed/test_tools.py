"""The tools through `page.run`, on a table of 5 rows and on one of 5,000."""

import time
from statistics import median

from tests.support.site import Answer

from .measure import report

CALLS = {
    "click": {"selector": "#save"},
    "doubleClick": {"selector": "#save"},
    "hoverOverElement": {"selector": "#save"},
    "dragAndDrop": {"selector": "#save", "dx": 20},
    "inputText": {"selector": "#name", "text": "Ada"},
    "inputRandomizedEmailAddress": {"selector": "#name", "baseEmail": "qa@example.com"},
    "chooseSelectOption": {"selector": "select", "optionValues": ["Pro"]},
    "pressKey": {"key": "Shift"},
    "uploadFile": {"selector": "#file", "files": [__file__]},
    "scrollPage": {"direction": "UP"},
    "rememberPageText": {"selector": "h1", "name": "title"},
    "assertPage": {"type": "content", "expected": "Customer 4"},
    "assertPageText": {"text": "Nobody", "shouldExist": False},
    "assertElement": {"selector": "h1", "text": "List"},
    "findOnPage": {"text": "Customer 4"},
    "takeScreenshot": {},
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
    "reloadPage": {},
}
SLOW_SECONDS = 3  # a call that takes longer is not repeated
FORM = """<html lang=en><title>List</title><main><h1>List</h1><a id=export href=/export>Export</a>
    <input id=name aria-label=Name><select aria-label=Plan><option>Free<option>Pro</select>
    <input id=file type=file aria-label=File><button id=save>Save</button>"""


def table(count):
    row = "<tr><td>Customer {}<td><a href=/plans/{}>Plan</a><td><button>Edit</button>"
    return f"{FORM}<table>{''.join(row.format(number, number % 20) for number in range(count))}"


def timed(page, tool, params):
    """The median of up to three calls, in milliseconds, and the last result."""
    seconds = []
    while len(seconds) < 3 and sum(seconds) < SLOW_SECONDS:
        started = time.perf_counter()
        result = page.run(tool, params)
        seconds.append(time.perf_counter() - started)
    return 1000 * median(seconds), result


def test_every_tool_on_a_small_and_a_large_page(lab):
    export = Answer(b"%PDF-1.7", headers={"Content-Disposition": "attachment; filename=list.pdf"})
    lab.site.pages |= {"/small": table(5), "/large": table(5000), "/export": export, "*": "Plan"}
    columns = []
    for path in ("/small", "/large"):
        with lab.run("replay", path=path, timeout=10_000) as page:
            columns.append({tool: timed(page, tool, params)[0] for tool, params in CALLS.items()})
    for tool in CALLS:
        report(f"{tool}: 5 rows, 5,000 rows", f"{columns[0][tool]:,.0f} ms, {columns[1][tool]:,.0f} ms")


def test_500_slow_links(lab):
    lab.site["/"] = "".join(f'<a href="/pages/{number}">Page {number}</a> ' for number in range(1, 501))
    lab.site["*"] = lambda sent: time.sleep(0.1) or Answer(status=404 if sent.path.endswith("00") else 200)
    with lab.run("replay", timeout=10_000) as page:
        milliseconds, links = timed(page, "detectBrokenLinks", {})
    assert (links.checked, len(links.broken)) == (500, 5)
    report("detectBrokenLinks: 500 links of 100 ms", f"{milliseconds:,.0f} ms")
