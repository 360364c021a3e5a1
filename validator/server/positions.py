"""Between kbcheck's positions, which count characters from 1, and the protocol's, which count code units from 0."""

from lsprotocol import types as lsp

from validator.model import Span
from validator.syntax.encoding import Lines

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Positions:
    """`text` is as kbcheck reads it. `lead` is a BOM that the editor's own text has before that."""

    def __init__(self, text: str, encoding: str, lead: str = "") -> None:
        self._lines, self._lead = Lines(text), lead
        self._codec, self._size = _CODECS[encoding]

    def _encoded(self, line: int, length: int) -> bytes:
        return (self._lead * (line == 1) + self._lines.slice(line, 1, length)).encode(self._codec, "replace")

    def _line(self, line: int) -> int:
        return min(max(line, 1), self._lines.position(len(self._lines.text))[0])

    def position(self, line: int, column: int) -> lsp.Position:
        line = self._line(line)
        return lsp.Position(line - 1, len(self._encoded(line, column - 1)) // self._size)

    def range(self, line: int, column: int, end_line: int, end_column: int) -> lsp.Range:
        return lsp.Range(self.position(line, column), self.position(end_line, end_column))

    def span(self, span: Span) -> lsp.Range:
        return self.range(*self._lines.position(span[0]), *self._lines.position(span[1]))

    def point(self, position: lsp.Position) -> tuple[int, int]:
        line = self._line(position.line + 1)
        before = self._encoded(line, position.character)[: position.character * self._size].decode(
            self._codec, "ignore"
        )
        return line, len(before.removeprefix(self._lead) if line == 1 else before) + 1
