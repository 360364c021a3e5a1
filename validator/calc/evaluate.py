"""Evaluates an expression against a scope. Its tree becomes closures once, however often it runs."""

import itertools
import operator
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from functools import lru_cache
from typing import Any

from validator.calc.arithmetic import OPERATORS
from validator.calc.exact import ZERO, CalcError, Fraction, MissingInput
from validator.calc.functions import FORMULAS, FUNCTIONS, date
from validator.calc.parser import parse
from validator.calc.quantity import Quantity
from validator.calc.readings import EXACT_CONSTANTS, factor_of, flags_of
from validator.calc.rounding import HEDGE_SLACK
from validator.calc.rows import SortKey, grouped, identity, joined, ordered, present
from validator.calc.signatures import LOOKUPS, SEARCHES, bind
from validator.calc.tree import (
    DESCENDING,
    Call,
    Chain,
    Expression,
    Items,
    Member,
    Name,
    Number,
    Prefix,
    Record,
    Select,
    Text,
    walk,
)
from validator.calc.units import UNITS, describe
from validator.calc.values import Absent, Scope, Value, WrongKind, as_list, as_quantities, as_quantity
from validator.model import quote

MAX_STEPS, MAX_STEPS_OVER_ALL = 100_000, 2_000_000
_MAX_EXPONENT = 300

_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_TRUTH_WORDS = {True: ("true", "yes", "on"), False: ("false", "no", "off")}


class Budget:
    """Counts steps. An expression's own size is bounded, so only work over lists needs counting."""

    limit = MAX_STEPS
    _spent = 0

    def spend(self, steps: int) -> None:
        """Counts some steps. Raises `CalcError` past the limit."""
        self._spent += steps
        if self._spent > self.limit:
            raise CalcError(f"the expression takes more than the limit of {self.limit:,} steps")


# The scopes that enclose a step, innermost last; `outer` names the one before that.
_Scopes = tuple[Scope, ...]
_Step = Callable[[_Scopes, Budget], Value]
_NO_FIELDS = Scope()


def _constant(value: Value) -> _Step:
    return lambda *_: value


def _number(node: Number) -> _Step:
    written, unit = node.written, node.unit
    hedge = written.value * HEDGE_SLACK if node.hedged else ZERO
    rounded = Quantity.of(written.value, unit, max(written.operand_margin, hedge))
    exact = Quantity.of(written.value, unit, hedge)
    flags = flags_of(unit, node.suffix) | (EXACT_CONSTANTS if written.is_decimal else 0)
    if not flags:
        return _constant(rounded)

    def number(scopes: _Scopes, _: Budget) -> Value:
        reading = scopes[0].reading_of(flags)
        value = exact if reading & EXACT_CONSTANTS else rounded
        factor = factor_of(unit, node.suffix, reading)
        return value if factor == 1 else value.scaled(factor)

    return number


def _name(name: str) -> _Step:
    if name in ("true", "false"):
        return _constant(name == "true")
    if name == "outer":
        return lambda scopes, _: scopes[-2] if len(scopes) > 1 else scopes[0].field(name)
    return lambda scopes, _: scopes[0 if name in scopes[0].lasting_names else -1].field(name)


def _member(owner_of: _Step, name: str) -> _Step:
    def member(scopes: _Scopes, budget: Budget) -> Value:
        owner = owner_of(scopes, budget)
        if isinstance(owner, Scope):
            return owner.field(name)
        if isinstance(owner, list):
            values = [item for row in owner if isinstance(row, Scope) for item in as_list(row.field(name))]
            budget.spend(len(owner) + len(values))
            return values
        return owner if isinstance(owner, Absent) else Absent(f"there is no field {quote(name)} here")

    return member


def _over_rows(rows_of: _Step, inner: Expression, *, filters: bool) -> _Step:
    """`rows[condition]` if it filters, and else `each(rows, expression)`."""
    step, cost = _compile(inner), sum(1 for _ in walk(inner))

    def over_rows(scopes: _Scopes, budget: Budget) -> Value:
        rows = rows_of(scopes, budget)
        if filters and isinstance(rows, Absent):
            return rows
        items = as_list(rows)
        budget.spend(cost * len(items))
        results = [step((*scopes, row if isinstance(row, Scope) else _NO_FIELDS), budget) for row in items]
        if filters:
            return list(itertools.compress(items, results))
        flat = [item for result in results for item in as_list(result)]
        budget.spend(len(flat))
        return flat

    return over_rows


