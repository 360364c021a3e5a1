"""Answers a query: the rows of a view that stands in no file."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from typing import Any, NamedTuple

from validator.calc import tree
from validator.calc.exact import CalcError
from validator.calc.quantity import Quantity, Stored
from validator.calc.rows import Group, Joined, number_text
from validator.calc.values import Absent, Scope, Value
from validator.claims.tables.comments import CELL
from validator.claims.views.definition import Definition
from validator.claims.views.rows import RowEvaluation, Rows
from validator.items import UP_TO_TIES
from validator.model import KbcheckError, quote
from validator.syntax.layout import as_json
from validator.text.statements import LEFT_SIDE
from validator.workspace.loading import QUOTE_RULES, load_whole
from validator.workspace.opening import Root, opened
from validator.workspace.store import RunSettings

_DIGITS = 12


class Answer(NamedTuple):
    """The rows of a query, with a value under each of the `names`. `unread` has a note for each record left out."""

    names: list[str]
    rows: list[list[Value]]
    notices: list[str]
    unread: list[str]

    def as_objects(self) -> list[dict[str, Any]]:
        """Returns the rows as plain data."""
        return [dict(zip(self.names, map(as_data, row), strict=True)) for row in self.rows]


def _number(number: Quantity) -> int | float | str:
    """A number that was computed has no unit of its own, so it is given with one."""
    if isinstance(number, Stored):
        return float(number.number) if isinstance(number.number, Decimal) else number.number
    if number.dimension or abs(number.value) > 10**300:
        return number.format(digits=_DIGITS)
    return int(number.value) if number.value.denominator == 1 else float(number.value)


def as_data(value: Value, *, with_units: bool = False) -> Any:
    """Returns a value as JSON holds it: a record is its id, and what is missing is None. `with_units` makes numbers text."""
    if isinstance(value, list):
        return [as_data(each, with_units=with_units) for each in value]
    if isinstance(value, Quantity):
        return number_text(value) if with_units else _number(value)
    if isinstance(value, Group):
        return as_data(value.key, with_units=with_units)
    if isinstance(value, Scope):
        return value.record_id() if value.address() else json.loads(as_json(value.content()))
    if isinstance(value, Joined):
        return value.with_ids
    return None if isinstance(value, Absent) else value


@contextmanager
def _blaming(argument: str) -> Iterator[None]:
    try:
        yield
    except CalcError as error:
        raise KbcheckError(
            f"in {quote(argument)}: {error.message}" if argument else error.message, error.help
        ) from None


def _is_of_groups(expression: tree.Expression) -> bool:
    if isinstance(expression, tree.Call) and expression.function == "sort":
        return _is_of_groups(expression.arguments[0])
    if isinstance(expression, tree.Select):
        return _is_of_groups(expression.rows)
    return isinstance(expression, tree.Call) and expression.function == "group"


def _add_columns(definition: Definition, shown: Sequence[str]) -> None:
    sides = [LEFT_SIDE.match(text) for text in shown]
    names = [
        (side["name"] or side["header"]) if side else text for side, text in zip(sides, shown, strict=True)
    ]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise KbcheckError(
            f"{quote(twice)} is shown twice", "give one of them a name, as in `--show other=…`"
        )
    definition.headers = names
    for column, (side, text) in enumerate(zip(sides, shown, strict=True)):
        with _blaming(text):
            source = text[side.end() :] if side else text
            if side and side["name"]:
                definition.set_value(side["name"], source, text)
                source = side["name"]
            definition.set_value(f"{CELL}{column}", source, text)


def _definition(rows: str, show: Sequence[str], order: Sequence[str], limit: int | None) -> Definition:
    if limit is not None and limit < 0:
        raise KbcheckError("the limit cannot be negative")
    definition = Definition([], limit=limit)
    with _blaming(rows):
        definition.set_rows(rows, rows)
    assert definition.rows
    usual = ["key", "count = len(members)"] if _is_of_groups(definition.rows.expression) else ["record"]
    _add_columns(definition, [text.strip() for text in show] or usual)
    for text in order:
        with _blaming(text):
            definition.set_order(text, text)
    return definition


def run_query(
    root: Root, rows: str, show: Sequence[str], order: Sequence[str], limit: int | None, settings: RunSettings
) -> Answer:
    """Returns the rows that an expression gives. Raises `KbcheckError` for a query that cannot be worked out."""
    definition = _definition(rows, show, order, limit)
    with opened(root) as (workspace, _), _blaming(""):
        loaded = load_whole(workspace, QUOTE_RULES, settings, ahead=UP_TO_TIES)
        found = Rows(loaded.kb, definition, RowEvaluation(loaded.kb, leaves_out=True))
        chosen = found.arranged(found.chosen())
        values = [[row.cell(column).value for column in definition.computed] for row in chosen]
        answer = Answer(definition.headers, values, list(workspace.notices), loaded.unread_notices)
        answer.as_objects()  # a value that cannot be shown is an error of the query
        return answer
