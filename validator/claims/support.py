"""Finds the figures whose working vouches for nothing."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from validator.claims.claim import WORKING, Evidence, Result
from validator.claims.dependents import worked_files
from validator.claims.figures import Account, accounts
from validator.claims.places import Places, place_set
from validator.claims.working.results import working_of
from validator.claims.working.sheet import sheet_of
from validator.items import Item
from validator.kb import reads
from validator.kb.snapshot import Snapshot
from validator.model import ASSUMED, CITED, COMPUTED, HOLDS, PRINTED, UNACCOUNTED, UNCHECKED, Place


class _Use(NamedTuple):
    """An input of a result. `rests_on` says whether the result would fail if the input were another."""

    place: Place
    result: Result
    rests_on: Callable[[Place], bool]


def _uses(results: Iterable[tuple[Result, Callable[[Place], bool]]]) -> Places[_Use]:
    return Places(
        (each.place, _Use(each.place, result, rests_on))
        for result, rests_on in results
        if result.verdict == HOLDS
        for each in result.inputs()
    )


def _uses_in_working(kb: Snapshot, path: str) -> Places[_Use]:
    return _uses((each.result, each.rests_on) for each in working_of(kb, path).judged)


def _compared_with(kb: Snapshot, path: str) -> Places[Place]:
    """Returns, for each figure that stands alone in a condition that holds, the figure on the other side."""
    pairs = [
        pair
        for each in working_of(kb, path).conditions
        if each.result.verdict == HOLDS
        for pair in each.pairs
    ]
    return Places([*pairs, *((right, left) for left, right in pairs)])


def _states(kb: Snapshot, address: str) -> Places[str]:
    return Places((each.place, each.state) for each in accounts(kb, kb.by_address[address]))


class _Support:
    def __init__(self, kb: Snapshot, item: Item, found: list[Account]) -> None:
        self._kb, self._item, self._accounts = kb, item, found
        self.sheet = sheet_of(kb, item.path)

    @cached_property
    def _other_uses(self) -> Places[_Use]:
        """The inputs of the item's other calculations: those of its text, its tables and its derived checks."""
        results = {id(result): result for each in self._accounts for result in each.results}
        return _uses(
            (result, lambda _: True)
            for result in results.values()
            if result.claim.rule != WORKING and result.claim.evidence in (Evidence.DECLARED, Evidence.FORM)
        )

    def _is_an_input(self, places: list[Place], uses: Places[_Use]) -> bool:
        own = place_set(places)
        found = (use for place in places for use in uses.at(place))
        return any(use.result.claim.figure_place not in own and use.rests_on(use.place) for use in found)

    def _is_used_in(self, path: str, places: list[Place]) -> bool:
        kb = self._kb
        if self._is_an_input(places, kb.remembered(_uses_in_working, path)):
            return True
        others = (other for place in places for other in kb.remembered(_compared_with, path).at(place))
        states = (state for other in others for state in kb.remembered(_states, other.address).at(other))
        return any(state in (COMPUTED, PRINTED) for state in states)

    @cached_property
    def _readers(self) -> list[str]:
        reads.note(*reads.EVERYTHING)  # any working may come to read this file
        return [path for path in worked_files(self._kb, [self._item.path]) if path != self._item.path]

    def is_used(self, account: Account) -> bool:
        """Says whether a figure is an input of a calculation that holds, or one side of a condition that does."""
        holes = self.sheet.names[account.name].holes if self.sheet and account.name else []
        places = [account.place, *(hole.place for hole in holes)]
        if self._is_used_in(self._item.path, places) or self._is_an_input(places, self._other_uses):
            return True
        return any(self._is_used_in(path, places) for path in self._readers)


def unsupported(kb: Snapshot, item: Item) -> Iterator[Account]:
    """Yields the figures that are cited or unchecked, and those that are assumed or have no name and are not used."""
    found = accounts(kb, item)
    support = _Support(kb, item, found)
    unnamed = place_set(hole.place for hole in support.sheet.unnamed) if support.sheet else place_set(())
    for account in found:
        is_unnamed = account.state == UNACCOUNTED and not account.name and account.place in unnamed
        is_taken_as_given = account.state == ASSUMED or is_unnamed
        if account.state in (CITED, UNCHECKED) or (is_taken_as_given and not support.is_used(account)):
            yield account
