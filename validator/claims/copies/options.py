"""The fields that a figure in text may repeat, and the result of setting it against one."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from validator.calc.exact import Fraction
from validator.calc.figure import Figure
from validator.calc.quantity import Quantity
from validator.claims.claim import FACT, Carried, Claim, Evidence, Explanation, Input, Result
from validator.claims.compare import compare_figure, rounds_to
from validator.claims.copies.slots import Slot, follow
from validator.claims.slips import familiar_slip
from validator.items import Record
from validator.model import FAILS, HOLDS, UNCHECKED, FieldPath, Place, format_field, quote
from validator.syntax.document import value_at

BY_VALUE = "the number matches the field, but may mean something else"
HELP = "correct the text or the record"


class Named(NamedTuple):
    """The records that one name stands for, each with its slots."""

    records: list[tuple[Record, list[Slot]]]
    is_exact: bool


def field_inputs(record: Record, fields: Sequence[FieldPath]) -> list[Input]:
    """Returns some fields of a record as the inputs of a result."""
    return [
        Input(Place(record.address, at), f"{format_field(at)} = {value_at(record.value, at)}")
        for at in fields
    ]


class Option(NamedTuple):
    """A slot that a figure may repeat. One of the figure's digits would be worth `scale`."""

    record: Record
    slot: Slot
    scale: Fraction

    @property
    def number(self) -> Fraction:
        """Returns the digits that the figure would have if it repeated this slot."""
        return self.slot.value / self.scale

    def _recompute(self, carried: Carried) -> Sequence[Fraction]:
        slot = follow(self.slot, carried.record(self.record.address))
        return (slot.value / self.scale,) if slot else ()

    def _explain(self, figure: Figure, verdict: str, doubt: str) -> Explanation:
        slot = self.slot
        field = f"{self.record.key} has {slot.label} = {slot.shown}"
        if verdict != FAILS:
            return Explanation(f"{field}, but {doubt}" if doubt else field)
        stated = Quantity(figure.number * self.scale, slot.unit.dimension, unit=figure.unit)
        hint = familiar_slip(Quantity(slot.value, slot.unit.dimension), stated)
        return Explanation(f"the text says {quote(figure.text)}, but {field}", hint, HELP)

    def result(self, text: Place, figure: Figure, doubt: str = "") -> Result:
        """Sets a figure against this slot. With a `doubt` that it repeats the slot, it is unchecked.

        A bound is tied to a field only by its number, so that one which is merely true is unchecked too.
        """
        verdict = compare_figure(Quantity(self.number * figure.suffix), figure, None)
        if figure.is_bound and (verdict == HOLDS) != rounds_to(self.number, figure):
            verdict, doubt = UNCHECKED, doubt or "the text gives a bound, and no copy of it"
        elif doubt:
            verdict = UNCHECKED
        elif verdict != HOLDS:
            verdict = FAILS
        claim = Claim(
            FACT, text._replace(span=figure.span), figure, Evidence.COPY, is_copy=not self.slot.fact.value
        )
        return Result(
            claim,
            verdict,
            partial(self._explain, figure, verdict, doubt),
            partial(field_inputs, self.record, self.slot.fields),
            (self.number,),
            recompute=self._recompute,
        )


def holding(text: Place, figure: Figure, options: Sequence[Option], caution: str) -> Result:
    """Returns the result of a figure that fits some options. All but the first are its twins."""
    first, *twins = (option.result(text, figure) for option in options)
    first.twins, first.caution = twins, caution
    return first


def options_for(figure: Figure, named: Named) -> list[Option]:
    """Returns each slot of a name's records that suits a figure's unit, in each reading."""
    return [
        Option(record, slot, scale)
        for record, slots in named.records
        for slot in slots
        for scale in slot.scales(figure)
    ]


def fitting(figure: Figure, options: list[Option]) -> list[Option]:
    """Returns, for each slot, the plainest reading that gives the figure."""
    found: dict[int, Option] = {}
    for option in options:
        if rounds_to(option.number, figure):
            found.setdefault(id(option.slot), option)
    return list(found.values())


def nearest(figure: Figure, options: list[Option]) -> Option:
    """Returns the option that is nearest to a figure, among the plainest readings of the slots."""
    plainest = {id(option.slot): option for option in reversed(options)}
    found: Option = min(plainest.values(), key=lambda option: abs(option.number - figure.number))
    return found


def is_distinctive(figure: Figure) -> bool:
    """Says whether a bare number is unlikely to equal a field by chance."""
    digits = (figure.written.value / figure.written.step).numerator
    if digits >= 1000:
        return digits % 1000 > 0
    return digits > 100 and digits % 10 > 0 and (figure.written.is_decimal or digits % 32 > 0)
