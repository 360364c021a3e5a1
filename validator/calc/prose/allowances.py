"""Whether the words allow for something that the figures leave out: `= 97 Gb/s after line coding`."""

from validator.calc.exact import Fraction
from validator.calc.prose.figures import Figure
from validator.calc.prose.judge import Judgement
from validator.calc.prose.sentence import Sentence
from validator.calc.prose.statement import Operation, Statement, Term, is_sum, leaves
from validator.calc.prose.words import word_set
from validator.calc.units import DATA, without_tokens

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
_ROUNDING_MARKS = word_set("⌈ ⌊ ceil floor rounded rounding")
_BYTES = {
    **dict.fromkeys(word_set("fp32 float32 int32"), Fraction(4)),
    **dict.fromkeys(word_set("fp16 bf16 float16 bfloat16"), Fraction(2)),
    **dict.fromkeys(word_set("fp4 int4"), Fraction(1, 2)),
}
_SMALL_REACH, _CLOSE = 1.7, 0.05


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


def _has_unwritten_width(sentence: Sentence, statement: Statement, term: Term, ratio: Fraction) -> bool:
    """`49 x 1024 x 3840 bf16 = 0.4 GB`; but in `x 2 (bf16)`, the width is written."""
    if without_tokens(statement.stated.dimension) != DATA or any(f.dimension for f in leaves(term)):
        return False
    for index in range(statement.first, statement.end + 1):
        width = _BYTES.get(sentence.word(index))
        if not width or any(f.value == width for f in sentence.figures_in(index - 2, index + 3)):
            continue
        if is_sum(term) or abs(ratio / width - 1) < _CLOSE:
            return True
    return False


def _is_whole_number_of(sentence: Sentence, stated: Figure, term: Term, computed: Fraction) -> bool:
    """`405 / 80 = 6 GPUs`: things come whole, so a quotient may be rounded either way."""
    is_marked = not _ROUNDING_MARKS.isdisjoint(sentence.vocabulary)
    is_quotient = isinstance(term, Operation) and term.operator == "/" and bool(stated.noun)
    return stated.is_count and (is_quotient or is_marked) and abs(computed - stated.value) < 1


def is_allowed_for(sentence: Sentence, judgement: Judgement) -> bool:
    statement, reading, computed = judgement.statement, judgement.reading, judgement.computed
    if reading is None or not computed or statement.form in ("ratio", "percentage", "direction"):
        return False
    stated, term = statement.stated, reading.term
    ratio = stated.value / computed.value
    if _is_whole_number_of(sentence, stated, term, computed.value):
        return True
    if _has_unwritten_width(sentence, statement, term, ratio):
        return True
    if not (stated.unit or stated.noun) or is_sum(term):
        return False  # a bare number has no overhead, and a sum writes its own out
    for words, follows in _phrases(sentence, statement.first, statement.end):
        if abs(ratio / 2 - 1) < _CLOSE and _doubles(words):
            return True
        opens = not _OPENERS.isdisjoint(words if follows else words[:1])
        is_named = (opens and not _SMALL.isdisjoint(words)) or (
            follows and not _ADJUSTS.isdisjoint(words[:3])
        )
        if is_named and 1 / _SMALL_REACH < ratio < _SMALL_REACH:
            return True
    return False
