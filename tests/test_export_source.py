"""What export does to a file, and what it leaves alone. No browser: the recordings are written here."""

import ast
import codecs
import linecache
import re
from textwrap import dedent
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_pageai import PageAIError
from pytest_pageai.cli import main
from pytest_pageai.export.exporter import export_files
from pytest_pageai.export.plain.effects import url_like
from pytest_pageai.export.plain.texts import like, phrase
from pytest_pageai.export.quoting import Code, comment, joined, string
from pytest_pageai.recordings import keys
from pytest_pageai.recordings.format import Recording, dump_recording
from pytest_pageai.recordings.stores import FileStore
from pytest_pageai.text.patterns import contains
from pytest_pageai.text.templates import escape

seeded = settings(derandomize=True, max_examples=200, deadline=None, database=None)
nasty = st.text(st.sampled_from("\"'\\{}#\n\r\x00\u2028 aé李😀%$)") | st.characters(), max_size=12)


def click(name="Save", **more):
    return {"do": "", "tool": "click", "targets": {"selector": {"role": "button", "name": name}}, **more}


def typing(text, tool="inputText", **more):
    params = {"text": text} if tool == "inputText" else {"baseEmail": text}
    return {
        "do": "",
        "tool": tool,
        "params": params,
        "targets": {"selector": {"role": "textbox", "name": "A", "tag": "input"}},
        **more,
    }


def entry(instruction, *steps, variants=1, **more):
    flows = [{"route": f"/{number}", "planner": "test", "steps": list(steps)} for number in range(variants)]
    return {"kind": "ai", "instruction": instruction, "flows": flows, **more}


class Project:
    def __init__(self, root):
        self.root, self.path = root, root / "test_it.py"

    def write(self, source, *calls, function="test_it"):
        self.path.write_bytes(source if isinstance(source, bytes) else dedent(source).encode())
        linecache.clearcache()
        keys._outline.cache_clear()
        recording = Recording.model_validate({"format": 1, "function": function, "calls": list(calls)})
        FileStore(self.root).write(f"__pageai__/test_it/{function}.json", dump_recording(recording))

    def export(self, source, *calls):
        self.write(source, *calls)
        return export_files([self.path], self.root, FileStore(self.root))[0]


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def run(exported, *arguments):
    names, page = {}, MagicMock()
    page.context = SimpleNamespace()
    exec(exported.content, names)
    return page, names["test_it"](page, *arguments)


CLICK = 'page.get_by_role("button", name="Save", exact=True).click()'


@pytest.mark.parametrize(
    ("start", "newline", "encoding"),
    [("", "\n", "utf-8"), ("", "\r\n", "utf-8-sig"), ("# coding: latin-1\n", "\n", "latin-1")],
)
def test_the_rest_of_the_file_stays_byte_for_byte(project, start, newline, encoding):
    def file(middle):
        text = f'{start}# é \x0c \ndef test_it( page ):  \n\tx = "é" ; y = 1\n{middle}  # kept\n\n\treturn  x'
        return text.replace("\n", newline).encode(encoding)

    exported = project.export(file('\tpage.ai(  # why\n\t\t"Save é",\n\t)'), entry("Save é", click()))

    assert exported.content == file(f"\t# why\n\t# Save é\n\t{CLICK}")
    assert exported.content.startswith(codecs.BOM_UTF8) == (encoding == "utf-8-sig")


def test_values_are_evaluated_once_in_order_and_hide_no_name(project):
    source = """
        def test_it(page, take):
            b = "mine"
            page.ai("Enter {a} and {b}", secrets={"b": take("b")}, values={"a": take("a"), "unused": take("c")})
            return b
    """
    taken = []
    exported = project.export(source, entry("Enter {a} and {b}", typing("{a}-{b}"), typing("{a}")))

    page, result = run(exported, lambda name: taken.append(name) or name.upper())

    assert (taken, result) == (["b", "a", "c"], "mine")
    assert [each.args for each in page.get_by_role().fill.call_args_list] == [("A-B",), ("A",)]


