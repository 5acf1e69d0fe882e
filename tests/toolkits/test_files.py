import os
from pathlib import PurePath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_pageai import CheckFailed, FilesTools, PageAIError, ToolError
from pytest_pageai.tools.toolkits.folder import matches


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "exports"
    (root / "2027").mkdir(parents=True)
    (root / "notes.txt").write_text("one\ntwo\n")
    (root / "2027/Orders.CSV").write_text("id,total\n7,42\n")
    (tmp_path / "exports-private").mkdir()
    (tmp_path / "exports-private/key.txt").write_text("two canaries")
    (root / "link.txt").symlink_to(tmp_path / "exports-private/key.txt")
    (root / "dangling.txt").symlink_to(tmp_path / "exports-private/new.txt")
    (root / "door").symlink_to(tmp_path / "exports-private")
    return root


def test_reads_by_default_and_shows_nothing_behind_links(run, root):
    files = FilesTools(root)
    assert [tool.name for tool in files] == ["readText", "readBytes", "list", "info", "glob", "grep"]
    assert run(files["read_text"], path=root / "notes.txt") == "one\ntwo\n"
    assert run(files["readBytes"], path="2027/../notes.txt") == b"one\ntwo\n"
    assert run(files["list"]) == ["2027/", "notes.txt"]
    assert str(run(files["info"], path="notes.txt")).startswith("notes.txt: 8 bytes")
    assert run(files["glob"], pattern="**/*") == ["2027/Orders.CSV", "notes.txt"]
    assert run(files["glob"], pattern="*.csv") == []
    assert list(map(str, run(files["grep"], pattern="^TW", ignoreCase=True))) == ["notes.txt:2: two"]
    with pytest.raises(ToolError, match=r"no file 'note\.txt'.*notes\.txt"):
        run(files["readText"], path="note.txt")


def test_writes_when_told(run, root):
    files = FilesTools(str(root), actions="all")
    run(files["writeText"], path="new/a.txt", text="é\n")
    run(files["append"], path="new/a.txt", text="b")
    run(files["writeBytes"], path="raw", data=b"\xff")
    run(files["writeBytes"], path="coded", data="/w==")
    run(files["copy"], source="new/a.txt", destination="b.txt")
    with pytest.raises(ToolError, match="exists already"):
        run(files["move"], source="b.txt", destination="notes.txt")
    run(files["move"], source="b.txt", destination="notes.txt", overwrite=True)
    with pytest.raises(ToolError, match="not empty"):
        run(files["delete"], path="new")
    run(files["delete"], path="new/a.txt")
    run(files["delete"], path="new")
    assert (root / "notes.txt").read_bytes() == "é\nb".encode()
    assert (root / "raw").read_bytes() == (root / "coded").read_bytes() == b"\xff"
    assert run(files["list"]) == ["2027/", "coded", "notes.txt", "raw"]


def test_no_tool_leaves_the_root(run, root):
    private = root.parent / "exports-private"
    files = FilesTools(root, actions="*")
    outside = [
        "../exports-private/key.txt",
        str(private / "key.txt"),
        "link.txt",
        "dangling.txt",
        "door/key.txt",
    ]
    for path in [*outside, "door/new/a.txt", "nothing/../../a", "..", "door/.."]:
        calls = [(name, {"path": path}) for name in ("readText", "readBytes", "list", "info", "delete")]
        calls += [(name, {"path": path, "text": "x"}) for name in ("writeText", "append")]
        calls += [("grep", {"path": path, "pattern": "."}), ("writeBytes", {"path": path, "data": b"x"})]
        for name in ("copy", "move"):
            calls += [(name, {"source": path, "destination": "in.txt"})]
            calls += [(name, {"source": "notes.txt", "destination": path, "overwrite": True})]
        for name, params in calls:
            with pytest.raises(ToolError, match="outside the root"):
                run(files[name], **params)
    with pytest.raises(ToolError, match="outside the root"):
        run(files["glob"], pattern="../*/*")
    assert {path.name: path.read_text() for path in private.iterdir()} == {"key.txt": "two canaries"}


def test_globs_hold_through_links_and_copies(run, root):
    (root / "alias.csv").symlink_to("notes.txt")
    files = FilesTools(root, actions=["read", "copy"], globs="*.csv")
    assert "exports/, only *.csv" in files["readText"].description
    assert run(files["glob"], pattern="**/*") == ["2027/Orders.CSV"]
    assert run(files["grep"], pattern="two") == []
    for path in ("notes.txt", "alias.csv"):
        with pytest.raises(ToolError, match="out of scope"):
            run(files["readText"], path=path)
    with pytest.raises(ToolError, match="out of scope"):
        run(files["copy"], source="2027/Orders.CSV", destination="run.sh")


def test_actions_in_any_spelling(root):
    assert [tool.name for tool in FilesTools(root, ("write_text", "readText"))] == ["readText", "writeText"]
    with pytest.raises(PageAIError, match="Did you mean 'readText'"):
        FilesTools(root, actions="readTxt")


def test_windows_files_read_like_clean_ones_and_other_encodings_are_named(run, root):
    read = FilesTools(root)["readText"]
    (root / "a").write_bytes("\ufeffé\r\nb\r\n".encode())
    assert run(read, path="a") == "é\nb\n"
    for encoding in ("utf-16", "utf-16-le", "cp1252"):
        (root / "a").write_bytes("é\r\n".encode(encoding))
        assert run(read, path="a", encoding=encoding) == "é\n"
        with pytest.raises(ToolError, match="Name its encoding"):
            run(read, path="a")


def test_what_could_hang_or_exhaust_memory_does_not(run, root):
    files = FilesTools(root)
    os.mkfifo(root / "pipe")
    (root / "loop").symlink_to(".")
    (root / "long").write_text("a" * 5000 + "!")
    assert run(files["grep"], pattern="^(a+)+$") == []
    with pytest.raises(ToolError, match="regular expression: unclosed group"):
        run(files["grep"], pattern="(")
    os.truncate(root / "long", 20_000_001)
    for path, fault in {"pipe": "not a file", "long": "the limit is", "a\0": "not a path"}.items():
        with pytest.raises(ToolError, match=fault):
            run(files["readText"], path=path)


def test_in_a_flow_finding_nothing_fails_unless_expected(run, tool_context, root):
    tool_context.direct = False
    assert run(FilesTools(root)["grep"], pattern="three", expectCount=0) == []
    with pytest.raises(CheckFailed, match="Found no lines"):
        run(FilesTools(root)["grep"], pattern="three")


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.tuples(st.text("ab", min_size=1), st.text("ab*?", min_size=1, max_size=3)), min_size=1))
def test_patterns_agree_with_pathlib(pairs):
    names, parts = zip(*((name, part.replace("**", "*?")) for name, part in pairs), strict=True)
    path, pattern = PurePath(*names), "/".join(parts)
    assert matches(path, pattern) == path.match(pattern) == matches("x/y" / path, f"**/{pattern}")
