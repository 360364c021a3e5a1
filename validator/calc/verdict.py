"""Compares a computed quantity with a stated one, and names a familiar slip."""

from validator.calc.exact import CalcError, Fraction
from validator.calc.quantity import Quantity
from validator.calc.units import (
    BANDWIDTH,
    DATA,
    OPERATIONS,
    PERCENT,
    THROUGHPUT,
    Dimension,
    base_unit,
    describe,
    exponents,
)

EQUALS, AT_MOST, AT_LEAST = "equals", "at most", "at least"


def require_same_dimension(computed: Quantity, stated: Quantity) -> None:
    if not computed.is_comparable(stated.dimension):
        missing = base_unit(stated.dimension - computed.dimension).symbol
        raise CalcError(
            f"the expression gives {describe(computed.dimension)}, but the stated value is "
            f"{describe(stated.dimension)}: a factor in {missing} is missing"
        )


def satisfies(left: Quantity, relation: str, right: Quantity) -> bool:
    if relation == AT_MOST:
        return left.low <= right.high
    if relation == AT_LEAST:
        return left.high >= right.low
    return left.overlaps(right)


def with_tolerance(stated: Quantity, tolerance: Quantity) -> Quantity:
    """The stated value, give or take a share of it or a quantity of its own kind."""
    is_share = not tolerance.dimension and (tolerance.unit is PERCENT or bool(stated.dimension))
    margin = abs(
        tolerance.value * stated.value
        if is_share
        else tolerance.require(stated.dimension, "`tolerance`").value
    )
    return Quantity(stated.value, stated.dimension, stated.value - margin, stated.value + margin, stated.unit)


def _familiar_factors(dimension: Dimension) -> list[tuple[Fraction, str]]:
    data, _, operations, *_ = exponents(dimension)
    if dimension == BANDWIDTH:
        twice = "one direction mixed up with both"
    elif dimension == THROUGHPUT:
        twice = "a sparse figure mixed up with a dense one"
    else:
        twice = "something counted twice, such as direction or sparsity"
    factors = [(Fraction(2), f"a factor of 2: {twice}?")]
    if data or not dimension:
        factors.append((Fraction(8), "a factor of 8: bits mixed up with bytes?"))
    if operations or not dimension:
        training = "training (6 FLOPs a parameter) mixed up with inference (2)"
        factors.append((Fraction(3), f"a factor of 3: {training}?"))
    factors += [(Fraction(n), f"a factor of {n}: the wrong prefix?") for n in (1000, 1024)]
    if data or not dimension:
        factors += [
            (Fraction(1024, 1000) ** power, f"1000 against 1024: {prefix}B mixed up with {prefix}iB?")
            for power, prefix in enumerate("KMGT", 1)
            if dimension in (DATA, BANDWIDTH, DATA - OPERATIONS) or power == 1 or data
        ]
    return factors


def familiar_slip(computed: Quantity, stated: Quantity) -> str:
    """Why a failed claim may be off, or "" if the gap is no familiar one."""
    if not computed.value or not stated.value:
        return ""
    point = Quantity(computed.value, computed.dimension)
    for factor, reason in _familiar_factors(stated.dimension):
        # The small binary factors would fit any loose figure, so they must fit the point value.
        subject = computed if factor >= 2 else point
        if subject.scaled(factor).overlaps(stated) or subject.scaled(1 / factor).overlaps(stated):
            return f"off by {reason}"
    if not stated.dimension and point.inverse().overlaps(stated):
        return "the ratio is inverted"
    return ""
