"""Reads a short text that is meant to be one figure and no more, as a hole's or a declared result's is."""

import re
from functools import lru_cache

from validator.calc.exact import ONE, Fraction
from validator.calc.figure import ABOUT, Figure
from validator.calc.rounding import Written
from validator.text import bounds
from validator.text.figures import figure_in_words, figures_in

_WORD = re.compile(r"\b[^\W\d]")
_RATIO_WORDS = {
    **dict.fromkeys(("halve", "halving"), Fraction(1, 2)),
    **dict.fromkeys(("quarter", "quarters", "quartered"), Fraction(1, 4)),
    **{word: Fraction(size) for word, size in (("doubling", 2), ("tripling", 3), ("quadrupling", 4))},
    "half again": Fraction(3, 2),
    "an order of magnitude": Fraction(10),
}
_RATIO = re.compile(rf"([1-9][0-9]{{0,2}})/([1-9][0-9]{{0,3}})|({'|'.join(_RATIO_WORDS)})", re.IGNORECASE)
_RANGE = re.compile(r"(.*?[^\s-])(?:\s+(?:to|or)\s+|\s*[-–—]\s*)(\S.*)", re.DOTALL)


def shifted(figure: Figure, by: int) -> Figure:
    """Returns a copy of a figure with all its offsets moved along by `by`."""
    digits, upper = ((start + by, end + by) for start, end in (figure.digits, figure.upper_digits))
    return figure.replace(start=figure.start + by, end=figure.end + by, digits=digits, upper_digits=upper)


def _single(text: str) -> Figure | None:
    in_words = (figure_in_words(text, 0, word.start(), len(text)) for word in _WORD.finditer(text))
    figure = next(figures_in(text), None) or next(filter(None, in_words), None)
    return figure if figure and figure.span == (0, len(text)) else None


def _range(text: str) -> Figure | None:
    """Returns the range that a text is, such as `4 to 5 GB`, `2x-3x` or `500 ms to 2 s`, or None."""
    parts = _RANGE.fullmatch(text)
    low, high = (_single(parts[1]), _single(parts[2])) if parts else (None, None)
    if not (parts and low and high) or low.upper or high.upper or high.sign or high.hedge:
        return None
    if low.suffix == 1 and low.number < high.number:
        low = low.replace(written=low.written.times(high.suffix), suffix=high.suffix)
    low, high = low.in_unit(high.unit), shifted(high.in_unit(low.unit), parts.start(2))
    if low.dimension != high.dimension or low.value >= high.value:
        return None
    upper = high.written.times(high.unit.scale / low.unit.scale) if high.unit and low.unit else high.written
    ends = {"upper": upper, "upper_digits": high.digits if low.scale == high.scale else (0, 0)}
    return low.replace(end=len(text), text=" ".join(text.split()), is_factor=high.is_factor, **ends)


def _ratio(text: str) -> Figure | None:
    """Returns the ratio that a text is, such as `1/8` or `half again`, or None.

    Such words are a figure only where the writer says that one stands.
    """
    if not (found := _RATIO.fullmatch(text)):
        return None
    if found[1]:
        value = Fraction(int(found[1]), int(found[2]))
        step = value / (int(found[2]) + 1)  # 1/8 is nearer to its value than 1/9 is
    else:
        value, step = _RATIO_WORDS[" ".join(found[3].lower().split())], ONE
    hedge = ABOUT if "order" in text else ""
    figure = Figure(Written(value, step, False), (0, len(text)))
    return figure.replace(text=" ".join(text.split()), is_factor=not found[1], is_spelled=True, hedge=hedge)


@lru_cache(maxsize=16384)
def whole_figure(text: str) -> Figure | None:
    """Returns the one figure, range or ratio that the whole of a text is, or None."""
    if figure := _single(text) or _range(text) or _ratio(text):
        return figure
    opening = bounds.OPENING.match(text)
    rest = opening and (_single(text[opening.end() :]) or _ratio(text[opening.end() :]))
    if not (opening and rest) or rest.upper:
        return None
    return shifted(rest, opening.end()).replace(
        start=0, text=" ".join(text.split()), hedge=bounds.bound_of(opening["word"])
    )
