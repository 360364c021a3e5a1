"""Figures: a numeral together with its hedge, its unit and what it counts."""

from itertools import compress, count

from validator.calc.exact import Fraction
from validator.calc.prose.memo import Memo
from validator.calc.prose.numerals import UNIT_OF, Numeral, divide, event_rate
from validator.calc.prose.words import PREPOSITIONS, STOPS, singular, word_set
from validator.calc.rounding import Written
from validator.calc.units import COUNT_SUFFIXES, NUMBER, PERCENT, UNITS, Unit

ABOUT, AT_LEAST, AT_MOST, EXACTLY = "about", "at least", "at most", "exactly"
_HEDGES = {
    **dict.fromkeys(
        word_set("~ ≈ about roughly around approx approximately circa some nearly almost"), ABOUT
    ),
    **dict.fromkeys(("near", "close to", "just over", "just under", "order of", "something like"), ABOUT),
    **dict.fromkeys(
        ("over", "above", ">", ">=", "more than", "at least", "well over", "better than"), AT_LEAST
    ),
    **dict.fromkeys(("under", "below", "<", "<=", "less than", "at most", "well under"), AT_MOST),
    **dict.fromkeys(("exactly", "precisely"), EXACTLY),
    **dict.fromkeys(("up to", "at best", "just", "only"), ""),
}
_HEDGE_ENDS = frozenset(hedge.split()[-1] for hedge in _HEDGES)
# These may stand between a number and its unit: `989 dense TFLOPS`.
_QUALIFIERS = word_set(
    "dense sparse peak output input total prompt generated decode prefill aggregate "
    "fp64 fp32 tf32 fp16 bf16 fp8 fp6 fp4 int8 int4"
)
_LABELLERS = word_set("table figure fig section chapter page appendix version v issue pr gen rev step eq no")
_NO_NOUNS = STOPS | PREPOSITIONS | word_set("x and or vs against than times plus minus the a an each")
_NOUN_OF = Memo(lambda word: singular(word) if word[0].isalpha() and word not in _NO_NOUNS else "")
_NO_PHRASE = word_set("x / + - = , . ; : ( ) to vs and")
_SCALE_WORDS = word_set("k K M thousand million billion trillion")
_PER_WORDS = word_set("per a an")
_DENOMINATOR_OPENERS = _PER_WORDS | word_set("on for")
_RANGE_JOINTS = word_set("- +/- ± to and or")


class Figure:
    """Tokens `first` up to `end` of a sentence; its hedge starts at `lead`."""

    __slots__ = (
        *("dimension", "end", "first", "hedge", "in_range", "is_factor", "lead", "maybe_name"),
        *("noun", "per", "sign", "suffix", "unit", "written"),
    )

    def __init__(
        self,
        written: Written,
        first: int,
        end: int,
        unit: Unit | None = None,
        sign: str = "",
        suffix: int = 1,
        per: str = "",
        noun: str = "",
        is_factor: bool = False,
    ) -> None:
        self.written = written
        self.first = self.lead = first
        self.end = end
        self.unit = unit
        self.dimension = unit.dimension if unit else NUMBER
        self.sign = sign
        self.suffix = suffix  # the k or B of a count, already applied to `written`
        self.per = per
        self.noun = noun
        self.is_factor = is_factor
        self.hedge = ""
        self.in_range = self.maybe_name = False

    @property
    def value(self) -> Fraction:
        """In base units."""
        return self.written.value * self.unit.scale if self.unit else self.written.value

    @property
    def is_percent(self) -> bool:
        return self.unit is PERCENT

    @property
    def is_clock(self) -> bool:
        return self.unit is not None and self.unit.symbol.endswith("Hz")

    @property
    def is_count(self) -> bool:
        return self.unit is None and not self.written.is_decimal and not self.in_range


def scan(raw: list[str], words: list[str], numerals: list[Numeral | None], text: str) -> list[Figure]:
    figures: list[Figure] = []
    end, length = -2, len(words)
    for index in compress(count(), numerals):
        numeral = numerals[index]
        if numeral is None or index < end:
            continue
        written, unit, sign, suffix, per, noun, is_factor = numeral
        figure = Figure(written, index, index + 1, unit, sign, suffix, per, noun, is_factor)
        if index + 1 < length and not is_factor and words[index + 1] not in _NO_PHRASE:
            _read_phrase(figure, raw, words)
        if index:
            if words[index - 1] in _HEDGE_ENDS:
                figure.hedge, figure.lead = hedge_before(words, index)
            elif figure.unit is None and (words[index - 1] in _LABELLERS or raw[index - 1][0].isupper()):
                figure.maybe_name = _may_be_name(figure, raw[index - 1], words[index - 1])
            if end + 1 == index and words[end] in _RANGE_JOINTS:
                _mark_range(figures[-1], figure, raw, words, text)
        figures.append(figure)
        end = figure.end
    return figures


