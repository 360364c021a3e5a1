"""Reads what follows a figure's digits: `B`, `-bit`, ` GB/s`, `x`, ` dense TFLOPS`, ` per GPU-hour`."""

import re
from functools import lru_cache
from typing import Any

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
from validator.text.words import FUNCTION_WORDS

_SPELLINGS = {
    **{symbol.lower(): symbol for symbol in "GB MB TB GiB MiB KiB Gbps TFLOP TFLOPS GFLOPS TOPS".split()},
    **dict.fromkeys(("rps", "qps", "fps"), "Hz"),
    "bpw": "bit",
}
_FOREIGN = re.compile(
    r"""[kcmnuµ]?m|[km]?g|lbs?|oz|ft|feet|foot|inch(?:es)?|(?:mile|met(?:re|er)|lit(?:re|er)|volt|amp|degree)s?
    |m?V|m?Ah?|k?VA|dBm?|mph|rpm|psi|dozen|hundred|lakh|crore|quadrillion|EUR|euros?|GBP|yen|yuan
    |[kKMGTPE]i?[a-zA-Z]{0,3}ps|[kmµun][A-Z]\w{0,4}|[KMGTP](?:IOPS|IPS|MACs?|UPS|pps|i)""",
    re.VERBOSE,
)
_GAP = r"[ \u00a0\u202f\u2009\t]*+(?:\r?\n[ \t]*+)?"
_WORD = r"[^\W\d⁰¹²³⁴-⁹]++"
_SUFFIX = re.compile(
    rf"(?:(?P<short>[kKMBT]|bn)(?!/s)|{_GAP}(?P<apart>[kKM](?![-/=])|(?i:thousand|[mb]illion|trillion)))(?![^\Wx])(?!x[a-z])"
)
_FACTOR = re.compile(
    r"[x×X](?![\w(]|\s*+(?:[0-9$]|\.[0-9]))|[x×](?= [0-9.]++ ?[KMGT]i?B [a-z]{2})(?!.*=)| [x×](?=[),.]|$)"
    r"|-?fold\b|\s+times\b(?!\s*+[0-9(])|:1(?![0-9])"
)
_PERCENT = re.compile(rf"{_GAP}(?:%|per ?cent\b|percentage(?=\s+point))")
_UNIT = re.compile(rf"(?P<gap>-|{_GAP})(?P<word>{_WORD})(?P<rest>/s(?:ec)?\b|[\w(]*)")
_QUALIFIED = re.compile(r"((?:\s+[A-Za-z][\w-]*+){1,3}?)\s+([KMGTPE]?(?:FL)?OP[Ss]?|tok(?:en)?s?)\b")
_DIVISOR = re.compile(
    rf"""(?:(?P<slash>/)|\s*+/\s*+|\s+(?P<per>per)[\s-]+|\s+(?:an?|each|every)\s+)
    (?:(?:1\s?)?(?P<count>[KM]\b|thousand|million|billion)\s*+)?
    (?:(?P<noun>{_WORD})(?:-(?=h)|\s+(?=tok)))?(?P<word>{_WORD})?(?![\w(])""",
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

    def read_unit(self) -> None:
        if not (found := _UNIT.match(self.text, self.at)):
            return
        gap, word, rest = found.groups()
        self.parts["is_adjective"] = gap == "-" and len(word) > 1
        unit = (find_unit(f"{word}/s") if rest[:1] == "/" else None) or (None if rest else unit_named(word))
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
        if not (found := _DIVISOR.match(self.text, self.at)) or not (found["word"] or found["count"]):
            return False
        word = found["word"] or ""
        count = COUNT_SUFFIXES.get(found["count"], 1)
        by, end = unit_named(word), found.end()
        nouns = [found["noun"]]
        if by is None and count > 1:
            by, end = PLAIN, found.end("count")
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
        if found["count"]:
            return bool(found["per"] or (self.unit and self.unit.dimension == MONEY))
        if self.unit is None:
            return by.dimension == TIME and bool(found["slash"] or found["per"]) and by.symbol != "h"
        return is_period or bool(found["slash"] or found["per"])


@lru_cache(maxsize=16384)
def read_tail(text: str, currency: str) -> tuple[int, dict[str, Any]]:
    """Returns how much of the text after a number belongs to it, and the attributes that this gives the figure."""
    tail = _Tail(text, UNITS["$"] if currency == "$" else None)
    tail.read_suffix()
    if currency:
        tail.parts["foreign"] = "" if currency == "$" else currency
    elif tail.take(_FACTOR):
        return tail.at, tail.parts | {"is_factor": True}
    elif tail.take(_PERCENT):
        return tail.at, tail.parts | {"unit": PERCENT}
    else:
        tail.read_unit()
    while not tail.parts.get("foreign") and tail.read_divisor():
        pass
    return tail.at, tail.parts | {"unit": tail.unit}
