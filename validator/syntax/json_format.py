"""JSON, as a format of records."""

import json
import re
from typing import Any

from validator.syntax import json_reader
from validator.syntax.errors import Limits
from validator.syntax.formats import Format
from validator.syntax.layout import as_json
from validator.syntax.nodes import Node


def quoted(value: str, text: str) -> str:
    """Returns a string in double quotes, with escapes beyond ASCII only where `text` is written that way."""
    return json.dumps(value, ensure_ascii=not value.isascii() and text.isascii() and "\\u" in text)


class Json(Format):
    """Reads and writes strict JSON."""

    name = "JSON"

    def load(self, text: str, limits: Limits) -> Any:
        """Returns the value of a JSON text."""
        return json_reader.load(text, limits)

    def outline(self, text: str, limits: Limits) -> Node:
        """Returns the top node, whose children are scanned only when they are asked for."""
        return json_reader.outline(text)

    def write(self, value: Any, text: str, like: Node | None = None) -> str:
        """Returns a value as JSON on one line. JSON has one kind of quotes, so `like` has no effect."""
        return quoted(value, text) if isinstance(value, str) else as_json(value, ensure_ascii=False)

    def write_fields(self, fields: dict[str, Any], remarks: dict[str, str], like: str) -> list[str]:
        """Returns the lines of a new record, indented as `like` is. JSON has no comments for the remarks."""
        indent = re.search(r'\n([ \t]+)["{]', like)
        return as_json(fields, indent=indent[1] if indent else 2, ensure_ascii=False).split("\n")
