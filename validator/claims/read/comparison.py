"""A ratio, a percentage or a difference, and the two figures that it is between."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from validator.calc.exact import Fraction
from validator.calc.tree import Expression
from validator.calc.units import DATA, MONEY, PERCENT, Dimension, exponents
from validator.claims.figure import Figure
from validator.claims.lexicon import CLASSES, MEASURES
from validator.claims.patterns import Match, Pattern, View
from validator.claims.sentence import Sentence
from validator.claims.statement import COMPARISON, Statement

_PAIR = "LIKE:a ..9-SUBORDINATE|FACTOR LINK|CONTRAST|over:link ..8-SUBORDINATE|FACTOR LIKE:b"
_ANY_PAIR = "LIKE:a ..16-FACTOR ;? ..8-FACTOR LIKE:b"
_OTHER_TOPIC = "SUBORDINATE|FACTOR|PERCENT"
_ANNOUNCED = (
    "..14-SUBORDINATE|FACTOR ;? PAUSE|RELATION|GIVES|RESTATES|IS|THEREFORE|(|by:cue "
    f"..9-{_OTHER_TOPIC}|and|with|COUNT|MEASURE STATED"
)

# In order of how surely each ties the stated figure to the pair. The first that matches is the reading.
PAIRINGS = (
    Pattern(
        "pair in brackets",
        f"STATED ..10-{_OTHER_TOPIC}|, (|: ..5-) {_PAIR}",
        "It has 1.59x the bandwidth (5.3 TB/s vs 3.35 TB/s).",
    ),
    Pattern(
        "result in brackets",
        f"{_PAIR} ..6-{_OTHER_TOPIC}|and|, ( ..2 STATED",
        "It does 60 vs 69 tok/s (+15%).",
    ),
    Pattern(
        "part of a whole",
        f"of:link DETERMINER? LIKE:a ..7-{_OTHER_TOPIC} , LIKE:b ..4-PAUSE ( STATED",
        "Of 500 requests, 37 (7.4%) timed out.",
    ),
    Pattern(
        "between",
        f"LIKE:a ..16-{_OTHER_TOPIC} STATED ..4-PAUSE|and|PREPOSITION|CLOSE "
        "than|of|the|that|as|from|above|below|over|under|DETERMINER|OWNER:link "
        f"..9-{_OTHER_TOPIC}|PAUSE|and|at|with|CLOSE (? ..2-PAUSE LIKE:b",
        "The 896 GB/s aggregate is 7x the host link (128 GB/s).",
    ),
    Pattern(
        "pair first", f"{_PAIR} {_ANNOUNCED}", "Latency falls from 1,840 ms to 460 ms, a 4x improvement."
    ),
    Pattern(
        "pair first, said again",
        f"{_PAIR} ..10-SUBORDINATE FACTOR ..2 , or STATED",
        "It is 100 GB vs 25 GB, a 4x reduction, or 25% of the size.",
    ),
    Pattern(
        "pair last",
        f"STATED ..12-{_OTHER_TOPIC}|and|for|with|MEASURE {_PAIR}",
        "It rises 3x, from 310 to 930 us.",
    ),
    Pattern(
        "two figures first",
        f"{_ANY_PAIR} ..14-SUBORDINATE ;? ..7-{_OTHER_TOPIC}|and STATED",
        "One gives 612 tok/s and the other 2,874 tok/s, a 4.7x gap.",
    ),
    Pattern(
        "two figures last",
        f"STATED ..9-{_OTHER_TOPIC}|,|and :|( ..8 {_ANY_PAIR}",
        "It is 4.3x slower: 47 min with profiles, 11 min without.",
    ),
)
_UNIT_LAST = Pattern(
    "unit last",
    "COUNT:bare VERSUS|BECOMES|and|of|over|out_of ..2-FIGURE|PAUSE|PREPOSITION MEASURE|PERCENT:full",
)
_UNIT_FIRST = Pattern(
    "unit first",
    "MEASURE:full ..7-FIGURE|PAUSE VERSUS|BECOMES|CONTRAST|from ..4-FIGURE|PAUSE|at|with|on|in COUNT:bare",
)
_ANNOUNCES = CLASSES["PAUSE"] | CLASSES["GIVES"] | CLASSES["RESTATES"] | CLASSES["THEREFORE"] | {"="}
_ENDS_PHRASE = (
    CLASSES["PAUSE"] | CLASSES["SUBORDINATE"] | CLASSES["CLOSE"] | {"#", "and", "for", "at", "with", "on"}
)
_LINKS = CLASSES["VERSUS"] | CLASSES["BECOMES"]
_FILLERS = CLASSES["DETERMINER"] | CLASSES["IS"] | {"for", "only", "just", "some", "or", "and", "it", "at"}
_AFTER_A_FACTOR = (
    CLASSES["DETERMINER"] - {"a", "an"}
    | CLASSES["PAUSE"]
    | {"of", "as", "as much", "as many", "as fast", ")", ""}
)
_NAMES_A_COMPARISON = CLASSES["COMPARATIVE"] | CLASSES["RATIO"] | CLASSES["VERSUS"]
_CLOSE_PAIR = Fraction(11, 10)
_MAX_ALTERNATIVES = 6


class _Sense(NamedTuple):
    """The words of the stated figure's own phrase."""

    before: list[str]
    after: list[str]

    def has(self, name: str) -> bool:
        return not CLASSES[name].isdisjoint((*self.before, *self.after))

    @property
    def kinds(self) -> set[Dimension]:
        named = [word for word in self.after[:3] if word in MEASURES] or [
            word for word in self.before if word in MEASURES
        ]
        return set().union(*(MEASURES[word] for word in named))


