"""Simple formulas over columns, and how well the rows of another column agree with one."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from validator.calc.exact import Fraction
from validator.calc.quantity import Quantity
from validator.calc.tree import Expression, total
from validator.calc.units import PERCENT
from validator.claims.compare import allowed, compare
from validator.claims.tables.columns import Column, Interval
from validator.model import FAILS

MIN_ROWS = 3
MAX_COLUMNS = 24
_MOST_STEPS, _MOST_TERMS, _MOST_SHARES = 1_000_000, 8, 30
_NEAR, _WIDEST_SPREAD = 0.025, 3


class Budget:
    """The steps that the searches in one file may still take. A step tries one formula on one row."""

    def __init__(self) -> None:
        self.steps = _MOST_STEPS

    @property
    def excuse(self) -> str:
        """Why nothing more is searched, or "" while there are steps left."""
        return "" if self.steps > 0 else "this file's search for formulas has reached its limit"


class Relation(NamedTuple):
    """How columns combine: in words, as an `expression`, and as a function of floats or of trees."""

    description: str
    expression: str
    apply: Callable[..., Any]


PRODUCT = Relation("{} × {}", "{} * {}", lambda a, b: a * b)
RATIO = Relation("{} ÷ {}", "{} / {}", lambda a, b: a / b)
DIFFERENCE = Relation("{} − {}", "{} - {}", lambda a, b: a - b)
CHANGE = Relation("the change from {1} to {0}", "{} / {} - 1", lambda a, b: a / b - 1)
SAVING = Relation("the saving from {1} to {0}", "1 - {} / {}", lambda a, b: 1 - a / b)
SAME = Relation("{}", "{}", lambda a: a)
INVERSE = Relation("1 ÷ {}", "1 / {}", lambda a: 1 / a)


def _sum_of(size: int) -> Relation:
    terms = " + ".join(["{}"] * size)
    return Relation(terms, terms, lambda first, *rest: sum(rest, first))


class Formula(NamedTuple):
    """`factor` converts units, or else was fitted to the rows."""

    relation: Relation
    inputs: tuple[Column, ...]
    factor: Interval = (1.0, 1.0)
    is_fitted: bool = False

    @property
    def description(self) -> str:
        """The formula in words."""
        shown = self.relation.description.format(*(f"`{column.name}`" for column in self.inputs))
        return f"a multiple of {shown}" if self.is_fitted else shown

    def tree(self, row: int) -> Expression:
        """Returns the formula with the figures of one row."""
        tree: Expression = self.relation.apply(*(column.terms[row] for column in self.inputs))
        return tree

    def at(self, row: int) -> Interval | None:
        """Returns its value in a row. Each relation is monotonic, so its extremes lie at the ends of its inputs."""
        try:
            ends = [column.inputs[row] for column in self.inputs]
            corners = itertools.product(*ends) if len(ends) < 3 else zip(*ends, strict=True)
            values = list(itertools.starmap(self.relation.apply, corners))
        except (KeyError, ZeroDivisionError):
            return None
        low, high = min(values) * self.factor[0], max(values) * self.factor[1]
        return (low, high) if math.isfinite(low + high) else None


class Agreement(NamedTuple):
    """The rows of the `target` column that fit a formula, and those that do not."""

    target: Column
    formula: Formula
    agreeing: list[int]
    differing: list[int]
    is_named_sum: bool = False  # the column is headed `Total`

    def verdict(self, row: int) -> str:
        """Returns the verdict on a row. The search only screens rows, in floats."""
        if row in self.differing:
            return FAILS
        low, high = map(Fraction, self.formula.at(row) or (0, 0))
        slack = max(abs(low), abs(high)) / 10**12
        computed = Quantity((low + high) / 2, 0, low - slack, high + slack)
        return compare(computed, allowed(self.target.figures[row]))

    def is_near(self, row: int) -> bool:
        """Says whether an input may have been rounded more than it shows."""
        (low, high), (least, most) = self.formula.at(row) or (0, 0), self.target.results[row]
        figure = self.target.figures[row]
        may_be_rounded = not figure.is_bare or figure.written.is_decimal or self.formula.is_fitted
        return may_be_rounded and max(least - high, low - most) <= _NEAR * max(abs(least), abs(most))

    def fits_inverted(self, row: int) -> bool:
        """Says whether a row fits the other way round, as a column of gains does where more is better."""
        members = (self.target, *self.formula.inputs)
        if len(members) != 3:
            return False
        for result, *inputs in itertools.permutations(members):
            value, (least, most) = self.formula._replace(inputs=tuple(inputs)).at(row), result.inputs[row]
            if result.kind == self.target.kind and value and value[0] <= most and least <= value[1]:
                return True
        return False

    @property
    def telling_rows(self) -> list[int]:
        """One for each result. A factor of one, a term of zero and a wide interval agree without telling anything."""
        found = {}
        for row in self.agreeing:
            value, (low, high) = self.target.figures[row].value, self.formula.at(row) or (0, 0)
            inputs = [column.figures[row].value for column in self.formula.inputs if column.varies]
            is_repeated = value in inputs or any(low <= each <= high for each in inputs)
            if value and all(inputs) and not is_repeated and high - low < abs(float(value)) / 3:
                found[value] = row
        return list(found.values())

    @property
    def chance(self) -> float:
        """How likely values that are spread like the target's would be to agree as well."""
        rows = self.telling_rows
        sizes = [math.log(abs(float(self.target.figures[row].value)) or 1) for row in rows]
        spread, product = max(sizes, default=0) - min(sizes, default=0), 1.0
        for row in rows:
            (low, high), (least, most) = self.formula.at(row) or (0, 0), self.target.results[row]
            width = (high - low + most - least) / max(abs(least), abs(most))
            product *= min(width / (min(spread, _WIDEST_SPREAD) or width), 1)
        return product


