"""Gathers the tokens of one figure: `~$2.50 per GPU-hour`, `40-45%`, `989 dense TFLOPS`, `3x`."""

import re
from functools import lru_cache

from validator.calc.exact import ONE, CalcError, Fraction
from validator.calc.rounding import Written, read_number
from validator.calc.units import (
    COUNT_SUFFIXES,
    MONEY,
    OPERATIONS,
    PERCENT,
    PLAIN,
    THROUGHPUT,
    TIME,
    TOKEN_RATE,
    TOKENS,
    UNITS,
    Unit,
    find_unit,
)
from validator.claims.figure import Figure
from validator.claims.lexicon import CLASSES, UNIT_SPELLINGS, noun_of
from validator.text.latex import FILLER
from validator.text.tokens import NUMBER, SUPERSCRIPTS, SYMBOL, WORD, Token

_PLAIN_DIGITS = str.maketrans(SUPERSCRIPTS + "−", "0123456789--", f"{FILLER}\u202f\u2009 ^()\n")
_YEAR_OR_MODEL = re.compile(r"19[5-9][0-9]|20[0-3][0-9]|[2-5]0[6-9]0")
_ORDINAL = re.compile(r"(?:st|nd|rd|th|D)\b|.*[-_.0-9]")
_UNIT_LIKE = re.compile(r"[kKMGTPE]i?[a-zA-Z]{0,3}ps|[kmµun][A-Z]\w{0,4}|[KMGTPE]i?[A-Za-z]{1,4}(?=/s)")
_STOP, _FOREIGN, _OPERATOR = CLASSES["STOP"], CLASSES["FOREIGN"], CLASSES["OPERATOR"]
_MAY_BE_QUALIFIED = (THROUGHPUT, OPERATIONS, TOKENS, TOKEN_RATE)
_NOTHING: Token = (SYMBOL, "", -1, -1)
_SUFFIX_SPELLINGS = {"bn": "B", "Million": "million", "Billion": "billion"}
_MAX_LABELS = 4


@lru_cache(maxsize=4096)
def unit_named(word: str) -> Unit | None:
    lower = word.lower()
    return UNITS.get(word) or UNITS.get(UNIT_SPELLINGS.get(lower, lower if len(word) > 3 else ""))


@lru_cache(maxsize=1024)
def _divided(unit: Unit, by: Unit, count: int) -> Unit:
    if count > 1:
        by = Unit(f"{count:,} {by.symbol}".strip(), by.scale * count, by.dimension, by.binary * count)
    return find_unit(f"{unit.symbol}/{by.symbol}") or unit.per(by)


@lru_cache(maxsize=8192)
def _written(digits: str) -> Written:
    if not digits.isdigit():
        digits = re.sub("[×x*·]10", "e", digits.translate(_PLAIN_DIGITS))
    return read_number(digits)


