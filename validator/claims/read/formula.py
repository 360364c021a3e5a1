"""A product or a quotient in words, found by its units: `900 W at 4,500 tok/s gives 0.2 J/token`.

Nouns count as units, so the same search reads `12 TB/s over 5 dies, 2.4 TB/s each`.
"""

import itertools
from collections.abc import Iterator
from functools import reduce

from validator.calc.rounding import read_number
from validator.calc.tree import Expression
from validator.calc.units import BANDWIDTH, DATA, FREQUENCY, PERCENT, TIME, TOKEN_RATE, TOKENS, UNITS
from validator.claims.figure import Figure, figures_of
from validator.claims.lexicon import CLASSES, WIDTHS, noun_of
from validator.claims.patterns import Pattern, View
from validator.claims.sentence import Sentence
from validator.claims.statement import COMPARISON, Statement

_NOUN_PHRASE = "..5-FIGURE|PAUSE|SUBORDINATE|and|MEASURED|NEGATION|VERSUS|COMPARATIVE"
# How the words say that a figure is a result.
_SAID = Pattern(
    "formula",
    f"GIVES|RESTATES|RELATION|THEREFORE|IS|NEEDS:cue {_NOUN_PHRASE} STATED",
    "900 W at 4,500 tok/s gives 0.2 J/token.",
)
_IN_PASSING = Pattern(
    "total and share",
    ",|(|-|—|for|TOTAL:cue ..2-FIGURE|PREPOSITION|MEASURED|and of? STATED",
    "It has 12 TB/s over 5 dies, 2.4 TB/s each.",
)
_FIRST = Pattern(
    "result first",
    "STATED ..5-FIGURE|PAUSE|SUBORDINATE|and (|:|RESTATES:cue ..2-FIGURE FIGURE",
    "It moves 600 GB/s (24 ports of 200 Gb/s).",
)
_SECOND = Pattern(
    "formula",
    "GIVES|RESTATES:cue MEASURE and STATED",
    "12 chips give 384 GB and 9.6 TB/s, i.e. 32 GB and 800 GB/s per chip.",
)
_VERB = Pattern("formula", "WORD|at|to|in|after:cue STATED", "Running 700 W for 24 hours burns 16.8 kWh.")
CUES = (_SAID, _SECOND, _IN_PASSING, _FIRST, _VERB)

_EACH_OF = (
    Pattern("of", "COUNT:count ..3-FIGURE|STOP|PAUSE of|at|@ MEASURE:each"),
    Pattern(
        "each after", "COUNT:count ..12-COUNT|SUBORDINATE MEASURE|COUNT:each ..4-FIGURE|PAUSE|and each|apiece"
    ),
    Pattern("each between", "COUNT:count ..3-FIGURE|PAUSE ,? each ..7-FIGURE|PAUSE MEASURE|COUNT:each"),
    Pattern("each first", "each of the COUNT:count ..6-FIGURE|PAUSE MEASURE|COUNT:each"),
)
_EACH_NOUN = Pattern(
    "each noun", "each|every WORD|NAME|GROUP|OTHER_BUS:noun ..4-FIGURE|PAUSE MEASURE|COUNT:each"
)
_MEANS = CLASSES["RESTATES"] - {"or"} | {"means", "implies"}
_QUALIFIES = CLASSES["SUBORDINATE"] | {"once", "as", "given", "under"}
_WEIGHTS = frozenset(("element", "memory", "vram", "hbm"))
_CONTEXT = frozenset(("context", "ctx", "prompt", "sequence"))
_REACH, _MOST_OPERANDS, _MOST_READINGS = 45, 7, 4
_MOST_APART, _MOST_COMBINED = 20, 12
# Tokens may go unwritten.
_ALSO_MEANS = {TOKEN_RATE: [FREQUENCY], TIME - TOKENS: [TIME]}
_RECIPROCALS = {TIME, TOKEN_RATE, TIME - TOKENS}
_FIRST_NOUN = 1 << 64


