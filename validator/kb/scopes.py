"""Lets expressions read records, and notes each value that they read."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from validator.calc.evaluate import evaluate
from validator.calc.exact import CalcError, MissingInput
from validator.calc.quantity import Quantity, Stored
from validator.calc.readings import factor_of, flags_of
from validator.calc.rounding import read_field
from validator.calc.units import Unit, find_unit
from validator.calc.values import Absent, Scope, Value, as_list
from validator.items import Item, Record, field_values, strings
from validator.kb import neighbours, reads
from validator.kb.snapshot import Snapshot
from validator.model import FieldPath, Place, did_you_mean, format_field, join_words, quote
from validator.presets import functions  # noqa: F401 - importing it completes the expression language
from validator.refs.names import AMBIGUOUS, ID
from validator.refs.uses import OUT_OF_REACH
from validator.syntax.document import value_at
from validator.text.markdown import without_code

if TYPE_CHECKING:
    from validator.calc.figure import Figure

# Each value that was read, by its place; with the name of a claim, or the words for a printed figure.
Inputs = dict[Place, tuple[str, Quantity]]


class Unresolved(CalcError):
    """An input is at fault, and another finding says so."""


class NoSavedText(Unresolved, MissingInput):
    """A source's text is not saved, so what rests on it is unchecked."""


class Printing(NamedTuple):
    """A figure that was read at a `place` in the saved text of the record at the address `source`.

    `where` is the cell's labels, or the line around the figure.
    """

    source: str
    place: Place
    figure: "Figure"
    where: str

    @property
    def note(self) -> str:
        """What is printed and where, in words."""
        return f"prints {self.figure.text} at `{self.where}`"


class FieldRead(NamedTuple):
    """A field that an expression asked for. Its value is None if the record lacks it."""

    record: Record
    at: FieldPath
    value: Any


class Trace(NamedTuple):
    """What an evaluation read, and what it did not find. `orphans` lack both a field and an ancestor."""

    reads: list[FieldRead]
    missing: list[str]
    unreadable: list[Item]
    orphans: list[Item]


