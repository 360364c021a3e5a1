"""Reads a short text that is meant to be one figure and no more, as a hole's or a declared result's is."""

import re
from functools import lru_cache

from validator.calc.figure import Figure
from validator.text.figures import figure_in_words, figures_in

_WORD = re.compile(r"\b[^\W\d]")
_RANGE = re.compile(r"(.*?[^\s-])(?:\s+(?:to|or)\s+|\s*[-–—]\s*)(\S.*)", re.DOTALL)


def shifted(figure: Figure, by: int) -> Figure:
    digits, upper = ((start + by, end + by) for start, end in (figure.digits, figure.upper_digits))
    return figure.replace(start=figure.start + by, end=figure.end + by, digits=digits, upper_digits=upper)


def _single(text: str) -> Figure | None:
    in_words = (figure_in_words(text, 0, word.start(), len(text)) for word in _WORD.finditer(text))
    figure = next(figures_in(text), None) or next(filter(None, in_words), None)
    return figure if figure and figure.span == (0, len(text)) else None


def _range(text: str) -> Figure | None:
    """`4 to 5 GB`, `2x-3x`, `500 ms to 2 s`."""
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


@lru_cache(maxsize=16384)
def whole_figure(text: str) -> Figure | None:
    return _single(text) or _range(text)
