"""The ways in which an expression may give a stated figure. They follow from the units that are written,
and never from the stated number."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

from validator.calc.arithmetic import value_of
from validator.calc.dimensions import DATA, OPERATIONS, power_of, without_tokens
from validator.calc.exact import ONE, Fraction
from validator.calc.figure import Figure, figures_of
from validator.calc.quantity import Quantity
from validator.calc.tree import Chain, Expression
from validator.calc.units import PERCENT, PLAIN, Unit
from validator.claims.compare import allowed
from validator.claims.prose.statement import Statement

_NEARLY_THE_FACTOR, _BINARY_DRIFT = Fraction(1, 12), Fraction(1, 7)
_MAX_CONSTANTS, _LEAST_CONSTANT = 4, 8
_PREFIX_STEPS = frozenset(Fraction(base) ** power for base in (1000, 1024) for power in range(-5, 6))
_OTHER_KINDS = "its two sides are not in the same kind of unit"
_OTHER_KINDS_BUT_NUMBER = f"only its number was checked, since {_OTHER_KINDS}"
ONLY_ITS_NUMBER = "only its number was checked, since no operand has its unit"
MAY_BE_A_COUNT = "one of its numbers may be a count"


class Candidate(NamedTuple):
    """A value that the stated one may be meant to equal. With a `reservation` it cannot confirm, and with a `doubt`
    it cannot fail. A `caveat` says how little its holding shows.
    """

    computed: Quantity
    stated: Quantity
    reservation: str = ""
    doubt: str = ""
    caveat: str = ""


def _constants(expression: Expression) -> list[Fraction]:
    """The bare terms of a product that may convert its units, each as the factor that it applies."""
    if not isinstance(expression, Chain) or expression.rest[0][0] not in "*/":
        return []
    factors, has_unit = [], False
    for symbol, term in (("*", expression.first), *expression.rest):
        if any(figure.unit for figure in figures_of(term)):
            has_unit = True
        elif (value := value_of(term).value) >= _LEAST_CONSTANT and (has_unit or value % 100 == 0):
            factors.append(value if symbol == "*" else 1 / value)
    return factors[-_MAX_CONSTANTS:]


def _converted_by_hand(expression: Expression, computed: Quantity, unit: Unit) -> Quantity | None:
    """In `800 Gb/s / 8 = 100 GB/s` the author has converted the unit, so it must not be converted again."""
    if not (constants := _constants(expression)):
        return None
    digits = value_of(expression, None).scaled(unit.scale, computed.dimension)
    needed = computed.value / digits.value if digits.value else ONE
    choices = (itertools.combinations(constants, size + 1) for size in range(len(constants)))
    if any(abs(math.prod(chosen) / needed - 1) < _NEARLY_THE_FACTOR for chosen in itertools.chain(*choices)):
        return digits
    has_bits = any(figure.unit.in_bits for figure in figures_of(expression) if figure.unit)
    factor = Fraction(1, 8) if has_bits else Fraction(8)
    is_to_bytes = power_of(DATA, unit.dimension) == 1 and has_bits != unit.in_bits and factor in constants
    return computed.scaled(1 / factor) if is_to_bytes else None


def _in_base_units(computed: Quantity, unit: Unit) -> Quantity:
    """A bare number of data counts bytes, unless the result is in bits."""
    missing = power_of(DATA, unit.dimension - computed.dimension)
    return computed.scaled(ONE if unit.in_bits else Fraction(8) ** missing, unit.dimension)


def _is_in_its_unit(expression: Expression, scale: Fraction) -> bool:
    """Whether bare numbers may give a result in a unit of this size. Steps such as `/ 2^30` say which that is."""
    terms = expression.rest if isinstance(expression, Chain) and expression.rest[0][0] in "*/" else ()
    factors = [
        value ** (1 if symbol == "*" else -1) for symbol, term in terms if (value := value_of(term).value)
    ]
    steps = [factor for factor in factors if factor != 1 and factor in _PREFIX_STEPS][-_MAX_CONSTANTS:]
    choices = (itertools.combinations(steps, size + 1) for size in range(len(steps)))
    drift = _BINARY_DRIFT if scale > 1 else 0
    if any(abs(math.prod(chosen) * scale - 1) <= drift for chosen in itertools.chain(*choices)):
        return True
    has_scale = any(figure.has_own_scale for figure in figures_of(expression))
    return not has_scale and all(1 / step <= 1024 or 1 / step < scale for step in steps)


def _of_bare_numbers(
    expression: Expression, computed: Quantity, stated: Figure, result: Quantity
) -> Iterator[Candidate]:
    """They are in base units. Where none has a scale of its own, the result's unit may also be a label."""
    unit, figures = stated.unit or PLAIN, figures_of(expression)
    caveat = ONLY_ITS_NUMBER if unit.dimension else ""
    yield Candidate(_in_base_units(computed, unit), result, caveat=caveat)
    suffix = stated.suffix if all(figure.suffix == 1 for figure in figures) else 1
    for scale in (scale for scale in dict.fromkeys((unit.scale * suffix, unit.scale)) if scale != 1):
        bytes_scale = scale if unit.in_bits else scale / Fraction(8) ** power_of(DATA, unit.dimension)
        reservation = "" if _is_in_its_unit(expression, bytes_scale) else "its numbers may be in that unit"
        yield Candidate(computed.scaled(scale, unit.dimension), result, reservation, caveat=caveat)


