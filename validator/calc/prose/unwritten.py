"""The readings of written arithmetic, allowing for what its writer converts or leaves unwritten."""

import math
from collections.abc import Iterator
from itertools import combinations

from validator.calc.exact import ONE, CalcError, Fraction
from validator.calc.prose.figures import Figure
from validator.calc.prose.sentence import Sentence
from validator.calc.prose.statement import UNWRITTEN, Operation, Reading, Term, leaves
from validator.calc.prose.terms import DIGITS_ONLY, work_out
from validator.calc.prose.words import word_set
from validator.calc.quantity import Quantity
from validator.calc.units import (
    BANDWIDTH,
    DATA,
    FREQUENCY,
    MONEY,
    PERCENT,
    THROUGHPUT,
    TIME,
    UNITS,
    exponents,
    without_tokens,
)

_CONVERSIONS = {8, 24, 60, 100, 3600, *(base**power for base in (1000, 1024) for power in range(1, 6))}
_CHANGE_WORDS = word_set("more less higher lower faster slower increase decrease gain drop saving reduction")
_CHANNEL_WORDS = word_set("channel channels dimm dimms")
_LINE_CODINGS = (Fraction(128, 130), Fraction(8, 10), Fraction(242, 256))
_TIME_FACTORS = (60, 3600, 24, 720, 730, 8760)


def _log(number: Fraction) -> float:
    return math.log(abs(number.numerator)) - math.log(number.denominator)


def _thousands(ratio: Fraction) -> float:
    return _log(ratio) / math.log(1000)


def _is_prefix_step(ratio: Fraction) -> bool:
    return abs(_thousands(ratio) - round(_thousands(ratio))) < 0.015


def _constants(term: Term, power: int = 1) -> Iterator[Fraction]:
    """The factors of a product that look like unit conversions, each as it acts on the result."""
    if isinstance(term, Operation) and term.operator in "x/":
        yield from _constants(term.left, power)
        yield from _constants(term.right, -power if term.operator == "/" else power)
    elif isinstance(term, Figure):
        if (
            term.unit is None
            and term.written.value.denominator == 1
            and term.written.value.numerator in _CONVERSIONS
        ):
            yield term.written.value if power > 0 else 1 / term.written.value
    elif all(figure.unit is None for figure in leaves(term)):
        value = work_out(term).value
        if value.denominator == 1 and value.numerator in _CONVERSIONS:
            yield value**power


def _written_conversions(term: Term, stated: Figure, with_units: Quantity) -> Iterator[Reading]:
    """Readings in which `/ 8` or `/ 1e9` does the conversion that the units would do again."""
    if not (constants := list(_constants(term))[-5:]):
        return
    digits = work_out(term, DIGITS_ONLY).value * (stated.unit.scale if stated.unit else ONE)
    if not digits or not with_units.value:
        return
    implied = abs(with_units.value / digits)
    for size in range(1, len(constants) + 1):
        for chosen in combinations(constants, size):
            written = math.prod(chosen, start=ONE)
            rest = implied / written
            if written == 1 or not _is_prefix_step(rest):
                continue
            if abs(_thousands(rest)) < 0.5:
                yield Reading(term, digits_only=True)
            if abs(_thousands(rest)) < abs(_thousands(implied)) or not _is_prefix_step(implied):
                yield Reading(term, 1 / written)


def _hidden_factors(stated: Figure, figures: list[Figure], sentence: Sentence) -> Iterator[Fraction]:
    data, time = exponents(stated.dimension)[:2]
    dimensions = [figure.dimension for figure in figures]
    if data or any(exponents(dimension)[0] for dimension in dimensions):
        yield Fraction(1, 8)
        in_bytes = stated.unit is not None and data > 0 and not stated.unit.in_bits
        if not in_bytes or FREQUENCY in dimensions or not _CHANNEL_WORDS.isdisjoint(sentence.vocabulary):
            yield Fraction(8)
    if any(figure.unit and figure.unit.symbol.endswith("T/s") for figure in figures):
        yield from (coding / 8 for coding in _LINE_CODINGS)  # a transfer already counts both clock edges
    elif FREQUENCY in dimensions:
        yield from (Fraction(2) ** n for n in ((1, 2, 4) if stated.dimension == THROUGHPUT else (-2, 1, 4)))
    if (
        exponents(stated.dimension)[5]
        or stated.dimension == TIME
        or (time and any(dimensions))
        or stated.unit in (UNITS["kWh"], UNITS["Wh"])
    ):
        yield from (
            Fraction(factor) ** power
            for factor in _TIME_FACTORS[: 6 if exponents(stated.dimension)[5] else 2]
            for power in (1, -1)
        )


def _by_digits(term: Term, stated: Figure, figures: list[Figure], sentence: Sentence) -> Iterator[Reading]:
    yield Reading(term, digits_only=True)
    value, target = work_out(term, DIGITS_ONLY).value, stated.written.value
    if not value or not target:
        return
    has_units = any(figure.unit or figure.suffix > 1 for figure in figures)
    for factor in (ONE, *_hidden_factors(stated, figures, sentence)):
        steps = round(_thousands(target / (value * factor)))
        if abs(steps) > 5 or (factor is ONE and not steps and not stated.unit):
            continue
        if steps and max(factor, 1 / factor) in _TIME_FACTORS[2 if exponents(stated.dimension)[3] else 0 :]:
            continue
        is_natural = factor is ONE and (
            has_units or (steps <= 0 and (stated.unit is not None or stated.suffix > 1))
        )
        scales = {Fraction(1000) ** steps}
        if stated.unit and exponents(stated.dimension)[0]:
            prefix = max(round(_thousands(stated.unit.binary / 8)), 0) if stated.dimension == DATA else 0
            scales |= {Fraction(1024) ** steps}
            if "i" in stated.unit.symbol[:2]:
                scales |= {Fraction(1000) ** (steps + prefix) / 1024**prefix}
        for scale in sorted(scales):
            note = "" if is_natural else f"{UNWRITTEN} {_describe(factor * scale)}"
            yield Reading(term, factor * scale, True, is_natural, note)


