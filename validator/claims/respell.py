"""Writes a new value as an old figure was written."""

import re
from collections.abc import Sequence
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal, localcontext

from validator.calc.exact import Fraction
from validator.calc.figure import ABOUT, Figure
from validator.model import Place

DIGITS = re.compile(
    r"([0-9]+(?:(,|\{,\}|\\,|&#?\w+;|[_'’\xa0\u202f\u2009])[0-9]{3})?(?:\2[0-9]{3})*)?(?:\.([0-9]+))?(?:([eE])([-+]?[0-9]+))?"
)
_MOST_ADDED = 12
_CLOSE, _CLOSE_IF_HEDGED = Decimal("0.01"), Decimal("0.1")


def respelled(old: str, value: Fraction, *, is_hedged: bool = False, cuts_off: bool = False) -> str:
    """Returns a value with the separator, exponent and decimals of the old digits, or "" if their form is not known.

    It gains decimals until it is within 1% of the value, or 10% if it is hedged, and until the change shows.
    """
    if not (parts := DIGITS.fullmatch(old)):
        return ""
    whole, separator, decimals, marker, exponent = (part or "" for part in parts.groups())
    before = Decimal(f"{whole.replace(separator, '') or 0}.{decimals or 0}")
    closeness = _CLOSE_IF_HEDGED if is_hedged else _CLOSE
    with localcontext(prec=400):
        exact = (Decimal(value.numerator) / value.denominator).scaleb(-int(exponent or 0))
        for places in range(len(decimals), len(decimals) + _MOST_ADDED):
            rounded = exact.quantize(Decimal(1).scaleb(-places), ROUND_DOWN if cuts_off else ROUND_HALF_UP)
            if abs(rounded - exact) <= exact * closeness and (rounded != before or rounded == exact):
                return f"{rounded:,f}".replace(",", separator) + marker + exponent
    return ""


def _with_other_sign(written: str, figure: Figure) -> str:
    at = next(at for at, char in enumerate(written) if char in "+-−$€£¥₹.0123456789")
    rest = written[at + 1 :] if figure.sign else written[at:]
    return written[:at] + ("" if figure.sign == "-" else "-") + rest


def rewritten(
    text: str, place: Place, figure: Figure, numbers: Sequence[Fraction], *, cuts_off: bool = False
) -> str:
    """Returns the figure at a place with other digits, or "" if it cannot be written in the same form.

    `text` is the whole text that holds it, or the number itself if it is a field.
    """
    if figure.is_spelled or len(numbers) != len(figure.ends) or (figure.upper and min(numbers) < 0):
        return ""
    start, end = place.span or (0, len(text))
    written = text[start:end]
    for side, number in reversed(list(zip(figure.ends, numbers, strict=True))):
        first, last = (
            (side.digits[0] - start, side.digits[1] - start) if place.span else (len(figure.sign), end)
        )
        if first < 0:
            return ""
        if figure.upper and abs(number - side.number) * side.suffix <= side.written.step / 2:
            continue  # only the other end has moved
        digits = respelled(
            written[first:last], abs(number), is_hedged=figure.hedge == ABOUT, cuts_off=cuts_off
        )
        if not digits:
            return ""
        written = written[:first] + digits + written[last:]
    return written if (numbers[0] < 0) == (figure.sign == "-") else _with_other_sign(written, figure)
