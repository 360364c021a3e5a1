"""The final state of each figure, which also takes in what it follows from. Every command shows this one."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from validator.claims.claim import Evidence, Result
from validator.claims.correct import stale_copies
from validator.claims.figures import Account, accounts
from validator.claims.places import Places, place_set
from validator.claims.solve import Solver
from validator.claims.working.results import working_of
from validator.items import Item
from validator.kb import reads
from validator.kb.change import Change
from validator.model import STALE, WRONG, Place


class _Standing(NamedTuple):
    """All that the figures which follow from one need to know of it."""

    place: Place
    is_wrong: bool
    inputs: Sequence[Place]


def _inputs(results: Iterable[Result]) -> list[Place]:
    """The holes of one name do not follow from each other."""
    return [
        each.place
        for result in results
        if result.claim.evidence is not Evidence.INPUT
        for each in result.inputs()
    ]


class _States:
    def __init__(self, change: Change) -> None:
        self._kb = change.after
        self._stale_copies = place_set(each.place for each in stale_copies(change))
        self._texts: dict[str, Places[_Standing]] = {}
        self._reads: dict[str, set[reads.Read]] = {}
        self._standings: dict[Place, _Standing] = {}
        self._solver: Solver[Place, bool] = Solver(self._upstream, self._is_tainted, self._is_wrong)

    def _learn(self, item: Item) -> list[Account]:
        with reads.Recording() as recorded:
            reads.note(reads.FILE, item.path)
            found = accounts(self._kb, item)
            found = [
                each._replace(state=WRONG) if each.place in self._stale_copies else each for each in found
            ]
            standings = [_Standing(each.place, each.state == WRONG, _inputs(each.results)) for each in found]
        self._reads[item.address] = recorded
        self._texts[item.address] = Places((each.place, each) for each in standings)
        self._standings.update((each.place, each) for each in standings)
        return found

    def _at(self, place: Place) -> list[_Standing]:
        """Returns the figures at an input's place. A field is one only if it has working, or needs evidence."""
        item = self._kb.by_address[place.address]
        needs_evidence = item.type and self._kb.config.types[item.type].needs_evidence
        if place.span is None and not (needs_evidence or working_of(self._kb, place.path).results):
            return []
        if place.address not in self._texts:
            self._learn(item)
        reads.note_again(self._reads[place.address])
        return self._texts[place.address].at(place)

    def _upstream(self, place: Place) -> Iterator[Place]:
        return (
            each.place
            for used in self._standings[place].inputs
            for each in self._at(used)
            if each.place != place
        )

    def _is_wrong(self, place: Place, *_: object) -> bool:
        return self._standings[place].is_wrong

    def _is_tainted(self, place: Place) -> bool:
        upstream = [self._solver.value(each) for each in self._upstream(place)]  # all are noted as read
        return self._is_wrong(place) or any(upstream)

    def figures(self, item: Item) -> list[Account]:
        found = self._learn(item)
        reads.note_again(self._reads[item.address])
        self._solver.solve(each.place for each in found if each.results)
        return [
            each._replace(state=STALE)
            if each.results and each.state != WRONG and self._solver.value(each.place)
            else each
            for each in found
        ]


def figures(change: Change, item: Item) -> list[Account]:
    """Returns an item's figures after a change. A stale copy is wrong, and what follows from a wrong figure is stale."""
    return change.shared(_States).figures(item)


def topic_for_states(change: Change, topic: str) -> str | None:
    """Returns the topic under which to remember what comes of `figures`, or None if the base has a say in it."""
    return None if stale_copies(change) else topic
