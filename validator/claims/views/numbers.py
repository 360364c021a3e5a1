"""Sets the numbers of one column against their values, and writes them as the column does."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import NamedTuple

from validator.calc.dimensions import without_counts
from validator.calc.exact import CalcError, Fraction
from validator.calc.figure import Figure
from validator.calc.quantity import Quantity, Stored, with_unit
from validator.calc.rounding import read_number
from validator.calc.units import CURRENCY_SIGNS, Unit, base_unit, readable_unit
from validator.claims.compare import OtherKind, compare, in_kind
from validator.claims.respell import DIGITS
from validator.claims.tables.cells import implied_unit
from validator.claims.views.reading import CellReader
from validator.kb.scopes import Inputs
from validator.model import HOLDS, Span, quote
from validator.text.figures import figures_in
from validator.text.headers import header_unit

_CURRENCY = re.compile(rf"(?:[A-Z]{{0,2}}[{CURRENCY_SIGNS}]|[A-Z]{{3}}) ?\Z")
_LEAST_DIGITS, _MOST_FIRST_DECIMALS = 3, 4
_NO_FIGURE = Figure(read_number("0"), (0, 0))


class Number(NamedTuple):
    """A cell's value, with the numbers that it was worked out from."""

    value: Quantity
    inputs: Sequence[Inputs]


class _Form(NamedTuple):
    """What stands before and after a cell's digits."""

    before: str
    after: str


def _decimal(number: Fraction) -> Decimal:
    with localcontext(prec=60):
        return Decimal(number.numerator) / number.denominator


def _rounded(number: Fraction, places: int) -> Decimal:
    """A number is never rounded to zero."""
    exact = _decimal(number)
    with localcontext(prec=2000):
        rounded = exact.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)
        return rounded if rounded or not exact else _rounded(number, max(-exact.adjusted(), places + 1))


def _stored_digits(value: Quantity, number: Fraction) -> Decimal | None:
    """Returns the digits of a field, if the column's unit at most moves their point."""
    if not isinstance(value, Stored):
        return None
    stored = Decimal(value.number)
    moved = stored.scaleb(_decimal(number).adjusted() - stored.adjusted()) if stored else stored
    if Fraction(moved) != number:
        return None
    return moved.normalize() if moved != stored and isinstance(value.number, int) else moved


def _places_needed(number: Fraction) -> int:
    exact = _decimal(number).normalize()
    return max(
        min(-int(exact.as_tuple().exponent), _LEAST_DIGITS - 1 - exact.adjusted(), _MOST_FIRST_DECIMALS), 0
    )


class NumberColumn:
    """The numbers of one computed column. Its methods raise `CalcError` if its unit is of another kind than they are."""

    def __init__(
        self, reader: CellReader, header: str, cells: Iterable[Span], numbers: Sequence[Number]
    ) -> None:
        self._reader, self._header_unit = reader, header_unit(header)
        self._figures = {cell: figure for cell in cells if (figure := self._figure(cell))}
        figures = list(self._figures.values())
        digits = [found for each in figures if (found := DIGITS.fullmatch(reader.source, *each.digits))]
        self._separator = next((found[2] for found in digits if found[2]), "")
        self._scales = {figure.unit.scale for figure in figures if figure.unit}
        forms = Counter(map(self._form_of, figures))
        if forms:
            self._form = max(forms, key=forms.__getitem__)
            self._model = next(figure for figure in figures if self._form_of(figure) == self._form)
            self._places = max((len(found[3] or "") for found in digits), default=0)
        else:
            self._form, self._model = self._first_form(numbers[0])
            self._places = max(_places_needed(self.digits_for(each, self._model)) for each in numbers)

    def _figure(self, cell: Span) -> Figure | None:
        figure = self._reader.figure(cell)
        return figure.in_unit(self._header_unit) if figure and not figure.upper else None

    def _form_of(self, figure: Figure) -> _Form:
        prose = self._reader.prose
        currency = _CURRENCY.search(prose, figure.start, figure.digits[0])
        return _Form(
            currency[0] if currency else "", re.sub(r"\s+", " ", prose[figure.digits[1] : figure.end])
        )

    def _first_form(self, number: Number) -> tuple[_Form, Figure]:
        """A column that has no figure yet, and no unit in its header, gives each number its unit."""
        value = number.value
        if self._header_unit or not (value.unit or without_counts(value.dimension)):
            return _Form("", ""), _NO_FIGURE.in_unit(self._header_unit)
        unit = self._own_unit(number) or readable_unit(value.value, value.dimension)
        model = next(figures_in(with_unit("1", unit)), _NO_FIGURE)
        if (model.scale, model.dimension) != (unit.scale, unit.dimension):
            help = f"divide by the unit that is meant, as in `/ (1 {unit.symbol})`, and name it in the header"
            raise CalcError(f"a cell cannot be written in {quote(unit.symbol)}", help=help)
        before, _, after = with_unit("\0", unit).partition("\0")
        return _Form(before, after), model

    @staticmethod
    def _own_unit(number: Number) -> Unit | None:
        if number.value.unit or not number.value.dimension:
            return number.value.unit
        units = (value.unit for inputs in number.inputs for _, value in inputs.values() if value.unit)
        return implied_unit(number.value, set(units))

    def digits_for(self, number: Number, figure: Figure) -> Fraction:
        """Returns the digits that a figure should have. A figure with no unit is in that of the value."""
        value = number.value
        if figure.suffix > 1 and not (figure.unit or value.dimension):
            return value.value / figure.suffix
        if not figure.unit:
            return value.value / (self._own_unit(number) or base_unit(value.dimension)).scale / figure.suffix
        if value.dimension or not figure.dimension:
            return in_kind(value, figure).value / figure.scale
        if len(self._scales) > 1:
            help = "give the field a unit in the configuration, or multiply by one, as in `* 1 GB`"
            raise CalcError("its cells are in several units, but its value has none", help=help)
        return value.value / figure.suffix

    def figure(self, cell: Span | None, number: Number) -> Figure | None:
        """Returns a cell's first figure, unless that is of another kind than the value."""
        figure = self._figures.get(cell) if cell else None
        if figure and figure.unit and number.value.dimension:
            try:
                in_kind(number.value, figure)
            except OtherKind:
                return None
        return figure

    def holds(self, figure: Figure, number: Number) -> bool:
        """Says whether a figure is within half of its last digit."""
        half = figure.written.step / 2
        computed = Quantity(self.digits_for(number, figure) * figure.suffix)
        return compare(computed, figure.quantity(half, half, None)) == HOLDS

    def _spelled(self, number: Number, figure: Figure) -> tuple[str, str]:
        digits = self.digits_for(number, figure)
        shown = _stored_digits(number.value, digits)
        if shown is None:
            shown = _rounded(digits, self._places)
        return "-" if shown < 0 else "", f"{shown.copy_abs():,f}".replace(",", self._separator)

    def text(self, number: Number) -> str:
        """Returns a whole new cell."""
        sign, digits = self._spelled(number, self._model)
        return f"{sign}{self._form.before}{digits}{self._form.after}"

    def edit(self, figure: Figure, number: Number) -> tuple[Span, str]:
        """Returns the edit that corrects a figure. It changes only the digits, and the sign if it must."""
        sign, digits = self._spelled(number, figure)
        if (sign == "-") == (figure.sign == "-"):
            return figure.digits, digits
        return (figure.start, figure.digits[1]), f"{sign}{self._form_of(figure).before}{digits}"
