"""A record takes the fields that it lacks from the targets of its `inherit` references."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from validator.config.definitions import Config, RecordType
from validator.items import File, Item, field_values
from validator.model import FieldPath
from validator.refs.names import ID, NameIndex
from validator.refs.values import references_in

# Pairs of an inheriting field and a reference in it.
Parents = Sequence[Sequence[str]]


class Lineage(NamedTuple):
    """The addresses of a record's ancestors, nearest first. It is not whole if one is missing or unreadable."""

    ancestors: list[str]
    is_whole: bool


class Ancestry(NamedTuple):
    """The lineage of each heir of a file, and a way to an ancestor's own fields. Both go by address."""

    lineages: Mapping[str, Lineage]
    load: Callable[[str], dict[str, Any]]


class Merged(NamedTuple):
    """A record's fields with those that it inherits.

    `inherited` pairs the path of each field that was taken with the address of its holder.
    """

    value: dict[str, Any]
    inherited: list[tuple[FieldPath, str]]


def parents_in(kind: RecordType, value: dict[str, Any], path: str) -> Parents:
    """Returns each reference in a record's inheriting fields, with the name of its field."""
    return [
        [field.name, reference]
        for field in kind.refs.values()
        if field.inherits
        for reference, *_ in references_in(field, field_values(value, field.name), path)
    ]


def _fill(
    own: dict[str, Any], other: dict[str, Any], at: FieldPath, taken: list[FieldPath]
) -> dict[str, Any]:
    """Returns `own` with the fields that it lacks taken from `other`, and adds their paths to `taken`."""
    filled = dict(own)
    for name, value in other.items():
        if name not in own:
            filled[name] = value
            taken.append((*at, name))
        elif type(value) is dict and type(own[name]) is dict:
            filled[name] = _fill(own[name], value, (*at, name), taken)
    return filled


def merged(
    kind: RecordType, value: dict[str, Any], ancestors: Iterable[str], load: Callable[[str], dict[str, Any]]
) -> Merged:
    """Returns a record's fields with those that it takes from its ancestors.

    Mappings are filled in at any depth. An id and a type are never inherited.
    """
    inherited = list[tuple[FieldPath, str]]()
    for address in ancestors:
        fields = {
            name: each for name, each in load(address).items() if name not in (kind.id_field, kind.type_field)
        }
        value = _fill(value, fields, (), taken := list[FieldPath]())
        inherited += ((at, address) for at in taken)
    return Merged(value, inherited)


def lineage(
    heir: Item,
    names: NameIndex,
    config: Config,
    parents_of: Callable[[Item], Parents] = lambda item: item.parents,
) -> Lineage:
    """Returns a record's ancestors, found by following its parents depth first."""
    found: dict[str, None] = {}
    waiting = [heir]
    is_whole = True
    while waiting:
        item = waiting.pop()
        if item.address in found:
            continue
        found[item.address] = None
        for field, value in reversed(parents_of(item)):
            parent = names.resolve(value, config.types[item.type].refs[field].targets)
            if parent.kind == ID and parent.records[0].readable:
                waiting.append(parent.records[0])
            else:
                is_whole = False
    return Lineage(list(found)[1:], is_whole)


def lineages(items: Sequence[Item], config: Config) -> dict[str, dict[str, Lineage]]:
    """Returns the lineages of all heirs among these items, by path and then by address."""
    found: dict[str, dict[str, Lineage]] = {}
    if heirs := [item for item in items if item.parents]:
        names = NameIndex((item for item in items if item.type), config)
        for heir in heirs:
            found.setdefault(heir.path, {})[heir.address] = lineage(heir, names, config)
    return found


def lineages_in(file: File) -> dict[str, Lineage]:
    """Returns the lineages with which a file was analysed, by address."""
    return {
        item.address: Lineage(list(item.ancestors), not item.lacks_ancestor)
        for item in file.items
        if item.ancestors is not None
    }
