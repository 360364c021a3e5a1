"""Finds the columns that follow from others.

A column headed `Total` says so itself. For any other, agreement is the evidence: a formula that three rows fit, and
that none contradicts. That gives a verdict only in a table about records.
"""

import re
from collections import Counter
from collections.abc import Iterator

from validator.calc.exact import Fraction
from validator.claims.claim import Evidence, Result, unchecked
from validator.claims.compare import TOO_ROUGH
from validator.claims.tables.cells import CellSum, FittedCell, cell_claim
from validator.claims.tables.columns import Column, columns_of
from validator.claims.tables.formulas import (
    MAX_COLUMNS,
    MIN_ROWS,
    Agreement,
    Budget,
    agreement,
    candidates,
    sums_before,
)
from validator.claims.tables.grid import Grid, grids
from validator.claims.tables.totals import totals
from validator.model import FAILS, UNCHECKED, Place
from validator.text.page import Page

_NAMES_A_RESULT = re.compile(
    r"\b(?:ratio|speed-?up|relative|vs|total|share|efficiency|change|delta|gain|savings?|reduction|improvement)\b|Δ",
    re.IGNORECASE,
)
_MOST_CHANCE = 0.002
_NAMES_A_SUM = re.compile(r"(?:total|sum)(?: \(.*\))?", re.IGNORECASE)


def _is_convincing(found: Agreement) -> bool:
    """Round numbers are settings, and fit many formulas by chance."""
    rows = found.telling_rows
    is_setting = all(found.target.figures[row].is_round for row in rows)
    return len(rows) >= MIN_ROWS and not is_setting and found.chance < _MOST_CHANCE


def _named_sum(target: Column, columns: list[Column], budget: Budget) -> Agreement | None:
    """A column headed `Total` states its formula, so one other row that fits is enough."""
    if not _NAMES_A_SUM.fullmatch(target.name):
        return None
    for formula in sums_before(target, columns):
        found = agreement(target, formula, budget)
        if found and found.telling_rows:
            return found._replace(is_named_sum=True)
    return None


def _explanation(
    target: Column, columns: list[Column], used: set[frozenset[int]], budget: Budget
) -> Agreement | None:
    """The first formula that every row fits, or else the first that all but one do."""
    best = None
    if len(target.figures) < MIN_ROWS or not target.varies:
        return None
    for formula in candidates(target, columns):
        if budget.excuse:
            return None
        found = agreement(target, formula, budget)
        if found and _members(found) not in used and _is_convincing(found):
            if not found.differing:
                return found
            best = best or found
    return best


def _members(found: Agreement) -> frozenset[int]:
    return frozenset(column.position for column in (found.target, *found.formula.inputs))


def _named_sums(columns: list[Column], budget: Budget) -> list[Agreement]:
    return [found for target in columns if (found := _named_sum(target, columns, budget))]


def _explanations(columns: list[Column], budget: Budget) -> list[Agreement]:
    """Searches from right to left, since results follow their inputs. No set of columns explains itself twice."""
    found = _named_sums(columns, budget)
    summed = {each.target for each in found}
    for target in reversed(columns):
        if len(columns) < 2 or target in summed:
            continue
        if explanation := _explanation(target, columns, set(map(_members, found)), budget):
            found.append(explanation)
    return found


def _doubt(grid: Grid, columns: list[Column], found: Agreement, row: int) -> str:
    """Why the row that differs need not be wrong."""
    if found.is_near(row):
        return "it is so near that an input may have been rounded"
    if found.fits_inverted(row):
        return "it fits the other way round, as where more is better"
    if not all(column.figures[row].value for column in (found.target, *found.formula.inputs)):
        return "a zero may stand for no measurement"
    remarks = ({grid.rows[each][position].remark for each in found.agreeing} for position in _members(found))
    if any(
        grid.rows[row][at].remark not in usual for at, usual in zip(_members(found), remarks, strict=True)
    ):
        return "its row has a remark, which may bear on it"
    for column in (column for column in columns if column is not found.target and row in column.figures):
        settings = {column.figures[other].value for other in found.agreeing if other in column.figures}
        if len(settings) == 1 and column.figures[row].value not in settings:
            return f"`{column.name}` changes in this row alone, and may bear on it"
    return ""


