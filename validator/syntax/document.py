"""One file of records: its value, and where each part of it is written."""

from functools import cached_property
from typing import Any

from validator.model import FieldPath, Span
from validator.syntax.errors import ONE_RECORD, LimitError, Limits, ReadError, conflict_marker
from validator.syntax.formats import format_of, refusal
from validator.syntax.nodes import BLOCK, SCALAR, Node, StringMap


def load(path: str, text: str, limits: Limits = ONE_RECORD) -> Any:
    """Returns the value of a file's text. Raises `ReadError`, with the likeliest cause, if it is malformed."""
    try:
        return format_of(path, text).load(text, limits)
    except LimitError:
        raise
    except ReadError as error:
        raise refusal(path) or conflict_marker(text) or error from None


def value_at(value: Any, at: FieldPath) -> Any:
    """Returns the part of a value that a path leads to."""
    for step in at:
        value = value[step]
    return value


class Document:
    """A file's text, parsed on first use. That use raises `ReadError` if the text is malformed."""

    def __init__(self, path: str, text: str, limits: Limits = ONE_RECORD) -> None:
        self.path, self.text, self.limits = path, text, limits
        self.format = format_of(path, text)
        self._string_maps: dict[FieldPath, StringMap] = {}

    def with_text(self, text: str) -> "Document":
        """Returns a document with the same path and limits, and another text."""
        return Document(self.path, text, self.limits)

    @cached_property
    def value(self) -> Any:
        """Returns the parsed value of the whole file."""
        return load(self.path, self.text, self.limits)

    @cached_property
    def root(self) -> Node:
        """Returns the top node of the outline, which says where each value is written."""
        self.value  # noqa: B018 - only a sound text has an outline
        return self.format.outline(self.text, self.limits)

    def write(self, value: Any, like: Node | None = None) -> str:
        """Returns a value as this file would write it on one line, in the quotes of `like` if it can."""
        return self.format.write(value, self.text, like)

    def locate(self, at: FieldPath, span: Span | None = None, *, on_key: bool = False) -> Span:
        """Returns the offsets of a value, of its key, or of `span` in its text.

        A missing field maps to its parent.
        """
        node, key, exists = self.root.find(at)
        if key and exists and on_key:
            return key.start, key.end
        if exists and span and node.resolved.kind == SCALAR:
            if at not in self._string_maps:
                self._string_maps[at] = StringMap(self.text, node.resolved, str(value_at(self.value, at)))
            return self._string_maps[at].span(span)
        if key and (on_key or not exists or node.start == node.end or node.style == BLOCK):
            return key.start, key.end
        if node.kind == SCALAR and node is not self.root:
            return node.content_start(self.text), node.end
        if not exists or node is self.root or (on_key and node.keys):
            first = next(iter(node.keys.values()), None) if node.style == BLOCK else None
            return (first.start, first.end) if first else (node.start, node.start + 1)
        return node.content_start(self.text), node.end
