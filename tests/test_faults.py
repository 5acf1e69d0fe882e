"""Pages and machines that misbehave get a clear error or a right result, and no recording is lost."""

import errno
import os
import pickle
import subprocess
import sys
from pathlib import Path

import diskcache
import pytest

from pytest_pageai import PageAIError, RecordingError
from pytest_pageai.recordings.keys import file_name
from pytest_pageai.recordings.shared import Shared
from pytest_pageai.recordings.stores import DiskcacheStore

from .support.lab import DONE
from .support.model_server import call
from .support.pages import HITS
from .support.site import Answer

FORM = "<form method=post action=/sent><label>Name <input name=name></label><button>Send</button></form>"
FILL = [call("inputText", selector="input", text="Ada"), call("click", selector="button")]
STRICT = {"Content-Security-Policy": "default-src 'none'; require-trusted-types-for 'script'; trusted-types 'none'"}
SABOTAGE = """<script>JSON.stringify = JSON.parse = Array.prototype.map = Element.prototype.matches = window.Map =
    window.getComputedStyle = Document.prototype.querySelectorAll = window.MutationObserver =
    () => { throw 1 }</script>"""
RESTLESS = """<p id=clock></p><script>setInterval(() => clock.textContent = Date.now(), 30);
    setInterval(() => fetch("/poll"), 100)</script>"""


def send(page):
    return page.ai("Send the name Ada")


@pytest.mark.parametrize(
    ("page", "context"),
    [
        (Answer(FORM, headers=STRICT), {}),
        (FORM + SABOTAGE, {}),
        (FORM + RESTLESS, {}),
        (FORM, {"java_script_enabled": False}),
    ],
    ids=["strict CSP", "overridden built-ins", "never idle", "no JavaScript"],
)
def test_a_hostile_page_records_and_replays(lab, page, context):
    lab.site["/"] = page
    lab.record(send, FILL, DONE, context=context, timeout=700)
    lab.replay(send, context=context)
    assert [each.form for each in lab.site.writes] == [{"name": "Ada"}]


def test_a_frame_that_is_replaced_is_found_again_and_one_that_is_gone_is_named(lab):
    frame = "<iframe title=Form src=/inner></iframe>"
    lab.site["/"], lab.site["/inner"] = frame, FORM
    field, button = ({"element": [tag], "frame": "iframe"} for tag in ("input", "button"))
    inside = [call("inputText", selector=field, text="Ada"), call("click", selector=button)]
    lab.record(send, inside, DONE)
    lab.site["/"] = (
        f"<iframe title=Form></iframe><script>setTimeout(() => document.body.innerHTML = `{frame}`, 200)</script>"
    )
    lab.replay(send, timeout=4000)
    assert [each.form for each in lab.site.writes] == [{"name": "Ada"}]
    lab.site["/"] = "Nothing"
    with pytest.raises(PageAIError, match="frame"):
        lab.replay(send, timeout=200)


@pytest.mark.parametrize("ending", ["closes", "crashes"])
def test_a_tab_that_ends_in_mid_flow_is_a_clear_error(lab, ending):
    def end(page) -> None:
        """End the tab."""
        if ending == "closes":
            page.close()
        else:
            with pytest.raises(Exception, match=r"crash|ABORTED"):
                page.goto("chrome://crash")

    lab.site["/"] = FORM
    lab.model.script(call("end")).respond(lambda seen: FILL)
    with pytest.raises(PageAIError, match=r"closed|crashed"):
        lab.record(lambda page: page.ai("Send it", tools=[end]))
    assert not lab.files


def test_an_interrupt_in_mid_flow_passes_through_and_loses_nothing(lab):
    def interrupt() -> None:
        """Stop."""
        raise KeyboardInterrupt

    def body(page):
        return page.ai("Press it", tools=[interrupt])

    lab.site["/"] = f"<button data-hit=a>A</button>{HITS}"
    lab.record(body, FILL[1], DONE)
    before = lab.recorded
    with pytest.raises(KeyboardInterrupt):
        lab.record(body, [FILL[1], call("interrupt")], mode="record")
    assert lab.recorded == before
    assert lab.record(body).source == "replay"


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_disk_that_takes_nothing_leaves_the_old_recording(lab, monkeypatch, code):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    lab.site["/"] = FORM
    lab.record(send, FILL, DONE)
    before = lab.recorded
    monkeypatch.setattr(os, "fsync", refuse)
    with pytest.raises(RecordingError, match=f"send.json cannot be written: {os.strerror(code)}"):
        lab.record(send, FILL[1], DONE, mode="record")
    assert lab.recorded == before
    assert list(lab.files[0].parent.iterdir()) == lab.files


def test_a_lock_is_free_once_its_holder_is_killed(tmp_path):
    code = f"""if True:
        import pathlib, time
        from pytest_pageai.recordings.shared import Shared
        with Shared(lambda: pathlib.Path({str(tmp_path)!r}), "run").lock("flow"):
            print("held", flush=True)
            time.sleep(600)"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline().strip() == b"held"
        holder.kill()
    shared = Shared(lambda: tmp_path, "run")
    with shared.lock("flow"):
        shared.update("note", lambda old: "taken over")
    assert shared.get("note") == "taken over"


def test_a_damaged_cache_folder_costs_only_the_drafts(lab):
    (lab.folder / "shared").mkdir()
    (lab.folder / "shared" / "cache.db").write_bytes(b"not a database" * 100)
    lab.site["/"] = FORM
    with pytest.warns(UserWarning, match="keeps no drafts"):
        lab.record(send, FILL, DONE)
    assert lab.replay(send).source == "replay"


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_pickled_row_is_never_loaded(tmp_path):
    proof = tmp_path / "ran"
    assert b"touch" in pickle.dumps(Trap(proof))
    with diskcache.Cache(tmp_path / "cache") as cache:
        cache["a.json"] = cache["run note"] = Trap(proof)
    with pytest.raises(RecordingError, match="pickled"):
        DiskcacheStore(tmp_path / "cache").read("a.json")
    with pytest.warns(UserWarning, match="pickled"):
        assert Shared(lambda: tmp_path / "cache", "run").get("note") is None
    assert not proof.exists()


def test_file_names_are_short_portable_and_distinct():
    names = [
        "test_a",
        "test_A",
        "Test.a",
        "test_" + "x" * 300,
        "test_" + "x" * 301,
        "con",
        "aux.b",
        'a<>:"|?*b',
        "a_b",
        "тест",
        "тост",
    ]
    files = [file_name(name) for name in names]
    assert files[0] == "test_a"
    assert len({file.lower() for file in files}) == len(names)
    assert all(
        len(file) < 70 and file.partition(".")[0] not in ("con", "aux") and not set(file) & set('<>:"|?*')
        for file in files
    )
