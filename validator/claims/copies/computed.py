"""A column that follows from the fields of its rows' records. Here alone, a formula may have a fitted constant."""

import itertools
import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cached_property, partial

from validator.calc.exact import ONE, Fraction, format_number
from validator.calc.figure import Figure
from validator.calc.rounding import Written
from validator.claims.claim import FACT, Carried, Claim, Evidence, Explanation, Result
from validator.claims.compare import TOO_ROUGH
from validator.claims.copies.options import HELP, field_inputs
from validator.claims.copies.slots import Slot, follow
from validator.claims.copies.tables import SPECIAL_ROW, TableJudge
from validator.claims.tables.columns import Column, Interval
from validator.claims.tables.formulas import (
    INVERSE,
    MAX_COLUMNS,
    MIN_ROWS,
    SAME,
    Agreement,
    Budget,
    Formula,
    agreement,
    products_and_ratios,
    relations_of,
)
from validator.items import Record
from validator.model import FAILS, HOLDS, UNCHECKED, quote

_MOST_FREE_COLUMNS, _GLANCE = 4, 4
# How seldom chance may make the rows agree, by the number of a formula's inputs.
_CHANCE = {1: 1e-3, 2: 2e-5}


def _shared(intervals: list[Interval]) -> tuple[int, Interval]:
    """Returns how many intervals overlap at most, and the stretch that those have in common."""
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
    """Returns a short decimal times a power of two, if the interval has one, or else its middle."""
    for digits, power in itertools.product((1, 2), (0, *range(-30, 31, 10), *range(-20, 21))):
        short = float(f"{(low + high) / 2 / 2.0**power:.{digits}g}") * 2.0**power
        if low <= short <= high and (not power or high - low < high / 2000):
            return short
    return (low + high) / 2


def _as_figure(slot: Slot) -> Figure:
    figure = Figure(Written(slot.value / slot.unit.scale, ONE, False), (0, 0))
    return figure.replace(unit=slot.unit if slot.unit.symbol else None, text=slot.shown)


def _caution(found: Agreement, has_remark: bool) -> str:
    if found.formula.is_fitted:
        return "its formula has a fitted constant; state the formula"
    if has_remark:
        return SPECIAL_ROW
    return "another row does not fit its formula" if found.differing else ""


class ComputedColumns:
    """Finds the columns of a table that follow from the fields of its rows' records.

    `free` gathers the columns that nothing accounts for, which later ones may follow from.
    """

    def __init__(self, table: TableJudge, budget: Budget) -> None:
        self.table, self.budget = table, budget
        self.free: list[Column] = []

    @cached_property
    def _fields(self) -> dict[Column, dict[int, tuple[Record, Slot]]]:
        """Returns the fields that vary from row to row, as columns. Of two with the same values, one is enough."""
        by_key: dict[object, dict[int, tuple[Record, Slot]]] = {}
        for row, (subject, _) in self.table.rows.items():
            if len(subject.records) != 1:
                continue
            record, slots = subject.records[0]
            for slot in slots:
                if slot.value > 0:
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
        """Yields how well each formula fits a column, the simplest first; None for one that does not."""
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
            yield from (_fitted(target, Formula(each, (a, b)), budget) for each in relations_of(a, b))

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

    def _numbers(self, formula: Formula, row: int, figure: Figure, record: Record) -> Sequence[Fraction]:
        """Returns a cell's digits for one version of its row's record, or () if that lacks a field."""
        values = []
        for column in formula.inputs:
            slot = follow(self._fields[column][row][1], record) if column in self._fields else None
            if column in self._fields and not (slot and slot.value):
                return ()
            values.append(slot.value if slot else column.figures[row].value)
        if not all(values):
            return ()
        factor = Fraction(
            Decimal(f"{_roundest(*formula.factor) if formula.is_fitted else formula.factor[0]:.15g}")
        )
        return (formula.relation.apply(*values) * factor / figure.scale,)

    def _cell(self, found: Agreement, row: int) -> Result:
        formula, figure = found.formula, found.target.figures[row]
        slots = [self._fields[column][row] for column in formula.inputs if column in self._fields]
        record = slots[0][0]
        numbers = self._numbers(formula, row, figure, record)
        has_remark = (
            self.table.rows[row].has_remark or "(" in self.table.grid.rows[row][found.target.position].remark
        )
        verdict, doubt = found.verdict(row), TOO_ROUGH
        if verdict == FAILS and (has_remark or found.is_near(row)):
            verdict, doubt = UNCHECKED, SPECIAL_ROW if has_remark else "it is close"

        def explain() -> Explanation:
            value = format_number(numbers[0] if numbers else Fraction(0), max(figure.precision, 3))
            calculation = (
                f"in the other rows it is {formula.description}, which for {record.key} gives {value}"
            )
            if verdict == FAILS:
                return Explanation(f"the cell says {quote(figure.text)}, but {calculation}", help=HELP)
            return Explanation(calculation if verdict == HOLDS else f"{calculation}, but {doubt}")

        def recompute(carried: Carried) -> Sequence[Fraction]:
            return self._numbers(formula, row, figure, carried.record(record.address))

        claim = Claim(FACT, self.table.text._replace(span=figure.span), figure, Evidence.COPY)
        inputs = partial(field_inputs, record, [at for _, slot in slots for at in slot.fields])
        return Result(
            claim, verdict, explain, inputs, numbers, recompute=recompute, caution=_caution(found, has_remark)
        )

    def results(self, column: int) -> list[Result]:
        """Returns the results of a column that fits a formula over fields, and none for any other."""
        figures = self.table.figures(column)
        if len(figures) < MIN_ROWS or len({figure.kind for figure in figures.values()}) > 1:
            return []
        target = Column(self.table.grid.header[column].text, figures, column)
        if not target.varies or not (found := self._best(target)):
            self.free.append(target)
            return []
        return [self._cell(found, row) for row in sorted((*found.agreeing, *found.differing))]
