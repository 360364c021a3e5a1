"""Figures: a number together with its hedge, its unit and what it counts."""

import re
from functools import lru_cache
from typing import NamedTuple

from validator.calc.exact import ONE, CalcError, Fraction
from validator.calc.prose.tokens import DIGITS, POWER_OF_TEN, SUPERSCRIPTS
from validator.calc.prose.words import LINKERS, NUMBER_WORDS, PREPOSITIONS, STOPS, singular, word_set
from validator.calc.rounding import Written, read_number
from validator.calc.units import COUNT_SUFFIXES, MONEY, NUMBER, PERCENT, UNITS, Dimension, Unit, find_unit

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
_NO_NOUNS = (
    STOPS | PREPOSITIONS | LINKERS | word_set("x and or vs against than times plus minus the a an each")
)
_NUMBER = re.compile(rf"([-+]?)(\$?)({DIGITS})({POWER_OF_TEN})?(%|[-/]?[^\W\d].*)?")
_RATED_MEMORY = re.compile(r"(?:LP|G)?DDR[0-9]X?-([0-9]{4,5})|top-([0-9]{1,3})", re.IGNORECASE)
_FROM_SUPERSCRIPT = str.maketrans(SUPERSCRIPTS, "0123456789-")
_NUMBER_STARTS = frozenset("0123456789$.+-")
_PER_MILLION = UNITS["Mtok"]


class Figure:
    """Tokens `first` up to `end` of a sentence; its hedge starts at `lead`."""

    __slots__ = (
        *("end", "first", "hedge", "in_range", "is_factor", "lead", "maybe_name", "noun"),
        *("per", "sign", "suffix", "unit", "written"),
    )

    def __init__(self, written: Written, first: int, end: int, unit: Unit | None = None) -> None:
        self.written = written
        self.first = self.lead = first
        self.end = end
        self.unit = unit
        self.suffix = 1  # the k or B of a count, already applied to `written`
        self.sign = self.hedge = self.noun = self.per = ""
        self.is_factor = self.in_range = self.maybe_name = False

    @property
    def dimension(self) -> Dimension:
        return self.unit.dimension if self.unit else NUMBER

    @property
    def value(self) -> Fraction:
        """In base units."""
        return self.written.value * self.unit.scale if self.unit else self.written.value

    @property
    def is_percent(self) -> bool:
        return self.unit is PERCENT

    @property
    def is_count(self) -> bool:
        return self.unit is None and not self.written.is_decimal and not self.in_range


class _Number(NamedTuple):
    written: Written
    sign: str = ""
    unit: Unit | None = None
    suffix: int = 1
    per: str = ""
    noun: str = ""
    is_factor: bool = False


def superscript_value(text: str) -> str:
    return text.translate(_FROM_SUPERSCRIPT)


@lru_cache(maxsize=4096)
def _read_unit(word: str) -> tuple[Unit, str] | None:
    """`GB/s/link` as a unit and the thing that it is per."""
    if word in ("percent", "pct", "%"):
        return PERCENT, ""
    if unit := find_unit(word) or (
        find_unit(word.lower()) if len(word) > 4 and "b" not in word.lower() else None
    ):
        return (unit, "") if unit.dimension or unit is PERCENT else None
    head, slash, tail = word.rpartition("/")
    if slash and word.count("/") < 4 and (found := _read_unit(head)):
        return _divide(found[0], tail, found[1])
    head, dash, _ = word.partition("-")
    return (UNITS[head], "") if dash and head in ("bit", "byte", "token") else None


def _divide(unit: Unit, word: str, per: str) -> tuple[Unit, str]:
    """Divide by `hr`, `GPU` or `GPU-hour`."""
    thing, _, last = word.rpartition("-")
    if unit.dimension == MONEY and word.lower() in ("m", "1m", "million", "mtok"):
        return unit.per(_PER_MILLION), per
    if (
        last in UNITS
        and last not in ("%", "$")
        and (divided := find_unit(f"{unit.symbol}/{last}") or unit.per(UNITS[last]))
    ):
        return divided, singular(thing.lower()) or per
    return unit, singular(word.lower())


def _times(written: Written, factor: int) -> Written:
    return Written(written.value * factor, written.step * factor, written.is_decimal)


@lru_cache(maxsize=16384)
def _read_token(token: str) -> _Number | None:
    match = _NUMBER.fullmatch(token) if len(token) < 60 else None
    if match is None:
        return None
    sign, dollar, digits, power, tail = match.groups("")
    if "x" in power:
        power = "e" + superscript_value(power.partition("10")[2].lstrip("^"))
    try:
        written = read_number(digits + power)
    except (CalcError, ValueError):
        return None
    number = _Number(written, sign, UNITS["$"] if dollar else None)
    if tail in ("x", "X", "-fold", "fold") or tail.startswith("x-"):
        return number._replace(is_factor=True)
    if suffix := re.match(r"(?:[kKMBT]|b|-?(?:million|billion|trillion))(?=$|-|/(?!s$|sec$))", tail):
        factor = COUNT_SUFFIXES.get(suffix.group().lstrip("-"), 10**9)
        if not tail.startswith("B/"):
            number = number._replace(written=_times(written, factor), suffix=factor)
            tail = tail[suffix.end() :]
    if tail.startswith("/"):
        if number.unit is None:
            return number._replace(per=tail[1:].lower())
        unit, per = number.unit, ""
        for part in tail[1:].split("/")[:3]:
            unit, per = _divide(unit, part, per)
        return number._replace(unit=unit, per=per)
    if tail and not dollar and (found := _read_unit(tail.lstrip("-"))):
        return number._replace(unit=found[0], per=found[1])
    # `48-GPU` counts GPUs; `4th` and `3A090` are no figures at all.
    if tail.startswith("-") or tail in ("", "G", "pp"):
        return number._replace(noun=singular(tail.lstrip("-").lower()))
    return None


