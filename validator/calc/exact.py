"""Exact rational numbers, and how they are printed."""

from decimal import Decimal, localcontext
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fractions import Fraction
else:
    # The standard Fraction, compiled: six times as fast. Never give it text: in 1.24, parsing a
    # one-digit string overwrites the interpreter's shared b"\0".
    from quicktions import Fraction

__all__ = ["ONE", "ZERO", "CalcError", "Fraction", "MissingInput", "bounded", "format_number"]

ZERO, ONE = Fraction(0), Fraction(1)
MAX_BITS = 4096


class CalcError(Exception):
    """An expression cannot be parsed or evaluated. `offset` is a position in its text, if known.

    `help` says what to write instead, where more can be said than the caller knows.
    """

    def __init__(self, message: str, offset: int | None = None, *, help: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.offset = offset
        self.help = help

    @property
    def with_help(self) -> str:
        """The message and the help, for a place that has room for only one text."""
        return f"{self.message}; {self.help}" if self.help else self.message


class MissingInput(CalcError):
    """A value that the expression reads is null or absent."""


class ExpressionLimit(CalcError):
    """An expression is longer or deeper than kbcheck reads."""


def bounded(number: Fraction) -> Fraction:
    """Returns the number unchanged. Raises `CalcError` if its numerator or denominator is over `MAX_BITS` long."""
    if number.numerator.bit_length() > MAX_BITS or number.denominator.bit_length() > MAX_BITS:
        raise CalcError("the result is too large to work out exactly")
    return number


def format_number(number: Fraction, digits: int = 4) -> str:
    """Returns a number as text, exactly where that is short.

    Otherwise it gives the whole part, and at least `digits` significant digits. A very large or small number gets
    an exponent.
    """
    with localcontext(prec=40):
        value = Decimal(number.numerator) / Decimal(number.denominator)
        if value and not -7 < value.adjusted() < 16:
            mantissa, _, exponent = f"{value:.{digits - 1}e}".partition("e")
            return f"{mantissa.rstrip('0').rstrip('.')}e{int(exponent)}"
        places = max(digits - 1 - value.adjusted(), 0)
        if (number * 10 ** (places + 2)).denominator == 1:
            places += 2
        text = f"{value:,.{places}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text
