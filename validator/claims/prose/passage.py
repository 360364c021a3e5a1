"""What the text around an equation says: the values of its names, and whether it counts in another way."""

import re
import unicodedata
from functools import cached_property

from validator.calc.figure import Figure
from validator.model import Span
from validator.text.figures import figures_in

_SIGN = re.compile(r"[=≈]\s*+")
_NAME_BEFORE = re.compile(r"\s*+(\w{1,60}+)")  # on the text in reverse
# A name after an operator or a coefficient ends a term, and is not being set.
_ENDS_A_TERM = re.compile(r"\s*+(?:[-+*/×·^¿]|\w(?![A-Za-z]))")
_GOES_ON = re.compile(r"\s*+(?:[-+*/×·÷^=≈→(¿!]|x\s|\.\.|(?:,|to|or|and|vs\.?)\s*+[0-9])")
_LONGEST_FIGURE, _LONGEST_NAME, _NEARBY, _LEAD_IN = 60, 80, 100, 600
_MODULAR = re.compile(
    r"≡|\b(?:[pb]?mod|modul(?:o|us|ar arithmetic)|GF ?\(|(?:finite|galois|prime) field|xor|carry-?less"
    r"|wrap(?:s|ping)?[ -]?around|overflows?|saturating|two['’]s complement|clock arithmetic)\b",
    re.IGNORECASE,
)
_OTHER_BASE = re.compile(r"\b(?:hex|hexadecimal|octal|ternary|BCD|base[ -](?:[3-9]|1[1-6]))\b", re.IGNORECASE)
_BINARY = re.compile(r"\b(?:binary|base[ -](?:2|two)|boolean|bitwise)\b", re.IGNORECASE)
# Each of those matches only where one of these stands, and these are ten times as quick to look for.
_STEMS = {
    _MODULAR: "≡|mod|gf|field|xor|carry|wrap|overflow|saturating|complement|clock arith".split("|"),
    _OTHER_BASE: "hex|octal|ternary|bcd|base |base-".split("|"),
    _BINARY: "binary|base |base-|boolean|bitwise".split("|"),
}


def plain_name(name: str) -> str:
    """Returns a variable's name without the font that LaTeX spells it in, or the padding of its subscript."""
    return re.sub("_+", "_", unicodedata.normalize("NFKC", name)).rstrip("_")


class Passage:
    """The paragraph or the list around an equation. `source` is the text before its markup was blanked."""

    def __init__(self, prose: str, source: str, span: Span) -> None:
        self._prose, self._source, self._span = prose, source, span

    @cached_property
    def _values(self) -> dict[str, Figure | None]:
        """Returns the figure that each name is set to.

        It is None for a name that is given several values, or one that is more than a figure.
        """
        values: dict[str, Figure | None] = {}
        for found in _SIGN.finditer(self._prose, *self._span):
            before = self._prose[max(found.start() - _LONGEST_NAME, self._span[0]) : found.start()][::-1]
            word = _NAME_BEFORE.match(before)
            if not word or word[1][-1].isdigit() or _ENDS_A_TERM.match(before, word.end()):
                continue
            end = min(found.end() + _LONGEST_FIGURE, self._span[1])
            value = next(figures_in(self._prose, found.end(), end), None)
            if value and (value.start != found.end() or _GOES_ON.match(self._prose, value.end, end)):
                value = None
            known = values.setdefault(name := plain_name(word[1][::-1]), value)
            if not (known and value and known.value == value.value):
                values[name] = None
        return values

    def value_of(self, name: str, before: int) -> Figure | None:
        """Returns the one figure that the passage sets a name to, if it does so before an offset."""
        value = self._values.get(plain_name(name))
        return value if value and value.end <= before else None

    def has_other_unit(self, operands: list[Figure], result: Figure) -> bool:
        """Says whether bare operands, whose result has a unit, were given just before with another prefix."""
        if not result.kind or not operands or not all(figure.is_bare for figure in operands):
            return False
        end, values = operands[0].start, {figure.value for figure in operands}
        before = figures_in(self._prose, max(self._span[0], end - _NEARBY), end)
        same = [
            each for each in before if each.dimension == result.dimension and each.written.value in values
        ]
        return (
            bool(same)
            and all(each.scale != result.scale for each in same)
            and values.isdisjoint((8, 1000, 1024))
        )

    @cached_property
    def _systems(self) -> list[re.Pattern[str]]:
        start, end = max(self._span[0] - _LEAD_IN, 0), self._span[1]
        text = self._source[start:end].casefold().replace("mode", "")
        likely = (words for words, stems in _STEMS.items() if any(map(text.__contains__, stems)))
        return [words for words in likely if words.search(self._source, start, end)]

    def may_count_otherwise(self, figures: list[Figure]) -> bool:
        """Says whether these numbers may be residues, or digits of another base."""
        if not all(figure.is_bare and figure.text.isdigit() for figure in figures) or not self._systems:
            return False
        return self._systems != [_BINARY] or not "".join(figure.text for figure in figures).strip("01")
