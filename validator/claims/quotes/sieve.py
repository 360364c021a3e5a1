"""Tells from a sentence's raw text whether it could quote a record, so that most are never cut into tokens."""

import math
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from validator.calc.units import UNITS, Dimension, find_unit, without_tokens
from validator.claims.lexicon import CLASSES, UNIT_SPELLINGS
from validator.claims.quotes.slots import Slot
from validator.kb.config import RecordType

# The B of `70B` is no unit.
_WORDS = re.compile(r"[a-z_]{2,}|(?<![0-9])b\b|[^\Wb\d]|[$]").findall
_NUMBERS = re.compile(r"(?<![\w.,])([0-9][0-9,]*+)(?:\.([0-9]++))?").findall
_HEDGE = re.compile(
    "|".join(re.escape(word) for word in sorted(CLASSES["ABOUT"] | CLASSES["AT_LEAST"] | CLASSES["AT_MOST"]))
).search
_BINARY = [1.024**power for power in range(-4, 5)]


@lru_cache(maxsize=256)
def unit_words(symbol: str) -> frozenset[str]:
    """How a figure of this unit's kind may be written: in such a unit, or in one like that before its slash."""
    kinds = {unit.dimension for text in (symbol, symbol.partition("/")[0]) if (unit := find_unit(text))} - {0}
    names = {name.lower() for name, unit in UNITS.items() if unit.dimension in kinds}
    return frozenset(names | {word for word, name in UNIT_SPELLINGS.items() if name.lower() in names})


class TypeWords(NamedTuple):
    cues: frozenset[str]
    units: frozenset[str]
    kinds: frozenset[Dimension]

    @classmethod
    def of(cls, kind: RecordType) -> "TypeWords":
        cues = (_WORDS(cue) for fact in kind.facts.values() for cue in fact.cues)
        units = filter(None, map(find_unit, kind.units.values()))
        return cls(
            frozenset(max(words, key=len) for words in cues if words),
            frozenset().union(*map(unit_words, kind.units.values())),
            frozenset(without_tokens(unit.dimension) or unit.dimension for unit in units),
        )


def _may_round_to(value: float, whole: str, decimals: str, slack: float) -> bool:
    """In any prefix, and so by the digits alone."""
    number = float(whole.replace(",", "")[:30] + "." + decimals[:30])
    if not (number and value):
        return number == value
    scaled = value / 1000 ** round(math.log(value / number, 1000))
    margin = max(0.1 ** len(decimals[:30]), number * slack)
    return any(
        abs(scaled * factor - number) <= margin
        for factor in (_BINARY if 0.8 < scaled / number < 1.25 else (1,))
    )


class Sieve:
    """`own` is the type and the slots of the record that holds the text. `names` stand for records of the `named` types."""

    def __init__(
        self, own: tuple[TypeWords, list[Slot]] | None, named: list[TypeWords], names: Iterable[str]
    ) -> None:
        self.names = frozenset(names)
        self._slots = own[1] if own else []
        self._own_units = own[0].units if own else frozenset()
        types = [*named, *([own[0]] if own else [])]
        self.kinds = frozenset().union(*(words.kinds for words in types))
        self._enough = frozenset(
            max(_WORDS(slot.name.rpartition(".")[2].lower()), key=len)
            for slot in self._slots
            if "_" in slot.name.rpartition(".")[2].strip("_0123456789")
        ).union(
            *(words.cues for words in types),
            *(words.units for words in named),
            *(unit_words(s.unit.symbol) for s in self._slots if s.is_telling_unit),
        )

    def passes(self, text: str, *, is_about_own: Callable[[], bool]) -> bool:
        """`text` is in lower case. A unit alone ties a figure to the text's own record only with more evidence."""
        words = set(_WORDS(text))
        if not self._enough.isdisjoint(words):
            return True
        return not self._own_units.isdisjoint(words) and (self._has_own_value(text, words) or is_about_own())

    def _has_own_value(self, text: str, words: set[str]) -> bool:
        slack = 0.25 if _HEDGE(text) else 0.03
        values = {
            abs(float(slot.value / slot.unit.scale))
            for slot in self._slots
            if not words.isdisjoint(unit_words(slot.unit.symbol))
        }
        return any(
            _may_round_to(value, whole, decimals, slack)
            for whole, decimals in _NUMBERS(text)
            for value in values
        )
