"""Edits to a file's value, made as splices of its text and then proved."""

import copy
import itertools
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from validator.model import FieldPath, Span
from validator.syntax import splice
from validator.syntax.document import Document, value_at
from validator.syntax.errors import ReadError
from validator.syntax.formats import EditError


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


def spliced(text: str, replacements: Iterable[tuple[Span, str]]) -> str:
    """Returns the text with each stretch replaced.

    A replacement that is given twice, as through an alias, is made once.
    """
    pieces, copied = [], 0
    for (start, end), new in sorted(set(replacements)):
        pieces += [text[copied:start], new]
        copied = end
    return "".join(pieces) + text[copied:]


def _replace_all(document: Document, edits: list[Replace]) -> str:
    """Returns the text with all the replacements made. They move no value, so one parse locates them all."""
    return spliced(
        document.text,
        (
            (document.locate(at, span), str(text)) if span else splice.replacement(document, at, text)
            for at, text, span in edits
        ),
    )


def _replace_in_value(root: Any, edits: list[Replace]) -> None:
    stretches: dict[FieldPath, list[tuple[Span, str]]] = {}
    for at, text, span in edits:
        if span:
            stretches.setdefault(at, []).append((span, str(text)))
        else:
            value_at(root, at[:-1])[at[-1]] = text
    texts = {at: spliced(value_at(root, at), found) for at, found in stretches.items()}
    for at, text in texts.items():
        value_at(root, at[:-1])[at[-1]] = text


def apply_edits(original: Document, edits: Iterable[Edit]) -> str:
    """Returns the text with the edits applied in order.

    Each edit's path refers to the value as the ones before it left it. Raises `EditError` unless the new text
    parses to exactly the intended value.
    """
    document = original
    intended = copy.deepcopy(original.value)
    try:
        for is_replacement, run in itertools.groupby(edits, lambda edit: isinstance(edit, Replace)):
            if is_replacement:
                replacements = [edit for edit in run if isinstance(edit, Replace)]
                _replace_in_value(intended, replacements)
                document = document.with_text(_replace_all(document, replacements))
                continue
            for edit in run:
                scope = edit.at[:-2] if isinstance(edit, Move) else edit.at[:-1]
                _apply_to_value(intended, edit)
                # Through an alias, an earlier splice may have made this change already.
                if not same_value(value_at(document.value, scope), value_at(intended, scope)):
                    document = document.with_text(_apply_to_text(document, edit))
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


def _apply_to_text(document: Document, edit: Edit) -> str:
    match edit:
        case Remove(at):
            return splice.remove_item(document, at)
        case Set(at, value):
            return spliced(document.text, [splice.replacement(document, at, value)])
        case Insert(at, text):
            return splice.insert_item(document, at, text)
        case Move(at, to, text):
            return splice.move_item(document, at, to, text)
        case AddField(at, key, value):
            return splice.add_field(document, at, key, value)
        case RenameKey(at, key):
            return spliced(document.text, splice.rename_key(document, at, key))
    raise LookupError(edit)
