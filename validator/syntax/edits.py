"""Edits to a file's value, made as splices of its text and then proved."""

import copy
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from validator.model import FieldPath, Span
from validator.syntax import splice
from validator.syntax.document import Document, value_at
from validator.syntax.errors import ReadError
from validator.syntax.formats import EditError
from validator.syntax.layout import Splice


class Replace(NamedTuple):
    """Replace a string or a whole number, or only `span` of a string."""

    at: FieldPath
    text: str | int
    span: Span | None = None


class Remove(NamedTuple):
    """Remove a list item."""

    at: FieldPath


class Set(NamedTuple):
    """Give a scalar, or an empty list or mapping, any value."""

    at: FieldPath
    value: Any


class Insert(NamedTuple):
    """Insert a value after the list item at `at`."""

    at: FieldPath
    value: Any


class Move(NamedTuple):
    """Move a list item, as `text`, to the end of the list at the sibling key `to`, made if need be."""

    at: FieldPath
    to: str
    text: str


class AddField(NamedTuple):
    """Add `key` after the mapping entry at `at`."""

    at: FieldPath
    key: str
    value: Any


class RenameKey(NamedTuple):
    """Give the mapping entry at `at` another key."""

    at: FieldPath
    key: str


Edit = Replace | Remove | Set | Insert | Move | AddField | RenameKey


class RefusedEditsError(EditError):
    """Some edits are known to be the ones that cannot be made. `reasons` says why, by their paths in the file."""

    def __init__(self, reasons: dict[FieldPath, str]) -> None:
        super().__init__(next(iter(reasons.values())))
        self.reasons = reasons


def spliced(text: str, replacements: Iterable[Splice]) -> str:
    """Returns the text with each stretch replaced.

    A replacement that is given twice, as through an alias, is made once.
    """
    pieces, copied = [], 0
    for (start, end), new in sorted(set(replacements)):
        pieces += [text[copied:start], new]
        copied = end
    return "".join(pieces) + text[copied:]


def _replace_in_value(root: Any, edits: list[Replace]) -> None:
    stretches: dict[FieldPath, list[Splice]] = {}
    for at, text, span in edits:
        if span:
            stretches.setdefault(at, []).append((span, str(text)))
        else:
            value_at(root, at[:-1])[at[-1]] = text
    texts = {at: spliced(value_at(root, at), found) for at, found in stretches.items()}
    for at, text in texts.items():
        value_at(root, at[:-1])[at[-1]] = text


def _mapping_of(edit: Edit) -> FieldPath:
    """Returns the path of the mapping that an edit changes, directly or in one of its lists."""
    return edit.at[:-2] if isinstance(edit.at[-1], int) else edit.at[:-1]


def _removes_well_before(edit: Edit, previous: Edit | None) -> bool:
    """Says whether two edits remove items of one list, of which the later edit's is earlier and no neighbour."""
    if not (isinstance(edit, Remove) and isinstance(previous, Remove)):
        return False
    return edit.at[:-1] == previous.at[:-1] and int(edit.at[-1]) + 1 < int(previous.at[-1])


def _rounds(edits: Iterable[Edit]) -> list[list[Edit]]:
    """Sorts edits into rounds, in each of which one parse locates them all.

    An edit waits for the earlier ones in its own mapping, and in any around or inside that. So a file of many
    records takes no more rounds than its busiest record.
    """
    rounds: list[list[Edit]] = []
    # Each holds the last round that edits a mapping, and whether that does more than replace.
    in_itself: dict[FieldPath, tuple[int, bool]] = {}
    inside: dict[FieldPath, tuple[int, bool]] = {}
    never = (-1, True)
    previous = None
    for edit in edits:
        mapping = _mapping_of(edit)
        around = [mapping[:size] for size in range(len(mapping) + 1)]
        number, has_moved = max(inside.get(mapping, never), *(in_itself.get(at, never) for at in around))
        moves = not isinstance(edit, Replace)
        if (moves or has_moved) and not _removes_well_before(edit, previous):
            number += 1
        previous = edit
        if number == len(rounds):
            rounds.append([])
        rounds[number].append(edit)
        in_itself[mapping] = (number, moves)
        for at in around:
            inside[at] = max(inside.get(at, never), (number, moves))
    return rounds


