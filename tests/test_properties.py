"""Seeded properties of our own text rules and of the recording format."""

import html
import json
import re
from datetime import date
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_pageai import RecordingError, ToolError
from pytest_pageai.browser.engine import carrier
from pytest_pageai.recordings import format as fmt
from pytest_pageai.text.dates import format_date
from pytest_pageai.text.patterns import squash, whole
from pytest_pageai.text.redaction import Redactor
from pytest_pageai.text.templates import Scope, escape, in_script, map_strings
from pytest_pageai.text.urls import fits_route, fits_wildcards, route_pattern, same_site
from pytest_pageai.text.wording import Wording

quick = settings(derandomize=True, database=None, deadline=None, max_examples=150)
TRICKY = st.text(st.sampled_from(list("{}\\#*ab1 .\"'`$>()[]|/-+&%<é李😀")), max_size=14)
TEXT = TRICKY | st.text(max_size=20)


@quick
@given(TEXT, TEXT, TEXT)
def test_only_known_names_are_placeholders_and_a_value_is_never_expanded(before, value, after):
    scope = Scope({"name": value, "other": "expanded"})
    assert scope.fill(escape(before)) == before
    assert scope.fill(scope.template(f"{before} {{name}} {after}")) == f"{before} {value} {after}"
    assert Scope({"name": "{other}", "other": "x"}).fill("{name}") == "{other}"


@quick
@given(
    st.text(min_size=1, max_size=12) | TRICKY, st.sampled_from([str, quote, quote_plus, html.escape, json.dumps, repr])
)
def test_a_secret_is_redacted_in_each_encoding(middle, encode):
    redact = Redactor()
    redact.add("key", secret := f"Zq9{middle}x7Q")
    text = f"before {encode(secret)} after"
    if encode is repr and not middle.isprintable():
        return
    assert re.fullmatch(r"before ['\"]?\{key\}['\"]? after", redact(text))


def test_a_secret_that_pytest_shortened_is_redacted_at_both_ends():
    redact = Redactor()
    redact.add("key", "sk-abcdefgh-0123456789-zyxwvuts")
    assert redact("key = 'sk-abcdefgh...89-zyxwvuts'") == "key = '...'"


@pytest.fixture(scope="module")
def blank(browser):
    with browser.new_context() as context:
        yield context.new_page()


@settings(quick, max_examples=60)
@given(TRICKY.map(squash).filter(bool), st.booleans())
def test_any_value_stays_text_in_a_locator_and_in_a_script(blank, value, loose):
    pattern = whole("Delete {name}", Scope({"name": value}), loose=loose)
    blank.evaluate("(text) => document.body.textContent = text", f"Delete {value}")
    assert json.loads(carrier(blank, "hasText", pattern=pattern.for_page()).text_content())["answer"] is True
    assert not pattern.test(f"Delete {value}x")
    assert blank.evaluate(f"['{in_script(value, '')}', `{in_script(value, '')}`]") == [value, value]


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | TEXT,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TEXT, inner, max_size=4),
    max_leaves=12,
)
TARGETS = st.builds(
    fmt.Target,
    role=TEXT,
    name=st.none() | TEXT,
    row=st.lists(st.builds(fmt.Anchor, text=TEXT), max_size=3),
    test_id=TEXT,
)
STEPS = st.builds(
    fmt.Step,
    do=TEXT,
    tool=TEXT,
    params=st.dictionaries(TEXT, JSON, max_size=3),
    targets=st.dictionaries(TEXT, TARGETS, max_size=2),
)


@settings(quick, max_examples=60)
@given(TEXT, st.lists(STEPS, max_size=3), st.integers(1, 200))
def test_a_recording_survives_its_text_and_no_part_of_it_passes_for_one(instruction, steps, cut):
    flow = fmt.Flow(route="/", planner="none", steps=steps)
    calls = [fmt.Entry(kind="ai", instruction=instruction, flows=[flow])]
    text = fmt.dump_recording(recording := fmt.Recording(format=fmt.FORMAT, function="test", calls=calls))
    assert fmt.parse_recording(text, "a.json") == recording
    assert fmt.dump_recording(fmt.parse_recording(text, "a.json")) == text
    with pytest.raises(RecordingError, match=r"a\.json"):
        fmt.parse_recording(text[: -1 - cut], "a.json")


def test_past_the_limits_of_size_and_nesting_input_is_refused():
    with pytest.raises(RecordingError, match="more than 20,000,000"):
        fmt.parse_recording(" " * 20_000_001, "a.json")
    with pytest.raises(ToolError, match="50 levels"):
        map_strings(json.loads("[" * 60 + "]" * 60), str)


@quick
@given(st.text("ab*", max_size=6), st.text("ab", max_size=8))
def test_a_star_is_the_only_wildcard(pattern, text):
    assert fits_wildcards(pattern, text) == bool(re.fullmatch(pattern.replace("*", ".*"), text))


@quick
@given(st.lists(TRICKY.filter(lambda text: text.strip(". ")), max_size=4))
def test_a_url_fits_its_own_route_on_any_host(segments):
    path = "/".join(quote(each, safe="") for each in segments)
    assert fits_route(route_pattern(f"http://a.test/{path}", escape, []), f"https://b.test:8/{path}?q#/", Scope())


def test_the_apps_own_means_its_registrable_domain():
    same = [("app.shop.co.uk", "api.shop.co.uk:8"), ("localhost:1", "api.localhost:2"), ("a.shop.test", "shop.test")]
    other = [("shop.co.uk", "bank.co.uk"), ("a.github.io", "b.github.io"), ("127.0.0.1", "127.0.0.2")]
    assert [pair for pair in same + other if same_site(*(f"http://{host}/" for host in pair))] == same


@pytest.mark.parametrize(
    ("words", "positions"),
    [
        ("Bob is first, and is an Admin", [0]),
        ("Open the last, then go back", [-1]),
        ("First, open the 3rd result", [2]),
        ("Fill in the first, middle and last names", []),
        ("Type the first name", []),
    ],
)
def test_positions_in_an_instruction(words, positions):
    assert Wording(words).positions == positions


def test_dates_relative_to_today():
    days = ["today", "today+1:%-d.%-m.", "today-2w", "today+1m", "today-1y", "today+fri", "today+wed", "today-mon"]
    assert [format_date(day, date(2024, 1, 31)) for day in days] == [
        *("2024-01-31", "1.2.", "2024-01-17", "2024-02-29", "2023-01-31", "2024-02-02", "2024-02-07", "2024-01-29"),
    ]
