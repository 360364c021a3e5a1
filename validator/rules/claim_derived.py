from collections.abc import Iterator
from typing import Any, NamedTuple

from validator.config.definitions import Derived
from validator.items import Item, Record, field_values
from validator.kb.snapshot import Snapshot
from validator.kb.source import Source
from validator.model import FAILS, OFF, WARNING, Fault, Place, plain_value, quote
from validator.refs.names import ID
from validator.rules import file_limit
from validator.rules.base import NAMES, WAIVE, Rule, Tally, example


class _Collected(NamedTuple):
    reads_others: bool
    users_fields: list[str]  # those of its type's that the record has


def _run(record: Record, checks: list[Derived], tally: Tally, kb: Snapshot | None = None) -> None:
    from validator.claims.declared.derived import describe, is_range_check, names_read, outcomes
    from validator.kb.scopes import Reads, RecordScope

    root, failed = RecordScope(record, Reads(kb)), set()
    for check in checks:
        if (
            check.severity == OFF
            or check.after in failed
            or record.value.get(check.each or check.field) is None
        ):
            continue
        for scope, outcome in outcomes(check, root):
            if outcome.is_past_limit:
                place = Place(record.address, (check.each,))
                limit = Fault(
                    file_limit.RULE.name,
                    place,
                    record.key,
                    None,
                    f"{outcome.reason}, so its rows are not checked",
                    help="split the record",
                )
                tally.faults += [limit] * (limit not in tally.faults)
            if outcome.verdict != FAILS and not tally.keeps_claims:
                tally.count([] if is_range_check(check) else [outcome.verdict])
                continue
            claim, value = describe(RULE.name, check, scope, outcome), plain_value(scope.fields[check.field])
            fault = Fault(
                RULE.name,
                claim.place,
                claim.record,
                value,
                claim.working,
                claim.hint,
                check.help or WAIVE,
                related=claim.inputs,
                severity=check.severity,
                texts=tuple(name for name in names_read(check) or () if type(record.value.get(name)) is str),
            )
            failed |= {check.name} if outcome.verdict == FAILS else set()
            if not is_range_check(check):
                tally.record(claim, fault)
            elif outcome.verdict == FAILS:
                tally.faults.append(fault)


def _read(source: Source, tally: Tally) -> None:
    if source.record:
        _run(source.record, source.record.type.checks_by_reach[0], tally)


def _collect(source: Source, tally: Tally) -> _Collected | None:
    if not (record := source.record):
        return None
    from validator.claims.declared.derived import applicable
    from validator.kb.scopes import Reads, RecordScope

    far = record.type.checks_by_reach[1]
    reads_others = any(
        True
        for check in far
        if record.value.get(check.each or check.field) is not None
        for _ in applicable(
            check if check.has_own_condition else check._replace(when=""), RecordScope(record, Reads())
        )
    )
    users_fields = [name for name in record.type.users_fields if field_values(record.value, name)]
    return _Collected(reads_others, users_fields) if reads_others or users_fields else None


def _check(kb: Snapshot, item: Item, collected: Any, tally: Tally) -> None:
    if _Collected(*collected).reads_others:
        _run(kb.record(item), kb.config.types[item.type].checks_by_reach[1], tally, kb)


def _notices(kb: Snapshot) -> Iterator[str]:
    for name, kind in kb.config.types.items():
        if not kind.users_fields:
            continue
        from validator.config.expressions import records_read

        records = [item for item in kb.records if item.type == name]
        present = {
            field
            for item in records
            for field in _Collected(*item.collected.get(RULE.name, (False, []))).users_fields
        }
        for field in kind.users_fields if records else ():
            if field not in present:
                yield f"`types.{name}`: no record has the field {quote(field)}"
        for check in kind.derived:
            for reference in records_read(check):
                if kb.resolve_anywhere(reference).kind != ID:
                    yield f"`types.{name}.derived.{check.name}` cannot run: no record has the id {quote(reference)}"


RULE = Rule(
    "claim-derived",
    WARNING,
    "A field disagrees with the formula over other fields.",
    "The checks, with their conditions and exceptions, are declared in the configuration, where you "
    "can add your own. A check whose inputs are missing is unchecked. kbcheck never rewrites a number: "
    "any of the fields may be the wrong one.",
    failing=example("models", "small", "active_params_b: 8\nflops_per_token_active: 48e9"),
    passing=example("models", "small", "active_params_b: 8\nflops_per_token_active: 16e9"),
    needs=(NAMES,),
    collect=_collect,
    read=_read,
    check=_check,
    notices=_notices,
    fields_off=lambda kind: (f"{c.each}.{c.field}".strip(".") for c in kind.derived if c.severity == OFF),
    rank=lambda _: -1,
)
