"""Finds the numeric field that the left side of a line names, and names a field in that way."""

import itertools
import json
from decimal import Decimal
from typing import Any

from validator.calc import tree
from validator.calc.evaluate import evaluate_part
from validator.calc.exact import CalcError
from validator.calc.figure import Figure
from validator.calc.parser import parse
from validator.calc.rounding import read_field
from validator.calc.values import Scope, as_list
from validator.items import Record
from validator.kb.scopes import Evaluation, RecordScope
from validator.kb.source_file import SourceFile
from validator.model import FieldPath, Place, format_field, plural, quote
from validator.syntax.document import value_at

_MOST_CONDITIONS, _MOST_ROWS, _LONGEST_VALUE = 3, 200, 40


def is_number(value: object) -> bool:
    """Says whether a field's value is a number."""
    return isinstance(value, int | Decimal) and not isinstance(value, bool)


def field_figure(record: Record, at: FieldPath) -> Figure:
    """Returns the number in a field as a figure, with the field's unit."""
    value = value_at(record.value, at)
    unit = RecordScope(record, Evaluation(has_own_units=True)).unit_of(format_field(at, indices=False))
    figure = Figure.of_field(read_field(value), unit)
    figure.text = f"{value} {unit.symbol}" if unit else str(value)
    return figure


class _OwnFile(Scope):
    """The fields of a file's one record, or else its many records by id."""

    def __init__(self, owner: SourceFile) -> None:
        self._owner = owner

    def record(self, reference: str) -> Scope:
        for source in self._owner.sources:
            if source.record and reference in (source.id, source.key):
                return RecordScope(source.record, Evaluation())
        raise CalcError(
            f"{quote(reference)} is no record of {self._owner.path}", help="write it in that record's working"
        )


def _holder(owner: SourceFile, node: tree.Expression | None, name: str) -> RecordScope | None:
    """Returns the one record, mapping or row that a part of a left side means. With no `node`, it is the record."""
    source = owner.by_address.get(owner.path)
    is_by_id = node is not None and any(isinstance(each, tree.Record) for each in tree.walk(node))
    root = RecordScope(source.record, Evaluation()) if source and source.record else None
    if node is None or not (root or is_by_id):
        return root
    value = evaluate_part(node, root if root and not is_by_id else _OwnFile(owner))
    rows = [row for row in as_list(value) if isinstance(row, RecordScope)]
    if isinstance(value, list) and len(rows) != 1:
        raise CalcError(
            f"{quote(name)} is a field of {plural(len(rows), 'row')}, and must be of just one",
            help='choose the row by what it holds, as in `flops[precision == "fp8" and dense].tflops`',
        )
    return rows[0] if rows else None


def field_named(owner: SourceFile, name: str) -> tuple[Place, Figure] | None:
    """Returns the numeric field that a left side names, or None. Raises `CalcError` unless its condition meets one row."""
    node: tree.Expression | None = tree.Name(name) if name.isidentifier() else parse(name)
    steps: FieldPath = ()
    while isinstance(node, tree.Select) and isinstance(node.selector, tree.Number):
        steps = (int(node.selector.written.value), *steps)
        node = node.rows
    if not isinstance(node, tree.Name | tree.Member):
        return None
    holder = _holder(owner, node.owner if isinstance(node, tree.Member) else None, name)
    if holder is None:
        return None
    at = (*holder.at, node.name, *steps)
    try:
        value = value_at(holder.own.value, at)
    except (LookupError, TypeError):
        return None
    return (Place(holder.own.address, at), field_figure(holder.own, at)) if is_number(value) else None


def _test(key: str, value: str | bool) -> str:
    if isinstance(value, bool):
        return key if value else f"not {key}"
    return f"{key} == {json.dumps(value, ensure_ascii=False)}"


def _passes(row: Any, key: str, value: str | bool) -> bool:
    own = row.get(key) if isinstance(row, dict) else None
    return bool(own) == value if isinstance(value, bool) else own == value


def _can_be_tested(key: str, value: object) -> bool:
    is_plain_text = (
        isinstance(value, str) and len(value) <= _LONGEST_VALUE and json.dumps(value) == f'"{value}"'
    )
    return key.isidentifier() and (is_plain_text or isinstance(value, bool))


def _row_chooser(rows: list[Any], index: int) -> str:
    """Returns the shortest condition that only one row meets, which stays true if rows move; or else its index."""
    row = rows[index]
    if not isinstance(row, dict) or len(rows) > _MOST_ROWS:
        return str(index)
    tests = [(key, value) for key, value in row.items() if _can_be_tested(key, value)][:8]
    for size in range(1, _MOST_CONDITIONS + 1):
        for chosen in itertools.combinations(tests, size):
            if sum(all(_passes(other, *test) for test in chosen) for other in rows) == 1:
                return " and ".join(_test(*test) for test in chosen)
    return str(index)


def left_side(record: Record, at: FieldPath) -> str:
    """Returns how a line of working names a field."""
    text = "" if record.address == record.path else f"[[{record.key.partition('/')[2]}]]"
    for depth, step in enumerate(at):
        if isinstance(step, int):
            text += f"[{_row_chooser(value_at(record.value, at[:depth]), step)}]"
        elif step.isidentifier():
            text += f".{step}" if text else step
        else:
            text = f'{text or "record"}["{step}"]'
    return text
