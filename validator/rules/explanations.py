"""Says whether a finding already explains why a policy or a derived check could not be evaluated.

It looks for the finding itself, so the answer is the same whichever rules are selected, and whatever is baselined.
"""

from collections.abc import Iterator

from validator.config.definitions import RefField
from validator.items import Item
from validator.kb.gaps import Gap
from validator.kb.reference_values import reference_values
from validator.kb.scopes import FieldRead
from validator.kb.snapshot import Snapshot
from validator.kb.usage import resolve_field
from validator.model import OFF, FieldPath
from validator.refs.names import ID
from validator.refs.uses import FIELD, OUT_OF_REACH, SOUND, Use
from validator.refs.values import is_no_reference, references_in
from validator.rules import ref_dangling, rule_of, schema
from validator.schema.violations import violations


def _is_about(at: FieldPath, read: FieldRead) -> bool:
    """Says whether a path is that of a field that was read, or of an item of its list."""
    return at[: len(read.at)] == read.at and all(isinstance(step, int) for step in at[len(read.at) :])


def _is_reported(kb: Snapshot, item: Item, field: RefField, value: str) -> bool:
    """Says whether a reference is broken and has a finding, or leads to a file that has one for being unreadable."""
    resolution = resolve_field(kb, value, field)
    if resolution.kind in SOUND:
        return resolution.kind == OUT_OF_REACH or (
            resolution.kind == ID and not resolution.records[0].readable
        )
    rule = rule_of(Use(item, FIELD, item.home, value, resolution, field))
    return field.severity != OFF and not kb.config.is_off(rule.name, item.path)


def _schema_faults(kb: Snapshot, read: FieldRead) -> Iterator[FieldPath]:
    """Yields the paths that a record's schema findings are about. One on a misspelt field is about the right one too."""
    record = read.record
    if kb.config.is_off(schema.RULE.name, record.path):
        return
    for found in violations(kb.schemas, record.type.name, record.value):
        yield found.at
        if found.on_key:
            yield from ((*found.at[:-1], name) for name in found.candidates)


def _reference_faults(kb: Snapshot, read: FieldRead) -> Iterator[FieldPath]:
    """Yields the paths of a record's references that have a finding."""
    record = read.record
    item = kb.by_address[record.address]
    for field in record.type.refs.values():
        values = reference_values(record, field)
        if field.severity != OFF and not kb.config.is_off(ref_dangling.RULE.name, item.path):
            yield from (at for at, value in values if is_no_reference(field, value))
        for value, at, _ in references_in(field, values, item.path):
            if _is_reported(kb, item, field, value):
                yield at


def _has_finding(kb: Snapshot, read: FieldRead) -> bool:
    return any(_is_about(at, read) for at in (*_schema_faults(kb, read), *_reference_faults(kb, read)))


def _is_reported_orphan(kb: Snapshot, heir: Item) -> bool:
    """Says whether the reference at which a record's line of ancestors breaks off has a finding."""
    line = [heir, *(kb.by_address[address] for address in heir.ancestors or ())]
    return any(
        _is_reported(kb, item, kb.config.types[item.type].refs[field], value)
        for item in line
        for field, value in item.parents
    )


def is_explained(kb: Snapshot, gap: Gap) -> bool:
    """Says whether a finding on a field, a reference or a file that a check read accounts for a gap."""
    return (
        bool(gap.unreadable)
        or any(_is_reported_orphan(kb, heir) for heir in gap.orphans)
        or any(_has_finding(kb, read) for read in gap.causes)
    )
