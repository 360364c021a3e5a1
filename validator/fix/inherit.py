"""Gives the record that stays what only its duplicate says. Where both speak and differ, neither is chosen."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from validator.fix.rewrite import rewrite_file
from validator.items import Item
from validator.kb.snapshot import Snapshot
from validator.kb.source_file import SourceFile
from validator.model import FieldPath, format_field, shorten
from validator.syntax.edits import AddField, Edit, Insert, Set, same_value
from validator.syntax.formats import Bare, EditError
from validator.syntax.layout import as_json

_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9:.Z+-]+)?")


class Conflict(NamedTuple):
    """A field that could not be taken over, with the value that is kept and the one that is dropped."""

    field: str
    kept: str
    dropped: str


class Inherited(NamedTuple):
    """The surviving record's new `content`, the `fields` that it took over, and those that it could not."""

    content: bytes
    fields: list[str]
    conflicts: list[Conflict]


def _is_empty(value: Any) -> bool:
    return value is None or (isinstance(value, str | list | dict) and not value)


def _is_a_set(items: list[Any]) -> bool:
    """Says whether a list can be joined with another.

    Repeats or numbers make a list a sequence, such as a model's layers, which joining would falsify.
    """
    return len(set(map(as_json, items))) == len(items) and not any(
        isinstance(item, int | Decimal) for item in items
    )


def _shown(value: Any) -> str:
    return shorten(as_json(value, ensure_ascii=False), 200)


def _differences(
    kept: dict[str, Any], other: dict[str, Any], at: FieldPath
) -> Iterator[tuple[FieldPath, Any, Any, list[Edit]]]:
    """Yields each field that `other` could add to, with both values and the edits. With no edits, they conflict."""
    for name, value in other.items():
        here, own = (*at, name), kept.get(name)
        if _is_empty(value) or same_value(own, value) or (own == value and type(own) is not bool):
            continue
        if _is_empty(own) and name in kept:
            yield here, own, value, [Set(here, value)]
        elif _is_empty(own):
            last_name = list(kept)[-1] if kept else name
            yield here, own, value, [AddField((*at, last_name), name, value)]
        elif isinstance(own, dict) and isinstance(value, dict):
            yield from _differences(own, value, here)
        elif isinstance(own, list) and isinstance(value, list) and _is_a_set(own) and _is_a_set(value):
            if more := [item for item in value if item not in own]:
                yield (
                    here,
                    own,
                    more,
                    [Insert((*here, len(own) - 1 + index), item) for index, item in enumerate(more)],
                )
        else:
            yield here, own, value, []


def _offered(duplicate: SourceFile, ids: set[str]) -> dict[str, Any]:
    """Returns a duplicate's fields, but for its id and its references to either record. A date stays unquoted."""
    source, document = duplicate.sources[0], duplicate.as_document()
    references = (each for found in source.reference_values.values() for each in found)
    left_out = {source.id_at, *(at for at, value in references if str(value) in ids)}

    def copied(value: Any, at: FieldPath) -> Any:
        if isinstance(value, dict):
            return {
                key: copied(each, (*at, key)) for key, each in value.items() if (*at, key) not in left_out
            }
        if isinstance(value, list):
            return [copied(each, (*at, n)) for n, each in enumerate(value) if (*at, n) not in left_out]
        is_date = isinstance(value, str) and _DATE.fullmatch(value) and not document.root.find(at)[0].style
        return Bare(value) if is_date else value

    fields: dict[str, Any] = copied(source.own, ())
    return fields


def inherit(survivor: Item, content: bytes, duplicate: SourceFile, ids: set[str], kb: Snapshot) -> Inherited:
    """Returns the survivor's content with its empty fields filled, and its lists joined, from the duplicate.

    `ids` are those of the two records, which the survivor must not come to point at.
    """
    fields, conflicts = [], []
    last: dict[FieldPath, FieldPath] = {}  # the field that was added last to each mapping
    kept = kb.parse(survivor.path, content).value
    for at, own, value, edits in _differences(kept, _offered(duplicate, ids), ()):
        edits = [
            each._replace(at=last.get(at[:-1], each.at)) if isinstance(each, AddField) else each
            for each in edits
        ]
        try:
            content = rewrite_file(kb, survivor.path, content, [], edits) if edits else content
        except EditError:
            edits = []
        if edits:
            fields.append(format_field(at))
            if isinstance(edits[0], AddField):
                last[at[:-1]] = at
        else:
            conflicts.append(Conflict(format_field(at), _shown(own), _shown(value)))
    return Inherited(content, fields, conflicts)
