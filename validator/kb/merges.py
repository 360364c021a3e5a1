"""Tells a record that was merged into another from one that was only deleted."""

from collections import defaultdict
from collections.abc import Iterator

from validator.items import Item, field_values
from validator.kb import usage
from validator.kb.change import Change
from validator.kb.meaning import LINK, by_name, meant_by
from validator.kb.snapshot import Snapshot
from validator.model import format_field
from validator.refs.same_rows import repeats, row_of
from validator.refs.sameness import identity
from validator.syntax.edits import same_value


def _targets(kb: Snapshot, item: Item) -> dict[str, set[str]]:
    """Returns the keys of the records that an item refers to, by field."""
    found = defaultdict(set)
    for use in usage.uses(kb, [item]):
        if (meant := meant_by(use.resolution)) and meant.key:
            found[format_field(use.place.at or (), indices=False)].add(meant.key)
    return found


def _places(change: Change, before: Snapshot) -> Iterator[tuple[set[str], set[str]]]:
    """Yields what each changed field and text, and the configuration, referred to and refers to now."""
    kb = change.after
    for item in kb.items_in(change.files):
        if old := change.item_before(item):
            now = _targets(kb, item)
            yield from ((keys, now[field]) for field, keys in _targets(before, old).items())
    if before.config != kb.config:
        yield _configured(before), _configured(kb)


def _configured(kb: Snapshot) -> set[str]:
    found = map(kb.resolve_anywhere, LINK.findall(repr(kb.config.types)))
    return {each.records[0].key or "" for each in found if len(each.records) == 1}


def _is_duplicate(before: Snapshot, gone: Item, after: Snapshot, kept: Item) -> bool:
    """Says whether a record has the `unique` value of one that is gone, or says all that it did."""
    if not (gone.readable and kept.readable):
        return False
    kind, old, new = before.config.types[gone.type], before.record(gone).value, after.record(kept).value

    def values(record: object, field: str) -> set[str]:
        found = (value for _, value in field_values(record, field) if isinstance(value, str))
        return set(found) if field in kind.unique_exact else set(filter(None, map(identity, found)))

    if any(values(old, field) & values(new, field) for field in (*kind.unique, *kind.unique_exact)):
        return True
    for unique in kind.unique_together:
        rows = [row for record in (old, new) if (row := row_of(record, unique))]
        if any(repeats(rows, is_exact=unique.is_exact)):
            return True
    return all(same_value(value, new.get(field)) for field, value in old.items() if field != kind.id_field)


def merged_records(change: Change) -> dict[str, str]:
    """Returns the key of the record that stands in for each deleted one, by that one's key.

    It is an older record of the same type, to which all that referred to the deleted one refers now. It must be new
    in one of those places, or else a duplicate: to drop one of two references is no merge.
    """
    before, after = change.before, change.after
    if before is None or not change.removed:
        return {}
    renamed, added = change.renamed_records, set(change.added)
    places = [({renamed.get(key, key) for key in old}, new) for old, new in _places(change, before)]
    old_items, new_items = before.shared(by_name), after.shared(by_name)
    merged = {}
    for key in change.removed:
        # A record that referred to its own duplicate is left with no reference.
        own = [(old, new) for old, new in places if key in old and new]
        if not own:
            continue
        gone = old_items[key]
        everywhere = set.intersection(*(new for _, new in own)) - added
        peers = [other for other in everywhere if new_items[other].type == gone.type]
        gained = [other for other in peers if any(other not in old for old, _ in own)]
        if len(gained) != 1:
            gained = [other for other in peers if _is_duplicate(before, gone, after, new_items[other])]
        if len(gained) == 1:
            merged[key] = gained[0]
    return merged