def agreement(target: Column, formula: Formula, budget: Budget, most_differing: int = 1) -> Agreement | None:
    """Returns which rows of a column fit a formula, or None as soon as too many rows differ."""
    found = Agreement(target, formula, [], [])
    for row, (least, most) in target.results.items():
        budget.steps -= 1
        if value := formula.at(row):
            slack = abs(most) * 1e-12
            (
                found.agreeing if value[0] <= most + slack and least - slack <= value[1] else found.differing
            ).append(row)
            if len(found.differing) > most_differing:
                return None
    return found


def relations_of(a: Column, b: Column) -> tuple[Relation, ...]:
    """Returns the ratio of two columns, and their product unless the pair in the other order has it."""
    return (RATIO, PRODUCT) if a.position < b.position else (RATIO,)


def products_and_ratios(target: Column, a: Column, b: Column) -> Iterator[Formula]:
    """Yields those of two columns, in base units and with the digits as they are written."""
    for relation in relations_of(a, b):
        as_written = target.scale / relation.apply(a.scale, b.scale)
        yield from (
            Formula(relation, (a, b), (factor, factor)) for factor in dict.fromkeys((1.0, as_written))
        )


def _of_two(target: Column, a: Column, b: Column) -> Iterator[Formula]:
    yield from products_and_ratios(target, a, b)
    if a.kind == b.kind == target.kind and (a.unit is PERCENT) == (target.unit is PERCENT):
        yield Formula(DIFFERENCE, (a, b))
        if a.position < b.position:
            yield Formula(_sum_of(2), (a, b))
    if a.kind == b.kind and target.unit is PERCENT:
        yield from (Formula(relation, (a, b)) for relation in (CHANGE, SAVING))


def _relative_to_a_row(target: Column, column: Column) -> Iterator[Formula]:
    """The baseline is a row in which the target is one, zero or empty."""
    rows = [row for row in column.figures if row not in target.figures or target.figures[row].value in (0, 1)]
    for base in (
        column.fixed("the baseline row", column.figures[row]) for row in dict.fromkeys(rows[:1] + rows[-1:])
    ):
        yield from (Formula(RATIO, inputs) for inputs in ((column, base), (base, column)))
        yield from (
            Formula(relation, (column, base)) for relation in (CHANGE, SAVING) if target.unit is PERCENT
        )
    if target.unit is PERCENT and len(column.figures) <= _MOST_SHARES:
        yield Formula(RATIO, (column, column.fixed("its sum", total(list(column.figures.values())))))


def sums_before(target: Column, columns: Sequence[Column]) -> Iterator[Formula]:
    """Yields the sums of the columns right before it, the most first."""
    before = [column for column in columns if column.position < target.position][-_MOST_TERMS:]
    for start in range(len(before) - 1):
        is_unbroken = before[start].position + len(before) - start == target.position
        if is_unbroken and all(column.kind == target.kind for column in before[start:]):
            yield Formula(_sum_of(len(before) - start), tuple(before[start:]))


def candidates(target: Column, columns: Sequence[Column]) -> Iterator[Formula]:
    """Yields the formulas that have no fitted constant, over the nearest columns first."""
    others = sorted(
        (column for column in columns if column is not target),
        key=lambda column: (column.position > target.position, abs(column.position - target.position)),
    )[:MAX_COLUMNS]
    for a, b in itertools.permutations(others, 2):
        if a.varies or b.varies:
            yield from _of_two(target, a, b)
    yield from sums_before(target, columns)
    for column in (column for column in others if column.varies and not target.kind):
        yield from _relative_to_a_row(target, column)
