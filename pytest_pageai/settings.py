"""The settings. Each is a flag, an environment variable and an ini key, in that order of precedence."""

import math
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any

from .errors import PageAIError


def _switch(text: str) -> bool:
    if text.lower() not in ("1", "true", "yes", "on", "0", "false", "no", "off"):
        raise ValueError("expected true or false")
    return text.lower() in ("1", "true", "yes", "on")


def _amount(text: str) -> float:
    if not re.fullmatch(r"\d*\.?\d+", text) or not math.isfinite(float(text)):
        raise ValueError("expected a number that is not negative")
    return float(text)


def _duration(text: str) -> float:
    if _amount(text) == 0:
        raise ValueError("expected a number of milliseconds above 0")
    return float(text)


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.replace(",", " ").split())


def _origins(text: str) -> tuple[str, ...]:
    for origin in _words(text):
        if not re.match(r"https?://[^/]", origin, re.IGNORECASE):
            raise ValueError("expected origins such as https://api.example.com")
    return _words(text)


def _one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text.lower() not in choices:
            raise ValueError(f"expected one of {', '.join(choices)}")
        return text.lower()

    return parse


def _setting(default: Any, parse: Callable[[str], Any], help: str) -> Any:
    return field(default=default, metadata={"parse": parse, "help": help})


@dataclass(frozen=True)
class Settings:
    mode: str = _setting("auto", _one_of("auto", "replay", "record"), "auto, replay (default in CI) or record")
    model: str | None = _setting(None, str, "the model that records")
    api: str | None = _setting(None, _one_of("responses", "chat"), "responses or chat; default: by endpoint")
    timeout: float = _setting(10_000, _duration, "milliseconds that a step waits (default 10000)")
    strict: bool = _setting(False, _switch, "fail on any drift")
    update: bool = _setting(False, _switch, "write survived drift into the recordings")
    rerecord: str | None = _setting(None, str, "record afresh the calls whose instruction contains this")
    demonstrate: bool = _setting(False, _switch, "record by letting a person do the steps in a headed browser")
    allow_live: bool = _setting(False, _switch, "let cache=False calls ask the model in replay mode")
    app_origins: tuple[str, ...] = _setting((), _origins, "more origins whose requests are effects")
    ignore_urls: tuple[str, ...] = _setting((), _words, "URL patterns that are never effects")
    max_cost: float | None = _setting(None, _amount, "dollars that the whole run may spend")
    fresh_emails: bool = _setting(False, _switch, "type a new random address on every replay")
    secret_origins: tuple[str, ...] = _setting((), _origins, "more origins that may receive secrets")
    store: str = _setting("files", str, "where recordings live: files (default) or diskcache:DIR")
    report: str | None = _setting(None, str, "write an HTML report to this path")
    prune: bool = _setting(False, _switch, "delete unused recordings")
    browser_path: str | None = _setting(None, str, "the browser to launch")
    mode_source: str = "default"


OPTIONS = [option for option in fields(Settings) if option.metadata]


def flag_of(name: str) -> str:
    return "--pageai-" + name.replace("_", "-")


def is_switch(name: str) -> bool:
    return isinstance(getattr(Settings, name), bool)


def runs_in_ci() -> bool:
    return os.environ.get("CI", "").strip().lower() not in ("", "0", "false")


def load_settings(
    flag: Callable[[str], str | None] = lambda key: None, ini: Callable[[str], str | None] = lambda key: None
) -> Settings:
    """Read the settings. `flag` and `ini` look up the text given for a key such as `pageai_mode`."""
    chosen: dict[str, Any] = {}
    if runs_in_ci():
        chosen = {"mode": "replay", "mode_source": "CI is set"}
    for option in OPTIONS:
        key = f"pageai_{option.name}"
        given = {flag_of(option.name): flag(key), key.upper(): os.environ.get(key.upper()), key: ini(key)}
        source = next((source for source, text in given.items() if text), None)
        if source is None:
            continue
        try:
            chosen[option.name] = option.metadata["parse"](str(given[source]).strip())
        except ValueError as error:
            raise PageAIError(f"{source} is {given[source]!r}: {error}") from None
        if option.name == "mode":
            chosen["mode_source"] = source
    return Settings(**chosen)
