"""Finds the cells that some labels choose."""

import bisect
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from validator.calc.figure import Figure
from validator.model import join_words, quote, shorten
from validator.saved.cell_figures import figures_of_cell, label_unit
from validator.saved.markup import without_tags
from validator.saved.tables import Cell, Found, Heading, PlaceError, Table

_UNSEEN = re.compile(r"[\s*\\^\u200b\u00ad]+")
_INDEX = re.compile(r"\[([0-9]+)\]")
_MOST_NEAR, _MOST_COMPARED, _LEAST_LIKENESS = 4, 50_000, 45
_MOST_SHOWN_LABELS = 4


def _key(label: str) -> str:
    return _UNSEEN.sub("", label).casefold()


def _found(cell: Cell, where: str, unit_labels: Iterable[str] = ()) -> Found | None:
    """Returns a cell's figure, or None if it has none. Raises `PlaceError` if it has several."""
    figures = figures_of_cell(cell.body)
    if len(figures) > 1:
        raise PlaceError(
            f"the cell at {quote(where)} holds more than one number: {quote(cell.text)}",
            "choose one by a quotation, with `{}` in its place and the words before it",
        )
    if not (figures and (figure := figures[0])):
        return None
    if figure.is_bare and (unit := next(filter(None, map(label_unit, unit_labels)), None)):
        figure = figure.replace(unit=unit, text=f"{figure.text} {unit.symbol}")
    return Found(figure, cell.start, where)


def _nearest(label: str, known: dict[str, str]) -> str:
    """Returns the labels that are most like one, in words."""
    from rapidfuzz import fuzz, process

    keys = [key for key in known if len(key) < 200][:_MOST_COMPARED]
    near = process.extract(
        _key(label), keys, scorer=fuzz.WRatio, limit=_MOST_NEAR, score_cutoff=_LEAST_LIKENESS
    )
    return join_words((f'"{shorten(known[key])}"' for key, _, _ in near), "or")


class _Marks(NamedTuple):
    """Where one label stands in one table: its first column in each row, and its first header row in each column."""

    in_rows: dict[int, int]
    in_header: dict[int, int]


class _Sheet(NamedTuple):
    table: Table
    heading: str

    def cells_after(self, marks: _Marks) -> Iterator[tuple[int, int]]:
        rows = self.table.rows
        for row, first in marks.in_rows.items():
            yield from ((row, column) for column in range(first + 1, len(rows[row])))
        for column, first in marks.in_header.items():
            yield from ((row, column) for row in range(first + 1, len(rows)) if column < len(rows[row]))

    def count_after(self, marks: _Marks) -> int:
        rows = self.table.rows
        return sum(len(rows[row]) for row in marks.in_rows) + len(rows) * len(marks.in_header)

    def has_label(self, row: int, column: int, marks: _Marks) -> bool:
        """A cell that spans is no label of itself."""
        rows = self.table.rows
        left, above = marks.in_rows.get(row, column), marks.in_header.get(column, row)
        cell = rows[row][column]
        return (left < column and rows[row][left] is not cell) or (
            above < row and rows[above][column] is not cell
        )

    def found(self, row: int, column: int) -> Found | None:
        rows, cell = self.table.rows, self.table.rows[row][column]
        if not cell.body:
            return None
        header = (each[column] for each in rows[: min(self.table.header_rows, row, 20)] if column < len(each))
        above = [each.text for each in header if each is not cell]
        left = [each.text for each in rows[row][: min(column, 20)] if each is not cell and each.text]
        # The row's first label, and its others that are words, tell a reviewer whose figure it is.
        names = [*left[:1], *(text for text in left[1:] if text[0].isalpha() or text[0] == "*")]
        shown = dict.fromkeys((self.heading, *names[:_MOST_SHOWN_LABELS], *above))
        where = " · ".join(shorten(text.replace("*", "").strip(), 60) for text in shown if text)
        first_cell = [rows[row][0].text] if column else []
        return _found(cell, where, [*reversed(above), *first_cell])