def _element_width(sentence: Sentence, first: int, end: int) -> Figure | None:
    """`in bf16` is a figure too: two bytes an element."""
    named = {
        WIDTHS[word]: index
        for index in range(max(first, 0), min(end, len(sentence.words)))
        if (word := sentence.words[index]) in WIDTHS
    }
    if len(named) != 1:
        return None
    ((bits, index),) = named.items()
    width = Figure(read_number(str(bits)), sentence.spans[index])
    width.unit, width.per, width.text = UNITS["bit"], (frozenset({"element"}),), f"{bits} bit"
    return width


class _Kinds:
    """Gives each figure a dimension in which the nouns that the sentence counts are units."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence
        self.atoms: dict[str, int] = {}
        self.per = {figure: figure.parts for figure in sentence.figures}
        for pattern in _EACH_OF:
            for match in pattern.all(sentence):
                if not self.per[match["each"]] and (nouns := self.nouns(match["count"])):
                    self.per[match["each"]].append(nouns)
        for match in _EACH_NOUN.all(sentence):
            self.per[match["each"]] = self.per[match["each"]] or [frozenset({noun_of(match.word("noun"))})]
        shares = [nouns for group in self.per.values() for nouns in group]
        self.counted = {
            f: self.nouns(f) for f in sentence.figures if not f.unit or f.unit.symbol.startswith("/")
        }
        self.wanted = set().union(*shares) | {"element"}
        self._heads = {figure: self.head(figure) for figure in self.counted}
        self._known = {figure: self._kind(figure) for figure in sentence.figures}

    def of(self, figure: Figure) -> int | None:
        return self._known[figure] if figure in self._known else self._kind(figure)

    def may_give(self, stated: Figure) -> bool:
        """Whether any two or three figures of the sentence have kinds that make the stated one's."""
        if (kind := self.of(stated)) is None:
            return bool(stated.per) or not CLASSES["TOTAL"].isdisjoint(self.sentence.words)
        others = {k for f, k in self._known.items() if f is not stated and k is not None}
        if (
            len(self._known) > _MOST_COMBINED
            or any(f.unit and f.unit.is_width for f in self._known)
            or not WIDTHS.keys().isdisjoint(self.sentence.words)
        ):
            return True
        signed = others | {-other for other in others}
        wanted = [kind, *_ALSO_MEANS.get(kind, ())]
        return (kind in _RECIPROCALS and bool(others & _RECIPROCALS - {kind})) or any(
            each - a in signed or any(each - a - b in signed for b in signed)
            for each in wanted
            for a in signed
        )

    def nouns(self, figure: Figure) -> frozenset[str]:
        plural = next(
            (index for index, label in enumerate(figure.labels) if label.endswith("s") and "'" not in label),
            None,
        )
        is_model = figure.suffix >= 10**9 and (plural is None or noun_of(figure.labels[plural]) == "element")
        labels = figure.labels[: 1 if figure.is_adjective else 2 if plural is None else plural + 1]
        return (
            frozenset({"element"})
            if is_model
            else frozenset(noun_of(label) for label in labels if label not in CLASSES["TOTAL"])
        )

    def atom(self, noun: str) -> int:
        return self.atoms.setdefault(noun, _FIRST_NOUN << 8 * len(self.atoms))

    def head(self, figure: Figure) -> str:
        nouns = self.counted.get(figure, frozenset())
        ordered = [noun for noun in map(noun_of, reversed(figure.labels)) if noun in nouns] or sorted(nouns)
        return next((noun for noun in ordered if noun in self.wanted), ordered[0] if ordered else "")

    def _kind(self, figure: Figure) -> int | None:
        kind = figure.dimension
        if figure in self.counted:
            is_length = (
                figure.suffix == 1000
                and not figure.labels
                and self.sentence.word(self.sentence.index(figure.start) - 1) == "at"
            )
            if is_length or not _CONTEXT.isdisjoint(figure.labels[:1]):
                return TOKENS
            if not (head := self._heads[figure]) or figure.is_setting:
                return None
            kind += self.atom(head)
        for nouns in self.per.get(figure, list(figure.per)):
            heads = {"element", *self._heads.values()}
            kind -= self.atom(min(nouns & heads)) if nouns & heads else 0
        return kind


