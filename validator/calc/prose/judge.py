"""Gives a statement its verdict. It fails only if every honest reading fails."""

import math
from typing import NamedTuple

from validator.calc.exact import ONE, ZERO, CalcError, Fraction, format_number
from validator.calc.prose.figures import ABOUT, AT_LEAST, AT_MOST, Figure
from validator.calc.prose.sentence import Sentence
from validator.calc.prose.statement import UNWRITTEN, Reading, Statement, leaves
from validator.calc.prose.terms import (
    AS_WRITTEN,
    BINARY_COUNTS,
    BINARY_UNITS,
    DIGITS_ONLY,
    MEASURED,
    figure_quantity,
    work_out,
    write_out,
)
from validator.calc.quantity import Quantity
from validator.calc.rounding import TRAILING_ZERO_SLACK
from validator.calc.units import PLAIN
from validator.calc.verdict import familiar_slip
from validator.model import FAILS, HOLDS, UNCHECKED

_BOUND_REACH = Fraction(3, 2)
_EXCUSE_REACH, _LOOSE_REACH = 1.6, 1.01


class Judgement(NamedTuple):
    verdict: str
    statement: Statement
    reading: Reading | None = None
    computed: Quantity | None = None
    remark: str = ""


def stated_quantity(figure: Figure, slack: Fraction | None = None, mode: int = AS_WRITTEN) -> Quantity:
    """The interval in which a stated result says that the true one lies."""
    written = figure.written
    margin = written.result_margin
    if figure.hedge == ABOUT:
        margin = max(margin, written.hedged_margin)
    if slack is not None:
        margin = written.value * slack
    quantity = figure_quantity(figure, margin, mode)
    if figure.hedge == AT_LEAST:
        quantity.high = max(quantity.high, quantity.value * _BOUND_REACH)
    elif figure.hedge == AT_MOST:
        quantity.low = min(quantity.low, quantity.value / _BOUND_REACH)
    return quantity


def _compute(reading: Reading, statement: Statement, mode: int) -> Quantity:
    stated = statement.stated
    mode |= MEASURED if statement.measured else 0
    if reading.digits_only:
        scale = reading.factor * (stated.unit.scale if stated.unit else ONE)
        computed = work_out(reading.term, mode | DIGITS_ONLY).scaled(scale, stated.dimension)
    else:
        computed = work_out(reading.term, mode)
        if reading.factor is not ONE:
            computed = computed.scaled(reading.factor)
    if not computed.is_comparable(stated.dimension):
        raise CalcError("the units do not agree")
    return -computed if computed.value < ZERO else computed


def _is_cut_off(computed: Quantity, stated: Quantity, figure: Figure) -> bool:
    """Whether the figure drops digits rather than rounding them: 153.6 printed as 153."""
    step = figure.written.step * (figure.unit.scale if figure.unit else ONE)
    return 0 < computed.value - stated.value < min(step, stated.value * TRAILING_ZERO_SLACK)


def _prefix(figure: Figure) -> str:
    return figure.unit.symbol[:2] if figure.unit and figure.unit.binary != figure.unit.scale else ""


def _fits_in_binary(reading: Reading, statement: Statement) -> Quantity | None:
    """The result if it fits once GB is taken for GiB, or k for 1,024."""
    result, operands = statement.stated, leaves(reading.term)
    figures = [result, *operands]
    usable = BINARY_UNITS * any(map(_prefix, figures)) | BINARY_COUNTS * any(
        1 < f.suffix < 10**9 for f in figures
    )
    # Nobody writes one prefix in two senses within one calculation.
    shared = BINARY_UNITS * any(_prefix(f) == _prefix(result) != "" for f in operands)
    shared |= BINARY_COUNTS * any(f.suffix == result.suffix > 1 for f in operands)
    modes = [mode for mode in range(4) if not mode & ~usable] if usable else []
    for mode in modes:
        computed = _compute(reading, statement, mode)
        for stated_mode in (other for other in modes if not (other ^ mode) & shared):
            stated = stated_quantity(result, statement.slack, stated_mode)
            if stated.value and computed.overlaps(stated):
                return computed.scaled(result.value / stated.value)
    return None


