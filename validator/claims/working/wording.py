"""Puts the verdict on a worked figure into words."""

import re
from collections.abc import Sequence

from validator.calc.exact import Fraction
from validator.calc.figure import Figure
from validator.calc.quantity import Quantity
from validator.calc.readings import notes_on
from validator.calc.units import PERCENT, PLAIN
from validator.claims.claim import Explanation
from validator.claims.compare import TOO_ROUGH, Fit, in_kind, numbers_of, rounds_to
from validator.claims.slips import familiar_slip
from validator.claims.working.lines import Equation
from validator.kb.scopes import Printing
from validator.model import FAILS, UNCHECKED, quote

_HELP = "correct the figure, an input or the equation"
_SHARES = {10: "a tenth", 100: "a hundredth", 1000: "a thousandth"}
_CONVERSIONS = re.compile(r"[*/] *(8|60|3600|1000|1024|1e[369])(?![\w.]| [A-Za-z])")
_NEARLY = Fraction(1, 50)


def shown(values: Sequence[Quantity]) -> str:
    """Returns a value, or the ends of a list of them, in a unit that reads well."""
    return " to ".join(dict.fromkeys(value.format(digits=6) for value in (values[0], values[-1])))


def _shown_like(figure: Figure, fit: Fit) -> str:
    """Returns the values in a figure's own unit, with a digit or two more."""
    unit, digits = figure.unit or PLAIN, min(max(figure.precision + 1, 4), 15)
    scale = figure.replace(unit=None).scale_in(fit.reading & figure.flags)
    texts = (
        Quantity.of(number * scale, unit).format(unit, digits)
        for number in numbers_of(fit.values, figure, fit.reading)
    )
    return " to ".join(dict.fromkeys(f"{text}x" if figure.is_factor else text for text in texts))


def _slip(values: Sequence[Quantity], figure: Figure, expression: str) -> str:
    value, stated = in_kind(values[0], figure), figure.as_operand()
    if len(values) > 1 or figure.upper or not (value.value and stated.value):
        return ""
    ratio = value.value / stated.value
    if abs(ratio + 1) < _NEARLY:
        return "only its sign differs; swap the terms, or use abs()"
    if figure.unit is PERCENT and abs(ratio / 100 - 1) < _NEARLY:
        return "a percentage is a share, so its equation needs no 100"
    for written in _CONVERSIONS.findall(expression):
        if abs(max(abs(ratio), 1 / abs(ratio)) / Fraction(int(float(written))) - 1) < _NEARLY:
            return f"off by the {written} in its equation; units convert themselves, so that may have to go"
    for size, share in _SHARES.items():
        if abs(ratio / size - 1) < _NEARLY:
            return f"{share} of the computed value"
        if abs(ratio * size - 1) < _NEARLY:
            return f"{size:,} times the computed value"
    if abs(max(ratio, 1 / abs(ratio)) / 3600 - 1) < _NEARLY:
        return "off by a factor of 3,600: hours mixed up with seconds? Units convert themselves"
    return familiar_slip(value, stated)


def explain(equation: Equation, figure: Figure, fit: Fit, is_mended: bool) -> Explanation:
    """Explains how well an equation gives a figure. It `is_mended` if failing operands were recomputed."""
    calculation = f"{quote(equation.name)} comes to {_shown_like(figure, fit)}"
    notes = notes_on(fit.reading)
    if is_mended:
        notes.append("its failing operands recomputed")
    if notes:
        calculation += f", with {' and '.join(notes)}"
    said = figure.text
    if figure.is_bound and figure.start + len(figure.sign) >= figure.digits[0] - 1 and said[0] not in "<>≤≥":
        said = f"{figure.hedge} {said}"
    if fit.verdict == FAILS:
        hint = "" if figure.is_bound else _slip(fit.values, figure, equation.expression)
        return Explanation(f"{calculation}, not {said}", hint, _HELP)
    if fit.verdict == UNCHECKED:
        return Explanation(f"{calculation}, not {said}; but {TOO_ROUGH}")
    if figure.is_bound:
        return Explanation(f"{calculation}, which is {said}")
    if figure.upper or rounds_to(numbers_of(fit.values, figure, fit.reading)[0], figure):
        return Explanation(calculation)
    return Explanation(f"{calculation}; the rounding of its operands allows {said}")


def explain_printed(
    equation: Equation, figure: Figure, fit: Fit, printings: Sequence[Printing]
) -> Explanation:
    """Explains how well a figure agrees with the places of saved texts that its equation reads."""
    explanation = explain(equation, figure, fit, is_mended=False)
    first = printings[0]
    said = f"{first.place.path} {first.note}"
    if len(printings) > 1 or first.figure.exactly(fit.reading).value != fit.values[0].value:
        calculation = f"{said}, and so {explanation.calculation}"
    elif fit.verdict == FAILS:
        calculation = f"{said}, not {figure.text}"
    else:
        calculation = ", with ".join((said, *notes_on(fit.reading)[:1]))
    if fit.verdict != FAILS:
        return Explanation(calculation)
    help = "if that is the right place, correct the figure: it may round what is printed, but add no digit"
    if figure.unit is PERCENT and first.figure.is_bare and "%" not in equation.expression:
        help = "if the source's bare number is a percentage, write `printed(…) * 1%`"
        return Explanation(calculation, help=help)
    return Explanation(calculation, explanation.hint.replace("computed", "printed"), help)
