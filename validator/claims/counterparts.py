"""Follows a figure from one version of a text to another."""

import bisect
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from validator.model import FieldPath, Span
from validator.syntax.edits import spliced
from validator.text.figures import figure_at, figures_in
from validator.text.page import plain_blocks
from validator.text.sentences import sentence_spans
from validator.text.squeezing import as_compared
from validator.text.words import FUNCTION_WORDS

Texts = Sequence[tuple[FieldPath | None, str]]
# A heading, or a row of a table that bars or spaces lay out.
_OWN_LINE = re.compile(r"^(?=[ \t]*+#|[^\r\n]*?(?:\||[^\s.](?: {2,}+|\t++)\S))[^\r\n]++", re.MULTILINE)
_TOKEN = re.compile(r"[0-9]++(?:[.,][0-9]++)*+|[^\W\d]\w*+")
_MOST_RIVALS, _SMALL_EDIT = 40, 6
# What makes one figure the likely counterpart of another, besides the share of words that their sentences have in common.
_SAME_EDIT, _SAME_NEIGHBOURS = 0.3, 0.5
_LEAST_SCORE, _LEAST_LEAD = 0.3, 0.15


class _Sentence:
    """A sentence or a row. Those that one edit replaces, and those that it puts there, have the same `edit`."""

    def __init__(self, at: FieldPath | None, whole: str, span: Span) -> None:
        self.at, self.whole, self.span = at, whole, span
        self.text = " ".join(whole[slice(*span)].split())
        self.edit = -1
        self.is_in_small_edit = False

    @cached_property
    def digits(self) -> list[Span]:
        return [figure.digits for figure in figures_in(self.whole, *self.span)]

    @cached_property
    def wording(self) -> str:
        """Its text without its figures."""
        start = self.span[0]
        holes = [
            ((max(each.start - start, 0), each.end - start), "\0")
            for each in figures_in(self.whole, *self.span)
        ]
        return "".join(spliced(self.whole[slice(*self.span)], holes).split())

    @cached_property
    def words(self) -> set[str]:
        return set(_TOKEN.findall(self.text.casefold())) - FUNCTION_WORDS

    def marks(self, digits: str) -> Iterator["Mark"]:
        """Yields each place where these digits, or this number in words, stand whole."""
        whole = re.escape(digits).replace(r"\ ", r"\s+")
        edges = (
            (r"(?<![0-9])(?<![0-9][.,])(?<![^\Wx])", r"(?![.,]?[0-9])")
            if digits[-1].isdigit()
            else (r"\b", r"\b")
        )
        for found in re.compile(whole.join(edges), re.IGNORECASE).finditer(self.whole, *self.span):
            yield Mark(self, found.span())


class Mark(NamedTuple):
    """The digits of one figure, in their sentence."""

    sentence: _Sentence
    digits: Span

    @property
    def at(self) -> FieldPath | None:
        """The field that holds it."""
        return self.sentence.at

    @property
    def text(self) -> str:
        """Its digits, or its number in words."""
        return " ".join(self.sentence.whole[slice(*self.digits)].casefold().split())

    @property
    def written(self) -> tuple[object, ...]:
        """Its digits, sign, scale and unit. Its hedge does not count."""
        figure = figure_at(self.sentence.whole, self.digits[0], self.sentence.span[1])
        if not figure:
            return (self.text,)
        unit = figure.unit and (figure.unit.scale, figure.unit.dimension)
        return self.text, figure.sign, figure.suffix, unit, figure.upper and figure.upper.value

    @property
    def neighbours(self) -> tuple[list[str], list[str]]:
        """The words just before it and just after it."""
        whole, (start, end) = self.sentence.whole, self.sentence.span
        before = _TOKEN.findall(whole, max(start, self.digits[0] - 80), self.digits[0])
        return before[-2:], _TOKEN.findall(whole, self.digits[1], min(end, self.digits[1] + 80))[:3]


class Counterpart(NamedTuple):
    """A figure's mark in the other version. Unless it `is_certain`, another figure that is written alike may be meant."""

    mark: Mark
    is_changed: bool
    is_certain: bool


def _sentences(texts: Texts) -> Iterator[_Sentence]:
    for at, text in texts:
        whole, copied = as_compared(text), 0
        for start, end in (*(line.span() for line in _OWN_LINE.finditer(whole)), (len(whole), len(whole))):
            for block in plain_blocks(whole, copied, start):
                yield from (
                    _Sentence(at, whole, span) for span in sentence_spans(whole, block.start, block.end)
                )
            if start < end:
                yield _Sentence(at, whole, (start, end))
            copied = end


def _score(own: Mark, other: Mark) -> float:
    a, b = own.sentence, other.sentence
    shared = (a.words & b.words) - {own.text}
    score = len(shared) / (len(a.words | b.words) or 1)
    if own.neighbours == other.neighbours:
        score += _SAME_NEIGHBOURS
    has_unit = any(own.written[3:4])
    if a.edit == b.edit and (shared or (a.is_in_small_edit and has_unit)):
        score += _SAME_EDIT
    return score


