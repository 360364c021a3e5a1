"""How a record's fields differ from those of an earlier version. Rows are matched by what they hold, not by position."""

import itertools
from collections import Counter
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Any

from validator.model import FieldPath
from validator.syntax.edits import same_value

_LEAST_LIKENESS = 0.5
_MOST_PAIRS = 40_000  # past that, items that differ are paired in order
_LONGEST_COMPARED = 300


@dataclass
class Differences:
    """All paths are those of the present version.

    `replaced` has the old value of each field that has another now, and `removed` what each mapping or list has lost.
    `reordered` has the old items of each list whose order is another.
    """

    replaced: dict[FieldPath, Any] = field(default_factory=dict)
    added: set[FieldPath] = field(default_factory=set)
    removed: dict[FieldPath, dict[str | int, Any]] = field(default_factory=dict)
    reordered: dict[FieldPath, list[Any]] = field(default_factory=dict)
    shifted: set[FieldPath] = field(default_factory=set)  # the plain values that have another index now

    def touches(self, at: FieldPath) -> bool:
        """Says whether the value at a path, or anything in it, is other than it was."""
        changed = (*self.replaced, *self.added, *self.reordered, *self.shifted)
        if any(at[: len(path)] == path for path in changed):
            return True
        return any(path[: len(at)] == at for path in (*changed, *self.removed))


def _content(value: Any) -> str:
    """Returns a text that equal values share, whatever the order of their keys."""
    if isinstance(value, dict):
        return repr(sorted((key, _content(item)) for key, item in value.items()))
    return repr(value)


def _telling_keys(items: list[Any]) -> set[str]:
    """Returns the keys by which the rows of a list are told apart. A value that most of them share tells little."""
    rows = [item for item in items if isinstance(item, dict)]
    counts = Counter((key, _content(value)) for row in rows for key, value in row.items())
    widely_shared = {key for (key, _), count in counts.items() if count > max(len(rows) / 2, 1)}
    return {key for key, _ in counts} - widely_shared


def _likeness(old: Any, new: Any, telling_keys: set[str]) -> float:
    """Returns how alike two items of a list are, from 0 to 1."""
    if isinstance(old, dict) and isinstance(new, dict):
        shared = old.keys() & new.keys()
        keys = shared & telling_keys or shared
        return sum(same_value(old[key], new[key]) for key in keys) / max(len(keys), 1)
    if isinstance(old, str) and isinstance(new, str):
        return SequenceMatcher(None, old[:_LONGEST_COMPARED], new[:_LONGEST_COMPARED]).ratio()
    return 0


def _alike_pairs(old: dict[int, Any], new: dict[int, Any], telling_keys: set[str]) -> dict[int, int]:
    """Returns the old index of each item that was edited, by its new index. The most alike are paired first."""
    are_lists = all(isinstance(item, list) for item in (*old.values(), *new.values()))
    if len(old) * len(new) > _MOST_PAIRS or (are_lists and len(old) == len(new)):
        return dict(zip(new, old, strict=False))
    scored = []
    for now, was in itertools.product(new, old):
        scored.append((-_likeness(old[was], new[now], telling_keys), abs(now - was), now, was))
    pairs: dict[int, int] = {}
    taken: set[int] = set()
    for score, _, now, was in sorted(scored):
        if -score >= _LEAST_LIKENESS and now not in pairs and was not in taken:
            pairs[now] = was
            taken.add(was)
    return pairs


def _compare_lists(old: list[Any], new: list[Any], at: FieldPath, found: Differences) -> None:
    if len(old) == len(new) and not any(isinstance(item, str | dict | list) for item in (*old, *new)):
        # Numbers go by position, as in a shape.
        for index, (was, now) in enumerate(zip(old, new, strict=True)):
            _compare(was, now, (*at, index), found)
        return
    by_content: dict[str, list[int]] = {}
    for index, item in enumerate(old):
        by_content.setdefault(_content(item), []).append(index)
    gone, arrived = dict(enumerate(old)), {}
    old_indices: dict[int, int] = {}
    for index, item in enumerate(new):
        if same := by_content.get(_content(item)):
            old_indices[index] = same.pop(0)
            del gone[old_indices[index]]
        else:
            arrived[index] = item
    for now, was in _alike_pairs(gone, arrived, _telling_keys(old)).items():
        old_indices[now] = was
        _compare(gone.pop(was), arrived.pop(now), (*at, now), found)
    order = [old_indices[now] for now in sorted(old_indices)]
    if order != sorted(order):
        found.reordered[at] = old
    for now, was in old_indices.items():
        if now != was and not isinstance(new[now], dict):
            found.shifted.add((*at, now))
    found.added.update((*at, index) for index in arrived)
    for index, item in gone.items():
        found.removed.setdefault(at, {})[index] = item


def _compare(old: Any, new: Any, at: FieldPath, found: Differences) -> None:
    if isinstance(old, list) and isinstance(new, list):
        _compare_lists(old, new, at, found)
    elif isinstance(old, dict) and isinstance(new, dict):
        for key, item in old.items():
            if key in new:
                _compare(item, new[key], (*at, key), found)
            else:
                found.removed.setdefault(at, {})[key] = item
        found.added.update((*at, key) for key in new if key not in old)
    elif not same_value(old, new):
        found.replaced[at] = old


def differences(old: dict[str, Any], new: dict[str, Any]) -> Differences:
    """Returns what has become of a record's fields."""
    found = Differences()
    _compare(old, new, (), found)
    return found
