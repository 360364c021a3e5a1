"""Formulas that an author states in a comment above a table: `<!-- kbcheck: [Ridge] = a / [Other column] -->`."""

import bisect
import re
from collections.abc import Iterator
from functools import partial

from validator.calc.evaluate import compiled, evaluate
from validator.calc.exact import CalcError, Fraction, MissingInput
from validator.calc.figure import BINARY_K, Figure
from validator.calc.judging import in_kind, scale_of
from validator.calc.quantity import Quantity
from validator.calc.units import Unit, exponents
from validator.calc.values import Absent, Scope, Value, as_quantity
from validator.claims.copies.names import STATES_FORMULAS
from validator.claims.copies.quote import Quote
from validator.claims.copies.tables import TableJudge
from validator.claims.tables.grid import Grid
from validator.items import Record
from validator.kb.scopes import Reads, RecordScope
from validator.kb.snapshot import Snapshot
from validator.model import FAILS, HOLDS, UNCHECKED, Place, Span, did_you_mean, quote
from validator.text.page import Page

_PART = re.compile(r"[^\s;](?:[^;\n]|\n(?!\s*\[[^\[\]\n]+\]\s*=))*")
_FORMULA = re.compile(r"\[([^\[\]]+)\]\s*=(?!=)(.+)", re.DOTALL)
_HEADER = re.compile(r""""[^"]*"|'[^']*'|\[\[[^\[\]]*\]\]|(?<![\w\])])\[([^\[\]]+)\]""")
_RECORD = re.compile(r""""[^"]*"|'[^']*'|\[\[\s*([^\[\]]*?)\s*\]\]""")
_CELL = "cell_of_column_"
# Whether fields have the units that their records give them, and how figures are read.
_Way = tuple[bool, int]
_WAYS = ((False, 0), (True, 0), (False, BINARY_K), (True, BINARY_K))


def formulas_by_table(page: Page) -> dict[int, list[Span]]:
    """By the table that they stand right above. Those above none are under -1."""
    found: dict[int, list[Span]] = {}
    starts = [table.start for table in page.tables]
    for start, end in page.comments:
        if opening := STATES_FORMULAS.match(page.source, start, end):
            below = bisect.bisect_left(starts, end)
            is_above = below < len(starts) and not page.prose[end : starts[below]].strip()
            parts = _PART.finditer(page.source, opening.end(), end - 3)
            spans = [(part.start(), part.start() + len(part[0].rstrip())) for part in parts]
            found.setdefault(below if is_above else -1, []).extend(spans or [(start, end)])
    return found


def records_in_formulas(page: Page) -> Iterator[tuple[int, int, str]]:
    """The offsets and the text of each id that a formula reads."""
    for start, end in (span for spans in formulas_by_table(page).values() for span in spans):
        yield from (
            (*found.span(1), found[1]) for found in _RECORD.finditer(page.source, start, end) if found[1]
        )


def unreadable(place: Place, reason: str) -> Quote:
    return Quote(place, FAILS, f"this formula cannot be read: {reason}")


def _column(grid: Grid, name: str) -> int:
    """By the whole header, or by all that comes before its unit in brackets."""
    headers = [cell.text.casefold() for cell in grid.header]
    wanted = " ".join(name.replace("*", "").replace("`", "").split()).casefold()
    for forms in (headers, [header.partition(" (")[0] for header in headers]):
        if forms.count(wanted) == 1:
            return forms.index(wanted)
    hint = did_you_mean(name, [cell.text for cell in grid.header])
    raise CalcError(
        f"the table has {'several columns' if wanted in headers else 'no column'} {quote(name)}"
        + (f"; {hint}" if hint and wanted not in headers else "")
    )


def _parsed(grid: Grid, text: str) -> tuple[int, str]:
    if not (found := _FORMULA.fullmatch(text)):
        raise CalcError("write it as `[Column] = expression`")
    expression = _HEADER.sub(
        lambda part: f"{_CELL}{_column(grid, part[1])}" if part[1] else part[0], found[2].strip()
    )
    compiled(expression)
    return _column(grid, found[1]), expression


