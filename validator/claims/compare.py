"""The one comparison of a figure with a value. docs/expressions.md states its rules for curators."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from validator.calc.dimensions import BANDWIDTH, FREQUENCY, has_unknown_unit, without_counts
from validator.calc.exact import ZERO, CalcError, Fraction
from validator.calc.figure import ABOUT, ABOVE, AT_LEAST, AT_MOST, BELOW, EXACTLY, Figure
from validator.calc.quantity import Quantity
from validator.calc.readings import AS_WRITTEN, BINARY, BINARY_BYTES, ROUNDED
from validator.calc.rounding import HEDGE_SLACK
from validator.calc.units import PERCENT, base_unit, describe
from validator.model import FAILS, HOLDS, UNCHECKED

EQUALS = "equals"
TOO_ROUGH = "its operands are too rough to tell: only their rounding reaches it"
_MOST_ROUNDING = Fraction(1, 20)
_VERBAL_SLACK = {"": Fraction(1, 8), ABOUT: Fraction(1, 5), EXACTLY: Fraction(1, 50)}
_SHORT_OF_A_STEP = Fraction(999, 1000)


class OtherKind(CalcError):
    """A value and its figure are in different kinds of unit."""


class UnknownUnit(OtherKind):
    """They differ by a symbol that is not known, so that the figure may well be right."""


def allowed(
    figure: Figure, reading: int | None = AS_WRITTEN, *, is_text: bool = True, of_exact: bool = False
) -> Quantity:
    """Returns all the values of which a figure is a fair rounding. With no `reading`, its unit is left out.

    Text is allowed more than data is. `of_exact` says that no operand was rounded, so that `exactly` is taken at its word.
    """
    written, hedge = figure.written, figure.hedge
    if hedge == ABOUT and reading and reading & figure.flags & BINARY_BYTES:
        hedge = ""  # the allowance for GiB does not add to a hedge's
    if figure.is_spelled and figure.is_factor:
        margin = written.value * _VERBAL_SLACK.get(hedge, _VERBAL_SLACK[""])
        return figure.quantity(margin, margin, reading)
    if hedge == EXACTLY or figure.is_count:
        margin = ZERO if of_exact and hedge else written.step / 2
        return figure.quantity(margin, margin, reading)
    margin = written.result_margin
    if hedge == ABOUT:
        margin = max(margin, written.hedged_margin if is_text else written.value * HEDGE_SLACK)
    may_be_cut_off = (
        is_text and written.value >= 10 * written.step and not (figure.is_spelled or figure.is_bound)
    )
    above = max(margin, written.step * _SHORT_OF_A_STEP) if may_be_cut_off else margin  # 153 for 153.6
    return figure.quantity(margin, above, reading)


def with_tolerance(stated: Quantity, tolerance: Quantity) -> Quantity:
    """Returns the stated value, give or take a share of it or a quantity of its own kind."""
    if not tolerance.dimension and (tolerance.unit is PERCENT or stated.dimension):
        margin = abs(tolerance.value * stated.value)
    else:
        margin = abs(tolerance.require(stated.dimension, "`tolerance`").value)
    return Quantity(stated.value, stated.dimension, stated.value - margin, stated.value + margin, stated.unit)


def _strictly(computed: Quantity, limit: Fraction, relation: str) -> str:
    if relation == BELOW:
        is_true, may_be_true = computed.value < limit, computed.low < limit
    else:
        is_true, may_be_true = computed.value > limit, computed.high > limit
    if is_true:
        return HOLDS
    return UNCHECKED if may_be_true else FAILS


def compare(computed: Quantity, stated: Quantity, relation: str = EQUALS) -> str:
    """Returns the verdict on "`computed` is `stated`", or is at most it, or below it, and so on.

    The interval of `stated` is all that it allows. That of `computed` is what the rounding of its operands leaves open,
    which may make up a small gap. If it has to make up a large one or a sign, the claim is unchecked.
    """
    if relation in (ABOVE, BELOW):
        return _strictly(computed, stated.value, relation)
    if computed.value > stated.high and relation != AT_LEAST:
        edge, is_reached = stated.high, computed.low <= stated.high
    elif computed.value < stated.low and relation != AT_MOST:
        edge, is_reached = stated.low, computed.high >= stated.low
    else:
        return HOLDS
    if not is_reached:
        return FAILS
    is_near = abs(computed.value - edge) <= _MOST_ROUNDING * min(abs(computed.value), abs(edge))
    return HOLDS if is_near else UNCHECKED


def compare_sides(left: Quantity, right: Quantity, relation: str = EQUALS) -> str:
    """Returns the verdict on two sides that are both calculated, so that the operands of each may have been rounded."""
    both = Quantity(
        left.value,
        left.dimension,
        left.low - (right.high - right.value),
        left.high + (right.value - right.low),
    )
    return compare(both, Quantity(right.value, right.dimension), relation)


def compare_figure(computed: Quantity, figure: Figure, reading: int | None = AS_WRITTEN) -> str:
    """Returns the verdict on a figure in text. `computed` has been worked out in the same `reading`."""
    if reading and reading & ROUNDED:
        step = figure.written.step * figure.scale_in(reading) / figure.suffix
        if (computed.value / step).denominator == 1:
            # The operands give other digits exactly. `2 x 24 W = 49 W` is as likely a slip as a rounding.
            is_reached = not figure.is_bound and computed.overlaps(allowed(figure, reading, is_text=False))
            return UNCHECKED if is_reached else FAILS
    stated = allowed(figure, reading, of_exact=computed.low == computed.high)
    return compare(computed, stated, figure.hedge if figure.is_bound else EQUALS)


def rounds_to(number: Fraction, figure: Figure) -> bool:
    """Says whether a figure's digits are a fair rounding of a number. A bound stands for its number here."""
    return compare(Quantity(number * figure.suffix), allowed(figure, None)) == HOLDS