class TableLabels:
    """The tables of one text, with an index of their labels."""

    def __init__(self, tables: Iterable[Table], headings: Iterable[Heading]) -> None:
        self._sheets: list[_Sheet] = []
        self._marks: dict[str, dict[int, _Marks]] = {}
        self._under_heading: dict[str, set[int]] = {}
        self._spellings: dict[str, str] = {}
        ordered = sorted(headings)
        for table in sorted(tables, key=lambda each: each.start):
            nearest = bisect.bisect_left(ordered, (table.start,)) - 1
            self._add(_Sheet(table, shorten(ordered[nearest].text.strip(), 2000) if nearest >= 0 else ""))

    def _add(self, sheet: _Sheet) -> None:
        number = len(self._sheets)
        self._sheets.append(sheet)
        self._under_heading.setdefault(_key(sheet.heading), set()).add(number)
        self._spellings.setdefault(_key(sheet.heading), sheet.heading)
        keys: dict[int, list[str]] = {}  # a long cell may span many places
        for row, cells in enumerate(sheet.table.rows):
            is_header = row < sheet.table.header_rows
            for column, cell in enumerate(cells if is_header else cells[:-1]):
                if id(cell) not in keys:
                    keys[id(cell)] = [key for key in map(_key, (cell.text, cell.other_spelling)) if key]
                for key in keys[id(cell)]:
                    by_table = self._marks.setdefault(key, {})
                    if number not in by_table:
                        by_table[number] = _Marks({}, {})
                        self._spellings.setdefault(key, cell.text)
                    by_table[number].in_rows.setdefault(row, column)
                    if is_header:
                        by_table[number].in_header.setdefault(column, row)

    def _tables_with(self, key: str) -> set[int]:
        return self._marks.get(key, {}).keys() | self._under_heading.get(key, set())

    def _positions(self, number: int, keys: Sequence[str]) -> Iterable[tuple[int, int]]:
        sheet = self._sheets[number]
        marks = [self._marks[key][number] for key in keys if number not in self._under_heading.get(key, ())]
        if not marks:
            return (
                (row, column) for row, cells in enumerate(sheet.table.rows) for column in range(len(cells))
            )
        candidates = sheet.cells_after(min(marks, key=sheet.count_after))
        return (at for at in candidates if all(sheet.has_label(*at, each) for each in marks))

    def find(self, labels: Sequence[str]) -> Iterator[Found]:
        """Yields the figure of each cell that has all these labels."""
        keys = [_key(without_tags(label)) for label in labels]
        for number in sorted(set.intersection(*map(self._tables_with, keys))):
            for row, column in self._positions(number, keys):
                if found := self._sheets[number].found(row, column):
                    yield found

    def all_figures(self) -> Iterator[Figure]:
        """Yields the figure of every cell that has just one."""
        for number, sheet in enumerate(self._sheets):
            for row, column in self._positions(number, ()):
                with suppress(PlaceError):
                    if found := sheet.found(row, column):
                        yield found.figure

    def advice(self, labels: Sequence[str]) -> str:
        """Says why some labels choose no figure, and what to write."""
        if not self._sheets:
            return 'it has no table, so quote the words around the figure, as in "draws {} under load"'
        keys = [_key(without_tags(label)) for label in labels]
        for label, key in zip(labels, keys, strict=True):
            if not self._tables_with(key):
                words = {key: text for key, text in self._spellings.items() if any(map(str.isalpha, key))}
                near = _nearest(label, words)
                advice = f"the nearest is {near}" if near else "write a whole header, row's name or heading"
                return f'it has no label "{label}"; {advice}'.replace("*", "")
        for number in sorted(set.intersection(*map(self._tables_with, keys))):
            for row, column in self._positions(number, keys):
                cell = self._sheets[number].table.rows[row][column]
                return f"that cell holds {quote(cell.text) if cell.text else 'nothing'}, which is no figure"
        return "no one cell has all these labels; give its row's name and its column's header, of one table"


class JsonLabels:
    """The values of a JSON text, each with its whole dotted path as its one label."""

    def __init__(self, values: Iterable[tuple[str, Cell]]) -> None:
        self._values: dict[str, list[tuple[str, Cell]]] = {}
        for path, cell in values:
            self._values.setdefault(_key(path), []).append((path, cell))

    def _at(self, labels: Sequence[str]) -> list[tuple[str, Cell]]:
        if len(labels) > 1:
            return []
        dotted = _INDEX.sub(r".\1", labels[0]).removeprefix(".")
        return self._values.get(_key(labels[0])) or self._values.get(_key(dotted), [])

    def find(self, labels: Sequence[str]) -> Iterator[Found]:
        """Yields the figure of each value at a path."""
        return filter(None, (_found(cell, path) for path, cell in self._at(labels)))

    def advice(self, labels: Sequence[str]) -> str:
        """Says why some labels choose no figure, and what to write."""
        if found := self._at(labels):
            return f"that value is {quote(found[0][1].text)}, which is no figure"
        near = _nearest(".".join(labels), {key: values[0][0] for key, values in self._values.items()})
        advice = "it is JSON, so give one label, the value's whole dotted path"
        return f"{advice}; the nearest is {near}" if near else advice
