"""What every reader yields."""

from dataclasses import dataclass

from validator.calc.tree import Expression
from validator.claims.sentence import Sentence
from validator.model import Span

EQUATION, COMPARISON, TABLE = "equation", "comparison", "table"


@dataclass(slots=True)
class Statement:
    """The text says that `stated` is one of the `readings`. With none, its operands were not found.

    `form` names the evidence for reading it so. `fallbacks` are far-fetched readings, which excuse but never
    confirm. With a `doubt` about its form, it can hold but not fail.
    """

    kind: str
    form: str
    readings: tuple[Expression, ...]
    stated: Expression
    span: Span
    sentence: Sentence
    hedge: str = ""
    doubt: str = ""
    fallbacks: tuple[Expression, ...] = ()
    reach: Span | None = None  # a cell's row
