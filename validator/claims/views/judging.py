"""Sets each view of an item against the records."""

import bisect
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from validator.calc.rows import present
from validator.claims.search import files_that_state
from validator.claims.tables.comments import CELL
from validator.claims.views.cells import Column, JudgedCell
from validator.claims.views.definition import Definition, ViewError, blaming, read_definition
from validator.claims.views.names import calls, statements_of
from validator.claims.views.reading import CellReader, is_dash
from validator.claims.views.recognising import Recogniser, written_rows
from validator.claims.views.rows import Row, RowEvaluation, Rows, Unreadable
from validator.items import Item
from validator.kb.snapshot import Snapshot
from validator.model import Place, quote
from validator.text.statements import LEFT_SIDE
from validator.text.views import Line, View, is_blank, line_after, margin


class JudgedRow(NamedTuple):
    """A row that a view should have. `line` is where the writer has it, if anywhere."""

    label: str
    line: Line | None
    cells: list[JudgedCell]


class JudgedView(NamedTuple):
    """A view with the `rows` that it should have, and the lines to be `removed`.

    It has neither if it has an `error`, or `waits` for a record that cannot be read.
    """

    text: Place
    view: View
    reader: CellReader
    definition: Definition | None = None
    rows: Sequence[JudgedRow] = ()
    removed: Sequence[Line] = ()
    error: ViewError | None = None
    waits: str = ""

    @property
    def place(self) -> Place:
        """Where its `rows` statement stands."""
        sides = ((span, LEFT_SIDE.match(self.reader.source, *span)) for span in self.view.statements)
        return self.text._replace(span=next(span for span, side in sides if side and side["name"] == "rows"))

    @property
    def added(self) -> list[JudgedRow]:
        """The rows that it lacks."""
        return [row for row in self.rows if not row.line]

    @property
    def wrong_cells(self) -> list[tuple[JudgedRow, JudgedCell]]:
        """The cells that do not hold, in the rows that stay."""
        return [(row, cell) for row in self.rows if row.line for cell in row.cells if cell.edit]

    @property
    def moved(self) -> int:
        """How many rows must move, at the least."""
        if self.error or self.waits:
            return 0
        lines = [*(row.line for row in self.rows if row.line), *self.view.totals]
        staying: list[int] = []
        for line in lines:
            at = bisect.bisect_left(staying, line.span[0])
            staying[at : at + 1] = [line.span[0]]
        return len(lines) - len(staying)

    @property
    def is_stale(self) -> bool:
        """Whether `refresh` would change it."""
        return bool(self.removed or self.added or self.wrong_cells or self.moved)


def _require_whole_items(source: str, view: View) -> None:
    """A line that goes on from the last item would be left with another."""
    if not (view.is_list and view.rows):
        return
    after = line_after(source, view.rows[-1].span[0])
    if after and not is_blank(source, after) and not source.startswith(("#", "<!--", "```"), after[0]):
        raise ViewError("each item of a view is one line", after, help="put an empty line after the list")
    if len({margin(source, row.span) for row in view.rows}) > 1:
        raise ViewError("a view's list cannot have another inside it", help="take the inner items out")


def _require_records(reader: CellReader, rows: list[Row], found: list[JudgedRow]) -> None:
    """A slip in the name of a written row must not erase its figures."""
    for row, judged in zip(rows, found, strict=True):
        if (
            row.line
            and not row.subject
            and any(c.edit and not present(c.computed.value) for c in judged.cells)
        ):
            label = quote(next(filter(None, map(reader.words, row.line.cells)), ""))
            help = "link to its record; or else delete the row, or put `—` in its computed cells"
            raise ViewError(f"the row {label} names no one record", row.line.span, help=help)


def _judged(kb: Snapshot, judged: JudgedView) -> JudgedView:
    view, reader = judged.view, judged.reader
    definition = read_definition(reader.source, view)
    _require_whole_items(reader.source, view)
    if dated := next((each for each in statements_of(definition) if calls(each.expression, ["today"])), None):
        raise ViewError(
            "`today()` would make it stale with no change to any file", dated.span, help="write a date"
        )
    rows = Rows(kb, definition, RowEvaluation(kb))
    chosen = rows.chosen(reader.item) if definition.rows else written_rows(reader, view, rows)
    recogniser = Recogniser(reader, view, rows, chosen)
    rows.writers_cell = recogniser.writers_cell
    chosen = rows.arranged(chosen)
    values = {column: [row.cell(column) for row in chosen] for column in definition.computed}
    recogniser.give_lines(chosen)
    found = [JudgedRow(recogniser.label(row), row.line, []) for row in chosen]
    for number, own in values.items():
        column = Column(reader, view, number, own)
        with blaming(definition.values[f"{CELL}{number}"].span):
            for row, computed in zip(found, own, strict=True):
                row.cells.append(column.judged(row.line, computed))
    _require_records(reader, chosen, found)
    kept = {row.line.span for row in found if row.line}
    removed = [line for line in view.rows if line.span not in kept]
    if view.is_list and not found and len(removed) == 1 and is_dash(reader.words(removed[0].cells[0])):
        removed = []  # it keeps the comment apart from the next list
    return judged._replace(definition=definition, rows=found, removed=removed)


def _views_of(kb: Snapshot, address: str) -> list[JudgedView]:
    item, found = kb.by_address[address], []
    for at, page in kb.source(item).pages:
        if not page.views:
            continue
        reader = CellReader(kb, item, page)
        for view in page.views:
            judged = JudgedView(Place(address, at), view, reader)
            try:
                found.append(_judged(kb, judged))
            except ViewError as error:
                found.append(judged._replace(error=error))
            except Unreadable as error:
                found.append(judged._replace(waits=str(error)))
    return found


def views_of(kb: Snapshot, item: Item) -> list[JudgedView]:
    """Returns the views of a record or a document, judged."""
    return kb.remembered(_views_of, item.address)


def _items_with_views(kb: Snapshot) -> list[Item]:
    items = (item for path in files_that_state(kb) for item in kb.files[path].items if item.readable)
    return [item for item in items if any(page.views for _, page in kb.source(item).pages)]


def all_views(kb: Snapshot) -> Iterator[JudgedView]:
    """Yields every view of a snapshot, judged."""
    return (view for item in kb.shared(_items_with_views) for view in views_of(kb, item))
