"""Reads the one figure of a saved table's cell, and the unit that a label gives it."""

import re
from functools import lru_cache

from validator.calc.figure import Figure
from validator.calc.units import CURRENCY_SIGNS, Unit
from validator.text.figures import figures_in
from validator.text.headers import header_unit
from validator.text.squeezing import as_compared

_LONGEST_CELL = 300
_BRACKETS = re.compile(r"[(\[]([^()\[\]]*+)[)\]]")
_MARKS = re.compile(r"[\\`†‡]|(?<![0-9])_|_(?![0-9])")
_FOOTNOTE = re.compile(r"(?<![a-z]m)(?<![\s0-9]m)(?<!10)(?<![⁰¹²³⁴-⁹⁻])[⁰¹²³⁴-⁹]++")
_OWN_DIGIT = re.compile(r"(?<![\w.])(?<![^\W\d]-)[0-9]|(?<=[0-9])[⁰¹²³⁴-⁹^]|^\s*[⁰¹²³⁴-⁹^]")
_GLUED = re.compile(r"[^\W\d]/\Z")  # as in `#DIV/0!` and `N/2`
# A scale that no unit has. After `per` or a slash it is a part of the unit, as in `$ per million tokens`.
_SCALE = re.compile(
    r"(?<!per )(?<!/)(?<!/ )(?:\b(?i:thousand|[mb]illion|trillion)|[x×] ?10|10\^|['’]000|[(\[][kKMBT][)\]])"
)


def without_marks(text: str) -> str:
    """Returns a text with its emphasis, escapes and footnote marks blanked, at the same offsets."""
    return _FOOTNOTE.sub(lambda found: " " * len(found[0]), _MARKS.sub(" ", as_compared(text)))


def figures_of_cell(body: str) -> list[Figure | None]:
    """Returns the figures of a cell, without those of a remark in brackets. Digits that are no figure give None."""
    if len(body) > _LONGEST_CELL and len(body := " ".join(body.split())) > _LONGEST_CELL:
        return []
    text = _BRACKETS.sub(";", without_marks(body))
    found = list(figures_in(text))
    if not found:
        return []
    rest = text[: found[0].start], text[found[0].end :]
    if _GLUED.search(rest[0]):
        return []
    if len(found) == 1 and any(map(_OWN_DIGIT.search, rest)):
        return [*found, None]
    return [*found]


def _opens_with(words: str, unit: Unit) -> bool:
    """Says whether some words open with the whole of a unit."""
    words = words.strip().removeprefix("in ")
    is_money = words.startswith(tuple(CURRENCY_SIGNS))
    figure = next(figures_in(f"{words[0]}1{words[1:]}" if is_money else f"1 {words}"), None)
    if not (figure and figure.unit):
        return words == unit.symbol
    return figure.suffix == 1 and (figure.unit.scale, figure.dimension) == (unit.scale, unit.dimension)


@lru_cache(maxsize=4096)
def label_unit(label: str) -> Unit | None:
    """Returns the unit that a label names, if all of it is known: `million kWh` and `images/second` give none."""
    label = " ".join(without_marks(label[:_LONGEST_CELL]).split())
    if not (unit := header_unit(label)) or _SCALE.search(label):
        return None
    naming = [words for words in _BRACKETS.findall(label) if header_unit(f"({words})")]
    return unit if not naming or _opens_with(naming[-1], unit) else None
