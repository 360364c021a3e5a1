"""Cuts a sentence into numbers, words, labels and symbols."""

import re

from validator.text.latex import FILLER

NUMBER, WORD, LABEL, LINK, SYMBOL = "number", "word", "label", "link", "symbol"
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"

# The kind, the text, and where it starts and ends.
Token = tuple[str, str, int, int]

_LETTER, _PART = rf"[^\W\d{SUPERSCRIPTS}]", rf"[^\W{SUPERSCRIPTS}]"
_DIGITS = (
    rf"(?:[1-9][0-9]{{0,2}}(?:(?:,{FILLER}*|[\u202f\u2009])[0-9]{{3}})++(?![0-9])|[0-9]++(?:_[0-9]{{3}})*+)"
)
_TIMES_TEN = rf"\s*+[×x*·]\s*+10(?:\^[-−]?[0-9]++|\^\([-−]?[0-9]++\)|[{SUPERSCRIPTS}]++)"
_TOKEN = re.compile(
    rf"""(?P<{WORD}>[A-Za-wyz][a-z]*+(?=[ ,)])  # most are so, and this spares trying the rest
      | (?!x(?:[0-9]++\b|[0-9]++[x.,]|[0-9.]++[A-Za-z]{{1,3}}\b|(?![\w-]))|https?://)
        (?:per(?=-)|[ie]\.[eg]\b\.?|vs\b\.?|{_LETTER}{_PART}*+(?:[-.'’]{_PART}++)*+))
    | (?P<{LABEL}>https?://\S++ | §\s?[0-9.]*[0-9]\w* | \#[0-9]++ | 0[xb][0-9a-fA-F_]++\b(?![x.,][0-9])
        | [0-9]{{4}}-[0-9]{{2}}(?:-[0-9]{{2}}|(?![0-9])) | [0-9]{{1,2}}/[0-9]{{1,2}}/[12][09][0-9]{{2}}\b(?!\s*=)
        | [0-9]++(?:\.[0-9]++){{2,}}\w* | (?<![(\[,])[0-9]++,[0-9]{{1,2}}\b(?!,) | 0[0-9]++(?![.,][0-9]))
    | (?P<{NUMBER}>(?:{_DIGITS}(?:\.[0-9]++)?|(?<![\w.])\.[0-9]++)(?:[eE][-+]?[0-9]++|{_TIMES_TEN})?)
    | (?P<{LINK}>\[\[[^\[\]\n,]{{1,200}}\]\](?:['’]s\b)?)
    | (?P<{SYMBOL}>-->|[-=]>|~=|=~|[<>=!:]=|\*\*|--|<<|>>|//|\+/?-|[{SUPERSCRIPTS}]++|\S)""",
    re.VERBOSE,
)


def tokens(text: str, start: int, end: int) -> list[Token]:
    return [(found.lastgroup or "", found[0], *found.span()) for found in _TOKEN.finditer(text, start, end)]
