"""The English words that hold a sentence together, and so describe no figure."""

import re
from functools import lru_cache


def word_set(words: str) -> frozenset[str]:
    """Returns the set of the words in a text, which whitespace parts."""
    return frozenset(words.split())


DETERMINERS = word_set("the a an its their our your this that these those all")
PREPOSITIONS = word_set(
    """of at on in for with from to by over across into per as than under above below between through without
    within via among vs vs. versus against"""
)
CONJUNCTIONS = word_set(
    """and or nor so then but yet thus hence therefore when while whereas where which who if because since
    although though unless however despite after before until even i.e. e.g."""
)
VERBS = word_set(
    """is are was were be been being has have had would could should can will may must gives give giving yields
    yield yielding implies means makes make making leaves leaving takes take taking needs need requires require
    occupies holds uses costs get gets becomes equals"""
)
NEGATIONS = word_set("not no never isn't cannot doesn't")
FUNCTION_WORDS = (
    DETERMINERS
    | PREPOSITIONS
    | CONJUNCTIONS
    | VERBS
    | NEGATIONS
    | word_set("it it's that's we you they each every apiece only just also times plus minus")
)


_DESCRIBES = re.compile(r"[^\W\d]|[0-9]+['’]s$|\[\[").match


def describes(word: str) -> bool:
    """Says whether a word may be a noun or an adjective."""
    return word not in FUNCTION_WORDS and bool(_DESCRIBES(word))


@lru_cache(maxsize=16384)
def singular(word: str) -> str:
    """Returns the singular of a regular English plural, judging by its ending alone."""
    if word.endswith(("sses", "ches", "xes")) and word != "caches":
        return word[:-2]
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word if word.endswith("ss") else word.removesuffix("s")
