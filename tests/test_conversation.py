"""What a model can get wrong, and what it is told."""

from itertools import pairwise

import pytest

from pytest_pageai import ModelError, PageAIError, ToolError

from .support.lab import DONE
from .support.model_server import call, raw_call
from .support.pages import HITS

PAGE = f"<button data-hit=a>A</button><button data-hit=b>B</button><a href=/next>Next</a>{HITS}"
A, B = call("click", selector="text=A"), call("click", selector="text=B")


def act(**options):
    return lambda page: page.ai("Press it", **options)


def hits(lab):
    return [each.body for each in lab.site.writes]


@pytest.fixture(autouse=True)
def pages(site):
    site["/"] = site["/next"] = PAGE


def test_bad_replies_are_corrected_and_only_what_worked_is_recorded(lab):
    lab.record(
        act(),
        "I would click A.",
        [raw_call("click", '{"selector": '), B],
        [call("clik", selector="text=A")],
        [A, call("click", selector="e999"), B],
        call("runInlineJavaScriptCode", code="1"),
        call("click", target="text=B"),
        DONE,
    )
    assert "Reply with tool calls only" in str(lab.model.requests[1])
    expected = [
        "not valid JSON",
        "Not run",
        "Did you mean 'click'",
        "ok",
        "no e999",
        "Not run",
        "not allowed",
        "target",
    ]
    assert [word in result for word, result in zip(expected, lab.told, strict=True)] == [True] * 8
    assert hits(lab) == ["a"]
    assert len(lab.steps) == 1


def test_a_batch_stops_at_a_new_page_and_completion_waits_for_the_outcome(lab):
    lab.record(act(), [call("click", selector="a"), A], [B, DONE], DONE)
    assert (lab.told[1], lab.told[3][:7], hits(lab)) == ("Not run: the page changed.", "Not yet", ["b"])


@pytest.mark.parametrize(
    ("reply", "options", "cause"),
    [
        ("Hmm.", {}, "no progress in 4 turns"),
        (call("click", selector="e999"), {}, "no progress"),
        (call("hoverOverElement", selector="text=A"), {}, "goes in circles"),
        ([A, B, A], {"max_steps": 2}, "max_steps=2"),
    ],
)
def test_a_model_that_gets_nowhere_fails_within_bounds(lab, reply, options, cause):
    lab.model.respond(lambda seen: reply)
    with pytest.raises(ModelError, match=cause):
        lab.record(act(**options))
    assert len(lab.model.requests) <= 6
    assert not lab.files


def test_allowed_tools_holds_when_recording_and_on_replay(lab):
    lab.record(act(allowed_tools=["hover_over_element"]), A, call("hoverOverElement", selector="text=A"), DONE)
    offered = [each["function"]["name"] for each in lab.model.requests[0]["tools"]]
    assert sorted(offered) == ["hoverOverElement", "markObjectiveComplete", "markObjectiveNotCompletable"]
    assert hits(lab) == []
    with pytest.raises(ToolError, match="does not allow"):
        lab.replay(act(allowed_tools=["click"]))
    with pytest.raises(PageAIError, match="Did you mean 'click'"):
        lab.replay(act(allowed_tools=["clik"]))


def test_a_reference_whose_element_now_stands_for_another_row_is_refused(lab):
    lab.site["/"] = f"""<ul><li><b>Bob</b> <button data-hit=row onclick="document.querySelector('b').innerText = 'Eve'">
        Delete</button></ul>{HITS}"""
    lab.record(act(), lambda seen: [call("click", selector=seen.ref("button", "Delete"))] * 2, DONE)
    assert "has changed" in lab.told[1]
    assert hits(lab) == ["row"]


def test_requests_level_off_in_a_long_flow_and_keep_their_prefix(lab):
    turns = [call("makeComment", comment=f"Note {number}") for number in range(40)]
    lab.record(act(), *turns, DONE)
    sizes = [len(each) for each in lab.model.raw_requests]
    assert max(sizes[30:]) < 1.2 * max(sizes[:14])
    histories = [each["messages"][:-1] for each in lab.model.requests]
    assert sum(later[: len(earlier)] != earlier for earlier, later in pairwise(histories)) <= 4


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"values": ["a"]}, "values= takes a dict"),
        ({"secrets": {"key": None}}, "'key' must be a string"),
        ({"values": {"a": 1}, "secrets": {"a": "b"}}, "both"),
        ({"max_steps": 0}, "max_steps"),
        ({"timeout": -1}, "timeout"),
        ({"allowed_tools": "click"}, "list of names"),
        ({"schema": type("Odd", (), {})}, "schema"),
    ],
)
def test_bad_arguments_are_refused_before_a_model_is_asked(lab, options, cause):
    with pytest.raises(PageAIError, match=cause):
        lab.record(act(**options), path=None)
    assert not lab.model.requests


def test_a_flow_is_not_complete_while_its_last_action_has_not_worked(lab):
    lab.site["/"] = "<input aria-label=Name oninput=\"value = 'Bob'\">"
    with pytest.raises(AssertionError, match="did not take the text"):
        lab.record(act(), call("inputText", selector="input", text="Ada"), DONE, DONE, DONE)
    assert not lab.files


def test_a_flow_is_not_complete_while_its_last_check_has_failed(lab):
    with pytest.raises(AssertionError, match="does not show 'Paid'"):
        lab.record(act(), call("assertPage", type="content", expected="Paid"), DONE, DONE, DONE, timeout=50)
    assert not lab.files
