"""`pageai doctor`: try the browser and the model's endpoint, and say what to fix."""

import argparse
from collections.abc import Callable

from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import sync_playwright

from ..browser.launch import browser_executable
from ..errors import ModelError, PageAIError
from ..planners.base import Request, ToolSpec
from ..planners.choose import WAYS_TO_GET_A_MODEL, choose_planner
from ..settings import OPTIONS, Settings, flag_of, load_settings

_PROBE = Request(
    system="You are being checked. Reply only with a tool call.",
    task="Call the tool `ready`.",
    tools=[ToolSpec("ready", "Say that you are ready.", {"type": "object", "properties": {}})],
)
_SETTINGS = ("model", "api", "browser_path")


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="pageai doctor", description=__doc__)
    parser.add_argument("--browser", choices=("chromium", "firefox", "webkit"), default="chromium")
    for name in _SETTINGS:
        parser.add_argument(flag_of(name))
    given = vars(parser.parse_args(arguments))
    settings = load_settings(given.get, _ini_options().get)
    print(f"ok    mode: {settings.mode} ({settings.mode_source})")
    sound = [
        _report("browser", lambda: _try_browser(given["browser"], settings)),
        _report("model", lambda: _try_model(settings)),
    ]
    return 0 if all(sound) else 1


def _report(subject: str, attempt: Callable[[], str]) -> bool:
    try:
        print(f"ok    {subject}: {attempt()}", flush=True)
    except PageAIError as error:
        print(f"FAIL  {subject}: {error}", flush=True)
        return False
    return True


def _try_browser(name: str, settings: Settings) -> str:
    with sync_playwright() as playwright:
        browser_type = getattr(playwright, name)
        path = browser_executable(browser_type, settings.browser_path)
        try:
            with browser_type.launch(executable_path=path, timeout=60_000) as browser:
                page = browser.new_page()
                page.set_content("<button>Ready</button>")
                page.get_by_role("button", name="Ready").click()
                return f"{name} {browser.version} at {path or browser_type.executable_path}"
        except PlaywrightError as error:
            raise PageAIError(
                f"{path or name} did not open a page.",
                cause=error.message.splitlines()[0],
                fix=f"run `playwright install --with-deps {name}`, or name a browser with --pageai-browser-path",
            ) from None


def _try_model(settings: Settings) -> str:
    planner = choose_planner(settings)
    if planner is None:
        ways = "".join(f"\n        - {way}" for way in WAYS_TO_GET_A_MODEL)
        return f"none is set up, and replay needs none. To record:{ways}"
    reply = planner.plan(_PROBE)
    if [call.name for call in reply.calls][:1] != ["ready"]:
        raise ModelError(
            f"{planner.name} answers, but did not call the tool that it was asked to call.",
            answer=repr(reply.text[:200]),
            fix="choose a model that can call tools, and turn tool calling on in a local server",
        )
    price = "; its price is unknown, so max-cost cannot count it" if reply.usage.cost is None else ""
    return f"{planner.name} answers and calls tools{price}"


def _ini_options() -> dict[str, str]:
    """Ask pytest itself, since only it knows which file holds the project's settings."""
    import pytest

    found: dict[str, str] = {}

    class ReadAndLeave:
        @pytest.hookimpl(tryfirst=True)
        def pytest_cmdline_main(self, config: pytest.Config) -> int:
            if not config.pluginmanager.hasplugin("pageai"):
                raise PageAIError("pytest does not load the plugin here.", fix="remove what disables `pageai`")
            found.update({f"pageai_{each.name}": config.getini(f"pageai_{each.name}") for each in OPTIONS})
            return 0

    if pytest.main([], plugins=[ReadAndLeave()]) != 0:
        raise PageAIError("pytest does not start in this folder; the cause is above.")
    return found