def _sense(sentence: Sentence, index: int) -> _Sense:
    def until_pause(words: list[str]) -> list[str]:
        return list(itertools.takewhile(lambda word: word not in _ENDS_PHRASE, words))

    after = until_pause(sentence.words[index + 1 : index + 6])
    return _Sense(until_pause(sentence.words[max(index - 5, 0) : index][::-1]), after)


def with_shared_units(sentence: Sentence) -> Sentence:
    """In `from 310 to 930 us`, the unit is written once for both."""
    given: dict[int, Figure] = {}
    for pattern in (_UNIT_LAST, _UNIT_FIRST):
        for match in pattern.all(sentence):
            bare, full = match["bare"], match["full"]
            at = match.index("bare")
            is_condition = (
                bare.name
                or bare.is_setting
                or bare.is_adjective
                or bare.is_verbal
                or (bare.suffix >= 10**9) != (full.suffix >= 10**9)
                or (
                    pattern is _UNIT_LAST
                    and any(f and f.unit and f.kind == full.kind for f in sentence.at[max(at - 4, 0) : at])
                )
            )
            if (
                not is_condition
                and not bare.is_label
                and not bare.foreign
                and not (pattern is _UNIT_FIRST and "".join(bare.labels[:1]).endswith("s"))
            ):
                given.setdefault(at, bare.with_unit(full.unit)).per = bare.per or full.per
    return sentence.with_figures(given)


def _kind(figure: Figure) -> Dimension:
    """The period of a price is often written for one of two alone, and tokens are a count like any other."""
    return MONEY if exponents(figure.dimension)[5] == 1 else figure.kind


def _on_one_footing(a: Figure, b: Figure) -> tuple[Figure, Figure]:
    if _kind(a) == MONEY and MONEY in (a.dimension, b.dimension):
        unit = a.unit if b.dimension == MONEY and not b.numerator else b.unit
        return a.with_unit(unit), b.with_unit(unit)
    return a, b


def _groups(sentence: Sentence, stated: int) -> dict[tuple[Dimension, bool], list[int]]:
    groups: dict[tuple[Dimension, bool], list[int]] = {}
    for index in range(max(stated - 45, 0), min(stated + 45, len(sentence.at))):
        figure = sentence.at[index]
        if (
            figure
            and index != stated
            and not (figure.is_factor or figure.foreign or figure.is_setting)
            and figure.value
        ):
            groups.setdefault((_kind(figure), figure.unit is PERCENT), []).append(index)
    return {key: indices for key, indices in groups.items() if len(indices) > 1}


def _is_comparable(a: Figure, b: Figure) -> bool:
    if a.value == b.value or (a.parts and b.parts and a.parts[0].isdisjoint(b.parts[0])):
        return False
    if a.is_verbal != b.is_verbal or (a.kind != b.kind and MONEY not in (a.dimension, b.dimension)):
        return False
    plurals = [f.nouns for f in (a, b) if not f.unit and any(label.endswith("s") for label in f.labels)]
    return len(plurals) < 2 or not plurals[0].isdisjoint(plurals[1])


def _suits(sense: _Sense, a: Figure, b: Figure) -> bool:
    """Whether the pair can be of the quantity that the words name. Bare numbers may have lost their unit."""
    if not sense.kinds or a.unit is PERCENT:
        return True
    is_bare = not any(
        f.unit or f.suffix > 1 or any(label.endswith("s") for label in f.labels) for f in (a, b)
    )
    is_size = sense.kinds == {DATA} and not a.kind
    return _kind(a) in sense.kinds or is_bare or is_size


