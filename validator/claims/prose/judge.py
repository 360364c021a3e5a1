"""Works out what a statement may mean, and sets that against what it states."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from validator.calc.arithmetic import value_of, written_out
from validator.calc.dimensions import TEMPERATURE
from validator.calc.exact import CalcError
from validator.calc.figure import Figure, operand_flags_of
from validator.calc.readings import ROUNDED, readings
from validator.calc.tree import Expression, with_leaves
from validator.calc.units import PLAIN
from validator.claims.claim import (
    COMPARISON,
    EQUATION,
    Claim,
    Evidence,
    Explanation,
    Input,
    Result,
    unchecked,
)
from validator.claims.compare import TOO_ROUGH, allowed, compare_figure, compare_sides
from validator.claims.prose.candidates import Candidate, candidates
from validator.claims.prose.excuses import excuse_for
from validator.claims.prose.statement import Statement
from validator.claims.slips import familiar_slip
from validator.model import FAILS, HOLDS, UNCHECKED, Place

_HELP = "correct the result or an operand"


class _Tried(NamedTuple):
    expression: Expression
    candidate: Candidate
    verdict: str


def _explain(statement: Statement, tried: _Tried, verdict: str, reason: str) -> Explanation:
    computed, stated = tried.candidate.computed, tried.candidate.stated
    if figure := statement.result:
        unit = figure.unit or (None if computed.dimension else PLAIN)
        value = computed.format(unit, min(max(figure.precision, 4), 12))
        said = figure.text
    else:
        value = computed.format(digits=6)
        said = f"{written_out(statement.stated)}, which is {stated.format(digits=6)}"
    calculation = f"{written_out(tried.expression)} is {value}"
    if verdict == FAILS:
        return Explanation(f"{calculation}, not {said}", familiar_slip(computed, stated), _HELP)
    if verdict == UNCHECKED:
        return Explanation(f"{calculation}, not {said}; but {reason}")
    caveat = statement.caveat or tried.candidate.caveat
    return Explanation(f"{calculation}; {caveat}" if caveat else calculation)


def _operands(text: Place, statement: Statement) -> list[Input]:
    return [
        Input(text._replace(span=figure.span))
        for figure in statement.figures
        if figure is not statement.result
    ]


def _tries(statement: Statement, expressions: Sequence[Expression], ways: Iterable[int]) -> Iterator[_Tried]:
    figure = statement.result
    for reading in ways:
        for expression in expressions:
            for candidate in candidates(statement, expression, reading):
                if figure:
                    verdict = compare_figure(candidate.computed, figure, reading)
                else:
                    verdict = compare_sides(candidate.computed, candidate.stated)
                yield _Tried(expression, candidate, verdict)


def _distance(tried: _Tried) -> int:
    low, high = sorted((abs(tried.candidate.computed.value), abs(tried.candidate.stated.value)))
    return round(high / low).bit_length() if low else 1


def _reason_to_spare(statement: Statement, tried: list[_Tried], ways: Sequence[int]) -> str:
    """Returns why a statement that does not hold is not failed either, or "" if it fails."""
    found = [each.candidate for each in tried]
    fitting = (each.candidate.reservation or TOO_ROUGH for each in tried if each.verdict != FAILS)
    if reason := statement.doubt or next(fitting, "") or found[0].doubt:
        return reason
    if any(figure.upper for figure in statement.operands):
        return "one of its operands may be a range"
    for each in _tries(statement, statement.fallbacks, ways):
        if each.verdict != FAILS:
            return f"it may mean {written_out(each.expression)}"
    return excuse_for(statement, found)


def _verdict(statement: Statement) -> tuple[str, _Tried, str]:
    """Returns the verdict, the try that shows it best, and the reason if it is unchecked."""
    flags = operand_flags_of(statement.operands)
    flags |= statement.result.flags if statement.result else operand_flags_of(statement.figures)
    ways = readings(flags)
    exact_ways = [reading for reading in ways if not reading & ROUNDED]
    tried = []
    for each in _tries(statement, statement.readings, exact_ways):
        if each.verdict == HOLDS and not each.candidate.reservation:
            return HOLDS, each, ""
        tried.append(each)
    for each in _tries(statement, statement.readings, ways[len(exact_ways) :]):
        if each.verdict == HOLDS and not each.candidate.reservation:
            return HOLDS, each, ""
    reason = _reason_to_spare(statement, tried, ways)
    plain = tried[0].candidate.stated.value
    as_written = [
        each for each in tried if each.candidate.stated.value == plain and not each.candidate.reservation
    ]
    return UNCHECKED if reason else FAILS, min(as_written or tried, key=_distance), reason


def _with_unknown_symbol(statement: Statement) -> _Tried | None:
    """Returns how a statement holds if each symbol that is not known is set only against itself."""
    if not statement.result or any(figure.with_symbol().foreign for figure in statement.figures):
        return None
    stated = statement.result.with_symbol()
    expression = with_leaves(
        statement.readings[0], lambda leaf: leaf.with_symbol() if isinstance(leaf, Figure) else leaf
    )
    for reading in readings(operand_flags_of(statement.operands) & ROUNDED):
        computed = value_of(expression, reading)
        if computed.is_comparable(stated.dimension) and compare_figure(computed, stated, reading) == HOLDS:
            return _Tried(expression, Candidate(computed, allowed(stated, reading)), HOLDS)
    return None


def judge(text: Place, statement: Statement) -> Result:
    """Returns the result of a statement that stands in the text at a place."""
    rule = EQUATION if statement.is_equation else COMPARISON
    claim = Claim(rule, text._replace(span=statement.span), statement.result, Evidence.FORM, statement.form)
    claim.figure_span = statement.result.span if statement.result else None
    if not statement.readings:
        return unchecked(claim, statement.doubt)
    if len({figure.unit for figure in statement.figures if figure.dimension == TEMPERATURE}) > 1:
        return unchecked(claim, "it mixes scales of temperature, and may mean readings or differences")
    try:
        if not (unknown := next((figure.foreign for figure in statement.figures if figure.foreign), "")):
            verdict, tried, reason = _verdict(statement)
        elif holding := _with_unknown_symbol(statement):
            assert statement.result
            statement = replace(
                statement, stated=statement.result.with_symbol(), readings=(holding.expression,)
            )
            verdict, tried, reason = HOLDS, holding, ""
        else:
            return unchecked(claim, f"`{unknown}` is not a unit that kbcheck knows")
    except CalcError as error:
        return unchecked(claim, f"it cannot be worked out: {error.message}")
    explain = partial(_explain, statement, tried, verdict, reason)
    return Result(claim, verdict, explain, partial(_operands, text, statement))
