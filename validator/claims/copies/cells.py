"""Accounts for each cell of a table about records."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from validator.claims.claim import Result
from validator.claims.copies.computed import ComputedColumns
from validator.claims.copies.tables import TableJudge
from validator.claims.tables.cells import FittedCell
from validator.claims.tables.formulas import Budget
from validator.model import HOLDS, UNCHECKED, quote

_MOST_STEPS = 5  # a cell may follow from a cell that follows from another


def _note_cut_digits(cells: list[Result]) -> None:
    """Marks a column as cut off, not rounded, if no cell is above its value and one is over half a digit below."""
    shortfalls = []
    for cell in cells:
        if cell.verdict == HOLDS and cell.numbers and (figure := cell.claim.stated):
            shortfalls.append((cell.numbers[0] - figure.number) * figure.suffix / figure.written.step)
    if shortfalls and min(shortfalls) >= 0 and 0.55 < max(shortfalls) < 1:
        for cell in cells:
            cell.is_cut_off = True


def account_for(
    table: TableJudge, skipped: set[int], budget: Budget, is_fitted: Callable[[int], bool]
) -> Iterator[Result]:
    """Yields a result for each cell in a record's row. One that nothing accounts for is unchecked.

    `is_fitted` says whether the cell that starts at an offset follows from other cells.
    """
    computed = ComputedColumns(table, budget)
    for column in range(table.grid.width):
        if column in skipped:
            continue
        cells = list(table.copies(column))
        figures = table.figures(column).values()
        if not cells and figures and all(is_fitted(figure.start) for figure in figures):
            continue
        cells = cells or computed.results(column)
        _note_cut_digits(cells)
        yield from cells
        done = {cell.claim.place.span for cell in cells}
        reason = (
            budget.excuse
            or f"no field of the row's record accounts for {quote(table.grid.header[column].text)}"
        )
        yield from (table.unchecked(figure, reason) for figure in figures if figure.span not in done)


def _caution(cell: FittedCell, causes: list[Result]) -> str:
    """Returns why a cell should not be corrected unasked, or "".

    A result with more digits than its inputs show was worked out from something else.
    """
    if not cell.is_certain:
        return "too few rows fit its formula; state the formula"
    figure = cell.calculation.figure
    unrounded = {
        each.claim.stated.start: each.numbers[0] for each in causes if each.claim.stated and each.numbers
    }
    for corrected in ({}, unrounded):
        number = cell.calculation.number(corrected)
        if number is not None and abs(number - figure.number) < figure.written.step / figure.suffix:
            return ""
    return "its row does not give it to the last digit; state the formula"


def _start(result: Result) -> int:
    return (result.claim.place.span or (0, 0))[0]


def with_followers(
    results: list[Result], cells: Sequence[FittedCell], wanted: Collection[str]
) -> list[Result]:
    """Adds the cells that their table works out from a copy of a wanted record, where nothing surer accounts for them."""
    found = {_start(result): result for result in results}
    tied = {
        start
        for start, result in found.items()
        if result.verdict == HOLDS and any(each.place.address in wanted for each in result.inputs())
    }
    waiting = [cell for cell in cells if cell.is_fitting]
    for _ in range(_MOST_STEPS):
        rest = []
        for cell in waiting:
            start, known = cell.calculation.figure.start, found.get(cell.calculation.figure.start)
            is_known = known is not None and known.verdict != UNCHECKED
            if known and is_known and not known.caution:
                continue
            read = ((each.place.span or (0, 0))[0] for each in cell.calculation.inputs())
            causes = [found[each] for each in read if each in tied]
            if not causes:
                rest.append(cell)
            elif not ((caution := _caution(cell, causes)) and is_known):
                found[start] = replace(cell.result, verdict=HOLDS, caution=caution)
                tied.add(start)
        waiting = rest
    return list(found.values())
