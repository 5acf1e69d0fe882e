"""The settings as pytest's flags and ini keys."""

import argparse
from decimal import Decimal
from typing import Any, Literal

import pytest

from .errors import PageAIError
from .settings import OPTIONS, Settings, flag_of, is_switch, load_settings

# Native TOML has types of its own, and pytest insists on the one that a key declares.
_INI_TYPES: dict[Any, Literal["bool", "float", "linelist"]] = {
    bool: "bool",
    float: "float",
    float | None: "float",
    tuple[str, ...]: "linelist",
}


def add_options(parser: pytest.Parser) -> None:
    group = parser.getgroup("pageai", "browser tests in plain language")
    for option in OPTIONS:
        flag, key, help = flag_of(option.name), f"pageai_{option.name}", option.metadata["help"]
        if is_switch(option.name):
            group.addoption(flag, dest=key, action="store_const", const="true", help=help)
            # Flags of their own, since an optional value would swallow the path in `--pageai-strict tests/`.
            for value in ("true", "false"):
                group.addoption(f"{flag}={value}", dest=key, action="store_const", const=value, help=argparse.SUPPRESS)
        else:
            group.addoption(flag, dest=key, metavar=option.name.upper(), help=help)
        parser.addini(key, help, type=_INI_TYPES.get(option.type, "string"), default=None)


def read_settings(config: pytest.Config) -> Settings:
    try:
        return load_settings(config.getoption, lambda key: _ini_text(config, key))
    except PageAIError as error:
        raise pytest.UsageError(str(error)) from None


def _ini_text(config: pytest.Config, key: str) -> str | None:
    try:
        value = config.getini(key)
    except (pytest.UsageError, TypeError, ValueError) as error:  # the last two before pytest 9.2
        raise PageAIError(f"{key} cannot be read: {error}") from None
    if isinstance(value, list):
        return " ".join(map(str, value))
    if isinstance(value, float):
        return format(Decimal(str(value)), "f").removesuffix(".0")
    return None if value is None else str(value)
