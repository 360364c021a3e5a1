"""The few shapes in which a sentence gives a figure to a name."""

import itertools
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

from validator.calc.figure import Figure
from validator.claims.copies.cues import Wording
from validator.text.tokens import NAME, Sentence
from validator.text.words import PREPOSITIONS, describes, word_set

# How a figure is tied to its name: it only shares a sentence with it, stands in a list after it, is owned by it, or
# is what the name is said to have.
NEAR, LISTED, OWNED, STATED = range(4)
OWN = -1  # in place of a name's token: the record that holds the text

_MOST_WORDS, _MOST_SPECS = 4, 12
_ARTICLES = word_set("a an the")
_LINKS = word_set("of is : =")
_SEPARATORS = ((",", "and"), (",",), ("and",), ("at",), ("/",), (";",))
_HAS = (
    *((verb,) for verb in ("has", "offers", "provides", "carries", "packs", "features")),
    *(("is", "rated", "at"), ("is", "rated", "for"), ("comes", "with"), ("ships", "with")),
)
_OPENS_A_CLAUSE = word_set("; : while whereas but") | {""}
_QUALIFIES = PREPOSITIONS | word_set("or when if / + - x * × = more less each apiece")


class Spec(NamedTuple):
    """A figure and the words that describe it, as in `a TDP of 750 W`. It ends before the token `end`."""

    figure: Figure
    wording: Wording
    end: int


class Mention(NamedTuple):
    """A figure, and how its sentence ties it to a name.

    `name` is the index of a token. `list` holds the specs that it stands among. It `is_plain` if the sentence
    says no more.
    """

    spec: Spec
    name: int | None = None
    tie: int = NEAR
    list: tuple[Spec, ...] = ()
    is_qualified: bool = False
    is_plain: bool = False


def _opens_a_clause(word: str) -> bool:
    """Says whether a clause starts after this word. A picture, such as a tick, is no part of the sentence."""
    return word in _OPENS_A_CLAUSE or unicodedata.category(word[0]) == "So"


def _describing(sentence: Sentence, start: int, step: int = 1) -> list[str]:
    words = (sentence.word(start + step * count) for count in range(_MOST_WORDS))
    return list(itertools.takewhile(describes, words))[::step]


def _spec(sentence: Sentence, index: int, lead: list[str]) -> Spec | None:
    if not (figure := sentence.figure(index)) or figure.foreign or figure.is_factor:
        return None
    has_of = sentence.word(index + 1) == "of"
    tail = _describing(sentence, index + 1 + has_of)
    inside = [*figure.qualifiers, *([figure.unit.symbol.lower()] if figure.unit else [])]
    phrase = [*(lead or [sentence.word(index - 1)]), "#", *tail, ",", *inside]
    wording = Wording([*lead, *figure.qualifiers, *tail], phrase)
    return Spec(figure, wording, index + 1 + (has_of + len(tail) if tail else 0))


def _spec_from(sentence: Sentence, start: int) -> Spec | None:
    if sentence.word(start) in _ARTICLES:
        start += 1
    lead = _describing(sentence, start)
    index = start + len(lead)
    return _spec(sentence, index + bool(lead and sentence.word(index) in _LINKS), lead)


def _skip(sentence: Sentence, start: int, phrases: tuple[tuple[str, ...], ...]) -> int:
    """Returns the index of the token after whichever phrase stands at `start`, or 0 if none does."""
    fits = (len(words) for words in phrases if tuple(sentence.words[start : start + len(words)]) == words)
    return next((start + size for size in fits), 0)


def _specs_from(sentence: Sentence, start: int) -> list[Spec]:
    found: list[Spec] = []
    while start and len(found) < _MOST_SPECS and (spec := _spec_from(sentence, start)):
        found.append(spec)
        start = _skip(sentence, spec.end, _SEPARATORS)
    return found


def _before(sentence: Sentence, name: int) -> int:
    """Returns the index of the token before a name and its article."""
    return name - 1 - (sentence.word(name - 1) in _ARTICLES or sentence.word(name - 1) == "each")


def _tied(
    sentence: Sentence, specs: list[Spec], name: int, tie: int, *, opens: bool = False
) -> Iterator[Mention]:
    is_qualified = bool(specs) and sentence.word(specs[-1].end) in _QUALIFIES
    is_plain = bool(specs) and opens and specs[-1].end == len(sentence.words)
    return (Mention(spec, name, tie, tuple(specs), is_qualified, is_plain) for spec in specs)