def scan(raw: list[str], words: list[str], text: str) -> list[Figure]:
    figures: list[Figure] = []
    for index in [
        i
        for i, word in enumerate(words)
        if word[0] in _NUMBER_STARTS or word in NUMBER_WORDS or word[-1] <= "9" < word[0]
    ]:
        if figures and index < figures[-1].end:
            continue
        number = _number_at(raw[index], words[index])
        if number is None:
            continue
        figure = Figure(number.written, index, index + 1, number.unit)
        _, figure.sign, _, figure.suffix, figure.per, figure.noun, figure.is_factor = number
        if not figure.is_factor:
            _read_phrase(figure, raw, words)
        if index:
            _read_lead(figure, raw, words)
        if figures and figures[-1].end + 1 == index:
            _mark_range(figures[-1], figure, raw, words, text)
        figures.append(figure)
    return figures


def _number_at(token: str, word: str) -> _Number | None:
    if word[0] in _NUMBER_STARTS:
        return _read_token(token)
    if word in NUMBER_WORDS:
        return _Number(Written(Fraction(NUMBER_WORDS[word]), ONE, False))
    if "-" in token and (match := _RATED_MEMORY.fullmatch(token)):
        return _Number(read_number(match[1] or match[2]), unit=UNITS["MT/s"] if match[1] else None)
    return None


def _read_phrase(figure: Figure, raw: list[str], words: list[str]) -> None:
    """Extend a figure over `million`, its unit and `per second`."""
    count = len(words)
    if figure.end < count and words[figure.end] in COUNT_SUFFIXES and len(words[figure.end]) > 1:
        figure.suffix = COUNT_SUFFIXES[words[figure.end]]
        figure.written = _times(figure.written, figure.suffix)
        figure.end += 1
    at = figure.end
    if figure.unit is None and not figure.noun and at < count:
        while words[at] in _QUALIFIERS and at + 1 < min(count, figure.end + 3):
            at += 1
        if found := _read_unit(raw[at]):
            figure.unit, figure.per = found
            figure.end = at + 1
        elif raw[at] in ("k", "K", "M") and figure.suffix == 1:
            figure.suffix = COUNT_SUFFIXES[raw[at]]
            figure.written = _times(figure.written, figure.suffix)
            figure.end += 1
            _read_phrase(figure, raw, words)
            return
        elif words[figure.end][0].isalpha() and words[figure.end] not in _NO_NOUNS:
            figure.noun = singular(words[figure.end])
    while figure.unit and figure.end + 1 < count and words[figure.end] in ("per", "a", "an"):
        unit, per = _divide(figure.unit, raw[figure.end + 1], figure.per)
        if words[figure.end + 1 : figure.end + 3] in (
            ["1k", "tokens"],
            ["thousand", "tokens"],
            ["1,000", "tokens"],
        ):
            unit, per = figure.unit.per(UNITS["Ktok"]), figure.per
        if unit is figure.unit or unit.symbol.count("/") > 3:
            if words[figure.end] == "per" and not figure.per and per not in ("direction", "way"):
                figure.per = per
            break
        figure.unit, figure.per = unit, per
        figure.end += 2
    if figure.unit and figure.unit.symbol.endswith(("/Mtok", "/Ktok")) and figure.end < count:
        figure.end += words[figure.end] in ("tokens", "tok")


def _read_lead(figure: Figure, raw: list[str], words: list[str]) -> None:
    index = figure.first
    before = words[index - 1]
    if before in _HEDGE_ENDS:
        figure.hedge, figure.lead = hedge_before(words, index)
    elif figure.unit is None and figure.suffix == 1 and not figure.is_factor:
        # `RTX 4090` and `Table 3.1` are names, but `KV 24 x 8` is not, so this only lowers trust.
        capitalised = raw[index - 1][0].isupper() and (index > 1 or not raw[index - 1][1:].islower())
        figure.maybe_name = before in _LABELLERS or (capitalised and before not in _QUALIFIERS)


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
    if joint == "+/-" or joint == "±":
        high.in_range = True
    elif joint == "-" and f"{raw[low.end - 1]}-{raw[high.first]}" in text:
        # A tight dash between falling numbers is a minus sign: 2 x (8-1).
        low.in_range = high.in_range = (
            low.written.value / low.suffix < high.written.value or low.suffix < high.suffix
        )
    elif joint in ("to", "and", "or") and low.unit is None and not low.is_factor:
        opener = words[low.lead - 1] if low.lead else ""
        low.in_range = high.in_range = (joint == "and" and opener == "between") or (
            joint != "and" and high.is_factor
        )
