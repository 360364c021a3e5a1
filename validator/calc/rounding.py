"""What a written number stands for. docs/expressions.md states these rules for curators."""

from decimal import Decimal
from functools import lru_cache

from validator.calc.exact import ONE, ZERO, CalcError, Fraction

TRAILING_ZERO_SLACK = Fraction(3, 100)
HEDGE_SLACK = Fraction(1, 10)
_ROUND_HEDGE_SLACK = Fraction(1, 5)
_HALF = Fraction(1, 2)
_MAX_LENGTH = 120
_MAX_EXPONENT = 300


class Written:
    """A number, and the place value of its last written digit."""

    __slots__ = ("_result_margin", "is_decimal", "operand_margin", "step", "value")

    def __init__(self, value: Fraction, step: Fraction, is_decimal: bool) -> None:
        self.value = value
        self.step = step
        self.is_decimal = is_decimal
        # As an input, a decimal was rounded and a whole number is exact.
        self.operand_margin = step * _HALF if is_decimal else ZERO
        self._result_margin = self.operand_margin

    def times(self, factor: int | Fraction) -> "Written":
        """Returns the same digits with a scale, such as the billion of `70B`."""
        return Written(self.value * factor, self.step * factor, self.is_decimal)

    @property
    def _round_margin(self) -> Fraction:
        """Half the place value of the last digit that is not zero."""
        digits, place = (self.value / self.step).numerator, 1
        while digits and digits % (place * 10) == 0:
            place *= 10
        return self.step * _HALF * place

    @property
    def result_margin(self) -> Fraction:
        """A stated result was rounded to its last digit, or to its trailing zeros."""
        if not self._result_margin:
            wider = min(self._round_margin, abs(self.value) * TRAILING_ZERO_SLACK)
            self._result_margin = max(self.step * _HALF, wider)
        return self._result_margin

    @property
    def hedged_margin(self) -> Fraction:
        """`about 20` says less than `about 21`."""
        return max(self.value * HEDGE_SLACK, min(self._round_margin, self.value * _ROUND_HEDGE_SLACK))


@lru_cache(maxsize=8192)
def read_number(digits: str) -> Written:
    """Reads `1,075.2`, `8_192` or `70e9`."""
    if len(digits) < 16 and digits.isdigit():
        return Written(Fraction(int(digits)), ONE, False)
    mantissa, _, exponent = digits.replace(",", "").replace("_", "").lower().partition("e")
    if len(digits) > _MAX_LENGTH or (exponent and abs(int(exponent)) > _MAX_EXPONENT):
        raise CalcError("a number is too large to work out exactly")
    whole, _, decimals = mantissa.partition(".")
    power = (int(exponent) if exponent else 0) - len(decimals)
    step = Fraction(10**power) if power >= 0 else Fraction(1, 10**-power)
    return Written(int(whole + decimals) * step, step, bool(decimals))


def read_field(number: int | Decimal) -> Written:
    """Reads a record's number, with the digits that it is written with."""
    return read_number(str(number))
