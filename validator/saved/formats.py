"""Finds the tables of a saved text. Its content decides its format, and nothing is converted."""

import csv
import io
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from validator.saved.markup import cell_of, without_tags
from validator.saved.tables import Cell, CellBudget, Heading, Table
from validator.text.markdown import document_page
from validator.text.page import HEADING

_PAGE = re.compile(r"(?:\s++|<\?[^>]*+>|<!--(?>.*?-->))*+<(?:!doctype\s+html|html|head|body)\b", re.I | re.S)
# A key, which takes its colon, or a value that is neither a list nor a mapping.
_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"(\s*+:)?|[^\s,\[\]{}"]++')
_MOST_SKIPPED = 2000  # characters between the start of one cell and the next
_DECIMAL_COMMA = re.compile(r"[0-9],[0-9]")
_LINK = re.compile(r"!?\[([^\[\]]*+)\]\([^()]*+\)")
_PATH_A_CELL = 50  # a long path counts as several cells


class _Members(list[tuple[str, Any]]):
    """A JSON object, with all the values of a key that it has twice."""


def is_html_page(text: str) -> bool:
    """Says whether a text is a whole HTML page."""
    return bool(_PAGE.match(text))


def _leaves(top: Any, budget: CellBudget) -> Iterator[tuple[str, Any]]:
    waiting = [("", top)]
    while waiting:
        path, value = waiting.pop()
        if not isinstance(value, list):
            yield path, value
            continue
        members = value if isinstance(value, _Members) else list(enumerate(value))
        budget.spend(len(members) * (1 + len(path) // _PATH_A_CELL))
        waiting += ((f"{path}.{key}" if path else str(key), item) for key, item in reversed(members))


def json_values(text: str, budget: CellBudget) -> list[tuple[str, Cell]] | None:
    """Returns each value of a JSON text with its dotted path, or None if it is no JSON."""
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        top = json.loads(text, object_pairs_hook=_Members, parse_float=str, parse_int=str, parse_constant=str)
    except (ValueError, RecursionError):
        return None
    starts = (token.start() for token in _JSON_TOKEN.finditer(text) if not token[1])
    values = []
    for (path, value), start in zip(_leaves(top, budget), starts, strict=True):
        written = value if isinstance(value, str) else json.dumps(value)
        values.append((path, Cell(start, written, written)))
    return values


class _Row(NamedTuple):
    """A row of CSV, and the stretch of the text that holds it."""

    values: list[str]
    start: int
    end: int


def _rows(text: str, delimiter: str) -> list[_Row]:
    """Returns the rows of a text that is CSV with this delimiter, and else none."""
    stream = io.StringIO(text, newline="")
    rows: list[_Row] = []
    start = 0
    try:
        for values in csv.reader(stream, delimiter=delimiter, skipinitialspace=True):
            if any(values):
                rows.append(_Row(values, start, stream.tell()))
                if len(rows[0].values) < 2:
                    return []
            start = stream.tell()
    except csv.Error:
        return []
    # In a row of another length, no cell is surely under its header.
    whole = [row for row in rows if len(row.values) == len(rows[0].values)]
    return whole if (len(whole) - 1) * 2 > len(rows) - 1 > 0 else []


def csv_table(text: str, budget: CellBudget) -> Table | None:
    """Returns the table that a text is, if commas, tabs or semicolons part its cells."""
    readings = {delimiter: _rows(text, delimiter) for delimiter in "\t;,"}
    delimiter = max(readings, key=lambda each: sum(len(row.values) for row in readings[each]))
    rows = []
    for values, at, end in readings[delimiter]:
        budget.spend(len(values))
        cells = []
        for value in values:
            first_part = value.partition('"')[0]
            at = max(text.find(first_part, at, min(end, at + len(value) + _MOST_SKIPPED)), at)
            # Where semicolons part the cells, `1,250` may be a decimal.
            is_unclear = delimiter == ";" and _DECIMAL_COMMA.search(value)
            cells.append(Cell(at, value.strip(), "" if is_unclear else value))
            at += len(first_part)
        rows.append(cells)
    return Table(0, rows, 1) if rows else None


def _markdown_cell(start: int, source: str) -> Cell:
    """A cell with a link is a label by the link's words, and by all that is written."""
    if "](" not in source:
        return cell_of(start, source, "")
    return cell_of(start, _LINK.sub(r"\1", source), without_tags(source))


def markdown_tables(text: str, budget: CellBudget) -> tuple[list[Table], list[Heading]]:
    """Returns the tables and the headings that Markdown's own syntax makes."""
    page = document_page(".md", text)
    tables = []
    for table in page.tables:
        budget.spend(sum(map(len, table.rows)))
        rows = [[_markdown_cell(start, text[start:end]) for start, end in row] for row in table.rows]
        tables.append(Table(table.start, rows, 1))
    headings = (block for block in page.blocks if block.kind == HEADING)
    return tables, [
        Heading(each.start, without_tags(_LINK.sub(r"\1", text[each.start : each.end]))) for each in headings
    ]
