"""What an expression can evaluate to, and where it finds names."""

from collections.abc import Container
from typing import Any

from validator.calc.exact import CalcError, MissingInput
from validator.calc.quantity import Quantity
from validator.model import quote


class WrongKind(CalcError):
    """A value is of another kind than the expression needs, such as text for a number."""

    def __init__(self, message: str, value: object) -> None:
        super().__init__(message)
        self.value = value


class Scope:
    """Something with named fields: a record, or one of its rows. This one has none."""

    # Its names that keep their meaning inside a selection, where any other is a field of the selected row.
    lasting_names: Container[str] = ()

    def field(self, name: str) -> "Value":
        """Returns the field's value, or `Absent` if it is null or missing."""
        return Absent(f"{quote(name)} is not a known field")

    def field_names(self) -> list[str]:
        """Returns the names of its fields."""
        return []

    def record(self, reference: str) -> "Scope":
        """Returns the record that `[[reference]]` means."""
        raise CalcError(f"there is no knowledge base in which to look up {quote(reference)}")

    def earlier(self) -> "Scope | None":
        """Returns the same record or row as it was at the base, if it was there."""
        return None

    def content(self) -> object:
        """Returns what makes two records or rows the same."""
        return self

    def reading_of(self, flags: int) -> int:
        """Returns those of a figure's other readings that are taken here, such as 1,024 for `K`."""
        return 0

    def look_up(self, function: str, arguments: list["Value"]) -> "Value":
        """Calls one of the functions that need a record, such as `referrers`."""
        raise CalcError(f"{function}() needs a record")

    def search(self, function: str, arguments: list["Value"]) -> "Value":
        """Calls one of the functions that need the knowledge base, but no record of their own."""
        raise CalcError(f"{function}() needs a knowledge base")

    def address(self) -> str | None:
        """Returns the address of the record that this is, or None if it is no whole record."""
        return None

    def record_id(self) -> str:
        """Returns the id of the record that this is."""
        raise CalcError("a row or a group has no text; name one of its fields")


class Absent:
    """A null or missing field. It is false in a condition and an error in arithmetic."""

    def __init__(self, reason: str) -> None:
        self.reason = reason

    def __bool__(self) -> bool:
        return False

    def explain(self) -> str:
        """Says why there is no value."""
        return self.reason


Value = Quantity | str | bool | Absent | Scope | list[Any]


def as_list(value: Value) -> list[Value]:
    """Returns a list as it is, nothing for a missing value, and any other value as a list of one."""
    if isinstance(value, list):
        return value
    return [] if isinstance(value, Absent) else [value]


def as_quantity(value: Value) -> Quantity:
    """Returns the one number that a value holds. Raises `CalcError` if it holds none, or several."""
    if isinstance(value, Quantity):
        return value
    if isinstance(value, Absent):
        raise MissingInput(value.explain())
    if isinstance(value, list):
        if len(value) == 1:
            return as_quantity(value[0])
        if not value:
            raise MissingInput("no row matches")
        raise CalcError(f"{len(value)} values match where one is needed; narrow them, or use max() or min()")
    if isinstance(value, Scope):
        raise CalcError("a record or a row is not a number; name one of its fields")
    shown = quote(str(value).lower()) if isinstance(value, bool) else f"the text {quote(value)}"
    raise WrongKind(f"{shown} is not a number", value)


def as_quantities(value: Value) -> list[Quantity]:
    """Returns one number, or each of several alternatives."""
    if isinstance(value, list) and value:
        return [as_quantity(item) for item in value]
    return [as_quantity(value)]
