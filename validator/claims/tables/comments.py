"""Reads the comments that state a table's formulas: `<!-- kbcheck: [Ridge] = a / [Other column] -->`."""

import bisect
import re
from collections.abc import Iterator

from validator.calc.evaluate import compiled
from validator.calc.exact import CalcError
from validator.claims.tables.grid import Grid
from validator.model import Span, did_you_mean, quote
from validator.presets import functions  # noqa: F401 - importing it completes the expression language
from validator.text.page import Page

STATES_FORMULAS = re.compile(r"<!--\s*kbcheck\s*:")
_PART = re.compile(r"[^\s;](?:[^;\n]|\n(?!\s*\[[^\[\]\n]+\]\s*=))*")
_FORMULA = re.compile(r"\[([^\[\]]+)\]\s*=(?!=)(.+)", re.DOTALL)
_HEADER = re.compile(r""""[^"]*"|'[^']*'|\[\[[^\[\]]*\]\]|(?<![\w\])])\[([^\[\]]+)\]""")
_RECORD = re.compile(r""""[^"]*"|'[^']*'|\[\[\s*([^\[\]]*?)\s*\]\]""")
# What `[Header]` becomes in an expression, before the number of its column.
CELL = "cell_of_column_"


def formulas_by_table(page: Page) -> dict[int, list[Span]]:
    """Returns the spans of a page's formulas, by the table that they stand right above. Those above none are under -1."""
    found: dict[int, list[Span]] = {}
    starts = [table.start for table in page.tables]
    for start, end in page.comments:
        if opening := STATES_FORMULAS.match(page.source, start, end):
            below = bisect.bisect_left(starts, end)
            is_above = below < len(starts) and not page.prose[end : starts[below]].strip()
            parts = _PART.finditer(page.source, opening.end(), end - 3)
            spans = [(part.start(), part.start() + len(part[0].rstrip())) for part in parts]
            found.setdefault(below if is_above else -1, []).extend(spans or [(start, end)])
    return found


def records_in_formulas(page: Page) -> Iterator[tuple[int, int, str]]:
    """Yields the offsets and the text of each id that a formula reads."""
    for start, end in (span for spans in formulas_by_table(page).values() for span in spans):
        yield from (
            (*found.span(1), found[1]) for found in _RECORD.finditer(page.source, start, end) if found[1]
        )


def _column(grid: Grid, name: str) -> int:
    """Finds a column by its whole header, or by all that comes before its unit in brackets."""
    headers = [cell.text.casefold() for cell in grid.header]
    wanted = " ".join(name.replace("*", "").replace("`", "").split()).casefold()
    for forms in (headers, [header.partition(" (")[0] for header in headers]):
        if forms.count(wanted) == 1:
            return forms.index(wanted)
    hint = did_you_mean(name, [cell.text for cell in grid.header])
    raise CalcError(
        f"the table has {'several columns' if wanted in headers else 'no column'} {quote(name)}"
        + (f"; {hint}" if hint and wanted not in headers else "")
    )


def parse_formula(grid: Grid, text: str) -> tuple[int, str]:
    """Returns the column that a formula is about, and its expression. Raises `CalcError`."""
    if not (found := _FORMULA.fullmatch(text)):
        raise CalcError("write it as `[Column] = expression`")
    expression = _HEADER.sub(
        lambda part: f"{CELL}{_column(grid, part[1])}" if part[1] else part[0], found[2].strip()
    )
    compiled(expression)
    return _column(grid, found[1]), expression
