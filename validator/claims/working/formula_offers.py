"""Offers a formula that a column happens to fit, as a comment to put above its table. An offer is no verdict."""

from collections.abc import Iterator
from typing import NamedTuple

from validator.calc.arithmetic import value_of
from validator.calc.exact import Fraction, format_number
from validator.claims.copies.stated import StatedFormulas
from validator.claims.copies.tables import TableJudge
from validator.claims.tables.columns import Column
from validator.claims.tables.comments import formulas_by_table
from validator.claims.tables.formulas import Agreement, Budget
from validator.claims.tables.grid import Grid, grids
from validator.claims.tables.reader import column_formulas
from validator.kb.snapshot import Snapshot
from validator.model import FAILS, HOLDS, Place
from validator.text.page import Page

_DIGITS = 12


class Offer(NamedTuple):
    """A `formula` for the column whose header is at `place`, and how many of its `cells` would hold and fail."""

    place: Place
    formula: str
    holding: int
    failing: int
    cells: list[Place]


def _operand(column: Column) -> str:
    """Returns a column's name in brackets, or the value of a baseline row or of a sum."""
    if not column.is_fixed:
        return f"[{column.name}]"
    value = value_of(next(iter(column.terms.values())))
    return f"({value.format(column.unit, _DIGITS)})" if column.unit else value.format(digits=_DIGITS)


def _formulas(found: Agreement) -> Iterator[str]:
    """Yields a formula as a comment may state it. Units convert themselves, so a factor is seldom needed."""
    expression = found.formula.relation.expression.format(*map(_operand, found.formula.inputs))
    yield f"[{found.target.name}] = {expression}"
    if (factor := found.formula.factor[0]) != 1:
        yield f"[{found.target.name}] = {expression} * {format_number(Fraction(factor), _DIGITS)}"


def _offer(stated: StatedFormulas, found: Agreement) -> Offer | None:
    """Returns the first formula that gives the rows that fit, once it is judged as a stated one is."""
    table = stated.table
    for formula in _formulas(found):
        if ";" in formula or "-->" in formula:
            continue
        verdicts = stated.verdicts_on(formula)
        if verdicts.count(HOLDS) >= len(found.telling_rows):
            place = table.text._replace(span=table.grid.header[found.target.position].span)
            rows = (row for number, row in enumerate(table.grid.rows) if number not in table.grid.total_rows)
            cells = [place._replace(span=row[found.target.position].span) for row in rows]
            return Offer(place, formula, verdicts.count(HOLDS), verdicts.count(FAILS), cells)
    return None


def _of_table(kb: Snapshot, text: Place, grid: Grid, budget: Budget) -> Iterator[Offer]:
    stated = StatedFormulas(TableJudge(text, grid, {}), kb, kb.record)
    for found in reversed(column_formulas(grid, budget)):
        if not found.is_named_sum and (offer := _offer(stated, found)):
            yield offer


def offered_formulas(kb: Snapshot, text: Place, page: Page, budget: Budget) -> Iterator[Offer]:
    """Yields an offer for each column that fits a formula, in the tables of a page that state none."""
    stated = formulas_by_table(page)
    for number, grid in enumerate(grids(page)):
        if number not in stated:
            yield from _of_table(kb, text, grid, budget)
