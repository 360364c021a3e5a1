"""One quantity in two units: `2.4 Tbps (300 GB/s)`, `94,371,840 bytes, about 90 MiB`."""

from collections.abc import Iterator
from itertools import pairwise

from validator.calc.exact import Fraction
from validator.calc.prose.directions import DIRECTION_WORDS
from validator.calc.prose.figures import Figure
from validator.calc.prose.pairs import alike
from validator.calc.prose.sentences import Sentence
from validator.calc.prose.statement import Reading, Statement, comparison
from validator.calc.prose.words import CLAUSE_ENDS, COMPARERS, CONTRASTS, COPULAS, OBSERVED, word_set
from validator.calc.units import DATA, TIME

TRIGGERS: frozenset[str] = frozenset()

_RESTATES = COPULAS | word_set("( , or i.e = ≈ -> equivalent converts works out comes so as — -")
_FILLERS = _RESTATES | word_set(". to which that the a means")
_SAME_FIGURE = (
    CLAUSE_ENDS | DIRECTION_WORDS | word_set(") per each one in on at of so and which if when once before")
)
_MAX_GAP = 10


def _doubt(sentence: Sentence, first: Figure, second: Figure) -> str:
    gap = sentence.words[first.end : second.lead]
    following = sentence.word(second.end)
    if not (OBSERVED | CONTRASTS | COMPARERS).isdisjoint(sentence.words[first.end : second.end + 3]):
        return "the second figure may be another quantity"
    if second.per and second.per != first.per and not sentence.has(frozenset((second.per,)), 0, second.first):
        return "the figures are per different things"
    assert first.unit and second.unit
    # Bits beside bytes, or GB beside GiB, are rarely two different things.
    changes_system = first.unit.in_bits != second.unit.in_bits or ("i" in first.unit.symbol[:2]) != (
        "i" in second.unit.symbol[:2]
    )
    if (
        gap[-1:] == ["("]
        and (following == ")" or (following in _SAME_FIGURE and changes_system))
        and len(gap) <= 4
    ):
        return ""
    linked = bool(gap) and gap[-1] in _FILLERS and not _RESTATES.isdisjoint(gap) and "and" not in gap
    is_listed = gap == [","] and second.lead == second.first and not changes_system
    if (
        linked
        and not is_listed
        and (changes_system or (set(gap) <= _FILLERS and (not following or following in _SAME_FIGURE)))
    ):
        return ""
    return (
        ""
        if changes_system and {"decimal", "binary"} & set(gap)
        else "the second figure may be another quantity"
    )


def read(sentence: Sentence) -> Iterator[Statement]:
    for first, second in pairwise(sentence.figures):
        if not (
            first.unit and second.unit and first.unit.scale != second.unit.scale and alike(first, second)
        ):
            continue
        if (
            second.first in sentence.results
            or second.first in sentence.operands
            or first.in_range
            or second.in_range
        ):
            continue
        if second.lead - first.end > _MAX_GAP or not sentence.has(_RESTATES, first.end, second.lead):
            continue
        doubt = _doubt(sentence, first, second)
        if doubt and not Fraction(9, 10) < (second.value / first.value if first.value else 0) < Fraction(
            11, 10
        ):
            continue
        readings = [Reading(first)]
        if not DIRECTION_WORDS.isdisjoint(sentence.vocabulary):
            readings += [
                Reading(first, Fraction(2) ** n, confirms=False, note="for two directions") for n in (1, -1)
            ]
        for count in (
            f for f in sentence.figures if f.is_count and f.value > 1 and abs(f.first - first.first) < 8
        ):
            readings += [
                Reading(first, count.value**n, confirms=False, note="for several of them") for n in (1, -1)
            ]
        reach = 2.5 if first.dimension in (DATA, TIME) else 4.0
        yield comparison("conversion", second, readings, doubt, reach)
