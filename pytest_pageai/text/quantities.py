"""Numbers, dates and yes-or-no answers as pages write them. What is ambiguous raises ValueError."""

import re
from datetime import datetime

_NUMBER = re.compile(r"\d{1,3}(?:[ '’]\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+")
_NEGATIVE = re.compile(r"(?<!\w)[-−–](?:[A-Z]{0,3}[$€£¥₹] ?|[A-Z]{3} )?\Z|[$€£¥₹] ?[-−–]\Z")
_DECIMAL_COMMA = frozenset(
    {"bg", "cs", "da", "de", "el", "es", "fi", "fr", "hr", "hu", "id", "it", "nb", "nl", "no", "pl", "pt", "ro", "ru"}
    | {"sk", "sl", "sv", "tr", "uk", "vi"}
)
_DECIMAL_POINT_REGIONS = ("es-mx", "es-us", "de-ch")
_DAYS = ("%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y", "%d.%m.%Y", "%Y/%m/%d", "%m/%d/%Y", "%d/%m/%Y")
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p")
_ANSWERS = dict.fromkeys(("true", "yes", "on", "y", "1", "✓", "✔", "✅"), True)
_ANSWERS |= dict.fromkeys(("false", "no", "off", "n", "0", "✗", "✘", "❌"), False)


def read_number(text: str, lang: str) -> str:
    """The one number in a text, in plain digits. Only "1,299" and "1.299" depend on the page's language."""
    text = " ".join(text.split())
    found = list(_NUMBER.finditer(text))
    if len(found) != 1:
        raise ValueError(f"{text!r} holds {len(found)} numbers, not one")
    before, digits, after = text[: found[0].start()], found[0][0], text[found[0].end() :]
    if re.match(r"(?:[kKMB]|bn| ?(?:thousand|million|billion))\b", after):
        raise ValueError(f"{text!r} is a shortened number")
    in_accounting_brackets = re.fullmatch(r"\([$€£¥₹]", before) and after == ")"
    sign = "-" if _NEGATIVE.search(before) or in_accounting_brackets else ""
    grouped = re.search("[ '’]", digits)
    digits = re.sub("[ '’]", "", digits)
    marks = re.findall("[.,]", digits)
    if not marks:
        return sign + digits
    whole, _, fraction = digits.rpartition(marks[-1])
    if len(marks) == 1 and len(fraction) == 3 and re.fullmatch(r"[1-9]\d{0,2}", whole) and not grouped:
        comma = lang.lower().partition("-")[0] in _DECIMAL_COMMA and lang.lower() not in _DECIMAL_POINT_REGIONS
        has_fraction = (marks[0] == ",") == comma
    else:
        has_fraction = marks.count(marks[-1]) == 1
    if not has_fraction:
        whole, fraction = digits, ""
    if not re.fullmatch(r"\d*|\d{1,3}(?:[.,]\d{2,3})*[.,]\d{3}", whole):
        raise ValueError(f"{text!r} is not a number")
    return sign + (re.sub("[.,]", "", whole) or "0") + (f".{fraction}" if fraction else "")


def read_date(text: str) -> str:
    """A date, or a date and time, in ISO form."""
    if re.match(r"\d{4}-\d\d-\d\d", text):
        return text
    plain = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|,|(?<=[a-z])\.| at\b|^[A-Za-z]+day,? ", "", text).replace("Sept ", "Sep ")
    readings = set()
    for form in (day + time for day in _DAYS for time in _TIMES):
        try:
            readings.add(datetime.strptime(plain, form))
        except ValueError:
            continue
    if len(readings) != 1:
        raise ValueError(f"{text!r} is {'an ambiguous date; read it as str' if readings else 'not a date'}")
    return readings.pop().isoformat()


def read_answer(text: str) -> bool:
    if text.casefold() not in _ANSWERS:
        raise ValueError(f"{text!r} is neither yes nor no")
    return _ANSWERS[text.casefold()]
