"""The tables of a saved text, in one shape for every format, and what a place in one gives."""

from typing import NamedTuple

from validator.calc.exact import CalcError
from validator.calc.figure import Figure

MAX_CELLS = 2_000_000


class Cell(NamedTuple):
    """One cell. `start` is its offset in the saved text.

    It is a label by its `text` or by its `other_spelling`. Its figure is read in `body`, which has no footnote marks.
    """

    start: int
    text: str
    body: str
    other_spelling: str = ""


class Table(NamedTuple):
    """Rows of cells, of which the first `header_rows` are the header. A cell that spans is in each place it covers."""

    start: int
    rows: list[list[Cell]]
    header_rows: int


class Heading(NamedTuple):
    """A heading, which is a label of every cell between it and the next."""

    start: int
    text: str


class Found(NamedTuple):
    """The figure at a place. `where` is the cell's own labels, or the line around the figure."""

    figure: Figure
    start: int
    where: str

    def is_same(self, other: "Found") -> bool:
        """Says whether two places print the same figure."""
        own, theirs = (
            [(end.value, end.dimension) for end in each.figure.with_symbol().ends] for each in (self, other)
        )
        return own == theirs


class PlaceError(CalcError):
    """A place gives no one figure. `help` says what to write."""

    def __init__(self, message: str, help: str) -> None:
        super().__init__(message, help=help)


class CellBudget:
    """Counts cells, since a few bytes of HTML can span millions."""

    def __init__(self) -> None:
        self._left = MAX_CELLS

    def spend(self, cells: int) -> None:
        """Counts some cells. Raises `PlaceError` past the limit."""
        self._left -= cells
        if self._left < 0:
            raise PlaceError(
                f"its tables have more than the limit of {MAX_CELLS:,} cells",
                'quote the words around the figure, as in "draws {} under load"',
            )
