"""Writes the skeleton of a new record from its schema, in the style of its neighbours."""

import datetime
import re
from collections import Counter
from collections.abc import Collection
from typing import Any, NamedTuple

from validator.config.definitions import RecordType
from validator.config.globs import fixed_folder, matches
from validator.items import Item, field_values
from validator.kb.ids import as_written, id_position, paths_for
from validator.kb.snapshot import Snapshot
from validator.model import (
    FileChange,
    KbcheckError,
    did_you_mean,
    join_words,
    nearest,
    plain_value,
    position_of,
    quote,
)
from validator.query.lookup import require_free_id
from validator.schema.schema_set import SchemaSet
from validator.schema.violations import violations
from validator.schema.wording import show
from validator.syntax.appending import with_record
from validator.syntax.document import load
from validator.syntax.edits import Insert, apply_edits
from validator.syntax.encoding import decode_lossy, encode_like
from validator.syntax.errors import ReadError
from validator.syntax.formats import EditError, format_of
from validator.workspace.loading import Loaded

_SAMPLE, _FIELD_SAMPLE = 25, 500
_SUFFIXES = (".yaml", ".yml", ".json", ".toml", ".md", ".markdown")


class Skeleton(NamedTuple):
    """The change that adds a new record, and what is left to fill in.

    `blanks` maps each field that a person must fill in to what it takes, and `optional` those that neighbours
    fill.
    """

    change: FileChange
    blanks: dict[str, str]
    optional: dict[str, str]


def _required(schema: dict[str, Any]) -> list[str]:
    return schema["required"] if isinstance(schema.get("required"), list) else []  # draft 3 has a boolean


def _flattened(schemas: SchemaSet, schema: Any, path: str, depth: int = 0) -> dict[str, Any]:
    """Returns a schema merged with what it takes in through `$ref` and `allOf`. Properties keep their file."""
    if not isinstance(schema, dict) or depth > 8:
        return {}
    parts = [(part, path) for part in schema.get("allOf", ())]
    if isinstance(schema.get("$ref"), str):
        parts.append(schemas.follow(schema["$ref"], path))
    result = schema | {
        "properties": {name: (item, path) for name, item in schema.get("properties", {}).items()}
    }
    for inner in (_flattened(schemas, *part, depth + 1) for part in parts):
        required = [*_required(inner), *_required(result)]
        result = (
            inner
            | result
            | {"properties": inner.get("properties", {}) | result["properties"], "required": required}
        )
    return result


def _blank(schema: dict[str, Any]) -> Any:
    """Returns the value that a schema itself gives, or else an empty list or null: any other would be a guess."""
    if "const" in schema or "default" in schema:
        value = schema.get("const", schema.get("default"))
        return value if value in ([], {}) else plain_value(value)
    return [] if schema.get("type") == "array" else None


def _hint(schema: dict[str, Any]) -> str:
    if "enum" in schema:
        return join_words((show(option).strip('"') for option in schema["enum"]), "or", 30)
    kinds = schema.get("type", [])
    return " ".join(
        str(schema.get("description") or " or ".join([kinds] if isinstance(kinds, str) else kinds)).split()
    )


def _parsed(name: str, text: str, schema: dict[str, Any]) -> Any:
    """Returns the value that a text from `--set` stands for.

    Text stays text where the schema takes nothing else. A list may be written `a,b`.
    """
    kinds = schema.get("type", [])
    kinds = {kinds} if isinstance(kinds, str) else {kind for kind in kinds if isinstance(kind, str)}
    if text in schema.get("enum", ()) or (
        kinds - {"null"} == {"string"} and (text != "null" or "null" not in kinds)
    ):
        return text
    try:
        return load(f"{name}.json", text)
    except ReadError:
        if "array" not in kinds:
            return text
    items = schema.get("items") if isinstance(schema.get("items"), dict) else {}
    return [_parsed(name, item.strip(), items or {}) for item in text.strip("[]").split(",") if item.strip()]


def _id_entry(kind: RecordType, record_id: str, neighbours: list[dict[str, Any]]) -> tuple[str, Any]:
    """Returns the top-level field that holds the id, however deep, and its value."""
    like = neighbours[0] if neighbours else {}
    first, *rest = id_position(kind, like)
    value: Any = as_written(next((each for _, each in field_values(like, kind.id_field)), None), record_id)
    for step in reversed(rest):
        value = {step: value}
    return str(first), value


