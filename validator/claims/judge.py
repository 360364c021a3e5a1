"""Computes a statement's readings, and sets them against what it states."""

import itertools
import math
import operator
from collections.abc import Iterator
from functools import lru_cache, reduce
from typing import NamedTuple

from validator.calc.arithmetic import work_out, written_out
from validator.calc.exact import ONE, CalcError, Fraction, format_number
from validator.calc.quantity import Quantity
from validator.calc.tree import Chain, Expression, Name, Number, walk
from validator.calc.units import MONEY, NUMBER, PERCENT, PLAIN, TIME, Unit, exponents, without_tokens
from validator.calc.verdict import familiar_slip
from validator.claims.excuses import Failure, excuse_for, is_unreadable
from validator.claims.figure import AS_WRITTEN, Figure, figures_of
from validator.claims.reservations import prefix_of, reservation
from validator.claims.statement import EQUATION, Statement
from validator.model import FAILS, HOLDS, UNCHECKED

_ANY_VALUE = Quantity.of(7)
_NEARLY_THE_FACTOR = Fraction(1, 12)
_MAX_CONSTANTS = 4
_LONG_PRODUCT = 4


class Outcome(NamedTuple):
    """One way to take an expression, in the stated figure's terms. `note` says why it cannot confirm."""

    computed: Quantity
    stated: Quantity
    note: str = ""
    missing: int = 0  # the dimension that its bare numbers must stand for
    is_label: bool = False  # the stated unit was taken on trust


class Judgement(NamedTuple):
    statement: Statement
    verdict: str
    reading: Expression | None = None
    outcome: Outcome | None = None
    reason: str = ""

    @property
    def working(self) -> str:
        if self.reading is None or self.outcome is None:
            return self.reason
        stated, computed = self.statement.stated, self.outcome.computed
        if isinstance(stated, Figure):
            digits = max(len(str((stated.written.value / stated.written.step).numerator)), 4)
            result = computed.format(stated.unit or (None if computed.dimension else PLAIN), min(digits, 12))
            said = stated.text
        else:
            result = computed.format(digits=6)
            said = f"{_shown(stated)}, which is {self.outcome.stated.format(digits=6)}"
        working = f"{_shown(self.reading)} is {result}"
        if variable := next((node.name for node in walk(self.reading) if isinstance(node, Name)), ""):
            working = f"with {variable} = {_ANY_VALUE.value}, {working}"
        if self.verdict == HOLDS:
            return working
        return f"{working}, not {said}" + (f"; but {self.reason}" if self.reason else "")

    @property
    def hint(self) -> str:
        return familiar_slip(*self.outcome[:2]) if self.outcome and self.verdict == FAILS else ""


def _shown(expression: Expression) -> str:
    def leaf(node: Expression) -> str:
        if isinstance(node, Number):
            return f"{format_number(node.written.value)} {node.unit.symbol if node.unit else ''}".strip()
        return node.text if isinstance(node, Figure) else node.name if isinstance(node, Name) else "?"

    return written_out(expression, leaf)


@lru_cache(maxsize=256)
def _operand(figure: Figure, reading: int | None, is_measured: bool) -> Quantity:
    """The readings of one statement share their figures."""
    return figure.as_operand(reading, is_measurement=is_measured and figure.unit is not None)


def value_of(
    expression: Expression, reading: int | None = AS_WRITTEN, *, is_measured: bool = False
) -> Quantity:
    """With no `reading`, units are left out."""

    def leaf(node: Expression) -> Quantity:
        if isinstance(node, Figure):
            return _operand(node, reading, is_measured)
        if isinstance(node, Number):
            return Quantity.of(node.written.value, None if reading is None else node.unit)
        return _ANY_VALUE

    return work_out(expression, leaf)


def _constants(expression: Expression) -> list[Fraction]:
    """The bare numbers of a product that may convert its units, each as the factor that it applies."""
    if not isinstance(expression, Chain) or expression.rest[0][0] not in "*/":
        return []
    factors, has_unit = [], False
    for symbol, term in (("*", expression.first), *expression.rest):
        figures = figures_of(term)
        if any(figure.unit for figure in figures):
            has_unit = True
        elif (
            figures
            and (value := value_of(term).value) >= 8
            and (
                has_unit
                or value == 100
                or (term is expression.first and expression.rest[0][0] == "/" and value >= 1000)
            )
        ):
            factors.append(value if symbol == "*" else 1 / value)
    return factors[-_MAX_CONSTANTS:]


