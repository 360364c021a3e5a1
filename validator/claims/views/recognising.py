"""Tells which of the writer's rows is which computed one, so that the writer's cells stay with their rows."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress

from validator.calc import tree
from validator.calc.rows import as_text, present
from validator.calc.values import Absent, Scope, Value
from validator.claims.tables.comments import CELL
from validator.claims.views.cells import MISSING, cell_of, parts_of
from validator.claims.views.definition import Definition, ViewError, blaming
from validator.claims.views.reading import CellReader, is_dash, meaning
from validator.claims.views.rows import Row, Rows, TooEarly
from validator.items import Item
from validator.model import quote
from validator.text.headers import header_unit
from validator.text.views import Line, View

_ADD_A_KEY = "put a column first that differs in every row, such as `[Name] = record`"


def _naming_columns(definition: Definition) -> Iterator[int]:
    yield from definition.writers
    for column in definition.computed:
        expression = definition.values[f"{CELL}{column}"].expression
        if isinstance(expression, tree.Name) and expression.name == "record":
            yield column


def written_rows(reader: CellReader, view: View, rows: Rows) -> list[Row]:
    """Returns the writer's rows. Each has the record that it names, in the column that names the most."""
    best: list[Item | None] = [None] * len(view.rows)
    for column in sorted(_naming_columns(rows.definition)):
        cells = (cell_of(line, column) for line in view.rows)
        named = [reader.named(cell) if cell else None for cell in cells]
        best = max(best, named, key=lambda found: sum(map(bool, found)))
        if all(best):
            break
    subjects = (rows.evaluation.scopes([record])[0] if record else None for record in best)
    return [Row(rows, subject, line) for subject, line in zip(subjects, view.rows, strict=True)]


def _holds_kind(rows: list[Row], column: int, kind: type) -> bool:
    """Says whether a column has records, or texts. One that needs a rank or a writer's cell tells no rows apart."""
    with suppress(TooEarly):
        for row in rows:
            if items := present(row.cell(column).value):
                return isinstance(items[0], kind) and (kind is str or len(items) == 1)
    return False


class Recogniser:
    """Finds the line of each row of one view, by the first computed column of records, or else of texts."""

    def __init__(self, reader: CellReader, view: View, rows: Rows, chosen: list[Row]) -> None:
        self._reader, self._view, self._definition = reader, view, rows.definition
        self._has_own_lines = self._definition.rows is None
        self.column: int | None = None
        self._is_by_record = False
        self._lines: dict[str, deque[Line]] = defaultdict(deque)
        if not self._has_own_lines:
            self._choose_column(chosen)
            for line in view.rows:
                for key in self._keys_of_line(line):
                    self._lines[key].append(line)

    def _choose_column(self, chosen: list[Row]) -> None:
        for kind in (Scope, str):
            for column in self._definition.computed:
                if _holds_kind(chosen, column, kind):
                    self.column, self._is_by_record = column, kind is Scope
                    return

    def _keys_of_line(self, line: Line) -> Iterator[str]:
        cell = None if self.column is None else cell_of(line, self.column)
        if cell and self._is_by_record and (record := self._reader.named(cell)):
            yield meaning(iter([record]))
        elif not cell or is_dash(meaning(self._reader.parts(cell))):
            yield ""
        else:
            yield from {self._reader.words(cell), meaning(self._reader.parts(cell))}

    def _key(self, row: Row) -> str:
        if self.column is None:
            return ""
        with blaming(self._definition.values[f"{CELL}{self.column}"].span):
            value = row.cell(self.column).value
            for each in present(value):
                if isinstance(each, Scope):
                    each.record_id()  # it raises the error for a group or a mapping
            key = meaning(parts_of(self._reader, value))
        return "" if is_dash(key) else key

    def writers_cell(self, row: Row, column: int) -> Value:
        """Returns a writer's cell as the record that it links to, or else as its figure."""
        line = row.line
        if not (line or self._has_own_lines):
            line = next(iter(self._lines.get(self._key(row), ())), None)
        if cell := cell_of(line, column):
            if record := self._reader.linked(cell):
                return row.evaluation.scopes([record])[0]
            if (figure := self._reader.figure(cell)) and not figure.upper:
                return figure.in_unit(header_unit(self._view.headers[column])).exactly()
        return Absent(f"{quote(self._view.headers[column])} holds no record or figure in this row")

    def _require_distinct(self, rows: list[Row], keys: list[str]) -> None:
        if len(set(keys)) == len(keys) and (self.column is not None or not rows):
            return
        writers = quote(self._view.headers[self._definition.writers[0]])
        cause = "no computed column holds records or texts"
        if self.column is not None:
            row = rows[keys.index(Counter(keys).most_common(1)[0][0])]
            cause = f"several have {quote(self.label(row))} under {quote(self._view.headers[self.column])}"
        raise ViewError(
            f"the cells under {writers} cannot stay with their rows, since {cause}", help=_ADD_A_KEY
        )

    def label(self, row: Row) -> str:
        """Returns the words by which a message names a row."""
        if self.column is not None:
            return as_text(row.cell(self.column).value).with_ids or MISSING
        address = row.address()
        return self._reader.kb.by_address[address].id if address else f"row {row.rank}"

    def give_lines(self, rows: list[Row]) -> None:
        """Gives each row the line that the writer has for it, if any. Raises `ViewError` if that is in doubt."""
        if self._has_own_lines:
            return
        keys = list(map(self._key, rows))
        if self._definition.writers:
            self._require_distinct(rows, keys)
        taken = set()
        for row, key in zip(rows, keys, strict=True):
            waiting = self._lines.get(key)
            while waiting and not row.line:
                if (line := waiting.popleft()).span not in taken:
                    taken.add(line.span)
                    row.line = line
