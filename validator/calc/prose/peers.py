"""The like figures of a sentence that a sum or a difference in words may be made of."""

from functools import reduce

from validator.calc.prose.figures import Figure
from validator.calc.prose.pairs import alike
from validator.calc.prose.sentence import Sentence
from validator.calc.prose.statement import Operation, Term
from validator.calc.prose.words import word_set

UNSEEN_PART = "a part of it may be unwritten"
SHARE_WORDS = word_set("each per apiece")
MAX_PEERS = 5


def peers_of(sentence: Sentence, stated: Figure, figures: list[Figure]) -> list[Figure]:
    """The other figures of the same kind, leaving out asides that restate or qualify one of them."""
    peers = [f for f in figures if f is not stated and alike(f, stated)]
    main = [f for f in peers if sentence.enclosing(f.first) in (None, sentence.enclosing(stated.first))]
    qualifies = [
        f for f in peers if f not in main and any(0 <= f.first - other.end <= 4 for other in (*main, stated))
    ]
    return [f for f in peers if f not in qualifies or (f.first > stated.first and len(qualifies) > 1)]


def has_unseen_part(sentence: Sentence, operands: list[Figure]) -> bool:
    """Whether an operand is multiplied by a count, or scaled by a percentage."""
    is_multiplied = any(
        f.is_count
        and 0 <= operand.first - f.end <= 2
        and f.suffix == 1
        and not f.maybe_name
        and sentence.word(f.lead - 1) != "batch"
        for f in sentence.figures
        for operand in operands
    )
    return (
        is_multiplied
        or any(f.is_percent for f in sentence.figures)
        or (not SHARE_WORDS.isdisjoint(sentence.vocabulary) and len({f.per for f in operands}) > 1)
    )


def added(operands: list[Figure]) -> Term:
    terms: list[Term] = list(operands)
    return reduce(lambda total, term: Operation(total, "+", term), terms)
