"""Functions of the expression language that read figures out of a record's text. Importing this adds them."""

import re

from validator.calc.exact import CalcError
from validator.calc.figure import Figure
from validator.calc.functions import function
from validator.calc.quantity import Quantity
from validator.calc.units import find_unit
from validator.calc.values import Absent, Value, as_list
from validator.model import quote
from validator.text.figures import figures_in
from validator.text.sentences import QUOTATION

_OPENING = re.compile(r"\s*(?:≈|AI\s*=)?\s*", re.IGNORECASE)
_REMARK = re.compile(
    r"\s*(?:(?:(?:at|for|in)\b|\()(?!.*(?:[,:;—]|\s-|\.\s|\b(?:and|to|x|per|when|while|if|but|until)\b)).*|\.)?\s*"
)
_LONGEST_FIELD = 60


def _lone_figure(text: str) -> Figure | None:
    """Returns the figure, if the text is that and at most a short remark: `~1 flop/byte at batch 1`."""
    if len(text) >= _LONGEST_FIELD or not (figures := list(figures_in(text))):
        return None
    first, rest = figures[0], text[figures[0].end :]
    is_one = not (first.upper or first.foreign or first.is_bound)
    is_alone = _REMARK.fullmatch(rest) if first.unit else not rest.strip(". ")
    is_alone = is_alone and all(other.dimension != first.dimension for other in figures[1:])
    return first if is_one and is_alone and _OPENING.fullmatch(text, 0, first.start) else None


@function
def unquoted(text: Value) -> Value:
    """A text, or each of a list, without what stands in quotation marks."""
    return [
        item if item.isalnum() else QUOTATION.sub("…", item)
        for item in as_list(text)
        if isinstance(item, str)
    ]


@function
def figure(value: Value, unit: Value) -> Value:
    """A number, or a text that is one figure and little more ("~2 flop/byte at batch 1"), in `unit` if it has none."""
    number, has_scale = value, False
    if isinstance(value, str) and (found := _lone_figure(value)):
        number = found.as_operand()
        has_scale = found.has_own_scale or found.suffix > 1 or found.unit is not None
    if not isinstance(number, Quantity):
        return Absent("the field is not a single figure")
    if not isinstance(unit, str) or not (wanted := find_unit(unit)):
        raise CalcError(f'{quote(unit)} is not a unit; write one in quotes, such as "GB/s"')
    if not number.dimension and not (has_scale and not wanted.dimension):
        return number.scaled(wanted.scale, wanted.dimension)
    return number if number.dimension == wanted.dimension else Absent(f"the figure is not in {wanted.symbol}")
