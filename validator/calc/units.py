"""The units that kbcheck knows, and how to find one by its name."""

import re
from collections.abc import Iterator
from functools import lru_cache

from validator.calc.dimensions import (
    AREA,
    BANDWIDTH,
    BASE_SYMBOLS,
    CHARGE,
    CURRENCIES,
    CURRENT,
    DATA,
    DOLLARS,
    ENERGY,
    FREQUENCY,
    LENGTH,
    MASS,
    NAMES,
    NUMBER,
    OPERATIONS,
    POWER,
    TEMPERATURE,
    THROUGHPUT,
    TIME,
    TOKEN_RATE,
    TOKENS,
    VOLTAGE,
    VOLUME,
    Dimension,
    dimension_of_unknown,
    exponents,
    has_money,
    has_unknown_unit,
    power_of,
)
from validator.calc.exact import ONE, Fraction

CURRENCY_SIGNS = "$€£¥₹"
# Things that are counted: before a time, as in `GPU-hours`, and before a divisor, as in `req/s`.
HIRED = (
    "GPU|CPU|vCPU|TPU|core|node|chip|device|accelerator|machine|instance|server|person|[A-Z]{1,3}[0-9]+[A-Z]*"
)
REQUESTS = "req|reqs|request|requests|query|queries"
_MONTH = "month months mo"


class Unit:
    """A unit of measure. `scale` converts to base units.

    `binary` is the scale if GB was written for GiB, and `months` the power of a month in it, whose length varies.
    """

    __slots__ = ("binary", "dimension", "in_bits", "months", "scale", "symbol")

    def __init__(
        self,
        symbol: str,
        scale: Fraction,
        dimension: Dimension,
        binary: Fraction,
        in_bits: bool = False,
        months: int = 0,
    ) -> None:
        self.symbol = symbol
        self.scale = scale
        self.dimension = dimension
        self.binary = binary
        self.in_bits = in_bits
        self.months = months

    @property
    def is_width(self) -> bool:
        """Says whether this is plain bits, in which the width of a bus or of a number is given."""
        return self.symbol in ("bit", "bits")

    def per(self, other: "Unit") -> "Unit":
        """Returns this unit divided by another."""
        return Unit(
            f"{self.symbol}/{other.symbol}",
            self.scale / other.scale,
            self.dimension - other.dimension,
            self.binary / other.binary,
            self.in_bits,
            self.months - other.months,
        )

    def times(self, other: "Unit") -> "Unit":
        """Returns this unit multiplied by another, as in `GB-month`."""
        return Unit(
            f"{self.symbol}-{other.symbol}",
            self.scale * other.scale,
            self.dimension + other.dimension,
            self.binary * other.binary,
            self.in_bits,
            self.months + other.months,
        )


def _unit(symbol: str, scale: int | Fraction, dimension: Dimension) -> Unit:
    exact = Fraction(scale)
    months = 1 if symbol in _MONTH.split() else 0
    return Unit(symbol, exact, dimension, exact, symbol.endswith("bE"), months)


