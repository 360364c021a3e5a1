"""Reads the unit that a table's header names."""

import re

from validator.calc.units import CURRENCY_SIGNS, HIRED, Unit, find_unit
from validator.text.unit_words import divided_by, unit_named

_UNIT_WORD = re.compile(
    rf"""(?P<per>\b[pP]er[ -](?:\w+[ -](?=[tT]ok|h))?|/[ ]?\w+[ ](?=[tT]ok))?(?<![\w.@>/])(?<![0-9][ ])
    (?P<word>(?:°?[^\W\d]+(?:\^?2)?|[%{CURRENCY_SIGNS}])(?:/[^\W\d]+(?:-[a-z]+)?)*(?:-(?:hour|month)s?)?)(?!\w)""",
    re.VERBOSE,
)
# Units that are also labels, or short for something else. They count only in brackets.
_ALSO_WORDS = "second minute hour day week month mo year yr us pp ps ft foot feet amp gram ml".split()
# Even in brackets, these are units only after a word for what they measure: `Params (B)` are billions.
_MEASURES = {
    "B": "size|bytes|memory|payload|width",
    "A": "current",
    "m": "length|distance|height|width|depth|reach",
    "min": "duration|minutes",
}
_PER_THING = re.compile(rf"(?:\sper\s|/)(?:{HIRED})(?=\sper\s|/)")


def _is_surely_a_unit(word: str, header: str) -> bool:
    is_bracketed = f"({word})" in header or f"[{word}]" in header
    if word in _MEASURES:
        return is_bracketed and bool(re.search(_MEASURES[word], header, re.IGNORECASE))
    is_letter = len(word) == 1 and word.isalpha()
    return is_bracketed or not (is_letter or word.lower() in _ALSO_WORDS)


def header_unit(header: str) -> Unit | None:
    """Returns the unit that a header names, if it can be nothing else: `Month` is a label."""
    text = _PER_THING.sub("", header)
    for found in reversed(list(_UNIT_WORD.finditer(text))):
        word = found["word"]
        unit = find_unit(word) or unit_named(word)
        if unit and not found["per"]:
            divided = divided_by(unit, text[found.end() :])
            if divided is not unit or _is_surely_a_unit(word, text):
                return divided
    return None
