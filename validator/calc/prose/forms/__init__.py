"""The families of claims. To add one, write a module with `TRIGGERS` and `read`, and list it here.

`TRIGGERS` is a tuple of sets; `read` runs on a sentence that has a word, or a mark, from each.
Order matters: a figure that one form has judged is not judged again by a later one.
"""

from collections.abc import Callable, Iterator

from validator.calc.prose.forms import (
    addition,
    breakdown,
    capacity,
    conversion,
    difference,
    direction,
    equation,
    formula,
    identity,
    portion,
    proportion,
    result_first,
    total,
)
from validator.calc.prose.sentence import Sentence
from validator.calc.prose.statement import Statement

Form = tuple[tuple[frozenset[str], ...], Callable[[Sentence], Iterator[Statement]]]

EQUATION_FORMS: tuple[Form, ...] = (
    (identity.TRIGGERS, identity.read),
    (equation.TRIGGERS, equation.read),
    (result_first.TRIGGERS, result_first.read),
)
COMPARISON_FORMS: tuple[Form, ...] = (
    (portion.TRIGGERS, portion.read),
    (proportion.TRIGGERS, proportion.read),
    (direction.TRIGGERS, direction.read),
    (capacity.TRIGGERS, capacity.read),
    (total.TRIGGERS, total.read),
    (conversion.TRIGGERS, conversion.read),
    (breakdown.TRIGGERS, breakdown.read),
    (difference.TRIGGERS, difference.read),
    (addition.TRIGGERS, addition.read),
    (formula.TRIGGERS, formula.read),
)
