"""Every reason for which a claim that does not compute is left unchecked rather than failed.

An excuse never confirms. One that allows for a factor names it, and applies only where that factor fits.
"""

import math
import re
from collections.abc import Callable, Iterable

from validator.calc.exact import CalcError, Fraction
from validator.calc.quantity import Quantity
from validator.calc.tree import Chain
from validator.calc.units import (
    BANDWIDTH,
    DATA,
    FREQUENCY,
    OPERATIONS,
    PERCENT,
    THROUGHPUT,
    TIME,
    TOKEN_RATE,
    TOKENS,
    exponents,
)
from validator.claims.figure import AT_LEAST, AT_MOST, EXACTLY, Figure, digits_of, figures_of
from validator.claims.lexicon import CLASSES, WIDTHS
from validator.claims.patterns import Pattern
from validator.claims.read.restatement import directions
from validator.claims.sentence import read_sentence
from validator.claims.statement import COMPARISON, EQUATION, Statement

_PREFIX = re.compile("^[kKMGTPmµun]")
_REJECTIONS = (
    Pattern("is wrong", "..4-SUBORDINATE|and|FIGURE|PAUSE|PREPOSITION IS|as ..2-NEGATION WRONG"),
    Pattern(
        "which is wrong",
        "..8-SUBORDINATE|FIGURE ;? PAUSE|but? which|which_is|that|that_is|this|it|its ..4-SUBORDINATE|FIGURE|and WRONG",
    ),
    Pattern("does not hold", "..2-FIGURE|PAUSE|PREPOSITION not_hold|not_add_up|not_multiply|not_follow"),
    Pattern(
        "a typo", "..6-SUBORDINATE|FIGURE|VERSUS PAUSE|[ ..3-FIGURE|PREPOSITION|NEGATION|VERSUS|the WRONG"
    ),
)
_REJECTED_NEXT = Pattern("rejected next", "that|this|which|that's|that_is ..4-NEGATION WRONG")
_ALLOWED_FOR = Pattern("allowed for", "..4-SUBORDINATE|which ALLOWS ..5-PAUSE|FIGURE OVERHEAD")
_PREFIXES = (1000, 1024, 10**6, 2**20, Fraction(1, 1000), Fraction(1, 1024))
_MOST_OVERHEAD = Fraction(3, 2)
_CLAUSE = 14


class Failure:
    """A statement with each value that it could mean, beside the stated one."""

    def __init__(self, statement: Statement, values: list[tuple[Quantity, Quantity]], missing: int) -> None:
        self.statement, self.sentence, self.values = statement, statement.sentence, values
        self.first, self.end = (self.sentence.index(offset) for offset in statement.span)
        self.operands = figures_of(statement.readings[0])
        self.stated = statement.stated if isinstance(statement.stated, Figure) else None
        self.units = [figure.unit for figure in self.operands if figure.unit and figure.unit is not PERCENT]
        self.is_equation = statement.kind == EQUATION and statement.form != "conversion"
        self.missing = missing

    def fits(self, factors: Iterable[int | Fraction]) -> bool:
        return any(
            computed.scaled(factor).overlaps(stated) for factor in factors for computed, stated in self.values
        )

    def has_operand(self, value: int | Fraction) -> bool:
        return any(figure.written.value == value for figure in self.operands)

    def clause_before(self) -> list[str]:
        words = self.sentence.words[max(self.first - _CLAUSE, 0) : self.first]
        return words[
            max((index + 1 for index, word in enumerate(words) if word in (";", "but")), default=0) :
        ]


