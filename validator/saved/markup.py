"""Reads HTML as a browser shows it: the text without its tags, the headings, and the tables."""

import bisect
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser

from validator.saved.tables import Cell, CellBudget, Heading, Table
from validator.text.words import word_set

# Any other tag ends a line.
_INLINE = word_set(
    "a abbr b bdi big cite code data del em font i ins kbd mark nobr q s samp small span strike strong sub sup tt u var wbr"
)
_UNSEEN = word_set("script style template")
_HEADINGS = word_set("h1 h2 h3 h4 h5 h6")
# Outside an HTML page, `<` is text unless it opens a whole tag or a comment.
_STRAY = re.compile(r"<(?!/?[A-Za-z][A-Za-z0-9:-]*+(?:\s[^<>]*+|/)?>|!--)")
_STAND_IN = "\ue000"
_IS_A_POWER = re.compile(r"(?<![0-9.,])10\Z").search
_IS_A_LENGTH = re.compile(r"(?<![A-Za-z])(?:[kcmµn]?m|in|ft)\Z").search
_SPAN = re.compile(r"\s*([0-9]{1,6})")


@dataclass
class _OpenCell:
    start: int
    is_header: bool
    columns: int
    rows: int
    text: list[str] = field(default_factory=list)
    body: list[str] = field(default_factory=list)


@dataclass
class _OpenTable:
    start: int
    rows: list[list[_OpenCell]] = field(default_factory=list)
    cell: _OpenCell | None = None
    has_open_row: bool = False
    is_in_head: bool = False


def _span(attributes: list[tuple[str, str | None]], name: str) -> int:
    found = _SPAN.match(dict(attributes).get(name) or "")
    return max(int(found[1]), 1) if found else 1


def _is_a_header_row(row: list[_OpenCell]) -> bool:
    """An empty corner is often a `<td>`."""
    is_each_a_header = all(cell.is_header or not "".join(cell.text).strip() for cell in row)
    return is_each_a_header and any(cell.is_header for cell in row)


def _laid_out(table: _OpenTable, budget: CellBudget) -> Table:
    """Puts each cell in every row and column that it covers."""
    grid: list[dict[int, Cell]] = [{} for _ in table.rows]
    for number, row in enumerate(table.rows):
        column = 0
        for each in row:
            while column in grid[number]:
                column += 1
            cell = Cell(each.start, " ".join("".join(each.text).split()), "".join(each.body))
            for covered in grid[number : number + each.rows]:
                budget.spend(each.columns)
                covered.update(dict.fromkeys(range(column, column + each.columns), cell))
            column += each.columns
    rows = []
    for cells in grid:
        width = max(cells, default=-1) + 1
        budget.spend(width - len(cells))
        rows.append([cells.get(column) or Cell(table.start, "", "") for column in range(width)])
    header_rows = len(list(itertools.takewhile(_is_a_header_row, table.rows)))
    return Table(table.start, rows, header_rows or 1)


