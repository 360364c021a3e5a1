"""Evaluates a parsed expression against a scope."""

import inspect
import itertools
import operator
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from validator.calc.exact import CalcError
from validator.calc.formulas import FORMULAS
from validator.calc.functions import FUNCTIONS
from validator.calc.parser import Call, Chain, Expression, Member, Name, Number, Prefix, Record, Select, Text
from validator.calc.quantity import Quantity
from validator.calc.rounding import HEDGE_SLACK
from validator.calc.values import Absent, Scope, Value, as_list, as_quantities, as_quantity, is_true
from validator.model import did_you_mean, quote

MAX_STEPS = 100_000

_ARITHMETIC = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
}
_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_CONSTANTS: dict[str, Value] = {"true": True, "false": False}
_SPECIAL_FORMS = {
    "each(rows, expression)": "The expression's value in each row of a list.",
    "records(ids)": "The records that a list of ids names, leaving out any that do not exist.",
}
SPECIAL_FORMS = tuple(signature.partition("(")[0] for signature in _SPECIAL_FORMS)


class _Row(Scope):
    """Inside `rows[...]` and `each`: the row's fields, and `outer` for the scope around it."""

    def __init__(self, row: Value, outer: Scope) -> None:
        self._row = row
        self._outer = outer

    def field(self, name: str) -> Value:
        if name == "outer":
            return self._outer
        return self._row.field(name) if isinstance(self._row, Scope) else Absent("the item has no fields")

    def record(self, reference: str) -> Scope:
        return self._outer.record(reference)


