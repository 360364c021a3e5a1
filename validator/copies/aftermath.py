"""All that a change's corrected figures leave behind."""

from typing import NamedTuple

from validator.copies.leftovers import Leftover, OldValues
from validator.copies.search import items_that_may_name
from validator.copies.slots import changed_figures
from validator.copies.stale import Stale, StaleFinder
from validator.kb.corpus import Corpus
from validator.model import Place


class Aftermath(NamedTuple):
    """`accounted` holds, by address, the figures that are stale, hold, or are listed as old values."""

    copies: list[Stale]
    old_values: list[Leftover]
    accounted: dict[str, set[Place]]


def aftermath(corpus: Corpus) -> Aftermath:
    found, earlier = Aftermath([], [], {}), changed_figures(corpus)
    finder, old_values = StaleFinder(corpus, earlier), OldValues(corpus, earlier)
    for facts in items_that_may_name(corpus, earlier):
        copies, settled = finder.of(facts)
        known = found.accounted[facts.address] = settled | {stale.place for stale in copies}
        others = list(old_values.in_file(facts, known))
        known.update(each.place for each in others)
        found.copies.extend(copies)
        found.old_values.extend(others)
    return found
