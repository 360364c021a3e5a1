"""Judges the cells of a column against the formula that is stated above its table."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from validator.calc.dimensions import DATA, power_of
from validator.calc.evaluate import evaluate
from validator.calc.exact import ONE, CalcError, Fraction, MissingInput
from validator.calc.figure import Figure
from validator.calc.quantity import Quantity
from validator.calc.readings import AS_WRITTEN, EXACT_CONSTANTS, factor_of, notes_on, readings
from validator.calc.units import Unit
from validator.calc.values import Absent, Value, as_quantity
from validator.claims.claim import FACT, Carried, Claim, Evidence, Explanation, Input, Result, unchecked
from validator.claims.compare import TOO_ROUGH, Fit, OtherKind, UnknownUnit, best_fit, numbers_of
from validator.claims.copies.tables import TableJudge
from validator.claims.tables.cells import carried_number, implied_unit
from validator.claims.tables.comments import CELL, parse_formula
from validator.claims.tables.grid import Grid
from validator.items import Item, Record
from validator.kb.scopes import EvaluatedScope, Evaluation, NoSavedText, RecordScope, described
from validator.kb.snapshot import Snapshot
from validator.model import FAILS, HOLDS, Place, Span, quote
from validator.text.page import Page

_HELP = "correct the cell, an input or the formula"


def unreadable(place: Place, reason: str) -> Result:
    """Returns the result of a formula that is itself at fault."""
    explanation = Explanation(
        f"this formula cannot be read: {reason}", help="correct it; `kbcheck calc` tries one out"
    )
    return Result(Claim(FACT, place, None, Evidence.DECLARED), FAILS, lambda: explanation)


def _figure(grid: Grid, row: int, column: int) -> Figure | None:
    figure = grid.rows[row][column].any_figure
    return figure and figure.with_symbol().in_unit(grid.header[column].unit)


class _RowScope(EvaluatedScope):
    """The fields of a row's record, and its cells."""

    def __init__(self, table: TableJudge, row: int, evaluation: Evaluation, carried: Carried | None) -> None:
        self.table, self.row, self.evaluation, self.carried = table, row, evaluation, carried
        named = table.rows.get(row)
        record = named.subject.records[0][0] if named and named.subject.is_exact else None
        if record and carried:
            record = carried.record(record.address)
        self.own = RecordScope(record, evaluation) if record else None
        self.units: set[Unit] = set()
        self.cells: list[Input] = []
        self.is_number_only = False  # its value has no unit, and was set against the cell's digits

    def field(self, name: str) -> Value:
        if name.startswith(CELL):
            value = self._cell(int(name.removeprefix(CELL)))
        else:
            value = self.own.field(name) if self.own else Absent("its row names no one record")
        if isinstance(value, Quantity) and value.unit:
            self.units.add(value.unit)
        return value

    def look_up(self, function: str, arguments: list[Value]) -> Value:
        if not self.own:
            return Absent("its row names no one record")
        return self.own.look_up(function, arguments)

    def _cell(self, column: int) -> Value:
        grid = self.table.grid
        if not (figure := _figure(grid, self.row, column)):
            return Absent(f"{quote(grid.header[column].text)} holds no figure in this row")
        place = self.table.text._replace(span=figure.span)
        self.cells.append(Input(place))
        if self.carried and (number := carried_number(self.carried, place)) is not None:
            figure = figure.with_number(number)
        return figure.as_operand(self.reading_of(figure.operand_flags))

    def value_for(self, expression: str, figure: Figure) -> Quantity:
        """Returns a formula's value. A cell with no unit is in that of the formula's inputs, or in base units and bytes."""
        value = as_quantity(evaluate(expression, self))
        reading = self.evaluation.reading
        if value.dimension and not figure.dimension:
            unit = implied_unit(value, self.units)
            scale = (
                unit.scale * factor_of(unit, 1, reading)
                if unit
                else Fraction(8) ** power_of(DATA, value.dimension)
            )
            return value.scaled((figure.unit.scale if figure.unit else ONE) / scale, 0)
        if figure.unit and figure.dimension and not value.dimension:
            self.is_number_only = bool(figure.kind)
            return value.scaled(figure.unit.scale * factor_of(figure.unit, 1, reading), figure.dimension)
        return value