class _Evaluator:
    def __init__(self) -> None:
        self._steps = 0

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise CalcError(f"the expression takes more than the limit of {MAX_STEPS:,} steps")

    def run(self, node: Expression, scope: Scope) -> Value:
        self._spend(1)
        return _HANDLERS[type(node)](self, node, scope)

    def name(self, node: Name, scope: Scope) -> Value:
        return _CONSTANTS[node.name] if node.name in _CONSTANTS else scope.field(node.name)

    def number(self, node: Number, _: Scope) -> Value:
        margin = node.written.as_operand()
        if node.hedged:
            margin = max(margin, node.written.value * HEDGE_SLACK)
        return Quantity.of(node.written.value, node.unit, margin)

    def member(self, node: Member, scope: Scope) -> Value:
        owner = self.run(node.owner, scope)
        if isinstance(owner, Scope):
            return owner.field(node.name)
        if isinstance(owner, list):
            self._spend(len(owner))
            values = (row.field(node.name) for row in owner if isinstance(row, Scope))
            return [item for value in values for item in as_list(value)]
        return owner if isinstance(owner, Absent) else Absent(f"there is no field {quote(node.name)} here")

    def select(self, node: Select, scope: Scope) -> Value:
        rows = self.run(node.rows, scope)
        if isinstance(rows, Absent):
            return rows
        items = as_list(rows)
        self._spend(len(items))
        if isinstance(node.selector, Number):
            index = node.selector.written.value
            found = index.denominator == 1 and index < len(items)
            return items[int(index)] if found else Absent(f"the list has no item {index}")
        return [row for row in items if is_true(self.run(node.selector, _Row(row, scope)))]

    def prefix(self, node: Prefix, scope: Scope) -> Value:
        value = self.run(node.operand, scope)
        if node.operator == "not":
            return not is_true(value)
        return -as_quantity(value) if node.operator == "-" else as_quantity(value)

    def chain(self, node: Chain, scope: Scope) -> Value:
        result = self.run(node.first, scope)
        for symbol, operand in node.rest:
            if symbol in ("and", "or"):
                if is_true(result) == (symbol == "or"):
                    break
                result = self.run(operand, scope)
            elif symbol in _ARITHMETIC:
                result = self._broadcast(
                    _ARITHMETIC[symbol], [result, self.run(operand, scope)], [False, False]
                )
            else:
                result = _compare(symbol, result, self.run(operand, scope))
        return result

    def _broadcast(self, apply: Callable[..., Value], values: list[Value], may_be_text: list[bool]) -> Value:
        """Apply to each combination, where an argument is a list of alternatives."""
        choices: list[list[Any]] = [
            [value] if textual and isinstance(value, str) else as_quantities(value)
            for value, textual in zip(values, may_be_text, strict=True)
        ]
        results = []
        for combination in itertools.product(*choices):
            self._spend(1)
            results.append(apply(*combination))
        return results[0] if len(results) == 1 else results

    def call(self, node: Call, scope: Scope) -> Value:
        if node.function in SPECIAL_FORMS:
            return self._special_form(node, scope)
        names = bind(node.function, len(node.arguments), tuple(name for name, _ in node.keywords))
        values = [
            self.run(value, scope) for value in (*node.arguments, *(value for _, value in node.keywords))
        ]
        self._spend(sum(len(value) // 100 for value in values if isinstance(value, str | list)))
        if node.function in FUNCTIONS:
            count = len(node.arguments)
            keywords = dict(zip((name for name, _ in node.keywords), values[count:], strict=True))
            return FUNCTIONS[node.function](*values[:count], **keywords)
        return self._broadcast(
            lambda *chosen: FORMULAS[node.function](**dict(zip(names, chosen, strict=True))),
            values,
            [name == "precision" for name in names],
        )

    def _special_form(self, node: Call, scope: Scope) -> Value:
        if node.keywords or len(node.arguments) != (2 if node.function == "each" else 1):
            raise CalcError(
                f"write {next(form for form in _SPECIAL_FORMS if form.startswith(node.function))}"
            )
        items = as_list(self.run(node.arguments[0], scope))
        self._spend(len(items))
        if node.function == "each":
            values = (self.run(node.arguments[1], _Row(row, scope)) for row in items)
            return [item for value in values for item in as_list(value)]
        return list(_existing_records(items, scope))


_HANDLERS: dict[type, Callable[[_Evaluator, Any, Scope], Value]] = {
    Number: _Evaluator.number,
    Text: lambda _, node, __: str(node.text),
    Name: _Evaluator.name,
    Record: lambda _, node, scope: scope.record(node.reference),
    Member: _Evaluator.member,
    Select: _Evaluator.select,
    Call: _Evaluator.call,
    Chain: _Evaluator.chain,
    Prefix: _Evaluator.prefix,
}


def _existing_records(references: list[Value], scope: Scope) -> Iterator[Scope]:
    for reference in references:
        try:
            yield scope.record(str(reference))
        except CalcError:
            continue  # the reference rules report it


def _compare(symbol: str, left: Value, right: Value) -> bool:
    if symbol in _ORDER:
        if isinstance(left, Absent) or isinstance(right, Absent):
            return False
        first, second = as_quantity(left), as_quantity(right)
        return bool(_ORDER[symbol]((first - second).value if second.value else first.value, 0))
    if isinstance(left, Quantity) and isinstance(right, Quantity):
        equal = left.value == right.value and (not left.value or left.is_comparable(right.dimension))
    else:
        equal = left == right or (isinstance(left, Absent) and isinstance(right, Absent))
    return equal == (symbol == "==")


@cache
def bind(function: str, positional: int, keywords: tuple[str, ...]) -> tuple[str, ...]:
    """The parameter that each argument of a call goes to. Raises `CalcError` for a wrong call."""
    implementation = FUNCTIONS.get(function) or FORMULAS.get(function)
    if implementation is None:
        hint = did_you_mean(function, [*FUNCTIONS, *FORMULAS]) or "see `kbcheck calc --functions`"
        raise CalcError(f"there is no function {quote(function)}; {hint}")
    signature = inspect.signature(implementation)
    try:
        if len(set(keywords)) < len(keywords):
            raise TypeError("an argument is given twice")
        if unknown := [name for name in keywords if name not in signature.parameters]:
            raise TypeError(f"there is no argument {quote(unknown[0])}")
        signature.bind(*[None] * positional, **dict.fromkeys(keywords))
    except TypeError as error:
        raise CalcError(f"{error}; write {_signature(function, implementation)}") from None
    return (*list(signature.parameters)[:positional], *keywords)


def _signature(name: str, implementation: Callable[..., Value]) -> str:
    parts = []
    for parameter in inspect.signature(implementation).parameters.values():
        default = parameter.default
        if parameter.kind is parameter.VAR_POSITIONAL:
            parts.append(f"{parameter.name}...")
        elif default is parameter.empty:
            parts.append(parameter.name)
        else:
            parts.append(
                f"{parameter.name}=" + (f'"{default}"' if isinstance(default, str) else default.format())
            )
    return f"{name}({', '.join(parts)})"


def describe_functions() -> dict[str, str]:
    """Each function's signature, with what it computes and assumes."""
    implementations: dict[str, Callable[..., Value]] = {**FORMULAS, **FUNCTIONS}
    described = {_signature(name, item): inspect.getdoc(item) or "" for name, item in implementations.items()}
    return described | _SPECIAL_FORMS


def evaluate(expression: Expression, scope: Scope) -> Value:
    return _Evaluator().run(expression, scope)
