"""The general functions of the expression language, and the tables to which other modules add theirs."""

import datetime
import math
import re
from collections.abc import Callable
from functools import lru_cache, reduce
from typing import Any

from validator.calc.dimensions import NUMBER, without_tokens
from validator.calc.exact import CalcError, Fraction, MissingInput
from validator.calc.quantity import Quantity, Stored
from validator.calc.units import UNITS
from validator.calc.values import Absent, Scope, Value, WrongKind, as_list, as_quantities, as_quantity
from validator.model import quote

FUNCTIONS: dict[str, Callable[..., Value]] = {}
# A formula takes single quantities. Given lists, it is applied to each combination of their items.
Formula = Callable[..., Quantity]
FORMULAS: dict[str, Formula] = {}
_CHARACTER_CLASS = re.compile(r"\\.|\[(?:\\.|[^\]\\])*+\]")
_MAX_BACKTRACKING = 100_000
_HALF = Fraction(1, 2)
_NO_PLACES = Quantity.of(0)
_MOST_PLACES = 30


def function(implementation: Callable[..., Value]) -> Callable[..., Value]:
    """Adds a function to the expression language. Its docstring is its entry in `kbcheck calc --functions`."""
    FUNCTIONS[implementation.__name__.rstrip("_")] = implementation
    return implementation


def formula(implementation: Formula) -> Formula:
    """Adds a formula to the expression language, as `function` does for a function."""
    FORMULAS[implementation.__name__] = implementation
    return implementation


def whole(value: Quantity, rounding: Callable[[Fraction], int]) -> Quantity:
    """Rounds a plain number, and both ends of its interval, to whole numbers."""
    number = value.require(NUMBER, "a value to be rounded")
    result, low, high = (Fraction(rounding(end)) for end in (number.value, number.low, number.high))
    return Quantity(result) if low == high else Quantity(result, NUMBER, low, high)


def extreme(choose: Callable[..., Fraction], values: list[Quantity]) -> Quantity:
    """Returns one of several quantities of one kind, by its rank. `choose` is `min`, `max` or a median."""
    for value in values:
        value.require(values[0].dimension, "each value")
    found = Quantity(
        choose(value.value for value in values),
        values[0].dimension,
        choose(value.low for value in values),
        choose(value.high for value in values),
    )
    # The least of some fields is still a field, which a view or a query shows with its own digits.
    stored = (each for each in values if isinstance(each, Stored) and each.value == found.value)
    return next((each for each in stored if (each.low, each.high) == (found.low, found.high)), found)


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
def mean(*values: Value) -> Value:
    """The arithmetic mean of the values, or of a list."""
    numbers = _numbers(values)
    return reduce(Quantity.__add__, numbers).scaled(Fraction(1, len(numbers)))


@function
def median(*values: Value) -> Value:
    """The middle one of the values, or of a list; or the mean of the middle two."""
    import statistics  # slow to import, and seldom needed

    return extreme(statistics.median, _numbers(values))


@function
def mod(value: Value, divisor: Value) -> Value:
    """What is left of a value once all whole multiples of the divisor are taken away."""
    number = as_quantity(value)
    step = as_quantity(divisor).require(number.dimension, "the divisor")
    return number - step * whole(number / step, math.floor)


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


def _nearest(number: Fraction) -> int:
    size = math.floor(abs(number) + _HALF)
    return -size if number < 0 else size


@function
def round_(value: Value, places: Value = _NO_PLACES) -> Value:
    """A plain number, rounded to so many decimal places. A half is rounded away from zero."""
    count = as_quantity(places).require(NUMBER, "`places`").value
    if count.denominator != 1 or abs(count) > _MOST_PLACES:
        raise CalcError(f"`places` must be a whole number, up to {_MOST_PLACES}")
    scale = Fraction(10) ** count.numerator
    return whole(as_quantity(value).scaled(scale), _nearest).scaled(1 / scale)


def _rising(value: Value, curve: Callable[[float], float], name: str) -> Quantity:
    """Applies a rising function to a plain number, and to both ends of its interval."""
    number = as_quantity(value).require(NUMBER, f"the argument of `{name}`")
    try:
        return Quantity.of_floats(
            curve(float(number.value)), curve(float(number.low)), curve(float(number.high))
        )
    except (ValueError, OverflowError):
        raise CalcError(f"`{name}` has no value at {number.format()}") from None


@function
def sqrt(value: Value) -> Value:
    """The square root of a plain number, or of an area."""
    number = as_quantity(value)
    if without_tokens(number.dimension):
        return number ** Quantity(_HALF)
    return _rising(number, math.sqrt, "sqrt")


@function
def exp(value: Value) -> Value:
    """The number e to the power of a plain number."""
    return _rising(value, math.exp, "exp")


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


