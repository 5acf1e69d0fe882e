"""How parameters are described to a model."""

from typing import Annotated, Any

from playwright.sync_api import Locator
from pydantic import BeforeValidator, WithJsonSchema

from ..browser.element import Element, Selection

ELEMENT_TYPES = (Element, Selection, Locator)

# For a Literal of upper-case or lower-case words: accept them in any case.
UPPER = BeforeValidator(lambda word: word.upper() if isinstance(word, str) else word)
LOWER = BeforeValidator(lambda word: word.lower() if isinstance(word, str) else word)
# For a list: accept one item on its own.
ONE_OR_MANY = BeforeValidator(lambda given: given if isinstance(given, list | tuple | set) else [given])


def selector_annotation() -> Any:
    """A selector has several forms, which are checked when it is resolved. A model needs only one."""
    return Annotated[Any, WithJsonSchema({"type": "string"})]


def compact_schema(schema: dict[str, Any]) -> dict[str, Any]:
    """Drop what costs tokens on every request and tells a model nothing."""
    compact = {key: value for key, value in schema.items() if key != "title"}
    if "default" in compact and compact["default"] is None:
        del compact["default"]
        choices = [choice for choice in compact.get("anyOf", ()) if choice != {"type": "null"}]
        if len(choices) == 1:
            del compact["anyOf"]
            return compact_schema(choices[0] | compact)
    for key in ("properties", "$defs"):
        if key in compact:
            compact[key] = {name: compact_schema(each) for name, each in compact[key].items()}
    if isinstance(compact.get("items"), dict):
        compact["items"] = compact_schema(compact["items"])
    return compact
