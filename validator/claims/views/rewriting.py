"""Writes the rows of a stale view anew. A row that stays keeps every byte but those of its wrong cells."""

import re
from collections.abc import Iterator

from validator.claims.views.cells import MISSING, JudgedCell
from validator.claims.views.judging import JudgedRow, JudgedView
from validator.model import Span
from validator.syntax.edits import spliced
from validator.text.views import Line, View, is_blank, is_item, line_after, lines_from, margin

_LINE_END = re.compile(r"\r\n?|\n")


def new_text(source: str, cell: JudgedCell) -> str:
    """Returns the source that a cell should have, without its padding."""
    if not cell.span:
        return cell.edit[1] if cell.edit else ""
    start, end = cell.span
    if not cell.edit:
        return source[start:end].strip()
    (first, last), text = cell.edit
    return (source[start:first] + text + source[last:end]).strip()


def _line_end_before(source: str, start: int) -> str:
    return "\r\n" if source.endswith("\r\n", 0, start) else source[start - 1]


def _kept(source: str, line: Line, cells: list[JudgedCell]) -> str:
    """Returns a row that stays, with the line end before it. A short row gains the cells that it needs."""
    start, end = line.span
    edits = [cell.edit for cell in cells if cell.edit and cell.span]
    if lacking := {cell.column: cell.edit[1] for cell in cells if cell.edit and not cell.span}:
        more = (lacking.get(column, "") for column in range(len(line.cells), max(lacking) + 1))
        at = line.cells[-1][1] if line.cells else end
        edits.append(((at, end), "".join(f"| {text} " for text in more) + "|"))
    moved = [((first - start, last - start), text) for (first, last), text in edits]
    return _line_end_before(source, start) + spliced(source[start:end], moved)


def _new_row(source: str, view: View, row: JudgedRow) -> str:
    """A new row is padded as the header is, if the table is aligned."""
    assert view.header and view.rule
    texts = {cell.column: new_text(source, cell) for cell in row.cells}
    widths, dashes = ([end - start for start, end in line.cells] for line in (view.header, view.rule))
    cells = []
    for column, width in enumerate(widths):
        text = f" {texts[column]} " if column in texts else " "
        cells.append(text.ljust(width) if widths == dashes else text)
    return margin(source, view.rule.span) + "|" + "|".join(cells) + "|"


def _bullet(source: str, view: View) -> str:
    if view.rows:
        return source[view.rows[0].span[0] : view.rows[0].cells[0][0]].rstrip() + " "
    return margin(source, next(lines_from(source, view.comment[0]))) + "- "


def _lines(judged: JudgedView, line_end: str) -> Iterator[str]:
    source, view = judged.reader.source, judged.view
    for row in judged.rows:
        if row.line:
            yield _kept(source, row.line, row.cells)
        elif view.is_list:
            yield line_end + _bullet(source, view) + new_text(source, row.cells[0])
        else:
            yield line_end + _new_row(source, view, row)
    yield from (_kept(source, line, []) for line in view.totals)


def _is_followed_by_a_list(source: str, end: int) -> bool:
    filled = (line for line in lines_from(source, end) if line[0] > end and not is_blank(source, line))
    return is_item(source, next(filled, (0, 0)))


def _first_items(source: str, view: View, text: str, line_end: str) -> tuple[Span, str]:
    """A list that had no items gets an empty line on each side."""
    own = next(lines_from(source, view.comment[1] - 1))
    gap = line_end + margin(source, next(lines_from(source, view.comment[0]))).rstrip()
    below = line_after(source, own[0])
    if below and is_blank(source, below):
        own, below = below, line_after(source, below[0])
    else:
        text = gap + text
    if below and not is_blank(source, below):
        text += gap
    return (own[1], own[1]), text


def refreshed(judged: JudgedView) -> tuple[Span, str]:
    """Returns the one edit that makes a stale view hold."""
    source, view = judged.reader.source, judged.view
    found = _LINE_END.search(source, view.comment[1]) or _LINE_END.search(source)
    line_end = found[0] if found else "\n"
    text = "".join(_lines(judged, line_end))
    lines = sorted((*view.rows, *view.totals))
    if not lines:
        return (
            ((view.rule.span[1], view.rule.span[1]), text)
            if view.rule
            else _first_items(source, view, text, line_end)
        )
    start, end = lines[0].span[0], lines[-1].span[1]
    if view.is_list and not text and _is_followed_by_a_list(source, end):
        text = line_end + _bullet(source, view) + MISSING
    return (start - len(_line_end_before(source, start)), end), text
