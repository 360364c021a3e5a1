"""Runs the configuration's checks of one field against others."""

from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from validator.calc.evaluate import evaluate
from validator.calc.exact import CalcError, ExpressionLimit
from validator.calc.parser import parse
from validator.calc.quantity import Quantity
from validator.calc.rounding import read_field
from validator.calc.tree import Member, Name, Select, walk
from validator.calc.values import Scope, as_list, as_quantities, as_quantity
from validator.calc.verdict import EQUALS, familiar_slip, require_same_dimension, satisfies, with_tolerance
from validator.config.definitions import Derived
from validator.kb.scopes import RecordScope
from validator.model import FAILS, HOLDS, UNCHECKED, Claim, Place, quote

_MAX_ROWS = 200


class Outcome(NamedTuple):
    verdict: str
    reason: str = ""
    stated: Quantity | None = None
    relation: str = ""
    options: tuple[Quantity, ...] = ()
    is_past_limit: bool = False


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


def _judge(check: Derived, scope: RecordScope, applicability: bool | CalcError) -> Outcome:
    if isinstance(applicability, CalcError):
        raise applicability
    for reason, condition in check.unchecked_when:
        if evaluate(condition, scope):
            return Outcome(UNCHECKED, reason)
    scope.reads.inputs.clear()
    stated, outcome = _stated(check, scope), Outcome(HOLDS)
    for relation, text in check.expectations:
        options = as_quantities(evaluate(text, scope))
        for option in options:
            require_same_dimension(option, stated)
        fitting = [option for option in options if satisfies(stated, relation, option)]
        if not fitting:
            return Outcome(FAILS, "", stated, relation, tuple(options))
        if relation != EQUALS and len(fitting) < len(options):
            return Outcome(UNCHECKED, "it depends on which of several limits applies")
        outcome = Outcome(HOLDS, "", stated, relation, tuple(fitting))
    return outcome


def describe(rule: str, check: Derived, scope: RecordScope, outcome: Outcome) -> Claim:
    place, stated = Place(scope.own.address, (*scope.at, check.field)), outcome.stated
    raw = scope.fields[check.field]
    text = check.field if isinstance(raw, list | dict) else f"{check.field} = {raw}"
    inputs = tuple(entry for entry in scope.reads.described() if entry[0] != place)
    working, hint = f"{check.name}: {outcome.reason}", ""
    if stated is not None:
        nearest = min(outcome.options, key=lambda option: abs(option.value - stated.value))
        bound = "" if outcome.relation == EQUALS else f"{outcome.relation} "
        subject = f"{check.what or 'the figure behind ' * bool(check.value) + quote(check.field)} is"
        link = "but" if outcome.verdict == FAILS else "and"
        expected = bound + nearest.format(stated.unit, 6)
        working = f"{subject} {stated.format(digits=6)}, {link} the {check.name} check gives {expected}"
        hint = familiar_slip(nearest, stated) if outcome.verdict == FAILS and not bound else ""
    return Claim(
        rule,
        place,
        scope.own.key,
        text,
        outcome.verdict,
        working,
        hint,
        () if stated is None else inputs,
    )


def applicable(check: Derived, root: RecordScope) -> Iterator[tuple[RecordScope, bool | CalcError]]:
    rows = as_list(root.field(check.each)) if check.each else [root]
    scopes = [row for row in rows if isinstance(row, RecordScope) and row.fields.get(check.field) is not None]
    if len(scopes) > _MAX_ROWS:
        yield scopes[0], ExpressionLimit(f"{quote(check.each)} has more than the limit of {_MAX_ROWS} rows")
        return
    for scope in scopes:
        if applicability := _applies(check, scope):
            yield scope, applicability


def outcomes(check: Derived, root: RecordScope) -> Iterator[tuple[RecordScope, Outcome]]:
    """One for the record, or for each row that the check applies to."""
    for scope, applicability in applicable(check, root):
        try:
            yield scope, _judge(check, scope, applicability)
        except CalcError as error:
            yield scope, Outcome(UNCHECKED, error.message, is_past_limit=isinstance(error, ExpressionLimit))


@lru_cache(maxsize=256)
def names_read(check: Derived) -> tuple[str, ...] | None:
    """The fields on which a check depends, or None if it reaches into rows or other records."""
    nodes = [node for text in check.expressions if text for node in walk(parse(text))]
    if check.each or check.reads_other_records or any(isinstance(node, Member | Select) for node in nodes):
        return None
    return (check.field, *sorted({node.name for node in nodes if isinstance(node, Name)} - {check.field}))


@lru_cache(maxsize=256)
def is_range_check(check: Derived) -> bool:
    """Bounds that read no other field, as on `confidence`, rerun no calculation."""
    return names_read(check) == (check.field,) and all(
        relation != EQUALS for relation, _ in check.expectations
    )
