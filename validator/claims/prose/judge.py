"""Computes a statement's readings, and sets them against what it states."""

from collections.abc import Iterator, Sequence
from functools import partial

from validator.calc.arithmetic import written_out
from validator.calc.exact import CalcError
from validator.calc.figure import readings_of
from validator.calc.tree import Expression
from validator.calc.units import PLAIN
from validator.calc.verdict import familiar_slip
from validator.claims.prose.excuses import excuse_for
from validator.claims.prose.outcomes import Outcome, outcomes
from validator.claims.prose.statement import Statement
from validator.model import FAILS, HOLDS, UNCHECKED, Judgement

_ROUGH_BEYOND = 4
_Tried = tuple[Expression, Outcome]


def _describe(statement: Statement, tried: _Tried | None, verdict: str, reason: str) -> tuple[str, str]:
    if tried is None:
        return reason, ""
    reading, (computed, stated, *_) = tried
    if figure := statement.result:
        unit = figure.unit or (None if computed.dimension else PLAIN)
        result, said = computed.format(unit, min(max(figure.precision, 4), 12)), figure.text
    else:
        result = computed.format(digits=6)
        said = f"{written_out(statement.stated)}, which is {stated.format(digits=6)}"
    working = f"{written_out(reading)} is {result}"
    if verdict == FAILS:
        return f"{working}, not {said}", familiar_slip(computed, stated)
    return working + f", not {said}; but {reason}" * (verdict == UNCHECKED), ""


def _judgement(
    statement: Statement, verdict: str, tried: _Tried | None = None, reason: str = ""
) -> Judgement:
    result = statement.result.span if statement.result else statement.span
    return Judgement(
        statement.form, statement.span, result, verdict, partial(_describe, statement, tried, verdict, reason)
    )


def _tries(statement: Statement, expressions: Sequence[Expression]) -> Iterator[_Tried]:
    for reading in readings_of(statement.figures):
        for expression in expressions:
            yield from ((expression, outcome) for outcome in outcomes(statement, expression, reading))


def _is_too_rough(outcome: Outcome) -> bool:
    """The difference of two rounded figures may be anything near zero, and so would confirm any small result."""
    computed, stated = outcome.computed, outcome.stated.value
    if not (computed.low < 0 < computed.high and computed.value and stated):
        return False
    return not 1 / _ROUGH_BEYOND < stated / computed.value < _ROUGH_BEYOND


def _distance(tried: _Tried) -> int:
    low, high = sorted((abs(tried[1].computed.value), abs(tried[1].stated.value)))
    return round(high / low).bit_length() if low else 1


def _reason_to_spare(statement: Statement, tried: list[_Tried]) -> str:
    found = [outcome for _, outcome in tried]
    fitting = (outcome.reservation for outcome in found if outcome.computed.overlaps(outcome.stated))
    if reason := statement.doubt or next(fitting, "") or found[0].doubt:
        return reason
    if any(figure.upper for figure in statement.operands):
        return "one of its operands may be a range"
    for expression, (computed, stated, *_) in _tries(statement, statement.fallbacks):
        if computed.overlaps(stated):
            return f"it may mean {written_out(expression)}"
    return excuse_for(statement, found)


def _verdict(statement: Statement) -> Judgement:
    tried = []
    for expression, outcome in _tries(statement, statement.readings):
        if outcome.computed.overlaps(outcome.stated) and not outcome.reservation:
            if _is_too_rough(outcome):
                return _judgement(statement, UNCHECKED, reason="its operands are too rough to tell")
            return _judgement(statement, HOLDS, (expression, outcome))
        tried.append((expression, outcome))
    reason = _reason_to_spare(statement, tried)
    as_written = [
        each for each in tried if each[1].stated.value == tried[0][1].stated.value and not each[1].reservation
    ]
    return _judgement(
        statement, UNCHECKED if reason else FAILS, min(as_written or tried, key=_distance), reason
    )


def judge(statement: Statement) -> Judgement:
    if not statement.readings:
        return _judgement(statement, UNCHECKED, reason=statement.doubt)
    if unknown := next((figure.foreign for figure in statement.figures if figure.foreign), ""):
        return _judgement(statement, UNCHECKED, reason=f"`{unknown}` is not a unit that kbcheck knows")
    try:
        return _verdict(statement)
    except CalcError as error:
        return _judgement(statement, UNCHECKED, reason=f"it cannot be worked out: {error.message}")
