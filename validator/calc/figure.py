"""A number as a text writes it, and the quantity that it stands for."""

from collections.abc import Iterable

from validator.calc.dimensions import NUMBER, Dimension, without_tokens
from validator.calc.exact import ONE, ZERO, Fraction
from validator.calc.quantity import Quantity
from validator.calc.readings import AS_WRITTEN, ROUNDED, factor_of, flags_of
from validator.calc.rounding import HEDGE_SLACK, Written
from validator.calc.tree import Expression, walk
from validator.calc.units import Unit, unknown_unit
from validator.model import Span

# What the words before a figure say of it.
ABOUT, EXACTLY = "about", "exactly"
AT_LEAST, AT_MOST, ABOVE, BELOW = BOUNDS = ("at least", "at most", "above", "below")

_ROUNDED_OPERAND = Fraction(1, 25)
_LEAST_MEASURED = 10


class Figure(Expression):
    """One figure of a text, or a number in a field.

    `written` includes the `suffix` of `70B`, but not the sign. `upper` ends a range.
    `start` and `end` cover it from its hedge to its unit, and `digits` the number alone.
    """

    unit: Unit | None = None
    upper: Written | None = None
    upper_digits: Span = (0, 0)
    suffix = 1
    sign = ""
    hedge = ""
    text = ""
    foreign = ""  # what follows it like a unit, but is none that is known
    per: tuple[str, ...] = ()  # the nouns that divide it, as in `GB/node`
    qualifiers: tuple[str, ...] = ()  # the words inside `989 dense TFLOPS`
    is_factor = False
    is_spelled = False
    is_count = False  # it counts records, so its zeros are no rounding
    is_adjective = False  # as in `a 72-GPU rack`

    def __init__(self, written: Written, digits: Span) -> None:
        self.written = written
        self.digits = digits
        self.start, self.end = digits

    @classmethod
    def of_field(cls, written: Written, unit: Unit | None) -> "Figure":
        """Returns a number that stands in data, and so has no place in a text."""
        figure = cls(written, (0, 0))
        figure.unit = unit
        if written.value < 0:
            figure.written = Written(-written.value, written.step, written.is_decimal)
            figure.sign = "-"
        return figure

    @property
    def span(self) -> Span:
        """Where it stands, with its hedge and its unit."""
        return self.start, self.end

    @property
    def dimension(self) -> Dimension:
        """That of its unit."""
        return self.unit.dimension if self.unit else NUMBER

    @property
    def kind(self) -> Dimension:
        """Its dimension without tokens. Figures of one kind can be compared."""
        return without_tokens(self.dimension)

    @property
    def is_bare(self) -> bool:
        """Whether it is a number and no more."""
        return not (self.unit or self.is_factor or self.foreign) and self.suffix == 1

    @property
    def is_bound(self) -> bool:
        """Whether it is a limit on a value, as `under 5 ms` is."""
        return self.hedge in BOUNDS

    @property
    def has_own_scale(self) -> bool:
        """Whether its digits come with a scale, as in `70B` and `7e10`."""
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
        """Its size in base units, as it is written."""
        size = self.written.value * self.unit.scale if self.unit else self.written.value
        return -size if self.sign == "-" else size

    @property
    def precision(self) -> int:
        """How many digits it has."""
        return len(str((self.written.value / self.written.step).numerator))

    @property
    def is_round(self) -> bool:
        """Whether it is a power of two or a multiple of 64, as sizes and settings are. Those are exact."""
        digits = (self.written.value / self.written.step).numerator
        return not self.written.is_decimal and (digits % 64 == 0 or digits & (digits - 1) == 0)

    @property
    def may_be_rounded(self) -> bool:
        """Whether it is a whole measurement, such as `44 ms`. A count, a size and a small number are exact."""
        if self.is_bare or self.written.is_decimal or self.is_round or (self.unit and self.unit.is_width):
            return False
        return self.written.value >= _LEAST_MEASURED * self.written.step

    @property
    def flags(self) -> int:
        """The other readings that it has as a result."""
        return flags_of(self.unit, self.suffix)

    @property
    def operand_flags(self) -> int:
        """The other readings that it has as an operand."""
        return self.flags | ROUNDED if self.may_be_rounded else self.flags

    @property
    def ends(self) -> "list[Figure]":
        """The two ends of a range, or else the figure itself."""
        if not self.upper:
            return [self]
        return [
            self.replace(upper=None),
            self.replace(upper=None, written=self.upper, digits=self.upper_digits, sign=""),
        ]

    def replace(self, **changes: object) -> "Figure":
        """Returns a copy with other attributes."""
        twin = Figure(self.written, self.digits)
        twin.__dict__.update(self.__dict__, **changes)
        return twin

    def in_unit(self, unit: Unit | None) -> "Figure":
        """Gives a number that has no unit of its own that of its column, or of the figure that it is paired with."""
        return self.replace(unit=unit) if unit and not (self.unit or self.is_factor or self.foreign) else self

    def with_symbol(self) -> "Figure":
        """Makes a symbol that is not known a unit of its own, which equals no other. The `x` of `8xH100` is none."""
        if not self.foreign or self.foreign.startswith("x"):
            return self
        return self.replace(unit=unknown_unit(self.foreign), foreign="")

    def with_number(self, number: Fraction) -> "Figure":
        """Returns the same figure with other digits."""
        written = Written(abs(number) * self.suffix, self.written.step, self.written.is_decimal)
        return self.replace(written=written, sign="-" if number < 0 else "")

    def scale_in(self, reading: int) -> Fraction:
        """Returns what one of its digits is worth in base units, in a reading."""
        return self.scale * factor_of(self.unit, self.suffix, reading)

    def quantity(self, below: Fraction, above: Fraction, reading: int | None) -> Quantity:
        """Returns its value, with these margins around its written size. With no `reading`, its unit is left out."""
        value = self.written.value
        if below or above or self.upper:
            number = Quantity(value, NUMBER, value - below, (self.upper or self.written).value + above)
        else:
            number = Quantity(value)
        if self.sign == "-":
            number = -number
        if reading is None or not (self.unit or reading):
            return number
        scale = self.unit.scale if self.unit else ONE
        if reading:
            scale *= factor_of(self.unit, self.suffix, reading)
        number = number.scaled(scale, self.dimension)
        number.unit = self.unit
        return number

    def as_operand(self, reading: int | None = AS_WRITTEN, *, is_measured: bool = False) -> Quantity:
        """Returns all that it may stand for in a calculation. A bound stands for its number.

        A decimal and a count of billions were rounded. Any other whole number is exact, unless it `is_measured`.
        """
        written = self.written
        margin = written.operand_margin
        if reading and reading & ROUNDED and self.may_be_rounded:
            is_measured = True
        if self.hedge == ABOUT:
            margin = max(margin, written.value * HEDGE_SLACK)
        elif is_measured and written.value:
            margin = written.step / 2
        elif (margin and not self.unit) or self.suffix >= 10**9:
            margin = min(written.step / 2, written.value * _ROUNDED_OPERAND)  # `0.1` is seldom 0.14
        return self.quantity(margin, margin, reading)

    def exactly(self, reading: int | None = AS_WRITTEN) -> Quantity:
        """Returns its value with no allowance for rounding."""
        return self.quantity(ZERO, ZERO, reading)


def figures_of(expression: Expression) -> list[Figure]:
    """Returns the figures of an expression, in the order in which they are written."""
    return [node for node in walk(expression) if isinstance(node, Figure)]


def operand_flags_of(figures: Iterable[Figure]) -> int:
    """Returns the other readings that any of these operands has."""
    flags = 0
    for figure in figures:
        flags |= figure.operand_flags
    return flags
