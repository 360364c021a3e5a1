"""Between kbcheck's positions, which count characters from 1, and the protocol's, which count code units from 0."""

from lsprotocol import types as lsp

from validator.model import Span
from validator.syntax.encoding import Lines

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Positions:
    """Converts the positions in one file between kbcheck's form and the protocol's.

    `text` is as kbcheck reads it. `lead` is a BOM that the editor's own text has before that.
    """

    def __init__(self, text: str, encoding: str, lead: str = "") -> None:
        self._lines, self._lead = Lines(text), lead
        self._codec, self._size = _CODECS[encoding]

    def _encoded(self, line: int, length: int) -> bytes:
        lead = self._lead if line == 1 else ""
        return (lead + self._lines.slice(line, 1, length)).encode(self._codec, "replace")

    def _line(self, line: int) -> int:
        return min(max(line, 1), self._lines.position(len(self._lines.text))[0])

    def position(self, line: int, column: int) -> lsp.Position:
        """Returns the protocol's position for a line and a column."""
        line = self._line(line)
        return lsp.Position(line - 1, len(self._encoded(line, column - 1)) // self._size)

    def range(self, line: int, column: int, end_line: int, end_column: int) -> lsp.Range:
        """Returns the protocol's range between two lines and columns."""
        return lsp.Range(self.position(line, column), self.position(end_line, end_column))

    def span(self, span: Span) -> lsp.Range:
        """Returns the protocol's range for a span of the text."""
        return self.range(*self._lines.position(span[0]), *self._lines.position(span[1]))

    def point(self, position: lsp.Position) -> tuple[int, int]:
        """Returns the line and the column of one of the protocol's positions."""
        line = self._line(position.line + 1)
        before = self._encoded(line, position.character)[: position.character * self._size].decode(
            self._codec, "ignore"
        )
        return line, len(before.removeprefix(self._lead) if line == 1 else before) + 1
