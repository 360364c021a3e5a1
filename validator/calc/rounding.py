"""What a written number stands for. docs/calculations.md states these rules for curators."""

from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from validator.calc.exact import ZERO, CalcError, Fraction

TRAILING_ZERO_SLACK = Fraction(3, 100)
HEDGE_SLACK = Fraction(1, 10)
_MAX_LENGTH = 120
_MAX_EXPONENT = 300


class Written(NamedTuple):
    """A number, and the place value of its last written digit."""

    value: Fraction
    step: Fraction
    is_decimal: bool

    def as_operand(self) -> Fraction:
        """The margin of an input: a decimal was rounded, and a whole number is exact."""
        return self.step / 2 if self.is_decimal else ZERO

    def as_result(self) -> Fraction:
        """The margin of a stated result: it was rounded to its last digit, or to its trailing zeros."""
        margin = self.step / 2
        if self.is_decimal or not self.value:
            return margin
        digits, place = abs((self.value / self.step).numerator), 1
        while digits % (place * 10) == 0:
            place *= 10
        return (
            margin if place == 1 else max(margin, min(margin * place, abs(self.value) * TRAILING_ZERO_SLACK))
        )


@lru_cache(maxsize=8192)
def read_number(digits: str) -> Written:
    """Read `1,075.2`, `8_192` or `70e9`."""
    mantissa, _, exponent = digits.replace(",", "").replace("_", "").lower().partition("e")
    if len(digits) > _MAX_LENGTH or (exponent and abs(int(exponent)) > _MAX_EXPONENT):
        raise CalcError("a number is too large to work out exactly")
    whole, _, decimals = mantissa.partition(".")
    power = (int(exponent) if exponent else 0) - len(decimals)
    step = Fraction(10**power) if power >= 0 else Fraction(1, 10**-power)
    return Written(int(whole + decimals) * step, step, bool(decimals))


def read_field(number: int | Decimal) -> Written:
    return read_number(str(number))