def _is_rejected(failure: Failure) -> bool:
    sentence, before, end = failure.sentence, failure.clause_before(), failure.end
    if not CLASSES["DISOWNS"].isdisjoint(before) or sentence.word(failure.first - 1) in CLASSES["NEGATION"]:
        return True
    outside_brackets = re.sub(r"\([^()]*\)", "", " ".join(sentence.words[failure.first : end])).split()
    if not CLASSES["NEGATION"].isdisjoint(outside_brackets) or any(
        pattern.at(sentence, end) for pattern in _REJECTIONS
    ):
        return True
    if not CLASSES["WRONG"].isdisjoint(before[-6:]) and "," not in before[-6:]:
        return True
    if CLASSES["SAID"].isdisjoint(before):
        return False
    if (
        sentence.has("WRONG", end, end + 20)
        or "but" in sentence.words[end : end + 8]
        or sentence.words[-1] == "not"
    ):
        return True
    end = sentence.spans[-1][1]
    following = read_sentence(sentence.prose, end + 1, min(end + 60, len(sentence.prose)))
    return bool(_REJECTED_NEXT.at(following, 0))


def _allows_for_more(failure: Failure) -> bool:
    is_said = failure.statement.form != "conversion" and any(
        _ALLOWED_FOR.at(failure.sentence, index)
        for index in (failure.end, max(failure.first - 6, 0), 0 if failure.first < 12 else failure.end)
    )
    # Quantised weights carry scales, and engines hold some memory back, in silence.
    is_said |= (
        any(figure.unit and figure.unit.is_width and figure.value < 8 for figure in failure.operands)
        and failure.statement.kind != EQUATION
    )
    is_said |= (
        failure.statement.form == "remainder"
        and failure.values[0][1].dimension == DATA
        and failure.values[0][1].value < failure.values[0][0].value
    )
    return is_said and any(
        c.value and 1 / _MOST_OVERHEAD < s.value / c.value < _MOST_OVERHEAD for c, s in failure.values
    )


def _units_differ(failure: Failure) -> bool:
    """Bare numbers may stand for data, operations or a period of time, but for nothing else."""
    if not (failure.missing and failure.statement.kind == EQUATION):
        return False
    if failure.units and all(unit.dimension == TOKENS for unit in failure.units) and failure.missing == TIME:
        return True
    if not failure.units:
        return all(figure.labels for figure in failure.operands) and failure.missing not in (DATA, OPERATIONS)
    data, time, operations, _, energy, money = exponents(failure.missing)
    has_bare = any(not figure.unit and not (data and figure.labels) for figure in failure.operands)
    if failure.stated and not failure.stated.unit:
        return (
            bool(failure.stated.labels)
            and failure.stated.nouns.isdisjoint(n for f in failure.operands for n in f.nouns)
            and "/" in failure.sentence.words[failure.first : failure.end]
        )
    return (
        not has_bare
        or bool(energy or money)
        or min(data, operations) < 0
        or (bool(time) and bool(data or operations))
    )


def _bits_to_bytes(failure: Failure) -> bool:
    unit = failure.stated and failure.stated.unit
    if not unit or exponents(failure.missing)[0] != 1:
        return False
    is_quotient = "/" in failure.sentence.words[failure.first : failure.end]
    return not failure.has_operand(8) * is_quotient and (
        is_quotient and failure.fits([8]) if unit.in_bits else failure.fits([Fraction(1, 8)])
    )


def _unwritten_prefix(failure: Failure) -> bool:
    """`8 x 896 = 7.2 TB/s`, and `989 / 3350 = 295` for TFLOPS over GB/s."""
    bare = [figure for figure in failure.operands if not figure.unit]
    if not failure.is_equation or any(f.suffix > 1 or "e" in f.text.lower() for f in bare):
        return False
    tree = failure.statement.readings[0]
    if (
        (
            isinstance(tree, Chain)
            and tree.rest[-1][0] == "/"
            and not any(f.unit for f in figures_of(tree.rest[-1][1]))
        )
        and not failure.units
        and failure.fits([1000])
    ):
        return True
    has_prefix = failure.stated and failure.stated.unit and failure.stated.unit.scale >= 8 * 10**6
    is_shape = (len(bare) > 4 and failure.missing == DATA) or all(figure.value >= 10**4 for figure in bare)
    return bool(has_prefix) and not failure.units and not is_shape and failure.fits(_PREFIXES)


