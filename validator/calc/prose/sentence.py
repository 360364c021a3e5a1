"""One sentence, as the forms see it: tokens, figures and brackets, all addressed by token index."""

from itertools import compress, count

from validator.calc.prose.figures import Figure, scan
from validator.calc.prose.lexicon import lex
from validator.calc.prose.tokens import token_spans
from validator.calc.prose.words import CLAUSE_ENDS
from validator.calc.units import PERCENT, without_tokens
from validator.model import Span

# Marks that join a sentence's vocabulary, so that a form can be triggered by its figures.
A_PROPORTION = "<a factor or a percentage>"
TWO_ALIKE = "<two figures of one kind>"
TWO_MEASURES = "<two figures with units>"
THREE_FIGURES = "<three figures>"


class Sentence:
    __slots__ = (
        *("_asides", "_spans", "brackets", "figure_at", "figures", "offset", "operands", "raw", "results"),
        *("text", "vocabulary", "words"),
    )

    def __init__(self, text: str, offset: int = 0) -> None:
        self.text = text
        self.offset = offset
        self.raw, self.words, numerals = lex(text)
        self.vocabulary = set(self.words)
        self.figures = scan(self.raw, self.words, numerals, text)
        self.figure_at: dict[int, Figure] = {}
        self.results: set[int] = set()  # first tokens of the figures that some form has judged
        self.operands: set[int] = set()  # and of those inside written arithmetic
        self.brackets: dict[int, int] = {}  # each matched bracket's partner
        self._asides: dict[int, int] = {}
        self._spans: list[Span] | None = None
        self._mark_figures()
        if "(" in self.vocabulary:
            self._match_brackets()

    def _mark_figures(self) -> None:
        vocabulary, figure_at = self.vocabulary, self.figure_at
        kinds: set[int] = set()
        nouns: set[str] = set()
        for figure in self.figures:
            figure_at[figure.first] = figure
            if figure.is_factor or figure.unit is PERCENT or figure.noun == "pp":
                vocabulary.add(A_PROPORTION)
            elif figure.unit or figure.suffix >= 10**6:
                kind = without_tokens(figure.dimension)
                if kind in kinds:
                    vocabulary.add(TWO_ALIKE)
                if kinds:
                    vocabulary.add(TWO_MEASURES)
                kinds.add(kind)
            elif figure.noun in nouns:
                vocabulary.add(TWO_ALIKE)
            elif figure.noun:
                nouns.add(figure.noun)
        if len(figure_at) > 2:
            vocabulary.add(THREE_FIGURES)

    def _match_brackets(self) -> None:
        opened = []
        for index in self.positions(_BRACKETS):
            if self.words[index] == "(":
                opened.append(index)
            elif opened:
                start = opened.pop()
                self.brackets |= {index: start, start: index}
                self._asides = dict.fromkeys(range(start + 1, index), start) | self._asides

    def word(self, index: int) -> str:
        try:
            return self.words[index] if index >= 0 else ""
        except IndexError:
            return ""

    def has(self, wanted: frozenset[str], start: int, end: int) -> bool:
        return not wanted.isdisjoint(self.words[start if start > 0 else 0 : end])

    def positions(self, wanted: frozenset[str]) -> list[int]:
        return list(compress(count(), map(wanted.__contains__, self.words)))

    def figures_in(self, start: int, end: int) -> list[Figure]:
        return [figure for figure in self.figures if start <= figure.first < end]

    def free_figures(self) -> list[Figure]:
        """The figures that may be operands of a claim in words."""
        return [f for f in self.figures if f.first not in self.operands and not (f.in_range or f.is_factor)]

    def free_amounts(self) -> list[Figure]:
        """The free figures that can be added up or shared out, which a percentage cannot."""
        return [figure for figure in self.free_figures() if not figure.is_percent]

    def enclosing(self, index: int) -> int | None:
        """The opening bracket of the innermost aside around a token."""
        return self._asides.get(index)

    def words_outside_asides(self, start: int, end: int) -> list[str]:
        """The words in a range, less any brackets that open and close within it."""
        words, index = [], start
        while index < end:
            if index < self.brackets.get(index, 0) < end:
                index = self.brackets[index]
            else:
                words.append(self.words[index])
            index += 1
        return words

    def clause_start(self, index: int, ends: frozenset[str] = CLAUSE_ENDS) -> int:
        """Back from `index` to the nearest clause end, stepping over asides."""
        words, start = self.words, index - 1
        while start >= 0 and (word := words[start]) not in ends and word != "(":
            start = (self.brackets.get(start, start) if word == ")" else start) - 1
        return start + 1

    def clause_end(self, index: int, ends: frozenset[str] = CLAUSE_ENDS) -> int:
        words, end, length = self.words, index, len(self.words)
        while end < length and ((word := words[end]) not in ends or end == index) and word != ")":
            end = (self.brackets.get(end, end) if word == "(" else end) + 1
        return end

    def clause(self, index: int, ends: frozenset[str] = CLAUSE_ENDS) -> Span:
        return self.clause_start(index, ends), self.clause_end(index, ends)

    def span(self, first: int, end: int) -> Span:
        """Offsets in the whole text of tokens `first` up to `end`."""
        if self._spans is None:
            self._spans = token_spans(self.text)
        return self.offset + self._spans[first][0], self.offset + self._spans[end - 1][1]

    def source(self, first: int, end: int) -> str:
        start, stop = self.span(first, end)
        return " ".join(self.text[start - self.offset : stop - self.offset].replace("`", "").split())


_BRACKETS = frozenset("()")