class NumeralReader:
    """Reads on from a number. `at` is the first token that the figure does not take."""

    def __init__(self, tokens: list[Token], source: str) -> None:
        self.tokens = [*tokens, *[_NOTHING] * 8]
        self.source = source
        self.at = 0

    def text(self, ahead: int = 0) -> str:
        return self.tokens[self.at + ahead][1]

    def is_joined(self, ahead: int = 0) -> bool:
        index = self.at + ahead
        return self.tokens[index][2] == self.tokens[index - 1][3]

    def is_label(self, ahead: int = 0) -> bool:
        kind, text, _, _ = self.tokens[self.at + ahead]
        return kind == WORD and text.lower() not in _STOP and text[0] < "\U0001d400"

    def read(self, index: int, currency: str = "") -> Figure | None:
        """None if the number is part of a name, such as `3rd` or `2:4`."""
        _, digits, start, end = self.tokens[index]
        self.at = index + 1
        try:
            figure = Figure(_written(digits), (start, end))
        except CalcError:
            return None
        if self.text() == ":" and self.is_joined() and self.is_joined(1) and self.text(1)[0].isdigit():
            self.at += 2
            figure.is_factor = True
            return self.finish(figure) if self.text(-1) == "1" else None
        is_label = len(digits) == 4 and bool(_YEAR_OR_MODEL.fullmatch(digits)) and not currency
        if self.text() in ("-", "–"):
            self._range(figure)
        self.suffix(figure)
        if figure.suffix > 1 and not figure.upper:
            self._range(figure, figure.suffix)
            self.at += bool(figure.upper)
        if currency:
            figure.unit, figure.foreign = (UNITS["$"], "") if currency == "$" else (None, currency)
        elif (is_label and self.text() == "s" and self.is_joined()) or not self._unit(figure):
            self.at += 1
            return None
        self.finish(figure)
        figure.is_label = is_label and not (
            figure.unit or figure.suffix > 1 or "".join(figure.labels).endswith("s")
        )
        return figure

    def finish(self, figure: Figure) -> Figure:
        if figure.unit:
            self._denominators(figure)
        figure.end = figure.tail = self.tokens[self.at - 1 - (self.text(-1) == "-")][3]
        if not figure.is_factor:
            self._nouns(figure)
        return figure

    def _range(self, figure: Figure, suffix: int = 1) -> None:
        if self.text() not in ("-", "–") or not (self.is_joined() and self.is_joined(1)):
            return
        ahead = 1 + (self.text(1) == "$")
        kind, digits, _, _ = self.tokens[self.at + ahead]
        following = self.text(ahead + 1 + (self.text(ahead + 1) == ")"))
        is_difference = following in ("=", "*", "/", "+", "^") or (
            self.at > 1 and self.text(-2) in ("*", "/", "+")
        )
        if kind == NUMBER and len(digits) < 20 and "e" not in digits.lower() and not is_difference:
            is_alike = suffix == 1 or COUNT_SUFFIXES.get(following) == suffix
            if is_alike and (upper := _written(digits).times(suffix)).value > figure.written.value:
                figure.upper = upper
                self.at += ahead + 1

    def suffix(self, figure: Figure) -> None:
        word, _, noun = self.text().partition("-")
        word = _SUFFIX_SPELLINGS.get(word, word)
        if word not in COUNT_SUFFIXES:
            return
        following = noun or self.text(1)
        is_counted = noun_of(following.lower()) in (
            "element",
            "token",
            "model",
            "transistor",
            "active",
            "total",
        )
        if len(word) == 1 and self.text(1) == "/" and self.text(2) in ("s", "token", "tok") and word in "BT":
            return
        if len(word) == 1 and not self.is_joined() and word != "M" and not (is_counted and word != "k"):
            return
        figure.suffix = COUNT_SUFFIXES[word]
        figure.may_be_bytes = word == "B" and not is_counted and not figure.written.is_decimal
        figure.written = figure.written.times(figure.suffix)
        figure.upper = figure.upper and figure.upper.times(figure.suffix)
        if noun:
            _, _, start, end = self.tokens[self.at]
            figure.is_adjective = True
            self.tokens[self.at] = (WORD, noun, start + len(word) + 1, end)
        else:
            self.at += 1

    def _is_times(self) -> bool:
        """Whether the `x` of `3x` has an operand after it."""
        following = self.tokens[self.at + 1]
        return following[0] == NUMBER or following[1] == "$" or (following[1] == "(" and self.is_joined(1))

    def _unit(self, figure: Figure) -> bool:
        """False if what is joined to the number makes it a name."""
        if (
            self.text() == "-"
            and self.is_joined()
            and self.is_joined(1)
            and self.tokens[self.at + 1][0] == WORD
        ):
            if len(self.text(1)) == 1:
                return True  # `1-p`
            self.at += 1
            figure.is_adjective, is_joined = True, False
        else:
            is_joined = self.is_joined() and self.tokens[self.at][0] == WORD
        word = self.text()
        if word in ("x", "×", "X", "fold", "times"):
            is_spaced_sign = (
                not self.is_joined() and word in ("x", "×") and self.text(1) not in ("", ")", ",")
            )
            figure.is_factor = not (self._is_times() or is_spaced_sign)
            self.at += figure.is_factor
            return True
        if word in ("per", "percent", "%") and (word != "per" or self.text(1) == "cent"):
            figure.unit, self.at = PERCENT, self.at + 1 + (word == "per")
            return True
        if word == "percentage" and self.text(1) in CLASSES["POINTS"]:
            figure.unit, self.at = PERCENT, self.at + 1
            return True
        noun, _, last = word.rpartition("-")
        unit = unit_named(word) or (unit_named(last) if last.startswith("hour") else None)
        if (
            not unit
            and self.text(1) == "/"
            and self.text(2) in ("s", "sec")
            and (rate := find_unit(f"{word}/s"))
        ):
            figure.unit, self.at = rate, self.at + 3
        elif unit and not (self.text(1) == "(" and self.is_joined(1) and word == "min") and word != "$":
            figure.unit, self.at = unit, self.at + 1
            figure.labels = (noun.lower(),) if noun else ()
        elif is_joined and _ORDINAL.match(word):
            return False
        elif is_joined or word in _FOREIGN or _UNIT_LIKE.fullmatch(word) or self._is_unknown_rate():
            figure.foreign, self.at = word, self.at + 1
        else:
            self._qualified_unit(figure)
        return True

    def _is_unknown_rate(self) -> bool:
        return self.text(1) == "/" and self.text(2) == "s" and bool(_UNIT_LIKE.match(f"{self.text()}/s"))

    def _qualified_unit(self, figure: Figure) -> None:
        """`989 dense bf16 TFLOPS`, `767 output tokens/s`."""
        for ahead in (1, 2, 3):
            if not self.is_label(ahead - 1) or (
                self.text(ahead - 1).islower() and self.text(ahead - 1).endswith("s")
            ):
                return
            if (unit := unit_named(self.text(ahead))) and unit.dimension in _MAY_BE_QUALIFIED:
                figure.labels = tuple(self.text(index).lower() for index in range(ahead))
                figure.unit, self.at = unit, self.at + ahead + 1
                return

    def _denominators(self, figure: Figure) -> None:
        """Units divide the figure's own. Nouns are noted, and `at` moves past them only after a slash."""
        resume = None
        while (word := self.text().lower()) in ("/", "per", "a", "an", "each", "every"):
            before = self.at
            is_tight = word == "/" and self.is_joined() and self.is_joined(1)
            self.at += 1 + (word == "per" and self.text(1) == "-")
            count = self._denominator_count() if word == "per" or figure.dimension == MONEY else 1
            if not self._denominator(figure, word, count, is_tight=is_tight):
                self.at = before
                break
            figure.tail = self.tokens[self.at - 1][3]
            if (
                word == "per"
                and figure.per
                and resume is None
                and not unit_named(self.text(-1).rpartition("-")[2])
            ):
                resume = before
        self.at = self.at if resume is None else resume

    def _denominator_count(self) -> int:
        """`per million tokens`, `/1M tokens`."""
        ahead = self.text() == "1"
        word = self.text(ahead)
        if word in COUNT_SUFFIXES and (ahead or len(word) > 1 or word == "M"):
            self.at += ahead + 1
            return COUNT_SUFFIXES[word]
        return 1

    def _denominator(self, figure: Figure, word: str, count: int, *, is_tight: bool) -> bool:
        ahead = int(self.is_label() and self.text(1) in ("token", "tokens"))  # `per output token`
        noun, _, last = self.text(ahead).rpartition("-")
        if unit := unit_named(last) if self.tokens[self.at + ahead][0] == WORD else None:
            is_usual = unit.dimension in (TIME, TOKENS) and (len(last) > 1 or (word == "/" and last == "s"))
            if not (is_tight or word == "per" or is_usual):
                return False
            is_period = unit.dimension == TIME and unit.scale > 1
            figure.numerator = figure.numerator or (
                (figure.unit or PLAIN) if is_period or count > 1 else None
            )
            figure.unit = _divided(figure.unit or PLAIN, unit, count)
            figure.per += (frozenset({noun_of(noun.lower())}),) if noun else ()
            self.at += ahead + 1
            return True
        if count > 1:
            figure.numerator, figure.unit = figure.unit, _divided(figure.unit or PLAIN, PLAIN, count)
            return True
        if word == "a" and figure.unit and noun_of(last.lower()) in ("device", "node"):
            word = "per"
        if not (word == "per" or (is_tight and len(last) > 1 and "_" not in last)) or not self.is_label():
            return False
        size = 1 if is_tight else next(size for size in (1, 2, 3) if size == 3 or not self.is_label(size))
        figure.per += (frozenset(noun_of(self.text(index).lower()) for index in range(size)),)
        self.at += size
        return True

    def _nouns(self, figure: Figure) -> None:
        """Looks ahead at `KV heads` or `of payload per lane`, and leaves those tokens in the sentence."""
        resume, size = self.at, 0
        self.at += bool(figure.unit) and self.text() == "of" and self.is_label(1)
        while size < _MAX_LABELS and self.is_label() and not (self.text(1) == "=" and self.is_joined(1)):
            figure.labels += (self.text().lower(),)
            self.at, size = self.at + 1, size + 1
        figure.tail = max(figure.tail, self.tokens[self.at - 1][3]) if size else figure.tail
        if size or (self.text() != "/" or self.text(1) in ("s", "day", "hour", "month")):
            if (
                self.text() == "/"
                and self.is_joined()
                and self.tokens[self.at + 1][0] == WORD
                and self.is_joined(1)
            ) or (self.text() == "/" and size and self.text(1) in ("s", "sec", "second")):
                self._slash_as_per(figure)
            elif self.text() != "/":
                known = figure.per
                self._denominators(figure)
                figure.per = tuple(dict.fromkeys(known + figure.per))
        self.at = resume

    def _slash_as_per(self, figure: Figure) -> None:
        index = self.at
        self._denominators(figure)
        if self.at > index:
            self.tokens[index] = (WORD, "per", *self.tokens[index][2:])


def verbal(value: Fraction, span: tuple[int, int], *, is_factor: bool) -> Figure:
    figure = Figure(Written(value, ONE, False), span)
    figure.is_factor = figure.is_verbal = is_factor
    figure.is_spelled = True
    return figure
