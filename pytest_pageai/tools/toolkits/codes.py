"""Finding one-time codes in the text of an email.

A recording refers to a code by its place in the list. So a code is ranked by the words around it, which are
the same in every run, and not by its characters, which may happen to look like a year or a word.
"""

import re
from collections.abc import Iterator

MAX_CODES = 20
_WINDOW = 200

_CANDIDATE = re.compile(
    r"""
    (?<![A-Za-z0-9_@#$€£¥©+/=&%-]) (?<![0-9][.,:]) (?<![A-Za-z0-9]\.)
    (?: [0-9A-Z] (?:\ [0-9A-Z]){3,9}                # a character to a box
      | [0-9]{3,4} (?:\ [0-9]{3,4}){1,2}            # 123 456
      | [0-9]{2} (?:\ [0-9]{2}){2,3}                # 12 34 56
      | (?:[A-Z]-)? [A-Za-z0-9]{3,12} (?:-[A-Za-z0-9]{3,8}){0,3}
    )
    (?! [A-Za-z0-9_@%€] | [.,:/-][0-9] | -[A-Za-z] | \.[a-z] )
    """,
    re.VERBOSE,
)
_BOXED = re.compile(r"^[0-9A-Z](?:\n[0-9A-Z]$){3,9}", re.MULTILINE)  # each box was a block of HTML
_CODE_WORD = (
    r"\b(?:\w{0,30}(?:code|kode|kod|koodi)s?|otp|pin|token|password|passwort|c[oó]digo|codice|код\w{0,3}|2fa|mfa)\b"
    r"|验证码|驗證碼|コード|認証番号|인증\s?번호|코드|رمز|קוד|कोड"
)
_CUE = re.compile(_CODE_WORD, re.IGNORECASE)
_WEAK_CUE = re.compile(r"\b(?:enter|use|type|verif\w+|confirm\w*)\b", re.IGNORECASE)
# What may stand between the cue and a code that it introduces.
_INTRODUCED = re.compile(r"(?:\s*(?:is|ist|lautet|est|es|é|è|は|为|是))?[\s:：=*\"'“«\[(–—-]*", re.IGNORECASE)
_CUE_FOLLOWS = re.compile(rf"[*\"'”]* (?:is|as|ist|est|es|é|è|[–—-]) [^.\n\d]{{0,60}}?(?:{_CODE_WORD})", re.I)
_OTHER_CODE = re.compile(r"(?:zip|post|postal|area|country|sort|error|status|product|bar|tax)[ -]?code", re.I)
_OTHER_NUMBER = re.compile(
    r"(?:\b(?:order|invoice|account|customer|ticket|reference|ref|id|suite|box|call|phone|tel|fax|copyright|ending"
    r"(?: in)?|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?)(?: number| no)?[.:]?(?: \d\d?,)?|©|\(c\)|\+\d{1,3}|\(\d{3}\)) $",
    re.IGNORECASE,
)
_UNIT = re.compile(r" ?(?:seconds?|minutes?|hours?|days?|points?|usd|eur|gbp|€)(?![a-z])", re.IGNORECASE)
_MEASURE = re.compile(r"\d+-?(?:digits?|characters?|minutes?|hours?|st|nd|rd|th)", re.IGNORECASE)
_DECORATION = " \t*_\"'[]()|>=-"


def find_codes(*texts: str) -> list[str]:
    """The codes in an email's parts, likeliest first. Guesses count only if nothing is called a code."""
    scores: dict[str, int] = {}
    for text in texts:
        spaced = _BOXED.sub(lambda boxes: boxes[0].replace("\n", " "), re.sub(r"[^\S\n]+", " ", text))
        for code, score in _scored(spaced):
            scores[code] = max(score, scores.get(code, 0))
    least = 3 if any(score >= 3 for score in scores.values()) else 1
    return sorted((code for code in scores if scores[code] >= least), key=lambda code: -scores[code])[:MAX_CODES]


def _scored(text: str) -> Iterator[tuple[str, int]]:
    for match in _CANDIDATE.finditer(text):
        written = match[0]
        has_digit = any(map(str.isdigit, written))
        if len(written) < 4 or not (has_digit or written.isupper()) or _MEASURE.fullmatch(written):
            continue
        before = text[max(0, match.start() - _WINDOW) : match.start()]
        after = text[match.end() : match.end() + _WINDOW]
        if _UNIT.match(after) or _CUE.fullmatch(written):
            continue
        # Groups of digits are only for the eye. Among letters, a hyphen is part of the code.
        code = re.sub(r"[ -]", "", written) if re.fullmatch(r"[\d -]+", written) else written.replace(" ", "")
        yield code, _score(code, _OTHER_CODE.sub("id", before), after, has_digit)


def _score(code: str, before: str, after: str, has_digit: bool) -> int:
    cues = list(_CUE.finditer(before))
    gap = before[cues[-1].end() :] if cues else None
    if gap is not None and _INTRODUCED.fullmatch(gap) and (has_digit or not before.isupper()):
        return 5
    if _CUE_FOLLOWS.match(after) and (has_digit or not before.strip()):
        return 5
    same_sentence = gap is not None and not re.search(r"[.!?。]\s|\n\s*\n", gap)
    if same_sentence and re.search(r"\bis:? $", before):
        return 5
    if _OTHER_NUMBER.search(before[-40:]) and not (same_sentence and before.endswith("account: ")):
        return 0
    alone = not (before.rpartition("\n")[2] + after.partition("\n")[0]).strip(_DECORATION)
    announced = before.rstrip(_DECORATION + "\n").endswith((":", "："))
    if announced and (same_sentence or (alone and gap is not None)):
        return 5
    if alone and (gap is not None or _CUE.search(after)):
        return 4 if has_digit else 3 if gap is not None else 0
    if not has_digit:
        return 0
    if same_sentence and code.isdigit():
        return 2
    is_shaped_like_a_code = code.isdigit() and 5 < len(code) < 9
    return 1 if alone or (is_shaped_like_a_code and (announced or _WEAK_CUE.search(before + after))) else 0
