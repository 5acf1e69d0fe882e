import base64
import hashlib
import json

import pytest

from pytest_pageai import ToolError
from pytest_pageai.browser import sockets
from tests.support.lab import DONE
from tests.support.model_server import call
from tests.support.site import Answer

PAGE = """<title>Orders</title><h1>Your orders</h1><p id=last data-order=7>Order <b>A-7</b><span hidden>Hidden</span>
<a href=/orders/7>Open</a> <input id=note value=Urgent aria-label=Note disabled>
<div id=card><template shadowrootmode=open><a href=help>Help</a></template></div>
<iframe srcdoc="<h2>Framed</h2><button>Pay</button>"></iframe>"""


def test_what_is_on_a_page(show, lab):
    page = show(PAGE)
    summary, note = page.run("getPageSummary"), page.run("getElement", selector="#note")
    assert (summary.headings, summary.links, summary.buttons, summary.fields) == (["Your orders", "Framed"], 2, 1, 1)
    assert (note.role, note.name, note.value, note.visible, note.enabled) == ("textbox", "Note", "Urgent", True, False)
    assert page.run("getText", selector="#last") == "Order A-7 Open"
    assert page.run("getText", selector="#note") == "Urgent"
    assert page.run("getText").splitlines()[-1] == "Pay"
    assert page.run("get_attributes", selector="#last") == {"id": "last", "data-order": "7"}
    assert page.run("getHtml", selector="b") == "<b>A-7</b>"
    assert page.run("getHtml", selector="#card") == (
        '<div id="card"><template shadowrootmode="open"><a href="help">Help</a></template></div>'
    )
    assert [each.url for each in page.run("getAllLinks")] == [f"{lab.site.url}/orders/7", f"{lab.site.url}/help"]
    assert str(page.run("getAllLinks", limit=1)) == f"{lab.site.url}/orders/7 'Open'\n… and 1 more"
    assert page.run("getText", selector="h1", limit=4) == "Your… (7 more characters)"


def test_tabs_are_listed_and_closed_in_a_flow_and_on_replay(lab):
    def tidy(page):
        for path in (f"/receipt/{next(numbers)}", "/help"):
            page.context.new_page().goto(path)
        done = page.ai("Close the receipt, and this tab", allowed_tools=["listPages", "closePage"])
        assert [(each.title, each.current) for each in done.page.run("listPages")] == [("Help", True)]
        with pytest.raises(ToolError, match="only tab"):
            done.page.run("closePage")

    numbers = iter([101, 202])
    lab.site.pages |= {"*": "<title>Other</title>", "/help": "<title>Help</title>"}
    closing = call("closePage", url=f"{lab.site.url}/receipt/101")
    lab.record(tidy, call("listPages"), closing, call("closePage"), DONE)
    lab.replay(tidy)


def accept_socket(sent):
    key = sent.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
    accept = base64.b64encode(hashlib.sha1(key.encode()).digest()).decode()
    headers = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Accept": accept}
    return Answer(b"\x81\x05hello\x82\x02\x00\xff", 101, headers)


CHATTY = """<input type=password value=Canary-typed><p>Canary-typed</p><a href="/x?p=Canary-typed">Go</a><script>
const key = "Can" + "ary"; console.warn("Careful"); console.log("Canary-typed");
const socket = new WebSocket(`ws://${location.host}/live?token=${key}`);
socket.onopen = () => socket.send(`{"accessToken": "${key}", "room": 7}`);
done = Promise.all([new Promise((resolve) => (socket.onclose = resolve)),
  fetch(`/api?api_key=${key}&page=2`, {headers: {Authorization: `Bearer ${key}`, "X-Team": "qa"}})]);
throw new RangeError("Boom");
</script>"""


def test_logs_requests_and_frames_hold_no_credential(lab, show):
    lab.site["/live"] = accept_socket
    page = show(CHATTY, path=None)
    sockets.watch(page.context)
    page.goto("/")
    page.evaluate("done")
    errors = [each.text for each in page.run("getConsoleLogs", level="error")]
    assert "Uncaught RangeError: Boom" in errors
    assert [each.text for each in page.run("getConsoleLogs", level="warn")] == ["Careful"]
    (request,) = page.run("getNetworkRequests", url="/api")
    assert (request.status, request.headers["authorization"], request.headers["x-team"]) == (404, "{hidden}", "qa")
    assert request.url == f"{lab.site.url}/api?api_key={{hidden}}&page=2"
    assert {(each.direction, each.payload) for each in page.run("getWebsocketFrames")} == {
        ("sent", '{"accessToken": "{hidden}", "room": 7}'),
        ("received", "hello"),
        ("received", b"\x00\xff"),
    }
    whole = "getConsoleLogs getNetworkRequests getWebsocketFrames getHtml getText getAllLinks getPageSummary"
    results = [page.run(name) for name in [*whole.split(), "detectBrokenLinks", "summarizeLearnings"]]
    results += [page.run(name, selector="input") for name in ("getElement", "getAttributes", "getText", "getHtml")]
    results.append(page.run("runInlineJavaScriptCode", code="document.querySelector('input').value"))
    assert "Canary" not in json.dumps(results, default=lambda each: getattr(each, "__dict__", None) or repr(each))


def test_every_reading_tool_records_and_is_read_again_on_replay(lab):
    whole = ["getPageSummary", "getAllLinks", "getConsoleLogs", "getNetworkRequests", "getWebsocketFrames"]
    of_one = ["getElement", "getAttributes", "getHtml", "getText"]

    def copy_code(page):
        sockets.watch(page.context)
        page.ai("Copy the code", allowed_tools=[*whole, *of_one, "summarizeLearnings", "inputText"])
        return page.input_value("input")

    lab.site["/"] = "<h1>Voucher</h1><p data-testid=code>QX-4417</p><input aria-label=Code>"
    reads = [*map(call, whole), *(call(name, selector="p") for name in of_one), call("summarizeLearnings")]
    lab.record(copy_code, reads, call("inputText", selector="input", text="QX-4417"), DONE)
    lab.site["/"] = lab.site.pages["/"].replace("QX-4417", "ZB-9021")
    assert lab.replay(copy_code) == "ZB-9021"
    assert len(lab.test.logs[0].steps) == 11
    assert "QX-4417" not in lab.recorded
