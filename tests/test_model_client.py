"""The model client, through the real `openai` package, against a scripted server."""

import json
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace

import pytest

from pytest_pageai.errors import ModelError
from pytest_pageai.planners import openai_transport
from pytest_pageai.planners.base import Reply, Request, ToolCall, ToolSpec, Turn, Usage
from pytest_pageai.planners.choose import DRIVE_ADDRESS, choose_planner
from pytest_pageai.settings import Settings

from .support.model_server import HANG, HTML, TRUNCATED, Fault, ScriptedModel, Seen, call, fault, raw_call

KEY = "sk-test-0123456789abcdef"
CLICK = ToolSpec("click", "Click it.", {"type": "object", "properties": {"selector": {"type": "string"}}})
REQUEST = Request("the rules", "the task", [CLICK], view='e1 button "Save"')
both_apis = pytest.mark.parametrize("api", ["chat", "responses"])


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "PAGEAI_MODEL_TIMEOUT", DRIVE_ADDRESS):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(openai_transport, "FIRST_PAUSE_SECONDS", 0)


@pytest.fixture
def server(clean_environment, monkeypatch):
    with ScriptedModel() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        yield server


def plan(request=REQUEST, **settings):
    return choose_planner(Settings(**settings)).plan(request)


def after(reply, *results, correction=""):
    return replace(REQUEST, turns=[Turn(reply, results, correction)], view="the next view")


def history(body):
    return body.get("messages") or body["input"]


def completion(message, finish_reason="stop", **envelope):
    return Fault(200, {"choices": [{"message": message, "finish_reason": finish_reason}], **envelope})


@both_apis
def test_a_conversation_keeps_a_stable_prefix_and_ends_with_the_view(server, api):
    server.script([call("click", selector="e1"), call("click", selector="e2")], "done")
    first = plan(api=api)
    assert [json.loads(each.arguments) for each in first.calls] == [{"selector": "e1"}, {"selector": "e2"}]
    assert plan(after(first, "ok", "failed"), api=api).text == "done"
    one, two = map(history, server.requests)
    assert [item["content"] for item in one] == ["the rules", "the task", 'e1 button "Save"']
    assert two[:2] == one[:2]
    assert two[-1] == {"role": "user", "content": "the next view"}
    assert Seen(server.requests[1]).results == ["ok", "failed"]
    assert not {"temperature", "max_tokens", "tool_choice", "stream"} & set(server.requests[0])
    assert server.headers[0]["Authorization"] == f"Bearer {KEY}"


@both_apis
@pytest.mark.parametrize("prose", ["I would click it", ""])
def test_prose_is_followed_by_its_correction(server, api, prose):
    server.script(prose, "sorry")
    plan(after(plan(api=api), correction="Call a tool."), api=api)
    said, correction = history(server.requests[1])[2:4]
    assert (said["role"], bool(said["content"]), correction["content"]) == ("assistant", True, "Call a tool.")


@both_apis
def test_a_question_offers_no_tools_and_an_image_rides_with_the_view(server, api):
    server.script("red")
    assert plan(replace(REQUEST, tools=(), image=b"PNG"), api=api).text == "red"
    assert "tools" not in server.requests[0]
    assert "data:image/png;base64,UE5H" in json.dumps(history(server.requests[0])[-1])
    assert Seen(server.requests[0]).view == REQUEST.view


@both_apis
def test_half_an_emoji_from_the_page_does_not_stop_the_request(server, api):
    server.script("fine")
    assert plan(replace(REQUEST, view="cut \ud83d here"), api=api).text == "fine"


@both_apis
@pytest.mark.parametrize("arguments", ['{"selector":', "[1]", '{"a": NaN}', "[" * 5000])
def test_a_malformed_call_reaches_the_flow_but_not_the_next_request(server, api, arguments):
    server.script(raw_call("functions.click", arguments), "ok")
    reply = plan(api=api)
    assert (reply.calls[0].name, reply.calls[0].arguments) == ("functions.click", arguments)
    plan(after(reply, "error"), api=api)
    said = history(server.requests[1])[2]
    function = said["tool_calls"][0]["function"] if api == "chat" else said
    assert (function["name"], function["arguments"]) == ("functions_click", "{}")


@both_apis
def test_missing_and_repeated_ids_become_unique(server, api):
    server.respond(lambda seen: [raw_call("click", "", id=id) for id in ("", "same", "same")])
    first = plan(api=api)
    second = plan(after(first, "1", "2", "3"), api=api)
    assert len({each.id for each in [*first.calls, *second.calls]} - {""}) == 6
    assert first.calls[0].arguments == "{}"
    assert all(server.raw_requests[1].count(each.id.encode()) == 2 for each in first.calls)


