"""Whether a source's saved text prints a figure, in any unit."""

import bisect
import re
from collections.abc import Iterator

from validator.calc.dimensions import without_counts
from validator.calc.exact import Fraction
from validator.calc.figure import Figure
from validator.calc.readings import readings
from validator.claims.compare import allowed
from validator.claims.working.sheet import Hole
from validator.text.figures import figure_in_words, figures_in
from validator.text.numerals import COUNTS, FACTORS

_IN_WORDS = re.compile(rf"\b(?:{'|'.join((*FACTORS, *COUNTS))})\b", re.IGNORECASE)
_IN_A_NAME = re.compile(r"(?<=[^\W\d]-)[0-9]|(?<=[0-9]-)[0-9]")


def _figures(text: str) -> Iterator[Figure]:
    yield from figures_in(text)
    yield from filter(
        None, (figure_in_words(text, w.start(), w.start(), len(text)) for w in _IN_WORDS.finditer(text))
    )
    for found in _IN_A_NAME.finditer(text):  # `top-8`, `A100-80GB`
        yield from filter(None, [next(figures_in(text[found.start() : found.start() + 24]), None)])


class Printed:
    """The figures of one saved text."""

    def __init__(self, text: str) -> None:
        self._values: dict[int, list[Fraction]] = {}
        self._digits: set[Fraction] = set()
        self._bare: set[Fraction] = set()
        for figure in (end for each in _figures(text) for end in each.with_symbol().ends):
            for reading in readings(figure.flags):
                self._values.setdefault(without_counts(figure.dimension), []).append(
                    figure.as_operand(reading).value
                )
            self._digits.add(figure.number)
            if figure.is_bare:
                self._bare.add(figure.number)
        for values in self._values.values():
            values.sort()

    def _has(self, figure: Figure) -> bool:
        """A bare number may have its unit in a table's header. It must then have the same digits."""
        if figure.number in (self._digits if figure.is_bare else self._bare):
            return True
        values = self._values.get(without_counts(figure.dimension), [])
        if figure.is_bare:
            return False
        for reading in readings(figure.flags):
            span = allowed(figure, reading)
            if bisect.bisect_left(values, span.low) < bisect.bisect_right(values, span.high):
                return True
        return False

    def has(self, hole: Hole) -> bool:
        """Says whether the text prints a hole's figure."""
        return any(all(map(self._has, figure.ends)) for figure in (hole.figure, hole.as_written))
