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


def steps_of(instruction: Instruction) -> list[list[Step]]:
    """For each piece, the steps that may begin with it."""
    grammar, pieces = Grammar(instruction), instruction.pieces
    verbs = [words.VERB.match(_without_courtesy(piece.text)) for piece in pieces]
    found: list[list[Step]] = []
    last_verb = ""
    for start, verb in enumerate(verbs):
        steps: list[Step] = []
        for end in range(start + 1, min(start + _MOST_PIECES_IN_STEP, len(pieces)) + 1):
            text = _without_courtesy(instruction.span(start, end))
            if len(text) > _LONGEST_STEP or "\n" in text:
                break
            readings = list(grammar.readings(text))
            if last_verb and not verb and not readings:
                shared = grammar.readings(f"{last_verb} {text}")
                readings = [each for each in shared if _can_share_verb(each, pieces[start].joint, text)]
                readings = [_doubted(each, text) for each in readings]
            if any(each.action == "type" and each.name is None for each in readings):
                after_click = start > 0 and any(
                    step.end == start and step.reading.action in ("click", "clear") for step in found[-1]
                )
                if not after_click or (end < len(pieces) and not verbs[end]):
                    readings = [each for each in readings if each.name or each.action != "type"]
            steps += [Step(reading, end) for reading in dict.fromkeys(readings)]
        found.append(steps)
        last_verb = verb[0] if verb else last_verb
    return found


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
