"""A percentage of a figure, then what it comes to: `85% of the 48 GB card gives 40.8 GB`."""

from collections.abc import Iterator

from validator.calc.prose.pairs import alike
from validator.calc.prose.sentence import A_PROPORTION, TWO_ALIKE, Sentence
from validator.calc.prose.statement import NO_CLAIM, Operation, Reading, Statement, comparison
from validator.calc.prose.words import CLAUSE_ENDS, COMPARERS, CONTRASTS, DETERMINERS, word_set

TRIGGERS = (frozenset({A_PROPORTION}), frozenset({TWO_ALIKE}), word_set("of"))

_YIELDS = word_set("is = ≈ gives yields makes means aside reserves leaves comes works amounts (")
_BREAKS = CLAUSE_ENDS | COMPARERS | CONTRASTS | word_set("and plus minus less after")
_MAX_GAP = 5


def read(sentence: Sentence) -> Iterator[Statement]:
    figures = sentence.free_figures()
    for percent, whole, stated in zip(figures, figures[1:], figures[2:], strict=False):
        opening = sentence.words[percent.end : whole.lead]
        if not (percent.is_percent and opening[:1] == ["of"] and DETERMINERS.issuperset(opening[1:])):
            continue
        # With a like figure before it, the percentage is itself the result.
        is_result = any(alike(figure, whole) for figure in figures if figure.first < percent.first)
        gap = whole.end, stated.lead
        if (
            is_result
            or not alike(whole, stated)
            or stated.first in sentence.results
            or stated.lead - whole.end > _MAX_GAP
        ):
            continue
        sentence.operands.add(percent.first)
        part = Operation(percent, "x", whole)
        is_rest = "leaves" in sentence.words[slice(*gap)]
        readings = [
            Reading(part),
            Reading(Operation(whole, "-", part), confirms=is_rest, note="for the rest"),
        ]
        is_linked = sentence.has(_YIELDS, *gap) and not sentence.has(_BREAKS, *gap)
        yield comparison("percentage", stated, readings, "" if is_linked else NO_CLAIM, 2.0)
