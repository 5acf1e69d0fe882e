"""A whole instruction as steps. Where a step ends is open too: "Save and go back" may be one name."""

import re
from dataclasses import dataclass, replace

from . import reader_words as words
from .reader_grammar import Grammar, Reading
from .reader_text import SET_ASIDE, Instruction

MOST_PIECES = 200
_MOST_PIECES_IN_STEP = 5
_LONGEST_STEP = 300  # characters outside quotes


@dataclass(frozen=True)
class Step:
    reading: Reading
    end: int  # the piece with which the next step begins

    @property
    def doubtful(self) -> bool:
        return self.reading.name is not None and self.reading.name.doubtful


def _without_courtesy(text: str) -> str:
    courtesy = words.COURTESY.match(text)
    rest = text[courtesy.end() :] if courtesy else text
    return rest if words.VERB.match(rest) or re.match("(?i)(?:in|into|for|from|under) ", rest) else text


def _verb_of(text: str) -> str:
    """A verb with nothing after it is rather a name or a key, such as Enter."""
    text = _without_courtesy(text)
    verb = words.VERB.match(text)
    return verb[0] if verb and verb[0] != text else ""


def steps_of(instruction: Instruction) -> list[list[Step]]:
    """For each piece, the steps that may begin with it."""
    grammar, pieces = Grammar(instruction), instruction.pieces
    verbs = [_verb_of(piece.text) for piece in pieces]
    found: list[list[Step]] = []
    last_verb = ""
    for start, verb in enumerate(verbs):
        steps: list[Step] = []
        after_click = start > 0 and any(step.reading.action in ("click", "clear") for step in found[-1])
        for end in range(start + 1, min(start + _MOST_PIECES_IN_STEP, len(pieces)) + 1):
            text = _without_courtesy(instruction.span(start, end))
            if len(text) > _LONGEST_STEP or "\n" in text:
                break
            readings = list(grammar.readings(text))
            if last_verb and not verb and not readings:
                shared = grammar.readings(f"{last_verb} {text}")
                readings = [_doubted(each, text) for each in shared if _can_share_verb(each, pieces[start].joint, text)]
            goes_on = pieces[end].text if end < len(pieces) and not verbs[end] else ""
            steps += [Step(each, end) for each in dict.fromkeys(readings) if _is_whole(each, after_click, goes_on)]
        found.append(steps)
        last_verb = verb or last_verb
    return found


def _is_whole(reading: Reading, after_click: bool, goes_on: str) -> bool:
    """Whether a step with no field can stand alone, unlike the start of "select Red and Blue from Tags"."""
    if reading.action == "type" and reading.name is None:
        return after_click and not goes_on
    return reading.action != "choose" or not words.LINKS_WORDS.search(goes_on)


def _can_share_verb(reading: Reading, joint: str, text: str) -> bool:
    """Whether words with no verb go on with the last one, as in `type A into B and C into D`."""
    if reading.name is None:
        return reading.action == "press"
    if re.search(r"[.\n]", joint):
        return False
    if re.match(f"(?:the )?{SET_ASIDE}", text) or (text.startswith("the ") and reading.name.roles):
        return True
    if reading.values:
        # In "type Ada into Name and search in Title", a plain word may well be a verb.
        return not (text.startswith(reading.values[0]) and re.match(r"[a-z]+ ", text))
    return reading.action in ("tick", "untick") or ("then" in joint and text[0].isupper())


def _doubted(reading: Reading, text: str) -> Reading:
    """In "tick Terms and conditions", only the page can say that there are two boxes."""
    name = reading.name
    if name and reading.action in ("tick", "untick") and not name.roles and not re.search(SET_ASIDE, text):
        return replace(reading, name=replace(name, doubtful=True))
    return reading
