"""Finds the figure that a quotation with one `{}` stands for."""

import itertools
import re
from collections.abc import Callable, Iterator

from validator.calc.figure import Figure
from validator.model import Span
from validator.saved.cell_figures import without_marks
from validator.saved.markup import without_tags
from validator.saved.tables import Found, PlaceError
from validator.text.figures import figure_in_words, figures_in
from validator.text.squeezing import SqueezedText, as_compared, squeezed
from validator.text.whole_figures import whole_figure

HOLE = "{}"
MAX_PLACES = 20_000
_LONGEST_FIGURE, _CONTEXT, _MOST_WINDOWS, _LEAST_LIKENESS = 48, 70, 300, 55
_NUMBER = re.compile(r"[0-9]+(?:[.,][0-9]+)*")
_BETWEEN_NUMBERS = re.compile(r"(?<=[0-9])\s+(?=[0-9])")
_LINE_END = re.compile(r"[\r\n\f]")
_WORD = re.compile(r"[^\W\d]{3,}")


def _first_figure(text: str) -> Figure | None:
    """Returns the figure that a text opens with. It ends with its line, and before the next number."""
    text = without_marks(_BETWEEN_NUMBERS.split(_LINE_END.split(text)[0])[0])
    figure = next(figures_in(text), None)
    if not figure or figure.start:
        figure = figure_in_words(text, 0, 0, len(text))
    is_a_power = figure and text[figure.end : figure.end + 1] in tuple("^⁰¹²³⁴⁵⁶⁷⁸⁹")
    return None if is_a_power else figure


def _last_figure(text: str) -> Figure | None:
    """Returns the figure that a text ends with. It starts within its line, and after the number before it."""
    text = without_marks(_BETWEEN_NUMBERS.split(_LINE_END.split(text)[-1])[-1]).rstrip()
    for figure in figures_in(text):
        if figure.end == len(text):
            return None if text[: figure.start].endswith("^") else figure
    word = "".join(text.split()[-1:])
    return whole_figure(word) if word.isalpha() else None


class Quotations(SqueezedText):
    """A saved text without its tags. `source_offset` leads from an offset in that to one in the file."""

    def __init__(self, shown: str, source_offset: Callable[[int], int]) -> None:
        super().__init__(as_compared(shown))
        self._source_offset = source_offset

    def _has_numbers_of(self, piece: str, span: Span) -> bool:
        """Says whether spaces part the same numbers in the text as in a piece of the quotation."""
        return _NUMBER.findall(self.raw, *span) == _NUMBER.findall(piece)

    def _opening(self, piece: str, start: int, end: int) -> int | None:
        """Returns where the hole starts, if the words before it stand whole from `start` to `end`."""
        first, last = self.raw_span(start, end)
        is_in_a_name = piece[-1].isspace() and self.raw[last - 1].isalpha() and self.raw[last].isdigit()
        is_whole = self.is_edge(first) and not self.is_in_a_number(last) and not is_in_a_name
        return self.raw_offset(end) if is_whole and self._has_numbers_of(piece, (first, last)) else None

    def _closing(self, piece: str, start: int, end: int) -> int | None:
        """Returns where the hole ends, if the words after it stand whole from `start` to `end`."""
        first, last = self.raw_span(start, end)
        cuts_a_word = self.raw[first - 1 : first + 1].isalpha() and piece[0].isspace()
        is_whole = self.is_edge(last) and not self.is_in_a_number(first) and not cuts_a_word
        return (
            self.raw_offset(start - 1) + 1
            if is_whole and self._has_numbers_of(piece, (first, last))
            else None
        )

    def _between(self, hole: int, at: int, after: str) -> Figure | None:
        """Returns the figure that starts at `hole`, and ends at the nearest place where the words `after` stand."""
        closing = squeezed(after)
        limit = at + _LONGEST_FIGURE + len(closing)
        while (at := self.text.find(closing, at + 1, limit)) >= 0:
            end = self._closing(after, at, at + len(closing))
            text = self.raw[hole:end] if end and end - hole < 1000 else ""
            if (
                text
                and not _BETWEEN_NUMBERS.search(text)
                and (figure := whole_figure(without_marks(text).strip()))
            ):
                return figure
        return None

    def _figure_at(self, start: int, end: int, before: str, after: str) -> tuple[Figure | None, int]:
        """Returns the figure, and its offset, for one place where the quotation's first words stand."""
        if not before.strip():
            last = self._closing(after, start, end) if start else None
            return (_last_figure(self.raw[max(last - 200, 0) : last]), last - 1) if last else (None, 0)
        if end == len(self.text) or (hole := self._opening(before, start, end)) is None:
            return None, 0
        if after.strip():
            return self._between(hole, end, after), hole
        return _first_figure(self.raw[hole : hole + 200]), hole

    def _line_around(self, offset: int, before: int) -> str:
        """Returns the line at an offset, from as far back as a quotation reaches, with single spaces."""
        first = self.raw_offset(max(self.squeezed_offset(offset) - before, 0))
        lead = _LINE_END.split(self.raw[max(first - _CONTEXT, 0) : first])[-1]
        rest = _LINE_END.split(self.raw[offset : offset + 3 * _CONTEXT])[0]
        return " ".join((lead + self.raw[first:offset] + rest).split())

    def find(self, quotation: str) -> Iterator[Found]:
        """Yields the figure at each place that a quotation matches. Raises `PlaceError` past the limit of places."""
        before, after = (
            as_compared(without_tags(piece)).replace("\n", " ") for piece in quotation.split(HOLE)
        )
        opening, closing = squeezed(before), squeezed(after)
        if not (opening or closing):
            raise PlaceError(
                "the quotation has no words", 'write those around the figure, as in "draws {} under"'
            )
        ahead = f"(?=.{{1,{_LONGEST_FIGURE}}}?{re.escape(closing)})" if opening and closing else ""
        pattern, at = re.compile(re.escape(opening or closing) + ahead), 0
        for _ in range(MAX_PLACES):
            if not (place := pattern.search(self.text, at)):
                return
            at = place.start() + 1
            figure, offset = self._figure_at(*place.span(), before, after)
            if figure:
                yield Found(figure, self._source_offset(offset), self._line_around(offset, len(opening)))
        raise PlaceError(
            f"its words stand in more than the limit of {MAX_PLACES:,} places", "quote words that are rarer"
        )

    def advice(self, quotation: str) -> str:
        """Returns the text that is most like a quotation's words, with what to write."""
        from rapidfuzz import fuzz, process

        advice = "copy the source's words exactly, with `{}` for one whole figure"
        words = sorted(set(_WORD.findall(quotation)), key=len, reverse=True)[:5]
        reach = len(quotation) + _CONTEXT
        windows = []
        for word in words:
            places = re.finditer(re.escape(word), self.raw, re.IGNORECASE)
            for found in itertools.islice(places, _MOST_WINDOWS):
                windows.append(
                    " ".join(self.raw[max(found.start() - 4 * reach, 0) : found.end() + 4 * reach].split())
                )
        wanted = " ".join(quotation.replace(HOLE, "000").split())[:200]
        best = process.extractOne(wanted, windows, scorer=fuzz.partial_ratio, score_cutoff=_LEAST_LIKENESS)
        if not (best and (near := fuzz.partial_ratio_alignment(wanted, best[0]))):
            return advice
        text = best[0]
        start, end = text.rfind(" ", 0, near.dest_start + 1) + 1, f"{text} ".find(" ", near.dest_end)
        return f'the nearest text is "{text[start:end]}"; {advice}'
