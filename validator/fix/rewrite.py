"""Turns new values for references into new file contents, proved safe."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from validator.kb.ids import as_written
from validator.kb.snapshot import Snapshot
from validator.kb.source import Source
from validator.kb.source_file import SourceFile
from validator.model import FieldPath, Place, Span, format_field, position_of, quote
from validator.refs.spelling import name_key
from validator.refs.uses import Use
from validator.refs.values import is_readable_in
from validator.schema.violations import violations
from validator.syntax import document
from validator.syntax.edits import (
    Edit,
    Insert,
    Move,
    RefusedEditsError,
    Remove,
    RenameKey,
    Replace,
    Set,
    apply_edits,
    spliced,
)
from validator.syntax.encoding import decode_lossy, encode_like
from validator.syntax.formats import EditError


class Rewrite(NamedTuple):
    """New values for one reference (none removes it), which go in the sibling field `move_to` if that is set."""

    use: Use
    values: tuple[str, ...]
    move_to: str = ""
    may_repeat: bool = False  # a rename keeps a list as it is, repeats included

    @property
    def position(self) -> int:
        """Returns the reference's index in its list, or 0 if it is in none."""
        return self.use.list_index or 0


def _removals(at: FieldPath, indices: list[int]) -> Iterator[Remove]:
    """Yields the edits that remove these items of a list, in an order that takes few parses.

    Each pass takes every other one, from the end, since one parse locates items that are no neighbours.
    """
    while indices:
        yield from (Remove((*at, index)) for index in reversed(indices[::2]))
        indices = [index - gone for gone, index in enumerate(indices[1::2], 1)]


def _list_edits(
    value: Any, at: FieldPath, rewrites: list[Rewrite], siblings: dict[FieldPath, list[Any]]
) -> Iterator[Edit]:
    """Yields the edits to the list at `at`. They leave no new duplicate in it or in its sibling."""
    items = siblings.setdefault(at, list(document.value_at(value, at)))
    changing = {rewrite.position for rewrite in rewrites}
    present = [str(item) for index, item in enumerate(items) if index not in changing]
    shift = 0
    removed = []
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
            if is_there:
                removed.append(index)
                continue
            there += rewrite.values
            yield Move((*at, index), rewrite.move_to, rewrite.values[0])
            fresh = []
        else:
            fresh = [
                item for item in dict.fromkeys(rewrite.values) if rewrite.may_repeat or item not in present
            ]
            if not fresh:
                removed.append(index)
                continue
            present += fresh
            written = [as_written(items[index], item) for item in fresh]
            yield Replace((*at, index), written[0])
            yield from (Insert((*at, index + offset), item) for offset, item in enumerate(written[1:]))
        items[index : index + 1] = fresh
        shift += len(fresh) - 1
    yield from _removals(at, removed)
    for index in reversed(removed):
        del items[index]


def _key_edits(value: Any, rewrites: dict[FieldPath, list[Rewrite]]) -> Iterator[RenameKey]:
    """Yields the edits that give entries other keys. The deepest come first, so that the other paths stay true."""
    taken: set[FieldPath] = set()
    for at in sorted(rewrites, key=len, reverse=True):
        if any(len(each.values) != 1 for each in rewrites[at]):
            raise EditError("a key has a value, so it can only be pointed at one record, or removed by hand")
        old = str(at[-1])
        new = spliced(old, [(each.use.place.span or (0, len(old)), each.values[0]) for each in rewrites[at]])
        if new in document.value_at(value, at[:-1]) or (*at[:-1], new) in taken:
            raise EditError(f"the mapping would have the key {quote(new)} twice")
        taken.add((*at[:-1], new))
        yield RenameKey(at, new)


