"""Works out the splices that change lists and mappings. `edits` makes them, and proves the result."""

import re
from typing import Any

from validator.model import FieldPath, Span
from validator.syntax import layout
from validator.syntax.document import Document
from validator.syntax.formats import EditError
from validator.syntax.layout import Splice, indent_at, line_after, line_end, line_start, newline_near
from validator.syntax.nodes import BLOCK, SCALAR, SEQUENCE, Node

_TO_COMMA = re.compile(r"(?:\s|#[^\r\n]*+)*+,")


def _node(document: Document, at: FieldPath) -> Node:
    node, _, exists = document.root.find(at)
    if not exists:
        raise LookupError(at)
    return node


def _is_json(document: Document) -> bool:
    return document.format.name == "JSON"


def _is_tight(document: Document) -> bool:
    """Says whether the document is JSON with no space after its colons."""
    return _is_json(document) and '": ' not in document.text and '" : ' not in document.text


def _items(node: Node) -> list[Node]:
    return list(node.children.values())


def end_of(text: str, node: Node) -> int:
    """Returns where a node's text ends, without the final line breaks that a block scalar includes."""
    return node.start + len(text[node.start : node.end].rstrip(" \t\r\n"))


def replacement(document: Document, at: FieldPath, value: Any) -> Splice:
    """Returns the stretch of the text that holds a scalar, and what to write there for the new value."""
    text = document.text
    node = _node(document, at).resolved
    start, end = node.content_start(text), end_of(text, node)
    if node.style in ("|", ">") and isinstance(value, str):
        header_end = line_end(text, start)
        if "-" in text[start:header_end].partition("#")[0]:
            return (end - len(text[header_end:end].lstrip()), end), value
        comment = layout.trailing_comment(text, start + len(text[start:header_end].split()[0]))
        return (start, end), document.write(value) + comment
    space = " " if text[start - 1] == ":" and not _is_json(document) else ""
    return (start, end), space + document.write(value, node)


def inside_text(document: Document, at: FieldPath, span: Span, new: str) -> Splice:
    """Returns the splice that replaces a stretch of a string, with the escapes or the indent that its style needs."""
    text, node = document.text, _node(document, at).resolved
    start = node.content_start(text)
    if text.startswith('"', start):
        is_on_lines = text.startswith('"""', start)
        lines = (layout.as_json(line, ensure_ascii=False)[1:-1] for line in new.split("\n"))
        new = (newline_near(text, start) if is_on_lines else "\\n").join(lines)
    elif node.style == "|":
        first = node.end - len(text[line_end(text, start) : node.end].lstrip())
        new = re.sub(r"\n(?=[^\n])", "\n" + indent_at(text, first), new).replace(
            "\n", newline_near(text, start)
        )
    elif text.startswith("'", start) and document.format.name == "YAML":
        new = new.replace("'", "''")
    return document.locate(at, span), new


def rename_key(document: Document, at: FieldPath, name: str) -> list[Splice]:
    """Returns the replacements that give the entry at `at` another key, wherever that is written."""
    written = document.format.write_key(name, document.text, document.root.find(at)[1])
    return [(span, written) for span in document.format.key_spans(document.root, at)]


def _dash(text: str, item: Node) -> int:
    """Returns the offset of the `-` before a block item."""
    dash = layout.blanks_start(text, item.start, " \t\r\n") - 1
    if text[item.start : item.start + 2] == "[[" and item.style == BLOCK:
        raise EditError("a list of tables is only edited by hand")
    if text[dash] != "-":
        raise EditError("a comment stands between the list's dash and its item")
    return dash


def _cut(text: str, start: int, end: int) -> Splice:
    """Returns the splice that removes `text[start:end]`, and its line if nothing else is left on it."""
    rest = layout.blanks_end(text, end)
    ends_line = text[rest : rest + 1] in ("", "\r", "\n")
    if not layout.starts_line(text, start):
        if ends_line or text[rest] == "#":
            start = layout.blanks_start(text, start)
        return (start, end), ""
    if not ends_line:
        return (start, rest), ""
    first = line_start(text, start)
    if rest < len(text):
        return (first, rest + len(newline_near(text, rest))), ""
    # The last line has no break of its own, so the one before it goes.
    break_size = 2 if text.endswith("\r\n", 0, first) else 1
    return (max(first - break_size, 0), rest), ""


