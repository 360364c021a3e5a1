"""What every format of records can do. Each has a module, which is imported on first use."""

from abc import ABC, abstractmethod
from functools import cache
from typing import Any

from validator.model import FieldPath, Span
from validator.syntax.errors import Limits, ReadError
from validator.syntax.nodes import Node

YAML_SUFFIXES = (".yaml", ".yml")
MARKDOWN_SUFFIXES = (".md", ".markdown")
SCHEMA_SUFFIXES = (".json", *YAML_SUFFIXES)
LINES_SUFFIXES = (".jsonl", ".ndjson")
DATA_SUFFIXES = (*SCHEMA_SUFFIXES, ".toml", *LINES_SUFFIXES)
RECORD_SUFFIXES = (*DATA_SUFFIXES, *MARKDOWN_SUFFIXES)


class EditError(Exception):
    """An edit cannot be made safely. The message says why."""


class Bare(str):
    """A date, to be written without quotes in a format that has dates."""


class Format(ABC):
    """One way to write records, such as JSON. Reading raises `ReadError`, and writing `EditError`."""

    name: str
    assignment = ":"  # what stands between a key and its value
    has_null = True
    seconds_a_file = 0.00012

    @abstractmethod
    def load(self, text: str, limits: Limits) -> Any:
        """Returns the value of a text."""

    @abstractmethod
    def outline(self, text: str, limits: Limits) -> Node:
        """Returns the nodes that say where each value is written, for a text that `load` accepts."""

    @abstractmethod
    def write(self, value: Any, text: str, like: Node | None = None) -> str:
        """Returns a value written on one line, to stand in `text`.

        A string gets the quotes of `like`, where those can hold it.
        """

    def write_key(self, key: str, text: str, like: Node | None = None) -> str:
        """Returns a key written to stand in `text`, in the quotes of `like` where those can hold it."""
        return self.write(key, text, like)

    @abstractmethod
    def write_fields(self, fields: dict[str, Any], remarks: dict[str, str], like: str) -> list[str]:
        """Returns the lines of a new record, in the style of the text `like`.

        A field that has only a remark waits in a comment, if the format has those.
        """

    def write_file(self, fields: dict[str, Any], remarks: dict[str, str], like: str) -> list[str]:
        """Returns the lines of a new file that holds one record, in the style of the text `like`."""
        return self.write_fields(fields, remarks, like)

    def second_reading(self, text: str, limits: Limits) -> Any:
        """Returns the value as another parser reads it, if the format has one. An edit must convince both."""
        return self.load(text, limits)

    def key_spans(self, root: Node, at: FieldPath) -> list[Span]:
        """Returns each place where the last key of a path is written."""
        key = root.find(at)[1]
        return [(key.start, key.end)] if key else []

    def body_start(self, text: str) -> int | None:
        """Returns where the text that follows the record starts, or None in a format that has no such text."""
        return None

    def why_edits_spread(self, text: str) -> str:
        """Returns the message for an edit of this text that would change more than it is meant to."""
        return "the edit cannot be made without changing something else"


@cache
def format_named(name: str) -> Format:
    """Returns the format that is called "yaml", "toml", "lines" or "json"."""
    if name == "yaml":
        from validator.syntax.yaml_format import Yaml

        return Yaml()
    if name == "toml":
        from validator.syntax.toml_format import Toml

        return Toml()
    if name == "lines":
        from validator.syntax.json_lines import JsonLines

        return JsonLines()
    from validator.syntax.json_format import Json

    return Json()


def format_of(path: str, text: str = "") -> Format:
    """Returns the format that a path's extension names, or else JSON.

    The text says which format a Markdown file's front matter has.
    """
    suffix = "." + path.rpartition(".")[2].lower()
    if suffix in MARKDOWN_SUFFIXES:
        from validator.syntax.front_matter import format_in

        return format_in(text)
    if suffix in YAML_SUFFIXES:
        return format_named("yaml")
    if suffix in LINES_SUFFIXES:
        return format_named("lines")
    return format_named("toml" if suffix == ".toml" else "json")


def refusal(path: str) -> ReadError | None:
    """Returns the error for a file in a format that kbcheck knows and does not read, or else None."""
    suffix = path.rpartition(".")[2].lower()
    if suffix not in "txt xml csv tsv ini json5 jsonc hjson".split():
        return None
    return ReadError(
        f"kbcheck does not read {'plain text' if suffix == 'txt' else suffix.upper()} records",
        help="keep records as JSON, JSON Lines, YAML, TOML, or Markdown with front matter",
    )
