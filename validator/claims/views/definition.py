"""Reads the statements of a view or a query."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from validator.calc import tree
from validator.calc.evaluate import compiled, sort_key
from validator.calc.exact import CalcError
from validator.calc.parser import parse
from validator.claims.tables.comments import CELL, column_of, with_cell_names
from validator.model import Span, quote
from validator.text.statements import LEFT_SIDE, columns_named
from validator.text.views import View

MAX_STATEMENTS = 100
_FORMS = "write `rows = …`, `[Header] = …`, `name = …`, `order = …`, `limit = …` or `item = …`"
_RESERVED = ("rank", "record", "outer", "true", "false")


class Statement(NamedTuple):
    """One expression of a view, with the text and the span of the statement that it stands in."""

    text: str
    span: Span | None
    expression: tree.Expression
    is_descending: bool = False


class ViewError(CalcError):
    """A view cannot be worked out. `span` is the statement at fault, if one is."""

    def __init__(self, message: str, span: Span | None = None, *, help: str = "") -> None:
        super().__init__(message, help=help)
        self.span = span


@contextmanager
def blaming(span: Span | None) -> Iterator[None]:
    """Makes an error inside the `with` block that of the statement at a span, unless another is blamed already."""
    try:
        yield
    except ViewError:
        raise
    except CalcError as error:
        raise ViewError(error.message, span, help=error.help) from None


@dataclass
class Definition:
    """What a view or a query asks for. With no `rows`, the rows are the writer's.

    `values` has each named value by its name, and each computed column by the name that `[Header]` becomes.
    """

    headers: list[str]
    rows: Statement | None = None
    values: dict[str, Statement] = field(default_factory=dict)
    order: list[Statement] = field(default_factory=list)
    limit: int | None = None

    @property
    def computed(self) -> list[int]:
        """The columns that have a statement."""
        return [column for column in range(len(self.headers)) if f"{CELL}{column}" in self.values]

    @property
    def writers(self) -> list[int]:
        """The columns that the writer fills in."""
        return [column for column in range(len(self.headers)) if f"{CELL}{column}" not in self.values]

    def _column_or_list(self, name: str) -> int | None:
        return column_of(self.headers, name) if columns_named(self.headers, name) else None

    def _parsed(self, source: str) -> tree.Expression:
        source = with_cell_names(source.strip(), self._column_or_list)
        compiled(source)
        return parse(source)

    def set_rows(self, source: str, text: str, span: Span | None = None) -> None:
        """Takes the expression that gives the rows. Raises `CalcError`, as the other methods do."""
        compiled(source := source.strip())
        self.rows = Statement(text, span, parse(source))

    def set_value(self, name: str, source: str, text: str, span: Span | None = None) -> None:
        """Takes the expression of a column or of a name."""
        if name in _RESERVED:
            raise CalcError(f"{quote(name)} has a meaning of its own", help="choose another name")
        self.values[name] = Statement(text, span, self._parsed(source))

    def set_order(self, source: str, text: str, span: Span | None = None) -> None:
        """Takes the keys that the rows are put in order by."""
        call = self._parsed(f"sort(true, {source})")
        if not (isinstance(call, tree.Call) and call.function == "sort"):
            raise CalcError("write `order = a, b descending`")
        self.order += (Statement(text, span, *sort_key(key)) for key in call.arguments[1:])


def _take(definition: Definition, name: str, source: str, text: str, span: Span) -> None:
    if name == "order":
        definition.set_order(source, text, span)
    elif name == "limit":
        if not (source.isascii() and source.isdigit() and len(source) < 10):
            raise CalcError("the limit must be a whole number, as in `limit = 10`")
        definition.limit = int(source)
    elif name != "rows":
        definition.set_value(name, source, text, span)
    elif source != "written":
        definition.set_rows(source, text, span)


def _left_side(view: View, text: str) -> tuple[str, str]:
    """Returns what a statement defines, and the text of its expression."""
    if not (side := LEFT_SIDE.match(text)):
        raise CalcError("this is no statement", help=_FORMS)
    if side["header"] and view.is_list:
        raise CalcError("a view with `item` is a list, and has no columns", help="drop one or the other")
    name = side["name"] or f"{CELL}{column_of(view.headers, side['header'])}"
    return f"{CELL}0" if name == "item" else name, text[side.end() :].strip()


def read_definition(source: str, view: View) -> Definition:
    """Returns what a view's comment asks for. `source` is the text that holds it. Raises `ViewError`."""
    if not view.headers:
        help = "put a table's header right below it, or give it `item = …` to make a list"
        raise ViewError("no table follows this comment", help=help)
    if len(view.statements) > MAX_STATEMENTS:
        raise ViewError(f"it has more than the limit of {MAX_STATEMENTS} statements")
    definition, defined = Definition(view.headers), set()
    for span in view.statements:
        text = source[slice(*span)]
        with blaming(span):
            name, expression = _left_side(view, text)
            if name in defined:
                raise CalcError(f"{quote(text.partition('=')[0].strip())} is given twice", help="drop one")
            defined.add(name)
            _take(definition, name, expression, text, span)
    if not definition.computed and definition.rows:
        raise ViewError("it computes no column", help="add one, such as `[Name] = record`")
    if view.is_list and not definition.rows:
        raise ViewError(
            "a list is all computed, so it has no written rows", help='write `rows = all("TYPE")`'
        )
    return definition
