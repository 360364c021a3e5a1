"""The functions that the preset's checks call, to read figures out of a record's text. Importing this adds them."""

from validator.calc.dimensions import DATA
from validator.calc.exact import Fraction
from validator.calc.functions import function
from validator.calc.quantity import Quantity
from validator.calc.values import Absent, Value, as_quantity
from validator.presets import formulas  # noqa: F401 - importing it adds the hardware formulas
from validator.text import functions  # noqa: F401 - and these are the general functions on text


@function
def pin_rates(text: Value, bus: Value, bandwidth: Value) -> Value:
    """The per-pin data rates that a text gives for the part with this bus or this bandwidth."""
    from validator.presets import basis

    rates = basis.pin_rates(text, as_quantity(bus), as_quantity(bandwidth)) if isinstance(text, str) else []
    return rates or Absent("no pin rate is quoted for this part")


@function
def bandwidths(text: Value) -> Value:
    """The bandwidths in a text that opens with one for the whole part."""
    from validator.presets import basis

    return (basis.bandwidths(text) if isinstance(text, str) else []) or Absent("no bandwidth is quoted")


@function
def link_totals(text: Value, per_link: Value, links: Value) -> Value:
    """The totals over all links that a text gives, in each way that they may count directions."""
    from validator.presets import basis

    totals = (
        basis.link_totals(text, as_quantity(per_link), as_quantity(links)) if isinstance(text, str) else []
    )
    return totals or Absent("no total over all links is quoted")


def _joined(texts: tuple[Value, ...]) -> str:
    return "\n".join(text for text in texts if isinstance(text, str))


@function
def batch_sizes(*texts: Value) -> Value:
    """The batch sizes and counts of concurrent requests that the texts give."""
    from validator.presets import setting

    return [Quantity.of(size) for size in setting.batch_sizes(_joined(texts))] or Absent(
        "no batch size is given"
    )


@function
def device_counts(*texts: Value) -> Value:
    """The numbers of devices that the texts give, as in `2x H100`, `single-GPU` or `TP=4`."""
    from validator.presets import setting

    return [Quantity.of(size) for size in setting.device_counts(_joined(texts))] or Absent(
        "no count of devices is given"
    )


@function
def weight_widths(*texts: Value) -> Value:
    """The sizes of one weight in the number formats that the texts name, such as `FP8`, `Q4_K_M` or `4-bit`."""
    from validator.presets import setting

    widths = [Quantity(Fraction(bits), DATA) for bits in setting.weight_bits(_joined(texts))]
    return widths or Absent("no number format is given")


@function
def opening_price(text: Value, price: Value) -> Value:
    """The price that a text opens with, if it is this one, or that of a node of several devices at this price."""
    from validator.presets import setting

    found = setting.opening_price(text, as_quantity(price)) if isinstance(text, str) else None
    return found or Absent("the basis does not open with this price, or with a node's")


@function
def benchmark_unit(text: Value, metric: Value) -> Value:
    """The unit that a benchmark's text opens with, or else that of its metric."""
    from validator.presets import own_units

    return own_units.of_benchmark(_joined((text,)), _joined((metric,))) or Absent("no unit is given")


@function
def price_unit(text: Value) -> Value:
    """`$/h` for a basis that opens with a price by the hour, and likewise for other periods."""
    from validator.presets import own_units

    return own_units.of_price(_joined((text,))) or Absent("no period is given")