COUNT_SUFFIXES = {
    "k": 10**3,
    "K": 10**3,
    "M": 10**6,
    "B": 10**9,
    "T": 10**12,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
}
_PREFIXES = (("", 0), ("k", 1), ("K", 1), ("M", 2), ("G", 3), ("T", 4), ("P", 5), ("E", 6))
_SPELLED = ("", "kilo", "mega", "giga", "tera", "peta", "exa")
_POUND = Fraction(45_359_237, 10**5)
_INCH = Fraction(254, 10**4)
_METRIC_LENGTHS = (
    ("n", "nano", -9),
    ("µ", "micro", -6),
    ("m", "milli", -3),
    ("c", "centi", -2),
    ("", "", 0),
    ("k", "kilo", 3),
)
_LENGTHS = (
    *(
        (
            f"{prefix}m " + " ".join(f"{spelled}met{end}" for end in ("re", "res", "er", "ers")),
            Fraction(10) ** power,
        )
        for prefix, spelled, power in _METRIC_LENGTHS
    ),
    ("um μm micron microns", Fraction(1, 10**6)),
    ("inch inches", _INCH),
    ("ft foot feet", 12 * _INCH),
    ("mile miles", 63_360 * _INCH),
)
_FIXED: tuple[tuple[str, int | Fraction, Dimension], ...] = (
    ("s sec secs second seconds", 1, TIME),
    ("ms msec millisecond milliseconds", Fraction(1, 10**3), TIME),
    ("us µs μs usec microsecond microseconds", Fraction(1, 10**6), TIME),
    ("ns nanosecond nanoseconds", Fraction(1, 10**9), TIME),
    ("ps picosecond picoseconds", Fraction(1, 10**12), TIME),
    ("min mins minute minutes", 60, TIME),
    ("h hr hrs hour hours", 3600, TIME),
    ("day days", 86400, TIME),
    ("week weeks", 7 * 86400, TIME),
    (_MONTH, 730 * 3600, TIME),
    ("year years yr", 8760 * 3600, TIME),
    ("token tokens tok toks", 1, TOKENS),
    ("Ktok", 10**3, TOKENS),
    ("Mtok MTok", 10**6, TOKENS),
    ("t/s tps TPS", 1, TOKEN_RATE),
    ("mJ", Fraction(1, 1000), ENERGY),
    ("uJ µJ", Fraction(1, 10**6), ENERGY),
    ("nJ", Fraction(1, 10**9), ENERGY),
    ("pJ", Fraction(1, 10**12), ENERGY),
    ("BTU Btu", Fraction(105_505_585_262, 10**8), ENERGY),
    ("mW", Fraction(1, 1000), POWER),
    *((code, 1, currency) for code, currency in CURRENCIES.items()),
    ("$ dollar dollars", 1, DOLLARS),
    ("cent cents ¢", Fraction(1, 100), DOLLARS),
    ("€ euro euros", 1, CURRENCIES["EUR"]),
    ("£", 1, CURRENCIES["GBP"]),
    ("₹ rupee rupees", 1, CURRENCIES["INR"]),
    ("yen", 1, CURRENCIES["JPY"]),
    ("yuan RMB", 1, CURRENCIES["CNY"]),
    ("% percent pp", Fraction(1, 100), NUMBER),
    ("mg milligram milligrams", Fraction(1, 1000), MASS),
    ("g gram grams", 1, MASS),
    ("kg kilogram kilograms", 1000, MASS),
    ("tonne tonnes", 10**6, MASS),
    ("lb lbs", _POUND, MASS),
    ("oz ounce ounces", _POUND / 16, MASS),
    ("mL ml", Fraction(1, 10**6), VOLUME),
    ("litre litres liter liters", Fraction(1, 1000), VOLUME),
    ("mV millivolt millivolts", Fraction(1, 1000), VOLTAGE),
    ("V volt volts", 1, VOLTAGE),
    ("kV kilovolt kilovolts", 1000, VOLTAGE),
    ("mA milliamp milliamps", Fraction(1, 1000), CURRENT),
    ("A amp amps ampere amperes", 1, CURRENT),
    ("kA", 1000, CURRENT),
    ("mAh", Fraction(18, 5), CHARGE),
    ("Ah", 3600, CHARGE),
    ("°C kelvin kelvins", 1, TEMPERATURE),
    ("°F", Fraction(5, 9), TEMPERATURE),
    ("GbE", 10**9, BANDWIDTH),
    ("TbE", 10**12, BANDWIDTH),
)


def _data_units(prefix: str, power: int) -> Iterator[Unit]:
    decimal, binary, spelled = Fraction(1000**power), Fraction(1024**power), _SPELLED[power]
    for name in (prefix + "B", spelled + "byte", spelled + "bytes", prefix + "Byte", prefix + "Bytes"):
        yield Unit(name, 8 * decimal, DATA, 8 * binary)
    for name in (prefix + "bit", prefix + "bits", spelled + "bit", spelled + "bits", prefix + "b"):
        yield Unit(name, decimal, DATA, decimal, True)
    yield Unit(prefix + "Bps", 8 * decimal, BANDWIDTH, 8 * binary)
    yield Unit(prefix + "bps", decimal, BANDWIDTH, decimal, True)
    if power and prefix != "k":
        yield Unit(prefix + "iB", 8 * binary, DATA, 8 * binary)
        yield from (Unit(prefix + name, binary, DATA, binary, True) for name in ("ib", "ibit"))


def _all_units() -> Iterator[Unit]:
    for names, scale, dimension in _FIXED:
        yield from (_unit(name, scale, dimension) for name in names.split())
    for names, length in _LENGTHS:
        for name in names.split():
            yield _unit(name, length, LENGTH)
            yield from (_unit(name + square, length**2, AREA) for square in ("²", "2", "^2"))
    for prefix, power in _PREFIXES:
        yield from _data_units(prefix, power)
        spelled = _SPELLED[power]
        for names, factor, dimension in (
            (f"{prefix}FLOP {prefix}Flop {prefix}flop {prefix}OP {spelled}flop", 1, OPERATIONS),
            (f"{prefix}FLOPS {prefix}OPS {prefix}Flops {spelled}FLOPS", 1, THROUGHPUT),
            # `FLOPs` is a plural, but vendors print `TFLOPs` for a rate.
            (
                f"{prefix}FLOPs {prefix}OPs {prefix}flops {spelled}flops",
                1,
                THROUGHPUT if power > 3 else OPERATIONS,
            ),
            (f"{prefix}Hz {prefix}T/s", 1, FREQUENCY),
            (f"{prefix}W {spelled}watt {spelled}watts", 1, POWER),
            (f"{prefix}J {spelled}joule {spelled}joules", 1, ENERGY),
            (f"{prefix}Wh", 3600, ENERGY),
        ):
            yield from (_unit(name, factor * 1000**power, dimension) for name in names.split())