def _counted(values: Value) -> list[Value]:
    """Returns the items of a list or the keys of a mapping. Of a text, its letters may be meant, or the one item."""
    if isinstance(values, str):
        raise WrongKind(f"{quote(values)} is text, not a list whose items can be counted", values)
    return [*values.field_names()] if isinstance(values, Scope) else as_list(values)


@function
def len_(values: Value) -> Value:
    """The number of items in a list, leaving out nulls, or of keys in a mapping."""
    if isinstance(values, Absent):
        raise MissingInput(values.explain())
    return Quantity.of(sum(not isinstance(item, Absent) for item in _counted(values)))


@function
def size(values: Value) -> Value:
    """The number of items in a list, nulls included, or of keys in a mapping."""
    return Quantity.of(len(_counted(values)))


def _mappings(value: Value) -> list[Scope]:
    for each in as_list(value):
        if not isinstance(each, Scope | Absent):
            raise WrongKind("only a mapping has keys and values", each)
    return [each for each in as_list(value) if isinstance(each, Scope)]


@function
def keys(mapping: Value) -> Value:
    """The keys of a mapping, as a list. A missing mapping has none."""
    return [name for each in _mappings(mapping) for name in each.field_names()]


@function
def values_(mapping: Value) -> Value:
    """The values of a mapping, as one list, leaving out nulls. A missing mapping has none."""
    return [
        item
        for each in _mappings(mapping)
        for name in each.field_names()
        for item in as_list(each.field(name))
    ]


@function
def has(value: Value) -> Value:
    """Whether a field is there, and is neither null nor empty."""
    if isinstance(value, Scope):
        return value.content() != {}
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


def _strict_class(found: re.Match[str]) -> str:
    """Returns a JavaScript character class as a stricter engine needs it.

    JavaScript also takes `[^]` for any character, `[]` for none, and the dash of `[\\w-.]` for itself.
    """
    dashes = re.sub(
        r"(\\[wdsWDS])-|-(?=\\[wdsWDS])|(\\.)", lambda part: part[2] or (part[1] or "") + r"\-", found[0]
    )
    return {"[^]": r"[\s\S]", "[]": r"[^\s\S]"}.get(found[0], dashes)


@lru_cache(maxsize=256)
def text_pattern(pattern: str) -> Any:
    """Returns a validator that searches texts for a regular expression.

    Raises `CalcError` if it is none. It uses the engine that checks schemas' patterns, since that can be told
    when to give up.
    """
    import jsonschema_rs

    options = jsonschema_rs.FancyRegexOptions(backtrack_limit=_MAX_BACKTRACKING)
    try:
        return jsonschema_rs.validator_for(
            {"pattern": _CHARACTER_CLASS.sub(_strict_class, pattern)}, pattern_options=options
        )
    except ValueError:
        raise CalcError(f"{quote(pattern)} is not a regular expression") from None


@lru_cache(maxsize=256)
def _quick_search(pattern: str) -> Callable[[str], bool] | None:
    """Returns a search that never backtracks, and so cannot fail, if the pattern needs no backtracking."""
    import jsonschema_rs

    schema = {"pattern": _CHARACTER_CLASS.sub(_strict_class, pattern)}
    try:
        return jsonschema_rs.validator_for(schema, pattern_options=jsonschema_rs.RegexOptions()).is_valid
    except ValueError:
        return None


@function
def matches(text: Value, pattern: Value) -> Value:
    """Whether a regular expression is found in a text, or in any text of a list. `(?i)` ignores case."""
    if not isinstance(pattern, str):
        raise CalcError("a pattern must be text, in quotes")
    search = _quick_search(pattern)
    for item in as_list(text):
        if search and type(item) is str:
            if search(item):
                return True
            continue
        if isinstance(item, Quantity) and matches(digits := item.format(digits=12).replace(",", ""), pattern):
            raise CalcError(f"{digits} is a number, and a pattern is matched against text")
        if not isinstance(item, str):
            continue
        if (error := next(text_pattern(pattern).iter_errors(item), None)) is None:
            return True
        if error.kind.name != "pattern" or "Error executing regex" in error.message[:60]:
            raise CalcError(f"the pattern backtracks past the limit of {_MAX_BACKTRACKING:,} steps")
    return False


@function
def date(text: Value) -> Value:
    """The day that YYYY-MM-DD names, or the first of a YYYY-MM or a YYYY. Two days differ by a time."""
    if not isinstance(text, str):
        return text if isinstance(text, Absent) else date(as_quantity(text).format(digits=6).replace(",", ""))
    try:
        day = datetime.date.fromisoformat((text + "-01-01")[:10])
    except ValueError:
        raise WrongKind(f"{quote(text)} is not a number, or a date written YYYY-MM-DD", text) from None
    return Quantity.of(day.toordinal(), UNITS["day"])


@function
def today() -> Value:
    """Today's date. A check that reads it can come to fail with no change to any record."""
    return date(datetime.date.today().isoformat())
