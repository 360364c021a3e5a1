"""The one expression tree, for declared claims, configured checks and prose alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from validator.calc.rounding import Written, read_number
from validator.calc.units import Unit
from validator.model import Span


class Expression:
    """Operators build a larger tree, so that a reader can write `new / old - 1`."""

    __slots__ = ()

    def joined(self, symbol: str, other: "Expression | int") -> "Chain":
        operand = Number(read_number(str(other)), None) if isinstance(other, int) else other
        return Chain(self, ((symbol, operand),))

    def __add__(self, other: "Expression | int") -> "Chain":
        return self.joined("+", other)

    def __sub__(self, other: "Expression | int") -> "Chain":
        return self.joined("-", other)

    def __mul__(self, other: "Expression | int") -> "Chain":
        return self.joined("*", other)

    def __truediv__(self, other: "Expression | int") -> "Chain":
        return self.joined("/", other)

    def __rsub__(self, other: int) -> "Chain":
        return Number(read_number(str(other)), None) - self

    def __rtruediv__(self, other: int) -> "Chain":
        return Number(read_number(str(other)), None) / self


@dataclass(slots=True, eq=False)
class Number(Expression):
    written: Written
    unit: Unit | None
    hedged: bool = False
    suffix: int = 1  # the thousand of `128K`, which `written` includes


@dataclass(slots=True, eq=False)
class Text(Expression):
    text: str


@dataclass(slots=True, eq=False)
class Name(Expression):
    name: str


@dataclass(slots=True, eq=False)
class Record(Expression):
    """`[[id]]`. `span` covers the id alone."""

    reference: str
    span: Span


@dataclass(slots=True, eq=False)
class Items(Expression):
    """`["a", "b"]`."""

    items: tuple[Expression, ...]


@dataclass(slots=True, eq=False)
class Member(Expression):
    owner: Expression
    name: str


@dataclass(slots=True, eq=False)
class Select(Expression):
    """`rows[2]` or `rows[condition]`."""

    rows: Expression
    selector: Expression


@dataclass(slots=True, eq=False)
class Call(Expression):
    function: str
    arguments: tuple[Expression, ...]
    keywords: tuple[tuple[str, Expression], ...] = ()


@dataclass(slots=True, eq=False)
class Chain(Expression):
    """Operators of one precedence, left to right. Flat, so that a long sum is not a deep tree."""

    first: Expression
    rest: tuple[tuple[str, Expression], ...]


@dataclass(slots=True, eq=False)
class Prefix(Expression):
    operator: str
    operand: Expression


def total(terms: Sequence[Expression], symbol: str = "+") -> Expression:
    return Chain(terms[0], tuple((symbol, term) for term in terms[1:])) if terms[1:] else terms[0]


def walk(expression: Expression) -> Iterator[Expression]:
    """Every node, with the leaves in the order in which they are written."""
    waiting = [expression]
    while waiting:
        yield (node := waiting.pop())
        if isinstance(node, Chain):
            waiting += [operand for _, operand in reversed(node.rest)]
            waiting.append(node.first)
        elif isinstance(node, Call):
            waiting += reversed((*node.arguments, *(value for _, value in node.keywords)))
        elif isinstance(node, Items):
            waiting += reversed(node.items)
        elif isinstance(node, Select):
            waiting += (node.selector, node.rows)
        elif isinstance(node, Member):
            waiting.append(node.owner)
        elif isinstance(node, Prefix):
            waiting.append(node.operand)
