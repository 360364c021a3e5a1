"""Tells a record or a document that was renamed from one that was deleted while another was added."""

import re
from collections.abc import Iterable, Sequence

from validator.items import Item, stem
from validator.kb.snapshot import Snapshot
from validator.syntax.encoding import decode_lossy
from validator.syntax.errors import ReadError

_SAME_TEXT_OVERLAP = 0.6
_MAX_RENAME_PAIRS = 2500
# What a rename rewrites, apart from ids: the targets of links, and the quotes that an id may need.
_LINK_OR_QUOTE = r"""\[\[[^\[\]]*\]\]|\]\([^()]*\)|\]: *\S+|(?:href|src)=\S+|["']"""


def _lines(kb: Snapshot, item: Item) -> frozenset[str]:
    """Returns the lines of an item's file, or its fields if it shares that file."""
    if item.is_one_of_many:
        return frozenset(map(repr, kb.source(item).own.items()))
    try:
        return frozenset(line.strip() for line in decode_lossy(kb.read(item.path)).splitlines())
    except ReadError:
        return frozenset()


def _overlap(old: frozenset[str], new: frozenset[str]) -> float:
    return len(old & new) / max(len(old), len(new), 1)


def _name(item: Item) -> str:
    return item.key or item.path


def renamed_items(
    before: Snapshot, gone: Sequence[Item], after: Snapshot, arrived: Sequence[Item]
) -> dict[str, str]:
    """Returns new keys or paths by old, for the items that vanished while nearly the same text appeared elsewhere.

    Texts that differ only in what a rename rewrites are paired first, however short they are.
    """
    if not (gone and arrived):
        return {}
    old = {_name(item): _lines(before, item) for item in gone}
    new = {_name(item): _lines(after, item) for item in arrived}
    ids = sorted({item.id for item in (*gone, *arrived) if item.id}, key=len, reverse=True)
    rewritten = re.compile(rf"{_LINK_OR_QUOTE}|(?<![\w-])(?:{'|'.join(map(re.escape, ids))})(?![\w-])")

    def essence(item: Item, lines: frozenset[str]) -> tuple[str, frozenset[str]]:
        return item.type, frozenset(rewritten.sub("", line) for line in lines)

    renamed: dict[str, str] = {}

    def pair(item: Item, candidates: list[Item], least_overlap: float) -> None:
        free = (_name(other) for other in candidates if _name(other) in new)
        overlaps = {name: _overlap(old[_name(item)], new[name]) for name in free}
        best = max(overlaps, key=overlaps.__getitem__, default="")
        if best and overlaps[best] >= least_overlap:
            renamed[_name(item)] = best
            del new[best]

    twins: dict[object, list[Item]] = {}
    for item in arrived:
        twins.setdefault(essence(item, new[_name(item)]), []).append(item)
    for item in gone:
        pair(item, twins.get(essence(item, old[_name(item)]), []), 0)
    left = [item for item in gone if _name(item) not in renamed]
    if len(left) * len(new) <= _MAX_RENAME_PAIRS:
        for item in left:
            pair(item, [other for other in arrived if other.type == item.type], _SAME_TEXT_OVERLAP)
    return renamed


def moved_documents(before: Iterable[str], after: Iterable[str]) -> dict[str, str]:
    """Returns new paths by old, for files that have left one folder and turned up in just one other."""
    old, new = set(before), set(after)
    arrivals: dict[str, list[str]] = {}
    for path in new - old:
        arrivals.setdefault(stem(path), []).append(path)
    return {path: found[0] for path in old - new if len(found := arrivals.get(stem(path), [])) == 1}
