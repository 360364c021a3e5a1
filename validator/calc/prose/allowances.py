"""Whether the words allow for something that the figures leave out: `= 97 Gb/s after line coding`."""

from validator.calc.prose.judge import Judgement
from validator.calc.prose.sentence import Sentence
from validator.calc.prose.statement import Operation
from validator.calc.prose.words import word_set

# After a result, these adjust it whatever follows them.
_ADJUSTS = word_set("after once including given")
_OPENERS = _ADJUSTS | word_set(
    "with allowing counting factoring taking net less add summed at on under included padded"
)
_SMALL = word_set(
    "overhead overheads loss losses coding encoding tax duty fees freight reservation scale scales "
    "efficiency discount commitment contract parity padding padded headroom margin ecc derating spares "
    "headers compression yield setup"
)
_DOUBLES = word_set("sparsity hyperthreading")
_EXCLUDES = word_set("before without excluding no not")
_SMALL_REACH, _DOUBLE_REACH = 1.7, 0.04


def _phrases(sentence: Sentence, first: int, end: int) -> list[tuple[list[str], bool]]:
    """The words just before and just after a claim, where they hold no figure; and which follow it."""
    start = sentence.clause_start(first)
    if sentence.word(start - 1) == ",":
        start = sentence.clause_start(start - 1)
    stop = sentence.clause_end(end - 1)
    if sentence.word(stop) == "," and sentence.word(sentence.clause_end(stop) - 1) == "included":
        stop = sentence.clause_end(stop)
    return [
        (sentence.words[low:high], low == end)
        for low, high in ((start, first), (end, stop))
        if not sentence.figures_in(low, high) and not sentence.has(_EXCLUDES, low, high)
    ]


def _doubles(words: list[str]) -> bool:
    is_both = "both" in words and ("directions" in words or {"k", "v"} <= set(words))
    return words[:1] in (["with"], ["counting"], ["summed"]) and (is_both or not _DOUBLES.isdisjoint(words))


def is_allowed_for(sentence: Sentence, judgement: Judgement) -> bool:
    statement, computed = judgement.statement, judgement.computed
    if computed is None or not computed.value or statement.form in ("ratio", "percentage", "direction"):
        return False
    term = judgement.reading.term if judgement.reading else None
    if not (statement.stated.unit or statement.stated.noun) or (
        isinstance(term, Operation) and term.operator == "+"
    ):
        return False  # a bare number has no overhead, and a sum writes its own out
    ratio = statement.stated.value / computed.value
    for words, follows in _phrases(sentence, statement.first, statement.end):
        if abs(ratio / 2 - 1) < _DOUBLE_REACH and _doubles(words):
            return True
        opens = not _OPENERS.isdisjoint(words if follows else words[:1])
        is_named = (opens and not _SMALL.isdisjoint(words)) or (
            follows and not _ADJUSTS.isdisjoint(words[:3])
        )
        if is_named and 1 / _SMALL_REACH < ratio < _SMALL_REACH:
            return True
    return False
