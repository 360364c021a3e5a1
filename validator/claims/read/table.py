"""What a table says by itself: columns that follow from others, and total rows.

Agreement is the evidence. A formula that fits most rows, and at least three, explains a column.
"""

import bisect
from collections import Counter
from collections.abc import Iterator

from validator.calc.tree import total
from validator.calc.units import PERCENT
from validator.claims.agreement import MAX_COLUMNS, Budget, Column, Explanation, Search
from validator.claims.grid import Grid, grids, pooled
from validator.claims.judge import Judgement, Outcome, judge
from validator.claims.lexicon import CLASSES
from validator.claims.statement import TABLE, Statement
from validator.model import FAILS, HOLDS, UNCHECKED
from validator.text.page import Page

_NAMES_A_RESULT = (
    CLASSES["COMPARATIVE"]
    | CLASSES["RATIO"]
    | CLASSES["TOTAL"]
    | CLASSES["SHARE"] - {"of", "rate"}
    | {"relative", "vs"}
)
_MOST_EARLIER_ROWS = 200


def _totals(grid: Grid) -> Iterator[Judgement]:
    """A total row may also hold a mean or a rate, which lies among the values above it."""
    start, totals = 0, sorted(grid.total_rows)
    for number, row in enumerate(totals):
        for column in range(1, grid.width):
            cells = [
                grid.rows[above][column]
                for above in range(start, row)
                if not grid.rows[above][column].is_empty
            ]
            cell, parts = grid.rows[row][column], [cell.figure for cell in cells if cell.figure]
            if not (stated := cell.figure) or len(cells) < 2:
                continue
            parts = [part if part.unit else part.with_unit(stated.unit) for part in parts]
            stated = stated if stated.unit or not parts else stated.with_unit(parts[0].unit)
            statement = Statement(
                TABLE,
                "total",
                (),
                stated,
                (stated.start, stated.end),
                cell.sentence,
                doubt="a cell above it is not one figure",
            )
            if len(parts) == len(cells):
                values = [part.value for part in parts]
                statement.readings = (total(parts),)
                is_mean = (
                    min(values) <= stated.value <= max(values)
                    and stated.unit is not None
                    and (stated.unit is PERCENT or "/" in stated.unit.symbol)
                )
                is_mean |= min(values) <= stated.value <= max(values) and grid.width > 2
                statement.doubt = (
                    "it may be a mean or a rate over all rows" if is_mean or stated.is_factor else ""
                )
                # Rows above may be subtotals, or this may be the total of all sections.
                earlier = [
                    f
                    for above in range(max(start - _MOST_EARLIER_ROWS, 0), start)
                    if above not in grid.total_rows and (f := grid.rows[above][column].figure)
                ]
                subtotals = (
                    [f]
                    for above in reversed(totals[max(number - _MOST_EARLIER_ROWS, 0) : number])
                    if (f := grid.rows[above][column].figure)
                )
                statement.fallbacks = tuple(
                    total([*parts, *more]) for more in (earlier, next(subtotals, [])) if more
                )
            yield judge(statement)
        start = row + 1


def _total_columns(grid: Grid) -> Iterator[Judgement]:
    """A column headed `Total` or `Average` needs no agreement, if the cells before it share its unit."""
    for column, header in enumerate(grid.header):
        is_mean = header.text.lower() in ("average", "avg", "mean")
        for row in range(len(grid.rows)) if is_mean or header.text.lower() in ("total", "sum") else ():
            stated, *before = (
                (grid.figure(row, index) for index in range(column, 0, -1)) if column else [None]
            )
            parts = [figure for figure in reversed(before) if figure]
            if (
                stated
                and stated.unit
                and len(parts) == len(before) > 1
                and all(part.kind == stated.kind for part in parts)
            ):
                whole = total(parts)
                span = (stated.start, stated.end)
                yield judge(
                    Statement(
                        TABLE,
                        "total",
                        (whole / len(parts) if is_mean else whole,),
                        stated,
                        span,
                        grid.sentence_of(stated),
                    )
                )


