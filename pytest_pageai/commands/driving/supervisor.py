"""The background process of a drive. It outlives each short command, and leaves nothing behind."""

import json
import math
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

from ...errors import PageAIError
from ...planners.choose import DRIVE_ADDRESS
from ...planners.drive import receive, send
from .client import remove_files
from .conversation import Conversation, Message
from .runner import TEARDOWN_SECONDS

_TICK_SECONDS = 0.05


class Supervisor:
    def __init__(self, listener: socket.socket, idle_seconds: float, owner: int | None) -> None:
        self._listener = listener
        self._address = Path(listener.getsockname())
        self._idle_seconds = idle_seconds
        self._owner = owner
        self._conversation = Conversation()
        self._last_used = time.monotonic()
        self._stop_asked = False
        self._abandoned = False
        self._collected = threading.Event()
        self._removed = False

    def run(self, arguments: list[str]) -> None:
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, self._abandon)
        threading.Thread(target=self._accept, daemon=True).start()
        try:
            with tempfile.TemporaryFile() as output:
                status = self._run_pytest(arguments, output)
                output.seek(0)
                self._conversation.end(output.read().decode(errors="replace"), status)
            while not self._collected.wait(_TICK_SECONDS) and not self._is_abandoned():
                pass
        finally:
            self._remove_files()

    def _run_pytest(self, arguments: list[str], output: IO[bytes]) -> int:
        # The runner interrupts itself when this pipe closes, which also happens if we are killed.
        lifeline, held = os.pipe()
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.runner", str(lifeline), *arguments],
            env={**os.environ, DRIVE_ADDRESS: str(self._address), "PYTHONIOENCODING": "utf-8:replace"},
            stdout=output,
            stderr=subprocess.STDOUT,
            pass_fds=[lifeline],
            process_group=0,
        )
        os.close(lifeline)
        while process.poll() is None and not self._stop_asked and not self._is_abandoned():
            time.sleep(_TICK_SECONDS)
        cut_short = process.returncode is None
        os.close(held)
        try:
            process.wait(TEARDOWN_SECONDS + 2)
        except subprocess.TimeoutExpired:
            process.kill()
        status = process.wait()
        if cut_short or status < 0:
            with suppress(ProcessLookupError):  # Nothing was left of what pytest started.
                os.killpg(process.pid, signal.SIGTERM)
        return status if status >= 0 else 128 - status

    def _abandon(self, *signal_details: object) -> None:
        self._abandoned = True

    def _is_abandoned(self) -> bool:
        orphaned = self._owner is not None and os.getppid() != self._owner
        self._abandoned |= orphaned or time.monotonic() - self._last_used > self._idle_seconds
        return self._abandoned

    def _accept(self) -> None:
        while True:
            threading.Thread(target=self._serve, args=(self._listener.accept()[0],), daemon=True).start()

    def _serve(self, connection: socket.socket) -> None:
        # A command that was interrupted has hung up; its screen then waits for the next one.
        with connection, suppress(ConnectionError):
            if (message := receive(connection)) is None:
                return
            if message["do"] == "leave":
                self._leave()
            elif message["do"] != "plan":
                self._serve_command(connection, message)
            elif reply := self._conversation.plan(message["request"]):
                send(connection, reply)

    def _serve_command(self, connection: socket.socket, message: Message) -> None:
        self._last_used = time.monotonic()
        if message["do"] == "stop":
            self._conversation.withdraw()
            self._stop_asked = True
        elif message["do"] == "reply":
            try:
                self._conversation.reply(message["calls"], message["text"])
            except PageAIError as error:
                send(connection, {"state": "refused", "text": str(error)})
                return
        self._send_next_screen(connection, message["whole"], message["patience"] or math.inf)

    def _send_next_screen(self, connection: socket.socket, whole: bool, patience: float) -> None:
        deadline = time.monotonic() + patience
        # Held until the screen counts as read, so that a quick reply to it is not refused.
        with self._conversation.changed:
            while not self._conversation.wait_for_news(_TICK_SECONDS) and time.monotonic() < deadline:
                if select.select([connection], [], [], 0)[0]:
                    return  # The command hung up.
                self._last_used = time.monotonic()
            send(connection, self._conversation.screen(whole))
            self._conversation.mark_read()

    def _leave(self) -> None:
        if self._conversation.has_ended:  # Otherwise the message was meant for an earlier drive of this name.
            self._remove_files()
            self._collected.set()

    def _remove_files(self) -> None:
        with self._conversation.changed:
            if not self._removed:  # A new drive may have the name by now.
                remove_files(self._address)
            self._removed = True


if __name__ == "__main__":
    given = json.loads(sys.stdin.read())
    Supervisor(socket.socket(fileno=given["listener"]), given["idle"], given["owner"]).run(given["arguments"])