def _product(operands: tuple[Figure, ...], powers: tuple[int, ...]) -> Expression:
    ordered = sorted(zip(powers, operands, strict=True), key=lambda item: -item[0])
    first: Expression = ordered[0][1] if ordered[0][0] > 0 else 1 / ordered[0][1]
    return reduce(lambda tree, item: tree * item[1] if item[0] > 0 else tree / item[1], ordered[1:], first)


def _solutions(
    wanted: set[int], operands: list[tuple[Figure, set[int]]]
) -> Iterator[tuple[tuple[Figure, ...], Expression]]:
    """Each way in which a few of the operands, nearest first, combine into a wanted kind."""
    for size in (2, 3):
        for chosen in sorted(itertools.combinations(range(len(operands)), size), key=sum):
            figures = tuple(operands[index][0] for index in chosen)
            for kinds in itertools.product(*(operands[index][1] for index in chosen)):
                if len(set(kinds)) == size and (size == 2 or wanted.isdisjoint(kinds)):
                    for powers in itertools.product((1, -1), repeat=size):
                        if max(powers) > 0 and sum(map(int.__mul__, powers, kinds)) in wanted:
                            yield figures, _product(figures, powers)


def _formula(sentence: Sentence, index: int, kinds: _Kinds, pattern: Pattern, cue: str) -> Statement | None:
    stated = sentence.at[index]
    assert stated
    if pattern is _FIRST:
        stop = next(
            (at for at in range(index + 1, index + 25) if sentence.word(at) in (")", ";", "")), index + 25
        )
        places = [*range(index + 1, stop)]
    else:
        start = next(
            (at for at in range(index - 1, index - _REACH, -1) if sentence.word(at) == ""), index - _REACH
        )
        follows = sentence.word(sentence.index(stated.tail)) in ("over", "across", "for")
        places = [*([sentence.index(stated.tail) + 1] if follows else []), *range(index - 1, start, -1)]
    figures = [
        f
        for f in map(sentence.figure, places)
        if f and not (f.is_factor or f.is_label or f.foreign or f.upper or f.unit is PERCENT) and f.value
    ]
    figures = [
        f
        for f in figures
        if "/" not in (sentence.word(sentence.index(f.start) - 1), sentence.word(sentence.index(f.end)))
        and f.value != stated.value
    ]
    is_of_weights = (
        not stated.labels or not _WEIGHTS.isdisjoint(stated.nouns) or stated.labels[0] in WIDTHS or stated.per
    )
    if (
        stated.kind == DATA
        and is_of_weights
        and any("element" in kinds.counted.get(figure, ()) for figure in figures)
    ):
        own = _element_width(sentence, index, min(sentence.index(stated.tail) + 3, index + 7))
        count = min(sentence.index(f.start) for f in figures if "element" in kinds.counted.get(f, ()))
        is_several = own and "and" in sentence.words[index : sentence.index(own.end) + 2]
        figures += filter(
            None,
            [own or _element_width(sentence, max(count - 2, index - 12), index)] if not is_several else [],
        )
    operands = []
    for figure in figures:
        if (kind := kinds.of(figure)) is not None:
            is_width = figure.unit and figure.unit.is_width
            # A bus's width counts its pins, and a data type's is so much an element.
            operands.append(
                (figure, {kind} if not is_width or figure.per else {kind, 0, kind - kinds.atom("element")})
            )
    own_kind = kinds.of(stated)
    if own_kind is not None:
        wanted = {own_kind, *_ALSO_MEANS.get(own_kind, ())}
    elif not stated.name and (stated.per or sentence.has("TOTAL", index - 3, index + 2)):
        less = sum(
            kinds.atom(min(nouns & set(kinds.atoms))) for nouns in stated.per if nouns & set(kinds.atoms)
        )
        wanted = {atom - less for atom in kinds.atoms.values()} - {0}
    else:
        return None
    found = [
        item
        for item in _solutions(wanted, operands[:_MOST_OPERANDS])
        if _is_sound(item[0], stated, kinds, pattern)
    ]
    last = figures[0] if figures else stated
    if (
        not found
        and pattern is _SAID
        and {last.dimension, stated.dimension} in ({TIME, TOKEN_RATE}, {TIME - TOKENS, TOKEN_RATE})
        and cue in _MEANS
        and sentence.word(index - 1) == cue
    ):
        found = [((last,), 1 / last)]
    if not found:
        return None
    chosen = found[0][0]
    bus = next((f for f in chosen if f.unit and f.unit.is_width and not f.per), None)
    whole = next((f for f in chosen if f.dimension == BANDWIDTH and f.unit and not f.unit.in_bits), None)
    if bus and whole and len(chosen) == 2 and stated.unit and stated.unit.in_bits:
        found = [(chosen, whole / bus)]  # a rate in bits, from one in bytes, is that of a pin
    span = (min(f.start for f in (stated, *chosen)), max(f.end for f in (stated, *chosen)))
    first, end = (sentence.index(offset) for offset in span)
    if (
        stated.unit
        and stated.dimension != DATA
        and any(kinds.counted.get(f) == frozenset({"element"}) for f in chosen)
        and not any(f.unit and f.unit.is_width for f in chosen)
    ):
        return None
    if sentence.has("MEASURED", min(first, index - 3), index + 3) or sentence.has("NEGATION", first, end):
        return None
    # A figure amid the others that the formula leaves out may be a factor of it.
    spare = [
        f
        for f in sentence.figures
        if span[0] - 40 <= f.start < span[1] + 30 and f is not stated and f not in chosen and f.value
    ]
    fallbacks = [tree for _, tree in found[1 : 2 * _MOST_READINGS]]
    fallbacks += [
        tree
        for f in spare[:_MOST_READINGS]
        for tree in (
            found[0][1] * f.with_unit(f.unit if f.unit is PERCENT else None),
            found[0][1] / f.with_unit(None),
        )
    ]
    doubt = (
        "other figures of the sentence may bear on it"
        if len(found) > _MOST_READINGS or any(f.unit is PERCENT and f.end < stated.start for f in spare)
        else ""
    )
    if pattern is _VERB and any(word in _QUALIFIES for word in sentence.words[end : end + 8]):
        doubt = "the words after it may allow for more"
    last_end = max(figure.end for figure in chosen)
    if any(last_end <= f.start < stated.start and (not f.unit or f.kind == stated.kind) for f in spare):
        doubt = "a figure that stands nearer may be the one meant"
    return Statement(
        COMPARISON,
        pattern.name,
        (found[0][1],),
        stated,
        span,
        sentence,
        doubt=doubt,
        fallbacks=tuple(fallbacks),
    )


