"""Strict JSON. The C parser reads; only a rejected file is scanned again, to say why."""

import json
import re
from collections import Counter
from typing import Any

from validator.syntax import errors
from validator.syntax.errors import MANY_RECORDS, MAX_DEPTH, MAX_DIGITS, UNBOUNDED, Limits, ReadError
from validator.syntax.nodes import FLOW, MAPPING, SCALAR, SEQUENCE, Node
from validator.syntax.pasting import paste_fault

_STRING = r'"[^"\\]*+(?:\\[\s\S]?[^"\\]*+)*+"?'
_TOKEN = re.compile(_STRING + r"|[\[\]{}:,]|[^\s\[\]{}:,\"]+")
_STRUCTURE = re.compile(_STRING + r"|[\[\]{},]")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_GAP = re.compile(r"[ \t\r\n,:]*")


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) != len(pairs):
        raise ReadError("duplicate key")
    return mapping


def _bounded_integer(text: str) -> int:
    if len(text) > MAX_DIGITS:
        raise errors.too_many_digits(0, 0)
    return int(text)


def _refuse_constant(text: str) -> None:
    raise errors.not_finite(text, 0, 0)


_DECODER = json.JSONDecoder(
    object_pairs_hook=_unique_keys,
    parse_float=errors.bounded_decimal,
    parse_int=_bounded_integer,
    parse_constant=_refuse_constant,
)


