"""A numeric claim and its result. Every front end makes these, and every command reads them."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple, Protocol

from validator.model import UNCHECKED, Place

if TYPE_CHECKING:
    from validator.calc.exact import Fraction
    from validator.calc.figure import Figure
    from validator.items import Record
    from validator.kb.scopes import Printing
    from validator.kb.source import Source
    from validator.model import Span

# The rule under which each kind of claim is reported.
EQUATION, COMPARISON, TABLE = "claim-equation", "claim-comparison", "claim-table"
DECLARED, DERIVED, FACT, WORKING = "claim-declared", "claim-derived", "claim-fact", "claim-working"
VIEW = "view-stale"
_MOST_LISTED = 21


class Evidence(Enum):
    """How sure it is that a figure was meant to equal what it is set against. That decides what kbcheck may do."""

    DECLARED = "declared"  # the writer has said so: it may fail the gate, and be rewritten
    FORM = "form"  # a closed form in prose, or a total: it may fail, or warn
    COPY = "copy"  # it repeats a field, or fits the other rows of a table about records: it may warn, and be corrected
    INPUT = (
        "input"  # an input of some working, set against its source or its other holes: it may fail the gate
    )


@dataclass(slots=True)
class Claim:
    """Says that the figure `stated` equals some value. It has none if its cell or its formula cannot be read."""

    rule: str
    place: Place  # what a finding underlines
    stated: "Figure | None"
    evidence: Evidence
    name: str = ""  # that of its hole, its form or its check
    text: str = ""  # how it reads, if that is not the text at its place
    figure_span: "Span | None" = None  # where the figure stands, if the claim is more than that
    row: "Span | None" = None  # the row that it is worked out from
    is_copy: bool = False  # it repeats one value, and computes nothing
    equation: str = ""  # what its writer says that it equals

    @property
    def figure_place(self) -> Place:
        """Where its figure stands."""
        return self.place._replace(span=self.figure_span) if self.figure_span else self.place

    def text_in(self, source: "Source") -> str:
        """Returns how it reads in the record or the document that holds it."""
        return self.text or source.text_at(self.place)[slice(*self.place.span or (None,))]


class Input(NamedTuple):
    """Something that a result was worked out from. One with no `note` stands in plain sight of the claim.

    A step of a working file is no figure, and leads on `through` its own inputs.
    """

    place: Place
    note: str = ""
    through: "Sequence[Input]" = ()


class Explanation(NamedTuple):
    """A verdict in words: the calculation, the likely slip, and what to do about it."""

    calculation: str
    hint: str = ""
    help: str = ""


class Carried(Protocol):
    """A knowledge base in which corrections have been carried through."""

    def record(self, address: str) -> "Record":
        """Returns a record as it is now."""

    def corrected(self, place: Place) -> "Result | None":
        """Returns the result of the figure at a place with its new numbers, if that figure is out of date."""

    def recomputed(self, place: Place) -> "Result | None":
        """Returns the same, and also for a worked figure whose digits stay, since it stands for its unrounded value."""


def _no_inputs() -> Sequence[Input]:
    return ()


@dataclass(slots=True)
class Result:
    """The verdict on a claim. Most are only counted, so its words and its inputs are worked out when asked for."""

    claim: Claim
    verdict: str
    explain: Callable[[], Explanation]
    direct_inputs: Callable[[], Sequence[Input]] = _no_inputs
    numbers: "Sequence[Fraction]" = ()  # the digits that the figure should have; two for a range
    reading: int = 0
    decided: int = 0  # the flags on which every reading that holds agrees
    is_past_limit: bool = False
    is_stuck: bool = False  # it is unchecked for an error, and not for a missing input
    printings: "Sequence[Printing]" = ()  # the figures of saved texts that it rests on
    is_printed: bool = False  # it rests on nothing else
    rests_on_all: bool = (
        False  # it is a worked figure that any new record may change, and is treated as a view is
    )
    # What follows is for corrections. `recompute` gives its `numbers` again, and () if it has none.
    recompute: "Callable[[Carried], Sequence[Fraction]] | None" = None
    caution: str = ""  # why its tie to its inputs is too weak for it to be rewritten unasked
    twins: "Sequence[Result]" = ()  # the other fields or equations that give the same figure
    is_cut_off: bool = False  # its column drops digits, and does not round

    def inputs(self) -> Iterator[Input]:
        """Yields each input once, and what lies behind each step."""
        return flattened(self.direct_inputs())

    def listed_inputs(self) -> tuple[tuple[Place, str], ...]:
        """Returns the first inputs that are worth pointing at, each with its note."""
        noted = ((each.place, each.note) for each in self.inputs() if each.note)
        return tuple(itertools.islice(noted, _MOST_LISTED))


class Follower(NamedTuple):
    """A figure that corrections are carried into. `before` are the numbers that it should have had at the base.

    For a copy, `present` is its result against the records as they are now, if that holds.
    """

    result: Result
    before: "Sequence[Fraction] | None"
    present: Result | None = None


def flattened(inputs: Sequence[Input]) -> Iterator[Input]:
    """Yields each of these inputs once, and what lies behind each step."""
    waiting, seen = list(reversed(inputs)), set()
    while waiting:
        each = waiting.pop()
        if each.place not in seen:
            seen.add(each.place)
            yield each
            waiting += reversed(each.through)


def unchecked(claim: Claim, reason: str) -> Result:
    """Returns the result of a claim that could not be judged."""
    return Result(claim, UNCHECKED, lambda: Explanation(reason))
