"""Rows headed `Total`."""

from collections.abc import Iterator

from validator.calc.exact import CalcError
from validator.calc.figure import ABOUT, Figure, operand_flags_of
from validator.calc.quantity import Quantity
from validator.calc.readings import ROUNDED, readings
from validator.calc.tree import total
from validator.claims.claim import Evidence, Result, unchecked
from validator.claims.compare import TOO_ROUGH, best, compare_figure
from validator.claims.tables.cells import CellSum, FittedCell, cell_claim
from validator.claims.tables.grid import Grid
from validator.model import FAILS, HOLDS, UNCHECKED, Place

_MOST_SECTIONS = 20


def _verdict(parts: list[Figure], stated: Figure) -> str:
    """Sets a total against its parts. Each part that is a whole measurement may have been rounded."""
    verdicts = []
    for reading in readings(operand_flags_of((*parts, stated)) & ~ROUNDED):
        first, *rest = (part.as_operand(reading, is_measured=not part.is_bare) for part in parts)
        try:
            whole: Quantity = sum(rest, first)
        except CalcError:
            return FAILS
        if whole.is_comparable(stated.dimension):
            verdicts.append(compare_figure(whole, stated, reading))
    return best(verdicts)


def _adds_up(parts: list[Figure], stated: Figure) -> bool:
    return _verdict(parts, stated) != FAILS


def _doubt(parts: list[Figure], stated: Figure, earlier: list[list[Figure]]) -> str:
    values = [part.value for part in parts]
    if any(part.dimension != stated.dimension or part.per != stated.per for part in parts):
        return "the cells above it are not all in its kind of unit"
    if min(values) <= stated.value <= max(values) or stated.is_factor:
        return "it may be a mean or a rate over all rows"
    if any(figure.sign or figure.hedge not in ("", ABOUT) for figure in (*parts, stated)):
        return "changes and bounds need not add up"
    if any(_adds_up([*parts, *more], stated) for more in earlier if more):
        return "it may take in the sections above"
    is_nested = any(
        _adds_up(parts[:at] + parts[at + 1 :], stated) for at in range(len(parts[:_MOST_SECTIONS]))
    )
    return "a row above it may be part of another" if is_nested and len(parts) > 2 else ""


def _sections_above(grid: Grid, column: int, start: int) -> list[list[Figure]]:
    """Returns what else a total may take in: the rows of the sections above, their totals, or the last of those."""
    rows: list[Figure] = []
    subtotals: list[Figure] = []
    if len(grid.total_rows) > _MOST_SECTIONS:
        return []
    for above in range(start):
        if figure := grid.figure(above, column):
            (subtotals if above in grid.total_rows else rows).append(figure)
    return [rows, subtotals, subtotals[-1:]]


def _total(
    text: Place, grid: Grid, column: int, section: range, stated: Figure
) -> FittedCell | Result | None:
    """Returns a total with its calculation, or else a plain result if its parts cannot be read."""
    rows = [above for above in section if not grid.rows[above][column].is_empty]
    parts = [figure.in_unit(stated.unit) for above in rows if (figure := grid.figure(above, column))]
    if len(rows) < 2:
        return None
    if len(parts) < len(rows):
        return unchecked(cell_claim(text, stated, Evidence.FORM), "a cell above it is not one figure")
    stated = stated.in_unit(parts[0].unit)
    calculation = CellSum(text, stated, total(parts))
    verdict = _verdict(parts, stated)
    if verdict != FAILS:
        return FittedCell(
            calculation, calculation.result(Evidence.FORM, verdict, TOO_ROUGH), True, verdict == HOLDS
        )
    doubt = _doubt(parts, stated, _sections_above(grid, column, section.start))
    if not doubt and any(grid.rows[each][column].remark for each in (*rows, section.stop)):
        doubt = "its cells have remarks, which may bear on it"
    return FittedCell(calculation, calculation.result(Evidence.FORM, UNCHECKED if doubt else FAILS, doubt))


def _total_rows(text: Place, grid: Grid) -> Iterator[list[FittedCell | Result]]:
    start = 0
    for row in sorted(grid.total_rows):
        figures = ((column, grid.figure(row, column)) for column in range(1, grid.width))
        found = (
            _total(text, grid, column, range(start, row), figure) for column, figure in figures if figure
        )
        yield [each for each in found if each]
        start = row + 1


def total_cells(text: Place, grid: Grid) -> list[FittedCell]:
    """Returns each figure of a total row whose parts can be read."""
    return [each for row in _total_rows(text, grid) for each in row if isinstance(each, FittedCell)]


def totals(text: Place, grid: Grid) -> Iterator[Result]:
    """Yields the result of each figure in a total row. A row in which several fail is no sum of those above it."""
    for row in _total_rows(text, grid):
        results = [each.result if isinstance(each, FittedCell) else each for each in row]
        is_no_sum = sum(result.verdict == FAILS for result in results) > 1
        for result in results:
            if is_no_sum and result.verdict == FAILS:
                yield unchecked(result.claim, "its row may sum more than is shown")
            else:
                yield result
