"""What `kbcheck query` prints."""

import csv
import io
import itertools
import json
import textwrap
from collections.abc import Iterator
from typing import Any

from rich.cells import cell_len, chop_cells

from validator.calc.quantity import Quantity
from validator.calc.values import Absent
from validator.query.rows import Answer, as_data
from validator.render.escape import dump_json, plain, visible
from validator.render.text import BOLD, paint

_GAP, _NARROWEST = "  ", 4
_OPENS_A_FORMULA = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def _text(data: Any) -> str:
    if isinstance(data, list):
        return ", ".join(filter(None, map(_text, data)))
    if isinstance(data, bool):
        return "yes" if data else "no"
    if isinstance(data, dict):
        return json.dumps(data, ensure_ascii=False)
    return "" if data is None else str(data)


def rows_json(answer: Answer) -> str:
    """Returns the rows as an array of objects."""
    return dump_json(answer.as_objects())


def _csv_cell(data: Any) -> str:
    """A spreadsheet takes a text that opens with an apostrophe for a text."""
    text = visible(_text(data))
    is_formula = text.lstrip().startswith(_OPENS_A_FORMULA) or text.startswith(("\t", "\r", "\n"))
    return f"'{text}" if is_formula and not isinstance(data, int | float) else text


def rows_csv(answer: Answer) -> str:
    """Returns the rows as CSV, under a line with their names."""
    stream = io.StringIO()
    writer = csv.writer(stream)
    writer.writerow(map(_csv_cell, answer.names))
    writer.writerows(map(_csv_cell, row.values()) for row in answer.as_objects())
    return stream.getvalue()


def _widths(rows: list[list[str]], room: int | None) -> list[int]:
    """Returns the width of each column. The widest give way until all fit."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    if room is None:
        return widths
    room -= len(_GAP) * (len(widths) - 1)
    caps = range(min(max(widths), room), _NARROWEST, -1)
    cap = next((cap for cap in caps if sum(min(width, cap) for width in widths) <= room), _NARROWEST)
    return [min(width, cap) for width in widths]


def _wrapped(text: str, width: int) -> list[str]:
    if cell_len(text) <= width:
        return [text]
    return [part for line in textwrap.wrap(text, width) for part in chop_cells(line, width)]


def _lines(row: list[str], widths: list[int], is_numeric: list[bool]) -> Iterator[str]:
    for parts in itertools.zip_longest(*map(_wrapped, row, widths), fillvalue=""):
        cells = []
        for part, width, is_number in zip(parts, widths, is_numeric, strict=True):
            padding = " " * (width - cell_len(part))
            cells.append(padding + part if is_number else part + padding)
        yield _GAP.join(cells).rstrip()


def rows_table(answer: Answer, room: int | None) -> str:
    """Returns the rows as a table that is at most `room` wide. A cell that does not fit is wrapped, and never cut."""
    names = list(map(plain, answer.names))
    rows = [
        [plain(" ".join(_text(as_data(value, with_units=True)).split())) or "-" for value in row]
        for row in answer.rows
    ]
    widths = _widths([names, *rows], room)
    is_numeric = [
        all(isinstance(row[column], Quantity | Absent) for row in answer.rows) for column in range(len(names))
    ]
    lines = [paint(line, BOLD) for line in _lines(names, widths, is_numeric)]
    lines += (line for row in rows for line in _lines(row, widths, is_numeric))
    return "\n".join(lines) + "\n"
