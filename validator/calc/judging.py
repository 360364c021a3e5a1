"""The one judge of "is this figure that value", for working, declared claims and column formulas."""

from collections.abc import Iterator, Sequence

from validator.calc.exact import ONE, CalcError, Fraction
from validator.calc.figure import ABOUT, AS_WRITTEN, BINARY_UNITS, Figure
from validator.calc.quantity import Quantity
from validator.calc.units import BANDWIDTH, DATA, FREQUENCY, describe, without_counts


class OtherKind(CalcError):
    """A value and its figure are in different kinds of unit."""


def flags_of(figure: Figure) -> int:
    """The other readings that it has. A capacity in GB may mean GiB, but a rate may not."""
    is_capacity = (
        figure.unit and without_counts(figure.dimension) == DATA and figure.unit.binary != figure.unit.scale
    )
    return figure.suffix_flag | (BINARY_UNITS if is_capacity else 0)


def readings(flags: int) -> Iterator[tuple[int, int]]:
    """How to read the operands, and the result. The plainest comes first."""
    for reading in (reading for reading in range(flags + 1) if not reading & ~flags):
        yield reading, reading
        yield from [(AS_WRITTEN, reading), (reading, AS_WRITTEN)] * bool(reading)


def in_kind(value: Quantity, figure: Figure) -> Quantity:
    """Counts of tokens and operations may go unwritten. Bandwidth over a bus's bits is the rate of each pin."""
    is_pin_rate = (
        value.dimension == FREQUENCY and figure.dimension == BANDWIDTH and figure.unit and figure.unit.in_bits
    )
    if is_pin_rate or without_counts(value.dimension) == without_counts(figure.dimension):
        return value.scaled(1, figure.dimension)
    raise OtherKind(
        f"it comes to {describe(value.dimension)}, but its figure is {describe(figure.dimension)}"
    )


def scale_of(figure: Figure, reading: int) -> Fraction:
    """What one of its digits is worth."""
    return figure.ends[0].with_number(ONE).as_operand(reading & flags_of(figure)).value


def span_of(figure: Figure, reading: int = AS_WRITTEN, *, of_exact: bool = False) -> Quantity:
    """All that it may stand for. The allowance for GiB does not add to a hedge's."""
    reading &= flags_of(figure)
    if reading & BINARY_UNITS and figure.hedge == ABOUT:
        figure = figure.replace(hedge="")
    return figure.as_result(reading, of_exact=of_exact)


def gives(values: Sequence[Quantity], figure: Figure, reading: int = AS_WRITTEN) -> bool:
    """A list must round to the ends of a range, and one value must lie between them. Raises `CalcError`."""
    values = sorted((in_kind(value, figure) for value in values), key=lambda value: value.value)
    if figure.upper and len(values) > 1:
        pairs = zip((values[0], values[-1]), figure.ends, strict=True)
        return all(value.overlaps(span_of(end, reading)) for value, end in pairs)
    if values[0].value != values[-1].value:
        raise CalcError(f"{len(values)} values match where one is needed; narrow them, or use max() or min()")
    return values[0].overlaps(span_of(figure, reading, of_exact=values[0].low == values[0].high))
