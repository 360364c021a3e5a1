"""Gives each inferred type a schema: one that the repository has, if its records pass that, or else a draft."""

import json
import posixpath
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import quote as quote_url

from validator.config.globs import fixed_folder
from validator.config.reader import read_config
from validator.model import KbcheckError, plural
from validator.scaffold.drafting import draft_schema
from validator.scaffold.inferring import Guess, is_a_schema
from validator.scaffold.shapes import by_key, mappings
from validator.schema.schema_set import keyword_values, read_schema
from validator.schema.violations import violations
from validator.syntax.errors import ReadError
from validator.syntax.formats import SCHEMA_SUFFIXES
from validator.workspace.schema_files import load_schemas
from validator.workspace.tree import Overlay, Tree

_MOST_FILES, _DEEPEST = 200, 12
_FOLDER = "schemas"


class ChosenSchema(NamedTuple):
    """A type's schema. `content` is given if the file is new, and `notice` is for the user."""

    path: str
    content: bytes | None = None
    notice: str = ""


def default_path(type_name: str) -> str:
    """Returns where a type's schema is looked for if the configuration names none."""
    return f"{_FOLDER}/{type_name}.schema.json"


def _as_file(schema: dict[str, Any]) -> bytes:
    return (json.dumps(schema, indent=2, ensure_ascii=False) + "\n").encode(errors="replace")


def _schema_files(tree: Tree, guesses: list[Guess]) -> dict[str, Any]:
    """Returns the schemas that the repository has, by path. A hidden one counts if it stands beside the records."""
    listed = [
        entry.path
        for entry in tree.walk("")
        if "schema" in entry.path.lower() and "node_modules" not in entry.path
    ]
    folders = {"", *(fixed_folder(glob) for guess in guesses for glob in guess.globs)}
    hidden = (
        posixpath.join(folder, f".schema{suffix}") for folder in sorted(folders) for suffix in SCHEMA_SUFFIXES
    )
    found = {}
    for path in [
        *filter(tree.exists, hidden),
        *(each for each in sorted(listed) if each.endswith(SCHEMA_SUFFIXES)),
    ][:_MOST_FILES]:
        with suppress(KbcheckError, ReadError):
            if is_a_schema(path, schema := read_schema(path, tree.read(path)).value):
                found[path] = schema
    return found


def _parts(schema: Any, pointer: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    """Yields a schema and each mapping inside it, after its JSON pointer."""
    if isinstance(schema, dict) and pointer.count("/") < _DEEPEST:
        yield pointer, schema
        for key, inner in schema.items():
            yield from _parts(inner, f"{pointer}/{key.replace('~', '~0').replace('/', '~1')}")


def _fit(schema: dict[str, Any], fields: dict[str, list[Any]]) -> float:
    """Returns the share of the records' values whose fields a schema names. One that names none passes anything."""
    named = schema.get("properties")
    total = sum(map(len, fields.values()))
    return (
        sum(len(fields[name]) for name in fields.keys() & named) / total
        if isinstance(named, dict) and total
        else 0
    )


def _candidates(guess: Guess, files: dict[str, Any]) -> list[ChosenSchema]:
    """Returns the schemas that describe a type's records, the best first.

    Where only a part of a file does, as in the schema of a whole catalogue, a new file refers to that part.
    """
    fields, found = by_key(guess.records), []
    for path, schema in files.items():
        # A file that only puts other schemas together is as good as they are.
        is_composed = (
            "properties" not in schema and guess.name in path and any(keyword_values(schema, "$ref"))
        )
        for pointer, part in _parts(schema):
            fit = 1 if is_composed and not (pointer or guess.where) else _fit(part, fields)
            if fit <= 0.5:
                continue
            chosen = ChosenSchema(path)
            if pointer:
                target = quote_url(posixpath.relpath(path, _FOLDER)) + "#" + quote_url(pointer, safe="/~$")
                dialect = {"$schema": schema["$schema"]} if "$schema" in schema else {}
                chosen = ChosenSchema(default_path(guess.name), _as_file(dialect | {"$ref": target}))
            found.append(((-fit, guess.name not in path, len(pointer)), chosen._replace(notice=path)))
    return [chosen for _, chosen in sorted(found, key=lambda each: each[0])[:_DEEPEST]]


def _failures(tree: Tree, guess: Guess, chosen: ChosenSchema) -> int:
    """Counts the records that break a schema. A broken schema fails them all."""
    config = read_config({}, {"types": {guess.name: {"files": guess.globs, "schema": chosen.path}}}, {})
    try:
        schemas, _ = load_schemas(
            Overlay(tree, {chosen.path: chosen.content} if chosen.content else {}), config
        )
        return sum(bool(violations(schemas, guess.name, record)) for record in guess.records)
    except KbcheckError:
        return len(guess.records)


def _choose(tree: Tree, guess: Guess, files: dict[str, Any]) -> ChosenSchema | None:
    for path in (default_path(guess.name).removesuffix(".json") + suffix for suffix in SCHEMA_SUFFIXES):
        if tree.exists(path):
            return ChosenSchema(path)
    if not guess.records:
        return None
    passed_over = ""
    for chosen in _candidates(guess, files) if mappings(guess.records) else []:
        if not (failures := _failures(tree, guess, chosen)):
            return chosen._replace(
                notice=f"the {guess.name} records pass {chosen.notice}, so that is their schema"
            )
        passed_over = (
            passed_over or f". {chosen.notice} was not used, since it refuses {plural(failures, 'record')}"
        )
    path = default_path(guess.name)
    draft = draft_schema(guess.records, [each.field for each in guess.references if each.keys])
    notice = f"{path} is a draft, made from the records; read it, and correct what is wrong{passed_over}"
    return ChosenSchema(path, _as_file(draft), notice)


def choose_schemas(tree: Tree, guesses: list[Guess]) -> dict[str, ChosenSchema]:
    """Returns the schema of each type that has records."""
    files = _schema_files(tree, guesses)
    return {guess.name: chosen for guess in guesses if (chosen := _choose(tree, guess, files))}
