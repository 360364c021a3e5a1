"""The result of a cell that its table works out from others."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from validator.calc.arithmetic import value_of, written_out
from validator.calc.exact import ONE, CalcError, Fraction
from validator.calc.figure import Figure, figures_of
from validator.calc.quantity import Quantity
from validator.calc.tree import Expression
from validator.calc.units import PLAIN, Unit
from validator.claims.claim import TABLE, Carried, Claim, Evidence, Explanation, Input, Result
from validator.claims.slips import familiar_slip
from validator.model import FAILS, HOLDS, Place, Span

_HELP = "correct this cell or another of its row"


def carried_number(carried: Carried, place: Place) -> Fraction | None:
    """Returns the digits that a corrected cell passes on to those that follow from it, or None if it stays.

    A decimal stands for all that rounds to it, so it passes the value itself on. A whole number is exact.
    """
    result = carried.corrected(place)
    if not (result and result.claim.stated and result.numbers):
        return None
    figure, number = result.claim.stated, result.numbers[0]
    if figure.written.is_decimal or number == figure.number:
        return number
    step = figure.written.step / figure.suffix
    rounded: Fraction = (number // step if result.is_cut_off else round(number / step)) * step
    return rounded if rounded != figure.number and abs(rounded - number) * 100 <= abs(number) else number


def implied_unit(value: Quantity, units: Iterable[Unit]) -> Unit | None:
    """Returns the unit of a cell that writes none: that of its value, or the one that its inputs of that kind share."""
    alike = [unit for unit in units if unit.dimension == value.dimension]
    return value.unit or (alike[0] if len({unit.scale for unit in alike}) == 1 else None)


class CellSum(NamedTuple):
    """How a table gives one of its cells: `tree` times `factor` is the `figure`."""

    text: Place
    figure: Figure
    tree: Expression
    factor: Fraction = ONE

    def number(self, corrected: Mapping[int, Fraction]) -> Fraction | None:
        """Returns its digits, once the cells that start at these offsets have these."""
        try:
            return value_of(self.tree, corrected=corrected).value * self.factor / self.figure.scale
        except CalcError:
            return None

    def inputs(self) -> list[Input]:
        """Returns the cells that it reads."""
        return [Input(self.text._replace(span=figure.span)) for figure in figures_of(self.tree)]

    def recompute(self, carried: Carried) -> Sequence[Fraction]:
        """Returns its digits once the corrections are carried into the cells that it reads."""
        corrected = {}
        for figure in figures_of(self.tree):
            if (number := carried_number(carried, self.text._replace(span=figure.span))) is not None:
                corrected[figure.start] = number
        number = self.number(corrected)
        return () if number is None else (number,)

    def explain(self, verdict: str, reason: str) -> Explanation:
        """Puts a verdict into words. The `reason` is why it is unchecked."""
        figure, number = self.figure, self.number({})
        if number is None:
            return Explanation(reason)
        computed = Quantity(number * figure.scale, figure.dimension)
        value = computed.format(figure.unit or PLAIN, min(max(figure.precision, 4), 12))
        calculation = f"{written_out(self.tree)} is {value}"
        if verdict == FAILS:
            return Explanation(
                f"{calculation}, not {figure.text}", familiar_slip(computed, figure.as_operand()), _HELP
            )
        return Explanation(
            calculation if verdict == HOLDS else f"{calculation}, and it says {figure.text}; but {reason}"
        )

    def result(
        self,
        evidence: Evidence,
        verdict: str,
        reason: str = "",
        row: Span | None = None,
        blamed: Figure | None = None,
    ) -> Result:
        """Returns its result. `blamed` is the cell at fault, if that is another of its row."""
        figure = blamed or self.figure
        claim = Claim(TABLE, self.text._replace(span=figure.span), figure, evidence, row=row)
        number = self.number({}) if figure is self.figure else None
        numbers = () if number is None else (number,)
        return Result(
            claim,
            verdict,
            lambda: self.explain(verdict, reason),
            self.inputs,
            numbers,
            recompute=self.recompute,
        )


class FittedCell(NamedTuple):
    """A total, or a cell under a formula that its column fits.

    It `is_fitting` if the formula gives it, and `is_certain` if enough rows fit that and none contradicts it.
    """

    calculation: CellSum
    result: Result
    is_fitting: bool = False
    is_certain: bool = False


def cell_claim(text: Place, figure: Figure, evidence: Evidence) -> Claim:
    """Returns the claim of a cell for which no calculation was found."""
    return Claim(TABLE, text._replace(span=figure.span), figure, evidence)
