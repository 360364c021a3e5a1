"""The general functions of the expression language, beside the hardware formulas."""

import math
import re
from collections.abc import Callable
from functools import lru_cache, reduce

from validator.calc.exact import CalcError, Fraction, MissingInput
from validator.calc.formulas import extreme, whole
from validator.calc.quantity import Quantity
from validator.calc.units import NUMBER
from validator.calc.values import Absent, Value, as_list, as_quantities, as_quantity

FUNCTIONS: dict[str, Callable[..., Value]] = {}
_FLOAT_ERROR = Fraction(1, 10**14)


def function(implementation: Callable[..., Value]) -> Callable[..., Value]:
    FUNCTIONS[implementation.__name__.rstrip("_")] = implementation
    return implementation


def _numbers(values: tuple[Value, ...]) -> list[Quantity]:
    if not values:
        raise CalcError("at least one value is needed")
    return [number for value in values for number in as_quantities(value)]


@function
def min_(*values: Value) -> Value:
    """The smallest of the values, or of a list."""
    return extreme(min, _numbers(values))


@function
def max_(*values: Value) -> Value:
    """The largest of the values, or of a list."""
    return extreme(max, _numbers(values))


@function
def sum_(*values: Value) -> Value:
    """The sum of the values, or of a list."""
    return reduce(Quantity.__add__, _numbers(values))


@function
def abs_(value: Value) -> Value:
    """The value without its sign."""
    number = as_quantity(value)
    return -number if number.value < 0 else number


@function
def ceil(value: Value) -> Value:
    """A plain number, rounded up."""
    return whole(as_quantity(value), math.ceil)


@function
def floor(value: Value) -> Value:
    """A plain number, rounded down."""
    return whole(as_quantity(value), math.floor)


def _rising(value: Value, curve: Callable[[float], float], name: str) -> Quantity:
    """A rising function whose values are seldom rational, so its ends are widened past a float's error."""
    number = as_quantity(value).require(NUMBER, f"the argument of `{name}`")
    try:
        middle, low, high = (Fraction(curve(float(end))) for end in (number.value, number.low, number.high))
    except (ValueError, OverflowError):
        raise CalcError(f"`{name}` has no value at {number.format()}") from None
    if low == high and (low * 2**20).denominator == 1:
        return Quantity(middle)
    return Quantity(middle, NUMBER, low - abs(low) * _FLOAT_ERROR, high + abs(high) * _FLOAT_ERROR)


@function
def sqrt(value: Value) -> Value:
    """The square root of a plain number."""
    return _rising(value, math.sqrt, "sqrt")


@function
def log2(value: Value) -> Value:
    """The logarithm of a plain number, to base 2."""
    return _rising(value, math.log2, "log2")


@function
def log10(value: Value) -> Value:
    """The logarithm of a plain number, to base 10."""
    return _rising(value, math.log10, "log10")


@function
def ln(value: Value) -> Value:
    """The natural logarithm of a plain number."""
    return _rising(value, math.log, "ln")


@function
def len_(values: Value) -> Value:
    """The number of items in a list, leaving out nulls."""
    if isinstance(values, Absent):
        raise MissingInput(values.explain())
    return Quantity.of(sum(not isinstance(item, Absent) for item in as_list(values)))


@function
def size(values: Value) -> Value:
    """The number of items in a list, nulls included."""
    return Quantity.of(len(as_list(values)))


@function
def has(value: Value) -> Value:
    """Whether a field is there, and is neither null nor empty."""
    return not isinstance(value, Absent) and value != [] and value != ""


@lru_cache(maxsize=256)
def _phrase_pattern(phrases: tuple[str, ...]) -> re.Pattern[str]:
    alternatives = ("[ _-]".join(map(re.escape, re.split("[ _-]", phrase))) for phrase in phrases)
    return re.compile(
        rf"(?<![a-z])(?<!not )(?<!no )(?<!non-)(?<!without )(?:{'|'.join(alternatives)})(?![a-z])",
        re.IGNORECASE,
    )


@function
def mentions(text: Value, *phrases: Value) -> Value:
    """Whether a text, or any text of a list, holds one of the phrases as whole words, and not after `not`."""
    pattern = _phrase_pattern(tuple(map(str, phrases)))
    return any(isinstance(item, str) and pattern.search(item) for item in as_list(text))


@function
def opens_with(text: Value, *phrases: Value) -> Value:
    """Whether one of the phrases is among a text's first few words."""
    return isinstance(text, str) and mentions(text[:40], *phrases)
