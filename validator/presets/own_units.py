"""The units that a benchmark and a price state in words."""

import re

from validator.calc.dimensions import TOKENS
from validator.text.unit_words import read_tail

_BY_METRIC = {"tok_s": "tok/s", "tps": "tok/s", "_ms": "ms", "_gb": "GB", "joules_per_token": "J/token"}
_OPENING = re.compile(r"(?:[^;.]|\.(?=[0-9])){0,120}")
_WORD = re.compile(r"(?<![\w/.-])(?<![0-9] )[^\W\d]")
_MOST_WORDS = 4
_PERIODS = {
    "$/h": r"hourly|[/-](?:h|hr|hour)\b|per (?:[\w-]+ ){0,4}(?:hr|hour)\b",
    "$/month": r"monthly|[/-]mo(?:nth)?\b|per (?:[\w-]+ ){0,4}month\b",
    "$/year": r"annual|yearly|/(?:yr|year)\b|per (?:[\w-]+ ){0,4}year\b",
    "$/Mtok": r"(?:per |/)(?:1 ?m|million|m) ?(?:\w+ )?tok",
}


def _opening(text: str) -> str:
    found = _OPENING.match(text)
    return found[0] if found else ""


def of_benchmark(text: str, metric: str) -> str:
    """Returns the unit that a benchmark's text opens with, or else the one that its metric implies, or ""."""
    opening = _opening(text)
    for word in list(_WORD.finditer(opening))[:_MOST_WORDS]:
        unit = read_tail(" " + opening[word.start() :], "")[1].get("unit")
        if unit and unit.dimension not in (0, TOKENS) and unit.symbol not in ("min", "us", "second"):
            return str(unit.symbol)
    return next((symbol for part, symbol in _BY_METRIC.items() if part in metric), "")


def of_price(basis: str) -> str:
    """Returns a unit such as `$/h` if a price's basis opens with exactly one such period, or else ""."""
    periods = [
        symbol for symbol, words in _PERIODS.items() if re.search(words, _opening(basis), re.IGNORECASE)
    ]
    return periods[0] if len(periods) == 1 else ""