def _explains_another(failure: Failure) -> bool:
    """In `90B tokens in 3 TB (30 * 3000)` the bracket belongs to the further figure."""
    if failure.statement.form != "working in brackets" or failure.units:
        return False
    try:
        digits = digits_of(failure.statement.readings[0])
    except CalcError:
        return False
    return any(
        digits.scaled(Fraction(1000) ** power).overlaps(figure.as_result(None))
        for figure in filter(None, failure.sentence.at[max(failure.first - 5, 0) : failure.first])
        if figure.suffix > 1 or figure.unit
        for power in range(-2, 5)
    )


def _two_a_clock(failure: Failure) -> bool:
    is_clocked = any(unit.dimension == FREQUENCY and unit.symbol.endswith("Hz") for unit in failure.units)
    is_near = any(abs(c.value * n - s.value) <= abs(s.value) / 100 for c, s in failure.values for n in (2, 4))
    is_rate = failure.values[0][1].dimension in (BANDWIDTH, THROUGHPUT)
    return is_clocked and is_rate and (is_near or failure.fits([2, 4]))


def _other_direction(failure: Failure) -> bool:
    """The result is said to count both directions, or the sentence speaks of both ways of counting."""
    sentence = failure.sentence
    both = sentence.has("BOTH_WAYS", failure.first - _CLAUSE, failure.end + 6)
    ways = {
        directions(sentence).get(figure)
        for figure in (*failure.operands, failure.stated)
        if figure and figure.unit
    }
    if (
        (len(ways) == 1 and None not in ways and failure.units)
        or failure.statement.form == "direction"
        or (failure.is_equation and failure.has_operand(2))
    ):
        return False
    return both and failure.fits([2, Fraction(1, 2)])


def _said_twice(failure: Failure) -> bool:
    """Keys and values, or the two operations of a multiply-add."""
    is_said = failure.sentence.has("DOUBLES", failure.first - _CLAUSE, failure.first)
    return is_said and failure.fits([2])


def _element_width(failure: Failure) -> bool:
    words = failure.sentence.words[max(failure.first - _CLAUSE, 0) : failure.end + 6]
    widths = {Fraction(WIDTHS[word], 8) for word in words if word in WIDTHS}
    is_unwritten = exponents(failure.missing)[0] == 1 and failure.is_equation
    return is_unwritten and failure.fits(width for width in widths if not failure.has_operand(width))


def _factor_in_passing(failure: Failure) -> bool:
    """`4 nodes of 8 x 80 GB = 2,560 GB`."""
    nearby = failure.sentence.at[max(failure.first - 7, 0) : failure.first]
    counts = [f.written.value for f in nearby if f and f.labels and not f.unit and f.written.value]
    unused = [count for count in counts if not failure.has_operand(count)]
    return failure.statement.kind == EQUATION and failure.fits(
        factor for count in unused for factor in (count, 1 / count)
    )


def _whole_things(failure: Failure) -> bool:
    """`405 / 80 = 6 GPUs`, and a single digit that was cut rather than rounded."""
    stated = failure.stated
    if not stated or stated.written.step != 1 or stated.is_verbal:
        return False
    scale, is_count = stated.unit.scale if stated.unit else 1, stated.labels and not stated.unit
    ways = (math.floor, math.ceil) if is_count else (math.floor,) if stated.written.value > 2 else ()
    is_even = (failure.values[0][0].value / scale).denominator == 1
    return not is_even and any(
        way(computed.value / scale) == stated.value / scale for computed, _ in failure.values for way in ways
    )


def _rounded_in_words(failure: Failure) -> bool:
    """Words round more freely than arithmetic does: `30%` for a third."""
    stated = failure.stated
    if (
        not stated
        or failure.statement.kind != COMPARISON
        or failure.statement.form.startswith("conversion")
        or stated.hedge == EXACTLY
    ):
        return False
    reach = (
        Fraction(1, 20)
        if stated.unit is PERCENT and stated.written.value % 10 == 0 and stated.value >= Fraction(1, 5)
        else 0
    )
    is_count = (
        not stated.unit and not stated.is_factor and not stated.written.is_decimal and stated.suffix == 1
    )
    return not is_count and any(
        abs(c.value - s.value) <= max(abs(s.value) / 20, reach) for c, s in failure.values
    )


