"""Lets expressions read records, and notes each value that they read."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

from validator.calc.evaluate import evaluate
from validator.calc.exact import CalcError
from validator.calc.figure import BINARY_UNITS
from validator.calc.quantity import Quantity
from validator.calc.rounding import read_field
from validator.calc.units import DATA, Unit, find_unit
from validator.calc.values import Absent, Scope, Value
from validator.items import Item, Record, strings
from validator.kb import neighbours
from validator.kb.snapshot import Snapshot
from validator.model import FieldPath, Place, did_you_mean, format_field, quote
from validator.presets import functions  # noqa: F401 - importing it completes the expression language
from validator.refs.names import ID
from validator.syntax.document import value_at
from validator.text.markdown import without_code


class Unresolved(CalcError):
    """An input is at fault, and another finding says so."""


class Reads:
    """What one evaluation has read, and how it reaches other records and named claims."""

    def __init__(
        self,
        kb: Snapshot | None = None,
        named: "Callable[[Record, str, Reads], Value | None] | None" = None,
    ) -> None:
        self.kb = kb
        self.named = named
        self.load = kb.record if kb else None
        self.is_incomplete = False  # a record that it asked for could not be found or read
        self.only_text: FieldPath | None = None  # narrows `texts()` to one field
        self.sees_change = False  # `before` is the record as it was
        self.has_own_units = False  # it takes the units that a record gives its own fields
        self.reading = 0  # which other readings of figures it takes
        self.flags = 0  # which it has met
        self.inputs: dict[Place, tuple[str, Quantity]] = {}  # with a claim's name, if it is one

    def is_read_as(self, flag: int) -> bool:
        self.flags |= flag
        return bool(self.reading & flag)

    def record(self, reference: str) -> "RecordScope":
        if self.kb is None:
            raise CalcError(f"there is no knowledge base in which to look up {quote(reference)}")
        resolution = self.kb.resolve_anywhere(reference)
        if resolution.kind != ID:
            self.is_incomplete = True
            near = [record.id for record in resolution.records] or self.kb.names.suggestions(
                reference, self.kb.names.all_types
            )
            raise Unresolved(
                f"{quote(reference)} is not a record's id"
                + (f"; did you mean {quote(near[0])}?" if near else "")
            )
        if not (found := self.scopes(resolution.records[:1])):
            raise Unresolved(f"{resolution.records[0].path} cannot be read")
        return found[0]

    def scopes(self, records: Sequence[Item]) -> "list[RecordScope]":
        self.is_incomplete |= not all(item.readable for item in records)
        return [RecordScope(self.load(item), self) for item in records if item.readable and self.load]

    def described(self) -> tuple[tuple[Place, str], ...]:
        return tuple(
            (
                place,
                f"{name or format_field(place.at or ())} = {quantity.format(digits=12 if quantity.unit else 6)}",
            )
            for place, (name, quantity) in list(self.inputs.items())[:20]
        )


class _MissingField(Absent):
    """Looks for a likely typo only when the message is needed."""

    def __init__(self, scope: "RecordScope", name: str) -> None:
        self._scope = scope
        self._name = name

    def explain(self) -> str:
        key, fields = self._scope.own.key, self._scope.fields
        if self._name in fields:
            return f"{quote(self._name)} is null in {key}"
        hint = did_you_mean(self._name, fields)
        return f"{key} has no field {quote(self._name)}" + (f"; {hint}" if hint else "")


class _Mistyped(Absent):
    """The record's own schema finding says so, and its readers are unchecked."""

    def explain(self) -> str:
        raise Unresolved(self.reason)