class _Cell:
    """One cell under a formula."""

    def __init__(
        self, formulas: "StatedFormulas", row: int, figure: Figure, expression: str, text: str
    ) -> None:
        self.formulas, self.row, self.figure = formulas, row, figure
        self.expression, self.text = expression, text

    def _work_out(self, reading: int, carried: Carried | None = None) -> tuple[Quantity, _RowScope]:
        def load(item: Item) -> Record:
            return carried.record(item.address) if carried else self.formulas.load(item)

        evaluation = Evaluation(
            self.formulas.kb, load=load, has_own_units=True, reading=reading | EXACT_CONSTANTS
        )
        scope = _RowScope(self.formulas.table, self.row, evaluation, carried)
        return scope.value_for(self.expression, self.figure), scope

    def _recompute(self, reading: int, carried: Carried) -> Sequence[Fraction]:
        try:
            return numbers_of([self._work_out(reading, carried)[0]], self.figure, reading)
        except CalcError:
            return ()

    def _explain(self, fit: Fit, scope: _RowScope) -> Explanation:
        number = numbers_of(fit.values, self.figure, fit.reading)[0]
        calculation = f"{quote(self.text)} gives {Quantity(number).format(digits=6)}"
        if fit.verdict == FAILS:
            return Explanation(f"the cell says {quote(self.figure.text)}, but {calculation}", help=_HELP)
        if fit.verdict != HOLDS:
            return Explanation(f"{calculation}, not {self.figure.text}; but {TOO_ROUGH}")
        if notes := notes_on(fit.reading):
            calculation += f", with {' and '.join(notes)}"
        if scope.is_number_only:
            calculation += "; only its number was checked, since the formula gives no unit"
        return Explanation(calculation)

    def result(self, claim: Claim) -> Result:
        """Judges the cell. Raises `CalcError` if the formula has no value in its row."""
        plain, scope = self._work_out(AS_WRITTEN)
        fit = best_fit(
            lambda reading: [self._work_out(reading)[0] if reading else plain],
            self.figure,
            readings(scope.evaluation.flags | self.figure.flags),
        )

        def inputs() -> list[Input]:
            return [*(Input(*each) for each in described(scope.evaluation.inputs)), *scope.cells]

        return Result(
            claim,
            fit.verdict,
            partial(self._explain, fit, scope),
            inputs,
            numbers_of(fit.values, self.figure, fit.reading),
            fit.reading,
            recompute=partial(self._recompute, fit.reading),
            printings=list(scope.evaluation.printings.values()),
            is_printed=scope.evaluation.is_only_printed and not scope.cells,
        )


class StatedFormulas:
    """The formulas above one table. `load` gives a record in the version that they are judged against."""

    def __init__(self, table: TableJudge, kb: Snapshot, load: Callable[[Item], Record]) -> None:
        self.table, self.kb, self.load = table, kb, load
        self.columns: set[int] = set()  # those that have a formula

    def _cells(self, column: int, expression: str, text: str) -> Iterator[tuple[Result, CalcError | None]]:
        """Yields each cell's result, with the error if the formula has no value there."""
        grid = self.table.grid
        for row, cells in enumerate(grid.rows):
            if row in grid.total_rows or cells[column].is_empty:
                continue
            figure = _figure(grid, row, column)
            place = self.table.text._replace(span=figure.span if figure else cells[column].span)
            claim = Claim(FACT, place, figure, Evidence.DECLARED, equation=text)
            if not figure:
                yield (
                    unchecked(claim, "the cell is not one figure"),
                    MissingInput("its column holds no figure"),
                )
                continue
            try:
                yield _Cell(self, row, figure, expression, text).result(claim), None
            except (UnknownUnit, NoSavedText) as error:
                yield unchecked(claim, error.message), None
            except OtherKind as error:
                explanation = Explanation(
                    f"the cell says {quote(figure.text)}, but by {quote(text)} {error.message}", help=_HELP
                )
                yield Result(claim, FAILS, partial(Explanation._make, explanation)), error
            except CalcError as error:
                yield unchecked(claim, f"its formula has no value here: {error.with_help}"), error

    def verdicts_on(self, formula: str) -> list[str]:
        """Returns the verdicts that a formula would give its cells, or none if it cannot be read."""
        try:
            column, expression = parse_formula(self.table.grid, formula)
        except CalcError:
            return []
        return [result.verdict for result, _ in self._cells(column, expression, formula)]

    def results(self, page: Page, spans: list[Span]) -> Iterator[Result]:
        """Yields the result of each cell under the formulas at some spans. One that has a value in no row is wrong itself."""
        for span in spans:
            place, text = self.table.text._replace(span=span), page.source[slice(*span)]
            try:
                column, expression = parse_formula(self.table.grid, text)
            except CalcError as error:
                yield unreadable(place, error.message)
                continue
            self.columns.add(column)
            found = list(self._cells(column, expression, text))
            errors = [error for _, error in found if error]
            if len(errors) < len(found):
                yield from (result for result, _ in found)
                continue
            causes = [error for error in errors if not isinstance(error, MissingInput)] or errors
            yield unreadable(place, causes[0].with_help if causes else "its column holds no figure")
            yield from (unchecked(result.claim, "its formula has no value here") for result, _ in found)
