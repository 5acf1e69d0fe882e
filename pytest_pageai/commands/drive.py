"""`pageai drive`: run tests with whoever is at the terminal as the planner."""

import math
import os
import shlex
import sys
from pathlib import Path

from ..errors import PageAIError
from .driving.client import IDLE_SECONDS, Drive, Screen

USAGE = """\
usage: pageai drive [--name NAME] [--idle SECONDS] [--] PYTEST_ARGUMENTS
       pageai drive [--name NAME] do [CALL ...] | answer [TEXT] | show | stop

Runs pytest in the background, with you in the model's place. Each command prints the next request.
When pytest ends, the command prints its output and exits with its status.

  do       run a batch of tool calls: one to an argument, or one to a line of standard input
             pageai drive do 'inputText e3 "Ada Lovelace"' 'click e7 button=right'
             pageai drive do 'click {"selector": "e7"}'
  answer   answer a question, which is a request that offers no tools
  show     print all that a model would be sent now
  stop     interrupt pytest, as Ctrl-C would

  --name   tells apart several drives in one folder (or set PAGEAI_DRIVE_NAME)
  --idle   stop after this long without a command (default 1800)"""

_INTERRUPTED = 130


def main(arguments: list[str]) -> int:
    options = {"--name": os.environ.get("PAGEAI_DRIVE_NAME", ""), "--idle": str(IDLE_SECONDS)}
    words = _take_options(arguments, options)
    command = words[0] if words[:1] in (["do"], ["answer"], ["show"], ["stop"]) else None
    if command:
        words = _take_options(words[1:], options)
    if words[:1] in (["-h"], ["--help"]):
        print(USAGE)
        return 0
    words = words[1:] if words[:1] == ["--"] else words
    drive = Drive(Path.cwd(), options["--name"])
    prefix = shlex.join(["pageai", "drive", *(["--name", options["--name"]] if options["--name"] else [])])
    try:
        screen = _run(drive, command, words, _seconds(options["--idle"]))
    except KeyboardInterrupt:
        print(f"\nThe drive goes on. Use `{prefix} show` or `{prefix} stop`.", file=sys.stderr)
        return _INTERRUPTED
    print(screen.text.rstrip("\n"))
    if screen.image:
        drive.image_path.write_bytes(screen.image)
        print(f"--- image ---\n{drive.image_path}")
    if screen.state == "calls":
        print(f"--- pytest is waiting: {prefix} do 'TOOL VALUE \"a value\" name=value' ['TOOL ...' ...] ---")
    elif screen.state == "question":
        print(f"--- pytest is waiting: {prefix} answer 'TEXT' ---")
    return screen.status


def _run(drive: Drive, command: str | None, words: list[str], idle: float) -> Screen:
    if command is None:
        return drive.start(words, idle)
    if command in ("show", "stop"):
        if words:
            raise PageAIError(f"`{command}` takes no arguments. Put `--` before a test path of that name.")
        return drive.show() if command == "show" else drive.stop()
    if words == ["-"] or not (words or sys.stdin.isatty()):
        words = [sys.stdin.read()]
    return drive.do(words) if command == "do" else drive.answer(" ".join(words).strip())


def _take_options(words: list[str], options: dict[str, str]) -> list[str]:
    """Read our own options from the front. All that follows may be pytest's, so argparse must not see it."""
    words = list(words)
    while words and words[0].partition("=")[0] in options:
        name, equals, value = words.pop(0).partition("=")
        if not (equals or words):
            raise PageAIError(f"{name} needs a value.")
        options[name] = value if equals else words.pop(0)
    return words


def _seconds(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or not 0 < float(text) < math.inf:
        raise PageAIError(f"--idle is {text!r}: expected a number of seconds above 0")
    return float(text)
