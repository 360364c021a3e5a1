"""Markdown, whose front matter is the record and whose body is its text."""

import re
from typing import Any

from validator.model import FieldPath, Span
from validator.syntax.errors import Limits, ReadError
from validator.syntax.formats import Format
from validator.syntax.nodes import BLOCK, MAPPING, Node

_OPENING = re.compile(r"(?:---|\+\+\+)[ \t]*(?:\r\n|\r|\n)")
_CLOSING = {
    "---": re.compile(r"(?<=[\r\n])(?:---|\.\.\.)[ \t]*(?![^\r\n])"),
    "+++": re.compile(r"(?<=[\r\n])\+\+\+[ \t]*(?![^\r\n])"),
}
_ANY_FIELD = re.compile(r"(?:^|\r)[ \t]*[^\s#]", re.MULTILINE)


class FrontMatter(Format):
    """Hands a Markdown file's front matter to the YAML or TOML format.

    A file with no front matter is a record with no fields.
    """

    def __init__(self, inner: Format, fence: str) -> None:
        self._inner, self._fence = inner, fence
        self.name, self.assignment, self.has_null = inner.name, inner.assignment, inner.has_null
        self.seconds_a_file = inner.seconds_a_file

    def _closing(self, text: str) -> Span:
        """Returns the span of the closing fence, or (0, 0) if there is no front matter."""
        if not _OPENING.match(text):
            return 0, 0
        if found := _CLOSING[self._fence].search(text, 3):
            return found.span()
        raise ReadError("the front matter is never closed", 0, 3, f"end it with a line of `{self._fence}`")

    def _fields(self, text: str) -> str:
        """Returns the text of the fields, at the offsets that it has in the file; "" if there are none."""
        head = "   " + text[3 : self._closing(text)[0]]
        return head if _ANY_FIELD.search(head) else ""

    def body_start(self, text: str) -> int:
        """Returns the offset just past the closing fence, or 0 if there is no front matter."""
        return self._closing(text)[1]

    def load(self, text: str, limits: Limits) -> Any:
        """Returns the value of the front matter, or an empty mapping if there is none."""
        return self._inner.load(head, limits) if (head := self._fields(text)) else {}

    def outline(self, text: str, limits: Limits) -> Node:
        """Returns the nodes of the front matter, with offsets in the whole file."""
        if head := self._fields(text):
            return self._inner.outline(head, limits)
        return Node(MAPPING, BLOCK, 0, 0)

    def second_reading(self, text: str, limits: Limits) -> Any:
        """Returns the value of the front matter as the inner format's other parser reads it."""
        return self._inner.second_reading(head, limits) if (head := self._fields(text)) else {}

    def key_spans(self, root: Node, at: FieldPath) -> list[Span]:
        """Returns each place where the last key of a path is written in the front matter."""
        return self._inner.key_spans(root, at)

    def write(self, value: Any, text: str, like: Node | None = None) -> str:
        """Returns a value as the inner format writes it on one line."""
        return self._inner.write(value, text, like)

    def write_key(self, key: str, text: str, like: Node | None = None) -> str:
        """Returns a key as the inner format writes it."""
        return self._inner.write_key(key, text, like)

    def write_fields(self, fields: dict[str, Any], remarks: dict[str, str], like: str) -> list[str]:
        """Returns the lines of a new record in the inner format, without fences."""
        return self._inner.write_fields(fields, remarks, like)

    def write_file(self, fields: dict[str, Any], remarks: dict[str, str], like: str) -> list[str]:
        """Returns the lines of a new record between two fences."""
        lines = self.write_fields(fields, remarks, like) if fields else []
        return [self._fence, *lines, self._fence]

    def why_edits_spread(self, text: str) -> str:
        """Returns the inner format's message for an edit that would spread, going by the front matter alone."""
        return self._inner.why_edits_spread(self._fields(text))
