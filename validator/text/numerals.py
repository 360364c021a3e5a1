"""Numbers in digits and in words, and the words that hedge them."""

import re
from functools import lru_cache

from validator.calc.exact import Fraction
from validator.calc.figure import ABOUT, ABOVE, AT_LEAST, AT_MOST, BELOW, EXACTLY
from validator.calc.rounding import Written, read_number
from validator.text.latex import FILLER

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
GROUP_MARKS = ",'’\u00a0\u202f\u2009"

_WHOLE = rf"[1-9][0-9]{{0,2}}(?:[{GROUP_MARKS}]{FILLER}*[0-9]{{3}})++(?![0-9])|[0-9]++(?:_[0-9]{{3}})*+"
_POWER = rf"[eE][-+]?[0-9]++|\s*+[×x*·]\s*+10(?:\^[-−]?[0-9]++|\^\([-−]?[0-9]++\)|[{SUPERSCRIPTS}]++)"
NUMERAL = rf"(?>(?:(?:{_WHOLE})(?:\.[0-9]++)?|\.[0-9]++)(?:{_POWER})?)"
PLAIN_DIGITS = str.maketrans(SUPERSCRIPTS + "−", "0123456789--", f"{FILLER}{GROUP_MARKS} ^()\r\n\t")

COUNTS = dict(
    zip(
        """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
        seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety""".split(),
        (*range(1, 20), *range(20, 100, 10)),
        strict=True,
    )
)
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "sixth": 6, "eighth": 8, "tenth": 10}
FACTORS = {
    **dict.fromkeys(("twice", "double", "doubles", "doubled"), Fraction(2)),
    **dict.fromkeys(("triple", "triples", "tripled"), Fraction(3)),
    **dict.fromkeys(("quadruple", "quadruples", "quadrupled"), Fraction(4)),
    **dict.fromkeys(("half", "halves", "halved"), Fraction(1, 2)),
    **{f"{one} {part}": Fraction(1, size) for part, size in _PARTS.items() for one in ("a", "an", "one")},
    "two thirds": Fraction(2, 3),
    "three quarters": Fraction(3, 4),
}
HEDGES = {
    **dict.fromkeys(
        "~ ∼ about around roughly approximately approx. approx nearly almost circa".split(), ABOUT
    ),
    "close to": ABOUT,
    **dict.fromkeys(("exactly", "precisely"), EXACTLY),
    **dict.fromkeys(("at least", "upwards of", "≥", ">="), AT_LEAST),
    **dict.fromkeys(("just over", "well over", ">"), ABOVE),
    **dict.fromkeys(("at most", "up to", "no more than", "≤", "<="), AT_MOST),
    **dict.fromkeys(("just under", "well under", "<"), BELOW),
}


@lru_cache(maxsize=8192)
def written(numeral: str) -> Written:
    """Returns the value and the precision of a numeral in digits. Raises `CalcError` if it is too large."""
    if not numeral.isdigit():
        numeral = re.sub("[×x*·]10", "e", numeral.translate(PLAIN_DIGITS))
    return read_number(numeral)
