"""A number as a text writes it, and the quantity that it stands for."""

from collections.abc import Iterable

from validator.calc.exact import ONE, ZERO, Fraction
from validator.calc.quantity import Quantity
from validator.calc.rounding import HEDGE_SLACK, Written
from validator.calc.tree import Expression, walk
from validator.calc.units import NUMBER, Dimension, Unit, without_tokens
from validator.model import Span

ABOUT, EXACTLY, AT_LEAST, AT_MOST = "about", "exactly", "at least", "at most"

# Honest ways to read what is written, as flags: GB for GiB, k for 1,024, and M for 1,024².
AS_WRITTEN, BINARY_UNITS, BINARY_K, BINARY_M = 0, 1, 2, 4
BINARY_SUFFIXES = {10**3: (BINARY_K, Fraction(1024, 1000)), 10**6: (BINARY_M, Fraction(1024, 1000) ** 2)}
_VERBAL_SLACK = {"": Fraction(1, 8), ABOUT: Fraction(1, 5), EXACTLY: Fraction(1, 50)}
_ROUNDED_OPERAND, _BOUND_REACH, _SHORT_OF_A_STEP = Fraction(1, 25), Fraction(1, 2), Fraction(999, 1000)


class Figure(Expression):
    """`written` includes the `suffix` of `70B`, but not the sign. `upper` ends a range.

    `start` and `end` cover it from its hedge to its unit, and `digits` the number alone.
    """

    unit: Unit | None = None
    upper: Written | None = None
    upper_digits: Span = (0, 0)
    suffix = 1
    sign = ""
    hedge = ""
    text = ""
    foreign = ""  # a unit that is not known
    per: tuple[str, ...] = ()  # the nouns that divide it, as in `GB/node`
    qualifiers: tuple[str, ...] = ()  # the words inside `989 dense TFLOPS`
    is_factor = False
    is_spelled = False
    is_adjective = False  # as in `a 72-GPU rack`

    def __init__(self, written: Written, digits: Span) -> None:
        self.written = written
        self.digits = digits
        self.start, self.end = digits

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def dimension(self) -> Dimension:
        return self.unit.dimension if self.unit else NUMBER

    @property
    def kind(self) -> Dimension:
        """Figures of one kind can be compared."""
        return without_tokens(self.dimension)

    @property
    def is_bare(self) -> bool:
        return not (self.unit or self.is_factor or self.foreign) and self.suffix == 1

    @property
    def has_own_scale(self) -> bool:
        """As `70B` and `7e10` have."""
        return self.suffix >= 10**6 or "e" in self.text.lower()

    @property
    def scale(self) -> Fraction:
        """What one of its digits is worth in base units."""
        return (self.unit.scale if self.unit else ONE) * self.suffix

    @property
    def number(self) -> Fraction:
        """Its digits and its sign alone."""
        return self.written.value / (-self.suffix if self.sign == "-" else self.suffix)

    @property
    def value(self) -> Fraction:
        size = self.written.value * self.unit.scale if self.unit else self.written.value
        return -size if self.sign == "-" else size

    @property
    def precision(self) -> int:
        """How many digits it has."""
        return len(str((self.written.value / self.written.step).numerator))

    @property
    def suffix_flag(self) -> int:
        return BINARY_SUFFIXES.get(self.suffix, (0,))[0]

    @property
    def ends(self) -> "list[Figure]":
        """Those of a range, or else itself."""
        if not self.upper:
            return [self]
        return [
            self.replace(upper=None),
            self.replace(upper=None, written=self.upper, digits=self.upper_digits, sign=""),
        ]

    def replace(self, **changes: object) -> "Figure":
        twin = Figure(self.written, self.digits)
        twin.__dict__.update(self.__dict__, **changes)
        return twin

    def in_unit(self, unit: Unit | None) -> "Figure":
        """A number with no unit of its own takes that of its column, or of the figure that it is paired with."""
        return self.replace(unit=unit) if unit and not (self.unit or self.is_factor) else self

    def with_number(self, number: Fraction) -> "Figure":
        written = Written(abs(number) * self.suffix, self.written.step, self.written.is_decimal)
        return self.replace(written=written, sign="-" * (number < 0))

    def _quantity(self, below: Fraction, above: Fraction, reading: int | None) -> Quantity:
        """With no `reading`, its unit is left out."""
        value = self.written.value
        if below or above or self.upper:
            number = Quantity(value, NUMBER, value - below, (self.upper or self.written).value + above)
        else:
            number = Quantity(value)
        number = -number if self.sign == "-" else number
        if reading is None or not (self.unit or reading):
            return number
        flag, factor = BINARY_SUFFIXES.get(self.suffix, (0, ONE))
        scale = (self.unit.binary if reading & BINARY_UNITS else self.unit.scale) if self.unit else ONE
        number = number.scaled(scale * factor if reading & flag else scale, self.dimension)
        number.unit = self.unit
        return number

    def as_operand(self, reading: int | None = AS_WRITTEN, *, is_measured: bool = False) -> Quantity:
        """A whole number is exact, unless it is a measurement or a count of billions."""
        written = self.written
        margin = written.operand_margin
        if self.hedge == ABOUT:
            margin = max(margin, written.value * HEDGE_SLACK)
        elif is_measured and written.value:
            margin = written.step / 2
        elif (margin and not self.unit) or self.suffix >= 10**9:
            margin = min(written.step / 2, written.value * _ROUNDED_OPERAND)  # `0.1` is seldom 0.14
        return self._quantity(margin, margin, reading)

    def as_result(self, reading: int | None = AS_WRITTEN, *, of_exact: bool = False) -> Quantity:
        """`of_exact` says that no operand was rounded, so that `exactly` can be taken at its word."""
        written, hedge = self.written, self.hedge
        if self.is_spelled and self.is_factor:
            below = above = written.value * _VERBAL_SLACK.get(hedge, _VERBAL_SLACK[""])
        elif hedge == EXACTLY:
            below = above = ZERO if of_exact else written.step / 2
        else:
            below = above = max(written.result_margin, written.hedged_margin if hedge == ABOUT else ZERO)
            if (
                written.value >= 10 * written.step and not self.is_spelled
            ):  # digits may be cut off: 153 for 153.6
                above = max(below, written.step * _SHORT_OF_A_STEP)
        if hedge == AT_LEAST:
            above = max(above, written.value * _BOUND_REACH)
        elif hedge == AT_MOST:
            below = max(below, written.value * _BOUND_REACH / 2)
        return self._quantity(below, above, reading)

    def rounds_from(self, number: Fraction) -> bool:
        """Whether its digits are a fair rounding of this number."""
        digits = self.as_result(None)
        return digits.low <= number * self.suffix <= digits.high


def figures_of(expression: Expression) -> list[Figure]:
    return [node for node in walk(expression) if isinstance(node, Figure)]


def readings_of(figures: Iterable[Figure]) -> list[int]:
    """Each way to read these figures that gives another value, the plainest first."""
    flags = 0
    for figure in figures:
        flags |= figure.suffix_flag
        flags |= BINARY_UNITS if figure.unit and figure.unit.binary != figure.unit.scale else 0
    return [reading for reading in range(flags + 1) if not reading & ~flags]
