"""A whole and its parts, in words: a breakdown, a total, or what is left."""

from collections.abc import Iterator

from validator.calc.tree import total
from validator.calc.units import PERCENT
from validator.claims.figure import Figure
from validator.claims.lexicon import CLASSES
from validator.claims.patterns import Match, Pattern, View
from validator.claims.sentence import Sentence
from validator.claims.statement import COMPARISON, Statement

_PART = "..11-SUBORDINATE|VERSUS|FACTOR|or|CLOSE|LEAVES"
BREAKDOWN = Pattern(
    "breakdown",
    f"STATED ..4-FIGURE|PAUSE|SUBORDINATE|PREPOSITION|IS :|( "
    f"LIKE:a {_PART} LIKE:b? {_PART} LIKE:c? {_PART} and|plus:link ..2 LIKE:d",
    "A block is 144 bytes: 128 of nibbles, 12 of scales and 4 of header.",
)
TOTAL = Pattern(
    "total",
    f"LIKE:a {_PART} LIKE:b? {_PART} and|plus|with ..3 LIKE:c {_PART} TOTAL ..3-FIGURE|to STATED",
    "It pairs 480 GB of DRAM with 96 GB of HBM for a combined 576 GB.",
)
IN_ALL = Pattern(
    "total",
    f"LIKE:a {_PART} LIKE:b? {_PART} and|plus ..3 LIKE:c ..4-FIGURE , STATED in_all|total|combined|altogether",
    "It takes 35 ms, 210 ms and 15 ms, 260 ms in all.",
)
REMAINDERS = (
    Pattern(
        "remainder",
        f"LIKE:a {_PART} LIKE:b {_PART} LIKE:c? {_PART} leaves|leaving ..2-FIGURE STATED",
        "Of the 24 ports, 21 go to scale-up, leaving 3 for the rest.",
    ),
    Pattern(
        "remainder",
        f"LIKE:a {_PART} LIKE:b {_PART} LIKE:c? {_PART} STATED ..2-FIGURE|PAUSE remains|remain|left",
        "After 39.6 GB of weights, a 48 GB card has 8.4 GB left.",
    ),
    Pattern(
        "remainder",
        f"LIKE:a {_PART} leaves|leaving STATED of ..2 LIKE:b",
        "Weights take 51 GB, leaving 13 GB of a 64 GB card.",
    ),
)
_CUES = CLASSES["TOTAL"] | CLASSES["LEAVES"]
_OPENS_A_LIST = Pattern("breakdown", ":|( FIGURE")


def _parts(match: Match) -> list[Figure]:
    return [match[name] for name in "abcd" if match.index(name) >= 0]


def _is_like(figure: Figure | None, stated: Figure, following: str) -> bool:
    if (
        figure is None
        or figure is stated
        or figure.is_factor
        or figure.is_label
        or figure.foreign
        or figure.unit is PERCENT
    ):
        return False
    if figure.unit and stated.unit:
        return figure.kind == stated.kind
    return not figure.unit and (not stated.unit or (following in ("of", "for") and not figure.labels))


def sums(sentence: Sentence, candidates: list[Figure]) -> Iterator[Statement]:
    if len(sentence.figures) < 3 or (_CUES.isdisjoint(sentence.words) and not _OPENS_A_LIST.at_any(sentence)):
        return
    for stated in candidates:
        index = sentence.index(stated.start)
        if stated.is_factor or stated.is_label or stated.unit is PERCENT:
            continue
        near = range(max(index - 45, 0), min(index + 45, len(sentence.at)))
        like = [at for at in near if _is_like(sentence.at[at], stated, sentence.word(at + 1))]
        view = View(sentence, index, like)
        for pattern in (BREAKDOWN, TOTAL, IN_ALL, *REMAINDERS) if len(like) > 1 else ():
            if not (match := pattern.search(view)):
                continue
            written = _parts(match)
            parts = [part if part.unit else part.with_unit(stated.unit) for part in written]
            if any(part.per != stated.per and part.per for part in parts) or sentence.has(
                "EACH", match.first, match.end + 3
            ):
                break
            plurals = {
                part.labels[-1]
                for part in (*written, stated)
                if not part.unit and part.labels and part.labels[-1].endswith("s")
            }
            if (
                len(plurals) > 1
                or not (stated.unit or any(f.labels for f in written))
                or (
                    pattern is BREAKDOWN
                    and match.word("link") == "and"
                    and not stated.unit
                    and not stated.labels
                )
            ):
                break
            whole = max(parts, key=lambda part: part.value)
            reading = total(parts)
            if pattern in REMAINDERS:
                reading = total([whole, *(part for part in parts if part is not whole)], "-")
            is_list = (
                pattern is BREAKDOWN
                and match.word("link") == "and"
                and not all(
                    sentence.word(sentence.index(p.end)) in ("of", "for") or p.labels for p in written
                )
            )
            span = (min(stated.start, written[0].start), max(stated.end, written[-1].end))
            others = [f for f in sentence.figures if span[0] < f.start < span[1] and f.unit is PERCENT]
            if not is_list and not others:
                yield Statement(COMPARISON, pattern.name, (reading,), stated, span, sentence)
            break
