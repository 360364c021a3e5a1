"""Cuts text into sentences of bounded length, which is what keeps reading linear in the text."""

import re
from collections.abc import Iterator
from functools import cached_property

from validator.calc.prose.figures import Figure, scan
from validator.calc.prose.tokens import token_spans, tokenize
from validator.calc.prose.words import CLAUSE_ENDS
from validator.model import Span

MAX_SENTENCE = 1500
_SHORTEST_WRAPPED_LINE = 55

_FULL_STOP = re.compile(r"[.!?][\"')\]*]*+\s++")
_ABBREVIATION = re.compile(r"(?:^|[\s(])(?:vs|i\.e|e\.g|approx|cf|eq|fig|no|incl|ca|avg)$", re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]*+(?:\r\n|\r|\n|$)")
_MARKER = re.compile(r"[ \t]*+(?:[-*+•>]|#{1,6}|[0-9]{1,2}[.)])[ \t]+")


def blocks(text: str) -> Iterator[Span]:
    """Paragraphs, list items and table rows. A line that was only wrapped runs on."""
    if "\n" not in text and "\r" not in text:
        marker = _MARKER.match(text)
        yield marker.end() if marker else 0, len(text)
        return
    start, wrapped = 0, False
    for line in _LINE.finditer(text):
        content = line.group().strip()
        marker = _MARKER.match(text, line.start(), line.end())
        continues = content[:1].islower() or content[:1] in ("=", "≈", "(", "/") or wrapped
        if marker or not content or content[0] == "|" or not continues:
            if line.start() > start:
                yield start, line.start()
            start = marker.end() if marker else line.start()
        wrapped = (len(content) >= _SHORTEST_WRAPPED_LINE and content[0] not in "#|") or content.endswith(
            ("=", " x", ",")
        )
    if start < len(text):
        yield start, len(text)


def sentence_spans(text: str, start: int, end: int) -> Iterator[Span]:
    for stop in _FULL_STOP.finditer(text, start, end):
        at = stop.start()
        if not (text[at - 1].isalpha() and _ABBREVIATION.search(text[max(at - 7, start) : at])):
            yield start, at
            start = stop.end()
    yield start, end


def bounded_spans(text: str, start: int, end: int) -> Iterator[tuple[int, int, bool]]:
    """Pieces of an over-long sentence, and whether each is cut only where clauses end."""
    clean_start = True
    while end - start > MAX_SENTENCE:
        cut = max(text.rfind(mark, start + MAX_SENTENCE // 2, start + MAX_SENTENCE) for mark in ("; ", ", "))
        clean_end, cut = cut > 0, cut if cut > 0 else start + MAX_SENTENCE
        yield start, cut, clean_start and clean_end
        start, clean_start = cut + clean_end, clean_end
    yield start, end, clean_start


class Sentence:
    """Forms address a sentence by token index."""

    def __init__(self, text: str, offset: int = 0) -> None:
        self.text = text
        self.offset = offset
        self.raw, self.words = tokenize(text)
        self.vocabulary = set(self.words)
        self.figures = scan(self.raw, self.words, text)
        self.figure_at = {figure.first: figure for figure in self.figures}
        self.results: set[int] = set()  # first tokens of the figures that some form has judged
        self.operands: set[int] = set()  # and of those inside written arithmetic

    def word(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

    def has(self, wanted: frozenset[str], start: int, end: int) -> bool:
        return not wanted.isdisjoint(self.words[max(start, 0) : end])

    def figures_in(self, start: int, end: int) -> list[Figure]:
        return [figure for figure in self.figures if start <= figure.first < end]

    def free_figures(self) -> list[Figure]:
        """The figures that may be operands of a claim in words."""
        return [f for f in self.figures if f.first not in self.operands and not (f.in_range or f.is_factor)]

    @cached_property
    def brackets(self) -> dict[int, int]:
        """Each matched bracket's partner."""
        partners, opened = {}, []
        if "(" in self.vocabulary:
            for index, word in enumerate(self.words):
                if word == "(":
                    opened.append(index)
                elif word == ")" and opened:
                    partners[index] = opened.pop()
                    partners[partners[index]] = index
        return partners

    def enclosing(self, index: int) -> int | None:
        """The opening bracket of the innermost aside around a token."""
        return max((start for start, end in self.brackets.items() if start < index < end), default=None)

    def clause(self, index: int, ends: frozenset[str] = CLAUSE_ENDS) -> Span:
        """The tokens around `index` up to the nearest clause ends, stepping over asides."""
        words, brackets = self.words, self.brackets
        start = index - 1
        while start >= 0 and words[start] not in ends and words[start] != "(":
            start = min(brackets.get(start, start), start) - 1
        end = index
        while end < len(words) and (end == index or words[end] not in ends) and words[end] != ")":
            end = max(brackets.get(end, end), end) + 1
        return start + 1, end

    @cached_property
    def _spans(self) -> list[Span]:
        return token_spans(self.text)

    def span(self, first: int, end: int) -> Span:
        """Offsets in the whole text of tokens `first` up to `end`."""
        return self.offset + self._spans[first][0], self.offset + self._spans[end - 1][1]

    def source(self, first: int, end: int) -> str:
        start, stop = self.span(first, end)
        return " ".join(self.text[start - self.offset : stop - self.offset].split())
