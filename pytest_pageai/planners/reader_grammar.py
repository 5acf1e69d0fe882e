"""The ways in which one step can be read. The page decides between them, and only if exactly one fits."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

from . import reader_words as words
from .reader_text import QUOTED, SET_ASIDE, STRAY_QUOTE, Instruction

_INTO = "into|in to|inside|in|to|on|as|for|under"
_FROM = "from|in|as|for|under|on"
_MOST_LINKS = 6  # such words outside quotes in one step
_INITIAL = re.compile(r"\bA\.|\bA\Z")  # as in "John A. Smith" and "Plan A"
_URL = re.compile(rf"(?:https?://|\.{{0,2}}/|[#?]|{SET_ASIDE})\S*|[\w/-]+\.(?:html?|php)(?:[?#]\S*)?", re.IGNORECASE)

# Verbs that take an element and nothing else.
_ON_ELEMENT = {
    "click": rf"{words.CLICK}(?: on)?",
    "doubleClick": rf"{words.DOUBLE_CLICK}(?: on)?",
    "rightClick": rf"{words.RIGHT_CLICK}(?: on)?",
    "hover": rf"{words.HOVER}(?: ?over| on| to)?",
    "tick": f"{words.TICK}|{words.TURN_ON}",
    "untick": f"{words.UNTICK}|{words.TURN_OFF}",
    "toggle": "toggle",
    "clear": words.CLEAR,
    "choose": words.SELECT,
}
_ALONE = {
    "BACK": r"(?:go|navigate) back(?: (?:a|one) page| to the previous page)?",
    "FORWARD": r"(?:go|navigate) forward(?: (?:a|one) page)?",
    "reload": r"(?:reload|refresh) (?:the )?page",
    "accept": r"(?:accept|confirm) the (?:browser )?(?:alert|dialog|confirmation(?: dialog)?|confirm dialog)",
    "dismiss": r"(?:dismiss|cancel) the (?:browser )?(?:alert|dialog|confirmation(?: dialog)?|confirm dialog)",
}


@dataclass(frozen=True)
class Name:
    text: str  # a template
    roles: frozenset[str] | None = None  # what a word such as "button" allows
    doubtful: bool = False  # its words may be more than a name, so only the page can vouch for it


@dataclass(frozen=True)
class Reading:
    action: str
    name: Name | None = None
    values: tuple[str, ...] = ()  # templates


def _whole(pattern: str, text: str) -> re.Match[str] | None:
    return re.fullmatch(pattern, text, re.IGNORECASE | re.DOTALL)


def _after(verbs: str, text: str) -> list[str]:
    """What follows a verb, for each length that the verb may have: "click On hold" is not "click on Hold"."""
    return [text[gap.end() :] for gap in list(re.finditer(":? ", text))[:5] if _whole(verbs, text[: gap.start()])]


def _splits(text: str, links: str) -> Iterator[tuple[str, str]]:
    found = list(re.finditer(rf"(?=( (?:{links}) ))", text, re.IGNORECASE))
    for link in found if len(found) <= _MOST_LINKS else ():
        yield text[: link.start()], text[link.end(1) :]


def _assignments(text: str, links: str) -> Iterator[tuple[str, str]]:
    """A field, and then its value."""
    yield from _splits(text, links)
    if match := _whole(r"(.+?)(?:: | ?= ?)(.+)", text) or _whole(rf"(.+) ({SET_ASIDE}|\S+@\S+)", text):
        yield match[1], match[2]


class Grammar:
    def __init__(self, instruction: Instruction) -> None:
        self._restore = instruction.restore
        self._makes_address = any(words.RANDOM_EMAIL.search(piece.text) for piece in instruction.pieces)

    def readings(self, text: str) -> Iterator[Reading]:
        if fronted := _whole(rf"(?:in|into|for|from|under) (.+?),? ({words.TYPE}|{words.SELECT}|press) (.+)", text):
            field, verb, rest = fronted.groups()
            text = f"fill {field} with {rest}" if _whole(words.TYPE, verb) else f"{verb} {rest} in {field}"
        text = re.sub(rf"(?<={SET_ASIDE}) please[!?]?\Z", "", text)
        for action, pattern in _ALONE.items():
            if _whole(pattern, text):
                yield Reading(action)
        if match := _whole(r"scroll (?:the page )?(up|down|left|right)(?: the page)?", text):
            yield Reading("scroll", values=(match[1].upper(),))
        if match := _whole(r"wait (?:for )?(\d{1,3}(?:\.\d+)?) ?(?:s|secs?|seconds?)", text):
            yield Reading("wait", values=(match[1],))
        if match := _whole(r"(?:turn|switch|toggle) (.+) (on|off)", text):
            yield from self._on("tick" if match[2].lower() == "on" else "untick", match[1])
        for action, verbs in _ON_ELEMENT.items():
            for rest in _after(verbs, text):
                yield from self._on(action, rest)
        yield from self._openings(text)
        yield from self._keys(text)
        yield from self._typings(text)
        yield from self._choices(text)
        for rest in _after(words.UPLOAD, text):
            for file, field in _splits(rest, f"{_INTO}|with|using|via"):
                if match := _whole(f"(?:the )?(?:file )?({SET_ASIDE})", file):
                    yield from self._on("upload", field, self._restore(match[1]))

    def _on(self, action: str, phrase: str, *values: str) -> Iterator[Reading]:
        return (Reading(action, name, values) for name in self._names(phrase))

    def _names(self, phrase: str) -> Iterator[Name]:
        phrase = re.sub(r"(?: please)?[!?]*\Z", "", phrase) or phrase
        bare = re.sub(r"(?i)\Athe (?:(?:value|text|contents?) (?:of|in) (?:the )?)?", "", phrase)
        candidates: list[tuple[str, frozenset[str] | None]] = [(phrase, None), (bare, None)]
        for role_word, roles in words.ROLE_WORDS.items():
            if match := _whole(f"(.+) {role_word}", bare):
                candidates.append((match[1], roles))
            candidates += [(rest, roles) for rest in _after(f"{role_word}(?: {words.CALLED})?", bare)]
        if search := _whole("(search) (?:box|field|bar)", bare):
            candidates.append((search[1], words.TEXT_FIELDS))
        for text, kinds in dict.fromkeys(candidates):
            if re.search(QUOTED, text) and len(text) > 1:
                continue  # quotes enclose a whole name
            # "The ... button" shows where a name ends, so "and" and "to" inside it are part of it.
            enclosed = kinds is not None and bare != phrase and bare.startswith(text) and " the " not in text.lower()
            inner = text.partition(" ")[2].rpartition(" ")[0]  # "Sign in" and "On hold" are plain names
            doubtful = (
                re.search(r"[;(]| (?:then|[>&/]) |[,.] ", text, re.IGNORECASE)
                or (" " in text and words.HAS_LOGIC.search(text))
                or (not enclosed and (words.NOT_ONLY_A_NAME.search(inner) or " and " in text.lower()))
                or STRAY_QUOTE.search(text)
            )
            yield Name(self._restore(text), kinds, bool(doubtful))

    def _openings(self, text: str) -> Iterator[Reading]:
        for rest in _after(words.OPEN, text):
            url = re.sub(r"(?i)\A(?:the )?(?:(?:url|page|address|path|site|website)(?: at)?:? )?| page\Z", "", rest)
            if _URL.fullmatch(url) and not STRAY_QUOTE.search(url):
                yield Reading("open", values=(self._restore(url),))
        for rest in _after("open|go to|switch to|follow|expand", text):
            # "Open Settings" is a goal, while "open the Settings tab" is a click.
            yield from (each for each in self._on("click", rest) if each.name and each.name.roles)

    def _keys(self, text: str) -> Iterator[Reading]:
        for rest in _after("press|hit|push|tap", text):
            for said, field in [(rest, ""), *_splits(rest, "in|inside|on|within")]:
                match = _whole("(?:the )?(?:key )?(.+?)(?: key)?", said)
                if match and _whole(words.KEY, key := self._restore(match[1])):
                    key = _key_name(key)
                    yield from self._on("press", field, key) if field else [Reading("press", values=(key,))]

    def _typings(self, text: str) -> Iterator[Reading]:
        for rest in _after(words.TYPE, text):
            for value, field in _splits(rest, _INTO):
                yield from self._typing("type", field, value, enclosed=True)
            if _whole(r"\S+", rest):
                yield from (Reading("type", values=(value,)) for value in self._literal(rest, enclosed=False))
            for field, value in _assignments(rest, "as"):
                if _whole(SET_ASIDE, value) or " as " not in rest:
                    yield from self._typing("type", field, value, enclosed=False)
        for action, verbs, links in (("type", f"{words.FILL}|replace", "with|as"), ("set", words.SET, "to|as")):
            for rest in _after(verbs, text):
                for field, value in _assignments(rest, links):
                    yield from self._typing(action, field, value, enclosed=False)

    def _typing(self, action: str, field: str, said: str, *, enclosed: bool) -> Iterator[Reading]:
        if random := words.RANDOM_EMAIL.fullmatch(said):
            yield from self._on("typeRandomEmail", field, self._restore(random["base"] or "test@example.com"))
            return
        for value, name in product(self._literal(said, enclosed=enclosed), self._names(field)):
            # "Enter password in Password" does not say which.
            if _whole(SET_ASIDE, said[-1]) or not _overlap(value, name.text):
                yield Reading(action, name, (value,))
        if action == "set":
            yield from self._selecting(field, said, enclosed=False)

    def _literal(self, said: str, *, enclosed: bool) -> Iterator[str]:
        """The text to type, unless the words may describe it. No page can tell "Ada" from "a valid name"."""
        unknown = re.findall(r"\{\\(\w+)\}", self._restore(re.sub(QUOTED, "", said)))
        if set(unknown) - ({"email"} if self._makes_address else set()):
            return  # more likely a slip than text that is meant to have braces
        if match := _whole(rf"(?:the (?:\w+ ){{1,2}}|(?:text|value) )?({SET_ASIDE})", said):
            yield self._restore(match[1])
            return
        if (
            re.search(rf"{QUOTED}|; | then | \(|\Aand ", said)
            or STRAY_QUOTE.search(said)
            or words.DESCRIBES.search(_INITIAL.sub("", said))
        ):
            return
        clauses = re.split(r"(?i)[,.] | and ", said)
        if not enclosed and (len(clauses) > 1 or words.LINKS_WORDS.search(said.partition(" ")[2])):
            return
        runs_on = len(clauses) > 1 and (words.LINKS_WORDS.search(said) or any(map(words.VERB.match, clauses[1:])))
        if not runs_on and not _whole(r"in .*|.* in", said):
            yield self._restore(said)

    def _choices(self, text: str) -> Iterator[Reading]:
        for rest in _after(words.SELECT, text):
            for said, field in _splits(rest, _FROM):
                yield from self._selecting(field, said, enclosed=True)
            for field, said in _assignments(rest, "as"):
                yield from self._selecting(field, said, enclosed=False)
            if match := _whole(f"the ({SET_ASIDE}) (.+)", rest):
                yield from self._selecting(match[2], match[1], enclosed=True)

    def _selecting(self, field: str, said: str, *, enclosed: bool) -> Iterator[Reading]:
        if any(map(words.VERB.match, re.split(r"[,.;] | and | then ", said)[1:])):
            return  # it would swallow another step
        plain = re.sub(r"(?i)\A(?:the )?(?:options? |values? )?| options?\Z", "", said)
        for values in dict.fromkeys([(said,), (plain,), tuple(re.split(r",? and |, ?", plain))]):
            if any(re.search(QUOTED, value) and len(value) > 1 for value in values):
                continue
            sure = (enclosed or len(values) == 1) and all(
                any(self._literal(each, enclosed=enclosed)) for each in values
            )
            for name in self._names(field):
                doubted = replace(name, doubtful=name.doubtful or not sure)
                yield Reading("select", doubted, tuple(map(self._restore, values)))


def _overlap(value: str, name: str) -> bool:
    said = set(value.casefold().split())
    return said <= {*name.casefold().split(), "name", "email", "address", "password", "username", "number", "date"}


def _key_name(said: str) -> str:
    *modifiers, key = re.split(r" ?[+-] ?(?!up|down|bar)|(?<!page) ?[+-] ?(?!bar)", said, flags=re.IGNORECASE)
    if len(key) > 1:
        key = re.sub(r"(?i)arrow|bar|[ -]", "", key).capitalize()
    return "+".join([*modifiers, key.lower() if modifiers and len(key) == 1 else key])
