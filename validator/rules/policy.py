"""The rule about the assertions that the configuration makes of records."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from validator.config.definitions import Config, Policy
from validator.items import Item, Record
from validator.kb.change import Change
from validator.kb.neighbours import may_mention
from validator.kb.snapshot import Snapshot
from validator.kb.source import Source
from validator.model import ERROR, FAILS, OFF, UNCHECKED, Fault, Place, plural, quote
from validator.rules.base import LINKS, NAMES, REFERENCES, Rule, Tallies, Tally, example

if TYPE_CHECKING:
    from validator.kb.policies import PolicyVerdict

_CONFIG = {
    "kbcheck.toml": '[types.engine.policy.licensed]\nwhen = \'status == "verified"\'\nassert = "has(license)"\n'
    'message = "a verified engine states its license"\n'
}
# By policy, for each that applies: why it could not be evaluated, if another finding says so, or "".
_Applied = dict[str, str]
_MOST_KEPT = 2000
_MOST_VERSIONS = 50
_STUCK = " (not evaluated)"


class _Collected(NamedTuple):
    applied: _Applied
    waiting: Sequence[str]  # the policies that need the snapshot
    in_doubt: Sequence[str]  # those that the record alone left unchecked
    if_mentioning: Sequence[str]  # those that need the snapshot only if its text names a record
    fields: (
        dict[str, Any] | None
    )  # all that the waiting ones read of this record, so that it need not be loaded again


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
    return any(_identity(policy, kb.record(item)) == str(value).removesuffix(_STUCK) for policy in policies)


def _report(
    policy: Policy, record: Record, found: "list[PolicyVerdict]", tally: Tally, applied: _Applied
) -> None:
    """Adds the faults among a policy's verdicts on a record to the tally, and notes whether it applied."""
    said: set[object] = set()
    for verdict, at, message, is_stuck in found:
        is_explained = verdict == UNCHECKED and not is_stuck
        applied[policy.name] = applied.get(policy.name) or (message if is_explained else "")
        # Rows that draw the same words about the same field are one fault.
        if verdict == FAILS and not ("{" in policy.message and message in said):
            said.add(message)
            tally.faults.append(_fault(policy, record, Place(record.address, at), message))
        elif is_stuck and (at, message) not in said:
            said.add((at, message))
            tally.faults.append(_stuck_fault(policy, record, Place(record.address, at), message))


def _stuck_fault(policy: Policy, record: Record, place: Place, reason: str) -> Fault:
    fault = _fault(policy, record, place, f"the policy {quote(policy.name)} cannot be evaluated: {reason}")
    help = f"correct the record, or else `types.{record.type.name}.policy.{policy.name}`, whose `when` can leave it out"
    return fault._replace(value=fault.value + _STUCK, label="", help=help)


def _is_in_doubt(found: "list[PolicyVerdict]") -> bool:
    return any(each.verdict == UNCHECKED for each in found)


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
    from validator.kb.policies import holds_if_nothing_is_mentioned, may_apply, verdicts
    from validator.kb.scopes import Evaluation, RecordScope

    root = RecordScope(record, Evaluation(sees_change=True))
    applied: _Applied = {}
    waiting, in_doubt, if_mentioning = [], [], []
    for policy in record.type.policies:
        if policy.severity == OFF:
            continue
        if source.lacks_ancestor:
            in_doubt.append(policy.name)
        elif policy.reads_other_records:
            if holds_if_nothing_is_mentioned(policy, root):
                if_mentioning.append(policy.name)
                applied[policy.name] = ""
            elif may_apply(policy, root):
                waiting.append(policy.name)
        elif _is_in_doubt(found := list(verdicts(policy, root, lambda _: True))):
            in_doubt.append(policy.name)
        else:
            _report(policy, record, found, tally, applied)
    fields = None
    if names := _fields_read(source.config):
        kept = {name: value for name, value in record.value.items() if name in names}
        with suppress(TypeError):  # the cache cannot hold a decimal's digits
            fields = kept if len(json.dumps(kept)) < _MOST_KEPT else None
    return _Collected(applied, waiting, in_doubt, if_mentioning, fields)


def _collected(kb: Snapshot, item: Item) -> _Collected | None:
    found = kb.facts(item).collected.get(RULE.name)
    return _Collected(*found) if found else None


def _record(kb: Snapshot, item: Item) -> Record:
    collected = _collected(kb, item)
    if collected is None or collected.fields is None:
        return kb.record(item)
    return Record(item.address, kb.config.types[item.type], item.key or "", collected.fields)


