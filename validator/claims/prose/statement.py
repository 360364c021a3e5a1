"""What a sentence is read to say."""

from dataclasses import dataclass, field

from validator.calc.figure import Figure, figures_of
from validator.calc.tree import Expression
from validator.model import Span
from validator.text.tokens import Sentence

EQUATION = "equation"


@dataclass(slots=True)
class Statement:
    """The text says that `stated` is one of the `readings`. `form` names the evidence for reading it so.

    With a `doubt` it can hold but not fail, and with no readings it can do neither. `fallbacks` are far-fetched
    readings, which excuse but never confirm. If it `is_loose`, a result that is nowhere near means something else.
    """

    form: str
    readings: tuple[Expression, ...]
    stated: Expression
    span: Span
    sentence: Sentence
    doubt: str = ""
    fallbacks: tuple[Expression, ...] = ()
    is_loose: bool = False
    is_arithmetic: bool = True  # its operators are written out
    caveat: str = ""  # how little its holding shows
    operands: list[Figure] = field(init=False)

    def __post_init__(self) -> None:
        self.operands = figures_of(self.readings[0]) if self.readings else []

    @property
    def is_equation(self) -> bool:
        """Whether it is written with an equals sign, and not in words."""
        return self.form == EQUATION

    @property
    def result(self) -> Figure | None:
        """The figure that it states, unless both of its sides are calculations."""
        return self.stated if isinstance(self.stated, Figure) else None

    @property
    def figures(self) -> list[Figure]:
        """Those of both sides."""
        return self.operands + figures_of(self.stated)

    @property
    def tokens(self) -> tuple[int, int]:
        """The tokens of its sentence at which it starts and ends."""
        return self.sentence.index(self.span[0]), self.sentence.index(self.span[1])
