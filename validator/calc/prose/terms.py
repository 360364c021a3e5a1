"""Works out a term, and writes it down."""

import operator

from validator.calc.exact import Fraction, format_number
from validator.calc.prose.figures import ABOUT, Figure
from validator.calc.prose.sentence import Sentence
from validator.calc.prose.statement import Operation, Term
from validator.calc.quantity import Quantity
from validator.calc.units import PERCENT

# Ways to take the written units, combined as bits.
AS_WRITTEN, BINARY_UNITS, BINARY_COUNTS, DIGITS_ONLY, MEASURED = 0, 1, 2, 4, 8

_APPLY = {"+": operator.add, "-": operator.sub, "x": operator.mul, "/": operator.truediv, "^": operator.pow}
_PRECEDENCE = {"+": 1, "-": 1, "x": 2, "/": 2, "^": 3}
_SIGNS = {"x": "×", "/": "÷", "-": "−"}
_BINARY_COUNT = {10**3: Fraction(1024, 10**3), 10**6: Fraction(1024**2, 10**6)}
_OPERAND_SLACK = Fraction(1, 20)


def figure_quantity(figure: Figure, margin: Fraction, mode: int) -> Quantity:
    unit, value = figure.unit, figure.written.value
    if unit is not None and (unit is PERCENT or not mode & DIGITS_ONLY):
        scale = unit.binary if mode & BINARY_UNITS else unit.scale
        value, margin = value * scale, margin and margin * scale
    else:
        unit = None
    if mode & BINARY_COUNTS and figure.suffix in _BINARY_COUNT:
        value, margin = value * _BINARY_COUNT[figure.suffix], margin * _BINARY_COUNT[figure.suffix]
    dimension = unit.dimension if unit else 0
    if margin:
        return Quantity(value, dimension, value - margin, value + margin, unit)
    return Quantity(value, dimension, value, value, unit)


def work_out(term: Term, mode: int = AS_WRITTEN) -> Quantity:
    if isinstance(term, Figure):
        written = term.written
        margin = written.operand_margin
        if not written.is_decimal and ((mode & MEASURED and term.unit) or term.suffix >= 10**9):
            margin = min(written.step / 2, written.value * _OPERAND_SLACK)
        if term.hedge == ABOUT:
            margin = max(margin, written.value * _OPERAND_SLACK)
        return figure_quantity(term, margin, mode)
    if isinstance(term, Operation):
        result: Quantity = _APPLY[term.operator](work_out(term.left, mode), work_out(term.right, mode))
        return result
    return Quantity(Fraction(term))


def write_out(term: Term, sentence: Sentence, outer: int = 0) -> str:
    if isinstance(term, Figure):
        text = (
            sentence.source(term.first, term.end)
            if term.end > term.first
            else format_number(term.written.value)
        )
        return text.removesuffix("x") if term.is_factor else text.lstrip("x+-")
    if not isinstance(term, Operation):
        return f"{term:,}"
    if term[:2] == (0, "-"):
        return f"(−{write_out(term.right, sentence)})"
    level = _PRECEDENCE[term.operator]
    left = write_out(term.left, sentence, level)
    right = write_out(term.right, sentence, level + (term.operator in "-/^"))
    text = (
        f"{left}^{right}"
        if term.operator == "^"
        else f"{left} {_SIGNS.get(term.operator, term.operator)} {right}"
    )
    return f"({text})" if level < outer else text
