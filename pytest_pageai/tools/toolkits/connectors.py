"""A tool that calls the named actions of named HTTP APIs."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

from ...errors import PageAIError, ToolError
from ..base import Tool, Toolkit, fold_name, suggest
from ..context import ToolContext
from .api_actions import ApiAction, read_actions
from .credentials import MASK, names_a_credential
from .endpoint import Reply
from .shared import Names, listed, shorten

__tracebackhide__ = True  # pytest would print these frames' arguments, which hold credentials


@dataclass(frozen=True)
class ApiResponse:
    status: int
    body: Any  # JSON data, or else text
    headers: dict[str, str] = field(repr=False)

    def __str__(self) -> str:
        text = self.body if isinstance(self.body, str) else json.dumps(self.body, ensure_ascii=False)
        return f"{self.status} {shorten(text, 4000)}".rstrip()


class ConnectorsTools(Toolkit):
    """Named HTTP APIs, each with a `base_url`, `headers` and `actions`: `{"getOrder": "GET /orders/{id}"}`.

    `action` names the actions that may be called (default: those that read). `params` go into every call,
    and a caller cannot change them.
    """

    def __init__(
        self,
        connections: Mapping[str, Mapping[str, Any]],
        action: Names | None = None,
        params: Mapping[str, Any] | None = None,
    ) -> None:
        self._actions = read_actions(connections, dict(params or {}))
        if action is None:
            self._allowed = [each for each in self._actions if each.only_reads]
        else:
            chosen = [each for name in listed(action) for each in self._matching(name)]
            self._allowed = [each for each in self._actions if each in chosen]
        if not self._allowed:
            names = [each.name for each in self._actions]
            raise PageAIError(f"ConnectorsTools is read-only by default. To allow writing, pass action={names}.")
        actions = "; ".join(map(str, self._allowed))
        call = Tool(
            self._call,
            name="call",
            description=f"Call an HTTP API, giving status and body. Actions: {actions}.",
            kind="read" if all(each.only_reads for each in self._allowed) else "action",
            origin="ConnectorsTools",
            ours=True,
        )
        super().__init__([call])

    def _matching(self, pattern: str) -> list[ApiAction]:
        found = [each for each in self._actions if any(fnmatchcase(n, fold_name(pattern)) for n in each.aliases)]
        if not found:
            names = [each.full_name for each in self._actions]
            raise PageAIError(f"No action is named {pattern!r}.{suggest(pattern, names)} Defined: {', '.join(names)}.")
        return found

    def _call(
        self,
        context: ToolContext,
        action: str | None = None,
        params: dict[str, Any] | None = None,
        connection: str | None = None,
        expect_status: int | None = None,
    ) -> ApiResponse:
        """Call a named action of an HTTP API, giving status and body."""
        chosen = self._find(action, connection)
        path, query, body = chosen.request(params or {})
        endpoint = chosen.endpoint
        with endpoint.connect() as client:
            reply = endpoint.send(client, chosen.method, path, query=query, body=body, seconds=context.timeout / 1000)
        headers = {
            name: MASK if names_a_credential(name) else endpoint.credentials.hide(value)
            for name, value in reply.headers.items()
        }
        try:
            response = ApiResponse(reply.status, endpoint.credentials.hide_within(_body_of(reply)), headers)
        except RecursionError:
            raise ToolError(f"The answer to {chosen.full_name} is nested too deeply to read.") from None
        if not (reply.status == expect_status if expect_status else 200 <= reply.status < 300):
            wanted = expect_status or "2xx"
            raise ToolError(f"Expected status {wanted} (expectStatus), but {chosen.full_name} gave {response}")
        return response

    def _find(self, action: str | None, connection: str | None) -> ApiAction:
        def named(actions: list[ApiAction]) -> list[ApiAction]:
            return [
                each
                for each in actions
                if (action is None or fold_name(action) in each.aliases)
                and (connection is None or fold_name(connection) == fold_name(each.connection))
            ]

        found = named(self._allowed)
        if len(found) == 1:
            return found[0]
        names = [each.full_name for each in found or self._allowed]
        if found:
            raise ToolError(f"Say which action: {', '.join(names)}.")
        asked = ".".join(filter(None, (connection, action)))
        hint = " The test can name it in action=." if named(self._actions) else suggest(asked, names)
        raise ToolError(f"{asked!r} is not an allowed action.{hint} Allowed: {', '.join(names)}.")


def _body_of(reply: Reply) -> Any:
    text = reply.content.decode(reply.encoding, errors="replace").removeprefix("\ufeff")
    if text and "json" in reply.headers.get("content-type", "").lower():
        try:
            return json.loads(text)
        except ValueError:
            return text  # Such as an error page under the API's usual content type.
    return text