class _RowScope(Scope):
    """The fields of a row's record, and its cells."""

    def __init__(self, table: TableJudge, row: int, record: Record | None, kb: Snapshot, way: _Way) -> None:
        self.table, self.row, self.reads = table, row, Reads(kb)
        self.reads.has_own_units, self.reads.reading = way
        self.own = RecordScope(record, self.reads) if record else None
        self.units: set[Unit] = set()
        self.cells: list[int] = []

    def record(self, reference: str) -> Scope:
        return self.reads.record(reference)

    def is_read_as(self, flag: int) -> bool:
        return self.reads.is_read_as(flag)

    def field(self, name: str) -> Value:
        value = self._read(name)
        if isinstance(value, Quantity) and value.unit:
            self.units.add(value.unit)
        return value

    def _read(self, name: str) -> Value:
        if not name.startswith(_CELL):
            return self.own.field(name) if self.own else Absent("its row names no one record")
        column, grid, corrections = int(name.removeprefix(_CELL)), self.table.grid, self.table.corrections
        if not (figure := grid.figure(self.row, column)):
            return Absent(f"{quote(grid.header[column].text)} holds no figure in this row")
        self.cells.append(figure.start)
        return (
            figure.with_number(corrections[figure.start]) if figure.start in corrections else figure
        ).as_operand(self.reads.reading)

    def digits(self, expression: str, figure: Figure) -> Quantity:
        """A value with units is converted to the cell's. A bare cell is in its inputs', or else base units and bytes."""
        value = as_quantity(evaluate(expression, self))
        units = [unit for unit in self.units if unit.dimension == value.dimension]
        unit = value.unit or (units[0] if len({unit.scale for unit in units}) == 1 else None)
        if figure.unit and figure.dimension and value.dimension:
            in_kind(value, figure)
            scale = figure.unit.scale
        elif value.dimension:
            scale = unit.scale if unit else Fraction(8) ** exponents(value.dimension)[0]
        else:
            scale = figure.unit.scale if figure.unit and not figure.dimension else Fraction(1)
        return value.scaled(1 / (scale * scale_of(figure.replace(unit=None), self.reads.reading)), 0)


class StatedFormulas:
    def __init__(self, table: TableJudge, kb: Snapshot) -> None:
        self.table, self.grid, self.kb = table, table.grid, kb
        self.formulas: dict[int, str] = {}

    def _expected(
        self, column: int, row: int, figure: Figure, way: _Way, record: Record | None
    ) -> Fraction | None:
        try:
            own = record if row in self.table.rows else None
            return _RowScope(self.table, row, own, self.kb, way).digits(self.formulas[column], figure).value
        except CalcError:
            return None

    def _cell(self, column: int, row: int, figure: Figure, text: str) -> Quote:
        """Raises `CalcError` if it has no value in any way."""
        found, errors = [], []
        for way in _WAYS:
            try:
                found.append(self._read(column, row, figure, text, way))
            except CalcError as error:
                errors.append(error)
            if found and found[-1].verdict == HOLDS:
                return found[-1]
        if not found:
            raise errors[0]
        return found[0]

    def _read(self, column: int, row: int, figure: Figure, text: str, way: _Way) -> Quote:
        named = self.table.rows.get(row)
        record = named.subject.records[0][0] if named and named.subject.is_exact else None
        scope = _RowScope(self.table, row, record, self.kb, way)
        digits = scope.digits(self.formulas[column], figure)
        margin = (
            max(figure.written.step / 2, figure.written.hedged_margin if figure.hedge else 0) / figure.suffix
        )
        verdict = HOLDS if digits.low - margin <= figure.number <= digits.high + margin else FAILS
        working = f"{quote(text)} gives {Quantity(digits.value).format(digits=6)}"
        working = f"the cell says {quote(figure.text)}, but {working}" if verdict == FAILS else working
        fields = tuple(
            place.at or () for place in scope.reads.inputs if record and place.address == record.address
        )
        place, expected = (
            self.table.text._replace(span=figure.span),
            partial(self._expected, column, row, figure, way),
        )
        return Quote(
            place, verdict, working, figure, record, fields, expected, True, reads=tuple(scope.cells)
        )

    def _cells(self, column: int, text: str) -> Iterator[tuple[Quote, CalcError | None]]:
        for row, cells in enumerate(self.grid.rows):
            if row in self.grid.total_rows or cells[column].is_empty:
                continue
            if not (figure := self.grid.figure(row, column)):
                place = self.table.text._replace(span=cells[column].span)
                yield (
                    Quote(place, UNCHECKED, "the cell is not one figure"),
                    MissingInput("its column holds no figure"),
                )
                continue
            try:
                yield self._cell(column, row, figure, text), None
            except CalcError as error:
                yield self.table.unchecked(figure, f"its formula has no value here: {error.message}"), error

    def quotes(self, page: Page, spans: list[Span]) -> Iterator[Quote]:
        """A formula that has a value in no row is wrong itself."""
        for span in spans:
            place, text = self.table.text._replace(span=span), page.source[slice(*span)]
            try:
                column, self.formulas[column] = _parsed(self.grid, text)
            except CalcError as error:
                yield unreadable(place, error.message)
                continue
            found = list(self._cells(column, text))
            if len(errors := [error for _, error in found if error]) == len(found):
                wrong = [error for error in errors if not isinstance(error, MissingInput)] or errors
                yield unreadable(place, wrong[0].message if wrong else "its column holds no figure")
            yield from (cell for cell, _ in found)
