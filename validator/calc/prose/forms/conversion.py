"""One quantity in two units: `2.4 Tbps (300 GB/s)`, `94,371,840 bytes, about 90 MiB`."""

from collections.abc import Iterator
from itertools import pairwise

from validator.calc.prose.directions import DIRECTION_WORDS, other_direction_between
from validator.calc.prose.figures import Figure
from validator.calc.prose.pairs import alike
from validator.calc.prose.sentence import TWO_ALIKE, Sentence
from validator.calc.prose.statement import COMPARISON, NO_CLAIM, Reading, Statement
from validator.calc.prose.words import CLAUSE_ENDS, COMPARERS, CONTRASTS, COPULAS, OBSERVED, word_set
from validator.calc.units import DATA, TIME, Unit

_RESTATES = COPULAS | word_set("( , or i.e = ≈ -> equivalent converts works out comes amounts so as — -")
TRIGGERS = (frozenset({TWO_ALIKE}), _RESTATES)

_ROUNDS = word_set("rounded rounds")
_FILLERS = _RESTATES | word_set(". to which that the a means")
# What may follow the second figure without making it a figure of something else.
_CLOSERS = (
    CLAUSE_ENDS
    | DIRECTION_WORDS
    | word_set(") - per each one in on at of so and which if when once before")
    | {""}
)
_OTHER_QUANTITY = OBSERVED | CONTRASTS | COMPARERS
_MAX_GAP = 10


def _system(unit: Unit) -> tuple[bool, bool]:
    return unit.in_bits, "i" in unit.symbol[:2]


def _restates(sentence: Sentence, first: Figure, second: Figure, *, changes_system: bool) -> bool:
    """Bits beside bytes, or GB beside GiB, are rarely two different things, so they need less proof."""
    gap, following = sentence.words[first.end : second.lead], sentence.word(second.end)
    if gap[-1] in ("to", "as") and not _ROUNDS.isdisjoint(gap):
        return True
    start = second.first if gap == ["is"] else first.end  # `is only 10 GB/s` sets nothing against it
    end = min(second.end + 3, sentence.clause_end(second.first))
    has_new_scope = second.per not in ("", first.per) and second.per not in sentence.words[: second.first]
    if has_new_scope or following not in _CLOSERS or sentence.has(_OTHER_QUANTITY, start, end):
        return False
    if gap[-1] == "(" and len(gap) <= 4:
        return following == ")" or (changes_system and following not in ("in", "of"))
    if "decimal" in gap or "binary" in gap:
        return changes_system
    is_listed = gap in (["or"], ["-"]) or (
        gap == [","] and second.lead == second.first and not changes_system
    )
    is_linked = gap[-1] in _FILLERS and "and" not in gap and (changes_system or _FILLERS.issuperset(gap))
    return is_linked and not is_listed


def _readings(sentence: Sentence, first: Figure, second: Figure) -> Iterator[Reading]:
    yield Reading(first)
    yield from other_direction_between(sentence, first, second)
    for count in sentence.figures_in(first.first - 7, first.first + 8):
        if count.is_count and count.value > 1 and count.first not in sentence.operands:
            yield from (
                Reading(first, count.value**n, confirms=False, note="for several of them") for n in (1, -1)
            )


def read(sentence: Sentence) -> Iterator[Statement]:
    for first, second in pairwise(sentence.figures):
        if not (first.unit and second.unit and first.unit.scale != second.unit.scale):
            continue
        is_taken = second.first in sentence.results or second.first in sentence.operands
        if is_taken or first.in_range or second.in_range or not alike(first, second):
            continue
        if second.lead - first.end <= _MAX_GAP and sentence.has(_RESTATES, first.end, second.lead):
            changes_system = _system(first.unit) != _system(second.unit)
            doubt = "" if _restates(sentence, first, second, changes_system=changes_system) else NO_CLAIM
            reach = 2.5 if first.dimension in (DATA, TIME) else 4.0
            yield Statement(
                COMPARISON,
                "conversion",
                second,
                _readings(sentence, first, second),
                first.first,
                second.end,
                doubt,
                reach,
            )
