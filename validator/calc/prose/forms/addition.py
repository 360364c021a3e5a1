"""Parts, then their sum in words: `480 GB of DRAM with 96 GB of HBM for a combined 576 GB`."""

from collections.abc import Iterator

from validator.calc.prose.figures import Figure
from validator.calc.prose.peers import MAX_PEERS, SHARE_WORDS, added, has_unseen_part, peers_of
from validator.calc.prose.sentence import THREE_FIGURES, TWO_ALIKE, Sentence
from validator.calc.prose.statement import NO_CLAIM, Reading, Statement, comparison
from validator.calc.prose.words import COMPARERS, word_set

_BEFORE = word_set(
    "total totals totalling totaling together sum sums add adds combined bring brings bringing"
)
_AFTER = word_set("total combined altogether together all")
TRIGGERS = (frozenset({THREE_FIGURES}), frozenset({TWO_ALIKE}), _BEFORE | _AFTER)

_FILLERS = word_set("a an of is to up the make makes come comes")
_JOINTS = word_set("and plus + with")
_BREAKS = word_set("; or to")
# These bring in a part that is added to something unwritten, or that is only one of several.
_PARTIAL = word_set("adding including includes which")


def _is_called_sum(sentence: Sentence, stated: Figure) -> bool:
    start, end = sentence.clause(stated.first)
    before = sentence.words[max(stated.lead - 6, start) : stated.lead]
    if before[-1:] in (["to"], ["of"]):  # `add up to a latency of`, `bring the quote to`
        return not _BEFORE.isdisjoint(before) and not sentence.figures_in(stated.lead - 4, stated.lead)
    cue = [word for word in before[-3:] if word not in _FILLERS][-1:]
    return not _BEFORE.isdisjoint(cue) or sentence.has(_AFTER, stated.end, min(stated.end + 2, end))


def read(sentence: Sentence) -> Iterator[Statement]:
    figures = sentence.free_amounts()
    for stated in figures:
        if stated.first in sentence.results or not _is_called_sum(sentence, stated):
            continue
        parts = peers_of(sentence, stated, figures)
        if not 2 <= len(parts) <= MAX_PEERS or stated.per != parts[0].per:
            continue
        span = parts[0].end, parts[-1].first
        is_listed = sentence.has(_JOINTS, *span) and not sentence.has(_BREAKS, *span)
        is_sure = (
            is_listed
            and not parts[0].first < stated.first < parts[-1].first
            and max(part.value for part in parts) <= stated.value
            and (COMPARERS | SHARE_WORDS).isdisjoint(sentence.vocabulary)
            and not sentence.has(_PARTIAL, 0, parts[-1].first)
            and not has_unseen_part(sentence, parts)
        )
        yield comparison("sum", stated, [Reading(added(parts))], "" if is_sure else NO_CLAIM, 2.0)
