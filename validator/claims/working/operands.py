"""What an equation reads: the figures of its own working, those of other records' working, and fields."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, Protocol
from zlib import crc32

from validator.calc import tree
from validator.calc.exact import Fraction
from validator.calc.figure import Figure
from validator.calc.parser import parse
from validator.calc.quantity import Quantity
from validator.calc.readings import AS_WRITTEN, BINARY, EXACT_CONSTANTS
from validator.calc.values import Absent, Scope, Value
from validator.claims.claim import Carried, Input
from validator.claims.compare import allowed
from validator.claims.working.sheet import Hole
from validator.kb.scopes import EvaluatedScope, Evaluation, Printing, RecordScope, Unresolved, described
from validator.kb.snapshot import Snapshot
from validator.model import Place, did_you_mean, path_of, quote

Key = tuple[str, str]  # the path of a file, and a name of its working
_MOST_ROUNDING = Fraction(1, 50)


class Probe(NamedTuple):
    """Moves inputs, to see whether an equation depends on them: the one at `only`, or else each by its own amount."""

    factor: Fraction
    only: Place | None = None

    def moved(self, place: Place, value: Quantity) -> Quantity:
        """Returns an input's value under this probe."""
        if self.only not in (None, place):
            return value
        factor = self.factor * (1 + Fraction(crc32(ascii(place).encode()), 2**32))
        return Quantity((value.value or 1) * factor, value.dimension, unit=value.unit)


class Way(NamedTuple):
    """How the operands of an equation are taken."""

    reading: int = AS_WRITTEN
    is_recomputed: bool = False  # a figure that has an equation stands for the value of that
    ignores_pins: bool = False  # even a figure whose reading is decided takes `reading`
    probe: Probe | None = None
    carried: Carried | None = None


def _one_or_all(values: Sequence[Quantity]) -> Value:
    return values[0] if len(values) == 1 else list(values)


@dataclass
class FigureOperand:
    """A name that stands for a figure.

    `computed` is what its equation gives in the `reading` that it was judged in, of which that decided the `pinned` flags.
    """

    key: Key
    hole: Hole
    note: str
    computed: Sequence[Quantity] = ()
    reading: int = AS_WRITTEN
    pinned: int = 0
    is_failing: bool = False
    rests_on_all: bool = False
    rival: Figure | None = None  # another of its holes, which disagrees
    roundings: Sequence[Fraction] = ()  # the digits of its holes that agree; the writer may have used any

    @property
    def can_be_recomputed(self) -> bool:
        """Whether it may stand for something other than its own digits."""
        return bool(self.computed or self.rival)

    def _as_written(self, figure: Figure, reading: int, *, prefers_computed: bool = False) -> list[Quantity]:
        """Returns the ends of a range, or else one value. A figure may also stand for what it was rounded from."""
        scale = figure.scale_in(reading)
        unrounded = []
        if not (self.is_failing or figure.is_bound):
            unrounded = [each.scaled(scale / figure.scale_in(self.reading)) for each in self.computed]
        found = []
        for end in figure.ends:
            value = end.as_operand(reading)
            for computed in unrounded:
                fair = allowed(end, reading)
                if computed.overlaps(fair):
                    low, high = max(computed.low, fair.low), min(computed.high, fair.high)
                    value = value.spanning(low, high)
                    if prefers_computed:
                        value.value = min(max(computed.value, low), high)
            if len(self.roundings) > 1 and figure is self.hole.figure:
                value = value.spanning(min(self.roundings) * scale, max(self.roundings) * scale)
            found.append(value)
        return found

    def _mended(self) -> list[Quantity]:
        """What follows from a wrong figure may have been worked out from the right one, rounded."""
        figure, margin = self.hole.figure, Fraction(0)
        if figure.value > 0 and not figure.upper:
            margin = min(allowed(figure.replace(hedge="")).high / figure.value - 1, _MOST_ROUNDING)
        found = []
        for value in self.computed:
            found.append(value.spanning(*sorted((value.value * (1 - margin), value.value * (1 + margin)))))
            found[-1].unit = figure.unit
        return found

    def value(self, way: Way) -> Value:
        """Returns what it stands for. A range is the list of its ends."""
        figure = self.hole.figure
        if way.carried and (new := way.carried.recomputed(self.hole.place)):
            reading = new.reading & new.decided | way.reading & ~new.decided
            return _one_or_all(
                [figure.ends[0].with_number(number).exactly(reading) for number in new.numbers]
            )
        pinned = 0 if way.ignores_pins else self.pinned
        reading = self.reading & pinned | way.reading & ~pinned
        if way.is_recomputed and self.is_failing:
            values = self._mended()
        elif way.is_recomputed and self.rival and not self.computed:
            values = self._as_written(self.rival, reading)
        else:
            values = self._as_written(figure, reading, prefers_computed=way.is_recomputed)
        if way.probe:
            values = [way.probe.moved(self.hole.place, value) for value in values]
        return _one_or_all(values)


@dataclass
class Uses:
    """What an evaluation has read of the working, by itself or through steps."""

    flags: int = 0  # the other readings that are open
    can_be_recomputed: bool = False
    has_failing: bool = False
    binary: dict[Key, FigureOperand] = field(default_factory=dict)  # the figures that may be GiB, or 1,024
    printings: dict[Place, Printing] = field(default_factory=dict)
    has_unprinted: bool = False  # it has read a figure or a field, and not only saved texts
    rests_on_all: bool = False

    def add(self, other: "Uses") -> None:
        """Takes in what a step has read."""
        self.flags |= other.flags
        self.can_be_recomputed |= other.can_be_recomputed
        self.has_failing |= other.has_failing
        self.binary |= other.binary
        self.printings |= other.printings
        self.has_unprinted |= other.has_unprinted
        self.rests_on_all |= other.rests_on_all