def _is_sound(pattern: Pattern, match: Match, index: int, sense: _Sense, like: list[int]) -> bool:
    """Whether the pair is what is compared, and not a setting whose effect the figure gives."""
    a, b, sentence, link = match["a"], match["b"], match.sentence, match.word("link")
    if not _is_comparable(a, b) or not _suits(sense, a, b):
        return False
    is_count, is_named = not a.kind and a.unit is not PERCENT, _kind(a) in sense.kinds
    is_alike = (
        not is_count
        or not a.nouns.isdisjoint(b.nouns)
        or bool(a.name and a.name == b.name)
        or a.unit is b.unit is not None
    )
    if pattern.name == "between":
        names_things = (
            all(f.labels and f.labels[0] not in MEASURES for f in (a, b))
            and a.labels[0] == b.labels[0]
            and a.kind == DATA
        )
        is_amount = is_alike or (
            not b.labels
            and not a.labels
            and (
                (a.written.is_decimal and b.written.is_decimal)
                or (a.suffix == b.suffix > 1 and sense.has("COMPARATIVE"))
            )
        )
        leading, trailing = (
            sentence.words[match.index("a") + 1 : index],
            sentence.words[match.index("link") + 1 : match.index("b")],
        )
        is_attached = (
            "(" in trailing
            or "p" in sentence.shape[match.index("b") - 2 : match.index("b")]
            or (
                len(trailing) <= 4
                and not sentence.has("PREPOSITION", match.index("link") + 1, match.index("b") - 1)
            )
        )
        is_amount &= is_attached and "and" not in leading[-3:] and (not is_count or not sense.kinds)
        return (
            is_amount
            and not (names_things and not is_named)
            and (link not in ("as", "from") or sense.has("COMPARATIVE"))
            and not sentence.has("EACH", index, match.end)
        )
    # `2x the FP8 rate` is set against something that it names, and not against one of the pair.
    target = next(
        (
            at
            for at in range(index + 1, index + 4)
            if sentence.word(at) not in ("the", "than", *CLASSES["COMPARATIVE"])
        ),
        index,
    )
    names_target = (
        sentence.word(target) not in ("", "#")
        and not sentence.raw(target)[:2].islower()
        and sentence.raw(target)[0].isalpha()
        and sentence.word(target) not in MEASURES
        and sentence.word(target - 1) not in CLASSES["COMPARATIVE"]
    )
    if names_target and (not link or (target == index + 1 and "brackets" not in pattern.name)):
        return False
    if pattern.name.startswith(("pair in", "two figures last")):
        inside = sentence.words[index : match.index("b")]
        is_left = "(" in inside and inside.count(")") >= inside.count("(")
        if is_left or (
            not link
            and (
                a.unit is not b.unit
                or a.unit is PERCENT
                or inside.index(":" if "(" not in inside else "(") > 5
            )
        ):
            return False
    if (
        link == "to"
        and match.index("link") > match.index("a") + 4
        and not sentence.has("LINK", match.index("a") - 3, match.index("a"))
    ):
        return False
    if link in (*CLASSES["CONTRAST"], "over") and not (len(like) == 2 or not is_count):
        return False
    if pattern.name == "pair last":
        # The figure must be what is said of the pair. In `an 8x longer prompt takes it from … to …` it is the cause.
        crossed = sentence.words[index + 1 : match.index("a")]
        is_cause = sentence.word(index - 1) in ("a", "an", "with", "despite") and "," not in crossed[-2:]
        is_attached = "," in crossed[-2:] or sum(word not in CLASSES["STOP"] for word in crossed) <= 1 + (
            "from" in crossed[-1:]
        )
        return (
            is_attached
            and not is_cause
            and "which" not in crossed
            and (is_named or not is_count or len(crossed) < 5)
            and a.unit is not PERCENT
        )
    if "first" not in pattern.name:
        return bool(link) or (len(like) == 2 and is_alike)
    # What stands between the last pause and the figure: `a`, `so`, `a factor of`, or a clause with another subject.
    lead = list(
        itertools.takewhile(
            lambda word: word not in _ANNOUNCES and word != "#", sentence.words[index - 1 :: -1]
        )
    )
    opener = sentence.word(index - 1 - len(lead))
    is_apposed = (
        opener != "#"
        and not (opener == ";" and "the" in lead)
        and len(lead) <= 4
        and all(word in _FILLERS or sentence.word(index - 1) == "of" for word in lead)
    )
    is_concluded = sentence.has("THEREFORE", match.index("b"), index) and not (
        is_count and sense.after[1:2] != [] and link in CLASSES["BECOMES"]
    )
    is_concluded |= sentence.word(index - 1) == "by" and opener == "#" and not link
    is_cause = (
        sentence.word(0).endswith("ing") and link in CLASSES["BECOMES"] and opener not in (",", "(", "so")
    )
    is_cause |= (opener in CLASSES["GIVES"] and link not in CLASSES["VERSUS"]) or sentence.word(0) in (
        "despite",
        "although",
    )
    is_cause |= (a.unit is not None and a.unit.is_width and not is_named) or (
        "than" in sense.after and not link
    )
    if is_cause or not (is_apposed or is_concluded or is_named):
        return False
    return bool(link) or (
        len(like) == 2
        and is_alike
        and (is_named or sentence.shape[index] == "X" or sense.has("COMPARATIVE") or sense.has("RATIO"))
    )


