"""Turns new values for references into new file contents, proved safe."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from validator.kb.corpus import Use
from validator.kb.schema_set import SchemaSet
from validator.kb.source import Source
from validator.kb.spelling import name_key
from validator.kb.violations import violations
from validator.model import FieldPath, Place, format_field, quote
from validator.syntax import document
from validator.syntax.edits import Edit, Insert, Move, Remove, Replace, Set, apply_edits, spliced
from validator.syntax.encoding import decode, encode_like
from validator.syntax.errors import ReadError
from validator.syntax.splice import EditError


class Rewrite(NamedTuple):
    """Give a reference these values (none removes it), in the sibling field `move_to` if that is set."""

    use: Use
    values: tuple[str, ...]
    move_to: str = ""
    may_repeat: bool = False  # a rename keeps a list as it is, repeats included

    @property
    def position(self) -> int:
        """In its list."""
        return self.use.list_index or 0


def _list_edits(
    value: Any, at: FieldPath, rewrites: list[Rewrite], siblings: dict[FieldPath, list[Any]]
) -> Iterator[Edit]:
    """Edits to the list at `at` that leave no new duplicate in it or in its sibling."""
    items = siblings.setdefault(at, list(document.value_at(value, at)))
    changing = {rewrite.position for rewrite in rewrites}
    present = [item for index, item in enumerate(items) if index not in changing]
    shift = 0
    for rewrite in rewrites:
        index = rewrite.position + shift
        if rewrite.move_to:
            destination = (*at[:-1], rewrite.move_to)
            existing = document.value_at(value, at[:-1]).get(rewrite.move_to) or []
            if not isinstance(existing, list):
                raise EditError(f"{quote(rewrite.move_to)} is not a list")
            there = siblings.setdefault(destination, list(existing))
            is_there = name_key(rewrite.values[0]) in (
                name_key(item) for item in there if isinstance(item, str)
            )
            there += [] if is_there else rewrite.values
            yield Remove((*at, index)) if is_there else Move((*at, index), rewrite.move_to, rewrite.values[0])
            fresh = []
        else:
            fresh = [
                item for item in dict.fromkeys(rewrite.values) if rewrite.may_repeat or item not in present
            ]
            present += fresh
            yield Replace((*at, index), fresh[0]) if fresh else Remove((*at, index))
            yield from (Insert((*at, index + offset), item) for offset, item in enumerate(fresh[1:]))
        items[index : index + 1] = fresh
        shift += len(fresh) - 1


def edits_for(value: Any, rewrites: Iterable[Rewrite]) -> list[Edit]:
    in_text: list[Replace] = []
    edits: list[Edit] = []
    lists: dict[FieldPath, list[Rewrite]] = defaultdict(list)
    for rewrite in rewrites:
        at, span = rewrite.use.place.at or (), rewrite.use.place.span
        if rewrite.use.list_index is not None:
            lists[at[:-1]].append(rewrite)
        elif len(rewrite.values) > 1:
            raise EditError("only one record can be named here")
        elif span is None:
            edits.append(Replace(at, rewrite.values[0]) if rewrite.values else Set(at, None))
        elif rewrite.values:
            in_text.append(Replace(at, rewrite.values[0], span))
        else:
            raise EditError("a name inside a text can only be removed by hand")
    edits += sorted(in_text, key=lambda edit: edit.span or (0, 0), reverse=True)
    siblings: dict[FieldPath, list[Any]] = {}
    for at, group in lists.items():
        edits += _list_edits(value, at, sorted(group, key=lambda rewrite: rewrite.position), siblings)
    return edits


def _schema_faults(schemas: SchemaSet, type_name: str, value: Any) -> Counter[tuple[str, str]]:
    return Counter(
        (format_field(item.at, indices=False), item.keyword) for item in violations(schemas, type_name, value)
    )


def _require_schema_kept(schemas: SchemaSet, type_name: str, before: Any, after: Any) -> None:
    if new := _schema_faults(schemas, type_name, after) - _schema_faults(schemas, type_name, before):
        found = violations(schemas, type_name, after)
        message = next(
            item.message for item in found if (format_field(item.at, indices=False), item.keyword) in new
        )
        raise EditError(f"the record would break its schema: {message}")


def rewrite_file(
    path: str,
    type_name: str,
    content: bytes,
    rewrites: list[Rewrite],
    schemas: SchemaSet,
    extra: Iterable[Edit] = (),
) -> bytes:
    """Raises `EditError` if anything else would change, or if the record would newly break its schema."""
    try:
        text = decode(content)
        before = document.load(path, text) if type_name else None
        for use in (rewrite.use for rewrite in rewrites):
            found = str(document.value_at(before, use.place.at)) if use.place.at else text
            if found[slice(*use.place.span or (None,))] != use.value:
                raise LookupError(use.place)
    except (ReadError, LookupError, TypeError):
        raise EditError("the file has changed since it was read") from None
    if not type_name:
        return encode_like(content, _rewrite_document(text, rewrites))
    text = apply_edits(path, text, [*extra, *edits_for(before, rewrites)])
    _require_schema_kept(schemas, type_name, before, document.load(path, text))
    return encode_like(content, text)


def _rewrite_document(text: str, rewrites: list[Rewrite]) -> str:
    if any(len(rewrite.values) != 1 for rewrite in rewrites):
        raise EditError("a link can only be pointed at one record")
    return spliced(text, [(rewrite.use.place.span or (0, 0), rewrite.values[0]) for rewrite in rewrites])


def _number(text: str) -> int | Decimal:
    return int(text) if text.lstrip("-").isdigit() else Decimal(text)


def rewrite_spans(source: Source, content: bytes, edits: list[tuple[Place, str]]) -> bytes:
    """Replaces stretches of a file's prose, or a number. Raises `EditError` as `rewrite_file` does."""
    text = decode(content)
    if (document.load(source.path, text) != source.record.value) if source.record else text != source.text:
        raise EditError("the file has changed since it was read")
    if source.record is None:
        return encode_like(content, spliced(text, [(place.span or (0, 0), new) for place, new in edits]))
    ordered = sorted(edits, key=lambda edit: edit[0].span or (0, 0), reverse=True)
    text = apply_edits(
        source.path,
        text,
        [
            Replace(place.at or (), new, place.span) if place.span else Set(place.at or (), _number(new))
            for place, new in ordered
        ],
    )
    _require_schema_kept(
        source.schemas, source.type_name, source.record.value, document.load(source.path, text)
    )
    return encode_like(content, text)


def rewrite_what_is_safe(
    path: str, type_name: str, content: bytes, rewrites: list[Rewrite], schemas: SchemaSet
) -> tuple[bytes, dict[Place, str]]:
    """The new content, and why each refused rewrite was refused. A refused batch is halved to find the cause."""
    # The uses of one value go together for as long as they can, since a YAML alias may tie them.
    groups: dict[str, list[Rewrite]] = defaultdict(list)
    for rewrite in rewrites:
        groups[rewrite.use.value].append(rewrite)
    accepted: list[Rewrite] = []
    result, refused, waiting = content, dict[Place, str](), [list(groups.values())]
    while waiting:
        batch = waiting.pop()
        attempt = [rewrite for group in batch for rewrite in group]
        try:
            result = rewrite_file(path, type_name, content, accepted + attempt, schemas)
            accepted += attempt
        except EditError as error:
            parts = batch if len(batch) > 1 else [[rewrite] for rewrite in attempt]
            if len(parts) == 1:
                refused[attempt[0].use.place] = str(error)
            else:
                waiting += [parts[len(parts) // 2 :], parts[: len(parts) // 2]]
    return result, refused
