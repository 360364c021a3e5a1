"""Whether a rate is for one direction or for both."""

from collections.abc import Iterator

from validator.calc.exact import Fraction
from validator.calc.prose.figures import Figure
from validator.calc.prose.sentence import Sentence
from validator.calc.prose.statement import Reading, Term
from validator.calc.prose.words import word_set
from validator.calc.units import BANDWIDTH

ONE_WAY, BOTH_WAYS = 1, 2
_WORDS = {
    **dict.fromkeys(
        word_set("unidirectional unidirectionally uni-directional one-way per-direction simplex"), ONE_WAY
    ),
    **dict.fromkeys(
        word_set("bidirectional bidirectionally bi-directional bidir bidi two-way duplex full-duplex"),
        BOTH_WAYS,
    ),
}
_COUNTERS = {
    **dict.fromkeys(("per", "each", "one", "a", "either", "single"), ONE_WAY),
    "both": BOTH_WAYS,
    "two": BOTH_WAYS,
}
_NOUNS = word_set("direction directions way ways")
DIRECTION_WORDS = frozenset(_WORDS) | _NOUNS
_NEGATIONS = word_set("not nor")
_BREAKS = word_set(", ; ( ) or so and but which")


def other_direction(sentence: Sentence, term: Term) -> Iterator[Reading]:
    """Where a sentence speaks of directions, a factor of two may be no mistake."""
    if not DIRECTION_WORDS.isdisjoint(sentence.vocabulary):
        for factor in (Fraction(2), Fraction(1, 2)):
            yield Reading(term, factor, confirms=False, note="for two directions")


def direction_marks(sentence: Sentence) -> list[tuple[int, int]]:
    """Each word that names a direction, with ONE_WAY or BOTH_WAYS."""
    marks = []
    for index in sentence.positions(DIRECTION_WORDS):
        word = sentence.words[index]
        ways = _COUNTERS.get(sentence.word(index - 1)) if word in _NOUNS else _WORDS.get(word)
        if ways and not sentence.has(_NEGATIONS, index - 3, index):
            marks.append((index, ways))
    return marks


def directions(sentence: Sentence) -> dict[Figure, int]:
    """The rates whose direction the sentence states. A mark belongs to the closest rate of its phrase."""
    rates = [f for f in sentence.figures if f.dimension == BANDWIDTH and not f.in_range]
    found: dict[Figure, tuple[int, int]] = {}
    for index, ways in direction_marks(sentence):
        costs = []
        for rate in rates:
            start, end = (rate.end, index) if rate.end <= index else (index + 1, rate.first)
            breaks = sum(map(_BREAKS.__contains__, sentence.words[start:end]))
            is_label = (
                rate.end <= index
                and sentence.word(start) in "(,"
                and sentence.word(index + 1) in ("", ")", ",")
            )
            if end - start <= 9:
                costs.append(
                    (end - start + (0 if is_label else 10 * breaks) + (rate.end > index), rate.first)
                )
        if costs and (cost := min(costs))[0] < 16:
            rate = sentence.figure_at[cost[1]]
            found[rate] = min(found.get(rate, (99, 0)), (cost[0], ways))
    for rate in rates:
        if rate.per in ("direction", "dir", "way"):
            found[rate] = (0, ONE_WAY)
    return {rate: found[rate][1] for rate in rates if rate in found}


def other_direction_between(sentence: Sentence, first: Figure, second: Figure) -> Iterator[Reading]:
    """As `other_direction`, unless both rates are said to be for one direction, or both for two."""
    marked = directions(sentence)
    if first not in marked or marked[first] != marked.get(second):
        yield from other_direction(sentence, first)