class Fitted:
    """The formulas that some columns of a table fit."""

    def __init__(self, text: Place, grid: Grid, columns: list[Column], explanations: list[Agreement]) -> None:
        self.text, self.grid, self.columns, self.explanations = text, grid, columns, explanations
        self._sound = {
            (row, at) for found in explanations for row in found.agreeing for at in _members(found)
        }
        self._broken = Counter(
            (row, at) for found in explanations for row in found.differing for at in _members(found)
        )

    def _suspect(self, found: Agreement, row: int) -> Column:
        """The slip is in the cell that breaks most formulas and fits no other."""
        return max(
            (found.target, *found.formula.inputs),
            key=lambda column: (
                (row, column.position) not in self._sound,
                self._broken[row, column.position],
            ),
        )

    def _cell(self, found: Agreement, row: int, is_thin: bool, blamed: set[tuple[int, int]]) -> FittedCell:
        formula, is_stated = found.formula, found.is_named_sum
        calculation = CellSum(
            self.text, found.target.figures[row], formula.tree(row), Fraction(formula.factor[0])
        )
        evidence, span = Evidence.FORM if is_stated else Evidence.COPY, self.grid.span_of(row)
        verdict = found.verdict(row)
        if verdict == FAILS:
            suspect = self._suspect(found, row)
            if (row, suspect.position) in blamed:
                doubt = "one of its figures is reported already"
            else:
                doubt = _doubt(self.grid, self.columns, found, row)
            if doubt:
                return FittedCell(calculation, calculation.result(evidence, UNCHECKED, doubt, span))
            blamed.add((row, suspect.position))
            return FittedCell(
                calculation, calculation.result(evidence, FAILS, "", span, suspect.figures[row])
            )
        if is_thin:
            reason = "too few rows agree to tell a slip from another formula"
            return FittedCell(
                calculation, calculation.result(evidence, UNCHECKED, reason, span), is_fitting=True
            )
        result = calculation.result(evidence, verdict, TOO_ROUGH, span)
        return FittedCell(calculation, result, is_fitting=True, is_certain=not found.differing)

    def cells(self) -> list[FittedCell]:
        """Returns each cell of the columns that fit a formula."""
        blamed: set[tuple[int, int]] = set()
        cells = []
        for found in self.explanations:
            # Had one of just three rows been wrong, too few would have been left to say so.
            is_thin = not found.is_named_sum and len(found.telling_rows) + len(found.differing) <= MIN_ROWS
            cells += [self._cell(found, row, is_thin, blamed) for row in (*found.agreeing, *found.differing)]
        return cells

    def unexplained(self, budget: Budget) -> Iterator[Result]:
        """Yields the cells of each column whose header speaks of a result, or of all if a limit cut the search short."""
        if len(self.columns) < 2:
            return
        explained = frozenset().union(*map(_members, self.explanations))
        is_wide = len(self.columns) > MAX_COLUMNS + 1
        among = f"nearest {MAX_COLUMNS}" if is_wide else "other"
        reason = budget.excuse or f"no formula over the {among} columns fits all rows but one"
        for column in self.columns:
            if column.position not in explained and (
                is_wide or budget.excuse or _NAMES_A_RESULT.search(column.name)
            ):
                for figure in column.figures.values():
                    yield unchecked(cell_claim(self.text, figure, Evidence.COPY), reason)


def column_formulas(grid: Grid, budget: Budget) -> list[Agreement]:
    """Returns the formulas that a table's columns fit."""
    return _explanations(columns_of(grid), budget)


def fitted(text: Place, grid: Grid, budget: Budget) -> Fitted:
    """Searches a table for formulas, by columns or else by rows."""
    columns = columns_of(grid)
    explanations = _explanations(columns, budget)
    if not explanations and grid.width > MIN_ROWS and not budget.excuse:
        turned = grid.turned()
        across = [column for column in columns_of(turned) if column.position - 1 not in grid.total_rows]
        if explanations := _explanations(across, budget):
            return Fitted(text, turned, across, explanations)
    return Fitted(text, grid, columns, explanations)


def table_totals(text: Place, page: Page) -> Iterator[Result]:
    """Yields the result of each cell in a row or a column that is headed `Total`."""
    for grid in grids(page.whole or page):  # a view's total is the writer's, and sums its computed cells
        yield from totals(text, grid)
    for grid in grids(page):
        if any(_NAMES_A_SUM.fullmatch(cell.text) for cell in grid.header):
            columns = columns_of(grid)
            yield from (
                cell.result for cell in Fitted(text, grid, columns, _named_sums(columns, Budget())).cells()
            )
