"""Which figures are shares (`24 GB each`, `8 per rank`), and which count goes with each."""

from validator.calc.prose.figures import Figure
from validator.calc.prose.pairs import alike
from validator.calc.prose.sentence import Sentence
from validator.calc.prose.words import (
    CLAUSE_ENDS,
    DEVICES,
    HOSTS,
    LINKS,
    PREPOSITIONS,
    SETTINGS,
    STOPS,
    singular,
    word_set,
)
from validator.calc.rounding import read_number

_EACH = word_set("each apiece every")
_DIRECTIONS = word_set("way direction")
_HARDWARE = DEVICES | HOSTS | LINKS
_PHRASE_ENDS = CLAUSE_ENDS | STOPS | word_set("( )") | {""}


def same_thing(first: str, second: str) -> bool:
    return first == second or any(first in kind and second in kind for kind in (DEVICES, HOSTS, LINKS))


def counts_in(sentence: Sentence) -> list[Figure]:
    """The figures that say how many there are of something."""
    counts = [
        f
        for f in sentence.figures
        if f.is_count
        and f.suffix == 1
        and (f.noun or f.is_factor or sentence.word(f.end) in ("of", "x") or f.end in sentence.figure_at)
        and f.value > 1
        and f.first not in sentence.operands
        and f.first not in sentence.results
        and not (
            f.maybe_name and not sentence.word(f.end).endswith("s") and "-" not in sentence.words[f.first]
        )
        and sentence.word(f.lead - 1) not in SETTINGS
    ]
    if "pair" in sentence.vocabulary:
        index = sentence.words.index("pair")
        counts.append(Figure(read_number("2"), index, index + 1))
        counts.sort(key=lambda count: count.first)
    return counts


def _counted(sentence: Sentence, count: Figure) -> list[str]:
    """The words that may name what a count counts."""
    nouns = [count.noun] if count.noun else []
    for index in range(count.end, count.end + 4):
        word = sentence.word(index)
        if word in _PHRASE_ENDS or (word in PREPOSITIONS and word != "of") or index in sentence.figure_at:
            break
        nouns.append(singular(word))
    return nouns


def _marked_after(sentence: Sentence, figure: Figure) -> str | None:
    for index in range(figure.end, figure.end + 5):
        word, following = sentence.word(index), sentence.word(index + 1)
        if word in _EACH and following not in _DIRECTIONS:
            return ""
        if word == "per" and following != "direction":
            return singular(following)
        # `8 GB a card`, `8 to a rank`
        is_close = index == figure.end or (index == figure.end + 1 and sentence.words[figure.end] == "to")
        if (
            word in ("a", "an")
            and is_close
            and (following in _HARDWARE or sentence.word(index + 2) in _PHRASE_ENDS)
        ):
            return following
        if word in _PHRASE_ENDS or index in sentence.figure_at:
            break
    return None


def _marked_before(sentence: Sentence, figure: Figure) -> str | None:
    start = sentence.clause_start(figure.first)
    for index in range(figure.lead - 1, max(start, figure.lead - 9) - 1, -1):
        word, following = sentence.words[index], singular(sentence.word(index + 1))
        if (other := sentence.figure_at.get(index)) and other.unit and alike(other, figure):
            break
        if word.startswith("per-") and word != "per-direction":
            return singular(word[4:])
        if (word in _EACH or (word == "per" and index == start)) and following not in _DIRECTIONS:
            return following if word == "per" or following in _HARDWARE else ""
    return None


def share_of(sentence: Sentence, figure: Figure) -> str | None:
    """What a figure is per: a noun, "" for a bare `each`, or None if it is not marked as a share."""
    after = figure.per or _marked_after(sentence, figure)
    return _marked_before(sentence, figure) if after is None else after


def _adjacent_count(sentence: Sentence, share: Figure, counts: list[Figure]) -> Figure | None:
    """`6x 400GbE`, `48 ports of 400Gb/s`, `10 of these 35 GB/s links`."""
    count = next((count for count in reversed(counts) if count.end <= share.lead), None)
    if count is None or share.lead - count.end > 4:
        return None
    gap = sentence.words[count.end : share.lead]
    joined = not gap or gap[0] == "of" or gap[-1] in ("of", "at", "@") or (gap[-1] == "with" and len(gap) < 3)
    return count if joined and not sentence.has(CLAUSE_ENDS | STOPS, count.end, share.lead) else None


def counts_for(sentence: Sentence, share: Figure, noun: str | None, counts: list[Figure]) -> list[Figure]:
    """The counts that a share, which is per `noun`, may be multiplied by."""
    counts = [count for count in counts if count is not share]
    adjacent = _adjacent_count(sentence, share, counts)
    if noun:
        named = [c for c in counts if any(same_thing(noun, word) for word in _counted(sentence, c))]
        by_label = [
            c
            for c in counts
            if noun in DEVICES
            and (c.is_factor or sentence.raw[min(c.end, len(sentence.raw) - 1)][0].isupper())
        ]
        return named or by_label or ([adjacent] if adjacent and adjacent.is_factor else [])
    if adjacent or noun is None:
        return [adjacent] if adjacent else []
    before = [count for count in counts if count.first < share.first]
    return before[-1:] or counts[:1]