def _is_sound(chosen: tuple[Figure, ...], stated: Figure, kinds: _Kinds, pattern: Pattern) -> bool:
    has_count = any(figure in kinds.counted and kinds.of(figure) != TOKENS for figure in (*chosen, stated))
    widths = [figure for figure in chosen if figure.unit and figure.unit.is_width and not figure.per]
    if widths and not has_count and (stated.dimension != BANDWIDTH or len(chosen) > 2):
        return False
    if (
        not has_count
        and not widths
        and any(figure.kind == stated.kind for figure in chosen)
        and stated.kind != DATA
    ):
        return False
    if len(chosen) > 2 and any(figure.is_adjective and not figure.unit for figure in chosen):
        return False
    if len(chosen) > 2 and pattern in (_IN_PASSING, _VERB) and not any(figure.numerator for figure in chosen):
        return False
    sentence, ordered = kinds.sentence, sorted((*chosen, stated), key=lambda figure: figure.start)
    if any(
        sentence.index(b.start) - sentence.index(a.end) > _MOST_APART for a, b in itertools.pairwise(ordered)
    ) or (stated.dimension == FREQUENCY and stated.unit and stated.unit.symbol.endswith("Hz")):
        return False
    between = sentence.words[sentence.index(ordered[0].end) : sentence.index(ordered[-1].start)]
    closing = sentence.words[sentence.index(ordered[-2].end) : sentence.index(ordered[-1].start)]
    is_concluded = not (CLASSES["THEREFORE"] | CLASSES["RESTATES"] | CLASSES["GIVES"] | {"="}).isdisjoint(
        closing
    )
    # `…, and the host has 2 TB` opens a statement of its own.
    has_new_subject = any(
        word == ";" or (word == "and" and following in CLASSES["DETERMINER"])
        for word, following in itertools.pairwise([*between, ""])
    )
    if ";" in closing and not sentence.has(
        "THEREFORE", sentence.index(ordered[-2].end), sentence.index(ordered[-1].start)
    ):
        return False
    has_new_subject |= pattern in (_VERB, _SAID) and "that" in closing[:-1] and "," not in closing
    has_new_subject |= pattern is _VERB and (
        not {"and", "(", "that", "which"}.isdisjoint(closing)
        or any(word.endswith("ed") for word in closing[-3:])
    )
    if not is_concluded and (
        has_new_subject or not (CLASSES["VERSUS"] | CLASSES["SUBORDINATE"]).isdisjoint(closing)
    ):
        return False
    same = [figure for figure in chosen if figure.unit and figure.kind == stated.kind]
    if (
        same
        and same[0].labels
        and stated.labels
        and same[0].nouns.isdisjoint(stated.nouns)
        and not is_concluded
        and sentence.word(sentence.index(stated.end)) == "of"
    ):
        return False
    return has_count or pattern is not _IN_PASSING


