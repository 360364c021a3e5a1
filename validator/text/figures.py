"""The one reader of figures: `~$2.50 per GPU-hour`, `40-45%`, `989 dense TFLOPS`, `3x`."""

import re
from collections.abc import Iterator

from validator.calc.dimensions import CURRENCY_CODES
from validator.calc.exact import ONE, CalcError, Fraction
from validator.calc.figure import Figure
from validator.calc.rounding import Written
from validator.calc.units import CURRENCY_SIGNS
from validator.text.numerals import COUNTS, FACTORS, HEDGES, NUMERAL, written
from validator.text.unit_words import read_tail

_FIRST_DIGIT = re.compile(r"[0-9](?<![^\Wx].)(?<![\w][.].)(?<![0-9],.)(?<![^\W\d]x.)(?<![#§].)")
# A version, a date, a time, an ordinal, another base, and digits whose commas or spaces may or may not group them.
_NO_FIGURE = re.compile(
    r"""0[xb][0-9a-fA-F_]++\b(?![x.,][0-9]) | [0-9]{4}-[01][0-9](?:-[0-9]{2}|(?![0-9]))
    | [0-9]{1,2}/[0-9]{1,2}/[12][09][0-9]{2}\b(?!\s*=) | [0-9]++(?:\.[0-9]++){2,} | [0-9]++(?::(?!1\b)[0-9]++)++
    | [0-9]++(?:st|nd|rd|th|D|['’]s)\b | 0[0-9]++ | [0-9]{1,3}(?:[ ][0-9]{3})++(?![0-9]|[.,][0-9]|[BM]\b)
    | (?:19|20)[0-9]0s\b""",
    re.VERBOSE,
)
_NUMERAL = re.compile(rf"({NUMERAL})(?![,.][0-9])")
_RANGE = re.compile(rf"([kKMB]|x|%)?[-–][{CURRENCY_SIGNS}]?({NUMERAL})(?![,.][0-9])")
_IN_A_NAME = re.compile(r"(?<![\w.])[^\W\d][\w.]++(?:-[\w.]++)*+-\Z|(?<![\w.])[^\W\dx][\w.-]*x\Z|://\S*\Z")
_MAY_BE_OPERAND = re.compile(r"[0-9.,]++ ?\w*+\s*+[=≈]")
_HEDGE = "|".join(
    (r"\b" if word[0].isalpha() else "") + re.escape(word).replace(r"\ ", r"\s+")
    for word in sorted(HEDGES, key=len, reverse=True)
)
# A space may follow a sign, unless that ends an amount, as in `5 € 10`.
_CURRENCY = (
    rf"(?-i:\b(?:US|CA?|AU?|HK|NT|NZ|S|R)\$ ?|\b(?:{'|'.join(CURRENCY_CODES)}) )|[{CURRENCY_SIGNS}]"
    rf"|(?<![\w$])(?:\$|(?<![0-9] )[{CURRENCY_SIGNS}])[ \xa0]{{1,8}}"
)
_LEAD = re.compile(
    rf"(?:(?<![-=<>])(?P<hedge>{_HEDGE})\s*+)?(?P<sign>(?<![\w)\]%+-])[-−+])?(?P<currency>{_CURRENCY})?\Z",
    re.IGNORECASE,
)
# A line may break between the words of a hedge, so only its last word is sure to stand as it is written.
_LAST_WORDS = (hedge.split()[-1] for hedge in HEDGES)
_LEAD_ENDINGS = (*"-−+", *CURRENCY_SIGNS, *map(str.lower, CURRENCY_CODES), *_LAST_WORDS)
_TAIL_TEXT = re.compile(
    r"""[^0-9,;]{0,48}+
    (?: (?:(?<=per\s)|(?<=/))1(?:(?:,?000)++|\s?[kKM]\b)[^0-9,;]{0,32}
      | [0-9][^,;]{0,30}(?:OP|tok|B\ |[mM]illion)[^,;]{0,8}
      | (?<=[A-Za-wyz^])\w++[^0-9,;]{0,12}
      | . )?""",
    re.DOTALL | re.VERBOSE,
)
_IN_WORDS = re.compile(
    rf"(?:(?P<factor>{'|'.join(FACTORS).replace(' ', '[ -]')})|(?P<count>{'|'.join(COUNTS)}))(?:\b|(?=fold))",
    re.IGNORECASE,
)
# "Adds up to" is no bound.
_ADDS = re.compile(
    r"\b(?:add|sum|summ|total|totall|tot|round|mount)(?:s|ed|ing)?\s+(?:(?:it|them|all|this|that)\s+)?\Z",
    re.IGNORECASE,
)
_LONGEST_LEAD, _LONGEST_NAME = 24, 80


