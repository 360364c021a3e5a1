"""Whether the words tie a stated ratio to a pair of figures, or leave that in doubt."""

from validator.calc.prose.attributes import names_dimension
from validator.calc.prose.figures import Figure
from validator.calc.prose.pairs import CONDITION_OPENERS, ONLY, SHARE, Pair
from validator.calc.prose.sentence import Sentence
from validator.calc.prose.words import CONSEQUENCES, CONTRASTS, COPULAS, DETERMINERS, SETTINGS, word_set
from validator.calc.units import TOKENS

NOT_ABOUT = "the figures may be about something else"
NEW_STATEMENT = word_set("; and")
_LINKS = CONSEQUENCES | COPULAS | word_set(", ( - — : or which that for works amounts")
_RESULT_WORDS = DETERMINERS | word_set(
    "ratio factor gain loss drop rise increase decrease speedup slowdown improvement reduction saving "
    "saves gap difference of by up down still full net mere making makes it gives giving comes works out to leaving"
)
# After a link, these open a phrase that names the result: `, an overstatement of 6x`.
_APPOSITIVES = word_set("a an making putting leaving recovering")
# A ratio by one of these names can only be about figures already given.
_GAPS = word_set("gap difference spread recovery")
_GAP_OPENERS = word_set("a an that this as")
_SCOPES = word_set("end-to-end e2e overall geomean")
_VARIANTS = word_set("variant version card part model sku board")
_DISSENTS = CONTRASTS - {"only", "without"}


def has_own_whole(sentence: Sentence, stated: Figure) -> bool:
    """`28% of step time` is a share of something that it names, not of the pair."""
    return stated.is_percent and sentence.word(stated.end) == "of"


def leads_to(sentence: Sentence, start: int, stated: Figure) -> bool:
    """Whether the words from `start` lead to the ratio as a result, rather than bring in a new subject."""
    gap = sentence.words_outside_asides(start, stated.lead)
    if sentence.word(stated.end) in _GAPS and not _GAP_OPENERS.isdisjoint(gap[-1:]):
        return True
    if not NEW_STATEMENT.isdisjoint(gap) or ("," in gap and ":" in gap):
        return False
    if not CONSEQUENCES.isdisjoint(gap):
        return gap[-2:] != ["so", "the"]  # `so the 55% uplift` is known, not derived
    link = max((index for index, word in enumerate(gap) if word in _LINKS), default=None)
    if link is None or (gap[link:] == ["for"] and has_own_whole(sentence, stated)):
        return False
    rest = gap[link + 1 :]
    return _RESULT_WORDS.issuperset(rest) or (rest[0] in _APPOSITIVES and len(rest) <= 4)


def _is_condition(sentence: Sentence, stated: Figure, pair: Pair) -> bool:
    """Whether the pair says under which settings something else changed."""
    first, second, word = pair.first, pair.second, sentence.word
    if word(first.lead - 1) in CONDITION_OPENERS and first.first > stated.first:
        return True
    if pair.dimension:
        gap = sentence.words[second.end : stated.lead]
        is_apposed = second.first < stated.first and (len(gap) <= 2 or "i.e" in gap[-1:])
        return pair.dimension == TOKENS and pair.kind != SHARE and not is_apposed
    around = (word(first.lead - 1), word(first.lead - 2), word(second.lead - 1), word(second.end))
    return first.maybe_name or not SETTINGS.isdisjoint(around)


def _is_multiplied(sentence: Sentence, figure: Figure) -> bool:
    """`two 24 GB cards`."""
    count = sentence.figure_at.get(figure.first - 1)
    is_count = count is not None and count.is_count and not count.maybe_name and count.suffix == 1
    return is_count or sentence.word(figure.first - 1) == "x"


def _are_labels(sentence: Sentence, pair: Pair) -> bool:
    """Whether the figures only tell two products apart: `the 48 GB variant`."""
    return sentence.word(pair.first.end) in _VARIANTS and sentence.word(pair.second.end) in _VARIANTS


def _widens_scope(sentence: Sentence, stated: Figure, pair: Pair) -> bool:
    """`26 vs 46 ms a step, 1.6x end-to-end`."""
    scope = sentence.word(stated.end)
    return (
        scope in _SCOPES and pair.second.first < stated.first and scope not in sentence.words[: stated.first]
    )


def vetted(sentence: Sentence, stated: Figure, pair: Pair, start: int, end: int, *, tight: bool) -> Pair:
    """`start` and `end` bound the words between the pair and the ratio; `tight` is whether they link the two."""
    is_share = stated.is_percent and (pair.kind == SHARE or (pair.kind == ONLY and tight))
    match = names_dimension(sentence, stated, pair.first, pair.second, is_share=is_share)
    is_unnamed = match is None
    doubtful = (
        match is False
        or (
            is_unnamed and (not tight or _is_condition(sentence, stated, pair) or _are_labels(sentence, pair))
        )
        or sentence.has(_DISSENTS, start, end)
        or _widens_scope(sentence, stated, pair)
        or (pair.first.value == pair.second.value and stated.written.value != 1)
        or _is_multiplied(sentence, pair.first)
        or _is_multiplied(sentence, pair.second)
    )
    return pair._replace(doubt=NOT_ABOUT) if doubtful and not pair.doubt else pair
