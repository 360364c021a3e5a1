"""Functions of the expression language that read figures out of a record's text. Importing this adds them."""

from validator.calc.exact import CalcError
from validator.calc.functions import function
from validator.calc.quantity import Quantity
from validator.calc.units import find_unit
from validator.calc.values import Absent, Value, as_quantity
from validator.model import quote


@function
def figure(value: Value, unit: Value) -> Value:
    """A number, or a text that is one figure and little more ("~2 flop/byte at batch 1"), in `unit` if it has none."""
    from validator.claims.read.basis import lone_figure

    number = lone_figure(value) if isinstance(value, str) else value
    if not isinstance(number, Quantity):
        return Absent("the field is not a single figure")
    if not isinstance(unit, str) or not (wanted := find_unit(unit)):
        raise CalcError(f'{quote(unit)} is not a unit; write one in quotes, such as "GB/s"')
    if not number.dimension:
        return number.scaled(wanted.scale, wanted.dimension)
    return number if number.dimension == wanted.dimension else Absent(f"the figure is not in {wanted.symbol}")


@function
def pin_rates(text: Value, bus: Value, bandwidth: Value) -> Value:
    """The per-pin data rates that a text gives for the part with this bus or this bandwidth."""
    from validator.claims.read import basis

    rates = basis.pin_rates(text, as_quantity(bus), as_quantity(bandwidth)) if isinstance(text, str) else []
    return rates or Absent("no pin rate is quoted for this part")


@function
def bandwidths(text: Value) -> Value:
    """The bandwidths in a text that opens with one for the whole part."""
    from validator.claims.read import basis

    return (basis.bandwidths(text) if isinstance(text, str) else []) or Absent("no bandwidth is quoted")


@function
def link_totals(text: Value, per_link: Value, links: Value) -> Value:
    """The totals over all links that a text gives, in each way that they may count directions."""
    from validator.claims.read import basis

    totals = (
        basis.link_totals(text, as_quantity(per_link), as_quantity(links)) if isinstance(text, str) else []
    )
    return totals or Absent("no total over all links is quoted")