def _verdicts(change: Change, item: Item, policy: Policy, *, is_in_doubt: bool) -> "list[PolicyVerdict]":
    """Returns a policy's verdicts on a record. Only where they are in doubt are the records loaded whole."""
    from validator.kb.policies import verdicts
    from validator.kb.scopes import Evaluation, RecordScope

    kb = change.after
    if policy.sees_change and not item.id:
        return _verdicts_without_id(change, item, policy)
    if not is_in_doubt:
        quick = Evaluation(kb, load=partial(_record, kb), before=change.record_before, sees_change=True)
        found = list(verdicts(policy, RecordScope(_record(kb, item), quick), lambda _: True))
        if not _is_in_doubt(found):
            return found
    return _sure_verdicts(kb, item, policy, change.record_before)


def _sure_verdicts(
    kb: Snapshot, item: Item, policy: Policy, before: Callable[[Record], Record | None]
) -> "list[PolicyVerdict]":
    """Returns a policy's verdicts on a record, of which each that is unchecked says whether a finding explains it."""
    from validator.kb.policies import verdicts
    from validator.kb.scopes import Evaluation, RecordScope
    from validator.rules.explanations import is_explained

    root = RecordScope(kb.record(item), Evaluation(kb, before=before, sees_change=True))
    return list(verdicts(policy, root, partial(is_explained, kb)))


def _verdicts_without_id(change: Change, item: Item, policy: Policy) -> "list[PolicyVerdict]":
    """Returns the verdicts of a policy about a change, if they are the same whichever record this one was before."""
    from validator.kb.policies import PolicyVerdict
    from validator.kb.unnamed import UnnamedRecords

    def verdicts_after(version: Record | None) -> list[PolicyVerdict]:
        def before(record: Record) -> Record | None:
            return version if record.address == item.address else change.record_before(record)

        return _sure_verdicts(change.after, item, policy, before)

    versions = change.shared(UnnamedRecords).earlier_versions(item)
    if len(versions) <= _MOST_VERSIONS:
        outcomes = list(map(verdicts_after, versions))
        if len({any(each.verdict == FAILS or each.is_stuck for each in found) for found in outcomes}) == 1:
            return outcomes[-1]
    reason = f"it depends on which record this one was before, and with no `types.{item.type}.id-field` that is unknown"
    return [PolicyVerdict(UNCHECKED, (), reason, is_stuck=True)]


def _waiting(kb: Snapshot, item: Item, collected: _Collected) -> list[str]:
    """Returns the policies that the record alone could not settle."""
    names = [*collected.waiting, *collected.in_doubt]
    if collected.if_mentioning and may_mention(kb, item):
        names += collected.if_mentioning
    return names


def _check(change: Change, items: Sequence[Item], tallies: Tallies) -> None:
    """Runs the policies that read other records or the base, and those that a record alone left in doubt."""
    kb = change.after
    if not any(kind.policies for kind in kb.config.types.values()):
        return
    applied: dict[str, _Applied] = {}
    for item in items:
        collected = _collected(kb, item)
        if not (collected and (waiting := _waiting(kb, item, collected))):
            continue
        own = applied[item.address] = {}
        with tallies.contained(item.path):
            for policy in kb.config.types[item.type].policies:
                if policy.name in waiting:
                    found = _verdicts(change, item, policy, is_in_doubt=policy.name in collected.in_doubt)
                    _report(policy, _record(kb, item), found, tallies[item.path], own)
    tallies.notices += _notices(kb, items, applied)


def _notices(kb: Snapshot, items: Sequence[Item], applied: dict[str, _Applied]) -> Iterator[str]:
    unchecked: dict[str, list[tuple[str, str]]] = {}
    seen: set[str] = set()
    for item in items:
        if collected := _collected(kb, item):
            own = collected.applied | applied[item.address] if item.address in applied else collected.applied
            seen.update(own)
            if any(own.values()):
                for name in filter(own.get, own):
                    unchecked.setdefault(name, []).append((item.path, own[name]))
    for name, found in unchecked.items():
        path, reason = found[0]
        others = f" and {plural(len(found) - 1, 'other record')}" if len(found) > 1 else ""
        yield f"the policy {quote(name)} could not be evaluated for {path}{others}: {reason}"
    if len(items) < len(kb.items):
        return  # a policy may apply to one of the others
    policies = (policy for kind in kb.config.types.values() for policy in kind.policies)
    users = (
        policy.name
        for policy in policies
        if policy.is_users and policy.severity != OFF and not policy.sees_change
    )
    for name in dict.fromkeys(users):
        if name not in seen:
            yield f"the policy {quote(name)} applies to no record"


RULE = Rule(
    "policy",
    ERROR,
    "A record breaks an assertion of the configuration.",
    "A policy has an `assert`, a `message`, and optionally `when`, `field`, `each`, `help` and a `severity` of its "
    "own. One that cannot be evaluated on a record is a finding too, unless a finding on a field or a reference that "
    "it reads explains why. One that applies to no record gets a note.",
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
