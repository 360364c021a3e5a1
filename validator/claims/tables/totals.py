"""Rows headed `Total`."""

from collections.abc import Iterator

from validator.calc.exact import CalcError
from validator.calc.figure import ABOUT, Figure, readings_of
from validator.calc.quantity import Quantity
from validator.calc.tree import total
from validator.claims.tables.cells import WorkedCell
from validator.claims.tables.grid import Grid
from validator.model import FAILS, HOLDS, UNCHECKED

_FORM = "total"
_MOST_SECTIONS = 20


def _adds_up(parts: list[Figure], stated: Figure) -> bool:
    """A whole measurement may have been rounded."""
    for reading in readings_of((*parts, stated)):
        first, *rest = (part.as_operand(reading, is_measured=not part.is_bare) for part in parts)
        try:
            whole: Quantity = sum(rest, first)
        except CalcError:
            return False
        if whole.is_comparable(stated.dimension) and whole.overlaps(stated.as_result(reading)):
            return True
    return False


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


def _total(grid: Grid, column: int, start: int, row: int, stated: Figure) -> WorkedCell | None:
    rows = [above for above in range(start, row) if not grid.rows[above][column].is_empty]
    parts = [figure.in_unit(stated.unit) for above in rows if (figure := grid.figure(above, column))]
    if len(rows) < 2:
        return None
    if len(parts) < len(rows):
        return WorkedCell(_FORM, stated, UNCHECKED, reason="a cell above it is not one figure")
    stated = stated.in_unit(parts[0].unit)
    if _adds_up(parts, stated):
        return WorkedCell(_FORM, stated, HOLDS, total(parts), is_fitting=True, is_certain=True)
    before = range(start if len(grid.total_rows) <= _MOST_SECTIONS else 0)
    earlier = [
        [
            figure
            for above in before
            if (above in grid.total_rows) == is_total and (figure := grid.figure(above, column))
        ]
        for is_total in (False, True)
    ]
    doubt = _doubt(parts, stated, [*earlier, earlier[1][-1:]])
    if any(grid.rows[each][column].remark for each in (*rows, row)):
        doubt = doubt or "its cells have remarks, which may bear on it"
    return WorkedCell(_FORM, stated, UNCHECKED if doubt else FAILS, total(parts), doubt)


def totals(grid: Grid) -> Iterator[WorkedCell]:
    """A row in which several totals fail is no sum of those above it."""
    start = 0
    for row in sorted(grid.total_rows):
        stated = ((column, grid.figure(row, column)) for column in range(1, grid.width))
        cells = [
            cell for column, figure in stated if figure and (cell := _total(grid, column, start, row, figure))
        ]
        is_no_sum = sum(cell.verdict == FAILS for cell in cells) > 1
        for cell in cells:
            is_spared = is_no_sum and cell.verdict == FAILS
            yield (
                cell._replace(verdict=UNCHECKED, reason="its row may sum more than is shown")
                if is_spared
                else cell
            )
        start = row + 1
