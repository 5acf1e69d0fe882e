"""What every store must do. The one in the docs, which comes through the hook, is held to it too."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

from pytest_pageai import PageAIError
from pytest_pageai.recordings.stores import open_store

DOCS = (Path(__file__).parents[2] / "docs" / "tools.md").read_text(encoding="utf-8")
(STORE_IN_DOCS,) = (code for code in re.findall(r"```python\n(.*?)```", DOCS, re.DOTALL) if "pageai_store" in code)
KEY = "tests/__pageai__/test_a/test_b.json"


@pytest.fixture(params=["files", "diskcache:kept", "sqlite:kept.db"])
def reopen(request, tmp_path):
    conftest = {}
    exec(STORE_IN_DOCS, conftest)
    hook, config = conftest["pytest_pageai_store"], SimpleNamespace(rootpath=tmp_path)
    return lambda: hook(config, request.param) or open_store(request.param, tmp_path)


def test_a_text_is_kept_replaced_and_deleted(reopen):
    store = reopen()
    assert store.read(KEY) is None
    store.delete(KEY)
    for text in ('{"name": "李 \U0001f600"}\n', "x" * 3_000_000, ""):
        store.write(KEY, text)
        assert reopen().read(KEY) == text
    assert "test_b.json" in store.describe(KEY)
    store.delete(KEY)
    assert (store.read(KEY), list(store.keys())) == (None, [])


def test_keys_are_found_by_folder(reopen):
    store = reopen()
    others = ["__pageai__/test_c/é %.json", "tests/__pageai__/test_ab/test_b.json", "tests/__pageai__/testXa/b.json"]
    for key in [KEY, *others]:
        store.write(key, key)
    assert sorted(store.keys()) == sorted([KEY, *others])
    assert sorted(store.keys("tests/")) == sorted([KEY, *others[1:]])
    assert list(store.keys("tests/__pageai__/test_a/")) == [KEY]
    assert list(store.keys("missing/")) == []


def test_a_reader_never_sees_half_a_write(reopen):
    texts = [letter * 200_000 for letter in "abc"]
    reopen().write(KEY, texts[0])

    def write_and_read(text):
        store = reopen()
        return {store.write(KEY, text) or store.read(KEY) for _ in range(5)}

    with ThreadPoolExecutor(3) as threads:
        assert set().union(*threads.map(write_and_read, texts)) <= set(texts)


def test_an_unknown_store_is_refused(tmp_path):
    with pytest.raises(PageAIError, match="expected files, diskcache:DIR"):
        open_store("redis://localhost", tmp_path)
