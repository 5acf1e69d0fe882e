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
        self.fresh = test.run.settings.fresh_emails if call.fresh_emails is None else call.fresh_emails
        self._in_own_test = call.site.function == test.function
        self._test, self._call = test, call
        self._turn_seed = ""

    def of_sub_flow(self, seed: str) -> "Chance":
        chance = Chance(self._test, self._call)
        chance.seed, chance._in_own_test = seed, False
        return chance

    def _turn(self) -> str:
        if not self._turn_seed:
            self.seed = self.seed or secrets.token_hex(4)
            turns = self._test.run.turns if self._test.fixture else self._test.turns
            turns[self.seed] += 1
            self._turn_seed = f"{self.seed} {self._owner()} {turns[self.seed]}"
        return self._turn_seed

    def _owner(self) -> str:
        test = self._test
        if test.fixture:  # of wider scope, so each worker sets it up for itself
            return os.environ.get("PYTEST_XDIST_WORKER", "gw0")
        if self._in_own_test:
            return test.case  # without the test's name, so that the address survives a rename
        module = test.node_id.partition("::")[0].rpartition("/")[2]
        return f"{module} {test.function} {test.case}"

    def address_tag(self, nth: int) -> str:
        stable = hashlib.sha256(f"{self._turn()} {nth}".encode()).hexdigest()[:10]
        return secrets.token_hex(5) if self.fresh else stable

    def password(self, name: str, shape: str) -> str:
        chance = random.Random(f"{self._turn()} {name}")
        return "".join(chance.choice(_ALPHABETS[kind]) for kind in shape)
