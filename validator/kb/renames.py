"""Tells a record or a document that was renamed from one that was deleted while another was added."""

import re
from collections.abc import Iterable, Mapping, Sequence

from validator.items import Item, Stage, stem
from validator.kb import usage
from validator.kb.meaning import by_name, meant_by
from validator.kb.snapshot import Snapshot
from validator.refs.names import MISSING
from validator.refs.uses import FILE_LINK
from validator.syntax.encoding import decode_lossy
from validator.syntax.errors import ReadError

_SAME_TEXT_OVERLAP = 0.6
_MAX_RENAME_PAIRS = 2500
_QUOTES = str.maketrans("", "", "\"'")


def _replaced(lines: Iterable[str], names: Mapping[str, str]) -> frozenset[str]:
    """Returns lines with each of these names replaced where it stands whole."""
    choices = "|".join(map(re.escape, sorted(filter(None, names), key=len, reverse=True)))
    if not choices:
        return frozenset(lines)
    pattern = re.compile(rf"(?<![\w-])(?:{choices})(?![\w-])")
    return frozenset(pattern.sub(lambda found: names[found[0]], line) for line in lines)


def _lines(kb: Snapshot, item: Item, other: Snapshot) -> frozenset[str]:
    """Returns the lines of an item's file, or its fields if it shares that file, as a rename or a repair leaves them.

    Each reference gives way to its target's name, or to nothing if the `other` snapshot has none of that name.
    """
    try:
        if item.is_one_of_many:
            lines = list(map(repr, kb.source(item).own.items()))
        else:
            lines = decode_lossy(kb.read(item.path)).splitlines()
    except ReadError:
        return frozenset()
    known = other.shared(by_name)
    targets = {}
    for use in usage.uses(kb, [item]):
        if target := meant_by(use.resolution):
            targets[use.value] = _name(target) if _name(target) in known else ""
        elif use.via == FILE_LINK and use.resolution.kind != MISSING:
            targets[use.value] = kb.links.linked_path(use.value, item)
    # An id may need quotes that the last one did not.
    return frozenset(line.strip().translate(_QUOTES) for line in _replaced(lines, targets))


def _overlap(old: frozenset[str], new: frozenset[str]) -> float:
    return len(old & new) / max(len(old), len(new), 1)


def _name(item: Item) -> str:
    return item.key or item.path


def _referrers(kb: Snapshot) -> dict[str, set[object]]:
    """Returns, by name, the marks of where each item is referred to: the field, alone and with its record."""
    kb.prepare(Stage.FACTS, kb.items)
    found: dict[str, set[object]] = {}
    for use in usage.uses(kb):
        if target := meant_by(use.resolution):
            found.setdefault(_name(target), set()).update((use.place.at, (_name(use.source), use.place.at)))
    return found


def _in_its_place(before: Snapshot, item: Item, after: Snapshot, twins: list[Item]) -> list[Item]:
    """Returns those of several items with one text that are referred to most as `item` was, and stand where it did."""
    if len(twins) < 2:
        return twins
    old, new = before.shared(_referrers).get(_name(item), set()), after.shared(_referrers)
    fits = []
    for twin in twins:
        now = new.get(_name(twin), set())
        fits.append((len(old & now), -len(old ^ now), twin.address == item.address))
    best = max(fits)
    return [twin for twin, fit in zip(twins, fits, strict=True) if fit == best]


def renamed_items(
    before: Snapshot, gone: Sequence[Item], after: Snapshot, arrived: Sequence[Item]
) -> dict[str, str]:
    """Returns new keys or paths by old, for the items that vanished while nearly the same text appeared elsewhere.

    Texts that differ only in what a rename rewrites are paired first, however short they are.
    """
    if not (gone and arrived):
        return {}
    before.prepare(Stage.FACTS, gone)
    after.prepare(Stage.FACTS, arrived)
    old = {_name(item): _lines(before, item, after) for item in gone}
    new = {_name(item): _lines(after, item, before) for item in arrived}

    def essence(item: Item, lines: frozenset[str]) -> tuple[str, frozenset[str]]:
        return item.type, _replaced(lines, {item.id: ""})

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
        # A field that only happens to hold the id is left as it is by a rename.
        lines = old[_name(item)]
        forms = dict.fromkeys((essence(item, lines), (item.type, lines)))
        alike = [twin for form in forms for twin in twins.get(form, [])]
        if len(alike) ** 2 <= _MAX_RENAME_PAIRS:
            pair(item, _in_its_place(before, item, after, [each for each in alike if _name(each) in new]), 0)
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