def _pairing(
    sentence: Sentence, index: int, sense: _Sense, kind: Dimension | None
) -> tuple[Pattern, Match, list[tuple[Figure, Figure]]] | None:
    """The pattern that finds the pair, with the other pairs that the sentence holds."""
    groups = {key: like for key, like in _groups(sentence, index).items() if kind in (None, key[0])}
    views = [(View(sentence, index, like), like) for like in groups.values()]
    for pattern in PAIRINGS:
        found = [
            match
            for view, like in views
            if (match := pattern.search(view)) and _is_sound(pattern, match, index, sense, like)
        ]
        if found:
            # A measure is likelier to be meant than a count, and then the nearer pair.
            match = min(
                found,
                key=lambda match: (
                    not match["a"].kind and "brackets" not in pattern.name,
                    match.end - match.first,
                ),
            )
            nearest = (
                sorted(sorted(like, key=lambda other: abs(other - index))[:_MAX_ALTERNATIVES])
                for like in groups.values()
            )
            others = [
                (sentence.at[a], sentence.at[b])
                for like in nearest
                for a, b in itertools.combinations(like, 2)
            ]
            return pattern, match, [(a, b) for a, b in others if a and b and "brackets" not in pattern.name]
    return None


def _ratio(a: Figure, b: Figure, sense: _Sense, link: str, *, is_ordered: bool) -> list[Expression]:
    return [a / b] if is_ordered and not sense.has("COMPARATIVE") else [a / b, b / a]


def _percentage(a: Figure, b: Figure, stated: Figure, sense: _Sense, link: str) -> list[Expression]:
    low, high = sorted((a, b), key=lambda figure: abs(figure.value))
    rise, fall = high / low - 1, 1 - low / high
    if stated.sign:
        if link in CLASSES["BECOMES"]:
            return [b / a - 1]
        # Either may be the baseline, but where they are close that would let any sign pass.
        return [a / b - 1, b / a - 1] if abs(high.value) > abs(low.value) * _CLOSE_PAIR else [a / b - 1]
    if sense.after[:1] == ["of"] or link in ("of", "out of"):
        return [a / b, b / a, *([rise, fall] if sense.has("COMPARATIVE") else [])]
    following = _Sense([], sense.after[:2])
    sense = following if following.has("COMPARATIVE") else sense
    if sense.has("UP") != sense.has("DOWN") and not sense.has("CHANGE"):
        return [rise] if sense.has("UP") else [fall]
    return [rise, fall] if sense.has("COMPARATIVE") else [low / high, rise, fall]


def _difference(a: Figure, b: Figure, stated: Figure, link: str) -> list[Expression]:
    if stated.sign:
        return [b - a] if link in CLASSES["BECOMES"] else [a - b]
    return [a - b] if a.value > b.value else [b - a]


