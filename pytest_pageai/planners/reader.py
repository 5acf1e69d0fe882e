"""The built-in reader: a planner that follows spelled-out steps by rule, and declines all else."""

import difflib
import json
import re
from collections.abc import Callable

from ..errors import ModelError
from ..text.redaction import UNNAMED, redact
from ..text.templates import names_in
from . import reader_words as words
from .base import Brief, Reply, Request, ToolCall
from .choose import WAYS_TO_GET_A_MODEL
from .reader_grammar import Reading
from .reader_page import Move, Screen, as_written, plain_name
from .reader_steps import MOST_PIECES, Step, steps_of
from .reader_text import Instruction

_EXAMPLE = 'Type "Ada" into First name, select "Pro" from Plan and click the Save button'
_PASSWORD = r"\b(?i:pass(?:word|code|phrase)|pwd?|pin)\b"
_PLAIN_MOVES = {
    "BACK": Move("goForwardOrBack", {"direction": "BACK"}),
    "FORWARD": Move("goForwardOrBack", {"direction": "FORWARD"}),
    "reload": Move("reloadPage", {}),
    "accept": Move("handleBrowserDialog", {"text": ""}),
    "dismiss": Move("handleBrowserDialog", {}),
}
_MOVES_WITH_VALUE = {
    "open": ("goToWebpage", "url"),
    "press": ("pressKey", "key"),
    "scroll": ("scrollPage", "direction"),
    "wait": ("wait", "seconds"),
}


class ReaderPlanner:
    """Takes one step a turn, since an element may appear only after the step before."""

    name = "built-in reader"

    def __init__(self) -> None:
        self._walk: _Walk | None = None

    def plan(self, request: Request) -> Reply:
        if request.brief is None or request.brief.kind != "ai":
            raise ModelError("This call needs a model, and none is set up.", Next="\n".join(WAYS_TO_GET_A_MODEL))
        if self._walk is None or not request.turns:
            self._walk = _Walk(request.brief, {tool.name for tool in request.tools})
        move = self._walk.next_move(request.turns[-1].results[-1] if request.turns else "")
        return Reply([ToolCall(f"step{len(request.turns)}", move.tool, json.dumps(move.arguments))])


