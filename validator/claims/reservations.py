"""Why a claim whose numbers fit is still not confirmed."""

import re
from collections.abc import Iterator

from validator.calc.quantity import Quantity
from validator.calc.tree import Chain, Expression, walk
from validator.calc.units import Unit
from validator.claims.figure import Figure, digits_of, figures_of
from validator.claims.lexicon import CLASSES
from validator.claims.sentence import read_sentence
from validator.claims.statement import COMPARISON, Statement

_PREFIXES = "KMGTP"
_HAS_PREFIX = re.compile(".(?:[A-Zb]|i[Bb])").match
_NUMERAL_WITH_PREFIX = re.compile(r"(?<![\w.,])([0-9][0-9,.]{2,20}) ?[kKMGTP]")
_LOOK_BACK, _LONGEST_FIGURE = 400, 40
_ROUGH_BEYOND = 4
_DIRECTED = CLASSES["UP"] | CLASSES["DOWN"] | {word for word in CLASSES["CHANGE"] if word.endswith("er")}


def prefix_of(unit: Unit | None) -> str:
    return unit.symbol[0].upper() if unit and _HAS_PREFIX(unit.symbol) else ""


def _steps(term: Expression) -> int:
    """How many prefixes a bare term spans, as `2^30` and `1e9` span three."""
    if any(symbol != "^" for node in walk(term) if isinstance(node, Chain) for symbol, _ in node.rest):
        return 0
    value = digits_of(term)
    return next((n for n in range(1, len(_PREFIXES) + 1) if value.value in (1000**n, 1024**n)), 0)


def _measures_before(prose: str, end: int, digits: set[str]) -> Iterator[Figure]:
    """Earlier figures that have one of these numbers, and a unit."""
    for found in _NUMERAL_WITH_PREFIX.finditer(prose, max(end - _LOOK_BACK, 0), end):
        if found[1].replace(",", "") in digits:
            stop = min(found.start() + _LONGEST_FIGURE, end)
            yield from read_sentence(prose, found.start(), stop).figures[:1]


def _label_is_in_doubt(statement: Statement, expression: Expression, stated: Figure) -> str:
    """With bare operands the result's unit is only a label, but the text may tell which one it should be."""
    figures, prefix = figures_of(expression), prefix_of(stated.unit)
    if not prefix or prefix not in _PREFIXES or any(f.unit or f.suffix > 1 for f in figures):
        return ""
    factors = expression.rest if isinstance(expression, Chain) else ()
    steps = [(symbol, count) for symbol, term in factors if symbol in "*/" and (count := _steps(term))]
    if steps:
        is_too_small = steps[-1][0] == "/" and steps[-1][1] > _PREFIXES.index(prefix) + 1
        return "its divisor leads to a larger prefix than its result has" if is_too_small else ""
    prose = statement.sentence.prose
    digits = {prose[slice(*figure.digits)].replace(",", "") for figure in (*figures, stated)}
    alike = [f for f in _measures_before(prose, stated.start, digits) if f.dimension == stated.dimension]
    if alike and all(prefix_of(figure.unit) != prefix for figure in alike):
        return f"the numbers fit, but the text has {alike[-1].text} where the result is {stated.text}"
    return ""


def _is_too_rough(computed: Quantity, stated: Quantity) -> bool:
    """The difference of two rounded figures may be anything near zero, and so would confirm any small result."""
    if not (computed.low < 0 < computed.high and computed.value and stated.value):
        return False
    return not 1 / _ROUGH_BEYOND < stated.value / computed.value < _ROUGH_BEYOND


def _has_two_directions(statement: Statement, stated: Figure) -> bool:
    """`-40% faster` may mean faster or slower."""
    after = statement.sentence.index(stated.end)
    return stated.sign == "-" and not _DIRECTED.isdisjoint(
        statement.sentence.words[max(after - 2, 0) : after + 2]
    )


def reservation(
    statement: Statement, expression: Expression, computed: Quantity, stated: Quantity, *, is_label: bool
) -> str:
    if _is_too_rough(computed, stated):
        return "its operands are too rough to tell"
    if not isinstance(statement.stated, Figure):
        return ""
    if statement.kind == COMPARISON and _has_two_directions(statement, statement.stated):
        return "it has both a minus sign and a word for its direction"
    return _label_is_in_doubt(statement, expression, statement.stated) if is_label else ""
