"""Accounts for each cell of a table about records."""

from collections.abc import Callable, Collection, Iterator
from functools import partial

from validator.calc.exact import Fraction
from validator.calc.figure import figures_of
from validator.claims.copies.computed import ComputedColumns
from validator.claims.copies.quote import Quote
from validator.claims.copies.tables import TableJudge
from validator.claims.tables.cells import WorkedCell
from validator.claims.tables.formulas import Budget
from validator.items import Record
from validator.model import HOLDS, UNCHECKED, quote

MOST_STEPS = 5  # a cell may follow from a cell that follows from another


def _note_cut_digits(cells: list[Quote]) -> None:
    """A column whose cells all lie below their values, some by over half a digit, was cut off and not rounded."""
    shortfalls = [
        (expected - figure.number) * figure.suffix / figure.written.step
        for cell in cells
        if cell.verdict == HOLDS and (figure := cell.figure) and cell.record and cell.expected
        if (expected := cell.expected(cell.record)) is not None
    ]
    for cell in cells if shortfalls and min(shortfalls) >= 0 and 0.55 < max(shortfalls) < 1 else ():
        cell.is_cut_off = True


def account_for(
    table: TableJudge, skipped: set[int], budget: Budget, is_worked: Callable[[int], bool]
) -> Iterator[Quote]:
    """A cell of a record's row that nothing accounts for is unchecked."""
    computed = ComputedColumns(table, budget)
    for column in (column for column in range(table.grid.width) if column not in skipped):
        cells, figures = list(table.copies(column)), table.figures(column).values()
        if not cells and figures and all(is_worked(figure.start) for figure in figures):
            continue
        cells = cells or computed.quotes(column)
        _note_cut_digits(cells)
        done = {cell.place.span for cell in cells}
        reason = (
            budget.excuse
            or f"no field of the row's record accounts for {quote(table.grid.header[column].text)}"
        )
        yield from cells
        yield from (table.unchecked(figure, reason) for figure in figures if figure.span not in done)


def _worked_out(cell: WorkedCell, corrections: dict[int, Fraction], _: Record) -> Fraction | None:
    return cell.number(corrections)


def _caution(cell: WorkedCell, causes: list[Quote]) -> str:
    """A result with more digits than its inputs show was worked out from something else."""
    if not cell.is_certain:
        return "too few rows fit its formula; state the formula"
    unrounded = {
        each.figure.start: number
        for each in causes
        if each.figure and each.record and each.expected and (number := each.expected(each.record))
    }
    step, numbers = cell.figure.written.step / cell.figure.suffix, (cell.number({}), cell.number(unrounded))
    is_precise = any(number is not None and abs(number - cell.figure.number) < step for number in numbers)
    return "" if is_precise else "its row does not give it to the last digit; state the formula"


def _follower(
    table: TableJudge, cell: WorkedCell, found: dict[int, Quote], wanted: Collection[str]
) -> Quote | None:
    reads = tuple(figure.start for figure in figures_of(cell.tree)) if cell.tree and cell.is_fitting else ()
    inputs = (found[start] for start in reads if start in found and found[start].verdict == HOLDS)
    if not (causes := [each for each in inputs if each.record and each.record.address in wanted]):
        return None
    record, place = causes[0].record, table.text._replace(span=cell.figure.span)
    fields = tuple(dict.fromkeys(at for each in causes if each.record is record for at in each.fields))
    working, expected = cell.judgement.describe()[0], partial(_worked_out, cell, table.corrections)
    return Quote(
        place,
        HOLDS,
        working,
        cell.figure,
        record,
        fields,
        expected,
        True,
        caution=_caution(cell, causes),
        reads=reads,
    )


def with_followers(
    table: TableJudge, quotes: list[Quote], worked: Collection[WorkedCell], wanted: Collection[str]
) -> list[Quote]:
    """Adds the cells that their table works out from a copy of a wanted record, where nothing surer accounts for them."""
    found = {each.figure.start: each for each in quotes if each.figure}
    for _ in range(MOST_STEPS):
        for cell in worked:
            known = found.get(cell.figure.start)
            if known and known.verdict != UNCHECKED and (known.reads or not known.caution):
                continue
            follower = _follower(table, cell, found, wanted)
            if follower and not (follower.caution and known and known.verdict != UNCHECKED):
                found[cell.figure.start] = follower
    return [*found.values(), *(each for each in quotes if not each.figure)]
