"""A column that follows from the fields of its rows' records. Here alone, a formula may have a fitted constant."""

import itertools
import math
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property, partial

from validator.calc.exact import ONE, Fraction, format_number
from validator.calc.figure import Figure
from validator.calc.rounding import Written
from validator.claims.copies.quote import Quote
from validator.claims.copies.slots import Slot, follow
from validator.claims.copies.tables import SPECIAL_ROW, TableJudge
from validator.claims.tables.columns import Column, Interval
from validator.claims.tables.formulas import (
    INVERSE,
    MAX_COLUMNS,
    MIN_ROWS,
    PRODUCT,
    RATIO,
    SAME,
    Agreement,
    Budget,
    Formula,
    agreement,
    products_and_ratios,
)
from validator.items import Record
from validator.model import FAILS, HOLDS, UNCHECKED, quote

_MOST_FREE_COLUMNS, _GLANCE = 4, 4
# How seldom chance may make the rows agree, by the number of a formula's inputs.
_CHANCE = {1: 1e-3, 2: 2e-5}


def _shared(intervals: list[Interval]) -> tuple[int, Interval]:
    """The stretch that most intervals have in common, and how many do."""
    ends = sorted((end, side) for interval in intervals for side, end in enumerate(interval))
    best, depth = (0, (0.0, 0.0)), 0
    for (here, side), (following, _) in itertools.pairwise(ends):
        depth += -1 if side else 1
        best = max(best, (depth, (here, following)), key=lambda item: item[0])
    return best


def _constants(target: Column, formula: Formula, rows: list[int]) -> dict[int, Interval]:
    values = ((row, formula.at(row), target.results[row]) for row in rows)
    return {
        row: (low / value[1], high / value[0])
        for row, value, (low, high) in values
        if value and value[0] > 0 < low
    }


