"""Where each value of a TOML file is written. toml-rs gives no position for a table's header, which may hold an id."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import toml_rs

from validator.model import Span
from validator.syntax import errors
from validator.syntax.nodes import BLOCK, FLOW, MAPPING, SCALAR, SEQUENCE, Node

_STRING = (
    r'"""(?:[^"\\]++|\\[\s\S]|"(?!""))*+"{3,5}'
    r"|'''(?:[^']++|'(?!''))*+'{3,5}"
    r'|"(?:[^"\\\n]++|\\.)*+"'
    r"|'[^'\n]*+'"
)
_GAP = re.compile(r"(?:[\s,]++|#[^\n]*+)*+")
_KEY = re.compile(rf"[ \t]*+({_STRING}|[\w-]++)[ \t]*+(\.?)")
_SCALAR = re.compile(rf"{_STRING}|[0-9-]{{10}} [0-9]{{2}}:[^\s,\]}}#]*+|[^\s,\]}}#]++")
_STRUCTURE = re.compile(rf"{_STRING}|#[^\n]*+|[\[\]{{}}.=,\n]")
_QUOTES = re.compile("\"\"\"|'''|[\"']?")


def require_shallow(text: str) -> None:
    """Raises `LimitError` if the text nests too deeply. The parser has no limit, and would overflow its stack."""
    opened, dots = list[str](), 0
    for found in _STRUCTURE.finditer(text):
        mark = text[found.start()]
        if mark == ".":
            dots += 1
        elif mark not in "\"'":
            dots = 0
        if mark in "[{":
            opened.append("]" if mark == "[" else "}")
        elif opened and mark == opened[-1]:
            opened.pop()
        if len(opened) + dots > errors.MAX_DEPTH:
            raise errors.too_deep(found.start())


class Entry(NamedTuple):
    """One `key = value`, as one of the tables on the way to the value sees it."""

    start: int
    name_start: int  # what precedes it is the dotted key of that table
    equals: int
    end: int
    is_inline: bool


class Table(Node):
    """The node of a table, which keeps every place where each of its keys is written.

    A key is written again in the header of each table under it, and in each dotted key.
    """

    def __init__(self, style: str, start: int, end: int) -> None:
        super().__init__(MAPPING, style, start, end)
        self.key_spans: dict[str, list[Span]] = {}
        self.entries: dict[str, Entry] = {}  # the last that is written for each key
        self.header: Span | None = None
        self.first_inner_header: Span | None = None  # that of a table under it, as far as it names this one


def _quotes(text: str, offset: int) -> str:
    found = _QUOTES.match(text, offset)
    return found[0] if found else ""


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text, self.offset = text, 0

    def take(self, pattern: re.Pattern[str]) -> re.Match[str]:
        found = pattern.match(self.text, self.offset)
        assert found
        self.offset = found.end()
        return found

    def members(self, closing: str) -> Iterator[str]:
        """Yields the first character of each member, and then steps past `closing` ("" for the text's end)."""
        while (mark := self.text[(at := self.take(_GAP).end()) : at + 1]) != closing:
            yield mark
        self.offset += len(closing)

    def key(self, table: Node) -> list[tuple[Table, str, int]]:
        """Reads a dotted key, and returns each name in it with the table that holds it and its offset."""
        steps = []
        while True:
            found = self.take(_KEY)
            style = _quotes(self.text, found.start(1))
            name = toml_rs.loads(f"key = {found[1]}")["key"] if style else found[1]
            assert isinstance(table, Table)
            table.key_spans.setdefault(name, []).append(found.span(1))
            table.keys.setdefault(name, Node(SCALAR, style, *found.span(1)))
            steps.append((table, name, found.start(1)))
            if not found[2]:
                return steps
            table = table.children.setdefault(name, Table(BLOCK, *found.span(1)))
            if table.kind == SEQUENCE:
                table = table.children[len(table.children) - 1]

    def entry(self, table: Node) -> int:
        """Reads `key = value` into a table, and returns the offset at which it ends."""
        start = self.offset
        steps = self.key(table)
        equals = self.offset
        self.offset += 1
        owner, name, _ = steps[-1]
        owner.children[name] = self.value()
        for owner, name, name_start in steps:
            owner.entries[name] = Entry(start, name_start, equals, self.offset, table.style == FLOW)
        return self.offset

    def value(self) -> Node:
        start = self.take(_GAP).end()
        if self.text[start] not in "[{":
            return Node(SCALAR, _quotes(self.text, start), *self.take(_SCALAR).span())
        self.offset += 1
        node = Table(FLOW, start, start) if self.text[start] == "{" else Node(SEQUENCE, FLOW, start, start)
        for index, _ in enumerate(self.members("}" if node.kind == MAPPING else "]")):
            if node.kind == MAPPING:
                self.entry(node)
            else:
                node.children[index] = self.value()
        node.end = self.offset
        return node

    def header(self, root: Node) -> Node:
        """Reads a `[table]` or `[[table]]` header, and returns the table that it opens."""
        start = self.offset
        brackets = 2 if self.text.startswith("[[", start) else 1
        self.offset += brackets
        steps = self.key(root)
        self.offset += brackets
        for owner, _, name_start in steps:
            owner.first_inner_header = owner.first_inner_header or (start, name_start)
        owner, name, _ = steps[-1]
        table: Node = Table(BLOCK, start, self.offset)
        if brackets == 1:
            table = owner.children.setdefault(name, table)
        else:
            rows = owner.children.setdefault(name, Node(SEQUENCE, BLOCK, start, self.offset))
            rows.children[len(rows.children)] = table
        assert isinstance(table, Table)
        table.header = (start, self.offset)
        return table


def outline(text: str) -> Node:
    """Returns the top node of a text that the parser accepts."""
    scanner = _Scanner(text)
    table: Node = Table(BLOCK, 0, 0)
    root = table
    for mark in scanner.members(""):
        if mark == "[":
            table = scanner.header(root)
        else:
            table.end = scanner.entry(table)
    return root
