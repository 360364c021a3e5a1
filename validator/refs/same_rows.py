"""When two records share all of several `unique` fields. Decimal numbers are the same if one rounds to the other."""

import bisect
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import Any, NamedTuple

from validator.config.definitions import UniqueFields
from validator.items import field_values
from validator.refs.sameness import identity


class Row(NamedTuple):
    """A record's values for some fields: a key for all that must be equal, and the digits of its numbers."""

    key: str
    numbers: list[str]


def _key(value: Any, *, is_exact: bool) -> str:
    if isinstance(value, str):
        return value if is_exact else identity(value)
    return json.dumps(value, sort_keys=True, default=str)


def row_of(record: dict[str, Any], unique: UniqueFields) -> Row | None:
    """Returns a record's row, or None if one of the fields is missing or empty. The order of a list does not count."""
    keys: list[object] = []
    numbers = []
    for field in unique.fields:
        values = [value for _, value in field_values(record, field) if value not in (None, "", {})]
        if not values:
            return None
        if len(values) == 1 and type(values[0]) in (int, Decimal):
            keys.append(None)
            numbers.append(str(values[0]))
        else:
            keys.append(sorted(_key(value, is_exact=unique.is_exact) for value in values))
    return Row(json.dumps(keys), numbers)


def _places(number: Decimal) -> int:
    return -int(number.as_tuple().exponent)


def _is_same(one: Decimal, other: Decimal, *, is_exact: bool) -> bool:
    coarse, fine = sorted((one, other), key=_places)
    if is_exact or _places(coarse) < 1:
        return one == other
    with localcontext(prec=1000):
        return fine.quantize(coarse, ROUND_HALF_UP) == coarse


def _earliest(numbers: dict[int, list[Decimal]], *, is_exact: bool) -> dict[int, int]:
    """Rows are looked for only near each other, in the column whose numbers differ the most."""
    columns = list(zip(*numbers.values(), strict=True))
    column = max(range(len(columns)), key=lambda each: len(set(columns[each])))
    order = sorted(numbers, key=lambda index: numbers[index][column])
    values = [numbers[index][column] for index in order]
    found: dict[int, int] = {}
    for index, value in zip(order, values, strict=True):
        reach = Decimal(5).scaleb(-_places(value) - 1) if _places(value) > 0 else 0
        for other in order[
            bisect.bisect_left(values, value - reach) : bisect.bisect_right(values, value + reach)
        ]:
            first, last = sorted((index, other))
            pairs = zip(numbers[index], numbers[other], strict=True)
            if first < found.get(last, last) and all(_is_same(*pair, is_exact=is_exact) for pair in pairs):
                found[last] = first
    return found


def repeats(rows: Sequence[Row], *, is_exact: bool) -> Iterator[tuple[int, int]]:
    """Yields the index of each row that is the same as an earlier one, with the index of the earliest."""
    firsts: dict[tuple[str, ...], int] = {}
    groups: dict[str, dict[int, list[Decimal]]] = defaultdict(dict)
    for index, row in enumerate(rows):
        if (first := firsts.setdefault((row.key, *row.numbers), index)) != index:
            yield index, first
        elif row.numbers:
            groups[row.key][index] = list(map(Decimal, row.numbers))
    for numbers in groups.values():
        if len(numbers) > 1:
            yield from _earliest(numbers, is_exact=is_exact).items()
