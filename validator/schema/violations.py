"""Cuts a validator's errors down to one for each fault."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from validator.model import FieldPath, nearest, quote
from validator.schema import wording
from validator.schema.schema_set import SchemaSet
from validator.syntax.document import value_at

_CHOICES = ("enum", "const")
_UNKNOWN_FIELDS = ("additionalProperties", "unevaluatedProperties")


class Violation(NamedTuple):
    """One way in which a record breaks its schema. `at` may name a field that is missing."""

    at: FieldPath
    keyword: str
    value: Any
    message: str
    help: str = ""
    on_key: bool = False
    candidates: tuple[str, ...] = ()


class _Error(NamedTuple):
    at: FieldPath
    keyword: str
    details: dict[str, Any]
    location: str
    message: str


def _path(record: Any, steps: list[str | int]) -> FieldPath:
    """Returns an error's path in the record. The validator reports a key such as "12" as an index."""
    at: list[str | int] = []
    for step in steps:
        if isinstance(record, dict) and isinstance(step, int):
            step = next((key for key in record if re.fullmatch(rf"\+?0*{step}", key)), str(step))
        at.append(step)
        record = record[step]
    return tuple(at)


def _convert(record: Any, error: Any) -> _Error:
    details = error.kind.as_dict()
    keyword = error.kind.name
    if keyword == "const":
        details = {"options": list(details.values())}
    return _Error(
        _path(record, error.instance_path),
        keyword,
        details,
        error.absolute_keyword_location or "",
        error.message,
    )


def _merged(errors: list[_Error], keyword: str, key: str) -> _Error:
    """Returns the first error, as `keyword`, with the distinct values that all the errors list under `key`."""
    values = [value for error in errors for value in error.details[key]]
    return errors[0]._replace(
        keyword=keyword, details={key: [v for i, v in enumerate(values) if v not in values[:i]]}
    )


def _meant_branch(record: Any, error: _Error) -> list[_Error]:
    """Returns the errors of the branch of a `oneOf` or `anyOf` that the writer was after."""
    branches = [[_convert(record, item) for item in branch] for branch in error.details["context"]]
    mistyped = [
        [item for item in branch if item.keyword == "type" and item.at == error.at] for branch in branches
    ]
    if all(mistyped):
        return [_merged([items[0] for items in mistyped], "type", "types")] if branches else [error]
    branches = [branch for branch, wrong in zip(branches, mistyped, strict=True) if not wrong]
    tags = [
        {i.at: i for i in branch if i.keyword in _CHOICES and len(i.at) <= len(error.at) + 1}
        for branch in branches
    ]
    if shared := [at for at in tags[0] if all(at in tag for tag in tags)]:
        return [_merged([tag[shared[0]] for tag in tags], "enum", "options")]
    if len(branches) > 1 and all(
        len(b) == 1 and b[0].keyword == "required" and b[0].at == error.at for b in branches
    ):
        return [
            error._replace(
                keyword="requiredOne", details={"names": [b[0].details["property"] for b in branches]}
            )
        ]

    def distance(index: int) -> tuple[bool, int, int]:
        is_other_kind = any(len(item.details["options"]) == 1 for item in tags[index].values())
        shallow = sum(len(i.details.get("unexpected", "x")) for i in branches[index] if i.at == error.at)
        return is_other_kind, shallow, len(branches[index])

    return branches[min(range(len(branches)), key=distance)]


def _flatten(record: Any, errors: list[_Error]) -> Iterator[_Error]:
    for error in errors:
        if (
            error.keyword in ("oneOf", "anyOf")
            and error.details.get("context")
            and all(error.details["context"])
        ):
            yield from _flatten(record, _meant_branch(record, error))
        else:
            yield error


def _declared_fields(schemas: SchemaSet, schema: Any, path: str, depth: int = 0) -> set[str]:
    if not isinstance(schema, dict) or depth > 6:
        return set()
    fields = set(schema.get("properties", ()))
    if isinstance(schema.get("$ref"), str):
        fields |= _declared_fields(schemas, *schemas.follow(schema["$ref"], path), depth + 1)
    for part in schema.get("allOf", ()):
        fields |= _declared_fields(schemas, part, path, depth + 1)
    return fields


def _unknown_fields(
    schemas: SchemaSet, type_name: str, record: Any, error: _Error, others: list[_Error]
) -> Iterator[Violation]:
    parent = schemas.subschema(error.location.rpartition("/")[0], schemas.by_type[type_name])
    declared = set(error.details.get("declared") or _declared_fields(schemas, *parent))
    absent = declared - set(value_at(record, error.at))
    for name in error.details["unexpected"]:
        if error.keyword == "unevaluatedProperties" and name in declared and len(others) > 1:
            continue  # a failed subschema leaves even its own fields unevaluated
        meant = nearest(name, absent) if absent else None
        help = f"did you mean {quote(meant)}?" if meant else "remove it, or add it to the schema"
        message = f"unknown field {quote(name)}"
        yield Violation((*error.at, name), "unknown", name, message, help, True, (meant,) if meant else ())


def violations(schemas: SchemaSet, type_name: str, record: Any) -> list[Violation]:
    """Returns one violation for each fault of a record; none if it is valid, or its type has no schema."""
    validator = schemas.validator(type_name)
    if validator is None or validator.is_valid(record):
        return []
    errors = list(_flatten(record, [_convert(record, error) for error in validator.iter_errors(record)]))
    found: dict[FieldPath, Violation] = {}
    for error in sorted(errors, key=lambda error: error.keyword != "type"):
        if error.keyword in _UNKNOWN_FIELDS:
            items = list(_unknown_fields(schemas, type_name, record, error, errors))
        else:
            items = [_violation(record, error)]
        for item in items:
            found.setdefault(item.at, item)
    # A misspelt field is one fault, although the right one is missing too.
    for item in list(found.values()):
        if item.on_key and item.candidates:
            found.pop((*item.at[:-1], item.candidates[0]), None)
    return list(found.values()) or [Violation((), "schema", None, "the record does not match its schema")]


def _violation(record: Any, error: _Error) -> Violation:
    if error.keyword == "required":
        name = error.details["property"]
        typo = nearest(name, (key for key in value_at(record, error.at) if abs(len(key) - len(name)) < 3))
        help = (
            f"is {quote(typo)} a misspelling of it?"
            if typo
            else "add it, with a value that a source supports"
        )
        return Violation((*error.at, name), "required", None, f"missing required field {quote(name)}", help)
    if error.keyword == "propertyNames" and "error" in error.details:
        name = error.details["error"].instance
        return Violation(
            (*error.at, name), "unknown", name, f"the field name {error.details['error'].message}", "", True
        )
    if error.keyword == "falseSchema" and error.at and isinstance(error.at[-1], str):
        return Violation(
            error.at,
            "unknown",
            error.at[-1],
            f"the field {quote(error.at[-1])} is not allowed here",
            "",
            True,
        )
    value = value_at(record, error.at)
    message, help, candidates = wording.explain(error.keyword, error.details, error.at, value, error.message)
    return Violation(error.at, error.keyword, value, message, help, False, candidates)


@lru_cache(maxsize=256)
def allows_list(schemas: SchemaSet, type_name: str, shape: FieldPath) -> bool:
    """Says whether the schema lets a record have a list of strings at a path whose indices are 0."""
    probe: Any = ["probe"]
    for step in reversed(shape):
        probe = {step: probe} if isinstance(step, str) else [probe]
    return not any(item.on_key and item.at == shape for item in violations(schemas, type_name, probe))
