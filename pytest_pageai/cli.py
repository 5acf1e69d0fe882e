"""The `pageai` command."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module

from .errors import PageAIError

# Each is a module in `commands` with `main(arguments: list[str]) -> int`, imported only when it runs.
COMMANDS = {
    "drive": "run tests with you, or a coding agent, as the planner",
    "mcp": "offer `drive` over the Model Context Protocol",
    "tools": "list every tool",
    "show": "print recordings as numbered steps in words",
    "check": "validate recordings, with no browser",
    "export": "turn recorded calls into plain Playwright code",
    "doctor": "try the browser and the model's endpoint",
}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="pageai",
        description="\n".join(f"  {name:<8} {purpose}" for name, purpose in COMMANDS.items()),
        epilog="Run `pageai COMMAND --help` for more.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND")
    command = parser.parse_args(arguments[:1] or ["--help"]).command
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a page's text need not fit the terminal's encoding
    try:
        status: int = import_module(f".commands.{command}", __package__).main(arguments[1:])
    except PageAIError as error:
        print(f"pageai {command}: {error}", file=sys.stderr)
        return 1
    return status
