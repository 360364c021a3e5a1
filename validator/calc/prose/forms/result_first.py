"""A result, then its arithmetic: `300 GB/s (6 x 400 Gbps ports)`, `680 B: 640 of data plus 40`."""

from collections.abc import Iterator

from validator.calc.exact import CalcError
from validator.calc.prose.arithmetic import Side, starting_at, whole
from validator.calc.prose.figures import Figure
from validator.calc.prose.judge import judge
from validator.calc.prose.sentences import Sentence
from validator.calc.prose.statement import EQUATION, NO_CLAIM, Operation, Statement, leaves
from validator.calc.prose.terms import work_out
from validator.calc.prose.unwritten import equation_readings, mixes_units
from validator.calc.prose.words import CLAUSE_ENDS, OBSERVED, word_set
from validator.calc.units import MONEY, TIME
from validator.model import FAILS, HOLDS, UNCHECKED

TRIGGERS = word_set("( : , - — is as from")
_OPENERS = word_set("= ≈ i.e . , that is from namely being")
_ENDS = CLAUSE_ENDS | word_set("= ≈")
_MAX_GAP = 9
_RANK = {HOLDS: 0, FAILS: 1, UNCHECKED: 2}


def read(sentence: Sentence) -> Iterator[Statement]:
    if len(sentence.figures) - len(sentence.operands) < 3:
        return
    for index, word in enumerate(sentence.words):
        if word not in TRIGGERS or not index:
            continue
        results = [
            f for f in sentence.figures_in(index - _MAX_GAP - 3, index) if _may_be_result(sentence, f, index)
        ]
        side = _arithmetic_after(sentence, index) if results else None
        if side is None:
            continue
        statements = [_statement(sentence, stated, side, word) for stated in reversed(results[-2:])]
        if candidates := [statement for statement in statements if statement]:
            verdict, best = min(
                ((judge(s).verdict, s) for s in candidates), key=lambda entry: _RANK[entry[0]]
            )
            if verdict != UNCHECKED or not best.doubt:
                sentence.operands.update(figure.first for figure in leaves(side.term))
            yield best


def _may_be_result(sentence: Sentence, figure: Figure, opening: int) -> bool:
    return (
        opening - figure.end <= (_MAX_GAP if sentence.words[opening] in "(:" else 4)
        and not (figure.in_range or figure.first in sentence.operands)
        and sentence.enclosing(figure.first) == sentence.enclosing(opening)
        and not sentence.has(CLAUSE_ENDS, figure.end, opening)
    )


def _arithmetic_after(sentence: Sentence, opening: int) -> Side | None:
    start = opening + 1
    while sentence.word(start) in _OPENERS:
        start += 1
    end = sentence.clause(start, _ENDS)[1] if start < len(sentence.words) else start
    side = whole(sentence, start, end) if sentence.word(end) not in ("=", "≈") else None
    if side is None and sentence.words[opening] != "(" and sentence.word(end) not in ("=", "≈"):
        side = starting_at(sentence, start, end)
    if side is None or side.doubt or not isinstance(side.term, Operation):
        return None
    figures = list(leaves(side.term))
    return (
        None
        if any(f.in_range or f.first in sentence.operands or f.first in sentence.results for f in figures)
        else side
    )


def _statement(sentence: Sentence, stated: Figure, side: Side, opener: str) -> Statement | None:
    if mixes_units(side.term, stated) or not isinstance(side.term, Operation):
        return None
    figures = list(leaves(side.term))
    try:
        dimension = work_out(side.term).dimension
    except CalcError:
        dimension = next((figure.dimension for figure in figures if figure.dimension), 0)
    agrees = bool(dimension) and work_out(stated).is_comparable(dimension)
    is_pair = side.term.operator == "/" and len(figures) == 2
    # `$4 an hour ($24 / 6 GPUs)` leaves the hour unwritten.
    agrees = agrees or (dimension == MONEY and stated.dimension == MONEY - TIME)
    is_slashed = side.term.operator == "/" and all(
        word not in ("x", "+", "-") for word in sentence.words[side.first : side.end]
    )
    looks_unrelated = (
        (is_slashed and any(figure.written.value == stated.written.value for figure in figures))
        or (bool(dimension) and not agrees and not (is_pair and not stated.dimension) and len(figures) < 4)
        or (
            is_slashed
            and side.worded
            and not any(figure.unit for figure in figures)
            and not stated.is_percent
        )
        or (opener not in "(:" and (is_slashed or (not agrees and len(figures) < 3)))
        or (stated.maybe_name and stated.is_count and not stated.noun and len(figures) < 4)
    )
    doubt = NO_CLAIM if looks_unrelated else ""
    if not doubt and agrees and sentence.has(OBSERVED, stated.lead - 4, side.end + 2):
        doubt = "it may be a measurement beside a limit"
    reach = 4.0 if agrees or len(figures) > 3 or stated.is_percent else 2.5
    readings = list(equation_readings(side.term, stated, sentence))
    return Statement(EQUATION, "result first", stated, readings, stated.first, side.end, doubt, reach)
