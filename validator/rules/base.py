"""What a rule is. The engine knows rules by this interface alone."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from validator.config.definitions import RecordType
from validator.items import Item
from validator.kb.change import Change
from validator.kb.snapshot import Snapshot
from validator.kb.source import Source
from validator.kb.text_limits import MAX_FINDINGS, Pages, bounded_pages, too_many_findings
from validator.model import OFF, VERDICTS, Fault, KbcheckError, Place
from validator.refs.uses import Use

# What a rule may need of every file, besides what it collects itself.
SCHEMAS, NAMES, REFERENCES, LINKS = "schemas", "names", "references", "links"
# What a finding's value is, where the baseline must know.
TEXT, RECORD_ID = "text", "record id"

WAIVE = "to keep a deliberate figure, run `kbcheck waive PATH:LINE --reason TEXT`"


# An example's file as it is in the commit before, for a rule that finds nothing without a base.
AT_BASE = "HEAD:"


def crash_message(path: str, error: Exception) -> str:
    """Returns the message for an internal error in one file."""
    return f"{path}: internal error, so this file was not fully checked: {type(error).__name__}: {error}"


class Tally:
    """The faults of one file, and how many of its claims hold, fail and are unchecked."""

    def __init__(self) -> None:
        self.counts = [0, 0, 0]
        self.faults: list[Fault] = []
        self._is_full = False

    def count(self, verdict: str) -> None:
        """Counts one claim."""
        self.counts[VERDICTS.index(verdict)] += 1

    def extend(self, counts: Sequence[int], faults: Iterable[Fault]) -> None:
        """Takes in what another tally has gathered."""
        self.counts = [known + more for known, more in zip(self.counts, counts, strict=True)]
        self.faults += faults

    def has_room(self, place: Place, record: str | None) -> bool:
        """Says whether a fault at this place is within the limit. The first that is not is told so."""
        if len(self.faults) < MAX_FINDINGS:
            return True
        if not self._is_full:
            self._is_full = True
            self.faults.append(too_many_findings(place, record))
        return False

    def pages(self, source: Source) -> Pages:
        """Returns the pages to read for claims, and adds a fault if the limit on figures cuts them short."""
        pages, fault = source.shared(bounded_pages)
        if fault and fault not in self.faults:
            self.faults.append(fault)
        return pages


class Tallies(dict[str, Tally]):
    """A tally for each address, made when it is first asked for. `notices` say what could not be checked."""

    def __init__(self) -> None:
        super().__init__()
        self.crashes: list[str] = []
        self.notices: list[str] = []

    def __missing__(self, address: str) -> Tally:
        return self.setdefault(address, Tally())

    @contextmanager
    def contained(self, path: str) -> Iterator[None]:
        """Notes a crash in the `with` block and goes on, so that one file hides the findings of no other."""
        try:
            yield
        except KbcheckError:
            raise
        except Exception as error:
            self.crashes.append(crash_message(path, error))


@dataclass(frozen=True)
class Rule:
    """One rule: its manual page, the hooks by which it finds faults, and how those are treated.

    `failing` and `passing` are small knowledge bases, by path: the rule's examples and its tests.
    """

    name: str
    severity: str
    summary: str
    explanation: str
    failing: dict[str, str]
    passing: dict[str, str]
    needs: tuple[str, ...] = ()

    # How it finds faults. docs/architecture.md has a table of these hooks.
    # Runs on each item alone. What it returns must be plain data: it is cached, and handed to `check`.
    collect: Callable[[Source, Tally], Any] | None = None
    # The same for an item's numbers, which no schema bears on. `check` is called with what each returns.
    read: Callable[[Source, Tally], Any] | None = None
    check: Callable[[Snapshot, Item, Any, Tally], None] | None = None
    # For a slow `check`: whether an item gives it anything to do. It then runs in workers, and its results are stored.
    has_work: Callable[[Snapshot, Item, Any], bool] | None = None
    # Runs once, and may read the ties of every item, but not the facts.
    check_all: Callable[[Snapshot, Tallies], None] | None = None
    # The same, for faults that stand in the items which it is handed.
    check_items: Callable[[Snapshot, Sequence[Item], Tallies], None] | None = None
    # For what needs the base. It is handed the items that are asked about.
    check_change: Callable[[Change, Sequence[Item], Tallies], None] | None = None
    # For a rule about broken references: whether one is its own, and the fault to report.
    covers: Callable[[Use], bool] | None = None
    explain: Callable[[Use, Snapshot], Fault] | None = None
    notices: Callable[[Snapshot, Sequence[Item]], Iterable[str]] | None = (
        None  # what it could not check in some items
    )

    # How the baseline knows its faults.
    value_is: str = ""
    known_as: str = ""  # the rule under whose name the baseline also knows them
    # The kind of claim. Another release may have cut one differently, or given it to a sibling rule.
    reads: str = ""
    # Whether an entry with this value may be needed by a run that has another base.
    lasts: Callable[[Snapshot, Item, object], bool] = lambda *_: False
    # The fields of a type at which this rule's configured checks would point, were they not off.
    fields_off: Callable[[RecordType], Iterable[str]] = lambda _: ()
    reads_others: bool = False  # an unreadable record elsewhere can hide its fault

    # When its faults are shown.
    # Whether it says why a file could not be read. Such a rule collects even when it is not selected.
    is_about_reading: bool = False
    is_about_new_figures: bool = False  # with a base, it asks only about figures that are new or changed
    is_shared: bool = False  # its fault belongs to each related file too
    # Where two rules of one severity see one fault, the higher rank is shown. With None, both are.
    rank: Callable[[Fault], int | None] = lambda _: 1

    @property
    def family(self) -> str:
        """The first word of its name, which selects it too."""
        return self.name.partition("-")[0]

    @property
    def is_opt_in(self) -> bool:
        """Whether it is off until it is named. Its family's name does not turn it on."""
        return self.severity == OFF

    @property
    def needs_a_base(self) -> bool:
        """Whether it finds nothing without a base."""
        return bool(self.check_change) and not (self.collect or self.read or self.check_all)


def split_example(files: dict[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    """Returns an example's files in the commit before, and its files now."""
    before = {path.removeprefix(AT_BASE): text for path, text in files.items() if path.startswith(AT_BASE)}
    return before, {path: text for path, text in files.items() if not path.startswith(AT_BASE)}


def example(directory: str, record_id: str, fields: str = "") -> dict[str, str]:
    """Returns one record of an example. Fields that every record needs are left out, and no schema applies."""
    return {f"data/{directory}/{record_id}.yaml": f"id: {record_id}\n{fields}".rstrip("\n") + "\n"}


def outranks_schema_if_text(fault: Fault) -> int:
    """Ranks a fault against the schema's. About a value that is not even text, the schema's finding says it better."""
    return 1 if isinstance(fault.value, str) else -1
