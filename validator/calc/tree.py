"""The one expression tree, for declared claims, configured checks and prose alike."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from validator.calc.rounding import Written, read_number
from validator.calc.units import Unit
from validator.model import Span

DESCENDING = "descending"


class Expression:
    """A node of the tree. Operators build a larger tree, so that a reader can write `new / old - 1`."""

    __slots__ = ()

    def joined(self, symbol: str, other: "Expression | int") -> "Chain":
        """Returns the tree of `self symbol other`."""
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
    """A number as it is written, with its unit: `~80 GB`."""

    written: Written
    unit: Unit | None
    hedged: bool = False
    suffix: int = 1  # the thousand of `128K`, which `written` includes


@dataclass(slots=True, eq=False)
class Text(Expression):
    """A text in quotes."""

    text: str


@dataclass(slots=True, eq=False)
class Name(Expression):
    """A bare name, such as that of a field."""

    name: str


@dataclass(slots=True, eq=False)
class Record(Expression):
    """A reference to a record: `[[id]]`. `span` covers the id alone."""

    reference: str
    span: Span


@dataclass(slots=True, eq=False)
class Items(Expression):
    """A list: `["a", "b"]`."""

    items: tuple[Expression, ...]


@dataclass(slots=True, eq=False)
class Member(Expression):
    """A field of another value: `owner.name`."""

    owner: Expression
    name: str


@dataclass(slots=True, eq=False)
class Select(Expression):
    """A choice from a list: `rows[2]` or `rows[condition]`."""

    rows: Expression
    selector: Expression


@dataclass(slots=True, eq=False)
class Call(Expression):
    """A call of a function: `function(argument, keyword=value)`."""

    function: str
    arguments: tuple[Expression, ...]
    keywords: tuple[tuple[str, Expression], ...] = ()


@dataclass(slots=True, eq=False)
class Chain(Expression):
    """A run of operators of one precedence, left to right. It is flat, so that a long sum is not a deep tree."""

    first: Expression
    rest: tuple[tuple[str, Expression], ...]


@dataclass(slots=True, eq=False)
class Prefix(Expression):
    """An operator before its operand: `-x`, `+x` or `not x`. A key of `sort` may be `DESCENDING`."""

    operator: str
    operand: Expression


def total(terms: Sequence[Expression], symbol: str = "+") -> Expression:
    """Returns the tree that joins one or more terms by an operator. A single term is returned as it is."""
    return Chain(terms[0], tuple((symbol, term) for term in terms[1:])) if terms[1:] else terms[0]


def walk(expression: Expression) -> Iterator[Expression]:
    """Yields every node, with the leaves in the order in which they are written."""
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


def with_leaves(node: Expression, change: Callable[[Expression], Expression]) -> Expression:
    """Returns a tree of operators and calls in which each leaf has been changed."""
    if isinstance(node, Chain):
        rest = tuple((symbol, with_leaves(operand, change)) for symbol, operand in node.rest)
        return Chain(with_leaves(node.first, change), rest)
    if isinstance(node, Call):
        return Call(node.function, tuple(with_leaves(argument, change) for argument in node.arguments))
    if isinstance(node, Prefix):
        return Prefix(node.operator, with_leaves(node.operand, change))
    return change(node)


def nodes_in_rows(expression: Expression) -> set[int]:
    """Returns the `id` of each node that is evaluated in the rows of a list, as a selection's condition is."""
    inner: list[Expression] = []
    for node in walk(expression):
        if isinstance(node, Select):
            inner.append(node.selector)
        elif isinstance(node, Call) and node.function in ("each", "sort", "group"):
            inner += node.arguments[1:]
    return {id(node) for part in inner for node in walk(part)}