def _converted_by_hand(expression: Expression, computed: Quantity, unit: Unit) -> Iterator[Quantity]:
    """In `800 Gb/s / 8 = 100 GB/s` the author has converted the unit, so it must not be converted again."""
    if not (constants := _constants(expression)):
        return
    digits = value_of(expression, None).scaled(unit.scale, computed.dimension)
    needed = computed.value / digits.value if digits.value else ONE
    for size in range(1, len(constants) + 1):
        if any(
            abs(math.prod(chosen) / needed - 1) < _NEARLY_THE_FACTOR
            for chosen in itertools.combinations(constants, size)
        ):
            yield digits
            return
    has_bits = any(figure.unit.in_bits for figure in figures_of(expression) if figure.unit)
    if exponents(unit.dimension)[0] == 1 and has_bits != unit.in_bits:
        factor = Fraction(1, 8) if has_bits else Fraction(8)
        if factor in constants:
            yield computed.scaled(1 / factor)


def _outcomes(statement: Statement, expression: Expression, reading: int) -> Iterator[Outcome]:
    """Which of these apply follows from the units that are written, and never from the stated number."""
    stated = statement.stated
    is_worded = statement.kind != EQUATION or statement.form == "conversion"
    computed = value_of(expression, reading, is_measured=is_worded)
    if not isinstance(stated, Figure):
        other = value_of(stated, reading, is_measured=True)
        if computed.is_comparable(other.dimension):
            yield Outcome(computed, other)
        if not computed.is_comparable(other.dimension) or _constants(expression) or _constants(stated):
            yield Outcome(value_of(expression, None), value_of(stated, None, is_measured=True))
        return
    if stated.numerator and computed.dimension != stated.dimension and statement.kind == EQUATION:
        is_money_by_the_hour = stated.numerator.dimension == MONEY == computed.dimension - TIME
        if computed.dimension == stated.numerator.dimension or is_money_by_the_hour:
            stated = stated.with_unit(
                stated.numerator if stated.numerator is not PLAIN else None
            )  # `a month` only names the period
            computed = value_of(expression, None).scaled(1, MONEY) if is_money_by_the_hour else computed
    unit = stated.unit or PLAIN
    result = stated.as_result(reading, statement.hedge, of_exact=computed.low == computed.high)
    if statement.kind != EQUATION:
        yield Outcome(computed.scaled(1, result.dimension), result)
        return
    units = [figure.unit for figure in figures_of(expression) if figure.unit and figure.unit is not PERCENT]
    if units and computed.is_comparable(result.dimension):
        by_hand = list(_converted_by_hand(expression, computed, unit))
        yield from (Outcome(value, result) for value in by_hand)
        yield Outcome(computed, result, "one of its numbers may be a count" if by_hand else "")
    else:
        missing = without_tokens(result.dimension - computed.dimension)
        yield from (
            outcome._replace(missing=missing)
            for outcome in _without_units(expression, computed, stated, result, units)
        )


