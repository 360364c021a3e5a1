"""The figures of a record that text may quote: its numeric fields, and those that the configuration computes."""

from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple

from validator.calc.dimensions import DATA, power_of, without_tokens
from validator.calc.evaluate import evaluate
from validator.calc.exact import ONE, CalcError, Fraction
from validator.calc.figure import Figure
from validator.calc.quantity import Quantity
from validator.calc.readings import factor_of, flags_of, readings
from validator.calc.rounding import read_field
from validator.calc.units import PLAIN, Unit, find_unit
from validator.calc.values import as_quantity
from validator.config.definitions import Fact, RecordType
from validator.items import Record
from validator.kb.change import Change
from validator.kb.scopes import Evaluation, RecordScope
from validator.model import FieldPath, format_field, quote

_NO_FACT = Fact()


class Slot(NamedTuple):
    """One figure of a record that text may quote.

    `value` is in base units. `row` holds the words that pick a row out of its list, such as `bf16` and
    `dense`.
    """

    name: str
    row: tuple[str, ...]
    value: Fraction
    unit: Unit
    fields: tuple[FieldPath, ...]
    fact: Fact
    choices: tuple[set[str], ...] = ()  # for each word of `row`, those that the rows of its list have there

    @property
    def other_rows(self) -> set[str]:
        """Returns all the words that pick some row of its list."""
        return set().union(*self.choices)

    @property
    def key(self) -> tuple[str, tuple[str, ...]]:
        """Returns what identifies the slot in each record of a type, and in each version of one."""
        return self.name, self.row

    @property
    def label(self) -> str:
        """Returns its name, for a message."""
        name = self.name
        if not self.fact.value:
            name = quote(name if self.row else format_field(self.fields[0]))
        return f"{name} ({' '.join(self.row)})" if self.row else name

    @property
    def shown(self) -> str:
        """Returns its value and its unit, for a message."""
        return Quantity(self.value, self.unit.dimension).format(self.unit, 4 if self.fact.value else 12)

    def scales(self, figure: Figure) -> list[Fraction]:
        """Returns what one of a figure's digits may be worth, the plainest reading first; or [] if it is of another kind."""
        own, unit = self.unit, figure.unit
        if unit is None:
            base = ONE if own.is_width else Fraction(8) ** power_of(DATA, own.dimension)
            if figure.suffix == 1:
                return list(dict.fromkeys((own.scale, base)))
            return [figure.scale_in(reading) * base for reading in readings(figure.flags)]
        is_same_kind = unit.dimension == own.dimension or (
            unit.dimension == without_tokens(own.dimension) != 0
        )
        if (
            not is_same_kind
            or unit.is_width != own.is_width
            or (unit.in_bits and not own.in_bits)
            or (not unit.dimension and unit is not own)
        ):
            return []
        ways = readings(figure.flags | flags_of(own))
        return list(dict.fromkeys(figure.scale_in(reading) / factor_of(own, 1, reading) for reading in ways))


def _numbers(
    value: Any, at: FieldPath, name: str
) -> Iterator[tuple[FieldPath, str, int | Decimal, dict[str, Any]]]:
    for key, item in value.items():
        if type(item) is int or type(item) is Decimal:
            yield (*at, key), name + key, item, value
        elif type(item) is dict:
            yield from _numbers(item, (*at, key), f"{name}{key}.")
        elif type(item) is list:
            for index, row in enumerate(item):
                if type(row) is dict:
                    yield from _numbers(row, (*at, key, index), f"{name}{key}.")


def _row_words(record: Record, list_name: str, row: dict[str, Any]) -> tuple[str, ...]:
    words = []
    for key, choices in record.type.row_words.get(list_name, {}).items():
        value = row.get(key, record.type.defaults.get(f"{list_name}.{key}"))
        words.append(choices[not value] if len(choices) == 2 else str(value).lower())
    return tuple(words)


def _computed(record: Record, name: str, fact: Fact) -> Iterator[Slot]:
    reads = Evaluation()
    root = RecordScope(record, reads)
    for scope in root.rows(fact.each):
        with suppress(CalcError):
            if isinstance(scope, RecordScope):
                reads.inputs.clear()
                value = as_quantity(evaluate(fact.value, scope)).value
                unit = find_unit(record.type.units.get(name, "")) or PLAIN
                fields = tuple(place.at or () for place in reads.inputs)
                yield Slot(name, _row_words(record, fact.each, scope.fields), value, unit, fields, fact)


def _with_choices(slots: list[Slot], kind: RecordType) -> list[Slot]:
    choices: dict[str, tuple[set[str], ...]] = {}
    for index, slot in enumerate(slots):
        if slot.row:
            keys = kind.row_words[slot.fact.each or slot.name.rpartition(".")[0]]
            known = choices.setdefault(slot.name, tuple(map(set, keys.values())))
            for words, word in zip(known, slot.row, strict=True):
                words.add(word)
            slots[index] = slot._replace(choices=known)
    return slots


def slots_of(record: Record, *, with_computed: bool = True) -> list[Slot]:
    """Returns a record's numeric fields, at any depth, and the figures that the configuration computes from them."""
    kind, found = record.type, []
    for at, name, number, holder in _numbers(record.value, (), ""):
        if at[0] != kind.claims_field:
            unit = find_unit(kind.units.get(name, "")) or PLAIN
            row = _row_words(record, name.rpartition(".")[0], holder)
            found.append(
                Slot(
                    name,
                    row,
                    read_field(number).value * unit.scale,
                    unit,
                    (at,),
                    kind.facts.get(name, _NO_FACT),
                )
            )
    for name, fact in kind.facts.items():
        if with_computed and fact.value:
            found += _computed(record, name, fact)
    return _with_choices(found, kind)


def follow(slot: Slot, record: Record) -> Slot | None:
    """Returns the same slot in another version of its record, whose rows may have moved."""
    same = [other for other in slots_of(record, with_computed=bool(slot.fact.value)) if other.key == slot.key]
    unchanged = [other for other in same if other.value == slot.value]
    in_place = [other for other in same if other.fields == slot.fields]
    return next(iter(unchanged or (same if len(same) == 1 else in_place)), None)


def changed_figures(change: Change) -> dict[str, Record]:
    """Returns the earlier version of each record in which some figure has another value now, by address."""

    def figures(record: Record) -> set[object]:
        return {(slot.key, slot.value) for slot in slots_of(record, with_computed=False)}

    kb = change.after
    return {
        address: old
        for address, old in change.earlier.items()
        if not figures(old) <= figures(kb.record(kb.by_address[address]))
    }
