"""Runs the configuration's checks of one field against others."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from validator.calc.evaluate import evaluate
from validator.calc.exact import CalcError
from validator.calc.parser import parse
from validator.calc.quantity import Quantity
from validator.calc.rounding import read_field
from validator.calc.tree import Member, Name, Select, walk
from validator.calc.values import Scope, as_list, as_quantities, as_quantity
from validator.calc.verdict import EQUALS, familiar_slip, require_same_dimension, satisfies, with_tolerance
from validator.kb.config import Derived
from validator.kb.corpus import Corpus
from validator.kb.facts import Record
from validator.kb.scopes import Reads, RecordScope
from validator.model import FAILS, HOLDS, UNCHECKED, Claim, Place, plain_value, quote
from validator.rules import claim_derived
from validator.rules.base import Tally

_MAX_ROWS = 200
_MAX_REMEMBERED = 5000


class _Outcome(NamedTuple):
    verdict: str
    reason: str = ""
    stated: Quantity | None = None
    relation: str = ""
    options: tuple[Quantity, ...] = ()


@lru_cache(maxsize=256)
def _tolerance(text: str) -> Quantity | None:
    return as_quantity(evaluate(text, Scope())) if text else None


def _applies(check: Derived, scope: RecordScope) -> bool | CalcError:
    """An error is true as well, so that the check is counted as unchecked."""
    try:
        return not check.when or bool(evaluate(check.when, scope))
    except CalcError as error:
        return error


def _stated(check: Derived, scope: RecordScope) -> Quantity:
    tolerance = _tolerance(check.tolerance)
    if check.value:
        stated = as_quantity(evaluate(check.value, scope))
    else:
        raw: Any = scope.fields[check.field]
        stated = as_quantity(scope.field(check.field))
        if isinstance(raw, int | Decimal) and (tolerance is None or tolerance.value):
            written = read_field(raw)
            stated = Quantity.of(written.value, stated.unit, written.result_margin)
    if tolerance is None:
        return stated
    widened = with_tolerance(stated, tolerance)
    if tolerance.value:
        widened.low, widened.high = min(widened.low, stated.low), max(widened.high, stated.high)
    return widened


def _judge(check: Derived, scope: RecordScope, applicability: bool | CalcError) -> _Outcome:
    if isinstance(applicability, CalcError):
        raise applicability
    for reason, condition in check.unchecked_when:
        if evaluate(condition, scope):
            return _Outcome(UNCHECKED, reason)
    scope.reads.inputs.clear()
    stated, outcome = _stated(check, scope), _Outcome(HOLDS)
    for relation, text in check.expectations:
        options = as_quantities(evaluate(text, scope))
        for option in options:
            require_same_dimension(option, stated)
        fitting = [option for option in options if satisfies(stated, relation, option)]
        if not fitting:
            return _Outcome(FAILS, "", stated, relation, tuple(options))
        if relation != EQUALS and len(fitting) < len(options):
            return _Outcome(UNCHECKED, "it depends on which of several limits applies")
        outcome = _Outcome(HOLDS, "", stated, relation, tuple(fitting))
    return outcome


def _describe(check: Derived, scope: RecordScope, outcome: _Outcome) -> Claim:
    place, stated = Place(scope.own.path, (*scope.at, check.field)), outcome.stated
    raw = scope.fields[check.field]
    text = check.field if isinstance(raw, list | dict) else f"{check.field} = {raw}"
    inputs = tuple(entry for entry in scope.reads.described() if entry[0] != place)
    working, hint = f"{check.name}: {outcome.reason}", ""
    if stated is not None:
        nearest = min(outcome.options, key=lambda option: abs(option.value - stated.value))
        bound = "" if outcome.relation == EQUALS else f"{outcome.relation} "
        subject = f"{quote(check.field)} is" if not check.value else f"{quote(check.value)} is"
        link = "but" if outcome.verdict == FAILS else "and"
        expected = bound + nearest.format(stated.unit, 6)
        working = f"{subject} {stated.format(digits=6)}, {link} the {check.name} check gives {expected}"
        hint = familiar_slip(nearest, stated) if outcome.verdict == FAILS and not bound else ""
    return Claim(
        claim_derived.RULE.name,
        place,
        scope.own.key,
        text,
        outcome.verdict,
        working,
        hint,
        () if stated is None else inputs,
    )


def _applicable(check: Derived, root: RecordScope) -> Iterator[tuple[RecordScope, bool | CalcError]]:
    rows = as_list(root.field(check.each)) if check.each else [root]
    scopes = [row for row in rows if isinstance(row, RecordScope) and row.fields.get(check.field) is not None]
    if len(scopes) > _MAX_ROWS:
        yield scopes[0], CalcError(f"the list has more than the limit of {_MAX_ROWS} rows")
        return
    for scope in scopes:
        if applicability := _applies(check, scope):
            yield scope, applicability


def _run_one(check: Derived, scope: RecordScope, applicability: bool | CalcError, tally: Tally) -> str:
    try:
        outcome = _judge(check, scope, applicability)
    except CalcError as error:
        outcome = _Outcome(UNCHECKED, error.message)
    tally.add(
        outcome.verdict,
        lambda: _describe(check, scope, outcome),
        lambda claim: claim_derived.fault(claim, plain_value(scope.fields[check.field]), check.help),
    )
    return outcome.verdict


@lru_cache(maxsize=256)
def _names_read(check: Derived) -> tuple[str, ...] | None:
    """The fields on which a check depends, or None if it reaches into rows or other records."""
    nodes = [node for text in check.expressions if text for node in walk(parse(text))]
    if check.each or check.reads_other_records or any(isinstance(node, Member | Select) for node in nodes):
        return None
    return (check.field, *sorted({node.name for node in nodes if isinstance(node, Name)} - {check.field}))


class DerivedChecks:
    """One type's checks. Records repeat values such as `confidence`, so quiet verdicts are remembered."""

    def __init__(self, checks: Iterable[Derived]) -> None:
        self._checks = [(check, _names_read(check)) for check in checks]
        self._known: dict[tuple[str, str], list[str]] = {}

    def run(self, record: Record, tally: Tally, corpus: Corpus | None = None) -> None:
        root, failed = RecordScope(record, Reads(corpus)), set()
        for check, names in self._checks:
            if check.after in failed or record.value.get(check.each or check.field) is None:
                continue
            key = (
                (check.name, repr([*map(record.value.get, names)]))
                if names and not tally.keeps_claims
                else None
            )
            if key and key in self._known:
                tally.count(self._known[key])
                continue
            verdicts = [_run_one(check, *entry, tally) for entry in _applicable(check, root)]
            if FAILS in verdicts:
                failed.add(check.name)
            elif key and len(key[1]) < 200 and len(self._known) < _MAX_REMEMBERED:
                self._known[key] = verdicts

    def applies_to(self, record: Record) -> bool:
        root = RecordScope(record, Reads())
        return any(True for check, _ in self._checks for _ in _applicable(check, root))