def _read_phrase(figure: Figure, raw: list[str], words: list[str]) -> None:
    """Extend a figure over `million`, its unit and `per second`."""
    at, last = figure.end, len(words) - 1
    if raw[at] in _SCALE_WORDS and figure.suffix == 1 and (figure.unit is None or len(raw[at]) > 1):
        figure.suffix = COUNT_SUFFIXES[raw[at]]
        figure.written = figure.written.times(figure.suffix)
        at = figure.end = at + 1
    if figure.unit is None and not figure.noun and at <= last:
        while words[at] in _QUALIFIERS and at < last and at < figure.end + 2:
            at += 1
        if found := UNIT_OF[raw[at]]:
            figure.unit, figure.per = found
            figure.dimension, figure.end = found[0].dimension, at + 1
        else:
            figure.noun = _NOUN_OF[words[figure.end]]
            if at < last and "per" in words[at : at + 2]:
                _read_spelled_unit(figure, words, at)
    if figure.unit and figure.end < last and words[figure.end] in _DENOMINATOR_OPENERS:
        _read_denominators(figure, figure.unit, raw, words)


def _read_spelled_unit(figure: Figure, words: list[str], at: int) -> None:
    """`per cent`, `requests per second`."""
    if words[at : at + 2] == ["per", "cent"]:
        figure.unit, figure.end = PERCENT, at + 2
    elif at + 2 < len(words) and (rate := event_rate(words[at], words[at + 2])):
        figure.unit, figure.dimension, figure.noun, figure.end = rate, rate.dimension, "", at + 3


def _denominator_at(words: list[str], at: int) -> int:
    """Where the noun of `per second`, `per output token` or `for each token` is; 0 if there is none."""
    if words[at] in _PER_WORDS:
        noun = at + 1
    elif (
        words[at] in _DENOMINATOR_OPENERS
        and words[at + 1] in ("each", "every")
        and "token" in words[at + 2 : at + 4]
    ):
        noun = at + 2
    else:
        return 0
    return noun + (words[noun] in _QUALIFIERS and words[noun + 1 : noun + 2] == ["token"])


def _read_denominators(figure: Figure, unit: Unit, raw: list[str], words: list[str]) -> None:
    at = figure.end
    while at + 1 < len(words) and (noun := _denominator_at(words, at)) and unit.symbol.count("/") < 3:
        divided, per = divide(unit, raw[noun], figure.per)
        if words[noun] in ("1k", "thousand", "1,000") and "tokens" in words:
            divided, per = unit.per(UNITS["Ktok"]), figure.per
        if divided is unit:
            if words[at] == "per" and not figure.per and per not in ("direction", "way"):
                figure.per = per
            break
        unit, figure.per, at = divided, per, noun + 1
    at += unit.symbol.endswith(("/Mtok", "/Ktok")) and words[at : at + 1] in (["tokens"], ["tok"])
    figure.unit, figure.dimension, figure.end = unit, unit.dimension, at


def _may_be_name(figure: Figure, before: str, lowered: str) -> bool:
    """`RTX 4090` and `Table 3.1` are names, but `KV 24 x 8` is not, so this only lowers trust."""
    if figure.suffix > 1 or figure.is_factor or lowered in _QUALIFIERS:
        return False
    return lowered in _LABELLERS or figure.first > 1 or not before[1:].islower()


def hedge_before(words: list[str], index: int) -> tuple[str, int]:
    """The hedge that ends just before `index`, and where it starts."""
    hedge = ""
    for _ in range(3):
        pair = " ".join(words[max(index - 2, 0) : index])
        phrase = pair if pair in _HEDGES else words[index - 1] if index else ""
        if phrase not in _HEDGES:
            break
        hedge = hedge or _HEDGES[phrase]
        if phrase == "≈":  # also the claim's equals sign, so it stays outside the figure
            break
        index -= len(phrase.split())
    return hedge, index


def _mark_range(low: Figure, high: Figure, raw: list[str], words: list[str], text: str) -> None:
    joint = words[low.end]
    if joint in ("+/-", "±"):
        high.in_range = True
    elif joint == "-":
        # A tight dash between falling numbers is a minus sign: 2 x (8-1).
        rises = low.written.value < high.written.value * low.suffix or low.suffix < high.suffix
        low.in_range = high.in_range = rises and f"{raw[low.end - 1]}-{raw[high.first]}" in text
    elif low.unit is None and not low.is_factor:
        is_range = low.lead > 0 and words[low.lead - 1] == "between" if joint == "and" else high.is_factor
        low.in_range = high.in_range = is_range
