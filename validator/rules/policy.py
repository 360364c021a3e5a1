"""The rule about the assertions that the configuration makes of records."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from validator.config.definitions import Config, Policy
from validator.items import Item, Record
from validator.kb.change import Change
from validator.kb.snapshot import Snapshot
from validator.kb.source import Source
from validator.model import ERROR, FAILS, OFF, UNCHECKED, Fault, Place, plural, quote
from validator.rules.base import LINKS, NAMES, REFERENCES, Rule, Tallies, Tally, example

_CONFIG = {
    "kbcheck.toml": '[types.engine.policy.licensed]\nwhen = \'status == "verified"\'\nassert = "has(license)"\n'
    'message = "a verified engine states its license"\n'
}
# By policy, for each that applies: why it could not be evaluated, or "".
_Applied = dict[str, str]
_MOST_KEPT = 2000


class _Collected(NamedTuple):
    applied: _Applied
    waiting: Sequence[str]  # the policies that need the snapshot
    fields: dict[str, Any] | None  # all that those read of this record, so that it need not be loaded again


def _identity(policy: Policy, record: Record) -> str:
    """Returns the value by which the baseline knows a policy's fault.

    For a policy about a change it covers the values read, so that its waiver covers no later change.
    """
    if not policy.sees_change:
        return policy.name
    from validator.kb.policies import fields_read

    names = fields_read(policy)
    values = sorted((name, value) for name, value in record.value.items() if names is None or name in names)
    return f"{policy.name} {hashlib.sha256(ascii(values).encode()).hexdigest()[:12]}"


def _lasts(kb: Snapshot, item: Item, value: object) -> bool:
    if not item.type:
        return False
    policies = (each for each in kb.config.types[item.type].policies if each.sees_change)
    return any(_identity(policy, kb.record(item)) == value for policy in policies)


def _run(policies: Sequence[Policy], record: Record, tally: Tally, change: Change | None = None) -> _Applied:
    from validator.kb.policies import verdicts
    from validator.kb.scopes import Evaluation, RecordScope

    evaluation = Evaluation(sees_change=True)
    if change:
        evaluation = Evaluation(
            change.after, load=partial(_record, change.after), change=change, sees_change=True
        )
    root = RecordScope(record, evaluation)
    applied: _Applied = {}
    said = set()
    for policy in policies:
        for verdict, at, message in verdicts(policy, root):
            applied[policy.name] = applied.get(policy.name) or (message if verdict == UNCHECKED else "")
            # Rows that draw the same words about the same field are one fault.
            if verdict == FAILS and not ("{" in policy.message and (policy.name, message) in said):
                said.add((policy.name, message))
                tally.faults.append(_fault(policy, record, Place(record.address, at), message))
    return applied


def _fault(policy: Policy, record: Record, place: Place, message: str) -> Fault:
    label = f"the policy {quote(policy.name)}"
    help = policy.help or "correct the record, or `kbcheck waive` the finding"
    return Fault(
        RULE.name,
        place,
        record.key,
        _identity(policy, record),
        message,
        label,
        help,
        severity=policy.severity,
    )


_fields_by_setup: dict[str, frozenset[str] | None] = {}


def _fields_read(config: Config) -> frozenset[str] | None:
    """Returns the fields that the policies which read other records may read of any record, or None for all."""
    if config.identity not in _fields_by_setup:
        from validator.kb.policies import fields_read

        read = [
            fields_read(p) for kind in config.types.values() for p in kind.policies if p.reads_other_records
        ]
        _fields_by_setup.clear()
        _fields_by_setup[config.identity] = (
            None if None in read else frozenset(n for names in read for n in names or ())
        )
    return _fields_by_setup[config.identity]


def _collect(source: Source, tally: Tally) -> _Collected | None:
    if not (record := source.record) or not any(kind.policies for kind in source.config.types.values()):
        return None
    from validator.kb.policies import may_apply
    from validator.kb.scopes import Evaluation, RecordScope

    policies = [
        policy for policy in record.type.policies if policy.severity != OFF and not source.lacks_ancestor
    ]
    root = RecordScope(record, Evaluation())
    waiting = [policy.name for policy in policies if policy.reads_other_records and may_apply(policy, root)]
    fields = None
    if names := _fields_read(source.config):
        kept = {name: value for name, value in record.value.items() if name in names}
        with suppress(TypeError):  # the cache cannot hold a decimal's digits
            fields = kept if len(json.dumps(kept)) < _MOST_KEPT else None
    return _Collected(
        _run([policy for policy in policies if not policy.reads_other_records], record, tally),
        waiting,
        fields,
    )


def _collected(kb: Snapshot, item: Item) -> _Collected | None:
    found = kb.facts(item).collected.get(RULE.name)
    return _Collected(*found) if found else None


def _record(kb: Snapshot, item: Item) -> Record:
    collected = _collected(kb, item)
    if collected is None or collected.fields is None:
        return kb.record(item)
    return Record(item.address, kb.config.types[item.type], item.key or "", collected.fields)


def _check(change: Change, items: Sequence[Item], tallies: Tallies) -> None:
    """Runs the policies that read other records or the base, and says which policies could not be evaluated."""
    kb = change.after
    if not any(kind.policies for kind in kb.config.types.values()):
        return
    applied: dict[str, _Applied] = {}
    for item in items:
        if (collected := _collected(kb, item)) and collected.waiting:
            policies = [
                policy for policy in kb.config.types[item.type].policies if policy.name in collected.waiting
            ]
            with tallies.contained(item.path):
                applied[item.address] = _run(policies, _record(kb, item), tallies[item.path], change)
    tallies.notices += _notices(kb, applied)


def _notices(kb: Snapshot, applied: dict[str, _Applied]) -> Iterator[str]:
    unchecked: dict[str, list[tuple[str, str]]] = {}
    for item in kb.records:
        if collected := _collected(kb, item):
            # A run that is narrowed to some paths leaves the others' policies open.
            later = applied.get(item.address, dict.fromkeys(collected.waiting, ""))
            for name, reason in (collected.applied | later).items():
                unchecked.setdefault(name, [])
                if reason:
                    unchecked[name].append((item.path, reason))
    for name, found in unchecked.items():
        if found:
            path, reason = found[0]
            others = f" and {plural(len(found) - 1, 'other record')}" if len(found) > 1 else ""
            yield f"the policy {quote(name)} could not be evaluated for {path}{others}: {reason}"
    policies = (policy for kind in kb.config.types.values() for policy in kind.policies)
    users = (
        policy.name
        for policy in policies
        if policy.is_users and policy.severity != OFF and not policy.sees_change
    )
    for name in dict.fromkeys(users):
        if name not in unchecked:
            yield f"the policy {quote(name)} applies to no record"


RULE = Rule(
    "policy",
    ERROR,
    "A record breaks an assertion of the configuration.",
    "A policy has an `assert`, a `message`, and optionally `when`, `field`, `each`, `help` and a `severity` of its "
    "own. One that cannot be evaluated, or that applies to no record, gets a note.",
    failing=_CONFIG | example("engines", "vllm", "status: verified"),
    passing=_CONFIG | example("engines", "vllm", "status: verified\nlicense: Apache-2.0"),
    needs=(NAMES, REFERENCES, LINKS),
    collect=_collect,
    check_change=_check,
    lasts=_lasts,
    fields_off=lambda kind: (f"{p.each}.{p.field}".strip(".") for p in kind.policies if p.severity == OFF),
    reads_others=True,
    rank=lambda _: -1,
)
