"""Reads the claims of a page: equations first, and then the forms in words."""

import re
from collections.abc import Iterator

from validator.calc.exact import ExpressionLimit
from validator.claims.claim import EQUATION, Claim, Evidence, Result, unchecked
from validator.claims.prose.forms import FORMS
from validator.claims.prose.forms.form import cue
from validator.claims.prose.passage import Passage
from validator.claims.prose.statement import Statement
from validator.model import FAILS, Place, Span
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


def _cued(prose: str, block: Block) -> Iterator[tuple[Span, set[int]]]:
    """The sentences that are worth cutting into tokens, each with the numbers of its cues."""
    _, first, last, _ = block
    if not _DIGIT(prose, first, last):
        return
    hits = [(found.start(), number) for number, find in _FINDERS for found in find(prose, first, last)]
    if not hits:
        return
    hits.sort(reverse=True)
    for span in sentence_spans(prose, first, last):
        cues = set()
        while hits and hits[-1][0] < span[1]:
            cues.add(hits.pop()[1])
        if cues:
            yield span, cues
        if not hits:
            return


def _statements(prose: str, span: Span, cues: set[int], passage: Passage) -> list[Statement]:
    """Each figure is the result of one claim at most. Raises `ExpressionLimit`."""
    from validator.claims.prose.equations import (
        equations,  # most edits bring no claim, and so need neither this nor `judge`
    )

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


def _once_for_each_slip(text: Place, found: list[Statement]) -> Iterator[Result]:
    """A wrong figure breaks the claim that gives it and each that goes on from it, but is one fault."""
    from validator.claims.prose.judge import judge

    wrong: set[int] = set()
    for statement in found:
        result = judge(text, statement)
        if result.verdict == FAILS:
            figures = {figure.start for figure in statement.figures}
            if not wrong.isdisjoint(figures):
                result = unchecked(result.claim, "one of its figures is reported already")
            wrong |= figures
        yield result


def _paragraphs(page: Page) -> Iterator[list[Block]]:
    """The items of a list go together."""
    group: list[Block] = []
    for block in page.blocks:
        if group and not (group[-1].kind == ITEM == block.kind):
            yield group
            group = []
        group.append(block)
    if group:
        yield group


def read_claims(text: Place, page: Page) -> Iterator[Result]:
    """Yields the result of each equation and each closed form in the page of the text at a place."""
    for blocks in _paragraphs(page):
        passage = Passage(page.prose, page.source, (blocks[0].start, blocks[-1].end))
        for span, cues in (found for block in blocks for found in _cued(page.prose, block)):
            try:
                yield from _once_for_each_slip(text, _statements(page.prose, span, cues, passage))
            except ExpressionLimit as limit:
                result = unchecked(
                    Claim(EQUATION, text._replace(span=span), None, Evidence.FORM), limit.message
                )
                result.is_past_limit = True
                yield result
