"""The schemas of a knowledge base. A `$ref` resolves among the given files, and nowhere else."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import quote as quote_url
from urllib.parse import unquote, urljoin

from validator.model import FieldPath, KbcheckError, quote, shorten
from validator.schema.string_formats import from_later_drafts
from validator.syntax.document import Document
from validator.syntax.encoding import Lines, decode, decode_lossy
from validator.syntax.errors import ReadError

PACKAGED = "(packaged)"
# Only gives relative references something to resolve against; nothing is ever fetched.
_BASE = "https://schemas.invalid/"
_BACKTRACK_LIMIT = 100_000
_MAX_RESOURCES = 4000
_DRAFTS = {f"{name}Validator": name for name in ("Draft4", "Draft6", "Draft7", "Draft201909", "Draft202012")}


def file_uri(path: str) -> str:
    """Returns the made-up URI that stands for a schema file when references are resolved."""
    return _BASE + quote_url(path, errors="surrogateescape")


def keyword_values(schema: Any, keyword: str, at: FieldPath = ()) -> Iterator[tuple[FieldPath, str]]:
    """Yields each string that is the value of `keyword`, at any depth of a schema, after its path."""
    members = schema.items() if isinstance(schema, dict) else enumerate(schema)
    for step, value in members:
        if isinstance(value, dict | list):
            if step not in ("enum", "const", "default", "examples") or at[-1:] == ("properties",):
                yield from keyword_values(value, keyword, (*at, step))
        elif step == keyword and isinstance(value, str):
            yield (*at, step), value


def _patterns(schema: Any) -> Iterator[str]:
    """Yields each regular expression of a schema, at any depth."""
    if isinstance(schema, list):
        for item in schema:
            yield from _patterns(item)
    if not isinstance(schema, dict):
        return
    for keyword, value in schema.items():
        if keyword == "pattern" and isinstance(value, str):
            yield value
        elif keyword not in ("enum", "const", "default", "examples"):
            if keyword == "patternProperties" and isinstance(value, dict):
                yield from value
            yield from _patterns(value)


def read_schema(path: str, content: bytes) -> Document:
    """Returns a schema file, parsed. Raises `KbcheckError`, with the position, if it cannot be read as one."""
    try:
        document = Document(path, decode(content))
        if not isinstance(document.value, dict | bool):
            raise ReadError("a schema must be a mapping")
    except ReadError as error:
        line, column = Lines(decode_lossy(content)).position(error.start)
        raise KbcheckError(f"{path}:{line}:{column}: broken schema: {error.message}", error.help) from None
    return document


class UnknownFormat(NamedTuple):
    """A value of `format` that is not checked, with its schema file and its place there."""

    path: str
    name: str
    at: FieldPath


class SchemaSet:
    """The schema files by path, and each type's path in `by_type`. Validators are compiled on first use."""

    def __init__(self, files: dict[str, bytes], by_type: dict[str, str]) -> None:
        self.files = files
        self.by_type = by_type
        self.unknown_formats: list[UnknownFormat] = []
        self._documents: dict[str, Document] = {}
        self._validators: dict[str, Any] = {}
        self._used: dict[str, list[str]] = {}

    @property
    def identity(self) -> tuple[dict[str, str], dict[str, bytes]]:
        """All that tells these schemas from others."""
        return self.by_type, self.files

    def document(self, path: str) -> Document:
        """Returns the parsed file at a path. Raises `KbcheckError` if it is broken."""
        if path not in self._documents:
            self._documents[path] = read_schema(path, self.files[path])
        return self._documents[path]

    def schema(self, path: str) -> Any:
        """Returns the value of the schema file at a path."""
        return self.document(path).value

    def _own_uri(self, path: str) -> str:
        """Returns the URI that a file declares as its `$id`, or else the one that its path gives."""
        try:
            schema = self.document(path).value
            declared = schema.get("$id", schema.get("id")) if isinstance(schema, dict) else None
            return (
                urljoin(file_uri(path), declared).partition("#")[0]
                if isinstance(declared, str)
                else file_uri(path)
            )
        except (KbcheckError, ValueError):
            return file_uri(path)  # a broken file is reported if something uses it

    def path_of(self, uri: str, near: str) -> str | None:
        """Returns the file that a URI names, or None.

        It is looked for by path, by `$id`, and then by its place beside a schema with an `$id`.
        """
        uri = uri.partition("#")[0]
        if uri.startswith(_BASE) and (path := unquote(uri.removeprefix(_BASE))) in self.files:
            return path
        candidates = sorted(
            self.files,
            key=lambda path: (path != near, path.startswith(PACKAGED) != near.startswith(PACKAGED)),
        )
        for path in candidates:
            if self._own_uri(path) == uri:
                return path
        for path in candidates:
            own = self._own_uri(path)
            if own.split("/")[:3] == uri.split("/")[:3]:
                relative = posixpath.relpath("/" + unquote(uri), "/" + posixpath.dirname(unquote(own)))
                beside = posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))
                if beside in self.files:
                    return beside
        return None

    def subschema(self, uri: str, near: str) -> tuple[Any, str]:
        """Returns what a URI with a JSON pointer names, or None, and the file that it is in."""
        path = self.path_of(uri, near)
        try:
            value = self.schema(path) if path else None
            for step in unquote(uri.partition("#")[2]).split("/")[1:]:
                step = step.replace("~1", "/").replace("~0", "~")
                value = value[int(step)] if isinstance(value, list) else (value or {})[step]
        except (LookupError, TypeError, ValueError):
            value = None
        return value, path or near

    def follow(self, reference: str, near: str) -> tuple[Any, str]:
        """Returns the target of a `$ref` that is written in the file `near`, or None, and the target's file."""
        return self.subschema(urljoin(self._own_uri(near), reference), near)

    def validator(self, type_name: str) -> Any | None:
        """Returns a type's compiled validator, or None if the type has no schema."""
        path = self.by_type.get(type_name)
        if path is not None and path not in self._validators:
            self._validators[path] = self._compile(path)
        return self._validators[path] if path else None

    def used_by(self, type_name: str) -> list[str]:
        """Returns the path of a type's schema file, and then the paths of those that it refers to."""
        return self._used[self.by_type[type_name]] if self.validator(type_name) else []

    def _resources(self, path: str, used: list[str]) -> dict[str, Any]:
        """Returns each schema that a file leads to, by the URI that it is asked for under.

        Their paths are added to `used`.
        """
        resources = {file_uri(path): self.schema(path)}
        waiting = [(file_uri(path), path)]
        for uri, near in waiting:
            own = self._own_uri(near)
            for _, _, text in self._references([near]):
                with suppress(ValueError):
                    target = urljoin(uri if own == file_uri(near) else own, text).partition("#")[0]
                    is_new = (
                        target not in resources and target != own and "json-schema.org/draft" not in target
                    )
                    if is_new and len(resources) < _MAX_RESOURCES and (found := self.path_of(target, path)):
                        resources[target] = self.schema(found)
                        waiting.append((target, found))
                        if found not in used:
                            used.append(found)
        return resources

    def reached_from(self, path: str) -> list[str]:
        """Returns a schema file's path, and then the paths of all that it leads to, without compiling it."""
        used = [path]
        self._resources(path, used)
        return used

    def _later_formats(self, used: list[str]) -> dict[str, Any]:
        """Returns checks for the formats that these files use, although their drafts lack them."""
        found: dict[str, Any] = {}
        for schema in map(self.schema, used):
            if isinstance(schema, dict):
                names = (name for _, name in keyword_values(schema, "format"))
                found |= from_later_drafts(names, str(schema.get("$schema", "")))
        return found

    def _compile(self, path: str) -> Any:
        import jsonschema_rs

        used = self._used[path] = [path]
        resources = self._resources(path, used)
        failures = []

        # Everything is handed over beforehand, since fetching on demand fails at random on chains of files.
        # This is left for a `$ref` under an inner `$id`.
        def retrieve(uri: str) -> Any:
            try:
                if (found := self.path_of(uri, path)) is None:
                    raise self._unresolved(uri, used)
                used.append(found)
                return self.schema(found)
            except KbcheckError as error:
                failures.append(error)
                raise

        if any("draft-03" in text for _, at, text in self._references(used) if at == ("$schema",)):
            return self._compile_with_reference(path, resources, None)
        try:
            draft = _DRAFTS.get(jsonschema_rs.validator_cls_for(self.schema(path)).__name__)
            return jsonschema_rs.validator_for(
                self.schema(path),
                base_uri=file_uri(path),
                registry=jsonschema_rs.Registry(
                    list(resources.items()), getattr(jsonschema_rs, draft) if draft else None, retrieve
                ),
                retriever=retrieve,
                validate_formats=True,
                formats=self._later_formats(used),
                pattern_options=jsonschema_rs.FancyRegexOptions(backtrack_limit=_BACKTRACK_LIMIT),
            )
        except (ValueError, jsonschema_rs.ReferencingError) as error:
            if failures:
                raise failures[0] from None
            return self._compile_with_reference(path, resources, self._broken(error, used))

    def _compile_with_reference(
        self, path: str, resources: dict[str, Any], refusal: KbcheckError | None
    ) -> Any:
        """Returns a validator built on jsonschema, or raises `refusal` or its own error for a broken schema.

        jsonschema meets a broken reference or pattern only when a record does, so they are tried here.
        """
        from jsonschema import SchemaError

        from validator.calc.exact import CalcError
        from validator.calc.functions import text_pattern
        from validator.schema.reference_validator import ReferenceValidator

        used = self._used[path]
        try:
            for near, at, text in self._references(used):
                if "json-schema.org/draft" not in text and self.follow(text, near)[0] is None:
                    raise refusal or self._unresolved(text.partition("#")[0], used)
                if at[-1] == "$ref" and len(at) == 1 and text in ("#", ""):
                    raise refusal or KbcheckError(f"{near}: broken schema: it refers to nothing but itself")
            for schema in resources.values():
                for pattern in _patterns(schema):
                    text_pattern(pattern)
            help = "a `$ref` is resolved against the nearest `$id` around it, so look for an inner one"
            message = refusal.message if refusal else f"{path}: broken schema: a `$ref` leads nowhere"
            return ReferenceValidator(file_uri(path), resources, KbcheckError(message, help))
        except (SchemaError, CalcError) as error:
            raise refusal or self._broken(error, used) from None

    def _position(self, path: str, at: FieldPath) -> str:
        document = self.document(path)
        line, column = Lines(document.text).position(document.locate(at)[0])
        return f"{path}:{line}:{column}"

    def _references(self, paths: list[str]) -> Iterator[tuple[str, FieldPath, str]]:
        """Yields the file, the place and the text of each `$ref`, `$dynamicRef` and `$schema` in these files."""
        for path in paths:
            if isinstance(schema := self.document(path).value, dict):
                for keyword in ("$ref", "$dynamicRef", "$schema"):
                    yield from ((path, at, text) for at, text in keyword_values(schema, keyword))

    def _unresolved(self, uri: str, used: list[str]) -> KbcheckError:
        name = unquote(posixpath.basename(uri))
        found = (item for item in self._references(used) if item[2].partition("#")[0].endswith(name))
        path, at, text = next(found, (used[0], (), uri))
        return KbcheckError(
            f"{self._position(path, at)}: broken schema: {quote(text)} is not a schema inside the root",
            "kbcheck never uses the network; keep a copy beside the schema and refer to it by its file name",
        )

    def _broken(self, error: Exception, used: list[str]) -> KbcheckError:
        message = str(getattr(error, "message", error)).replace(_BASE, "")
        at = tuple(getattr(error, "instance_path", getattr(error, "absolute_path", ())))
        path = next((path for path in used if at and self.document(path).root.find(at)[2]), used[0])
        if not at:
            for source, place, text in self._references(used):
                pointer = text.partition("#")[2] or text
                if pointer and pointer in message:
                    path, at = source, place
                    break
        return KbcheckError(f"{self._position(path, at)}: broken schema: {shorten(message, 300)}")
