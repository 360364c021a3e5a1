"""Finds the copies that a change may have left behind.

History is the evidence: a figure is taken for a copy if it held against the record as it was.
"""

from typing import NamedTuple

from validator.claims.claim import Follower
from validator.claims.copies.files import Copies
from validator.claims.copies.slots import changed_figures
from validator.claims.search import items_that_may_name
from validator.kb.change import Change
from validator.model import HOLDS, Place


class HeldCopies(NamedTuple):
    """The figures that held against the records as they were.

    `settled` are the places of the figures that hold against the records as they are, or that a formula
    reads.
    """

    followers: list[Follower]
    settled: list[Place]


def held_copies(change: Change) -> HeldCopies:
    """Judges the present texts against the old records, and returns what held."""
    kb, earlier = change.after, change.shared(changed_figures)
    against_old, against_new = Copies(kb, earlier), kb.shared(Copies)
    found = HeldCopies([], [])
    for item in items_that_may_name(kb, earlier):
        held = [result for result in against_old.tied_to(item, earlier) if result.verdict == HOLDS]
        present = {
            each.claim.place: each for each in against_new.tied_to(item, earlier) if each.verdict == HOLDS
        }
        found.followers.extend(
            Follower(result, result.numbers, present.get(result.claim.place)) for result in held
        )
        found.settled.extend(present)
        found.settled.extend(each.place for result in held for each in result.inputs() if each.place.span)
    return found
