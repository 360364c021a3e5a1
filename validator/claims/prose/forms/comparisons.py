"""A ratio or a percentage of two figures."""

from validator.calc.dimensions import TIME
from validator.calc.figure import Figure
from validator.calc.tree import Expression
from validator.calc.units import PERCENT
from validator.claims.prose.forms.form import THEN_A_FIGURE, Reading, alike, cue, form
from validator.text.patterns import Match
from validator.text.words import describes, word_set

_UP = word_set(
    "more higher larger bigger greater longer above increase rise growth overhead rises rose grows grew"
)
_DOWN = word_set(
    """less lower smaller fewer shorter below reduction decrease drop cut saving savings cheaper
    drops dropped falls fell shrinks"""
)
_EITHER = word_set("faster slower speedup speed-up slowdown improvement gain gap difference better worse")
_WORDS = {
    "RATIO": "FACTOR|PERCENT",
    "VERSUS": "vs|vs.|versus",
    "BECOMES": "to|→|->|-->",
    "IS": "is|was|are|sits|runs",
    "COMPARATIVE": "|".join(sorted(_UP | _DOWN | _EITHER)),
}
_PAIR = "from? FIGURE:old ..2 VERSUS|BECOMES:link FIGURE:new"
_PAIRED = cue("vs|versus|from|→|->", rf"\.?{THEN_A_FIGURE}")
_PAIRED_BY_NAME = cue("vs|versus", r"\.?\s[^()0-9]{1,50}[0-9][^()]{0,20}\)")
_LINKED = rf"\s++(?:the|of|{_WORDS['COMPARATIVE']})\b"
_RELATED = cue("x|×|%", rf"(?<![^0-9 ].){_LINKED}") + cue("-fold| times|percent|twice|half", _LINKED)


def _direction(match: Match, stated: Figure) -> int:
    """Returns 1 if the words or the sign say that it rises, -1 if it falls, and 0 if they do not say."""
    at = match.index("stated")
    words = set(match.sentence.words[max(at - 1, 0) : at + 3])
    rises, falls = bool(words & _UP), bool(words & _DOWN)
    if rises != falls:
        return 1 if rises else -1
    if rises or not stated.sign or words & _EITHER:
        return 0
    return int(f"{stated.sign}1")


def _percentages(match: Match, stated: Figure, low: Figure, high: Figure, falls: bool | None) -> Reading:
    """Reads a percentage as the change between two figures.

    `falls` is None where the text does not say which figure came first.
    """
    changes: dict[int, Expression] = {1: high / low - 1, -1: 1 - low / high}
    way, others = _direction(match, stated), (low / high, high / low)
    ways = [each for each in changes if way in (0, each) and (not way or falls in (None, each < 0))]
    has_two_signs = (
        stated.sign == "-" and match.sentence.word(match.index("stated") + 1) in _UP | _DOWN | _EITHER
    )
    points = (high - low,) if low.unit is PERCENT else ()
    doubt = "its sign or its words run the other way" if has_two_signs or not ways else ""
    readings = () if doubt else tuple(changes[each] for each in ways)
    inverse = changes.values() if stated.sign or doubt else ()  # a sign may say better or worse
    is_sign_open = stated.sign and (falls is None or not way)
    caveat = "only its size was checked, since the words do not say which way it runs" if is_sign_open else ""
    return Reading(stated.replace(sign=""), readings, doubt, (*inverse, *others, *points), caveat=caveat)


def _of_pair(match: Match) -> Reading | None:
    """Reads the stated factor or percentage as comparing `old` with `new`.

    The pair needs a unit, or digits that no setting has.
    """
    stated, link = match.figures["stated"], match.words("link")
    old, new = match.figures["old"], match.figures["new"]
    has_own_noun = new.unit and not old.unit and match.index("link") > match.index("old") + 1
    pair = None if has_own_noun else alike(old, new)
    is_range = link == ["to"] and match.sentence.word(match.index("old") - 1) != "from"
    if (
        not pair
        or is_range
        or stated.is_bound
        or not (pair[0].kind or pair[0].unit is PERCENT or all(figure.written.is_decimal for figure in pair))
    ):
        return None
    low, high = sorted(pair, key=lambda figure: figure.value)
    if stated.unit is PERCENT:
        falls = None if link[0].startswith("v") else pair[0] is high
        found = _percentages(match, stated, low, high, falls)
        if low.unit is PERCENT and not found.doubt:
            return found._replace(doubt="it may be a percentage like the others")
        return found
    ratio = high / low if stated.value >= 1 else low / high
    return Reading(stated, (ratio,), fallbacks=(high / low - 1,), is_loose=True)


@form(
    f"RATIO:stated ..3+the|in|on ( {_PAIR} ..2+without|with|on )",
    cue=_PAIRED,
    words=_WORDS,
    reads=[
        "It has {1.59|1.95}x the bandwidth (5.3 TB/s vs 3.35 TB/s).",
        "It is {21|31}% faster (3.18 → 3.84 GB/s).",
    ],
    leaves=[
        "It is 2x faster (8 vs 16 threads).",
        "It is 2x faster (300 W vs 250 ms).",
        "It is 2x slower (4 to 9 ms).",
        "It is 75% smaller (14B weights → 3.5 GB).",
    ],
)
def pair_in_brackets(match: Match) -> Reading | None:
    """Reads a ratio that is followed by its two figures in brackets."""
    return _of_pair(match)


