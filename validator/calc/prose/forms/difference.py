"""Differences and remainders in words: `175W under the 600W module`, `leaving 12.7 GB`."""

from collections.abc import Iterator

from validator.calc.exact import Fraction
from validator.calc.prose.figures import Figure
from validator.calc.prose.pairs import alike, written_pairs
from validator.calc.prose.peers import MAX_PEERS, UNSEEN_PART, added, has_unseen_part, peers_of
from validator.calc.prose.sentence import THREE_FIGURES, Sentence
from validator.calc.prose.statement import Operation, Reading, Statement, comparison
from validator.calc.prose.terms import work_out
from validator.calc.prose.words import COMPARERS, OBSERVED, word_set
from validator.calc.units import DATA

_GAP_AFTER = word_set(
    "less more under above below higher lower faster slower cheaper dearer premium gap saving savings "
    "difference increase drop short behind ahead larger smaller bigger longer shorter reduction saved delta gain"
)
_GAP_BEFORE = word_set("by saves saving gap difference delta up down")
_REST_BEFORE = word_set("leaves leaving leave remaining")
_REST_AFTER = word_set("left free spare remaining remain remains")
_CUES = _GAP_AFTER | _GAP_BEFORE | _REST_BEFORE | _REST_AFTER
TRIGGERS = (frozenset({THREE_FIGURES}), _CUES | word_set("vs -> to over against"))

_FILLERS = word_set("a an of is to")
_HIDES_A_PART = OBSERVED | {"runtime"}
# An engine keeps part of a device's memory for itself, which a remainder often allows for in silence.
_SILENT_RESERVE = Fraction(1, 8)
_REACH = 4.0


def _signed(sentence: Sentence, stated: Figure) -> Statement | None:
    """`8.93 vs 8.61 (+0.32)`."""
    pairs = [pair for pair in written_pairs(sentence) if 0 <= stated.lead - pair.second.end <= 6]
    if not pairs or (stated.unit and not alike(stated, pairs[-1].second)):
        return None
    pair = pairs[-1]
    reading = Reading(
        Operation(pair.first, "-", pair.second), digits_only=pair.is_bare or stated.unit is None
    )
    return comparison("difference", stated, [reading], pair.doubt, _REACH)


def _remainder(sentence: Sentence, stated: Figure, peers: list[Figure]) -> Statement:
    whole = max(peers, key=lambda figure: figure.value)
    term = Operation(whole, "-", added([figure for figure in peers if figure is not whole]))
    shortfall = work_out(term).value - stated.value
    is_unsure = (
        has_unseen_part(sentence, peers)
        or (len(peers) == 2 and not _HIDES_A_PART.isdisjoint(sentence.vocabulary) and shortfall > 0)
        or (len(peers) == 2 and stated.dimension == DATA and 0 < shortfall <= whole.value * _SILENT_RESERVE)
        or (stated.first > peers[-1].first and "after" in sentence.words[stated.end : stated.end + 3])
        or ";" in sentence.vocabulary
        or not COMPARERS.isdisjoint(sentence.vocabulary)
    )
    return comparison("difference", stated, [Reading(term)], UNSEEN_PART if is_unsure else "", _REACH)


def _rest_of_count(sentence: Sentence, stated: Figure, figures: list[Figure]) -> Statement | None:
    """`Of the 144 SMs, 12 are fused off, leaving 132`."""
    before = [figure for figure in figures if figure.first < stated.first]
    if sentence.word(stated.lead - 1) not in _REST_BEFORE or sentence.words[0] != "of" or len(before) != 2:
        return None
    whole, part = before
    if not (whole.first <= 2 and whole.is_count and part.is_count and part.value < whole.value):
        return None
    return comparison("difference", stated, [Reading(Operation(whole, "-", part))], "", _REACH)


def _cued(sentence: Sentence, stated: Figure, figures: list[Figure]) -> Statement | None:
    if sum(figure.dimension == stated.dimension for figure in figures) < 3:
        return None
    start, end = sentence.clause(stated.first)
    before = [
        word for word in sentence.words[max(stated.lead - 3, start) : stated.lead] if word not in _FILLERS
    ]
    cue = before[-1] if before and (before[-1] != "up" or sentence.words[stated.lead - 1] == "up") else ""
    end = min(
        [end, stated.end + 3, *(figure.first for figure in sentence.figures_in(stated.end, stated.end + 3))]
    )
    after = sentence.words[stated.end : end]
    is_rest = cue in _REST_BEFORE or not _REST_AFTER.isdisjoint(after)
    is_gap = cue in _GAP_BEFORE or not _GAP_AFTER.isdisjoint(after[:1]) or after[:2] == ["over", "the"]
    peers = peers_of(sentence, stated, figures) if is_rest or is_gap else []
    if is_rest and 2 <= len(peers) <= MAX_PEERS:
        return _remainder(sentence, stated, peers)
    if len(peers) != 2:
        return None
    small, large = sorted(peers, key=lambda figure: figure.value)
    doubt = UNSEEN_PART if has_unseen_part(sentence, peers) else ""
    return comparison("difference", stated, [Reading(Operation(large, "-", small))], doubt, _REACH)


def read(sentence: Sentence) -> Iterator[Statement]:
    figures = sentence.free_amounts()
    for stated in figures if len(figures) > 2 else ():
        if stated.first in sentence.results:
            continue
        if stated.sign:
            statement = _signed(sentence, stated)
        elif stated.unit or stated.suffix > 1:
            statement = _cued(sentence, stated, figures)
        else:
            statement = _rest_of_count(sentence, stated, figures)
        if statement:
            yield statement
