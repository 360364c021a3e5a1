"""Finds the record that a person names on the command line, and vets a new id."""

import os
import re

from validator.config.definitions import RecordType
from validator.items import Item
from validator.kb.layout import DOCUMENT_SUFFIXES
from validator.kb.snapshot import Snapshot
from validator.model import KbcheckError, join_words, quote
from validator.refs.names import AMBIGUOUS, CODENAME, ID
from validator.workspace.loading import Loaded
from validator.workspace.root import relative_path

# It must work as a file name everywhere, and inside a [[wikilink]].
_SAFE_ID = re.compile(r"[^\W_](?:[\w .+@-]{0,198}[\w+])?")
_DEVICE_NAMES = re.compile(r"(?:con|prn|aux|nul|com[0-9]|lpt[0-9])(?:\..*)?", re.IGNORECASE)


def as_known(loaded: Loaded, name: str) -> str:
    """Returns the path from the root if a name is any path to a file of the knowledge base, or else the name."""
    kb = loaded.kb
    if "\0" in name or kb.names.with_id(name, kb.names.all_types):
        return name
    path = relative_path(loaded.workspace.tree.root, name)
    if path not in kb.files:
        return name
    # Without a slash, a record's path would be taken for an id.
    return f"./{path}" if kb.files[path].type and "/" not in path else path


def as_destination(root: str, name: str) -> str:
    """Returns a new id as it is, or a document's new path with `/`. An absolute one becomes the path from the root."""
    if not name.lower().endswith(DOCUMENT_SUFFIXES):
        return name
    if os.path.isabs(name):
        return f"./{relative_path(root, name)}"
    return name.replace(os.sep, "/")


def find_record(kb: Snapshot, name: str) -> Item:
    """Returns the one record that an id, `type/id`, `directory/id` or path names, or raises `KbcheckError`."""
    kind, records, _ = kb.resolve_anywhere(name)
    if kind == ID:
        return records[0]
    choices = [f"{record.type}/{record.id}" if record.id == name else record.id for record in records]
    if kind in (AMBIGUOUS, CODENAME):
        raise KbcheckError(
            f"{quote(name)} does not name one record",
            f"say which: {join_words(choices, 'or', 12)}" if choices else "",
        )
    near = kb.names.suggestions(kb.names.without_prefix(name), kb.names.all_types)
    raise KbcheckError(
        f"no record has the id {quote(name)}", f"did you mean {join_words(near, 'or')}?" if near else ""
    )


def is_a_file_name(record_id: str) -> bool:
    """Says whether an id works as a file name on every system, and inside a wikilink."""
    return bool(_SAFE_ID.fullmatch(record_id)) and not _DEVICE_NAMES.fullmatch(record_id)


def _require_valid(kind: RecordType, record_id: str) -> None:
    if kind.records:
        is_valid = record_id.isprintable() and record_id == record_id.strip() and 0 < len(record_id) <= 200
    else:
        parts = record_id.split("/") if kind.id_from_path or kind.id_is_field else [record_id]
        is_valid = all(map(is_a_file_name, parts))
    if not is_valid:
        help = (
            "use one line of text"
            if kind.records
            else "use letters, digits, hyphens and spaces, as a file name can"
        )
        raise KbcheckError(f"{quote(record_id)} is not a valid id", help)


def require_free_id(kb: Snapshot, type_name: str, record_id: str, if_taken: str = "") -> None:
    """Raises `KbcheckError` if a new id is invalid or taken.

    `if_taken` is the error's help where a record of the same type has the id.
    """
    _require_valid(kb.config.types[type_name], record_id)
    types = kb.names.all_types if kb.config.ids_unique_across_types else (type_name,)
    # Ids that differ only in case are one file on macOS and Windows.
    holder = next(
        (r for name in types for key, r in kb.names.ids[name].items() if key.lower() == record_id.lower()),
        None,
    )
    if holder:
        raise KbcheckError(
            f"the id {quote(record_id)} is taken by {holder.path}",
            if_taken if holder.type == type_name else "",
        )
