"""Decides, from the shape of a sentence, which two figures a ratio or a percentage is about.

It never looks at whether the numbers fit. A pair that the words do not tie to the ratio carries
a doubt, so it can confirm the claim but not fail it.
"""

from collections.abc import Iterator
from itertools import combinations

from validator.calc.prose.attributes import changes_subject, names_dimension, names_measure
from validator.calc.prose.figures import Figure
from validator.calc.prose.pairs import (
    AROUND,
    CONDITION_OPENERS,
    ONLY,
    REACH,
    SHARE,
    Pair,
    are_parallel,
    comparable,
)
from validator.calc.prose.sentence import Sentence
from validator.calc.prose.vetting import NEW_STATEMENT, NOT_ABOUT, has_own_whole, leads_to, vetted
from validator.calc.prose.words import (
    CLAUSE_ENDS,
    CONSEQUENCES,
    DETERMINERS,
    VERBS,
    word_set,
)

_REFERENCE_OPENERS = DETERMINERS | word_set(
    "what than of below above over under vs as on from behind ahead short"
)
_SUBORDINATORS = word_set("when while if after once because only which same")
_CHANGES = word_set("took brought drove sent got cut went fell rose")
_CONCLUSION_REACH = 18
_CONCEDES = word_set("although though despite")
_INTRODUCERS = word_set("from : , - — ;")
_SEPARATORS = word_set("and . |")
_FULL_STOPS = word_set(". |")
_REFERENCE_ENDS = CLAUSE_ENDS | VERBS | word_set(") and so")


