"""YAML, as a format of records."""

import re
from typing import Any

from validator.syntax import yaml_reader
from validator.syntax.errors import Limits, conflict_marker
from validator.syntax.formats import Bare, Format
from validator.syntax.json_format import quoted
from validator.syntax.layout import as_json
from validator.syntax.nodes import Node
from validator.syntax.yaml_scalars import resolve_plain

_SAFE_PLAIN = re.compile(r"[^\W_][\w./+-]{0,99}")
_SPACED_PLAIN = re.compile(r"[^\W_](?:[\w./+ -]{0,98}[\w+])?")
# Other tools still read YAML 1.1, where these words, and dates, are not strings.
_OLD_NON_STRINGS = re.compile(r"y|n|yes|no|on|off|[\d_.-]+", re.IGNORECASE)
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def _is_safe_plain(value: str, shape: re.Pattern[str] = _SAFE_PLAIN) -> bool:
    """Says whether a string can go without quotes, and still be a string in both YAML 1.1 and 1.2."""
    return bool(
        shape.fullmatch(value) and not _OLD_NON_STRINGS.fullmatch(value) and resolve_plain(value) == value
    )


class Yaml(Format):
    """Reads and writes YAML 1.2."""

    name = "YAML"
    seconds_a_file = 0.0005

    def load(self, text: str, limits: Limits) -> Any:
        """Returns the value of a text. Git conflict markers are refused even where they would parse."""
        if conflict := conflict_marker(text):
            raise conflict  # it may parse
        return yaml_reader.read(text, limits)[0]

    def outline(self, text: str, limits: Limits) -> Node:
        """Returns the top node, which says where each value is written."""
        node = yaml_reader.read(text, limits, with_nodes=True)[1]
        assert node is not None
        return node

    def second_reading(self, text: str, limits: Limits) -> Any:
        """Returns the value as ruamel.yaml reads it."""
        return yaml_reader.read_with_authority(text, limits)[0]

    def write(self, value: Any, text: str, like: Node | None = None) -> str:
        """Returns a value written on one line. A string gets the quotes of `like`, or none where that is safe."""
        if not isinstance(value, str):
            return as_json(value, ensure_ascii=False)
        if isinstance(value, Bare):
            return value
        style = like.resolved.style if like else ""
        if style == "'" and value.isprintable():
            return "'" + value.replace("'", "''") + "'"
        return value if style != '"' and _is_safe_plain(value, _SPACED_PLAIN) else quoted(value, text)

    def write_fields(self, fields: dict[str, Any], remarks: dict[str, str], like: str) -> list[str]:
        """Returns the lines of a new record. A field that has only a remark waits in a comment."""

        def scalar(value: Any) -> str:
            is_plain = isinstance(value, str) and (_is_safe_plain(value) or _DAY.fullmatch(value))
            return str(value) if is_plain else as_json(value, ensure_ascii=False)

        lines = (
            (f"{scalar(name)}: {scalar(fields[name])}" if name in fields else f"# {scalar(name)}:")
            + (f"  # {remarks[name]}" if remarks.get(name) else "")
            for name in dict.fromkeys((*fields, *remarks))
        )
        return list(lines) if fields else ["{}"]

    def write_file(self, fields: dict[str, Any], remarks: dict[str, str], like: str) -> list[str]:
        """Returns the lines of a new file, which opens with `---` if `like` does."""
        lines = self.write_fields(fields, remarks, like)
        return ["---", *lines] if like.startswith("---") else lines

    def why_edits_spread(self, text: str) -> str:
        """Returns the message for an edit that would spread, and blames anchors if the text may have any."""
        if "*" in text and "&" in text:
            return "the value is shared through a YAML anchor, so the edit would change its other uses too"
        return super().why_edits_spread(text)
