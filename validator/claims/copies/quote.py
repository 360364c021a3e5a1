"""A figure in text, beside the fields that it repeats or follows from."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from validator.calc.exact import Fraction
from validator.calc.figure import Figure
from validator.calc.quantity import Quantity
from validator.calc.verdict import familiar_slip
from validator.claims.copies.slots import Slot, follow
from validator.items import Record
from validator.model import FAILS, FieldPath, Place, Span, quote

BY_VALUE = "only its value ties it to the field"
IN_QUOTATION = "it is in a quotation"


class Named(NamedTuple):
    """The records that one name stands for, each with its slots."""

    records: list[tuple[Record, list[Slot]]]
    is_exact: bool


@dataclass(slots=True)
class Quote:
    """`expected` works out the figure's digits from a version of the record, and so can follow a change.

    With no `record`, it is a table's cell whose field was not found. `caution` says why a machine should not
    rewrite it unasked.
    """

    place: Place
    verdict: str
    working: str
    figure: Figure | None = None
    record: Record | None = None
    fields: tuple[FieldPath, ...] = ()
    expected: Callable[[Record], Fraction | None] | None = None
    is_computed: bool = False
    is_cut_off: bool = False  # its column drops digits, and does not round
    caution: str = ""
    hint: str = ""
    whole: Span = (0, 0)  # its table or its sentence
    # New digits for the cells of its table, by where they start. `expected` takes them for the cells that it `reads`.
    corrections: dict[int, Fraction] | None = None
    reads: tuple[int, ...] = ()
    twins: "list[Quote]" = field(default_factory=list)  # the other fields that it fits as well


class Option(NamedTuple):
    """A slot that a figure may repeat. One of the figure's digits would be worth `scale`."""

    record: Record
    slot: Slot
    scale: Fraction

    @property
    def number(self) -> Fraction:
        return self.slot.value / self.scale

    def expected(self, record: Record) -> Fraction | None:
        found = self.slot if record is self.record else follow(self.slot, record)
        return found.value / self.scale if found else None

    def quote(self, text: Place, figure: Figure, verdict: str, doubt: str = "") -> Quote:
        record, slot, scale = self
        working, hint = f"{record.key} has {slot.label} = {slot.shown}" + f", but {doubt}" * bool(doubt), ""
        if verdict == FAILS:
            working = f"the text says {quote(figure.text)}, but {working}"
            stated = Quantity(figure.number * scale, slot.unit.dimension, unit=figure.unit)
            hint = familiar_slip(Quantity(slot.value, slot.unit.dimension), stated)
        place, is_computed = text._replace(span=figure.span), bool(slot.fact.value)
        return Quote(
            place, verdict, working, figure, record, slot.fields, self.expected, is_computed, hint=hint
        )


def options_for(figure: Figure, named: Named) -> list[Option]:
    return [
        Option(record, slot, scale)
        for record, slots in named.records
        for slot in slots
        for scale in slot.scales(figure)
    ]


def fitting(figure: Figure, options: list[Option]) -> list[Option]:
    """For each slot, the plainest reading that gives the figure."""
    found: dict[int, Option] = {}
    for option in options:
        if figure.rounds_from(option.number):
            found.setdefault(id(option.slot), option)
    return list(found.values())


def nearest(figure: Figure, options: list[Option]) -> Option:
    """Of each slot, only its plainest reading."""
    plainest = {id(option.slot): option for option in reversed(options)}
    found: Option = min(plainest.values(), key=lambda option: abs(option.number - figure.number))
    return found


def is_distinctive(figure: Figure) -> bool:
    """Whether a bare number is unlikely to equal a field by chance."""
    digits = (figure.written.value / figure.written.step).numerator
    if digits >= 1000:
        return digits % 1000 > 0
    return digits > 100 and digits % 10 > 0 and (figure.written.is_decimal or digits % 32 > 0)
