"""One quantity said twice: in another unit, or for the other count of directions."""

import itertools
from collections.abc import Iterator
from functools import lru_cache

from validator.calc.tree import Expression
from validator.calc.units import BANDWIDTH, PERCENT
from validator.claims.figure import Figure
from validator.claims.lexicon import CLASSES, noun_of
from validator.claims.patterns import Pattern
from validator.claims.sentence import Sentence
from validator.claims.statement import COMPARISON, Statement

ONE_WAY, BOTH_WAYS = 1, 2
_LABELS = "..5-FIGURE|PAUSE|SUBORDINATE|LINK|and|at|with|in|on|for|CLOSE"
_ENDS = "..3-FIGURE|PREPOSITION|COMPARATIVE|EACH|TOTAL|MEASURED|SUBORDINATE"

CONVERSIONS = (
    Pattern(
        "conversion in brackets",
        f"MEASURE:a {_LABELS} ( RELATION|RESTATES? MEASURE:b per? {_ENDS} )",
        "It runs at 2.4 Tbps (300 GB/s).",
    ),
    Pattern(
        "conversion",
        f"MEASURE:a {_LABELS} ,|-|—? RESTATES|IS|,:cue only|just? MEASURE:b",
        "The hop takes 2,600 ns, or 2.6 us.",
    ),
)
_NEAREST_MARK = 6


def conversions(sentence: Sentence) -> Iterator[Statement]:
    for pattern in CONVERSIONS:
        for match in pattern.all(sentence):
            a, b = match["a"], match["b"]
            assert a.unit and b.unit
            cue, before = match.word("cue"), sentence.words[max(match.first - 5, 0) : match.first]
            is_same_thing = a.parts[: len(b.parts)] == b.parts and (
                bool(b.parts) or not a.parts or not b.labels
            )
            is_same_thing &= b.nouns <= a.nouns or (bool(cue) and cue != ",")
            is_tied = "#" in before and cue and sentence.has("PREPOSITION", match.first - 2, match.first)
            is_choice = (
                cue == "or"
                and sentence.word(match.index("cue") - 1) != ","
                and not (a.numerator and b.numerator)
            )
            is_list = cue == "," and not b.hedge
            is_other_unit = (
                a.unit.scale != b.unit.scale
                and (a.dimension == b.dimension or a.kind == b.dimension)
                and not a.unit.is_width
            )
            if not (is_other_unit and is_same_thing) or is_tied or is_choice or is_list or b.unit is PERCENT:
                continue
            if len({directions(sentence).get(figure) for figure in (a, b)} - {None}) < 2:
                end = sentence.spans[match.end - 1][1]
                yield Statement(COMPARISON, pattern.name, (a,), b, (a.start, end), sentence)


@lru_cache(maxsize=4)
def directions(sentence: Sentence) -> dict[Figure, int]:
    """The rates whose direction is stated. A mark belongs to the rate before it, or else to the one that follows."""
    found: dict[Figure, int] = {}
    for index, word in enumerate(sentence.words):
        ways = ONE_WAY if word in CLASSES["ONE_WAY"] else BOTH_WAYS if word in CLASSES["BOTH_WAYS"] else 0
        if ways and not sentence.has("NEGATION", index - 3, index):
            for step in (-1, 1):
                places = range(index + step, index + step * (_NEAREST_MARK + 1), step)
                stop = next(
                    (at for at in places if sentence.word(at) in ("#", ",", ";", "(", ")", "and", "so", "")),
                    -1,
                )
                if (rate := sentence.figure(stop)) and rate.dimension == BANDWIDTH and rate not in found:
                    found[rate] = ways
                    break
    return found


def _count_of(nouns: frozenset[str], sentence: Sentence) -> Figure | None:
    """The one count of these things in the sentence. Lanes are counted as `x16`."""
    counts = [
        figure
        for index, figure in enumerate(sentence.at)
        if figure
        and not figure.unit
        and (
            nouns & figure.nouns
            or ("lane" in nouns and sentence.word(index - 1) == "x" and sentence.is_joined(index))
        )
    ]
    return counts[0] if len({count.value for count in counts}) == 1 else None


def direction_pairs(sentence: Sentence, whole: Sentence) -> Iterator[Statement]:
    """`64 GB/s per direction (128 GB/s bidirectional)`. `whole` still has its arithmetic."""
    marked = directions(sentence)
    for a, b in itertools.pairwise(sorted(marked, key=lambda rate: rate.start)):
        between = (sentence.index(a.end), sentence.index(b.start))
        if (
            {marked.get(a), marked.get(b)} != {ONE_WAY, BOTH_WAYS}
            or sentence.has("VERSUS", *between)
            or between[1] - between[0] > 14
        ):
            continue
        words = sentence.words[slice(*between)]
        has_new_subject = ";" in words or ":" in words or ("and" in words and "and" not in words[-1:])
        if (
            has_new_subject
            or sentence.has("SUBORDINATE", *between)
            or "p" in sentence.shape[slice(*between)]
            or sentence.has("MEASURED", 0, between[1])
        ):
            continue
        reading: Expression = a * 2 if marked[a] == ONE_WAY else a / 2
        doubt = ""
        if a.parts != b.parts and (b.parts or sentence.has("TOTAL", between[0], between[1] + 4)):
            count = None if b.parts or len(a.parts) > 1 else _count_of(a.parts[0], whole)
            is_same_part = (
                not a.parts
                and any(noun_of(word) in b.parts[0] for word in sentence.words[: between[0]][-12:])
                if b.parts
                else False
            )
            reading, doubt = (
                (reading * count, "")
                if count
                else (reading, "" if is_same_part else "they may count different parts")
            )
        counts = [f for f in sentence.figures if not f.unit and not f.is_factor and f.labels and f.value > 2]
        fallbacks = tuple(term for count in counts[:6] for term in (reading * count, reading / count))
        yield Statement(
            COMPARISON,
            "direction",
            (reading,),
            b,
            (a.start, b.end),
            sentence,
            doubt=doubt,
            fallbacks=fallbacks,
        )
