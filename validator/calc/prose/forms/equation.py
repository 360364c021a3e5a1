"""Written arithmetic: `7 x 128 = 896 GB/s`, chains of `=`, and running chains (`, x12 = 2,400`)."""

import re
from collections.abc import Iterator

from validator.calc.exact import ONE, CalcError
from validator.calc.prose.arithmetic import (
    OPERATOR_WORDS,
    SPOKEN_OPERATORS,
    Side,
    combine,
    ending_at,
    starting_at,
)
from validator.calc.prose.directions import other_direction_between
from validator.calc.prose.figures import Figure
from validator.calc.prose.judge import judge
from validator.calc.prose.ratios import COMPARATIVES
from validator.calc.prose.sentence import A_PROPORTION, Sentence
from validator.calc.prose.statement import (
    EQUATION,
    NO_CLAIM,
    Operation,
    Reading,
    Statement,
    Term,
    is_sum,
    leaves,
)
from validator.calc.prose.terms import work_out
from validator.calc.prose.unwritten import equation_readings, mixes_units
from validator.calc.prose.words import CLAUSE_ENDS, SETTINGS, word_set
from validator.calc.rounding import Written
from validator.calc.units import base_unit, exponents
from validator.model import HOLDS

SIGNS = word_set("= ≈ ==")
_VERBAL = word_set("is are gives give giving yields yielding makes making comes works -> totals for get")
_COMMANDS = word_set("multiply divide")
_TOTALS = word_set("total all altogether")
_PARTICLES = word_set("to out us you")
_RELATIONS = SIGNS | _VERBAL
TRIGGERS = (_RELATIONS, SIGNS | OPERATOR_WORDS | {A_PROPORTION})
_ENDS = CLAUSE_ENDS | SIGNS | word_set("-> < > <= >= != & { }")
WORDED_REACH = 4.0


def read(sentence: Sentence) -> Iterator[Statement]:
    earlier: list[Term] = []  # the sides of the chain that the last result closed
    result: Figure | None = None
    resume = sentence.figures[0].first + 1 if sentence.figures else len(sentence.words)
    for index in sentence.positions(_RELATIONS):
        verbal = sentence.words[index] not in SIGNS
        if index < resume:
            continue
        if sentence.words[index] == "get" and not sentence.has(_COMMANDS, 0, index):
            continue
        after = _result_start(sentence, index) if verbal else index + 1
        if verbal and not any(figure.lead == after for figure in sentence.figures):
            continue
        lefts = _left_sides(sentence, index, continues=result is not None)
        if not lefts or (verbal and isinstance(lefts[0].term, Figure) and not lefts[0].opens_with):
            continue
        right = starting_at(sentence, after, sentence.clause_end(index, _ENDS))
        if right is None or (verbal and not isinstance(right.term, Figure)):
            continue
        if lefts[0].opens_with:
            if result is None or lefts[0].first - result.end > 9:
                continue
            lefts, earlier = [_continued(lefts[0], result)], []
        chained = lefts[0].term is result or (bool(earlier) and lefts[0].first == _start(earlier[-1]))
        earlier = earlier if chained else []
        if statement := _link(sentence, lefts, right, earlier, verbal):
            if isinstance(lefts[0].term, Operation):
                sentence.operands.update(f.first for f in leaves(lefts[0].term) if f is not result)
            yield statement
            earlier = [*earlier, lefts[0].term, right.term][-6:]
            result = right.term if isinstance(right.term, Figure) else None
            resume = right.end


def _result_start(sentence: Sentence, verb: int) -> int:
    """Past the words in `works out to 8` or `gives a head size of 8`."""
    after = verb + 1
    while sentence.word(after) in _PARTICLES:
        after += 1
    named = sentence.words[after : after + 5]
    if sentence.words[verb] != "for" and named[:1] in (["a"], ["an"]) and "of" in named:
        end = after + named.index("of")
        return after if sentence.figures_in(after, end) else end + 1
    return after


def _left_sides(sentence: Sentence, sign: int, *, continues: bool) -> list[Side]:
    before = sentence.word(sign - 1)
    end = sign - (before == "which")
    while sentence.words[sign] == "get" and sentence.word(end - 1) in ("and", "to", "you", "we"):
        end -= 1
    end -= sentence.word(end - 1) == "," and (before == "which" or sentence.words[sign].endswith("ing"))
    start = sentence.clause_start(end, _ENDS) if end > 0 else 0
    while (
        not continues
        and start > 1
        and sentence.word(start - 1) == ","
        and sentence.word(start) in SPOKEN_OPERATORS
    ):
        start = sentence.clause_start(start - 1, _ENDS)
    return ending_at(sentence, start, end)


def _start(term: Term) -> int:
    return leaves(term)[0].first


def _continued(side: Side, result: Figure) -> Side:
    return side._replace(term=combine(result, side.opens_with), first=result.first, worded=True)


def _link(
    sentence: Sentence, lefts: list[Side], right: Side, earlier: list[Term], verbal: bool
) -> Statement | None:
    left = lefts[0]
    doubt = left.doubt or right.doubt
    if isinstance(right.term, Figure):
        stated, terms = right.term, [side.term for side in lefts]
        if isinstance(left.term, Figure):
            if not _converts(left.term, stated, bool(earlier)):
                return None
            doubt = doubt or ("it may leave a factor unwritten" if left.term.noun else "")
    elif isinstance(left.term, Figure) and not earlier:
        stated, terms, verbal = left.term, [right.term], True
        if (
            stated.maybe_name
            or sentence.word(sentence.clause_end(right.first, _ENDS)) in SIGNS
            or _is_list(right.term)
        ):
            return None
    else:
        return _between_expressions(sentence, left, right, doubt)
    figures = leaves(terms[0])
    if stated.in_range or any(figure.in_range for figure in figures) or mixes_units(terms[0], stated):
        return None
    if _is_setup(sentence, left, figures, stated) or (verbal and _only_sounds_equal(sentence, left, stated)):
        doubt = NO_CLAIM
    readings = _readings(sentence, left, [*terms, *earlier[:-1]], stated)
    reach = _reach(left, terms[0], figures, stated, verbal=verbal)
    form = "conversion" if isinstance(terms[0], Figure) else "equation"
    return Statement(EQUATION, form, stated, readings, left.first, right.end, doubt, reach)


