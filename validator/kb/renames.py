"""Tells a record or a document that was renamed from one that was deleted while another was added."""

from collections.abc import Iterable, Sequence

from validator.items import Item, stem
from validator.kb.snapshot import Snapshot
from validator.syntax.errors import ReadError

_SAME_RECORD_OVERLAP = 0.6
_MAX_RENAME_PAIRS = 2500


def _lines(kb: Snapshot, item: Item) -> set[object]:
    """Returns the lines of a record's file, or its fields if it shares that file."""
    if item.is_one_of_many:
        return set(map(repr, kb.source(item).own.items()))
    try:
        return {line.strip() for line in kb.read(item.path).splitlines()}
    except ReadError:
        return set()


def _label(key: str) -> str:
    return key.partition("/")[0]


def renamed_records(
    before: Snapshot, gone: Sequence[Item], after: Snapshot, arrived: Sequence[Item]
) -> dict[str, str]:
    """Returns new keys by old, for the records that vanished while nearly the same text appeared under another key."""
    if not gone or len(gone) * len(arrived) > _MAX_RENAME_PAIRS:
        return {}
    texts = {item.key or "": _lines(after, item) for item in arrived}
    renamed = {}
    for item in gone:
        key = item.key or ""
        old = _lines(before, item)
        peers = [other for other in texts if _label(other) == _label(key)]
        overlaps = [(len(old & texts[other]) / max(len(old), len(texts[other]), 1), other) for other in peers]
        overlap, best = max(overlaps, default=(0.0, ""))
        if overlap >= _SAME_RECORD_OVERLAP:
            renamed[key] = best
            del texts[best]
    return renamed


def moved_documents(before: Iterable[str], after: Iterable[str]) -> dict[str, str]:
    """Returns new paths by old, for files that have left one folder and turned up in just one other."""
    old, new = set(before), set(after)
    arrivals: dict[str, list[str]] = {}
    for path in new - old:
        arrivals.setdefault(stem(path), []).append(path)
    return {path: found[0] for path in old - new if len(found := arrivals.get(stem(path), [])) == 1}
