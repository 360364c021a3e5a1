"""Adds a record to the end of a file's list or mapping of records."""

from typing import Any

from validator.model import FieldPath
from validator.syntax import layout, splice
from validator.syntax.document import Document, value_at
from validator.syntax.edits import require_value, spliced
from validator.syntax.formats import EditError
from validator.syntax.nodes import BLOCK, DOCUMENTS, LINES, Node


def _as_table(document: Document, at: FieldPath, lines: list[str], key: str | None) -> str:
    """Returns a TOML text with the record as one more table at its end."""
    names = ".".join(document.format.write_key(str(name), "") for name in (*at, *filter(None, [key])))
    text = document.text
    newline = layout.newline_near(text, 0)
    if not text or text.endswith(2 * newline):
        gap = ""
    elif text.endswith(newline):
        gap = newline
    else:
        gap = 2 * newline
    return text + gap + newline.join([f"[{names}]" if key else f"[[{names}]]", *lines, ""])


def _with_last_lines(text: str, lines: list[str]) -> str:
    newline = layout.newline_near(text, 0)
    gap = newline if text and not text.endswith(("\r", "\n")) else ""
    return text + gap + newline.join([*lines, ""])


def _as_block(document: Document, holder: Node, lines: list[str], key: str | None) -> str:
    """Returns the text with the record at the end of a block list or mapping."""
    text = document.text
    last = list(holder.children.values())[-1]
    start = list(holder.keys.values())[-1].start if key else text.rindex("-", 0, last.start)
    outer = layout.indent_at(text, start)
    inner = layout.indent_at(text, last.start) if last.style == BLOCK else outer + "  "
    lines = [inner + line for line in lines]
    if key:
        lines.insert(0, f"{outer}{document.format.write_key(key, text)}:")
    else:
        lines[0] = f"{outer}-{lines[0][len(outer) + 1 :]}"
    newline = layout.newline_near(text, start)
    end = layout.line_end(text, splice.end_of(text, last))
    if text[: layout.line_start(text, start)].endswith(2 * newline):
        lines.insert(0, "")  # a blank line stands before the last record too
    return text[:end] + "".join(newline + line for line in lines) + text[end:]


def _in_brackets(document: Document, holder: Node, fields: dict[str, Any], key: str | None) -> str:
    """Returns the text with the record at the end of a list or mapping in brackets."""
    text = document.text
    written = document.write(fields)
    starts = [node.start for node in (holder.keys if key else holder.children).values()]
    members = list(zip(starts, (node.end for node in holder.children.values()), strict=True))
    if document.format.name == "JSON" and members and "\n" in text[slice(*members[-1])]:
        indent = layout.newline_near(text, starts[-1]) + layout.indent_at(text, starts[-1])
        written = indent.join(document.format.write_fields(fields, {}, text))
    if key:
        written = f"{document.format.write_key(key, text)}{document.format.assignment} {written}"
    if members:
        return spliced(text, splice.insert_member(document, members, len(members) - 1, written))
    return text[: holder.end - 1] + written + text[holder.end - 1 :]


def with_record(
    document: Document, at: FieldPath, fields: dict[str, Any], remarks: dict[str, str], key: str | None
) -> str:
    """Returns the text with a record added to the list at `at`, or under `key` to the mapping there.

    Raises `EditError` if anything else would change.
    """
    holder = document.root.find(at)[0].resolved
    lines = document.format.write_fields(fields, remarks, "")
    if not document.format.has_null:
        fields = {name: value for name, value in fields.items() if value is not None}
    intended = document.with_text(document.text).value
    is_lone_document = isinstance(intended, dict) and not (at or key)
    if holder.style == LINES:
        text = _with_last_lines(document.text, [document.write(fields)])
    elif holder.style == DOCUMENTS or is_lone_document:
        text = _with_last_lines(document.text, ["---", *lines])
    elif holder.style != BLOCK:
        text = _in_brackets(document, holder, fields, key)
    elif document.format.name == "TOML":
        text = _as_table(document, at, lines, key)
    elif holder.children:
        text = _as_block(document, holder, lines, key)
    else:
        raise EditError("it has no record to add one after")
    if is_lone_document:
        intended = [intended]
    records = value_at(intended, at)
    if key:
        records[key] = fields
    else:
        records.append(fields)
    require_value(document, document.with_text(text), intended)
    return text