UNITS = {unit.symbol: unit for unit in _all_units()}
PLAIN = _unit("", ONE, NUMBER)
PERCENT = UNITS["%"]
POINTS = UNITS["pp"]  # a difference of percentages
_LADDERS = {
    TIME: "ns us ms s",
    LENGTH: "nm µm mm m km",
    AREA: "µm² mm² m² km²",
    MASS: "mg g kg",
    VOLUME: "mL litres",
    VOLTAGE: "mV V kV",
    CURRENT: "mA A kA",
    CHARGE: "mAh Ah",
}
_NAMED_BASES = {POWER: "W", VOLTAGE: "V", CURRENT: "A", AREA: "m²"}


def _factor(text: str) -> Unit | None:
    """Returns the unit that a text without a slash names, such as `GB`, `GB-month` or `GPU-hours`."""
    if text in UNITS:
        return UNITS[text]
    thing, _, period = text.partition("-")
    if period not in UNITS or UNITS[period].dimension != TIME:
        return None
    if thing in UNITS:
        return UNITS[thing].times(UNITS[period])
    return _unit(thing, 1, NUMBER).times(UNITS[period]) if re.fullmatch(HIRED, thing) else None


@lru_cache(maxsize=4096)
def find_unit(text: str) -> Unit | None:
    """Returns the unit that a text such as `GB`, `GB/s`, `billion` or `USD/GB/h` names, or None."""
    if unit := _factor(text):
        return unit
    if len(text) > 1 and text in COUNT_SUFFIXES:
        return _unit(text, COUNT_SUFFIXES[text], NUMBER)
    head, _, tail = text.rpartition("/")
    if not (divisor := _factor(tail)) or text.count("/") > 3:
        return None
    numerator = _unit(head, 1, NUMBER) if re.fullmatch(REQUESTS, head) else find_unit(head)
    if not numerator:
        return None
    is_of_a_rate = divisor.dimension in (POWER, AREA, MASS) or has_money(divisor.dimension)
    if numerator.dimension == THROUGHPUT and not is_of_a_rate:
        # `TFLOPs/s` and `FLOPS/byte` are counts of operations.
        numerator = _unit(numerator.symbol, numerator.scale, OPERATIONS)
    return numerator.per(divisor)


@lru_cache(maxsize=4096)
def unknown_unit(symbol: str) -> Unit:
    """Returns a unit for a symbol that is not known. It equals no other."""
    return _unit(symbol, 1, dimension_of_unknown(symbol))


def base_unit(dimension: Dimension) -> Unit:
    """Returns the unprefixed unit of a dimension, with data in bytes."""
    if dimension in _NAMED_BASES:
        return UNITS[_NAMED_BASES[dimension]]
    powers = list(zip(BASE_SYMBOLS, exponents(dimension), strict=True))
    above = "·".join(symbol + (f"^{n}" if n > 1 else "") for symbol, n in powers if n > 0)
    below = "".join(f"/{symbol}" + (f"^{-n}" if n < -1 else "") for symbol, n in powers if n < 0)
    if below and not above:
        above = "1"
    if has_unknown_unit(dimension):
        above = f"{above}·?".lstrip("1·")
    return _unit(above + below, Fraction(8) ** power_of(DATA, dimension), dimension)


def describe(dimension: Dimension) -> str:
    """Returns a dimension's name for a message, such as `bandwidth (B/s)`."""
    symbol = base_unit(dimension).symbol
    name = NAMES.get(dimension)
    if name and symbol:
        return f"{name} ({symbol})"
    return name or symbol


def readable_unit(value: Fraction, dimension: Dimension) -> Unit:
    """Returns the unit in which a person would write this value."""
    base = base_unit(dimension)
    if dimension in _LADDERS:
        ladder = [UNITS[symbol] for symbol in _LADDERS[dimension].split()]
        if dimension == TIME and abs(value) >= 7200:
            ladder.append(UNITS["h"])
    else:
        symbol = "Hz" if dimension == FREQUENCY else base.symbol
        ladder = [unit for prefix in ("", *"kMGTPE") if (unit := find_unit(prefix + symbol)) and symbol]
    ladder = [unit for unit in ladder if unit.dimension == dimension] or [base]
    return next((unit for unit in reversed(ladder) if abs(value) >= unit.scale), ladder[0])
