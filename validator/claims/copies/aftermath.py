"""All that a change's corrected figures leave behind."""

from typing import NamedTuple

from validator.claims.copies.leftovers import Leftover, OldValues
from validator.claims.copies.search import items_that_may_name
from validator.claims.copies.slots import changed_figures
from validator.claims.copies.stale import Stale, StaleFinder
from validator.kb.snapshot import Snapshot
from validator.model import Place


class Aftermath(NamedTuple):
    """`accounted` holds, by address, the figures that are stale, hold, or are listed as old values."""

    copies: list[Stale]
    old_values: list[Leftover]
    accounted: dict[str, set[Place]]


def aftermath(kb: Snapshot) -> Aftermath:
    found, earlier = Aftermath([], [], {}), changed_figures(kb)
    finder, old_values = StaleFinder(kb, earlier), OldValues(kb, earlier)
    for item in items_that_may_name(kb, earlier):
        copies, settled = finder.of(item)
        known = found.accounted[item.address] = settled | {stale.place for stale in copies}
        others = list(old_values.in_file(item, known))
        known.update(each.place for each in others)
        found.copies.extend(copies)
        found.old_values.extend(others)
    return found
