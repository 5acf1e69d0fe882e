"""Starts a drive, and sends it commands."""

import base64
import errno
import hashlib
import json
import os
import socket
import stat
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ...errors import PageAIError
from ...planners.drive import exchange

IDLE_SECONDS = 1800.0


@dataclass(frozen=True)
class Screen:
    """What comes next: a request for `calls`, a `question`, more waiting, or pytest's output and status."""

    state: Literal["calls", "question", "running", "ended"]
    text: str
    image: bytes | None = None
    status: int = 0


class Drive:
    """The drive of one name in one folder. Each command waits for the next screen, or `patience` seconds."""

    def __init__(self, folder: Path, name: str = "", patience: float | None = None) -> None:
        self._folder = folder.resolve()
        self._title = f"{f'named {name!r} ' if name else ''}in {self._folder}"
        self._patience = patience
        digest = hashlib.sha256(os.fsencode(f"{self._folder}\0{name}")).hexdigest()
        self._address = _private_folder() / f"{digest[:16]}.sock"
        self.image_path = self._address.with_suffix(".png")

    def start(
        self, arguments: Sequence[str], idle: float = IDLE_SECONDS, folder: Path = Path(), tied: bool = False
    ) -> Screen:
        """Start pytest. It is stopped after `idle` seconds without a command, or if `tied`, when we exit."""
        folder = self._folder / folder
        if not folder.is_dir():
            raise PageAIError(f"{folder} is not a folder.")
        with self._listen() as listener:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.supervisor"],
                cwd=folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[listener.fileno()],
                start_new_session=True,
            )
            owner = os.getpid() if tied else None
            orders = {"listener": listener.fileno(), "idle": idle, "owner": owner, "arguments": [*arguments]}
        # The thread stays to collect the process, so that a long-lived caller gathers no zombies.
        threading.Thread(target=process.communicate, args=(json.dumps(orders).encode(),), daemon=True).start()
        return self._send("look")

    def show(self) -> Screen:
        return self._send("look", whole=True)

    def do(self, calls: Sequence[str]) -> Screen:
        return self._send("reply", calls=[*calls], text="")

    def answer(self, text: str) -> Screen:
        return self._send("reply", calls=None, text=text)

    def stop(self) -> Screen:
        return self._send("stop")

    def _listen(self) -> socket.socket:
        with _files_lock(self._address):
            for address in self._address.parent.glob("*.sock"):
                _remove_if_dead(address)
            if self._address.exists():
                raise PageAIError(
                    f"A drive {self._title} is already running.",
                    next="`show` it, or `stop` it and start again",
                )
            listener = socket.socket(socket.AF_UNIX)
            try:
                listener.bind(str(self._address))
            except OSError as error:
                listener.close()
                raise PageAIError(f"Cannot listen at {self._address}: {error}", fix="set TMPDIR") from None
            listener.listen()
            return listener

    def _send(self, command: str, whole: bool = False, **details: Any) -> Screen:
        message = {"do": command, "whole": whole, "patience": self._patience, **details}
        answer = exchange(str(self._address), message)
        if answer is None:
            raise PageAIError(f"No drive {self._title} is running. It ended, was left idle, or never began.")
        if answer["state"] == "refused":
            raise PageAIError(f"{answer['text']}\nNothing was run.")
        if answer["state"] == "ended":
            exchange(str(self._address), {"do": "leave"})  # Returns once the name is free again.
        image = base64.b64decode(answer["image"]) if answer.get("image") else None
        return Screen(answer["state"], answer["text"], image, answer.get("status", 0))


def remove_files(address: Path) -> None:
    address.with_suffix(".png").unlink(missing_ok=True)
    address.unlink(missing_ok=True)


def remove_files_if_dead(address: Path) -> None:
    with _files_lock(address):
        _remove_if_dead(address)


def _remove_if_dead(address: Path) -> None:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        if probe.connect_ex(str(address)) == errno.ECONNREFUSED:
            remove_files(address)


def _files_lock(address: Path) -> AbstractContextManager[object]:
    """Between `bind` and `listen`, a new drive looks like a dead one."""
    from filelock import FileLock  # Most commands never need it.

    return FileLock(address.with_name("lock"))


def _private_folder() -> Path:
    """Whoever can reach a drive's socket can drive its browser, so only this user may enter the folder."""
    if os.name != "posix":
        raise PageAIError("Driving needs Linux or macOS. On Windows, use WSL.")
    folder = Path(tempfile.gettempdir()) / f"pageai-{os.getuid()}"
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise PageAIError(f"{folder} is not a folder that only you can open.", fix="remove it, or set TMPDIR")
    return folder
