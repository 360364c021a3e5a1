"""Finds the columns that follow from others.

Agreement is the evidence: a row is held to a formula that three other rows fit, and that none contradicts.
"""

import re
from collections import Counter
from collections.abc import Iterator

from validator.calc.exact import Fraction
from validator.claims.tables.cells import WorkedCell
from validator.claims.tables.columns import Column, columns_of, is_round
from validator.claims.tables.formulas import (
    MAX_COLUMNS,
    MIN_ROWS,
    Agreement,
    Budget,
    agreement,
    candidates,
    sums_before,
)
from validator.claims.tables.grid import Grid
from validator.claims.tables.totals import totals
from validator.model import FAILS, HOLDS, UNCHECKED

_NAMES_A_RESULT = re.compile(
    r"\b(?:ratio|speed-?up|relative|vs|total|share|efficiency|change|delta|gain|savings?|reduction|improvement)\b|Δ",
    re.IGNORECASE,
)
_MOST_CHANCE = 0.002
_NAMES_A_SUM = re.compile(r"(?:total|sum)(?: \(.*\))?", re.IGNORECASE)


def _is_convincing(found: Agreement) -> bool:
    """Round numbers are settings, and fit many formulas by chance."""
    rows = found.telling_rows
    is_setting = all(is_round(found.target.figures[row]) for row in rows)
    return len(rows) >= MIN_ROWS and not is_setting and found.chance < _MOST_CHANCE


def _named_sum(target: Column, columns: list[Column], budget: Budget) -> Agreement | None:
    """A column headed `Total` states its formula, so one other row that fits is enough."""
    sums = sums_before(target, columns) if _NAMES_A_SUM.fullmatch(target.name) else ()
    return next(
        (found for each in sums if (found := agreement(target, each, budget)) and found.telling_rows), None
    )


def _explanation(
    target: Column, columns: list[Column], used: set[frozenset[int]], budget: Budget
) -> Agreement | None:
    """The first formula that every row fits, or else the first that all but one do."""
    best = None
    for formula in candidates(target, columns) if len(target.figures) >= MIN_ROWS and target.varies else ():
        if budget.excuse:
            return None
        found = agreement(target, formula, budget)
        if found and _members(found) not in used and _is_convincing(found):
            if not found.differing:
                return found
            best = best or found
    return best or _named_sum(target, columns, budget)


def _members(found: Agreement) -> frozenset[int]:
    return frozenset(column.position for column in (found.target, *found.formula.inputs))


def _explanations(columns: list[Column], budget: Budget) -> list[Agreement]:
    """From right to left, since results follow their inputs. No set of columns explains itself twice."""
    found: list[Agreement] = []
    for target in reversed(columns if len(columns) > 1 else []):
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


class _Verdicts:
    def __init__(self, grid: Grid, columns: list[Column], explanations: list[Agreement]) -> None:
        self.grid, self.columns = grid, columns
        self.sound = {(row, at) for found in explanations for row in found.agreeing for at in _members(found)}
        self.broken = Counter(
            (row, at) for found in explanations for row in found.differing for at in _members(found)
        )
        self.blamed: set[tuple[int, int]] = set()

    def _differing(self, found: Agreement, cell: WorkedCell, row: int) -> WorkedCell:
        """The slip is in the cell that breaks most formulas and fits no other."""
        suspect = max(
            (found.target, *found.formula.inputs),
            key=lambda column: ((row, column.position) not in self.sound, self.broken[row, column.position]),
        )
        is_known = (row, suspect.position) in self.blamed
        if (
            doubt := "one of its figures is reported already"
            if is_known
            else _doubt(self.grid, self.columns, found, row)
        ):
            return cell._replace(verdict=UNCHECKED, reason=doubt)
        self.blamed.add((row, suspect.position))
        return cell._replace(verdict=FAILS, blamed=suspect.figures[row])

    def cells(self, found: Agreement) -> Iterator[WorkedCell]:
        """Had one of just three rows been wrong, too few would have been left to say so."""
        is_thin = len(found.telling_rows) + len(found.differing) <= MIN_ROWS and not _NAMES_A_SUM.fullmatch(
            found.target.name
        )
        formula, factor = found.formula, Fraction(found.formula.factor[0])
        for row in (*found.agreeing, *found.differing):
            cell = WorkedCell(
                formula.description,
                found.target.figures[row],
                HOLDS,
                formula.tree(row),
                "",
                factor,
                self.grid.span_of(row),
            )
            if row in found.differing:
                yield self._differing(found, cell, row)
            elif is_thin:
                yield cell._replace(
                    verdict=UNCHECKED,
                    is_fitting=True,
                    reason="too few rows agree to tell a slip from another formula",
                )
            else:
                yield cell._replace(is_fitting=True, is_certain=not found.differing)


def _unexplained(
    columns: list[Column], explanations: list[Agreement], budget: Budget
) -> Iterator[WorkedCell]:
    """Only a column whose header speaks of a result is counted, unless a limit cut the search short."""
    explained, is_wide = frozenset().union(*map(_members, explanations)), len(columns) > MAX_COLUMNS + 1
    among = f"nearest {MAX_COLUMNS}" if is_wide else "other"
    reason = budget.excuse or f"no formula over the {among} columns fits all rows but one"
    for column in columns if len(columns) > 1 else ():
        if column.position not in explained and (
            is_wide or budget.excuse or _NAMES_A_RESULT.search(column.name)
        ):
            yield from (
                WorkedCell("column", figure, UNCHECKED, reason=reason) for figure in column.figures.values()
            )


def worked_cells(grid: Grid, budget: Budget) -> Iterator[WorkedCell]:
    """A table is read by columns, or else by rows."""
    yield from totals(grid)
    columns = columns_of(grid)
    explanations = _explanations(columns, budget)
    if not explanations and grid.width > MIN_ROWS and not budget.excuse:
        turned = grid.turned()
        across = [column for column in columns_of(turned) if column.position - 1 not in grid.total_rows]
        if explanations := _explanations(across, budget):
            grid, columns = turned, across
    verdicts = _Verdicts(grid, columns, explanations)
    for found in explanations:
        yield from verdicts.cells(found)
    yield from _unexplained(columns, explanations, budget)
