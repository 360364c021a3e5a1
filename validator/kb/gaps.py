"""Says why a configured check has no value on a record, and which of the fields that it read are the cause."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from validator.calc.evaluate import evaluate_part
from validator.calc.exact import CalcError, MissingInput
from validator.calc.tree import Chain, Expression, Prefix
from validator.calc.values import WrongKind
from validator.items import Item, Record, field_values
from validator.kb.scopes import FieldRead, RecordScope, Trace
from validator.model import FieldPath, format_field, quote


class Gap(NamedTuple):
    """What kept a check from being evaluated: some fields, or records that cannot be read or lack an ancestor."""

    reason: str
    causes: Sequence[FieldRead] = ()
    unreadable: Sequence[Item] = ()
    orphans: Sequence[Item] = ()

    def place_in(self, record: Record) -> FieldPath | None:
        """Returns the path of the first cause that is a field of this record, or None."""
        return next((read.at for read in self.causes if read.record.address == record.address), None)


class UnexplainedGap(Exception):
    """A check cannot be evaluated, and no finding says why."""

    def __init__(self, gap: Gap) -> None:
        super().__init__(gap.reason)
        self.gap = gap


def _holding(reads: list[FieldRead], values: Sequence[Any]) -> list[FieldRead]:
    """Returns the fields that are one of these values, or have one among their items."""

    def holds(held: Any) -> bool:
        return any(map(holds, held)) if isinstance(held, list) else str(held) in map(str, values)

    return [read for read in reads if holds(read.value)]


def gap_of(trace: Trace, error: CalcError | None) -> Gap | None:
    """Returns the gap in an evaluation, or None if it raised no error and found all that it asked for."""
    if isinstance(error, WrongKind):
        return Gap(error.message, _holding(trace.reads, [error.value]))
    causes = _holding(trace.reads, trace.missing)
    if error:
        if isinstance(error, MissingInput):
            causes += _holding(trace.reads, [None])
        return Gap(error.with_help, causes or trace.reads, trace.unreadable, trace.orphans)
    if trace.missing:
        reason = f"{quote(trace.missing[0])} is not a record's id"
        return Gap(reason, causes or trace.reads, trace.unreadable)
    if trace.unreadable:
        return Gap(f"{trace.unreadable[0].path} cannot be read", unreadable=trace.unreadable)
    if trace.orphans:
        return Gap(f"{trace.orphans[0].key} may inherit a field from a missing record", orphans=trace.orphans)
    return None


def non_rows(record: Record, each: str) -> Iterator[Gap]:
    """Yields a gap for each item of a list of rows that is no mapping, and so has no fields to check."""
    if not each:
        return
    for at, value in field_values(record.value, each):
        if value is not None and type(value) is not dict:
            yield Gap(f"{quote(format_field(at))} is not a row of fields", [FieldRead(record, at, value)])


def truth(node: Expression, scope: RecordScope, is_explained: Callable[[Gap], bool]) -> bool | None:
    """Returns whether a condition is true, or None if that hangs on a gap that a finding explains.

    Each operand of `and` and `or` is taken alone, so that such a gap in one hides no fault in another.
    Raises `UnexplainedGap` at any other gap.
    """
    if isinstance(node, Prefix) and node.operator == "not":
        inner = truth(node.operand, scope, is_explained)
        return None if inner is None else not inner
    if isinstance(node, Chain) and node.rest[0][0] in ("and", "or"):
        decisive = node.rest[0][0] == "or"
        result: bool | None = not decisive
        for operand in (node.first, *(operand for _, operand in node.rest)):
            found = truth(operand, scope, is_explained)
            if found is decisive:
                return decisive
            if found is None:
                result = None
        return result
    with scope.evaluation.traced() as trace:
        try:
            result, gap = bool(evaluate_part(node, scope)), gap_of(trace, None)
        except CalcError as error:
            result, gap = None, gap_of(trace, error)
    if gap and not is_explained(gap):
        raise UnexplainedGap(gap)
    return None if gap else result