def _rounded_on_the_way(failure: Failure) -> bool:
    """A quotient that does not come out even may have been worked from rounded steps."""
    stated = failure.stated
    if (
        not stated
        or stated.hedge == EXACTLY
        or failure.statement.hedge == EXACTLY
        or "/" not in failure.sentence.words[failure.first : failure.end]
    ):
        return False
    step = stated.written.step * (stated.unit.scale if stated.unit else 1)
    return any(
        (c.value / step).denominator > 1 and abs(c.value - s.value) <= abs(s.value) / 200
        for c, s in failure.values
    )


def _loose_bound(failure: Failure) -> bool:
    hedge = failure.stated.hedge if failure.stated else ""
    return hedge in (AT_LEAST, AT_MOST) and any(
        (c.value > s.value) == (hedge == AT_LEAST) for c, s in failure.values
    )


def _below_the_roofline(failure: Failure) -> bool:
    computed, stated = failure.values[0]
    is_roofline = stated.dimension == TOKEN_RATE and any(
        unit.dimension == BANDWIDTH for unit in failure.units
    )
    is_called_limit = failure.sentence.has("CEILING", failure.first - 4, failure.end + 4)
    return (
        is_roofline
        and failure.statement.kind != EQUATION
        and not is_called_limit
        and computed.value / 3 < stated.value < computed.value
    )


EXCUSES: tuple[tuple[str, Callable[[Failure], bool]], ...] = (
    ("the text quotes it in order to reject it", _is_rejected),
    ("the words allow for an overhead", _allows_for_more),
    ("its two sides are not in the same kind of unit", _units_differ),
    ("it fits if bits and bytes were converted, which is not written", _bits_to_bytes),
    ("it fits if its bare numbers have prefixes that are not written", _unwritten_prefix),
    ("its bracket may work out another figure", _explains_another),
    ("it fits with several transfers or operations a clock, which is not written", _two_a_clock),
    ("it fits if one figure counts both directions", _other_direction),
    ("it fits with a factor of two that the words suggest", _said_twice),
    ("it fits with the width of the data type, which is not written", _element_width),
    ("it fits with a count that is mentioned in passing", _factor_in_passing),
    ("it fits once rounded to a whole number", _whole_things),
    ("it is near enough to be loose rounding", _rounded_in_words),
    ("it is near enough to come from rounded steps", _rounded_on_the_way),
    ("the bound is true, though far from tight", _loose_bound),
    ("it may be a measurement, below what the bandwidth allows", _below_the_roofline),
)


def excuse_for(failure: Failure) -> str:
    return next((reason for reason, applies in EXCUSES if applies(failure)), "")


def is_unreadable(statement: Statement) -> str:
    """Why a statement cannot be computed at all, or ""."""
    if not statement.readings:
        return statement.doubt or "the figures that it compares are not given with it"
    figures = [*figures_of(statement.readings[0]), *figures_of(statement.stated)]
    if unknown := next((figure.foreign for figure in figures if figure.foreign), ""):
        return f"`{unknown}` is not a unit that kbcheck knows"
    # `8 x 5 MIOPS = 40 GIOPS`
    nouns = {
        statement.sentence.prose[f.end : f.tail].split()[0]
        for f in figures
        if not f.unit and f.labels and f.tail > f.end and statement.sentence.prose[f.end : f.tail].strip()
    }
    stems = [_PREFIX.sub("", noun) for noun in nouns if len(noun) > 3 and noun[1].isupper()]
    return (
        "its units differ by a prefix, and kbcheck does not know them" if len(set(stems)) < len(stems) else ""
    )
