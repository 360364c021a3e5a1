"""Validates with jsonschema, for draft 3 and for any schema that jsonschema-rs cannot compile.

Its errors are given the shape of the other's, and its patterns go to the same bounded engine.
"""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from functools import cache
from types import SimpleNamespace
from typing import Any

import jsonschema
import jsonschema_rs
import referencing
import referencing.exceptions
import referencing.jsonschema
from jsonschema import ValidationError

from validator.calc.exact import CalcError
from validator.calc.functions import matches

_FORMAT_NAMES = {"ip-address": "ipv4", "host-name": "hostname"}
_KEYWORD_NAMES = {"divisibleBy": "multipleOf", "disallow": "not", None: "falseSchema"}


def _pattern(validator: Any, pattern: str, instance: Any, schema: Any) -> Iterator[ValidationError]:
    try:
        if isinstance(instance, str) and not matches(instance, pattern):
            yield ValidationError("it does not match")
    except CalcError:
        yield ValidationError("Error executing regex")


def _pattern_properties(
    validator: Any, patterns: Any, instance: Any, schema: Any
) -> Iterator[ValidationError]:
    if not isinstance(instance, dict):
        return
    for name, value in instance.items():
        for pattern in patterns:
            if matches(name, pattern):
                yield from validator.descend(value, patterns[pattern], path=name, schema_path=pattern)


def _extras(instance: Any, schema: Any) -> list[str]:
    """Returns the fields of a mapping that the schema names neither outright nor by a pattern."""
    unnamed = (name for name in instance if name not in schema.get("properties", ()))
    return [
        name for name in unnamed if not any(matches(name, p) for p in schema.get("patternProperties", ()))
    ]


def _additional_properties(
    validator: Any, rest: Any, instance: Any, schema: Any
) -> Iterator[ValidationError]:
    if not isinstance(instance, dict):
        return
    extras = _extras(instance, schema)
    if extras and rest is False:
        yield ValidationError("it has unknown fields")
    if isinstance(rest, dict):
        for name in extras:
            yield from validator.descend(instance[name], rest, path=name)


def _multiple_of(validator: Any, step: Any, instance: Any, schema: Any) -> Iterator[ValidationError]:
    if validator.is_type(instance, "number") and Fraction(instance) % Fraction(step):
        yield ValidationError("it is no multiple")


def _required(validator: Any, names: Any, instance: Any, schema: Any) -> Iterator[ValidationError]:
    if isinstance(instance, dict):
        yield from (ValidationError(name) for name in names if name not in instance)


@cache
def _format_check(name: str) -> Any:
    return jsonschema_rs.validator_for({"format": _FORMAT_NAMES.get(name, name)}, validate_formats=True)


def _format(validator: Any, name: str, instance: Any, schema: Any) -> Iterator[ValidationError]:
    if isinstance(instance, str) and not _format_check(name).is_valid(instance):
        yield ValidationError("it is not in that format")


_OWN = {
    "pattern": _pattern,
    "patternProperties": _pattern_properties,
    "additionalProperties": _additional_properties,
    "multipleOf": _multiple_of,
    "divisibleBy": _multiple_of,
    "required": _required,
    "format": _format,
}


def _reshaped(error: Any) -> SimpleNamespace:
    """Returns an error of jsonschema in the shape of one of jsonschema-rs."""
    keyword = _KEYWORD_NAMES.get(error.validator, error.validator)
    value = error.validator_value
    at = list(error.absolute_path)
    details: dict[str, Any] = {"limit": value}
    if keyword == "required":
        details = {"property": at.pop() if value is True else error.message}  # draft 3 says it on the field
    elif keyword == "type":
        types = value if isinstance(value, list) else [value]
        if all(isinstance(name, str) for name in types):
            details = {"types": types}
        else:
            keyword = "type as a whole"
    elif keyword == "enum":
        details = {"options": value}
    elif keyword == "additionalProperties":
        details = {
            "unexpected": _extras(error.instance, error.schema),
            "declared": list(error.schema.get("properties", ())),
        }
    elif keyword in ("oneOf", "anyOf"):
        branches = range(len(value)) if error.context else ()
        details = {
            "context": [
                [_reshaped(e) for e in error.context if e.relative_schema_path[0] == n] for n in branches
            ]
        }
    elif keyword == "unevaluatedProperties":
        keyword = "unevaluatedProperties as a whole"
    kind = SimpleNamespace(name=keyword, as_dict=lambda: details)
    return SimpleNamespace(kind=kind, instance_path=at, absolute_keyword_location="", message=error.message)


class ReferenceValidator:
    """Validates records against the schema at `uri`, with the methods of a jsonschema-rs validator.

    `resources` are all that it can refer to, by URI, and it raises `SchemaError` if one of them is broken.
    `refusal` is raised where a record meets a reference that leads nowhere.
    """

    def __init__(self, uri: str, resources: dict[str, Any], refusal: Exception) -> None:
        self._refusal = refusal
        stock: Any = jsonschema.validators.validator_for(resources[uri], jsonschema.Draft202012Validator)
        specification = referencing.jsonschema.specification_with(stock.ID_OF(stock.META_SCHEMA))
        registry: referencing.Registry[Any] = referencing.Registry()
        for name, schema in resources.items():
            dialect: Any = jsonschema.validators.validator_for(schema, stock)
            dialect.check_schema(schema, format_checker=None)
            # On meeting `$schema`, jsonschema would go back to its own keywords.
            bare = (
                {k: v for k, v in schema.items() if k != "$schema"}
                if dialect is stock and isinstance(schema, dict)
                else schema
            )
            registry = registry.with_resource(name, referencing.Resource.from_contents(bare, specification))
        types = stock.TYPE_CHECKER
        if types.is_type(1.0, "integer"):
            types = types.redefine(
                "integer", lambda _, v: type(v) is int or (type(v) is Decimal and v == v.to_integral())
            )
        own = {name: check for name, check in _OWN.items() if name in stock.VALIDATORS}
        extended: Any = jsonschema.validators.extend(stock, own, type_checker=types)  # type: ignore[no-untyped-call]
        self._validator = extended({"$ref": uri}, registry=registry)

    def is_valid(self, record: Any) -> bool:
        """Says whether a record satisfies the schema."""
        return not any(self.iter_errors(record))

    def iter_errors(self, record: Any) -> Iterator[SimpleNamespace]:
        """Yields a record's errors, in the shape that jsonschema-rs gives them."""
        try:
            yield from map(_reshaped, self._validator.iter_errors(record))
        except referencing.exceptions.Unresolvable:
            raise self._refusal from None