def edits_for(value: Any, rewrites: Iterable[Rewrite]) -> list[Edit]:
    """Returns the edits that make some rewrites in the fields of a file, given that file's whole value."""
    in_text: list[Replace] = []
    edits: list[Edit] = []
    lists: dict[FieldPath, list[Rewrite]] = defaultdict(list)
    keys: dict[FieldPath, list[Rewrite]] = defaultdict(list)
    for rewrite in rewrites:
        at, span, field = rewrite.use.place.in_file or (), rewrite.use.place.span, rewrite.use.field
        old = at[-1] if rewrite.use.place.on_key else document.value_at(value, at)
        for new in rewrite.values:
            if field and not is_readable_in(field, str(old), span, new):
                raise EditError(f"{quote(new)} would not be read as a reference in this field")
        if rewrite.use.place.on_key:
            keys[at].append(rewrite)
        elif rewrite.use.list_index is not None:
            lists[at[:-1]].append(rewrite)
        elif len(rewrite.values) > 1:
            raise EditError("only one record can be named here")
        elif span is None:
            edits.append(Replace(at, as_written(old, rewrite.values[0])) if rewrite.values else Set(at, None))
        elif rewrite.values:
            in_text.append(Replace(at, rewrite.values[0], span))
        else:
            raise EditError("a name inside a text can only be removed by hand")
    edits = [*sorted(in_text, key=lambda edit: edit.span or (0, 0), reverse=True), *edits]
    siblings: dict[FieldPath, list[Any]] = {}
    for at, group in lists.items():
        edits += _list_edits(value, at, sorted(group, key=lambda rewrite: rewrite.position), siblings)
    return [*edits, *_key_edits(value, keys)]


def _edits_by_record(value: Any, rewrites: Iterable[Rewrite]) -> list[Edit]:
    """Returns the edits for the rewrites in a file's fields, or raises an error that names every refused record."""
    by_record: dict[str, list[Rewrite]] = defaultdict(list)
    for rewrite in rewrites:
        by_record[rewrite.use.place.address].append(rewrite)
    edits: list[Edit] = []
    reasons: dict[FieldPath, str] = {}
    for address, own in by_record.items():
        try:
            edits += edits_for(value, own)
        except EditError as error:
            reasons[position_of(address)] = str(error)
    if reasons:
        raise RefusedEditsError(reasons)
    return edits


def _new_violation(before: Source, after: Source) -> str | None:
    """Returns the message of the first way in which an edited record newly breaks its schema, or None."""
    old, new = (
        violations(each.schemas, each.type_name, each.id if each.is_term else each.own)
        for each in (before, after)
    )
    known = Counter((format_field(item.at, indices=False), item.keyword) for item in old)
    for item in new:
        known[key := (format_field(item.at, indices=False), item.keyword)] -= 1
        if known[key] < 0:
            return item.message
    return None


def _edited(
    kb: Snapshot, file: SourceFile, content: bytes, in_body: list[tuple[Span, str]], edits: list[Edit]
) -> bytes:
    """Returns a file's content with its body and its fields edited. The body comes last, so it is edited first."""
    text = spliced(file.text, in_body)
    if not edits:
        return encode_like(content, text)
    content = encode_like(content, apply_edits(file.as_document().with_text(text), edits))
    if (edited := kb.parse(file.path, content)).error:
        raise EditError(f"the file could no longer be read: {edited.error.message}")
    reasons = {
        position_of(before.address): f"the record would break its schema: {message}"
        for before, after in zip(file.sources, edited.sources, strict=True)
        if (before.own, before.id) != (after.own, after.id) and (message := _new_violation(before, after))
    }
    if reasons:
        raise RefusedEditsError(reasons)
    return content


