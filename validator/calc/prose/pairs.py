"""Finds the two figures that a ratio or a percentage is about, from the shape of the sentence."""

from collections.abc import Iterator
from typing import NamedTuple

from validator.calc.prose.attributes import changes_subject, names_dimension
from validator.calc.prose.figures import Figure
from validator.calc.prose.sentences import Sentence
from validator.calc.prose.words import (
    CLAUSE_ENDS,
    CONSEQUENCES,
    CONTRASTS,
    COPULAS,
    DETERMINERS,
    SETTINGS,
    VERBS,
    word_set,
)
from validator.calc.units import TOKENS, without_tokens

VERSUS, CHANGE, SHARE, AROUND, ONLY = "versus", "change", "share", "around", "only"
_JOINTS = {
    **dict.fromkeys(("vs", "against", "compared", "instead", "rather"), VERSUS),
    "->": CHANGE,
    "to": CHANGE,
    "from": CHANGE,
    "of": SHARE,
}
_CONDITION_OPENERS = word_set("at with on for using when under in")
_LINKS = CONSEQUENCES | word_set(", ( - — : or which that for")
_HARD_ENDS = word_set("; . | :")
_REFERENCE_OPENERS = DETERMINERS | word_set("than of below above over under vs as on from behind ahead short")
_SUBORDINATORS = word_set("when while if after once because")
_RESULT_WORDS = DETERMINERS | word_set(
    "ratio factor gain loss drop rise increase decrease speedup slowdown improvement reduction saving "
    "saves gap difference of by up down still full net mere making makes it gives giving comes works out to leaving"
)
_REACH = 12
NOT_ABOUT = "the figures may be about something else"


class Pair(NamedTuple):
    """Two like figures, in the order written. One without a unit borrows the other's."""

    first: Figure
    second: Figure
    kind: str
    doubt: str = ""

    @property
    def is_bare(self) -> bool:
        return (self.first.unit is None) != (self.second.unit is None)

    @property
    def dimension(self) -> int:
        return self.first.dimension or self.second.dimension


def alike(first: Figure, second: Figure) -> bool:
    """Whether both have units, and of one kind."""
    if first.unit is None or second.unit is None:
        return first.unit is second.unit and first.suffix >= 10**6 and second.suffix >= 10**6
    if TOKENS in (first.dimension, second.dimension):
        return first.dimension == second.dimension
    return without_tokens(first.dimension) == without_tokens(second.dimension)


def _joined_at(sentence: Sentence, joint: int, figures: list[Figure]) -> Pair | None:
    word, aside = sentence.words[joint], sentence.enclosing(joint)
    reach = 3 if _JOINTS[word] == SHARE else _REACH
    near = [f for f in figures if -reach - 2 <= f.first - joint <= reach + 1]
    lefts = [f for f in reversed(near) if f.end <= joint and not sentence.has(_HARD_ENDS, f.end, joint)][:3]
    rights = [f for f in near if f.first > joint and not sentence.has(CLAUSE_ENDS | VERBS, joint, f.first)][
        :3
    ]
    # An aside's figure stands in only when the words around it have none: `A (9 ms) vs B (3 ms)`.
    lefts.sort(key=lambda figure: sentence.enclosing(figure.first) != aside)
    lefts = [f for f in lefts if aside is None or f.first > aside]
    rights = [f for f in rights if aside is None or f.first < sentence.brackets[aside]]
    if not lefts or not rights:
        return None
    left, right = lefts[0], rights[0]
    adjacent = joint - left.end <= 3 and right.lead - joint <= 4
    found = next(
        ((a, b) for b in rights for a in lefts if alike(a, b) and not (a.is_percent and a is not left)), None
    )
    if (
        adjacent
        and (left.unit is None or right.unit is None)
        and not (found and _is_incidental(sentence, left, right, found))
    ):
        nouns_clash = left.noun and right.unit and left.end + 1 == joint and word == "of"
        found = None if nouns_clash or left.is_percent or right.is_percent else (left, right)
    if found is None or (word == "of" and found[0].is_percent):
        return None
    if word == "to" and not (
        sentence.has(_FROM, found[0].lead - 7, found[0].lead)
        or sentence.has(_MOVES, found[0].lead - 4, found[0].lead)
    ):
        return None
    if word == "from" and not (
        sentence.word(joint - 1) in ("up", "down") or sentence.word(found[0].lead - 1) == "to"
    ):
        return None
    return Pair(*found, _JOINTS[word])


_FROM = word_set("from")
_MOVES = word_set("went goes going rises rose falls fell drops dropped grows grew climbs (")


