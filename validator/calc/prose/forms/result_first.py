"""A result, then its arithmetic: `300 GB/s (6 x 400 Gbps ports)`, `680 B: 640 of data plus 40`."""

from collections.abc import Iterator

from validator.calc.exact import CalcError
from validator.calc.prose.arithmetic import OPERATOR_WORDS, Side, is_call, starting_at, whole
from validator.calc.prose.figures import Figure
from validator.calc.prose.judge import judge
from validator.calc.prose.sentence import THREE_FIGURES, Sentence
from validator.calc.prose.statement import EQUATION, NO_CLAIM, Operation, Statement, leaves
from validator.calc.prose.terms import DIGITS_ONLY, work_out
from validator.calc.prose.unwritten import equation_readings, mixes_units
from validator.calc.prose.words import CLAUSE_ENDS, COMPARERS, OBSERVED, word_set
from validator.calc.units import DATA, MONEY, TIME, without_tokens
from validator.model import FAILS, HOLDS, UNCHECKED

_OPENERS = word_set("( : , - — is as from")
TRIGGERS = (frozenset({THREE_FIGURES}), _OPENERS)

_LEAD_INS = word_set("= ≈ i.e . , that is from namely being")
# After these, arithmetic explains the result as surely as it does in brackets.
_EXPLAINS = word_set("i.e namely being that from")
_ENDS = CLAUSE_ENDS | word_set("= ≈")
# Between the only two figures in brackets, these stand for an operator.
_SPOKEN = {**dict.fromkeys(("at", "@", "on", "of", "for"), "x"), **dict.fromkeys(("over", "across"), "/")}
_NOT_DIVISION = OPERATOR_WORDS - {"/", "÷", "divided"}
# After one of these, a figure is a condition or an operand.
_NO_RESULT_AFTER = word_set("on under within < / + x")
_OTHER_THING = COMPARERS | word_set("below above + x")
_MAX_GAP = 9
_MAX_TOKENS = 80  # a longer aside is no calculation, and nested ones would be read again and again
_RANK = {HOLDS: 0, FAILS: 1, UNCHECKED: 2}


def read(sentence: Sentence) -> Iterator[Statement]:
    figures = [f for f in sentence.figures if f.first not in sentence.operands and not f.in_range]
    if len(figures) < 3:
        return
    has_operator = (
        not OPERATOR_WORDS.isdisjoint(sentence.words[figures[1].end : figures[-1].first + 1])
        or figures[-2].is_factor
    )
    for index in sentence.positions(_OPENERS):
        if not figures[0].end <= index < figures[-2].first:
            continue
        if sentence.words[index] == "(" and not _is_aside(sentence, index):
            continue
        is_announced = _is_announced(sentence, index)
        reach = _MAX_GAP if is_announced else 4 if has_operator else -1
        results = [f for f in figures if 0 <= index - f.end <= reach and _may_be_result(sentence, f, index)]
        side = _arithmetic_after(sentence, index) if results else None
        if side is None:
            continue
        statements = [_statement(sentence, stated, side, is_announced) for stated in reversed(results[-2:])]
        if judged := [(judge(statement).verdict, statement) for statement in statements if statement]:
            verdict, best = min(judged, key=lambda entry: _RANK[entry[0]])
            if verdict != UNCHECKED or not best.doubt:
                sentence.operands.update(figure.first for figure in leaves(side.term))
            yield best


def _is_aside(sentence: Sentence, opening: int) -> bool:
    """Whether brackets close, and are no part of a larger expression."""
    return (
        opening in sentence.brackets
        and sentence.word(opening - 1) not in ("/", "+", "^")
        and not is_call(sentence, opening)
    )


def _is_announced(sentence: Sentence, opening: int) -> bool:
    word = sentence.words[opening]
    return word in ("(", ":") or (word in (",", "-", "—") and sentence.word(opening + 1) in _EXPLAINS)


def _may_be_result(sentence: Sentence, figure: Figure, opening: int) -> bool:
    return (
        figure.first not in sentence.operands
        and sentence.enclosing(figure.first) == sentence.enclosing(opening)
        and not sentence.has(CLAUSE_ENDS, figure.end, opening)
    )


def _spoken_product(sentence: Sentence, start: int, end: int) -> Side | None:
    """`(8 GPUs at $2.99 each)`, `(800 GB/s over 14 GB of weights)`."""
    figures = sentence.figures_in(start, end)
    if len(figures) != 2 or figures[0].lead != start or end - figures[1].end > 3:
        return None
    gap = sentence.words[figures[0].end : figures[1].first]
    joints = [word for word in gap if word in _SPOKEN]
    if len(joints) != 1 or len(gap) > 3 or (joints[0] == "of" and not figures[0].noun):
        return None
    return Side(Operation(figures[0], _SPOKEN[joints[0]], figures[1]), start, figures[1].end, True, NO_CLAIM)


