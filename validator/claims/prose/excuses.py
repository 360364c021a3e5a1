"""Why a claim that does not compute is left unchecked. An excuse never confirms."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from validator.calc.arithmetic import OPERATORS, value_of
from validator.calc.dimensions import BANDWIDTH, DATA, TIME, power_of
from validator.calc.exact import Fraction
from validator.calc.figure import EXACTLY, Figure, operand_flags_of
from validator.calc.quantity import Quantity
from validator.calc.readings import BINARY, BINARY_BYTES, BINARY_K, BINARY_M, BINARY_RATES
from validator.calc.tree import Call, Chain, walk
from validator.calc.units import PERCENT, UNITS
from validator.claims.compare import allowed, compare
from validator.claims.prose.candidates import MAY_BE_A_COUNT, Candidate
from validator.claims.prose.candidates import candidates as candidates_of
from validator.claims.prose.statement import Statement
from validator.model import FAILS
from validator.presets.unwritten import unwritten_factors
from validator.text.directions import BOTH_WAYS

_WRONG = r"\b(?:wrong(?:ly)?|incorrect(?:ly)?|mistake(?:n|nly)?|typo|erroneous(?:ly)?|misprint|nonsense|sic|erratum|retracted)\b"
_DISOWNED = re.compile(
    rf"(?:{_WRONG}|\b(?:corrected from|previously|(?:earlier|previous|old) (?:version|draft|note|revision))\b)[^;]*\Z"
    r"|\bnot\s*\Z",
    re.IGNORECASE,
)
_REJECTED = re.compile(
    rf"[^;.]*?(?:[;.]\s+(?:that|this|which|it)\b[^;.]{{0,30}}?)?(?:{_WRONG}|not (?:hold|add up|true|right|follow))",
    re.IGNORECASE,
)
_OVERHEAD = re.compile(
    r"[^;.,]{0,20}\b(?:after|incl(?:uding|udes|\.)?|with|net of|excluding)\b[^;.,]{0,30}"
    r"\b(?:overheads?|(?:en)?coding|framing|scales|padding|metadata|ecc|headers?|alignment|replication|parity)\b",
    re.IGNORECASE,
)
_REACH = 200
_PREFIXES = [Fraction(base) ** power for base in (1000, 1024) for power in (-2, -1, 1, 2, 3)]
_BINARY_DRIFT = [Fraction(1024, 1000) ** power for power in (-3, -2, -1, 1, 2, 3)]
_FAR, _MOST_OVERHEAD, _MOST_ROUNDING = 12, Fraction(3, 2), Fraction(11, 10)
_Factors = Sequence[int | Fraction]


def _fits(candidates: Iterable[Candidate], factors: _Factors) -> bool:
    honest = (each for each in candidates if not each.reservation)
    return any(
        compare(each.computed.scaled(factor), each.stated) != FAILS for each in honest for factor in factors
    )


def _gaps(candidates: Iterable[Candidate]) -> list[Fraction]:
    """How many times the larger side is the smaller."""
    sizes = (sorted((abs(each.computed.value), abs(each.stated.value))) for each in candidates)
    return [high / low for low, high in sizes if low]


def _divides(statement: Statement) -> bool:
    chains = (node for node in walk(statement.readings[0]) if isinstance(node, Chain))
    return any(symbol == "/" for chain in chains for symbol, _ in chain.rest)


def _is_rejected(statement: Statement, _: list[Candidate]) -> bool:
    (start, end), sentence = statement.span, statement.sentence
    before = _DISOWNED.search(sentence.prose, max(sentence.start, start - _REACH), start)
    return bool(before or _REJECTED.match(sentence.prose, end, end + _REACH))


def _allows_for_more(statement: Statement, candidates: list[Candidate]) -> bool:
    is_said = _OVERHEAD.match(statement.sentence.prose, statement.span[1], statement.sentence.end)
    return bool(is_said) and any(gap < _MOST_OVERHEAD for gap in _gaps(candidates))


def _is_nowhere_near(statement: Statement, candidates: list[Candidate]) -> bool:
    """The right digits in the wrong place are near."""
    is_far = statement.is_loose and all(gap > _FAR for gap in _gaps(candidates))
    return is_far and not _fits(candidates, [Fraction(10) ** power for power in range(-12, 13)])


def _is_loosely_rounded(statement: Statement, candidates: list[Candidate]) -> bool:
    """Words and percentages round freely. A quotient may come from rounded steps, and a power gives an order of magnitude."""
    result = statement.result
    if result and result.hedge == EXACTLY:
        return False
    if not statement.is_arithmetic:
        point = Fraction(1, 100) if result and result.unit is PERCENT else 0
        return any(abs(c.value - s.value) <= max(abs(s.value) / 20, point) for c, s, *_ in candidates)
    if not result:
        is_power = isinstance(statement.stated, Chain) and statement.stated.rest[0][0] == "^"
        is_nearly = "=" not in statement.sentence.words[slice(*statement.tokens)]
        limit = 3 if is_power else Fraction(11, 10) if is_nearly else 1
        return any(gap < limit for gap in _gaps(candidates))
    points = [figure.number for figure in statement.operands if figure.unit is PERCENT and figure.number > 10]
    if points and any(gap < 1 + 1 / min(points) for gap in _gaps(candidates)):
        return True
    is_uneven = any((each.computed.value / result.scale).denominator > 1 for each in candidates[:1])
    return _divides(statement) and is_uneven and any(gap < Fraction(201, 200) for gap in _gaps(candidates))


def _divides_whole_things(statement: Statement, _: list[Candidate]) -> bool:
    """`405 / 80 = 6 GPUs`, and the division of a program."""
    is_said = any(isinstance(node, Call) for node in walk(statement.readings[0]))
    if not statement.is_arithmetic or is_said or not _divides(statement):
        return False
    stated = statement.result.as_operand(None) if statement.result else value_of(statement.stated, None)
    for way in (math.floor, math.ceil):
        whole = OPERATORS | {"/": lambda a, b, way=way: Quantity.of(way((a / b).value))}
        if value_of(statement.readings[0], None, operators=whole).value == stated.value:
            return True
    return False


def _has_rounded_measures(statement: Statement, candidates: list[Candidate]) -> bool:
    """A quotient, or a claim in words, may also rest on small or round measurements that were rounded."""
    if not any(figure.unit for figure in statement.operands):
        return False
    if statement.is_arithmetic and not (
        _divides(statement) and any(gap < _MOST_ROUNDING for gap in _gaps(candidates))
    ):
        return False
    measured = (value_of(expression, is_measured=True) for expression in statement.readings)
    return any(compare(value, candidates[0].stated) != FAILS for value in measured)


def _is_binary_throughout(statement: Statement, _: list[Candidate]) -> bool:
    """It fits with rates in binary units too, or with the allowance for GiB on top of a hedge's."""
    reading = operand_flags_of(statement.figures) & (BINARY | BINARY_RATES)
    if not (reading and statement.result):
        return False
    stated = allowed(statement.result).scaled(statement.result.scale_in(reading) / statement.result.scale)
    found = (
        each for expression in statement.readings for each in candidates_of(statement, expression, reading)
    )
    return any(compare(each.computed, stated) != FAILS for each in found)


