"""Finds records that stand under a misspelling of the key at which a file of many keeps them."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from validator.config.definitions import RecordType
from validator.model import FieldPath, differs_in_number


def _fields_in(value: Any) -> set[str]:
    """Returns the names of the fields that a value would have as one record, or as several."""
    if isinstance(value, list):
        return {name for row in value if isinstance(row, dict) for name in row}
    if isinstance(value, dict):
        return value.keys() | _fields_in(list(value.values()))
    return set()


def _is_misspelling(key: str, meant: str) -> bool:
    """Says whether two keys are one slip apart, leaving aside case, separators and a plural's ending."""
    from rapidfuzz.distance import OSA

    whole = [re.sub(r"[\W_]", "", name.casefold()) for name in (key, meant)]
    singular = [re.sub(r"(?:ies|es|s|y)$", "", name) for name in whole]
    return min(OSA.distance(*whole), OSA.distance(*singular)) <= 1 and not differs_in_number(key, meant)


def _at(value: Any, steps: tuple[str, ...]) -> Any:
    for step in steps:
        value = value.get(step) if isinstance(value, dict) else None
    return value


def misspelt_keys(kind: RecordType, value: Any, holders: Collection[tuple[str, ...]]) -> Iterator[FieldPath]:
    """Yields each key of a file that is spelled nearly as one on the way to a type's records, and holds their like.

    `holders` are the places at which the file's types keep their records.
    """
    for depth, meant in enumerate(kind.holder):
        above = kind.holder[:depth]
        for key, held in _at(value, above).items():
            if any(holder[: depth + 1] == (*above, key) for holder in holders):
                continue
            fields = _fields_in(_at(held, kind.holder[depth + 1 :]))
            if fields and _is_misspelling(key, meant):
                usual = _fields_in(_at(value, kind.holder))
                if not usual or fields & usual:
                    yield (*above, key)