class Evaluation:
    """One evaluation of an expression: how it reads records, and which values it has read.

    `named` gives the value of a record's named claim, and `load` stands in for `kb.record`. `before` gives a record
    as it was. If it `has_own_units`, it takes the units that a record gives its own fields.
    """

    def __init__(
        self,
        kb: Snapshot | None = None,
        *,
        named: "Callable[[Record, str, Evaluation], Value | None] | None" = None,
        load: Callable[[Item], Record] | None = None,
        before: Callable[[Record], Record | None] | None = None,
        sees_change: bool = False,
        has_own_units: bool = False,
        reading: int = 0,
    ) -> None:
        self.kb = kb
        self.named = named
        self.load = load or (kb.record if kb else None)
        self.before = before
        self.sees_change = sees_change
        self.has_own_units = has_own_units
        self.reading = reading
        self.is_incomplete = False  # a record that it needed could not be found or read
        self.trace: Trace | None = None
        self.only_text: FieldPath | None = None  # narrows `texts()` to one field
        self.flags = 0  # the other readings that its figures have
        self.inputs: Inputs = {}
        self.printings: dict[Place, Printing] = {}
        self.rests_on_all = False  # it has called `all`, so any new record may change its value
        self._lists: dict[str, list[RecordScope]] = {}

    @property
    def is_only_printed(self) -> bool:
        """Whether it has read printed figures, and no other number."""
        return bool(self.printings) and self.inputs.keys() <= self.printings.keys()

    @contextmanager
    def traced(self) -> Iterator[Trace]:
        """Notes all that is read inside the `with` block. That is slow, so it is kept for explaining a failure."""
        self.trace = Trace([], [], [], [])
        try:
            yield self.trace
        finally:
            self.trace = None

    def note_absence(self, record: Record) -> None:
        """Notes that a record lacks a field, which it might have inherited if one of its ancestors is missing."""
        if self.sees_change and self.kb and (item := self.kb.by_address[record.address]).lacks_ancestor:
            self.is_incomplete = True
            if self.trace:
                self.trace.orphans.append(item)

    def reading_of(self, flags: int) -> int:
        """Notes the other readings that a figure has, and returns those that are taken."""
        self.flags |= flags
        return self.reading & flags

    def field_value(self, place: Place, quantity: Quantity) -> Quantity:
        """Notes that a numeric field is read, and returns its value in this reading."""
        self.inputs[place] = ("", quantity)
        if quantity.unit and (reading := self.reading_of(flags_of(quantity.unit))):
            return quantity.scaled(factor_of(quantity.unit, 1, reading))
        return quantity

    def record(self, reference: str) -> "RecordScope":
        """Returns the scope of the record that `[[reference]]` means. Raises `CalcError` if none can be read."""
        if self.kb is None:
            raise CalcError(f"there is no knowledge base in which to look up {quote(reference)}")
        resolution = self.kb.resolve_anywhere(reference)
        if resolution.kind != ID:
            self.is_incomplete = True
            if self.trace:
                self.trace.missing.append(reference)
                if resolution.kind == OUT_OF_REACH:
                    self.trace.unreadable.extend(self.kb.unparsed)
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

    def search(self, function: str, arguments: list[Value]) -> Value:
        """Calls a function that needs the knowledge base."""
        if self.kb is None:
            raise CalcError(f"{function}() needs a knowledge base")
        if function == "all":
            return self._all(self.kb, arguments)
        from validator.kb.printed import printed

        return printed(self, self.kb, arguments)

    def _all(self, kb: Snapshot, arguments: list[Value]) -> Value:
        type_name = arguments[0] if arguments else ""
        if not isinstance(type_name, str):
            raise CalcError("`all` takes a type's name, in quotes", help='write all("model")')
        if arguments and type_name not in kb.config.types:
            hint = (
                did_you_mean(type_name, kb.config.types)
                or f"the types are {join_words(kb.config.types, limit=20)}"
            )
            raise CalcError(f"there is no type {quote(type_name)}; {hint}")
        self.rests_on_all = True
        if type_name not in self._lists:
            items = kb.remembered(neighbours.in_order_of_id, type_name)
            scopes = self.scopes(items)
            self.require_readable(items)
            self._lists[type_name] = scopes
        return self._lists[type_name]

    def require_readable(self, records: Sequence[Item]) -> None:
        """Raises `Unresolved` if a list that must be whole would lack a record that cannot be read."""
        if unread := next((item for item in records if not item.readable), None):
            raise Unresolved(f"{unread.path} cannot be read")

    def referrers(self, kb: Snapshot, item: Item) -> "list[RecordScope]":
        """Returns the records that point at one."""
        return self.scopes(
            [other for other in kb.shared(neighbours.referrers).get(item.address, ()) if other.type]
        )

    def other_name(self, scope: "RecordScope", name: str) -> Value | None:
        """Returns the value of a name that is no field of a record, or None."""
        return self.named(scope.own, name, self) if self.named else None

    def scopes(self, records: Sequence[Item]) -> "list[RecordScope]":
        """Returns a scope for each of these records that can be read, and notes whether any cannot."""
        self.is_incomplete |= not all(item.readable for item in records)
        if self.trace:
            self.trace.unreadable.extend(item for item in records if not item.readable)
        return [_UnopenedRecord(item, self) for item in records if item.readable]


def described(inputs: Inputs) -> list[tuple[Place, str]]:
    """Returns each value that was read, in words."""
    found = []
    for place, (name, quantity) in inputs.items():
        value = quantity.format(digits=12 if quantity.unit else 6)
        is_printed = place.at is None
        found.append((place, name if is_printed else f"{name or format_field(place.at or ())} = {value}"))
    return found


class EvaluatedScope(Scope):
    """A scope that reaches other records through an evaluation."""

    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation = evaluation

    def record(self, reference: str) -> Scope:
        return self.evaluation.record(reference)

    def reading_of(self, flags: int) -> int:
        return self.evaluation.reading_of(flags)

    def search(self, function: str, arguments: list[Value]) -> Value:
        return self.evaluation.search(function, arguments)


class _MissingField(Absent):
    """A field that is null or missing. It looks for a likely typo only when the message is needed."""

    def __init__(self, scope: "RecordScope", name: str) -> None:
        self._scope = scope
        self._name = name

    def explain(self) -> str:
        key, fields = self._scope.own.key, self._scope.fields
        if self._name in fields:
            return f"{quote(self._name)} is null in {key}"
        hint = did_you_mean(self._name, fields)
        if longer := next(
            (name for name in fields if name.startswith((f"{self._name}-", f"{self._name} "))), ""
        ):
            hint = f'for {quote(longer)}, write record["{longer}"]'
        return f"{key} has no field {quote(self._name)}" + (f"; {hint}" if hint else "")


