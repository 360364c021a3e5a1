"""A column of figures, as intervals of floats that a search can run over quickly."""

import math
from collections.abc import Mapping
from functools import cached_property

from validator.calc.arithmetic import value_of
from validator.calc.figure import Figure
from validator.calc.quantity import Quantity
from validator.calc.tree import Expression
from validator.calc.units import PERCENT
from validator.claims.compare import allowed
from validator.claims.tables.grid import Grid

Interval = tuple[float, float]


def interval(quantity: Quantity) -> Interval:
    """Returns the ends of a quantity as floats."""
    try:
        return float(quantity.low), float(quantity.high)
    except OverflowError:
        return math.inf, math.inf


def as_input(figure: Figure) -> Quantity:
    """Returns a cell as an operand. A whole measurement such as `7 MB` may be rounded. A count is exact."""
    return figure.as_operand(is_measured=bool(figure.unit or figure.is_factor or figure.suffix > 1))


class Column:
    """`terms` are what a formula reads in each row: its figures, or else one fixed term."""

    def __init__(
        self, name: str, figures: Mapping[int, Figure], position: int = -1, *, is_exact: bool = False
    ) -> None:
        self.name, self.figures, self.position = name, figures, position
        self.is_fixed = False
        self.terms: Mapping[int, Expression] = figures
        self.inputs = {
            row: interval(Quantity(figure.value) if is_exact else as_input(figure))
            for row, figure in figures.items()
        }
        some = next(iter(figures.values()))
        self.kind, self.unit = some.kind, some.unit
        self.scale = float(some.unit.scale) if some.unit else 1.0
        self.varies = len({figure.value for figure in figures.values()}) > 1

    @cached_property
    def results(self) -> dict[int, Interval]:
        """All that each cell may be a rounding of, by row."""
        return {row: interval(allowed(figure)) for row, figure in self.figures.items()}

    def fixed(self, name: str, term: Expression) -> "Column":
        """Returns one of its cells, or their sum, as the same term in every row."""
        twin, value = Column.__new__(Column), interval(value_of(term, is_measured=True))
        twin.__dict__.update(
            self.__dict__, name=name, varies=False, is_fixed=True, terms=dict.fromkeys(self.figures, term)
        )
        twin.inputs = dict.fromkeys(self.figures, value)
        return twin


def column_at(grid: Grid, position: int) -> Column | None:
    """Returns a column, if it holds figures of one kind. Total rows are left out."""
    rows = (row for row in range(len(grid.rows)) if row not in grid.total_rows)
    figures = {row: figure for row in rows if (figure := grid.figure(row, position))}
    kinds = {(figure.kind, figure.unit is PERCENT, figure.is_factor) for figure in figures.values()}
    return (
        Column(grid.header[position].text, figures, position)
        if len(figures) > 1 and len(kinds) == 1
        else None
    )


def columns_of(grid: Grid) -> list[Column]:
    """Returns the columns that hold figures of one kind."""
    return [column for position in range(grid.width) if (column := column_at(grid, position))]
