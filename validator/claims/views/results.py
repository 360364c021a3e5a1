"""The results of an item's views: one for each view, and one for each cell that has a number or rests on one."""

import itertools
from collections.abc import Iterator
from functools import partial

from validator.calc.quantity import Stored
from validator.calc.rows import as_text
from validator.claims.claim import VIEW, Claim, Evidence, Explanation, Input, Result, unchecked
from validator.claims.tables.comments import CELL
from validator.claims.views.cells import MISSING, JudgedCell
from validator.claims.views.judging import JudgedView, views_of
from validator.claims.views.rewriting import new_text
from validator.items import Item
from validator.kb.scopes import described
from validator.kb.snapshot import Snapshot
from validator.model import FAILS, HOLDS, Place, Span, join_words, plural, quote, shorten
from validator.text.views import Line

REFRESH = "`kbcheck refresh` rewrites it"
_MOST_NAMED, _MOST_POINTED_AT = 3, 10


def row_text(judged: JudgedView, line: Line) -> str:
    """Returns the cells of a row that the writer has, on one line."""
    return " | ".join(map(judged.reader.written, line.cells))


def _label(judged: JudgedView, line: Line) -> str:
    """Returns the first record, or else the first words, by which a message names a row that is to go."""
    if record := next(filter(None, map(judged.reader.linked, line.cells)), None):
        return record.id
    cells = list(map(judged.reader.words, line.cells))
    return next((each for each in cells if any(map(str.isalpha, each))), "".join(cells[:1]))


def _rows(verb: str, labels: list[str]) -> str:
    named = join_words((shorten(label, 40) for label in labels), limit=_MOST_NAMED)
    return f"{verb} {plural(len(labels), 'row')} ({named})"


def what_refresh_does(judged: JudgedView) -> str:
    """Returns the changes that a stale view needs, as in "add 1 row (dune) and rewrite 2 cells"."""
    parts = []
    if added := judged.added:
        parts.append(_rows("add", [row.label for row in added]))
    if judged.removed:
        parts.append(_rows("remove", [_label(judged, line) for line in judged.removed]))
    if moved := judged.moved:
        parts.append(f"move {plural(moved, 'row')}")
    if wrong := judged.wrong_cells:
        parts.append(f"rewrite {plural(len(wrong), 'cell')}")
    return join_words(parts)


def wrong_places(judged: JudgedView) -> tuple[tuple[Place, str], ...]:
    """Returns the first cells that do not hold, each with what it should be."""
    found = []
    for row, cell in itertools.islice(judged.wrong_cells, _MOST_POINTED_AT):
        assert row.line
        old = judged.reader.written(cell.span) if cell.span else ""
        note = f"{quote(old or MISSING)} should be {quote(new_text(judged.reader.source, cell))}"
        found.append((judged.text._replace(span=_trimmed(judged, cell) or row.line.span), note))
    return tuple(found)


def _trimmed(judged: JudgedView, cell: JudgedCell) -> Span | None:
    if cell.figure or not cell.span:
        return cell.figure.span if cell.figure else None
    text = judged.reader.source[slice(*cell.span)]
    start = cell.span[0] + len(text) - len(text.lstrip())
    return (start, start + len(text.strip())) if text.strip() else cell.span


def _inputs(cell: JudgedCell) -> list[Input]:
    return [Input(*each) for inputs in cell.computed.inputs for each in described(inputs)]


def _explain(statement: str, cell: JudgedCell) -> Explanation:
    value = as_text(cell.computed.value).with_ids or "no value"
    return Explanation(f"{quote(statement)} gives {shorten(value)}", help=REFRESH if cell.edit else "")


def _cell_results(judged: JudgedView) -> Iterator[Result]:
    assert judged.definition
    for cell in (cell for row in judged.rows for cell in row.cells):
        if (cell.figure or any(cell.computed.inputs)) and (span := _trimmed(judged, cell)):
            statement = judged.definition.values[f"{CELL}{cell.column}"].text
            claim = Claim(
                VIEW, judged.text._replace(span=span), cell.figure, Evidence.DECLARED, equation=statement
            )
            claim.is_copy = isinstance(cell.computed.value, Stored)
            verdict = FAILS if cell.edit else HOLDS
            yield Result(claim, verdict, partial(_explain, statement, cell), partial(_inputs, cell))


def whole_result(judged: JudgedView) -> Result:
    """Returns the verdict on a view as a whole."""
    claim = Claim(VIEW, judged.place, None, Evidence.DECLARED)
    if judged.error or judged.waits:
        return unchecked(claim, judged.waits or "the view is broken")
    if judged.is_stale:
        return Result(
            claim, FAILS, lambda: Explanation(f"a refresh would {what_refresh_does(judged)}", help=REFRESH)
        )
    return Result(
        claim, HOLDS, lambda: Explanation(f"the view has the right {plural(len(judged.rows), 'row')}")
    )


def results_of_view(judged: JudgedView) -> Iterator[Result]:
    """Yields the result of a view as a whole, and then those of its cells."""
    yield whole_result(judged)
    if judged.definition:
        yield from _cell_results(judged)


def view_results(kb: Snapshot, item: Item) -> Iterator[Result]:
    """Yields the results of all of an item's views."""
    return (result for judged in views_of(kb, item) for result in results_of_view(judged))