def _of_other_kinds(
    statement: Statement, computed: Quantity, stated: Figure, result: Quantity
) -> Iterator[Candidate]:
    """Bare numbers may stand for bytes or for operations. Any other gap leaves the claim in doubt."""
    unit, expression, figures = stated.unit or PLAIN, statement.readings[0], statement.operands
    missing = without_tokens(unit.dimension - computed.dimension)
    is_filled = bool(unit.dimension) and missing in (DATA, OPERATIONS) and not all(f.unit for f in figures)
    is_filled |= (
        not stated.unit and missing == -DATA and not statement.sentence.word(statement.tokens[1]).isalpha()
    )
    caveat = "" if is_filled else _OTHER_KINDS_BUT_NUMBER
    yield Candidate(
        _in_base_units(computed, unit), result, doubt="" if is_filled else _OTHER_KINDS, caveat=caveat
    )
    symbols = {figure.unit.symbol.partition("/")[0] for figure in figures if figure.unit}
    is_kept = not stated.unit or unit.symbol.partition("/")[0] in symbols
    yield Candidate(
        value_of(expression, None).scaled(unit.scale, unit.dimension),
        result,
        "" if is_kept else _OTHER_KINDS,
        caveat=_OTHER_KINDS_BUT_NUMBER,
    )


def _of_two_sides(expression: Expression, other: Expression, reading: int) -> Iterator[Candidate]:
    left, right = value_of(expression, reading), value_of(other, reading, is_measured=True)
    if left.is_comparable(right.dimension):
        yield Candidate(left, right)
    if not left.is_comparable(right.dimension) or _constants(expression) or _constants(other):
        doubt = "" if left.is_comparable(right.dimension) else _OTHER_KINDS
        yield Candidate(value_of(expression, None), value_of(other, None), doubt=doubt)


def candidates(statement: Statement, expression: Expression, reading: int) -> Iterator[Candidate]:
    """Yields each way in which an expression may give what a statement states, in one reading."""
    if not (stated := statement.result):
        yield from _of_two_sides(expression, statement.stated, reading)
        return
    computed = value_of(expression, reading)
    result = allowed(stated, reading, of_exact=computed.low == computed.high)
    if not statement.is_arithmetic:
        yield Candidate(computed, result)
    elif all(figure.unit in (None, PERCENT) for figure in statement.operands):
        yield from _of_bare_numbers(expression, computed, stated, result)
    elif not computed.is_comparable(result.dimension):
        yield from _of_other_kinds(statement, computed, stated, result)
    elif by_hand := _converted_by_hand(expression, computed, stated.unit or PLAIN):
        yield Candidate(by_hand, result)
        yield Candidate(computed, result, MAY_BE_A_COUNT)
    else:
        yield Candidate(computed, result)