class _Mistyped(Absent):
    """Text in a field of numbers. The record's own schema finding says so, and what reads it is unchecked."""

    def explain(self) -> str:
        raise Unresolved(self.reason)


class RecordScope(EvaluatedScope):
    """A record, or a mapping inside it. In a row, `record` names the whole record."""

    def __init__(
        self,
        record: Record,
        evaluation: Evaluation,
        at: FieldPath = (),
        fields: dict[str, Any] | None = None,
        prefix: str = "",
        root: "RecordScope | None" = None,
    ) -> None:
        self.own = record
        self.evaluation = evaluation
        self.at = at
        self.fields = record.value if fields is None else fields
        self._prefix = prefix
        self._root = root  # None for the record itself, to avoid a reference cycle
        self._rows: dict[str, Value] = {}
        self._numbers: dict[str, tuple[Place, Quantity]] = {}

    def record(self, reference: str) -> Scope:
        kb = self.evaluation.kb
        if kb and self.evaluation.sees_change and kb.resolve_anywhere(reference).kind == AMBIGUOUS:
            # Where several types have the id, a policy's record says which it means by its reference field.
            referents = neighbours.referents(kb, kb.by_address[self.own.address])
            meant = [item for item in referents if item.id == reference]
            if len(meant) == 1 and (found := self.evaluation.scopes(meant)):
                return found[0]
        return self.evaluation.record(reference)

    def under(self, evaluation: Evaluation) -> "RecordScope":
        """Returns the same record or row, for another evaluation."""
        root = self._root and self._root.under(evaluation)
        return RecordScope(self.own, evaluation, self.at, self.fields, self._prefix, root)

    def field_names(self) -> list[str]:
        return list(self.fields)

    def field(self, name: str) -> Value:
        raw = self.fields.get(name)
        if self.evaluation.trace:
            self.evaluation.trace.reads.append(FieldRead(self.own, (*self.at, name), raw))
        if raw is None:
            if self.evaluation.kb and self._may_inherit(name):
                self.evaluation.note_absence(self.own)
            raw = self.own.type.defaults.get(self._prefix + name)
            if raw is None:
                return self._other_name(name)
        kind = type(raw)
        if kind is bool or (kind is str and not self.evaluation.named):
            text: Value = raw
            return text
        if kind is list and raw and type(raw[0]) is dict:
            # Checks over rows ask for the same list again and again.
            if name not in self._rows:
                self._rows[name] = self._wrap(raw, (*self.at, name), self._prefix + name)
            return self._rows[name]
        if kind is int or kind is Decimal:
            if name not in self._numbers:
                self._numbers[name] = self._number(raw, (*self.at, name), self._prefix + name)
            return self.evaluation.field_value(*self._numbers[name])
        return self._wrap(raw, (*self.at, name), self._prefix + name)

    def rows(self, name: str) -> "list[RecordScope]":
        """Returns the rows of a list, which a dotted path may name, or itself if no list is named."""
        if not name:
            return [self]
        items = as_list(self.field(name))
        rows = [row for row in items if isinstance(row, RecordScope)]
        if rows and len(rows) == len(items):
            return rows
        return [
            RecordScope(
                self.own, self.evaluation, (*self.at, *at), raw, f"{self._prefix}{name}.", self._root or self
            )
            for at, raw in field_values(self.fields, name)
            if type(raw) is dict
        ]

    def _may_inherit(self, name: str) -> bool:
        """Says whether an ancestor could supply a field. Mappings are filled in, but the rows of a list are not."""
        return name not in self.fields and name not in ("record", "before") and int not in map(type, self.at)

    def earlier(self) -> "RecordScope | None":
        if not (record := self.evaluation.before and self.evaluation.before(self.own)):
            return None
        root = RecordScope(record, self.evaluation)
        if not self.at:
            return root
        try:
            found = value_at(record.value, self.at)
        except (LookupError, TypeError):
            found = None
        fields = found if isinstance(found, dict) else {}
        return RecordScope(record, self.evaluation, self.at, fields, self._prefix, root)

    def content(self) -> object:
        return self.fields

    def address(self) -> str | None:
        return None if self.at else self.own.address

    def record_id(self) -> str:
        kb = self.evaluation.kb
        if self.at or kb is None:
            return super().record_id()
        item = kb.by_address[self.address() or ""]
        if not item.id:
            raise CalcError(f"a record of {item.path} has no id to go by; name one of its fields")
        return item.id

    def unit_of(self, field: str) -> Unit | None:
        """Returns a field's unit: the one that the record gives it, if those are taken, or else its type's."""
        kind = self.own.type
        if self.evaluation.has_own_units and field in kind.own_units:
            with suppress(CalcError):
                symbol = evaluate(kind.own_units[field], RecordScope(self.own, Evaluation()))
                if unit := find_unit(symbol) if isinstance(symbol, str) else None:
                    return unit
        return find_unit(kind.units.get(field, ""))

    def look_up(self, function: str, arguments: list[Value]) -> Value:
        evaluation, kb = self.evaluation, self.evaluation.kb
        if function == "texts":
            return [
                without_code(text)
                for at, text in strings(self.own.value)
                if evaluation.only_text in (None, at)
            ]
        if kb is None:
            raise CalcError(f"{function}() needs the whole knowledge base")
        reads.note(*reads.EVERYTHING)  # any record may come to point at this one, or to have a name
        item = kb.by_address[self.address() or self.own.address]
        if function == "referrers":
            return evaluation.referrers(kb, item)
        if function == "named":
            name, type_name = arguments[:2]
            found = neighbours.named(kb, name, str(type_name)) if isinstance(name, str) else None
            if found and found.readable:
                return evaluation.scopes([found])[0]
            return Absent(f"no one {type_name} record has that name")
        if function == "referents":
            return evaluation.scopes(neighbours.referents(kb, item))
        return evaluation.scopes(neighbours.mentioned(kb, item))

    def _other_name(self, name: str) -> Value:
        """Returns the value of a name that no field gives one: `record`, `before`, a named claim, or nothing."""
        if name == "record" and name not in self.fields:
            return self._root or self
        if name == "before" and name not in self.fields and self.evaluation.sees_change:
            return (self._root or self).earlier() or Absent("the record is new, or there is no base")
        value = None if self.at else self.evaluation.other_name(self, name)
        return _MissingField(self, name) if value is None else value

    def _wrap(self, raw: Any, at: FieldPath, field: str) -> Value:
        """Returns a field's raw value as expressions see it."""
        if isinstance(raw, dict):
            return RecordScope(self.own, self.evaluation, at, raw, field + ".", self._root or self)
        if isinstance(raw, list):
            return [self._wrap(item, (*at, index), field) for index, item in enumerate(raw)]
        if raw is None:
            return Absent(f"{quote(format_field(at))} is null in {self.own.key}")
        if isinstance(raw, str) and self.evaluation.named and field in self.own.type.units:
            return _Mistyped(f"{quote(format_field(at))} of {self.own.key} is text, not a number")
        if isinstance(raw, bool | str):
            return raw
        if not isinstance(raw, int | float | Decimal):
            return str(raw)
        number = raw if isinstance(raw, int | Decimal) else Decimal(str(raw))
        return self.evaluation.field_value(*self._number(number, at, field))

    def _number(self, number: int | Decimal, at: FieldPath, field: str) -> tuple[Place, Quantity]:
        written = read_field(number)
        quantity = Stored.of(written.value, self.unit_of(field), written.operand_margin)
        quantity.number = number
        return Place(self.own.address, at), quantity


class _UnopenedRecord(RecordScope):
    """A record that is loaded when a field is first asked for, so that to count records costs little."""

    def __init__(self, item: Item, evaluation: Evaluation) -> None:
        self._item = item
        self.evaluation = evaluation
        self.at, self._prefix, self._root, self._rows, self._numbers = (), "", None, {}, {}

    @cached_property
    def own(self) -> Record:  # type: ignore[override]
        assert self.evaluation.load
        return self.evaluation.load(self._item)

    @cached_property
    def fields(self) -> dict[str, Any]:  # type: ignore[override]
        return self.own.value

    def address(self) -> str:
        return self._item.address


class CommandScope(EvaluatedScope):
    """The scope of an expression that belongs to no record."""

    def field(self, name: str) -> Value:
        return Absent(f"{quote(name)} is not a field here; write [[id]].{name}")