@both_apis
def test_a_turn_without_an_echo_is_written_from_its_calls(server, api):
    server.script("ok")
    plan(after(Reply([ToolCall("mine", "click", "{}")]), "clicked"), api=api)
    assert server.raw_requests[0].count(b'"mine"') == 2


def test_responses_are_not_stored_and_reasoning_is_passed_back(server):
    reasoning = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "opaque"}
    click = {"type": "function_call", "id": "fc_1", "call_id": "c1", "name": "click", "arguments": "{}"}
    server.script(Fault(200, {"output": [reasoning, click]}), "ok")
    plan(after(plan(api="responses"), "ok"), api="responses")
    body = server.requests[1]
    assert body["input"][2:4] == [reasoning, click]
    assert (body["store"], body["tools"][0]["strict"]) == (False, False)


def test_chat_echoes_a_providers_own_fields_and_reads_loose_replies(server):
    signature = {"google": {"thought_signature": "abc"}}
    click = {"function": {"name": "click", "arguments": {"selector": "e1"}}, "extra_content": signature}
    message = {"content": [{"type": "text", "text": "hm"}], "reasoning_content": "so", "tool_calls": [click]}
    server.script(completion(message), "ok")
    reply = plan()
    assert (reply.text, reply.calls[0].arguments) == ("hm", '{"selector": "e1"}')
    assert reply.usage == Usage(calls=1, cost=None)
    plan(after(reply, "ok"))
    said = server.requests[1]["messages"][2]
    assert (said["reasoning_content"], said["tool_calls"][0]["extra_content"]) == ("so", signature)


def test_cached_tokens_cost_less_and_an_unknown_model_has_no_price(server):
    usage = {"prompt_tokens": 1000, "completion_tokens": 50, "prompt_tokens_details": {"cached_tokens": 900}}
    server.script("a", completion({"content": "b"}, usage=usage), "c")
    full, cached, unknown = plan().usage, plan().usage, plan(model="my-own-model").usage
    assert (full.calls, full.input_tokens, full.output_tokens) == (1, 1000, 50)
    assert full.cost > cached.cost > 0
    assert unknown == Usage(1, 1000, 50, None)


def test_a_server_that_ignores_the_default_name_is_credited_with_its_own(server):
    server.script(completion({"content": "hi"}, model="/models/tiny.gguf"))
    planner = choose_planner(Settings())
    planner.plan(REQUEST)
    assert planner.name == "tiny.gguf"


@both_apis
@pytest.mark.parametrize(
    ("answer", "message", "tries"),
    [
        (fault(401, f"Incorrect API key provided: {KEY}, sk-te*******cdef"), "refused the key", 1),
        (fault(400, "API key not valid. Please pass a valid API key."), "refused the key", 1),
        (fault(403, "Not in your region"), "denied access", 1),
        (fault(404, "no", code="model_not_found"), "does not know the model gpt-6.1-terra", 1),
        (fault(404, 'model "gpt-6.1-terra" not found, try pulling it first'), "does not know the model", 1),
        (Fault(404, "404 page not found"), "does not serve this API", 1),
        (fault(429, "Slow down"), "rate limit was reached (4 tries)", 4),
        (Fault(429, "", {"Retry-After": "3600"}), "rate limit", 1),
        (fault(429, "Check your plan", code="insufficient_quota"), "quota is used up", 1),
        (fault(400, "no", code="context_length_exceeded"), "too long for the model's context", 1),
        (fault(500, "the request exceeds the available context size"), "too long", 1),
        (fault(400, "tools are not supported"), "tools are not supported", 1),
        (Fault(502, "<html>Bad gateway</html>" * 999), "endpoint failed (4 tries)", 4),
        (Fault(200, {"error": {"message": "upstream is down"}}), "upstream is down", 1),
        (HTML, "answered with HTML", 1),
        (TRUNCATED, "cut off in transit (4 tries)", 4),
        (Fault(200, '{"choices": [{"mess'), "is incomplete", 1),
        (Fault(200, {"choices": []}), "not a model's reply", 1),
        (Fault(200, [KEY]), "not a model's reply", 1),
    ],
)
def test_each_fault_gives_one_clear_error_without_the_key(server, api, answer, message, tries):
    server.respond(lambda seen: answer)
    with pytest.raises(ModelError) as caught:
        plan(api=api)
    assert message in str(caught.value)
    assert len(str(caught.value)) < 1000
    assert len(server.requests) == tries
    report = str(caught.getrepr(showlocals=True, funcargs=True)).partition("openai_planner.py")
    assert "cdef" not in str(caught.value) + report[2]


