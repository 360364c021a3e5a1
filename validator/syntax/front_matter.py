"""Markdown, whose front matter is the record and whose body is its text."""

import json
import re
from typing import Any

from validator.model import FieldPath, Span
from validator.syntax.errors import Limits, ReadError
from validator.syntax.formats import Format, format_named
from validator.syntax.nodes import BLOCK, MAPPING, Node

# As in Hugo and Astro, blank lines may come first. JSON needs no fence, and `{{` opens a template instead.
_OPENING = re.compile(
    r"[\s\ufeff]*+(?:(?P<fence>\+\+\+|---(?:[ \t]*(?P<language>ya?ml|toml|json))?)[ \t]*(?=[\r\n])"
    r"""|(?=\{\s*+(?:["}]|'?[\w-]++'?[ \t]*:)))"""
)
_CLOSING = {
    "---": re.compile(r"(?<=[\r\n])(?:---|\.\.\.)[ \t]*(?![^\r\n])"),
    "+++": re.compile(r"(?<=[\r\n])\+\+\+[ \t]*(?![^\r\n])"),
}
_ANY_FIELD = re.compile(r"(?:^|\r)[ \t]*[^\s#]", re.MULTILINE)
# Fields that follow a comment or a mistyped fence, and fields that have a closing fence alone.
_BADLY_OPENED = re.compile(
    r"\s*+(?:(?><!--[\s\S]*?-->)\s*+)*+"
    r"""(?P<line>(?:[-+;]{2}|[–—])[^\r\n]*+(?=\s++["']?[\w.-]++["']?[ \t]*[:=])"""
    r"|(?=(?:[a-z_][\w.-]*+[ \t]*[:=][^\r\n]*+\r?\n(?:[ \t]++[^\r\n]*+\r?\n|- [^\r\n]*+\r?\n)*+)++(?:---|\+\+\+)\s)\S++)"
)


def format_in(text: str) -> "FrontMatter":
    """Returns the format of a Markdown file, going by how its front matter opens."""
    opening = _OPENING.match(text)
    if not opening:
        return FrontMatter(format_named("yaml"), "---")
    fence = opening["fence"] or ""
    language = opening["language"] or {"---": "yaml", "+++": "toml", "": "json"}[fence]
    return FrontMatter(format_named(language.replace("yml", "yaml")), fence)


def has_front_matter(text: str) -> bool:
    """Says whether a text opens as front matter does."""
    return bool(_OPENING.match(text))


def _end_of_json(text: str, start: int) -> int:
    """Returns where the JSON object at `start` ends. A malformed one takes the rest, so that its reader says why."""
    try:
        return json.JSONDecoder().raw_decode(text, start)[1]
    except (ValueError, RecursionError):
        return len(text)


class FrontMatter(Format):
    """Hands a Markdown file's front matter to the YAML, TOML or JSON format.

    `fence` is its opening line, which is "" for bare JSON. A file with no front matter is a record with no fields.
    """

    def __init__(self, inner: Format, fence: str) -> None:
        self._inner, self._fence, self._closing_fence = inner, fence, fence[:3]
        self.name, self.assignment, self.has_null = inner.name, inner.assignment, inner.has_null
        self.seconds_a_file = inner.seconds_a_file

    def _bounds(self, text: str) -> tuple[int, int, int]:
        """Returns where the fields start and end, and where the body starts. All are 0 with no front matter."""
        opening = _OPENING.match(text)
        if not opening:
            if found := _BADLY_OPENED.match(text):
                help = "start the file with a line of `---` for YAML, or `+++` for TOML, and put nothing before it"
                raise ReadError("the front matter is not opened properly", *found.span("line"), help)
            return 0, 0, 0
        if not self._fence:
            end = _end_of_json(text, opening.end())
            return opening.end(), end, end
        if closing := _CLOSING[self._closing_fence].search(text, opening.end()):
            return opening.end(), *closing.span()
        help = f"end it with a line of `{self._closing_fence}`"
        raise ReadError("the front matter is never closed", *opening.span("fence"), help)

    def _fields(self, text: str) -> str:
        """Returns the text of the fields, at the offsets that it has in the file; "" if there are none."""
        start, end, _ = self._bounds(text)
        head = re.sub(r"[^\r\n]", " ", text[:start]) + text[start:end]
        return head if _ANY_FIELD.search(head) else ""

    def body_start(self, text: str) -> int:
        """Returns the offset just past the front matter, or 0 if there is none."""
        _, _, start = self._bounds(text)
        return start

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
        """Returns the lines of a new record between two fences, or as bare JSON."""
        if not self._fence:
            return self.write_fields(fields, remarks, like)
        lines = self.write_fields(fields, remarks, like) if fields else []
        return [self._fence, *lines, self._closing_fence]

    def why_edits_spread(self, text: str) -> str:
        """Returns the inner format's message for an edit that would spread, going by the front matter alone."""
        return self._inner.why_edits_spread(self._fields(text))
