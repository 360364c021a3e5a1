"""Spells LaTeX as plain arithmetic of the same length, so that one parser reads both."""

import re

# Stands between the arguments of a fraction, where a comma could join their digits.
SEPARATOR = "⸴"
# Fills a number out to its length in the source: `1{,}000`.
FILLER = "\u2063"

_SPELLINGS = {
    **dict.fromkeys(("times", "cdot", "ast"), "×"),
    **dict.fromkeys(("approx", "approxeq", "simeq", "sim", "cong"), "≈"),
    **dict.fromkeys(("frac", "dfrac", "tfrac"), "frac"),
    **dict.fromkeys(("quad", "qquad", "implies", "Rightarrow", "iff"), ";"),
    **dict.fromkeys(("left", "right", "big", "Big", "bigg", "Bigg", "displaystyle", *",;:! "), ""),
    **dict.fromkeys(("rfloor", "rceil"), ")"),
    **{name: name for name in ("sqrt", "min", "max", "log", "ln", "exp", "%", "$")},
    "div": "÷",
    "lfloor": "floor(",
    "lceil": "ceil(",
    "mu": "µ",
    "to": "→",
    "rightarrow": "→",
}
_TEXT = r"\\(?:text\w*+|math(?:rm|bf|tt|it|sf)|mbox|operatorname)\s*+\{[^{}]*+\}"
_PART = re.compile(
    rf"""(?P<text>{_TEXT})
    | (?P<base>(?<=log)_(?:2|10|\{{(?:2|10)\}}))
    | (?P<subscript>_(?:{_TEXT}|\{{(?:[^{{}}]|\{{[^{{}}]*+\}})*+\}}|\\?\w))
    | (?P<environment>\\(?:begin|end|label|tag)\{{[^{{}}]*+\}})
    | (?P<wrap>\\\\(?=[\s&~]*+(?:[=+]|\\(?:approx|times|cdot))))
    | (?P<row>\\\\)
    | (?P<comma>(?<=[0-9])(?:\{{,\}}|\\,)(?=[0-9]{{3}}))
    | (?P<micro>\\mu\s*+s\b)
    | (?P<negated>-\\(?:log|ln|sqrt|[dt]?frac)(?![A-Za-z]))
    | (?P<command>\\(?:[A-Za-z]++|.))
    | (?P<letters>(?![eE][-+]?[0-9])[A-Za-z]++)
    | (?P<next>\}}\s*+\{{)
    | (?P<mark>[{{}}$&~\n])""",
    re.VERBOSE,
)
_DANGLING = re.compile(r"(?<=[×+=÷])(\s*);")
_MARKS = {"{": "(", "}": ")"}
_UNKNOWN = "¿"


def _variable(letter: str) -> str:
    """Returns a letter in bold, which marks it as a variable: in mathematics it is never a unit or a times sign."""
    return chr(ord(letter) + (0x1D400 - ord("A") if letter.isupper() else 0x1D41A - ord("a")))


def _spell(found: re.Match[str]) -> str:
    source, size = found[0], len(found[0])
    match found.lastgroup:
        case "text":
            return source[source.index("{") + 1 : -1].replace("\\", " ").rjust(size - 1) + " "
        case "base":
            return source.strip("_{}").ljust(size)
        case "subscript":
            return re.sub(r"\\[a-z]+(?=\{)|\W", lambda part: "_" * len(part[0]), source)
        case "environment":
            return (";" if re.search("align|equation|split|gather|label|tag", source) else _UNKNOWN).ljust(
                size
            )
        case "row":
            return "; "
        case "comma":
            return ",".ljust(size, FILLER)
        case "micro":
            return "µs".ljust(size)
        case "negated":
            return ("-" + _SPELLINGS[source[2:]]).rjust(size)
        case "command":
            spelling = _SPELLINGS.get(source[1:], _UNKNOWN)
            return spelling.rjust(size)
        case "letters":
            return _variable(source) if size == 1 else source
        case "next":
            return SEPARATOR.ljust(size)
    return _MARKS.get(source, "").ljust(size)


def spelled_plainly(latex: str) -> str:
    """Returns LaTeX as plain arithmetic of the same length."""
    return _DANGLING.sub(r"\1 ", _PART.sub(_spell, latex))
