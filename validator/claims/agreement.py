"""Searches for a simple formula over other columns that most rows of a column agree with.

The search is in floats, over intervals, and bounded. Agreement counts as evidence only as far as chance
would not give it: round numbers and short ones say little, and a fitted constant uses up a row.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from validator.calc.exact import Fraction, format_number
from validator.calc.quantity import Quantity
from validator.calc.rounding import read_number
from validator.calc.tree import Expression, Number, Prefix
from validator.calc.units import PERCENT
from validator.claims.figure import Figure

MIN_ROWS = 3
MAX_COLUMNS = 24
_SAMPLED_ROWS, _PROBED_ROWS = 12, 5
_MIN_DIGITS, _MIN_DIGITS_FITTED = 2.5, 4.0
_DIGITS_A_PAIR = 2.0
_NEAR = 0.025
_MOST_STEPS, _STEPS_TO_WEIGH = 1_500_000, 10

Interval = tuple[float, float]


class Column:
    def __init__(
        self, name: str, words: list[str], figures: dict[int, Figure], *, is_exact: bool = False
    ) -> None:
        self.name, self.words, self.figures = name, words, figures
        self.inputs = {
            row: _interval(Quantity(figure.value) if is_exact else _rounded(figure))
            for row, figure in figures.items()
        }
        self.results = {
            row: _interval(figure.as_operand() if _is_small_count(figure) else figure.as_result())
            for row, figure in figures.items()
        }
        some = next(iter(figures.values()))
        self.kind, self.unit = some.kind, some.unit
        self.scale = float(some.unit.scale) if some.unit else 1.0
        self.has_exponents = "e" in some.text.lower()
        self.varies = len({figure.value for figure in figures.values()}) > 1

    def is_exact(self, row: int) -> bool:
        return self.inputs[row][0] == self.inputs[row][1]


def _rounded(figure: Figure) -> Quantity:
    """A whole number in a table was rounded, unless it is a bare count."""
    is_count = figure.unit is None and figure.written.value < 100
    return figure.as_operand(is_measurement=not is_count and not _is_round(figure))


def _is_small_count(figure: Figure) -> bool:
    return (
        not (figure.unit or figure.is_factor or figure.hedge or figure.written.is_decimal)
        and figure.value < 10
    )


def _is_round(figure: Figure) -> bool:
    digits = (figure.written.value / figure.written.step).numerator
    return not figure.written.is_decimal and (digits % 64 == 0 or digits & (digits - 1) == 0)


def _interval(quantity: Quantity) -> Interval:
    try:
        return float(quantity.low), float(quantity.high)
    except OverflowError:
        return math.inf, math.inf


def _digits(figure: Figure) -> float:
    """How much a figure's agreement tells."""
    digits = (figure.written.value / figure.written.step).numerator
    while digits and digits % 10 == 0 and not figure.written.is_decimal:
        digits //= 10
    return 0.5 if _is_round(figure) or digits < 2 else min(math.log10(digits), 4)


def _times(a: Interval, b: Interval) -> Interval:
    if a[0] > 0 < b[0]:
        return a[0] * b[0], a[1] * b[1]
    corners = (a[0] * b[0], a[0] * b[1], a[1] * b[0], a[1] * b[1])
    return min(corners), max(corners)


def _over(a: Interval, b: Interval) -> Interval:
    return _times(a, (1 / b[1], 1 / b[0])) if b[0] > 0 or b[1] < 0 else (math.nan, math.nan)


class Form(NamedTuple):
    """`constant` is how a fitted constant enters: as a factor, an addend, or not at all."""

    description: str
    size: int
    compute: Callable[..., Interval]
    tree: Callable[..., Expression]
    constant: str = ""
    is_symmetric: bool = False


def _minus_one(a: Interval) -> Interval:
    return a[0] - 1, a[1] - 1


