"""Ratios and percentages in words: `rises 3x, from 310 to 930 us`, `60 vs 69 tok/s (+15%)`."""

from collections.abc import Iterator

from validator.calc.exact import ONE
from validator.calc.prose.attachment import Attachment
from validator.calc.prose.figures import Figure
from validator.calc.prose.pairs import AROUND, CHANGE, SHARE, Pair, written_pairs
from validator.calc.prose.ratios import COMPARATIVES, DOWN, RATIO_CUES, UP, stated_ratios
from validator.calc.prose.sentence import Sentence
from validator.calc.prose.statement import Operation, Reading, Statement, Term, comparison
from validator.calc.prose.words import COPULAS
from validator.calc.units import PERCENT, TIME

TRIGGERS = (RATIO_CUES,)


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
        and not sentence.has(COMPARATIVES | {"speed"}, stated.end, pair.second.first)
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
    cue = next((word for word in (*after, *reversed(before)) if word in COMPARATIVES), "")
    if after[:1] == ["of"] and not (cue in before and cue in DOWN):
        yield Operation(large, "/", small) if stated.written.value > 100 else Operation(small, "/", large)
        if cue not in before:
            return
    if stated.sign == "+" or (not stated.sign and cue in UP):
        yield rise
        if pair.kind == CHANGE and pair.first is large and sentence.word(pair.second.lead - 1) != "from":
            yield fall  # a gain, stated of a cost that fell
    elif stated.sign == "-" or cue in DOWN:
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
    found = list(stated_ratios(sentence))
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
        elif slack is None and sentence.word(stated.end) in COMPARATIVES | {"the"}:
            yield comparison("percentage" if stated.is_percent else "ratio", stated, [])
