"""One JSON or YAML file: its value, and where each part of it is written."""

import re
from functools import cached_property
from typing import Any

from validator.model import FieldPath, Span
from validator.syntax import json_reader
from validator.syntax.errors import LimitError, ReadError
from validator.syntax.nodes import BLOCK, SCALAR, Node, StringMap

RECORD_SUFFIXES = (".json", ".yaml", ".yml")
_OTHER_FORMATS = {"md": "Markdown", "markdown": "Markdown", "txt": "plain text"} | {
    suffix: suffix.upper() for suffix in "toml xml csv tsv ini json5 jsonc jsonl ndjson hjson".split()
}
_CONFLICT = re.compile(r"^(?:<{7}|>{7})(?: .*|\r?)$", re.MULTILINE)


def is_json(path: str) -> bool:
    return not path.lower().endswith((".yaml", ".yml"))


def conflict_marker(text: str) -> ReadError | None:
    if ("<<<<<<<" in text or ">>>>>>>" in text) and (match := _CONFLICT.search(text)):
        return ReadError(
            "the file holds git conflict markers", match.start(), match.start() + 7, "finish the merge"
        )
    return None


def load(path: str, text: str, *, bounded: bool = True) -> Any:
    """Only kbcheck's own JSON files go unbounded: a baseline grows with the knowledge base."""
    if is_json(path):
        try:
            return json_reader.load(text, bounded=bounded)
        except LimitError:
            raise
        except ReadError as error:
            if name := _OTHER_FORMATS.get(path.lower().rpartition(".")[2]):
                raise ReadError(
                    f"kbcheck does not read {name} records", help="keep records as JSON or YAML"
                ) from None
            raise conflict_marker(text) or error from None
    from validator.syntax import yaml_reader

    if conflict := conflict_marker(text):
        raise conflict
    return yaml_reader.read(text)[0]


def value_at(value: Any, at: FieldPath) -> Any:
    for step in at:
        value = value[step]
    return value


class Document:
    """Raises `ReadError` on first use if the text is malformed."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.is_json = is_json(path)
        self._string_maps: dict[FieldPath, StringMap] = {}

    @cached_property
    def value(self) -> Any:
        return load(self.path, self.text) if self.is_json else self._yaml[0]

    @cached_property
    def root(self) -> Node:
        return json_reader.outline(self.text) if self.is_json else self._yaml[1]

    @cached_property
    def _yaml(self) -> tuple[Any, Node]:
        from validator.syntax import yaml_reader

        value, node = yaml_reader.read(self.text, with_nodes=True)
        assert node is not None
        return value, node

    def locate(self, at: FieldPath, span: Span | None = None, *, on_key: bool = False) -> Span:
        """Offsets of a value, its key, or a part of its text. A missing field maps to its parent."""
        node, key, exists = self.root.find(at)
        if exists and span and node.resolved.kind == SCALAR:
            if at not in self._string_maps:
                self._string_maps[at] = StringMap(self.text, node.resolved, value_at(self.value, at))
            return self._string_maps[at].span(span)
        if key and (on_key or not exists or node.start == node.end or node.style == BLOCK):
            return key.start, key.end
        if not exists or node is self.root:
            first = next(iter(node.keys.values()), None) if node.style == BLOCK else None
            return (first.start, first.end) if first else (node.start, node.start + 1)
        return node.content_start(self.text), node.end
