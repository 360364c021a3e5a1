"""A number in prose with all that belongs to it, and the quantity that it stands for."""

from validator.calc.arithmetic import work_out
from validator.calc.exact import ONE, ZERO, Fraction
from validator.calc.quantity import Quantity
from validator.calc.rounding import HEDGE_SLACK, Written
from validator.calc.tree import Expression, walk
from validator.calc.units import NUMBER, PERCENT, Dimension, Unit, without_tokens
from validator.claims import lexicon
from validator.model import Span

ABOUT, EXACTLY, AT_LEAST, AT_MOST = "ABOUT", "EXACTLY", "AT_LEAST", "AT_MOST"

# Honest ways to read what is written, as flags: GB for GiB, k for 1,024, M for 1,024², and `64B` for bytes.
AS_WRITTEN, BINARY_UNITS, BINARY_K, BINARY_M, B_FOR_BYTES = 0, 1, 2, 4, 8
_SUFFIX_READINGS = {10**3: (BINARY_K, Fraction(1024, 1000)), 10**6: (BINARY_M, Fraction(1024, 1000) ** 2)}
_VERBAL_SLACK = {"": Fraction(1, 8), ABOUT: Fraction(1, 5), EXACTLY: Fraction(1, 50)}
_ROUNDED_OPERAND, _BOUND_REACH, _SHORT_OF_A_STEP = Fraction(1, 25), Fraction(1, 2), Fraction(999, 1000)


class Figure(Expression):
    """`written` includes the `suffix` of `70B`, but not the sign. `upper` ends a range.

    `start` and `end` cover it from its hedge to its unit, `digits` the number alone, and `tail` is where its
    nouns end. `per` holds the nouns of each `per …` that is no unit. `foreign` is a unit that is not known.
    """

    unit: Unit | None = None
    numerator: Unit | None = None  # its unit without `a month` or `per million`
    upper: Written | None = None
    suffix = 1
    sign = ""
    hedge = ""
    foreign = ""
    name = ""  # as in `L = 148`
    is_factor = False
    is_verbal = False  # a factor in words, which is loose
    is_spelled = False
    is_label = False  # it may be a year or a model's number
    is_setting = False  # as in `batch 64`
    is_adjective = False  # as in `a 72-GPU rack`
    may_be_bytes = False
    labels: tuple[str, ...] = ()
    per: tuple[frozenset[str], ...] = ()

    def __init__(self, written: Written, digits: Span) -> None:
        self.written = written
        self.digits = digits
        self.start, self.end = digits
        self.tail = self.end
        self.text = ""

    @property
    def shape(self) -> str:
        if self.is_factor:
            return lexicon.FACTOR
        return (
            lexicon.COUNT
            if self.unit is None
            else lexicon.PERCENT
            if self.unit is PERCENT
            else lexicon.MEASURE
        )

    @property
    def dimension(self) -> Dimension:
        return self.unit.dimension if self.unit else NUMBER

    @property
    def kind(self) -> Dimension:
        """Figures of one kind can be compared."""
        return without_tokens(self.dimension)

    @property
    def nouns(self) -> frozenset[str]:
        return frozenset(map(lexicon.noun_of, self.labels))

    @property
    def parts(self) -> list[frozenset[str]]:
        """What it is `per`, leaving directions aside."""
        return [nouns for nouns in self.per if "direction" not in nouns]

    @property
    def value(self) -> Fraction:
        size = self.written.value * self.unit.scale if self.unit else self.written.value
        return -size if self.sign == "-" else size

    @property
    def readings(self) -> int:
        flags = B_FOR_BYTES if self.may_be_bytes else _SUFFIX_READINGS.get(self.suffix, (0,))[0]
        return flags | (BINARY_UNITS if self.unit and self.unit.binary != self.unit.scale else 0)

    def with_unit(self, unit: Unit | None) -> "Figure":
        twin = Figure(self.written, self.digits)
        twin.__dict__.update(self.__dict__, unit=unit)
        return twin

    def with_digits(self, digits: Fraction) -> "Figure":
        twin = self.with_unit(self.unit)
        twin.written = Written(abs(digits) * self.suffix, self.written.step, self.written.is_decimal)
        twin.sign = "-" * (digits < 0)
        return twin

    def _quantity(self, below: Fraction, above: Fraction, reading: int | None) -> Quantity:
        """With no `reading`, the digits alone."""
        value = self.written.value
        if below or above or self.upper:
            number = Quantity(value, NUMBER, value - below, (self.upper or self.written).value + above)
        else:
            number = Quantity(value)
        number = -number if self.sign == "-" else number
        if reading is None or not (self.unit or reading):
            return number
        if reading & B_FOR_BYTES and self.may_be_bytes:
            return number.scaled(Fraction(8, 10**9), 1)
        flag, factor = _SUFFIX_READINGS.get(self.suffix, (0, ONE))
        scale = (self.unit.binary if reading & BINARY_UNITS else self.unit.scale) if self.unit else ONE
        number = number.scaled(scale * factor if reading & flag else scale, self.dimension)
        number.unit = self.unit
        return number

    def as_operand(self, reading: int | None = AS_WRITTEN, *, is_measurement: bool = False) -> Quantity:
        """A whole number is exact, unless it is a measurement or a count of billions."""
        written = self.written
        margin = written.operand_margin
        if self.hedge == ABOUT:
            margin = max(margin, written.value * HEDGE_SLACK)
        elif margin and not self.unit:
            margin = min(margin, written.value * _ROUNDED_OPERAND)  # `0.1` is seldom 0.14
        elif not margin and (is_measurement or self.suffix >= 10**9):
            margin = min(written.step / 2, written.value * _ROUNDED_OPERAND)
        return self._quantity(margin, margin, reading)

    def as_result(
        self, reading: int | None = AS_WRITTEN, hedge: str = "", *, of_exact: bool = False
    ) -> Quantity:
        """`of_exact` says that no operand was rounded, so that `exactly` can be taken at its word."""
        written, hedge = self.written, self.hedge or hedge
        if self.is_verbal:
            below = above = written.value * _VERBAL_SLACK.get(hedge, _VERBAL_SLACK[""])
        elif hedge == EXACTLY:
            below = above = ZERO if of_exact else written.step / 2
        else:
            below = (
                max(written.result_margin, written.hedged_margin) if hedge == ABOUT else written.result_margin
            )
            # Digits may be cut off rather than rounded: 153 for 153.6.
            above = (
                max(below, written.step * _SHORT_OF_A_STEP) if written.value >= 10 * written.step else below
            )
        if hedge == AT_LEAST:
            above = max(above, written.value * _BOUND_REACH)
        elif hedge == AT_MOST:
            below = max(below, written.value * _BOUND_REACH / 2)
        return self._quantity(below, above, reading)


def figures_of(expression: Expression) -> list[Figure]:
    return [node for node in walk(expression) if isinstance(node, Figure)]


def digits_of(expression: Expression) -> Quantity:
    """Its value with units left out, and any other leaf taken as one."""
    return work_out(
        expression, lambda leaf: leaf.as_operand(None) if isinstance(leaf, Figure) else Quantity.of(1)
    )
