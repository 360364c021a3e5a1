"""A sentence as tokens, of which a figure is one."""

import bisect
import itertools
import re
from collections.abc import Collection, Iterable
from functools import cached_property

from validator.calc.figure import Figure
from validator.calc.units import PERCENT as PERCENT_UNIT
from validator.model import Span
from validator.text.figures import figure_in_words, figures_in
from validator.text.numerals import COUNTS, FACTORS, SUPERSCRIPTS
from validator.text.words import describes, singular

# The words that stand for figures. A number that may be part of a name, as in `RTX 4090`, is `NUMBERED`.
COUNT = "#count"
MEASURE = "#measure"
FACTOR = "#factor"
PERCENT = "#percent"
NUMBERED = "#numbered"
NAME = "#name"

_MOST_NOUNS = 4
_PART = rf"[^\W{SUPERSCRIPTS}]"
_TOKEN = re.compile(
    rf"""[a-z]++(?=[ ,)])|https?://\S++|[ie]\.[eg]\b\.?|vs\.|per(?=-)|{_PART}++(?:[-.'’]{_PART}++)*+|['’]s\b
    |\[\[[^\[\]\n,]{{1,200}}\]\]|-->|[-=]>|~=|=~|[<>=!:]=|\*\*|--|<<|>>|//|\+/?-|[{SUPERSCRIPTS}]++|[^\s"“”‘’']""",
    re.VERBOSE,
)
_NUMBER_WORDS = frozenset(word.rpartition(" ")[2] for word in (*COUNTS, *FACTORS)) - {"one"}
_NUMBER_WORDS |= {word.replace(" ", "-") for word in FACTORS} | {f"{word}fold" for word in COUNTS}


class Sentence:
    """A sentence's tokens, in parallel lists: `words` in lower case, their `spans`, and the figure `at` each.

    Each of `names` is a span that is one token.
    """

    def __init__(self, prose: str, start: int, end: int, names: Iterable[Span] = ()) -> None:
        self.prose, self.start, self.end = prose, start, end
        self.words: list[str] = []
        self.spans: list[Span] = []
        self.at: list[Figure | None] = []
        for span in names:
            self._read(start, span[0])
            self._add(NAME, span, None)
            start = span[1]
        self._read(start, end)

    def _add(self, word: str, span: Span, figure: Figure | None) -> None:
        self.words.append(word)
        self.spans.append(span)
        self.at.append(figure)

    def _read(self, start: int, end: int) -> None:
        for figure in figures_in(self.prose, start, end):
            self._read_words(start, figure.start)
            self._add(self._kind(figure), figure.span, figure)
            start = figure.end + (figure.is_adjective and self.prose.startswith("-", figure.end))
        self._read_words(start, end)

    def _read_words(self, start: int, end: int) -> None:
        while True:
            found = list(_TOKEN.finditer(self.prose, start, end))
            words = [token[0].lower() for token in found]
            spelled = None if _NUMBER_WORDS.isdisjoint(words) else self._first_spelled(found, start, end)
            size = bisect.bisect_left(found, spelled.start, key=re.Match.start) if spelled else len(found)
            self.words += words[:size]
            self.spans += map(re.Match.span, found[:size])
            self.at += [None] * size
            if not spelled:
                return
            self._add(self._kind(spelled), spelled.span, spelled)
            start = spelled.end

    def _first_spelled(self, found: list[re.Match[str]], start: int, end: int) -> Figure | None:
        for index, token in enumerate(found):
            if (word := token[0].lower()) in _NUMBER_WORDS:
                is_phrase = index and f"{found[index - 1][0].lower()} {word}" in FACTORS
                if figure := figure_in_words(self.prose, start, found[index - bool(is_phrase)].start(), end):
                    return figure
        return None

    def _kind(self, figure: Figure) -> str:
        if figure.unit:
            return PERCENT if figure.unit is PERCENT_UNIT else MEASURE
        if figure.is_factor:
            return FACTOR
        before = self.raw(len(self.words) - 1) if self.words and not self.at[-1] else ""
        is_named = (
            before.isalpha() and any(map(str.isupper, before[len(self.words) == 1 :])) and len(before) > 1
        )
        return NUMBERED if is_named and figure.text[0].isdigit() and not figure.is_adjective else COUNT

    @cached_property
    def figures(self) -> list[Figure]:
        """Returns the sentence's figures, in order."""
        return [figure for figure in self.at if figure]

    @cached_property
    def shape(self) -> str:
        """Returns the text that patterns match: each word after a space, and a space at the end."""
        return " " + " ".join(word.replace(" ", "_") for word in self.words) + " "

    def word(self, index: int) -> str:
        """Returns the word at an index, or "" outside the sentence."""
        return self.words[index] if 0 <= index < len(self.words) else ""

    def figure(self, index: int) -> Figure | None:
        """Returns the figure at an index, or None if there is none."""
        return self.at[index] if 0 <= index < len(self.at) else None

    def raw(self, index: int) -> str:
        """Returns the token at an index as it stands in the prose."""
        return self.prose[slice(*self.spans[index])]

    def index(self, offset: int) -> int:
        """Returns the index of the first token that starts at or after an offset."""
        return bisect.bisect_left(self.spans, (offset, 0))

    def span(self, first: int, end: int) -> Span:
        """Returns the span of the tokens from `first` up to `end`."""
        return self.spans[first][0], self.spans[end - 1][1]

    def is_joined(self, index: int) -> bool:
        """Says whether a token follows the one before it with no space."""
        return 0 < index < len(self.spans) and self.spans[index][0] == self.spans[index - 1][1]

    def nouns(self, index: int) -> list[str]:
        """Returns the words that describe the figure at an index, as in `KV heads` and `of payload`."""
        start = index + 1 + (self.word(index + 1) == "of")
        return list(itertools.takewhile(describes, self.words[start : start + _MOST_NOUNS]))

    def per(self, figure: Figure) -> frozenset[str]:
        """Returns the things that a figure is given for one of, as in `GB/node` and `GB of cache per query`."""
        index = self.index(figure.start)
        at = index + 1 + (self.word(index + 1) == "of") + len(self.nouns(index))
        found = list(figure.per)
        while self.word(at) in ("per", "a", "an", "each", "apiece"):
            if nouns := self.nouns(at)[:2]:
                found += nouns
            elif self.word(at) in ("each", "apiece"):
                found.append("each")
            at += 1 + len(nouns)
        return frozenset(map(singular, found))

    def has(self, words: Collection[str], start: int = 0, end: int | None = None) -> bool:
        """Says whether any of these words, or pairs of words, is among the tokens from `start` up to `end`."""
        part = self.words[max(start, 0) : None if end is None else max(end, 0)]
        return any(word in words for word in (*part, *map(" ".join, itertools.pairwise(part))))
