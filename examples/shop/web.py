"""The little that the shop needs of a web framework."""

import json
import re
from dataclasses import dataclass, field
from http.cookies import SimpleCookie
from urllib.parse import parse_qsl

ROUTES = []


def route(method, pattern, *, private=False):
    def register(handler):
        ROUTES.append((method, re.compile(pattern), private, handler))
        return handler

    return register


class Request:
    def __init__(self, environ):
        self.method, self.path = environ["REQUEST_METHOD"], environ["PATH_INFO"]
        self.cookies = {name: each.value for name, each in SimpleCookie(environ.get("HTTP_COOKIE", "")).items()}
        body = environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0)).decode()
        self.fields = dict(parse_qsl(environ["QUERY_STRING"]) + parse_qsl(body))
        self.store = self.visit = None  # set by the app

    def __getitem__(self, name):
        return self.fields.get(name, "")


@dataclass
class Response:
    body: str = ""
    status: int = 200
    content_type: str = "text/html"
    headers: list = field(default_factory=list)


def redirect(path):
    return Response(status=303, headers=[("Location", path)])


def as_json(status=200, **data):
    return Response(json.dumps(data), status, "application/json")
