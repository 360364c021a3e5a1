"""Differences, remainders and sums in words: `175W under the 600W module`, `leaving 12.7 GB`."""

from collections.abc import Iterator
from functools import reduce

from validator.calc.prose.figures import Figure
from validator.calc.prose.pairs import alike, written_pairs
from validator.calc.prose.sentence import THREE_FIGURES, TWO_ALIKE, Sentence
from validator.calc.prose.statement import NO_CLAIM, Operation, Reading, Statement, Term, comparison
from validator.calc.prose.words import COMPARERS, OBSERVED, word_set

_GAP_AFTER = word_set(
    "less more under above below higher lower faster slower cheaper dearer premium gap saving savings "
    "difference increase drop short behind ahead larger smaller bigger longer shorter reduction saved delta gain"
)
_GAP_BEFORE = word_set("by saves saving gap difference delta up down")
_REST_BEFORE = word_set("leaves leaving leave remaining")
_REST_AFTER = word_set("left free spare remaining remain remains")
_SUM_BEFORE = word_set("total totals totalling totaling together sum sums add adds combined")
_SUM_AFTER = word_set("total combined altogether together all")
_PARTS = word_set("comprises comprising splits split made consists breaks")
_CUES = _GAP_AFTER | _GAP_BEFORE | _REST_BEFORE | _REST_AFTER | _SUM_BEFORE | _SUM_AFTER | _PARTS
TRIGGERS = (
    frozenset({THREE_FIGURES}),
    frozenset({TWO_ALIKE, "vs", "->", "to"}),
    _CUES | word_set("( : over"),
)
_SHARES = word_set("each per apiece")


def _peers(sentence: Sentence, stated: Figure, figures: list[Figure]) -> list[Figure]:
    """The other figures of the same kind, leaving out asides that restate or qualify one of them."""
    peers = [f for f in figures if f is not stated and alike(f, stated)]
    main = [f for f in peers if sentence.enclosing(f.first) in (None, sentence.enclosing(stated.first))]
    qualifies = [
        f for f in peers if f not in main and any(0 <= f.first - other.end <= 4 for other in (*main, stated))
    ]
    return [f for f in peers if f not in qualifies or (f.first > stated.first and len(qualifies) > 1)]


def _has_unseen_part(sentence: Sentence, operands: list[Figure]) -> bool:
    multiplied = any(
        f.is_count and 0 <= operand.first - f.end <= 2 and f.suffix == 1 and not f.maybe_name
        for f in sentence.figures
        for operand in operands
    )
    return (
        multiplied
        or any(f.is_percent for f in sentence.figures)
        or (not _SHARES.isdisjoint(sentence.vocabulary) and len({f.per for f in operands}) > 1)
    )


def _sum(operands: list[Figure]) -> Term:
    terms: list[Term] = list(operands)
    return reduce(lambda total, term: Operation(total, "+", term), terms)


def _signed(sentence: Sentence, stated: Figure) -> Statement | None:
    """`8.93 vs 8.61 (+0.32)`."""
    pairs = [pair for pair in written_pairs(sentence) if 0 <= stated.lead - pair.second.end <= 6]
    if not pairs or (stated.unit and not alike(stated, pairs[-1].second)):
        return None
    pair = pairs[-1]
    digits_only = pair.is_bare or stated.unit is None
    return comparison(
        "difference",
        stated,
        [Reading(Operation(pair.first, "-", pair.second), digits_only=digits_only)],
        pair.doubt,
        4.0,
    )


def _cued(sentence: Sentence, stated: Figure, figures: list[Figure]) -> Statement | None:
    if sum(figure.dimension == stated.dimension for figure in figures) < 3:
        return None
    start, end = sentence.clause(stated.first)
    before, after = (
        sentence.words[max(stated.lead - 3, start) : stated.lead],
        sentence.words[stated.end : min(stated.end + 3, end)],
    )
    near = [
        word
        for word in before
        if word not in ("a", "an", "of", "is", "to", "up") or word == "up" == before[-1]
    ][-1:]
    breaks_down = sentence.word(stated.end) in ("(", ":") or sentence.has(_PARTS, stated.end, stated.end + 5)
    if _CUES.isdisjoint(near + after) and "over" not in after[:1] and not breaks_down:
        return None
    peers = _peers(sentence, stated, figures)
    if not 2 <= len(peers) <= 5:
        return None
    largest = max(peers, key=lambda figure: figure.value)
    rest = [figure for figure in peers if figure is not largest]
    doubt = "a part of it may be unwritten" if _has_unseen_part(sentence, peers) else ""
    if not _REST_BEFORE.isdisjoint(near) or not _REST_AFTER.isdisjoint(after):
        hides_overhead = len(peers) == 2 and not (OBSERVED | {"runtime"}).isdisjoint(sentence.vocabulary)
        if hides_overhead or ";" in sentence.vocabulary or not COMPARERS.isdisjoint(sentence.vocabulary):
            doubt = "a part of it may be unwritten"
        return comparison("difference", stated, [Reading(Operation(largest, "-", _sum(rest)))], doubt, 4.0)
    if (
        not _GAP_AFTER.isdisjoint(after[:1])
        or not _GAP_BEFORE.isdisjoint(near)
        or after[:2] == ["over", "the"]
    ) and len(peers) == 2:
        return comparison("difference", stated, [Reading(Operation(largest, "-", rest[0]))], doubt, 4.0)
    if (
        largest.value > stated.value
        or stated.per != peers[0].per
        or not COMPARERS.isdisjoint(sentence.vocabulary)
    ):
        return None
    if not _SUM_BEFORE.isdisjoint(near) or not _SUM_AFTER.isdisjoint(after[:2]) or breaks_down:
        listed = sentence.has(word_set("and plus +"), peers[0].end, peers[-1].first) and not sentence.has(
            word_set("; or to"), peers[0].end, peers[-1].first
        )
        closed = not breaks_down or (
            peers[0].first > stated.first
            and not sentence.has(word_set("including includes which"), stated.end, peers[0].first)
        )
        doubt = (
            "" if listed and closed and not doubt and _SHARES.isdisjoint(sentence.vocabulary) else NO_CLAIM
        )
        return comparison("sum", stated, [Reading(_sum(peers))], doubt, 2.0)
    return None


def read(sentence: Sentence) -> Iterator[Statement]:
    figures = [figure for figure in sentence.free_figures() if not figure.is_percent]
    for stated in figures if len(figures) > 2 else ():
        if stated.first not in sentence.results:
            statement = (
                _signed(sentence, stated)
                if stated.sign
                else _cued(sentence, stated, figures)
                if stated.unit or stated.suffix > 1
                else None
            )
            if statement:
                yield statement