def test_a_helper_gets_another_name_where_the_file_uses_its_own(project):
    source = """
        random = "mine"
        def test_it(page, random_email):
            return page.ai("Sign up").memory["email"], random, random_email
    """
    exported = project.export(source, entry("Sign up", typing("a@b.c", "inputRandomizedEmailAddress", saves="email")))
    email, *own = run(exported, "too")[1]
    assert re.fullmatch(r"a\+\w+@b.c", email)
    assert own == ["mine", "too"]


def test_a_second_export_adds_no_helper_twice(project):
    source = 'def test_it(page):\n    page.ai("One")\n    page.ai("Two")\n'
    step = click(effects={"navigation": "/next", "status": "2xx"})
    first = project.export(source, entry("One", step))
    second = project.export(first.content, entry("Two", step))
    assert second.content == project.export(source, entry("One", step), entry("Two", step)).content


AUDIT = {"do": "", "tool": "runAccessibilityTest"}
ANALYSIS = {"do": "", "tool": "analyzePageText", "params": {"analysisToRun": "Why?"}, "answer": "So"}


@pytest.mark.parametrize(
    ("statement", "recorded", "reason"),
    [
        ('page.ai("Save")', entry("Save", click(), variants=2), "2 recorded variants"),
        ('page.ai("Save")', entry("Save", click(), AUDIT), "runAccessibilityTest, an audit"),
        ('page.ai("Save")', entry("Save", ANALYSIS), "a model's analysis"),
        ('page.ai("Save")', entry("Save", {"do": "", "tool": "seed"}), "seed, one of your tools"),
        ('page.ai("Save")', entry("Save", typing("{who}")), "needs {who}"),
        ('page.ai("Other")', entry("Save", click()), "no recording"),
        ('page.ai(f"Save{1}")', entry("Save1", click()), "instruction is computed"),
        ('page.ai("Save", cache=False)', entry("Save", click()), "asks a model on every run"),
        ('page.ai("Save", **{})', entry("Save", click()), "unpacked"),
        ('assert page.ai("Save").source == "replay"', entry("Save", click()), "result's source"),
        ('page and page.ai("Save").page', entry("Save", click()), "in a condition"),
        ('print(page.title(), page.ai("Save").page)', entry("Save", click()), "another call comes before"),
        ('if page: page.ai("Save")', entry("Save", click()), "does not begin a line"),
        ('with raises(CheckFailed):\n        page.ai("Save")', entry("Save", click()), "expects CheckFailed"),
        ('page.run("doubleClick", selector="p", select_text="a")', entry("Save", click()), "with selectText"),
    ],
)
def test_a_call_with_no_plain_equal_stays_and_is_named(project, statement, recorded, reason):
    exported = project.export(f"from pytest_pageai import CheckFailed\ndef test_it(page):\n    {statement}\n", recorded)
    assert exported.content == exported.original
    ((_, said),) = exported.left
    assert reason in said


def test_a_call_that_stays_keeps_those_that_it_depends_on(project):
    source = """
        def test_it(page):
            page.ai("Sign up")
            page.ai("Audit {email}")
            page.ai("Next")
            page.ai("Next")
            page.ai("Save")
    """
    exported = project.export(
        source,
        entry("Sign up", typing("a@b.c", "inputRandomizedEmailAddress", saves="email")),
        entry("Audit {email}", AUDIT),
        entry("Next", click()),
        entry("Next", AUDIT, occurrence=1),
        entry("Save", click()),
    )
    reasons = dict(exported.left)
    assert (sorted(reasons), exported.replaced) == ([3, 4, 5, 6], 1)
    assert "remembers {email}" in reasons[3]
    assert "same words on line 6" in reasons[5]


def test_a_call_that_stays_keeps_the_one_whose_value_it_means(project):
    source = """
        def test_it(page):
            page.ai("Open {name}", values={"name": "Carol"})
            page.ai("Audit it")
    """
    later = entry("Audit it", click("{earlier.name}"), AUDIT)
    later["flows"][0]["onlyWith"] = {"earlier.name": "any"}
    exported = project.export(source, entry("Open {name}", click("{name}")), later)
    assert "remembers {earlier.name}" in dict(exported.left)[3]