def require_same_dimension(computed: Quantity, stated: Quantity) -> None:
    """Raises `CalcError` if two values in data are of different kinds."""
    if not computed.is_comparable(stated.dimension):
        missing = base_unit(stated.dimension - computed.dimension).symbol
        raise CalcError(
            f"the expression gives {describe(computed.dimension)}, but the stated value is "
            f"{describe(stated.dimension)}: a factor in {missing} is missing"
        )


def in_kind(value: Quantity, figure: Figure) -> Quantity:
    """Returns a value in its figure's dimension. Raises `OtherKind` if it is of another.

    Counts of tokens and operations may go unwritten. Bandwidth over a bus's bits is the rate of each pin.
    """
    if value.dimension == figure.dimension:
        return value
    is_pin_rate = (
        value.dimension == FREQUENCY and figure.dimension == BANDWIDTH and figure.unit and figure.unit.in_bits
    )
    if is_pin_rate or without_counts(value.dimension) == without_counts(figure.dimension):
        return value.scaled(1, figure.dimension)
    if has_unknown_unit(value.dimension - figure.dimension):
        raise UnknownUnit(
            "it has a unit that kbcheck does not know, which it can set only against the same symbol"
        )
    raise OtherKind(
        f"it comes to {describe(value.dimension)}, but its figure is {describe(figure.dimension)}"
    )


def compare_values(values: Sequence[Quantity], figure: Figure, reading: int = AS_WRITTEN) -> str:
    """Returns the verdict on a figure whose calculation may give a list. Raises `CalcError`.

    A list must round to the ends of a range, and one value must lie between them.
    """
    values = sorted((in_kind(value, figure) for value in values), key=lambda value: value.value)
    if figure.upper and len(values) > 1:
        low, high = figure.ends
        verdicts = (compare_figure(values[0], low, reading), compare_figure(values[-1], high, reading))
        if reading & ROUNDED:
            # One end may be exact, and the other rounded.
            exact = (
                compare_figure(values[0], low, reading ^ ROUNDED),
                compare_figure(values[-1], high, reading ^ ROUNDED),
            )
            verdicts = (best((verdicts[0], exact[0])), best((verdicts[1], exact[1])))
        return next((verdict for verdict in (FAILS, UNCHECKED) if verdict in verdicts), HOLDS)
    if values[0].value != values[-1].value:
        raise CalcError(f"{len(values)} values match where one is needed; narrow them, or use max() or min()")
    return compare_figure(values[0], figure, reading)


def best(verdicts: Iterable[str]) -> str:
    """Returns the verdict on a claim that may be read in several ways: it fails only if all of them do."""
    found = set(verdicts)
    return next((verdict for verdict in (HOLDS, UNCHECKED) if verdict in found), FAILS)


class Fit(NamedTuple):
    """The best verdict among some readings, with the first reading that has it, and the values in that."""

    verdict: str
    values: Sequence[Quantity]
    reading: int
    decided: int = 0  # the binary flags on which every reading that holds agrees


def _is_exact(fit: Fit, figure: Figure) -> bool:
    return fit.values[0].value == figure.exactly(fit.reading).value


def best_fit(work_out: Callable[[int], Sequence[Quantity]], figure: Figure, readings: Iterable[int]) -> Fit:
    """Works a calculation out in each reading, and returns how well it gives a figure. Raises `CalcError`."""
    fits: list[Fit] = []
    holding: list[Fit] = []
    for reading in readings:
        if holding and reading & ROUNDED and not holding[0].reading & ROUNDED:
            break
        values = work_out(reading)
        fits.append(Fit(compare_values(values, figure, reading), values, reading))
        if fits[-1].verdict == HOLDS:
            holding.append(fits[-1])
    if not holding:
        return next((fit for fit in fits if fit.verdict == UNCHECKED), fits[0])
    if len(holding) > 1 and not _is_exact(holding[0], figure):
        # `8K` is a fair rounding of 8,192 too, but no one comes to a multiple of 1,024 by chance.
        holding = [fit for fit in holding if fit.reading & BINARY and _is_exact(fit, figure)] or holding
    varying = 0
    for fit in holding:
        varying |= fit.reading ^ holding[0].reading
    return holding[0]._replace(decided=BINARY & ~varying)


def numbers_of(values: Sequence[Quantity], figure: Figure, reading: int) -> list[Fraction]:
    """Returns the digits that a figure should have for these values: the least and the greatest for a range."""
    numbers = sorted(in_kind(value, figure).value / figure.scale_in(reading) for value in values)
    return [numbers[0], numbers[-1]] if figure.upper and len(numbers) > 1 else numbers[:1]