def _without_units(
    expression: Expression, computed: Quantity, stated: Figure, result: Quantity, units: list[Unit]
) -> Iterator[Outcome]:
    """A bare operand is in base units. Where no operand has a scale at all, the result's unit is a label."""
    unit, figures = stated.unit or PLAIN, figures_of(expression)
    missing_data = exponents(result.dimension - computed.dimension)[0]
    in_base_units = computed.scaled(ONE if unit.in_bits else Fraction(8) ** missing_data, result.dimension)
    scale = unit.scale * (stated.suffix if all(figure.suffix == 1 for figure in figures) else 1)
    digits = value_of(expression, None).scaled(scale, result.dimension)
    is_label = not (units and stated.unit) or not prefix_of(unit) or prefix_of(unit) in map(prefix_of, units)
    is_long = (
        len(figures) >= _LONG_PRODUCT
        and not units
        and prefix_of(unit)
        and not any(s == "/" for s in _symbols(expression))
    )
    # In `1e12 / 9.89e14 = 1.01 ms` the exponents are the scale, unless a round factor converts it.
    is_scaled = stated.unit and any("e" in figure.text.lower() for figure in figures if not figure.unit)
    is_label &= (
        not is_scaled
        or any(_is_power(f.written.value, unit) for f in figures[1:])
        or "^" in _symbols(expression)
    )
    outcomes = [Outcome(in_base_units, result)] if stated.unit or not units else []
    if (is_label and digits.value != in_base_units.value) or not outcomes:
        outcomes.append(
            Outcome(digits, result, "its operands may be in that unit" if is_long else "", is_label=True)
        )
    if units and not stated.unit:
        outcomes.append(
            Outcome(computed.scaled(Fraction(1, 8) ** exponents(computed.dimension)[0], NUMBER), result)
        )
    if (
        not units
        and (suffixes := {figure.suffix for figure in figures} - {1})
        and stated.suffix == 1
        and not stated.unit
    ):
        outcomes += [
            Outcome(digits.scaled(Fraction(1, suffix)), result, "its result may be in the same multiples")
            for suffix in suffixes
        ]
    yield from outcomes


def _is_power(value: Fraction, unit: Unit) -> bool:
    bases = (1000, 1024) if exponents(unit.dimension)[0] else (1000,)
    return any(value in (base**n, Fraction(1, base**n)) for base in bases for n in range(1, 7))


def _symbols(expression: Expression) -> list[str]:
    return [symbol for node in walk(expression) if isinstance(node, Chain) for symbol, _ in node.rest]


def _distance(outcome: Outcome) -> Fraction:
    computed, stated = abs(outcome.computed.value), abs(outcome.stated.value)
    return max(computed, stated) / min(computed, stated) if computed and stated else ONE


def _all_outcomes(
    statement: Statement, expressions: tuple[Expression, ...]
) -> Iterator[tuple[Expression, Outcome]]:
    for expression in expressions:
        flags = None
        for reading in range(16):
            if reading:
                if flags is None:
                    figures = (*figures_of(expression), *figures_of(statement.stated))
                    flags = reduce(operator.or_, (figure.readings for figure in figures), 0)
                if reading & ~flags:
                    continue
            try:
                yield from ((expression, outcome) for outcome in _outcomes(statement, expression, reading))
            except CalcError:
                if not reading and expression is statement.readings[0]:
                    raise


def judge(statement: Statement) -> Judgement:
    if reason := is_unreadable(statement):
        return Judgement(statement, UNCHECKED, reason=reason)
    tried = []
    try:
        for expression, outcome in _all_outcomes(statement, statement.readings):
            if outcome.computed.overlaps(outcome.stated) and not outcome.note:
                if reason := reservation(statement, expression, *outcome[:2], is_label=outcome.is_label):
                    return Judgement(statement, UNCHECKED, reason=reason)
                return Judgement(statement, HOLDS, expression, outcome)
            tried.append((expression, outcome))
    except CalcError as error:
        return Judgement(statement, UNCHECKED, reason=f"it cannot be worked out: {error.message}")
    # Of the readings as written, the nearest is the one to show.
    shown = min(
        (item for item in tried if item[1].stated.value == tried[0][1].stated.value and not item[1].note),
        key=lambda item: _distance(item[1]).__round__(0),
        default=tried[0],
    )
    fitting = [outcome.note for _, outcome in tried if outcome.computed.overlaps(outcome.stated)]
    reason = statement.doubt or (fitting[0] if fitting else "")
    if not reason:
        far = (
            item
            for item in _all_outcomes(statement, statement.fallbacks)
            if item[1].computed.overlaps(item[1].stated)
        )
        reason = next((f"it may mean {_shown(expression)}" for expression, _ in far), "")
    reason = reason or excuse_for(
        Failure(statement, [outcome[:2] for _, outcome in tried], tried[0][1].missing)
    )
    return Judgement(statement, UNCHECKED if reason else FAILS, *shown, reason)
