"""The expressions in a record's `claims` list."""

from collections.abc import Iterator
from typing import Any

from validator.calc import tree
from validator.calc.exact import CalcError
from validator.calc.parser import parse
from validator.items import CLAIM_PARTS, Record, claim_entries


def expressions(fields: dict[str, Any]) -> Iterator[tuple[str, tree.Expression]]:
    """Yields each part of a declared claim that parses as an expression, with its key."""
    for key in CLAIM_PARTS:
        try:
            if isinstance(fields.get(key), str):
                yield key, parse(fields[key])
        except CalcError:
            continue  # reported when the claim is evaluated


def record_reads(record: Record) -> list[list[Any]]:
    """Returns each `[[id]]` in a record's claims, as a link."""
    return [
        [(record.type.claims_field, index, key), *node.span, node.reference]
        for index, fields in claim_entries(record)
        for key, expression in expressions(fields)
        for node in tree.walk(expression)
        if isinstance(node, tree.Record)
    ]
