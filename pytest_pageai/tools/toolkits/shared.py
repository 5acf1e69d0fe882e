"""What several toolkits need: their options' forms, waiting, and lists of findings."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import timedelta
from typing import Annotated, TypeVar

from pydantic import Field

from ...errors import CheckFailed, PageAIError
from ..base import fold_name, suggest
from ..context import ToolContext

Names = str | Iterable[str]
Item = TypeVar("Item")
ExpectedCount = Annotated[int | None, Field(ge=0)]

POLL_MILLISECONDS = 50


def listed(given: Names) -> list[str]:
    """One name or several, as a list."""
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not names or not all(isinstance(name, str) and name for name in names):
        raise PageAIError(f"Expected a name or a list of names, not {given!r}.")
    return names


def choose(given: Names | None, *, option: str, reading: Sequence[str], writing: Sequence[str]) -> list[str]:
    """The tools that an option names. Without the option, those that only read."""
    known = [*reading, *writing]
    meanings: dict[str, Sequence[str]] = {"read": reading, "write": writing, "all": known, "*": known}
    meanings |= {fold_name(name): [name] for name in known}
    chosen: set[str] = set()
    for name in listed("read" if given is None else given):
        if fold_name(name) not in meanings:
            raise PageAIError(
                f"{option} cannot be {name!r}.{suggest(name, known)}"
                f" Choose from: {', '.join(known)}; or read, write, all."
            )
        chosen.update(meanings[fold_name(name)])
    return [name for name in known if name in chosen]


def seconds_of(timeout: float | timedelta) -> float:
    """A timeout is in milliseconds, like Playwright's. Under 100 it can only have been meant as seconds."""
    if isinstance(timeout, timedelta):
        seconds = timeout.total_seconds()
    elif isinstance(timeout, int | float):
        seconds = timeout if timeout < 100 else timeout / 1000
    else:
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise PageAIError(f"timeout must be a number of milliseconds above 0, not {timeout!r}.")
    return seconds


def attempts(context: ToolContext, seconds: float) -> Iterator[None]:
    """Yield at once, and then again and again until the time is up."""
    deadline = time.monotonic() + seconds
    yield
    while time.monotonic() < deadline:
        # Not time.sleep: the test's `page.route` handlers run only while Playwright waits.
        context.page.wait_for_timeout(POLL_MILLISECONDS)
        yield


def search(context: ToolContext, find: Callable[[], list[Item]], expected: int | None, what: str) -> list[Item]:
    """Find things, waiting for the expected number.

    In a flow nobody looks at the result of a replayed search. So finding nothing fails there, unless that is
    what was expected, or "find the user's row" would pass with no row.
    """
    for _ in attempts(context, context.timeout / 1000):
        found = find()
        if expected is None and not found and not context.direct:
            raise CheckFailed(f"Found no {what}. Pass expectCount=0 if that is right, or a number to wait for.")
        if expected in (None, len(found)):
            return found
    raise CheckFailed(f"Expected {expected} {what}, but found {len(found)}.")


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}… ({len(text) - limit} more characters)"
