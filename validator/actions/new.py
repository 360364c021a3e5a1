"""Writes the skeleton of a new record from its schema, in the style of its neighbours."""

import datetime
import json
import re
from collections import Counter
from typing import Any, NamedTuple

from validator.actions.loading import Loaded
from validator.actions.lookup import require_free_id
from validator.kb.config import RecordType
from validator.kb.facts import FileFacts
from validator.kb.globs import fixed_folder, matches
from validator.kb.schema_set import SchemaSet
from validator.kb.source import load_record
from validator.kb.violations import violations
from validator.kb.wording import show
from validator.model import FileChange, KbcheckError, did_you_mean, join_words, plain_value, quote
from validator.syntax.document import is_json
from validator.syntax.encoding import decode_lossy
from validator.syntax.layout import is_safe_plain

_SAMPLE = 25


class Skeleton(NamedTuple):
    """`blanks` maps each field that a person must fill in to what it takes."""

    change: FileChange
    blanks: dict[str, str]


def _flattened(schemas: SchemaSet, schema: Any, path: str, depth: int = 0) -> dict[str, Any]:
    """A schema with what it takes in through `$ref` and `allOf`; properties keep their file."""
    if not isinstance(schema, dict) or depth > 8:
        return {}
    parts = [(part, path) for part in schema.get("allOf", ())]
    parts += [schemas.follow(schema["$ref"], path)] if isinstance(schema.get("$ref"), str) else []
    result = schema | {
        "properties": {name: (item, path) for name, item in schema.get("properties", {}).items()}
    }
    for inner in (_flattened(schemas, *part, depth + 1) for part in parts):
        required = [*inner.get("required", ()), *result.get("required", ())]
        result = (
            inner
            | result
            | {"properties": inner.get("properties", {}) | result["properties"], "required": required}
        )
    return result


def _blank(schema: dict[str, Any]) -> Any:
    """Null, unless the schema itself gives the value: any other would be a guess."""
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


def _fields(
    loaded: Loaded, kind: RecordType, record_id: str, neighbours: list[dict[str, Any]]
) -> tuple[dict[str, Any], dict[str, str]]:
    schemas = loaded.corpus.schemas
    path = schemas.by_type.get(kind.name)
    schema = _flattened(schemas, schemas.schema(path), path) if path and schemas.validator(kind.name) else {}
    declared = {name: _flattened(schemas, *item) for name, item in schema.get("properties", {}).items()}
    required = [*filter(None, (kind.id_field,)), *schema.get("required", ())]
    usual = [
        name
        for name, count in Counter(name for record in neighbours for name in record).items()
        if 2 * count > len(neighbours)
    ]
    order = [*max(neighbours, key=len, default={}), *declared, *required, *usual]
    today = datetime.date.today().isoformat()
    given = {
        name: value.replace("{today}", today)
        for name, value in kind.new_fields.items()
        if name in declared or name in usual
    }
    given |= {kind.id_field: record_id} | (
        {kind.type_field: kind.name} if kind.type_field in (*declared, *usual) else {}
    )
    fields = {
        name: given.get(name, _blank(declared.get(name, {})))
        for name in order
        if name in required or name in usual
    }
    rejected = {item.at[0]: item for item in violations(schemas, kind.name, fields) if item.at}
    if kind.id_field in rejected:
        raise KbcheckError(f"{quote(record_id)} is not a valid id: {rejected[kind.id_field].message}")
    fields = {
        name: None if name in rejected else value
        for name, value in fields.items()
        if name in required or name not in rejected
    }
    return fields, {name: _hint(declared.get(name, {})) for name in fields if name in rejected}


def _write(fields: dict[str, Any], blanks: dict[str, str], path: str, like: str) -> str:
    def scalar(value: Any) -> str:
        is_plain = isinstance(value, str) and (
            is_safe_plain(value) or re.fullmatch(r"\d{4}-\d\d-\d\d", value)
        )
        return value if is_plain else json.dumps(value, ensure_ascii=False)

    if is_json(path):
        indent = re.search(r'\n([ \t]+)"', like)
        text = json.dumps(fields, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
    else:
        lines = [
            f"{scalar(name)}: {scalar(value)}" + (f"  # {blanks[name]}" if blanks.get(name) else "")
            for name, value in fields.items()
        ]
        text = "\n".join(["---"] * like.startswith("---") + (lines or ["{}"])) + "\n"
    return text.replace("\n", "\r\n") if "\r\n" in like else text


def _path(kind: RecordType, record_id: str, neighbours: list[FileFacts]) -> str:
    places = Counter((facts.path.rpartition("/")[0], facts.path.rpartition(".")[2]) for facts in neighbours)
    fallbacks = [(fixed_folder(glob), suffix) for glob in kind.files for suffix in ("yaml", "yml", "json")]
    paths = (
        f"{folder}/{record_id}.{suffix}".lstrip("/")
        for folder, suffix in (*(place for place, _ in places.most_common()), *fallbacks)
    )
    path = next((path for path in paths if matches(kind.files, path)), None)
    if path is None:
        raise KbcheckError(f"no file named after {quote(record_id)} would match {quote(kind.files[0])}")
    return path


def plan_skeleton(loaded: Loaded, type_name: str, record_id: str) -> Skeleton:
    corpus, tree = loaded.corpus, loaded.workspace.tree
    kinds = {name: kind for kind in corpus.config.types.values() for name in (kind.label, kind.name)}
    if type_name not in kinds:
        hint = did_you_mean(type_name, kinds) or f"the types are {join_words(corpus.config.types, limit=30)}"
        raise KbcheckError(f"{quote(type_name)} is not a record type", hint)
    kind = kinds[type_name]
    require_free_id(corpus, kind.name, record_id)
    neighbours = [facts for facts in corpus.records if facts.type == kind.name and facts.readable]
    models = neighbours or [facts for facts in corpus.records if facts.readable]
    path = _path(
        kind,
        record_id,
        neighbours
        or [f._replace(path=f"{fixed_folder(kind.files[0])}/{f.path.rpartition('/')[2]}") for f in models],
    )
    if tree.exists(path):
        raise KbcheckError(f"{path} already exists")
    texts = [
        decode_lossy(tree.read(f.path))
        for f in [f for f in models if is_json(f.path) == is_json(path)][:_SAMPLE]
    ]
    styles = [
        (re.findall(r'\n([ \t]+)"', text)[:1], "\r\n" in text, text.startswith("---")) for text in texts
    ]
    like = max(texts, key=lambda text: styles.count(styles[texts.index(text)]), default="")
    values = [load_record(facts.path, tree.read(facts.path)) for facts in neighbours[:_SAMPLE]]
    fields, blanks = _fields(loaded, kind, record_id, values)
    return Skeleton(FileChange(path, None, _write(fields, blanks, path, like).encode()), blanks)
