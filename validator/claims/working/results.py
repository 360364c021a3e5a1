"""What working says of one figure, and how that is worded."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from validator.calc.exact import Fraction
from validator.calc.figure import BINARY_K, BINARY_M, BINARY_UNITS, Figure
from validator.calc.judging import in_kind, scale_of
from validator.calc.quantity import Quantity
from validator.calc.units import PERCENT, PLAIN
from validator.calc.verdict import familiar_slip
from validator.claims.copies.respelling import respelled
from validator.claims.working.lines import Equation
from validator.claims.working.sheet import Hole
from validator.model import FAILS, HOLDS, Place, quote

_SHARES = {10: "a tenth", 100: "a hundredth", 1000: "a thousandth"}
_READINGS = {BINARY_UNITS: "GB read as GiB", BINARY_K: "K read as 1,024", BINARY_M: "M read as 1,024²"}
_CONVERSIONS = re.compile(r"[*/] *(8|60|3600|1000|1024|1e[369])(?![\w.]| [A-Za-z])")
_NEARLY = Fraction(1, 50)


class Result(NamedTuple):
    """`values` are what its `equation` gives, and `reading` how the figure and its operands were read."""

    name: str
    hole: Hole
    verdict: str
    working: str
    hint: str = ""
    help: str = ""
    inputs: tuple[tuple[Place, str], ...] = ()
    equation: Equation | None = None
    values: Sequence[Quantity] = ()
    reading: tuple[int, int] = (0, 0)

    @property
    def numbers(self) -> list[Fraction]:
        """The digits that the figure should have."""
        return numbers_of(self.values, self.hole.figure, self.reading[1])


def numbers_of(values: Sequence[Quantity], figure: Figure, reading: int) -> list[Fraction]:
    numbers = sorted(in_kind(value, figure).value / scale_of(figure, reading) for value in values)
    return [numbers[0], numbers[-1]] if figure.upper and len(numbers) > 1 else numbers[:1]


def shown(values: Sequence[Quantity], figure: Figure | None = None, reading: int = 0) -> str:
    """In the figure's own unit, with a digit or two more."""
    if figure is None:
        return " to ".join(dict.fromkeys(value.format(digits=6) for value in (values[0], values[-1])))
    unit, digits = figure.unit or PLAIN, min(max(figure.precision + 1, 4), 15)
    sizes = (
        number * scale_of(figure.replace(unit=None), reading)
        for number in numbers_of(values, figure, reading)
    )
    texts = (Quantity.of(size, unit).format(unit, digits) + "x" * figure.is_factor for size in sizes)
    return " to ".join(dict.fromkeys(texts))


def how_it_holds(
    values: Sequence[Quantity], figure: Figure, reading: tuple[int, int], is_mended: bool
) -> str:
    flags = reading[0] | reading[1]
    notes = [note for flag, note in _READINGS.items() if flags & flag] + [
        "its failing operands recomputed"
    ] * is_mended
    is_near = figure.upper or figure.rounds_from(numbers_of(values, figure, reading[1])[0])
    rounding = "" if is_near else f"; the rounding of its operands allows {figure.text}"
    return shown(values, figure, reading[1]) + f", with {' and '.join(notes)}" * bool(notes) + rounding


def slip(values: Sequence[Quantity], figure: Figure, expression: str) -> str:
    value, stated = in_kind(values[0], figure), figure.as_operand()
    if len(values) > 1 or figure.upper or not (value.value and stated.value):
        return ""
    ratio = value.value / stated.value
    if abs(ratio + 1) < _NEARLY:
        return "only its sign differs; swap the terms, or use abs()"
    if figure.unit is PERCENT and abs(ratio / 100 - 1) < _NEARLY:
        return "a percentage is a share, so its equation needs no 100"
    for written in _CONVERSIONS.findall(expression):
        if abs(max(abs(ratio), 1 / abs(ratio)) / Fraction(written) - 1) < _NEARLY:
            return f"off by the {written} in its equation; units convert themselves, so that may have to go"
    for size, share in _SHARES.items():
        if abs(ratio / size - 1) < _NEARLY:
            return f"{share} of the computed value"
        if abs(ratio * size - 1) < _NEARLY:
            return f"{size:,} times the computed value"
    if abs(max(ratio, 1 / abs(ratio)) / 3600 - 1) < _NEARLY:
        return "off by a factor of 3,600: hours mixed up with seconds? Units convert themselves"
    return familiar_slip(value, stated)


def rewritten(text: str, hole: Hole, numbers: Sequence[Fraction]) -> str:
    """The figure with these digits, or "" if it cannot be written in the same form. `text` is the whole that holds it."""
    figure, (start, end) = hole.figure, hole.place.span or (0, len(text))
    if figure.is_spelled or len(numbers) != len(figure.ends):
        return ""
    written = text[start:end]
    for side, number in reversed(list(zip(figure.ends, numbers, strict=True))):
        first, last = (
            (offset - start for offset in side.digits) if hole.place.span else (len(figure.sign), end)
        )
        new = (
            respelled(written[first:last], abs(number), min(side.precision, 2), may_stay=True)
            if first >= 0
            else None
        )
        if not new or (figure.upper and number < 0):
            return ""
        written = written[:first] + new.text + written[last:]
    return written if (numbers[0] < 0) == (figure.sign == "-") else _with_other_sign(written, figure)


def _with_other_sign(written: str, figure: Figure) -> str:
    at = next(at for at, char in enumerate(written) if char in "+-−$€£¥.0123456789")
    return written[:at] + "-" * (figure.sign != "-") + written[at + bool(figure.sign) :]


def with_shared_inputs(results: list[Result]) -> list[Result]:
    """Several failures that share an input may all be its fault."""
    failing = [result for result in results if result.verdict == FAILS and result.equation]
    sound = {result.hole.place for result in results if result.verdict == HOLDS and result.equation}
    counts = Counter(place for result in failing for place, _ in result.inputs[1:] if place not in sound)

    def told(result: Result) -> Result:
        place, note = max(result.inputs[1:], key=lambda item: counts[item[0]], default=(None, ""))
        if result.verdict != FAILS or place is None or counts[place] < 2:
            return result
        shared = f"{counts[place]:,} failures share the input {quote(note.partition(' ')[0])}, which may be their cause"
        return result._replace(help=f"{shared}; {result.help}")

    return list(map(told, results)) if len(failing) > 1 else results