def test_other_things_that_run_are_no_calls_of_ours(project):
    exported = project.export('def test_it(page):\n    subprocess.run("wait")\n    app.run(page)\n')
    assert (exported.replaced, exported.left) == (0, [])


def test_the_command_prints_or_writes_and_explains_on_stderr(project, monkeypatch, capsysbinary):
    project.write('def test_it(page):\r\n    page.ai("Save")\r\n    page.ai("Other")\r\n', entry("Save", click()))
    monkeypatch.chdir(project.root)
    before = project.path.read_bytes()

    assert main(["export", "test_it.py"]) == 0
    printed = capsysbinary.readouterr()
    assert project.path.read_bytes() == before
    assert CLICK.encode() in printed.out
    assert b"test_it.py:3: left as it is: it has no recording" in printed.err

    assert main(["export", "--write", "."]) == 0
    assert project.path.read_bytes() == printed.out


def test_a_broken_file_or_recording_is_an_error(project):
    with pytest.raises(PageAIError, match=r"test_it\.py is not valid Python"):
        project.export("def test_it(:")
    project.write('def test_it(page):\n    page.ai("Save")')
    (project.root / "__pageai__/test_it/test_it.json").write_text("<<<<<<< ours\n")
    with pytest.raises(PageAIError, match="merge conflict"):
        export_files([project.path], project.root, FileStore(project.root))


@seeded
@given(st.lists(nasty | st.tuples(nasty), max_size=4))
def test_text_and_values_join_to_exactly_themselves(pieces):
    """A tuple stands for a value under that key."""
    values = {each[0]: f"<{each[0]}>" for each in pieces if isinstance(each, tuple)}
    parts = [each if isinstance(each, str) else Code(f"values[{string(each[0])}]") for each in pieces]
    wanted = "".join(each if isinstance(each, str) else values[each[0]] for each in pieces)
    assert eval(joined(parts).encode(), {"values": values}) == wanted


@seeded
@given(nasty)
def test_a_comment_is_never_code(text):
    assert ast.parse(comment(text + "\nimport os")).body == []


@settings(seeded, max_examples=30)
@given(name=nasty.filter(lambda text: text.isprintable() and text), text=nasty.filter(lambda text: text.isprintable()))
def test_page_text_reaches_playwright_as_it_is(tmp_path_factory, name, text):
    project = Project(tmp_path_factory.mktemp("quoting"))
    recorded = entry("Go", click(escape(name)), typing(escape(text)))
    page, _ = run(project.export('def test_it(page):\n    page.ai("Go")\n', recorded))
    assert page.get_by_role.call_args_list[0].kwargs["name"] == name
    assert page.get_by_role().fill.call_args.args == (text,)


words = st.text("aB1 .,-$@é(", min_size=1, max_size=6).filter(lambda text: text == " ".join(text.split()))


@seeded
@given(wanted=words.filter(lambda text: " " not in text), before=words | st.just(""), after=words | st.just(""))
def test_a_phrase_is_found_exactly_where_replay_finds_it(wanted, before, after):
    text = before + wanted + after
    assert bool(phrase(wanted).search(text)) == contains(text, wanted)
    assert bool(like(wanted).search(text)) == (text == wanted)


@pytest.mark.parametrize(
    ("wanted", "fits", "misfit"),
    [
        ("/orders/*", "http://a/orders/7/?x=1#top", "http://a/orders/7/edit"),
        ("/", "http://a:1/#/", "http://a/#/cart"),
        ("/#/cart", "https://a/#!/cart?x", "https://a/cart"),
        ("/café au lait", "http://a/caf%C3%A9%20au%20lait", "http://a/x/café au lait"),
        ("/find?q=a b", "http://a/find?q=a+b", "http://a/find?q=a+b&c"),
        ("http://a/x.y/**", "http://a/x.y/1/2", "http://a/xzy/1"),
    ],
)
def test_urls(wanted, fits, misfit):
    assert url_like(wanted).search(fits)
    assert not url_like(wanted).search(misfit)
