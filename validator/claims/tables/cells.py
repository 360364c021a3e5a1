"""A cell that its table works out from others."""

from collections.abc import Mapping
from typing import NamedTuple

from validator.calc.arithmetic import value_of, written_out
from validator.calc.exact import ONE, CalcError, Fraction
from validator.calc.figure import Figure
from validator.calc.quantity import Quantity
from validator.calc.tree import Expression
from validator.calc.units import PLAIN
from validator.calc.verdict import familiar_slip
from validator.model import FAILS, HOLDS, Judgement, Span


class WorkedCell(NamedTuple):
    """`tree` times `factor` gives the figure. `blamed` is the cell at fault, if that is another of its row.

    It `is_fitting` if its formula gives it, and `is_certain` if enough rows fit that and none contradicts it.
    """

    form: str
    figure: Figure
    verdict: str
    tree: Expression | None = None
    reason: str = ""
    factor: Fraction = ONE
    reach: Span | None = None
    blamed: Figure | None = None
    is_fitting: bool = False
    is_certain: bool = False

    def number(self, corrected: Mapping[int, Fraction]) -> Fraction | None:
        """Its digits, once the cells that start at these offsets have these."""
        try:
            value = value_of(self.tree, corrected=corrected).value if self.tree else None
        except CalcError:
            return None
        return None if value is None else value * self.factor / self.figure.scale

    def _describe(self) -> tuple[str, str]:
        if self.tree is None or (number := self.number({})) is None:
            return self.reason, ""
        figure = self.figure
        computed = Quantity(number * figure.scale, figure.dimension)
        working = f"{written_out(self.tree)} is {computed.format(figure.unit or PLAIN, min(max(figure.precision, 4), 12))}"
        if self.verdict == FAILS:
            return f"{working}, not {figure.text}", familiar_slip(computed, figure.as_operand())
        return (
            working if self.verdict == HOLDS else f"{working}, and it says {figure.text}; but {self.reason}",
            "",
        )

    @property
    def judgement(self) -> Judgement:
        span = (self.blamed or self.figure).span
        return Judgement(self.form, span, span, self.verdict, self._describe, self.reach)
