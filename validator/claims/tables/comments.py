"""Reads the comments that state a table's formulas: `<!-- kbcheck: [Ridge] = a / [Other column] -->`."""

import re
from collections.abc import Callable, Iterator

from validator.calc.evaluate import compiled
from validator.calc.exact import CalcError
from validator.claims.tables.grid import Grid
from validator.model import Span, did_you_mean, quote
from validator.presets import functions  # noqa: F401 - importing it completes the expression language
from validator.text.page import Page
from validator.text.statements import LEFT_SIDE, QUOTED, columns_named, comments, statements, table_below

_HEADER = re.compile(rf"{QUOTED}|\[\[[^\[\]]*\]\]|(?<![\w\])])\[([^\[\]]+)\]")
_RECORD = re.compile(rf"{QUOTED}|\[\[\s*([^\[\]]*?)\s*\]\]")
# What `[Header]` becomes in an expression, before the number of its column.
CELL = "cell_of_column_"


def formulas_by_table(page: Page) -> dict[int, list[Span]]:
    """Returns the spans of a page's formulas, by the table that they stand right above. Those above none are under -1."""
    found: dict[int, list[Span]] = {}
    of_views = {view.comment for view in page.views}
    for comment in comments(page):
        if comment not in of_views:
            below = table_below(page, comment)
            found.setdefault(-1 if below is None else below, []).extend(
                statements(page.source, comment) or [comment]
            )
    return found


def records_in_formulas(page: Page) -> Iterator[tuple[int, int, str]]:
    """Yields the offsets and the text of each id that a formula or a view reads."""
    for start, end in (span for comment in comments(page) for span in statements(page.source, comment)):
        yield from (
            (*found.span(1), found[1]) for found in _RECORD.finditer(page.source, start, end) if found[1]
        )


def column_of(headers: list[str], name: str) -> int:
    """Returns the one column that has a name. Raises `CalcError`."""
    found = columns_named(headers, name)
    if len(found) > 1:
        raise CalcError(f"the table has several columns {quote(name)}")
    if not found:
        hint = did_you_mean(name, headers)
        raise CalcError(f"the table has no column {quote(name)}" + (f"; {hint}" if hint else ""))
    return found[0]


def with_cell_names(expression: str, column_for: Callable[[str], int | None]) -> str:
    """Returns an expression in which each `[Header]` is a name. Brackets that are given no column stay a list."""

    def replaced(part: re.Match[str]) -> str:
        column = column_for(part[1]) if part[1] else None
        return part[0] if column is None else f"{CELL}{column}"

    return _HEADER.sub(replaced, expression)


def parse_formula(grid: Grid, text: str) -> tuple[int, str]:
    """Returns the column that a formula is about, and its expression. Raises `CalcError`."""
    side = LEFT_SIDE.match(text)
    if not (side and side["header"]):
        raise CalcError("write it as `[Column] = expression`")
    headers = [cell.text for cell in grid.header]
    expression = with_cell_names(text[side.end() :].strip(), lambda name: column_of(headers, name))
    compiled(expression)
    return column_of(headers, side["header"]), expression
