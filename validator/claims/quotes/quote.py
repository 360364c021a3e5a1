"""A figure in text, beside the fields that it repeats or follows from."""

from collections.abc import Callable
from dataclasses import dataclass, field

from validator.calc.exact import Fraction
from validator.claims.figure import Figure
from validator.kb.facts import Record
from validator.model import FieldPath, Place, Span

# The least and the greatest that the figure's digits should be.
Expected = tuple[Fraction, Fraction]


def gives(figure: Figure, expected: Expected) -> bool:
    """Whether the figure's digits are a fair rounding of what is expected."""
    digits = figure.as_result(None)
    return digits.low <= expected[1] * figure.suffix and expected[0] * figure.suffix <= digits.high


@dataclass(slots=True)
class Quote:
    """`expected` works out the figure's digits from a version of the record, and so can follow a change.

    With no `record`, the figure is a table's cell whose field was not found. `caution` says why the text
    must not be rewritten by a machine, and `is_guess` that only its value ties it to the field.
    """

    place: Place
    text: str
    verdict: str
    working: str
    figure: Figure | None = None
    digits: Span = (0, 0)
    record: Record | None = None
    fields: tuple[FieldPath, ...] = ()
    expected: Callable[[Record], Expected | None] | None = None
    is_computed: bool = False
    is_guess: bool = False
    is_cut_off: bool = False  # its column drops digits, and does not round
    is_tied: bool = True  # the words leave no other subject
    caution: str = ""
    hint: str = ""
    # New digits for the cells of its table, by where they start, which `expected` then reads.
    corrections: dict[int, Fraction] | None = None
    twins: "list[Quote]" = field(default_factory=list)  # the other fields that it fits as well
