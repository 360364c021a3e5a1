"""What a rule is. The engine knows rules by this interface alone."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from validator.config.definitions import RecordType
from validator.items import Item
from validator.kb.snapshot import Snapshot
from validator.kb.source import Source
from validator.kb.text_limits import MAX_FINDINGS, Pages, bounded_pages, too_many_findings
from validator.model import FAILS, VERDICTS, Claim, Fault, FieldPath, Place
from validator.refs.uses import Use

# What a rule may need of every file, besides what it collects itself.
SCHEMAS, NAMES, REFERENCES, LINKS = "schemas", "names", "references", "links"
# What a finding's value is, where the baseline must know.
TEXT, RECORD_ID = "text", "record id"

WAIVE = "to keep a deliberate figure, run `kbcheck waive PATH:LINE --reason TEXT`"


class Inputs(NamedTuple):
    """The other files that a check reads, or None for any; and what else it has looked up."""

    paths: Collection[str] | None
    looked_up: object = None


class Tally:
    """One file's faults and verdicts. A claim is written out only if it fails, or if all of them are wanted."""

    def __init__(self, *, keep_claims: bool = False) -> None:
        self.counts = [0, 0, 0]
        self.faults: list[Fault] = []
        self.claims: list[Claim] = []
        self.worked: list[Place] = []  # the figures that have an equation
        self.keeps_claims = keep_claims
        self._is_full = False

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

    def has_room(self, place: Place, record: str | None) -> bool:
        """Whether a fault at this place is within the limit. The first that is not is told so."""
        if len(self.faults) < MAX_FINDINGS or self.keeps_claims:
            return True
        if not self._is_full:
            self._is_full = True
            self.faults.append(too_many_findings(place, record))
        return False

    def pages(self, source: Source) -> Pages:
        """Those to read for claims. A listing of all claims has no limit."""
        if self.keeps_claims:
            return source.pages
        pages, fault = source.shared(bounded_pages)
        if fault and fault not in self.faults:
            self.faults.append(fault)
        return pages

    def record(self, claim: Claim, fault: Fault) -> None:
        self.add(claim.verdict, lambda: claim, lambda _: fault)


Tallies = defaultdict[str, Tally]


@dataclass(frozen=True)
class Rule:
    """`failing` and `passing` are small knowledge bases, by path: the rule's manual and its tests."""

    name: str
    severity: str
    summary: str
    explanation: str
    failing: dict[str, str]
    passing: dict[str, str]

    # The commit that the examples change, for a rule that finds nothing without a base to compare with.
    before: dict[str, str] | None = None
    needs: tuple[str, ...] = ()
    # Runs on each file alone. What it returns must be plain data: it is cached, and handed to `check`.
    collect: Callable[[Source, Tally], Any] | None = None
    # The same for a file's numbers, which no schema bears on. It is cached apart, and skipped where a change
    # cannot reach. At most one of the two returns anything.
    read: Callable[[Source, Tally], Any] | None = None
    check: Callable[[Snapshot, Item, Any, Tally], None] | None = None
    # For a slow `check`: what it may read, or None if there is nothing to check. It then runs in workers, and its
    # results are remembered.
    depends: Callable[[Snapshot, Item, Any], Inputs | None] | None = None
    check_all: Callable[[Snapshot, Tallies], None] | None = None
    # For a rule about broken references: whether one is its own, and the fault to report.
    covers: Callable[[Use], bool] | None = None
    explain: Callable[[Use, Snapshot], Fault] | None = None
    # Whether a baseline entry with this value may be needed by a run that has another base.
    lasts: Callable[[Snapshot, Item, object], bool] = lambda *_: False
    # What the rule could not check.
    notices: Callable[[Snapshot], Iterable[str]] | None = None

    # The fields of a type at which this rule's configured checks would point, were they not off.
    fields_off: Callable[[RecordType], Iterable[str]] = lambda _: ()
    is_about_reading: bool = (
        False  # it says why a file could not be read, and collects even when not selected
    )
    is_opt_in: bool = False  # only its own name turns it on, and not its family's
    is_shared: bool = False  # its fault belongs to each related file too
    reads_others: bool = False  # an unreadable record elsewhere can hide its fault
    value_is: str = ""
    is_declared: bool = (
        False  # the writer has said what its figure follows from, so that it explains other faults
    )
    reads: str = ""  # rules that read the same kind of claim may have drawn the line between them elsewhere
    known_as: str = ""  # the rule under whose name the baseline also knows its faults
    overlaps: bool = False  # it may object to a value that another rule objects to
    subject: Callable[[Fault], FieldPath] | None = (
        None  # the value that a fault is about, if wider than its place
    )
    # Where two rules of one severity see one fault, the higher rank is shown. With None, both are.
    rank: Callable[[Fault], int | None] = lambda _: 1

    @property
    def family(self) -> str:
        return self.name.partition("-")[0]


def example(directory: str, record_id: str, fields: str = "") -> dict[str, str]:
    """One record of an example. Fields that every record needs are left out, and no schema applies."""
    return {f"data/{directory}/{record_id}.yaml": f"id: {record_id}\n{fields}".rstrip("\n") + "\n"}


def outranks_schema_if_text(fault: Fault) -> int:
    """About a value that is not even text, the schema's finding says it better."""
    return 1 if isinstance(fault.value, str) else -1
