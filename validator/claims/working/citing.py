"""Whether a saved text may hold a figure anywhere. That confirms nothing, but its absence refutes a citation."""

import bisect
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from validator.calc.dimensions import without_counts
from validator.calc.exact import CalcError, Fraction
from validator.calc.figure import Figure
from validator.calc.readings import readings
from validator.claims.compare import allowed
from validator.claims.working.sheet import Hole
from validator.kb.printed import text_of
from validator.kb.snapshot import Snapshot
from validator.saved.text import SavedText
from validator.text.figures import figure_in_words, figures_in
from validator.text.numerals import COUNTS, FACTORS, GROUP_MARKS

_IN_WORDS = re.compile(rf"\b(?:{'|'.join((*FACTORS, *COUNTS))})\b", re.IGNORECASE)
_IN_A_NAME = re.compile(r"(?<=[^\W\d]-)[0-9]|(?<=[0-9]-)[0-9]")
# A comma or a space may part two numbers, or group the digits of one.
_NUMERALS = (
    re.compile(r"[0-9]++(?:\.[0-9]++)?"),
    re.compile(rf"[0-9]++(?:[{GROUP_MARKS}][0-9]++)++(?:\.[0-9]++)?"),
    re.compile(r"[0-9]++(?: [0-9]{3})++(?:\.[0-9]++)?"),
)
_NO_DIGIT = re.compile(r"[^0-9]")


def _significant(numeral: str) -> str:
    """Returns the digits that stay the same at any power of ten."""
    return _NO_DIGIT.sub("", numeral).strip("0")


class Numbers:
    """The numbers of one saved text. Most citations are settled by its digits alone, which are quick to find."""

    def __init__(self, saved: SavedText) -> None:
        self._saved = saved
        numerals = {numeral for pattern in _NUMERALS for numeral in pattern.findall(saved.text)}
        self._digits = set(map(_significant, numerals))

    def _figures(self) -> Iterator[Figure]:
        text = self._saved.shown
        yield from figures_in(text)
        in_words = (
            figure_in_words(text, word.start(), word.start(), len(text)) for word in _IN_WORDS.finditer(text)
        )
        yield from filter(None, in_words)
        for found in _IN_A_NAME.finditer(text):  # `top-8`, `A100-80GB`
            yield from filter(None, [next(figures_in(text[found.start() : found.start() + 24]), None)])
        with suppress(CalcError):  # past the limit of cells
            yield from self._saved.cell_figures()

    @cached_property
    def _values(self) -> dict[int, list[Fraction]]:
        found: dict[int, set[Fraction]] = {}
        for figure in (end for each in self._figures() for end in each.with_symbol().ends):
            values = (figure.exactly(reading).value for reading in readings(figure.flags))
            found.setdefault(without_counts(figure.dimension), set()).update(values)
        return {dimension: sorted(values) for dimension, values in found.items()}

    def _has_digits(self, figure: Figure) -> bool:
        return _significant(str(abs(figure.written.value / figure.written.step))) in self._digits

    def _has_quantity(self, figure: Figure) -> bool:
        values = self._values.get(without_counts(figure.dimension), [])
        for reading in readings(figure.flags):
            span = allowed(figure, reading)
            if bisect.bisect_left(values, span.low) < bisect.bisect_right(values, span.high):
                return True
        return False

    def may_hold(self, hole: Hole) -> bool:
        """Says whether the text has a hole's quantity in any unit, or its digits at any power of ten."""
        return any(
            all(self._has_digits(end) or self._has_quantity(end) for end in figure.ends)
            for figure in (hole.figure, hole.as_written)
        )


def numbers_of(kb: Snapshot, address: str) -> Numbers | None:
    """Returns the numbers of the text that is saved beside a record, or None if there is none."""
    text = text_of(kb, kb.by_address[address])
    return Numbers(text) if text else None
