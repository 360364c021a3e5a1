"""Two figures that a sentence sets side by side: `A vs B`, `from A to B`, `A -> B`, `A of B`."""

from typing import NamedTuple

from validator.calc.prose.figures import Figure
from validator.calc.prose.sentence import Sentence
from validator.calc.prose.words import CLAUSE_ENDS, SETTINGS, VERBS, word_set
from validator.calc.units import FREQUENCY, MONEY, TOKENS, exponents, without_tokens

VERSUS, CHANGE, SHARE, AROUND, ONLY = "versus", "change", "share", "around", "only"
CONDITION_OPENERS = word_set("at with on for using when under in")
_JOINTS = {
    **dict.fromkeys(
        ("vs", "against", "compared", "instead", "rather", "beating", "where", "whereas"), VERSUS
    ),
    **dict.fromkeys(("->", "to", "from"), CHANGE),
    "over": VERSUS,
    "of": SHARE,
}
_JOINT_WORDS = frozenset(_JOINTS)
_HARD_ENDS = word_set("; . | :")
_RIGHT_ENDS = CLAUSE_ENDS | VERBS
# These join two whole clauses: `A scores 74 where B scores 76`.
_PARALLELS = word_set("where whereas")
_COORDINATORS = word_set("and but while")
_FROM = word_set("from")
_MOVES = word_set("went goes going rises rose falls fell drops dropped grows grew climbs (")
_INCIDENTAL = SETTINGS | CONDITION_OPENERS
# `KiB` may be short for `KiB/token`, but `Hz` is never short for `tok/s`.
_NEVER_PER_TOKEN = (TOKENS, MONEY, FREQUENCY)
REACH = 12


class Pair(NamedTuple):
    """Two like figures, in the order written."""

    first: Figure
    second: Figure
    kind: str
    doubt: str = ""

    @property
    def is_bare(self) -> bool:
        """Whether one borrows the other's unit, or its `per`: `310 to 930 us`, `$2 vs $3 an hour`."""
        first, second = self.first, self.second
        return (first.unit is None) != (second.unit is None) or _shortens_price(first, second)

    @property
    def dimension(self) -> int:
        return self.second.dimension or self.first.dimension


def _shortens_price(first: Figure, second: Figure) -> bool:
    dimensions = first.dimension, second.dimension
    return (
        MONEY in dimensions
        and dimensions[0] != dimensions[1]
        and all(exponents(d)[5] == 1 for d in dimensions)
    )


def alike(first: Figure, second: Figure) -> bool:
    """Whether both have units, and of one kind; or both are large counts."""
    if first.unit is None or second.unit is None:
        return first.unit is second.unit and first.suffix >= 10**6 and second.suffix >= 10**6
    if first.dimension == second.dimension:
        return True
    is_strict = first.dimension in _NEVER_PER_TOKEN or second.dimension in _NEVER_PER_TOKEN
    return not is_strict and without_tokens(first.dimension) == without_tokens(second.dimension)


def comparable(first: Figure, second: Figure) -> bool:
    """Alike, or a price and another that leaves out what it is per."""
    return alike(first, second) or (second.dimension == MONEY and _shortens_price(first, second))


def _sides(sentence: Sentence, joint: int, figures: list[Figure]) -> tuple[list[Figure], list[Figure]]:
    """The figures that could stand on either side of a joint, nearest first."""
    aside = sentence.enclosing(joint)
    reach = 3 if sentence.words[joint] == "of" else REACH
    start = max(joint - reach - 2, -1 if aside is None else aside)
    end = min(joint + reach + 1, len(sentence.words) if aside is None else sentence.brackets[aside])
    lefts = [
        f
        for f in reversed(figures)
        if start <= f.first < joint and not sentence.has(_HARD_ENDS, f.end, joint)
    ][:3]
    if not lefts:
        return [], []
    if sentence.brackets:
        # An aside's figure stands in only when the words around it have none: `A (9 ms) vs B (3 ms)`.
        lefts.sort(key=lambda figure: sentence.enclosing(figure.first) != aside)
    ends = CLAUSE_ENDS if sentence.words[joint] in _PARALLELS else _RIGHT_ENDS
    return lefts, [f for f in figures if joint < f.first <= end and not sentence.has(ends, joint, f.first)][
        :3
    ]


def _is_incidental(sentence: Sentence, bare: Figure) -> bool:
    """Whether a bare number beside the joint is only a setting or a name within a longer phrase."""
    return (
        bare.maybe_name or bare.suffix > 1 or bool(bare.noun) or sentence.word(bare.lead - 1) in _INCIDENTAL
    )


