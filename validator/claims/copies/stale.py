"""Finds the copies that a change may have left behind.

History is the evidence: a figure is taken for a copy if it held against the record as it was.
"""

import re
from typing import NamedTuple

from validator.claims.claim import Follower
from validator.claims.copies.files import Copies
from validator.claims.copies.slots import changed_figures
from validator.claims.search import has_any, items_that_may_name, words_for
from validator.kb.change import Change
from validator.kb.source import Source
from validator.model import HOLDS, Place

_ONE_WORD = re.compile(r"[\w./-]*")


class HeldCopies(NamedTuple):
    """The figures that held against the records as they were.

    `settled` are the places of the figures that hold against the records as they are, or that a formula
    reads.
    """

    followers: list[Follower]
    settled: list[Place]


def _may_speak_of(source: Source, wanted: set[bytes]) -> bool:
    """Says whether one of these words stands in running text. A field that is an id and no more holds no copy."""
    texts = (text for _, text in source.texts if not _ONE_WORD.fullmatch(text))
    return has_any("\n".join(texts), wanted)


def held_copies(change: Change) -> HeldCopies:
    """Judges the present texts against the old records, and returns what held."""
    kb, earlier = change.after, change.shared(changed_figures)
    against_old, against_new = Copies(kb, earlier), kb.shared(Copies)
    found = HeldCopies([], [])
    wanted = words_for(kb, earlier)
    for item in items_that_may_name(kb, earlier):
        if item.address not in earlier and not _may_speak_of(kb.source(item), wanted):
            continue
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