def test_a_passing_fault_is_retried(server):
    server.script(fault(429), fault(503), TRUNCATED, "at last")
    assert plan().text == "at last"


def test_an_endpoint_that_hangs_is_asked_once(server, monkeypatch):
    monkeypatch.setenv("PAGEAI_MODEL_TIMEOUT", "300")
    server.respond(lambda seen: HANG)
    with pytest.raises(ModelError, match=r"did not answer within 0\.3 s"):
        plan()
    assert len(server.requests) == 1


def test_an_endpoint_that_trickles_is_given_up(monkeypatch):
    def trickle(listener):
        with listener.accept()[0] as connection, suppress(ConnectionError):
            connection.sendall(b"HTTP/1.0 200 OK\r\n\r\n")
            while True:
                connection.sendall(b" ")
                time.sleep(0.02)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=trickle, args=(listener,), daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{listener.getsockname()[1]}/v1")
        monkeypatch.setenv("PAGEAI_MODEL_TIMEOUT", "300")
        with pytest.raises(ModelError, match="did not answer within"):
            plan()


def test_an_endless_answer_is_refused(server):
    server.script(Fault(200, " " * (openai_transport.MAX_ANSWER_BYTES + 1)))
    with pytest.raises(ModelError, match="larger than 16 MB"):
        plan()


def test_a_reply_that_was_cut_short_is_not_used(server):
    incomplete = {"output": [], "status": "incomplete", "incomplete_details": {"reason": "content_filter"}}
    server.script(completion({"content": "The answer is not"}, "length"), Fault(200, incomplete))
    with pytest.raises(ModelError, match=r"cut short \(length\)"):
        plan(api="chat")
    with pytest.raises(ModelError, match=r"cut short \(content_filter\)"):
        plan(api="responses")


def test_a_server_that_is_down_is_named_without_the_urls_credentials(monkeypatch):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{not_listening.getsockname()[1]}/v1"
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://me:hunter2@{address}?token=hunter2")
        with pytest.raises(ModelError, match="cannot be reached") as caught:
            plan()
    assert address in str(caught.value)
    assert "hunter2" not in str(caught.value)


def test_a_local_server_needs_no_key_and_gets_the_urls_query(server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/?api-version=preview")
    server.script("hello", fault(401))
    assert plan().text == "hello"
    assert server.paths == ["/v1/chat/completions?api-version=preview"]
    with pytest.raises(ModelError, match="needs a key"):
        plan()


def test_the_key_is_read_each_time(server, monkeypatch):
    server.script("a", "b")
    plan()
    monkeypatch.setenv("OPENAI_API_KEY", " another\r\n")
    plan()
    assert [headers["Authorization"] for headers in server.headers] == [f"Bearer {KEY}", "Bearer another"]


@pytest.mark.parametrize(
    ("url", "api", "address"),
    [
        ("", "responses", "https://api.openai.com/v1"),
        ("https://eu.api.openai.com/v1/", "responses", "https://eu.api.openai.com/v1"),
        ("https://acme.openai.azure.com/", "responses", "https://acme.openai.azure.com/openai/v1"),
        ("https://api.openai.com.example/v1", "chat", "https://api.openai.com.example/v1"),
    ],
)
def test_the_endpoint_decides_the_api(monkeypatch, url, api, address):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", url)
    endpoint = choose_planner(Settings()).endpoint
    assert (endpoint.api, endpoint.address) == (api, address)


def test_no_planner_without_a_set_up_and_a_model_alone_needs_a_key():
    assert choose_planner(Settings()) is None
    with pytest.raises(ModelError, match="OPENAI_API_KEY is not set"):
        choose_planner(Settings(model="gpt-6.1-terra"))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("OPENAI_BASE_URL", "localhost:11434"),
        ("OPENAI_BASE_URL", "http://localhost:port/v1"),
        ("OPENAI_API_KEY", "sk-one\nsk-two"),
        ("OPENAI_API_KEY", "“sk-quoted”"),
        ("PAGEAI_MODEL_TIMEOUT", "soon"),
    ],
)
def test_a_malformed_variable_is_named(server, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(ModelError, match=name):
        choose_planner(Settings())


def test_choosing_a_planner_does_not_import_openai(server):
    code = (
        "import sys; from pytest_pageai.planners.choose import *;"
        "print(choose_planner(Settings()).name, 'openai' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == [
        "gpt-6.1-terra",
        "False",
    ]