def _marking_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Returns the mapping, with `Unreadable` as the value of each key that is given more than once."""
    mapping = dict(pairs)
    if len(mapping) == len(pairs):
        return mapping
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            mapping[key] = errors.duplicate_key(key, 0, 0).in_place(MANY_RECORDS)
    return mapping


_LENIENT = json.JSONDecoder(
    object_pairs_hook=_marking_repeats,
    parse_float=errors.bounded_decimal,
    parse_int=_bounded_integer,
    parse_constant=lambda text: errors.not_finite(text, 0, 0).in_place(MANY_RECORDS),
)
_SKIPPER = json.JSONDecoder()


def load(text: str, limits: Limits) -> Any:
    """Returns the value of a JSON text. Raises `ReadError` if it is malformed or past the limits."""
    is_large = len(text) > limits.values or text.count("[") + text.count("{") > MAX_DEPTH
    if is_large and limits != UNBOUNDED:
        _check_size(text, limits)
    try:
        value = (_LENIENT if limits.is_lenient else _DECODER).decode(text)
    except RecursionError:
        raise errors.too_deep(0) from None
    except json.JSONDecodeError as error:
        raise _explain(text, error) from None
    except ReadError:
        _raise_at_token(text, limits)
        raise
    if limits != UNBOUNDED and "\\" in text and _SURROGATE_ESCAPE.search(text):
        _raise_at_token(text, limits)
    return value


def _check_size(text: str, limits: Limits) -> None:
    depth = values = 0
    for match in _STRUCTURE.finditer(text):
        char = text[match.start()]
        if char in "[{":
            depth += 1
            if depth > MAX_DEPTH:
                raise errors.too_deep(match.start())
        elif char in "]}":
            depth -= 1
        if char in "[{,":
            values += 1
            if values > limits.values:
                raise errors.too_many_values(match.start(), limits)


def _raise_at_token(text: str, limits: Limits) -> None:
    """Raises `ReadError` at the first token, if any, that parses but for which the whole file is refused."""
    keys: list[set[str]] = []
    string, span = "", (0, 0)
    for match in _TOKEN.finditer(text):
        token = match.group()
        if token == "{":
            keys.append(set())
        elif token == "}":
            keys.pop()
        elif token == ":":
            if string in keys[-1] and not limits.is_lenient:
                raise errors.duplicate_key(string, *span)
            keys[-1].add(string)
        elif token[0] == '"':
            string, span = json.loads(token), match.span()
            if _SURROGATE.search(string):
                raise errors.lone_surrogate(*span)
        elif not limits.is_lenient and (constant := re.match(r"NaN|-?Infinity", token)):
            raise errors.not_finite(constant.group(), *match.span())
        elif number := re.match(r"-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?", token):
            errors.bounded_decimal(number.group(), match.start())


def _explain(text: str, error: json.JSONDecodeError) -> ReadError:
    at = error.pos
    before, rest = text[:at].rstrip(), text[at : at + 40]
    if not text.strip():
        return ReadError("the file is empty", help="write a record, or delete the file")
    if "trailing comma" in error.msg:
        return ReadError("JSON does not allow a trailing comma", at, help="remove the comma")
    if rest[:1] in ("]", "}") and before.endswith(","):
        return ReadError("JSON does not allow a trailing comma", len(before) - 1, help="remove the comma")
    if error.msg.startswith("Invalid control"):
        return ReadError(
            "a string holds a raw line break, tab or control character",
            at,
            help="close the string, or escape the character (\\n, \\t)",
        )
    if error.msg.startswith("Invalid \\"):
        return ReadError("a backslash starts no valid escape", at, help="write a backslash as \\\\")
    if rest.startswith(("//", "/*", "#")):
        return ReadError("JSON does not allow a comment", at, help="move the remark into a text field")
    if not rest:
        return ReadError("the file ends in the middle of a value", max(len(before) - 1, 0))
    if error.msg == "Extra data":
        if rest[0] in "{[":
            return ReadError("the file holds several JSON documents", at, help="keep one record a file")
        return ReadError("there is more text after the end of the record", at)
    if rest[0] in "'“”‘’":
        return ReadError(f'JSON strings take straight double quotes ("), not {rest[0]}', at)
    if word := re.match(r"(True|False|None|TRUE|FALSE|NULL|undefined)\b", rest):
        return ReadError(
            f"`{word.group()}` is not JSON", at, at + word.end(), "write true, false or null, in lower case"
        )
    if rest[0].isspace() or not rest[0].isprintable():
        return ReadError(f"invisible character U+{ord(rest[0]):04X} outside a string", at, help="delete it")
    if rest[0].isdigit() and re.search(r"\d,$", text[max(at - 2, 0) : at]):
        return ReadError("a number holds a comma", at - 1, help="use a decimal point and no separators")
    problem = error.msg[0].lower() + error.msg[1:].removesuffix(" at")
    return paste_fault(text, 0) or ReadError(f"invalid JSON: {problem}", at)


class _JsonNode(Node):
    """A node that scans its children only when they are asked for."""

    def __init__(self, text: str, start: int) -> None:
        kind = {"{": MAPPING, "[": SEQUENCE}.get(text[start], SCALAR)
        style = FLOW
        if kind == SCALAR:
            style = '"' if text[start] == '"' else ""
        super().__init__(kind, style, start, _SKIPPER.raw_decode(text, start)[1])
        self._text = text
        self._scanned = kind == SCALAR

    @property
    def children(self) -> dict[str | int, Node]:
        if not self._scanned:
            self._scan()
        return self._children

    @property
    def keys(self) -> dict[str, Node]:
        if not self._scanned:
            self._scan()
        return self._keys

    def _scan(self) -> None:
        self._scanned = True
        text = self._text
        offset = _skip_gap(text, self.start + 1)
        while offset < self.end - 1:
            step: str | int = len(self._children)
            if self.kind == MAPPING:
                name, end = _SKIPPER.raw_decode(text, offset)
                self._keys[name] = Node(SCALAR, '"', offset, end)
                step, offset = name, _skip_gap(text, end)
            child = self._children[step] = _JsonNode(text, offset)
            offset = _skip_gap(text, child.end)


def _skip_gap(text: str, offset: int) -> int:
    match = _GAP.match(text, offset)
    return match.end() if match else offset


def outline(text: str, start: int = 0) -> Node:
    """Returns the node of the value that follows an offset, in a text that has been read without error."""
    return _JsonNode(text, _skip_gap(text, start))
