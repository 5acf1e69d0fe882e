"""Which planner records, given the settings and the environment of this moment."""

import os

from ..settings import Settings
from .base import Planner

# Set by `pageai drive` for the pytest that it starts: where its planner is listening.
DRIVE_ADDRESS = "PAGEAI_DRIVE_ADDRESS"

WAYS_TO_GET_A_MODEL = (
    "set OPENAI_API_KEY to use a hosted model",
    "set OPENAI_BASE_URL to use a local model, with no key",
    "run `pageai drive <pytest arguments>` to pick the steps yourself, or let a coding agent pick them",
    "add `pageai mcp` to a coding agent as an MCP server",
    "run pytest with --headed --pageai-demonstrate to do the steps of a page.ai call yourself, in the browser",
)


def choose_planner(settings: Settings) -> Planner | None:
    """Return the planner to record with, or None where the user has set up none."""
    if address := os.environ.get(DRIVE_ADDRESS):
        from .drive import DrivePlanner

        return DrivePlanner(address)

    from .openai_endpoint import read_endpoint

    endpoint = read_endpoint(settings)
    if endpoint is None:
        return None

    from .openai_planner import OpenAIPlanner

    return OpenAIPlanner(endpoint)


def choose_planner_for_steps(settings: Settings) -> Planner:
    """The planner for a new `page.ai` call that wants no data. Such a call can be recorded with no model."""
    if settings.demonstrate:
        from .person import PersonPlanner

        return PersonPlanner()

    from .reader import ReaderPlanner

    return choose_planner(settings) or ReaderPlanner()
