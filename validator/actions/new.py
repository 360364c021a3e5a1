"""Writes the skeleton of a new record from its schema, in the style of its neighbours."""

import datetime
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
from validator.model import FileChange, KbcheckError, did_you_mean, join_words, nearest, plain_value, quote
from validator.syntax.document import is_json, load
from validator.syntax.encoding import decode_lossy
from validator.syntax.errors import ReadError
from validator.syntax.layout import as_json, is_safe_plain

_SAMPLE, _FIELD_SAMPLE = 25, 500


class Skeleton(NamedTuple):
    """`blanks` maps each field that a person must fill in to what it takes, and `optional` those that neighbours fill."""

    change: FileChange
    blanks: dict[str, str]
    optional: dict[str, str]


def _required(schema: dict[str, Any]) -> list[str]:
    return schema["required"] if isinstance(schema.get("required"), list) else []  # draft 3 has a boolean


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
        required = [*_required(inner), *_required(result)]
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


def _parsed(name: str, text: str, schema: dict[str, Any]) -> Any:
    """Text stays text where the schema takes nothing else. A list may be written `a,b`."""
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


def _fields(
    loaded: Loaded,
    kind: RecordType,
    record_id: str,
    neighbours: list[dict[str, Any]],
    settings: dict[str, str],
) -> tuple[dict[str, Any], dict[str, str], dict[str, str]]:
    """The skeleton, what must be filled in, and what may be."""
    schemas = loaded.corpus.schemas
    path = schemas.by_type.get(kind.name)
    schema = _flattened(schemas, schemas.schema(path), path) if path and schemas.validator(kind.name) else {}
    declared = {name: _flattened(schemas, *item) for name, item in schema.get("properties", {}).items()}
    required = [*filter(None, (kind.id_field,)), *_required(schema)]
    filled = Counter(
        name for record in neighbours for name, value in record.items() if value not in (None, "", [], {})
    )
    usual = [
        name
        for name, count in filled.items()
        if name in declared or (not declared and 2 * count > len(neighbours))
    ]
    order = dict.fromkeys([*max(neighbours, key=len, default={}), *declared, *required, *usual, *settings])
    today = datetime.date.today().isoformat()
    given: dict[str, Any] = {
        name: value.replace("{today}", today)
        for name, value in kind.new_fields.items()
        if name in declared or name in usual
    }
    given |= {kind.id_field: record_id} | (
        {kind.type_field: kind.name} if kind.type_field in (*declared, *usual) else {}
    )
    for name, text in settings.items():
        if name in (kind.id_field, kind.type_field):
            raise KbcheckError(f"--set cannot change {quote(name)}", "TYPE and ID give it")
        given[name] = _parsed(name, text, declared.get(name, {}))
    wanted = {*required, *usual, *settings}
    fields = {name: given.get(name, _blank(declared.get(name, {}))) for name in order if name in wanted}
    rejected = {item.at[0]: item for item in violations(schemas, kind.name, fields) if item.at}
    if kind.id_field in rejected:
        raise KbcheckError(f"{quote(record_id)} is not a valid id: {rejected[kind.id_field].message}")
    for name in (name for name in settings if name in rejected):
        raise KbcheckError(
            f"--set {name}: {rejected[name].message}",
            did_you_mean(name, declared) if name not in declared else rejected[name].help,
        )
    optional = {
        name: _hint(declared.get(name, {}))
        for name in fields
        if name not in given and not (name in required and name in rejected)
    }
    fields = {
        name: None if name in rejected else value
        for name, value in fields.items()
        if name in required or name not in rejected
    }
    return fields, {name: _hint(declared.get(name, {})) for name in fields if name in rejected}, optional


def _write(
    fields: dict[str, Any], blanks: dict[str, str], optional: dict[str, str], path: str, like: str
) -> str:
    def scalar(value: Any) -> str:
        is_plain = isinstance(value, str) and (
            is_safe_plain(value) or re.fullmatch(r"\d{4}-\d\d-\d\d", value)
        )
        return value if is_plain else as_json(value, ensure_ascii=False)

    if is_json(path):
        indent = re.search(r'\n([ \t]+)"', like)
        text = as_json(fields, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
    else:
        lines = [
            f"{scalar(name)}: {scalar(value)}" + (f"  # {blanks[name]}" if blanks.get(name) else "")
            for name, value in fields.items()
        ]
        # These take no null, so they wait in comments.
        lines += (
            f"# {scalar(name)}:" + f"  # {hint}" * bool(hint)
            for name, hint in optional.items()
            if fields and name not in fields
        )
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


def plan_skeleton(loaded: Loaded, type_name: str, record_id: str, settings: dict[str, str]) -> Skeleton:
    corpus, tree = loaded.corpus, loaded.workspace.tree
    kinds = {name: kind for kind in corpus.config.types.values() for name in (kind.label, kind.name)}
    if type_name not in kinds:
        others = {word: kind.name for kind in kinds.values() for word in kind.also_called}
        meant = others.get(near := nearest(type_name, [*kinds, *others]) or "", near)
        hint = (
            f"did you mean {quote(meant)}?"
            if meant
            else f"the types are {join_words(corpus.config.types, limit=30)}"
        )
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
    values = [
        load_record(facts.path, tree.read(facts.path))
        for facts in neighbours[:: len(neighbours) // _FIELD_SAMPLE + 1]
    ]
    fields, blanks, optional = _fields(loaded, kind, record_id, values, settings)
    return Skeleton(
        FileChange(path, None, _write(fields, blanks, optional, path, like).encode(errors="replace")),
        blanks,
        optional,
    )