PRODUCT = Form("{} × {}", 2, _times, lambda a, b: a * b, is_symmetric=True)
RATIO = Form("{} ÷ {}", 2, _over, lambda a, b: a / b)
SUM = Form("{} + {}", 2, lambda a, b: (a[0] + b[0], a[1] + b[1]), lambda a, b: a + b, is_symmetric=True)
DIFFERENCE = Form("{} − {}", 2, lambda a, b: (a[0] - b[1], a[1] - b[0]), lambda a, b: a - b)
CHANGE = Form("the change from {1} to {0}", 2, lambda a, b: _minus_one(_over(a, b)), lambda a, b: a / b - 1)
SAVING = Form(
    "the saving from {1} to {0}",
    2,
    lambda a, b: _times(_minus_one(_over(a, b)), (-1, -1)),
    lambda a, b: 1 - a / b,
)
MULTIPLE = Form("a multiple of {}", 1, lambda a: a, lambda a: a, "*")
INVERSE = Form("inversely proportional to {}", 1, lambda a: _over((1, 1), a), lambda a: a, "/")
OFFSET = Form("{} and a constant", 1, lambda a: a, lambda a: a, "+")
_FITTED_PAIRS = tuple(
    form._replace(constant="*", description=f"a multiple of {form.description}") for form in (RATIO, PRODUCT)
)


class Explanation(NamedTuple):
    columns: list[Column]
    target: int
    inputs: tuple[int, ...]
    form: Form
    constant: Interval
    agreeing: list[int]
    differing: list[int]
    baseline: int | None = None

    @property
    def description(self) -> str:
        return self.form.description.format(*(f"`{self.columns[index].name}`" for index in self.inputs))

    @property
    def is_thin(self) -> bool:
        """Had one of these rows been wrong, too few would have been left to say so."""
        return len(self.agreeing) == MIN_ROWS and not self.differing

    def computed(self, row: int) -> Interval:
        return self.with_constant(
            self.form.compute(*(self.columns[index].inputs[row] for index in self.inputs)), self.constant
        )

    def with_constant(self, value: Interval, constant: Interval) -> Interval:
        return (
            (value[0] + constant[0], value[1] + constant[1])
            if self.form.constant == "+"
            else _times(value, constant)
        )

    def is_near(self, row: int) -> bool:
        (low, high), (least, most) = self.computed(row), self.columns[self.target].results[row]
        figure = self.columns[self.target].figures[row]
        may_be_rounded = figure.unit or figure.written.is_decimal or self.form.constant
        return bool(may_be_rounded) and max(least - high, low - most) <= _NEAR * max(abs(least), abs(most))

    def doubt(self, row: int, *, has_settings: bool = True) -> str:
        """Why a row that differs need not be wrong."""
        (low, high), (least, most) = self.computed(row), self.columns[self.target].results[row]
        members = [self.columns[index].figures[row] for index in (self.target, *self.inputs)]
        is_rough = (
            self.form.constant
            and all(_digits(f) < 1.7 and not f.written.is_decimal for f in members)
            and max(least / high, low / most) < 2.2
            if low > 0 < least
            else False
        )
        if is_rough:
            return "its figures are rough"
        for index, column in enumerate(self.columns if has_settings else ()):
            if index in (self.target, *self.inputs) or row not in column.figures:
                continue
            settings = (column.figures[other].value for other in self.agreeing if other in column.figures)
            own = column.figures[row].value
            if (usual := next(settings, own)) != own and all(value == usual for value in settings):
                return f"`{column.name}` changes in this row alone, and may bear on it"
        return "it is so near that an input may have been rounded" if self.is_near(row) else ""

    def at(self, row: int) -> tuple[Expression, Quantity, Quantity]:
        """The row's formula, what it gives, and what the cell states."""
        stated = self.columns[self.target].figures[row].as_result()
        operands = [self.columns[index].figures[row] for index in self.inputs]
        tree = self.form.tree(*operands)
        if self.form.constant:
            scales = self.form.compute(*((self.columns[index].scale,) * 2 for index in self.inputs))[0]
            own = self.columns[self.target].scale
            middle = sum(self.constant) / 2 * (1 if self.form.constant == "+" else scales) / own
            number: Expression = Number(
                read_number(format_number(Fraction(abs(middle)))),
                self.columns[self.target].unit if self.form.constant == "+" else None,
            )
            number = Prefix("-", number) if middle < 0 else number
            tree = number / tree if self.form.constant == "/" else tree.joined(self.form.constant, number)
        return tree, Quantity(Fraction(sum(self.computed(row)) / 2), stated.dimension), stated


def _has_agreement(form: Form, values: list[Interval], results: list[Interval]) -> bool:
    """Whether any two rows call for one constant. Most formulas are turned down on their first few rows."""
    needed = sorted(map(_over, results, values))
    return form.constant == "+" or any(
        later[0] <= earlier[1] for earlier, later in itertools.pairwise(needed)
    )


