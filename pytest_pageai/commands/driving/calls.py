"""Reads tool calls as they are typed in a shell: `inputText e3 "Ada Lovelace"`, or as JSON."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ...errors import PageAIError
from ...planners.base import ToolSpec
from ...tools.base import fold_name, suggest

MAX_CHARACTERS = 1_000_000
Call = tuple[str, dict[str, Any]]

_KEY = re.compile(r"([A-Za-z_]\w*)=")
_BARE = re.compile(r"\S*")
_SPACE = re.compile(r"\s*")
_JSON = json.JSONDecoder(strict=False)


@dataclass(frozen=True)
class _Word:
    key: str | None
    text: str
    quoted: bool = False


def read_calls(texts: Sequence[str], tools: Sequence[ToolSpec]) -> list[Call]:
    """Read the arguments of `do`: either each holds whole calls, or together they are the words of one."""
    if sum(map(len, texts)) > MAX_CHARACTERS:
        raise PageAIError(f"The calls are longer than {MAX_CHARACTERS:,} characters.")
    try:
        if _are_words_of_one_call(texts, tools):
            calls = [_call_of_words(_tool(texts[0], tools), [_shell_word(text) for text in texts[1:]])]
        else:
            calls = [call for text in texts for call in _calls_in(text.lstrip("\ufeff").strip(), tools)]
    except RecursionError:
        raise PageAIError("The JSON is nested too deeply.") from None
    if not calls:
        raise PageAIError("No tool call was given.", example="'click e12' 'inputText e3 \"Ada Lovelace\"'")
    return calls


def _are_words_of_one_call(texts: Sequence[str], tools: Sequence[ToolSpec]) -> bool:
    if len(texts) < 2 or not re.fullmatch(r"[\w-]+", texts[0]):
        return False
    next_word = "".join(texts[1].split(maxsplit=1)[:1])
    return bool(_tool(texts[0], tools).parameters.get("required")) or not _match(
        next_word, (tool.name for tool in tools)
    )


def _calls_in(text: str, tools: Sequence[ToolSpec]) -> Iterator[Call]:
    position = 0
    while (position := _past(_SPACE, text, position)) < len(text):
        if text[position] in "[{":
            data, position = _json_at(text, position)
            yield from (_call_of_json(each, tools) for each in (data if isinstance(data, list) else [data]))
        else:
            name = text[position : _past(_BARE, text, position)]
            tool = _tool(name, tools)
            words, position = _words_of_line(text, position + len(name))
            yield _call_of_words(tool, words)


def _call_of_json(data: Any, tools: Sequence[ToolSpec]) -> Call:
    match data:
        case {"name": str(name), "arguments": dict(arguments)} if len(data) == 2:
            return _tool(name, tools).name, arguments
        case {"name": str(name)} if len(data) == 1:
            return _tool(name, tools).name, {}
    raise PageAIError('A call in JSON looks like {"name": "click", "arguments": {"selector": "e12"}}.')


def _words_of_line(text: str, position: int) -> tuple[list[_Word], int]:
    words: list[_Word] = []
    while (start := _past(_SPACE, text, position)) < len(text) and "\n" not in text[position:start]:
        if words and start == position:
            raise PageAIError(f"A space is missing before {text[start : start + 30]!r}.")
        key = _KEY.match(text, start)
        start = key.end() if key else start
        if text.startswith('"', start):
            value, position = _json_at(text, start)
        elif text.startswith("'", start):
            if not (position := text.find("'", start + 1) + 1):
                raise PageAIError(f"A quote is not closed in {text[start : start + 30]!r}.")
            value = text[start + 1 : position - 1]
        elif re.match(r'\{\s*["}]|\[\s*["{\[\]\d]', text[start : start + 80]):
            position = _json_at(text, start)[1]
            value = text[start:position]
        else:
            position = _past(_BARE, text, start)
            value = text[start:position]
        words.append(_Word(key[1] if key else None, value, text.startswith(('"', "'"), start)))
    return words, position


def _shell_word(text: str) -> _Word:
    key = _KEY.match(text)
    return _Word(key[1], text[key.end() :]) if key else _Word(None, text)


def _call_of_words(tool: ToolSpec, words: Sequence[_Word]) -> Call:
    match words:
        case [_Word(None, text, False)] if re.match(r'\{\s*["}]', text):
            return tool.name, _json_at(text, 0)[0]
    schemas, required = tool.parameters.get("properties", {}), tool.parameters.get("required", [])
    usage = " ".join([tool.name, *(name if name in required else f"[{name}=...]" for name in schemas)])
    given: dict[str, _Word] = {}
    for word in words:
        if word.key is not None:
            name = _match(word.key, schemas)
            if name is None or name in given:
                problem = f"has no parameter {word.key}" if name is None else f"was given {name} twice"
                raise PageAIError(f"{tool.name} {problem}. Quote a value that holds `=`.", usage=usage)
            given[name] = word
    # Only the first optional parameter of a tool that requires none can go unnamed. Otherwise the second
    # word of an unquoted text would silently become some other parameter.
    unnamed = [word for word in words if word.key is None]
    free = [name for name in required or list(schemas)[:1] if name not in given]
    if len(unnamed) > len(free):
        extra = unnamed[len(free)].text
        raise PageAIError(f"{tool.name} has no place for {extra!r}. Quote text with spaces.", usage=usage)
    given |= zip(free, unnamed, strict=False)
    if missing := [name for name in required if name not in given]:
        raise PageAIError(f"{tool.name} needs {' and '.join(missing)}.", usage=usage)
    return tool.name, {name: _value(word, schemas[name], name in required) for name, word in given.items()}


def _value(word: _Word, schema: dict[str, Any], required: bool) -> Any:
    """A bare word takes the type of its parameter, so that a postcode stays text."""
    types = {choice.get("type") for choice in schema.get("anyOf", [schema])}
    if not word.quoted and word.text == "null" and ("null" in types or not required):
        return None
    if types - {"null"} == {"array"} and (word.quoted or not word.text.startswith("[")):
        items = next(choice.get("items", {}) for choice in schema.get("anyOf", [schema]))
        return [_value(word, items, required=True)]
    if word.quoted or ("string" in types and not (word.text.startswith("[") and "array" in types)):
        return word.text
    try:
        return _JSON.decode(word.text)
    except ValueError:
        return word.text


def _tool(name: str, tools: Sequence[ToolSpec]) -> ToolSpec:
    by_name = {tool.name: tool for tool in tools}
    if known := _match(name, by_name):
        return by_name[known]
    nearest = suggest(name[:80], by_name)
    raise PageAIError(f"There is no tool {name[:80]!r} here.{nearest}", tools=", ".join(by_name))


def _match(name: str, known: Iterable[str]) -> str | None:
    return next((each for each in known if fold_name(each) == fold_name(name)), None)


def _json_at(text: str, position: int) -> tuple[Any, int]:
    try:
        return _JSON.raw_decode(text, position)
    except ValueError as error:
        raise PageAIError(f"Cannot read {text[position : position + 60]!r}: {error}") from None


def _past(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position
