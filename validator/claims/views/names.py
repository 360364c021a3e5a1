"""Checks the names that a view's statements read, before any is evaluated."""

import graphlib
from collections.abc import Collection, Iterator

from validator.calc import tree
from validator.calc.signatures import LOOKUPS
from validator.claims.tables.comments import CELL
from validator.claims.views.definition import Definition, Statement, ViewError, blaming
from validator.kb.known_fields import not_fields, require_known_fields, types_named
from validator.kb.snapshot import Snapshot


def statements_of(definition: Definition) -> list[Statement]:
    """Returns all the statements that have an expression."""
    return [*filter(None, [definition.rows]), *definition.values.values(), *definition.order]


def _names(expression: tree.Expression, *, in_rows: bool) -> Iterator[str]:
    """Yields the bare names inside an expression's selections, or else those outside them."""
    inner = tree.nodes_in_rows(expression)
    for node in tree.walk(expression):
        if isinstance(node, tree.Name) and (id(node) in inner) == in_rows:
            yield node.name


def calls(expression: tree.Expression, functions: Collection[str]) -> bool:
    """Says whether an expression calls one of some functions."""
    return any(isinstance(node, tree.Call) and node.function in functions for node in tree.walk(expression))


def own_names(definition: Definition) -> set[str]:
    """Returns the names that a row has, besides its fields."""
    return {"rank", *definition.values, *(f"{CELL}{column}" for column in definition.writers)}


def lasting_names(kb: Snapshot, definition: Definition) -> set[str]:
    """Returns those of a row's own names that hold inside a selection too. There, a field of the same name wins."""
    expressions = [each.expression for each in statements_of(definition)]
    used = own_names(definition) & {name for each in expressions for name in _names(each, in_rows=True)}
    cells = {name for name in used if name.startswith(CELL)}
    return cells | not_fields(kb, used - cells, types_named(expressions))


def is_same_in_every_row(expression: tree.Expression, lasting: Collection[str]) -> bool:
    """Says whether an expression reads nothing of its row, as the total of a column does."""
    if any(_names(expression, in_rows=False)) or calls(expression, LOOKUPS):
        return False
    return not any(name == "outer" or name in lasting for name in _names(expression, in_rows=True))


def _require_no_cycle(definition: Definition, lasting: Collection[str]) -> None:
    """In its own statement, a name is the field: `price = price or 0`."""
    reads = {}
    for name, statement in definition.values.items():
        read = set(_names(statement.expression, in_rows=False))
        read.update(each for each in _names(statement.expression, in_rows=True) if each in lasting)
        reads[name] = read if name.startswith(CELL) else read - {name}
    try:
        graphlib.TopologicalSorter(reads).prepare()
    except graphlib.CycleError as error:
        span = definition.values[error.args[1][0]].span
        raise ViewError("this statement needs its own value", span, help="break the cycle") from None


def require_sound_names(kb: Snapshot, definition: Definition, lasting: Collection[str]) -> None:
    """Raises `ViewError` for a name that means nothing, and for a cycle."""
    names = {statement: name for name, statement in definition.values.items() if not name.startswith(CELL)}
    statements = statements_of(definition)
    types = types_named(each.expression for each in statements)
    for statement in statements:
        others = set() if statement is definition.rows else own_names(definition) - {names.get(statement)}
        with blaming(statement.span):
            require_known_fields(kb, statement.expression, others, types, hints=definition.headers)
    _require_no_cycle(definition, lasting)
