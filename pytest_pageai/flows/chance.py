"""Random text that comes out the same on every replay."""

import hashlib
import os
import random
import secrets
import string

from .call import Call
from .state import TestRun

_ALPHABETS = {"a": string.ascii_lowercase, "A": string.ascii_uppercase, "9": string.digits, "-": "!#%*-_"}


def shape_of(password: str) -> str:
    return "".join(
        "a" if each.islower() else "A" if each.isupper() else "9" if each.isdigit() else "-" for each in password
    )


class Chance:
    """Follows from a flow's seed. It differs for each test, case and loop turn, but not by run or machine."""

    def __init__(self, test: TestRun, call: Call) -> None:
        self.seed = ""  # made when first needed, and then recorded
        self.gave_address = False
        self.in_sub_flow = False
        self._test, self._call = test, call
        self._turns: dict[str, str] = {}

    def _turn(self) -> str:
        self.seed = self.seed or secrets.token_hex(4)
        if self.seed not in self._turns:
            turns = self._test.run.turns if self._test.fixture else self._test.turns
            turns[self.seed] += 1
            self._turns[self.seed] = f"{self.seed} {self._owner()} {turns[self.seed]}"
        return self._turns[self.seed]

    def _owner(self) -> str:
        test = self._test
        if test.fixture:  # of wider scope, so each worker sets it up for itself
            return os.environ.get("PYTEST_XDIST_WORKER", "gw0")
        if self._call.site.function == test.function and not self.in_sub_flow:
            return test.case  # without the test's name, so that the address survives a rename
        module = test.node_id.partition("::")[0].rpartition("/")[2]
        return f"{module} {test.function} {test.case}"

    def address_tag(self, nth: int) -> str:
        turn = self._turn()
        fresh = self._test.run.settings.fresh_emails if self._call.fresh_emails is None else self._call.fresh_emails
        self.gave_address = not fresh
        return secrets.token_hex(5) if fresh else hashlib.sha256(f"{turn} {nth}".encode()).hexdigest()[:10]

    def password(self, name: str, shape: str) -> str:
        chance = random.Random(f"{self._turn()} {name}")
        return "".join(chance.choice(_ALPHABETS[kind]) for kind in shape)