def _role(sentence: Sentence, index: int, sense: _Sense) -> str:
    """What the figure at `index` says about two others, if anything."""
    figure, before = sentence.at[index], sense.before[:3]
    if figure is None or figure.is_label:
        return ""
    if figure.is_factor:
        following = sentence.shape[index + 1 : index + 5]
        is_count = (
            following[:1] in ("n", "l")
            and "p" not in following[:4]
            and "(" not in sentence.words[index + 1 : index + 3]
        )
        is_predicate = sentence.word(index + 1) in _AFTER_A_FACTOR or figure.text.lower().endswith(
            ("s", "ed", "fold")
        )
        is_adjective = figure.is_verbal and not is_predicate
        return (
            ""
            if is_adjective
            or (is_count and not figure.is_verbal and figure.written.step == 1 and not figure.hedge)
            else "ratio"
        )
    if figure.unit is PERCENT:
        if any(
            sentence.word(index + step) in _LINKS and sentence.shape[index + 2 * step :][:1] == "P"
            for step in (-1, 1)
        ):
            return ""
        return "difference" if sentence.word(index + 1) in CLASSES["POINTS"] else "percentage"
    is_ratio = (
        not CLASSES["RATIO"].isdisjoint(before[:2])
        or before[:2] == ["of", "speedup"]
        or sentence.words[max(index - 2, 0) : index] == ["ratio", ":"]
    )
    if not figure.unit and is_ratio and not any(label.endswith("s") for label in figure.labels[:1]):
        return "ratio"
    is_given = sentence.word(index - (3 if figure.name else 1)) in (
        "gives",
        "giving",
        "yields",
    ) and sentence.has("VERSUS", index - 16, index)
    if is_given and not figure.unit and not figure.labels:
        return "ratio"
    is_more = not CLASSES["COMPARATIVE"].isdisjoint(sense.after[:1]) and not {"than", "the"}.isdisjoint(
        sense.after[1:3]
    )
    is_named = (
        not CLASSES["COMPARATIVE"].isdisjoint(before[1:2])
        and before[0] == "of"
        and (figure.unit or figure.labels[:1] == ("points",))
    )
    is_signed = figure.sign and sentence.word(index - 1) == "("
    is_named = is_named or (
        not CLASSES["COMPARATIVE"].isdisjoint(sense.after[-1:])
        and len(sense.after) < 3
        and sentence.word(index + len(sense.after) + 1) == "("
    )
    return "difference" if is_more or is_named or is_signed else ""


def _compared(sentence: Sentence, index: int, role: str, sense: _Sense) -> Statement | None:
    stated = sentence.at[index]
    assert stated
    if not (found := _pairing(sentence, index, sense, _kind(stated) if role == "difference" else None)):
        return None
    pattern, match, others = found

    def readings(a: Figure, b: Figure, link: str, *, is_ordered: bool = False) -> list[Expression]:
        if role == "ratio":
            return _ratio(a, b, sense, link, is_ordered=is_ordered)
        return (
            _percentage(a, b, stated, sense, link)
            if role == "percentage"
            else _difference(a, b, stated, link)
        )

    (a, b), link = _on_one_footing(match["a"], match["b"]), match.word("link")
    is_bare_percentage = role == "percentage" and not (
        stated.sign or sense.has("COMPARATIVE") or sense.has("SHARE")
    )
    is_share = link in ("of", "out of") or pattern.name == "between"
    if role == "percentage" and (
        a.unit is PERCENT or (is_bare_percentage and (sense.after or "last" in pattern.name) and not is_share)
    ):
        return None
    is_change = link in CLASSES["BECOMES"] and sense.after[:1] == ["of"] and not sense.has("COMPARATIVE")
    if role == "percentage" and (
        is_change
        or ("last" in pattern.name and "of" in (link, *sense.after[:1]) and match.index("a") > index + 3)
    ):
        return None
    fallbacks = [reading for pair in others for reading in readings(*_on_one_footing(*pair), "")]
    if stated.sign and link not in CLASSES["BECOMES"]:
        fallbacks += readings(b, a, link)
    span = (min(a.start, stated.start), max(b.end, stated.end))
    if sentence.word(sentence.index(span[1])) == ")" and sentence.prose.count(
        "(", *span
    ) > sentence.prose.count(")", *span):
        span = (span[0], sentence.spans[sentence.index(span[1])][1])
    chosen = readings(a, b, link, is_ordered=pattern.name == "between")
    return Statement(
        COMPARISON,
        f"{role}, {pattern.name}",
        tuple(chosen),
        stated,
        span,
        sentence,
        fallbacks=tuple(fallbacks),
    )


def comparisons(sentence: Sentence, candidates: list[Figure]) -> Iterator[Statement]:
    """A factor whose figures are not found is still a claim, and an unchecked one."""
    has_cue = not _NAMES_A_COMPARISON.isdisjoint(sentence.words)
    for figure in (f for f in candidates if has_cue or f.is_factor or f.sign or f.unit is PERCENT):
        index = sentence.index(figure.start)
        sense = _sense(sentence, index)
        if role := _role(sentence, index, sense):
            if statement := _compared(sentence, index, role, sense):
                yield statement
            elif (
                role != "difference"
                and not figure.is_verbal
                and (sense.has("COMPARATIVE") or (role == "ratio" and "the" in sense.after[:1]))
            ):
                yield Statement(COMPARISON, role, (), figure, (figure.start, figure.end), sentence)