def _has(sentence: Sentence, token: int, name: int) -> Iterator[Mention]:
    """Finds the shape `The MI300X has 192 GB of HBM3 and a 750 W TDP.`"""
    before = _before(sentence, token)
    specs = (
        _specs_from(sentence, _skip(sentence, token + 1, _HAS))
        if _opens_a_clause(sentence.word(before))
        else []
    )
    return _tied(sentence, specs, name, STATED, opens=before < 0)


def _lists(sentence: Sentence, token: int, name: int) -> Iterator[Mention]:
    """Finds the shapes `MI300X (192 GB, 5.3 TB/s)` and `MI300X: 192 GB, 5.3 TB/s`."""
    opener = sentence.word(token + 1)
    is_list = opener == "(" or (opener == ":" and _before(sentence, token) < 0)
    return _tied(sentence, _specs_from(sentence, token + 2) if is_list else [], name, LISTED)


def _owned_from(sentence: Sentence, start: int, name: int, *, opens: bool) -> Iterator[Mention]:
    spec = _spec_from(sentence, start)
    is_said = bool(spec and sentence.word(sentence.index(spec.figure.start) - 1) == "is")
    return _tied(sentence, [spec] if spec else [], name, OWNED, opens=opens and is_said)


def _owns(sentence: Sentence, token: int, name: int) -> Iterator[Mention]:
    """Finds the shapes `the MI300X's 750 W TDP` and `The MI300X's TDP is 750 W.`"""
    if sentence.word(token + 1) not in ("'s", "’s"):
        return iter(())
    return _owned_from(sentence, token + 2, name, opens=_before(sentence, token) < 0)


def _of_the(sentence: Sentence, token: int, name: int) -> Iterator[Mention]:
    """Finds the shape `The TDP of the MI300X is 750 W.`"""
    before = _before(sentence, token)
    lead = _describing(sentence, before - 1, -1) if sentence.word(before) == "of" else []
    spec = _spec(sentence, token + 2, lead) if lead and sentence.word(token + 1) == "is" else None
    start = _before(sentence, before - len(lead))
    return _tied(
        sentence,
        [spec] if spec and _opens_a_clause(sentence.word(start)) else [],
        name,
        OWNED,
        opens=start < 0,
    )


_SHAPES: tuple[Callable[[Sentence, int, int], Iterator[Mention]], ...] = (_has, _lists, _owns, _of_the)


def _of_own_record(sentence: Sentence, *, is_topic: bool) -> Iterator[Mention]:
    """Finds the shapes `It has 192 GB.`, `Its TDP is 750 W.` and `tdp_w is 750`."""
    if is_topic and sentence.word(0) == "it":
        yield from _has(sentence, 0, OWN)
    if is_topic and sentence.word(0) == "its":
        yield from _owned_from(sentence, 1, OWN, opens=True)
    if NAME in sentence.words:
        return
    for index, word in enumerate(sentence.words):
        is_said = (
            "_" in word
            and sentence.word(index + 1) in _LINKS
            and _opens_a_clause(sentence.word(_before(sentence, index)))
        )
        if is_said and (spec := _spec(sentence, index + 2, [word])):
            yield from _tied(sentence, [spec], OWN, LISTED)


def mentions(sentence: Sentence, *, has_own: bool = False, is_topic: bool = False) -> list[Mention]:
    """Returns a mention for each figure of a sentence that could repeat a field.

    `has_own` says that a record holds the text, and `is_topic` that nothing but that record has been named
    yet.
    """
    # `8x MI300X` is more than one.
    names = (
        index for index, word in enumerate(sentence.words) if word == NAME and not sentence.figure(index - 1)
    )
    tied = [mention for index in names for shape in _SHAPES for mention in shape(sentence, index, index)]
    if has_own:
        tied += _of_own_record(sentence, is_topic=is_topic)
    by_figure = {mention.spec.figure.start: mention for mention in tied}
    found = []
    for index, figure in enumerate(sentence.at):
        if figure and figure.start in by_figure:
            found.append(by_figure[figure.start])
        elif figure:
            is_linked = sentence.word(index - 1) in _LINKS
            if spec := _spec(sentence, index, _describing(sentence, index - 2, -1) if is_linked else []):
                found.append(Mention(spec))
    return found
