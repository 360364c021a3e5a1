"""Works out a tree of figures and operators, and writes it out."""

import operator
from collections.abc import Callable, Mapping

from validator.calc.exact import Fraction, format_number
from validator.calc.figure import Figure
from validator.calc.functions import FUNCTIONS
from validator.calc.quantity import Quantity
from validator.calc.readings import AS_WRITTEN
from validator.calc.tree import Call, Chain, Expression, Number, Prefix
from validator.calc.values import as_quantity

OPERATORS: dict[str, Callable[[Quantity, Quantity], Quantity]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
}
_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 3}
_SHOWN = {"+": " + ", "-": " − ", "*": " × ", "/": " ÷ ", "^": "^"}


def value_of(
    node: Expression,
    reading: int | None = AS_WRITTEN,
    *,
    is_measured: bool = False,
    corrected: Mapping[int, Fraction] = {},
    operators: dict[str, Callable[[Quantity, Quantity], Quantity]] = OPERATORS,
) -> Quantity:
    """Works a tree out. With no `reading`, units are left out. If it `is_measured`, whole numbers with units were rounded.

    `corrected` gives other digits to the figures that start at its offsets.
    """

    def value(node: Expression) -> Quantity:
        if isinstance(node, Figure):
            figure = node.with_number(corrected[node.start]) if node.start in corrected else node
            return figure.as_operand(reading, is_measured=is_measured and node.unit is not None)
        if isinstance(node, Chain):
            result = value(node.first)
            for symbol, operand in node.rest:
                result = operators[symbol](result, value(operand))
            return result
        if isinstance(node, Call):
            return as_quantity(FUNCTIONS[node.function](*map(value, node.arguments)))
        if isinstance(node, Prefix):
            return -value(node.operand)
        assert isinstance(node, Number)
        return Quantity.of(node.written.value, None if reading is None else node.unit)

    return value(node)


def written_out(node: Expression, binding: int = 0) -> str:
    """Returns a tree as text, in brackets if it binds less tightly than what is around it."""
    if isinstance(node, Chain):
        level = _PRECEDENCE[node.rest[0][0]]
        rest = (_SHOWN[symbol] + written_out(operand, level + 1) for symbol, operand in node.rest)
        text = written_out(node.first, level) + "".join(rest)
        return f"({text})" if level < binding else text
    if isinstance(node, Call):
        return f"{node.function}({', '.join(map(written_out, node.arguments))})"
    if isinstance(node, Prefix):
        return "−" + written_out(node.operand, 3)
    if isinstance(node, Number):
        return f"{format_number(node.written.value)} {node.unit.symbol if node.unit else ''}".strip()
    assert isinstance(node, Figure)
    return node.text
