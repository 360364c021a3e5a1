"""Reads what follows a figure's digits: `B`, `-bit`, ` GB/s`, `x`, ` dense TFLOPS`, ` per GPU-hour`."""

import re
from functools import lru_cache
from typing import Any

from validator.calc.dimensions import OPERATIONS, THROUGHPUT, TIME, TOKEN_RATE, TOKENS, has_money
from validator.calc.units import (
    COUNT_SUFFIXES,
    HIRED,
    PERCENT,
    PLAIN,
    POINTS,
    REQUESTS,
    UNITS,
    Unit,
    find_unit,
    unknown_unit,
)
from validator.text.words import FUNCTION_WORDS

_SPELLINGS = {
    **{symbol.lower(): symbol for symbol in "GB MB TB GiB MiB KiB Gbps TFLOP TFLOPS GFLOPS TOPS".split()},
    **dict.fromkeys(("rps", "qps", "fps"), "Hz"),
    "bpw": "bit",
}
# Symbols that are surely units, and no nouns. Some, such as `ton` and `pound`, have several meanings.
_FOREIGN = re.compile(
    r"""(?:degree|ton|pound|gallon|acre|yard|ohm|newton|pascal|lumen|calorie|franc|peso)s?
    |k?VA|dB[mA]?|mph|kph|rpm|psi|bar|atm|Pa|Ω|lm|lux|lx|mol|gal|k?cal|hp|ppm|CFM|cfm|dozen|hundred|lakh|crore|quadrillion
    |[kKMGTPE]i?[a-zA-Z]{0,3}ps|[kmµun][A-ZΩ]\w{0,4}|[KMGTP](?:IOPS|IPS|MACs?|UPS|pps|i|Pa|VA|Ω)|[kcm]?m[3³]""",
    re.VERBOSE,
)
_DOLLAR_SIGNS = {"US$": "$", "CA$": "CAD", "C$": "CAD", "AU$": "AUD", "A$": "AUD"}
_UNCLEAR_IF_ATTACHED = ("m", "g")  # `5m` may be minutes or millions, and `3g` a name
# Sets of characters keep to Latin-1, since others are many times slower to compile.
_GAP = r"[^\S\r\n]*+(?:\r?\n[ \t]*+)?"
_WORD = r"[^\W\d¹²³]++"
_SUFFIX = re.compile(
    rf"(?:(?P<short>[kKMBT]|bn)(?!/s)|{_GAP}(?P<apart>[kKM](?![-/=])|(?i:thousand|[mb]illion|trillion)))(?![^\Wx])(?!x[a-z])"
)
_FACTOR = re.compile(
    r"[x×X](?![\w(]|\s*+(?:[0-9$]|\.[0-9]))|[x×](?= [0-9.]++ ?[KMGT]i?B [a-z]{2})(?!.*=)| [x×](?=[),.]|$)"
    r"|-?fold\b|\s+times\b(?!\s*+[0-9(])|:1(?![0-9])"
)
_PERCENT = re.compile(rf"{_GAP}(?:%|per ?cent\b)")
_POINTS = re.compile(rf"{_GAP}percentage[\s-]++points?\b")
_DEGREES = re.compile(rf"{_GAP}(?:[°º] ?|deg(?:rees?)? )(?:(?P<celsius>C|Celsius)|F|Fahrenheit)\b")
_SQUARE = re.compile(rf"{_GAP}(?:(?:sq\.?|square) ++(?P<spelled>{_WORD})|(?P<short>{_WORD})(?:²|\^?2))(?!\w)")
_TIME_OF = re.compile(
    rf"{_GAP}(?:(?P<hired>{HIRED})[- ]|(?P<unit>{_WORD}(?:/s)?)-)(?P<period>{_WORD})(?![\w(-])"
)
_REQUESTS = re.compile(rf"{_GAP}(?P<noun>{REQUESTS})(?: ?/ ?|\s++per\s++)(?P<period>{_WORD})\b")
_MILLIONS_OF_MONEY = re.compile(r"mn?\b")
_UNIT = re.compile(rf"(?P<gap>-|{_GAP})(?P<word>{_WORD})(?P<rest>/s(?:ec)?\b|[\w(]*)")
_QUALIFIED = re.compile(r"((?:\s+[A-Za-z][\w-]*+){1,3}?)\s+([KMGTPE]?(?:FL)?OP[Ss]?|tok(?:en)?s?)\b")
_DIVISOR = re.compile(
    rf"""(?:(?P<slash>/)|\s*+/\s*+|\s+(?P<per>per)[\s-]+|\s+(?:an?|each|every)\s+)
    (?:(?:(?:1\s?)?(?P<count>[kKM]\b|thousand|million|billion)|(?P<digits>1(?:,?000)++)(?=\s++[^\W\dx]))\s*+)?
    (?:(?P<noun>{_WORD})(?:-(?=h|sec|min|day|mo|year)|\s+(?=tok)))?(?P<word>{_WORD}(?:(?<=m)(?:²|\^?2))?)?(?![\w(])""",
    re.VERBOSE,
)


