"""Finds the values of a record that a reference field makes references."""

from collections.abc import Iterator
from typing import Any

from validator.config.definitions import RefField
from validator.items import Record, field_values
from validator.model import FieldPath, format_field, quote
from validator.refs.values import Unusable
from validator.schema.wording import show
from validator.syntax.document import value_at

Values = list[tuple[FieldPath, Any]]


def _where_true(record: Record, field: RefField, values: Values) -> Iterator[tuple[FieldPath, Any]]:
    """Yields the values for which the field's `when` holds in the mapping around them. The others become None."""
    from validator.calc.evaluate import evaluate
    from validator.calc.exact import CalcError
    from validator.kb.scopes import Evaluation, RecordScope

    root = RecordScope(record, Evaluation())
    for at, value in values:
        around = at[: max(index for index, step in enumerate(at) if isinstance(step, str))]
        prefix = format_field(around, indices=False) + "." if around else ""
        scope = RecordScope(record, root.evaluation, around, value_at(record.value, around), prefix, root)
        try:
            yield at, value if value is not None and evaluate(field.when, scope) else None
        except CalcError as error:
            message = f"it cannot be told whether this is a reference: {error.message}"
            yield at, Unusable(value, message, f"correct the record, or the `when` of {quote(field.name)}")


def _keys(field: RefField, values: Values) -> Iterator[tuple[FieldPath, Any]]:
    for at, value in values:
        if value is None or value == {}:
            yield at, None
        elif isinstance(value, dict):
            yield from (((*at, key), key) for key in value)
        elif isinstance(value, Unusable):
            yield at, value
        elif "**" not in field.name:
            message = f"the references here are keys, so this must be a mapping, not {show(value)}"
            yield at, Unusable(value, message, "write each id as a key")


def reference_values(record: Record, field: RefField) -> Values:
    """Returns each value of a reference field with its path. A key has the path of its entry, and None is no reference."""
    values = field_values(record.value, field.name)
    if values and field.when:
        values = list(_where_true(record, field, values))
    return list(_keys(field, values)) if field.keys else values