class Step(NamedTuple):
    """A name that stands for its equation's value, and for no figure. `steps` are those that it reads."""

    key: Key
    address: str
    expression: str
    values: Sequence[Quantity]
    as_input: Input
    uses: Uses
    steps: Sequence[Key]


class NoValue(NamedTuple):
    """A name whose own finding says why it has no value."""

    reason: str


Operand = FigureOperand | Step | NoValue


class Names(Protocol):
    """The names of all working files."""

    def operand(self, address: str, name: str) -> Operand | None:
        """Returns what a name stands for in the working of a file, or of one record of it."""

    def step_values(self, step: Step, way: Way) -> Sequence[Quantity]:
        """Returns a step's values with its operands taken in some way."""

    def names_in(self, path: str) -> list[str]:
        """Returns the names of a file's working."""


class Run(Evaluation):
    """One evaluation of an equation."""

    def __init__(self, kb: Snapshot, names: Names, way: Way) -> None:
        super().__init__(kb, has_own_units=True, reading=way.reading | EXACT_CONSTANTS)
        self.names, self.way = names, way
        self.uses = Uses(printings=self.printings)
        self.steps: list[Key] = []
        self._operands: dict[Place, Input] = {}

    def reading_of(self, flags: int) -> int:
        """Notes the other readings that a field or a constant has, and returns those that are taken."""
        self.uses.flags |= flags
        return self.reading & flags

    def field_value(self, place: Place, quantity: Quantity) -> Quantity:
        """Notes that a numeric field is read, and returns its value."""
        value = super().field_value(place, quantity)
        self.uses.has_unprinted |= place not in self.printings
        return self.way.probe.moved(place, value) if self.way.probe else value

    def search(self, function: str, arguments: list[Value]) -> Value:
        """Calls a function that needs the knowledge base."""
        found = super().search(function, arguments)
        if self.rests_on_all:
            self.uses.rests_on_all = self.uses.has_unprinted = True
        return found

    def take(self, operand: Operand) -> Value:
        """Notes that a name is read, and returns its value. Raises `Unresolved` if it has none."""
        if isinstance(operand, NoValue):
            raise Unresolved(operand.reason)
        if isinstance(operand, Step):
            self.uses.add(operand.uses)
            self.steps.append(operand.key)
            self._operands[operand.as_input.place] = operand.as_input
            return _one_or_all(self.names.step_values(operand, self.way))
        figure = operand.hole.figure
        self.uses.has_unprinted = True
        self.uses.rests_on_all |= operand.rests_on_all
        self.uses.flags |= figure.operand_flags & ~operand.pinned
        self.uses.can_be_recomputed |= operand.can_be_recomputed
        self.uses.has_failing |= operand.is_failing or bool(operand.rival and not operand.computed)
        if figure.flags & BINARY:
            self.uses.binary[operand.key] = operand
        self._operands[operand.hole.place] = Input(operand.hole.place, operand.note)
        return operand.value(self.way)

    @property
    def input_count(self) -> int:
        """How many different figures, steps and numeric fields it has read."""
        return len(self._operands) + len(self.inputs)

    def all_inputs(self) -> list[Input]:
        """Returns the figures, steps and fields that it has read."""
        return [*self._operands.values(), *(Input(*each) for each in described(self.inputs))]


class WorkingScope(EvaluatedScope):
    """A bare name is a hole, another equation, or else a field.

    Fields are those of the record at `address`, and names those of the file or the one record at `within`.
    """

    def __init__(self, run: Run, address: str, within: str) -> None:
        assert run.kb
        super().__init__(run)
        self._run, self._within = run, within
        item = run.kb.item(address)
        self._own = RecordScope(run.kb.record(item), run) if item and item.type else None

    def field(self, name: str) -> Value:
        """Returns the value of a name of the working, or else of a field."""
        if operand := self._run.names.operand(self._within, name):
            return self._run.take(operand)
        value = self._own.field(name) if self._own else Absent("")
        if not isinstance(value, Absent) or (self._own and name in self._own.fields):
            return value
        return _Unknown(name, path_of(self._within), self._own, self._run.names.names_in)

    def record(self, reference: str) -> Scope:
        """Returns another record, with the names of its own working."""
        address = self._run.record(reference).own.address
        return WorkingScope(self._run, address, address)

    def address(self) -> str | None:
        """Returns the address of its record, if it has one."""
        return self._own.address() if self._own else None

    def look_up(self, function: str, arguments: list[Value]) -> Value:
        """Calls a function that needs the record."""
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
        message = f"{quote(self._name)} is no hole, equation or field of {self._own.own.key if self._own else self._path}"
        return f"{message}; {hint}" if hint else message


@lru_cache(maxsize=4096)
def names_read(expression: str) -> list[tuple[str, str]]:
    """Returns each name with the record that it is read from, or "". A name inside a selection is a field of a row."""
    parsed = parse(expression)
    found, in_rows = [], tree.nodes_in_rows(parsed)
    for node in tree.walk(parsed):
        if isinstance(node, tree.Name) and id(node) not in in_rows:
            found.append(("", node.name))
        elif isinstance(node, tree.Member) and isinstance(node.owner, tree.Record):
            found.append((node.owner.reference, node.name))
    return found
