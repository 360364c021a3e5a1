"""Formulas that an author states in a comment above a table: `<!-- kbcheck: [Ridge] = a / [Other column] -->`."""

import re
from collections.abc import Iterator
from functools import partial

from validator.calc.evaluate import compiled, evaluate
from validator.calc.exact import CalcError, Fraction, MissingInput
from validator.calc.quantity import Quantity
from validator.calc.units import Unit, exponents
from validator.calc.values import Absent, Scope, Value, as_quantity
from validator.claims.figure import Figure
from validator.claims.grid import Grid
from validator.claims.quotes.quote import Expected, Quote
from validator.claims.quotes.tables import TableJudge
from validator.kb.corpus import Corpus
from validator.kb.facts import Record
from validator.kb.scopes import Reads, RecordScope
from validator.model import FAILS, HOLDS, UNCHECKED, did_you_mean, quote

_FORMULA = re.compile(r"\[([^\[\]]+)\]\s*=(?!=)(.+)", re.DOTALL)
_HEADER = re.compile(r""""[^"]*"|'[^']*'|\[\[[^\[\]]*\]\]|(?<![\w\])])\[([^\[\]]+)\]""")
_CELL = "cell_of_column_"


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

    def __init__(self, judge: TableJudge, row: int, record: Record | None, reads: Reads) -> None:
        self.grid, self.corrections, self.row, self.reads = judge.grid, judge.corrections, row, reads
        self.own = RecordScope(record, reads) if record else None
        self.units: set[Unit] = set()

    def record(self, reference: str) -> Scope:
        return self.reads.record(reference)

    def field(self, name: str) -> Value:
        value = self._read(name)
        if isinstance(value, Quantity) and value.unit:
            self.units.add(value.unit)
        return value

    def _read(self, name: str) -> Value:
        if not name.startswith(_CELL):
            return self.own.field(name) if self.own else Absent("its row names no one record")
        column = int(name.removeprefix(_CELL))
        figure = self.grid.figure(self.row, column)
        if figure and figure.start in self.corrections:
            figure = figure.with_digits(self.corrections[figure.start])
        return (
            figure.as_operand()
            if figure
            else Absent(f"{quote(self.grid.header[column].text)} holds no figure in this row")
        )


def _digits(value: Quantity, figure: Figure) -> Expected:
    """A value with units is converted to the cell's. A bare cell is in the value's, or else base units and bytes."""
    if figure.unit and figure.dimension and value.dimension:
        value.require(figure.dimension, "the formula's value")
        scale = figure.unit.scale
    elif value.dimension:
        scale = value.unit.scale if value.unit else Fraction(8) ** exponents(value.dimension)[0]
    else:
        scale = figure.unit.scale if figure.unit and not figure.dimension else Fraction(1)
    low, high = sorted((value.low / scale / figure.suffix, value.high / scale / figure.suffix))
    return low, high


class StatedFormulas:
    def __init__(self, judge: TableJudge, corpus: Corpus) -> None:
        self.judge, self.grid, self.corpus = judge, judge.grid, corpus
        self.formulas: dict[int, str] = {}

    def _unreadable(self, start: int, text: str, reason: str) -> Quote:
        place = self.judge.table.place(self.judge.path, (start, start + len(text)))
        return Quote(place, text, FAILS, f"this formula cannot be read: {reason}", caution="it is a formula")

    def _value(self, column: int, row: int, record: Record | None, reads: Reads) -> Quantity:
        """In the unit of its inputs, where those of its dimension share one."""
        scope = _RowScope(self.judge, row, record, reads)
        value = as_quantity(evaluate(self.formulas[column], scope))
        units = [unit for unit in scope.units if unit.dimension == value.dimension]
        unit = value.unit or (units[0] if len({unit.scale for unit in units}) == 1 else None)
        return Quantity(value.value, value.dimension, value.low, value.high, unit=unit)

    def _expected(self, column: int, row: int, figure: Figure, record: Record) -> Expected | None:
        try:
            value = self._value(column, row, record, Reads(self.corpus))
            return _digits(Quantity(value.value, value.dimension, unit=value.unit), figure)
        except CalcError:
            return None

    def _cells(self, column: int, text: str) -> Iterator[Quote | CalcError]:
        for row in range(len(self.grid.rows)):
            if row in self.grid.total_rows or not (figure := self.grid.figure(row, column)):
                continue
            named = self.judge.rows.get(row)
            record, reads = (
                named.candidate.records[0][0] if named and named.candidate.is_exact else None,
                Reads(self.corpus),
            )
            try:
                low, high = _digits(self._value(column, row, record, reads), figure)
            except CalcError as error:
                yield error
                yield self.judge.quote(figure, UNCHECKED, f"its formula has no value here: {error.message}")
                continue
            margin = (
                max(figure.written.step / 2, figure.written.hedged_margin if figure.hedge else 0)
                / figure.suffix
            )
            written = figure.written.value / figure.suffix * (-1 if figure.sign == "-" else 1)
            verdict = HOLDS if low - margin <= written <= high + margin else FAILS
            working = f"{quote(text)} gives {Quantity((low + high) / 2).format(digits=6)}"
            fields = tuple(place.at or () for place in reads.inputs if record and place.path == record.path)
            cell = self.judge.quote(
                figure,
                verdict,
                f"the cell says {quote(figure.text)}, but {working}" if verdict == FAILS else working,
                record,
                fields,
            )
            cell.expected, cell.is_computed = partial(self._expected, column, row, figure), True
            yield cell

    def quotes(self) -> Iterator[Quote]:
        """A formula that has a value in no row is wrong itself."""
        for start, text in self.judge.table.formulas:
            try:
                column, self.formulas[column] = _parsed(self.grid, text)
            except CalcError as error:
                yield self._unreadable(start, text, error.message)
                continue
            found = list(self._cells(column, text))
            errors, cells = (
                [item for item in found if isinstance(item, CalcError)],
                [item for item in found if isinstance(item, Quote)],
            )
            wrong = [error for error in errors if not isinstance(error, MissingInput)] or errors
            if len(errors) == len(cells):
                yield self._unreadable(
                    start, text, wrong[0].message if wrong else "its column holds no figure"
                )
            yield from cells
