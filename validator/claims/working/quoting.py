"""Finds where quotations stand in a file's texts, and the figures in their holes."""

import bisect
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from validator.calc.figure import Figure
from validator.calc.units import CURRENCY_SIGNS
from validator.model import FieldPath, Span
from validator.text.bounds import OPENING, with_words_before
from validator.text.figures import figure_at, figures_in
from validator.text.squeezing import SqueezedText, as_compared, squeezed
from validator.text.whole_figures import shifted, whole_figure

MAX_TRIES = 300_000
_FEW_GRAMS = 100
_GRAM, _LONGEST_FIGURE = 5, 48
# As in `{k}*s*b`, where no letter is a unit. Any other `*` is emphasis.
_TIMES = re.compile(r"(?<=\w)\*(?=\w)| \* ")
_COLUMN_GAP = re.compile(r"[0-9] {2,}[-–—]|[-–—] {2,}[0-9]")
_FROM = re.compile(r"\bfrom\s+\Z", re.IGNORECASE)


class TooManyTries(Exception):
    """The search for a file's quotations has passed its limit."""


class Found(NamedTuple):
    """Offsets count the characters of the text at `at`. `holes` cover all that each hole takes."""

    at: FieldPath | None
    span: Span
    figures: list[Figure]
    holes: list[Span]


def _places_of(text: str, grams: set[str]) -> dict[str, list[int]]:
    """Returns the offsets at which each stretch stands in a text. A few are sought one by one, and many in one pass."""
    found: dict[str, list[int]] = {gram: [] for gram in grams}
    if len(grams) > _FEW_GRAMS:
        for at in range(len(text)):
            if (places := found.get(text[at : at + _GRAM])) is not None:
                places.append(at)
        return found
    for gram, places in found.items():
        at = -1
        while (at := text.find(gram, at + 1)) >= 0:
            places.append(at)
    return found