class RecordScope(Scope):
    """A record, or a mapping inside it. In a row, `record` names the whole record."""

    def __init__(
        self,
        record: Record,
        reads: Reads,
        at: FieldPath = (),
        fields: dict[str, Any] | None = None,
        prefix: str = "",
        root: "RecordScope | None" = None,
    ) -> None:
        self.own = record
        self.reads = reads
        self.at = at
        self.fields = record.value if fields is None else fields
        self._prefix = prefix
        self._root = root  # None for the record itself, to avoid a reference cycle
        self._rows: dict[str, Value] = {}

    def record(self, reference: str) -> Scope:
        return self.reads.record(reference)

    def field(self, name: str) -> Value:
        raw = self.fields.get(name)
        if raw is None:
            raw = self.own.type.defaults.get(self._prefix + name)
            if raw is None:
                return self._other_name(name)
        kind = type(raw)
        if kind is bool or (kind is str and not self.reads.named):
            text: Value = raw
            return text
        if kind is list and raw and type(raw[0]) is dict:
            # Checks over rows ask for the same list again and again.
            if name not in self._rows:
                self._rows[name] = self._wrap(raw, (*self.at, name), self._prefix + name)
            return self._rows[name]
        return self._wrap(raw, (*self.at, name), self._prefix + name)

    def earlier(self) -> "RecordScope | None":
        if not (record := self.reads.kb and self.reads.kb.before(self.own)):
            return None
        root, fields = RecordScope(record, self.reads), record.value
        with suppress(LookupError, TypeError):
            if isinstance(fields := value_at(record.value, self.at), dict):
                return (
                    RecordScope(record, self.reads, self.at, fields, self._prefix, root) if self.at else root
                )
        return RecordScope(record, self.reads, self.at, {}, self._prefix, root)

    def content(self) -> object:
        return self.fields

    def is_read_as(self, flag: int) -> bool:
        return self.reads.is_read_as(flag)

    def unit_of(self, field: str) -> Unit | None:
        kind = self.own.type
        if self.reads.has_own_units and field in kind.own_units:
            with suppress(CalcError):
                symbol = evaluate(kind.own_units[field], RecordScope(self.own, Reads()))
                if unit := find_unit(symbol) if isinstance(symbol, str) else None:
                    return unit
        return find_unit(kind.units.get(field, ""))

    def look_up(self, function: str, arguments: list[Value]) -> Value:
        reads, kb = self.reads, self.reads.kb
        if function == "texts":
            return [
                without_code(text) for at, text in strings(self.own.value) if reads.only_text in (None, at)
            ]
        if kb is None:
            raise CalcError(f"{function}() needs the whole knowledge base")
        item = kb.by_address[self.own.address]
        if function == "referrers":
            return reads.scopes(
                [other for other in kb.shared(neighbours.referrers).get(item.address, ()) if other.type]
            )
        if function == "named":
            found = (
                neighbours.named(kb, str(arguments[0]), str(arguments[1]))
                if isinstance(arguments[0], str)
                else None
            )
            return (
                reads.scopes([found])[0]
                if found and found.readable
                else Absent(f"no one {arguments[1]} record has that name")
            )
        return reads.scopes(
            (neighbours.referents if function == "referents" else neighbours.mentioned)(kb, item)
        )

    def _other_name(self, name: str) -> Value:
        if name == "record" and name not in self.fields:
            return self._root or self
        if name == "before" and name not in self.fields and self.reads.sees_change:
            return (self._root or self).earlier() or Absent("the record is new, or there is no base")
        value = self.reads.named(self.own, name, self.reads) if self.reads.named and not self.at else None
        return _MissingField(self, name) if value is None else value

    def _wrap(self, raw: Any, at: FieldPath, field: str) -> Value:
        if isinstance(raw, dict):
            return RecordScope(self.own, self.reads, at, raw, field + ".", self._root or self)
        if isinstance(raw, list):
            return [self._wrap(item, (*at, index), field) for index, item in enumerate(raw)]
        if raw is None:
            return Absent(f"{quote(format_field(at))} is null in {self.own.key}")
        if isinstance(raw, str) and self.reads.named and field in self.own.type.units:
            return _Mistyped(f"{quote(format_field(at))} of {self.own.key} is text, not a number")
        if isinstance(raw, bool | str):
            return raw
        if not isinstance(raw, int | float | Decimal):
            return str(raw)
        written = read_field(raw if isinstance(raw, int | Decimal) else Decimal(str(raw)))
        quantity = Quantity.of(written.value, unit := self.unit_of(field), written.operand_margin)
        self.reads.inputs[Place(self.own.address, at)] = ("", quantity)
        if unit and unit.dimension == DATA and unit.binary != unit.scale and self.is_read_as(BINARY_UNITS):
            return quantity.scaled(unit.binary / unit.scale)
        return quantity


class CommandScope(Scope):
    """For an expression that belongs to no record."""

    def __init__(self, reads: Reads) -> None:
        self._reads = reads

    def field(self, name: str) -> Value:
        return Absent(f"{quote(name)} is not a field here; write [[id]].{name}")

    def record(self, reference: str) -> Scope:
        return self._reads.record(reference)