@form(
    "RATIO:stated ..3 ( ..2:first at|:? FIGURE:old VERSUS:link ..2:second at|:? FIGURE:new )",
    cue=_PAIRED_BY_NAME,
    words=_WORDS,
    reads=["They span a {2.7|13.4}x speed range (small at 18.3 tok/s vs large at 6.75 tok/s)."],
    leaves=["It is 2x faster (at 300 W vs 250 W).", "It is 2x faster (new at 300 W vs old at 250 W)."],
)
def named_pair_in_brackets(match: Match) -> Reading | None:
    """Reads a ratio that is followed by two figures in brackets, each with its own name.

    After `at`, anything but a speed or a time may be a setting.
    """
    has_at = "at" in match.sentence.words[match.first : match.end]
    is_measured = not has_at or match.figures["new"].kind in (TIME, -TIME)
    return _of_pair(match) if match.words("first") and match.words("second") and is_measured else None


@form(
    f"{_PAIR} ..2 ( a? RATIO:stated ..2 )",
    cue=_PAIRED,
    words=_WORDS,
    reads=["It does 60 vs 69 tok/s (+{15|25}%).", "It goes from 80 ms to 20 ms ({4|5}x faster)."],
    leaves=["Batches of 2 to 8 (95%) fit.", "It takes 2 to 8 ms (95%)."],
)
def ratio_in_brackets(match: Match) -> Reading | None:
    """Reads two figures that are followed by their ratio in brackets."""
    return _of_pair(match)


@form(
    f"{_PAIR} ..2 ,|— a|an RATIO:stated COMPARATIVE",
    cue=_PAIRED,
    words=_WORDS,
    reads=["Latency falls from 1,840 ms to 460 ms, a {4|6}x improvement."],
    leaves=["Decode fell from 12.1 tok/s to 4.2 tok/s, with the kernel growing 28.3x."],
)
def ratio_after_pair(match: Match) -> Reading | None:
    """Reads two figures that are followed by a comma or a dash, and then their ratio."""
    return _of_pair(match)


@form(
    f"{_PAIR} ..4+for|the ,|— a factor of COUNT:stated",
    cue=_PAIRED,
    words=_WORDS,
    reads=["It reads 9,000 MB vs 5 MB for the new one, a factor of {1800|18000}."],
    leaves=["It reads 9,000 MB, a factor of 3 too much."],
)
def factor_after_pair(match: Match) -> Reading | None:
    """Reads two figures that are followed by "a factor of" and a number."""
    return _of_pair(match)


@form(
    "RATIO:stated COMPARATIVE? ,? from FIGURE:old BECOMES:link FIGURE:new",
    cue=_PAIRED,
    words=_WORDS,
    reads=["Latency rises {3|4}x, from 310 to 930 µs.", "It drops {25|35}% from 80 ms to 60 ms."],
    leaves=[
        "Throughput rose 2.7x when the limit went from 16 to 128.",
        "It is 1.6x faster at 300 W vs 250 W.",
    ],
)
def ratio_before_pair(match: Match) -> Reading | None:
    """Reads a ratio that is followed by "from" one figure "to" another."""
    return _of_pair(match)


def _of_reference(match: Match) -> Reading | None:
    stated, pair = match.figures["stated"], alike(match.figures["own"], match.figures["other"])
    if not pair or describes(match.sentence.word(match.end)):  # `the 24 GB card` is a thing, and no amount
        return None
    own, other = pair
    if not match.words("way"):
        return Reading(stated, (own / other,), is_loose=True)
    low, high = sorted(pair, key=lambda figure: figure.value)
    if stated.unit is PERCENT:
        return _percentages(match, stated, low, high, own is low)
    way = _direction(match, stated)
    ratio = own / other if way > 0 else other / own
    return Reading(stated, (ratio,), fallbacks=(high / low - 1, low / high))


_SUBJECT = "MEASURE:own ..3+of|it IS"


@form(
    f"{_SUBJECT} RATIO:stated of? the|its|that_of? ..5+the|of|'s (? MEASURE:other )?",
    cue=_RELATED,
    words=_WORDS,
    reads=[
        "The 896 GB/s aggregate is {7|1.7}x the PCIe Gen5 x16 bandwidth (128 GB/s).",
        "Its 716.8 GB/s is {71|51}% of the 4090's 1,008 GB/s.",
    ],
    leaves=[
        "The 896 GB/s aggregate is 2x the speed at 300 W.",
        "The 24 GB card is 2x the price of the 12 GB one.",
    ],
)
def multiple_of_another(match: Match) -> Reading | None:
    """Reads one figure that is said to be a multiple or a percentage of another."""
    return _of_reference(match)


@form(
    f"{_SUBJECT} RATIO:stated COMPARATIVE:way than? the|its|an|a? ..4+'s (? MEASURE:other )?",
    cue=_RELATED,
    words=_WORDS,
    reads=[
        "This 288GB of capacity is {50|33}% higher than the 192GB of the other.",
        "With 640 GB/s it sits {37|25}% below the other's 1008 GB/s.",
    ],
    leaves=["The 48 GB card is 30% faster than the 24 GB card."],
)
def change_from_another(match: Match) -> Reading | None:
    """Reads one figure that is said to be so much higher or lower than another."""
    return None if match.words("way")[0] in _EITHER else _of_reference(match)


@form(
    "RATIO:stated COMPARATIVE", cue=_RELATED, words=_WORDS, reads=[], leaves=["The refresh is 1.6x faster."]
)
def lone_ratio(match: Match) -> Reading | None:
    """Reads a ratio whose figures are not given. It is counted, so that nobody takes it for checked."""
    return Reading(
        match.figures["stated"], (), doubt="the figures that it compares are not given in a closed form"
    )


FORMS = (
    pair_in_brackets,
    named_pair_in_brackets,
    ratio_in_brackets,
    ratio_after_pair,
    factor_after_pair,
    ratio_before_pair,
    multiple_of_another,
    change_from_another,
)
