"""Dates relative to today, as placeholders such as `{today+1:%d.%m.%Y}`."""

import calendar
import re
from collections.abc import Iterator
from datetime import date, timedelta

_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
DATE_PLACEHOLDER = re.compile(rf"today(?:([+-])(?:(\d{{1,3}})([dwmy]?)|({'|'.join(_WEEKDAYS)})))?(?::(.+))?")

# The longest first, so that a whole date is never taken for its month.
_FORMATS = (
    "%A, %B %-d, %Y",
    "%A, %-d %B %Y",
    "%a %b %d %Y",
    "%B %-d, %Y",
    "%b %-d, %Y",
    "%-d %B %Y",
    "%-d %b %Y",
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%d.%m.%Y",
    "%m/%d/%Y",
    "%d/%m/%Y",
    "%-m/%-d/%Y",
    "%B %Y",
    "%B %-d",
    "%b %-d",
    "%-d %B",
)
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "ten": 10}
_SPAN = rf"(\d{{1,3}}|{'|'.join(_COUNTS)}) (d)ays?|(\d{{1,3}}|{'|'.join(_COUNTS)}) ([wmy])(?:eek|onth|ear)s?"


def format_date(placeholder: str, today: date) -> str:
    match = DATE_PLACEHOLDER.fullmatch(placeholder)
    if match is None:
        raise KeyError(placeholder)
    sign = -1 if match[1] == "-" else 1
    count = sign * int(match[2] or 0)
    if match[4]:
        day = today + timedelta(sign * ((sign * (_WEEKDAYS.index(match[4]) - today.weekday())) % 7 or 7))
    elif match[3] in ("m", "y"):
        year, month = divmod(today.year * 12 + today.month - 1 + count * (12 if match[3] == "y" else 1), 12)
        day = date(year, month + 1, min(today.day, calendar.monthrange(year, month + 1)[1]))
    else:
        day = today + timedelta(count * (7 if match[3] == "w" else 1))
    # Windows has no %-d.
    return day.strftime((match[5] or "%Y-%m-%d").replace("%-d", str(day.day)).replace("%-m", str(day.month)))


def relative_days(instruction: str) -> list[str]:
    """The days that an English instruction speaks of, as placeholders without a format."""
    text = instruction.lower()
    days = []
    for match in re.finditer(rf"\b(in )?(?:{_SPAN})( ago| from (?:now|today))?\b", text):
        if match[1] or match[6]:
            count, unit = match[2] or match[4], match[5] or ""
            days.append(f"today{'-' if match[6] == ' ago' else '+'}{_COUNTS.get(count, count)}{unit}")
    for word, weekday in re.findall(rf"\b(next|last|coming) ({'|'.join(_WEEKDAYS)})[a-z]*day\b", text):
        days.append(f"today{'-' if word == 'last' else '+'}{weekday}")
    phrases = {
        "day after tomorrow": "today+2",
        "tomorrow": "today+1",
        "yesterday": "today-1",
        "today": "today",
    }
    return days + [day for phrase, day in phrases.items() if re.search(rf"\b{phrase}\b", text)]


def spellings(day: str) -> Iterator[str]:
    """Placeholders for the ways in which pages and models write a day out."""
    return (f"{day}:{form}" for form in _FORMATS)