def formulas(sentence: Sentence, candidates: list[Figure]) -> Iterator[Statement]:
    # With two figures, the third is the width of a number format, or the two are each other's reciprocal.
    if (
        len(sentence.figures) < 3
        and WIDTHS.keys().isdisjoint(sentence.words)
        and _MEANS.isdisjoint(sentence.words)
    ):
        return
    kinds: _Kinds | None = None
    used: list[set[Figure]] = []
    for figure in candidates:
        if (
            figure.is_factor
            or figure.is_label
            or figure.is_verbal
            or figure.is_adjective
            or figure.unit is PERCENT
            or (figure.unit and figure.unit.is_width)
        ):
            continue
        if not (kinds := kinds or _Kinds(sentence)).may_give(figure):
            continue
        index = sentence.index(figure.start)
        # `the 40 GB pool` and `4 servers at 11 kW each` are given, and not worked out.
        is_named = (
            sentence.word(index - 1) in CLASSES["DETERMINER"] - {"that", "this"}
            or sentence.shape[index - 1 : index] == "p"
        ) and sentence.word(index - 2) not in _MEANS
        following = sentence.word(sentence.index(figure.tail))
        is_rate_of = (
            sentence.word(index - 1) in ("at", "of") or (sentence.word(index - 1) == "(" and not figure.unit)
        ) and following in CLASSES["EACH"]
        is_rate_of |= following in ("=", "^", "*", "×") or sentence.word(index - 2) == "fits"
        if is_rate_of or (
            is_named
            and figure.labels
            and not sentence.has("TOTAL", index - 1, index + 3)
            and sentence.word(sentence.index(figure.tail)) != "("
        ):
            continue
        view = View(sentence, index, [])
        for pattern in CUES:
            match = pattern.search(view)
            if match and (statement := _formula(sentence, index, kinds, pattern, match.word("cue"))):
                members = {figure, *figures_of(statement.readings[0])}
                if members not in used:
                    used.append(members)
                    yield statement
                break
