"""One direction against both: `64 GB/s per direction (128 GB/s bidirectional)`."""

from collections.abc import Iterator
from itertools import pairwise

from validator.calc.prose.directions import DIRECTION_WORDS, ONE_WAY, directions
from validator.calc.prose.figures import Figure
from validator.calc.prose.sentence import TWO_ALIKE, Sentence
from validator.calc.prose.statement import Operation, Reading, Statement, Term, comparison
from validator.calc.prose.words import COMPARERS, DEVICES, HOSTS, OBSERVED, word_set

TRIGGERS = (DIRECTION_WORDS, frozenset({TWO_ALIKE}))
_MEASURED = OBSERVED | word_set("reached reaches hit hits got gets saw managed peaked benchmarked")
_MAX_GAP = 18
_OTHER_SUBJECT = COMPARERS | word_set("from up down previous older newer")


def _scope(sentence: Sentence, rate: Figure) -> str:
    """What the rate is per, besides direction."""
    nouns = [sentence.word(i + 1) for i in range(rate.end, rate.end + 6) if sentence.word(i) == "per"]
    return rate.per or next((noun for noun in nouns if noun != "direction"), "")


def _doubt(sentence: Sentence, first: Figure, second: Figure) -> str:
    scopes = _scope(sentence, first), _scope(sentence, second)
    if all(scopes) and scopes[0] != scopes[1]:
        return "the two rates are per different things"
    names = [
        raw
        for raw in sentence.raw[first.end : second.end + 5]
        if raw[0].isupper() and not raw.isupper() and "/" not in raw
    ]
    labelled = any(raw[0].isalpha() and raw[-1].isdigit() for raw in sentence.raw[first.end : second.first])
    named_between = any(raw[0].isupper() and raw in names for raw in sentence.raw[first.end : second.first])
    restates = sentence.word(second.lead - 1) == "i.e"
    if ((labelled or named_between) and not restates) or sentence.has(
        _OTHER_SUBJECT, first.end, second.first
    ):
        return "the two rates may be of different links"
    return "one rate may be a measurement" if sentence.has(_MEASURED, first.lead - 4, second.end + 4) else ""


def read(sentence: Sentence) -> Iterator[Statement]:
    marked = directions(sentence)
    rates = [rate for rate in marked if rate.first not in sentence.operands]
    counts = [
        f for f in sentence.free_figures() if f.is_count and f.noun and not f.maybe_name and f.value > 1
    ]
    paired: set[Figure] = set()
    for first, second in pairwise(rates):
        if marked[first] == marked[second] or first in paired or second.first - first.end > _MAX_GAP:
            continue
        paired.add(second)
        given, stated = (second, first) if second.first in sentence.results else (first, second)
        if stated.first in sentence.results:
            continue
        term: Term = Operation(given, "x" if marked[given] == ONE_WAY else "/", 2)
        readings = [Reading(term)]
        for count in (
            count
            for count in counts
            if count.first < second.end + 5 and sentence.word(count.end) != "sub-links"
        ):
            scaled = Operation(term, "x" if stated.value > given.value else "/", count)
            is_of_links = count.noun not in DEVICES | HOSTS
            readings.append(
                Reading(scaled, confirms=is_of_links, note="" if is_of_links else "for several of them")
            )
        yield comparison("direction", stated, readings, _doubt(sentence, first, second), 2.2)
