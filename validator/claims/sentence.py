"""A sentence whose tokens are each classified once: as a figure, a word of the lexicon, or something else."""

import bisect
from collections.abc import Iterable
from functools import lru_cache

from validator.calc.exact import Fraction
from validator.claims.figure import ABOUT, AT_LEAST, AT_MOST, EXACTLY, Figure
from validator.claims.lexicon import (
    CLASSES,
    CODES,
    FACTORS,
    NAME,
    NUMBERS,
    OTHER_SYMBOL,
    PHRASE_STARTS,
    PLAIN_WORD,
    POSSESSIVE,
    WIKILINK,
)
from validator.claims.numerals import NumeralReader, verbal
from validator.model import Span
from validator.text.tokens import LABEL, LINK, NUMBER, SYMBOL, WORD, tokens

_HEDGES = {word: hedge for hedge in (AT_LEAST, AT_MOST, EXACTLY, ABOUT) for word in CLASSES[hedge]}
_FACTOR_HEDGES = {"over": AT_LEAST, "under": AT_MOST}
_NUMBERED, _SIGNS = CLASSES["NUMBERED"], {"-": "-", "−": "-", "+": "+"}
_IS_SPECIAL = frozenset((*PHRASE_STARTS, *FACTORS, *NUMBERS))


# For a word that only matters as the start of a phrase, those that may come next.
_SECOND_WORDS = {
    start: frozenset(phrase.split()[1] for phrase in CODES if phrase.startswith(start + " "))
    for start in PHRASE_STARTS - FACTORS.keys() - NUMBERS.keys()
}


@lru_cache(maxsize=65536)
def _classified(kind: str, text: str) -> tuple[str, str, str]:
    """A token's word and shape, and the word again if it may be a number or start a phrase. A quote has no shape."""
    word = text.lower().replace("’", "'")
    special = word if word in _IS_SPECIAL else ""
    if kind == LABEL:
        return text, NAME, ""
    if kind == WORD and word in CODES and (len(text) > 1 or text in ("a", "A")):
        return word, CODES[word], special
    if kind == SYMBOL:
        return word, "" if word in "'\"“”‘" else CODES.get(word, OTHER_SYMBOL), special
    if word.endswith("'s"):
        return word, POSSESSIVE, special
    is_plain = kind == WORD and len(text) > 1 and text[1:].islower() and text.replace("-", "").isalpha()
    code = WIKILINK if kind == LINK else PLAIN_WORD if is_plain else NAME
    return word if len(text) > 1 else text + " ", code, special