def _described(schemas: SchemaSet, kind: RecordType) -> tuple[dict[str, dict[str, Any]], list[str]]:
    """Returns the schema of each field, and the names of the required ones."""
    path = schemas.by_type.get(kind.name)
    schema = _flattened(schemas, schemas.schema(path), path) if path and schemas.validator(kind.name) else {}
    declared = {name: _flattened(schemas, *item) for name, item in schema.get("properties", {}).items()}
    return declared, _required(schema)


def _filled(neighbours: list[dict[str, Any]]) -> Counter[str]:
    return Counter(
        name for record in neighbours for name, value in record.items() if value not in (None, "", [], {})
    )


def _configured(kind: RecordType, known: Collection[str]) -> dict[str, Any]:
    today = datetime.date.today().isoformat()
    given = {name: value.replace("{today}", today) for name, value in kind.new_fields.items()}
    return {name: value for name, value in (given | {kind.type_field: kind.name}).items() if name in known}


def _set(given: dict[str, Any], steps: list[str], value: Any) -> None:
    for parent in steps[:-1]:
        given[parent] = given[parent] if isinstance(given.get(parent), dict) else {}
        given = given[parent]
    given[steps[-1]] = value


def _rejected(
    schemas: SchemaSet, kind: RecordType, record_id: str, fields: dict[str, Any], chosen: Collection[str]
) -> set[str]:
    """Returns the fields that the schema refuses. It is an error if the user has given one of them."""
    found = {str(item.at[0]): item for item in violations(schemas, kind.name, fields) if item.at}
    if kind.id_field in found:
        raise KbcheckError(f"{quote(record_id)} is not a valid id: {found[kind.id_field].message}")
    for name in chosen:
        if name not in found:
            continue
        declared, _ = _described(schemas, kind)
        help = found[name].help if name in declared else did_you_mean(name, declared)
        raise KbcheckError(f"--set {name}: {found[name].message}", help)
    return set(found)


def _fields(
    schemas: SchemaSet,
    kind: RecordType,
    record_id: str,
    neighbours: list[dict[str, Any]],
    settings: dict[str, str],
) -> tuple[dict[str, Any], dict[str, str], dict[str, str]]:
    """Returns the skeleton's fields, the hints for those that must be filled in, and for those that may be."""
    declared, required = _described(schemas, kind)
    filled = _filled(neighbours)
    id_name, own_id = _id_entry(kind, record_id, neighbours)
    if id_name:
        required = [id_name, *required]
    usual = [
        name for name in filled if (name in declared if declared else 2 * filled[name] > len(neighbours))
    ]
    given = _configured(kind, {*declared, *usual}) | {id_name: own_id}
    chosen = []
    for name, text in settings.items():
        if name in (kind.id_field, kind.type_field):
            raise KbcheckError(f"--set cannot change {quote(name)}", "TYPE and ID give it")
        steps = [name] if name in declared or name in filled else name.split(".")
        _set(given, steps, _parsed(name, text, declared.get(name, {})))
        chosen.append(steps[0])
    wanted = dict.fromkeys((*required, *usual, *chosen))
    order = (*max(neighbours, key=len, default={}), *declared, *wanted)
    fields = {name: given.get(name, _blank(declared.get(name, {}))) for name in order if name in wanted}
    rejected = _rejected(schemas, kind, record_id, fields, chosen)
    hints = {name: _hint(declared.get(name, {})) for name in fields}
    blanks = {name: hint for name, hint in hints.items() if name in rejected and name in required}
    kept = {name: value for name, value in fields.items() if name in blanks or name not in rejected}
    optional = {name: hint for name, hint in hints.items() if name not in given and name not in blanks}
    return kept | dict.fromkeys(blanks), blanks, optional


def _path(kind: RecordType, record_id: str, neighbours: list[Item]) -> str:
    places = Counter(
        (item.path.rpartition("/")[0], "." + item.path.rpartition(".")[2]) for item in neighbours
    )
    fallbacks = [(fixed_folder(glob), suffix) for glob in kind.files for suffix in _SUFFIXES]
    name = record_id.replace("/", "-")
    for folder, suffix in (*(place for place, _ in places.most_common()), *fallbacks):
        named = f"{folder}/{name}{suffix}".lstrip("/")
        paths = paths_for(kind, record_id, suffix) if kind.id_from_path else [named]
        for path in paths:
            if matches(kind.files, path):
                return path
    raise KbcheckError(f"no file named after {quote(record_id)} would match {quote(kind.files[0])}")