def are_parallel(sentence: Sentence, first: Figure, second: Figure) -> bool:
    """`gives 612 tok/s and gives 2,874`, `0.03 for A and 0.005 for B`: the second drops the unit."""
    if second.unit or second.maybe_name or second.suffix != first.suffix or second.first - first.end > REACH:
        return False
    if first.noun and first.noun == second.noun:
        return "-" in first.noun  # GPU-hours
    if (
        second.noun
        or first.is_percent
        or not (first.unit or (first.written.is_decimal and second.written.is_decimal))
    ):
        return False
    before, after = (
        {sentence.word(f.lead - 1) for f in (first, second)},
        {sentence.word(f.end) for f in (first, second)},
    )
    is_echoed = (len(before) == 1 and before <= VERBS) or (len(after) == 1 and after <= CONDITION_OPENERS)
    return is_echoed and sentence.has(_COORDINATORS, first.end, second.lead)


def _joined_at(sentence: Sentence, joint: int, figures: list[Figure]) -> Pair | None:
    word = sentence.words[joint]
    lefts, rights = _sides(sentence, joint, figures)
    if not rights:
        return None
    left, right = lefts[0], rights[0]
    found = next(
        ((a, b) for b in rights for a in lefts if alike(a, b) and (a is left or not a.is_percent)), None
    )
    is_elided = _JOINTS[word] == VERSUS and left.unit and not _is_incidental(sentence, right)
    is_adjacent = joint - left.end <= (6 if is_elided and not found else 3) and right.lead - joint <= 4
    if word in _PARALLELS and not found:
        elided = [f for f in rights if not (f.unit or _is_incidental(sentence, f))]
        firsts = [f for f in lefts if f.unit or not _is_incidental(sentence, f)]
        is_pair = len(elided) == 1 and firsts and not firsts[0].is_percent and joint - firsts[0].end <= 6
        return Pair(firsts[0], elided[0], VERSUS) if is_pair else None
    if (
        is_adjacent
        and word not in _PARALLELS
        and (left.unit is None or right.unit is None or _shortens_price(left, right))
    ):
        bare = left if left.unit is None else right
        if not (found and bare not in found and _is_incidental(sentence, bare)):
            is_content = word == "of" and left.noun and right.unit  # `8 stacks of 24 GB`
            found = None if is_content or left.is_percent or right.is_percent else (left, right)
    return Pair(*found, _JOINTS[word]) if found and _joins(sentence, joint, found[0]) else None


def _joins(sentence: Sentence, joint: int, first: Figure) -> bool:
    match sentence.words[joint]:
        case "of":
            return not first.is_percent and "," not in sentence.words[first.end : joint]
        case "to":
            return sentence.has(_FROM, first.lead - 7, first.lead) or sentence.has(
                _MOVES, first.lead - 4, first.lead
            )
        case "over":
            return sentence.word(first.lead - 1) == "(" and first.end == joint and first.unit is None
        case "from":
            return sentence.word(joint - 1) in ("up", "down") or sentence.word(first.lead - 1) == "to"
    return True


def written_pairs(sentence: Sentence) -> list[Pair]:
    figures = sentence.free_figures()
    found: dict[tuple[Figure, Figure], Pair] = {}
    # `whereas` joins figures only if no closer joint takes them.
    for joint in sorted(
        sentence.positions(_JOINT_WORDS), key=lambda index: sentence.words[index] in _PARALLELS
    ):
        pair = _joined_at(sentence, joint, figures)
        taken = {figure for key in found for figure in key} if sentence.words[joint] in _PARALLELS else set()
        if pair and taken.isdisjoint(pair[:2]):
            found[pair[:2]] = pair
    found = dict(sorted(found.items(), key=lambda entry: entry[1].first.first))
    # In `went from 1 to 8 and from A to B`, the 8 did not come from A.
    starts = {pair.first for pair in found.values() if sentence.word(pair.first.lead - 1) == "from"}
    found = {key: pair for key, pair in found.items() if pair.second not in starts}
    # `Of 419 faults, 148 ...`
    if (
        sentence.words[0] == "of"
        and len(figures) > 1
        and figures[0].first <= 2
        and sentence.word(figures[1].lead - 1) not in CONDITION_OPENERS
    ):
        whole, part = figures[:2]
        if part.unit is None or alike(part, whole):
            found[part, whole] = Pair(whole, part, SHARE)
    if len(found) < 2:
        return list(found.values())
    members = [figure for pair in found.values() if pair.kind != SHARE for figure in pair[:2]]
    return [
        pair._replace(doubt="it has more than two figures to compare")
        if max(map(members.count, pair[:2])) > 1
        else pair
        for pair in found.values()
    ]