def _explained(columns: list[Column], budget: Budget) -> Iterator[Explanation]:
    """From right to left, since results follow their inputs. No set of columns explains itself twice."""
    search, used = Search(columns, budget), set[frozenset[int]]()
    for target in reversed(range(len(columns))):
        if explanation := search.explain(target, used):
            used.add(frozenset((target, *explanation.inputs)))
            yield explanation


def _judgements(grid: Grid, budget: Budget) -> Iterator[Judgement]:
    columns = grid.columns()
    explanations = list(_explained(columns, budget))
    sound = {(row, index) for e in explanations for row in e.agreeing for index in (e.target, *e.inputs)}
    broken = Counter(
        (row, index) for e in explanations for row in e.differing for index in (e.target, *e.inputs)
    )
    blamed = set()
    for explanation in explanations:
        differing, origins = set(explanation.differing), {grid.origins[row] for row in explanation.agreeing}
        for row in sorted((*explanation.agreeing, *differing)):
            reading, computed, stated = explanation.at(row)
            figure, verdict, reason = columns[explanation.target].figures[row], HOLDS, ""
            if row in differing:
                # The slip is in the cell that breaks most formulas and fits no other.
                suspect = max(
                    (explanation.target, *explanation.inputs),
                    key=lambda index: ((row, index) not in sound, broken[row, index]),
                )
                reason = (
                    "one of its figures is reported already"
                    if (row, suspect) in blamed
                    else explanation.doubt(row)
                )
                if grid.origins[row] not in origins:
                    reason = "its own table may follow another formula"
                verdict = UNCHECKED if reason else FAILS
                blamed |= set() if reason else {(row, suspect)}
                figure = columns[suspect].figures[row] if not reason else figure
            elif explanation.is_thin:
                verdict, reason = UNCHECKED, "too few rows agree to tell a slip from another formula"
            target = columns[explanation.target].figures[row]
            statement = Statement(
                TABLE,
                explanation.description,
                (reading,),
                target,
                (figure.start, figure.end),
                grid.sentence_of(figure),
                reach=grid.span_of(row),
            )
            yield Judgement(statement, verdict, reading, Outcome(computed, stated), reason)
    explained = {index for e in explanations for index in (e.target, *e.inputs)}
    is_wide = len(columns) > MAX_COLUMNS + 1
    doubt = (
        budget.excuse
        or f"no formula over the {f'nearest {MAX_COLUMNS}' if is_wide else 'other'} columns fits most rows"
    )
    for index, column in enumerate(columns):
        may_be_a_result = is_wide or budget.excuse or not _NAMES_A_RESULT.isdisjoint(column.words)
        if index not in explained and len(columns) > 1 and may_be_a_result:
            for figure in column.figures.values():
                yield judge(
                    Statement(
                        TABLE,
                        "column",
                        (),
                        figure,
                        (figure.start, figure.end),
                        grid.sentence_of(figure),
                        doubt=doubt,
                    )
                )


def table_claims(page: Page, budget: Budget) -> Iterator[Judgement]:
    """A table is read by columns, else by rows, else together with the page's others that have its header."""
    unexplained: dict[tuple[str, ...], list[tuple[Grid, list[Judgement]]]] = {}
    families: dict[tuple[str, ...], list[Grid]] = {}
    for grid in grids(page):
        yield from _totals(grid)
        header = tuple(cell.text for cell in grid.header)
        families.setdefault(header, []).append(grid)
        found = list(_judgements(grid, budget))
        if not any(judgement.verdict != UNCHECKED for judgement in found):
            found = list(_total_columns(grid)) or found
        if not (budget.excuse or any(judgement.reading for judgement in found)):
            found += (judgement for judgement in _judgements(grid.turned(), budget) if judgement.reading)
        if any(judgement.verdict != UNCHECKED for judgement in found):
            yield from found
        else:
            unexplained.setdefault(header, []).append((grid, found))
    for header, waiting in unexplained.items():
        family = families[header]
        starts, together = [grid.header[0].span[0] for grid in family], dict[int, list[Judgement]]()
        for judgement in _judgements(pooled(family), budget) if family[1:] and not budget.excuse else ():
            if judgement.reading:
                start = starts[bisect.bisect_right(starts, judgement.statement.span[0]) - 1]
                together.setdefault(start, []).append(judgement)
        for grid, alone in waiting:
            yield from together.get(grid.header[0].span[0], alone)
