"""Edits to a file's value, made as splices of its text and then proved."""

import copy
import itertools
from collections.abc import Iterable
from typing import Any, NamedTuple

from validator.model import FieldPath, Span
from validator.syntax import splice
from validator.syntax.document import Document, value_at
from validator.syntax.errors import ReadError
from validator.syntax.splice import EditError


class Replace(NamedTuple):
    """Replace a string, or only `span` of it."""

    at: FieldPath
    text: str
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


Edit = Replace | Remove | Set | Insert | Move | AddField

_SHARED = "the value is shared through a YAML anchor, so the edit would change its other uses too"


def spliced(text: str, replacements: Iterable[tuple[Span, str]]) -> str:
    """With each stretch replaced. One that is given twice, as through an alias, is replaced once."""
    pieces, copied = [], 0
    for (start, end), new in sorted(set(replacements)):
        pieces += [text[copied:start], new]
        copied = end
    return "".join(pieces) + text[copied:]


def _replace_all(document: Document, edits: list[Replace]) -> str:
    """Replacements move no value, so that one parse locates them all."""
    return spliced(
        document.text,
        (
            (document.locate(at, span), text) if span else splice.replacement(document, at, text)
            for at, text, span in edits
        ),
    )


def _replace_in_value(root: Any, edits: list[Replace]) -> None:
    stretches: dict[FieldPath, list[tuple[Span, str]]] = {}
    for at, text, span in edits:
        if span:
            stretches.setdefault(at, []).append((span, text))
        else:
            value_at(root, at[:-1])[at[-1]] = text
    texts = {at: spliced(value_at(root, at), found) for at, found in stretches.items()}
    for at, text in texts.items():
        value_at(root, at[:-1])[at[-1]] = text


def apply_edits(path: str, text: str, edits: Iterable[Edit]) -> str:
    """Apply edits in order; each one's path refers to the value as the ones before it left it.

    Raises `EditError` unless the new text parses to exactly the intended value.
    """
    document = Document(path, text)
    intended = copy.deepcopy(document.value)
    try:
        for is_replacement, run in itertools.groupby(edits, lambda edit: isinstance(edit, Replace)):
            batch = list(run)
            if replacements := [edit for edit in batch if isinstance(edit, Replace)]:
                _replace_in_value(intended, replacements)
                document = Document(path, _replace_all(document, replacements))
            for edit in () if is_replacement else batch:
                scope = edit.at[:-2] if isinstance(edit, Move) else edit.at[:-1]
                _apply_to_value(intended, edit)
                # Through an alias, an earlier splice may have made this change already.
                if not same_value(value_at(document.value, scope), value_at(intended, scope)):
                    document = Document(path, _apply_to_text(document, edit))
        proved = same_value(document.value, intended) and _authority_agrees(text, document)
    except (ReadError, LookupError, TypeError):
        proved = False
    if not proved:
        shared = not document.is_json and "*" in text and "&" in text
        raise EditError(_SHARED if shared else "the edit cannot be made without changing something else")
    return document.text


def same_value(left: Any, right: Any) -> bool:
    """Equality that tells 1 from 1.0 and from true."""
    if type(left) is not type(right):
        return False
    if isinstance(left, dict):
        return left.keys() == right.keys() and all(same_value(left[key], right[key]) for key in left)
    if isinstance(left, list):
        return len(left) == len(right) and all(map(same_value, left, right))
    return str(left) == str(right)


def _authority_agrees(original: str, edited: Document) -> bool:
    if edited.is_json:
        return True
    from validator.syntax.yaml_reader import read_with_authority

    try:
        return same_value(read_with_authority(edited.text)[0], edited.value)
    except ReadError:
        # ruamel.yaml refuses some valid tabs. That is no fault of the edit if it did so before.
        try:
            read_with_authority(original)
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
    raise LookupError(edit)