def _or_missing(step: _Step) -> _Step:
    """What is computed from a missing value is missing too."""

    def or_missing(scopes: _Scopes, budget: Budget) -> Value:
        try:
            return step(scopes, budget)
        except MissingInput as error:
            return Absent(error.message)

    return or_missing


def sort_key(key: Expression) -> tuple[Expression, bool]:
    """Returns the expression of a key of `sort`, and whether it is descending."""
    return (key.operand, True) if isinstance(key, Prefix) and key.operator == DESCENDING else (key, False)


def _arranged(call: Call) -> _Step:
    """`sort(rows, key…)` or `group(rows, key)`."""
    rows_of, cost = _compile(call.arguments[0]), sum(1 for key in call.arguments[1:] for _ in walk(key))
    steps = [(_or_missing(_compile(key)), is_down) for key, is_down in map(sort_key, call.arguments[1:])]

    def arranged(scopes: _Scopes, budget: Budget) -> Value:
        rows = as_list(rows_of(scopes, budget))
        budget.spend(cost * len(rows))
        if not all(isinstance(row, Scope) for row in rows):
            raise CalcError(f"{call.function}() takes records or the rows of a list, and no plain values")
        inner = [(*scopes, row) for row in rows if isinstance(row, Scope)]
        keys = [SortKey([step(each, budget) for each in inner], is_down) for step, is_down in steps]
        return ordered(rows, keys) if call.function == "sort" else grouped(rows, keys[0].values)

    return arranged


