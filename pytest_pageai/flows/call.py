"""One call of `page.ai` or its kin, as the test made it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from playwright.sync_api import Locator

from ..errors import PageAIError
from ..recordings.keys import Site
from ..tools.catalog import GivenTool

MOST_INSTRUCTION = 20_000  # characters


@dataclass
class Call:
    kind: Literal["ai", "expect", "extract", "locate", "analyze"]
    instruction: str = field(repr=False)
    site: Site
    values: Mapping[str, Any] | None = field(default=None, repr=False)
    secrets: Mapping[str, str] | None = field(default=None, repr=False)
    allowed_tools: Iterable[str | GivenTool] | None = None
    tools: Iterable[GivenTool] = ()
    schema: Any = None
    name: str | None = None
    max_steps: int = 50
    cache: bool = True
    fresh_emails: bool | None = None
    timeout: float | None = None
    within: Locator | str | None = None

    def validate(self) -> None:
        if not isinstance(self.instruction, str) or not self.instruction.strip():
            raise PageAIError(f"The instruction must be some text, not {self.instruction!r}.")
        if len(self.instruction) > MOST_INSTRUCTION:
            raise PageAIError(
                f"The instruction has more than {MOST_INSTRUCTION:,} characters. Put long text in values=."
            )
        for label, given in (("values", self.values), ("secrets", self.secrets)):
            if given is not None and not (isinstance(given, Mapping) and all(isinstance(key, str) for key in given)):
                raise PageAIError(f"{label}= takes a dict whose keys are strings.")
        for name, secret in (self.secrets or {}).items():
            if not isinstance(secret, str):
                raise PageAIError(f"The secret {name!r} must be a string, not {type(secret).__name__}.")
            if name in (self.values or {}):
                raise PageAIError(f"{name!r} is in both values= and secrets=.")
        if not isinstance(self.max_steps, int) or self.max_steps < 1:
            raise PageAIError(f"max_steps must be 1 or more, not {self.max_steps!r}.")
        if self.timeout is not None and not (isinstance(self.timeout, int | float) and self.timeout > 0):
            raise PageAIError(f"timeout must be a number of milliseconds above 0, not {self.timeout!r}.")
        if not isinstance(self.within, Locator | str | None):
            raise PageAIError("within= takes a Locator or a selector.")
        if self.name is not None and not (isinstance(self.name, str) and self.name and self.cache):
            raise PageAIError("name= takes a string, and needs a call that is recorded.")