class _Walk:
    """One instruction, and how far it has got."""

    def __init__(self, brief: Brief, tools: set[str]) -> None:
        self._brief, self._tools = brief, tools
        self._instruction = Instruction(brief.instruction)
        self._count = len(self._instruction.pieces)
        self._at = self._number = 0
        self._last: Move | None = None
        self._chosen_in: set[str] = set()
        self._left_tab = self._has_address = False
        self._all_steps = steps_of(self._instruction) if self._count <= MOST_PIECES else []
        if not self._all_steps:
            raise self._declined(f"it takes 1 to {MOST_PIECES} steps in one instruction")
        self._steps = [[step for step in steps if self._is_possible(step)] for steps in self._all_steps]
        self._read_whole()

    def _fill(self, template: str) -> str:
        return self._brief.fill(template.replace("{\\email}", "{email}") if self._has_address else template)

    def _is_possible(self, step: Step) -> bool:
        reading = step.reading
        if reading.action == "open":
            return (
                re.match(r"https?://|\.{0,2}/|[#?]|[\w/-]+\.(?:html?|php)\b", self._fill(reading.values[0])) is not None
            )
        return True

    def _screen(self, *, is_final: bool = True) -> Screen:
        return Screen(self._brief.view_lines(), self._fill, is_final=is_final)

    def _read_whole(self) -> None:
        """Before anything is done: keep the steps that lead to the end, and decline unless the first does."""
        if self._farthest(lambda step: True) < self._count:
            raise self._unread(self._farthest(lambda step: True))
        for last in self._brief.polls():
            screen = self._screen()

            def is_sound(step: Step, screen: Screen = screen) -> bool:
                return not step.doubtful or bool(screen.moves(step.reading))

            if (reached := self._farthest(is_sound)) == self._count:
                break
            if last or not self._is_loading(screen):
                raise self._unread(reached)
        ends = {self._count}
        for start in reversed(range(self._count)):
            self._steps[start] = [step for step in self._steps[start] if step.end in ends]
            if any(map(is_sound, self._steps[start])):
                ends.add(start)

    @staticmethod
    def _is_loading(screen: Screen) -> bool:
        return not any(node.role in words.PRESSED | words.TEXT_FIELDS for node in screen.nodes)

    def _farthest(self, counts: Callable[[Step], bool]) -> int:
        reached = {0}
        for start, steps in enumerate(self._steps):
            reached |= {step.end for step in steps if start in reached and counts(step)}
        return max(reached)

    def next_move(self, result: str) -> Move:
        if result.startswith("Error: "):
            raise self._declined(f"step {self._number} failed: {result.removeprefix('Error: ').rstrip('.')}")
        self._left_tab |= "; a tab opens at " in result
        if self._last is not None and self._last.then is not None:
            steps = [Step(self._last.then, self._at)]
        elif self._at == self._count:
            return Move("markObjectiveComplete", {})
        else:
            steps, self._number = self._steps[self._at], self._number + 1
        if self._left_tab:
            raise self._declined(f"a new tab has opened, and step {self._number} does not say which tab it means")
        self._last, self._at = self._only_move(steps)
        self._has_address |= self._last.tool == "inputRandomizedEmailAddress"
        self._refuse_second_choice(self._last)
        if self._last.tool not in self._tools:
            raise self._declined(
                f"step {self._number} needs the tool {self._last.tool}, which this call does not allow"
            )
        return self._last

    def _refuse_second_choice(self, move: Move) -> None:
        if move.tool != "chooseSelectOption":
            return
        ref = move.arguments["selector"]
        if ref in self._chosen_in and any(node.ref == ref and node.role == "listbox" for node in self._screen().nodes):
            raise self._declined(
                f"step {self._number} may add to an earlier choice or replace it; name all in one step"
            )
        self._chosen_in.add(ref)

    def _only_move(self, steps: list[Step]) -> tuple[Move, int]:
        for last in self._brief.polls():
            screen = self._screen(is_final=last or self._last is None)
            found: list[tuple[Move, int]] = []
            for step in steps:
                moves = [(move, step.end) for move in self._moves(step.reading, screen)]
                found += moves if len(moves) > 1 else [each for each in moves if each not in found]
            if len(found) == 1:
                return found[0]
            if found:
                raise self._ambiguous(steps, screen, [move for move, _ in found])
        raise self._missing(steps, screen)

    def _moves(self, reading: Reading, screen: Screen) -> list[Move]:
        if reading.name is not None:
            return screen.moves(reading)
        if reading.action in _PLAIN_MOVES:
            return [_PLAIN_MOVES[reading.action]]
        text = as_written(reading.values[0])
        if reading.action == "type":  # into the field that the step before has clicked or cleared
            clicked = self._last.arguments.get("selector") if self._last else None
            fields = [node for node in screen.nodes if node.ref == clicked and node.role in words.TEXT_FIELDS]
            return [Move("inputText", {"selector": node.ref, "text": text}) for node in fields]
        tool, parameter = _MOVES_WITH_VALUE[reading.action]
        return [Move(tool, {parameter: float(text) if tool == "wait" else text})]

    def _unread(self, at: int) -> ModelError:
        piece = self._instruction.pieces[at].text
        first = piece.split()[0]
        said = first if first.isalpha() else "…"  # it may be a password
        if self._steps[at] or words.VERB.match(piece):
            why = (
                f"it is not sure of the step that begins with {said!r}. It takes no conditions or descriptions;"
                " if these are exact names and values, put them in quotes, and pass each {placeholder} in values="
            )
        else:
            why = f"it has no rule for the words that begin with {said!r}. It takes no goals, conditions or checks"
        return self._declined(why)

    def _ambiguous(self, steps: list[Step], screen: Screen, moves: list[Move]) -> ModelError:
        nodes = {node.ref: f"{node.role} {node.name!r}" for node in screen.nodes}
        meant = [nodes.get(move.arguments.get("selector", ""), "the key") for move in moves]
        return self._declined(
            f"step {self._number} fits in {len(moves)} ways, and it never guesses", Fits=", ".join(meant[:8])
        )

    def _missing(self, steps: list[Step], screen: Screen) -> ModelError:
        readings = [step.reading for step in steps if not step.doubtful] or [step.reading for step in steps]
        names = [(reading, reading.name) for reading in readings if reading.name]
        if not names:
            return self._declined(f"step {self._number} does not say which field it means")
        for reading, name in names:
            if reading.action == "select" and (lists := screen.named("select", name)):
                options = ", ".join(map(repr, (lists[0].options or [])[:30]))
                why = f"{lists[0].name!r} has no option with exactly the name that step {self._number} gives"
                return self._declined(why, **{"Options": options} if options else {})
        name = min((name for _, name in names), key=lambda name: len(name.text))
        there = {f"{node.role} {node.name!r}": node.name.casefold() for node in screen.nodes[:2000] if node.name}
        wanted = self._fill(name.text).casefold()
        close = set(difflib.get_close_matches(wanted, set(there.values()), n=5, cutoff=0.6))
        nearest = [each for each, text in there.items() if text in close or (wanted in text and len(text) < 80)]
        return self._declined(
            f"nothing that step {self._number} can act on is named exactly {as_written(name.text)!r}",
            **{"Nearest": ", ".join(nearest[:5])} if nearest else {},
        )

    def _declined(self, why: str, **details: str) -> ModelError:
        self._hide_passwords()
        return ModelError(
            redact(f"No model is set up, and the built-in reader declines: {why}."),
            **details,
            Next="\n".join([f"spell out each step, as in: {_EXAMPLE}", *WAYS_TO_GET_A_MODEL]),
        )

    def _hide_passwords(self) -> None:
        """An error quotes the instruction, and a password that was never typed is not known as one yet."""
        masked = {plain_name(node.name) for node in self._screen().nodes if "password" in node.flags}
        readings = [step.reading for steps in self._all_steps for step in steps]
        passwords = [
            each.values[0]
            for each in readings
            if each.action in ("type", "set")
            and each.name
            and (re.search(_PASSWORD, each.name.text) or plain_name(each.name.text) in masked)
        ]
        for piece in self._instruction.pieces:
            # Beside the word itself, anything that is quoted or is no plain word may be one.
            beside = re.findall(rf"(?:{_PASSWORD}|(?i:in as|in with) \S+)(?: is| of| /|:| =)? (\S+)", piece.text)
            if re.search(_PASSWORD, piece.text) and (first := re.search(r"(\S+) (?:into|in|as|for|is) ", piece.text)):
                beside.append(first[1])
            passwords += [self._instruction.restore(each) for each in beside if not each.isalpha()]
        for password in passwords:
            if not names_in(password) and not re.search(_PASSWORD + r"\Z", password):
                redact.add(UNNAMED, as_written(password))
