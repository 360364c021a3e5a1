"""What a record with no id may have been before a change. Its place in a list does not say, since that may move."""

import json
from typing import NamedTuple

from validator.items import Item, Record
from validator.kb.change import Change
from validator.kb.snapshot import Snapshot


class _Earlier(NamedTuple):
    kept: set[str]  # the contents of the records that the change leaves as they are
    gone: list[Record]


def _content(record: Record) -> str:
    return json.dumps(record.value, sort_keys=True, default=str)


def _unnamed(kb: Snapshot, paths: frozenset[str], type_name: str) -> dict[str, Record]:
    """Returns a type's records with no id in these files, by their contents."""
    items = (item for item in kb.records if item.type == type_name and item.path in paths)
    records = (kb.record(item) for item in items if item.readable and not item.id)
    return {_content(record): record for record in records}


class UnnamedRecords:
    """Pairs the records with no id on the two sides of a change, as far as their contents allow."""

    def __init__(self, change: Change) -> None:
        self._change = change
        self._by_type: dict[str, _Earlier] = {}

    def earlier_versions(self, item: Item) -> list[Record | None]:
        """Returns each version that a record may have had at the base, where None means that it is new."""
        change = self._change
        if change.before is None:
            return [None]
        record = change.after.record(item)
        if item.path not in change.reached:
            return [record]
        if item.type not in self._by_type:
            old = _unnamed(change.before, change.reached, item.type)
            new = _unnamed(change.after, change.reached, item.type)
            gone = [each for content, each in old.items() if content not in new]
            self._by_type[item.type] = _Earlier(old.keys() & new.keys(), gone)
        earlier = self._by_type[item.type]
        if _content(record) in earlier.kept:
            return [record]
        return [None, *(record._replace(value=each.value) for each in earlier.gone)]
