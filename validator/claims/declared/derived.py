"""Runs the configuration's checks of one field against others."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any, NamedTuple

from validator.calc.evaluate import evaluate
from validator.calc.exact import CalcError, MissingInput
from validator.calc.figure import AT_LEAST, AT_MOST, Figure
from validator.calc.parser import parse
from validator.calc.quantity import Quantity
from validator.calc.readings import readings
from validator.calc.rounding import read_field
from validator.calc.tree import Member, Name, Select, walk
from validator.calc.values import Scope, as_quantities, as_quantity
from validator.claims.claim import DERIVED, Claim, Evidence, Explanation, Input, Result, unchecked
from validator.claims.compare import (
    EQUALS,
    TOO_ROUGH,
    allowed,
    best,
    compare,
    require_same_dimension,
    with_tolerance,
)
from validator.claims.slips import familiar_slip
from validator.config.definitions import Derived
from validator.items import Record
from validator.kb.gaps import Gap, gap_of, non_rows
from validator.kb.scopes import Evaluation, Inputs, RecordScope, described
from validator.kb.snapshot import Snapshot
from validator.model import FAILS, HOLDS, OFF, UNCHECKED, FieldPath, Place, format_field, quote

_MAX_ROWS = 200
# A check bounds the field by the expression, and the comparison bounds the expression by the field.
_OTHER_WAY = {EQUALS: EQUALS, AT_MOST: AT_LEAST, AT_LEAST: AT_MOST}


class _Compared(NamedTuple):
    """The field's value, set against each value that one of a check's expressions gives."""

    verdict: str
    stated: Quantity
    relation: str
    options: list[Quantity]


def _holder(field: str, scope: RecordScope) -> tuple[RecordScope, str]:
    """Returns the mapping in which a field stands, and its name there. A dotted name leads into mappings."""
    while field not in scope.fields and "." in field:
        first, _, rest = field.partition(".")
        if not isinstance(inner := scope.field(first), RecordScope):
            break
        scope, field = inner, rest
    return scope, field


def _has_subject(check: Derived, fields: dict[str, Any]) -> bool:
    """Says at a glance whether a record may have the field or the list that a check is about."""
    name = check.each or check.field
    return fields.get(name) is not None or name.partition(".")[0] in fields


@lru_cache(maxsize=256)
def _tolerance(text: str) -> Quantity | None:
    return as_quantity(evaluate(text, Scope())) if text else None


def _stated(check: Derived, scope: RecordScope) -> Quantity:
    """Returns all that the field allows. A tolerance adds to its rounding, but one of zero leaves it none."""
    tolerance = _tolerance(check.tolerance)
    holder, name = _holder(check.field, scope)
    stated = as_quantity(evaluate(check.value, scope) if check.value else holder.field(name))
    raw = holder.fields[name]
    if not check.value and isinstance(raw, int | Decimal):
        figure = Figure.of_field(
            read_field(raw), holder.unit_of(format_field((*holder.at, name), indices=False))
        )
        stated = allowed(figure, scope.evaluation.reading, is_text=False)
    if tolerance is None:
        return stated
    widened = with_tolerance(stated, tolerance)
    return widened.spanning(stated.low, stated.high) if tolerance.value else widened


def _explain(check: Derived, compared: _Compared) -> Explanation:
    verdict, stated, relation, options = compared
    nearest = min(options, key=lambda option: abs(option.value - stated.value))
    subject = check.what or (f"the figure behind {quote(check.field)}" if check.value else quote(check.field))
    expected = nearest.format(stated.unit, 6)
    if relation != EQUALS:
        expected = f"{relation} {expected}"
    link = "and" if verdict == HOLDS else "but"
    calculation = f"{subject} is {stated.format(digits=6)}, {link} the {check.name} check gives {expected}"
    if verdict == UNCHECKED:
        return Explanation(f"{calculation}; {TOO_ROUGH}")
    hint = familiar_slip(nearest, stated) if verdict == FAILS and relation == EQUALS else ""
    return Explanation(calculation, hint, check.help)


def _inputs(own: Place, inputs: Inputs) -> list[Input]:
    return [Input(place, note) for place, note in described(inputs) if place != own]


def _judge(claim: Claim, check: Derived, scope: RecordScope) -> Result:
    """Raises `CalcError` if an expression has no value."""
    for reason, condition in check.unchecked_when:
        if evaluate(condition, scope):
            return unchecked(claim, f"{check.name}: {reason}")
    evaluation = scope.evaluation
    evaluation.inputs, evaluation.printings = {}, {}
    stated = _stated(check, scope)
    evaluation.inputs.pop(claim.place, None)
    worst = None
    for relation, text in check.expectations:
        options = as_quantities(evaluate(text, scope))
        for option in options:
            require_same_dimension(option, stated)
        verdicts = [compare(option, stated, _OTHER_WAY[relation]) for option in options]
        verdict = best(verdicts)
        if verdict != FAILS and relation != EQUALS and FAILS in verdicts:
            return unchecked(claim, f"{check.name}: it depends on which of several limits applies")
        if not worst or worst.verdict == HOLDS or verdict == FAILS:
            fitting = [option for option, own in zip(options, verdicts, strict=True) if own == verdict]
            worst = _Compared(verdict, stated, relation, fitting)
        if verdict == FAILS:
            break
    assert worst
    explain, inputs = partial(_explain, check, worst), partial(_inputs, claim.place, evaluation.inputs)
    result = Result(claim, worst.verdict, explain, inputs)
    result.printings, result.is_printed = list(evaluation.printings.values()), evaluation.is_only_printed
    evaluation.inputs = {}
    return result


def _in_best_reading(check: Derived, scope: RecordScope) -> Result:
    """A source may print GiB for a field in GB, and 128K for 131,072. Raises `CalcError`."""
    evaluation = scope.evaluation
    result = _judge(_claim(check, scope), check, scope)
    if result.verdict != FAILS or not result.printings:
        return result
    for reading in readings(evaluation.flags)[1:]:
        other = _judge(result.claim, check, scope.under(Evaluation(evaluation.kb, reading=reading)))
        if other.verdict == HOLDS:
            return other
    return result


def _subjects(check: Derived, root: RecordScope) -> list[RecordScope]:
    found = ((row, *_holder(check.field, row)) for row in root.rows(check.each))
    return [row for row, holder, name in found if holder.fields.get(name) is not None]


def may_apply(check: Derived, root: RecordScope) -> bool:
    """Says whether a check may apply to a record, as far as the record alone can tell."""
    if not _has_subject(check, root.fields):
        return False
    rows = _subjects(check, root)
    if len(rows) > _MAX_ROWS or not (check.when and check.has_own_condition):
        return bool(rows)
    try:
        return any(evaluate(check.when, row) for row in rows)
    except CalcError:
        return True


def _claim(check: Derived, scope: RecordScope) -> Claim:
    holder, name = _holder(check.field, scope)
    raw = holder.fields[name]
    text = check.field if isinstance(raw, list | dict) else f"{check.field} = {raw}"
    place = Place(scope.own.address, (*holder.at, name))
    return Claim(DERIVED, place, None, Evidence.DECLARED, check.name, text, equation=check.expectations[0][1])


def _results(check: Derived, root: RecordScope) -> Iterator[Result]:
    rows = _subjects(check, root)
    if len(rows) > _MAX_ROWS:
        claim = Claim(
            DERIVED, Place(root.own.address, (check.each,)), None, Evidence.DECLARED, check.name, check.each
        )
        result = unchecked(
            claim,
            f"{quote(check.each)} has more than the limit of {_MAX_ROWS} rows, so its rows are not checked",
        )
        result.is_past_limit = True
        yield result
        return
    for scope in rows:
        try:
            if not check.when or evaluate(check.when, scope):
                yield _in_best_reading(check, scope)
        except CalcError as error:
            result = unchecked(_claim(check, scope), f"{check.name}: {error.with_help}")
            result.is_stuck = not isinstance(error, MissingInput)
            yield result


def gaps_in(check: Derived, record: Record, kb: Snapshot) -> Iterator[tuple[FieldPath, Gap]]:
    """Yields each reason, other than a missing input, for which a check cannot run, with the field that is to blame."""
    for row_gap in non_rows(record, check.each):
        yield row_gap.place_in(record) or (), row_gap
    root = RecordScope(record, Evaluation(kb))
    for scope in _subjects(check, root)[:_MAX_ROWS]:
        claim, gap = _claim(check, scope), None
        with root.evaluation.traced() as trace:
            try:
                if not check.when or evaluate(check.when, scope):
                    _judge(claim, check, scope)
            except MissingInput:
                continue
            except CalcError as error:
                gap = gap_of(trace, error)
        if gap:
            yield gap.place_in(record) or claim.place.at or (), gap


def derived_results(
    record: Record, checks: Iterable[Derived], kb: Snapshot | None = None
) -> Iterator[tuple[Derived, Result]]:
    """Yields the result of each check on a record, or on each row that it applies to. Some checks need the `kb`."""
    root, failed = RecordScope(record, Evaluation(kb)), set()
    for check in checks:
        if check.severity == OFF or check.after in failed or not _has_subject(check, record.value):
            continue
        for result in _results(check, root):
            if result.verdict == FAILS:
                failed.add(check.name)
            yield check, result


@lru_cache(maxsize=256)
def names_read(check: Derived) -> tuple[str, ...] | None:
    """Returns the fields on which a check depends, or None if it reaches into rows or other records."""
    nodes = [node for text in check.expressions if text for node in walk(parse(text))]
    is_nested = check.each or "." in check.field or any(isinstance(node, Member | Select) for node in nodes)
    if is_nested or check.reads_other_records:
        return None
    return (check.field, *sorted({node.name for node in nodes if isinstance(node, Name)} - {check.field}))


@lru_cache(maxsize=256)
def is_range_check(check: Derived) -> bool:
    """Says whether a check only bounds its field, as that on `confidence` does. It then counts as no claim."""
    return names_read(check) == (check.field,) and all(
        relation != EQUALS for relation, _ in check.expectations
    )
