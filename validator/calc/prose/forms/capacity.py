"""How many fit: `With 45 GB left and 2.5 GB per sequence, there is room for 18`."""

from collections.abc import Iterator

from validator.calc.exact import Fraction
from validator.calc.prose.sentence import THREE_FIGURES, TWO_ALIKE, Sentence
from validator.calc.prose.shares import share_of
from validator.calc.prose.statement import NO_CLAIM, Operation, Reading, Statement, comparison
from validator.calc.prose.words import CONTRASTS, OBSERVED, word_set
from validator.calc.units import DATA

_HOLDS = word_set("room enough fits fit holds admits")
# Without one of these, part of the memory may be taken by weights that go unmentioned.
_SPARE = word_set("left free spare remaining pool")
TRIGGERS = (frozenset({THREE_FIGURES}), frozenset({TWO_ALIKE}), _HOLDS, _SPARE)

_OTHER_LIMITS = OBSERVED | CONTRASTS - {"only"}


def read(sentence: Sentence) -> Iterator[Statement]:
    figures = sentence.free_figures()
    sizes = sorted((f for f in figures if f.dimension == DATA), key=lambda figure: figure.value)
    if len(sizes) != 2 or not 0 < sizes[0].value < sizes[1].value:
        return
    share, space = sizes
    if share_of(sentence, share) is None or not sentence.has(_SPARE, space.lead - 2, space.end + 3):
        return
    term, exact = Operation(space, "/", share), space.value / share.value
    for stated in figures:
        verb = sentence.word(stated.lead - 1 - (sentence.word(stated.lead - 1) == "for"))
        if verb in _HOLDS and not stated.unit and stated.suffix == 1 and stated.first not in sentence.results:
            readings = [Reading(term), Reading(term, Fraction(int(exact)) / exact, note="rounded down")]
            doubt = "" if _OTHER_LIMITS.isdisjoint(sentence.vocabulary) else NO_CLAIM
            yield comparison("formula", stated, readings, doubt, 2.6, measured=True)
