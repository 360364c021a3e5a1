"""The configuration and the baseline of the base, in the names that records and documents have now."""

import hashlib
from collections.abc import Callable
from typing import Any

from validator.config.definitions import Config
from validator.engine.baseline import BaselineEntry
from validator.kb.change import Change
from validator.kb.meaning import LINK
from validator.kb.snapshot import Snapshot


def _with_texts(value: Any, rewrite: Callable[[str], str]) -> Any:
    """Returns a setting with each text in it that has a link rewritten, at any depth."""
    if isinstance(value, str):
        return rewrite(value) if "[[" in value else value
    if isinstance(value, dict):
        return {key: _with_texts(item, rewrite) for key, item in value.items()}
    if not isinstance(value, list | tuple):
        return value
    items = [_with_texts(item, rewrite) for item in value]
    return type(value)(*items) if hasattr(value, "_fields") else type(value)(items)


def with_full_links(kb: Snapshot, change: Change) -> Config:
    """Returns the configuration of either snapshot, with the present key of its record in each `[[link]]`."""
    types = _with_texts(kb.config.types, lambda text: change.respelling.with_full_links(kb, text))
    if types == kb.config.types:
        return kb.config
    identity = hashlib.sha256(ascii((kb.config.identity, types)).encode()).hexdigest()
    return kb.config._replace(types=types, identity=identity)


def entry_now(change: Change, entry: BaselineEntry) -> BaselineEntry:
    """Returns the entry that the same finding of the base has, once it goes by the present names."""
    if change.before is None or not change.changes_names:
        return entry
    record, value = change.respelling.new_name(entry.record), entry.value
    if isinstance(value, str):
        spellings = change.respelling.spellings(entry.record)
        if record != entry.record and entry.record.partition("/")[2] == value:
            value = record.partition("/")[2]  # the finding is about the record's own id
        else:
            value = spellings.get(value) or LINK.sub(lambda link: spellings.get(link[0], link[0]), value)
    return entry._replace(record=record, value=value)
