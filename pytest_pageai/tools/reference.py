"""Tools as a person looks them up: the rows of `pageai tools`, and of the reference in the docs."""

import inspect
import json
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from ..errors import PageAIError
from .base import Tool
from .catalog import DEFAULT, INTERNAL, built_in

_WITH_A_PERSON = "setRunMode"


@dataclass(frozen=True)
class Entry:
    name: str
    origin: str
    default: bool
    offered: str  # when a model gets it, in words
    parameters: list[str]
    description: str
    fault: str = ""  # why it cannot be called


def entries(own: Iterable[Tool] = ()) -> list[Entry]:
    """The default set, our other tools, the toolkits' and then the project's own."""
    ours = sorted(
        (each for each in built_in().values() if each.name not in INTERNAL),
        key=lambda each: (
            DEFAULT.index(each.name) if each.name in DEFAULT else len(DEFAULT) + (each.name != _WITH_A_PERSON)
        ),
    )
    return [
        *(_entry(each, _when_offered(each.name)) for each in ours),
        *_toolkit_entries(),
        *(_entry(each, "when named") for each in own),
    ]


def _when_offered(name: str) -> str:
    return "default" if name in DEFAULT else "default with a person" if name == _WITH_A_PERSON else "when named"


def _toolkit_entries() -> list[Entry]:
    """From toolkits that allow everything and are never called."""
    from .toolkits.connectors import ConnectorsTools
    from .toolkits.files import FilesTools
    from .toolkits.mailbox import MailboxTools
    from .toolkits.shell import ShellTools
    from .toolkits.tables import TablesTools

    nowhere = "http://unused.invalid"
    tools = [
        *FilesTools(".", actions="all"),
        *(TablesTools("sqlite://", method="all", allow_sql=True) if find_spec("sqlalchemy") else ()),
        *ConnectorsTools({"api": {"url": nowhere, "actions": {"get": "GET /"}}}),
        *MailboxTools(nowhere),
        *ShellTools(["true"]),
    ]
    return [_entry(each, "with its toolkit", inspect.getdoc(each.function)) for each in tools]


def _entry(tool: Tool, offered: str, purpose: str | None = None) -> Entry:
    description = " ".join((purpose or tool.description).split())
    try:
        parameters, fault = [_parameter(tool, name) for name in tool.parameters], ""
    except PageAIError as error:
        parameters, fault = [], error.message
    return Entry(tool.name, tool.origin, offered == "default", offered, parameters, description, fault)


def _parameter(tool: Tool, name: str) -> str:
    try:
        schema = tool.schema
    except PageAIError:  # page.run can still call it
        return f"{name}: {inspect.formatannotation(tool.parameters[name].annotation)}"
    own = schema["properties"][name]
    words = "selector" if name in tool.element_parameters else _type_words(own)
    if name in schema.get("required", ()):
        return f"{name}: {words}"
    return f"{name}: {words} = {json.dumps(own['default'])}" if "default" in own else f"{name}?: {words}"


def _type_words(schema: Any) -> str:
    if not isinstance(schema, dict):
        return "any"
    if "enum" in schema:
        return " | ".join(map(str, schema["enum"]))
    if "anyOf" in schema:
        return " | ".join(dict.fromkeys(map(_type_words, schema["anyOf"])))
    if schema.get("type") == "array":
        return f"list[{_type_words(schema.get('items'))}]"
    return str(schema.get("$ref", "").rpartition("/")[2] or schema.get("type", "any"))


def as_text(rows: Iterable[Entry]) -> str:
    lines = []
    for row in rows:
        lines.append(f"{row.name}({', '.join(row.parameters)})  [{row.origin}; {row.offered}]")
        lines += [f"    {text}" for text in (row.description, row.fault) if text]
    return "\n".join(lines)


def as_markdown(rows: Iterable[Entry]) -> str:
    groups: dict[str, list[str]] = {}
    for row in rows:
        ours = "Default set" if row.offered.startswith("default") else "Only when named"
        heading = ours if row.origin == "built in" else row.origin if "toolkit" in row.offered else "This project"
        cells = [f"`{row.name}`", ", ".join(f"`{each}`" for each in row.parameters), row.fault or row.description]
        groups.setdefault(heading, []).append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
    return "\n\n".join(
        "\n".join([f"### {heading}", "", "| Tool | Parameters | What it does |", "|---|---|---|", *lines])
        for heading, lines in groups.items()
    )