def _most_shared(intervals: list[Interval]) -> Interval:
    """The stretch that the greatest number of intervals cover."""
    events = sorted([*((low, 0) for low, _ in intervals), *((high, 1) for _, high in intervals)])
    depths = list(itertools.accumulate(1 - 2 * is_end for _, is_end in events))
    deepest = depths.index(max(depths))
    return events[deepest][0], events[deepest + 1][0]


class Budget:
    """The steps that the searches in one file may still take. A step tries one formula on one row."""

    def __init__(self) -> None:
        self.steps = _MOST_STEPS

    @property
    def excuse(self) -> str:
        return "" if self.steps > 0 else "this file's search for formulas has reached its limit"


class Search:
    """With `of_fields`, so many columns after the first are fields of records, and a formula must read one."""

    def __init__(self, columns: list[Column], budget: Budget, *, of_fields: int | None = None) -> None:
        self.columns = columns
        self.budget = budget
        self.of_fields = of_fields

    def _candidates(self, target: int) -> Iterator[tuple[Form, tuple[int, ...], Interval | None]]:
        """Simplest first. A constant of None is to be fitted."""
        columns, own = self.columns, self.columns[target]
        others = itertools.chain(reversed(range(target)), range(target + 1, len(columns)))
        near = list(itertools.islice(others, MAX_COLUMNS))
        pairs = [
            pair
            for pair in itertools.permutations(near, 2)
            if columns[pair[0]].varies or columns[pair[1]].varies
        ]
        for form in (PRODUCT, RATIO, SUM, DIFFERENCE, CHANGE, SAVING):
            for a, b in (pair for pair in pairs if not form.is_symmetric or pair[0] < pair[1]):
                if form in (PRODUCT, RATIO):
                    as_written = own.scale / form.compute((columns[a].scale,) * 2, (columns[b].scale,) * 2)[0]
                    yield from (
                        (form, (a, b), (factor, factor)) for factor in dict.fromkeys((1.0, as_written))
                    )
                elif columns[a].kind == columns[b].kind and (
                    own.kind == columns[a].kind if form in (SUM, DIFFERENCE) else own.unit is PERCENT
                ):
                    yield form, (a, b), (1.0, 1.0)
        for start in range(max(target - 8, 0), target - 2):
            if all(column.kind == own.kind for column in columns[start:target]):
                size = target - start
                yield (
                    Form(
                        " + ".join(["{}"] * size),
                        size,
                        lambda *parts: (sum(p[0] for p in parts), sum(p[1] for p in parts)),
                        lambda first, *rest: sum(rest, first),
                    ),
                    tuple(range(start, target)),
                    (1.0, 1.0),
                )
        varying = [index for index in near if columns[index].varies]
        for index in (
            index for index in varying if columns[index].kind == own.kind and (own.unit or own.has_exponents)
        ):
            for factor in (2, 1) if own.scale != columns[index].scale else (2,):
                multiple = Form(
                    "twice {}" if factor == 2 else "{} in another unit",
                    1,
                    lambda a, k=factor: (a[0] * k, a[1] * k),
                    lambda a, k=factor: a * k if k > 1 else a,
                )
                yield multiple, (index,), (1.0, 1.0)
        for form in (MULTIPLE, INVERSE, OFFSET):
            yield from (
                (form, (index,), None)
                for index in varying
                if form is not OFFSET or (columns[index].kind == own.kind and own.unit)
            )
        if own.unit is PERCENT:
            for index in varying:
                for base in {min(columns[index].figures), max(columns[index].figures)}:
                    value, figure = columns[index].inputs[base], columns[index].figures[base]
                    for form in (CHANGE, SAVING):
                        relative = Form(
                            form.description.format("{}", "the baseline row"),
                            1,
                            lambda a, f=form, v=value: f.compute(a, v),
                            lambda a, f=form, b=figure: f.tree(a, b),
                        )
                        yield relative, (index,), (1.0, 1.0)
        for form in _FITTED_PAIRS if self.of_fields else ():
            yield from (
                (form, pair, None)
                for pair in itertools.permutations(varying, 2)
                if not form.is_symmetric or pair[0] < pair[1]
            )

    def _try(
        self, target: int, form: Form, inputs: tuple[int, ...], constant: Interval | None
    ) -> Explanation | None:
        own, budget, compute = self.columns[target], self.budget, form.compute
        cells = zip(*[map(self.columns[index].inputs.get, own.results) for index in inputs], strict=False)
        rows, values, misses, most_misses = [], [], 0, len(own.results) // 4 or 1
        for (row, (least, most)), operands in zip(own.results.items(), cells, strict=False):
            budget.steps -= 1
            if None in operands:
                continue
            low, high = value = compute(*operands)
            if not math.isfinite(low + high + most):
                continue
            rows.append(row)
            values.append(value)
            if constant is None:
                if len(rows) == _PROBED_ROWS and not _has_agreement(
                    form, values, [own.results[row] for row in rows]
                ):
                    return None
            elif low * constant[0] > most or high * constant[1] < least:
                misses += 1
                if misses > most_misses or (misses > _SAMPLED_ROWS and misses > len(rows) // 2):
                    return None
        if len(rows) < MIN_ROWS:
            return None
        results = [own.results[row] for row in rows]
        if form.constant == "+":
            needed = [
                (result[0] - value[1], result[1] - value[0])
                for result, value in zip(results, values, strict=True)
            ]
        elif constant is None:
            needed = [_over(result, value) for result, value in zip(results, values, strict=True)]
        if constant is None:
            if any(math.isnan(low) for low, _ in needed):
                return None
            constant = _most_shared(needed)
            fits = [low <= constant[1] and constant[0] <= high for low, high in needed]
        else:
            fits = [
                value[0] * constant[0] <= result[1] and result[0] <= value[1] * constant[1]
                for result, value in zip(results, values, strict=True)
            ]
        agreeing = list(itertools.compress(rows, fits))
        differing = [row for row, fit in zip(rows, fits, strict=True) if not fit]
        return Explanation(self.columns, target, inputs, form, constant, agreeing, differing)

    def _is_convincing(self, found: Explanation) -> bool:
        own, agreeing = self.columns[found.target], found.agreeing
        if (
            len(agreeing) < MIN_ROWS
            or len(found.differing) > max(len(agreeing) // (4 if found.form.constant else 1), 1)
            or sum(not found.is_near(row) for row in found.differing) * 3 > len(agreeing)
        ):
            return False
        self.budget.steps -= _STEPS_TO_WEIGH * len(agreeing)
        members = [own, *(self.columns[index] for index in found.inputs)]
        cases = {tuple(column.figures[row].value for column in members): row for row in agreeing}
        # Equal columns, and a factor of one or a term of zero, agree without telling anything.
        telling = [
            row
            for values, row in cases.items()
            if (values[0] not in values[1:] or found.form.description.endswith("unit")) and all(values)
        ]
        is_fitted = bool(found.form.constant)

        def evidence(row: int) -> float:
            low, high = found.computed(row)
            is_exact = math.isclose(low, high) and math.isclose(low, own.figures[row].value)
            inputs = max(_digits(column.figures[row]) for column in members[1:])
            return (
                0.5 + inputs / 2
                if is_exact and not is_fitted
                else min(
                    _digits(own.figures[row]),
                    inputs + (not is_fitted) + 2 * all(column.is_exact(row) for column in members[1:]),
                )
            )

        digits = sorted(amount for amount in map(evidence, telling) if amount > 0.5)
        if not is_fitted:
            return (
                len(telling) >= 2
                and sum(digits) >= _MIN_DIGITS
                and any(column.varies for column in members[1:])
            )
        values = [abs(own.figures[row].value) for row in agreeing]
        # A constant that holds over orders of magnitude is no chance either.
        reach = math.log10(max(values) / min(values)) if min(values) and len(digits) >= MIN_ROWS else 0
        needed = _MIN_DIGITS_FITTED + (len(found.inputs) - 1) * _DIGITS_A_PAIR
        return (
            len(telling) >= MIN_ROWS
            and sum(digits[:-1]) + min(reach, 2) >= needed
            and max(values) > min(values) * Fraction(26, 25)
        )

    def explain(self, target: int, used: set[frozenset[int]]) -> Explanation | None:
        """The simplest formula that no row breaks, or else the one that fewest do."""
        best = None
        if len(self.columns[target].figures) < MIN_ROWS or self.budget.excuse:
            return None
        for form, inputs, constant in self._candidates(target):
            if self.budget.steps <= 0:
                return None
            is_wanted = frozenset((target, *inputs)) not in used and (
                self.of_fields is None or min(inputs) <= self.of_fields
            )
            found = None if not is_wanted else self._try(target, form, inputs, constant)
            if found and self._is_convincing(found):
                if not found.differing and len(found.agreeing) == len(self.columns[target].figures):
                    return found
                if best is None or len(found.agreeing) > len(best.agreeing):
                    best = found
        return best