def _is_incidental(sentence: Sentence, left: Figure, right: Figure, found: tuple[Figure, Figure]) -> bool:
    """Whether a bare number beside the joint is only a setting or a name within a longer phrase."""
    bare = left if left.unit is None else right
    return bare not in found and (
        bare.maybe_name
        or bare.suffix > 1
        or bool(bare.noun)
        or sentence.word(bare.lead - 1) in SETTINGS | _CONDITION_OPENERS
    )


def written_pairs(sentence: Sentence) -> list[Pair]:
    """`A vs B`, `from A to B`, `A -> B` and `A of B`."""
    figures = sentence.free_figures()
    joints = [index for index, word in enumerate(sentence.words) if word in _JOINTS]
    found = {}
    for joint in joints:
        if pair := _joined_at(sentence, joint, figures):
            found[pair.first.first, pair.second.first] = pair
    members = [index for key, pair in found.items() if pair.kind != SHARE for index in key]
    return [
        pair._replace(doubt="it has more than two figures to compare")
        if any(members.count(index) > 1 for index in key)
        else pair
        for key, pair in found.items()
    ]


def _is_condition(sentence: Sentence, pair: Pair) -> bool:
    """Whether the pair says under which settings something else changed."""
    first, second = pair.first, pair.second
    if pair.dimension == TOKENS or (
        first.maybe_name and first.is_count and second.is_count and second.maybe_name
    ):
        return True
    around = (
        sentence.word(first.lead - 1),
        sentence.word(first.lead - 2),
        sentence.word(second.lead - 1),
        sentence.word(second.end),
    )
    return not pair.dimension and not SETTINGS.isdisjoint(around)


def _vetted(sentence: Sentence, stated: Figure, pair: Pair, between: tuple[int, int], *, tight: bool) -> Pair:
    """The pair, with a doubt unless the words tie it to the stated figure."""
    match = names_dimension(sentence, stated, pair.first, pair.second)
    opener = sentence.word(pair.first.lead - 1)
    doubtful = (
        match is False
        or (match is None and (not tight or _is_condition(sentence, pair)))
        or (match is None and opener in _CONDITION_OPENERS and pair.first.first > stated.first)
        or sentence.has(CONTRASTS - {"only"}, *between)
        or (pair.first.value == pair.second.value and stated.written.value != 1)
        or any(_is_multiplied(sentence, figure) for figure in pair[:2] if isinstance(figure, Figure))
    )
    return pair._replace(doubt=pair.doubt or (NOT_ABOUT if doubtful else ""))


def _is_multiplied(sentence: Sentence, figure: Figure) -> bool:
    return (
        any(
            other.end == figure.first
            and other.unit is None
            and not other.maybe_name
            and other.suffix == 1
            and not other.written.is_decimal
            for other in sentence.figures
        )
        or sentence.word(figure.first - 1) == "x"
    )


def _is_clear(sentence: Sentence, rivals: list[Figure], start: int, end: int) -> bool:
    return end - start <= _REACH and not any(start <= rival.first < end for rival in rivals)


def _attached(sentence: Sentence, stated: Figure, pairs: list[Pair], rivals: list[Figure]) -> Iterator[Pair]:
    aside = sentence.enclosing(stated.first)
    following = [pair for pair in pairs if pair.first.first >= stated.end]
    for pair in following:
        opening = sentence.enclosing(pair.first.first)
        if opening is not None and opening >= stated.end:
            if _is_clear(sentence, rivals, stated.end, opening) and not sentence.has(
                CLAUSE_ENDS, stated.end, opening
            ):
                inside = any(opening < rival.first < sentence.brackets[opening] for rival in rivals)
                yield _vetted(sentence, stated, pair, (stated.end, opening), tight=not inside)
        elif (
            pair is following[0]
            and opening == aside
            and _is_clear(sentence, rivals, stated.end, pair.first.lead)
        ):
            gap = stated.end, pair.first.lead
            introduced = sentence.has(word_set("from : , - — ;"), *gap)
            if (
                introduced
                and not sentence.has(word_set("and . |"), *gap)
                and not _claimed_later(sentence, pair, rivals)
            ):
                new_subject = sentence.has(VERBS | _SUBORDINATORS, *gap) or changes_subject(
                    sentence, stated, gap[1]
                )
                vetted = _vetted(sentence, stated, pair, gap, tight=not new_subject)
                yield vetted._replace(doubt=NOT_ABOUT) if sentence.has(_SUBORDINATORS, *gap) else vetted
    for pair in reversed([pair for pair in pairs if pair.second.end <= stated.first][-2:]):
        gap = pair.second.end, stated.lead
        opening = sentence.enclosing(pair.first.first)
        if opening not in (None, aside) and any(0 <= opening - rival.end <= _REACH for rival in rivals):
            continue  # that aside explains an earlier figure
        if _is_clear(sentence, rivals, *gap) and not sentence.has(word_set(". |"), *gap):
            yield _vetted(sentence, stated, pair, gap, tight=_follows_from(sentence, *gap))
            break