def remove_item(document: Document, at: FieldPath, *, keep_comment: bool = True) -> list[Splice]:
    """Returns the splices that remove the list item at `at`."""
    text = document.text
    sequence = _node(document, at[:-1]).resolved
    items, index = sequence.children, int(at[-1])
    item = items[index]
    if sequence.style == BLOCK:
        end = end_of(text, item)
        if not keep_comment:
            end += len(layout.trailing_comment(text, end))
        cut = _cut(text, _dash(text, item), end)
        return [cut] if len(items) > 1 else [_empty_list(document, at[:-1]), cut]
    if len(items) == 1:
        opening = sequence.content_start(text) + 1
        if "#" not in text[opening : item.start] + text[item.end : sequence.end]:
            return [((opening, sequence.end - 1), "")]
    if comma := _TO_COMMA.match(text, item.end):
        if "#" in comma.group():
            return [_cut(text, item.start, item.end), _cut(text, comma.end() - 1, comma.end())]
        next_on_line = index + 1 < len(items) and not text[comma.end() : items[index + 1].start].strip(" \t")
        return [_cut(text, item.start, items[index + 1].start if next_on_line else comma.end())]
    comma = _TO_COMMA.match(text, items[index - 1].end) if index else None
    if not comma:
        return [_cut(text, item.start, item.end)]
    if not text[comma.end() : item.start].strip(" \t"):
        return [_cut(text, items[index - 1].end if "#" not in comma.group() else comma.end() - 1, item.end)]
    if not text[comma.end() : item.start].strip() and not layout.trailing_comment(text, item.end):
        return [((comma.end() - 1, item.end), "")]
    return [((comma.end() - 1, comma.end()), ""), _cut(text, item.start, item.end)]


def _empty_list(document: Document, at: FieldPath) -> Splice:
    """Returns the splice that writes `[]` after the key at `at`, since a block list cannot be empty."""
    node, key, _ = document.root.find(at)
    if not key or node.target:
        raise LookupError(at)
    opening = re.compile(r"[ \t]*:(?:[ \t]+[&!]\S*)*").match(document.text, key.end)
    if opening is None:
        raise LookupError(at)
    return (opening.end(), opening.end()), " []"


def insert_member(
    document: Document, members: list[tuple[int, int]], index: int, written: str
) -> list[Splice]:
    """Returns the splices that add a member to a collection in brackets, after the one at `index`.

    A neighbour's comment stays on the neighbour's line.
    """
    text = document.text
    _, end = members[index]
    separator = layout.flow_separator(text, members[: max(index + 1, 2)], _is_tight(document))
    if separator.strip(", \t"):
        comma = re.compile(r"[ \t]*,").match(text, end)
        if layout.trailing_comment(text, comma.end() if comma else end):
            line = separator.lstrip(",\r\n") + written
            if comma:
                return [line_after(text, end, line + ",")]
            return [((end, end), ","), line_after(text, end, line)]
    return [((end, end), separator + written)]


def insert_item(document: Document, at: FieldPath, value: Any, comment: str = "") -> list[Splice]:
    """Returns the splices that insert a value after the list item at `at`."""
    text = document.text
    sequence = _node(document, at[:-1]).resolved
    items, index = _items(sequence), int(at[-1])
    if sequence.style == BLOCK and document.format.name == "TOML":
        from validator.syntax import toml_splice

        return [toml_splice.add_row(document, items[index], value)]
    written = document.write(value, items[index])
    if sequence.style != BLOCK:
        return insert_member(document, [(item.start, item.end) for item in items], index, written)
    dash = _dash(text, items[index])
    gap = text[dash + 1 : items[index].start]
    line = f"{indent_at(text, dash)}-{' ' if gap.strip(' ') else gap}{written}{comment}"
    return [line_after(text, end_of(text, items[index]), line)]


