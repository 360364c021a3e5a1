"""What a form hands to the judge: a stated figure, and the honest ways to compute it."""

from collections.abc import Iterable
from typing import NamedTuple

from validator.calc.exact import ONE, Fraction
from validator.calc.prose.figures import Figure

EQUATION, COMPARISON = "equation", "comparison"
UNWRITTEN = "with an unwritten factor of"


class Operation(NamedTuple):
    left: "Term"
    operator: str
    right: "Term"


Term = Figure | Operation | int


class Reading(NamedTuple):
    """One way to compute the stated figure.

    With `digits_only`, units are ignored and the result is taken to be in the stated unit.
    A reading that does not `confirm` can only excuse: if it fits, the claim is unchecked.
    One that `is_loose` also excuses a near fit.
    """

    term: Term
    factor: Fraction = ONE
    digits_only: bool = False
    confirms: bool = True
    note: str = ""
    is_loose: bool = False


class Statement(NamedTuple):
    """A claim over tokens `first` up to `end`.

    With a `doubt` it can hold, but never fail. It also cannot fail by more than `reach` times,
    since a figure that far off is more likely misread than miscalculated. `measured` takes whole
    operands as rounded too.
    """

    kind: str
    form: str
    stated: Figure
    readings: Iterable[Reading]
    first: int
    end: int
    doubt: str = ""
    reach: float | None = None
    measured: bool = False
    slack: Fraction | None = None


# Under this doubt there is probably no claim at all, so none is counted unless it holds.
NO_CLAIM = "it may be no claim"


def leaves(term: Term) -> list[Figure]:
    found: list[Figure] = []
    while type(term) is Operation:  # a chain nests to the left
        term, _, right = term
        if type(right) is Figure:
            found.append(right)
        elif type(right) is Operation:
            found += reversed(leaves(right))
    if type(term) is Figure:
        found.append(term)
    found.reverse()
    return found


def is_sum(term: Term) -> bool:
    return isinstance(term, Operation) and term.operator == "+"


def comparison(
    form: str,
    stated: Figure,
    readings: list[Reading],
    doubt: str = "",
    reach: float | None = None,
    *,
    measured: bool = False,
    slack: Fraction | None = None,
) -> Statement:
    """A claim in words, spanning the stated figure and the operands of its first reading."""
    figures = [stated, *(leaves(readings[0].term) if readings else ())]
    first, end = min(figure.first for figure in figures), max(figure.end for figure in figures)
    return Statement(COMPARISON, form, stated, readings, first, end, doubt, reach, measured, slack)
