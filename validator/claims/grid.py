"""A table's cells as figures, with the units of their headers."""

import re
from collections.abc import Iterator
from functools import cached_property

from validator.calc.units import PERCENT, Unit, find_unit
from validator.claims.agreement import Column
from validator.claims.figure import Figure
from validator.claims.lexicon import CLASSES
from validator.claims.numerals import unit_named
from validator.claims.sentence import Sentence, read_sentence
from validator.model import Span
from validator.text.page import Page

_UNIT_WORD = re.compile(r"(?<![\w.@>/])(?<![0-9] )(?:[^\W\d]+|[%$])(?:/[^\W\d]+)*(?!\w)")
_EMPTY = re.compile(r"[\s\-–—]*|\s*n/?a\s*", re.IGNORECASE)
_MAX_CELL, _MAX_REMARK = 120, 3


class Cell:
    def __init__(self, prose: str, span: Span) -> None:
        self.prose = prose
        self.span = span
        self.text = " ".join(prose[slice(*span)].split())
        self.is_empty = bool(_EMPTY.fullmatch(self.text))

    @cached_property
    def sentence(self) -> Sentence:
        start, end = self.span
        return read_sentence(self.prose, start, min(end, start + 4 * _MAX_CELL))

    @cached_property
    def figure(self) -> Figure | None:
        """The figure that the cell opens with, if the rest is a short remark."""
        if (
            len(self.text) > _MAX_CELL
            or not (figure := self.sentence.figure(0))
            or figure.foreign
            or figure.upper
        ):
            return None
        words = self.sentence.words[1:]
        remark = words[: words.index("(")] if "(" in words else words
        is_marked = remark[:1] == ["*"] and len(remark) < 3 and "#" not in remark
        is_alone = len(remark) <= _MAX_REMARK and "#" not in remark and CLASSES["OPERATOR"].isdisjoint(remark)
        return figure if (is_alone or is_marked) and not figure.is_verbal else None

    @cached_property
    def unit(self) -> Unit | None:
        """The unit that a header names."""
        for word in reversed(_UNIT_WORD.findall(self.text)):
            is_letter = len(word) == 1 and word not in "%$" and f"({word})" not in self.text
            if not is_letter and word not in ("min", "us") and (unit := find_unit(word) or unit_named(word)):
                return unit
        return None


class Grid:
    def __init__(self, header: list[Cell], rows: list[list[Cell]]) -> None:
        self.header = header
        self.rows = rows
        self.width = len(header)
        self.origins = [0] * len(rows)  # the table that each row is from
        self._sentences: dict[int, Sentence] = {}

    def turned(self) -> "Grid":
        lines = [list(line) for line in zip(self.header, *self.rows, strict=True)]
        return Grid(lines[0], lines[1:])

    @cached_property
    def total_rows(self) -> set[int]:
        def is_total(cell: Cell) -> bool:
            words = [
                word for word in cell.text.lower().replace(":", "").split() if word not in ("grand", "sub")
            ]
            return (len(words) == 1 and words[0].removeprefix("sub") in ("total", "totals", "sum")) or (
                words[:1] == ["total"] and words[1].startswith("(")
            )

        return {index for index, row in enumerate(self.rows) if is_total(row[0])}

    def figure(self, row: int, column: int) -> Figure | None:
        """A bare number has the unit of its header."""
        cell = self.rows[row][column]
        if not (figure := cell.figure):
            return None
        self._sentences[figure.start] = cell.sentence
        unit = self.header[column].unit
        return figure.with_unit(unit) if unit and not figure.unit and not figure.is_factor else figure

    def span_of(self, row: int) -> Span:
        return self.rows[row][0].span[0], self.rows[row][-1].span[1]

    def sentence_of(self, figure: Figure) -> Sentence:
        return self._sentences[figure.start]

    def columns(self) -> list[Column]:
        """Those that hold figures of one kind, leaving out the total rows."""
        found = []
        for column, header in enumerate(self.header):
            figures = {
                row: f
                for row in range(len(self.rows))
                if row not in self.total_rows and (f := self.figure(row, column))
            }
            units = [figure.unit for figure in figures.values() if figure.unit]
            if sum(not figure.unit and bool(figure.labels) for figure in figures.values()) > len(units):
                # Counts of things, such as cycles, do not take the unit of the odd cell among them.
                figures = {row: figure for row, figure in figures.items() if not figure.unit}
            elif units and all(unit.scale == units[0].scale for unit in units):
                figures = {row: f if f.unit else f.with_unit(units[0]) for row, f in figures.items()}
            if len(figures) > 1 and len({(f.kind, f.unit is PERCENT) for f in figures.values()}) == 1:
                found.append(Column(header.text, header.sentence.words, figures))
        return found


def pooled(tables: list[Grid]) -> Grid:
    """Tables with one header, as one."""
    grid = Grid(tables[0].header, [row for table in tables for row in table.rows])
    grid.origins = [number for number, table in enumerate(tables) for _ in table.rows]
    return grid


def grids(page: Page) -> Iterator[Grid]:
    for table in page.tables:
        header, *rows = ([Cell(page.prose, span) for span in row] for row in table.rows)
        yield Grid(header, rows)
