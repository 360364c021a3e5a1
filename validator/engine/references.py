"""Hands each broken reference to the rule that explains it."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any

from validator.items import Item
from validator.kb import usage
from validator.kb.origin import WHOLE_BASE, Memory
from validator.kb.snapshot import Snapshot
from validator.model import Fault, path_of, revived_fault
from validator.refs.uses import Use
from validator.rules.base import Rule, Tallies

_WORTH_KEEPING = 0.02  # of all files; fewer are linked faster than the result is written


def _explain(kb: Snapshot, rules: Sequence[Rule], uses: Iterable[Use], tallies: Tallies) -> None:
    for use in uses:
        tally = tallies[use.source.address]
        if use.is_link and not tally.has_room(use.place, use.source.key):
            continue
        with tallies.contained(use.source.path):
            for rule in rules:
                if rule.covers and rule.explain and rule.covers(use):
                    tally.faults.append(rule.explain(use, kb))


def _field_faults(
    kb: Snapshot, memory: Memory, rules: Sequence[Rule], crashes: list[str]
) -> dict[str, list[Fault]]:
    """Returns the faults of every reference field, by address.

    Each reads its own file and the records' names, so while no name changes, only changed files are linked again.
    """
    setup = (kb.naming, [rule.name for rule in rules], kb.schemas.identity)
    key = hashlib.blake2b(ascii(setup).encode(), digest_size=12).hexdigest()
    old_versions, known = memory.get(WHOLE_BASE, key) or (dict[str, str](), dict[str, Any]())
    versions = {path: file.version for path, file in kb.files.items()}
    changed = {path for path, version in versions.items() if not version or old_versions.get(path) != version}
    items = (item for item in kb.items if item.path in changed)
    fresh = Tallies()
    _explain(
        kb, rules, (use for item in items for use in usage.field_uses(kb, item, broken_only=True)), fresh
    )
    crashes += fresh.crashes
    faults = {at: list(map(revived_fault, rows)) for at, rows in known.items() if path_of(at) not in changed}
    faults |= {address: tally.faults for address, tally in fresh.items()}
    if len(changed) > _WORTH_KEEPING * len(versions) and not fresh.crashes:
        memory.put(WHOLE_BASE, key, (versions, faults))
    return faults


def check_references(kb: Snapshot, rules: Sequence[Rule], items: Sequence[Item], tallies: Tallies) -> None:
    """Adds a fault for each broken reference of these items that one of the rules covers."""
    rules = [rule for rule in rules if rule.covers]
    if not rules:
        return
    memory = None
    if items is kb.items and usage.names_settle_fields(kb):
        memory = kb.memory("fields")
    if memory is None:
        _explain(kb, rules, usage.uses(kb, items, broken_only=True), tallies)
        return
    for address, faults in _field_faults(kb, memory, rules, tallies.crashes).items():
        tallies[address].faults += faults
    _explain(
        kb, rules, (use for item in items for use in usage.text_uses(kb, item) if use.is_broken), tallies
    )
