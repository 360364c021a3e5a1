"""Works out the rows of a view or a query: which they are, their order, and their values."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from validator.calc import tree
from validator.calc.evaluate import MAX_STEPS_OVER_ALL, Budget, for_many_rows
from validator.calc.exact import CalcError, MissingInput
from validator.calc.quantity import Quantity
from validator.calc.rows import SortKey, ordered
from validator.calc.values import Absent, Scope, Value, as_list
from validator.claims.tables.comments import CELL
from validator.claims.views.definition import Definition, Statement, ViewError, blaming
from validator.claims.views.names import is_same_in_every_row, lasting_names, require_sound_names
from validator.items import Item
from validator.kb.scopes import CommandScope, EvaluatedScope, Evaluation, Inputs, RecordScope
from validator.kb.snapshot import Snapshot
from validator.model import quote
from validator.text.views import Line

_NO_RECORD = Absent("its row names no one record")


class Unreadable(Exception):
    """A record that a view may need cannot be read. That has its own finding, and the view waits for it."""


class TooEarly(ViewError):
    """A statement asks for a row's rank or for a writer's cell, before the rows are in order or told apart."""


class RowEvaluation(Evaluation):
    """How views and queries read records. One that `leaves_out` goes on without the records that cannot be read."""

    def __init__(self, kb: Snapshot, *, leaves_out: bool = False) -> None:
        super().__init__(kb, has_own_units=True)
        self._kb = kb
        self._unreadable = [] if leaves_out else [item for item in kb.records if not item.readable]

    def require_readable(self, records: Sequence[Item]) -> None:
        """Raises `Unreadable` if one of these records is."""
        if self._unreadable and (unread := next((item for item in records if not item.readable), None)):
            raise Unreadable(f"{unread.path} cannot be read")

    def scopes(self, records: Sequence[Item]) -> list[RecordScope]:
        """Returns a scope for each of these records."""
        self.require_readable(records)
        return super().scopes(records)

    def referrers(self, kb: Snapshot, item: Item) -> list[RecordScope]:
        """Returns the records that point at one. Any record that cannot be read might."""
        self.require_readable(self._unreadable)
        return super().referrers(kb, item)

    def other_name(self, scope: RecordScope, name: str) -> Value | None:
        """Gives a record its `id` and its `type`, where those are no fields."""
        if name == "id":
            return self._kb.by_address[scope.own.address].id or None
        return scope.own.type.name if name == "type" else None


class Computed(NamedTuple):
    """A statement's value in one row, with the numbers that it has read."""

    value: Value
    inputs: list[Inputs]


class Row(EvaluatedScope):
    """One row. Its `subject` is a record, a group or a row of a list, and `line` is where the writer has it."""

    def __init__(self, rows: "Rows", subject: Scope | None, line: Line | None = None) -> None:
        super().__init__(rows.evaluation)
        self.subject, self.line = subject, line
        self.rank = 0
        self.lasting_names = rows.lasting_names
        self.known: dict[str, Computed] = {}
        self._rows = rows
        self._underway: set[str] = set()

    def cell(self, column: int) -> Computed:
        """Returns a computed cell. Raises `ViewError`."""
        return self._computed(f"{CELL}{column}")

    def _computed(self, name: str) -> Computed:
        known = self._rows.shared if name in self._rows.same_in_every_row else self.known
        if name not in known:
            self._underway.add(name)
            try:
                known[name] = self._rows.work_out(self._rows.definition.values[name], self)
            finally:
                self._underway.discard(name)
        return known[name]

    def field(self, name: str) -> Value:
        """Returns a named value, a cell, the rank, or else a field of the subject."""
        if name in self._rows.definition.values and name not in self._underway:
            value, inputs = self._computed(name)
            self._rows.inputs += inputs
            return value
        if name.startswith(CELL):
            return self._rows.writers_cell(self, int(name.removeprefix(CELL)))
        if name != "rank":
            return self.subject.field(name) if self.subject else _NO_RECORD
        if not self.rank:
            raise TooEarly(
                "`rank` is known only once the rows are in order", help="write `record.rank` for a field"
            )
        return Quantity.of(self.rank)

    def look_up(self, function: str, arguments: list[Value]) -> Value:
        """Calls a function that needs the row's record."""
        return self.subject.look_up(function, arguments) if self.subject else _NO_RECORD

    def address(self) -> str | None:
        """Returns the address of its subject, if that is a record."""
        return self.subject.address() if self.subject else None

    def record_id(self) -> str:
        """Returns the id of its subject."""
        return (self.subject or Scope()).record_id()


