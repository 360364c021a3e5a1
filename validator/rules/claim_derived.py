"""The rule about fields that a configured formula derives from others."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from validator.claims.claim import Result
from validator.config.definitions import Derived
from validator.items import Item, Record, field_values
from validator.kb.snapshot import Snapshot
from validator.kb.source import Source
from validator.model import FAILS, OFF, WARNING, Fault, Place, plain_value, quote
from validator.refs.names import ID
from validator.rules import file_limit
from validator.rules.base import NAMES, Rule, Tally, example
from validator.syntax.document import value_at


class _Collected(NamedTuple):
    reads_others: bool
    users_fields: list[str]  # those of its type's that the record has
    stuck: Sequence[str] = ()  # the user's checks that could not run on it, though no input is missing


def _fault(check: Derived, result: Result, source: Source, record: Record) -> Fault:
    from validator.claims.declared.derived import names_read
    from validator.rules.claims import fault_of

    place = result.claim.place
    if result.is_past_limit:
        return Fault(
            file_limit.RULE.name,
            place,
            record.key,
            None,
            result.explain().calculation,
            help="split the record",
        )
    return fault_of(result, source)._replace(
        value=plain_value(value_at(record.value, place.at or ())),
        severity=check.severity,
        texts=tuple(name for name in names_read(check) or () if type(record.value.get(name)) is str),
    )


def _run(
    source: Source, record: Record, checks: list[Derived], tally: Tally, kb: Snapshot | None = None
) -> list[str]:
    """Runs some checks on a record, and returns the names of those of the user's that could not run."""
    from validator.claims.declared.derived import derived_results, is_range_check
    from validator.kb.gaps import non_rows

    stuck = [check.name for check in checks if check.is_users and any(non_rows(record, check.each))]
    for check, result in derived_results(record, checks, kb):
        if result.is_stuck and check.is_users:
            stuck.append(check.name)
        if not is_range_check(check):
            tally.count(result.verdict)
        if result.verdict == FAILS:
            tally.faults.append(_fault(check, result, source, record))
        elif result.is_past_limit and (fault := _fault(check, result, source, record)) not in tally.faults:
            tally.faults.append(fault)
    return stuck


def _stuck_faults(kb: Snapshot, item: Item, names: Sequence[str]) -> Iterator[Fault]:
    """Yields a fault wherever one of these checks cannot run on a record, and no other finding says why."""
    from validator.claims.declared.derived import gaps_in
    from validator.rules.explanations import is_explained

    for check in kb.config.types[item.type].derived:
        if check.name not in names:
            continue
        for at, gap in gaps_in(check, kb.record(item), kb):
            if not is_explained(kb, gap):
                yield Fault(
                    RULE.name,
                    Place(item.address, at),
                    item.key,
                    f"{check.name} (not evaluated)",
                    f"the check {quote(check.name)} cannot be evaluated: {gap.reason}",
                    help=f"correct the record, or else `types.{item.type}.derived.{check.name}`",
                    severity=check.severity,
                )


def _read(source: Source, tally: Tally) -> _Collected | None:
    if not source.record:
        return None
    own_checks, _ = source.record.type.checks_by_reach
    stuck = _run(source, source.record, own_checks, tally)
    return _Collected(False, [], stuck) if stuck else None


def _collect(source: Source, tally: Tally) -> _Collected | None:
    if not (record := source.record):
        return None
    from validator.claims.declared.derived import may_apply
    from validator.kb.scopes import Evaluation, RecordScope

    _, far_checks = record.type.checks_by_reach
    reads_others = any(may_apply(check, RecordScope(record, Evaluation())) for check in far_checks)
    users_fields = [name for name in record.type.users_fields if field_values(record.value, name)]
    return _Collected(reads_others, users_fields) if reads_others or users_fields else None


def _check(kb: Snapshot, item: Item, collected: Any, tally: Tally) -> None:
    reads_others, _, stuck = _Collected(*collected)
    if reads_others:
        _, far_checks = kb.config.types[item.type].checks_by_reach
        stuck = _run(kb.source(item), kb.record(item), far_checks, tally, kb)
    if stuck:
        tally.faults += _stuck_faults(kb, item, stuck)


def _notices(kb: Snapshot, items: Sequence[Item]) -> Iterator[str]:
    if len(items) < len(kb.items):
        return  # these are about the configuration, and take every record to tell
    for name, kind in kb.config.types.items():
        if not kind.users_fields:
            continue
        from validator.config.expressions import records_read

        records = [item for item in kb.records if item.type == name]
        present = {
            field
            for item in records
            for field in _Collected(*kb.facts(item).collected.get(RULE.name, (False, []))).users_fields
        }
        for field in kind.users_fields:
            if records and field not in present:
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
    "can add your own. A check whose inputs are missing is unchecked. One of yours that cannot be evaluated "
    "for another reason is a finding, unless a finding on what it reads explains why. kbcheck never rewrites a number: "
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