def _add_entry(document: Document, at: FieldPath, key: str, written: str) -> list[Splice]:
    """Returns the splices that add `key` after the entry at `at`. `written` is all that follows the colon."""
    text = document.text
    mapping = _node(document, at[:-1]).resolved
    if document.format.name == "TOML":
        from validator.syntax import toml_outline, toml_splice

        if isinstance(mapping, toml_outline.Table):
            return [toml_splice.add_entry(document, mapping, str(at[-1]), key, written)]
    names = list(mapping.keys)
    if not names and mapping.style == BLOCK:
        raise EditError("it has no fields to add one after")
    if not names:
        inside = mapping.content_start(text) + 1
        return [((inside, inside), f"{document.format.write_key(key, text)}:{written}")]
    after = str(at[-1]) if at[-1] in names else names[-1]
    key_node, value_node = mapping.keys[after], mapping.children[after]
    colon = re.compile(r" *:").match(text, key_node.end)
    entry = document.format.write_key(key, text, key_node) + (colon.group() if colon else ":") + written
    if mapping.style == BLOCK:
        return [line_after(text, end_of(text, value_node), indent_at(text, key_node.start) + entry)]
    members = [(mapping.keys[name].start, mapping.children[name].end) for name in names]
    return insert_member(document, members, names.index(after), entry)


def add_field(document: Document, at: FieldPath, key: str, value: Any) -> list[Splice]:
    """Returns the splices that add a field after the entry at `at`, laid out like that entry."""
    text = document.text
    like, like_key, _ = document.root.find(at)
    first = next(iter(like.keys.values()), None)
    if not _node(document, at[:-1]).resolved.children:
        return _add_entry(document, at, key, " " + document.write(value))
    if _is_tight(document):
        return _add_entry(document, at, key, layout.as_json(value, separators=(",", ":")))
    if (
        _is_json(document)
        and like_key
        and not first
        and value
        and isinstance(value, list | dict)
        and layout.starts_line(text, like_key.start)
    ):
        outer = indent_at(text, like_key.start)
        written = layout.as_json(value, ensure_ascii=text.isascii(), indent=outer[: len(outer) // len(at)])
        return _add_entry(
            document, at, key, " " + written.replace("\n", newline_near(text, like.start) + outer)
        )
    if not (_is_json(document) and first and like_key and layout.starts_line(text, first.start)):
        return _add_entry(document, at, key, " " + document.write(value))
    outer = indent_at(text, like_key.start)
    written = layout.as_json(
        value, ensure_ascii=text.isascii(), indent=indent_at(text, first.start).removeprefix(outer)
    )
    return _add_entry(document, at, key, " " + written.replace("\n", newline_near(text, like.start) + outer))


def _list_like(document: Document, source: Node, written: str, comment: str) -> str:
    """Returns a one-item list in the layout of `source`, starting with what follows the key's colon."""
    text, items = document.text, _items(source)
    newline = newline_near(text, source.start)
    if source.style == BLOCK:
        return f"{newline}{indent_at(text, _dash(text, items[0]))}- {written}{comment}"
    space = "" if _is_tight(document) else " "
    if not layout.starts_line(text, items[0].start):
        padding = " " if text[source.content_start(text) + 1] == " " else ""
        return f"{space}[{padding}{written}{padding}]"
    closing = source.end - 1
    before_closing = newline + indent_at(text, closing) if layout.starts_line(text, closing) else ""
    return f"{space}[{newline}{indent_at(text, items[0].start)}{written}{before_closing}]"


def copy_item(document: Document, at: FieldPath, to: str, value: str) -> tuple[list[Splice], bool]:
    """Returns the splices that copy the list item at `at`, as `value`, to the end of the sibling list `to`.

    It also says whether they copy the item's comment.
    """
    text = document.text
    source = _node(document, at[:-1]).resolved
    item = _node(document, at)
    destination = (*at[:-2], to)
    target, target_key, exists = document.root.find(destination)
    target = target.resolved
    written = document.write(value, item)
    # An item's comment travels with it wherever it gets a line of its own.
    own_line = target.style == BLOCK if exists else source.style == BLOCK
    comment = layout.trailing_comment(text, item.end) if own_line and source.style == BLOCK else ""
    if not exists:
        if source.style == BLOCK and _node(document, at[:-1]).target:
            raise LookupError(at)
        splices = _add_entry(document, at[:-1], to, _list_like(document, source, written, comment))
    elif target.kind == SEQUENCE and target.children:
        splices = insert_item(document, (*destination, len(target.children) - 1), value, comment)
    elif target.kind == SEQUENCE:
        opening = target.content_start(text) + 1
        splices = [((opening, opening), written)]
    elif target.kind == SCALAR and target_key:
        start = text.index(":", target_key.end) + 1
        splices = [((start, max(target.end, start)), f" [{written}]")]
    else:
        raise LookupError(destination)
    return splices, bool(comment)