def _describe(factor: Fraction) -> str:
    return f"{float(factor):,.6g}" if factor >= 1 else f"1/{float(1 / factor):,.10g}"


def _with_bytes_for_billions(term: Term) -> Term:
    """`2B` is two billion, or two bytes."""
    if isinstance(term, Operation):
        return Operation(
            _with_bytes_for_billions(term.left), term.operator, _with_bytes_for_billions(term.right)
        )
    if (
        isinstance(term, Figure)
        and term.suffix == 10**9
        and term.unit is None
        and term.written.value <= 8 * 10**9
    ):
        return Figure(term.written.times(Fraction(1, 10**9)), term.first, term.end, UNITS["B"])
    return term


def _adds_unlike(left: Term, right: Term) -> bool:
    sides = leaves(left), leaves(right)
    percents = [all(figure.unit is PERCENT for figure in side) for side in sides]
    if percents[0] != percents[1] and not _is_one(left):
        return True
    # A count such as 32k is a kind of its own.
    kinds = [{without_tokens(f.dimension) for f in side if f.unit or f.suffix > 1} for side in sides]
    return all(kinds) and not kinds[0] & kinds[1]


def _dimension(term: Term) -> int:
    if not isinstance(term, Operation):
        return term.dimension if isinstance(term, Figure) else 0
    left, right = _dimension(term.left), _dimension(term.right)
    if term.operator == "x":
        return BANDWIDTH if left + right == DATA + BANDWIDTH else left + right
    return left - right if term.operator == "/" else left or right


def mixes_units(term: Term, stated: Figure) -> bool:
    """Whether the units show that this is no calculation, as in `2 x 24 GB = 30 tok/s`."""
    if isinstance(term, Operation) and term.operator in "+-" and _adds_unlike(term.left, term.right):
        return True
    computed = _dimension(term) if stated.dimension else 0
    if stated.dimension == MONEY and any(figure.dimension == MONEY for figure in leaves(term)):
        return False  # a price leaves unwritten what it is per
    return bool(computed) and sum(map(abs, exponents(without_tokens(stated.dimension - computed)))) > 1


def _is_one(term: Term) -> bool:
    return isinstance(term, Figure) and term.written.value == 1


def _changes_period(first: Figure, stated: Figure) -> bool:
    """`$450 a day x 30 = $13,500 a month`."""
    if not (first.unit and stated.unit):
        return False
    (head, _, period), (stated_head, _, stated_period) = (
        f.symbol.partition("/") for f in (first.unit, stated.unit)
    )
    return head == stated_head and period != stated_period and bool(period and stated_period)


def with_transfers(reading: Reading, count: int, *, confirms: bool = False) -> Reading:
    """Memory moves data several times a clock, and its clock is often quoted loosely."""
    note = f"with {count} transfers a clock"
    return reading._replace(factor=reading.factor * count, confirms=confirms, note=note, is_loose=True)


def equation_readings(term: Term, stated: Figure, sentence: Sentence) -> Iterator[Reading]:
    """Lazy, since the first reading nearly always holds."""
    try:
        yield from _readings(term, stated, sentence)
    except CalcError:
        return


def _readings(term: Term, stated: Figure, sentence: Sentence) -> Iterator[Reading]:
    figures = leaves(term)
    if stated.is_percent:
        yield Reading(term)
        if any(figure.written.value == 100 for figure in figures):
            yield Reading(term, digits_only=True)
        yield Reading(term, Fraction(100), digits_only=True)
        if stated.sign or sentence.has(_CHANGE_WORDS, stated.end, stated.end + 2):
            yield Reading(Operation(term, "-", 1))
        return
    if not any(figure.dimension for figure in figures):
        yield from _by_digits(term, stated, figures, sentence)
        return
    yield Reading(term)
    try:
        with_units = work_out(term)
    except CalcError:
        with_units = None
    has_bare_operand = any(figure.unit is None for figure in figures)
    if with_units is None or not with_units.is_comparable(stated.dimension) or not stated.dimension:
        if with_units is None or with_units.dimension or has_bare_operand or stated.dimension:
            yield from _by_digits(term, stated, figures, sentence)
        return
    yield from _written_conversions(term, stated, with_units)
    is_short_price = with_units.dimension == MONEY != stated.dimension  # $0.60 for $0.60 per million tokens
    if is_short_price or (has_bare_operand and _changes_period(figures[0], stated)):
        yield Reading(term, digits_only=True)
    if any(figure.suffix == 10**9 for figure in figures):
        yield Reading(
            _with_bytes_for_billions(term), digits_only=stated.dimension == DATA and stated.unit is UNITS["B"]
        )
    if has_bare_operand and any(f.dimension == DATA and f.unit and f.unit.scale <= 8 for f in figures):
        for factor in (10**6, 10**9):
            yield Reading(term, Fraction(factor), False, False, "if a count is in millions or billions")
    if any(figure.is_clock for figure in figures):
        counts_edges = any(figure.unit is None and figure.value == 2 for figure in figures)
        for reading in list(_written_conversions(term, stated, with_units)) or [Reading(term)]:
            for factor in (4, 8) if counts_edges else (2, 4, 8, 16):
                yield with_transfers(reading, factor, confirms=factor == 2 and "ddr" in sentence.vocabulary)