def _distance(computed: Quantity, stated: Quantity) -> float:
    """How many times the larger is the smaller."""
    if not computed.value or not stated.value:
        return math.inf
    ratio = max(computed.value / stated.value, stated.value / computed.value)
    return float(min(ratio, Fraction(10**30)))


def judge(statement: Statement) -> Judgement:
    stated = stated_quantity(statement.stated, statement.slack)
    tried: list[tuple[Reading, Quantity]] = []
    for reading in statement.readings:
        try:
            computed = _compute(reading, statement, AS_WRITTEN)
        except CalcError:
            continue
        if reading.confirms and (
            computed.overlaps(stated) or _is_cut_off(computed, stated, statement.stated)
        ):
            return Judgement(HOLDS, statement, reading, computed)
        tried.append((reading, computed))
    for reading, computed in sorted(tried, key=lambda entry: not entry[0].confirms):
        if computed.overlaps(stated) or (reading.is_loose and _distance(computed, stated) < _LOOSE_REACH):
            return Judgement(
                UNCHECKED, statement, remark=f"it holds only {reading.note or 'by another reading'}"
            )
        if (binary := _fits_in_binary(reading, statement)) is not None:
            verdict = HOLDS if reading.confirms else UNCHECKED
            return Judgement(verdict, statement, reading, binary, "with a prefix read as a power of 1,024")
    return _judge_mismatch(statement, stated, tried)


def _judge_mismatch(
    statement: Statement, stated: Quantity, tried: list[tuple[Reading, Quantity]]
) -> Judgement:
    near = [
        (reading, computed)
        for reading, computed in tried
        if reading.confirms
        or (reading.note.startswith(UNWRITTEN) and _distance(computed, stated) < _EXCUSE_REACH)
    ]
    if statement.doubt or not near:
        return Judgement(
            UNCHECKED, statement, remark=statement.doubt or "its operands are not in the sentence"
        )
    reading, computed = min(near, key=lambda entry: _distance(entry[1], stated))
    if near[0][0].confirms and not near[0][0].digits_only and _distance(near[0][1], stated) < 2:
        reading, computed = near[0]
    hedge = statement.stated.hedge
    if (hedge == AT_LEAST and computed.value > stated.value) or (
        hedge == AT_MOST and computed.value < stated.value
    ):
        return Judgement(
            UNCHECKED, statement, reading, computed, "the bound is true, but far from the result"
        )
    hint = "" if statement.slack or hedge in (AT_LEAST, AT_MOST) else familiar_slip(computed, stated)
    unit_slip = bool(hint) and not reading.digits_only and bool(stated.dimension)
    if statement.reach and _distance(computed, stated) > statement.reach and not unit_slip:
        return Judgement(UNCHECKED, statement, remark="the figures are too far apart to be one calculation")
    return Judgement(FAILS, statement, reading, computed, hint)


def working(judgement: Judgement, sentence: Sentence) -> str:
    """The calculation as a person would write it, with the right value."""
    reading, computed, stated = judgement.reading, judgement.computed, judgement.statement.stated
    if reading is None or computed is None:
        return judgement.remark
    unit = stated.unit or PLAIN
    digits = len(str((stated.written.value / stated.written.step).numerator))
    result = computed.format(unit, max(digits + 1, 3)) if digits < 12 else computed.format(unit, digits)
    if stated.suffix > 1 and not stated.unit:
        result = format_number(computed.value / stated.suffix) + " " + _SUFFIX_NAMES[stated.suffix]
    text = f"{write_out(reading.term, sentence)} is {result}"
    if judgement.statement.form == "identity":
        text = f"with the left side expanded, this term is {format_number(computed.value / unit.scale)}"
    if judgement.verdict == FAILS:
        written = sentence.source(stated.lead, stated.end)
        note = f" ({reading.note})" if reading.note else ""
        return f"{text}{note}, not {written.removesuffix('x') if stated.is_factor else written}"
    remark = judgement.remark or reading.note
    return f"{text} ({remark})" if remark else text


_SUFFIX_NAMES = {10**3: "thousand", 10**6: "million", 10**9: "billion", 10**12: "trillion"}
