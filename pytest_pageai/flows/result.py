"""What `page.ai` returns."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from ..planners.base import Usage
from .log import StepLog

if TYPE_CHECKING:
    from ..page import AIPage

T = TypeVar("T")
Source = Literal["model", "replay", "repaired"]


@dataclass(frozen=True)
class FlowResult(Generic[T]):
    source: Source
    steps: list[StepLog]
    memory: dict[str, Any] = field(repr=False)
    data: T
    summary: str
    page: "AIPage"  # the tab that the flow ended on
    usage: Usage
