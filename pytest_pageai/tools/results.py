"""What the tools that report on a page have in common: results are bounded, printable and hold no secret."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any, TypeVar

from pydantic import Field

from ..browser.element import Element
from ..browser.engine import Surface
from ..text.redaction import UNNAMED, redact
from .context import ToolContext
from .reading import wait_for_rest
from .toolkits.credentials import MASK, names_a_credential

Item = TypeVar("Item")
Limit = Annotated[int, Field(ge=1)]

_PARAMETER = re.compile(r"(?<=[?&#;])([^=&#?;]{1,100})=[^&#]+")
_USER_INFO = re.compile(r"(?<=://)[^/?#]*@")


class Listing(list[Item]):
    """A list that prints one item to a line. `left_out` counts the items beyond the limit."""

    left_out = 0

    def __str__(self) -> str:
        lines = [*map(str, self), *([f"… and {self.left_out:,} more"] if self.left_out else ())]
        return "\n".join(lines) or "(none)"


def listing(found: Sequence[Any], limit: int, make: Callable[[Any], Item], *, latest: bool = False) -> Listing[Item]:
    items = Listing(map(make, found[-limit:] if latest else found[:limit]))
    items.left_out = len(found) - len(items)
    return items


def safe_text(text: str, limit: int = 2000) -> str:
    """Redacted before it is cut, so that no half of a secret is left."""
    margin = limit + 4000
    masked = redact(text[:margin])
    more = max(0, len(masked) - limit) + max(0, len(text) - margin)
    return f"{masked[:limit]}… ({more:,} more characters)" if more else masked


def safe_url(url: str) -> str:
    """A URL without its user, its secrets and the parameters that are named like credentials."""
    masked = _PARAMETER.sub(lambda pair: f"{pair[1]}={MASK}" if names_a_credential(pair[1]) else pair[0], url)
    return safe_text(_USER_INFO.sub("", masked, count=1))


def learn_passwords(context: ToolContext) -> None:
    """What stands in a password field is secret, whoever typed it and wherever the page repeats it."""
    for _, passwords in context.session.ask_frames(context.page, "passwords"):
        for password in passwords:
            redact.add(UNNAMED, password, context.page.url)


def prepare_audit(context: ToolContext) -> None:
    """An audit of a page that is still being drawn would find nothing. A flow has waited already."""
    if context.direct:
        wait_for_rest(context)
    learn_passwords(context)


def surface_of(context: ToolContext, element: Element | None) -> Surface:
    return element.locator if element else context.page


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_lines(items: Sequence[object], most: int, indent: str = "  ") -> Iterable[str]:
    yield from (f"{indent}{each}" for each in items[:most])
    if len(items) > most:
        yield f"{indent}… and {len(items) - most:,} more"
