"""A formula in one variable, simplified: `(10*c + 52*1024)/c = 10 + 53,248/c`.

Both sides are expanded into powers of the variable. Sides with the same powers and at least one
equal coefficient are meant to be the same formula; anything else is an equation to be solved.
"""

import re
from collections.abc import Iterator

from validator.calc.exact import ONE, ZERO, CalcError, Fraction, bounded
from validator.calc.parser import parse
from validator.calc.prose.figures import Figure
from validator.calc.prose.sentence import Sentence
from validator.calc.prose.statement import EQUATION, Reading, Statement
from validator.calc.prose.words import word_set
from validator.calc.rounding import Written
from validator.calc.tree import Chain, Expression, Name, Number

TRIGGERS = (word_set("="), word_set(" ".join("abcdefghijklmnopqrstuvwyz")))
_FORMULA_TOKEN = re.compile(r"[-+x/()]|[a-z]|[0-9][0-9,.]*(?:/[a-z])?")
_VARIABLE = re.compile(r"[*/] ?[a-wyz]\b")

Polynomial = dict[int, Fraction]


def _expand(node: Expression) -> Polynomial:
    if isinstance(node, Number) and node.unit is None:
        return {0: node.written.value}
    if isinstance(node, Name):
        return {1: ONE}
    if not isinstance(node, Chain):
        raise CalcError("not a polynomial")
    result = _expand(node.first)
    for operator, operand in node.rest:
        other = _expand(operand)
        if operator == "/" and len(other) == 1 and all(other.values()):
            operator, other = "*", {-power: 1 / value for power, value in other.items()}
        if operator == "*" and len(result) * len(other) < 20:
            terms = [(p + q, bounded(a * b)) for p, a in result.items() for q, b in other.items()]
        elif operator in "+-":
            terms = [*result.items(), *((q, b if operator == "+" else -b) for q, b in other.items())]
        else:
            raise CalcError("not a polynomial")
        result = {power: sum((value for p, value in terms if p == power), ZERO) for power, _ in terms}
    return result


def _extent(sentence: Sentence, index: int, step: int) -> int:
    """The last token of the formula that starts at `index` and runs in direction `step`."""
    while _FORMULA_TOKEN.fullmatch(word := sentence.word(index + step)):
        if (
            word[0].isalnum()
            and word != "x"
            and sentence.word(index)[0].isalnum()
            and sentence.word(index) != "x"
        ):
            break
        index += step
    return index


def read(sentence: Sentence) -> Iterator[Statement]:
    if not _VARIABLE.search(sentence.text):
        return
    for sign in (index for index, word in enumerate(sentence.words) if word == "="):
        first, last = _extent(sentence, sign, -1), _extent(sentence, sign, 1)
        if first == sign or last == sign:
            continue
        texts = sentence.source(first, sign), sentence.source(sign + 1, last + 1)
        if len(set(re.findall(r"[a-wyzA-Z]", "".join(texts)))) != 1:
            continue
        try:
            left, right = (_expand(parse(text)) for text in texts)
        except CalcError:
            continue
        if left.keys() != right.keys() or len(left) < 2 or all(left[power] != right[power] for power in left):
            continue
        power = next((power for power in left if left[power] != right[power]), max(left))
        stated = next(
            (f for f in sentence.figures_in(sign, last + 1) if f.written.value == abs(right[power])), None
        )
        if stated:
            sentence.operands.update(figure.first for figure in sentence.figures_in(first, last + 1))
            computed = Figure(Written(abs(left[power]), ONE, False), first, first)
            reading = Reading(computed, digits_only=True)
            yield Statement(EQUATION, "identity", stated, [reading], first, last + 1)
