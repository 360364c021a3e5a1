"""Reads the words before a figure that make it a bound, such as "under" and "more than"."""

import re

from validator.calc.figure import ABOUT, ABOVE, AT_LEAST, AT_MOST, BELOW, Figure
from validator.text.figures import hedge_before

# These are no part of a figure as the unaided reader cuts it, since they also compare two figures.
_WORDS = {
    **dict.fromkeys(("under", "below", "less than", "fewer than"), BELOW),
    **dict.fromkeys(("above", "more than", "greater than"), ABOVE),
}
_LAST_WORDS = tuple(words.split()[-1] for words in _WORDS)
_DENIED = {BELOW: AT_LEAST, ABOVE: AT_MOST}
_CHOICES = "|".join(word.replace(" ", r"\s+") for word in _WORDS)
_BEFORE = re.compile(
    # In "12 GB less than 80 GB" and "half again more than 8", the second figure is no bound.
    rf"(?P<amount>(?:[0-9%×]|\b(?:times|twice|half|percent))\S*\s+(?:[^\s,;:.]{{1,5}}\s+)??)?"
    rf"(?P<denial>\b(?:no|not|never)\s+)?\b(?P<word>{_CHOICES})\s*\Z",
    re.IGNORECASE,
)
_VERBS = frozenset(
    "is are was were be stay stays take takes cost costs need needs use uses has have of in to at and or for".split()
)
OPENING = re.compile(rf"(?:(?:just|well|slightly)\s+)?(?P<word>{_CHOICES}|over)\s+", re.IGNORECASE)
# In "40 GB < 80 GB", the sign sets two figures against each other, and neither is a bound.
_COMPARED = re.compile(
    r"(?<![\w.])[$€£]?[0-9][0-9.,]*+ ?(?:[A-Z%x][A-Za-z/]{0,6}|[mµun]?s)? (?:[<>]=?|[≤≥]) [$€£]?"
)
_SIGNS = frozenset("<>≤≥")
_REACH = 48


def bound_of(word: str) -> str:
    """Returns the kind of bound that a word of `OPENING` makes."""
    return _WORDS.get(" ".join(word.lower().split()), ABOVE)


def _bound_before(text: str, at: int) -> str:
    start = max(at - _REACH, 0)
    if not text[start:at].rstrip().lower().endswith(_LAST_WORDS):
        return ""
    if not (found := _BEFORE.search(text, start, at)):
        return ""
    bound = bound_of(found["word"])
    if found["denial"]:
        return _DENIED[bound]
    is_difference = found["amount"] and found["amount"].split()[-1].lower() not in _VERBS
    return "" if is_difference else bound


def _is_compared(text: str, at: int) -> bool:
    if _SIGNS.isdisjoint(text[max(at - 4, 0) : at]):
        return False
    return any(found.end() == at for found in _COMPARED.finditer(text, max(at - _REACH, 0), at))


def with_words_before(figure: Figure, text: str) -> Figure:
    """Returns a figure with the bound or the hedge that stands just before it in a text."""
    if _is_compared(text, figure.digits[0]):
        return figure.replace(hedge="")
    if figure.is_bound:
        return figure
    hedge = _bound_before(text, figure.start) or figure.hedge or hedge_before(text, figure.start)
    if not hedge and text[max(figure.start - _REACH, 0) : figure.start].rstrip().endswith("≈"):
        hedge = ABOUT
    return figure if hedge == figure.hedge else figure.replace(hedge=hedge)
