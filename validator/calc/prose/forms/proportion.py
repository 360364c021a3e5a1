"""Ratios and percentages in words: `rises 3x, from 310 to 930 us`, `60 vs 69 tok/s (+15%)`."""

import re
from collections.abc import Iterator

from validator.calc.exact import ONE, Fraction
from validator.calc.prose.attachment import Attachment
from validator.calc.prose.figures import EXACTLY, Figure, hedge_before
from validator.calc.prose.pairs import AROUND, CHANGE, SHARE, Pair, written_pairs
from validator.calc.prose.sentence import A_PROPORTION, Sentence
from validator.calc.prose.statement import Operation, Reading, Statement, Term, comparison
from validator.calc.prose.words import CLAUSE_ENDS, COPULAS, DETERMINERS, word_set
from validator.calc.rounding import Written, read_number
from validator.calc.units import PERCENT, TIME

_UP = word_set(
    "more higher larger bigger greater above up increase increases increased rise rises rose gain gains "
    "lifts lift uplift grows grew growth premium longer wider dearer raises raised climbs climbed jump jumps"
)
_DOWN = word_set(
    "less lower smaller fewer below down under decrease drop drops dropped fell falls cut cuts cutting saves "
    "saving savings reduction reduces reduced cheaper shorter discount shrinks off loss loses behind short"
)
_EITHER = word_set(
    "faster slower speedup speed-up slowdown better worse improvement improves improved gap ahead"
)
_COMPARATIVES = _UP | _DOWN | _EITHER
_AFTER_RATIO = (
    _COMPARATIVES | DETERMINERS | CLAUSE_ENDS | word_set(") ( of from as vs over what in on at when to")
)
_WORDS = {
    **dict.fromkeys(("twice", "double", "doubles", "doubled", "doubling"), Fraction(2)),
    **dict.fromkeys(("triple", "triples", "tripled"), Fraction(3)),
    **dict.fromkeys(("quadruple", "quadruples", "quadrupled"), Fraction(4)),
    **dict.fromkeys(("half", "halves", "halved", "halving", "one-half"), Fraction(1, 2)),
    "two-thirds": Fraction(2, 3),
    "three-quarters": Fraction(3, 4),
    "one-third": Fraction(1, 3),
}
_PARTS = {"third": 3, "quarter": 4, "fifth": 5, "sixth": 6, "eighth": 8, "tenth": 10}
_RATIO_WORDS = frozenset(_WORDS) | frozenset(_PARTS) | word_set("ratio /")
_POINTS = word_set("percentage points point")
_AFTER_WORDED = _AFTER_RATIO | {""}
TRIGGERS = (_RATIO_WORDS | _POINTS | word_set("times x factor") | {A_PROPORTION},)


def _worded(sentence: Sentence, index: int) -> Figure | None:
    word, first, following = sentence.words[index], index, sentence.word(index + 1)
    if word in _PARTS and sentence.word(index - 1) in ("a", "an", "one") and following in ("of", "the", "as"):
        value, first = Fraction(1, _PARTS[word]), index - 1
    elif word in _WORDS and sentence.word(index - 1) not in (
        "the",
        "other",
        "first",
        "second",
        "a",
        "each",
        "per-direction",
    ):
        is_adjective = (
            word in ("half", "double", "triple")
            and following not in _AFTER_RATIO | {""}
            and not following.endswith("'s")
        )
        if is_adjective and not sentence.word(index + 2).endswith("'s"):
            return None
        value = _WORDS[word]
    else:
        return None
    figure = Figure(Written(value, ONE, False), first, index + 1)
    figure.hedge, figure.lead = hedge_before(sentence.words, first)
    return figure


def _is_ratio(sentence: Sentence, figure: Figure) -> bool:
    """`1.7x the` is a ratio; `4x L4` is a count."""
    following = sentence.word(figure.end)
    if figure.is_factor:
        if figure.written.is_decimal or following in _AFTER_WORDED or _names_quality(sentence, figure):
            return True
        return any(word.endswith("'s") for word in sentence.words[figure.end : figure.end + 3])
    if figure.unit is not None:
        return figure.is_percent
    if following in ("times", "x") and sentence.word(figure.end + 1) in _AFTER_WORDED:
        figure.end += 1
        return True
    is_named = sentence.word(figure.lead - 1) in ("of", "is") and sentence.word(figure.lead - 2) in (
        "ratio",
        "factor",
    )
    return is_named or figure.noun == "pp" or following in _POINTS


def _stated_ratios(sentence: Sentence) -> Iterator[tuple[Figure, Fraction | None]]:
    """Each ratio, with the slack that it gets if it is a word rather than digits."""
    for figure in sentence.figures:
        is_free = not (
            figure.in_range or figure.first in sentence.operands or figure.first in sentence.results
        )
        if is_free and not figure.dimension and _is_ratio(sentence, figure):
            yield figure, None
    for index in () if _RATIO_WORDS.isdisjoint(sentence.vocabulary) else sentence.positions(_RATIO_WORDS):
        if sentence.words[index] == "ratio":
            for at in (index - 1, index + 1, index + 2):
                if re.fullmatch(r"[0-9]{1,4}:1", sentence.word(at)):
                    yield Figure(read_number(sentence.words[at][:-2]), at, at + 1), None
        elif ratio := (_fraction if sentence.words[index] == "/" else _worded)(sentence, index):
            yield ratio, Fraction(1, 50 if ratio.hedge == EXACTLY else 5 if ratio.hedge else 8)


def _names_quality(sentence: Sentence, figure: Figure) -> bool:
    following = sentence.raw[figure.end]
    return (
        following.isalpha()
        and following.islower()
        and (not following.endswith("s") or following == "less")
        and figure.end + 1 not in sentence.figure_at
    )


