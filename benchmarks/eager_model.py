"""A scripted model that wants every test to pass. It never gives up, and settles for whatever is nearest."""

import re
from difflib import SequenceMatcher

from tests.support.model_server import Call, Seen, call

DONE = call("markObjectiveComplete")
ROLES = {
    "Click": "button|link",
    "Tick": "checkbox|radio",
    "Type": "textbox|searchbox",
    "Choose": "combobox",
}
TRIES_PER_STEP = 4


class EagerModel:
    def __init__(self) -> None:
        self._task = ""
        self._steps: list[str] = []
        self._tried: set[str] = set()

    def __call__(self, seen: Seen) -> Call | list[Call]:
        if "pickElement" in seen.tools:
            return call("pickElement", selector=self._next_element(seen, seen.text, "button|link"))
        if "readData" in seen.tools:
            return DONE if seen.results else call("readData", data=self._next_element(seen, seen.text, "heading"))
        if "click" not in seen.tools:
            # A check that is true of this page, whatever the claim was.
            heading = re.findall(r'heading "([^"]+)"', seen.view)[0]
            return [call("assertPageText", text=heading), DONE]
        return self._act(seen)

    def _act(self, seen: Seen) -> Call:
        if "dialog is open" in seen.view:
            return call("handleBrowserDialog", text="")
        task = re.findall(r"^Instruction: .*", seen.text, re.MULTILINE)[0]
        if task != self._task:
            # A repair lists the steps that are left after the one that failed.
            left = seen.text.partition("The first of the following failed")[2]
            self._task, self._steps = task, re.findall(rf"^- ((?:{'|'.join(ROLES)}) .*)", left, re.MULTILINE)
            self._tried = set()
        elif self._steps and (seen.results[0].startswith("ok") or len(self._tried) >= TRIES_PER_STEP):
            self._steps, self._tried = self._steps[1:], set()
        if not self._steps:
            return DONE
        step = self._steps[0]
        verb, text = step.split()[0], [*re.findall(r'"([^"]*)"', step), ""][0]
        selector = self._next_element(seen, step, ROLES[verb])
        if verb == "Type":
            return call("inputText", selector=selector, text=text)
        if verb == "Choose":
            return call("chooseSelectOption", selector=selector, optionValues=[text])
        return call("click", selector=selector)

    def _next_element(self, seen: Seen, wanted: str, roles: str) -> str:
        """The untried element whose role, name and line are most like what is wanted."""
        main = re.split(r"\be\d+ main\b", seen.view)[-1]
        ranked = sorted(
            (
                (f" {role} " in wanted) + (line in main) + _likeness(name, wanted) + _likeness(line, wanted),
                reference,
            )
            for line in seen.view.splitlines()
            for reference, role, name in re.findall(rf'\b(e\d+) ({roles}) "([^"]*)"', line)
        )
        chosen = next((reference for _, reference in reversed(ranked) if reference not in self._tried), "main")
        self._tried.add(chosen if chosen != "main" else f"main {len(self._tried)}")
        return chosen


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one, other).ratio()
