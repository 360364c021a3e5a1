"""An exact value with a dimension, and the interval that its written digits leave open."""

import math
from decimal import Decimal
from functools import lru_cache
from typing import Self

from validator.calc.dimensions import (
    BANDWIDTH,
    DATA,
    NUMBER,
    Dimension,
    exponents,
    has_unknown_unit,
    without_counts,
    without_tokens,
)
from validator.calc.exact import MAX_BITS, ONE, ZERO, CalcError, Fraction, bounded, format_number
from validator.calc.units import CURRENCY_SIGNS, Unit, describe, readable_unit

_MAX_DIMENSION_POWER = 16
_MAX_BUSES = 64
_FLOAT_ERROR = Fraction(1, 10**14)
_SHORT_DIGITS = 9


class Quantity:
    """A value in base units, with its dimension and the interval from `low` to `high` in which it lies.

    An exact quantity has `low is high`, which keeps its arithmetic short.
    """

    __slots__ = ("dimension", "high", "low", "unit", "value")

    def __init__(
        self,
        value: Fraction,
        dimension: Dimension = NUMBER,
        low: Fraction | None = None,
        high: Fraction | None = None,
        unit: Unit | None = None,
    ) -> None:
        self.value = value
        self.dimension = dimension
        self.low = value if low is None else low
        self.high = value if high is None else high
        self.unit = unit

    @classmethod
    def of(cls, value: int | Fraction, unit: Unit | None = None, margin: Fraction = ZERO) -> Self:
        """Returns the quantity `value ± margin`, where both are in `unit`."""
        number = value * (unit.scale if unit else ONE)
        dimension = unit.dimension if unit else NUMBER
        if not margin:
            return cls(number, dimension, None, None, unit)
        if unit:
            margin *= unit.scale
        return cls(number, dimension, number - margin, number + margin, unit)

    @classmethod
    def of_floats(cls, value: float, low: float, high: float, dimension: Dimension = NUMBER) -> "Quantity":
        """Returns a value that is seldom rational, with its ends widened past a float's error.

        One that is a short decimal but for that error, such as the cube root of 1,000, is taken to be that.
        """
        short = Fraction(Decimal(f"{value:.{_SHORT_DIGITS}g}"))
        middle, least, most = Fraction(value), Fraction(low), Fraction(high)
        if abs(short - middle) <= abs(middle) * _FLOAT_ERROR:
            if low == high:
                return cls(short, dimension)
            middle = short
        return cls(middle, dimension, least - abs(least) * _FLOAT_ERROR, most + abs(most) * _FLOAT_ERROR)

    def __bool__(self) -> bool:
        return bool(self.value)

    def __repr__(self) -> str:
        return f"Quantity({self.format()})"

    def _shared_dimension(self, other: "Quantity", verb: str) -> Dimension:
        if without_counts(self.dimension) != without_counts(other.dimension):
            raise CalcError(f"cannot {verb} {describe(self.dimension)} and {describe(other.dimension)}")
        return self.dimension or other.dimension

    def __add__(self, other: "Quantity") -> "Quantity":
        dimension = self._shared_dimension(other, "add")
        value = bounded(self.value + other.value)
        if self.low is self.high and other.low is other.high:
            return Quantity(value, dimension)
        return Quantity(value, dimension, bounded(self.low + other.low), bounded(self.high + other.high))

    def __neg__(self) -> "Quantity":
        return self.scaled(-ONE)

    def __sub__(self, other: "Quantity") -> "Quantity":
        self._shared_dimension(other, "subtract")
        return self + -other

    def __mul__(self, other: "Quantity") -> "Quantity":
        dimension = self.dimension + other.dimension
        if dimension == DATA + BANDWIDTH and (self._is_bus_width() or other._is_bus_width()):
            dimension = BANDWIDTH  # a bus's bits are its pins, each of which moves bits
        elif self.dimension and other.dimension:
            _check_dimension(dimension)
        value = bounded(self.value * other.value)
        if self.low is self.high and other.low is other.high:
            return Quantity(value, dimension, unit=self._wider_bus(other) if dimension == DATA else None)
        if self.low >= ZERO and other.low >= ZERO:
            return Quantity(value, dimension, self.low * other.low, bounded(self.high * other.high))
        corners = [bounded(a * b) for a in (self.low, self.high) for b in (other.low, other.high)]
        return Quantity(value, dimension, min(corners), max(corners))

    def _is_bus_width(self) -> bool:
        return self.dimension == DATA and self.unit is not None and self.unit.scale == 1

    def _wider_bus(self, other: "Quantity") -> Unit | None:
        """Returns the unit that a product keeps if it is a few buses side by side, as in `5 x 1024 bit`."""
        bus, count = (self, other) if self.dimension else (other, self)
        return (
            bus.unit if bus._is_bus_width() and bus.value >= 16 and 1 <= count.value <= _MAX_BUSES else None
        )

    def inverse(self) -> "Quantity":
        """Returns one over this quantity. Raises `CalcError` if its interval holds zero."""
        if self.low <= ZERO <= self.high:
            raise CalcError("division by zero" if not self.value else "division by a value that may be zero")
        if self.low is self.high:
            return Quantity(1 / self.value, -self.dimension)
        return Quantity(1 / self.value, -self.dimension, 1 / self.high, 1 / self.low)

    def __truediv__(self, other: "Quantity") -> "Quantity":
        return self * other.inverse()

    def __pow__(self, other: "Quantity") -> "Quantity":
        if other.dimension:
            raise CalcError("an exponent must be a plain number")
        if other.value.denominator != 1:
            return self._fractional_power(other)
        power = other.value.numerator
        size = max(
            max(abs(n.numerator), n.denominator).bit_length() for n in (self.value, self.low, self.high)
        )
        if (size - 1) * abs(power) > MAX_BITS or abs(power) > MAX_BITS:
            raise CalcError("the result is too large to work out exactly")
        if any(abs(exponent * power) > _MAX_DIMENSION_POWER for exponent in exponents(self.dimension)):
            raise CalcError("the unit is raised to too high a power")
        base = self.inverse() if power < 0 else self
        power = abs(power)
        value, dimension = bounded(base.value**power), base.dimension * power
        if base.low is base.high:
            return Quantity(value, dimension)
        ends = [base.low**power, base.high**power]
        if base.low < 0 < base.high and power:
            ends.append(ZERO)
        return Quantity(value, dimension, min(ends), max(ends))

    def _fractional_power(self, power: "Quantity") -> "Quantity":
        """Returns a root, or another power that is not whole. The unit's own powers must come out whole."""
        dimension = self.dimension * power.value
        if has_unknown_unit(self.dimension) or any(
            (each * power.value).denominator > 1 for each in exponents(self.dimension)
        ):
            raise CalcError(f"{describe(self.dimension)} cannot be raised to a power of {power.format()}")
        _check_dimension(dimension.numerator)
        if self.value < ZERO:
            raise CalcError("a negative number cannot be raised to a power that is not whole")
        try:
            value = math.pow(self.value, power.value)
            corners = [
                math.pow(max(base, ZERO), end)
                for base in (self.low, self.high)
                for end in (power.low, power.high)
            ]
        except (ValueError, OverflowError):
            raise CalcError(f"{self.format()} to the power of {power.format()} has no value") from None
        return Quantity.of_floats(value, min(corners), max(corners), dimension.numerator)

    def scaled(self, factor: int | Fraction, dimension: Dimension | None = None) -> "Quantity":
        """Returns this quantity times an exact factor, with another dimension if one is given."""
        dimension = self.dimension if dimension is None else dimension
        if self.low is self.high:
            return Quantity(self.value * factor, dimension)
        if factor == 1:
            return Quantity(self.value, dimension, self.low, self.high)
        low, high = (self.low, self.high) if factor > 0 else (self.high, self.low)
        return Quantity(self.value * factor, dimension, low * factor, high * factor)

    def spanning(self, low: Fraction, high: Fraction) -> "Quantity":
        """Returns this quantity with its interval widened to take in `low` and `high`."""
        return Quantity(self.value, self.dimension, min(self.low, low), max(self.high, high), self.unit)

    def overlaps(self, other: "Quantity") -> bool:
        """Says whether the two intervals share a value. Dimensions are not compared."""
        return self.low <= other.high and other.low <= self.high

    def is_comparable(self, dimension: Dimension) -> bool:
        """Says whether this quantity has a dimension, leaving tokens aside."""
        return self.dimension == dimension or without_tokens(self.dimension) == without_tokens(dimension)

    def require(self, dimension: Dimension, name: str) -> "Quantity":
        """Returns this quantity if it is comparable to a dimension, or raises a `CalcError` about `name`."""
        if not self.is_comparable(dimension):
            raise CalcError(f"{name} must be {describe(dimension)}, not {describe(self.dimension)}")
        return self

    def format(self, unit: Unit | None = None, digits: int = 4) -> str:
        """Returns the value as text: in `unit`, or else in its own unit, or else in one that reads well."""
        unit = unit or self.unit or readable_unit(self.value, self.dimension)
        return with_unit(format_number(self.value / unit.scale, digits), unit)


class Stored(Quantity):
    """The number in a field, which knows the digits that it is written with."""

    __slots__ = ("number",)
    number: int | Decimal


def with_unit(number: str, unit: Unit | None) -> str:
    """Returns some digits with their unit, where a currency's sign comes first."""
    symbol = unit.symbol if unit else ""
    if symbol.startswith(tuple(CURRENCY_SIGNS)):
        return f"{symbol[0]}{number}{symbol[1:]}"
    return f"{number}{'' if symbol in ('', '%') else ' '}{symbol}"


@lru_cache(maxsize=256)
def _check_dimension(dimension: Dimension) -> None:
    if max(map(abs, exponents(dimension))) > _MAX_DIMENSION_POWER:
        raise CalcError("the unit is raised to too high a power")
