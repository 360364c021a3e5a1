"""A whole, then the list of its parts: `144 bytes: 128 of nibbles, 12 of scales and 4 of header`."""

from collections.abc import Iterator

from validator.calc.prose.figures import Figure
from validator.calc.prose.pairs import alike
from validator.calc.prose.peers import MAX_PEERS, SHARE_WORDS, added
from validator.calc.prose.sentence import THREE_FIGURES, Sentence
from validator.calc.prose.statement import NO_CLAIM, Reading, Statement, comparison
from validator.calc.prose.words import COMPARERS, VERBS, singular, word_set

_OPENERS = word_set(": ( - — comprises comprising splits split made consists breaks")
_LAST_JOINTS = word_set("and plus +")
TRIGGERS = (frozenset({THREE_FIGURES}), _OPENERS, _LAST_JOINTS)

_JOINTS = _LAST_JOINTS | {","}
_LIST_ENDS = word_set("; . | — - :")
_LEAD_INS = word_set("of into up down as")
_NO_PARTS = COMPARERS | SHARE_WORDS | word_set("or to including includes which mostly mainly among")
_MAX_ITEM_WORDS = 7


def _items(sentence: Sentence, start: int, end: int) -> list[tuple[Figure, list[str]]]:
    """Each item's figure and other words, or nothing if this is no list closed by `and`."""
    items: list[tuple[Figure, list[str]]] = []
    index, is_last = start, False
    while index < end:
        stop = min(sentence.clause_end(index, _JOINTS), end)
        figures = [
            f
            for f in sentence.figures_in(index, stop)
            if sentence.enclosing(f.first) == sentence.enclosing(start)
            and not sentence.words[f.first].isalpha()
        ]
        if len(figures) == 1 and stop - index <= _MAX_ITEM_WORDS + 2:
            items.append(
                (figures[0], sentence.words[index : figures[0].lead] + sentence.words[figures[0].end : stop])
            )
        elif figures or not items or sentence.word(index - 1) == ",":
            return []
        if is_last and figures and sentence.word(stop) not in _LAST_JOINTS:
            return items
        index = stop + 1 + (sentence.word(stop + 1) in _LAST_JOINTS)
        is_last = sentence.word(index - 1) in _LAST_JOINTS
    return []


def _is_part(whole: Figure, part: Figure, words: list[str]) -> bool:
    if part.unit or part.suffix > 1:
        return alike(whole, part) and part.per in ("", whole.per)
    if whole.unit:
        return words[:1] in (["of"], ["for"])
    # `52 blocks (24 MLP and ...)`, but not `80 layers (64 heads and ...)`
    others = [word for word in words if word.endswith("s") and singular(word) not in (word, whole.noun)]
    return whole.is_count and bool(whole.noun) and whole.suffix == 1 and bool(words) and not others


def read(sentence: Sentence) -> Iterator[Statement]:
    figures = sentence.free_amounts()
    for opening in sentence.positions(_OPENERS):
        near = [
            f
            for f in figures
            if 0 <= opening - f.end <= 3 and sentence.enclosing(f.first) == sentence.enclosing(opening)
        ]
        if not near or near[-1].first in sentence.results:
            continue
        whole, start = near[-1], opening + 1
        while sentence.word(start) in _LEAD_INS:
            start += 1
        end = sentence.clause_end(start, _LIST_ENDS)
        items = _items(sentence, start, end)
        parts = [part for part, _ in items]
        if not 2 <= len(parts) <= MAX_PEERS + 1 or not all(_is_part(whole, *item) for item in items):
            continue
        if any(part.in_range or part.first in sentence.operands for part in parts):
            continue
        # Parts have names; a list of bare figures is as likely to be of runs or options.
        is_loose = sentence.has(_NO_PARTS | VERBS, start, parts[-1].end + 2) or not items[-1][1]
        is_bare = any(part.unit is None and part.suffix == 1 for part in parts)
        readings = [Reading(added(parts), digits_only=is_bare)]
        yield comparison("sum", whole, readings, NO_CLAIM if is_loose else "", 2.0)
