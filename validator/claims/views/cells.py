"""Judges the cells of one computed column, and says how to write those that do not hold."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from validator.calc.exact import CalcError
from validator.calc.figure import Figure
from validator.calc.quantity import Quantity
from validator.calc.rows import as_text, present
from validator.calc.values import Scope, Value
from validator.claims.views.links import LinkWriter, escaped, on_one_line
from validator.claims.views.numbers import Number, NumberColumn
from validator.claims.views.reading import CellReader, is_dash, meaning
from validator.claims.views.rows import Computed
from validator.items import Item
from validator.model import Span
from validator.text.views import TOTAL, Line, View

MISSING = "—"
# Padding, and emphasis around all of a cell.
_WRAPPING = re.compile(r"(\s*+)(\*{1,3}|_{1,3}|)(?=\S)(.*?)(?<=\S)\2\s*+", re.DOTALL)
_OPENS_A_BLOCK = re.compile(r"[-+=#]|[0-9]++(?=[.)](?: |\Z))")


class JudgedCell(NamedTuple):
    """One computed cell. `span` is None if the view lacks it, and `edit` is None if it holds.

    For a cell that is lacking, the edit's text is the whole cell.
    """

    column: int
    span: Span | None
    computed: Computed
    edit: tuple[Span, str] | None
    figure: Figure | None = None


def cell_of(line: Line | None, column: int) -> Span | None:
    """Returns a row's cell, if the row is there and is long enough."""
    return line.cells[column] if line and column < len(line.cells) else None


def single(value: Value) -> Value | None:
    """Returns the one item that a value has, or None if it has none or several."""
    items = present(value)
    return items[0] if len(items) == 1 else None


def parts_of(reader: CellReader, value: Value) -> Iterator[str | Item]:
    """Yields the words and the records of any value. Raises `CalcError` for a group or a row."""
    for part in as_text(value).parts:
        yield on_one_line(part) if isinstance(part, str) else reader.kb.by_address[part.address() or ""]


def _as_number(computed: Computed) -> Number | None:
    value = single(computed.value)
    return Number(value, computed.inputs) if isinstance(value, Quantity) else None


class Column:
    """One computed column, whose rows have these `values`. Its methods raise `CalcError`."""

    def __init__(self, reader: CellReader, view: View, column: int, values: Sequence[Computed]) -> None:
        self._reader, self._view, self._column, self._values = reader, view, column, values
        self._cells = [cell for line in view.rows if (cell := cell_of(line, column))]

    @cached_property
    def _numbers(self) -> NumberColumn:
        numbers = list(filter(None, map(_as_number, self._values)))
        return NumberColumn(self._reader, self._view.headers[self._column], self._cells, numbers)

    @cached_property
    def _links(self) -> LinkWriter:
        return LinkWriter(self._reader, self._cells)

    def _text(self, value: Value) -> str:
        """Returns a value as Markdown. It must not be taken for a total's label, or open a block inside an item."""
        parts: list[str | Item] = []
        for part in parts_of(self._reader, value):
            if isinstance(part, str) and parts and isinstance(parts[-1], str):
                parts[-1] += part
            else:
                parts.append(part)
        text = ""
        for part in parts:
            if isinstance(part, str):
                is_like_a_link = text.endswith("]]") and part.startswith("(")
                text += "\\" + escaped(part) if is_like_a_link else escaped(part)
            else:
                text = (text[:-1] + "\\!" if text.endswith("!") else text) + self._links.link(part)
        text = text.strip()
        if TOTAL.fullmatch(text):
            return f"&#{ord(text[0])};{text[1:]}"
        if self._view.is_list and (found := _OPENS_A_BLOCK.match(text)):
            at = found.end() if text[0].isdigit() else 0
            return f"{text[:at]}\\{text[at:]}"
        return text or MISSING

    def _text_holds(self, cell: Span, value: Value) -> bool:
        reader, only = self._reader, single(value)
        if isinstance(only, Scope):
            linked = reader.linked(cell)
            return linked is not None and linked.address == only.address()
        wanted = meaning(parts_of(reader, value))
        if not wanted:
            return is_dash(reader.words(cell))
        if isinstance(only, bool):
            return reader.words(cell).lower() == wanted
        return wanted in (reader.words(cell), meaning(reader.parts(cell)))

    def _replaced(self, cell: Span, text: str) -> tuple[Span, str]:
        """A cell keeps its padding and its emphasis."""
        if found := _WRAPPING.fullmatch(self._reader.source, *cell):
            is_wrapped = found[2] and found[2][0] not in found[3] and text[0].isalnum() and text[-1].isalnum()
            return found.span(3) if is_wrapped else (found.start(2), found.end(3) + len(found[2])), text
        padded = f" {text} ".ljust(cell[1] - cell[0])
        return cell, f" {text}".removeprefix(
            self._reader.source[cell[0] - 1]
        ) if self._view.is_list else padded

    def judged(self, line: Line | None, computed: Computed) -> JudgedCell:
        """Judges this column's cell in a row. A new row has no `line`."""
        cell = cell_of(line, self._column)
        if any(isinstance(each, Scope) and not each.address() for each in present(computed.value)):
            raise CalcError("a cell cannot show a group or a mapping", help="name one of its fields")
        if number := _as_number(computed):
            if figure := self._numbers.figure(cell, number):
                edit = None if self._numbers.holds(figure, number) else self._numbers.edit(figure, number)
                return JudgedCell(self._column, cell, computed, edit, figure)
            text = self._numbers.text(number)
        elif (cell and self._text_holds(cell, computed.value)) or (
            line and not (cell or present(computed.value))
        ):
            return JudgedCell(self._column, cell, computed, None)
        else:
            text = self._text(computed.value)
        return JudgedCell(
            self._column, cell, computed, self._replaced(cell, text) if cell else ((0, 0), text)
        )
