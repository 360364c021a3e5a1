"""Runs the checks that need the whole knowledge base, and gathers every fault."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from validator.engine.references import check_references
from validator.engine.remembering import remembered_results
from validator.items import Item, Numbers, Stage, with_working
from validator.kb.change import Change
from validator.kb.snapshot import Snapshot
from validator.model import Fault, path_of, revived_fault
from validator.rules import RULES
from validator.rules.base import Rule, Tallies


class Linked(NamedTuple):
    """Every fault, before severities and the baseline have their say."""

    faults: list[Fault]
    verdicts: dict[str, list[int]]  # how many claims of each file hold, fail and are unchecked
    crashes: list[str]  # internal errors, each naming its file
    notices: list[str]  # what could not be checked
    read: Collection[str] | None  # the files whose numbers were read, if not all
    items: Sequence[Item]  # those that were checked

    def has_read(self, path: str) -> bool:
        """Says whether the numbers of a file were read."""
        return self.read is None or path in self.read


def _chosen(kb: Snapshot, paths: Iterable[str] | None) -> Sequence[Item]:
    """Returns the items of some files, of their heirs and of their working."""
    if paths is None:
        return kb.items
    return kb.items_in(sorted(with_working(kb.with_heirs(paths))))


def _at_holders(kb: Snapshot, faults: list[Fault]) -> list[Fault]:
    """Moves each fault in an inherited field to the record that holds the field, where it is given once."""
    found: dict[object, Fault] = {}
    own = {(fault.rule, fault.place, repr(fault.value)) for fault in faults}
    for fault in faults:
        place = kb.held(fault.place)
        related = tuple((kb.held(each), note) for each, note in fault.related)
        key = (fault.rule, place, repr(fault.value))
        if place == fault.place:
            found[len(found)] = fault._replace(related=related)
        elif key not in own:
            holder, heir = kb.by_address[place.address], kb.by_address[fault.place.address]
            first = found.get(key) or fault._replace(place=place, record=holder.key, related=related)
            found[key] = first._replace(
                related=(*first.related, (heir.home, "inherits it")), is_inherited=True
            )
    return list(found.values())


class _Outcome(NamedTuple):
    """What a slow check found in one item."""

    counts: list[int]
    faults: list[Fault]
    crashes: list[str]


def _revived_outcome(row: list[Any]) -> _Outcome:
    counts, faults, crashes = row
    return _Outcome(counts, list(map(revived_fault, faults)), crashes)


def _check_slowly(kb: Snapshot, rule: Rule, collected: list[tuple[Item, Any]], tallies: Tallies) -> None:
    """Runs a rule's `check` in workers, on each item for which no valid result is stored."""
    items = [item for item, _ in collected]
    data_of = {item.address: data for item, data in collected}

    def work(item: Item) -> _Outcome:
        assert rule.check
        own = Tallies()
        with own.contained(item.path):
            rule.check(kb, item, data_of[item.address], own[item.path])
        return _Outcome(own[item.path].counts, own[item.path].faults, own.crashes)

    outcomes = remembered_results(
        kb, rule.name, items, work, _revived_outcome, is_sound=lambda outcome: not outcome.crashes
    )
    for item, outcome in zip(items, outcomes, strict=True):
        tallies[item.path].extend(outcome.counts, outcome.faults)
        tallies.crashes += outcome.crashes


def _check_items(kb: Snapshot, rule: Rule, collected: list[tuple[Item, Any]], tallies: Tallies) -> None:
    assert rule.check
    if rule.has_work:
        if waiting := [(item, data) for item, data in collected if rule.has_work(kb, item, data)]:
            _check_slowly(kb, rule, waiting, tallies)
        return
    for item, data in collected:
        with tallies.contained(item.path):
            rule.check(kb, item, data, tallies[item.path])


def _add_counts(verdicts: dict[str, list[int]], path: str, counts: Sequence[int]) -> None:
    verdicts[path] = [known + more for known, more in zip(verdicts[path], counts, strict=True)]


def _gathered(
    kb: Snapshot, items: Sequence[Item], numbers: list[tuple[Item, Numbers]], tallies: Tallies
) -> tuple[list[Fault], dict[str, list[int]]]:
    faults = [fault for item in items for fault in kb.facts(item).faults]
    verdicts = {item.path: [0, 0, 0] for item in items}
    for item, own in numbers:
        faults += own.faults
        if any(own.verdicts):
            _add_counts(verdicts, item.path, own.verdicts)
    for address, tally in tallies.items():
        faults += tally.faults
        if any(tally.counts) and path_of(address) in verdicts:
            _add_counts(verdicts, path_of(address), tally.counts)
    return _at_holders(kb, faults) if kb.heirs else faults, verdicts


def link(change: Change, paths: Iterable[str] | None = None, read: Collection[str] | None = None) -> Linked:
    """Checks the snapshot after a change. With `paths`, the faults of other files may be missing.

    With `read`, the numbers of other files are left out.
    """
    kb = change.after
    items = _chosen(kb, paths)
    rules = [rule for name, rule in RULES.items() if name in kb.rules]
    with_numbers = []
    if any(rule.read for rule in rules):
        with_numbers = [item for item in items if read is None or item.path in read]
    kb.prepare(Stage.NUMBERS, with_numbers, Stage.FACTS)
    kb.prepare(Stage.FACTS, items)
    facts = [(item, kb.facts(item)) for item in items]
    numbers = [(item, kb.numbers(item)) for item in with_numbers]

    tallies = Tallies()
    check_references(kb, rules, items, tallies)
    # A check that two rules share runs once.
    for rule in {rule.check or rule.name: rule for rule in rules}.values():
        if rule.check:
            collected = [
                (item, own.collected[rule.name]) for item, own in facts if rule.name in own.collected
            ]
            collected += [
                (item, own.collected[rule.name]) for item, own in numbers if rule.name in own.collected
            ]
            _check_items(kb, rule, collected, tallies)
        if rule.check_all:
            with tallies.contained(rule.name):
                rule.check_all(kb, tallies)
        if rule.check_items:
            with tallies.contained(rule.name):
                rule.check_items(kb, items, tallies)
        if rule.check_change:
            with tallies.contained(rule.name):
                rule.check_change(change, items, tallies)
    faults, verdicts = _gathered(kb, items, numbers, tallies)
    return Linked(faults, verdicts, tallies.crashes, tallies.notices, read, items)
