"""Which browsers have a window that a person can see."""

from collections.abc import Mapping
from typing import Any
from weakref import WeakSet

from playwright.sync_api import Browser, BrowserContext, Page

_headed: WeakSet[Browser | BrowserContext] = WeakSet()


def note_launch(launched: Browser | BrowserContext, options: Mapping[str, Any]) -> None:
    if options.get("headless") is False:
        _headed.add(launched)


def is_headed(page: Page) -> bool:
    return page.context in _headed or page.context.browser in _headed