def _converts_calendar_time(statement: Statement, candidates: list[Candidate]) -> bool:
    """A month may have 30 days, and a week of work has 40 hours. `x 730` says which is meant."""
    parts = (part for figure in statement.figures if figure.unit for part in figure.unit.symbol.split("/"))
    lengths = {unit.scale for unit in map(UNITS.get, parts) if unit and unit.dimension == TIME}
    shortest = UNITS["week" if statement.is_arithmetic else "day"].scale
    is_by_hand = any(each.reservation == MAY_BE_A_COUNT for each in candidates)
    return len(lengths) > 1 and max(lengths) >= shortest and not is_by_hand


def _of_bare_numbers(statement: Statement, stated: Figure) -> Iterator[tuple[str, _Factors]]:
    operands = statement.operands
    if power_of(DATA, stated.dimension) == 1 and not any(power_of(DATA, f.dimension) for f in operands):
        yield "bits for bytes", [8 if stated.unit and stated.unit.in_bits else Fraction(1, 8)]
        has_width = operands[-1].value in (2, 4) and statement.readings[0] is not operands[-1]
        if stated.kind == DATA and not has_width:
            yield "the width of an element", [2, 4, 8]
    has_scale = any(figure.has_own_scale for figure in operands)
    is_named = stated.unit or statement.sentence.word(statement.tokens[1]).isalpha()
    if not has_scale and all(figure.unit in (None, PERCENT) for figure in operands):
        if is_named:
            yield "a prefix on its bare numbers", _PREFIXES
        elif _divides(statement):
            yield "a prefix on its bare numbers", [1000]


def _unwritten(statement: Statement, stated: Figure) -> Iterator[tuple[str, _Factors]]:
    """Factors that writers leave out, each with what it stands for."""
    operands = statement.operands
    if stated.dimension == BANDWIDTH and statement.is_arithmetic and statement.sentence.has(BOTH_WAYS):
        yield "both directions for one", [2, Fraction(1, 2)]
    if any(re.search(r"(?<![.0-9])[0-9]+B\b", figure.text) for figure in (*operands, stated)):
        yield "`B` for both bytes and billions", [10**9, Fraction(1, 10**9), Fraction(1, 8 * 10**9)]
    other_sizes = [figure for figure in operands if figure.scale != stated.scale]
    if operand_flags_of(operands) & (BINARY_K | BINARY_M) or operand_flags_of(other_sizes) & (
        BINARY_BYTES | BINARY_RATES
    ):
        yield "1,024 for some thousands and not for others", _BINARY_DRIFT
    if statement.is_arithmetic:
        yield from _of_bare_numbers(statement, stated)
        yield from unwritten_factors(statement.sentence, operands, stated)


_EXCUSES: tuple[tuple[str, Callable[[Statement, list[Candidate]], bool]], ...] = (
    ("the text quotes it in order to reject it", _is_rejected),
    ("the words allow for an overhead", _allows_for_more),
    ("its figures are so far apart that it may mean something else", _is_nowhere_near),
    ("it is near enough to be loose rounding", _is_loosely_rounded),
    ("it fits once each quotient is rounded to a whole number", _divides_whole_things),
    ("it fits if its whole measurements were rounded", _has_rounded_measures),
    ("it fits if every thousand in its units is 1,024", _is_binary_throughout),
    ("a day, a week or a month may be counted another way", _converts_calendar_time),
)


def excuse_for(statement: Statement, candidates: list[Candidate]) -> str:
    """Returns the first reason to leave a statement that does not hold unchecked, or "" if there is none."""
    if excuse := next((reason for reason, applies in _EXCUSES if applies(statement, candidates)), ""):
        return excuse
    factors = _unwritten(statement, statement.result) if statement.result else ()
    return next(
        (f"it fits with {what}, which is not written" for what, each in factors if _fits(candidates, each)),
        "",
    )
