"""The actions of an HTTP API: reading their definitions, and making a request from a caller's parameters."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, quote

from pydantic_core import PydanticSerializationError, to_jsonable_python

from ...errors import PageAIError, ToolError
from ..base import fold_name, suggest
from .credentials import names_a_credential
from .endpoint import Endpoint
from .shared import listed

__tracebackhide__ = True  # pytest would print these frames' arguments, which hold credentials

MAX_RESPONSE_BYTES = 10_000_000
_READING = ("GET", "HEAD", "OPTIONS")
_WITH_BODY = ("POST", "PUT", "PATCH")
_SLOT = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True, eq=False)
class ApiAction:
    connection: str
    name: str
    endpoint: Endpoint
    method: str
    path: str
    query: dict[str, str] = field(repr=False)  # from the definition; values may hold slots
    fixed: dict[str, Any] = field(repr=False)  # the toolkit's `params`
    declared: list[str] | None  # the parameters besides the slots; None lets any through
    description: str

    @property
    def full_name(self) -> str:
        return f"{self.connection}.{self.name}"

    @property
    def aliases(self) -> tuple[str, str]:
        return fold_name(self.name), fold_name(self.full_name)

    @property
    def only_reads(self) -> bool:
        return self.method in _READING

    @property
    def slots(self) -> list[str]:
        return _SLOT.findall(" ".join([self.path, *self.query.values()]))

    def __str__(self) -> str:
        takes = [name for name in dict.fromkeys(self.slots + (self.declared or [])) if name not in self.fixed]
        takes += ["..."] * (self.declared is None)
        return f"{self.full_name}({', '.join(takes)}) {self.method} {self.description}".rstrip()

    def request(self, given: Mapping[str, Any]) -> tuple[str, dict[str, Any], Any]:
        """The path, the query and the JSON body. What fills no slot goes into the body, or else the query."""
        try:
            params = to_jsonable_python(self._permitted(given) | self.fixed)
        except PydanticSerializationError:
            raise ToolError(f"The params of {self.full_name} must be JSON data.") from None
        if missing := [name for name in self.slots if params.get(name) is None]:
            raise ToolError(f"{self.full_name} needs these params: {', '.join(missing)}.")
        path = _SLOT.sub(lambda slot: _path_part(slot[1], params[slot[1]]), self.path)
        query = {key: _SLOT.sub(lambda slot: str(params[slot[1]]), text) for key, text in self.query.items()}
        rest = {name: value for name, value in params.items() if name not in self.slots}
        if self.method in _WITH_BODY:
            return path, query, rest
        if nested := [name for name, value in rest.items() if isinstance(value, dict)]:
            raise ToolError(f"{nested[0]!r} cannot be an object, as it goes into the query of a {self.method}.")
        return path, {name: value for name, value in rest.items() if value is not None} | query, None

    def _permitted(self, given: Mapping[str, Any]) -> dict[str, Any]:
        known = {fold_name(name): name for name in self.slots + (self.declared or [])}
        set_by_test = {key: text for key, text in self.query.items() if not _SLOT.fullmatch(text)}
        set_by_test |= self.endpoint.query | self.fixed
        fixed = {_stem(name): value for name, value in set_by_test.items()}
        permitted = {}
        for name, value in given.items():
            if name in set_by_test and str(value) == str(set_by_test[name]):
                continue
            if _stem(name) in fixed and (name in self.fixed or name not in self.slots):
                raise ToolError(f"The test has fixed {name!r}; leave it out.")
            if name.lower() == "_method":  # Many frameworks would let it turn a GET or POST into a DELETE.
                raise ToolError(f"The method of {self.full_name} cannot be changed.")
            if self.declared is not None and fold_name(name) not in known:
                raise ToolError(f"There is no parameter {name!r} in {self}.{suggest(name, known.values())}")
            permitted[known.get(fold_name(name), name)] = value
        return permitted


def _stem(name: str) -> str:
    """Servers read `tenant_id`, `TenantId`, `tenant.id` and `tenant_id[]` as one parameter."""
    return re.sub(r"[\W_]", "", name.partition("[")[0]).lower()


def _path_part(name: str, value: Any) -> str:
    # Quoting is not enough: many servers decode %2F before they choose a route.
    text = str(value)
    if isinstance(value, dict | list) or not text.strip(".") or re.search(r"[/\\]|^\.\.;", text):
        raise ToolError(f"{name!r} is one part of a path, so it cannot be {value!r}.")
    return quote(text, safe="")


def read_actions(connections: Mapping[str, Mapping[str, Any]], fixed: dict[str, Any]) -> list[ApiAction]:
    if not isinstance(connections, Mapping) or not connections:
        raise PageAIError('connections must look like {"shop": {"base_url": ..., "actions": {...}}}.')
    actions = []
    for connection, given in connections.items():
        label = f"the connection {connection!r}"
        options = _options(label, given, ("base_url", "url", "headers", "actions"))
        definitions = options.get("actions")
        if not isinstance(definitions, Mapping) or not definitions:
            raise PageAIError(f'In {label}, actions must look like {{"getOrder": "GET /orders/{{id}}"}}.')
        endpoint = Endpoint(
            f"API {connection!r}",
            options.get("base_url") or options.get("url", ""),
            options.get("headers") or {},
            max_bytes=MAX_RESPONSE_BYTES,
            hidden=[str(value) for name, value in fixed.items() if names_a_credential(name)],
        )
        actions += [_read_action(connection, name, each, endpoint, fixed) for name, each in definitions.items()]
    return actions


def _read_action(connection: str, name: str, given: Any, endpoint: Endpoint, fixed: dict[str, Any]) -> ApiAction:
    label = f"the action {connection}.{name}"
    if isinstance(given, str | tuple | list):
        words = given.split(maxsplit=1) if isinstance(given, str) else given
        given = dict(zip(("path", "method"), reversed(words), strict=False)) if len(words) <= 2 else {}
    options = _options(label, given, ("method", "path", "params", "description"))
    method = str(options.get("method", "GET")).upper()
    path, _, query = str(options.get("path", "")).partition("?")
    if method not in (*_READING, *_WITH_BODY, "DELETE") or "path" not in options or "://" in path:
        raise PageAIError(f'Give {label} as a method and a path under the base URL, such as "GET /orders/{{id}}".')
    params = options.get("params")
    declared = None if params is None else listed(params) if params else []
    in_query = dict(parse_qsl(query, keep_blank_values=True))
    return ApiAction(
        connection, name, endpoint, method, path, in_query, fixed, declared, options.get("description", "")
    )


def _options(label: str, given: Any, known: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise PageAIError(f"Give {label} as a mapping with the keys {', '.join(known)}.")
    by_fold = {fold_name(name): name for name in known}
    for key in given:
        if fold_name(key) not in by_fold:
            raise PageAIError(f"{key!r} means nothing in {label}.{suggest(key, known)} It takes: {', '.join(known)}.")
    return {by_fold[fold_name(key)]: value for key, value in given.items()}
