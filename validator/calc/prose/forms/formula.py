"""A physical relation in words: `900 W at 4,500 tok/s gives 0.2 J/token`.

The units pick the relation. Each operand must be the sentence's only figure of its kind, so there
is never a choice of operands to search through.
"""

from collections.abc import Iterator

from validator.calc.exact import Fraction
from validator.calc.prose.figures import Figure
from validator.calc.prose.relations import (
    BY_RESULT,
    CEILING,
    PARAMETERS,
    PRECISION,
    WIDTH,
    Relation,
)
from validator.calc.prose.sentence import TWO_MEASURES, Sentence
from validator.calc.prose.statement import NO_CLAIM, Operation, Reading, Statement, Term, comparison, leaves
from validator.calc.prose.terms import work_out
from validator.calc.prose.unwritten import with_transfers
from validator.calc.prose.words import (
    CONSEQUENCES,
    CONTRASTS,
    OBSERVED,
    word_set,
)
from validator.calc.rounding import read_number
from validator.calc.units import (
    BANDWIDTH,
    DATA,
    NUMBER,
    TIME,
    TOKEN_RATE,
    TOKENS,
    UNITS,
    Dimension,
)

TRIGGERS = (frozenset({TWO_MEASURES}),)

_PRECISION_BITS = {"fp32": 32, "fp16": 16, "bf16": 16, "fp8": 8, "int8": 8}
_NOMINAL_SIZE_SLACK = Fraction(1, 10)
_RESULTS = (
    CONSEQUENCES
    | CEILING
    | word_set(
        "gives give giving yields yield yielding is are works out comes corresponds equivalent translates or ( "
        "spends spend burns burn takes take needs need costs cost puts makes uses consumes draws sees "
        "ridge knee balance - — requires delivers totals amounts averages waits throughput after"
    )
)


# Other verbs that make their object a consequence of what went before.
_CAUSES = word_set("pins occupies bills offers produces puts runs")
_NEW_STATEMENT = word_set("and ; |")
_OTHER_DATA = word_set(
    "kv cache optimizer adam gradients activations active activated card gpu vram hbm memory fits fit"
)
_OTHER_SCOPE = word_set("aggregate batch concurrency concurrent streams users ttft first idle")


def _kind(figure: Figure) -> Dimension:
    if figure.unit is None:
        return PARAMETERS if figure.suffix >= 10**9 else NUMBER
    if figure.dimension == DATA and figure.unit.scale <= 8 and figure.value <= 32:
        return PRECISION
    return WIDTH if figure.unit.is_width else figure.dimension


def _named_precisions(sentence: Sentence, end: int) -> list[Figure]:
    return [
        Figure(read_number(str(_PRECISION_BITS[word])), index, index + 1, UNITS["bit"])
        for index, word in enumerate(sentence.words[:end])
        if word in _PRECISION_BITS
    ]


def _spelled_tokens(sentence: Sentence) -> list[Figure]:
    """`a million tokens`, where it is no denominator."""
    index = sentence.words.index("million")
    is_free = sentence.word(index - 1) == "a" and not any(f.first <= index < f.end for f in sentence.figures)
    if not is_free or "tokens" not in sentence.words[index + 1 : index + 3]:
        return []
    return [
        Figure(read_number("1000000"), index - 1, sentence.words.index("tokens", index) + 1, UNITS["tok"])
    ]


def _term(relation: Relation, by_kind: dict[Dimension, list[Figure]]) -> Term:
    term: Term = by_kind[relation.above[0]][0] if relation.above else 1
    for operator, kinds in (("x", relation.above[1:]), ("/", relation.below)):
        for kind in kinds:
            term = Operation(term, operator, by_kind[kind][0])
    return term


def _bus_term(stated: Figure, by_kind: dict[Dimension, list[Figure]]) -> Term | None:
    """Bus width, pin rate and bandwidth, where the pin rate is in bits and the bandwidth in bytes."""
    if (
        stated.dimension != BANDWIDTH
        or len(by_kind.get(WIDTH, ())) != 1
        or len(by_kind.get(BANDWIDTH, ())) != 1
    ):
        return None
    width, other = by_kind[WIDTH][0], by_kind[BANDWIDTH][0]
    if not (stated.unit and other.unit) or stated.unit.in_bits == other.unit.in_bits:
        return None
    return Operation(other, "/", int(width.value)) if stated.unit.in_bits else Operation(other, "x", width)


