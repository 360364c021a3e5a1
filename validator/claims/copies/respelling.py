"""Writes a new value as an old figure was written."""

import re
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal, localcontext
from typing import NamedTuple

from validator.calc.exact import Fraction

_DIGITS = re.compile(
    r"([0-9]+(?:(,|\{,\}|\\,|&#?\w+;|[_'’\xa0\u202f\u2009])[0-9]{3})?(?:\2[0-9]{3})*)?(?:\.([0-9]+))?(?:([eE])([-+]?[0-9]+))?"
)
_MOST_ADDED = 12


class Respelled(NamedTuple):
    text: str
    value: Fraction


def respelled(
    old: str, value: Fraction, least_digits: int = 0, *, cuts_off: bool = False, may_stay: bool = False
) -> Respelled | None:
    """With the same separator, exponent and decimals, and more of those only if the change would not show.

    It takes `least_digits`, too, unless fewer are exact. None if the old digits are in a form that is not known.
    """
    if not (parts := _DIGITS.fullmatch(old)) or value < 0:
        return None
    whole, separator, decimals, marker, exponent = (part or "" for part in parts.groups())
    before = Decimal(f"{whole.replace(separator, '') or 0}.{decimals or 0}")
    with localcontext(prec=400):
        exact = (Decimal(value.numerator) / value.denominator).scaleb(-int(exponent or 0))
        for places in range(len(decimals), len(decimals) + _MOST_ADDED):
            rounded = exact.quantize(Decimal(1).scaleb(-places), ROUND_DOWN if cuts_off else ROUND_HALF_UP)
            is_enough = rounded == exact or (rounded and len(rounded.as_tuple().digits) >= least_digits)
            if (may_stay or rounded != before) and is_enough:
                text = f"{rounded:,f}".replace(",", separator) + marker + exponent
                return Respelled(text, Fraction(rounded.scaleb(int(exponent or 0))))
    return None
