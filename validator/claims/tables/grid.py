"""A table's cells as figures, with the units of their headers."""

import re
from collections.abc import Iterator
from functools import cached_property

from validator.calc.figure import Figure
from validator.calc.units import Unit
from validator.model import Span
from validator.text.figures import figures_in
from validator.text.headers import header_unit
from validator.text.page import Page
from validator.text.views import TOTAL

_EMPTY = re.compile(r"[\s\-–—]*|\s*n/?a\s*", re.IGNORECASE)
# A few words, or marks, and then anything in brackets.
_REMARK = re.compile(r"(?:\s*+(?:[^\W\dx]\w*+|[^\w\s()+*/×÷=→<>~,.:-]|\*)){0,3}\s*+(?:\(.*)?")
_WORKED = re.compile(r"\s*+[~$(]*+[0-9][^=(]*[-+*/×÷x] ?\$?[0-9][^=(]*[=≈]")
_MAX_CELL = 120


class Cell:
    """One cell of a table. `text` is its prose, on one line."""

    def __init__(self, prose: str, span: Span) -> None:
        self.prose, self.span = prose, span
        self.text = " ".join(prose[slice(*span)].split())

    @property
    def is_empty(self) -> bool:
        """Whether it holds nothing, a dash or "n/a"."""
        return bool(_EMPTY.fullmatch(self.text))

    @cached_property
    def any_figure(self) -> Figure | None:
        """The figure that the cell opens with, if the rest is a short remark. `$16/8 = $2` is its result."""
        start, end = self.span
        if worked := _WORKED.match(self.prose, start, min(end, start + _MAX_CELL)):
            start = worked.end()
        figure = next(figures_in(self.prose, start, end), None) if len(self.text) <= _MAX_CELL else None
        if (
            not figure
            or figure.with_symbol().foreign
            or figure.upper
            or self.prose[start : figure.start].strip()
        ):
            return None
        return figure if _REMARK.fullmatch(self.prose, figure.end, end) else None

    @property
    def figure(self) -> Figure | None:
        """Its figure, unless that has a unit that is not known."""
        figure = self.any_figure
        return figure if figure and not figure.foreign else None

    @property
    def remark(self) -> str:
        """What follows its figure."""
        return self.prose[self.figure.end : self.span[1]].strip() if self.figure else ""

    @cached_property
    def unit(self) -> Unit | None:
        """The unit that a header names, if it can be nothing else: `Month` is a label."""
        return header_unit(self.text)


class Grid:
    """A table's header, and the rows below it."""

    def __init__(self, header: list[Cell], rows: list[list[Cell]]) -> None:
        self.header, self.rows, self.width = header, rows, len(header)

    def turned(self) -> "Grid":
        """Returns the table with its rows as columns."""
        lines = [list(line) for line in zip(self.header, *self.rows, strict=True)]
        return Grid(lines[0], lines[1:])

    @cached_property
    def total_rows(self) -> set[int]:
        """The rows that are headed `Total`."""
        return {index for index, row in enumerate(self.rows) if TOTAL.fullmatch(row[0].text)}

    def figure(self, row: int, column: int) -> Figure | None:
        """Returns a cell's figure. A bare number has the unit of its header."""
        figure = self.rows[row][column].figure
        return figure and figure.in_unit(self.header[column].unit)

    def span_of(self, row: int) -> Span:
        """Returns where a row stands."""
        return self.rows[row][0].span[0], self.rows[row][-1].span[1]

    @property
    def span(self) -> Span:
        """Where the whole table stands."""
        return self.header[0].span[0], (self.rows or [self.header])[-1][-1].span[1]


def grids(page: Page) -> Iterator[Grid]:
    """Yields the tables of a page."""
    for table in page.tables:
        header, *rows = ([Cell(page.prose, span) for span in row] for row in table.rows)
        yield Grid(header, rows)


def cell_figures(page: Page) -> Iterator[Figure]:
    """Yields the figure of each cell of a page's tables, with its header's unit."""
    for grid in grids(page):
        for row in range(len(grid.rows)):
            yield from filter(None, (grid.figure(row, column) for column in range(grid.width)))