def _doubt(sentence: Sentence, stated: Figure, previous: Figure, relation: Relation | None) -> str:
    cue = relation.cue if relation else frozenset()
    introduced = sentence.has(_RESULTS | cue, max(previous.end, stated.lead - 9), stated.first)
    introduced = introduced or (
        sentence.has(_CAUSES, max(previous.end, stated.lead - 5), stated.lead)
        and not sentence.has(_NEW_STATEMENT, previous.end, stated.lead)
    )
    if not introduced and not (cue and sentence.has(CEILING | {"line", "wire"}, stated.end, stated.end + 4)):
        return NO_CLAIM
    if sentence.has(CONTRASTS - {"while", "only", "even"}, previous.end, stated.first):
        return "it is set against the other figures"
    if relation and relation.cue:
        is_limit = relation.cue >= CEILING
        if relation.cue.isdisjoint(sentence.vocabulary) or (
            is_limit and sentence.has(OBSERVED, previous.end, stated.end + 3)
        ):
            return "it may be a measurement rather than the limit"
        if any(figure.is_percent for figure in sentence.figures):
            return "an efficiency may apply"
    if stated.dimension in (TOKEN_RATE, TIME - TOKENS) and not _OTHER_SCOPE.isdisjoint(sentence.vocabulary):
        return "" if relation and relation.cue is CEILING else "the figures may be of different scopes"
    return ""


def _terms(
    sentence: Sentence, stated: Figure, by_kind: dict[Dimension, list[Figure]]
) -> list[tuple[Term, Relation | None]]:
    if PARAMETERS in by_kind and PRECISION not in by_kind:
        by_kind[PRECISION] = _named_precisions(sentence, stated.first)
    if stated.dimension in by_kind:
        return [(term, None)] if (term := _bus_term(stated, by_kind)) else []
    single = {kind for kind, figures in by_kind.items() if len(figures) == 1}
    relations = [
        r for r in BY_RESULT[stated.dimension] if single.issuperset(r.above) and single.issuperset(r.below)
    ]
    return [(_term(relation, by_kind), relation) for relation in relations]


def _readings(sentence: Sentence, terms: list[Term]) -> list[Reading]:
    readings = [Reading(term) for term in terms]
    if any(figure.is_clock for figure in leaves(terms[0])):
        readings += [with_transfers(readings[0], count) for count in (2, 4, 8, 16)]
    for other in sentence.free_figures():
        if _kind(other) == NUMBER and other.value and not other.maybe_name:
            note = f"with {sentence.raw[other.first]} as a factor"
            readings += [
                Reading(Operation(terms[0], sign, other), confirms=False, note=note) for sign in "x/"
            ]
    return readings


def _weights_doubt(sentence: Sentence, stated: Figure, term: Term, precision: Figure) -> str:
    if sentence.has(_OTHER_DATA, 0, stated.end + 3):
        return NO_CLAIM
    has_overhead = (
        precision.value < 8 and stated.value > work_out(term).value and "scales" not in sentence.vocabulary
    )
    return "scales and unquantized layers may add to it" if has_overhead else ""


def read(sentence: Sentence) -> Iterator[Statement]:
    figures = sentence.free_figures()
    if "million" in sentence.vocabulary:
        figures = sorted(figures + _spelled_tokens(sentence), key=lambda figure: figure.first)
    kinds = [(kind, figure) for figure in figures if (kind := _kind(figure)) != NUMBER]
    for position in range(1, len(kinds)):
        stated = kinds[position][1]
        if stated.dimension not in BY_RESULT or stated.first in sentence.results:
            continue
        by_kind: dict[Dimension, list[Figure]] = {}
        for kind, figure in kinds[: position + 2]:
            if figure.first < stated.first or (
                figure is not stated and sentence.word(figure.lead - 1) in ("at", "@")
            ):
                by_kind.setdefault(kind, []).append(figure)
        if not (found := _terms(sentence, stated, by_kind)):
            continue
        (term, relation), slack = found[0], None
        doubt = _doubt(sentence, stated, kinds[position - 1][1], relation)
        if relation and PARAMETERS in relation.above:
            slack = _NOMINAL_SIZE_SLACK  # a model's name rounds its size
            doubt = _weights_doubt(sentence, stated, term, by_kind[PRECISION][0]) or doubt
        if relation and relation.cue and sentence.word(stated.lead) == "at":
            stated.hedge = ""  # `at most` names the limit itself
        readings = _readings(sentence, [term for term, _ in found])
        yield comparison("formula", stated, readings, doubt, 2.6, measured=True, slack=slack)
