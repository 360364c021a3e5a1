"""Names the familiar slip that may lie behind a claim that fails."""

from validator.calc.dimensions import (
    BANDWIDTH,
    DATA,
    OPERATIONS,
    THROUGHPUT,
    power_of,
)
from validator.calc.exact import Fraction
from validator.calc.quantity import Quantity


def _familiar_factors(stated: Quantity) -> list[tuple[Fraction, str]]:
    data = power_of(DATA, stated.dimension)
    operations = power_of(OPERATIONS, stated.dimension)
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
    if not data:
        return factors
    for power, prefix in enumerate(prefixes, 1):
        factors.append(
            (Fraction(1024, 1000) ** power, f"1000 against 1024: {prefix}B mixed up with {prefix}iB?")
        )
    return factors


def familiar_slip(computed: Quantity, stated: Quantity) -> str:
    """Returns why a failed claim may be off, or "" if the gap is no familiar one."""
    if not computed.value or not stated.value:
        return ""
    ratio = abs(max(computed.value / stated.value, stated.value / computed.value))
    factor, reason = min(_familiar_factors(stated), key=lambda entry: abs(ratio / entry[0] - 1))
    # The binary factors lie so close together that only a near-exact fit says anything.
    if abs(ratio / factor - 1) <= (Fraction(1, 25) if factor >= 2 else Fraction(1, 400)):
        return f"off by {reason}"
    is_inverted = not stated.dimension and abs(computed.value * stated.value - 1) <= Fraction(1, 25)
    return "the ratio is inverted" if is_inverted else ""
