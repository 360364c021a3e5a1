"""What a comparison says that it is about: `faster` is no claim on two prices."""

from validator.calc.prose.figures import Figure
from validator.calc.prose.sentence import Sentence
from validator.calc.prose.words import CLAUSE_ENDS, singular, word_set
from validator.calc.units import (
    BANDWIDTH,
    DATA,
    ENERGY,
    FREQUENCY,
    INTENSITY,
    MONEY,
    OPERATIONS,
    POWER,
    THROUGHPUT,
    TIME,
    TOKENS,
    without_tokens,
)

_RATES = (FREQUENCY, TIME, BANDWIDTH, THROUGHPUT)
_PRICES = (MONEY, MONEY - TIME, MONEY - DATA, MONEY - ENERGY)
_GROUPS: tuple[tuple[str, tuple[int, ...]], ...] = (
    ("faster slower speedup speed-up slowdown speed quicker fast rate performance", _RATES),
    ("throughput", (FREQUENCY, THROUGHPUT, BANDWIDTH)),
    ("decode prefill generation tok/s tokens/s inference training", (FREQUENCY, TIME)),
    ("latency ttft itl tpot time longer duration", (TIME,)),
    ("clock clocks frequency", (FREQUENCY,)),
    ("bandwidth", (BANDWIDTH,)),
    ("compute flops tflops tops", (THROUGHPUT, OPERATIONS)),
    ("intensity ridge", (INTENSITY,)),
    ("memory capacity vram hbm footprint", (DATA, BANDWIDTH)),
    ("cache kv bytes", (DATA,)),
    ("power tdp tbp wattage draw watts", (POWER,)),
    ("energy joules", (ENERGY, POWER)),
    (
        "price prices sells retails priced pays cheaper dearer expensive pricier premium discount markup",
        _PRICES,
    ),
    ("accuracy perplexity quality score efficiency efficient utilization utilisation mfu mbu", ()),
)
_DIMENSIONS = {word: dimensions for words, dimensions in _GROUPS for word in words.split()}
_CONTEXT = word_set("context window")
_BOUND = word_set("bound bounded bandwidth-bound memory-bound ceiling")
_NORMALISERS = word_set("watt dollar joule $ perf/w perf/$ per-watt per-dollar")
_OUTCOMES = frozenset(word for words, dimensions in _GROUPS[:4] + _GROUPS[-1:] for word in words.split())
_PHRASE_ENDS = CLAUSE_ENDS | word_set(
    "( ) - so than from to at on with and but vs against while for when that"
)
# These name a share of a whole, whatever the whole measures.
_SHARE_NAMES = word_set("rate efficiency utilization utilisation mfu mbu")


def _phrase(sentence: Sentence, start: int, step: int, limit: int) -> list[str]:
    words = []
    for index in range(
        start, min(start + limit, len(sentence.words)) if step > 0 else max(start - limit, -1), step
    ):
        if sentence.words[index] in _PHRASE_ENDS or index in sentence.figure_at:
            break
        words.append(sentence.words[index])
    return words


def changes_subject(sentence: Sentence, stated: Figure, end: int) -> bool:
    """Whether something else is named between a ratio's own phrase and the token at `end`."""
    start = stated.end + len(_phrase(sentence, stated.end, 1, 3))
    start += 3 * (sentence.word(start) == "to")  # adds 15% to step time
    return any(word in _DIMENSIONS for word in sentence.words[start:end])


def names_measure(sentence: Sentence, index: int) -> bool:
    """`the capacity`, as against `the FP8 rate` or `the capacity of another part`."""
    return sentence.word(index) in _DIMENSIONS and sentence.word(index + 1) not in ("of", "rate")


def _is_per_token(after: list[str], first: Figure, second: Figure) -> bool:
    """`cheaper per token` is no claim on two hourly prices."""
    return after[1:3] == ["per", "token"] and MONEY - TIME in (first.dimension, second.dimension)


def names_dimension(
    sentence: Sentence, stated: Figure, first: Figure, second: Figure, *, is_share: bool = False
) -> bool | None:
    """Whether the words at a ratio name what its two figures measure; None if they name nothing."""
    after = _phrase(sentence, stated.end, 1, 6)
    before = _phrase(sentence, stated.lead - 1 - (sentence.word(stated.lead - 1) == "for"), -1, 6)
    dimension = without_tokens(first.dimension or second.dimension)
    if not _NORMALISERS.isdisjoint(after) or _is_per_token(after, first, second):
        return False
    if is_share:
        after, before = ([word for word in words if word not in _SHARE_NAMES] for words in (after, before))
    nouns = {first.noun, second.noun} - {""}
    if not dimension:
        if TOKENS in (first.dimension, second.dimension) and not _CONTEXT.isdisjoint(before):
            return True
        if not nouns.isdisjoint(map(singular, after + (before if stated.first < first.first else []))):
            return True
        if nouns and after[:1] == ["fewer"] and len(after) > 1:
            return False  # fewer of something else
        if first.suffix > 1 and any(word in _DIMENSIONS for word in after + before):
            return False
        counts_things = first.is_count and second.is_count and (nouns or first.suffix > 1 or first.unit)
        return (
            False
            if (counts_things or first.suffix > 1) and not _OUTCOMES.isdisjoint(after + before)
            else None
        )
    if dimension == BANDWIDTH and not _BOUND.isdisjoint(before):
        return None  # what bandwidth bounds scales with it
    for phrase in (after, before):
        named = [_DIMENSIONS[word] for word in phrase if word in _DIMENSIONS]
        if named:
            # A broad word, such as `faster`, does not outvote a narrow one, such as `decode`.
            narrow = [dimensions for dimensions in named if dimensions is not _RATES] or named
            return any(dimension in dimensions for dimensions in narrow)
    return None
