import json
import socket

import pytest

from pytest_pageai import ConnectorsTools, PageAIError, ToolError
from tests.support.services import http_server

TOKEN = "tok/Canary+0123"
ACTIONS = {
    "getOrder": "GET /orders/{id}",
    "search": {"path": "/orders?state=open&q={text}", "params": ["page_size"], "description": "Open orders"},
    "create_order": ("post", "/orders"),
    "go": "/go",
    "whoami": "/whoami",
}


def answer(request):
    if request.path == "/v1/go":
        return 302, "", {"Location": request.query.get("to", ["/v1/go"])[0]}
    if request.path == "/v1/whoami":
        echo = request.headers["Authorization"]
        return (
            int(request.query["status"][0]),
            {"you": [echo, echo.split()[1]]},
            {"X-You": echo, "Set-Cookie": "s=1"},
        )
    if request.path == "/v1/orders/huge":
        return 200, "x" * 10_000_001, {}
    return (404, "gone", {}) if request.path.endswith("/0") else (200, {"path": request.path}, {})


@pytest.fixture
def api():
    with http_server(answer) as server:
        yield server


def shop(url, **options):
    connection = {"baseUrl": f"{url}/v1", "headers": {"Authorization": f"Bearer {TOKEN}"}, "actions": ACTIONS}
    return ConnectorsTools({"shop": connection}, **options)["call"]


def test_reads_by_default(run, api):
    call = shop(api.url)
    assert "shop.getOrder(id, ...) GET; shop.search(text, page_size) GET Open orders" in call.description
    assert "create" not in call.description
    response = run(call, action="get_order", params={"id": "a b?#", "tag": ["x", "y&z=1"]})
    assert (response.status, response.body) == (200, {"path": "/v1/orders/a%20b%3F%23"})
    run(call, connection="shop", action="search", params={"text": "&state=all", "pageSize": 5})
    with pytest.raises(ToolError, match="name it in action="):
        run(call, action="createOrder")
    assert [request.query for request in api.requests] == [
        {"tag": ["x", "y&z=1"]},
        {"state": ["open"], "q": ["&state=all"], "page_size": ["5"]},
    ]
    assert api.requests[0].headers["Authorization"] == f"Bearer {TOKEN}"


def test_writes_when_named_with_the_fixed_params(run, api):
    call = shop(api.url, action="shop.createOrder", params={"tenant": 7})
    run(call, params={"items": [{"sku": "A"}], "tenant": "7"})
    with pytest.raises(ToolError, match="not an allowed action"):
        run(call, action="getOrder", params={"id": 1})
    assert [(each.method, json.loads(each.body)) for each in api.requests] == [
        ("POST", {"items": [{"sku": "A"}], "tenant": 7})
    ]


def test_params_cannot_leave_the_action(run, api):
    call = shop(api.url, params={"tenant_id": 7})
    overrides = [{"id": 1, name: 8} for name in ("tenant_id", "tenantId", "tenant_id[]", "_method")]
    for params in [*overrides, {}, *({"id": each} for each in ("..", "../admin", "1/cancel", "a\\b", ""))]:
        with pytest.raises(ToolError):
            run(call, action="getOrder", params=params)
    for extra in ("state", "unknown"):
        with pytest.raises(ToolError, match=extra):
            run(call, action="search", params={"text": "a", extra: "all"})
    assert not api.requests


def test_redirects_stay_under_the_base_url(run, api):
    call = shop(api.url)
    assert run(call, action="go", params={"to": "/v1/orders/1"}).body == {"path": "/v1/orders/1"}
    with http_server(answer) as other:
        for target in (f"{other.url}/v1/orders/1", "/v1-admin", "/v1/%2e%2e/admin"):
            with pytest.raises(ToolError, match="outside its base URL"):
                run(call, action="go", params={"to": target})
        assert not other.requests
    with pytest.raises(ToolError, match="redirected more than"):
        run(call, action="go")


def test_failure_is_raised_unless_expected(run, api):
    call = shop(api.url)
    assert str(run(call, action="getOrder", params={"id": 0}, expectStatus=404)) == "404 gone"
    for params, status, fault in [
        ({"id": 0}, None, "404 gone"),
        ({"id": 1}, 404, "gave 200"),
        ({"id": "huge"}, None, "limit"),
    ]:
        with pytest.raises(ToolError, match=fault):
            run(call, action="getOrder", params=params, expectStatus=status)


def test_a_silent_server_times_out(run, tool_context):
    tool_context.timeout = 100
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(ToolError, match="did not answer"):
        run(shop(f"http://127.0.0.1:{silent.getsockname()[1]}"), action="go")


def test_credentials_never_show(run, api):
    in_url = {"url": api.url.replace("//", "//ada:Canary-77@") + "/v1", "actions": ACTIONS}
    for call in (shop(api.url), ConnectorsTools({"shop": in_url})["call"]):
        response = run(call, action="whoami", params={"status": 200})
        with pytest.raises(ToolError) as refused:
            run(call, action="whoami", params={"status": 401})
        assert response.body == {"you": ["{hidden}", "{hidden}"]}
        assert response.headers["x-you"] == response.headers["set-cookie"] == "{hidden}"
        assert "Canary" not in f"{call.description} {refused.value}"


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"url": "shop"}, "starts with http"),
        ({"header": {}}, "Did you mean 'headers'"),
        ({"headers": {"X-Key": "Canary\nB: c"}}, "one line"),
        ({"actions": {"a": "FETCH /a"}}, "a method and a path"),
        ({"actions": {"a": "POST /a"}}, "read-only by default"),
    ],
)
def test_bad_definitions(api, change, fault):
    with pytest.raises(PageAIError, match=fault) as error:
        ConnectorsTools({"shop": {"url": api.url, "actions": ACTIONS} | change})
    assert "Canary" not in str(error.getrepr(funcargs=True, tbfilter=True).reprtraceback.reprentries[1:])
