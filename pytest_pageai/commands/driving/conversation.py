"""The state of one drive: pytest asks, the terminal answers, and each waits for the other."""

import base64
import json
import threading
from typing import Any

from pydantic import TypeAdapter

from ...errors import PageAIError
from ...planners.base import Request
from . import screens
from .calls import read_calls

Message = dict[str, Any]
_REQUEST = TypeAdapter(Request)


class Conversation:
    def __init__(self) -> None:
        self.changed = threading.Condition()
        self._reader = screens.Reader()
        self._request: Request | None = None
        self._was_read = False
        self._reply: Message | None = None
        self._withdrawn = False
        self._ending: Message | None = None
        self._calls = 0

    def plan(self, data: Message) -> Message | None:
        """Pytest's side: post a request and wait for its reply."""
        request = _REQUEST.validate_python({**data, "image": data["image"] and base64.b64decode(data["image"])})
        with self.changed:
            self.changed.wait_for(lambda: not (self._withdrawn or self._request or self._reply))
            self._request, self._was_read = request, False
            self.changed.notify_all()
            self.changed.wait_for(lambda: self._reply)
            reply, self._reply = self._reply, None
            self.changed.notify_all()
            return reply

    def reply(self, calls: list[str] | None, text: str) -> None:
        """Answer the open request with tool calls, or with text. What is refused here costs no turn."""
        with self.changed:
            request = self._request
            if self._ending is not None:
                return  # The next screen tells of it.
            if request is None or not self._was_read:
                # A command that is repeated after an interruption must not act on a page that nobody saw.
                raise PageAIError("You have not seen the next request yet. Use `show` first.")
            if request.tools and calls is None:
                raise PageAIError("This request wants tool calls. Use `do`.")
            if not request.tools and (calls is not None or not text.strip()):
                raise PageAIError("This request is a question. Use `answer` with some text.")
            made = [] if calls is None else read_calls(calls, request.tools)
            written = [
                {"id": f"call_{number}", "name": name, "arguments": json.dumps(given, ensure_ascii=False)}
                for number, (name, given) in enumerate(made, self._calls)
            ]
            self._calls += len(written)
            self._request, self._reply = None, {"calls": written, "text": text}
            self.changed.notify_all()

    @property
    def has_ended(self) -> bool:
        return self._ending is not None

    # The caller holds `changed` across these three.

    def wait_for_news(self, seconds: float) -> bool:
        return self.changed.wait_for(lambda: bool(self._request or self._ending), seconds)

    def screen(self, whole: bool) -> Message:
        if (request := self._request) is None:
            return self._ending or {"state": "running", "text": ""}
        text = screens.whole(request) if whole else self._reader.news(request)
        return {
            "state": "calls" if request.tools else "question",
            "text": text.encode(errors="replace").decode(),
            "image": request.image and base64.b64encode(request.image).decode(),
        }

    def mark_read(self) -> None:
        if self._request is not None:
            self._reader.has_read(self._request)
            self._was_read = True

    def withdraw(self) -> None:
        """Show no more requests. Pytest keeps waiting, so that it is interrupted only once."""
        with self.changed:
            self._withdrawn, self._request = True, None

    def end(self, output: str, status: int) -> None:
        with self.changed:
            self._ending = {"state": "ended", "text": output, "status": status}
            self._request = None
            self.changed.notify_all()
