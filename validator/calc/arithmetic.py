"""Works out a tree that is arithmetic alone, and writes it out."""

import operator
from collections.abc import Callable

from validator.calc.functions import FUNCTIONS
from validator.calc.quantity import Quantity
from validator.calc.tree import Call, Chain, Expression, Prefix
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


def work_out(node: Expression, leaf: Callable[[Expression], Quantity]) -> Quantity:
    if type(node) is Chain:
        result = work_out(node.first, leaf)
        for symbol, operand in node.rest:
            result = OPERATORS[symbol](result, work_out(operand, leaf))
        return result
    if type(node) is Call:
        return as_quantity(FUNCTIONS[node.function](*(work_out(item, leaf) for item in node.arguments)))
    return -work_out(node.operand, leaf) if type(node) is Prefix else leaf(node)


def written_out(node: Expression, leaf: Callable[[Expression], str], binding: int = 0) -> str:
    if isinstance(node, Chain):
        level = _PRECEDENCE[node.rest[0][0]]
        rest = (_SHOWN[symbol] + written_out(operand, leaf, level + 1) for symbol, operand in node.rest)
        text = written_out(node.first, leaf, level) + "".join(rest)
        return f"({text})" if level < binding else text
    if isinstance(node, Call):
        return f"{node.function}({', '.join(written_out(item, leaf) for item in node.arguments)})"
    return "−" + written_out(node.operand, leaf, 3) if isinstance(node, Prefix) else leaf(node)
