"""A tool that runs named commands, with no shell in between."""

import contextlib
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import IO, Annotated

from ...errors import PageAIError, ToolError
from ..base import Tool, Toolkit, suggest
from ..schema import ONE_OR_MANY
from .shared import Names, listed, seconds_of, shorten

MAX_OUTPUT_BYTES = 10_000_000

Word = str | os.PathLike[str]
Command = Word | Sequence[Word]


@dataclass(frozen=True)
class CommandResult:
    command: str
    exit_code: int
    stdout: str
    stderr: str

    def __str__(self) -> str:
        streams = {"stdout": self.stdout.rstrip(), "stderr": self.stderr.rstrip()}
        shown = (f"\n{name}: {shorten(text, 4000)}" for name, text in streams.items() if text)
        return f"{self.command} exited with {self.exit_code}.{''.join(shown)}"


class ShellTools(Toolkit):
    """Named commands: programs, or a mapping of names to the words that each command begins with.

    A caller may add arguments, but no option that `options` does not list.
    """

    def __init__(
        self,
        commands: Word | Iterable[Command] | Mapping[str, Command],
        timeout: float | timedelta = 30_000,
        *,
        options: Names | None = None,
        cwd: Word | None = None,
        env: Mapping[str, str] | None = None,
    ) -> None:
        if isinstance(commands, Mapping):
            self._commands = {name: _words(command) for name, command in commands.items()}
        else:
            several = [commands] if isinstance(commands, str | os.PathLike) else commands
            self._commands = {" ".join(words): words for words in map(_words, several)}
        if not self._commands:
            raise PageAIError("ShellTools needs at least one command.")
        self._seconds = seconds_of(timeout)
        self._options = [] if options is None else listed(options)
        self._cwd, self._env = cwd, dict(env or {})
        description = (
            f"Run one of these commands: {', '.join(self._commands)}. There is no shell:"
            f" args are passed as they are. Options allowed: {', '.join(self._options) or 'none'}."
        )
        super().__init__([Tool(self._run, name="runCommand", description=description, origin="ShellTools", ours=True)])

    def _run(
        self, command: str, args: Annotated[list[str] | None, ONE_OR_MANY] = None, expect_exit_code: int = 0
    ) -> CommandResult:
        """Run a named command, with no shell: args are passed as they are."""
        if command not in self._commands:
            raise ToolError(
                f"{command!r} is not an allowed command.{suggest(command, self._commands)}"
                f" Allowed: {', '.join(self._commands)}. Arguments go in args."
            )
        words, args = self._commands[command], args or []
        self._check(words, args)
        with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
            exit_code = self._execute(command, [*words, *args], stdout, stderr)
            result = CommandResult(command, exit_code, _text_of(stdout), _text_of(stderr))
        if exit_code != expect_exit_code:
            raise ToolError(f"Expected exit code {expect_exit_code} (expectExitCode), but {result}")
        return result

    def _check(self, words: list[str], args: list[str]) -> None:
        if args and sys.platform == "win32" and words[0].lower().endswith((".bat", ".cmd")):
            raise ToolError("Windows runs a batch file through its shell, so it cannot be given arguments.")
        for argument in args:
            if "\0" in argument:
                raise ToolError("An argument cannot hold a NUL character.")
            # An option can make a program do anything, as `find -exec` does. After `--` there are none.
            if argument.startswith("-") and words[-1] != "--" and argument not in self._options:
                raise ToolError(
                    f"{argument!r} looks like an option, and the test does not allow it."
                    " It can, in the command itself or with ShellTools(options=...)."
                )

    def _execute(self, command: str, argv: list[str], stdout: IO[bytes], stderr: IO[bytes]) -> int:
        """Output goes to files, because a pipe stays open for as long as any descendant lives."""
        inherited = {name: value for name, value in os.environ.items() if name != "OPENAI_API_KEY"}
        try:
            process = subprocess.Popen(
                argv,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                cwd=self._cwd,
                env=inherited | self._env,
                start_new_session=True,
            )
        except OSError as error:
            raise ToolError(f"{command} could not be started: {error}") from None
        deadline = time.monotonic() + self._seconds
        try:
            while True:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(0.02)
                if sum(os.fstat(file.fileno()).st_size for file in (stdout, stderr)) > MAX_OUTPUT_BYTES:
                    raise ToolError(f"{command} printed more than the limit of {MAX_OUTPUT_BYTES:,} bytes.")
                if process.returncode is not None:
                    return process.returncode
                if time.monotonic() > deadline:
                    raise ToolError(f"{command} was stopped at its timeout of {self._seconds:g} seconds.")
        finally:
            if process.returncode is None:
                _stop_with_descendants(process)


def _words(command: Command) -> list[str]:
    if isinstance(command, str) and not shutil.which(command):
        try:
            words = shlex.split(command)
        except ValueError as error:
            raise PageAIError(f"The command {command!r} cannot be split into words: {error}.") from None
        if operators := {"|", "||", "&&", ";", "&", "<", ">", ">>", "2>&1"}.intersection(words):
            raise PageAIError(f"There is no shell, so {min(operators)} would not work in {command!r}.")
    else:
        words = [str(word) for word in ([command] if isinstance(command, str | os.PathLike) else command)]
    if not words:
        raise PageAIError("A command of ShellTools is empty.")
    return words


def _stop_with_descendants(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _text_of(output: IO[bytes]) -> str:
    output.seek(0)
    return output.read(MAX_OUTPUT_BYTES).decode(errors="replace").replace("\r\n", "\n")
