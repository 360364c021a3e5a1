"""Reads the claims of a page: equations first, and then the forms in words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from validator.calc.exact import ExpressionLimit
from validator.claims.prose.equations import equations
from validator.claims.prose.forms import FORMS
from validator.claims.prose.forms.form import cue
from validator.claims.prose.judge import judge
from validator.claims.prose.passage import Passage
from validator.claims.prose.statement import Statement
from validator.model import FAILS, UNCHECKED, Judgement, Span
from validator.text.page import ITEM, Block, Page
from validator.text.sentences import sentence_spans
from validator.text.tokens import Sentence

# `TP=8` only sets a name.
_EQUALS = cue("≈|≃|≅") + cue(
    "=", r"(?:(?<![A-Za-z_]=)|(?<=[0-9].=)|(?<=[0-9]..=)|(?<=[0-9]...=)|[0-9.]++\s?[-+*/×x^])"
)
_CUES = (_EQUALS, *dict.fromkeys(form.cue for form in FORMS))
_FINDERS = [(number, choice.finditer) for number, choices in enumerate(_CUES) for choice in choices]
_FORMS = [(form, _CUES.index(form.cue)) for form in FORMS]
_DIGIT = re.compile("[0-9]").search


class TooLong(NamedTuple):
    """Arithmetic that is past a limit, and so was not checked."""

    span: Span
    message: str


def _cued(prose: str, block: Block) -> Iterator[tuple[Span, set[int]]]:
    """The sentences that are worth cutting into tokens, each with the numbers of its cues."""
    _, first, last, _ = block
    if not _DIGIT(prose, first, last):
        return
    hits = [(found.start(), number) for number, find in _FINDERS for found in find(prose, first, last)]
    hits.sort(reverse=True)
    for span in sentence_spans(prose, first, last) if hits else ():
        cues = set()
        while hits and hits[-1][0] < span[1]:
            cues.add(hits.pop()[1])
        if cues:
            yield span, cues
        if not hits:
            return


def _statements(prose: str, span: Span, cues: set[int], passage: Passage) -> list[Statement]:
    """Each figure is the result of one claim at most. Raises `ExpressionLimit`."""
    sentence = Sentence(prose, *span)
    found = list(equations(sentence, passage)) if 0 in cues else []
    taken = {
        figure.start for statement in found for figure in statement.figures if figure is not statement.result
    }
    taken |= {statement.result.start for statement in found if statement.result}
    for form in (form for form, number in _FORMS if number in cues):
        for statement in form.statements(sentence):
            if statement.result and statement.result.start not in taken:
                taken.add(statement.result.start)
                found.append(statement)
    return found


def _once_for_each_slip(found: list[Statement]) -> Iterator[Judgement]:
    """A wrong figure breaks the claim that gives it and each that goes on from it, but is one fault."""
    wrong: set[int] = set()
    for statement in found:
        judgement = judge(statement)
        if judgement.verdict == FAILS:
            figures = {figure.start for figure in statement.figures}
            if not wrong.isdisjoint(figures):
                judgement = judgement._replace(
                    verdict=UNCHECKED, describe=lambda: ("one of its figures is reported already", "")
                )
            wrong |= figures
        yield judgement


def _paragraphs(page: Page) -> Iterator[list[Block]]:
    """The items of a list go together."""
    group: list[Block] = []
    for block in page.blocks:
        if group and not (group[-1].kind == ITEM == block.kind):
            yield group
            group = []
        group.append(block)
    yield from [group] * bool(group)


def read_claims(page: Page) -> Iterator[Judgement | TooLong]:
    for blocks in _paragraphs(page):
        passage = Passage(page.prose, page.source, (blocks[0].start, blocks[-1].end))
        for span, cues in (found for block in blocks for found in _cued(page.prose, block)):
            try:
                yield from _once_for_each_slip(_statements(page.prose, span, cues, passage))
            except ExpressionLimit as limit:
                yield TooLong(span, limit.message)
