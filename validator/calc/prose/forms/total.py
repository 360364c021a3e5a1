"""A total and its equal shares: `12 TB/s over 5 dies, 2.4 TB/s each`."""

from collections.abc import Iterator

from validator.calc.prose.directions import BOTH_WAYS, directions, other_direction
from validator.calc.prose.figures import Figure
from validator.calc.prose.pairs import alike
from validator.calc.prose.sentence import THREE_FIGURES, TWO_ALIKE, Sentence
from validator.calc.prose.statement import NO_CLAIM, Operation, Reading, Statement, Term, comparison
from validator.calc.prose.words import (
    CLAUSE_ENDS,
    COMPARERS,
    CONSEQUENCES,
    CONTRASTS,
    OBSERVED,
    PREPOSITIONS,
    SETTINGS,
    STOPS,
    singular,
    word_set,
)
from validator.calc.rounding import read_number

TRIGGERS = (frozenset({TWO_ALIKE}), frozenset({THREE_FIGURES, "pair"}))

_EACH = word_set("each apiece every")
_DEVICES = word_set("gpu card chip device accelerator module board oam tpu part unit")
_HOSTS = word_set("node server instance vm host chassis system machine box")
_LINKS = word_set("link port lane nic adapter")
_TOTAL_BEFORE = CONSEQUENCES | word_set(
    "total totals totalling totaling aggregate aggregates aggregating combined together sum sums add adds "
    "come comes gives give giving makes make making yields yield pools pool peaks provide provides"
)
_TOTAL_AFTER = word_set(
    "total aggregate combined overall altogether all across over pooled spread split divided shared"
)
_SHARE_BEFORE = CONSEQUENCES | word_set("( - — or is : , works out leaves")
_DEMANDS = word_set(
    "need needs needed requires required fit fits cannot can't model weights "
    "limit cap capped provisioned budget budgeted rated"
)


def _same_thing(first: str, second: str) -> bool:
    return first == second or any(first in kind and second in kind for kind in (_DEVICES, _HOSTS, _LINKS))


def _counted(sentence: Sentence, count: Figure) -> list[str]:
    """The words that may name what a count counts."""
    nouns = [count.noun] if count.noun else []
    for index in range(count.end, count.end + 4):
        word = sentence.word(index)
        if (
            not word
            or word in CLAUSE_ENDS
            or word in STOPS
            or word in "()"
            or (word in PREPOSITIONS and word != "of")
        ):
            break
        nouns.append(singular(word))
    return nouns


def _share_of(sentence: Sentence, figure: Figure) -> str | None:
    """What a figure is per: a noun, "" for a bare `each`, or None if it is not marked as a share."""
    if figure.per:
        return figure.per
    for index in range(figure.end, figure.end + 5):
        word, following = sentence.word(index), sentence.word(index + 1)
        if word in ("each", "apiece", "every") and following not in ("way", "direction"):
            return ""
        if (word == "per" and following != "direction") or (
            word in ("a", "an") and index == figure.end and singular(following) in _DEVICES | _HOSTS | _LINKS
        ):
            return singular(following)
        if not word or word in CLAUSE_ENDS or word in STOPS or word in "()" or index in sentence.figure_at:
            break
    start = sentence.clause_start(figure.first)
    for index in range(figure.lead - 1, max(start, figure.lead - 9) - 1, -1):
        word, following = sentence.words[index], sentence.word(index + 1)
        if (other := sentence.figure_at.get(index)) and other.unit and alike(other, figure):
            break
        if word.startswith("per-") and word != "per-direction":
            return singular(word[4:])
        if (word in _EACH or (word == "per" and index == start)) and following not in ("way", "direction"):
            return (
                singular(following)
                if word == "per" or singular(following) in _DEVICES | _HOSTS | _LINKS
                else ""
            )
    return None


def _adjacent_count(sentence: Sentence, share: Figure, counts: list[Figure]) -> Figure | None:
    """`6x 400GbE`, `48 ports of 400Gb/s`, `10 of these 35 GB/s links`."""
    count = next((count for count in reversed(counts) if count.end <= share.lead), None)
    if count is None or share.lead - count.end > 4:
        return None
    gap = sentence.words[count.end : share.lead]
    joined = not gap or gap[0] == "of" or gap[-1] in ("of", "at", "@") or (gap[-1] == "with" and len(gap) < 3)
    return count if joined and not sentence.has(CLAUSE_ENDS | STOPS, count.end, share.lead) else None