def _join(call: Call) -> _Step:
    separator_of, steps = (
        _compile(call.arguments[0]),
        [_or_missing(_compile(each)) for each in call.arguments[1:]],
    )

    def join(scopes: _Scopes, budget: Budget) -> Value:
        if not isinstance(separator := separator_of(scopes, budget), str):
            raise CalcError("the first argument of `join` must be a text", help='write join(", ", a, b)')
        parts = [part for part in present([step(scopes, budget) for step in steps]) if part is not False]
        budget.spend(
            sum(1 + (len(separator) + (len(part) if isinstance(part, str) else 0)) // 20 for part in parts)
        )
        return joined(separator, parts)

    return join


def _search(function: str, steps: list[_Step]) -> _Step:
    def search(scopes: _Scopes, budget: Budget) -> Value:
        found = scopes[0].search(function, [step(scopes, budget) for step in steps])
        if function == "all":
            budget.limit = MAX_STEPS_OVER_ALL
            budget.spend(len(as_list(found)) // 20)
        return found

    return search


def _item(rows_of: _Step, number: Number, sign: int = 1) -> _Step:
    def item(scopes: _Scopes, budget: Budget) -> Value:
        rows, index = rows_of(scopes, budget), sign * number.written.value
        if index.denominator == 1 and -len(as_list(rows)) <= index < len(as_list(rows)):
            return as_list(rows)[int(index)]
        return rows if isinstance(rows, Absent) else Absent(f"the list has no item {index}")

    return item


def _prefix(symbol: str, operand: _Step) -> _Step:
    if symbol == "not":
        return lambda scopes, budget: not operand(scopes, budget)
    return lambda scopes, budget: as_quantity(operand(scopes, budget)).scaled(-1 if symbol == "-" else 1)


def _broadcast(apply: Callable[..., Value], choices: list[list[Any]], budget: Budget) -> Value:
    """Apply to each combination, where an argument is a list of alternatives."""
    results = []
    for combination in itertools.product(*choices):
        budget.spend(5)
        results.append(apply(*combination))
    return results[0] if len(results) == 1 else results


def _excess(left: Quantity, right: Quantity) -> Fraction:
    """Zero compares with anything. Other unlike quantities are an error, or `!=` would always hold."""
    if left.value and right.value and not left.is_comparable(right.dimension):
        raise CalcError(f"cannot compare {describe(left.dimension)} and {describe(right.dimension)}")
    return left.value - right.value


def _spells(text: str, value: Value) -> bool:
    """Says whether a text is a number or a truth value that was put in quotes."""
    if isinstance(value, bool):
        return text.lower() in _TRUTH_WORDS[value]
    if not isinstance(value, Quantity):
        return False
    try:
        number = Decimal(text)
    except InvalidOperation:
        return False
    if not number.is_finite() or abs(number.adjusted()) > _MAX_EXPONENT:
        return False
    return Quantity.of(Fraction(number), value.unit).value == value.value


def _equal(left: Value, right: Value) -> bool:
    """Says whether two values are the same. Raises `CalcError` where only a pair of quotes parts them."""
    if isinstance(left, str) and isinstance(right, str):
        return left == right
    if isinstance(left, Quantity) and isinstance(right, Quantity):
        return _excess(left, right) == 0
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(_equal, left, right))
    if isinstance(left, Scope) and isinstance(right, Scope):
        return identity(left) == identity(right)
    if type(left) is not type(right):
        for text, other in ((left, right), (right, left)):
            if isinstance(text, str) and _spells(text, other):
                kind = "true or false" if isinstance(other, bool) else "a number"
                raise WrongKind(f"{quote(text)} is text, and is compared with {kind}", text)
    return left == right or (isinstance(left, Absent) and isinstance(right, Absent))


def _is_among(item: Value, choices: list[Value]) -> bool:
    """Says whether an item equals one of the choices. A list may allow both `1` and `"1"`."""
    others = [choice for choice in choices if not isinstance(choice, str)]
    if isinstance(item, str):
        return item in choices or any(_equal(item, choice) for choice in others)
    return any(_equal(item, choice) for choice in (*others, *choices))


def _is_in(value: Value, among: Value, budget: Budget) -> bool:
    """A list is in another if all of its items are, a text in any text that holds it, and a key in its mapping."""
    if isinstance(value, str) and isinstance(among, str):
        return value in among
    choices, items = as_list(among), value if isinstance(value, list) else [value]
    if isinstance(among, Scope) and not isinstance(value, Scope):
        choices = [*among.field_names()]
    budget.spend(len(choices) * len(items) // 20)
    return all(_is_among(item, choices) for item in items)


def _ordered(side: Value, other: Value) -> Quantity:
    """Returns one side of `<` or the like as a quantity. A text is a date, unless it is set against another thing."""
    if not isinstance(side, str):
        return as_quantity(side)
    is_date = not isinstance(other, Quantity) or other.dimension == UNITS["day"].dimension
    return as_quantity(date(side) if is_date else side)


def _binary(symbol: str, left: Value, right: Value, budget: Budget) -> Value:
    if symbol in OPERATORS:
        return _broadcast(OPERATORS[symbol], [as_quantities(left), as_quantities(right)], budget)
    if symbol in ("in", "not in"):
        return _is_in(left, right, budget) == (symbol == "in")
    if symbol not in _ORDER:
        return _equal(left, right) == (symbol == "==")
    if isinstance(left, Absent) or isinstance(right, Absent):
        return False
    return bool(_ORDER[symbol](_excess(_ordered(left, right), _ordered(right, left)), 0))


def _chain(first: _Step, rest: list[tuple[str, _Step]]) -> _Step:
    symbol, second = rest[0]
    stops_at = symbol == "or"

    def logic(scopes: _Scopes, budget: Budget) -> Value:
        result = first(scopes, budget)
        for _, step in rest:
            if bool(result) is stops_at:
                break
            result = step(scopes, budget)
        return result

    def fold(scopes: _Scopes, budget: Budget) -> Value:
        result = first(scopes, budget)
        for sign, step in rest:
            result = _binary(sign, result, step(scopes, budget), budget)
        return result

    if symbol == "==" and len(rest) == 1:
        return lambda scopes, budget: _equal(first(scopes, budget), second(scopes, budget))
    return logic if symbol in ("and", "or") else fold


def _records(references_of: _Step) -> _Step:
    def records(scopes: _Scopes, budget: Budget) -> Value:
        found = []
        for reference in as_list(references_of(scopes, budget)):
            budget.spend(10)
            if isinstance(reference, Absent):
                continue
            name = reference.value if isinstance(reference, Quantity) else reference
            with suppress(CalcError):  # the scope notes that it is missing
                found.append(scopes[0].record(str(name)))
        return found

    return records


def _content(value: Value) -> object:
    if isinstance(value, list):
        return list(map(_content, value))
    if isinstance(value, Quantity):
        return value.value
    if isinstance(value, Scope):
        return value.content()
    return None if isinstance(value, Absent) else value


def _changed(field: Expression) -> _Step:
    step = _compile(parse(field.text) if isinstance(field, Text) else field)

    def changed(scopes: _Scopes, budget: Budget) -> Value:
        before = scopes[-1].earlier()
        return before is not None and _content(step(scopes, budget)) != _content(
            step((*scopes[:-1], before), budget)
        )

    return changed


def _call(node: Call) -> _Step:
    keywords = tuple(name for name, _ in node.keywords)
    names = bind(node.function, len(node.arguments), keywords)
    if node.function == "changed":
        return _changed(node.arguments[0])
    if node.function == "each":
        return _over_rows(_compile(node.arguments[0]), node.arguments[1], filters=False)
    if node.function in ("sort", "group"):
        return _arranged(node)
    if node.function == "join":
        return _join(node)
    steps = [_compile(argument) for argument in (*node.arguments, *(value for _, value in node.keywords))]
    count = len(node.arguments)
    if node.function in LOOKUPS:
        return lambda scopes, budget: scopes[-1].look_up(
            node.function, [step(scopes, budget) for step in steps]
        )
    if node.function in SEARCHES:
        return _search(node.function, steps)

    def function(scopes: _Scopes, budget: Budget) -> Value:
        values = [step(scopes, budget) for step in steps]
        if values and isinstance(values[0], str | list):
            budget.spend(len(values[0]) // 20)
        if not keywords:
            return FUNCTIONS[node.function](*values)
        return FUNCTIONS[node.function](*values[:count], **dict(zip(keywords, values[count:], strict=True)))

    def apply(*chosen: Any) -> Value:
        return FORMULAS[node.function](**dict(zip(names, chosen, strict=True)))

    def formula(scopes: _Scopes, budget: Budget) -> Value:
        values = zip(names, [step(scopes, budget) for step in steps], strict=True)
        choices: list[list[Any]] = [
            [v] if n == "precision" and isinstance(v, str) else as_quantities(v) for n, v in values
        ]
        return _broadcast(apply, choices, budget)

    if node.function == "records":
        return _records(steps[0])
    return function if node.function in FUNCTIONS else formula


def _compile(node: Expression) -> _Step:
    match node:
        case Number():
            return _number(node)
        case Text(text):
            return _constant(text)
        case Items(items):
            steps = list(map(_compile, items))
            return lambda scopes, budget: [item for step in steps for item in as_list(step(scopes, budget))]
        case Name(name):
            return _name(name)
        case Record(reference, _):
            return lambda scopes, _: scopes[0].record(reference)
        case Member(owner, name):
            return _member(_compile(owner), name)
        case Select(rows, Number() as index):
            return _item(_compile(rows), index)
        case Select(rows, Prefix("-", Number() as index)):
            return _item(_compile(rows), index, -1)
        case Select(rows, condition):
            return _over_rows(_compile(rows), condition, filters=True)
        case Prefix(symbol, operand):
            return _prefix(symbol, _compile(operand))
        case Chain(first, rest):
            return _chain(_compile(first), [(symbol, _compile(operand)) for symbol, operand in rest])
    assert isinstance(node, Call)
    return _call(node)


@lru_cache(maxsize=4096)
def compiled(text: str) -> _Step:
    """Returns an expression ready to run. Raises `CalcError` if the text is no expression, or calls a function wrongly."""
    return _compile(parse(text))


def evaluate(text: str, scope: Scope) -> Value:
    """Returns the value of an expression among the fields of a scope. Raises `CalcError`."""
    return compiled(text)((scope,), Budget())


def evaluate_part(node: Expression, scope: Scope) -> Value:
    """Returns the value of one part of a parsed expression. Raises `CalcError`."""
    return _compile(node)((scope,), Budget())


def for_many_rows(node: Expression, budget: Budget) -> Callable[[Scope], Value]:
    """Returns a function that evaluates an expression in a scope. All its calls share one budget."""
    step, cost = _compile(node), sum(1 for _ in walk(node))

    def value_in(scope: Scope) -> Value:
        budget.spend(cost)
        return step((scope,), budget)

    return value_in
