"""TOML, as a format of records. A date is the text that it is written as."""

import datetime
import json
import re
import tomllib
from collections.abc import Callable
from decimal import Decimal
from functools import cache
from typing import Any

import toml_rs

from validator.model import FieldPath, Span
from validator.syntax import errors, toml_outline
from validator.syntax.errors import MAX_DEPTH, MAX_DIGITS, Limits, ReadError
from validator.syntax.formats import Bare, EditError, Format
from validator.syntax.nodes import Node
from validator.syntax.pasting import paste_fault

_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
_TOO_LARGE = 10**MAX_DIGITS


class _Float(str):
    """A float, kept as the text that it is written as."""


def _explain(text: str, error: ValueError) -> ReadError:
    if not isinstance(error, toml_rs.TOMLDecodeError):
        return ReadError(f"invalid TOML: {error}")
    at = min(len(text.encode()[: error.pos].decode(errors="ignore")), max(len(text.rstrip()) - 1, 0))
    problem = error.msg.rpartition("\n")[2]
    if problem == "duplicate key":
        name = re.compile(r"[^=\].\r\n]*").match(text, at)
        key = name[0].rstrip() if name else ""
        return errors.duplicate_key(key, at, at + len(key))
    if text[at : at + 1] in tuple("“”‘’"):
        return ReadError(f"TOML strings take straight quotes, not {text[at]}", at)
    return paste_fault(text, at) or ReadError(f"invalid TOML: {problem}", at)


def _settled(parsed: dict[str, Any], text: str, limits: Limits) -> dict[str, Any]:
    """Returns the parsed table with floats as decimals and dates as text, as every format gives them.

    It changes the table in place, and raises `ReadError` past the limits.
    """
    root: Callable[[], Node] = cache(lambda: toml_outline.outline(text))
    waiting: list[tuple[FieldPath, Any]] = [((), parsed)]
    count = 0

    def span(at: FieldPath) -> Span:
        node = root().find(at)[0]
        return node.start, node.end

    for at, collection in waiting:
        if (count := count + len(collection)) > limits.values:
            raise errors.too_many_values(span(at)[0], limits)
        if len(at) >= MAX_DEPTH:
            raise errors.too_deep(span(at)[0])
        members = collection.items() if type(collection) is dict else enumerate(collection)
        for step, value in members:
            if (kind := type(value)) is dict or kind is list:
                waiting.append(((*at, step), value))
            elif kind is _Float:
                if value.endswith(("inf", "nan")):
                    error = ReadError(f"`{value}` is not a finite number", *span((*at, step)), "leave it out")
                    collection[step] = error.in_place(limits)
                    continue
                try:
                    collection[step] = errors.bounded_decimal(value)
                except ReadError:
                    raise errors.too_many_digits(*span((*at, step))) from None
            elif kind is int and abs(value) >= _TOO_LARGE:
                raise errors.too_many_digits(*span((*at, step)))
            elif kind is datetime.date:
                collection[step] = value.isoformat()
            elif kind is datetime.datetime or kind is datetime.time:
                collection[step] = text[slice(*span((*at, step)))]
    return parsed


class Toml(Format):
    """Reads and writes TOML."""

    name = "TOML"
    assignment = " ="
    has_null = False

    def load(self, text: str, limits: Limits) -> Any:
        """Returns the value of a TOML text, with floats as decimals and dates as text."""
        if text.count("[") + text.count("{") + text.count(".") > MAX_DEPTH:
            toml_outline.require_shallow(text)
        try:
            return _settled(toml_rs.loads(text, parse_float=_Float), text, limits)
        except ValueError as error:
            raise _explain(text, error) from None

    def outline(self, text: str, limits: Limits) -> Node:
        """Returns the node of the top table, which says where each value is written."""
        return toml_outline.outline(text)

    def second_reading(self, text: str, limits: Limits) -> Any:
        """Returns the value as the standard library's parser reads it."""
        try:
            return _settled(tomllib.loads(text, parse_float=_Float), text, limits)
        except ValueError as error:
            raise ReadError(str(error)) from None

    def key_spans(self, root: Node, at: FieldPath) -> list[Span]:
        """Returns each place where the last key of a path is written, in headers and dotted keys too."""
        owner = root.find(at[:-1])[0]
        return owner.key_spans[str(at[-1])] if isinstance(owner, toml_outline.Table) else []

    def write_key(self, key: str, text: str, like: Node | None = None) -> str:
        """Returns a key without quotes, unless it needs them or `like` has them."""
        return key if _BARE_KEY.fullmatch(key) and not (like and like.style) else self.write(key, text, like)

    def write(self, value: Any, text: str, like: Node | None = None) -> str:
        """Returns a value written on one line. Raises `EditError` for None, since TOML has no null."""
        if value is None:
            raise EditError("TOML has no null; remove the field by hand")
        if isinstance(value, dict):
            entries = (
                f"{self.write_key(key, text)} = {self.write(item, text)}" for key, item in value.items()
            )
            return f"{{ {', '.join(entries)} }}" if value else "{}"
        if isinstance(value, list):
            return f"[{', '.join(self.write(item, text) for item in value)}]"
        if isinstance(value, str) and like and like.style == "'" and value.isprintable() and "'" not in value:
            return f"'{value}'"
        return str(value) if isinstance(value, Decimal | Bare) else json.dumps(value, ensure_ascii=False)

    def write_fields(self, fields: dict[str, Any], remarks: dict[str, str], like: str) -> list[str]:
        """Returns the lines of a new record. A field with no value waits in a comment."""

        def line(name: str) -> str:
            key, value = self.write_key(name, like), fields.get(name)
            entry = f"# {key} =" if value is None else f"{key} = {self.write(value, like)}"
            return entry + (f"  # {remarks[name]}" if remarks.get(name) else "")

        return list(map(line, dict.fromkeys((*fields, *remarks))))