class Markup(HTMLParser):
    """A text that may hold HTML. `shown` is what is left without its tags, comments and scripts."""

    def __init__(self, text: str, *, is_page: bool) -> None:
        super().__init__()
        self.headings: list[Heading] = []
        self._line_starts = [0, *(found.end() for found in re.finditer("\n", text))]
        self._pieces: list[str] = []
        self._piece_starts: list[int] = []
        self._tables: list[_OpenTable] = []
        self._open_tables: list[_OpenTable] = []
        self._heading: _OpenCell | None = None
        self._unseen = ""
        self._is_in_footnote = False
        self._recent = ""  # the last few characters that were shown
        if not is_page:
            text = _STRAY.sub(_STAND_IN, text)
        # The parser raises an error at `<![`, and `close` takes quadratic time on a tag that never ends.
        self.feed(text.replace("<![", "<!-") + "<p>")
        self.shown = "".join(self._pieces)
        self._shown_starts = [0, *itertools.accumulate(map(len, self._pieces))]

    def source_offset(self, offset: int) -> int:
        """Returns where a character of `shown` stands in the text. After an entity it may be a little early."""
        piece = bisect.bisect_right(self._shown_starts, offset) - 1
        return self._piece_starts[piece] + offset - self._shown_starts[piece]

    def tables(self, budget: CellBudget) -> Iterator[Table]:
        """Yields the tables. Raises `PlaceError` past the limit of cells."""
        for table in self._tables:
            table.rows = [row for row in table.rows if row]
            yield _laid_out(table, budget)

    def _offset(self) -> int:
        line, column = self.getpos()
        return self._line_starts[line - 1] + column

    def _show(self, text: str) -> None:
        self._pieces.append(text)
        self._piece_starts.append(self._offset())
        self._recent = (self._recent + text[-4:])[-4:]
        if self._heading:
            self._heading.text.append(text)
        if self._open_tables and (cell := self._open_tables[-1].cell):
            cell.text.append(text)
            cell.body.append(" " if self._is_in_footnote else text)

    def handle_data(self, data: str) -> None:
        if self._unseen:
            return
        if data[:1].isdigit() and self._recent[-1:].isdigit():
            self._show(" ")  # a tag never joins two numbers
        self._show(data.replace(_STAND_IN, "<"))

    def _start_superscript(self) -> None:
        """It is a footnote's mark, except in `10<sup>9</sup>` and `mm<sup>2</sup>`."""
        if _IS_A_POWER(self._recent):
            self._show("^")
        elif not _IS_A_LENGTH(self._recent):
            self._show("\n")
            self._is_in_footnote = True

    def _start_in_table(self, table: _OpenTable, tag: str, attributes: list[tuple[str, str | None]]) -> None:
        if tag in ("thead", "tbody", "tfoot", "tr"):
            table.cell, table.has_open_row = None, False
            if tag != "tr":
                table.is_in_head = tag == "thead"
        elif tag in ("td", "th"):
            if not table.has_open_row:
                table.rows.append([])
                table.has_open_row = True
            spans = _span(attributes, "colspan"), _span(attributes, "rowspan")
            table.cell = _OpenCell(self._offset(), tag == "th" or table.is_in_head, *spans)
            table.rows[-1].append(table.cell)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._unseen:
            return
        if tag in _UNSEEN:
            self._unseen = tag
        elif tag == "sup":
            self._start_superscript()
        elif tag not in _INLINE:
            self._is_in_footnote = False
            self._show("\n")
        if tag in _HEADINGS:
            self._heading = _OpenCell(self._offset(), True, 1, 1)
        elif tag == "table":
            self._tables.append(_OpenTable(self._offset()))
            self._open_tables.append(self._tables[-1])
        elif self._open_tables:
            self._start_in_table(self._open_tables[-1], tag, attrs)

    def handle_endtag(self, tag: str) -> None:
        if self._unseen:
            if tag == self._unseen:
                self._unseen = ""
            return
        if tag == "sup" or tag not in _INLINE:
            self._is_in_footnote = False
            self._show(" " if tag == "sup" else "\n")
        if tag in _HEADINGS and self._heading:
            self.headings.append(Heading(self._heading.start, " ".join("".join(self._heading.text).split())))
            self._heading = None
        elif self._open_tables and tag == "table":
            self._open_tables.pop()
        elif self._open_tables and tag in ("td", "th", "tr", "thead"):
            table = self._open_tables[-1]
            table.cell = None
            table.has_open_row &= tag in ("td", "th")
            table.is_in_head &= tag != "thead"


def without_tags(text: str) -> str:
    """Returns a label or a quotation as a browser shows it."""
    return Markup(text, is_page=False).shown if "<" in text or "&" in text else text


def cell_of(start: int, source: str, other_spelling: str) -> Cell:
    """Returns the cell of a Markdown table that has this source."""
    if "<" not in source and "&" not in source:
        return Cell(start, source.strip(), source, other_spelling)
    table = next(Markup(f"<table><td>{source}", is_page=False).tables(CellBudget()))
    return table.rows[0][0]._replace(start=start, other_spelling=other_spelling)
