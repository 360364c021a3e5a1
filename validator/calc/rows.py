"""Sorts and groups rows, and joins values into one text."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple, Self, TypeVar

from validator.calc.dimensions import without_counts
from validator.calc.exact import CalcError
from validator.calc.quantity import Quantity, Stored, with_unit
from validator.calc.units import describe
from validator.calc.values import Absent, Scope, Value, as_list

T = TypeVar("T")


class SortKey(NamedTuple):
    """One thing that rows are put in order by: its value in each row, and its direction."""

    values: Sequence[Value]
    is_descending: bool = False


def present(value: Value) -> list[Value]:
    """Returns the items of a value, at any depth, without those that are missing or empty."""
    if isinstance(value, list):
        return [each for item in value for each in present(item)]
    return [] if isinstance(value, Absent) or value == "" else [value]


def _kind(value: Value) -> str:
    if isinstance(value, Quantity):
        return describe(without_counts(value.dimension))
    if isinstance(value, Scope):
        return "a record"
    return "text" if isinstance(value, str) else "true or false"


def _require_one_kind(values: Iterable[Value]) -> None:
    """Zero goes with any number."""
    samples = {(type(each), getattr(each, "dimension", 0)): each for each in values if not _is_zero(each)}
    kinds = list(dict.fromkeys(map(_kind, samples.values())))
    if len(kinds) > 1:
        raise CalcError(f"cannot put {kinds[0]} and {kinds[1]} in one order")


def _is_zero(value: Value) -> bool:
    return isinstance(value, Quantity) and not value.value


def _rank(value: Value) -> tuple[bool, Any]:
    if isinstance(value, Scope):
        value = value.record_id()
    if isinstance(value, str):
        return True, value.casefold()
    return False, value.value if isinstance(value, Quantity) else value


def _in_order(indices: list[int], key: SortKey) -> list[int]:
    items = list(map(present, key.values))
    _require_one_kind(each for own in items for each in own)
    ranks = [list(map(_rank, own)) for own in items]
    known = sorted(
        (index for index in indices if ranks[index]), key=ranks.__getitem__, reverse=key.is_descending
    )
    return known + [index for index in indices if not ranks[index]]


def ordered(rows: Sequence[T], keys: Sequence[SortKey]) -> list[T]:
    """Returns the rows in order. Texts ignore case, missing values come last, and ties keep their order."""
    indices = list(range(len(rows)))
    for key in reversed(keys):
        indices = _in_order(indices, key)
    return [rows[index] for index in indices]


class Group(Scope):
    """The rows that share a value."""

    def __init__(self, key: Value) -> None:
        self.key = key
        self.members: list[Value] = []

    def field_names(self) -> list[str]:
        """Returns its two fields."""
        return ["key", "members"]

    def field(self, name: str) -> Value:
        """Returns the shared value, or the rows."""
        if name == "key":
            return self.key
        if name == "members":
            return self.members
        raise CalcError("a group has only the fields `key` and `members`", help=f"write `members.{name}`")


def identity(value: Value) -> object:
    """Returns what is the same for two equal texts, numbers or records."""
    if isinstance(value, Scope):
        return Scope, value.address() or id(value)
    return (Quantity, value.value) if isinstance(value, Quantity) else value


def grouped(rows: Sequence[Value], keys: Sequence[Value]) -> list[Value]:
    """Returns a group for each value among the rows' keys, in order. A list puts a row in several."""
    _require_one_kind(present(list(keys)))
    groups: dict[object, Group] = {}
    for row, key in zip(rows, keys, strict=True):
        for same, value in {identity(each): each for each in present(key)}.items():
            if same not in groups:
                groups[same] = Group(value)
            groups[same].members.append(row)
    found = list(groups.values())
    return [*ordered(found, [SortKey([group.key for group in found])])]


def number_text(number: Quantity) -> str:
    """Returns a number with its unit. One from a field keeps its digits."""
    if isinstance(number, Stored):
        return with_unit(f"{Decimal(number.number):f}", number.unit)
    return number.format()


class Joined(str):
    """A text that knows which of its `parts` are records, so that each kind of output can name those in its own way."""

    parts: Sequence[str | Scope]

    @classmethod
    def of(cls, parts: Sequence[str | Scope]) -> Self:
        """Returns the text in which the records are wikilinks."""
        text = cls("".join(part if isinstance(part, str) else f"[[{part.record_id()}]]" for part in parts))
        text.parts = parts
        return text

    @property
    def with_ids(self) -> str:
        """The text in which the records are ids."""
        return "".join(part if isinstance(part, str) else part.record_id() for part in self.parts)


def _parts(value: Value) -> Iterator[str | Scope]:
    if isinstance(value, Joined):
        yield from value.parts
    elif isinstance(value, bool):
        yield "yes" if value else "no"
    elif isinstance(value, Quantity):
        yield number_text(value)
    elif isinstance(value, str | Scope):
        yield value


def joined(separator: str, values: Iterable[Value]) -> Joined:
    """Returns some values as one text, with a separator between them."""
    parts: list[str | Scope] = []
    for value in values:
        if parts:
            parts.append(separator)
        parts += _parts(value)
    return Joined.of(parts)


def as_text(value: Value) -> Joined:
    """Returns any value as a cell shows it: a list is separated by commas, and a missing value is empty."""
    return joined(", ", present(as_list(value)))
