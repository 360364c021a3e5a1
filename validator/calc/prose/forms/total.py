"""A total and its equal shares: `12 TB/s over 5 dies, 2.4 TB/s each`."""

from collections.abc import Iterator

from validator.calc.prose.directions import BOTH_WAYS, directions, other_direction
from validator.calc.prose.figures import Figure
from validator.calc.prose.pairs import alike
from validator.calc.prose.sentence import THREE_FIGURES, TWO_ALIKE, Sentence
from validator.calc.prose.shares import counts_for, counts_in, same_thing, share_of
from validator.calc.prose.statement import NO_CLAIM, Operation, Reading, Statement, Term, comparison
from validator.calc.prose.words import (
    CLAUSE_ENDS,
    COMPARERS,
    CONSEQUENCES,
    CONTRASTS,
    COPULAS,
    HOSTS,
    OBSERVED,
    PREPOSITIONS,
    SETTINGS,
    word_set,
)
from validator.calc.units import MONEY, POWER

_DIVIDES = word_set(
    "split splits splitting spread spreads sharded sharding divided distributed dealt load-balanced "
    "partitioned evenly equally averaging"
)
TRIGGERS = (_DIVIDES | {TWO_ALIKE, "per", "each"}, frozenset({THREE_FIGURES, "pair"}))

_TOTAL_BEFORE = CONSEQUENCES | word_set(
    "total totals totalling totaling aggregate aggregates aggregating combined together sum sums add adds "
    "come comes gives give giving makes make making yields yield pools pool peaks provide provides "
    "amount amounts account accounts commit commits"
)
_TOTAL_AFTER = word_set(
    "total aggregate combined overall altogether all across over pooled spread split divided shared"
)
_SHARE_BEFORE = CONSEQUENCES | word_set("( - — or is : , works out leaves makes")
_EXPLAINS = word_set("( : from as")
_DEMANDS = word_set(
    "need needs needed requires required fit fits cannot can't model weights "
    "limit cap capped provisioned budget budgeted rated redundant"
)
_OTHER_SHARE = OBSERVED | _DEMANDS - {"weights"}
_SETS_APART = COMPARERS | CONTRASTS
_REACH = 2.6


def _like(first: Figure, second: Figure) -> bool:
    return alike(first, second) or (
        first.unit is None and second.unit is None and bool(first.noun) and first.noun == second.noun
    )


def _is_bare(sentence: Sentence, share: Figure) -> bool:
    """`8 per rank`, which borrows the total's unit or noun."""
    if share.unit or share.noun or share.maybe_name or sentence.word(share.end) not in ("per", "each", "to"):
        return False
    ending = sentence.words[share.end + 1 : share.end + 4]
    return len(ending) < 3 or not (CLAUSE_ENDS | PREPOSITIONS | {")"}).isdisjoint(ending)


def _totals(sentence: Sentence, share: Figure, figures: list[Figure], chosen: list[Figure]) -> list[Figure]:
    larger = [f for f in figures if f not in chosen and f.value > share.value]
    if not _is_bare(sentence, share):
        return [f for f in larger if _like(f, share)]
    before = [
        f
        for f in larger
        if f.first < share.first and (f.unit or f.noun) and sentence.word(f.lead - 1) not in SETTINGS
    ]
    return before if len(before) == 1 else []


def _is_called_total(sentence: Sentence, total: Figure, share: Figure, count: Figure) -> bool:
    start, before = sentence.clause_start(total.first), sentence.word(total.lead - 1)
    if before in ("a", "an") and total.dimension in (POWER, MONEY) and sentence.word(total.end) in HOSTS:
        return False  # a whole machine has more parts
    opening = sentence.words[max(start - 1, 0) : total.lead]
    return (
        sentence.has(_TOTAL_BEFORE, max(total.lead - 4, start), total.lead)
        or (opening[:2] == [",", "for"] and (len(opening) == 2 or (len(opening) == 4 and opening[2] == "a")))
        or sentence.has(_TOTAL_AFTER, total.end, total.end + 4)
        or (before == "(" and total.first > share.first and sentence.word(total.end) == ")")
        # `so a 256-chip pod is 1,181 PFLOPS`
        or (before in COPULAS and sentence.word(start) == "so" and start < count.first < total.first)
    )


