"""The planner of `pageai drive`: it hands each request to whoever is at the terminal."""

import base64
import json
import socket
from dataclasses import asdict, replace
from typing import Any

from ..errors import ModelError
from .base import Reply, Request, ToolCall, Usage


class DrivePlanner:
    name = "drive"

    def __init__(self, address: str) -> None:
        self._address = address

    def plan(self, request: Request) -> Reply:
        image = request.image and base64.b64encode(request.image).decode()
        sent = {**asdict(replace(request, brief=None)), "image": image}
        answer = exchange(self._address, {"do": "plan", "request": sent})
        if answer is None:
            raise ModelError("The `pageai drive` that started this run is gone.")
        calls = [ToolCall(**call) for call in answer["calls"]]
        return Reply(calls, answer["text"], Usage(calls=1))


def exchange(address: str, message: dict[str, Any]) -> dict[str, Any] | None:
    """Send a message to the drive at `address` and wait for its answer. None means that it is gone."""
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(address)
            send(connection, message)
            return receive(connection)
        except (FileNotFoundError, ConnectionError):
            return None


def send(connection: socket.socket, message: dict[str, Any]) -> None:
    connection.sendall(json.dumps(message).encode() + b"\n")


def receive(connection: socket.socket) -> dict[str, Any] | None:
    with connection.makefile("rb") as stream:
        line = stream.readline()
    return json.loads(line) if line.endswith(b"\n") else None