def _fitted(target: Column, formula: Formula, budget: Budget) -> Agreement | None:
    rows = list(target.figures)
    budget.steps -= _GLANCE
    if _shared(list((first := _constants(target, formula, rows[:_GLANCE])).values()))[0] < len(first) - 1:
        return None
    constants = _constants(target, formula, rows)
    formula = formula._replace(factor=_shared(list(constants.values()))[1], is_fitted=True)
    if not constants or not (found := agreement(target, formula, budget, max(len(constants) // 5, 1))):
        return None
    widths = {
        target.figures[row].value: constants[row][1] / constants[row][0] - 1
        for row in found.agreeing
        if row in constants
    }
    is_telling = (
        len(widths) >= MIN_ROWS
        and math.prod(sorted(min(width, 1) for width in widths.values())[1:]) < _CHANCE[len(formula.inputs)]
    )
    return found if is_telling else None


def _roundest(low: float, high: float) -> float:
    """A short decimal times a power of two, if the interval has one."""
    for digits, power in itertools.product((1, 2), (0, *range(-30, 31, 10), *range(-20, 21))):
        short = float(f"{(low + high) / 2 / 2.0**power:.{digits}g}") * 2.0**power
        if low <= short <= high and (not power or high - low < high / 2000):
            return short
    return (low + high) / 2


def _as_figure(slot: Slot) -> Figure:
    figure = Figure(Written(slot.value / slot.unit.scale, ONE, False), (0, 0))
    return figure.replace(unit=slot.unit if slot.unit.symbol else None, text=slot.shown)


class ComputedColumns:
    """`free` gathers the columns that nothing accounts for, which later ones may follow from."""

    def __init__(self, table: TableJudge, budget: Budget) -> None:
        self.table, self.budget = table, budget
        self.free: list[Column] = []

    @cached_property
    def _fields(self) -> dict[Column, dict[int, tuple[Record, Slot]]]:
        """Those that vary from row to row. Of two with the same values, one is enough."""
        by_key: dict[object, dict[int, tuple[Record, Slot]]] = {}
        for row, (subject, _) in self.table.rows.items():
            for record, slots in subject.records if len(subject.records) == 1 else ():
                for slot in (slot for slot in slots if slot.value > 0):
                    by_key.setdefault(slot.key, {}).setdefault(row, (record, slot))
        unique: dict[object, dict[int, tuple[Record, Slot]]] = {}
        for rows in sorted(
            by_key.values(), key=lambda rows: (-len(rows), not next(iter(rows.values()))[1].unit.symbol)
        ):
            if len({slot.value for _, slot in rows.values()}) >= MIN_ROWS:
                unique.setdefault(tuple((row, slot.value) for row, (_, slot) in rows.items()), rows)
        return {
            Column(
                next(iter(rows.values()))[1].label.replace("`", ""),
                {row: _as_figure(slot) for row, (_, slot) in rows.items()},
                position - MAX_COLUMNS,
                is_exact=True,
            ): rows
            for position, rows in enumerate(list(unique.values())[:MAX_COLUMNS])
        }

    def _agreements(self, target: Column) -> Iterator[Agreement | None]:
        """The simplest first."""
        fields, budget = list(self._fields), self.budget
        yield from (
            _fitted(target, Formula(relation, (field,)), budget)
            for field in fields
            for relation in (SAME, INVERSE)
        )
        inputs = itertools.permutations((*fields, *self.free[-_MOST_FREE_COLUMNS:]), 2)
        pairs = [(a, b) for a, b in inputs if a in self._fields or b in self._fields]
        for formula in (formula for pair in pairs for formula in products_and_ratios(target, *pair)):
            found = agreement(target, formula, budget)
            yield found if found and len(found.telling_rows) >= MIN_ROWS else None
        for a, b in pairs:
            yield from (
                _fitted(target, Formula(each, (a, b)), budget)
                for each in (RATIO, PRODUCT)[: 1 + (a.position < b.position)]
            )

    def _best(self, target: Column) -> Agreement | None:
        best = None
        for found in self._agreements(target):
            if self.budget.excuse:
                return None
            if found and (not best or len(found.agreeing) > len(best.agreeing)):
                best = found
                if not best.differing and len(best.agreeing) * 2 > len(target.figures):
                    break
        return best if best and len(best.agreeing) * 2 > len(target.figures) else None

    def _expected(self, formula: Formula, row: int, figure: Figure, record: Record) -> Fraction | None:
        values = []
        for column in formula.inputs:
            slot = follow(self._fields[column][row][1], record) if column in self._fields else None
            if column in self._fields and not (slot and slot.value):
                return None
            values.append(slot.value if slot else column.figures[row].value)
        if not all(values):
            return None
        factor = Fraction(
            Decimal(f"{_roundest(*formula.factor) if formula.is_fitted else formula.factor[0]:.15g}")
        )
        result: Fraction = formula.relation.apply(*values) * factor / figure.scale
        return result

    def _cell(self, found: Agreement, row: int) -> Quote:
        formula, figure = found.formula, found.target.figures[row]
        inputs = [self._fields[column][row] for column in formula.inputs if column in self._fields]
        record, expected = inputs[0][0], partial(self._expected, formula, row, figure)
        result = format_number(expected(record) or Fraction(0), max(figure.precision, 3))
        verdict, working = (
            HOLDS,
            f"in the other rows it is {formula.description}, which for {record.key} gives {result}",
        )
        has_remark = (
            self.table.rows[row].has_remark or "(" in self.table.grid.rows[row][found.target.position].remark
        )
        if row in found.differing:
            doubt = SPECIAL_ROW if has_remark else "it is close" * found.is_near(row)
            verdict = UNCHECKED if doubt else FAILS
            working = (
                f"{working}, but {doubt}" if doubt else f"the cell says {quote(figure.text)}, but {working}"
            )
        caution = (
            SPECIAL_ROW if has_remark else "another row does not fit its formula" * bool(found.differing)
        )
        caution = "its formula has a fitted constant; state the formula" if formula.is_fitted else caution
        fields, place = (
            tuple(at for _, slot in inputs for at in slot.fields),
            self.table.text._replace(span=figure.span),
        )
        return Quote(place, verdict, working, figure, record, fields, expected, True, caution=caution)

    def quotes(self, column: int) -> list[Quote]:
        figures = self.table.figures(column)
        if len(figures) < MIN_ROWS or len({figure.kind for figure in figures.values()}) > 1:
            return []
        target = Column(self.table.grid.header[column].text, figures, column)
        if not target.varies or not (found := self._best(target)):
            self.free.append(target)
            return []
        return [self._cell(found, row) for row in sorted((*found.agreeing, *found.differing))]