def _arithmetic_after(sentence: Sentence, opening: int) -> Side | None:
    start = opening + 1
    while sentence.word(start) in _LEAD_INS:
        start += 1
    end = sentence.clause_end(start, _ENDS)
    if (
        end - start > _MAX_TOKENS
        or sentence.word(end) in ("=", "≈")
        or len(sentence.figures_in(start, end)) < 2
    ):
        return None
    side = whole(sentence, start, end)
    if side is None:
        side = _spoken_product(sentence, start, end) if _is_announced(sentence, opening) else None
    if side is None and sentence.words[opening] != "(":
        side = starting_at(sentence, start, end)
    if side is None or side.doubt not in ("", NO_CLAIM) or not isinstance(side.term, Operation):
        return None
    taken = sentence.operands | sentence.results
    return None if any(figure.in_range or figure.first in taken for figure in leaves(side.term)) else side


def _is_shape(stated: Figure, side: Side, figures: list[Figure]) -> bool:
    """`187 GB/s (16 nodes x 8 ranks)`: counts alone describe the setup of a measurement."""
    if any(not figure.is_count for figure in figures) or without_tokens(stated.dimension) in (0, DATA):
        return False
    digits = work_out(side.term, DIGITS_ONLY).value
    return (
        len(figures) < 4 and all(figure.noun for figure in figures)
    ) or not stated.written.value < 3 * digits < 9 * stated.written.value


def _dimension(term: Operation, figures: list[Figure]) -> int:
    try:
        return work_out(term).dimension
    except CalcError:
        return next((figure.dimension for figure in figures if figure.dimension), 0)


def _units_agree(stated: Figure, dimension: int) -> bool:
    """`$4 an hour ($24 / 6 GPUs)` leaves the hour unwritten."""
    missing = without_tokens(stated.dimension - dimension)
    return bool(dimension) and (not missing or (dimension == MONEY and missing == -TIME))


def _looks_unrelated(
    sentence: Sentence, stated: Figure, side: Side, term: Operation, dimension: int, *, is_announced: bool
) -> bool:
    """Whether the figures after the result may only describe it: a setup, a list or a name."""
    figures = leaves(term)
    agrees, is_short = _units_agree(stated, dimension), len(figures) < 4
    is_slashed = term.operator == "/" and not sentence.has(_NOT_DIVISION, side.first, side.end)
    is_ratio = is_slashed and len(figures) == 2 and not stated.dimension
    has_own_unit = without_tokens(dimension) if len(figures) > 2 else dimension
    has_units = any(figure.unit for figure in figures)
    return (
        _is_shape(stated, side, figures)
        or (side.doubt == NO_CLAIM and not agrees)
        or any(
            f.written.value == stated.written.value and (is_slashed or f.unit is stated.unit) for f in figures
        )
        or sentence.word(stated.lead - 1) in _NO_RESULT_AFTER
        or sentence.has(_OTHER_THING, stated.end, side.first)
        or (bool(has_own_unit) and not agrees and not is_ratio and is_short)
        or (is_slashed and side.worded and not has_units and not stated.is_percent)
        or (not is_announced and (is_slashed or (not agrees and len(figures) < 3)))
        or (stated.maybe_name and stated.is_count and not stated.noun and is_short)
    )


def _may_be_measured(sentence: Sentence, stated: Figure, side: Side, term: Operation) -> bool:
    """A rate beside the bandwidth and the weights that bound it is often the one that was reached."""
    is_spoken_limit = side.doubt == NO_CLAIM and term.operator == "/" and "ceiling" not in sentence.vocabulary
    return is_spoken_limit or sentence.has(OBSERVED, stated.lead - 4, side.end + 2)


def _statement(sentence: Sentence, stated: Figure, side: Side, is_announced: bool) -> Statement | None:
    term = side.term
    if not isinstance(term, Operation) or mixes_units(term, stated):
        return None
    figures = leaves(term)
    dimension = _dimension(term, figures)
    try:
        is_unrelated = _looks_unrelated(sentence, stated, side, term, dimension, is_announced=is_announced)
    except CalcError:
        return None
    doubt, agrees = NO_CLAIM if is_unrelated else "", _units_agree(stated, dimension)
    if not doubt and agrees and _may_be_measured(sentence, stated, side, term):
        doubt = "it may be a measurement beside a limit"
    reach = 4.0 if (agrees and not side.doubt) or len(figures) > 3 or stated.is_percent else 2.5
    readings = list(equation_readings(term, stated, sentence))
    return Statement(EQUATION, "result first", stated, readings, stated.first, side.end, doubt, reach)
