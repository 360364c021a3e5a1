"""Adds to the tables of TOML, which may be written with headers, with dotted keys or in braces."""

from typing import Any

from validator.syntax import layout
from validator.syntax.document import Document
from validator.syntax.formats import EditError
from validator.syntax.layout import Splice
from validator.syntax.nodes import FLOW, Node
from validator.syntax.toml_outline import Table


def _above_comments(text: str, offset: int) -> int:
    """Returns where the comments directly above a line start. Those that open the file stay at its top."""
    own = start = layout.line_start(text, offset)
    while start:
        break_size = 2 if text.endswith("\r\n", 0, start) else 1
        above = layout.line_start(text, start - break_size)
        if not layout.trailing_comment(text, above):
            return start
        start = above
    return own


def _first_entry(text: str, table: Table, line: str) -> Splice:
    """Returns the splice that adds a line to a table which has no `key = value` of its own."""
    newline = layout.newline_near(text, table.start)
    if table.style == FLOW:
        return (table.start + 1, table.start + 1), f" {line} "
    if table.header:
        return layout.line_after(text, table.header[1], layout.indent_at(text, table.header[0]) + line)
    if not table.first_inner_header:
        gap = newline if text and not text.endswith("\n") else ""
        return (len(text), len(text)), gap + line + newline
    # What follows a header belongs to that header's table, so the line goes before it.
    start = _above_comments(text, table.first_inner_header[0])
    if name := text[slice(*table.first_inner_header)].strip("[. \t"):
        line = f"[{name}]{newline}{line}"
    return (start, start), line + 2 * newline


def add_entry(document: Document, table: Table, after: str, key: str, written: str) -> Splice:
    """Returns the splice that adds `key` to a table, after the entry `after` if it can. `written` follows the `=`."""
    text = document.text
    if not table.entries:
        return _first_entry(text, table, f"{document.format.write_key(key, text)} ={written}")
    if after not in table.entries:
        after = max(table.entries, key=lambda name: table.entries[name].end)
    like = table.entries[after]
    name = text[like.start : like.name_start] + document.format.write_key(key, text, table.keys[after])
    entry = name + text[layout.blanks_start(text, like.equals) : like.equals + 1] + written
    if like.is_inline:
        return (like.end, like.end), f", {entry}"
    return layout.line_after(text, like.end, layout.indent_at(text, like.start) + entry)


def _last_offset(node: Node) -> int:
    return max([node.end, *map(_last_offset, node.children.values())])


def add_row(document: Document, row: Node, value: Any) -> Splice:
    """Returns the splice that adds a `[[table]]` after the one at `row`, and after the tables under that."""
    if not (isinstance(value, dict) and isinstance(row, Table) and row.header):
        raise EditError("a list of tables holds only tables")
    text = document.text
    indent = layout.indent_at(text, row.start)
    lines = [text[slice(*row.header)]]
    lines += (
        f"{document.format.write_key(key, text)} = {document.write(item)}" for key, item in value.items()
    )
    newline = layout.newline_near(text, row.start)
    return layout.line_after(text, _last_offset(row), "".join(newline + indent + line for line in lines))
