"""Gathers each type's schema, and every local file that it may refer to."""

import os
import posixpath
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from validator.config.definitions import Config
from validator.model import KbcheckError, did_you_mean, quote
from validator.schema.schema_set import PACKAGED, SchemaSet, UnknownFormat, keyword_values, read_schema
from validator.schema.string_formats import is_known
from validator.syntax.errors import ReadError
from validator.syntax.formats import SCHEMA_SUFFIXES
from validator.workspace.settings import PACKAGE_FOLDER
from validator.workspace.tree import Tree, is_hidden

_MAX_SCHEMA_FILES = 2000


def packaged_schemas() -> dict[str, bytes]:
    """Returns the content of each schema that comes with kbcheck, by file name.

    A wheel carries a copy of the project's top-level schemas/; a checkout uses the original.
    """
    folder = os.path.join(PACKAGE_FOLDER, "schemas")
    if not os.path.isdir(folder):
        folder = os.path.join(os.path.dirname(PACKAGE_FOLDER), "schemas")
    files = {}
    for name in sorted(os.listdir(folder)):
        if name.endswith(".json"):
            with open(os.path.join(folder, name), "rb") as file:
                files[name] = file.read()
    return files


def _own_schema(tree: Tree, config: Config, type_name: str) -> str | None:
    if configured := config.types[type_name].schema:
        if not tree.exists(configured):
            near = [entry.path for entry in tree.walk(posixpath.dirname(configured), recursive=False)]
            raise KbcheckError(
                f"`types.{type_name}.schema`: there is no file {quote(configured)}",
                did_you_mean(configured, near),
            )
        return configured
    paths = (f"{config.schema_folder}/{type_name}.schema{suffix}" for suffix in SCHEMA_SUFFIXES)
    return next((path for path in paths if tree.exists(path)), None)


def _read(tree: Tree, path: str) -> bytes:
    try:
        return tree.read(path)
    except ReadError as error:
        raise KbcheckError(f"{path}: broken schema: {error.message}", error.help) from None


def _neighbours(tree: Tree, config: Config, path: str) -> dict[str, bytes]:
    """Returns the files among which a reference by `$id` is looked for."""
    found: dict[str, bytes] = {}
    for folder in dict.fromkeys((posixpath.dirname(path), config.schema_folder)):
        for entry in tree.walk(folder, recursive=bool(folder)):
            if entry.path.lower().endswith(SCHEMA_SUFFIXES) and len(found) < _MAX_SCHEMA_FILES:
                try:
                    found[entry.path] = tree.read(entry.path)
                except ReadError:
                    continue
    return found


def _unknown_formats(path: str, schema: Any) -> list[UnknownFormat]:
    if not isinstance(schema, dict):
        return []
    dialect = str(schema.get("$schema", ""))
    places = {name: at for at, name in keyword_values(schema, "format")}
    return [UnknownFormat(path, name, at) for name, at in places.items() if not is_known(name, dialect)]


def _referred_to(tree: Tree, path: str, schema: Any) -> Iterator[str | None]:
    """Yields the files that a schema names by path, and None for anything that has to be looked for by `$id`."""
    if not isinstance(schema, dict):
        return
    for _, reference in keyword_values(schema, "$ref"):
        if name := unquote(reference.partition("#")[0]):
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
            is_inside = not (target.startswith("/") or is_hidden(posixpath.dirname(target)) or "\0" in target)
            is_there = is_inside and target.lower().endswith(SCHEMA_SUFFIXES) and tree.exists(target)
            yield target if is_there else None
    if "json-schema.org/" not in str(schema.get("$schema", "json-schema.org/")):
        yield None


def load_schemas(tree: Tree, config: Config) -> tuple[SchemaSet, list[str]]:
    """Returns the schemas of all the types, and notices about formats in them that are not checked."""
    by_type = {name: path for name in config.types if (path := _own_schema(tree, config, name))}
    files: dict[str, bytes] = {}
    nearby: dict[str, bytes] = {}
    unknown = []
    pending = list(by_type.values())
    while pending:
        if (path := pending.pop()) in files:
            continue
        files[path] = _read(tree, path)
        schema = read_schema(path, files[path]).value
        targets = list(_referred_to(tree, path, schema))
        pending += filter(None, targets)
        if None in targets and path not in nearby:
            nearby |= _neighbours(tree, config, path)
        unknown += _unknown_formats(path, schema)
    if config.uses_packaged_schemas:
        packaged = {f"{PACKAGED}/{name}": content for name, content in packaged_schemas().items()}
        fallbacks = {
            name: path for name in config.types if (path := f"{PACKAGED}/{name}.schema.json") in packaged
        }
        if fallbacks.keys() - by_type.keys():
            files, by_type = files | packaged, fallbacks | by_type
    schemas = SchemaSet(nearby | files, by_type)
    reached = {
        path for own in by_type.values() if nearby and own in files for path in schemas.reached_from(own)
    }
    for path in reached - files.keys():
        unknown += _unknown_formats(path, schemas.schema(path))
    schemas.unknown_formats = sorted(unknown)
    return schemas, [
        f"{path}: the format {quote(name)} is unknown, so it is not checked"
        for path, name, _ in schemas.unknown_formats
    ]
