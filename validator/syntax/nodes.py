"""Where each value of a file is written."""

import re
from collections.abc import Iterator

from validator.model import FieldPath, Span

MAPPING, SEQUENCE, SCALAR, ALIAS = "mapping", "sequence", "scalar", "alias"
FLOW, BLOCK = "flow", "block"

_ESCAPE = (
    r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}"
    r"|\\u[0-9a-fA-F]{4}|\\U[0-9a-fA-F]{8}|\\x[0-9a-fA-F]{2}|\\[\s\S]"
)
_PIECES = {'"': re.compile(_ESCAPE + r"|[^\s\\]+"), "'": re.compile(r"''|[^\s']+")}
_WORDS = re.compile(r"\S+")
_PROPERTIES = re.compile(r"(?:[&!]\S*+[ \t\r\n]++(?:#[^\r\n]*+[ \t\r\n]++)*+)*+")


class Node:
    """One written value. `style` is `flow` or `block`, or a scalar's quote or block indicator."""

    def __init__(self, kind: str, style: str, start: int, end: int) -> None:
        self.kind = kind
        self.style = style
        self.start = start
        self.end = end
        self.target: Node | None = None
        self.merged: list[Node] = []
        self._keys: dict[str, Node] = {}
        self._children: dict[str | int, Node] = {}

    @property
    def children(self) -> "dict[str | int, Node]":
        return self._children

    @property
    def keys(self) -> "dict[str, Node]":
        return self._keys

    @property
    def resolved(self) -> "Node":
        return self.target or self

    def owner(self, step: str | int) -> "Node | None":
        """The collection in which `step` is written: this one, or one that it merges."""
        pending, seen = [self.resolved], set()
        while pending:
            node = pending.pop()
            if step in node.children:
                return node
            if id(node) not in seen:
                seen.add(id(node))
                pending.extend(merged.resolved for merged in reversed(node.merged))
        return None

    def find(self, at: FieldPath) -> "tuple[Node, Node | None, bool]":
        """The deepest node on the way to `at`, its key, and whether the whole path exists."""
        node, key = self, None
        for step in at:
            owner = node.owner(step)
            if owner is None:
                return node, key, False
            node, key = owner.children[step], owner.keys.get(step) if isinstance(step, str) else None
        return node, key, True

    def content_start(self, text: str) -> int:
        """Where the value starts, past any anchor and tag."""
        match = _PROPERTIES.match(text, self.start, self.end)
        return match.end() if match else self.start


def _is_blank_escape(escape: str) -> bool:
    if len(escape) == 2:
        return escape[1] in "ntrfvN_LP" or escape[1].isspace()
    return len(escape) <= 10 and chr(int(escape[2:], 16)).isspace()


class StringMap:
    """Maps offsets in a string's value to offsets in the file.

    Quoting, escaping and folding keep every visible character in order, so the nth visible
    character of the value is the nth of the source.
    """

    def __init__(self, text: str, node: Node, value: str) -> None:
        sources = self._visible_sources(text, node)
        offsets = (offset for offset, char in enumerate(value) if not char.isspace())
        self._sources = dict(zip(offsets, sources, strict=False))
        self._whole = (node.start, node.end)

    def span(self, span: Span) -> Span:
        inside = range(*span)
        first = next((self._sources[i] for i in inside if i in self._sources), None)
        last = next((self._sources[i] for i in reversed(inside) if i in self._sources), None)
        return (first[0], last[1]) if first and last else self._whole

    @staticmethod
    def _visible_sources(text: str, node: Node) -> Iterator[Span]:
        start, end = node.content_start(text), node.end
        if node.style in _PIECES:
            start, end = start + 1, end - 1
        elif node.style in ("|", ">"):
            header = re.compile(r"[^\r\n]*").match(text, start)
            start = header.end() if header else start
        for match in _PIECES.get(node.style, _WORDS).finditer(text, start, end):
            piece = match.group()
            if node.style == '"' and piece[0] == "\\":
                if not _is_blank_escape(piece):
                    yield match.span()
            elif node.style == "'" and piece == "''":
                yield match.span()
            else:
                yield from ((offset, offset + 1) for offset in range(*match.span()))