def _fraction(sentence: Sentence, slash: int) -> Figure | None:
    """`3/4 of`."""
    above, below = sentence.figure_at.get(slash - 1), sentence.figure_at.get(slash + 1)
    if not (
        above and below and above.is_count and below.is_count and sentence.word(slash + 2) in ("of", "the")
    ):
        return None
    if not 0 < above.value < below.value <= 16 or above.first in sentence.operands:
        return None
    sentence.operands.update((above.first, below.first))
    figure = Figure(Written(above.value / below.value, ONE, False), above.first, below.end)
    figure.hedge, figure.lead = above.hedge, above.lead
    return figure


def _ordered(pair: Pair) -> tuple[Figure, Figure]:
    """The larger figure, then the smaller."""
    first, second = pair.first, pair.second
    rising = first.written.value < second.written.value if pair.is_bare else first.value < second.value
    return (second, first) if rising else (first, second)


def _ratio_terms(sentence: Sentence, stated: Figure, pair: Pair) -> Iterator[Term]:
    large, small = _ordered(pair)
    is_plain = sentence.word(stated.lead - 1) in COPULAS and sentence.word(stated.end) in (
        "the",
        "that",
        "of",
    )
    if (
        pair.kind == AROUND
        and is_plain
        and not sentence.has(_COMPARATIVES | {"speed"}, stated.end, pair.second.first)
        and pair.dimension != TIME
    ):
        yield Operation(pair.first, "/", pair.second)
    else:
        yield Operation(large, "/", small) if stated.written.value >= 1 else Operation(small, "/", large)


def _percent_terms(sentence: Sentence, stated: Figure, pair: Pair) -> Iterator[Term]:
    large, small = _ordered(pair)
    gap = Operation(large, "-", small)
    rise, fall = (
        Operation(Operation(large, "/", small), "-", 1),
        Operation(1, "-", Operation(small, "/", large)),
    )
    if not stated.is_percent or pair.first.is_percent:
        yield gap
        if not stated.is_percent:
            return
    start, end = sentence.clause(stated.first)
    after = sentence.words[stated.end : min(stated.end + 3, end)]
    before = sentence.words[max(stated.lead - 5, start) : stated.lead]
    cue = next((word for word in (*after, *reversed(before)) if word in _COMPARATIVES), "")
    if after[:1] == ["of"] and not (cue in before and cue in _DOWN):
        yield Operation(large, "/", small) if stated.written.value > 100 else Operation(small, "/", large)
        if cue not in before:
            return
    if stated.sign == "+" or (not stated.sign and cue in _UP):
        yield rise
        if pair.kind == CHANGE and pair.first is large and sentence.word(pair.second.lead - 1) != "from":
            yield fall  # a gain, stated of a cost that fell
    elif stated.sign == "-" or cue in _DOWN:
        yield fall
    else:
        if pair.kind != CHANGE and not cue:
            yield Operation(small, "/", large)
        if pair.kind != SHARE or cue:
            yield from (rise, fall) if pair.second is large else (fall, rise)
        if stated.written.value > 100 or (pair.kind == CHANGE and sentence.word(stated.lead - 1) == "to"):
            yield Operation(pair.second, "/", pair.first)


def _readings(sentence: Sentence, stated: Figure, pairs: list[Pair]) -> list[Reading]:
    is_ratio = not (stated.is_percent or stated.noun in ("pp", "percentage", "point"))
    readings = []
    for pair in pairs:
        confirms = not pair.doubt or pair is pairs[0]
        for term in (_ratio_terms if is_ratio else _percent_terms)(sentence, stated, pair):
            in_points = not is_ratio and not stated.is_percent and pair.first.is_percent
            factor = 1 / PERCENT.scale if in_points or (stated.is_percent and pair.is_bare) else ONE
            readings.append(
                Reading(
                    term, factor, pair.is_bare or in_points or not (is_ratio or stated.is_percent), confirms
                )
            )
        if pair.kind == SHARE and stated.is_percent:
            rest = Operation(1, "-", Operation(_ordered(pair)[1], "/", _ordered(pair)[0]))
            factor = 1 / PERCENT.scale if pair.is_bare else ONE
            readings.append(
                Reading(
                    rest, factor, pair.is_bare, sentence.word(stated.lead - 1) == "leaving", "for the rest"
                )
            )
        if is_ratio and sentence.word(stated.end) in ("more", "higher", "larger"):
            term = Operation(Operation(_ordered(pair)[0], "/", _ordered(pair)[1]), "-", 1)
            readings.append(Reading(term, ONE, pair.is_bare, False, "if it counts the increase alone"))
    return readings


def read(sentence: Sentence) -> Iterator[Statement]:
    found = list(_stated_ratios(sentence))
    if not found:
        return
    pairs = written_pairs(sentence)
    members = [figure for pair in pairs for figure in pair[:2]]
    found = [(stated, slack) for stated, slack in found if stated not in members or not stated.is_percent]
    for stated, slack in found:
        rivals = [other for other, _ in found if other is not stated]
        candidates = Attachment(sentence, stated, rivals).pairs(pairs)
        if candidates:
            readings = _readings(sentence, stated, candidates)
            form = "percentage" if stated.is_percent else "ratio"
            reach = 2.5 if candidates[0].is_bare and candidates[0].kind == AROUND else 12.0
            yield comparison(form, stated, readings, candidates[0].doubt, reach, measured=True, slack=slack)
        elif slack is None and sentence.word(stated.end) in _COMPARATIVES | {"the"}:
            yield comparison("percentage" if stated.is_percent else "ratio", stated, [])
