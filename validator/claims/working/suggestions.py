"""Offers an equation for a figure, where nearby figures give it and chance is unlikely. It asserts nothing."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from validator.calc.dimensions import without_counts
from validator.calc.figure import Figure
from validator.calc.units import PERCENT

_MOST_CHANCE, _SPREAD, _MOST_IN_THREES = 0.004, 5, 8


class Term(NamedTuple):
    """A name or a formula, with its value in base units and its dimension."""

    name: str
    value: float
    kind: int


def term_of(name: str, figure: Figure) -> Term | None:
    """Returns a figure as a term, or None if it is a range, zero, or too large or small for a float."""
    is_usable = figure.value and not figure.upper and 1e-100 < abs(figure.value) < 1e100
    return Term(name, float(figure.value), without_counts(figure.dimension)) if is_usable else None


def _of_two(a: Term, b: Term, is_percentage: bool) -> Iterator[Term]:
    yield Term(f"{a.name} / {b.name}", a.value / b.value, a.kind - b.kind)
    if a.name < b.name:
        yield Term(f"{a.name} * {b.name}", a.value * b.value, a.kind + b.kind)
    if a.kind == b.kind:
        yield Term(f"{a.name} - {b.name}", a.value - b.value, a.kind)
        if a.name < b.name:
            yield Term(f"{a.name} + {b.name}", a.value + b.value, a.kind)
        if is_percentage:
            yield Term(f"{a.name} / {b.name} - 1", a.value / b.value - 1, 0)
            yield Term(f"1 - {a.name} / {b.name}", 1 - a.value / b.value, 0)


def _of_three(a: Term, b: Term, c: Term) -> Iterator[Term]:
    if b.name < c.name:
        yield Term(f"{a.name} / ({b.name} * {c.name})", a.value / b.value / c.value, a.kind - b.kind - c.kind)
        yield Term(f"{b.name} * {c.name} / {a.name}", b.value * c.value / a.value, b.kind + c.kind - a.kind)
    if a.name < b.name < c.name:
        yield Term(f"{a.name} * {b.name} * {c.name}", a.value * b.value * c.value, a.kind + b.kind + c.kind)


def suggestion(figure: Figure, nearby: Sequence[Term], fields: Sequence[Term]) -> str:
    """Returns the simplest formula that gives a figure, if no other as simple does. `nearby` has the nearest first."""
    if not (target := term_of("", figure)):
        return ""
    margin = float(figure.written.step * figure.scale / figure.suffix) / 2
    nearby = [each for each in nearby if each.value != target.value]  # or two equal figures would cancel
    terms, tried = [*nearby, *fields], 0
    levels: tuple[Callable[[], Iterator[Term]], ...] = (
        lambda: iter(fields if target.kind and figure.precision > 1 else ()),
        lambda: (Term(f"1 / {each.name}", 1 / each.value, -each.kind) for each in nearby if each.kind),
        lambda: (
            term
            for pair in itertools.permutations(terms, 2)
            for term in _of_two(*pair, figure.unit is PERCENT)
        ),
        lambda: (
            term
            for three in itertools.permutations(nearby[:_MOST_IN_THREES], 3)
            for term in _of_three(*three)
        ),
    )
    for level in levels:
        alike = [term for term in level() if term.kind == target.kind]
        tried += len(alike)
        if level is not levels[0] and tried * 2 * margin / abs(target.value) / _SPREAD > _MOST_CHANCE:
            break
        if fitting := [term for term in alike if math.isclose(term.value, target.value, abs_tol=margin)]:
            return fitting[0].name if len(fitting) == 1 else ""
    return ""
