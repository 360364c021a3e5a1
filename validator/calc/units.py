"""Units and their dimensions. The base units are bit, second, FLOP, token, joule and dollar."""

import hashlib
from collections.abc import Iterator
from functools import lru_cache

from validator.calc.exact import ONE, Fraction

# A dimension is one integer with a signed byte for each base exponent, so that multiplying
# quantities is adding dimensions. `Quantity` keeps exponents far below a byte's range.
Dimension = int
NUMBER = 0
DATA, TIME, OPERATIONS, TOKENS, ENERGY, MONEY = _BASES = tuple(1 << 8 * place for place in range(6))
FREQUENCY = -TIME
BANDWIDTH = DATA - TIME
THROUGHPUT = OPERATIONS - TIME
TOKEN_RATE = TOKENS - TIME
POWER = ENERGY - TIME
INTENSITY = OPERATIONS - DATA

CURRENCY_SIGNS = "$€£¥₹"
_MONTH = "month months mo"
_BASE_SYMBOLS = ("B", "s", "FLOP", "token", "J", "USD")
_NAMES = {
    NUMBER: "a plain number",
    DATA: "data",
    TIME: "time",
    OPERATIONS: "operations",
    TOKENS: "tokens",
    ENERGY: "energy",
    MONEY: "money",
    FREQUENCY: "frequency",
    BANDWIDTH: "bandwidth",
    THROUGHPUT: "compute rate",
    TOKEN_RATE: "token rate",
    POWER: "power",
    INTENSITY: "arithmetic intensity",
}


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
_FIXED: tuple[tuple[str, int | Fraction, Dimension], ...] = (
    ("s sec secs second seconds", 1, TIME),
    ("ms msec millisecond milliseconds", Fraction(1, 10**3), TIME),
    ("us µs μs usec microsecond microseconds", Fraction(1, 10**6), TIME),
    ("ns nanosecond nanoseconds", Fraction(1, 10**9), TIME),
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
    ("USD $ dollar dollars", 1, MONEY),
    ("cent cents", Fraction(1, 100), MONEY),
    ("% percent", Fraction(1, 100), NUMBER),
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


@lru_cache(maxsize=4096)
def find_unit(text: str) -> Unit | None:
    """Returns the unit that a text such as `GB`, `GB/s`, `billion` or `USD/GB/h` names, or None."""
    if text in UNITS:
        return UNITS[text]
    if len(text) > 1 and text in COUNT_SUFFIXES:
        return _unit(text, COUNT_SUFFIXES[text], NUMBER)
    head, _, tail = text.rpartition("/")
    if tail not in UNITS or text.count("/") > 3:
        return None
    numerator = find_unit(head)
    if numerator and numerator.dimension == THROUGHPUT and UNITS[tail].dimension not in (POWER, MONEY):
        # `TFLOPs/s` and `FLOPS/byte` are counts of operations.
        numerator = _unit(numerator.symbol, numerator.scale, OPERATIONS)
    return numerator.per(UNITS[tail]) if numerator else None


@lru_cache(maxsize=1024)
def exponents(dimension: Dimension) -> tuple[int, ...]:
    """Returns a dimension's powers of data, time, operations, tokens, energy and money, in that order."""
    result = []
    for _ in _BASES:
        result.append((dimension + 128) % 256 - 128)
        dimension = (dimension - result[-1]) >> 8
    return tuple(result)


@lru_cache(maxsize=1024)
def without_tokens(dimension: Dimension) -> Dimension:
    """Returns a dimension without its tokens.

    Tokens are a count, which people leave unwritten: `B/token x 4096` is a number of bytes.
    """
    return dimension - exponents(dimension)[3] * TOKENS


@lru_cache(maxsize=1024)
def without_counts(dimension: Dimension) -> Dimension:
    """Returns a dimension without its tokens and operations.

    Operations are a count too: twice a count of parameters is so many FLOP.
    """
    return without_tokens(dimension) - exponents(dimension)[2] * OPERATIONS


def has_money(dimension: Dimension) -> bool:
    """Says whether a dimension has a currency in it."""
    return any(exponents(dimension)[5:6])


@lru_cache(maxsize=4096)
def unknown_unit(symbol: str) -> Unit:
    """Returns a unit for a symbol that is not known. Its dimension lies above all the bases, and is its own."""
    number = int.from_bytes(hashlib.blake2b(symbol.encode(errors="replace"), digest_size=8).digest())
    return _unit(symbol, 1, number << 8 * len(_BASES))


def has_unknown_unit(dimension: Dimension) -> bool:
    """Says whether a dimension has a symbol in it that is not known."""
    return dimension != sum(power * base for power, base in zip(exponents(dimension), _BASES, strict=True))


def base_unit(dimension: Dimension) -> Unit:
    """Returns the unprefixed unit of a dimension, with data in bytes."""
    if dimension == POWER:
        return UNITS["W"]
    powers = list(zip(_BASE_SYMBOLS, exponents(dimension), strict=True))
    above = "·".join(symbol + (f"^{n}" if n > 1 else "") for symbol, n in powers if n > 0)
    below = "".join(f"/{symbol}" + (f"^{-n}" if n < -1 else "") for symbol, n in powers if n < 0)
    if below and not above:
        above = "1"
    if has_unknown_unit(dimension):
        above = f"{above}·?".lstrip("1·")
    _, data_power = powers[0]
    return _unit(above + below, Fraction(8) ** data_power, dimension)


def describe(dimension: Dimension) -> str:
    """Returns a dimension's name for a message, such as `bandwidth (B/s)`."""
    symbol = base_unit(dimension).symbol
    name = _NAMES.get(dimension)
    if name and symbol:
        return f"{name} ({symbol})"
    return name or symbol


def readable_unit(value: Fraction, dimension: Dimension) -> Unit:
    """Returns the unit in which a person would write this value."""
    base = base_unit(dimension)
    if dimension == TIME:
        ladder = [UNITS[symbol] for symbol in ("ns", "us", "ms", "s")]
        if abs(value) >= 7200:
            ladder.append(UNITS["h"])
    else:
        symbol = "Hz" if dimension == FREQUENCY else base.symbol
        ladder = [unit for prefix in ("", *"kMGTPE") if (unit := find_unit(prefix + symbol)) and symbol]
    ladder = [unit for unit in ladder if unit.dimension == dimension] or [base]
    return next((unit for unit in reversed(ladder) if abs(value) >= unit.scale), ladder[0])