def rewrite_file(
    kb: Snapshot, path: str, content: bytes, rewrites: list[Rewrite], extra: Iterable[Edit] = ()
) -> bytes:
    """Returns a file's content with the rewrites and the `extra` edits made.

    Raises `EditError` if anything else would change, or if a record would newly break its schema.
    """
    file = kb.parse(path, content)
    try:
        is_current = not file.error and all(
            file.text_at(use.place)[slice(*use.place.span or (None,))] == use.value for use, *_ in rewrites
        )
    except (LookupError, TypeError):
        is_current = False
    if not is_current:
        raise EditError("the file has changed since it was read")
    in_body = [rewrite for rewrite in rewrites if rewrite.use.place.at is None]
    if any(len(rewrite.values) != 1 for rewrite in in_body):
        raise EditError("a link can only be pointed at one record")
    spans = [(rewrite.use.place.span or (0, 0), rewrite.values[0]) for rewrite in in_body]
    edits = _edits_by_record(
        file.value, (rewrite for rewrite in rewrites if rewrite.use.place.at is not None)
    )
    return _edited(kb, file, content, spans, [*edits, *extra])


def _number(text: str) -> int | Decimal:
    return int(text) if text.lstrip("-").isdigit() else Decimal(text)


def rewrite_spans(kb: Snapshot, path: str, content: bytes, edits: list[tuple[Place, str]]) -> bytes:
    """Replaces stretches of a file's prose, or a number. Raises `EditError` as `rewrite_file` does."""
    if (file := kb.source_file(path)).text != decode_lossy(content):
        raise EditError("the file has changed since it was read")
    in_fields: list[Edit] = [
        Replace(at, new, place.span) if place.span else Set(at, _number(new))
        for place, new in sorted(edits, key=lambda edit: edit[0].span or (0, 0), reverse=True)
        if (at := place.in_file) is not None
    ]
    in_body = [(place.span or (0, 0), new) for place, new in edits if place.at is None]
    return _edited(kb, file, content, in_body, in_fields)


def _narrowed(
    file: SourceFile, attempt: list[Rewrite], error: RefusedEditsError
) -> tuple[dict[Place, str], list[list[Rewrite]]]:
    """Returns the rewrites that an error surely refuses, each with its reason, and the rest in smaller batches."""
    reasons = {file.place(at).address: reason for at, reason in error.reasons.items()}
    blamed: dict[str, list[Rewrite]] = defaultdict(list)
    others = []
    for rewrite in attempt:
        if rewrite.use.place.address in reasons:
            blamed[rewrite.use.place.address].append(rewrite)
        else:
            others.append(rewrite)
    refused: dict[Place, str] = {}
    firsts: list[Rewrite] = []
    seconds: list[Rewrite] = []
    for address, own in blamed.items():
        if len(own) == 1:
            refused[own[0].use.place] = reasons[address]
        else:
            firsts += own[: len(own) // 2]
            seconds += own[len(own) // 2 :]
    return refused, [batch for batch in (seconds, firsts, others) if batch]


def rewrite_what_is_safe(
    kb: Snapshot, path: str, content: bytes, rewrites: list[Rewrite]
) -> tuple[bytes, dict[Place, str]]:
    """Returns a file's content with each safe rewrite made, and why each of the others was refused.

    A refused batch is split to find the cause: by record where the error names records, and else in halves.
    """
    # The uses of one value go together for as long as they can, since a YAML alias may tie them.
    groups: dict[str, list[Rewrite]] = defaultdict(list)
    for rewrite in rewrites:
        groups[rewrite.use.value].append(rewrite)
    accepted: list[Rewrite] = []
    refused: dict[Place, str] = {}
    result = content
    waiting = [list(groups.values())]
    while waiting:
        batch = waiting.pop()
        attempt = [rewrite for group in batch for rewrite in group]
        try:
            result = rewrite_file(kb, path, content, accepted + attempt)
            accepted += attempt
        except EditError as error:
            if len(batch) == 1 and isinstance(error, RefusedEditsError):
                certain, smaller = _narrowed(kb.source_file(path), attempt, error)
                if certain or len(smaller) > 1:
                    refused |= certain
                    waiting += ([group] for group in smaller)
                    continue
            parts = batch if len(batch) > 1 else [[rewrite] for rewrite in attempt]
            if len(parts) == 1:
                refused[attempt[0].use.place] = str(error)
            else:
                waiting += [parts[len(parts) // 2 :], parts[: len(parts) // 2]]
    return result, refused