@lru_cache(maxsize=4096)
def unit_named(word: str) -> Unit | None:
    """Returns the unit that a word of prose names, or None. It also knows loose spellings, such as `gb`."""
    lower = word.lower()
    return UNITS.get(word) or UNITS.get(_SPELLINGS.get(lower, lower if len(word) > 3 else ""))


def _divided(unit: Unit, by: Unit, count: int) -> Unit:
    if count > 1:
        by = Unit(f"{count:,} {by.symbol}".strip(), by.scale * count, by.dimension, by.binary * count)
    return find_unit(f"{unit.symbol}/{by.symbol}") or unit.per(by)


class _Tail:
    """Reads the text after a number. `parts` are the figure's attributes, and `at` is how much text it takes."""

    def __init__(self, text: str, unit: Unit | None) -> None:
        self.text, self.at, self.unit = text, 0, unit
        self.parts: dict[str, Any] = {}

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found

    def read_suffix(self) -> None:
        if found := self.take(_SUFFIX):
            word = (found["short"] or found["apart"]).replace("bn", "B")
            self.parts["suffix"] = COUNT_SUFFIXES.get(word) or COUNT_SUFFIXES[word.lower()]

    def _period(self, found: re.Match[str]) -> Unit | None:
        unit = unit_named(found["period"])
        return unit if unit and unit.dimension == TIME else None

    def _long_unit(self) -> tuple[Unit | None, re.Match[str] | None]:
        """Returns a unit that is more than one word or symbol, such as `GPU-hours` or `sq ft`, and where it stands."""
        if found := _POINTS.match(self.text, self.at):
            return POINTS, found
        if found := _DEGREES.match(self.text, self.at):
            return UNITS["°C" if found["celsius"] else "°F"], found
        if found := _SQUARE.match(self.text, self.at):
            return UNITS.get(f"{found['spelled'] or found['short']}²"), found
        if (found := _REQUESTS.match(self.text, self.at)) and (period := self._period(found)):
            return find_unit(f"{found['noun']}/{period.symbol}"), found
        if (found := _TIME_OF.match(self.text, self.at)) and (period := self._period(found)):
            if found["hired"]:
                return find_unit(f"{found['hired']}-{period.symbol}"), found
            if unit := find_unit(found["unit"]) or unit_named(found["unit"]):
                return unit.times(period), found
        return None, None

    def read_unit(self) -> None:
        long_unit, long_words = self._long_unit()
        if long_unit and long_words:
            self.unit, self.at = long_unit, long_words.end()
            return
        if not (found := _UNIT.match(self.text, self.at)):
            return
        gap, word, rest = found.groups()
        self.parts["is_adjective"] = gap == "-" and len(word) > 1
        unit = (find_unit(f"{word}/s") if rest[:1] == "/" else None) or (None if rest else unit_named(word))
        if not gap and word in _UNCLEAR_IF_ATTACHED:
            unit = None
        if unit and (gap != "-" or len(word) > 1):
            self.unit, self.at = unit, found.end()
        elif word == "x" or gap == "-":
            return
        elif not gap or _FOREIGN.fullmatch(word + rest.removesuffix("/s")):
            self.parts["foreign"] = word + rest.partition("(")[0]
            self.at = found.end() - rest.count("(")
        else:
            self._read_qualified_unit()

    def _read_qualified_unit(self) -> None:
        found = _QUALIFIED.match(self.text, self.at)
        words = tuple(found[1].lower().split()) if found else ()
        is_plural = any(word.endswith("s") and word.isalpha() for word in words)
        if found and not is_plural and FUNCTION_WORDS.isdisjoint(words) and "x" not in words:
            unit = unit_named(found[2])
            if unit and unit.dimension in (THROUGHPUT, OPERATIONS, TOKENS, TOKEN_RATE):
                self.unit, self.at = unit, found.end()
                self.parts["qualifiers"] = words

    def read_divisor(self) -> bool:
        """Reads one divisor, such as `/s` or ` per hour`, and says whether there was one.

        A unit divides the figure's own. A noun is taken only after a slash.
        """
        if not (found := _DIVISOR.match(self.text, self.at)) or not (
            found["word"] or found["count"] or found["digits"]
        ):
            return False
        word = found["word"] or ""
        count = COUNT_SUFFIXES.get(found["count"], 1)
        by, end = unit_named(word), found.end()
        nouns = [found["noun"]]
        if found["digits"]:
            if not (found["per"] or (by and by.dimension == TOKENS and found["slash"])):
                return False  # a division
            count = int(found["digits"].replace(",", ""))
        if by and by.dimension == TIME and (size := unit_named(found["noun"] or "")):
            by, nouns = size.times(by), []
        if by is None and count > 1:
            by, end = PLAIN, max(found.end("count"), found.end("digits"))
        if by is None and found["slash"] and self.unit and len(word) > 1:
            nouns.append(word)
        elif by is None or not self._may_divide(by, found):
            return False
        else:
            self.unit = _divided(self.unit or PLAIN, by, count)
        self.at = end
        self.parts["per"] = (*self.parts.get("per", ()), *(noun.lower() for noun in nouns if noun))
        return True

    def _may_divide(self, by: Unit, found: re.Match[str]) -> bool:
        is_period = by.dimension in (TIME, TOKENS) and (len(by.symbol) > 1 or "/" in found[0])
        if found["count"] or found["digits"]:
            return bool(found["per"] or (self.unit and has_money(self.unit.dimension)))
        if self.unit is None:
            return by.dimension == TIME and bool(found["slash"] or found["per"]) and by.symbol != "h"
        return is_period or bool(found["slash"] or found["per"])


