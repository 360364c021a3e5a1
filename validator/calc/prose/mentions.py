"""Figures that prose gives for a named thing: `the MI350X has a 1,000W TDP`.

This only finds the figure and the words that may name its subject. Whether those words name a
record is decided later, with the whole knowledge base at hand.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from validator.calc.prose.figures import ABOUT, EXACTLY, Figure
from validator.calc.prose.sentence import Sentence
from validator.calc.prose.words import (
    CLAUSE_ENDS,
    COMPARERS,
    DETERMINERS,
    LINKERS,
    OBSERVED,
    PREPOSITIONS,
    STOPS,
    word_set,
)
from validator.calc.units import Unit

_HAS = word_set(
    "has have carries offers provides features packs ships comes delivers uses includes boasts sports "
    "draws contains supports is with"
)
_BETWEEN = DETERMINERS | word_set("of is at = : rated with only just full peak whole")
_OPENERS = DETERMINERS | CLAUSE_ENDS | LINKERS | word_set("( and that as one single each every")
# With any of these, the figure is not simply the part's rated value.
_QUALIFIED = OBSERVED | word_set(
    "if would could were not no never than less more fewer extra additional another capped configurable configured "
    "limited remaining left free spare idle per-die variant variants version edition rumoured rumored expected "
    "originally planned announced pair node cluster platform system server rack pod superchip tray between "
    "combined together mode partition partitioned slice"
)
_RESTRICTS = word_set("per each that which for")
_CLOSERS = CLAUSE_ENDS | LINKERS | COMPARERS | word_set("and ) - total") | {""}
_COMPONENTS = word_set("stack stacks chips modules dies")
_CONDITIONS = word_set("with in on at per under for")
_STATEMENT_ENDS = word_set("; :")
_NAME_WORDS = 5


class Cue(NamedTuple):
    """Words that, next to a figure in such a unit, say which field it gives."""

    key: str
    unit: Unit
    phrases: tuple[tuple[str, ...], ...]
    words: frozenset[str]

    @classmethod
    def of(cls, key: str, unit: Unit, phrases: Iterable[str]) -> "Cue":
        split = sorted(
            (tuple(phrase.lower().split()) for phrase in phrases if phrase.strip()), key=len, reverse=True
        )
        return cls(key, unit, tuple(split), frozenset(word for phrase in split for word in phrase))

    def suits(self, figure: Figure) -> bool:
        """A width and a size are both data, but `384-bit GDDR6` is no capacity."""
        is_width = figure.unit is not None and figure.unit.is_width
        return figure.dimension == self.unit.dimension and is_width == self.unit.is_width


class Mention(NamedTuple):
    """`subject` is the name that the sentence ties to the figure; "" if it ties none.

    Unless it `is_plain`, the figure may be of a part or a variant of the subject.
    """

    key: str
    figure: Figure
    subject: str
    is_plain: bool
    first: int
    end: int


def _cue_span(sentence: Sentence, figure: Figure, cue: Cue) -> tuple[int, int] | None:
    """The figure with its cue words: `288GB of HBM3e`, `TDP of 1,000 W`."""
    words = sentence.words
    after = figure.end + (sentence.word(figure.end) == "of")
    before = figure.lead
    while before > max(figure.lead - 3, 0) and words[before - 1] in _BETWEEN:
        before -= 1
    for phrase in cue.phrases if sentence.word(after) in cue.words else ():
        if tuple(words[after : after + len(phrase)]) == phrase:
            return figure.lead, after + len(phrase)
    for phrase in cue.phrases if sentence.word(before - 1) in cue.words else ():
        if before >= len(phrase) and tuple(words[before - len(phrase) : before]) == phrase:
            return before - len(phrase), figure.end
    return None


def _is_name_word(sentence: Sentence, index: int, generic: frozenset[str]) -> bool:
    raw, word = sentence.raw[index], sentence.words[index]
    if word in _OPENERS or word in STOPS or word in PREPOSITIONS or not (raw[0].isalnum() or raw[0] == "["):
        return False
    return word in generic or not (raw.isalpha() and raw.islower())


def _name(sentence: Sentence, first: int, end: int, generic: frozenset[str]) -> str:
    while end > first and sentence.words[end - 1].removesuffix("'s") in generic:
        end -= 1
    return " ".join(word.removesuffix("'s") for word in sentence.raw[first:end])


def _name_ending_at(sentence: Sentence, end: int, generic: frozenset[str]) -> str:
    first = end
    while first > max(end - _NAME_WORDS, 0) and _is_name_word(sentence, first - 1, generic):
        first -= 1
    opener = first - (sentence.word(first - 1) in DETERMINERS)
    before = sentence.word(opener - 1)
    # `a node of the MI300X has` and `the A and the B have` are about something else.
    is_subject = sentence.word(end - 1).endswith("'s") or (
        before not in PREPOSITIONS and (before != "and" or sentence.word(end) != "have")
    )
    return (
        _name(sentence, first, end, generic)
        if is_subject and (not first or sentence.word(first - 1) in _OPENERS | PREPOSITIONS)
        else ""
    )


def _name_starting_at(sentence: Sentence, first: int, generic: frozenset[str]) -> str:
    first += sentence.word(first) in DETERMINERS
    end = first
    while end < min(first + _NAME_WORDS, len(sentence.words)) and _is_name_word(sentence, end, generic):
        end += 1
    following = sentence.word(end)
    closed = (
        not following
        or following in CLAUSE_ENDS
        or following in STOPS
        or following in PREPOSITIONS
        or following == ")"
    )
    return _name(sentence, first, end, generic) if closed else ""


def _subject(sentence: Sentence, figure: Figure, first: int, end: int, generic: frozenset[str]) -> str:
    if sentence.word(end) in ("of", "on", "in") and sentence.word(first - 1) == "the":
        return _name_starting_at(sentence, end + 1, generic)
    index = first
    while index and sentence.words[index - 1] in _BETWEEN - {"its", "is", "with", "of"}:
        index -= 1
    previous = sentence.word(index - 1)
    if previous.endswith("'s"):
        return _name_ending_at(sentence, index, generic)
    if previous == "its":
        start = sentence.clause_start(index - 1)
        verb = next(
            (
                i
                for i in range(index - 2, max(start, index - 5), -1)
                if _is_name_word(sentence, i - 1, generic)
            ),
            None,
        )
        return _name_ending_at(sentence, verb, generic) if verb else ""
    if previous == "and" and (earlier := sentence.figures_in(index - 6, index)):
        index = earlier[0].lead - (sentence.word(earlier[0].lead - 1) in DETERMINERS)
        previous = sentence.word(index - 1)
    if previous == "with" and sentence.word(index - 2) in ("comes", "ships"):
        index -= 1
    elif previous not in _HAS or previous in ("is", "with") or (previous == "uses" and figure.dimension):
        return ""
    return _name_ending_at(sentence, index - 1, generic)


def _is_qualified(sentence: Sentence, first: int, end: int) -> bool:
    start, stop = sentence.clause(first, _STATEMENT_ENDS)
    if sentence.word(first - 1) == "the":
        start = first - 3  # `the 192 GB of ...` is taken for granted, even after an `if`
    return sentence.has(_QUALIFIED, start, min(stop, end + 4))


def _ends_plainly(sentence: Sentence, figure: Figure, first: int, end: int) -> bool:
    """Whether no words narrow the figure, as they do in `40 layers offloaded` or `64 GB of HBM on each die`."""
    before, following = sentence.word(first - 1), sentence.word(end)
    end += following in ("memory", "capacity")
    following = sentence.word(end)
    if before.endswith("'s") or (before == "the" and following in ("of", "on", "in")):
        return following not in _COMPONENTS  # the phrase is complete, and a verb may follow it
    if following == "(":
        return not any(f.dimension == figure.dimension for f in sentence.figures_in(end, end + 4))
    is_next_figure = following in ("at", "@") and any(f.lead == end + 1 and f.unit for f in sentence.figures)
    return following in _CLOSERS or is_next_figure


def _opens_plainly(sentence: Sentence, first: int) -> bool:
    """Whether the sentence sets no condition first, as in `With TP=4, ...` or `The card that replaces ...`."""
    start = sentence.clause_start(first, _STATEMENT_ENDS)
    opening = sentence.words[start:first]
    is_relative = "that" in opening[1:] and sentence.word(start) in ("the", "a", "an", "any")
    return not (sentence.word(start) in _CONDITIONS and "," in opening) and not (
        is_relative and opening[-1] in _HAS | {"a", "an"}
    )


def mentions(sentence: Sentence, cues: list[Cue], generic: frozenset[str]) -> Iterator[Mention]:
    """`generic` words may follow a name without changing what it names: `the MI350X accelerator`."""
    cues = [cue for cue in cues if not cue.words.isdisjoint(sentence.vocabulary)]
    for figure in sentence.figures:
        if (
            figure.in_range
            or figure.is_factor
            or figure.first in sentence.operands
            or figure.hedge not in ("", ABOUT, EXACTLY)
        ):
            continue
        for cue in cues:
            if not cue.suits(figure) or not (span := _cue_span(sentence, figure, cue)):
                continue
            is_share = figure.per not in ("", *generic) or sentence.word(span[1]) in _RESTRICTS
            if not is_share and not _is_qualified(sentence, *span):
                is_plain = _ends_plainly(sentence, figure, *span) and _opens_plainly(sentence, span[0])
                yield Mention(cue.key, figure, _subject(sentence, figure, *span, generic), is_plain, *span)
            break


def names_in(sentence: Sentence) -> Iterator[str]:
    """Each run of words that looks like a product's name, for a paragraph's topic."""
    index = 0
    while index < len(sentence.words):
        end = index
        while end < len(sentence.words) and _is_name_word(sentence, end, frozenset()):
            end += 1
        if end > index and any(char.isdigit() for char in "".join(sentence.words[index:end])):
            yield _name(sentence, index, end, frozenset())
        index = end + 1
