"""The lines of code that take the place of one call."""

import builtins
import keyword
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from .helpers import Helpers, available

_WIDTH = 110


class Writer:
    def __init__(self, helpers: Helpers, taken: set[str], unit: str = "    ") -> None:
        self.lines: list[str] = []
        self.needs: set[str] = set()
        self.notes: list[str] = []  # where the code checks less than the recording
        self.variables: set[str] = set()
        self.page = "page"  # the tab that steps act on
        self.within: str | None = None
        self.timeout: str | None = None
        self._helpers, self._unit, self._depth = helpers, unit, 0
        self._taken = set(taken)
        self._scratch: dict[str, str] = {}

    @property
    def scope(self) -> str:
        return self.within or self.page

    def use(self, helper: str) -> str:
        """The name of a helper or an import, which the file will then have."""
        assert helper in available(), helper
        self.needs.add(helper)
        return self._helpers.name_of(helper)

    def call(self, helper: str, *arguments: str) -> str:
        return f"{self.use(helper)}({', '.join(arguments)})"

    def patient(self, *arguments: str) -> list[str]:
        """Arguments, with the call's own timeout where it has one."""
        return [*arguments, f"timeout={self.timeout}"] if self.timeout else list(arguments)

    def act(self, subject: str, method: str, *arguments: str) -> None:
        self.add(f"{subject}.{method}({', '.join(self.patient(*arguments))})")

    def expect(self, subject: str, assertion: str, *arguments: str) -> None:
        self.act(self.call("expect", subject), assertion, *arguments)

    def variable(self, wish: str) -> str:
        """A name that means nothing else here."""
        stem = re.sub(r"[^a-z0-9]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", wish).lower()).strip("_")
        stem = stem if stem[:1].isalpha() else f"value_{stem}".strip("_")
        name, number = stem, 1
        while name in self._taken or name in available() or keyword.iskeyword(name) or hasattr(builtins, name):
            number += 1
            name = f"{stem}_{number}"
        self._taken.add(name)
        self.variables.add(name)
        return name

    def bind(self, wish: str, expression: str) -> str:
        if expression.isidentifier() and not keyword.iskeyword(expression):
            return expression
        self.add(f"{(name := self.variable(wish))} = {expression}")
        return name

    def scratch(self, wish: str, expression: str) -> str:
        """Like `bind`, for a name that the next step may use for something else."""
        if wish not in self._scratch:
            self._scratch[wish] = self.variable(wish)
        self.add(f"{self._scratch[wish]} = {expression}")
        return self._scratch[wish]

    def add(self, line: str) -> None:
        self.lines.append(self._unit * self._depth + line)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    @contextmanager
    def block(self, header: str) -> Iterator[None]:
        self.add(header)
        self._depth += 1
        yield
        self._depth -= 1

    @contextmanager
    def inside(self, managers: Sequence[str]) -> Iterator[None]:
        """A `with` block, unless there is nothing to wait for."""
        if not managers:
            yield
            return
        header = f"with {', '.join(managers)}:"
        if len(header) > _WIDTH and len(managers) > 1:
            self.add("with (")
            for each in managers:
                self.add(f"{self._unit}{each},")
            header = "):"
        with self.block(header):
            yield