def _currency(sign: str) -> Unit:
    """Returns the unit of what stands before an amount. `¥` and `HK$` equal only themselves."""
    return UNITS.get(_DOLLAR_SIGNS.get(sign, sign.strip())) or unknown_unit(sign)


@lru_cache(maxsize=16384)
def read_tail(text: str, currency: str) -> tuple[int, dict[str, Any]]:
    """Returns how much of the text after a number belongs to it, and the attributes that this gives the figure."""
    tail = _Tail(text, _currency(currency) if currency else None)
    tail.read_suffix()
    if currency:
        if "suffix" not in tail.parts and tail.take(_MILLIONS_OF_MONEY):
            tail.parts["suffix"] = 10**6
    elif tail.take(_FACTOR):
        return tail.at, tail.parts | {"is_factor": True}
    elif tail.take(_PERCENT):
        return tail.at, tail.parts | {"unit": PERCENT}
    else:
        tail.read_unit()
    while not tail.parts.get("foreign") and tail.read_divisor():
        pass
    return tail.at, tail.parts | {"unit": tail.unit}


def divided_by(unit: Unit, text: str) -> Unit:
    """Returns a unit with the divisors that a text opens with, such as ` per hour`."""
    tail = _Tail(text, unit)
    while tail.read_divisor():
        pass
    return tail.unit or unit
