"""`pageai mcp`: what `pageai drive` does, as an MCP server on standard input and output."""

import argparse
from importlib.util import find_spec

from ..errors import PageAIError


def main(arguments: list[str]) -> int:
    description = "Let a coding agent record tests. The agent starts this command as an MCP server."
    argparse.ArgumentParser(prog="pageai mcp", description=description).parse_args(arguments)
    if find_spec("mcp") is None:
        raise PageAIError("The MCP SDK is not installed.", fix="install pytest-pageai with its `mcp` extra")

    from .driving.mcp_server import build_server

    build_server().run()
    return 0
