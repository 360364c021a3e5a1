"""Finds the views of a page: the tables and lists whose comment has `rows`. It says where their parts stand."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from validator.model import Span
from validator.text.page import Page, Table, blanked
from validator.text.statements import LEFT_SIDE, columns_named, comments, statements, table_below

TOTAL = re.compile(r"(?:grand |sub-? ?)?(?:totals?|sum):?(?: \(.*\))?", re.IGNORECASE)
_LINE = re.compile(r"([^\r\n]*+)(?:\r\n?+|\n|\Z)")
_BAR = re.compile(r"(?<!\\)\|")
_MARGIN = re.compile(r"[ \t>]*+")
_ITEM = re.compile(r"[ \t>]*+[-*+](?: |\Z)")
_OPENS_WITH_A_FIGURE = re.compile(r"[^\w\[]*+[0-9]")
_NAME_COLUMNS = 3


class Line(NamedTuple):
    """A table's row or a list's item, without its line end. A short row has fewer `cells` than the header."""

    span: Span
    cells: list[Span]


class View(NamedTuple):
    """A comment with `rows`, and the table or the list below it.

    A table has a `header`, with its `rule` of dashes. Its `totals` stand among its `rows`, or after them. A list has
    no header, and one cell in each row. `computed` are the columns that have a statement.
    """

    comment: Span
    statements: list[Span]
    is_list: bool
    headers: list[str]
    computed: list[int]
    rows: list[Line]
    totals: list[Line]
    header: Line | None = None
    rule: Line | None = None


def lines_from(text: str, offset: int) -> Iterator[Span]:
    """Yields each line, without its end, from the one that holds an offset."""
    start = max(text.rfind("\n", 0, offset), text.rfind("\r", 0, offset)) + 1
    return (found.span(1) for found in _LINE.finditer(text, start) if found[0])


def line_after(text: str, offset: int) -> Span | None:
    """Returns the line after the one that holds an offset, if there is one."""
    return next(itertools.islice(lines_from(text, offset), 1, None), None)


def margin(text: str, line: Span) -> str:
    """Returns the indent and the marks of quotation that open a line."""
    found = _MARGIN.match(text, *line)
    return found[0] if found else ""


def is_blank(text: str, line: Span) -> bool:
    """Says whether a line has nothing after its margin."""
    return len(margin(text, line)) == line[1] - line[0]


def is_item(text: str, line: Span) -> bool:
    """Says whether a line opens an item of a list."""
    return bool(_ITEM.match(text, *line))


def _row(text: str, line: Span) -> Line:
    start, end = line[0] + len(margin(text, line)), line[0] + len(text[slice(*line)].rstrip())
    bars = [bar.start() for bar in _BAR.finditer(text, start, end)]
    cells = list(zip((start, *(bar + 1 for bar in bars)), (*bars, end), strict=True))
    if bars and bars[0] == start:
        del cells[0]
    if bars and bars[-1] == end - 1:
        del cells[-1]
    return Line(line, cells)


def _is_total(text: str, row: Line) -> bool:
    cells = (text[slice(*cell)].strip(" \t*_") for cell in row.cells)
    return bool(TOTAL.fullmatch(next(filter(None, cells), "")))


def _table(page: Page, table: Table, view: View, named: list[str]) -> View:
    text = page.source
    lines = zip(lines_from(text, table.start), range(len(table.rows) + 1), strict=False)
    header, rule, *body = (_row(text, line) for line, _ in lines)
    # Words that follow a table with no empty line between are shown as a row, but were not meant as one.
    while body and not _BAR.search(text, *body[-1].span):
        body.pop()
    headers = [" ".join(page.prose[slice(*cell)].split()) for cell in table.rows[0]]
    return view._replace(
        headers=headers,
        computed=sorted({column for name in named for column in columns_named(headers, name)}),
        rows=[row for row in body if not _is_total(text, row)],
        totals=[row for row in body if _is_total(text, row)],
        header=header,
        rule=rule,
    )


def _items(text: str, comment: Span) -> Iterator[Line]:
    lines, is_open = lines_from(text, comment[1] - 1), False
    next(lines)
    for line in lines:
        if item := _ITEM.match(text, *line):
            is_open = True
            yield Line(line, [(item.end(), line[1])])
        elif is_open or not is_blank(text, line):
            return


def _views(page: Page) -> Iterator[View]:
    for comment in comments(page):
        spans = statements(page.source, comment)
        sides = [side for span in spans if (side := LEFT_SIDE.match(page.source, *span))]
        names = [side["name"] for side in sides]
        if "rows" not in names:
            continue
        view = View(comment, spans, "item" in names, [], [], [], [])
        if view.is_list:
            yield view._replace(headers=["item"], computed=[0], rows=list(_items(page.source, comment)))
        elif (below := table_below(page, comment)) is not None:
            yield _table(page, page.tables[below], view, [side["header"] for side in sides if side["header"]])
        else:
            yield view


def _computed_cells(views: list[View]) -> Iterator[tuple[int, Span]]:
    for view in views:
        for row in view.rows:
            yield from ((column, row.cells[column]) for column in view.computed if column < len(row.cells))


def with_views(page: Page) -> Page:
    """Returns a page with its views, and without their computed cells as prose, since no other rule reads those.

    A cell that may name its row's record keeps its words, so that the writer's cells can be set against that record.
    """
    if not (views := list(_views(page))):
        return page
    cells = list(_computed_cells(views))
    hidden = (
        span
        for column, span in cells
        if column >= _NAME_COLUMNS or _OPENS_WITH_A_FIGURE.match(page.prose, *span)
    )
    computed = sorted(span for _, span in cells)
    without_any = blanked(page.prose, computed)
    return page._replace(
        prose=blanked(page.prose, hidden),
        blocks=[block for block in page.blocks if without_any[block.start : block.end].strip()],
        views=views,
        computed=computed,
        whole=page,
    )
