"""Tools that hand the browser to a person. None is recorded: what the person does is."""

from typing import Annotated, Literal

from .base import builtin
from .context import ToolContext
from .schema import UPPER


@builtin("look")
def set_run_mode(
    context: ToolContext, run_mode: Annotated[Literal["AUTONOMOUS", "INSTRUCT", "DETERMINISTIC"], UPPER]
) -> str | None:
    """Say who drives. INSTRUCT hands the browser to its person, for what you cannot do, until they hand it back."""
    if run_mode == "INSTRUCT":
        return context.person.take_over()
    context.person.allow_planners(run_mode == "AUTONOMOUS")
    return None


@builtin("look")
def pause_for_user_interaction(context: ToolContext) -> str | None:
    """Wait while the person at the browser acts, or types an instruction."""
    return context.person.take_over()


@builtin("look")
def acknowledge_user_instruction(context: ToolContext, instruction: str) -> str:
    """Confirm an instruction from the person at the browser, before you carry it out."""
    return context.person.acknowledge(instruction)
