"""The values of a record that no other may share."""

import json
from typing import Any

from validator.config.definitions import UniqueFields
from validator.items import Record, field_values
from validator.model import plain_value
from validator.refs.sameness import identity


def _key(value: Any, *, is_exact: bool) -> str:
    """Returns a text that equal values share, or "" for a value that is passed over."""
    if isinstance(value, bool | None) or value == {}:
        return ""
    if isinstance(value, dict):
        return json.dumps(value, sort_keys=True, default=str)
    return str(value) if is_exact else identity(str(value))


def _row(record: Record, own: dict[str, Any], unique: UniqueFields) -> Any:
    """Some of a row's fields may be inherited, but not all."""
    from validator.refs.same_rows import row_of

    places = [at for field in unique.fields for at, _ in field_values(own, field)]
    if not (places and (row := row_of(record.value, unique))):
        return None
    values = (str(value) for field in unique.fields for _, value in field_values(record.value, field))
    return [*row, places[-1], ", ".join(values)]


def unique_values(record: Record, own: dict[str, Any]) -> list[Any]:
    """Returns plain data: the values that count alone, and a row for each list of fields that count together.

    `own` are the fields that the record does not inherit. Each value and each row ends with its path and its text.
    """
    kind = record.type
    alone = [
        [field, key, at, plain_value(value)]
        for field in dict.fromkeys((*kind.unique, *kind.unique_exact))
        for at, value in field_values(own, field)
        if (key := _key(value, is_exact=field in kind.unique_exact))
    ]
    rows = [_row(record, own, unique) for unique in kind.unique_together]
    return [alone, rows] if alone or rows else []
