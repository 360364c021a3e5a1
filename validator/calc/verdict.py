"""Compares a computed quantity with a stated one, and names a familiar slip."""

from validator.calc.exact import CalcError, Fraction
from validator.calc.quantity import Quantity
from validator.calc.units import (
    BANDWIDTH,
    PERCENT,
    THROUGHPUT,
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


def _familiar_factors(stated: Quantity) -> list[tuple[Fraction, str]]:
    data, _, operations, *_ = exponents(stated.dimension)
    twice = {
        BANDWIDTH: "one direction mixed up with both",
        THROUGHPUT: "a sparse figure mixed up with a dense one",
    }
    factors = [
        (Fraction(2), f"a factor of 2: {twice.get(stated.dimension, 'direction, sparsity, or K and V')}?")
    ]
    if data:
        factors.append((Fraction(8), "a factor of 8: bits mixed up with bytes?"))
    if operations or (not stated.dimension and stated.value >= 10**8):
        factors.append(
            (Fraction(3), "a factor of 3: training (6 FLOPs a parameter) mixed up with inference (2)?")
        )
    factors += [(Fraction(n), f"a factor of {n}: the wrong prefix?") for n in (1000, 1024)]
    # A figure in GB/s has passed no TB, so a gap of that size is chance.
    largest = stated.unit.symbol[0].upper() if stated.unit else ""
    prefixes = "".join("KMGT".partition(largest)[:2]) if largest else "KMGT"
    for power, prefix in enumerate(prefixes if data else "", 1):
        factors.append(
            (Fraction(1024, 1000) ** power, f"1000 against 1024: {prefix}B mixed up with {prefix}iB?")
        )
    return factors


def familiar_slip(computed: Quantity, stated: Quantity) -> str:
    """Why a failed claim may be off, or "" if the gap is no familiar one."""
    if not computed.value or not stated.value:
        return ""
    ratio = abs(max(computed.value / stated.value, stated.value / computed.value))
    factor, reason = min(_familiar_factors(stated), key=lambda entry: abs(ratio / entry[0] - 1))
    # The binary factors lie so close together that only a near-exact fit says anything.
    if abs(ratio / factor - 1) <= (Fraction(1, 25) if factor >= 2 else Fraction(1, 400)):
        return f"off by {reason}"
    is_inverted = not stated.dimension and abs(computed.value * stated.value - 1) <= Fraction(1, 25)
    return "the ratio is inverted" if is_inverted else ""