def _no_cell(*_: object) -> Value:
    raise TooEarly("a writer's cell is known only once its row is recognised")


class Rows:
    """The rows of one view or query. Its methods raise `ViewError` and `Unreadable`."""

    def __init__(self, kb: Snapshot, definition: Definition, evaluation: RowEvaluation) -> None:
        self.definition, self.evaluation = definition, evaluation
        self.lasting_names = lasting_names(kb, definition)
        require_sound_names(kb, definition, self.lasting_names)
        self.same_in_every_row = {
            name
            for name, each in definition.values.items()
            if is_same_in_every_row(each.expression, self.lasting_names)
        }
        self.shared: dict[str, Computed] = {}
        self.inputs: list[Inputs] = []  # what the statement that is being worked out has read
        self.writers_cell: Callable[[Row, int], Value] = _no_cell
        self._budget = Budget()
        self._budget.limit = MAX_STEPS_OVER_ALL
        self._compiled: dict[int, Callable[[Scope], Value]] = {}

    def _evaluate(self, statement: Statement, scope: Scope) -> Value:
        if id(statement) not in self._compiled:
            self._compiled[id(statement)] = for_many_rows(statement.expression, self._budget)
        try:
            return self._compiled[id(statement)](scope)
        except RecursionError:
            raise CalcError("its names are nested too deeply") from None

    def work_out(self, statement: Statement, row: Row) -> Computed:
        """Returns a statement's value in a row. What is computed from a missing value is missing."""
        around = self.inputs, self.evaluation.inputs
        self.evaluation.inputs = {}
        self.inputs = inputs = [self.evaluation.inputs]
        try:
            value = self._evaluate(statement, row)
        except MissingInput as error:
            value = Absent(error.message)
        except CalcError as error:
            raise _in_row(error, statement, row) from None
        finally:
            self.inputs, self.evaluation.inputs = around
        return Computed(value, list({id(each): each for each in inputs}.values()))

    def chosen(self, host: Item | None = None) -> list[Row]:
        """Returns the rows that `rows` gives. In a record's own text, a bare name there is a field of that `host`."""
        statement = self.definition.rows
        assert statement
        scope = self.evaluation.scopes([host])[0] if host and host.type else CommandScope(self.evaluation)
        with blaming(statement.span):
            try:
                value = self._evaluate(statement, scope)
            except MissingInput as error:
                help = "choose only the records that have it, as in `[has(x) and x * 2 > 1]`"
                raise CalcError(error.message, help=help) from None
            if (
                isinstance(value, Absent)
                and isinstance(scope, CommandScope)
                and not _reads_records(statement)
            ):
                raise CalcError(value.explain())
            subjects = [each for each in as_list(value) if not isinstance(each, Absent)]
            if not all(isinstance(each, Scope) for each in subjects):
                help = 'write `all("TYPE")`; for the values of a field, `group(all("TYPE"), FIELD)`'
                raise CalcError("the rows must be records, groups or the rows of a list", help=help)
        return [Row(self, each) for each in subjects if isinstance(each, Scope)]

    def arranged(self, rows: list[Row]) -> list[Row]:
        """Returns the rows in order, up to the limit, and gives each its rank."""
        for statement in reversed(self.definition.order):
            key = SortKey([self.work_out(statement, row).value for row in rows], statement.is_descending)
            with blaming(statement.span):
                rows = ordered(rows, [key])
        rows = rows[: self.definition.limit]
        for rank, row in enumerate(rows, 1):
            row.rank = rank
        return rows


def _reads_records(statement: Statement) -> bool:
    """A record may lack the list that the rows are taken from. A bare name in a document is a mistake."""
    return any(isinstance(node, tree.Record | tree.Call) for node in tree.walk(statement.expression))


def _in_row(error: CalcError, statement: Statement, row: Row) -> ViewError:
    """Returns an error with its statement, and with the record that it was met in."""
    if isinstance(error, ViewError):
        error.span = error.span or statement.span
        return error
    where = f"for {quote(row.subject.own.key)}, " if isinstance(row.subject, RecordScope) else ""
    return ViewError(where + error.message, statement.span, help=error.help)