def _is_in_a_name(text: str, low: int, at: int) -> bool:
    """Says whether the digits at `at` belong to a name or a URL. `low` is where the figure before them ends."""
    if at - low < 2 or text[at - 1] not in "-x/=?&:%":
        return False
    if text[at - 2 : at] == " x" and at - low > 2:  # `PCIe x16`, unless it goes on a calculation
        return not _MAY_BE_OPERAND.match(text, at)
    return bool(_IN_A_NAME.search(text, max(low, at - _LONGEST_NAME), at))


def _hedge(lead: re.Match[str], text: str) -> str:
    words = " ".join((lead["hedge"] or "").lower().split())
    if words == "up to" and _ADDS.search(text, max(lead.start() - _LONGEST_LEAD, 0), lead.start()):
        return ""
    return HEDGES.get(words, "")


def _lead(text: str, low: int, at: int) -> re.Match[str] | None:
    """Returns the hedge, the sign and the currency that end at an offset. Most figures have none."""
    low = max(low, at - _LONGEST_LEAD)
    if not text[low:at].rstrip().lower().endswith(_LEAD_ENDINGS):
        return None
    return _LEAD.search(text, low, at)


def _read_lead(figure: Figure, text: str, low: int) -> str:
    """Extends a figure over the hedge, the sign and the currency before it, and returns the currency."""
    if not (found := _lead(text, low, figure.start)):
        return ""
    figure.start = found.start()
    figure.hedge = _hedge(found, text)
    figure.sign = (found["sign"] or "").replace("−", "-")
    return (found["currency"] or "").rstrip()


def hedge_before(text: str, at: int) -> str:
    """Returns the kind of hedge, such as `ABOUT`, that stands just before an offset, or "" if none does."""
    found = _lead(text, 0, at)
    return _hedge(found, text) if found else ""


def _read_range(figure: Figure, text: str, end: int) -> None:
    """Extends a figure over the upper end of a range, as in `40-45`.

    With the smaller number second, it is a difference.
    """
    found = _RANGE.match(text, figure.end, end)
    if (
        found
        and text.startswith(found[1] or "", found.end())
        and written(found[2]).value > figure.written.value
    ):
        figure.upper, figure.upper_digits, figure.end = written(found[2]), found.span(2), found.end()


def _completed(figure: Figure, text: str, low: int, end: int) -> Figure:
    currency = _read_lead(figure, text, low)
    following = _TAIL_TEXT.match(text, figure.end, end)
    size, parts = read_tail(following[0] if following else "", currency)
    figure.__dict__.update(parts)
    if figure.suffix > 1:
        figure.written = figure.written.times(figure.suffix)
        figure.upper = figure.upper and figure.upper.times(figure.suffix)
    figure.end += size
    figure.text = " ".join(text[figure.start : figure.end].split())
    return figure


def _in_digits(text: str, low: int, at: int, end: int) -> Figure | None:
    if not (found := _NUMERAL.match(text, at, end)):
        return None
    try:
        figure = Figure(written(found[1]), found.span())
        _read_range(figure, text, end)
    except CalcError:
        return None
    return _completed(figure, text, low, end)


def figure_in_words(text: str, low: int, at: int, end: int) -> Figure | None:
    """Returns the figure that is spelled out at `at`, such as `eight`, `twice` or `a third`, or None.

    Its hedge starts no earlier than `low`.
    """
    if not (found := _IN_WORDS.match(text, at, end)):
        return None
    word = found[0].lower().replace("-", " ")
    figure = Figure(Written(Fraction(FACTORS.get(word) or COUNTS[word]), ONE, False), found.span())
    figure.is_spelled = True
    if found["count"]:
        return _completed(figure, text, low, end)
    _read_lead(figure, text, low)
    figure.is_factor = True
    figure.text = " ".join(text[figure.start : figure.end].split())
    return figure


def figure_at(text: str, at: int, end: int) -> Figure | None:
    """Returns the figure whose number starts at an offset, in digits or in words, whatever stands before it."""
    low = max(at - _LONGEST_LEAD, 0)
    return _in_digits(text, low, at, end) or figure_in_words(text, low, at, end)


def figures_in(text: str, start: int = 0, end: int | None = None) -> Iterator[Figure]:
    """Yields the figures that are written in digits. Digits in a name, a version or a date are no figure."""
    low = start
    if end is None:
        end = len(text)
    while found := _FIRST_DIGIT.search(text, start, end):
        at, start = found.span()
        is_after_point = text[at - 1 : at] == "."
        if not is_after_point and (other := _NO_FIGURE.match(text, at, end)):
            start = other.end()
            continue
        if _is_in_a_name(text, low, at):
            continue
        if is_after_point and at > low:  # `.5`
            at -= 1
        if figure := _in_digits(text, low, at, end):
            yield figure
            low = start = figure.end