def _follows_from(sentence: Sentence, start: int, end: int) -> bool:
    """Whether the words up to a ratio lead to it as a result, rather than bring in a new subject."""
    gap = sentence.words[start:end]
    if "and" in gap or ";" in gap:
        return False
    link = max((index for index, word in enumerate(gap) if word in _LINKS or word in COPULAS), default=None)
    return not CONSEQUENCES.isdisjoint(gap) or (
        link is not None and _RESULT_WORDS.issuperset(gap[link + 1 :])
    )


def _claimed_later(sentence: Sentence, pair: Pair, rivals: list[Figure]) -> bool:
    return any(
        0 <= rival.lead - pair.second.end <= 3 and "(" in sentence.words[pair.second.end : rival.lead]
        for rival in rivals
    )


def _around(sentence: Sentence, stated: Figure, rivals: list[Figure]) -> Iterator[Pair]:
    """`A is 7x B`, `A is 50% higher than B`."""
    figures = [f for f in sentence.free_figures() if f is not stated and f not in rivals]
    end = min([stated.end + _REACH + 2, *(rival.first for rival in rivals if rival.first > stated.first)])
    aside = sentence.enclosing(stated.first)
    before = [f for f in reversed(figures) if f.end <= stated.first]
    before.sort(key=lambda f: sentence.enclosing(f.first) not in (None, aside))
    for second in (f for f in figures if stated.end <= f.first < end):
        gap = sentence.words[stated.end : second.first]
        if sentence.has(CLAUSE_ENDS | VERBS | {")", "and", "so"}, stated.end, second.first):
            return
        if _REFERENCE_OPENERS.isdisjoint(gap) and not any(word.endswith("'s") for word in gap):
            continue
        firsts = [first for first in before if alike(first, second)]
        is_named = bool(gap) and (gap[-1] in DETERMINERS or gap[-1].endswith("'s"))
        if not firsts and second.unit is None and second.suffix == 1 and is_named and before:
            firsts = [f for f in before[:1] if stated.lead - f.end <= 6]
        for first in firsts[:3]:
            pair = Pair(first, second, AROUND, "" if first is firsts[0] else NOT_ABOUT)
            opener = sentence.word(second.lead - 1)
            parallel = opener not in _CONDITION_OPENERS or opener == sentence.word(first.lead - 1)
            distant = stated.lead - first.end > 2 * _REACH or sentence.has(
                word_set("; and"), first.end + 4, stated.lead
            )
            yield _vetted(sentence, stated, pair, (stated.end, second.first), tight=parallel and not distant)
        if firsts:
            return


def _only(sentence: Sentence, stated: Figure, rivals: list[Figure]) -> Iterator[Pair]:
    """The sentence's only two figures of one kind, if it has no other such two."""
    figures = [f for f in sentence.free_figures() if f is not stated and f not in rivals]
    found = [(a, b) for i, a in enumerate(figures) for b in figures[i + 1 :] if alike(a, b)]
    if len(found) > 1:
        named = [pair for pair in found if names_dimension(sentence, stated, *pair)]
        last = [pair for pair in found if 0 <= stated.lead - pair[1].end <= 3]
        found = named or last
    if len(found) == 1 and not rivals:
        first, second = found[0]
        gap = second.end, stated.lead
        concludes = _follows_from(sentence, *gap) or sentence.word(stated.lead - 1) == "by"
        # `A / B, 2x the old rate` compares both figures with a third.
        has_referent = sentence.word(stated.end) == "the" and not sentence.has(CONSEQUENCES, *gap)
        is_list = "/" in sentence.words[first.end : second.first]
        doubtful = second.end > stated.first or has_referent or is_list
        pair = Pair(first, second, ONLY, NOT_ABOUT if doubtful else "")
        yield _vetted(sentence, stated, pair, (first.first, stated.first), tight=concludes)


def operand_pairs(sentence: Sentence, stated: Figure, pairs: list[Pair], rivals: list[Figure]) -> list[Pair]:
    """The pairs that a reader could take `stated` to be about. `rivals` are the other ratios."""
    pairs = [pair for pair in pairs if stated not in pair[:2]]
    found = list(_attached(sentence, stated, pairs, rivals))
    if not any(not pair.doubt and pair.first.first > stated.first for pair in found):
        found += _around(sentence, stated, rivals)
    return sorted(found or _only(sentence, stated, rivals), key=lambda pair: bool(pair.doubt))
