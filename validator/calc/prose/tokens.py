"""The one tokenizer. Spacing decides what a character means, so it is settled here and nowhere else."""

import re

# Replacements keep the length, so that offsets hold for the original text.
_LOOK_ALIKES = str.maketrans(
    {
        **dict.fromkeys("\u00a0\u2002\u2003\u2007\u2008\u2009\u200a\u202f\u200b", " "),
        **dict.fromkeys("−‐‑‒–", "-"),
        **dict.fromkeys("µμ", "u"),
        **dict.fromkeys("×✕⨯", "x"),
        **dict.fromkeys("∗⋅", "*"),
        **dict.fromkeys("‘’", "'"),
        **dict.fromkeys("“”", '"'),
        **dict.fromkeys("≃≅", "≈"),
        "∼": "~",
        "＝": "=",
        "⇒": "→",
        "∕": "/",
        "％": "%",
    }
)
_THIN_GROUP = re.compile("(?<=[0-9])[\u2009\u202f](?=[0-9]{3}(?![0-9]))")
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_TIGHT_TIMES = re.compile(r"(?<=[^\W\d]|[)%])×(?=[\w(])|(?<=\d)×(?=[^\W\d])")

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
DIGITS = r"(?:[1-9][0-9]{0,2}(?:,[0-9]{3})++(?![0-9])|[0-9]++(?:_[0-9]{3})*+)(?:\.[0-9]++)?|\.[0-9]++"
POWER_OF_TEN = rf"[eE][-+]?[0-9]{{1,3}}(?![0-9A-Za-z])|\ ?x\ ?10(?:\^-?[0-9]{{1,3}}|[{SUPERSCRIPTS}]{{1,4}})"
PLURAL_NAME = r"[1-9][0-9][1-9]0s"  # 4090s are cards, but 3600s is an hour
_LETTER = rf"[^\W\d{SUPERSCRIPTS}]"
_WORD_REST = rf"[^\W{SUPERSCRIPTS}]*+(?:(?:[-.]\w|[/+'&]{_LETTER})[^\W{SUPERSCRIPTS}]*+)*+"

_TOKEN = re.compile(
    rf"""
      (?:vs|i\.e|e\.g|approx)\.                          # abbreviations
    | https?://\S++ | \[\[[^\[\]]*+\]\]                 # links
    | (?<=[0-9)])x(?=[0-9(])                            # the x of 2x4
    | {_LETTER}{_WORD_REST}                             # words, units and labels: GB/s, FP8, K+V
    | (?=[0-9\#])(?:                                    # labels that start like numbers
          [0-9]{{3,4}}'s\b | {PLURAL_NAME}\b            # the 4090's, two 4090s
        | 0x[0-9A-Fa-f]++ | \#[0-9]++ | [0-9]++x[0-9.]++B\b
        | [0-9]{{4}}-[01][0-9](?:-[0-3][0-9])?(?![0-9])
        | [0-9]++(?:\.[0-9]++){{2}}[\w.+]*+ | [0-9]++(?::[0-9]++)++
        | [0-9]++(?:,[0-9]{{3}})*+,(?:[0-9]{{1,2}}|[0-9]{{4,}})(?![0-9])
      )
    | (?:(?<![\w)%.])[-+](?=[$0-9]))? \$? (?:{DIGITS}) (?:{POWER_OF_TEN})?
        (?: % | (?!x[0-9(])[-/]?{_LETTER}{_WORD_REST} )?  # a number, with what is attached to it
    | [{SUPERSCRIPTS}]++
    | -+> | => | [=!<>~]= | =~ | \+/- | -{{2,}}
    | (?<=[0-9)])\*\*(?=[0-9]) | (?<=\s)\*\*(?=\s)
    | (?<=\s)\*(?=\s) | (?<=[\w)%])\*(?=[\w($])         # any other * is emphasis or a footnote
    | (?!(?<=[A-Za-z_])=[0-9])[^\s`'"*]                 # but the = of TP=8 only joins a name to its value
    """,
    re.VERBOSE,
)

_PLAIN_NUMBER = re.compile(r"(?:[0-9]+|[1-9][0-9]{0,2}(?:,[0-9]{3})+)(?:\.[0-9]+)?").fullmatch

TIMES, ARROW, DASH = "x", "->", "—"
_SPELLINGS = {
    **dict.fromkeys(("*", "·"), TIMES),
    **dict.fromkeys(("→", "=>", "-->"), ARROW),
    **dict.fromkeys(("--", "---"), DASH),
    **dict.fromkeys(("~=", "=~"), "≈"),
    "**": "^",
    "[": "(",
    "]": ")",
    "versus": "vs",
    "equals": "=",
    "ie": "i.e",
    "i.e.": "i.e",
    "vs.": "vs",
    "approx.": "approx",
    "≥": ">=",
    "≤": "<=",
}


def normalise(text: str) -> str:
    if text.isascii():
        return text
    text = _TIGHT_TIMES.sub("*", text) if "×" in text else text
    return _NON_ASCII.sub(lambda run: run.group().translate(_LOOK_ALIKES), _THIN_GROUP.sub(",", text))


def spelling(token: str) -> str:
    lowered = token.lower()
    return _SPELLINGS.get(lowered, lowered)


def has_spaced_token(text: str) -> bool:
    """Only a wikilink or a power of ten can hold a space; all else can be split at spaces first."""
    return "[[" in text or "x 10^" in text or " x10" in text or ("x 10" in text and not text.isascii())


def split_tokens(text: str) -> list[str]:
    return [text] if _PLAIN_NUMBER(text) else _TOKEN.findall(f" {text} ")


def token_spans(text: str) -> list[tuple[int, int]]:
    return [(match.start() - 1, match.end() - 1) for match in _TOKEN.finditer(f" {text} ")]
