"""Named patterns over token classes, compiled to regular expressions over a sentence's shape.

An element is a class, a word, or several joined by `|`; `:name` captures it, and `?` makes it optional.
`..6` is a gap of up to six tokens that holds no barrier and none of the figures in question, and
`..6-WORD|CLASS` keeps those out of the gap as well. `$` is the end of the sentence.

A reader marks the stated figure as STATED, and the figures that it may be about as LIKE.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from validator.claims import lexicon
from validator.claims.figure import Figure
from validator.claims.sentence import Sentence

STATED, LIKE = "S", "F"
_SHAPES = {
    "STATED": STATED,
    "LIKE": LIKE,
    "COUNT": lexicon.COUNT,
    "MEASURE": lexicon.MEASURE,
    "FACTOR": lexicon.FACTOR,
    "PERCENT": lexicon.PERCENT,
    "FIGURE": "".join(lexicon.FIGURE_SHAPES),
    "WORD": lexicon.PLAIN_WORD,
    "NAME": lexicon.NAME + lexicon.WIKILINK,
    "OWNER": lexicon.POSSESSIVE,
}
_ELEMENT = re.compile(
    r"(?:\.\.(?P<gap>[0-9]+)-?)?(?P<choices>.*?)(?::(?P<name>[a-z]+))?(?P<optional>(?<=.)\?)?"
)
_WINDOW = 45


def _characters(choices: str) -> str:
    words = (
        lexicon.CLASSES.get(choice, {choice.replace("_", " ")}) for choice in choices.split("|") if choice
    )
    return "".join(_SHAPES.get(word) or lexicon.CODES[word] for group in words for word in sorted(group))


def _compile(element: str) -> str:
    parts = _ELEMENT.fullmatch(element)
    if element == "$" or parts is None:
        return r"\Z"
    if parts["gap"]:
        return f"[^{_characters('STATED|LIKE|BARRIER|' + parts['choices'])}]{{0,{parts['gap']}}}?"
    token = f"[{_characters(parts['choices'])}]"
    return (f"(?P<{parts['name']}>{token})" if parts["name"] else token) + (parts["optional"] or "")


class Match:
    def __init__(self, found: re.Match[str], sentence: Sentence, offset: int) -> None:
        self.sentence = sentence
        self._found = found
        self._offset = offset
        self.first, self.end = found.start() + offset, found.end() + offset

    def index(self, name: str) -> int:
        """Negative if the pattern did not capture it."""
        start = self._found.start(name) if name in self._found.re.groupindex else -1
        return start + self._offset if start >= 0 else -1

    def word(self, name: str) -> str:
        return self.sentence.word(self.index(name))

    def __getitem__(self, name: str) -> Figure:
        figure = self.sentence.figure(self.index(name))
        assert figure is not None
        return figure


class View:
    """The shape of a sentence around one stated figure."""

    def __init__(self, sentence: Sentence, stated: int, like: list[int]) -> None:
        self.sentence = sentence
        self.offset = max(stated - _WINDOW, 0)
        shape = list(sentence.shape[self.offset : stated + _WINDOW])
        for index in like:
            if 0 <= index - self.offset < len(shape):
                shape[index - self.offset] = LIKE
        shape[stated - self.offset] = STATED
        self.shape = "".join(shape)


class Pattern:
    """`example` holds, and is the pattern's test."""

    def __init__(self, name: str, elements: str, example: str = "") -> None:
        self.name = name
        self.elements = elements
        self.example = example

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        return re.compile("".join(map(_compile, self.elements.split())))

    def search(self, view: View) -> Match | None:
        found = self._regex.search(view.shape)
        return Match(found, view.sentence, view.offset) if found else None

    def at(self, sentence: Sentence, index: int) -> Match | None:
        found = self._regex.match(sentence.shape, index)
        return Match(found, sentence, 0) if found else None

    def at_any(self, sentence: Sentence) -> bool:
        return self._regex.search(sentence.shape) is not None

    def all(self, sentence: Sentence) -> Iterator[Match]:
        """The match that starts at each token, so that they may overlap."""
        index = 0
        while found := self._regex.search(sentence.shape, index):
            yield Match(found, sentence, 0)
            index = found.start() + 1
