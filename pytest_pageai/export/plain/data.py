"""Values that a test makes up, reads and remembers."""

import random
import re
import string
from collections.abc import Mapping
from datetime import date
from typing import Any
from urllib.parse import urljoin

import pytest
from playwright.sync_api import Locator, Page

from ...text.dates import format_date
from ...text.quantities import read_answer, read_date, read_number


def memory_of(page: Page) -> dict[str, Any]:
    """What the test's steps have remembered. It lives as long as the browser context."""
    memory: dict[str, Any] = vars(page.context).setdefault("remembered_by_test", {})
    return memory


def random_email(base: str) -> str:
    local, domain = base.strip().split("@")
    return f"{local}+{random.SystemRandom().getrandbits(40):010x}@{domain}"


def random_password(shape: str) -> str:
    """`a` is a small letter, `A` a capital, `9` a digit and `-` a sign."""
    kinds = {"a": string.ascii_lowercase, "A": string.ascii_uppercase, "9": string.digits, "-": "!#%*-_"}
    return "".join(random.SystemRandom().choice(kinds[kind]) for kind in shape)


def relative_date(page: Page, day: str) -> str:
    """A day such as "today+1:%d.%m.%Y", by the page's own clock."""
    today = page.evaluate("[new Date().getFullYear(), new Date().getMonth() + 1, new Date().getDate()]")
    return format_date(day, date(*today))


def part_of(value: Any, name: str) -> Any:
    """A key of a dict, an item of a list or a field of an object."""
    if isinstance(value, Mapping):
        return {str(key): part for key, part in value.items()}[name]
    return value[int(name)] if isinstance(value, list | tuple) else getattr(value, name)


def text_of(element: Locator) -> str:
    """The text that shows, in the case in which it is written and not that in which it is styled."""
    shown, written = element.inner_text().split(), element.text_content() or ""
    words = {word.casefold(): word for word in written.split()}
    return " ".join(word if word in written else words.get(word.casefold(), word) for word in shown)


def value_of(element: Locator, attribute: str = "") -> str | None:
    """What an element holds: an attribute, a field's value or its text. None where there is no such element."""
    if not element.count():
        return None
    if attribute:
        text = element.get_attribute(attribute)
        is_url = text is not None and attribute in ("href", "src")
        return urljoin(element.evaluate("element => element.baseURI"), text) if is_url else text
    kinds = "self::input[not(@type='hidden')] or self::select or self::textarea or self::img or @aria-checked"
    inner = element.locator(f"xpath=descendant-or-self::*[{kinds}]")
    if inner.count() != 1 or (text_of(inner) != text_of(element) and text_of(element)):
        return text_of(element)
    held: str = inner.evaluate(
        """field => /checkbox|radio/.test(field.type) ? String(field.checked) : field.ariaChecked ??
            (field.options ? [...field.selectedOptions].map(option => option.label).join(", ") :
            field.localName === "img" ? field.alt : field.value)"""
    )
    return held


def found_in(text: str | None, pattern: str) -> str | None:
    """The pattern's group, or all that it matches."""
    match = None if text is None else re.search(pattern, text)
    return match[min(1, match.re.groups)] if match else None


def is_nothing(text: str | None) -> bool:
    return text is None or text.casefold() in ("", "-", "–", "—", "n/a")


def as_number(page: Page, text: str | None) -> str | None:
    return None if is_nothing(text) else read_number(str(text), page.locator(":root").get_attribute("lang") or "")


def as_date(text: str | None) -> str | None:
    return None if is_nothing(text) else read_date(str(text))


def as_boolean(text: str | None) -> bool | None:
    return None if is_nothing(text) else read_answer(str(text))


@pytest.fixture
def ai_page(page: Page) -> Page:
    return page