def _is_made(document: Document, intended: Any, edit: Edit) -> bool:
    """Says whether an earlier splice has made an edit already, through an alias."""
    scope = edit.at[:-2] if isinstance(edit, Move) else edit.at[:-1]
    return not isinstance(edit, Replace) and same_value(
        value_at(document.value, scope), value_at(intended, scope)
    )


def _after_round(document: Document, intended: Any, edits: list[Edit]) -> Document:
    """Makes one round of edits in the `intended` value, and returns the document with them made too."""
    _replace_in_value(intended, [edit for edit in edits if isinstance(edit, Replace)])
    splices: list[Splice] = []
    copied: list[tuple[FieldPath, bool]] = []
    reasons: dict[FieldPath, str] = {}
    for edit in edits:
        _apply_to_value(intended, edit)
        if _is_made(document, intended, edit):
            continue
        try:
            if isinstance(edit, Move):
                added, has_comment = splice.copy_item(document, edit.at, edit.to, edit.text)
                splices += added
                copied.append((edit.at, has_comment))
            else:
                splices += _splices(document, edit)
        except EditError as error:
            reasons[edit.at] = str(error)
    if reasons:
        raise RefusedEditsError(reasons)
    document = document.with_text(spliced(document.text, splices))
    # A moved item is cut only now, since its copy may have been added to the end of its line.
    cuts: list[Splice] = []
    for at, has_comment in copied:
        cuts += splice.remove_item(document, at, keep_comment=not has_comment)
    return document.with_text(spliced(document.text, cuts))


def apply_edits(original: Document, edits: Iterable[Edit]) -> str:
    """Returns the text with the edits applied in order.

    Each edit's path refers to the value as the ones before it left it. Raises `EditError` unless the new text
    parses to exactly the intended value.
    """
    document = original
    intended = copy.deepcopy(original.value)
    try:
        for together in _rounds(edits):
            document = _after_round(document, intended, together)
    except (ReadError, LookupError, TypeError):
        raise EditError(original.format.why_edits_spread(original.text)) from None
    require_value(original, document, intended)
    return document.text


def require_value(original: Document, edited: Document, intended: Any) -> None:
    """Raises `EditError` unless the edited text parses to `intended`, and a second parser agrees."""
    with suppress(ReadError):
        if same_value(edited.value, intended) and _second_parser_agrees(original, edited):
            return
    raise EditError(original.format.why_edits_spread(original.text))


def same_value(left: Any, right: Any) -> bool:
    """Says whether two values are equal. Unlike `==`, it tells 1 from 1.0 and from true."""
    if type(left) is not type(right) and not (isinstance(left, str) and isinstance(right, str)):
        return False
    if isinstance(left, dict):
        return left.keys() == right.keys() and all(same_value(left[key], right[key]) for key in left)
    if isinstance(left, list):
        return len(left) == len(right) and all(map(same_value, left, right))
    return str(left) == str(right)


def _second_parser_agrees(original: Document, edited: Document) -> bool:
    read = original.format.second_reading
    try:
        return same_value(read(edited.text, edited.limits), edited.value)
    except ReadError:
        # It may refuse what is valid, such as some tabs. That is no fault of the edit if it did so before.
        try:
            read(original.text, original.limits)
        except ReadError:
            return True
        return False


def _apply_to_value(root: Any, edit: Edit) -> None:
    parent, last = value_at(root, edit.at[:-1]), edit.at[-1]
    match edit:
        case Remove():
            del parent[last]
        case Set(_, value):
            parent[last] = value
        case Insert(_, text):
            parent.insert(int(last) + 1, text)
        case Move(at, to, text):
            del parent[last]
            owner = value_at(root, at[:-2])
            owner[to] = [*(owner.get(to) or ()), text]
        case AddField(_, key, value):
            parent[key] = value
        case RenameKey(_, key):
            parent[key] = parent.pop(last)


def _splices(document: Document, edit: Edit) -> list[Splice]:
    match edit:
        case Replace(at, text, span) if span:
            return [splice.inside_text(document, at, span, str(text))]
        case Replace(at, value) | Set(at, value):
            return [splice.replacement(document, at, value)]
        case Remove(at):
            return splice.remove_item(document, at)
        case Insert(at, value):
            return splice.insert_item(document, at, value)
        case AddField(at, key, value):
            return splice.add_field(document, at, key, value)
        case RenameKey(at, key):
            return splice.rename_key(document, at, key)
    raise LookupError(edit)