class Finder(SqueezedText):
    """All of a file's texts as one, without white space. An index of rare stretches keeps the search linear."""

    def __init__(
        self,
        texts: Sequence[tuple[FieldPath | None, str]],
        pieces: Iterable[str],
        names: Callable[[FieldPath | None], list[str]] = lambda _: [],
    ) -> None:
        self._fields = [at for at, _ in texts]
        self._by_name = {name: index for index, at in enumerate(self._fields) for name in names(at)}
        self._starts = [0, *itertools.accumulate(len(text) + 1 for _, text in texts)]
        self._marked = "\0".join(text for _, text in texts)
        super().__init__("\0".join(as_compared(text) for _, text in texts))
        self._tries = 0
        self._grams: dict[str, list[int]] = {}
        self.expect(pieces)

    def expect(self, pieces: Iterable[str]) -> None:
        """Indexes the pieces of the quotations that will be sought. Many at once are quicker than one by one."""
        wanted = map(squeezed, pieces)
        grams = {piece[at : at + _GRAM] for piece in wanted for at in range(len(piece) - _GRAM + 1)}
        self._grams |= _places_of(self.text, grams - self._grams.keys())

    def has_field(self, name: str) -> bool:
        """Says whether some text goes by this name."""
        return name in self._by_name

    def _figure(
        self, start: int, end: int, *, is_open: bool, is_open_before: bool, is_cell: bool
    ) -> Figure | None:
        """A hole that `is_open` has no words on one side, and so must not take more than is surely one figure."""
        first, last = self.raw_span(start, end)
        if self.is_in_a_number(first) or self.is_in_a_number(last):
            return None
        if is_cell and "=" in self.raw[first:last]:  # `$16/8 = $2`
            first = last - len(self.raw[first:last].rpartition("=")[2].lstrip())
        if not (figure := whole_figure(self.raw[first:last])):
            return None
        is_change = figure.upper and _FROM.search(self.raw, max(first - 12, 0), first)
        if _COLUMN_GAP.search(self.raw, first, last) and figure.upper:
            return None  # two cells, and no range
        if is_open and (
            is_change
            or (is_open_before and OPENING.match(figure.text))
            or " or " in figure.text
            or ("/" in figure.text and figure.is_bare)
            or (figure.sign and self.raw[first - 1 : first].isalnum())
        ):
            return None
        return shifted(figure, first)

    def _completed(self, figure: Figure, limit: int) -> Figure:
        """Gives a hole's figure the unit and the scale that its quotation spells out, and the words before it.

        `limit` is where the next hole starts. A unit after a hyphen, as in `{n}-year`, stays out.
        """
        times = _TIMES.search(self._marked, figure.end, min(limit, figure.end + _LONGEST_FIGURE))
        whole = figure_at(self.raw, figure.digits[0], times.start() if times else limit)
        if (
            not whole
            or whole.digits != figure.digits
            or whole.is_adjective
            or whole.is_factor
            or figure.upper
        ):
            return with_words_before(figure.with_symbol(), self.raw)
        whole = whole.with_symbol()
        is_a_size_in_a_name = whole.unit is not None and whole.unit.symbol == "b"  # `llama-7b`
        if (whole.unit or whole.suffix > 1) and not is_a_size_in_a_name:
            has_currency = self.raw[figure.digits[0] - 1 : figure.digits[0]] in tuple(CURRENCY_SIGNS)
            start = min(figure.start, figure.digits[0] - has_currency)
            end = figure.end if whole.upper else max(figure.end, whole.end)
            text = " ".join(self.raw[start:end].split())
            figure = whole.replace(
                start=start, end=end, text=text, upper=None, sign=figure.sign, hedge=figure.hedge
            )
        return with_words_before(figure.with_symbol(), self.raw)

    def _far_ends(self, at: int, piece: str, step: int) -> Iterator[int]:
        """Where a hole that has one end at `at` may have its other, the farthest first."""
        # A hole stays within its own text.
        if step > 0:
            farthest = at + len(self.text[at : at + _LONGEST_FIGURE].partition("\0")[0])
        else:
            farthest = at - len(self.text[max(at - _LONGEST_FIGURE, 0) : at].rpartition("\0")[2])
        for end in range(farthest, at, -step):
            if piece:
                if self.text.startswith(piece, end) if step > 0 else self.text.endswith(piece, 0, end):
                    yield end
            elif self.is_edge(self.raw_offset(end - 1) + 1 if step > 0 else self.raw_offset(end)):
                yield end

    def _extend(
        self, pieces: list[str], index: int, at: int, step: int
    ) -> tuple[int, list[tuple[Figure, Span]]] | None:
        """From one end of a piece outwards: where the quotation ends on that side, and the holes up to there."""
        self._tries += 1
        if self._tries > MAX_TRIES:
            raise TooManyTries
        if not 0 <= index + step < len(pieces):
            edge = self.raw_offset(at - 1) + 1 if step > 0 else self.raw_offset(at)
            return (edge, []) if self.is_edge(edge) else None
        near, far = pieces[index], pieces[index + step]
        is_cell = far[::step].startswith("|") and near[::step].endswith("|")
        for end in self._far_ends(at, far, step):
            start, stop = sorted((at, end))
            figure = self._figure(
                start, stop, is_open=not far, is_open_before=not far and step < 0, is_cell=is_cell
            )
            if figure and (rest := self._extend(pieces, index + step, end + step * len(far), step)):
                return rest[0], [(figure, self.raw_span(start, stop)), *rest[1]]
        return None

    def _anchors(self, pieces: list[str], low: int, high: int) -> Iterator[tuple[int, int]]:
        """A piece, and each place where it may stand."""
        grams = (
            (self._grams[piece[at : at + _GRAM]], index, at)
            for index, piece in enumerate(pieces)
            for at in range(len(piece) - _GRAM + 1)
        )
        if rarest := min(grams, key=lambda item: len(item[0]), default=None):
            places, index, within = rarest
            first, last = bisect.bisect_left(places, low), bisect.bisect_left(places, high)
            yield from ((index, places[at] - within) for at in range(first, last))
        elif longest := max(pieces, key=len):
            self._tries += (high - low) // 1000
            yield from (
                (pieces.index(longest), found.start())
                for found in re.compile(re.escape(longest)).finditer(self.text, low, high)
            )
        elif low < high:
            yield from (
                (0, self.squeezed_offset(figure.start))
                for figure in figures_in(self.raw, *self.raw_span(low, high))
            )

    def _found(self, span: Span, holes: list[tuple[Figure, Span]]) -> Found:
        index = bisect.bisect_right(self._starts, span[0]) - 1
        by = self._starts[index]
        limits = [*(start for _, (start, _) in holes[1:]), self._starts[index + 1] - 1]
        figures = [
            shifted(self._completed(figure, limit), -by)
            for (figure, _), limit in zip(holes, limits, strict=True)
        ]
        spans = [(start - by, end - by) for _, (start, end) in holes]
        return Found(self._fields[index], (span[0] - by, span[1] - by), figures, spans)

    def places(self, written: list[str], field: str = "") -> list[Found]:
        """Returns the first two places that a quotation's pieces match. Raises `TooManyTries`."""
        pieces, low, high, found = list(map(squeezed, written)), 0, len(self.text), []
        if field:
            low, high = (self.squeezed_offset(self._starts[self._by_name[field] + side]) for side in (0, 1))
            high = len(self.text) if self._by_name[field] == len(self._fields) - 1 else high
        for index, at in self._anchors(pieces, low, high):
            self._tries += 1
            if self._tries > MAX_TRIES:
                raise TooManyTries
            right = (
                at >= 0
                and self.text.startswith(pieces[index], at)
                and self._extend(pieces, index, at + len(pieces[index]), 1)
            )
            if right and (left := self._extend(pieces, index, at, -1)):
                found.append(self._found((left[0], right[0]), [*reversed(left[1]), *right[1]]))
                if len(found) == 2:
                    break
        return found