class Attachment:
    """The operands of one stated ratio. `rivals` are the sentence's other ratios."""

    def __init__(self, sentence: Sentence, stated: Figure, rivals: list[Figure]) -> None:
        self._sentence = sentence
        self._stated = stated
        self._rivals = rivals
        self._aside = sentence.enclosing(stated.first)

    def pairs(self, written: list[Pair]) -> list[Pair]:
        """The pairs that a reader could take the ratio to be about, the undoubted ones first."""
        written = [pair for pair in written if self._stated not in pair[:2]]
        found = list(self._following(written))
        is_explained = any(not pair.doubt for pair in found)
        found += self._preceding(written)
        if not is_explained:
            found += self._around()
        return sorted(found or self._only(), key=lambda pair: bool(pair.doubt))

    def _is_clear(self, start: int, end: int, reach: int = REACH) -> bool:
        is_near = end - start <= reach or len(self._sentence.words_outside_asides(start, end)) <= reach
        return is_near and not any(start <= rival.first < end for rival in self._rivals)

    def _vetted(self, pair: Pair, start: int, end: int, *, tight: bool) -> Pair:
        return vetted(self._sentence, self._stated, pair, start, end, tight=tight)

    def _following(self, written: list[Pair]) -> Iterator[Pair]:
        """`3x (930 vs 310 us)`, `3x, from 310 to 930 us`."""
        sentence, stated = self._sentence, self._stated
        later = [pair for pair in written if pair.first.first >= stated.end]
        for pair in later:
            opening = sentence.enclosing(pair.first.first)
            if opening is not None and opening >= stated.end:
                if self._is_clear(stated.end, opening) and not sentence.has(CLAUSE_ENDS, stated.end, opening):
                    has_own_ratio = any(
                        opening < rival.first < sentence.brackets[opening] for rival in self._rivals
                    )
                    yield self._vetted(pair, stated.end, opening, tight=not has_own_ratio)
            elif pair is later[0] and opening == self._aside and self._is_introduced(pair):
                gap = stated.end, pair.first.lead
                if self._is_apart(pair):
                    yield pair._replace(doubt=NOT_ABOUT)
                else:
                    moves_on = sentence.has(VERBS, *gap) or changes_subject(sentence, stated, gap[1])
                    yield self._vetted(pair, *gap, tight=not moves_on)

    def _is_apart(self, pair: Pair) -> bool:
        """Whether a pair that follows the ratio belongs to another statement."""
        sentence, stated = self._sentence, self._stated
        gap = sentence.words[stated.end : pair.first.lead]
        clause = sentence.words[max(stated.end, sentence.clause_start(pair.first.first)) : pair.first.lead]
        return (
            # In `A 2x larger cache cut it from A to B`, the ratio describes the subject.
            (stated.lead == 1 and sentence.words[0] in ("a", "an"))
            or not _SUBORDINATORS.isdisjoint(gap)
            or (clause[:1] == ["with"] and "," in gap)
            or any(word in _CHANGES or word.endswith("ed") for word in clause)
            or (has_own_whole(sentence, stated) and pair.kind != SHARE and ":" not in gap)
        )

    def _is_introduced(self, pair: Pair) -> bool:
        sentence, gap, end = self._sentence, (self._stated.end, pair.first.lead), pair.second.end
        has_own_ratio = any(
            0 <= r.lead - end <= 3 and "(" in sentence.words[end : r.lead] for r in self._rivals
        )
        is_linked = sentence.has(_INTRODUCERS, *gap) and not sentence.has(_SEPARATORS, *gap)
        return is_linked and self._is_clear(*gap) and not has_own_ratio

    def _preceding(self, written: list[Pair]) -> Iterator[Pair]:
        """`60 vs 69 tok/s (+15%)`."""
        for pair in reversed([pair for pair in written if pair.second.end <= self._stated.first][-2:]):
            gap = pair.second.end, self._stated.lead
            opening = self._sentence.enclosing(pair.first.first)
            if (
                opening is not None
                and opening != self._aside
                and any(0 <= opening - r.end <= REACH for r in self._rivals)
            ):
                continue  # that aside explains an earlier ratio
            reach = _CONCLUSION_REACH if self._sentence.has(CONSEQUENCES, *gap) else REACH
            if self._is_clear(*gap, reach) and not self._sentence.has(_FULL_STOPS, *gap):
                yield self._vetted(pair, *gap, tight=leads_to(self._sentence, gap[0], self._stated))
                return

    def _figures(self) -> list[Figure]:
        return [f for f in self._sentence.free_figures() if f is not self._stated and f not in self._rivals]

    def _around(self) -> Iterator[Pair]:
        """`A is 7x B`, `A is 50% higher than B`."""
        sentence, stated, figures = self._sentence, self._stated, self._figures()
        end = min(
            [stated.end + REACH + 2, *(rival.first for rival in self._rivals if rival.first > stated.first)]
        )
        before = [f for f in reversed(figures) if f.end <= stated.first]
        before.sort(key=lambda figure: sentence.enclosing(figure.first) not in (None, self._aside))
        for second in (f for f in figures if stated.end <= f.first < end):
            gap = sentence.words[stated.end : second.first]
            if not (CLAUSE_ENDS if gap[:1] == ["what"] else _REFERENCE_ENDS).isdisjoint(gap):
                return
            if _REFERENCE_OPENERS.isdisjoint(gap) and not any(word.endswith("'s") for word in gap):
                continue
            firsts = [first for first in before if comparable(first, second)]
            is_named = gap[-1] in DETERMINERS or gap[-1].endswith("'s")
            if not firsts and second.unit is None and second.suffix == 1 and is_named:
                is_attribute = "-" in sentence.raw[second.first]  # a 12-channel board
                firsts = [first for first in before[:1] if stated.lead - first.end <= 6 and not is_attribute]
            for first in firsts[:3]:
                pair = Pair(first, second, AROUND, "" if first is firsts[0] else NOT_ABOUT)
                opener = sentence.word(second.lead - 1)
                is_parallel = opener not in CONDITION_OPENERS or opener == sentence.word(first.lead - 1)
                is_distant = stated.lead - first.end > 2 * REACH or sentence.has(
                    NEW_STATEMENT, first.end + 4, stated.lead
                )
                yield self._vetted(pair, stated.end, second.first, tight=is_parallel and not is_distant)
            if firsts:
                return

    def _names_another(self) -> bool:
        """Whether the ratio is against something new to the sentence: `1.6x MSRP`, `7x quicker than SATA`."""
        sentence, at = self._sentence, self._stated.end
        if "than" in sentence.words[at : at + 3]:
            at = sentence.words.index("than", at) + 1
        name = sentence.raw[at] if at < len(sentence.raw) else ""
        return name[:1].isupper() and name not in sentence.raw[:at]

    def _only_pair(self) -> tuple[Figure, Figure] | None:
        sentence, stated, figures = self._sentence, self._stated, self._figures()
        if self._rivals:
            nearest = min(rival.lead for rival in self._rivals)
            if nearest < stated.first or sentence.words[stated.end : nearest] in (
                ["and"],
                [","],
                ["/"],
                ["or"],
            ):
                return None  # each of several ratios may have a figure of its own
            figures = [figure for figure in figures if figure.first < stated.first]
        candidates = list(combinations(figures, 2))
        found = [pair for pair in candidates if comparable(*pair)]
        found = found or [pair for pair in candidates if are_parallel(sentence, *pair)]
        if len(found) > 1:
            named = [pair for pair in found if names_dimension(sentence, stated, *pair)]
            found = named or [pair for pair in found if 0 <= stated.lead - pair[1].end <= 3]
        return found[0] if len(found) == 1 else None

    def _only(self) -> Iterator[Pair]:
        """The sentence's only two figures of one kind."""
        if (found := self._only_pair()) is None:
            return
        sentence, stated, (first, second) = self._sentence, self._stated, found
        following, gap = sentence.word(stated.end), (second.end, stated.lead)
        if first.first > stated.first:
            # `8x (2,560 KiB before, 320 KiB after)`
            is_loose = following != "(" or sentence.brackets.get(stated.end, 0) < second.end
            concludes = True
        else:
            # In `A / B, 2x the old rate`, both figures are compared with a third.
            is_own = sentence.has(CONSEQUENCES, *gap) or names_measure(sentence, stated.end + 1)
            has_referent = following == "the" and not is_own
            is_loose = second.end > stated.first or has_referent or self._names_another()
            concludes = leads_to(sentence, second.end, stated) or sentence.word(stated.lead - 1) == "by"
        is_list = "/" in sentence.words[first.end : second.first]
        pair = Pair(first, second, ONLY, NOT_ABOUT if is_loose or is_list else "")
        # `A but B` only sets the two figures against each other.
        yield self._vetted(
            pair, second.first, stated.first, tight=concludes and not sentence.has(_CONCEDES, 0, second.first)
        )