def _is_certain(own: Mark, other: Mark, scores: dict[tuple[Mark, Mark], float]) -> bool:
    """Says whether each of two figures is clearly the other's best match."""
    score = scores[own, other]
    rivals = [value for pair, value in scores.items() if (pair[0] == own) != (pair[1] == other)]
    if score < _LEAST_SCORE or any(value > score - _LEAST_LEAD for value in rivals):
        return False
    # An edit that writes the figure more often than before leaves open which is the old one.
    own_count, other_count = (
        len({pair[side] for pair in scores if pair[side].sentence.edit == other.sentence.edit})
        for side in (0, 1)
    )
    return other_count <= max(own_count, 1) or own.neighbours == other.neighbours


def _matched(own: list[Mark], others: list[Mark]) -> dict[Mark, Counterpart]:
    """Pairs figures that are written alike, the best matches first."""
    if max(len(own), len(others)) > _MOST_RIVALS:
        return {mark: Counterpart(other, False, False) for mark, other in zip(own, others, strict=False)}
    scores = {(mark, other): _score(mark, other) for mark in own for other in others}
    found: dict[Mark, Counterpart] = {}
    taken = set()
    for mark, other in sorted(scores, key=lambda pair: -scores[pair]):
        if mark not in found and other not in taken:
            found[mark] = Counterpart(other, False, _is_certain(mark, other, scores))
            taken.add(other)
    return found


def _by_token(sentences: Sequence[_Sentence]) -> dict[str, list[_Sentence]]:
    found: dict[str, list[_Sentence]] = {}
    for sentence in sentences:
        for token in set(re.findall(r"[0-9]+|[^\W\d]+", sentence.text.casefold())):
            found.setdefault(token, []).append(sentence)
    return found


class Counterparts:
    """Sets the sentences of some texts against those of their other version, which may be earlier or later."""

    def __init__(self, own: Texts, other: Texts) -> None:
        sentences, others = list(_sentences(own)), list(_sentences(other))
        self._by_field: dict[FieldPath | None, list[_Sentence]] = {}
        for sentence in sentences:
            self._by_field.setdefault(sentence.at, []).append(sentence)
        self._pairs: dict[_Sentence, _Sentence] = {}
        self._align(sentences, others)
        self._pair_rest(sentences, others, lambda each: each.text)
        self._pair_rest(sentences, others, lambda each: (each.edit, each.wording))
        self._loose = tuple(map(_by_token, self._unpaired(sentences, others)))
        self._matches: dict[object, dict[Mark, Counterpart]] = {}

    def _align(self, own: list[_Sentence], others: list[_Sentence]) -> None:
        # Imported late, since most runs compare no texts.
        from rapidfuzz.distance import Levenshtein

        blocks = Levenshtein.opcodes(
            [each.text for each in own], [each.text for each in others]
        ).as_matching_blocks()
        start = other_start = 0
        for number, (first, other_first, size) in enumerate(blocks):
            edited = (*own[start:first], *others[other_start:other_first])
            for sentence in edited:
                sentence.edit, sentence.is_in_small_edit = number, len(edited) <= _SMALL_EDIT
            start, other_start = first + size, other_first + size
            self._pairs.update(zip(own[first:start], others[other_first:other_start], strict=True))

    def _unpaired(
        self, own: list[_Sentence], others: list[_Sentence]
    ) -> tuple[list[_Sentence], list[_Sentence]]:
        taken = set(self._pairs.values())
        return [each for each in own if each not in self._pairs], [
            each for each in others if each not in taken
        ]

    def _pair_rest(
        self, own: list[_Sentence], others: list[_Sentence], key: Callable[[_Sentence], object]
    ) -> None:
        """Pairs the sentences that have the same key, where both versions have as many of them."""
        groups: dict[object, tuple[list[_Sentence], list[_Sentence]]] = {}
        for side, sentences in enumerate(self._unpaired(own, others)):
            for sentence in sentences:
                groups.setdefault(key(sentence), ([], []))[side].append(sentence)
        for left, right in groups.values():
            if len(left) == len(right):
                self._pairs.update(zip(left, right, strict=True))

    def _in_pair(self, mark: Mark, other: _Sentence) -> Counterpart | None:
        own = mark.sentence
        if mark.digits in own.digits and len(own.digits) == len(other.digits):
            twin = Mark(other, other.digits[own.digits.index(mark.digits)])
            return Counterpart(twin, twin.written != mark.written, True)
        twins = dict(zip(own.marks(mark.text), other.marks(mark.text), strict=False))
        if mark not in twins and own.text == other.text:
            return Counterpart(
                Mark(other, other.span), False, False
            )  # its digits are in markup, such as LaTeX
        return Counterpart(twins[mark], False, True) if mark in twins else None

    def _among_loose(self, mark: Mark) -> Counterpart | None:
        written = mark.written
        if written not in self._matches:
            token = re.findall(r"[0-9]+|[^\W\d]+", mark.text)[:1]
            own, others = (
                [
                    each
                    for sentence in index.get("".join(token), ())
                    for each in sentence.marks(mark.text)
                    if each.written == written
                ]
                for index in self._loose
            )
            self._matches[written] = _matched(own, others)
        return self._matches[written].get(mark)

    def of(self, at: FieldPath | None, digits: Span) -> Counterpart | None:
        """Returns the counterpart of the figure that has its digits here, or None if the other version has none."""
        sentences = self._by_field.get(at, [])
        index = bisect.bisect_right(sentences, digits[0], key=lambda each: each.span[0]) - 1
        if index < 0:
            return None
        mark = Mark(sentences[index], digits)
        other = self._pairs.get(mark.sentence)
        return self._in_pair(mark, other) if other else self._among_loose(mark)
