"""Builds values, and on request their nodes, from the events of either YAML parser."""

from collections.abc import Iterable
from typing import Any

from validator.syntax import errors
from validator.syntax.errors import MAX_DEPTH, LimitError, Limits, ReadError
from validator.syntax.nodes import ALIAS, BLOCK, DOCUMENTS, FLOW, MAPPING, SCALAR, SEQUENCE, Node
from validator.syntax.yaml_scalars import CORE, foreign_tag, repair_surrogates, resolve_plain, resolve_tagged

_OPEN = object()


class Builder:
    """Builds the value of one YAML document from a parser's events.

    Keys stay the strings that they were written as. An alias gets a copy of its anchor's value.
    """

    def __init__(self, events: Iterable[Any], limits: Limits, *, with_nodes: bool) -> None:
        self._limits, self._most_values = limits, limits.values
        self._next = iter(events).__next__
        self._with_nodes = with_nodes
        self._anchors: dict[str, tuple[Any, Node | None, str | None]] = {}
        self._values = 0
        self._copied_text = 0
        self._node: Node | None = None  # of the value built last

    def document(self) -> tuple[Any, Node | None]:
        """Returns the text's value, and its top node if nodes were asked for.

        In a file of many records, several documents are a list.
        """
        self._next()
        values: list[Any] = []
        nodes: list[Node | None] = []
        has_start = False
        while type(start := self._next()).__name__ != "StreamEndEvent":
            content, has_start = self._next(), True
            # A closing `---` opens an empty document, which holds nothing that could be missed.
            if getattr(content, "value", None) != "" or content.style or content.tag:
                if values and not self._limits.is_lenient:
                    help = 'keep one record a file, or give its type `records = "."`'
                    raise ReadError(
                        "the file holds several YAML documents", start.start_mark.index, help=help
                    )
                self._anchors = {}
                values.append(self._build(content, 1))
                nodes.append(self._node)
            elif not values and self._with_nodes:
                self._node = _node(SCALAR, "", content)
            self._next()
        if not has_start:
            raise ReadError("the file is empty", help="write a record, or delete the file")
        if len(values) < 2:
            return values[0] if values else None, self._node
        root = Node(SEQUENCE, DOCUMENTS, 0, self._node.end if self._node else 0)
        root.children.update(enumerate(filter(None, nodes)))
        return values, root

    def _build(self, event: Any, depth: int) -> Any:
        kind = type(event).__name__
        self._values += 1
        if self._values > self._most_values:
            raise errors.too_many_values(event.start_mark.index, self._limits)
        if kind == "ScalarEvent":
            value = event.value
            if event.style == '"' and not value.isascii():
                value = repair_surrogates(value, event.start_mark.index, event.end_mark.index)
            if event.tag is not None:
                value = resolve_tagged(str(event.tag), value, event.start_mark.index)
            elif not event.style:
                try:
                    value = resolve_plain(value, event.start_mark.index)
                except ReadError as error:
                    value = error.in_place(self._limits)
            if self._with_nodes:
                self._node = _node(SCALAR, event.style or "", event)
            if event.anchor:
                self._anchors[event.anchor] = (value, self._node, event.value)
            return value
        if kind == "AliasEvent":
            return self._alias(event, depth)
        return self._collection(event, MAPPING if kind == "MappingStartEvent" else SEQUENCE, depth)

    def _collection(self, event: Any, kind: str, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise errors.too_deep(event.start_mark.index)
        if event.tag is not None and str(event.tag) not in ("!", CORE + kind[:3]):
            raise foreign_tag(str(event.tag), event.start_mark.index)
        node = _node(kind, FLOW if event.flow_style else BLOCK, event) if self._with_nodes else None
        opened = (_OPEN, node, None)
        if event.anchor:
            self._anchors[event.anchor] = opened
        value, closing = self._mapping(node, depth) if kind == MAPPING else self._sequence(node, depth)
        if node:
            # A block's closing event lies past the comments and blank lines that follow it.
            last = self._node.end if self._node else node.end
            node.end = closing.end_mark.index if node.style == FLOW else last
            self._node = node
        if event.anchor and self._anchors[event.anchor] is opened:
            self._anchors[event.anchor] = (value, node, None)
        return value

    def _sequence(self, node: Node | None, depth: int) -> tuple[list[Any], Any]:
        items: list[Any] = []
        while type(event := self._next()).__name__ != "SequenceEndEvent":
            items.append(self._build(event, depth + 1))
            if node and self._node:
                node.children[len(items) - 1] = self._node
        return items, event

    def _mapping(self, node: Node | None, depth: int) -> tuple[dict[str, Any], Any]:
        mapping: dict[str, Any] = {}
        merged: list[Any] | None = None
        while (kind := type(event := self._next()).__name__) != "MappingEndEvent":
            simple = kind == "ScalarEvent" and not event.style and event.tag is None
            key = event.value if simple and not event.anchor else self._key(event, depth)
            merging = key == "<<" and simple
            repeat = None
            if key in mapping or (merging and merged is not None):
                repeat = errors.duplicate_key(key, event.start_mark.index, event.end_mark.index).in_place(
                    self._limits
                )
                merging = False
            value = self._build(self._next(), depth + 1)
            value = repeat or value
            if merging:
                merged = self._merge_sources(value, event, node)
            else:
                mapping[key] = value
                if node and self._node:
                    node.keys[key] = _node(SCALAR, getattr(event, "style", "") or "", event)
                    node.children[key] = self._node
        for source in merged or ():
            mapping.update({key: value for key, value in source.items() if key not in mapping})
        return mapping, event

    def _key(self, event: Any, depth: int) -> str:
        kind, start = type(event).__name__, event.start_mark.index
        if kind in ("ScalarEvent", "AliasEvent"):
            self._build(event, depth)
            text = event.value if kind == "ScalarEvent" else self._anchors[event.anchor][2]
            if text is not None:
                return repair_surrogates(text, start, event.end_mark.index)
        raise ReadError("a key is a list or a mapping", start, help="keys must be text, as in JSON")

    def _merge_sources(self, value: Any, key: Any, node: Node | None) -> list[Any]:
        sources = value if isinstance(value, list) else [value]
        if not all(isinstance(source, dict) for source in sources):
            raise ReadError("`<<` merges only mappings", key.start_mark.index, key.end_mark.index)
        if node and self._node:
            many = isinstance(value, list)
            node.merged = list(self._node.resolved.children.values()) if many else [self._node]
        return sources

    def _alias(self, event: Any, depth: int) -> Any:
        start, end = event.start_mark.index, event.end_mark.index
        if event.anchor not in self._anchors:
            raise ReadError(f"the alias `*{event.anchor[:80]}` has no anchor before it", start, end)
        value, target, _ = self._anchors[event.anchor]
        if value is _OPEN:
            raise LimitError(f"the alias `*{event.anchor[:80]}` contains itself, without end", start, end)
        if self._with_nodes:
            self._node = _node(ALIAS, "", event)
            self._node.target = target
        return self._copy(value, depth, start)

    def _copy(self, value: Any, depth: int, offset: int) -> Any:
        self._values += 1
        if self._values > self._most_values:
            raise errors.too_many_values(offset, self._limits, "aliases expand to")
        if isinstance(value, str):
            self._copied_text += len(value)
            if self._copied_text > self._limits.size:
                raise LimitError("aliases expand to more text than the limit on a file's size", offset)
        if not isinstance(value, dict | list):
            return value
        if depth > MAX_DEPTH:
            raise errors.too_deep(offset)
        if isinstance(value, list):
            return [self._copy(item, depth + 1, offset) for item in value]
        return {key: self._copy(item, depth + 1, offset) for key, item in value.items()}


def _node(kind: str, style: str, event: Any) -> Node:
    return Node(kind, style, event.start_mark.index, event.end_mark.index)
