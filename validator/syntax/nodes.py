"""Where each value of a file is written."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from validator.model import FieldPath, Span

MAPPING, SEQUENCE, SCALAR, ALIAS = "mapping", "sequence", "scalar", "alias"
FLOW, BLOCK = "flow", "block"
# The styles of a whole file that is read as a list: JSON Lines, and several YAML documents.
LINES, DOCUMENTS = "lines", "documents"

_ESCAPE = (
    r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}"
    r"|\\u[0-9a-fA-F]{4}|\\U[0-9a-fA-F]{8}|\\x[0-9a-fA-F]{2}|\\[\s\S]"
)
_WORDS, _ESCAPED_WORDS = re.compile(r"\S+"), re.compile(_ESCAPE + r"|[^\s\\]+")
_PIECES = {'"': _ESCAPED_WORDS, '"""': _ESCAPED_WORDS, "'": re.compile(r"''|[^\s']+"), "'''": _WORDS}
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
        """Returns the nodes of a collection's values, by key or by index."""
        return self._children

    @property
    def keys(self) -> "dict[str, Node]":
        """Returns the nodes of a mapping's keys, by name."""
        return self._keys

    @property
    def resolved(self) -> "Node":
        """Returns the node that an alias stands for, or this node if it is no alias."""
        return self.target or self

    def owner(self, step: str | int) -> "Node | None":
        """Returns the collection in which `step` is written: this one, one that it merges, or None."""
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
        """Returns the deepest node on the way to `at`, its key, and whether the whole path exists."""
        node, key = self, None
        for step in at:
            owner = node.owner(step)
            if owner is None:
                return node, key, False
            node = owner.children[step]
            key = owner.keys.get(step) if isinstance(step, str) else None
        return node, key, True

    def content_start(self, text: str) -> int:
        """Returns the offset at which the value starts, past any anchor and tag."""
        match = _PROPERTIES.match(text, self.start, self.end)
        return match.end() if match else self.start


def _is_blank_escape(escape: str) -> bool:
    if len(escape) == 2:
        return escape[1] in "ntrfvN_LP" or escape[1].isspace()
    return len(escape) <= 10 and chr(int(escape[2:], 16)).isspace()


class StringMap:
    """Maps offsets in a string's value to offsets in the file.

    Quoting, escaping and folding keep every visible character in order, so the nth visible
    character of the value is the nth of the source. Both are kept as runs of such characters.
    """

    def __init__(self, text: str, node: Node, value: str) -> None:
        self._whole = (node.start, node.end)
        start, end = node.content_start(text), node.end
        if node.style in _PIECES:
            start, end = start + len(node.style), end - len(node.style)
        elif node.style in ("|", ">"):
            start += len(re.split(r"[\r\n]", text[start:end], maxsplit=1)[0])
        self._value = value
        self._shift = start if text[start:end] == value else None  # most strings are written as they are
        if self._shift is None:
            self._words = [match.span() for match in _WORDS.finditer(value)]
            self._word_counts = [0, *accumulate(stop - first for first, stop in self._words)]
            self._runs = list(self._visible_runs(text, node.style, start, end))
            self._run_counts = [0, *accumulate(size for _, _, size in self._runs)]

    def _visible_before(self, offset: int) -> int:
        """Returns how many visible characters the value has before an offset."""
        index = bisect_right(self._words, (offset, len(self._value))) - 1
        if index < 0:
            return 0
        start, end = self._words[index]
        return self._word_counts[index] + min(offset, end) - start

    def _source(self, number: int) -> Span:
        """Returns the span in the file of the value's visible character with this number."""
        index = bisect_right(self._run_counts, number) - 1
        start, end, size = self._runs[index]
        if size == 1:
            return start, end
        at = start + number - self._run_counts[index]
        return at, at + 1

    def span(self, span: Span) -> Span:
        """Returns the span in the file for a span of the value, less the blanks at its ends.

        A span with nothing visible in it maps to the whole string.
        """
        if self._shift is not None:
            inside = self._value[slice(*span)]
            start = self._shift + span[0] + len(inside) - len(inside.lstrip())
            return (start, start + len(inside.strip())) if inside.strip() else self._whole
        first = self._visible_before(span[0])
        end = min(self._visible_before(span[1]), self._run_counts[-1])
        return (self._source(first)[0], self._source(end - 1)[1]) if first < end else self._whole

    @staticmethod
    def _visible_runs(text: str, style: str, start: int, end: int) -> Iterator[tuple[int, int, int]]:
        """Yields where each run of visible characters starts and ends, and how many it stands for."""
        for match in _PIECES.get(style, _WORDS).finditer(text, start, end):
            piece = match.group()
            if style[:1] == '"' and piece[0] == "\\":
                if not _is_blank_escape(piece):
                    yield *match.span(), 1
            elif style == "'" and piece == "''":
                yield *match.span(), 1
            else:
                yield *match.span(), len(piece)