def _counts_for(sentence: Sentence, share: Figure, counts: list[Figure]) -> list[Figure]:
    noun, adjacent = _share_of(sentence, share), _adjacent_count(sentence, share, counts)
    if noun:
        named = [c for c in counts if any(_same_thing(noun, word) for word in _counted(sentence, c))]
        by_label = [
            c
            for c in counts
            if noun in _DEVICES
            and (c.is_factor or sentence.raw[min(c.end, len(sentence.raw) - 1)][0].isupper())
        ]
        return named or by_label or ([adjacent] if adjacent and adjacent.is_factor else [])
    if adjacent or noun is None:
        return [adjacent] if adjacent else []
    before = [count for count in counts if count.first < share.first]
    return before[-1:] or counts[:1]


def _counts(sentence: Sentence) -> list[Figure]:
    counts = [
        f
        for f in sentence.figures
        if f.is_count
        and f.suffix == 1
        and f.value > 1
        and f.first not in sentence.operands
        and f.first not in sentence.results
        and (f.noun or f.is_factor or sentence.word(f.end) in ("of", "x") or f.end in sentence.figure_at)
        and not (
            f.maybe_name and not sentence.word(f.end).endswith("s") and "-" not in sentence.words[f.first]
        )
        and sentence.word(f.lead - 1) not in SETTINGS
    ]
    if "pair" in sentence.vocabulary:
        index = sentence.words.index("pair")
        counts.append(Figure(read_number("2"), index, index + 1))
    return sorted(counts, key=lambda count: count.first)


def _doubt(sentence: Sentence, share: Figure, total: Figure, count: Figure) -> str:
    first, second = sorted((share, total), key=lambda figure: figure.first)
    if sentence.has(COMPARERS | CONTRASTS, first.end, second.first) or not (OBSERVED | _DEMANDS).isdisjoint(
        sentence.vocabulary
    ):
        return NO_CLAIM
    start = sentence.clause_start(total.first)
    is_total = (
        sentence.has(_TOTAL_BEFORE, max(total.lead - 4, start), total.lead)
        or sentence.words[max(total.lead - 2, 0) : total.lead] == [",", "for"]
        or sentence.has(_TOTAL_AFTER, total.end, total.end + 4)
        or (sentence.word(total.lead - 1) == "(" and total is second and sentence.word(total.end) == ")")
    )
    is_derived = (
        share is second
        and count.first < share.first
        and sentence.has(_SHARE_BEFORE, share.lead - 2, share.lead)
    )
    explains = share is second and sentence.has(
        word_set("( : from as"), max(total.end, count.lead - 2), count.lead
    )
    return "" if is_total or is_derived or explains else NO_CLAIM


def read(sentence: Sentence) -> Iterator[Statement]:
    if not (counts := _counts(sentence)):
        return
    figures = [f for f in sentence.free_figures() if not f.is_percent]
    for share in figures:
        totals = [f for f in figures if f is not share and _like(f, share) and f.value > share.value]
        if not totals:
            continue
        noun = _share_of(sentence, share)
        totals = [f for f in totals if not noun or not _same_thing(_share_of(sentence, f) or "", noun)]
        chosen = [c for c in _counts_for(sentence, share, counts) if c is not share] if totals else []
        totals = [f for f in totals if f not in chosen]
        if not chosen or not totals:
            continue
        later = [total for total in totals if total.first > share.first]
        stated = later[0] if later and len(later) == len(totals) else share
        if stated.first in sentence.results:
            continue
        readings, marked = [], directions(sentence)
        for total in [stated] if stated is not share else totals[-3:]:
            for count in chosen[:3]:
                term: Term = Operation(count, "x", share) if stated is total else Operation(total, "/", count)
                if marked.get(total) == BOTH_WAYS and marked.get(share) != BOTH_WAYS:
                    doubled = Operation(term, "x" if stated is total else "/", 2)
                    readings += [Reading(doubled), Reading(term, confirms=share not in marked)]
                else:
                    readings.append(Reading(term))
                readings += _with_other_counts(term, stated is total, [c for c in counts if c is not count])
                readings += other_direction(sentence, term)
        total = stated if stated is not share else totals[-1]
        doubt = _doubt(sentence, share, total, chosen[0]) or (
            "it has several totals"
            if later[1:]
            and stated is not share
            and not sentence.has(_TOTAL_BEFORE, stated.lead - 4, stated.lead)
            else ""
        )
        yield comparison("total", stated, readings, doubt, 2.6)


def _like(first: Figure, second: Figure) -> bool:
    return alike(first, second) or (
        first.unit is None and second.unit is None and bool(first.noun) and first.noun == second.noun
    )


def _with_other_counts(term: Term, multiplies: bool, others: list[Figure]) -> list[Reading]:
    note = "with another count of the sentence"
    return [
        Reading(Operation(term, "x" if multiplies else "/", other), confirms=False, note=note)
        for other in others[:4]
    ]
