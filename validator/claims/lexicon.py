"""Loads `lexicon.toml`. Each word gets a character of its own, so that a sentence's shape is a string."""

import pkgutil
import re
import tomllib
from collections import defaultdict
from functools import lru_cache

from validator.calc.exact import Fraction
from validator.calc.units import PLAIN, Dimension, find_unit, without_tokens

_DATA = tomllib.loads((pkgutil.get_data(__package__, "lexicon.toml") or b"").decode())

# The shapes of tokens that the lexicon does not hold.
COUNT, MEASURE, FACTOR, PERCENT = FIGURE_SHAPES = ("C", "M", "X", "P")
PLAIN_WORD, NAME, POSSESSIVE, WIKILINK, OTHER_SYMBOL = "w", "n", "p", "l", "y"


def _members(name: str) -> frozenset[str]:
    items = _DATA["classes"][name].split()
    groups = (_members(item) if item in _DATA["classes"] else {item.replace("_", " ")} for item in items)
    return frozenset().union(*groups)


CLASSES = {name: _members(name) for name in _DATA["classes"]}
NUMBERS: dict[str, int] = _DATA["numbers"]
FACTORS = {
    word.replace("_", " "): Fraction(*map(int, value.split("/"))) for word, value in _DATA["factors"].items()
}
UNIT_SPELLINGS: dict[str, str] = _DATA["units"]
WIDTHS: dict[str, int] = _DATA["widths"]
NUMBER_FORMAT = re.compile(_DATA["shapes"]["number-format"])
NOT_A_NAME = re.compile(f"{NUMBER_FORMAT.pattern}|{_DATA['shapes']['not-a-name']}")
_NOUNS: dict[str, str] = {word: noun for noun, words in _DATA["nouns"].items() for word in words.split()}

MEASURES: dict[str, set[Dimension]] = defaultdict(set)
for _symbol, _words in _DATA["measures"].items():
    for _word in _words.split():
        MEASURES[_word].add(without_tokens((find_unit(_symbol) or PLAIN).dimension))

_KNOWN = sorted({*FACTORS, *UNIT_SPELLINGS, *(word for words in CLASSES.values() for word in words)})
CODES = {word: chr(0x100 + number) for number, word in enumerate(_KNOWN)}
PHRASE_STARTS = frozenset(word.partition(" ")[0] for word in _KNOWN if " " in word)


@lru_cache(maxsize=16384)
def noun_of(word: str) -> str:
    """`GPUs` and `card` count the same thing."""
    word = word.rpartition("-")[2]
    if word.endswith(("sses", "ches", "xes")) and word != "caches":
        word = word[:-2]
    elif word.endswith("ies") and len(word) > 4:
        word = word[:-3] + "y"
    elif not word.endswith("ss"):
        word = word.removesuffix("s")
    return _NOUNS.get(word, word)
