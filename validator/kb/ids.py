"""Where a record's id comes from: its file's name or path, a field, or its key in a mapping."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from validator.config.definitions import RecordType
from validator.config.globs import filled_in, wildcard_pattern
from validator.items import stem
from validator.model import FieldPath


def id_by_wildcards(globs: Iterable[str], path: str) -> str:
    """Returns what the wildcards of the first fitting glob match in a path, or else the file's stem."""
    found = next(filter(None, (wildcard_pattern(glob).fullmatch(path) for glob in globs)), None)
    if not found:
        return stem(path)
    parts = (part.strip("/") for part in found.groups(""))
    return "/".join(filter(None, parts)) or stem(path)


def id_of_path(kind: RecordType, path: str) -> str:
    """Returns the id that a file's name or path gives a record of this type."""
    name = id_by_wildcards(kind.files, path) if kind.id_from_path else stem(path)
    return name if name.isascii() else unicodedata.normalize("NFC", name)


def paths_for(kind: RecordType, record_id: str, suffix: str) -> list[str]:
    """Returns the paths that would give a record this id, for a type whose ids are paths."""
    paths = (path for glob in kind.files for path in filled_in(glob, record_id.split("/"), suffix))
    return [path for path in paths if id_of_path(kind, path) == record_id]


@lru_cache(maxsize=64)
def _steps(field: str) -> FieldPath:
    return tuple(field.split("."))


def position_of_field(field: str, value: dict[str, Any]) -> FieldPath:
    """Returns the path of a field that the configuration names. A key with a dot in it comes before a dotted path."""
    return (field,) if field in value else _steps(field)


def id_position(kind: RecordType, value: dict[str, Any]) -> FieldPath:
    """Returns the path of a record's id field."""
    return position_of_field(kind.id_field, value)


def declared_id(kind: RecordType, value: dict[str, Any]) -> str | None:
    """Returns what the id field holds, as text, or None. A number counts, since YAML reads `id: 2015` as one."""
    if not kind.id_field:
        return None
    found: Any = value
    for step in id_position(kind, value):
        found = found.get(step) if type(found) is dict else None
    return str(found) if type(found) in (str, int) else None


def fields_of_term(text: str) -> dict[str, Any]:
    """Returns what expressions see of a record that is one text of a vocabulary."""
    return {"id": text}


def glanced_id(kind: RecordType, text: str) -> str | None:
    """Returns what looks like the id in the text of a file that does not parse, or None."""
    field = re.escape(kind.id_field.rpartition(".")[2])
    indent = r"[ \t]*" if "." in kind.id_field else ""
    found = re.search(rf"""(?m)(?:^{indent}{field}|"{field}") *[:=] *["']?([^"'#,\r\n]{{1,200}})""", text)
    return found[1].strip() if found else None


def as_written(old: Any, new: str) -> str | int:
    """Returns a new id as it should be written: it stays a number where the old one was, if it can."""
    return int(new) if type(old) is int and re.fullmatch(r"0|[1-9][0-9]{0,17}", new) else new