class Sentence:
    """Parallel lists, one item a token. `shape` has a character for each; a figure's word is `#`."""

    __slots__ = ("at", "figures", "prose", "shape", "spans", "words")

    def __init__(
        self, prose: str, words: list[str], shape: str, spans: list[Span], at: list[Figure | None]
    ) -> None:
        self.prose = prose
        self.words = words
        self.shape = shape
        self.spans = spans
        self.at = at
        self.figures = [figure for figure in at if figure]

    def word(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

    def figure(self, index: int) -> Figure | None:
        return self.at[index] if 0 <= index < len(self.at) else None

    def raw(self, index: int) -> str:
        return self.prose[slice(*self.spans[index])]

    def index(self, offset: int) -> int:
        """The first token that starts at or after an offset."""
        return bisect.bisect_left(self.spans, (offset, 0))

    def is_joined(self, index: int) -> bool:
        """Whether a token follows the one before it with no space."""
        return 0 < index < len(self.spans) and self.spans[index][0] == self.spans[index - 1][1]

    def has(self, name: str, start: int, end: int) -> bool:
        return not CLASSES[name].isdisjoint(self.words[max(start, 0) : max(end, 0)])

    def without(self, spans: Iterable[Span]) -> "Sentence":
        dropped = {index for start, end in spans for index in range(self.index(start), self.index(end))}
        if not dropped:
            return self
        kept = [index for index in range(len(self.words)) if index not in dropped]
        words, shape = [self.words[i] for i in kept], "".join(self.shape[i] for i in kept)
        return Sentence(self.prose, words, shape, [self.spans[i] for i in kept], [self.at[i] for i in kept])

    def with_figures(self, figures: dict[int, Figure]) -> "Sentence":
        at = [figures.get(index, figure) for index, figure in enumerate(self.at)]
        return Sentence(self.prose, self.words, self.shape, self.spans, at) if figures else self

    def with_labels_as_names(self) -> "Sentence":
        """Outside arithmetic, a year or a model's number is no figure."""
        if not any(figure.is_label for figure in self.figures):
            return self
        at = [None if figure and figure.is_label else figure for figure in self.at]
        shape = "".join(
            code if new is old else NAME for code, new, old in zip(self.shape, at, self.at, strict=True)
        )
        words = [word if new is old else "0" for word, new, old in zip(self.words, at, self.at, strict=True)]
        return Sentence(self.prose, words, shape, self.spans, at)

    def after(self, earlier: "Sentence") -> "Sentence":
        """The two as one sentence, with a comma between."""
        gap = (earlier.spans[-1][1],) * 2
        words, shape = [*earlier.words, ",", *self.words], earlier.shape + CODES[","] + self.shape
        return Sentence(
            self.prose, words, shape, [*earlier.spans, gap, *self.spans], [*earlier.at, None, *self.at]
        )


class _Builder:
    def __init__(self, prose: str, start: int, end: int) -> None:
        self.prose = prose
        self.reader = NumeralReader(tokens(prose, start, end), prose)
        self.words: list[str] = []
        self.shape: list[str] = []
        self.spans: list[Span] = []
        self.at: list[Figure | None] = []

    def add(self, word: str, code: str, span: Span, figure: Figure | None = None) -> None:
        self.words.append(word)
        self.shape.append(code)
        self.spans.append(span)
        self.at.append(figure)

    def pop(self) -> int:
        del self.words[-1], self.shape[-1], self.at[-1]
        return self.spans.pop()[0]

    def last(self, joined_to: int | None = None) -> str:
        return self.words[-1] if self.words and joined_to in (None, self.spans[-1][1]) else ""

    def add_figure(self, figure: Figure) -> None:
        """It takes the sign and the hedge that stand before it."""
        if self.last() in _SIGNS and self.last(figure.start):
            before = self.prose[self.spans[-1][0] - 1 : self.spans[-1][0]]
            if not (before.isalnum() or (before and before in ")]%")):
                figure.sign, figure.start = _SIGNS[self.last()], self.pop()
        word, shape = self.last(), figure.shape
        if hedge := _HEDGES.get(word) or (shape in "XP" and _FACTOR_HEDGES.get(word)):
            is_relation = word == "≈" and self.words[-2:-1] not in ([], ["="], ["is"], ["("])
            follows_operand = len(self.words) > 1 and self.words[-2] in ("#", ")")
            if not is_relation and not (follows_operand and word in ("<", ">", "up to")):
                figure.hedge, figure.start = hedge, self.pop()
                word = self.last()
        if word == "=" and self.shape[-2:-1] == [NAME] and not figure.labels:
            figure.name = self.words[-2]
        figure.is_setting = not figure.unit and (figure.name or word) in CLASSES["SETTING"]
        figure.text = " ".join(self.prose[figure.start : figure.end].split())
        self.add("#", shape, (figure.start, figure.end), figure)

    def number(self, index: int) -> int:
        reader, start = self.reader, self.reader.tokens[index][2]
        currency = self.last(start) if (last := self.last()) in ("$", "€", "£", "¥") else ""
        figure = reader.read(index, currency)
        is_numbered = (
            figure and not figure.unit and last in _NUMBERED and not self.prose[self.spans[-1][0]].islower()
        )
        if figure is None or is_numbered:
            end = reader.tokens[reader.at - 1][3]
            self.add(self.prose[start:end].lower(), NAME, (start, end))
            return reader.at
        figure.start = self.pop() if currency else start
        if (
            reader.text() == "/"
            and reader.text(2) in ("of", "the")
            and reader.text(1).isdigit()
            and self.is_fraction(figure)
        ):
            figure.written = verbal(figure.value / int(reader.text(1)), figure.digits, is_factor=True).written
            reader.at += 2
            figure.is_factor, figure.is_verbal, figure.end = True, True, reader.tokens[reader.at - 1][3]
        self.add_figure(figure)
        return reader.at

    def is_fraction(self, figure: Figure) -> bool:
        """`1/8 of`."""
        below, is_alone = self.reader.text(1), self.last() not in CLASSES["OPERATOR"] | CLASSES["RELATION"]
        return (
            is_alone
            and self.reader.is_joined()
            and not figure.unit
            and len(below) < 3
            and 0 < figure.value < int(below)
        )

    def special_word(self, index: int, word: str) -> int:
        """A phrase, or a number in words."""
        found, size = self.reader.tokens, 1
        for length in (3, 2) if word in PHRASE_STARTS else ():
            if (phrase := " ".join(token[1] for token in found[index : index + length]).lower()) in CODES:
                # In `60% more than 80 GB` the words are a comparison, and no bound.
                is_bound = self.last() != "#" and found[index + length][1][:1] in "~$0123456789"
                word, size = (
                    (phrase, length)
                    if is_bound or not phrase.endswith(" than") or phrase in CLASSES["VERSUS"]
                    else (word, 1)
                )
                break
        span = (found[index][2], found[index + size - 1][3])
        self.reader.at = index + size
        if word in FACTORS:
            self.add_figure(verbal(FACTORS[word], span, is_factor=True))
        elif word in NUMBERS:
            figure = verbal(Fraction(NUMBERS[word]), span, is_factor=False)
            figure.is_factor = self.reader.text() == "times" and not self.reader.text(1)[:1].isdigit()
            self.reader.at += figure.is_factor
            self.reader.suffix(figure)
            self.add_figure(self.reader.finish(figure))
        else:
            self.add(*((word, CODES[word]) if size > 1 else _classified(*found[index][:2])[:2]), span)
        return self.reader.at

    def build(self) -> Sentence:
        found, index = self.reader.tokens, 0
        words, shape, spans, at = self.words, self.shape, self.spans, self.at
        while (token := found[index])[1]:
            if token[0] == NUMBER:
                index = self.number(index)
                continue
            word, code, special = _classified(token[0], token[1])
            if special and (
                special not in _SECOND_WORDS or found[index + 1][1].lower() in _SECOND_WORDS[special]
            ):
                index = self.special_word(index, special)
                continue
            if code:  # most of the time goes here, so `add` is written out
                words.append(word)
                shape.append(code)
                spans.append(token[2:])
                at.append(None)
            index += 1
        return Sentence(self.prose, words, "".join(shape), spans, at)


@lru_cache(maxsize=128)
def read_sentence(prose: str, start: int, end: int) -> Sentence:
    """Several readers share the result, so none may change it."""
    return _Builder(prose, start, end).build()
