"""What every rule has in common."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from validator.model import FAILS, VERDICTS, Claim, Fault


class Rule(NamedTuple):
    """`failing` and `passing` are small knowledge bases, by path: the rule's manual and its tests."""

    name: str
    severity: str
    summary: str
    explanation: str
    failing: dict[str, str]
    passing: dict[str, str]

    @property
    def family(self) -> str:
        return self.name.partition("-")[0]


def example(directory: str, record_id: str, fields: str = "") -> dict[str, str]:
    """One record of an example. Fields that every record needs are left out, and no schema applies."""
    return {f"data/{directory}/{record_id}.yaml": f"id: {record_id}\n{fields}".rstrip("\n") + "\n"}


class Tally:
    """Counts verdicts. A claim is written out only if it fails, or if all of them are wanted."""

    def __init__(self, *, keep_claims: bool = False) -> None:
        self.counts = [0, 0, 0]
        self.faults: list[Fault] = []
        self.claims: list[Claim] = []
        self.keeps_claims = keep_claims

    def count(self, verdicts: Iterable[str]) -> None:
        for verdict in verdicts:
            self.counts[VERDICTS.index(verdict)] += 1

    def add(self, verdict: str, describe: Callable[[], Claim], fault: Callable[[Claim], Fault]) -> None:
        self.counts[VERDICTS.index(verdict)] += 1
        if verdict == FAILS or self.keeps_claims:
            claim = describe()
            if self.keeps_claims:
                self.claims.append(claim)
            if verdict == FAILS:
                self.faults.append(fault(claim))


WAIVE = "to keep a deliberate figure, run `kbcheck baseline` and give its entry a `reason`"
