"""What an equation reads: the figures of its own working, that of other records, and fields."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from validator.calc import tree
from validator.calc.exact import Fraction
from validator.calc.figure import Figure
from validator.calc.judging import flags_of, span_of
from validator.calc.parser import parse
from validator.calc.quantity import Quantity
from validator.calc.values import Absent, Scope, Value
from validator.kb.scopes import Reads, RecordScope, Unresolved
from validator.kb.snapshot import Snapshot
from validator.model import Place, did_you_mean, path_of, quote

MOST_INPUTS = 20
_LEAST_MEASURED = 10


@dataclass
class Operand:
    """`value` takes whether failing figures are recomputed, and a reading among `flags`.

    `inputs` describe the figures and fields that it stands for.
    """

    value: Callable[[bool, int], Value]
    flags: int = 0
    is_mendable: bool = False
    inputs: dict[Place, str] = field(default_factory=dict)


def as_operand(figure: Figure, reading: int, computed: list[Quantity]) -> Value:
    """A range is the list of its ends. A figure that was rounded from what is `computed` may stand for that too."""
    found = []
    for end in figure.ends:
        digits, reading = end.written.value / end.written.step, reading & flags_of(end)
        is_size = (
            digits % 64 == 0
            or digits.numerator & (digits.numerator - 1) == 0
            or (end.unit and end.unit.is_width)
        )
        value = end.as_operand(
            reading, is_measured=not (end.is_bare or is_size) and digits >= _LEAST_MEASURED
        )
        span = span_of(end, reading)
        for each in (each for each in computed if each.overlaps(span)):
            value = value.spanning(max(each.low, span.low), min(each.high, span.high))
        found.append(value)
    return found if figure.upper else found[0]


def exactly(figure: Figure, reading: int, numbers: list[Fraction]) -> Value:
    """The figure with other digits, which are not rounded."""
    values = [figure.ends[0].with_number(number).as_operand(reading & flags_of(figure)) for number in numbers]
    points = [Quantity(value.value, value.dimension, unit=value.unit) for value in values]
    return points if len(points) > 1 else points[0]


class Run(Reads):
    """One evaluation. `operand` looks a name up in the working of a file, or of one record of it."""

    def __init__(
        self,
        kb: Snapshot,
        operand: Callable[[str, str], Operand | None],
        is_mended: bool = False,
        reading: int = 0,
    ) -> None:
        super().__init__(kb)
        self.operand, self.is_mended, self.reading = operand, is_mended, reading
        self.has_own_units, self.is_mendable = True, False
        self._figures: dict[Place, str] = {}

    def take(self, operand: Operand) -> Value:
        self.flags |= operand.flags
        self.is_mendable |= operand.is_mendable
        self._figures |= operand.inputs
        return operand.value(self.is_mended and operand.is_mendable, self.reading & operand.flags)

    def all_inputs(self) -> dict[Place, str]:
        return dict(itertools.islice((*self._figures.items(), *self.described()), MOST_INPUTS))


class WorkingScope(Scope):
    """A bare name is a hole, another equation, or else a field. `names` are for a hint.

    Fields are those of the record at `address`, and names those of the file or the one record at `within`.
    """

    def __init__(self, run: Run, address: str, within: str, names: Callable[[str], list[str]]) -> None:
        assert run.kb
        self._run, self._within, self._names = run, within, names
        item = run.kb.by_address.get(address)
        self._own = RecordScope(run.kb.record(item), run) if item and item.type else None

    def field(self, name: str) -> Value:
        if operand := self._run.operand(self._within, name):
            return self._run.take(operand)
        value = self._own.field(name) if self._own else Absent("")
        if not isinstance(value, Absent) or (self._own and name in self._own.fields):
            return value
        return _Unknown(name, path_of(self._within), self._own, self._names)

    def record(self, reference: str) -> Scope:
        address = self._run.record(reference).own.address
        return WorkingScope(self._run, address, address, self._names)

    def is_read_as(self, flag: int) -> bool:
        return self._run.is_read_as(flag)

    def look_up(self, function: str, arguments: list[Value]) -> Value:
        return (self._own or Scope()).look_up(function, arguments)


class _Unknown(Absent):
    def __init__(
        self, name: str, path: str, own: RecordScope | None, names: Callable[[str], list[str]]
    ) -> None:
        self._name, self._path, self._own, self._names = name, path, own, names

    def explain(self) -> str:
        hint = did_you_mean(
            self._name, [*self._names(self._path)[:500], *(self._own.fields if self._own else ())]
        )
        whose = self._own.own.key if self._own else self._path
        return f"{quote(self._name)} is no hole, equation or field of {whose}" + f"; {hint}" * bool(hint)


def no_value(reason: str) -> Operand:
    def value(*_: object) -> Value:
        raise Unresolved(reason)

    return Operand(value)


def names_read(expression: str) -> Iterator[tuple[str, str]]:
    """Each with the record that it is read from, or "". A name inside a selection is a field of a row."""
    root, in_rows = parse(expression), set[int]()
    for node in tree.walk(root):
        if isinstance(node, tree.Select):
            in_rows.update(map(id, tree.walk(node.selector)))
        elif isinstance(node, tree.Call) and node.function == "each":
            in_rows.update(map(id, tree.walk(node.arguments[1])))
        if isinstance(node, tree.Name) and id(node) not in in_rows:
            yield "", node.name
        elif isinstance(node, tree.Member) and isinstance(node.owner, tree.Record):
            yield node.owner.reference, node.name
