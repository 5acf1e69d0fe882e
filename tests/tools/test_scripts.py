import pytest

from pytest_pageai import ToolError
from tests.support.lab import DONE
from tests.support.model_server import Seen, call
from tests.support.site import Answer

INLINE, SANDBOXED = "runInlineJavaScriptCode", "runSandboxedJavaScriptCode"
VALUES = {
    "const a = 2; a * 21 // the answer": 42,
    "{a: 1, b: [null, '李']}": {"a": 1, "b": [None, "李"]},
    "let unused = 1;": None,
    "false": False,
    "() => new Set([1n])": [1],
    "const a = await Promise.resolve(1); let b = a\nb += 1;\n[a, b];": [1, 2],
    "if (true) { return 'early'; } return 'late'": "early",
    "function twice(n) { return 2 * n; }\ntwice(4)": 8,
}


@pytest.mark.parametrize("tool", [INLINE, SANDBOXED])
def test_the_value_of_the_last_expression(show, tool):
    policy = {"Content-Security-Policy": "default-src 'none'; require-trusted-types-for 'script'"}
    page = show(Answer("Strict", headers=policy), timeout=5000)
    assert {code: page.run(tool, code=code) for code in VALUES} == VALUES
    for code, fault in {
        "nothing.here": "ReferenceError",
        "1 +": "SyntaxError",
        "a = {}; a.a = a": "(?i)circular",
    }.items():
        with pytest.raises(ToolError, match=fault):
            page.run(tool, code=code)


def test_inline_code_runs_once_and_has_a_time_limit(show, lab):
    page = show("<title>Home</title>", timeout=700)
    assert page.run(INLINE, code="window.runs = (window.runs ?? 0) + 1; [document.title, runs]") == ["Home", 1]
    with pytest.raises(ToolError, match="did not end within"):
        page.run(INLINE, code="new Promise(() => {})")
    leave = "navigator.sendBeacon('/ran'); location.href = '/next'; new Promise(() => {})"
    assert page.run(INLINE, code=leave) is None
    page.wait_for_url("**/next")
    assert len(lab.site.writes) == 1
    with pytest.raises(ToolError, match="did not end within"):
        page.run(INLINE, code="for (;;);")


def test_the_sandbox_has_nothing_and_ends_what_never_would(show):
    page = show("Hello", timeout=300)
    names = "document window fetch XMLHttpRequest require process std os scriptArgs"
    assert page.run(SANDBOXED, code=f"{names.split()}.filter((name) => name in globalThis)") == []
    for code, fault in {
        "for (;;) try { for (;;); } catch {}": "time limit",
        "const again = () => Promise.resolve().then(again); again()": "time limit|memory limit",
        "/^(a+)+$/.test('a'.repeat(60) + '!')": "time limit",
        "const all = []; for (;;) all.push(new ArrayBuffer(2 ** 24))": "memory limit",
        "'x'.repeat(2 ** 29)": "memory limit",
        "(function deeper() { return 1 + deeper(); })()": "(?i)stack",
        "new Promise(() => {})": "never settles",
        "import('os')": "could not load",
        "'x'.repeat(6e6)": "more than 5,000,000 characters",
    }.items():
        with pytest.raises(ToolError, match=fault):
            page.run(SANDBOXED, code=code)


def test_scripts_replay_with_new_values_and_get_no_secret(lab):
    def shout(page, name="Ada"):
        page.ai("Shout {name}", values={"name": name}, secrets={"pin": "Canary-77"}, allowed_tools=[INLINE, SANDBOXED])
        return page.title()

    lab.site["/"] = "Hello"
    lab.record(
        shout,
        call(SANDBOXED, code="[...'{pin}'].reverse()"),
        call(SANDBOXED, code="'{name}'.toUpperCase()"),
        call(INLINE, code="document.title = `{runSandboxedJavaScriptCode}!`"),
        DONE,
    )
    assert "may not go into a script" in Seen(lab.model.requests[1]).results[0]
    assert lab.replay(lambda page: shout(page, "o'b`${1}\\")) == "O'B`${1}\\!"
