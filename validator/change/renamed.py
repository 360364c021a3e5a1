"""The configuration and the baseline of the base, in the names that records and documents have now."""

import hashlib
import re
from collections.abc import Callable
from typing import Any

from validator.config.definitions import Config
from validator.engine.baseline import BaselineEntry, Matched, policy_name
from validator.kb.change import Change
from validator.kb.snapshot import Snapshot
from validator.model import Fault
from validator.rules import RULES

# The target of a wikilink, of a Markdown link, or of a path in a code span.
_TARGET = re.compile(r"(?<=\[\[)[^\[\]|#\\]+|(?<=\]\()[^\s()]+|(?<=`)[^\s`]+(?=`)")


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
        if entry.rule != "schema" and entry.record.partition("/")[2] == value:
            value = record.partition("/")[2]  # the finding is about the record's own id
        else:
            value = spellings.get(value) or _TARGET.sub(lambda link: spellings.get(link[0], link[0]), value)
    return entry._replace(record=record, value=value)


def _has_shifted(old: BaselineEntry, fault: Fault, change: Change) -> bool:
    """Says whether a rename has moved the finding of a cycle or of two duplicates to another of their records."""
    kb = change.after
    places = (fault.place, *(place for place, _ in fault.related))
    keys = {kb.by_address[place.address].key for place in places if place.address in kb.by_address}
    return old.record in keys and not keys.isdisjoint(change.renamed_records.values())


def _is_reworded(old: BaselineEntry, new: BaselineEntry, fault: Fault, change: Change) -> bool:
    """Says whether a finding has another value only because its record spells its id or its references anew."""
    address = fault.place.address
    if old.record != new.record or address not in change.earlier:
        return False
    # A schema's finding has the field's value, and a policy's may have a digest of the values that it reads.
    is_same_policy = new.rule == "policy" and policy_name(old.value) == policy_name(new.value)
    return (new.rule == "schema" or is_same_policy) and change.respelling.is_only_respelled(address)


def without_followers(
    gone: list[BaselineEntry], added: list[BaselineEntry], matched: Matched, change: Change
) -> list[BaselineEntry]:
    """Returns the `added` entries, less those that stand for an entry which is `gone` and follow it through a rename."""
    if not (gone and added and change.before and change.changes_names):
        return added
    waiting: dict[tuple[str, str, str], list[BaselineEntry]] = {}
    for entry in gone:
        waiting.setdefault((entry.rule, entry.field, entry.reason), []).append(entry_now(change, entry))
    faults = dict(zip(map(id, matched.used), matched.covered, strict=True))

    def follows(old: BaselineEntry, new: BaselineEntry) -> bool:
        if not (fault := faults.get(id(new))) or new.rule != fault.rule:
            return False
        if RULES[new.rule].is_shared:
            return _has_shifted(old, fault, change)
        return _is_reworded(old, new, fault, change)

    left = []
    for entry in added:
        candidates = waiting.get((entry.rule, entry.field, entry.reason), [])
        if old := next((each for each in candidates if follows(each, entry)), None):
            candidates.remove(old)
        else:
            left.append(entry)
    return left
