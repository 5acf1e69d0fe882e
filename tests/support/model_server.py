"""A scripted model on loopback that speaks both Chat Completions and the Responses API.

    with ScriptedModel() as model:
        model.script(
            lambda seen: call("click", selector=seen.ref("button", "Save")),
            call("markObjectiveComplete"),
        )
        ...  # run with OPENAI_BASE_URL=model.url

A reply is a call, a list of calls, a str (prose), a `Fault`, or a function from `Seen` to a reply.
"""

import itertools
import json
import re
import threading
import traceback
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

INPUT_TOKENS = 1000
OUTPUT_TOKENS = 50


@dataclass(frozen=True)
class Call:
    name: str
    arguments: str
    id: str | None = None


def call(name, /, **arguments):
    return Call(name, json.dumps(arguments))


def raw_call(name, arguments, *, id=None):
    """A call whose arguments are sent as they are, so possibly malformed."""
    return Call(name, arguments, id)


@dataclass(frozen=True)
class Fault:
    """An HTTP answer sent as it is. The client retries some statuses; `respond` repeats a fault for ever."""

    status: int = 200
    body: str | dict | list = ""
    headers: dict = field(default_factory=dict)
    hangs: bool = False


def fault(status, message="scripted fault", *, code=None):
    """An error in OpenAI's format, which tells the client to retry at once if it retries at all."""
    return Fault(status, {"error": {"message": message, "code": code}}, {"retry-after-ms": "1"})


HANG = Fault(hangs=True)
HTML = Fault(200, "<!doctype html><title>Sign in</title><h1>Company proxy</h1>", {"Content-Type": "text/html"})
TRUNCATED = Fault(200, '{"id": "cut", "choices": [{"mess', {"Content-Length": "5000"})


def _text_of(content):
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if "text" in part)
    return content or ""


class Seen:
    """One request as the model reads it, the same for both APIs."""

    def __init__(self, body):
        self.body = body
        items = body.get("messages") or body.get("input")
        self.tools = [tool.get("function", tool)["name"] for tool in body.get("tools", ())]
        texts = [_text_of(item.get("content") or item.get("output")) for item in items]
        self.text = "\n".join(filter(None, texts))
        self.view = [text for item, text in zip(items, texts, strict=True) if item.get("role") == "user"][-1]
        self.results = []
        for item, text in zip(items, texts, strict=True):
            if item.get("role") == "tool" or item.get("type") == "function_call_output":
                self.results.append(text)
            elif item.get("role") == "assistant" or item.get("type") == "function_call":
                self.results = []

    def ref(self, role, name=None, *, line=None):
        """The reference before `role "name"` in the view; with `line`, on a line that holds that text."""
        wanted = [role, None if name is None else json.dumps(name, ensure_ascii=False)]
        wanted = " ".join(filter(None, wanted))
        for text in self.view.splitlines():
            found = re.search(rf"\b((?:f\d+)?e\d+) {re.escape(wanted)}(?!\w)", text)
            if found and (line is None or line in text):
                return found[1]
        raise LookupError(f"no {wanted}{f' beside {line!r}' if line else ''} in this view:\n{self.view}")


class ScriptedModel:
    def __init__(self):
        self.requests = []
        self.raw_requests = []
        self.paths = []
        self.headers = []
        self._replies = deque()
        self._fallback = None
        self._ids = itertools.count(1)
        self._closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def script(self, *replies):
        self._replies.extend(replies)
        return self

    def respond(self, function):
        """Answer with `function(seen)` whenever the script is empty."""
        self._fallback = function
        return self

    @property
    def unused(self):
        """The scripted replies that nothing has asked for yet."""
        return list(self._replies)

    def _answer(self, path, body):
        seen = Seen(body)
        reply = self._replies.popleft() if self._replies else self._fallback
        if reply is None:
            return fault(400, f"ScriptedModel has no reply left. Results: {seen.results}. View:\n{seen.view}")
        try:
            while callable(reply):
                reply = reply(seen)
        except Exception:  # A script's own mistake must reach the test, not die in this thread.
            return fault(400, f"ScriptedModel's script failed: {traceback.format_exc(limit=0)}")
        if isinstance(reply, Fault):
            return reply
        text, calls = (reply, []) if isinstance(reply, str) else ("", reply)
        calls = [
            Call(each.name, each.arguments, f"call_{next(self._ids)}" if each.id is None else each.id)
            for each in ([calls] if isinstance(calls, Call) else calls)
        ]
        build = _response if "/responses" in path else _completion
        return Fault(200, {"id": f"reply_{next(self._ids)}", "model": body["model"], **build(text, calls)})


def _completion(text, calls):
    message = {"role": "assistant", "content": text or None}
    if calls:
        message["tool_calls"] = [
            {"id": each.id, "type": "function", "function": {"name": each.name, "arguments": each.arguments}}
            for each in calls
        ]
    return {
        "object": "chat.completion",
        "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}],
        "usage": {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS},
    }


def _response(text, calls):
    output = [
        {"type": "function_call", "call_id": each.id, "name": each.name, "arguments": each.arguments} for each in calls
    ]
    if text:
        content = [{"type": "output_text", "text": text, "annotations": []}]
        output.append({"type": "message", "role": "assistant", "content": content})
    return {
        "object": "response",
        "status": "completed",
        "output": output,
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    }


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server.model
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        body = json.loads(raw)
        model.raw_requests.append(raw)
        model.requests.append(body)
        model.paths.append(self.path)
        model.headers.append(self.headers)
        answer = model._answer(self.path, body)
        if answer.hangs:
            model._closing.wait()
            return
        data = (answer.body if isinstance(answer.body, str) else json.dumps(answer.body)).encode()
        self.send_response(answer.status)
        headers = {"Content-Type": "application/json", "Content-Length": str(len(data)), **answer.headers}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass
