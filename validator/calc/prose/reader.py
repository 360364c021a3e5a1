"""Runs every form over every sentence of a text."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from validator.calc.prose.allowances import is_allowed_for
from validator.calc.prose.forms import COMPARISON_FORMS, EQUATION_FORMS
from validator.calc.prose.judge import Judgement, judge, working
from validator.calc.prose.rejection import is_rejected
from validator.calc.prose.sentence import Sentence
from validator.calc.prose.splitting import MAX_SENTENCE, blocks, bounded_spans, sentence_spans
from validator.calc.prose.statement import NO_CLAIM, Statement
from validator.calc.prose.tokens import normalise
from validator.model import FAILS, UNCHECKED, Span

MAX_OPERATORS = 100
_MAX_COMPARED_FIGURES = 24
_TRIGGER_WORDS = frozenset().union(
    *(words for triggers, _ in EQUATION_FORMS + COMPARISON_FORMS for words in triggers)
)
_DIGIT = re.compile(r"[0-9]")
_OPERATOR = re.compile(r"[0-9)] ?(?:[-+*/x^÷·=]|times|plus|minus) ?(?=[0-9(])")


class TooLong(NamedTuple):
    """Arithmetic past the limit on an expression's size."""

    span: Span


class ProseClaim(NamedTuple):
    judgement: Judgement
    sentence: Sentence

    @property
    def span(self) -> Span:
        statement, sentence = self.judgement.statement, self.sentence
        first, end = statement.first, statement.end
        # Take in a bracket's partner where it is near, so that the claim's text is balanced.
        partners = [sentence.brackets[index] for index in range(first, end) if index in sentence.brackets]
        near = [first, end - 1, *(partner for partner in partners if first - 2 <= partner < end + 5)]
        return sentence.span(min(near), max(near) + 1)

    @property
    def working(self) -> str:
        return working(self.judgement, self.sentence)


def sentences(text: str) -> Iterator[tuple[Sentence, bool] | TooLong]:
    """Each sentence that holds a digit, and whether it is whole."""
    text = normalise(text)
    for block in blocks(text):
        for start, end in sentence_spans(text, *block):
            if not _DIGIT.search(text, start, end):
                continue
            if end - start <= 2 * MAX_OPERATORS:
                yield Sentence(text[start:end], start), True
                continue
            for first, last, whole in bounded_spans(text, start, end):
                if len(_OPERATOR.findall(text, first, last)) > MAX_OPERATORS:
                    if last - first >= MAX_SENTENCE or ", " not in text[first:last]:
                        yield TooLong((first, end))
                        break
                    whole = False
                yield Sentence(text[first:last], first), whole


@lru_cache(maxsize=4096)
def _triggered(words: frozenset[str], is_table: bool) -> list[Callable[[Sentence], Iterator[Statement]]]:
    forms = EQUATION_FORMS if is_table else EQUATION_FORMS + COMPARISON_FORMS
    return [read for triggers, read in forms if not any(map(words.isdisjoint, triggers))]


def claims_in(sentence: Sentence, text: str, whole: bool = True) -> Iterator[ProseClaim]:
    """`text` is all of the text, since the next sentence may reject this one."""
    unchecked: dict[int, ProseClaim] = {}  # a later form may still make sense of these figures
    is_table = len(sentence.figures) > _MAX_COMPARED_FIGURES
    for read in _triggered(_TRIGGER_WORDS & sentence.vocabulary, is_table):
        for statement in read(sentence):
            claim = ProseClaim(judge(statement), sentence)
            if claim.judgement.verdict == UNCHECKED:
                if statement.doubt != NO_CLAIM:
                    unchecked.setdefault(statement.stated.first, claim)
                if statement.doubt or not statement.readings or statement.form == "conversion":
                    continue
            elif claim.judgement.verdict == FAILS:
                yield _unless_excused(claim, text, whole)
                unchecked.pop(statement.stated.first, None)
            else:
                yield claim
                unchecked.pop(statement.stated.first, None)
            sentence.results.add(statement.stated.first)
    yield from unchecked.values()


def _unless_excused(claim: ProseClaim, text: str, whole: bool) -> ProseClaim:
    end = claim.sentence.offset + len(claim.sentence.text)
    if not whole:
        return _unchecked(claim, "the sentence is too long to read whole")
    if is_rejected(claim.sentence, claim.span, text[end + 1 : end + 160].partition(". ")[0]):
        return _unchecked(claim, "it seems to be quoted in order to reject it")
    if is_allowed_for(claim.sentence, claim.judgement):
        return _unchecked(claim, "the words allow for something that the figures leave out")
    return claim


def _unchecked(claim: ProseClaim, reason: str) -> ProseClaim:
    return claim._replace(judgement=claim.judgement._replace(verdict=UNCHECKED, remark=reason))


def read_claims(text: str) -> Iterator[ProseClaim]:
    for item in sentences(text):
        if not isinstance(item, TooLong):
            yield from claims_in(item[0], text, item[1])
