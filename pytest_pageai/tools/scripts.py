"""Tools that run JavaScript, in the page or in a sandbox."""

import json
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any

from playwright.sync_api import Error, TimeoutError

from ..errors import ToolError
from ..text.redaction import redact
from ..text.templates import MOST_NESTING, names_in
from . import sandbox
from .base import builtin
from .context import ToolContext
from .results import learn_passwords, safe_text

_MOST_CHARACTERS = 5_000_000  # of a result, as JSON
_SANDBOX_SECONDS = 5.0
_SANDBOX_START_SECONDS = 2.0


@cache
def _runner() -> str:
    return (Path(__file__).with_name("js") / "run-code.js").read_text(encoding="utf-8")


@builtin("action", "runInlineJavaScriptCode")
def run_inline_javascript_code(context: ToolContext, code: str) -> Any:
    """Run JavaScript in the page. Gives the value of its last expression as JSON data."""
    _refuse_secrets(context)
    learn_passwords(context)
    page = context.page
    # Unlike `evaluate`, this wait has a timeout. It would run the code again in a new document, but not with a
    # handle from the old one among its arguments.
    this_document = page.evaluate_handle("({})")
    try:
        reply = page.wait_for_function(
            f"([code]) => ({_runner()})(code)", arg=[code, this_document], timeout=context.timeout
        ).json_value()
    except TimeoutError:
        raise ToolError(f"The script did not end within {context.timeout / 1000:g} seconds.") from None
    except Error as error:
        if "context" not in error.message or page.is_closed():
            raise
        return None  # it left the page before its value was known
    return _value_of(reply)


@builtin("read", "runSandboxedJavaScriptCode")
def run_sandboxed_javascript_code(context: ToolContext, code: str) -> Any:
    """Compute with JavaScript that has no page, network or files. Gives its last expression as JSON data."""
    _refuse_secrets(context)
    seconds = min(context.timeout / 1000, _SANDBOX_SECONDS)
    too_slow = ToolError(f"The script did not end within the sandbox's time limit of {seconds:g} seconds.")
    try:
        done = subprocess.run(
            [sys.executable, "-P", sandbox.__file__, str(seconds)],
            input=f"({_runner()})({json.dumps(code)})".encode(),
            capture_output=True,
            timeout=seconds + _SANDBOX_START_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise too_slow from None
    reply = done.stdout.decode()
    if done.returncode:
        raise ToolError(f"The sandbox ended with status {done.returncode}. {done.stderr.decode()[-300:]}".strip())
    if reply.startswith("!InternalError: interrupted"):
        raise too_slow
    # With no memory left for an error, QuickJS throws null.
    if (
        reply.startswith(("!InternalError: out of memory", "!InternalError: string too long"))
        or reply.strip() == "!null"
    ):
        raise ToolError(f"The script needs more than the sandbox's memory limit of {sandbox.MOST_MEGABYTES} MB.")
    return _value_of(reply)


def _refuse_secrets(context: ToolContext) -> None:
    """A script could give a secret back in a form that no redaction knows, or send it anywhere."""
    for name in [] if context.direct else names_in(context.step.params["code"]):
        if name.partition("@")[0] in context.scope.secrets:
            raise ToolError(f"The secret {{{name}}} may not go into a script.")


def _value_of(reply: str) -> Any:
    if not reply.startswith("="):
        raise ToolError(f"The script failed: {safe_text(reply[1:].strip())}")
    if len(reply) > _MOST_CHARACTERS:
        raise ToolError(f"The script's value has more than {_MOST_CHARACTERS:,} characters as JSON.")
    try:
        return _redacted(json.loads(reply[1:]), MOST_NESTING)
    except RecursionError:
        raise ToolError(f"The script's value is nested more than {MOST_NESTING} levels deep.") from None
    except ValueError:
        raise ToolError("The script's value is not JSON data. Has JSON.stringify been replaced?") from None


def _redacted(data: Any, levels: int) -> Any:
    if levels < 0:
        raise RecursionError
    if isinstance(data, dict):
        return {redact(key): _redacted(value, levels - 1) for key, value in data.items()}
    if isinstance(data, list):
        return [_redacted(each, levels - 1) for each in data]
    return redact(data) if isinstance(data, str) else data
