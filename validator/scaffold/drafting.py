"""Drafts a schema that all the records of a type pass, and that a misspelt field or a number saved as text does not."""

from collections.abc import Collection
from decimal import Decimal
from typing import Any

from validator.model import plural
from validator.scaffold.shapes import by_key, is_keyed_by_data, without_lists
from validator.syntax.errors import Unreadable

_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_ANY_KEY = "\0"  # what the builder is shown in place of the keys that are data
_Path = tuple[str, ...]


def _open_paths(values: list[Any], named: Collection[str], at: _Path = ()) -> set[_Path]:
    """Returns the paths of the mappings that take any key: those that are `named`, and those keyed by data."""
    values = without_lists(values)
    inner = by_key(values)
    if at and (".".join(at).replace(_ANY_KEY, "*") in named or is_keyed_by_data(values)):
        return {at} | _open_paths([each for own in inner.values() for each in own], named, (*at, _ANY_KEY))
    return {path for key, own in inner.items() for path in _open_paths(own, named, (*at, key))}


def _sample(value: Any, open_paths: set[_Path], at: _Path = ()) -> Any:
    """Returns a value as the builder is shown it. Whole numbers count as numbers, since the next may have decimals."""
    if isinstance(value, dict) and at in open_paths:
        return {_ANY_KEY: [_sample(each, open_paths, (*at, _ANY_KEY)) for each in value.values()]}
    if isinstance(value, dict):
        return {key: _sample(each, open_paths, (*at, key)) for key, each in value.items()}
    if isinstance(value, list):
        return [_sample(each, open_paths, at) for each in value]
    if isinstance(value, Unreadable):
        return None
    return 0.5 if type(value) in (int, Decimal) else value


def _closed(schema: dict[str, Any]) -> dict[str, Any]:
    """Returns the builder's schema with no unknown field allowed. What was only ever null or empty may be anything."""
    if schema.get("type") == "null":
        return {}
    schema = dict(schema)
    if "anyOf" in schema:
        schema["anyOf"] = [each if each == {"type": "null"} else _closed(each) for each in schema["anyOf"]]
    if "items" in schema:
        schema["items"] = _closed(schema["items"])
    if _ANY_KEY in schema.get("properties", ()):
        return {
            "type": "object",
            "additionalProperties": _closed(schema["properties"][_ANY_KEY].get("items", {})),
        }
    if "properties" in schema:
        schema["properties"] = {name: _closed(each) for name, each in schema["properties"].items()}
        schema["additionalProperties"] = False
    return schema


def draft_schema(records: list[Any], keyed_fields: Collection[str]) -> dict[str, Any]:
    """Returns a schema for some records. The mappings at the `keyed_fields` take any key."""
    from genson import SchemaBuilder

    builder = SchemaBuilder(schema_uri=None)
    open_paths = _open_paths(records, keyed_fields)
    for record in records:
        builder.add_object(_sample(record, open_paths))
    remark = f"A draft, made by `kbcheck init` from {plural(len(records), 'record')}. Read it, and correct what is wrong."
    return {"$schema": _DIALECT, "description": remark, **_closed(builder.to_schema())}
