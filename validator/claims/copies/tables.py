"""Ties the columns of a table to the fields of the records that its rows name."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from validator.calc.exact import Fraction
from validator.calc.figure import Figure
from validator.calc.units import find_unit
from validator.claims.claim import FACT, Claim, Evidence, Result, unchecked
from validator.claims.copies.cues import Wording
from validator.claims.copies.names import NAME_COLUMNS, name_of_cell
from validator.claims.copies.options import BY_VALUE, Named, Option, fitting, holding, nearest, options_for
from validator.claims.copies.slots import Slot
from validator.claims.tables.formulas import MIN_ROWS
from validator.claims.tables.grid import Cell, Grid
from validator.model import Place
from validator.text.unit_words import unit_named

SPECIAL_ROW = "its row has a remark, which may bear on it"

_WORD = re.compile(r"[^\W_]+(?:[-_/][^\W_]+)*")
_NEAR = Fraction(1, 100)
_UNNAMED, _NAMED, _CLOSED = range(3)


class Row(NamedTuple):
    """The records that a row names, and whether anything follows that name."""

    subject: Named
    has_remark: bool


def named_rows(
    grid: Grid, subjects: Mapping[str, Named], sizes: Mapping[str, int]
) -> tuple[int, dict[int, Row]]:
    """Returns the column, of the first few, that names most records, and those records by row."""
    best: tuple[int, dict[int, Row]] = (0, {})
    for column in range(min(grid.width, NAME_COLUMNS)):
        names = {row: name_of_cell(cells[column].text) for row, cells in enumerate(grid.rows)}
        found = {
            row: Row(subjects[name], bool(remark) or sizes[name] < len(name.split()))
            for row, (name, remark) in names.items()
            if name in sizes
        }
        best = max(best, (column, found), key=lambda item: len(item[1]))
    return best


def _header_wording(header: Cell) -> Wording:
    words = _WORD.findall(header.text)
    plain = [
        word.lower()
        for word in words
        if len(word) > 1 and not (header.unit and (find_unit(word) or unit_named(word)) == header.unit)
    ]
    return Wording(plain, [word.lower() for word in words])


def _header_tie(header: Cell, wording: Wording, slot: Slot) -> int:
    is_by_unit = slot.fact.by_unit and header.unit and header.unit.dimension == slot.unit.dimension
    is_closed = wording.is_closed(slot)
    if wording.rules_out(slot) or not (wording.cues(slot) or (is_by_unit and is_closed)):
        return _UNNAMED
    return _CLOSED if is_closed and (not slot.row or slot.row[0] in wording.words) else _NAMED


class _Tie(NamedTuple):
    """A column against one field."""

    header: int
    options: dict[int, list[Option]]
    agreeing: dict[int, list[Option]]

    @property
    def score(self) -> tuple[float, int]:
        return len(self.agreeing) + (1.5 if self.header else 0), self.header


class TableJudge:
    """A table whose `rows` name records."""

    def __init__(self, text: Place, grid: Grid, rows: dict[int, Row]) -> None:
        self.text, self.grid, self.rows = text, grid, rows
        subjects = [row.subject.records[0][0].address for row in rows.values()]
        # One part in several rows is there in several configurations.
        self.repeats_subjects = len(set(subjects)) < len(subjects)

    def figures(self, column: int) -> dict[int, Figure]:
        """Returns a column's figures in the rows that name a record."""
        return {row: figure for row in self.rows if (figure := self.grid.figure(row, column))}

    def unchecked(self, figure: Figure, reason: str) -> Result:
        """Returns the result of a cell that could not be tied to a field."""
        return unchecked(Claim(FACT, self.text._replace(span=figure.span), figure, Evidence.COPY), reason)

    def _ties(self, column: int, figures: dict[int, Figure]) -> list[_Tie]:
        header, ties = self.grid.header[column], dict[object, _Tie]()
        wording = _header_wording(header)
        for row, figure in figures.items():
            for option in options_for(figure, self.rows[row].subject):
                if (key := option.slot.key) not in ties:
                    ties[key] = _Tie(_header_tie(header, wording, option.slot), {}, {})
                ties[key].options.setdefault(row, []).append(option)
        for tie in ties.values():
            found = ((row, fitting(figures[row], options)) for row, options in tie.options.items())
            tie.agreeing.update(item for item in found if item[1])
        return [tie for tie in ties.values() if (tie.header and tie.agreeing) or self._is_sure(tie, figures)]

    def _is_sure(self, tie: _Tie, figures: dict[int, Figure]) -> bool:
        """Says whether a column surely repeats a field: its header names that and no more, or its rows agree."""
        agreeing, differing = len(tie.agreeing), len(tie.options) - len(tie.agreeing)
        if tie.header == _CLOSED and not self.repeats_subjects:
            return agreeing + differing < MIN_ROWS or agreeing >= differing
        values = {figures[row].value for row in tie.agreeing}
        has_unit = any(figures[row].unit for row in tie.agreeing)
        return len(values) >= MIN_ROWS - bool(has_unit or tie.header) and agreeing >= 2 * differing

    def _doubt(self, row: int, column: int, figure: Figure, option: Option) -> str:
        remark = Wording(_WORD.findall(self.grid.rows[row][column].remark.lower()))
        if (
            self.rows[row].has_remark
            or "(" in self.grid.rows[row][column].remark
            or remark.rules_out(option.slot)
        ):
            return SPECIAL_ROW
        if not self.rows[row].subject.is_exact:
            return "its name may mean a variant that has no record"
        if (
            self.repeats_subjects
            and sum(each.subject is self.rows[row].subject for each in self.rows.values()) > 1
        ):
            return "it may be one of several configurations"
        is_close = (
            figure.written.is_decimal and abs(option.number - figure.number) <= abs(figure.number) * _NEAR
        )
        return "it is close" if is_close else ""

    def _caution(self, row: int, column: int, tie: _Tie) -> str:
        slot = tie.agreeing[row][0].slot
        remark = Wording(_WORD.findall(self.grid.rows[row][column].remark.lower()))
        # A computed figure is a formula, which it is enough that every row fits.
        is_formula = slot.fact.value and len(tie.agreeing) == len(tie.options) > MIN_ROWS
        if tie.header != _CLOSED and not is_formula:
            return "its header says more than the field's name" if tie.header else BY_VALUE
        if self.rows[row].has_remark or not remark.is_closed(slot):
            return SPECIAL_ROW
        if not self.rows[row].subject.is_exact:
            return "its name fits several records"
        return "its table has a part in several rows" if self.repeats_subjects else ""

    def copies(self, column: int) -> Iterator[Result]:
        """Yields the results of a column that repeats one field, and nothing for any other."""
        figures = self.figures(column)
        if not (ties := self._ties(column, figures)):
            return
        best = max(ties, key=lambda tie: tie.score)
        rivals, is_sure = [tie for tie in ties if tie.score == best.score], self._is_sure(best, figures)
        for row, options in best.options.items():
            figure = figures[row]
            if fitting_ties := [tie for tie in rivals if row in tie.agreeing]:
                caution = self._caution(row, column, fitting_ties[0]) if is_sure else BY_VALUE
                yield holding(
                    self.text, figure, [each for tie in fitting_ties for each in tie.agreeing[row]], caution
                )
            else:
                option = nearest(figure, options)
                doubt = (
                    self._doubt(row, column, figure, option)
                    if is_sure
                    else "the column may be another figure"
                )
                yield option.result(self.text, figure, doubt)
