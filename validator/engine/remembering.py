"""Keeps the results of slow work from run to run. A result stays valid while all that it read is unchanged."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from typing import Any, NamedTuple, TypeVar

from validator.items import Item
from validator.kb import reads
from validator.kb.snapshot import Snapshot
from validator.refs.names import ID

R = TypeVar("R")
# One file may be checked against the work tree, the index and a base.
_KEPT_RESULTS = 3


class _Row(NamedTuple):
    """A stored result, with what it read and a digest of what those reads found."""

    recorded: list[reads.Read]
    answers: str
    result: Any


def _digest(value: object) -> str:
    return hashlib.blake2b(ascii(value).encode(), digest_size=12).hexdigest()


def _all_versions(kb: Snapshot) -> str:
    versions = [(file.path, file.version) for file in kb.files.values()]
    return _digest([versions, kb.schemas.identity])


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


def remembered_results(
    kb: Snapshot,
    topic: str | None,
    items: Sequence[Item],
    work: Callable[[Item], R],
    revive: Callable[[Any], R],
    *,
    is_sound: Callable[[R], bool] = lambda _: True,
) -> list[R]:
    """Returns the result of some work on each item. It is done, in workers, only where no valid result is stored.

    Results are plain data, and `revive` rebuilds one from what JSON made of it. With no `topic`, nothing is stored.
    """
    if topic is None or (memory := kb.memory(topic)) is None:
        return kb.spread(work, items)

    def stored(item: Item) -> list[Any]:
        return memory.get(item.address, kb.files[item.path].version) or []

    def recorded_work(item: Item) -> _Row:
        with reads.Recording() as recorded:
            result = work(item)
        ordered = _telling(kb, recorded)
        return _Row(ordered, _answers(kb, ordered), result)

    results: dict[str, R] = {}
    for item in items:
        for recorded, answers, result in stored(item):
            if _answers(kb, recorded) == answers:
                results[item.address] = revive(result)
                break
    waiting = [item for item in items if item.address not in results]
    for item, row in zip(waiting, kb.spread(recorded_work, waiting), strict=True):
        results[item.address] = row.result
        version = kb.files[item.path].version
        if version and is_sound(row.result):
            memory.put(item.address, version, [row, *stored(item)][:_KEPT_RESULTS])
    return [results[item.address] for item in items]
