"""The ratios and percentages that a sentence states: `1.7x`, `+15%`, `a third of`, `18 to 1`."""

import re
from collections.abc import Iterator

from validator.calc.exact import ONE, Fraction
from validator.calc.prose.figures import EXACTLY, Figure, hedge_before
from validator.calc.prose.sentence import A_PROPORTION, Sentence
from validator.calc.prose.words import CLAUSE_ENDS, DETERMINERS, word_set
from validator.calc.rounding import Written, read_number

UP = word_set(
    "more higher larger bigger greater above up increase increases increased rise rises rose gain gains "
    "lifts lift uplift grows grew growth premium longer wider dearer raises raised climbs climbed jump jumps adds"
)
DOWN = word_set(
    "less lower smaller fewer below down under decrease drop drops dropped fell falls cut cuts cutting saves "
    "saving savings reduction reduces reduced cheaper shorter discount shrinks off loss loses behind short trails"
)
_EITHER = word_set(
    "faster slower speedup speed-up slowdown better worse improvement improves improved gap ahead lead advantage"
)
COMPARATIVES = UP | DOWN | _EITHER
_AFTER_RATIO = (
    COMPARATIVES | DETERMINERS | CLAUSE_ENDS | word_set(") ( of from as vs over what in on at when to")
)
_WORDS = {
    **dict.fromkeys(("twice", "double", "doubles", "doubled", "doubling"), Fraction(2)),
    **dict.fromkeys(("triple", "triples", "tripled"), Fraction(3)),
    **dict.fromkeys(("quadruple", "quadruples", "quadrupled"), Fraction(4)),
    **dict.fromkeys(("half", "halves", "halved", "halving", "one-half"), Fraction(1, 2)),
    "two-thirds": Fraction(2, 3),
    "three-quarters": Fraction(3, 4),
    "one-third": Fraction(1, 3),
}
_MAKES_A_NOUN = word_set(
    "the other first second a each per-direction this that lower upper top bottom both two"
)
_PARTS = {"third": 3, "quarter": 4, "fifth": 5, "sixth": 6, "eighth": 8, "tenth": 10}
_RATIO_WORDS = frozenset(_WORDS) | frozenset(_PARTS) | word_set("ratio /")
_POINTS = word_set("percentage points point")
_AFTER_WORDED = _AFTER_RATIO | {""}
_RATIO_NAMES = word_set("ratio factor speedup slowdown")
RATIO_CUES = _RATIO_WORDS | _RATIO_NAMES | _POINTS | word_set("times x 1 one") | {A_PROPORTION}


def _worded(sentence: Sentence, index: int) -> Figure | None:
    word, first, following = sentence.words[index], index, sentence.word(index + 1)
    if word in _PARTS and sentence.word(index - 1) in ("a", "an", "one") and following in ("of", "the", "as"):
        value, first = Fraction(1, _PARTS[word]), index - 1
    elif word in _WORDS and not (
        sentence.word(index - 1) in _MAKES_A_NOUN or sentence.word(index - 1).endswith("'s")
    ):
        is_adjective = (
            word in ("half", "double", "triple")
            and following not in _AFTER_RATIO | {""}
            and not following.endswith("'s")
        )
        if following == "per" or (is_adjective and not sentence.word(index + 2).endswith("'s")):
            return None
        value = _WORDS[word]
    else:
        return None
    figure = Figure(Written(value, ONE, False), first, index + 1)
    figure.hedge, figure.lead = hedge_before(sentence.words, first)
    return figure


def _is_ratio(sentence: Sentence, figure: Figure) -> bool:
    """`1.7x the` is a ratio; `4x L4` is a count."""
    following = sentence.word(figure.end)
    if figure.is_factor:
        if figure.written.is_decimal or following in _AFTER_WORDED or _names_quality(sentence, figure):
            return True
        return any(word.endswith("'s") for word in sentence.words[figure.end : figure.end + 3])
    if figure.unit is not None:
        return figure.is_percent and sentence.word(figure.lead - 1) not in ("within", "±", "+/-")
    if following in ("times", "x") and sentence.word(figure.end + 1) in _AFTER_WORDED:
        figure.end += 1
        return True
    if following in (":", "to") and _is_to_one(sentence, figure):
        figure.end += 2
        return True
    if _RATIO_NAMES.isdisjoint(sentence.vocabulary):
        return figure.noun == "pp" or following in _POINTS
    name = sentence.word(figure.lead - 1 - (sentence.word(figure.lead - 1) in ("of", "is")))
    is_named = name in _RATIO_NAMES and (following in _AFTER_WORDED or name != sentence.word(figure.lead - 1))
    return is_named or figure.noun == "pp" or following in _POINTS


def _is_to_one(sentence: Sentence, figure: Figure) -> bool:
    """`32.5:1`, `about 18 to one`; but `from 8 to 1` is a change."""
    joint, one, following = (sentence.word(figure.end + step) for step in range(3))
    if joint == ":":
        return one == "1" and f"{sentence.raw[figure.first]}:1" in sentence.text
    is_closed = following in CLAUSE_ENDS or following in ("", "(", ")", "ratio")
    return (
        joint == "to" and one in ("1", "one") and is_closed and "from" not in sentence.words[: figure.first]
    )


def stated_ratios(sentence: Sentence) -> Iterator[tuple[Figure, Fraction | None]]:
    """Each ratio, with the slack that it gets if it is a word rather than digits."""
    for figure in sentence.figures:
        if (
            figure.dimension
            or figure.in_range
            or figure.first in sentence.operands
            or figure.first in sentence.results
        ):
            continue
        # `Not 2x` denies a ratio, and `At 90% load` sets a condition.
        is_stated = sentence.word(figure.lead - 1) != "not" and (figure.lead, sentence.words[0]) != (1, "at")
        if is_stated and _is_ratio(sentence, figure):
            sentence.operands.update(range(figure.first + 1, figure.end))  # the 1 of `18 to 1`
            yield figure, None
    for index in () if _RATIO_WORDS.isdisjoint(sentence.vocabulary) else sentence.positions(_RATIO_WORDS):
        if sentence.words[index] == "ratio":
            for at in (index - 1, index + 1, index + 2):
                if re.fullmatch(r"[0-9]{1,4}:1", sentence.word(at)):
                    yield Figure(read_number(sentence.words[at][:-2]), at, at + 1), None
        elif ratio := (_fraction if sentence.words[index] == "/" else _worded)(sentence, index):
            yield ratio, Fraction(1, 50 if ratio.hedge == EXACTLY else 5 if ratio.hedge else 8)


def _names_quality(sentence: Sentence, figure: Figure) -> bool:
    following = sentence.raw[figure.end]
    return (
        following.isalpha()
        and following.islower()
        and (not following.endswith("s") or following == "less")
        and figure.end + 1 not in sentence.figure_at
    )


def _fraction(sentence: Sentence, slash: int) -> Figure | None:
    """`3/4 of`."""
    above, below = sentence.figure_at.get(slash - 1), sentence.figure_at.get(slash + 1)
    if not (
        above and below and above.is_count and below.is_count and sentence.word(slash + 2) in ("of", "the")
    ):
        return None
    if not 0 < above.value < below.value <= 16 or above.first in sentence.operands:
        return None
    sentence.operands.update((above.first, below.first))
    figure = Figure(Written(above.value / below.value, ONE, False), above.first, below.end)
    figure.hedge, figure.lead = above.hedge, above.lead
    return figure
