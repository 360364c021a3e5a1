"""Tells a field that some record lacks from one that is misspelt."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from validator.calc import tree
from validator.calc.exact import CalcError
from validator.items import Item
from validator.kb import reads
from validator.kb.snapshot import Snapshot
from validator.model import did_you_mean, quote

_OWN_NAMES = frozenset({"true", "false", "outer", "record", "key", "members", "id", "type"})


def _keys(value: Any) -> Iterator[str]:
    if type(value) is dict:
        yield from value
        value = value.values()
    for item in value:
        if type(item) is dict or type(item) is list:
            yield from _keys(item)


def _properties(schema: Any) -> Iterator[str]:
    if isinstance(schema, dict):
        for keyword in ("properties", "required"):
            if isinstance(names := schema.get(keyword), dict | list):
                yield from map(str, names)
        schema = list(schema.values())
    if isinstance(schema, list):
        for item in schema:
            yield from _properties(item)


def _declared(kb: Snapshot) -> set[str]:
    """Returns the fields that the schemas of the types name."""
    paths = {path for type_name in kb.schemas.by_type for path in kb.schemas.used_by(type_name)}
    return {name for path in paths for name in _properties(kb.schemas.schema(path))}


def _fields(kb: Snapshot, records: Iterable[Item]) -> Iterator[str]:
    for item in records:
        if item.readable:
            yield from _keys(kb.record(item).value)


def not_fields(kb: Snapshot, names: Iterable[str], likely_types: Collection[str] = ()) -> set[str]:
    """Returns those of the names that no record has as a field, at any depth, and no schema names."""
    wanted = set(names)
    for name in _fields(kb, (item for item in kb.records if item.type in likely_types)):
        wanted.discard(name)
        if not wanted:
            break
    if wanted:
        reads.note(*reads.EVERYTHING)
        wanted -= {name for kind in kb.config.types.values() for name in kind.defaults}
        wanted -= kb.shared(_declared)
    if wanted:
        wanted -= kb.shared(_all_fields)
    return wanted


def _all_fields(kb: Snapshot) -> set[str]:
    return set(_fields(kb, kb.records))


def types_named(expressions: Iterable[tree.Expression]) -> set[str]:
    """Returns the types whose records some expressions ask for with `all`."""
    calls = (node for each in expressions for node in tree.walk(each) if isinstance(node, tree.Call))
    arguments = (argument for call in calls if call.function == "all" for argument in call.arguments)
    return {argument.text for argument in arguments if isinstance(argument, tree.Text)}


def require_known_fields(
    kb: Snapshot,
    expression: tree.Expression,
    others: Collection[str] = (),
    types: Collection[str] = (),
    hints: Iterable[str] = (),
) -> None:
    """Raises `CalcError` if an expression reads a name that is no field anywhere, and not among the `others`.

    A misspelt field would be missing in every row, and so would quietly choose none. The records of `types` are searched first.
    """
    names = [node.name for node in tree.walk(expression) if isinstance(node, tree.Name | tree.Member)]
    types = types or types_named([expression])
    unknown = not_fields(kb, set(names) - _OWN_NAMES - set(others), types)
    if name := next((each for each in names if each in unknown), None):
        own = set(_fields(kb, (item for item in kb.records if item.type in types)))
        hint = did_you_mean(name, {*own, *others, *hints} - {name})
        hint = hint or did_you_mean(name, kb.shared(_all_fields) | kb.shared(_declared))
        raise CalcError(f"no record or schema has a field {quote(name)}" + (f"; {hint}" if hint else ""))
