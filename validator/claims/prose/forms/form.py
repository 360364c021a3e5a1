"""What a form is: a pattern, a small function, and the sentences that it must and must not read."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from validator.calc.figure import Figure
from validator.calc.tree import Expression
from validator.claims.prose.arithmetic import OPERATORS, RELATIONS
from validator.claims.prose.statement import Statement
from validator.text.patterns import Match, Pattern
from validator.text.tokens import COUNT, FACTOR, MEASURE, PERCENT, Sentence
from validator.text.words import word_set

_PAUSES = word_set(", ; : ( ) — -- | and but while whereas so") | {""}
_FIGURES = frozenset((COUNT, MEASURE, FACTOR, PERCENT))


# A form is tried only where the raw text has its cue. Each choice opens with fixed text, which is quick to find.
Cue = tuple[re.Pattern[str], ...]
THEN_A_FIGURE = r"\s*+(?:(?:about|roughly|around|nearly|only|just)\s++)?[~≈$€£]{0,2}[0-9]"


def cue(words: str, then: str = "") -> Cue:
    """Returns a cue that finds any of `words`, which `|` parts, followed by the regular expression `then`."""
    return tuple(re.compile(re.escape(word) + then) for word in words.split("|"))


class Reading(NamedTuple):
    """What a form's function makes of a match. The fields are those of a `Statement`."""

    stated: Figure
    readings: tuple[Expression, ...]
    doubt: str = ""
    fallbacks: tuple[Expression, ...] = ()
    is_loose: bool = False
    is_arithmetic: bool = False
    caveat: str = ""


_Function = Callable[[Match], Reading | None]


def _is_closed(match: Match, *, is_self_contained: bool) -> bool:
    """Says whether the clauses that a match starts and ends in hold no other figure, and no operator touches it."""
    sentence = match.sentence
    for at, step in ((match.first - 1, -1), (match.end, 1)):
        word = sentence.word(at)
        if word in RELATIONS or (word in OPERATORS and word not in ("-", "–")):
            return False
        if is_self_contained or (step > 0 and sentence.word(at - 1) == ")"):
            continue
        while (word := sentence.word(at)) not in _PAUSES:
            if word in _FIGURES:
                return False
            at += step
    return True


class Form(NamedTuple):
    """One way to make a claim in words.

    `reads` are sentences that it must read, in which `{right|wrong}` is the stated figure, and `leaves` are those
    that it must not.
    """

    name: str
    pattern: Pattern
    cue: Cue
    function: _Function
    reads: Sequence[str]
    leaves: Sequence[str]
    is_self_contained: bool  # each figure has its own words, so that no other can bear on it

    def statements(self, sentence: Sentence) -> Iterator[Statement]:
        """Yields a statement for each place in a sentence that has this form."""
        for match in self.pattern.matches(sentence):
            if found := self.function(match):
                span = sentence.span(match.first, match.end)
                if found.readings and not _is_closed(match, is_self_contained=self.is_self_contained):
                    found = Reading(
                        found.stated, (), doubt="its clause holds another figure, which may bear on it"
                    )
                yield Statement(
                    self.name,
                    found.readings,
                    found.stated,
                    span,
                    sentence,
                    found.doubt,
                    found.fallbacks,
                    found.is_loose,
                    found.is_arithmetic,
                )


def form(
    elements: str,
    *,
    cue: Cue,
    reads: Sequence[str],
    leaves: Sequence[str],
    words: Mapping[str, str] = {},
    is_self_contained: bool = False,
) -> Callable[[_Function], Form]:
    """Returns a decorator that makes a function into a `Form` of the same name.

    `words` are the classes that the pattern names.
    """
    return lambda function: Form(
        function.__name__.replace("_", " "),
        Pattern(elements, words),
        cue,
        function,
        reads,
        leaves,
        is_self_contained,
    )


def alike(first: Figure, second: Figure) -> tuple[Figure, Figure] | None:
    """Returns the two figures if they can be compared, or else None.

    In `60 vs 69 tok/s`, the first is given the unit of the second.
    """
    first = first.in_unit(second.unit)
    if first.dimension != second.dimension or first.per != second.per[: len(first.per)]:
        return None
    is_plain = not any(figure.upper or figure.sign or figure.foreign for figure in (first, second))
    return (first, second) if is_plain and first.value and second.value else None
