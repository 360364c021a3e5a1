"""The families of claims. To add one, write a module with `TRIGGERS` and `read`, and list it here.

`read` runs on a sentence that has one of the trigger words, or on every sentence if there are
none. Order matters: a figure that one form has judged is not judged again by a later one.
"""

from collections.abc import Callable, Iterator

from validator.calc.prose.forms import (
    conversion,
    difference,
    direction,
    equation,
    formula,
    identity,
    proportion,
    result_first,
    total,
)
from validator.calc.prose.sentences import Sentence
from validator.calc.prose.statement import Statement

Form = tuple[frozenset[str], Callable[[Sentence], Iterator[Statement]]]

EQUATION_FORMS: tuple[Form, ...] = (
    (identity.TRIGGERS, identity.read),
    (equation.TRIGGERS, equation.read),
    (result_first.TRIGGERS, result_first.read),
)
COMPARISON_FORMS: tuple[Form, ...] = (
    (proportion.TRIGGERS, proportion.read),
    (direction.TRIGGERS, direction.read),
    (total.TRIGGERS, total.read),
    (conversion.TRIGGERS, conversion.read),
    (difference.TRIGGERS, difference.read),
    (formula.TRIGGERS, formula.read),
)