def _in_new_file(
    loaded: Loaded, kind: RecordType, record_id: str, fields: dict[str, Any], remarks: dict[str, str]
) -> FileChange:
    tree = loaded.workspace.tree
    models = [item for item in loaded.kb.records if item.readable]
    neighbours = [item for item in models if item.type == kind.name]
    folder = fixed_folder(kind.files[0])
    path = _path(
        kind,
        record_id,
        neighbours or [f._replace(path=f"{folder}/{f.path.rpartition('/')[2]}") for f in models],
    )
    if tree.exists(path):
        raise KbcheckError(f"{path} already exists")
    alike = [f.path for f in neighbours or models if type(format_of(f.path)) is type(format_of(path))]
    texts = [decode_lossy(tree.read(each)) for each in alike[:_SAMPLE]]
    styles = [
        (re.findall(r'\n([ \t]+)"', text)[:1], "\r\n" in text, text[:3] in ("---", "+++")) for text in texts
    ]
    like = max(texts, key=lambda text: styles.count(styles[texts.index(text)]), default="")
    lines = format_of(path, like).write_file(fields, remarks, like)
    newline = "\r\n" if "\r\n" in like else "\n"
    return FileChange(path, None, newline.join([*lines, ""]).encode(errors="replace"))


def _terms(kb: Snapshot, kind: RecordType) -> list[Item]:
    """Returns the records of a type that is a vocabulary, and none for any other."""
    records = [item for item in kb.records if item.type == kind.name and item.readable]
    return records if records and kb.source(records[-1]).is_term else []


def _require_valid_term(kb: Snapshot, kind: RecordType, record_id: str, settings: dict[str, str]) -> None:
    if settings:
        raise KbcheckError(f"{quote(kind.name)} is a list of plain texts, so there is no field to set")
    if found := violations(kb.schemas, kind.name, record_id):
        raise KbcheckError(f"{quote(record_id)} is not a valid id: {found[0].message}")


def _in_file_of_many(
    loaded: Loaded, kind: RecordType, record_id: str, fields: dict[str, Any], remarks: dict[str, str]
) -> FileChange:
    kb = loaded.kb
    paths = [path for path, file in kb.files.items() if file.type and matches(kind.files, path)]
    if len(paths) != 1 or not kb.files[paths[0]].readable:
        problem = (
            f"{paths[0]} cannot be read"
            if len(paths) == 1
            else f"{len(paths):,} files keep records of that type"
        )
        raise KbcheckError(f"{problem}, so there is no one place for {quote(record_id)}", "add it by hand")
    document, before = kb.source_file(paths[0]).as_document(), kb.read(paths[0])
    if terms := _terms(kb, kind):
        text = apply_edits(document, [Insert(position_of(terms[-1].address), record_id)])
    else:
        text = with_record(document, kind.holder, fields, remarks, record_id if kind.is_keyed else None)
    return FileChange(paths[0], before, encode_like(before, text))


def plan_skeleton(loaded: Loaded, type_name: str, record_id: str, settings: dict[str, str]) -> Skeleton:
    """Returns the skeleton of a new record, with the values of `settings` filled in. It writes nothing."""
    kb = loaded.kb
    kinds = {name: kind for kind in kb.config.types.values() for name in (kind.label, kind.name)}
    if type_name not in kinds:
        others = {word: kind.name for kind in kinds.values() for word in kind.also_called}
        meant = others.get(near := nearest(type_name, [*kinds, *others]) or "", near)
        hint = (
            f"did you mean {quote(meant)}?"
            if meant
            else f"the types are {join_words(kb.config.types, limit=30)}"
        )
        raise KbcheckError(f"{quote(type_name)} is not a record type", hint)
    kind = kinds[type_name]
    require_free_id(kb, kind.name, record_id)
    neighbours = [item for item in kb.records if item.type == kind.name and item.readable]
    values = [kb.load(item.address) for item in neighbours[:: len(neighbours) // _FIELD_SAMPLE + 1]]
    if _terms(kb, kind):
        _require_valid_term(kb, kind, record_id, settings)
    fields, blanks, optional = (
        ({}, {}, {}) if _terms(kb, kind) else _fields(kb.schemas, kind, record_id, values, settings)
    )
    # An optional field that takes no null waits in a comment.
    remarks = blanks | {name: hint for name, hint in optional.items() if fields and name not in fields}
    add = _in_file_of_many if kind.records else _in_new_file
    try:
        change = add(loaded, kind, record_id, fields, remarks)
    except EditError as error:
        raise KbcheckError(f"{quote(record_id)} cannot be added: {error}", "add it by hand") from None
    return Skeleton(change, blanks, optional)
