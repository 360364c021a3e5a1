"""Keeps the results of slow checks from run to run. A result stays valid while all that it read is unchanged."""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from validator.items import Item
from validator.kb import reads
from validator.kb.snapshot import Snapshot
from validator.model import revived_fault
from validator.refs.names import ID
from validator.rules.base import Rule, Tallies

# One file may be checked against the work tree, the index and a base.
_KEPT_RESULTS = 3


def _digest(value: object) -> str:
    return hashlib.blake2b(ascii(value).encode(), digest_size=12).hexdigest()


def _all_versions(kb: Snapshot) -> str:
    return _digest([(file.path, file.version) for file in kb.files.values()])


def _versions_of_type(kb: Snapshot, type_name: str) -> str:
    return _digest(
        [(item.address, kb.files[item.path].version) for item in kb.records if item.type == type_name]
    )


def _answer(kb: Snapshot, kind: str, subject: str) -> object:
    """Returns what a recorded read would find in this snapshot."""
    if kind == reads.FILE:
        return kb.files[subject].version if subject in kb.files else None
    if kind == reads.SUBJECTS:
        from validator.kb.subjects import Subjects

        return kb.shared(Subjects).among(subject.split("\n"))
    if kind == reads.ID:
        found = kb.resolve_anywhere(subject)
        # Any record may come to have a missing id, or be offered as the nearest.
        return found.records[0].address if found.kind == ID else kb.naming
    if kind == reads.TYPE:
        return kb.remembered(_versions_of_type, subject)
    return kb.naming if (kind, subject) == reads.NAMING else kb.shared(_all_versions)


def _telling(kb: Snapshot, recorded: set[reads.Read]) -> list[reads.Read]:
    """Returns the reads that no wider one takes in."""
    if reads.EVERYTHING in recorded:
        return [reads.EVERYTHING]
    if types := {subject for kind, subject in recorded if kind == reads.TYPE}:
        recorded = recorded - {(reads.FILE, item.path) for item in kb.records if item.type in types}
    return sorted(recorded)


def _answers(kb: Snapshot, recorded: Iterable[Sequence[str]]) -> str:
    """Returns a digest of what these reads find. An expression may also ask for the date."""
    return _digest([date.today(), *(_answer(kb, kind, subject) for kind, subject in recorded)])


def check_remembering(
    kb: Snapshot, rule: Rule, collected: Sequence[tuple[Item, Any]], tallies: Tallies
) -> None:
    """Runs a rule's `check` on each item for which no valid result is stored, in workers, and stores the results."""
    check, memory = rule.check, kb.memory
    assert check

    def stored(item: Item) -> list[Any]:
        version = kb.files[item.path].version
        return (memory is not None and memory.get(f"{item.address}\n{rule.name}", version)) or []

    waiting = []
    for item, data in collected:
        for recorded, answers, counts, faults in stored(item):
            if _answers(kb, recorded) == answers:
                tallies[item.path].extend(counts, map(revived_fault, faults))
                break
        else:
            waiting.append((item, data))

    def work(index: int) -> tuple[list[Any], list[str]]:
        item, data = waiting[index]
        own = Tallies()
        with reads.Recording() as recorded, own.contained(item.path):
            check(kb, item, data, own[item.path])
        ordered = _telling(kb, recorded)
        return [ordered, _answers(kb, ordered), own[item.path].counts, own[item.path].faults], own.crashes

    for (item, _), (row, crashes) in zip(waiting, kb.spread(work, range(len(waiting))), strict=True):
        _, _, counts, faults = row
        tallies[item.path].extend(counts, faults)
        tallies.crashes += crashes
        version = kb.files[item.path].version
        if memory is not None and version and not crashes:
            memory.put(f"{item.address}\n{rule.name}", version, [row, *stored(item)][:_KEPT_RESULTS])