def _only_sounds_equal(sentence: Sentence, left: Side, stated: Figure) -> bool:
    """Whether a word such as `is` or `for` stands between figures that it does not equate."""
    if re.search(r"[0-9]x[0-9]", sentence.source(left.first, left.end)):
        return True  # a 4x4 tile is 32 bytes
    if sentence.word(stated.lead - 1) == "for" and not stated.unit:
        return not sentence.has(_TOTALS, stated.end, stated.end + 3)  # 23 plus 32 for 40 blocks
    return (
        stated.is_factor and sentence.word(stated.end) in COMPARATIVES and _is_list(left.term)
    )  # 128/64 is 5x faster


def _is_setup(sentence: Sentence, left: Side, figures: list[Figure], stated: Figure) -> bool:
    """Whether the left side only describes a run: a list of lengths, or its settings."""
    if not stated.unit:
        return is_sum(left.term) and left.worded and stated.is_factor  # 4 warps + block 64 = 9x slower
    if (
        left.worded
        and _is_list(left.term)
        and (len(figures) > 2 or not any(figure.unit for figure in figures))
    ):
        return True  # 512 in / 128 out = 45 tok/s
    is_timed = exponents(stated.dimension)[1] and not SETTINGS.isdisjoint(sentence.vocabulary)
    return bool(is_timed) and any(f.is_count and sentence.word(f.lead - 1) in SETTINGS for f in figures)


def _readings(sentence: Sentence, left: Side, terms: list[Term], stated: Figure) -> Iterator[Reading]:
    for term in terms:
        yield from equation_readings(term, stated, sentence)
    yield from _with_neighbours(sentence, left, stated)


def _is_list(term: Term) -> bool:
    return (
        isinstance(term, Operation)
        and term.operator == "/"
        and (isinstance(term.left, Figure) or _is_list(term.left))
    )


def _converts(left: Figure, right: Figure, chained: bool) -> bool:
    if left.unit is None or right.unit is None:
        return chained and (right.unit is not None or right.suffix > 1)
    if left.unit.symbol == right.unit.symbol or (left.per != right.per and left.per and right.per):
        return False
    return left.dimension == right.dimension or (chained and work_out(left).is_comparable(right.dimension))


def _reach(left: Side, term: Term, figures: list[Figure], stated: Figure, *, verbal: bool) -> float | None:
    """Bare arithmetic fails at any distance; the more words it has, the likelier a misreading."""
    if verbal or any(figure.maybe_name for figure in figures[1:]):
        return 2.5
    if isinstance(term, Figure) or figures[0].maybe_name:
        return WORDED_REACH
    has_units = any(figure.unit for figure in figures)
    if not left.worded and (has_units or not (stated.unit or stated.noun)):
        return None
    return 12.0 if len(figures) > 2 or (has_units and not _is_list(term)) else WORDED_REACH


def _with_neighbours(sentence: Sentence, left: Side, stated: Figure) -> Iterator[Reading]:
    """A figure just before the arithmetic, or just after it, may be part of it."""
    start, end = sentence.clause_start(left.first, _ENDS), sentence.clause_end(stated.first, _ENDS)
    aside = sentence.enclosing(stated.first)
    after = [f for f in sentence.figures_in(stated.end, end) if sentence.enclosing(f.first) == aside]
    written = [figure.written.value for figure in leaves(left.term) if figure.written.is_decimal]
    for other in (*sentence.figures_in(start, left.first)[-2:], *after[:2]):
        if other.written.value in written:
            continue  # it only names an operand
        for operator in "x+/" if other.first < left.first else "x":
            term = Operation(left.term, operator, other)
            note = f"if {sentence.source(other.first, other.end)} is part of it"
            for reading in equation_readings(term, stated, sentence):
                if reading.confirms:
                    yield reading._replace(confirms=False, note=note)
    if isinstance(left.term, Figure):
        yield from other_direction_between(sentence, left.term, stated)


def _between_expressions(sentence: Sentence, left: Side, right: Side, doubt: str) -> Statement | None:
    """`61 x (512 + 64) = 61 x 576`. But in `2 x 4 = 8 x 2 = 16`, the 8 alone is the result."""
    opening = leaves(right.term)[0]
    readings = list(equation_readings(left.term, opening, sentence))
    running = Statement(EQUATION, "equation", opening, readings, left.first, opening.end)
    if judge(running).verdict == HOLDS:
        return running
    try:
        value = work_out(right.term)
    except CalcError:
        return None
    if isinstance(left.term, Figure) or (_is_list(left.term) and _is_list(right.term)):
        doubt = doubt or "it may be a list, or the next step of a calculation"
    unit = base_unit(value.dimension) if value.dimension else None
    size = abs(value.value) / (unit.scale if unit else ONE)
    step = size * (value.high - value.low) / abs(value.value) if size else ONE
    stated = Figure(Written(size, step or size / 10**9, True), right.first, right.end, unit)
    readings = list(equation_readings(left.term, stated, sentence))
    return Statement(EQUATION, "equation", stated, readings, left.first, right.end, doubt, WORDED_REACH)