def _doubt(sentence: Sentence, share: Figure, total: Figure, count: Figure) -> str:
    first, last = sorted((share, total), key=lambda figure: figure.first)
    if sentence.has(_SETS_APART, first.end, last.first):
        return NO_CLAIM
    is_derived = share is last and count.first < share.first
    end = sentence.clause_end(max(last.first, count.first))
    if is_derived and sentence.has(_DIVIDES, 0, share.first) and share_of(sentence, share) is not None:
        is_size = sentence.word(share.lead - 1) in ("with", "of")  # split over 4 GPUs with 48 GB each
        return NO_CLAIM if is_size or sentence.has(_OTHER_SHARE, share.lead - 4, end) else ""
    if not OBSERVED.isdisjoint(sentence.vocabulary) or sentence.has(_DEMANDS, 0, end):
        return NO_CLAIM
    is_linked = (
        _is_called_total(sentence, total, share, count)
        or (is_derived and sentence.has(_SHARE_BEFORE, share.lead - 2, share.lead))
        or (share is last and sentence.has(_EXPLAINS, max(total.end, count.lead - 2), count.lead))
    )
    return "" if is_linked else NO_CLAIM


def _readings(
    sentence: Sentence, share: Figure, total: Figure, stated: Figure, count: Figure, counts: list[Figure]
) -> Iterator[Reading]:
    marked, operator = directions(sentence), "x" if stated is total else "/"
    term: Term = Operation(count, "x", share) if stated is total else Operation(total, "/", count)
    digits_only = _is_bare(sentence, share)
    if marked.get(total) == BOTH_WAYS and marked.get(share) != BOTH_WAYS:
        yield Reading(Operation(term, operator, 2))
        yield Reading(term, confirms=share not in marked)
    else:
        yield Reading(term, digits_only=digits_only)
    for other in [other for other in counts if other not in (count, share, total)][:4]:
        note = "with another count of the sentence"
        yield Reading(Operation(term, operator, other), digits_only=digits_only, confirms=False, note=note)
    yield from other_direction(sentence, term)


def _statement(
    sentence: Sentence, share: Figure, totals: list[Figure], chosen: list[Figure], counts: list[Figure]
) -> Statement:
    later = [total for total in totals if total.first > share.first]
    stated = later[0] if len(later) == len(totals) else share
    candidates = totals[-3:] if stated is share else [stated]
    readings = [
        reading
        for total in candidates
        for count in chosen[:3]
        for reading in _readings(sentence, share, total, stated, count, counts)
    ]
    doubt = _doubt(sentence, share, candidates[-1], chosen[0])
    if stated is not share and later[1:] and not sentence.has(_TOTAL_BEFORE, stated.lead - 4, stated.lead):
        doubt = doubt or "it has several totals"
    return comparison("total", stated, readings, doubt, _REACH)


def read(sentence: Sentence) -> Iterator[Statement]:
    if not (counts := counts_in(sentence)):
        return
    figures = sentence.free_amounts()
    for share in figures:
        if not (_is_bare(sentence, share) or _totals(sentence, share, figures, [])):
            continue
        noun = share_of(sentence, share)
        chosen = counts_for(sentence, share, noun, counts)
        totals = [
            total
            for total in _totals(sentence, share, figures, chosen)
            if not noun or not same_thing(share_of(sentence, total) or "", noun)
        ]
        if chosen and totals and (noun is not None or not _is_bare(sentence, share)):
            statement = _statement(sentence, share, totals, chosen, counts)
            if statement.stated.first not in sentence.results:
                yield statement
