"""Runs the readers over a page, and settles which of them has each figure."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from validator.calc.exact import ExpressionLimit
from validator.claims.figure import figures_of
from validator.claims.judge import Judgement, judge
from validator.claims.lexicon import CLASSES, FACTORS, NAME, NUMBERS
from validator.claims.read.comparison import comparisons, with_shared_units
from validator.claims.read.equation import equations
from validator.claims.read.formula import formulas
from validator.claims.read.restatement import conversions, direction_pairs
from validator.claims.read.sums import sums
from validator.claims.scope import Scope
from validator.claims.sentence import Sentence, read_sentence
from validator.claims.statement import Statement
from validator.model import FAILS, UNCHECKED, Span
from validator.text.page import ITEM, Page
from validator.text.sentences import sentence_spans

_NUMBER_WORDS = frozenset(word.rpartition(" ")[2] for word in (*FACTORS, *NUMBERS))
# Not a version, a date or the digits of a name.
_NUMERAL = re.compile(
    r"""[0-9](?:
        (?<![\w.,].)(?<![0-9]-.)(?![0-9]*+(?:\.[0-9]++){2}|[0-9]{3}-[0-9]{2}-)
        | (?<=[0-9]x.) | (?<=[0-9]-.)[0-9]*+\s*+[=*/+])""",
    re.VERBOSE,
).findall
_LETTERS = re.compile(r"[a-z]++(?:-[a-z]++)?").findall
_SIGN_ALONE = re.compile(r"[=≈%×]|[0-9]x|fold|times").search
# Two figures make a claim only as a conversion, a pair of directions, or with a word that stands for a third.
_TIES_TWO = frozenset(
    word
    for name in (
        "RESTATES",
        "GIVES",
        "ONE_WAY",
        "OPERATOR",
        "RELATION",
        "RATIO",
        "ANAPHOR",
        "ABOUT",
        "AT_LEAST",
        "AT_MOST",
    )
    for phrase in CLASSES[name]
    for word in _LETTERS(phrase)[-1:] + _LETTERS(phrase)[:1]
    if word not in CLASSES["PREPOSITION"] | {"we", "you", "s"}
) | {"fp", "bf", "int", "float", "bfloat", "half-precision"}
_SIGN_OF_TWO = re.compile(r"[(*+^√⁰-⁹²³¹~]|(?<!\[)\[(?!\[)|/(?!s\b)|[0-9] ?[-−]").search
_GOES_ON = ("That", "This", "So ", "Thus", "Hence", "Therefore", "Together", "In total")
_LOOKS_BACK = frozenset(("that's", "that is", "which is", "thus", "hence", "therefore"))


class TooLong(NamedTuple):
    """Arithmetic that is past a limit, and so was not checked."""

    span: Span
    message: str


def _may_hold_a_claim(prose: str, span: Span) -> bool:
    """From the raw text, since most sentences make none and cutting them into tokens is most of the work."""
    text = prose[slice(*span)]
    if (figures := len(_NUMERAL(text))) > 2:
        return True
    words = _LETTERS(text.lower())
    figures += 0 if _NUMBER_WORDS.isdisjoint(words) else 2
    if figures > 2 or not figures:
        return bool(figures)
    if _SIGN_ALONE(text) or text.lstrip().startswith(_GOES_ON):
        return True
    return figures == 2 and bool(_SIGN_OF_TWO(text) or not _TIES_TWO.isdisjoint(words))


def _with_context(sentence: Sentence, scope: Scope) -> Sentence | None:
    """`With 5 racks that is 30 nodes` goes on from the sentence before it."""
    opens = sentence.word(0) in ("so", "together", "in total") or (
        sentence.word(0) in ("that", "this") and sentence.word(1) in CLASSES["GIVES"] | CLASSES["IS"]
    )
    concludes = any(
        word in ("=", "means", "gives") and sentence.shape[at - 1 : at] != NAME
        for at, word in enumerate(sentence.words)
    )
    if not (opens or concludes or not _LOOKS_BACK.isdisjoint(sentence.words[:8])):
        return None
    earlier = next(scope.earlier(), None)
    return sentence.after(earlier) if earlier and earlier.figures else None


def statements(sentence: Sentence, scope: Scope) -> list[Statement]:
    """Each figure is the result of one claim at most, and arithmetic has the first call on it."""
    found, spent = equations(sentence, scope)
    whole, sentence = sentence, sentence.without(spent).with_labels_as_names()
    sentence = with_shared_units(sentence)
    if len(sentence.figures) > 1:
        restated = [
            item for item in conversions(sentence) if all(item.stated is not other.stated for other in found)
        ]
        found += restated
        found += direction_pairs(sentence, whole)
        sentence = sentence.without((figures_of(item.readings[0])[0].end, item.span[1]) for item in restated)
    own = sentence.figures
    unread: list[Statement] = []
    for context in filter(None, (sentence, _with_context(sentence, scope))):
        if context is not sentence and sentence.figure(2) and sentence.word(0) in ("this", "that"):
            joined = context.without([sentence.spans[0]])
            found += (item for item in conversions(joined) if item.stated is sentence.figure(2))
        for reader in (comparisons, sums, formulas) if len(context.figures) > 1 else (comparisons,):
            taken = {figure.start for statement in found for figure in figures_of(statement.stated)}
            for statement in reader(context, [figure for figure in own if figure.start not in taken]):
                (found if statement.readings else unread).append(statement)
    scope.passed(sentence)
    open_ends = {statement.stated: statement for statement in unread}
    return found + [
        item for stated, item in open_ends.items() if all(stated is not other.stated for other in found)
    ]


def _once_for_each_slip(judgements: list[Judgement]) -> Iterator[Judgement]:
    """A wrong figure breaks the claim that gives it and each that goes on from it, but is one fault."""
    wrong: set[int] = set()
    for judgement in judgements:
        statement = judgement.statement
        if judgement.verdict == FAILS:
            figures = {
                f.start for side in (statement.stated, judgement.reading) if side for f in figures_of(side)
            }
            if not wrong.isdisjoint(figures):
                judgement = judgement._replace(
                    verdict=UNCHECKED, reason="one of its figures is reported already"
                )
            wrong |= figures
        yield judgement


def read_claims(page: Page, scope: Scope | None = None) -> Iterator[Judgement | TooLong]:
    scope, prose, last = scope or Scope(), page.prose, None
    for block in page.blocks:
        if not (last and last.kind == ITEM == block.kind):
            scope.new_paragraph()
        scope.is_first_subpoint = bool(last and 0 < last.depth < block.depth)
        last = block
        for span in sentence_spans(prose, block.start, block.end):
            if not _may_hold_a_claim(prose, span):
                scope.passed((prose, span))
                continue
            try:
                found = statements(read_sentence(prose, *span), scope)
            except ExpressionLimit as limit:
                yield TooLong(span, limit.message)
            else:
                yield from _once_for_each_slip([judge(statement) for statement in found])
