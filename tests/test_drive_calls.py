"""The syntax of `pageai drive do`."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_pageai.commands.driving.calls import MAX_CHARACTERS, read_calls
from pytest_pageai.errors import PageAIError
from pytest_pageai.planners.base import ToolSpec

TEXT = {"type": "string"}


def spec(name, required, **properties):
    return ToolSpec(name, "", {"properties": properties, "required": required.split()})


TOOLS = [
    spec("click", "selector", selector=TEXT, button=TEXT, optional={"type": "boolean"}),
    spec("inputText", "selector text", selector=TEXT, text=TEXT),
    spec("choose", "optionValues", optionValues={"type": "array", "items": TEXT}),
    spec("wait", "seconds", seconds={"type": "number"}),
    spec("dialog", "text", text={"anyOf": [TEXT, {"type": "null"}]}),
    spec("finish", "", summary=TEXT),
]
CLICK = ("click", {"selector": "e1"})


def typed(text):
    return [("inputText", {"selector": "e3", "text": text})]


@pytest.mark.parametrize(
    ("texts", "calls"),
    [
        (["click e1", "finish"], [CLICK, ("finish", {})]),
        (["finish", "click e1"], [("finish", {}), CLICK]),
        (["\ufeffclick e1 \r\n\r\nfinish\r\n"], [CLICK, ("finish", {})]),
        (["click", "e1"], [CLICK]),
        (['click {\n"selector": "e1"\n}'], [CLICK]),
        (["click", '{"selector": "e1"}'], [CLICK]),
        (
            ['[{"name": "click", "arguments": {"selector": "e1"}}, {"name": "finish"}]'],
            [CLICK, ("finish", {})],
        ),
        (["click optional=true e1"], [("click", {"selector": "e1", "optional": True})]),
        (["click [name=go]"], [("click", {"selector": "[name=go]"})]),
        (["inputText", "e3", "Ada Lovelace"], typed("Ada Lovelace")),
        (["input_text e3 O'Brien"], typed("O'Brien")),
        (["inputText text='say \"hi\"' e3"], typed('say "hi"')),
        (['inputText e3 "a=b\\nc"'], typed("a=b\nc")),
        (["inputText e3 1.50"], typed("1.50")),
        (["inputText e3 null"], typed("null")),
        (["inputText e3 {email}"], typed("{email}")),
        (['inputText e3 ""'], typed("")),
        (["choose option_values=2024"], [("choose", {"optionValues": ["2024"]})]),
        (['choose ["a b", "c"]'], [("choose", {"optionValues": ["a b", "c"]})]),
        (["wait 0.5"], [("wait", {"seconds": 0.5})]),
        (["dialog null", 'dialog "null"'], [("dialog", {"text": None}), ("dialog", {"text": "null"})]),
        (['finish "All done"'], [("finish", {"summary": "All done"})]),
    ],
)
def test_calls_are_read(texts, calls):
    assert read_calls(texts, TOOLS) == calls


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "No tool call"),
        ("clik e1", "Did you mean"),
        ("click", "click needs selector"),
        ("click e1 click e2", "no place for 'click'"),
        ("inputText e3 Ada Lovelace", "no place for 'Lovelace'"),
        ("inputText e3 txt=Ada", "no parameter txt"),
        ("inputText e3 text=a text=b", "given text twice"),
        ('inputText e3 "Ada', "Unterminated string"),
        ("inputText e3 'Ada", "not closed"),
        ("inputText 'e3'Ada", "space is missing"),
        ('click {"selector": e1}', "Cannot read"),
        ('{"name": "click", "selector": "e1"}', "looks like"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        pytest.param("x" * (MAX_CHARACTERS + 1), "longer than", id="long"),
    ],
)
def test_a_mistake_is_explained(text, message):
    with pytest.raises(PageAIError, match=re.escape(message)):
        read_calls([text], TOOLS)


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_any_quoted_text_arrives_unchanged(text):
    assert read_calls([f"inputText e3 {json.dumps(text, ensure_ascii=False)}"], TOOLS) == typed(text)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(["click ", "choose ", "finish", "text=", *"\"'{}[]\n =1e"])).map("".join))
def test_any_input_gives_calls_or_a_clear_error(text):
    try:
        calls = read_calls([text], TOOLS)
    except PageAIError as error:
        assert error.message
    else:
        assert all(isinstance(arguments, dict) for _, arguments in calls)
